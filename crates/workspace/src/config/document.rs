//! `casuist.toml` as it is written.

use std::collections::BTreeMap;
use std::time::Duration;

use casuist_core::frontend::{AssertionPolicy, Totality};
use casuist_core::nearest_name;
use casuist_core::text::composed;
use serde::de::Error;
use serde::{Deserialize, Deserializer};
use toml::{Spanned, Table, Value};

use crate::options;

pub type Named<T> = BTreeMap<Spanned<String>, T>;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Document {
    pub exclude: Vec<String>,
    pub defaults: EntryTable,
    pub entry: Named<EntryTable>,
    #[serde(rename = "type")]
    pub types: Named<TypeTable>,
    pub external: Named<ExternalTable>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table, such as [type.money]")]
pub struct TypeTable {
    pub assume: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table, such as [entry.IncomeTax]")]
pub struct EntryTable {
    #[serde(deserialize_with = "timeout")]
    pub timeout: Option<Duration>,
    #[serde(deserialize_with = "length")]
    pub max_list: Option<u32>,
    pub exact_numbers: Option<bool>,
    #[serde(deserialize_with = "assertions")]
    pub assertions: Option<AssertionPolicy>,
    pub assume: Vec<Spanned<String>>,
    pub assume_assertion: Vec<Spanned<String>>,
    pub ensure: Vec<Spanned<String>>,
    /// What the values mean depends on the entry.
    pub prefer: Named<Table>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table, such as [external.Rates]")]
pub struct ExternalTable {
    pub stand_in: Option<Spanned<String>>,
    pub command: Option<Spanned<Words>>,
    #[serde(deserialize_with = "totality")]
    pub total: Totality,
}

#[derive(Deserialize)]
#[serde(try_from = "Value")]
pub struct Words(pub Vec<String>);

impl TryFrom<Value> for Words {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<Words, &'static str> {
        let words = value.try_into().ok().filter(|words: &Vec<String>| !words.is_empty());
        words
            .map(Words)
            .ok_or(r#"expected a list of a program and its arguments, such as ["sh", "rates.sh"]"#)
    }
}

/// The text of a number or date, with or without quotes.
pub fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Integer(number) => Some(number.to_string()),
        Value::Float(number) => Some(number.to_string()),
        Value::Datetime(date) => Some(date.to_string()),
        _ => None,
    }
}

fn text<'de, D: Deserializer<'de>>(value: D) -> Result<String, D::Error> {
    Ok(scalar(&Value::deserialize(value)?).unwrap_or_default())
}

fn timeout<'de, D: Deserializer<'de>>(value: D) -> Result<Option<Duration>, D::Error> {
    options::seconds(&text(value)?).map(Some).map_err(Error::custom)
}

fn length<'de, D: Deserializer<'de>>(value: D) -> Result<Option<u32>, D::Error> {
    text(value)?.parse().map(Some).map_err(|_| Error::custom("expected a length"))
}

fn assertions<'de, D: Deserializer<'de>>(value: D) -> Result<Option<AssertionPolicy>, D::Error> {
    match text(value)?.as_str() {
        "auto" => Ok(Some(AssertionPolicy::Auto)),
        "assume" => Ok(Some(AssertionPolicy::Assume)),
        "check" => Ok(Some(AssertionPolicy::Check)),
        _ => Err(Error::custom(r#"expected "auto", "assume" or "check""#)),
    }
}

fn totality<'de, D: Deserializer<'de>>(value: D) -> Result<Totality, D::Error> {
    match Value::deserialize(value)? {
        Value::Boolean(true) => Ok(Totality::All),
        Value::Boolean(false) => Ok(Totality::None),
        names => match names.try_into::<Vec<String>>() {
            Ok(names) => Ok(Totality::Functions(names.iter().map(|it| composed(it)).collect())),
            Err(_) => Err(Error::custom("expected `true`, `false` or a list of function names")),
        },
    }
}

/// A message and its help.
pub fn unknown_key(key: &str, known: &[&str]) -> (String, String) {
    let help = match nearest_name(key, known.iter().copied()) {
        Some(nearest) => format!("did you mean `{nearest}`?"),
        None => format!("expected `{}`", known.join("`, `")),
    };
    (format!("unknown key `{key}`"), help)
}
