//! The program that a command works on: a loaded file, and one entry of it.

use std::path::Path;
use std::sync::Arc;

use casuist_analysis::{Preference, function_outputs};
use casuist_catala::Catala;
use casuist_core::frontend::{AssertionPolicy, Framing, JsonError, Language, LoadOptions, Unit};
use casuist_core::ir::{Program, Signature};
use casuist_core::{Datum, Diagnostic, SourceId, nearest_name};
use casuist_jay::Jay;
use casuist_racket::Racket;
use serde_json::Value as Json;

use crate::cli::Shared;
use crate::config::{Config, Settings};
use crate::exit::{Error, Result};
use crate::input::json::{expected, within};
use crate::{console, input, render, wording};

const LANGUAGES: &[&dyn Language] = &[&Catala, &Racket, &Jay];

pub fn language_of(path: &Path) -> Option<&'static dyn Language> {
    LANGUAGES.iter().copied().find(|language| language.claims(path))
}

#[derive(Clone)]
pub struct Loaded {
    /// As the user gave it.
    pub file: String,
    pub unit: Arc<dyn Unit>,
    pub config: Arc<Config>,
    /// The flags that another command needs to load the file in the same way.
    pub flags: Vec<String>,
}

impl Loaded {
    /// Also prints the file's warnings.
    pub fn open(path: &Path, shared: &Shared) -> Result<Loaded> {
        let loaded = Loaded::open_quietly(path, shared)?;
        loaded.unit.warnings().iter().for_each(console::warn);
        loaded.config.refuse_misspelt_entries(loaded.unit.entries())?;
        Ok(loaded)
    }

    pub fn open_quietly(path: &Path, shared: &Shared) -> Result<Loaded> {
        let path = input::existing_file(path)?;
        let language = language_of(&path).ok_or_else(|| {
            Diagnostic::new(format!("cannot tell the language of `{}`", path.display())).with_help(
                "a Catala file ends in .catala_en, .catala_fr or .catala_pl, with or without .md, \
                 a Racket file in .rkt, and a Jay file in .jay or .natodefa",
            )
        })?;
        let include_dirs: Vec<_> =
            shared.include_dirs.iter().map(|folder| input::as_spelt_on_disk(folder)).collect();
        if let Some(missing) = include_dirs.iter().find(|folder| !folder.is_dir()) {
            return Err(Error::new(format!("-I: there is no folder `{}`", missing.display())));
        }
        let config = Arc::new(Config::around(&path, shared.config.as_deref())?);
        let options = LoadOptions {
            include_dirs,
            externals: config.externals.clone(),
            allow_commands: shared.allow_commands,
            ..LoadOptions::default()
        };
        let unit: Arc<dyn Unit> = language.load(&path, &options).map_err(|it| it.errors)?.into();
        Ok(Loaded { file: path.display().to_string(), unit, config, flags: loading_flags(shared) })
    }

    /// What the project file says about an entry.
    pub fn settings(&self, entry: usize) -> Settings {
        self.config.settings(&self.file, &self.unit.entries()[entry])
    }

    /// The entries that `check` takes when none is named.
    pub fn usual_entries(&self) -> Vec<usize> {
        (0..self.unit.body().map_or(self.unit.entries().len(), |body| body.max(1))).collect()
    }

    /// The entry of that name or, with no name, the only one.
    pub fn choose(&self, name: Option<&str>) -> Result<usize> {
        let names: Vec<&str> = self.unit.entries().iter().map(|e| e.name.as_str()).collect();
        let (file, noun, usual) =
            (&self.file, wording::entry_noun(&self.file), self.usual_entries());
        let choices = || {
            let names: Vec<&str> = usual.iter().map(|&entry| names[entry]).collect();
            format!("choose with --{noun}: {}", names.join(", "))
        };
        let diagnostic = match (name.map(input::composed), usual.len()) {
            (_, 0) => Diagnostic::new(format!("`{file}` declares no {noun}")),
            (None, 1) => return Ok(usual[0]),
            (None, count) => {
                Diagnostic::new(format!("`{file}` has {}", render::count(count, noun)))
                    .with_help(choices())
            }
            (Some(name), _) => {
                if let Some(index) = names.iter().position(|known| *known == name) {
                    return Ok(index);
                }
                let nearest = nearest_name(&name, names.iter().copied());
                Diagnostic::new(format!("`{file}` has no {noun} `{name}`"))
                    .with_help(nearest.map_or_else(choices, |n| format!("did you mean `{n}`?")))
            }
        };
        Err(diagnostic.into())
    }

