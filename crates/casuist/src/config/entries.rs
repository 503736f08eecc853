//! What the project file says about entries: assumptions, bounds and preferred values.

use std::time::Duration;

use casuist_analysis::{Preference, figure_names};
use casuist_core::frontend::Unit;
use casuist_core::ir::Signature;
use casuist_core::{Datum, Diagnostic, Location, Number, Shape};
use clap::ValueEnum;
use toml::Spanned;
use toml::de::{DeString, DeValue};

use super::reader::{Reader, strings};
use crate::cli::{self, Assertions};
use crate::exit::Result;
use crate::input;

const DEFAULT_KEYS: [&str; 3] = ["timeout", "max_list", "assertions"];
const ENTRY_KEYS: [&str; 6] = ["timeout", "max_list", "assertions", "assume", "ensure", "prefer"];
const WISH_KEYS: [&str; 3] = ["min", "max", "multiple_of"];

#[derive(Clone, Default)]
pub struct Settings {
    pub assume: Vec<String>,
    pub ensure: Vec<String>,
    pub assertions: Option<Assertions>,
    pub timeout: Option<Duration>,
    pub max_list: Option<u32>,
    prefer: Vec<Wish>,
}

/// A preference as it is written. Its values have no meaning until the entry is known.
#[derive(Clone)]
struct Wish {
    name: String,
    at: Location,
    /// In the order of [`WISH_KEYS`].
    values: [Option<(String, Location)>; 3],
}

impl Settings {
    /// Conditions add up; otherwise `closer` wins.
    pub(super) fn refined_by(self, closer: &Settings) -> Settings {
        Settings {
            assume: [self.assume, closer.assume.clone()].concat(),
            ensure: [self.ensure, closer.ensure.clone()].concat(),
            assertions: closer.assertions.or(self.assertions),
            timeout: closer.timeout.or(self.timeout),
            max_list: closer.max_list.or(self.max_list),
            prefer: [closer.prefer.clone(), self.prefer].concat(),
        }
    }

    pub fn preferences(&self, unit: &dyn Unit, signature: &Signature) -> Result<Vec<Preference>> {
        let figures = figure_names(signature);
        self.prefer.iter().map(|wish| wish.read(unit, &signature.name, &figures)).collect()
    }
}

impl Wish {
    fn read(&self, unit: &dyn Unit, entry: &str, all: &[(String, Shape)]) -> Result<Preference> {
        let complain = |at: &Location, message: String| Diagnostic::new(message).at(at.clone(), "");
        let name = &self.name;
        let Some((_, shape)) = all.iter().find(|(known, _)| known == name) else {
            let message = format!("`{name}` is not a number or date among the inputs of `{entry}`");
            let names = all.iter().map(|(known, _)| known.as_str());
            return Err(complain(&self.at, message).suggesting(name, names).into());
        };
        let number = |value: &Option<(String, Location)>| -> Result<Option<Number>> {
            let Some((text, at)) = value else { return Ok(None) };
            match unit.read_value(shape, &text.as_str().into()) {
                Ok(Datum::Number(number)) => Ok(Some(number)),
                Ok(_) => Err(complain(at, "expected a number or a date".into()).into()),
                Err(error) => Err(complain(at, error.message).into()),
            }
        };
        let [min, max, step] = &self.values;
        if let (Shape::Date, Some((_, at))) = (shape, step) {
            return Err(complain(at, "a date takes only `min` and `max`".into()).into());
        }
        let (min, max, multiple_of) = (number(min)?, number(max)?, number(step)?);
        if multiple_of.as_ref().is_some_and(|step| *step <= Number::ZERO) {
            return Err(complain(&self.at, "`multiple_of` must be positive".into()).into());
        }
        if min.is_some() && max.is_some() && min > max {
            return Err(complain(&self.at, "`min` is above `max`".into()).into());
        }
        Ok(Preference { name: name.clone(), min, max, multiple_of })
    }
}

impl Reader<'_> {
    pub(super) fn defaults(&self, table: &Spanned<DeValue>) -> Result<Settings> {
        let mut keys = self.table(table, "[defaults]")?.keys();
        if let Some(key) = keys.find(|key| !DEFAULT_KEYS.contains(&key.get_ref().as_ref())) {
            let unknown = self.unknown_key(key, &DEFAULT_KEYS);
            if ENTRY_KEYS.contains(&key.get_ref().as_ref()) {
                return Err(unknown
                    .with_help("it names inputs, so it goes under [entry.NAME]")
                    .into());
            }
            return Err(unknown.into());
        }
        self.settings(table)
    }

    pub(super) fn settings(&self, table: &Spanned<DeValue>) -> Result<Settings> {
        let mut settings = Settings::default();
        for (key, value) in self.table(table, "[entry.IncomeTax]")? {
            let expected = |what: &str| self.complain(&format!("expected {what}"), value.span());
            let text = self.scalar(value).unwrap_or_default();
            let conditions =
                || strings(value).ok_or_else(|| expected("a list of conditions, each in quotes"));
            match key.get_ref().as_ref() {
                "assume" => settings.assume = conditions()?,
                "ensure" => settings.ensure = conditions()?,
                "timeout" => {
                    let seconds = cli::seconds(&text).map_err(|e| self.complain(e, value.span()));
                    settings.timeout = Some(seconds?);
                }
                "max_list" => {
                    settings.max_list = Some(text.parse().map_err(|_| expected("a length"))?)
                }
                "assertions" => {
                    let policy = Assertions::from_str(&text, false);
                    let choices = r#""auto", "assume" or "check""#;
                    settings.assertions = Some(policy.map_err(|_| expected(choices))?);
                }
                "prefer" => {
                    for (name, wish) in self.table(value, "[entry.IncomeTax.prefer]")? {
                        self.wishes("", name, wish, &mut settings.prefer)?;
                    }
                }
                _ => return Err(self.unknown_key(key, &ENTRY_KEYS).into()),
            }
        }
        Ok(settings)
    }

    /// A table within a table is a field, so that `home.rent` needs no quotes.
    fn wishes(
        &self,
        prefix: &str,
        key: &Spanned<DeString>,
        table: &Spanned<DeValue>,
        wishes: &mut Vec<Wish>,
    ) -> Result<()> {
        let name = format!("{prefix}{}", input::composed(key.get_ref()));
        let mut values = [None, None, None];
        for (key, value) in self.table(table, "income = { min = 0, max = 90000 }")? {
            if let DeValue::Table(_) = value.get_ref() {
                self.wishes(&format!("{name}."), key, value, wishes)?;
                continue;
            }
            let index = WISH_KEYS.iter().position(|known| *known == key.get_ref().as_ref());
            let index = index.ok_or_else(|| self.unknown_key(key, &WISH_KEYS))?;
            let text = self.scalar(value);
            let text =
                text.ok_or_else(|| self.complain("expected a number or a date", value.span()));
            values[index] = Some((text?, input::locate(&self.source, value.span())));
        }
        if values.iter().any(Option::is_some) {
            wishes.push(Wish { name, at: input::locate(&self.source, key.span()), values });
        }
        Ok(())
    }

    /// As it is written, since a TOML float would lose digits.
    fn scalar(&self, value: &Spanned<DeValue>) -> Option<String> {
        match value.get_ref() {
            DeValue::String(text) => Some(text.to_string()),
            DeValue::Integer(_) | DeValue::Float(_) | DeValue::Datetime(_) => {
                Some(self.source.text[value.span()].replace('_', ""))
            }
            _ => None,
        }
    }
}
