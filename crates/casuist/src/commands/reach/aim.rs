//! From `FILE:LINE` or `FILE:NAME` to an entry and a target in it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use casuist_analysis::{Open, Place, Target, lines_with_code, names_with_code};
use casuist_core::frontend::Framing;
use casuist_core::ir::Op;
use casuist_core::{Diagnostic, Location, SourceId};

use crate::cli::{Reach, Shared};
use crate::exit::{Error, Result};
use crate::search::Searcher;
use crate::subject::{Loaded, Subject};
use crate::{input, render, wording};

/// How many lines with code are suggested for one without.
const NEAREST_LINES: usize = 4;

#[derive(Clone)]
pub struct Destination {
    file: PathBuf,
    place: Place,
}

pub fn destination(text: &str) -> std::result::Result<Destination, &'static str> {
    // A heading may itself hold a colon, and so may a path.
    let mut colons = text.match_indices(':').map(|(colon, _)| colon);
    let colon = colons.find(|&colon| Path::new(&text[..colon]).is_file()).or(text.rfind(':'));
    let (file, place) = colon
        .map(|colon| (&text[..colon], &text[colon + 1..]))
        .filter(|(file, place)| !file.is_empty() && !place.is_empty())
        .ok_or("expected a file and a line or a name, such as tax.catala_en:31")?;
    let place = match place.bytes().all(|byte| byte.is_ascii_digit()) {
        true => {
            Place::Line(place.parse().ok().filter(|&line| line > 0).ok_or("there is no such line")?)
        }
        false => Place::Name(input::composed(place)),
    };
    Ok(Destination { file: file.into(), place })
}

pub struct Aim {
    pub subject: Subject,
    /// `None` if the code is only that of other entries.
    pub target: Option<Target>,
    pub at: Location,
    pub is_rule: bool,
    /// The unsupported forms of the entries that do not seem to use the code, and may.
    pub hidden_uses: Vec<Open>,
}

/// An entry, with the destination's file among its sources if it is one.
struct Lowered {
    subject: Subject,
    source: Option<SourceId>,
    target: Option<Target>,
}

impl Lowered {
    fn into_aim(self) -> Option<Aim> {
        let Target { span, is_rule, .. } = *self.target.as_ref()?;
        let at = self.subject.program.sources.locate(span);
        Some(Aim {
            subject: self.subject,
            target: self.target,
            at,
            is_rule,
            hidden_uses: Vec::new(),
        })
    }

    fn hidden_uses(&self) -> impl Iterator<Item = Open> {
        let program = &self.subject.program;
        program.points.iter().filter(|_| self.target.is_none()).filter_map(|point| {
            match &point.op {
                Op::Unsupported(reason) if program.is_users(point.span) => Some(Open {
                    at: program.sources.locate(point.span),
                    reason: reason.to_string(),
                }),
                _ => None,
            }
        })
    }
}

