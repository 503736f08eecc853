//! The public API. Each question runs its command within this process, so the two cannot differ.

mod answer;

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::Value as Json;

use self::answer::ask;
pub use self::answer::{Answer, Error, Outcome};

/// A program, and how to ask about it.
///
/// Each setting is the flag of the same name, and is ignored by the questions that lack that flag.
/// Each question reads the sources and `casuist.toml` afresh.
#[derive(Clone, Debug)]
#[must_use]
pub struct Query {
    path: PathBuf,
    entry: Option<OsString>,
    loading: Vec<OsString>,
    ensure: Vec<OsString>,
    search: Vec<OsString>,
}

/// What a suite exercises.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cover {
    /// Every definition, and both sides of every condition.
    Rules,
    /// The rules, and both sides of every threshold.
    Boundaries,
    /// Every path.
    Paths,
}

/// One word, so that no value is taken for a flag.
fn flag(name: &str, value: impl AsRef<OsStr>) -> OsString {
    let mut word = OsString::from(format!("--{name}="));
    word.push(value);
    word
}

/// On the command line, `-` is standard input or output.
fn file(path: &Path) -> OsString {
    if path == Path::new("-") { "./-".into() } else { path.into() }
}

impl Query {
    /// A source file or, for [`Query::check`], the folder of a project.
    pub fn new(path: impl Into<PathBuf>) -> Query {
        let (loading, ensure, search) = Default::default();
        Query { path: path.into(), entry: None, loading, ensure, search }
    }

    /// The scope or function to work on.
    pub fn entry(mut self, name: &str) -> Query {
        self.entry = Some(flag("entry", name));
        self
    }

    /// Adds a folder in which to look for modules.
    pub fn include_dir(mut self, folder: impl AsRef<Path>) -> Query {
        let mut word = OsString::from("-I=");
        word.push(folder.as_ref());
        self.loading.push(word);
        self
    }

    /// Adds a condition that inputs must meet, in the program's own language.
    pub fn assume(mut self, condition: &str) -> Query {
        self.search.push(flag("assume", condition));
        self
    }

    /// Adds a property of the inputs and outputs that must hold.
    pub fn ensure(mut self, property: &str) -> Query {
        self.ensure.push(flag("ensure", property));
        self
    }

    /// Fixes some of the inputs of a search.
    pub fn input(self, fields: &Json) -> Query {
        self.set("input", fields)
    }

    /// The time allowed for each entry. The default is a minute.
    pub fn timeout(self, limit: Duration) -> Query {
        self.set("timeout", limit.as_secs_f64())
    }

    /// The longest input list.
    pub fn max_list(self, length: u32) -> Query {
        self.set("max-list", length)
    }

    /// The most cases of a suite, or the size of a sample of mutants.
    pub fn max_cases(self, count: u64) -> Query {
        self.set("max-cases", count)
    }

    /// How many threads to use. The default is one for each core.
    pub fn jobs(self, threads: usize) -> Query {
        self.set("jobs", threads)
    }

    /// Is it well formed? A program that is not gives an error.
    ///
    /// ```
    /// # std::env::set_current_dir("../..").unwrap();
    /// let answer = casuist::Query::new("examples/income_tax.catala_en").typecheck()?;
    /// assert_eq!(answer.json()["entries"][0]["name"], "IncomeTax");
    /// # Ok::<(), casuist::Error>(())
    /// ```
    pub fn typecheck(&self) -> Result<Answer, Error> {
        ask("typecheck", &self.loading, &[file(&self.path)])
    }

    /// What does this input give? The answer is one case.
    ///
    /// ```
    /// # std::env::set_current_dir("../..").unwrap();
    /// let household = serde_json::json!({
    ///     "income": "30000", "children": 1, "residence": "Mainland", "donations": "0",
    /// });
    /// let answer = casuist::Query::new("examples/income_tax.catala_en").run(&household)?;
    /// assert_eq!(answer.json()["output"]["tax"], "6000.00");
    /// # Ok::<(), casuist::Error>(())
    /// ```
    pub fn run(&self, input: &Json) -> Result<Answer, Error> {
        let flags = [&self.ensure[..], &[flag("input", input.to_string())]].concat();
        ask("run", &self.with(&flags), &[file(&self.path)])
    }

    /// Can any input make it fail?
    ///
    /// ```
    /// # std::env::set_current_dir("../..").unwrap();
    /// # casuist::setup()?;
    /// let tax = casuist::Query::new("examples/income_tax.catala_en");
    /// let answer = tax.assume("residence = Mainland").check()?;
    /// assert_eq!(answer.json()["results"][0]["verdict"], "proved");
    /// # Ok::<(), casuist::Error>(())
    /// ```
    pub fn check(&self) -> Result<Answer, Error> {
        self.search("check", &self.ensure, &[file(&self.path)])
    }

