//! The settings that a client may send.
//!
//! A project can supply these, through files such as Emacs's `.dir-locals.el`. What runs a program
//! or widens what may be read is therefore only a flag.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::Value as Json;

pub const SECTION: &str = "casuist";
const DEFAULT_BASELINE: &str = "known.json";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Settings {
    pub baseline: Option<PathBuf>,
    pub timeout: Option<Duration>,
}

impl Settings {
    /// With what `json` gives, at its top or under [`SECTION`], in place of these.
    pub(crate) fn overridden_by(&self, json: &Json) -> Result<Settings, String> {
        let json = json.get(SECTION).unwrap_or(json);
        let baseline = match &json["baseline"] {
            Json::Null => None,
            Json::String(path) => (!path.is_empty()).then(|| path.into()),
            _ => return Err(format!("`{SECTION}.baseline`: expected the name of a file")),
        };
        let timeout = match &json["timeout"] {
            Json::Null => None,
            seconds => Some(
                casuist_workspace::seconds(&seconds.to_string())
                    .map_err(|why| format!("`{SECTION}.timeout`: {why}"))?,
            ),
        };
        Ok(Settings {
            baseline: baseline.or_else(|| self.baseline.clone()),
            timeout: timeout.or(self.timeout),
        })
    }

    pub(crate) fn baseline(&self) -> &Path {
        self.baseline.as_deref().unwrap_or(Path::new(DEFAULT_BASELINE))
    }
}
