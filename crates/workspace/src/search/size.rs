//! Refusing a search whose unknown inputs alone would not fit in memory.

use casuist_core::ir::Signature;
use casuist_core::{Datum, Diagnostic, Shape};

const MAX_PARTS: u64 = 250_000;
/// The bound of a list whose count the program compares with nothing larger.
const DEFAULT_LENGTH: u32 = 5;

pub fn refuse_oversized_inputs(
    signature: &Signature,
    fixed: &[Option<Datum>],
    max_list: Option<u32>,
) -> Result<(), Diagnostic> {
    let (length, mut total) = (max_list.unwrap_or(DEFAULT_LENGTH), 0_u64);
    for (index, input) in signature.inputs.iter().enumerate() {
        if fixed.get(index).is_none_or(Option::is_none) {
            total = total.saturating_add(parts(&input.shape, length.into()));
        }
        if total > MAX_PARTS {
            let message = format!(
                "with lists of up to {length} elements, the inputs of `{}` have over {MAX_PARTS} parts",
                signature.name
            );
            let help = format!("lower --max-list, or fix `{}` with --input", input.name);
            return Err(Diagnostic::new(message).with_help(help));
        }
    }
    Ok(())
}

fn parts(shape: &Shape, length: u64) -> u64 {
    if let Shape::List(element) = shape {
        return length.saturating_mul(parts(element, length)).saturating_add(1);
    }
    let fields = shape.fields();
    let within =
        fields.iter().map(|field| &field.shape).chain(shape.payloads().into_iter().flatten());
    within.fold(1, |sum: u64, part| sum.saturating_add(parts(part, length)))
}
