//! Casuist as its users meet it: through the binary.

mod backward;
mod baseline;
mod check;
mod config;
mod diff;
#[cfg(unix)]
mod docs;
mod examples;
mod formats;
mod jay;
mod laws;
mod library;
#[cfg(target_os = "linux")]
mod limits;
mod mutate;
mod page;
mod project;
mod projects;
mod contracts;
mod racket;
mod reach;
mod rosette;
mod solve;
mod versions;
mod replay;
mod resume;
mod run;
mod shards;
#[cfg(unix)]
mod solver;
mod suites;
mod typed;
mod variants;