    /// Which cases exercise it? They are written to `suite`, in the form of its extension.
    ///
    /// ```
    /// # std::env::set_current_dir("../..").unwrap();
    /// # casuist::setup()?;
    /// # let folder = tempfile::tempdir().unwrap();
    /// # let suite = folder.path().join("suite.jsonl");
    /// let tax = casuist::Query::new("examples/income_tax.catala_en");
    /// let written = tax.tests(casuist::Cover::Rules, &suite)?;
    /// let replayed = casuist::replay(&suite, ".")?;
    /// assert_eq!(replayed.json()["passed"], written.json()["cases"]);
    /// # Ok::<(), casuist::Error>(())
    /// ```
    pub fn tests(&self, cover: Cover, suite: impl AsRef<Path>) -> Result<Answer, Error> {
        let cover = match cover {
            Cover::Rules => "rules",
            Cover::Boundaries => "boundaries",
            Cover::Paths => "paths",
        };
        let flags = [flag("cover", cover), flag("output", file(suite.as_ref()))];
        self.search("tests", &flags, &[file(&self.path)])
    }

    /// Which input gets to this place, given as `FILE:LINE` or `FILE:NAME`?
    ///
    /// ```
    /// # std::env::set_current_dir("../..").unwrap();
    /// # casuist::setup()?;
    /// let tax = casuist::Query::new("examples/income_tax.catala_en");
    /// let answer = tax.reach("examples/income_tax.catala_en:63")?;
    /// assert_eq!(answer.json()["cases"][0]["input"]["residence"], "OuterIslands");
    /// # Ok::<(), casuist::Error>(())
    /// ```
    pub fn reach(&self, place: &str) -> Result<Answer, Error> {
        self.search("reach", &[flag("in", file(&self.path))], &[place.into()])
    }

    /// For whom does the result change, from this version to the `new` one?
    ///
    /// ```
    /// # std::env::set_current_dir("../..").unwrap();
    /// # casuist::setup()?;
    /// let old = casuist::Query::new("examples/child_care_credit/2024.catala_en");
    /// let answer = old.diff("examples/child_care_credit/2025.catala_en")?;
    /// assert_eq!(answer.json()["verdict"], "different");
    /// # Ok::<(), casuist::Error>(())
    /// ```
    pub fn diff(&self, new: impl AsRef<Path>) -> Result<Answer, Error> {
        self.search("diff", &[], &[file(&self.path), file(new.as_ref())])
    }

    /// Would a slip in a rule be noticed by `suite` or, with none, by a suite that covers the rules?
    ///
    /// ```
    /// # std::env::set_current_dir("../..").unwrap();
    /// # casuist::setup()?;
    /// let tax = casuist::Query::new("examples/income_tax.catala_en");
    /// assert_eq!(tax.max_cases(5).mutate(None)?.json()["mutants"], 5);
    /// # Ok::<(), casuist::Error>(())
    /// ```
    pub fn mutate(&self, suite: Option<&Path>) -> Result<Answer, Error> {
        let suite = suite.map(|suite| flag("suite", file(suite)));
        self.search("mutate", suite.as_slice(), &[file(&self.path)])
    }

    /// The last value wins.
    fn set(mut self, name: &str, value: impl ToString) -> Query {
        let start = flag(name, "");
        self.search.retain(|word| !word.as_encoded_bytes().starts_with(start.as_encoded_bytes()));
        self.search.push(flag(name, value.to_string()));
        self
    }

    fn with(&self, flags: &[OsString]) -> Vec<OsString> {
        [&self.loading, self.entry.as_slice(), flags].concat()
    }

    fn search(
        &self,
        command: &str,
        flags: &[OsString],
        files: &[OsString],
    ) -> Result<Answer, Error> {
        ask(command, &self.with(&[&self.search, flags].concat()), files)
    }
}

/// Do the cases of this suite still hold? Their files are looked for in `root`.
///
/// See [`Query::tests`] for an example.
pub fn replay(suite: impl AsRef<Path>, root: impl AsRef<Path>) -> Result<Answer, Error> {
    ask("replay", &[flag("root", root.as_ref())], &[file(suite.as_ref())])
}

/// Installs the pinned solver through `pip` or `uv`, unless there is a usable one already.
///
/// Searches look for the solver as the command does, `CASUIST_SOLVER` included, but never
/// download it.
pub fn setup() -> Result<(), Error> {
    answer::find_or_install_solver()
}
