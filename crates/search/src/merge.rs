//! The merge strategy, for typed programs: all paths in one formula, and one query for each claim.

mod bounds;
mod divergence;
mod encoding;
mod encodings;
mod explain;
mod formula;
mod lemmas;
mod matching;
mod prover;

pub use bounds::list_bounds;
pub use encoding::{Chance, Decision, Encoding, OldVersion, Subject, Unencodable};
pub use encodings::{BadPreconditions, EncodingCache, Encodings, ListBound};
pub use explain::{Event, Example, Explanation, When};
pub use formula::{Formula, Guarded};
pub use matching::Matching;
pub use prover::Prover;
