//! Finds the case that breaks a functional program, or proves that there is none.
//!
//! A [`Query`] names a program, and has a method for each question of the `casuist` command. An
//! [`Answer`] holds the JSON that the command prints, so values, cases and verdicts are as its
//! manual describes them. The library prints nothing, and leaves signals alone.
//!
//! ```
//! # fn main() -> Result<(), casuist::Error> {
//! # std::env::set_current_dir("../..").unwrap();
//! casuist::setup()?;
//! let tax = casuist::Query::new("examples/income_tax.catala_en");
//! let answer = tax.check()?;
//! assert_eq!(answer.outcome(), casuist::Outcome::Found);
//!
//! let finding = &answer.json()["results"][0]["findings"][0];
//! assert_eq!(finding["error"]["kind"], "conflict");
//! assert_eq!(tax.run(&finding["input"])?.json()["error"]["kind"], "conflict");
//! # Ok(())
//! # }
//! ```

#![warn(missing_docs)]

mod answer;
mod query;

pub use answer::{Answer, Error, Outcome};
pub use query::{Cover, Query, replay, setup};
