//! Reading a suite of recorded cases.

use std::sync::Arc;

use casuist_core::frontend::JsonError;
use casuist_core::{Datum, Diagnostic, FailureKind, Location, Source};
use casuist_report::suite::Format;
use casuist_report::{Entry, Error, Result};
use serde_json::{Deserializer, Value as Json};

use super::json::{self, DistinctKeys, expected, within};
use super::values::{Application, read_calls, read_inputs};
use super::{MAX_VALUE_BYTES, locate};

/// The cases of a file, parsed one at a time.
pub struct Suite {
    pub source: Arc<Source>,
    /// Where the last case ends.
    pub offset: usize,
}

impl Suite {
    pub fn open(source: &super::TextInput) -> Result<Suite> {
        let text = source.read_long()?;
        let format = Format::by_extension(text.path.as_ref()).unwrap_or(Format::Jsonl);
        if format != Format::Jsonl && !text.text.trim_start().starts_with('{') {
            let help =
                "write one with `casuist tests -o suite.jsonl`; `casuist run` runs a file of tests";
            return Err(Error::with_help(format!("`{source}` is not a suite of JSON lines"), help));
        }
        Ok(Suite { source: text, offset: 0 })
    }

    pub fn next_case(&mut self) -> Result<Option<Recorded>> {
        while let Some((json, at)) = self.next_value()? {
            // The last line of a shard is for `combine`.
            let is_stamp = json.get("shard").is_some() && json.get("cases").is_some();
            if !is_stamp {
                return Recorded::new(json::compose_names(json), at).map(Some);
            }
        }
        Ok(None)
    }

    fn next_value(&mut self) -> Result<Option<(Json, Location)>> {
        // Files that were joined together keep their byte-order marks.
        let rest = self.source.text[self.offset..]
            .trim_start_matches(|c: char| c.is_whitespace() || c == '\u{FEFF}');
        let start = self.source.text.len() - rest.len();
        let mut values = Deserializer::from_str(rest).into_iter::<DistinctKeys>();
        let Some(well_formed) = values.next() else { return Ok(None) };
        self.offset = start + values.byte_offset();

        let at = locate(&self.source, start..start + rest.chars().next().map_or(0, char::len_utf8));
        if values.byte_offset() > MAX_VALUE_BYTES {
            let message = format!("{at}: this case is larger than {} MB", MAX_VALUE_BYTES >> 20);
            return Err(Error::new(message));
        }
        match well_formed.and_then(|_| serde_json::from_str(&rest[..values.byte_offset()])) {
            Ok(value) => Ok(Some((value, at))),
            Err(error) => {
                let stopped = json::place_of(&error, &self.source, start);
                let diagnostic = Diagnostic::new(json::syntax_message(&error));
                Err(if stopped.line() == at.line() {
                    diagnostic.at(stopped, "").into()
                } else {
                    diagnostic.at(at, "in the case that starts here").at(stopped, "").into()
                })
            }
        }
    }
}

pub struct Recorded {
    pub at: Location,
    pub json: Json,
    pub file: String,
    pub entry: String,
    pub ensure: Vec<String>,
}

impl Recorded {
    fn new(json: Json, at: Location) -> Result<Recorded> {
        let fields = || {
            if !json.is_object() {
                return Err(expected("a case: one JSON object on each line"));
            }
            let text = |key: &str| match json[key].as_str() {
                Some(text) => Ok(text.to_owned()),
                None => Err(expected(&format!("a case with a string `{key}`"))),
            };
            let ensure = match json.get("ensure") {
                None => Vec::new(),
                Some(list) => serde_json::from_value(list.clone())
                    .map_err(|_| within("ensure")(expected("a list of strings")))?,
            };
            Ok((text("file")?, text("entry")?, ensure))
        };
        match fields() {
            Ok((file, entry, ensure)) => Ok(Recorded { at, json, file, entry, ensure }),
            Err(error) => Err(json::misfit(error).at(at, "in this case").into()),
        }
    }

    pub fn inputs_and_calls(&self, entry: &Entry) -> Result<(Vec<Datum>, Vec<Application>)> {
        let read = || {
            let none = Json::Object(Default::default());
            let inputs = match self.json.get("opaque") {
                Some(_) => read_inputs(entry, &self.json),
                None => read_inputs(entry, self.json.get("input").unwrap_or(&none)),
            };
            let calls = self.json.get("calls").map(|calls| read_calls(entry, calls));
            let inputs = inputs.map_err(within("input"))?;
            Ok((inputs, calls.transpose().map_err(within("calls"))?.unwrap_or_default()))
        };
        read().map_err(|error| self.complain(error))
    }

    pub fn complain(&self, error: JsonError) -> Error {
        self.blame(json::misfit(error).into())
    }

    /// Places at this case the messages that have no place of their own.
    pub fn blame(&self, mut error: Error) -> Error {
        if let Error::Rejected(diagnostics) = &mut error {
            for diagnostic in diagnostics.iter_mut().filter(|d| d.labels.is_empty()) {
                diagnostic.labels.push((self.at.clone(), "in this case".to_owned()));
            }
        }
        error
    }
}

/// The kind of the `error` of a case or call, if it has one.
pub fn failure_kind(holder: &Json) -> Result<Option<FailureKind>, JsonError> {
    let Some(error) = holder.get("error").filter(|error| !error.is_null()) else { return Ok(None) };
    let kind = error["kind"].as_str().and_then(FailureKind::from_name);
    kind.map(Some).ok_or_else(|| {
        within("error")(within("kind")(expected("a kind of failure, such as `conflict`")))
    })
}
