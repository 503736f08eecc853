//! From the project file as it is written to a [`Config`], with errors that point into it.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use casuist_core::files::{FileSystem, canonical};
use casuist_core::frontend::{ExternalModule, Implementation};
use casuist_core::text::{as_spelt_on_disk, composed};
use casuist_core::{Diagnostic, Source, SourceKind};
use toml::Spanned;

use super::document::{Document, EntryTable, ExternalTable, unknown_key};
use super::{Config, Fact, Section, Settings};
use crate::input::locate;

struct Reader<'a> {
    source: Arc<Source>,
    /// What the file's paths are relative to.
    folder: &'a Path,
}

pub fn read(path: &Path, files: &dyn FileSystem) -> Result<Config, Diagnostic> {
    let source = Source::new(path.display().to_string(), files.read(path)?, SourceKind::File);
    let reader = Reader { source: source.into(), folder: path.parent().unwrap_or(Path::new("")) };
    let Document { exclude, mut defaults, entry, types, external } =
        toml::from_str(&reader.source.text).map_err(|error| reader.malformed(&error))?;
    let mut of_entries =
        defaults.assume_assertion.iter().chain(&defaults.ensure).chain(defaults.prefer.keys());
    if let Some(value) = of_entries.next() {
        let error = reader
            .complain("[defaults] takes no `assume_assertion`, `ensure` or `prefer`", value.span());
        return Err(error.with_help("it is about one entry, so it goes under [entry.NAME]"));
    }
    let fact = |type_name, condition, span| Fact {
        type_name,
        condition,
        at: locate(&reader.source, span),
    };
    let mut facts: Vec<Fact> =
        defaults.assume.drain(..).map(|it| fact(None, it.get_ref().clone(), it.span())).collect();
    for (name, table) in types {
        facts.extend(
            table
                .assume
                .into_iter()
                .map(|it| fact(Some(composed(name.get_ref())), it, name.span())),
        );
    }
    let module =
        |(name, table): (Spanned<String>, _)| Ok((composed(name.get_ref()), reader.module(table)?));
    Ok(Config {
        path: Some(path.to_owned()),
        externals: external.into_iter().map(module).collect::<Result<_, Diagnostic>>()?,
        exclude: exclude.iter().map(|name| reader.path(name)).collect(),
        facts,
        defaults: Settings::new(defaults, &reader.source)?,
        sections: entry.into_iter().map(|it| reader.section(it)).collect::<Result<_, _>>()?,
    })
}

impl Reader<'_> {
    fn section(&self, (key, table): (Spanned<String>, EntryTable)) -> Result<Section, Diagnostic> {
        let whole = composed(key.get_ref());
        let (file, name) = match whole.split_once(':') {
            Some((file, name)) if self.path(file).is_file() => {
                (Some(canonical(&self.path(file))), name)
            }
            _ => (None, whole.as_str()),
        };
        let (at, settings) =
            (locate(&self.source, key.span()), Settings::new(table, &self.source)?);
        Ok(Section { name: name.to_owned(), file, at, settings })
    }

    fn module(&self, table: ExternalTable) -> Result<ExternalModule, Diagnostic> {
        let implementation = match (table.stand_in, table.command) {
            (Some(stand_in), Some(_)) => {
                let message = "a module has a `stand_in` or a `command`, not both";
                return Err(self.complain(message, stand_in.span()));
            }
            (Some(stand_in), None) => {
                let path = self.path(stand_in.get_ref());
                if !path.is_file() {
                    let message = format!("there is no stand-in at `{}`", path.display());
                    let help = format!("paths are relative to `{}`", self.source.path);
                    return Err(self.complain(&message, stand_in.span()).with_help(help));
                }
                Some(Implementation::StandIn(path))
            }
            (None, command) => command.map(|words| Implementation::Command {
                words: words.into_inner().0,
                directory: Path::new(".").join(self.folder),
            }),
        };
        Ok(ExternalModule { implementation, total: table.total })
    }

    fn path(&self, relative: &str) -> PathBuf {
        as_spelt_on_disk(&self.folder.join(relative))
    }

    fn malformed(&self, error: &toml::de::Error) -> Diagnostic {
        let span = error.span().unwrap_or(0..0);
        // Serde quotes an unknown key, and then those that it expected.
        let quoted: Vec<&str> = error.message().split('`').skip(1).step_by(2).collect();
        match quoted.split_first().filter(|_| error.message().starts_with("unknown field")) {
            Some((key, known)) => {
                let (message, help) = unknown_key(key, known);
                self.complain(&message, span).with_help(help)
            }
            None => self.complain(error.message(), span),
        }
    }

    fn complain(&self, message: &str, span: Range<usize>) -> Diagnostic {
        Diagnostic::new(message).at(locate(&self.source, span), "")
    }
}
