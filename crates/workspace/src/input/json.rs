//! JSON from the user, and located messages about it.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use casuist_core::frontend::JsonError;
use casuist_core::{Diagnostic, Location, Source, SourceKind};
use serde::de::{self, Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::Value as Json;

use casuist_core::text::composed;

use super::{MAX_VALUE_BYTES, locate, read_up_to};
use casuist_report::Result;

/// The value of an option such as `--input`.
#[derive(Clone, Debug)]
pub struct JsonInput {
    pub(crate) json: Json,
    /// The flag, or the file that it named.
    origin: String,
}

impl JsonInput {
    pub fn new(flag: &str, json: Json) -> JsonInput {
        JsonInput { json: compose_names(json), origin: flag.to_owned() }
    }

    /// `text` is JSON, an S-expression, `@PATH` or `-`.
    pub fn read(flag: &str, text: &str) -> Result<JsonInput> {
        let source = match text.strip_prefix('@').or((text == "-").then_some(text)) {
            Some(path) => read_up_to(&super::TextInput::named(path), MAX_VALUE_BYTES)?,
            None => {
                let json = text.trim_start_matches('\u{FEFF}').to_owned();
                Arc::new(Source::new(flag.to_owned(), json, SourceKind::Argument))
            }
        };
        JsonInput::parse(&source).map_err(|error| match Path::new(text).is_file() {
            true => error.with_help(format!("to read a file, write `{flag} @{text}`")).into(),
            false => error.into(),
        })
    }

    /// For a file that Casuist wrote, which may be long.
    pub(crate) fn read_file(path: &Path) -> Result<JsonInput> {
        Ok(JsonInput::parse(&super::TextInput::File(path.into()).read_long()?)?)
    }

    fn parse(source: &Arc<Source>) -> Result<JsonInput, Diagnostic> {
        // An S-expression needs no quotes around it, since no JSON begins so.
        if source.text.trim_start().starts_with('(') {
            return Ok(JsonInput {
                json: source.text.as_str().into(),
                origin: source.path.clone(),
            });
        }
        serde_json::from_str::<DistinctKeys>(&source.text)
            .and_then(|_| serde_json::from_str(&source.text))
            .map(|json| JsonInput::new(&source.path, json))
            .map_err(|error| {
                Diagnostic::new(syntax_message(&error)).at(place_of(&error, source, 0), "")
            })
    }

    pub(crate) fn complain(&self, error: JsonError) -> Diagnostic {
        let diagnostic = misfit(error);
        Diagnostic { message: format!("{}: {}", self.origin, diagnostic.message), ..diagnostic }
    }
}

/// The message for JSON that does not fit, with the path to the offending value.
pub fn misfit(error: JsonError) -> Diagnostic {
    let mut path = String::new();
    for step in &error.path {
        match step.parse::<usize>() {
            Ok(index) => path += &format!("[{index}]"),
            Err(_) if path.is_empty() => path += step,
            Err(_) => path += &format!(".{step}"),
        }
    }
    let message =
        if path.is_empty() { error.message } else { format!("at `{path}`: {}", error.message) };
    Diagnostic { message, labels: Vec::new(), help: error.help }
}

pub fn expected(what: &str) -> JsonError {
    JsonError { path: Vec::new(), message: format!("expected {what}"), help: None }
}

/// Places an error of a part within the whole.
pub fn within(step: impl ToString) -> impl FnOnce(JsonError) -> JsonError {
    move |mut error| {
        error.path.insert(0, step.to_string());
        error
    }
}

pub(crate) fn syntax_message(error: &serde_json::Error) -> String {
    let text = error.to_string();
    let cause = text.rsplit_once(" at line ").map_or(text.as_str(), |(cause, _)| cause);
    format!("ill-formed JSON: {}", cause.replace("EOF while parsing", "the text ends within"))
}

/// The character that the parser stopped at, given the offset at which it started.
pub(super) fn place_of(error: &serde_json::Error, source: &Arc<Source>, from: usize) -> Location {
    let text = source.text.trim_end();
    let lines_before = source.text[from..].split_inclusive('\n').take(error.line().max(1) - 1);
    let offset = from + lines_before.map(str::len).sum::<usize>() + error.column().max(1) - 1;
    let start = (0..=offset.min(text.len())).rev().find(|&at| text.is_char_boundary(at));
    let start = start.unwrap_or(0);
    locate(source, start..start + text[start..].chars().next().map_or(0, char::len_utf8))
}

/// Whether JSON text surely gives [`compose_names`] nothing to do.
pub(crate) fn has_no_loose_accent(text: &str) -> bool {
    // U+0300, the first combining mark, starts with this byte.
    text.bytes().fold(0, u8::max) < 0xCC && !text.contains("\\u")
}

/// Joins accents to their letters in keys and strings, which name fields and constructors.
pub fn compose_names(json: Json) -> Json {
    let name =
        |text: String| if text.chars().all(|c| c < '\u{300}') { text } else { composed(&text) };
    match json {
        Json::String(text) => Json::String(name(text)),
        Json::Array(items) => items.into_iter().map(compose_names).collect(),
        Json::Object(fields) => {
            fields.into_iter().map(|(key, value)| (name(key), compose_names(value))).collect()
        }
        scalar => scalar,
    }
}

/// Parses any JSON in which no object repeats a key. `Json` would silently keep the last.
pub(crate) struct DistinctKeys;

impl<'de> Deserialize<'de> for DistinctKeys {
    fn deserialize<D: Deserializer<'de>>(parser: D) -> Result<Self, D::Error> {
        parser.deserialize_any(DistinctKeys)
    }
}

macro_rules! accept {
    ($($method:ident($($scalar:ty)?)),*) => {$(
        fn $method<E>(self $(, _: $scalar)?) -> Result<Self, E> {
            Ok(self)
        }
    )*};
}

impl<'de> Visitor<'de> for DistinctKeys {
    type Value = DistinctKeys;

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("a value")
    }

    accept!(visit_unit(), visit_bool(bool), visit_i64(i64), visit_u64(u64), visit_f64(f64));
    accept!(visit_i128(i128), visit_u128(u128), visit_str(&str));

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self, A::Error> {
        while items.next_element::<DistinctKeys>()?.is_some() {}
        Ok(self)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<Self, A::Error> {
        let mut seen = HashSet::new();
        while let Some(key) = fields.next_key::<String>()? {
            if let Some(key) = seen.replace(key) {
                return Err(de::Error::custom(format!("`{key}` is given twice")));
            }
            fields.next_value::<DistinctKeys>()?;
        }
        Ok(self)
    }
}
