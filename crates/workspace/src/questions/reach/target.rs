//! From `FILE:LINE` or `FILE:NAME` to an entry and a target in it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use casuist_analysis::{self as analysis, LineOrName, Open, lines_with_code, names_with_code};
use casuist_core::frontend::Framing;
use casuist_core::ir::Op;
use casuist_core::text::composed;
use casuist_core::{Diagnostic, Location, SourceId};
use casuist_report::{Entry, Error, Result, text, wording};

use crate::loaded::Loaded;
use crate::search::Planner;

/// How many lines with code are suggested for one without.
const NEAREST_LINES: usize = 4;

#[derive(Clone)]
pub struct Target {
    pub file: PathBuf,
    pub place: LineOrName,
}

impl std::str::FromStr for Target {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Target, &'static str> {
        // A heading may itself hold a colon, and so may a path.
        let mut colons = text.match_indices(':').map(|(colon, _)| colon);
        let colon = colons.find(|&colon| Path::new(&text[..colon]).is_file()).or(text.rfind(':'));
        let (file, place) = colon
            .map(|colon| (&text[..colon], &text[colon + 1..]))
            .filter(|(file, place)| !file.is_empty() && !place.is_empty())
            .ok_or("expected a file and a line or a name, such as tax.catala_en:31")?;
        let place = match place.bytes().all(|byte| byte.is_ascii_digit()) {
            true => LineOrName::Line(
                place.parse().ok().filter(|&line| line > 0).ok_or("there is no such line")?,
            ),
            false => LineOrName::Name(composed(place)),
        };
        Ok(Target { file: file.into(), place })
    }
}

pub struct Resolved {
    pub entry: Entry,
    /// `None` if the code is only that of other entries.
    pub target: Option<analysis::Target>,
    pub at: Location,
    pub is_rule: bool,
    /// The unsupported forms of the entries that do not seem to use the code, and may.
    pub hidden_uses: Vec<Open>,
}

/// An entry, with the target's file among its sources if it is one.
struct Lowered {
    entry: Entry,
    source: Option<SourceId>,
    target: Option<analysis::Target>,
}

impl Lowered {
    fn resolved(self) -> Option<Resolved> {
        let analysis::Target { span, is_rule, .. } = *self.target.as_ref()?;
        let at = self.entry.program.sources.locate(span);
        Some(Resolved {
            entry: self.entry,
            target: self.target,
            at,
            is_rule,
            hidden_uses: Vec::new(),
        })
    }

    fn hidden_uses(&self) -> impl Iterator<Item = Open> {
        let program = &self.entry.program;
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
pub fn resolve(
    planner: &Planner,
    loaded: &Loaded,
    file: &Path,
    place: &LineOrName,
) -> Result<Resolved> {
    let lower = |index: usize, framing: Framing| -> Result<Lowered> {
        let entry = loaded.lower(index, &Framing { keeps_lines_apart: true, ..framing })?;
        let source = entry.source_at(file);
        let target =
            source.and_then(|source| analysis::Target::find(&entry.program, source, place));
        Ok(Lowered { entry, source, target })
    };
    let framed = |index| lower(index, planner.framing(loaded, index));
    let count = loaded.file.unit.body().map_or(loaded.entries().len(), |body| body + 1);
    let chosen = match (planner.search.entry.as_deref(), count) {
        (None, 2..) => None,
        (name, _) => Some(framed(loaded.choose(name)?)?),
    };
    if let Some(Lowered { target: Some(_), .. }) = chosen {
        return Ok(chosen.and_then(Lowered::resolved).expect("it has a target"));
    }
    let all: Vec<Lowered> =
        (0..count).map(|entry| lower(entry, Framing::default())).collect::<Result<_>>()?;
    if all.iter().all(|it| it.target.is_none()) {
        return Err(no_code(&all, loaded, file, place).into());
    }
    let in_question = chosen.as_ref().map_or(&all[..], std::slice::from_ref);
    let hidden_uses = in_question.iter().flat_map(Lowered::hidden_uses).collect();
    let mut users: Vec<Resolved> = all.into_iter().filter_map(Lowered::resolved).collect();
    if users.len() > 1 {
        users.retain(|it| Some(it.entry.index) != loaded.file.unit.body());
    }
    match (chosen, &users[..]) {
        (Some(chosen), _) => {
            Ok(Resolved { entry: chosen.entry, target: None, hidden_uses, ..users.swap_remove(0) })
        }
        (None, [only]) => {
            let framed = framed(only.entry.index)?;
            Ok(Resolved {
                entry: framed.entry,
                target: framed.target,
                hidden_uses,
                ..users.swap_remove(0)
            })
        }
        (None, _) => {
            let noun = wording::entry_noun(&loaded.file.path);
            let names: Vec<&str> = users.iter().map(|it| it.entry.name()).collect();
            let message =
                format!("{} use the code at {}", text::count(names.len(), noun), users[0].at);
            let help = format!("choose with --{noun}: {}", names.join(", "));
            Err(Error::with_help(message, help))
        }
    }
}

/// A file that is part of another seldom loads alone.
pub fn with_hint_of_main(error: Error) -> Error {
    let Error::Rejected(mut diagnostics) = error else { return error };
    let is_literate = |at: &(Location, String)| wording::is_literate(&at.0.source.path);
    if let Some(last) = diagnostics.last_mut().filter(|it| it.labels.iter().any(is_literate)) {
        last.help.get_or_insert("if another file includes this one, name that with --in".into());
    }
    Error::Rejected(diagnostics)
}

fn no_code(all: &[Lowered], loaded: &Loaded, file: &Path, place: &LineOrName) -> Diagnostic {
    let file = file.display();
    let programs = || all.iter().filter_map(|it| Some((&it.entry.program, it.source?)));
    let Some((program, source)) = programs().next() else {
        return Diagnostic::new(format!(
            "`{}` neither includes nor uses `{file}`",
            loaded.file.path
        ));
    };
    let line = match place {
        LineOrName::Line(line) => *line,
        LineOrName::Name(name) => {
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
        true => format!("`{file}` has only {}", text::count(length, "line")),
        false => format!("no code that runs begins on line {line} of `{file}`"),
    });
    let nearest: Vec<String> = nearest.iter().map(u32::to_string).collect();
    match nearest.is_empty() {
        true => error,
        false => error.with_help(format!("the nearest lines with code: {}", nearest.join(", "))),
    }
}
