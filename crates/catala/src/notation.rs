//! Values, conditions and tests as JSON and as Catala.

mod conditions;
mod json_reader;
mod json_writer;
mod printer;
mod quantities;
mod scalar_reader;
mod test_file;
mod text_reader;

use casuist_core::{Datum, FunctionShape, Shape};

use crate::model::overridden;
pub use conditions::show_condition;
pub use json_reader::JsonReader;
pub use json_writer::JsonWriter;
pub use printer::Printer;
pub use scalar_reader::ScalarReader;
pub use test_file::{inline_test, test_file};

/// How JSON names the parts of a duration.
const DURATION_KEYS: [&str; 3] = ["years", "months", "days"];
/// The start of the name of a function that a test declares.
const TABLE: &str = "casuist_table_";
const FUNCTION: &str = "<function>";

/// A result in a function's table. None where an override leaves the call to the scope.
fn given<'a>(function: &'a FunctionShape, result: &'a Datum) -> Option<(&'a Shape, &'a Datum)> {
    match (overridden(&function.result), result) {
        (Some(shape), Datum::Variant(_, value)) => Some((shape, value.as_deref()?)),
        _ => Some((&function.result, result)),
    }
}

/// An input's name without the `#state` that follows it in JSON.
fn stateless(key: &str) -> &str {
    key.split('#').next().unwrap_or(key)
}
