//! What a run was asked, which its shards must agree on, and a run that resumes it.

use std::hash::Hasher;

use casuist_analysis::Options;
use casuist_core::SourceKind;
use casuist_core::frontend::{Framing, SourceLine};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json, json};
use twox_hash::XxHash64;

use crate::subject::Subject;

/// Each part is named as a message would name it. Limits on time and threads are not among them.
#[derive(Clone, Serialize, Deserialize)]
pub struct Identity(Map<String, Json>);

impl Identity {
    pub fn new(command: &str) -> Identity {
        Identity(Map::new()).with("version", env!("CARGO_PKG_VERSION")).with("command", command)
    }

    pub fn of(command: &str, subject: &Subject, framing: &Framing, options: &Options) -> Identity {
        let lines = |lines: &[SourceLine]| -> Json {
            lines.iter().map(|it| format!("{}:{}", it.path.display(), it.line)).collect()
        };
        let inputs = |inputs: &[Option<_>]| {
            inputs.iter().any(Option::is_some).then(|| digest([format!("{inputs:?}")]))
        };
        let externals = subject.program.externals.iter();
        let externals = externals.map(|it| json!([it.name, it.total, it.answerer.is_some()]));
        Identity::new(command)
            .with("file", subject.loaded.file.as_str())
            .with("entry", subject.name())
            .with("sources", sources_digest(subject))
            .with("externals", externals.collect::<Json>())
            .with("--assume", framing.assume.clone())
            .with("--ensure", framing.ensure.clone())
            .with("--assertions", format!("{:?}", framing.assertions).to_lowercase())
            .with("--assume-assertion", lines(&framing.assume_assertions))
            .with("--check-assertion", lines(&framing.check_assertions))
            .with("--input", inputs(&options.fixed))
            .with("--start", inputs(&options.start))
            .with("--max-list", options.max_list)
    }

    pub fn with(mut self, part: &str, value: impl Into<Json>) -> Identity {
        self.0.insert(part.to_owned(), value.into());
        self
    }

    pub fn command(&self) -> &str {
        self.0.get("command").and_then(Json::as_str).unwrap_or_default()
    }

    /// The first part that differs, as in "`--max-list` (3, not 5)".
    pub fn difference_from(&self, expected: &Identity) -> Option<String> {
        expected.0.keys().chain(self.0.keys()).find_map(|part| {
            let [own, other] = [self, expected].map(|it| it.0.get(part).unwrap_or(&Json::Null));
            (own != other).then(|| format!("`{part}` ({own}, not {other})"))
        })
    }
}

/// Leaves out line endings, which a checkout may change.
pub fn sources_digest(subject: &Subject) -> String {
    let sources = subject.program.sources.iter().filter(|it| it.kind != SourceKind::Argument);
    digest(sources.flat_map(|source| source.text.lines()))
}

/// Tells apart what differs by accident, and is the same on every machine.
pub fn digest(parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> String {
    let mut hasher = XxHash64::default();
    for part in parts {
        hasher.write(part.as_ref());
        hasher.write(b"\n");
    }
    format!("{:016x}", hasher.finish())
}
