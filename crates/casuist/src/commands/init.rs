//! `casuist init`.

use std::collections::BTreeSet;
use std::path::Path;

use casuist_analysis::figure_names;
use casuist_core::condition::{Clause, InputPath, Quantity, Relation, Root};
use casuist_core::{Diagnostic, Number, Shape};
use serde_json::json;

use crate::cli::{Folder, Format, Shared};
use crate::config::FILE_NAME;
use crate::exit::{Error, Exit, Result};
use crate::project::{Project, files};
use crate::subject::Subject;
use crate::{console, input, render, report};

const PREAMBLE: &str = r#"# Settings for Casuist. Paths are relative to this file, and flags take precedence.
# A line that starts with `#` and no space is an example: remove the `#` to use it.

# Files and folders that `casuist check` leaves out.
#exclude = ["drafts"]

# For every entry, unless its own table says otherwise.
[defaults]
# The time allowed for each entry, in seconds.
#timeout = 60
# The longest input list. A verdict that rests on this bound is `bounded`.
#max_list = 5
# Which assertions are preconditions: "auto" (those on inputs alone), "assume" (all), "check" (none).
#assertions = "auto"

# The table of an entry takes the keys above, and three more:
#   assume  Conditions on the inputs. A verdict says nothing of the inputs that they exclude.
#   ensure  Properties of the inputs and outputs, which `check` tries to break.
#   prefer  The range and roundness of the examples shown. They never change a verdict.
"#;

/// The inputs of one entry for which a preference is shown.
const MOST_PREFERENCES: usize = 3;

pub fn init(flags: &Folder, shared: &Shared) -> Result<Exit> {
    let folder = input::as_spelt_on_disk(flags.folder.as_deref().unwrap_or(Path::new("")));
    if !Path::new(".").join(&folder).is_dir() {
        return Err(Error::new(format!("there is no folder `{}`", folder.display())));
    }
    let path = folder.join(FILE_NAME);
    if path.symlink_metadata().is_ok() {
        let message = format!("`{}` already exists", path.display());
        return Err(Diagnostic::new(message).with_help("move it away to start afresh").into());
    }
    let project = Project::open(&Path::new(".").join(&folder), shared)?;
    for problem in &project.problems {
        let message = format!("`{}` does not load: {}", problem.file, problem.error);
        console::warn(&Diagnostic::new(message));
    }
    let (mut text, mut modules) = (PREAMBLE.to_owned(), BTreeSet::new());
    for job in &project.jobs {
        let loaded = &project.files[&job.file];
        let entry = loaded.choose(Some(&job.entry))?;
        if loaded.unit.entries()[entry].is_test {
            continue;
        }
        let Ok(subject) = loaded.lower_to_run(entry, &[]) else { continue };
        let externals = subject.program.externals.iter();
        modules.extend(externals.filter_map(|it| Some(it.name.rsplit_once('.')?.0.to_owned())));
        let file = files::relative(Path::new(&job.file), &folder);
        let is_ambiguous = project.jobs.iter().filter(|other| other.entry == job.entry).count() > 1;
        if !subject.signature().inputs.is_empty() && !loaded.config.lies_within(&folder) {
            let name =
                if is_ambiguous { format!("{file}:{}", job.entry) } else { job.entry.clone() };
            text += &format!(
                "\n# In {}\n{}",
                render::on_one_line(&file),
                section(&subject, &key(&name))
            );
        }
    }
    for module in modules {
        text += &format!(
            "\n# {module} has no source. Name a module to analyse in its place, or say that it never fails.\n\
             #[external.{}]\n#stand_in = \"stand_ins/FILE\"\n#total = true\n",
            key(&module)
        );
    }
    report::save(&path, &text)?;

    let (path, entries) = (path.display().to_string(), project.jobs.len());
    match shared.format {
        Format::Json => console::print_json(
            &json!({"version": render::json::VERSION, "file": path, "entries": entries}),
        )?,
        _ => console::print(&format!("wrote {path}, for {}", render::count(entries, "entry")))?,
    }
    Ok(Exit::Good)
}

fn section(subject: &Subject, name: &str) -> String {
    let signature = subject.signature();
    let is_amount = |shape: &Shape| matches!(shape, Shape::Money | Shape::Integer | Shape::Decimal);
    let amount = signature.inputs.iter().enumerate().find(|(_, input)| is_amount(&input.shape));
    let condition = amount.map(|(index, input)| {
        let place =
            InputPath { root: Root::Input(index), fields: Vec::new(), shape: input.shape.clone() };
        let (left, relation) = (Quantity::Value(place), Relation::AtLeast);
        let clause = Clause::Compare { left, relation, right: None, offset: Number::ZERO };
        quoted(&subject.unit().show_condition(signature, &vec![clause]))
    });
    let mut text = format!("#[entry.{name}]\n#assume = [{}]\n", condition.unwrap_or_default());
    for (figure, shape) in figure_names(signature).into_iter().take(MOST_PREFERENCES) {
        let wish = match shape {
            Shape::Money => "min = 0, max = 100_000, multiple_of = 100",
            Shape::Date => "min = 2000-01-01, max = 2030-12-31",
            _ => "min = 0, max = 10",
        };
        text += &format!("#prefer.{} = {{ {wish} }}\n", key(&figure));
    }
    text
}

/// TOML takes only ASCII names without quotes.
fn key(name: &str) -> String {
    let is_bare = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    if is_bare { name.to_owned() } else { quoted(name) }
}

/// A JSON string is also one in TOML.
fn quoted(text: &str) -> String {
    json!(text).to_string()
}
