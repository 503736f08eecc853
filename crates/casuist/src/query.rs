//! The questions of the library. Each calls the workspace method that its command does.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use casuist_analysis::{self as analysis, Direction};
use casuist_report::error as report;
use casuist_report::project::Typecheck;
use casuist_report::solve::Objective;
use casuist_report::{Exit, Render};
use casuist_workspace::{
    self as workspace, JsonInput, Options, Search, SuiteOutput, TextInput, Workspace,
};
use serde_json::Value as Json;

use crate::answer::{Answer, Error};

/// A program, and how to ask about it.
///
/// Each setting is the flag of the same name, and is ignored by the questions that lack that flag.
/// Each question reads the sources and `casuist.toml` afresh.
#[derive(Clone, Debug)]
#[must_use]
pub struct Query {
    path: PathBuf,
    include_dirs: Vec<PathBuf>,
    search: Search,
    ensure: Vec<String>,
    take: usize,
    force: bool,
    objective: Option<Objective>,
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

impl Query {
    /// A source file or, for [`Query::check`], the folder of a project.
    pub fn new(path: impl Into<PathBuf>) -> Query {
        let (include_dirs, search, ensure, objective) = Default::default();
        Query { path: path.into(), include_dirs, search, ensure, take: 1, force: false, objective }
    }

    /// The scope or function to work on.
    pub fn entry(mut self, name: &str) -> Query {
        self.search.entry = Some(name.to_owned());
        self
    }

    /// Adds a folder in which to look for modules.
    pub fn include_dir(mut self, folder: impl AsRef<Path>) -> Query {
        self.include_dirs.push(folder.as_ref().to_owned());
        self
    }

    /// Adds a condition that inputs must meet, in the program's own language.
    pub fn assume(mut self, condition: &str) -> Query {
        self.search.assume.push(condition.to_owned());
        self
    }

    /// Adds a property of the inputs and outputs that must hold.
    pub fn ensure(mut self, property: &str) -> Query {
        self.ensure.push(property.to_owned());
        self
    }

    /// Fixes some of the inputs of a search.
    pub fn input(mut self, fields: &Json) -> Query {
        self.search.input = Some(JsonInput::new("--input", fields.clone()));
        self
    }

    /// The time allowed for each entry. The default is a minute for a search, and a limit on steps
    /// for [`Query::run`].
    pub fn timeout(mut self, limit: Duration) -> Query {
        self.search.timeout = Some(limit);
        self
    }

    /// The longest input list.
    pub fn max_list(mut self, length: u32) -> Query {
        self.search.max_list = Some(length);
        self
    }

    /// Lets a proof pass that holds only for exact numbers.
    pub fn exact_numbers(mut self) -> Query {
        self.search.exact_numbers = true;
        self
    }

    /// Makes [`Query::check`] and [`Query::solve`] about two runs, `old` and `new`, that differ
    /// only in the inputs so named.
    pub fn vary(mut self, input: &str) -> Query {
        self.search.vary.push(input.into());
        self
    }

    /// Lets [`Query::tests`] replace a file that it would otherwise leave alone.
    pub fn force(mut self) -> Query {
        self.force = true;
        self
    }

    /// The most cases of a suite, or the size of a sample of mutants.
    pub fn max_cases(mut self, count: u64) -> Query {
        self.search.max_cases = Some(count);
        self
    }

    /// How many threads to use. The default is one for each core.
    pub fn jobs(mut self, threads: usize) -> Query {
        self.search.jobs = Some(threads);
        self
    }

    /// How many inputs [`Query::reach`] and [`Query::solve`] give. The default, and the least, is one.
    pub fn take(mut self, count: usize) -> Query {
        self.take = count.max(1);
        self
    }

    /// Makes [`Query::solve`] give only solutions for which this amount or date is least.
    pub fn minimize(mut self, expression: &str) -> Query {
        self.objective =
            Some(Objective { expression: expression.into(), direction: Direction::Least });
        self
    }

    /// Makes [`Query::solve`] give only solutions for which this amount or date is greatest.
    pub fn maximize(mut self, expression: &str) -> Query {
        self.objective =
            Some(Objective { expression: expression.into(), direction: Direction::Greatest });
        self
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
        self.ask(|it| Ok(Typecheck::new(&it.open(&self.path)?.file)))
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
        let options = workspace::Run {
            entry: self.search.entry.clone(),
            input: Some(JsonInput::new("--input", input.clone())),
            ensure: self.ensure.clone(),
            timeout: self.search.timeout,
            ..Default::default()
        };
        self.ask(|it| it.run(&it.open(&self.path)?, &options))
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
        let (search, ensure) = (self.search.clone(), self.ensure.clone());
        self.ask(|it| {
            let report =
                it.check(&self.path, &workspace::Check { search, ensure, ..Default::default() })?;
            if report.exit() != Exit::BadInput {
                return Ok(report);
            }
            let errors = report.problems.iter().flat_map(|problem| problem.error.diagnostics());
            Err(report::Error::Rejected(errors.cloned().collect()))
        })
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
            Cover::Rules => analysis::Cover::Rules,
            Cover::Boundaries => analysis::Cover::Boundaries,
            Cover::Paths => analysis::Cover::Paths,
        };
        let options = workspace::Tests { search: self.search.clone(), cover, ..Default::default() };
        self.ask(|it| {
            it.tests(&it.open(&self.path)?, &options, SuiteOutput::File(suite.as_ref().into()))
        })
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
        let (search, main) = (self.search.clone(), Some(self.path.clone()));
        let options = workspace::Reach { search, main, take: self.take };
        self.ask(|it| it.reach(&place.parse().map_err(report::Error::new)?, &options))
    }

