//! Casuist as its users meet it: through the binary.

mod check;
mod config;
mod diff;
mod examples;
mod laws;
mod mutate;
mod project;
mod replay;
mod run;
#[cfg(unix)]
mod solver;
mod suites;
mod variants;
