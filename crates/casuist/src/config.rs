//! The project file, `casuist.toml`.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use casuist_core::frontend::{ExternalModule, Implementation, Totality};
use casuist_core::{Diagnostic, Source, nearest_name};
use toml::Spanned;
use toml::de::{DeString, DeTable, DeValue};

use crate::exit::Result;
use crate::input;

const FILE_NAME: &str = "casuist.toml";

#[derive(Default)]
pub struct Config {
    pub externals: BTreeMap<String, ExternalModule>,
}

impl Config {
    /// The file that the user named, or else the nearest above `program`.
    pub fn for_program(program: &Path, named: Option<&Path>) -> Result<Config> {
        let Some(path) = named.map(input::as_spelt_on_disk).or_else(|| nearest_above(program))
        else {
            return Ok(Config::default());
        };
        let folder = path.parent().unwrap_or(Path::new(""));
        Reader { source: input::read_file(&path)?, folder }.config()
    }
}

fn nearest_above(program: &Path) -> Option<PathBuf> {
    let program = program.canonicalize().ok()?;
    let mut candidates = program.ancestors().skip(1).map(|folder| folder.join(FILE_NAME));
    let found = candidates.find(|candidate| candidate.is_file())?;
    let here = Path::new(".").canonicalize().ok();
    let relative = here.and_then(|here| Some(found.strip_prefix(here).ok()?.to_owned()));
    Some(relative.unwrap_or(found))
}

struct Reader<'a> {
    source: Arc<Source>,
    folder: &'a Path,
}

impl Reader<'_> {
    fn config(&self) -> Result<Config> {
        let root = DeTable::parse(&self.source.text)
            .map_err(|error| self.complain(error.message(), error.span().unwrap_or(0..0)))?;
        let mut config = Config::default();
        for (key, value) in root.get_ref() {
            if key.get_ref() != "external" {
                return Err(self.unknown_key(key, &["external"]).into());
            }
            for (name, module) in self.table(value)? {
                config.externals.insert(input::composed(name.get_ref()), self.module(module)?);
            }
        }
        Ok(config)
    }

    fn module(&self, table: &Spanned<DeValue>) -> Result<ExternalModule> {
        let mut module = ExternalModule::default();
        for (key, value) in self.table(table)? {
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

    fn table<'v, 'i>(&self, value: &'v Spanned<DeValue<'i>>) -> Result<&'v DeTable<'i>> {
        match value.get_ref() {
            DeValue::Table(table) => Ok(table),
            _ => Err(self
                .complain("expected a table", value.span())
                .with_help("each module has its own, such as [external.Rates]")
                .into()),
        }
    }

    fn unknown_key(&self, key: &Spanned<DeString>, known: &[&str]) -> Diagnostic {
        let help = match nearest_name(key.get_ref(), known.iter().copied()) {
            Some(nearest) => format!("did you mean `{nearest}`?"),
            None => format!("expected `{}`", known.join("`, `")),
        };
        self.complain(&format!("unknown key `{}`", key.get_ref()), key.span()).with_help(help)
    }

    fn complain(&self, message: &str, span: Range<usize>) -> Diagnostic {
        Diagnostic::new(message).at(input::locate(&self.source, span), "")
    }
}

fn strings(value: &Spanned<DeValue>) -> Option<Vec<String>> {
    let items = value.get_ref().as_array()?;
    items.iter().map(|item| item.get_ref().as_str().map(str::to_owned)).collect()
}