    /// Which inputs meet all these conditions on the inputs and outputs?
    ///
    /// ```
    /// # std::env::set_current_dir("../..").unwrap();
    /// # casuist::setup()?;
    /// let law = casuist::Query::new("examples/work_supplement.catala_en").entry("Supplement");
    /// let answer = law.minimize("earnings").solve(&["supplement = $0", "earnings > $1,000"])?;
    /// assert_eq!(answer.json()["optimum"]["standing"], "proved");
    /// # Ok::<(), casuist::Error>(())
    /// ```
    pub fn solve(&self, conditions: &[&str]) -> Result<Answer, Error> {
        let options = workspace::Solve {
            search: self.search.clone(),
            conditions: conditions.iter().map(ToString::to_string).collect(),
            take: self.take,
            objective: self.objective.clone(),
            nearest: None,
        };
        self.ask(|it| it.solve(&it.open(&self.path)?, &options))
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
        let options = workspace::Diff { search: self.search.clone(), ..Default::default() };
        self.ask(|it| it.diff(&it.open(&self.path)?, &it.open(new.as_ref())?, &options))
    }

    /// What is the output `of` for this household, at every value of the input `by`?
    ///
    /// ```
    /// # std::env::set_current_dir("../..").unwrap();
    /// let household = serde_json::json!({"children": 1, "residence": "Mainland", "donations": "0"});
    /// let tax = casuist::Query::new("examples/income_tax.catala_en");
    /// assert_eq!(tax.schedule("tax", "income", &household)?.json()["jumps"][0]["at"], "14000.01");
    /// # Ok::<(), casuist::Error>(())
    /// ```
    pub fn schedule(&self, of: &str, by: &str, household: &Json) -> Result<Answer, Error> {
        let options = workspace::Schedule {
            entry: self.search.entry.clone(),
            of: of.into(),
            by: by.into(),
            input: Some(JsonInput::new("--input", household.clone())),
            from: None,
            to: None,
            timeout: self.search.timeout,
        };
        self.ask(|it| it.schedule(&it.open(&self.path)?, None, &options))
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
        let suite = suite.map(|path| TextInput::File(path.into()));
        let options = workspace::Mutate { search: self.search.clone(), suite, shard: None };
        self.ask(|it| it.mutate(&it.open(&self.path)?, &options))
    }

    fn ask<R: Render>(
        &self,
        question: impl FnOnce(&Workspace) -> report::Result<R>,
    ) -> Result<Answer, Error> {
        let mut options = Options { offline: true, force: self.force, ..Options::default() };
        options.loading.include_dirs = self.include_dirs.clone();
        in_workspace(options, |it| Ok(Answer::new(&question(it)?)))
    }
}

/// A silent workspace, on a stack of its own since the caller's may be small.
fn in_workspace<T>(
    options: Options,
    work: impl FnOnce(&Workspace) -> report::Result<T>,
) -> Result<T, Error> {
    let options = Options { solver: std::env::var("CASUIST_SOLVER").ok(), ..options };
    let work = || work(&Workspace::new(options, Arc::default(), Arc::new(|_| {}))?);
    casuist_core::with_stack(workspace::STACK_BYTES, work).map_err(Error::new)
}

/// Do the cases of this suite still hold? Their files are looked for in `root`.
///
/// See [`Query::tests`] for an example.
pub fn replay(suite: impl AsRef<Path>, root: impl AsRef<Path>) -> Result<Answer, Error> {
    let options = workspace::Replay { root: root.as_ref().into(), ..Default::default() };
    Query::new(root.as_ref()).ask(|it| it.replay(&TextInput::File(suite.as_ref().into()), &options))
}

/// Installs the pinned solver through `pip` or `uv`, unless there is a usable one already.
///
/// Searches look for the solver as the command does, `CASUIST_SOLVER` included, but never
/// download it.
pub fn setup() -> Result<(), Error> {
    // As the command line reads it.
    let is_false = |word: &str| ["", "0", "n", "no", "f", "false", "off"].contains(&word);
    let offline = std::env::var("CASUIST_OFFLINE").is_ok_and(|it| !is_false(&it.to_lowercase()));
    in_workspace(Options { offline, ..Options::default() }, Workspace::find_solver)
}
