//! Reading a suite of recorded cases.

use std::fmt::Display;
use std::io::{BufRead, BufReader, Read};
use std::sync::Arc;

use casuist_core::frontend::JsonError;
use casuist_core::{Datum, Diagnostic, FailureKind, Location, Source, SourceKind};
use casuist_report::suite::Format;
use casuist_report::{Entry, Error, Result};
use serde_json::{Deserializer, Value as Json};

use super::json::{self, DistinctKeys, expected, within};
use super::values::{Application, read_calls, read_inputs};
use super::{MAX_VALUE_BYTES, TextInput, locate};

/// About how much of a suite is in memory at a time.
const PART_BYTES: u64 = 1 << 20;

/// The cases of a file, parsed one at a time.
pub struct Suite {
    /// The part that has been read.
    pub source: Arc<Source>,
    /// Where in that the last case ends.
    pub offset: usize,
    rest: Option<BufReader<Box<dyn Read + Send>>>,
}

impl Suite {
    /// Reads a part at a time.
    pub fn open(source: &TextInput) -> Result<Suite> {
        let nothing = Source::new(source.to_string(), String::new(), SourceKind::File);
        let mut suite = Suite {
            source: nothing.into(),
            offset: 0,
            rest: Some(BufReader::new(source.stream()?.0)),
        };
        suite.read_on()?;
        suite.of_json_lines()
    }

    pub fn open_whole(source: &TextInput) -> Result<Suite> {
        Suite { source: source.read_long()?, offset: 0, rest: None }.of_json_lines()
    }

    fn of_json_lines(self) -> Result<Suite> {
        let Source { path, text, .. } = &*self.source;
        let format = Format::by_extension(path.as_ref()).unwrap_or(Format::Jsonl);
        if format != Format::Jsonl && !text.trim_start().starts_with('{') {
            let help =
                "write one with `casuist tests -o suite.jsonl`; `casuist run` runs a file of tests";
            return Err(Error::with_help(format!("`{path}` is not a suite of JSON lines"), help));
        }
        Ok(self)
    }

    /// Drops the lines that are done with, and adds whole lines. Says whether there were any.
    fn read_on(&mut self) -> Result<bool> {
        let (Some(rest), old) = (&mut self.rest, &*self.source) else { return Ok(false) };
        let line = old.line_of(self.offset as u32);
        let (start, mut bytes) = (old.line_start(line), Vec::new());
        bytes.extend(&old.text.as_bytes()[start..]);
        let unreadable = |error| Error::io("read", old.path.as_ref(), &error);
        if rest.take(PART_BYTES).read_to_end(&mut bytes).map_err(unreadable)? == 0 {
            return Ok(false);
        }
        let place_after = |bytes: &[u8]| {
            let lines = bytes.iter().filter(|&&it| it == b'\n').count();
            format!("{}:{}", old.path, line as usize + lines)
        };
        let (before, mut last_line) = (bytes.len(), rest.take(MAX_VALUE_BYTES as u64 + 1));
        if last_line.read_until(b'\n', &mut bytes).map_err(unreadable)? > MAX_VALUE_BYTES {
            return Err(too_large(place_after(&bytes[..before])));
        }
        let text = String::from_utf8(bytes).map_err(|error| {
            let at = place_after(&error.as_bytes()[..error.utf8_error().valid_up_to()]);
            let message = format!("{at}: the text is not valid UTF-8");
            Error::with_help(message, "save the file with the encoding UTF-8")
        })?;
        let mut part = Source::new(old.path.clone(), text, SourceKind::File);
        part.lines_before = line - 1;
        (self.source, self.offset) = (part.into(), self.offset - start);
        Ok(true)
    }

    pub fn next_case(&mut self) -> Result<Option<Recorded>> {
        while let Some((json, at)) = self.next_value()? {
            // The last line of a shard is for `combine`.
            let is_stamp = json.get("shard").is_some() && json.get("cases").is_some();
            if !is_stamp {
                let is_composed =
                    json::has_no_loose_accent(&self.source.text[at.start as usize..self.offset]);
                return Recorded::new(
                    if is_composed { json } else { json::compose_names(json) },
                    at,
                )
                .map(Some);
            }
        }
        Ok(None)
    }

    fn next_value(&mut self) -> Result<Option<(Json, Location)>> {
        loop {
            let source = self.source.clone();
            // Files that were joined together keep their byte-order marks.
            let rest = source.text[self.offset..]
                .trim_start_matches(|c: char| c.is_whitespace() || c == '\u{FEFF}');
            let mut values = Deserializer::from_str(rest).into_iter::<DistinctKeys>();
            let well_formed = values.next();
            let is_cut_short =
                well_formed.as_ref().is_none_or(|it| it.as_ref().is_err_and(|it| it.is_eof()));
            if !is_cut_short || rest.len() > MAX_VALUE_BYTES || !self.read_on()? {
                return well_formed.map(|it| self.take(rest, it, values.byte_offset())).transpose();
            }
        }
    }

    /// The value of so many bytes with which the rest of the text starts.
    fn take(
        &mut self,
        rest: &str,
        well_formed: serde_json::Result<DistinctKeys>,
        length: usize,
    ) -> Result<(Json, Location)> {
        let start = self.source.text.len() - rest.len();
        self.offset = start + length;
        let is_cut_short = well_formed.as_ref().is_err_and(|it| it.is_eof());
        let at = locate(&self.source, start..start + rest.chars().next().map_or(0, char::len_utf8));
        let size = if is_cut_short { rest.len() } else { length };
        if size > MAX_VALUE_BYTES {
            return Err(too_large(at));
        }
        match well_formed.and_then(|_| serde_json::from_str(&rest[..length])) {
            Ok(value) => Ok((value, at)),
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

fn too_large(at: impl Display) -> Error {
    Error::new(format!("{at}: this case is larger than {} MB", MAX_VALUE_BYTES >> 20))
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
