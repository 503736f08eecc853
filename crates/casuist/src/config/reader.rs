//! Reading the project file, with errors that point into it.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use casuist_core::frontend::{ExternalModule, Implementation, Totality};
use casuist_core::{Diagnostic, Source, nearest_name};
use toml::Spanned;
use toml::de::{DeString, DeTable, DeValue};

use super::{Config, Section};
use crate::exit::Result;
use crate::input;
use crate::project::files;

pub(super) struct Reader<'a> {
    pub source: Arc<Source>,
    /// What the file's paths are relative to.
    pub folder: &'a Path,
}

impl Reader<'_> {
    pub(super) fn config(&self) -> Result<Config> {
        let root = DeTable::parse(&self.source.text)
            .map_err(|error| self.complain(error.message(), error.span().unwrap_or(0..0)))?;
        let mut config = Config::default();
        for (key, value) in root.get_ref() {
            match key.get_ref().as_ref() {
                "exclude" => config.exclude = self.excluded(value)?,
                "defaults" => config.defaults = self.defaults(value)?,
                "entry" => {
                    for (name, table) in self.table(value, "[entry.IncomeTax]")? {
                        config.sections.push(self.section(name, table)?);
                    }
                }
                "external" => {
                    for (name, module) in self.table(value, "[external.Rates]")? {
                        config
                            .externals
                            .insert(input::composed(name.get_ref()), self.module(module)?);
                    }
                }
                _ => {
                    let known = ["exclude", "defaults", "entry", "external"];
                    return Err(self.unknown_key(key, &known).into());
                }
            }
        }
        Ok(config)
    }

    fn excluded(&self, value: &Spanned<DeValue>) -> Result<Vec<PathBuf>> {
        let names = strings(value)
            .ok_or_else(|| self.complain("expected a list of files and folders", value.span()))?;
        Ok(names.iter().map(|name| input::as_spelt_on_disk(&self.folder.join(name))).collect())
    }

    fn section(&self, key: &Spanned<DeString>, table: &Spanned<DeValue>) -> Result<Section> {
        let whole = input::composed(key.get_ref());
        let path = |file: &str| input::as_spelt_on_disk(&self.folder.join(file));
        let (file, name) = match whole.split_once(':') {
            Some((file, name)) if path(file).is_file() => (Some(files::real(&path(file))), name),
            _ => (None, whole.as_str()),
        };
        let at = input::locate(&self.source, key.span());
        Ok(Section { name: name.to_owned(), file, at, settings: self.settings(table)? })
    }

    fn module(&self, table: &Spanned<DeValue>) -> Result<ExternalModule> {
        let mut module = ExternalModule::default();
        for (key, value) in self.table(table, "[external.Rates]")? {
            let implementation = match key.get_ref().as_ref() {
                "stand_in" => self.stand_in(value)?,
                "command" => self.command(value)?,
                "total" => {
                    module.total = self.totality(value)?;
                    continue;
                }
                _ => return Err(self.unknown_key(key, &["stand_in", "command", "total"]).into()),
            };
            if module.implementation.replace(implementation).is_some() {
                let message = "a module has a `stand_in` or a `command`, not both";
                return Err(self.complain(message, key.span()).into());
            }
        }
        Ok(module)
    }

    fn stand_in(&self, value: &Spanned<DeValue>) -> Result<Implementation> {
        let DeValue::String(relative) = value.get_ref() else {
            return Err(self.complain("expected a path in quotes", value.span()).into());
        };
        let path = input::as_spelt_on_disk(&self.folder.join(relative.as_ref()));
        if !path.is_file() {
            let message = format!("there is no stand-in at `{}`", path.display());
            let help = format!("paths are relative to `{}`", self.source.path);
            return Err(self.complain(&message, value.span()).with_help(help).into());
        }
        Ok(Implementation::StandIn(path))
    }

    fn command(&self, value: &Spanned<DeValue>) -> Result<Implementation> {
        let words = strings(value).filter(|words| !words.is_empty()).ok_or_else(|| {
            self.complain("expected a list of a program and its arguments", value.span())
                .with_help(r#"for example, command = ["sh", "rates.sh"]"#)
        })?;
        Ok(Implementation::Command { words, directory: Path::new(".").join(self.folder) })
    }

    fn totality(&self, value: &Spanned<DeValue>) -> Result<Totality> {
        match (value.get_ref(), strings(value)) {
            (DeValue::Boolean(true), _) => Ok(Totality::All),
            (DeValue::Boolean(false), _) => Ok(Totality::None),
            (_, Some(names)) => {
                Ok(Totality::Functions(names.iter().map(|name| input::composed(name)).collect()))
            }
            _ => {
                let message = "expected `true`, `false` or a list of function names";
                Err(self.complain(message, value.span()).into())
            }
        }
    }

    pub(super) fn table<'v, 'i>(
        &self,
        value: &'v Spanned<DeValue<'i>>,
        example: &str,
    ) -> Result<&'v DeTable<'i>> {
        match value.get_ref() {
            DeValue::Table(table) => Ok(table),
            _ => Err(self
                .complain("expected a table", value.span())
                .with_help(format!("such as {example}"))
                .into()),
        }
    }

    pub(super) fn unknown_key(&self, key: &Spanned<DeString>, known: &[&str]) -> Diagnostic {
        let help = match nearest_name(key.get_ref(), known.iter().copied()) {
            Some(nearest) => format!("did you mean `{nearest}`?"),
            None => format!("expected `{}`", known.join("`, `")),
        };
        self.complain(&format!("unknown key `{}`", key.get_ref()), key.span()).with_help(help)
    }

    pub(super) fn complain(&self, message: &str, span: Range<usize>) -> Diagnostic {
        Diagnostic::new(message).at(input::locate(&self.source, span), "")
    }
}

pub(super) fn strings(value: &Spanned<DeValue>) -> Option<Vec<String>> {
    let items = value.get_ref().as_array()?;
    items.iter().map(|item| item.get_ref().as_str().map(str::to_owned)).collect()
}