/// With no entry named, takes the only one that has the code.
pub fn take(flags: &Reach, shared: &Shared, searcher: &Searcher) -> Result<Aim> {
    let file = input::existing_file(&flags.destination.file)?;
    let loaded = Loaded::open(flags.main.as_deref().unwrap_or(&file), shared)
        .map_err(|error| if flags.main.is_some() { error } else { with_hint_of_main(error) })?;
    let lower = |entry: usize, framing: Framing| -> Result<Lowered> {
        let subject = loaded.lower(entry, &Framing { keeps_lines_apart: true, ..framing })?;
        let source = subject.source_at(&file);
        let place = &flags.destination.place;
        let target = source.and_then(|source| Target::find(&subject.program, source, place));
        Ok(Lowered { subject, source, target })
    };
    let framed = |entry| lower(entry, searcher.framing(&loaded, entry));
    let count = loaded.unit.body().map_or(loaded.unit.entries().len(), |body| body + 1);
    let chosen = match (flags.entry.name.as_deref(), count) {
        (None, 2..) => None,
        (name, _) => Some(framed(loaded.choose(name)?)?),
    };
    if let Some(Lowered { target: Some(_), .. }) = chosen {
        return Ok(chosen.and_then(Lowered::into_aim).expect("it has a target"));
    }
    let all: Vec<Lowered> =
        (0..count).map(|entry| lower(entry, Framing::default())).collect::<Result<_>>()?;
    if all.iter().all(|it| it.target.is_none()) {
        return Err(no_code(&all, &loaded, &file, &flags.destination.place).into());
    }
    let in_question = chosen.as_ref().map_or(&all[..], std::slice::from_ref);
    let hidden_uses = in_question.iter().flat_map(Lowered::hidden_uses).collect();
    let mut users: Vec<Aim> = all.into_iter().filter_map(Lowered::into_aim).collect();
    if users.len() > 1 {
        users.retain(|aim| Some(aim.subject.entry) != loaded.unit.body());
    }
    match (chosen, &users[..]) {
        (Some(chosen), _) => {
            Ok(Aim { subject: chosen.subject, target: None, hidden_uses, ..users.swap_remove(0) })
        }
        (None, [only]) => {
            let framed = framed(only.subject.entry)?;
            Ok(Aim {
                subject: framed.subject,
                target: framed.target,
                hidden_uses,
                ..users.swap_remove(0)
            })
        }
        (None, _) => {
            let noun = wording::entry_noun(&loaded.file);
            let names: Vec<&str> = users.iter().map(|aim| aim.subject.name()).collect();
            let message =
                format!("{} use the code at {}", render::count(names.len(), noun), users[0].at);
            let help = format!("choose with --{noun}: {}", names.join(", "));
            Err(Diagnostic::new(message).with_help(help).into())
        }
    }
}

/// A file that is part of another seldom loads alone.
fn with_hint_of_main(error: Error) -> Error {
    let Error::Rejected(mut diagnostics) = error else { return error };
    let is_literate = |at: &(Location, String)| wording::is_literate(&at.0.source.path);
    if let Some(last) = diagnostics.last_mut().filter(|it| it.labels.iter().any(is_literate)) {
        last.help.get_or_insert("if another file includes this one, name that with --in".into());
    }
    Error::Rejected(diagnostics)
}

fn no_code(all: &[Lowered], loaded: &Loaded, file: &Path, place: &Place) -> Diagnostic {
    let file = file.display();
    let programs = || all.iter().filter_map(|it| Some((&it.subject.program, it.source?)));
    let Some((program, source)) = programs().next() else {
        return Diagnostic::new(format!("`{}` neither includes nor uses `{file}`", loaded.file));
    };
    let line = match place {
        Place::Line(line) => *line,
        Place::Name(name) => {
            let names: BTreeSet<String> =
                programs().flat_map(|(program, source)| names_with_code(program, source)).collect();
            return Diagnostic::new(format!("`{file}` defines nothing named `{name}`"))
                .suggesting(name, names.iter().map(String::as_str));
        }
    };
    let lines: BTreeSet<u32> =
        programs().flat_map(|(program, source)| lines_with_code(program, source)).collect();
    let mut nearest: Vec<u32> = lines.into_iter().collect();
    nearest.sort_by_key(|other| other.abs_diff(line));
    nearest.truncate(NEAREST_LINES);
    nearest.sort_unstable();
    let length = program.sources.get(source).text.lines().count();
    let error = Diagnostic::new(match line as usize > length {
        true => format!("`{file}` has only {}", render::count(length, "line")),
        false => format!("no code that runs begins on line {line} of `{file}`"),
    });
    let nearest: Vec<String> = nearest.iter().map(u32::to_string).collect();
    match nearest.is_empty() {
        true => error,
        false => error.with_help(format!("the nearest lines with code: {}", nearest.join(", "))),
    }
}