    pub fn lower(&self, entry: usize, framing: &Framing) -> Result<Subject> {
        let program = self.unit.lower(entry, framing)?;
        Ok(Subject { loaded: self.clone(), entry, program, ensure: framing.ensure.clone() })
    }

    /// For concrete runs, in which no assertion is a precondition.
    pub fn lower_to_run(&self, entry: usize, ensure: &[String]) -> Result<Subject> {
        let assertions = AssertionPolicy::Check;
        self.lower(entry, &Framing { ensure: ensure.to_vec(), assertions, ..Framing::default() })
    }
}

fn loading_flags(shared: &Shared) -> Vec<String> {
    let folders = shared.include_dirs.iter().map(|folder| ("-I", folder));
    let config = shared.config.iter().map(|path| ("--config", path));
    folders
        .chain(config)
        .flat_map(|(flag, path)| [flag.to_owned(), path.display().to_string()])
        .chain(shared.allow_commands.then(|| "--allow-commands".to_owned()))
        .collect()
}

pub struct Subject {
    pub loaded: Loaded,
    pub entry: usize,
    pub program: Program,
    /// The properties that `program` asserts beyond its source.
    pub ensure: Vec<String>,
}

/// What a concrete run is given.
pub struct Stimulus {
    pub inputs: Vec<Datum>,
    pub calls: Vec<Application>,
}

/// A function output by name, with arguments for it.
pub type Application = (String, Vec<Datum>);

type Read<T> = std::result::Result<T, JsonError>;

impl Subject {
    pub fn unit(&self) -> &dyn Unit {
        self.loaded.unit.as_ref()
    }

    pub fn signature(&self) -> &Signature {
        &self.program.signature
    }

    pub fn name(&self) -> &str {
        &self.unit().entries()[self.entry].name
    }

    pub fn is_test(&self) -> bool {
        self.unit().entries()[self.entry].is_test
    }

    pub fn settings(&self) -> Settings {
        self.loaded.settings(self.entry)
    }

    pub fn preferences(&self) -> Result<Vec<Preference>> {
        self.settings().preferences(self.unit(), self.signature())
    }

    /// The program's source that is this file, however its path is spelt.
    pub fn source_at(&self, path: &Path) -> Option<SourceId> {
        let path = path.canonicalize().ok()?;
        let index = self.program.sources.iter().position(|source| {
            Path::new(&source.path).canonicalize().is_ok_and(|own| own == path)
        })?;
        Some(SourceId(index as u32))
    }

    pub fn is_read_from(&self, path: &Path) -> bool {
        self.source_at(path).is_some()
    }

    /// Every input; one that may be left out, and is, becomes absent.
    pub fn read_inputs(&self, json: &Json) -> Read<Vec<Datum>> {
        let inputs = self.unit().read_inputs(self.signature(), json, false)?;
        Ok(inputs.into_iter().map(|input| input.unwrap_or(Datum::ABSENT)).collect())
    }

    pub fn read_calls(&self, json: &Json) -> Read<Vec<Application>> {
        let calls = json.as_array().ok_or_else(|| expected("a list of calls"))?;
        let read = |(index, call)| self.read_call(call).map_err(within(index));
        calls.iter().enumerate().map(read).collect()
    }

    fn read_call(&self, call: &Json) -> Read<Application> {
        let (Some(name), Some(arguments)) =
            (call["function"].as_str(), call["arguments"].as_array())
        else {
            return Err(expected("an object with `function` and a list of `arguments`"));
        };
        let functions = function_outputs(self.signature());
        let Some((_, shape)) = functions.iter().find(|(known, _)| known == name) else {
            let nearest = nearest_name(name, functions.iter().map(|(known, _)| known.as_str()));
            return Err(JsonError {
                path: vec!["function".to_owned()],
                message: format!("`{name}` is not an output that is a function"),
                help: nearest.map(|nearest| format!("did you mean `{nearest}`?")),
            });
        };
        if arguments.len() != shape.parameters.len() {
            let count = render::count(shape.parameters.len(), "argument");
            return Err(within("arguments")(expected(&format!("{count} for `{name}`"))));
        }
        let values =
            shape.parameters.iter().zip(arguments).enumerate().map(|(at, (shape, json))| {
                self.unit().read_value(shape, json).map_err(within(at)).map_err(within("arguments"))
            });
        Ok((name.to_owned(), values.collect::<Read<_>>()?))
    }
}
