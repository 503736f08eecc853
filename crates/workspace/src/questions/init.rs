//! `init` and `sources`.

use std::collections::BTreeSet;
use std::path::Path;

use casuist_analysis::figure_names;
use casuist_core::condition::{Clause, InputPath, Quantity, Relation, Root};
use casuist_core::text::as_spelt_on_disk;
use casuist_core::{Diagnostic, Number, Shape, files};
use casuist_report::json::VERSION;
use casuist_report::project::{Init, Sources};
use casuist_report::text::on_one_line;
use casuist_report::{Entry, Error, Result};

use crate::boundary::PROJECT_FILE;
use crate::config::Config;
use crate::project::{self, Job, Project};
use crate::walk::Walk;
use crate::workspace::Workspace;

const PREAMBLE: &str = r#"# Settings for Casuist. Paths are relative to this file, and flags take precedence.
# A line that starts with `#` and no space is an example: remove the `#` to use it.

# Files and folders that `casuist check` leaves out.
#exclude = ["drafts"]

# For every entry, unless its own table says otherwise.
[defaults]
# The time allowed for each entry, in seconds.
#timeout = 60
# The longest input list. A verdict that rests on this bound is `bounded`, and passes only if it is set.
#max_list = 5
# Racket: whether a proof for exact numbers alone passes.
#exact_numbers = true
# Which assertions are preconditions: "auto" (those on inputs alone), "assume" (all), "check" (none).
#assertions = "auto"
# Here `assume` holds for each entry that has the inputs it names. Under [type.NAME] it holds for each input value of that type.

# The table of an entry takes the keys above, and three more:
#   assume  Conditions on the inputs. A verdict says nothing of the inputs that they exclude.
#   ensure  Properties of the inputs and outputs, which `check` tries to break.
#   prefer  The range and roundness of the examples shown. They never change a verdict.
"#;

/// The inputs of one entry for which a preference is shown.
const MOST_PREFERENCES: usize = 3;

impl Workspace {
    /// The sources and settings of a project.
    pub fn sources(&self, folder: &Path) -> Result<Sources> {
        let (folder, reader) = (as_spelt_on_disk(folder), self.cx.reader());
        self.cx.boundary.admit_project(&folder);
        let paths = Walk::new(&self.cx.boundary).sources_and_settings(&folder)?;
        let (paths, links): (Vec<_>, Vec<_>) = (paths.paths.into_iter().chain(paths.outside))
            .partition(|path| self.cx.boundary.holds(path));
        let config = Config::around(&folder, None, &reader).unwrap_or_default();
        let excluded: Vec<_> =
            config.not_to_check().iter().map(|it| files::canonical(it)).collect();
        if let Some(link) = links.iter().find(|it| !excluded.contains(&files::canonical(it))) {
            return Err(project::outside(link));
        }
        Ok(Sources {
            version: VERSION,
            files: paths.iter().map(|it| it.display().to_string()).collect(),
        })
    }

    /// Writes a commented project file.
    pub fn init(&self, folder: &Path) -> Result<Init> {
        let folder = as_spelt_on_disk(folder);
        if !Path::new(".").join(&folder).is_dir() {
            return Err(Error::new(format!("there is no folder `{}`", folder.display())));
        }
        let path = folder.join(PROJECT_FILE);
        self.refuse_unwritable(&path)?;
        let project = Project::open(&self.cx, &Path::new(".").join(&folder))?;
        for problem in &project.problems {
            self.cx.warn(&Diagnostic::new(format!(
                "`{}` does not load: {}",
                problem.file, problem.error
            )));
        }
        self.save(&path, &template(&project, &folder))?;
        Ok(Init { version: VERSION, file: path.display().to_string(), entries: project.jobs.len() })
    }
}

fn template(project: &Project, folder: &Path) -> String {
    let (mut text, mut modules) = (PREAMBLE.to_owned(), BTreeSet::new());
    for job @ Job { loaded, index } in &project.jobs {
        if loaded.entries()[*index].is_test {
            continue;
        }
        let Ok(entry) = loaded.lower_to_run(*index, &[]) else { continue };
        let externals = entry.program.externals.iter();
        modules.extend(externals.filter_map(|it| Some(it.name.rsplit_once('.')?.0.to_owned())));
        if !entry.signature().inputs.is_empty() && !loaded.config.lies_below(folder) {
            let file = files::relative(job.file().as_ref(), folder);
            let name = match project.jobs.iter().filter(|other| other.name() == job.name()).count()
            {
                1 => job.name().to_owned(),
                _ => format!("{file}:{}", job.name()),
            };
            text += &format!("\n# In {}\n{}", on_one_line(&file), section(&entry, &key(&name)));
        }
    }
    for module in modules {
        text += &format!(
            "\n# {module} has no source. Name a module to analyse in its place, or say that it never fails.\n\
             #[external.{}]\n#stand_in = \"stand_ins/FILE\"\n#total = true\n",
            key(&module)
        );
    }
    text
}

fn section(entry: &Entry, name: &str) -> String {
    let signature = entry.signature();
    let is_amount = |shape: &Shape| matches!(shape, Shape::Money | Shape::Integer | Shape::Decimal);
    let amount = signature.inputs.iter().enumerate().find(|(_, input)| is_amount(&input.shape));
    let condition = amount.map(|(index, input)| {
        let place =
            InputPath { root: Root::Input(index), fields: Vec::new(), shape: input.shape.clone() };
        let (left, relation) = (Quantity::Value(place), Relation::AtLeast);
        let clause = Clause::Compare { left, relation, right: None, offset: Number::ZERO };
        quoted(&entry.show_condition(&vec![clause]))
    });
    let mut text = format!("#[entry.{name}]\n#assume = [{}]\n", condition.unwrap_or_default());
    for (figure, shape) in figure_names(signature).into_iter().take(MOST_PREFERENCES) {
        let range = match shape {
            Shape::Money => "min = 0, max = 100_000, multiple_of = 100",
            Shape::Date => "min = 2000-01-01, max = 2030-12-31",
            _ => "min = 0, max = 10",
        };
        text += &format!("#prefer.{} = {{ {range} }}\n", key(&figure));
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
    serde_json::Value::from(text).to_string()
}
