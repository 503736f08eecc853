//! Seeded properties of the whole engine, over generated Catala and Jay programs.
//!
//! `CASUIST_SEEDS=1000..3000` runs those seeds instead of each test's first few.

mod brute_force;
mod claims;
mod expressions;
mod harness;
mod laws;
mod meanings;
mod parts;
mod questions;
mod scripts;
mod streams;
mod terms;
mod values;
