//! The language server: findings, verdicts and examples in an editor, as the law is typed.
//!
//! One thread speaks to the client and owns all state. Loading and searching run on workers, whose
//! results are kept only while the files that they were made from stay as they were.
//!
//! Internal to Casuist: nothing here is a stable API.

mod client;
mod documents;
mod hover;
mod outline;
mod place;
mod program;
mod remark;
mod server;
mod settings;
mod transport;
mod uri;
mod verdict;
mod worker;

pub use lsp_server::Connection;
pub use server::{Ending, Setup, serve};
pub use settings::Settings;
pub use transport::over_streams;
