//! Casuist as its users meet it: through the binary.

mod amendments;
mod assertions;
mod backward;
mod baseline;
mod catala_semantics;
mod causes;
mod check;
mod ci;
mod claims;
mod config;
mod contracts;
mod decisions;
mod diff;
#[cfg(unix)]
mod docs;
mod examples;
mod findings;
mod formats;
mod jay;
mod laws;
mod layers;
mod library;
#[cfg(target_os = "linux")]
mod limits;
mod mutate;
mod own_tests;
mod page;
mod policy;
mod population;
mod project;
mod projects;
mod racket;
mod racket_clients;
#[cfg(unix)]
mod racket_forms;
mod racket_library;
mod reach;
mod released;
mod replay;
mod resume;
mod rosette;
mod run;
mod schemas;
mod sensitivity;
mod shards;
#[cfg(target_os = "linux")]
mod signals;
mod snapshots;
mod solve;
#[cfg(unix)]
mod solver;
mod soundness;
mod suites;
mod typed;
#[cfg(unix)]
mod unread;
mod untrusted;
mod variants;
mod versions;
mod workspace;
mod writing;
