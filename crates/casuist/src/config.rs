//! The project file, `casuist.toml`.

mod entries;

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use casuist_core::frontend::{EntryInfo, ExternalModule, Implementation, Totality};
use casuist_core::{Diagnostic, Location, Source, nearest_name, text};
use toml::Spanned;
use toml::de::{DeString, DeTable, DeValue};

pub use self::entries::Settings;
use crate::exit::Result;
use crate::input;
use crate::project::files;

pub const FILE_NAME: &str = "casuist.toml";

#[derive(Default)]
pub struct Config {
    /// None if there is no project file.
    pub path: Option<PathBuf>,
    pub externals: BTreeMap<String, ExternalModule>,
    exclude: Vec<PathBuf>,
    defaults: Settings,
    sections: Vec<Section>,
}

/// A table `[entry.NAME]` or `[entry."FILE:NAME"]`.
struct Section {
    name: String,
    file: Option<PathBuf>,
    at: Location,
    settings: Settings,
}

impl Section {
    /// `FILE` is the file that is checked, or the one that declares the entry.
    fn concerns(&self, main_file: &str, entry: &EntryInfo) -> bool {
        let is_among = |file: &PathBuf| {
            [main_file, &entry.location.source.path]
                .iter()
                .any(|it| files::real(it.as_ref()) == *file)
        };
        self.name == entry.name && self.file.iter().all(is_among)
    }

    fn unknown<'a>(&self, entries: impl Iterator<Item = &'a EntryInfo>) -> Diagnostic {
        let holder = if self.file.is_some() { "that file" } else { "the project" };
        let others = entries.map(|entry| entry.name.as_str()).filter(|name| *name != self.name);
        Diagnostic::new(format!("{holder} has no entry `{}`", self.name))
            .at(self.at.clone(), "")
            .suggesting(&self.name, others)
    }
}

impl Config {
    /// The file that the user named, or else the nearest in or above a folder or a program's folder.
    pub fn around(place: &Path, named: Option<&Path>) -> Result<Config> {
        let Some(path) = named.map(input::as_spelt_on_disk).or_else(|| nearest_above(place)) else {
            return Ok(Config::default());
        };
        let folder = path.parent().unwrap_or(Path::new(""));
        let config = Reader { source: input::read_file(&path)?, folder }.config()?;
        Ok(Config { path: Some(path), ..config })
    }

    fn folder(&self) -> Option<PathBuf> {
        self.path.as_ref()?.parent().map(files::real)
    }

    pub fn lies_within(&self, folder: &Path) -> bool {
        self.folder().is_some_and(|own| own.starts_with(files::real(folder)))
    }

    pub fn settings(&self, main_file: &str, entry: &EntryInfo) -> Settings {
        let mut sections: Vec<&Section> =
            self.sections.iter().filter(|section| section.concerns(main_file, entry)).collect();
        sections.sort_by_key(|section| section.file.is_some());
        sections.iter().fold(self.defaults.clone(), |all, it| all.refined_by(&it.settings))
    }

    /// What is excluded, and the stand-ins.
    pub fn not_to_check(&self) -> impl Iterator<Item = &Path> {
        let stand_ins = self.externals.values().filter_map(|module| match &module.implementation {
            Some(Implementation::StandIn(path)) => Some(path),
            _ => None,
        });
        self.exclude.iter().chain(stand_ins).map(PathBuf::as_path)
    }

    /// Given all the project's entries, each with its main file.
    pub fn refuse_unknown_entries(&self, entries: &[(&str, &EntryInfo)]) -> Result<()> {
        let is_unused =
            |section: &&Section| !entries.iter().any(|(file, entry)| section.concerns(file, entry));
        let mut unused = self.sections.iter().filter(is_unused);
        match unused
            .find(|section| section.file.is_some() || !self.is_named_in_sources(&section.name))
        {
            Some(section) => Err(section.unknown(entries.iter().map(|(_, entry)| *entry)).into()),
            None => Ok(()),
        }
    }

    /// Given only some entries: a name that is near one of them, and that no source holds.
    pub fn refuse_misspelt_entries(&self, entries: &[EntryInfo]) -> Result<()> {
        for section in &self.sections {
            let nearest = nearest_name(&section.name, entries.iter().map(|it| it.name.as_str()));
            if nearest.is_some_and(|it| it != section.name)
                && !self.is_named_in_sources(&section.name)
            {
                return Err(section.unknown(entries.iter()).into());
            }
        }
        Ok(())
    }

    /// An excluded file may hold the entry, so this reads them all, without loading any.
    fn is_named_in_sources(&self, name: &str) -> bool {
        let sources = self.folder().and_then(|it| files::sources(&it, &Config::default()).ok());
        let is_part_of_name = |c: char| c.is_alphanumeric() || "_'-".contains(c);
        sources.iter().flatten().filter_map(|path| text::read(path).ok()).any(|text| {
            text.match_indices(name).any(|(at, _)| {
                !text[..at].ends_with(is_part_of_name)
                    && !text[at + name.len()..].starts_with(is_part_of_name)
            })
        })
    }
}

fn nearest_above(place: &Path) -> Option<PathBuf> {
    let place = place.canonicalize().ok()?;
    let mut candidates = place.ancestors().map(|folder| folder.join(FILE_NAME));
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

    fn table<'v, 'i>(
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
