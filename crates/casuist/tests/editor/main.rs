//! The language server as editors meet it: its real loop in memory, and the binary under Neovim.

mod actions;
mod changes;
mod diagnostics;
mod editor;
#[allow(dead_code)]
#[path = "../cli/laws.rs"]
mod laws;
mod lenses_and_hovers;
#[cfg(unix)]
mod process;
#[allow(dead_code)]
#[path = "../cli/project.rs"]
mod project;
#[cfg(unix)]
mod robustness;
