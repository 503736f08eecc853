//! Casuist as its users meet it: through the binary.

mod baseline;
mod check;
mod config;
mod diff;
#[cfg(unix)]
mod docs;
mod examples;
mod formats;
mod laws;
mod mutate;
mod page;
mod project;
mod projects;
mod replay;
mod run;
#[cfg(unix)]
mod solver;
mod suites;
mod typed;
mod variants;
