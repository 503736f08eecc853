//! A team's own tests: suites of cases, and the entries that are marked as tests.

use std::path::{Path, PathBuf};

use casuist_analysis::{Runner, Test, Unfit};
use casuist_core::files::canonical;
use casuist_core::frontend::{AssertionPolicy, Framing};
use casuist_core::text::as_spelt_on_disk;
use casuist_core::{Diagnostic, Location};
use casuist_report::check::Problem;
use casuist_report::suite::Format;
use casuist_report::{Entry, Error, Result};

use crate::input::TextInput;
use crate::input::differences::differences;
use crate::input::suite::Suite;
use crate::languages::language_of;
use crate::loaded::Loaded;
use crate::project::{Job, Project};
use crate::walk::Walk;
use crate::workspace::Workspace;

/// Which of a suite's cases of the entry are its tests.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum RecordedCases {
    All,
    /// Those that `replay` would run on this very file, and pass.
    Holding,
}

impl Workspace {
    /// The tests of a file, or of every file below a folder, with the files there that do not load.
    pub fn tests_in(&self, path: &Path) -> Result<(Vec<Job>, Vec<Problem>)> {
        let tests_of = |loaded: &Loaded, first: usize| -> Vec<Job> {
            let indices =
                (first..loaded.entries().len()).filter(|&it| loaded.entries()[it].is_test);
            indices.map(|index| Job { loaded: loaded.clone(), index }).collect()
        };
        let path = as_spelt_on_disk(path);
        if !path.is_dir() {
            return Ok((tests_of(&self.open(&path)?, 0), Vec::new()));
        }
        let Project { files, mut jobs, problems } = Project::open(&self.cx, &path)?;
        jobs.retain(|job| job.loaded.entries()[job.index].is_test);
        jobs.extend(files.iter().flat_map(|it| tests_of(it, it.file.default_entries().end)));
        jobs.sort_by(|a, b| (a.file(), a.index).cmp(&(b.file(), b.index)));
        Ok((jobs, problems))
    }

    /// The tests of the entry in a suite, a file of tests or a folder of both, each with its place.
    pub(crate) fn existing_tests(
        &self,
        entry: &Entry,
        source: &TextInput,
        cases: RecordedCases,
    ) -> Result<Vec<(Test, Location)>> {
        let tests = match source {
            TextInput::File(path) if as_spelt_on_disk(path).is_dir() => {
                let mut tests = self.calling_tests(entry, path)?;
                for suite in self.suites_in(path)? {
                    tests.extend(self.recorded_tests(entry, &TextInput::File(suite), cases)?);
                }
                tests
            }
            TextInput::File(path) if language_of(path).is_some() => {
                self.calling_tests(entry, path)?
            }
            _ => self.recorded_tests(entry, source, cases)?,
        };
        if tests.is_empty() {
            return Err(Error::new(format!("`{source}` holds no case of `{}`", entry.name())));
        }
        Ok(tests)
    }

    fn suites_in(&self, folder: &Path) -> Result<Vec<PathBuf>> {
        self.cx.boundary.admit_project(folder);
        let is_suite =
            |path: &Path| Format::by_extension(path) == Some(Format::Jsonl) && path.is_file();
        let mut paths =
            Walk::new(&self.cx.boundary).below(&as_spelt_on_disk(folder), is_suite)?.paths;
        paths.retain(|path| self.cx.boundary.holds(path));
        Ok(paths)
    }

    fn calling_tests(&self, entry: &Entry, path: &Path) -> Result<Vec<(Test, Location)>> {
        let (jobs, problems) = self.tests_in(path)?;
        if let Some(problem) = problems.into_iter().next() {
            return Err(problem.error);
        }
        let framing = Framing {
            watched: Some(entry.info().location.clone()),
            keeps_lines_apart: true,
            assertions: AssertionPolicy::Check,
            ..Framing::default()
        };
        let mut tests = Vec::new();
        for job in jobs {
            let script = job.loaded.lower(job.index, &framing)?;
            let at = &script.info().location;
            let warn = |why: &str| {
                self.cx.warn(&Diagnostic::new(format!("`{}` {why}", job.name())).at(at.clone(), ""))
            };
            match Test::calling(&script.program, &entry.program) {
                Ok(test) => {
                    if test.is_partial {
                        warn("passes a function, so not all that it covers is counted");
                    }
                    tests.push((test, at.clone()));
                }
                Err(Unfit::DoesNotPass) => warn("does not pass, and is left out"),
                Err(Unfit::NeverCalls) => {}
            }
        }
        Ok(tests)
    }

    fn recorded_tests(
        &self,
        entry: &Entry,
        source: &TextInput,
        cases: RecordedCases,
    ) -> Result<Vec<(Test, Location)>> {
        let (mut suite, mut runner, mut tests) =
            (Suite::open(source)?, Runner::new(&entry.program), Vec::new());
        let (own, mut left_out) = (canonical(entry.file.path.as_ref()), Vec::new());
        while let Some(recorded) = suite.next_case()? {
            if recorded.entry != entry.name() {
                continue;
            }
            let (inputs, calls) = recorded.inputs_and_calls(entry)?;
            let (case, file) = (runner.run(&inputs, &calls)?, Path::new(&recorded.file));
            let guards_it = || {
                (!file.exists() || canonical(file) == own)
                    && differences(entry, &recorded.json, &case).is_ok_and(|it| it.is_empty())
            };
            match cases == RecordedCases::All || guards_it() {
                true => tests.push((case.into(), recorded.at)),
                false => left_out.push(recorded.at),
            }
        }
        if let Some(first) = left_out.first() {
            let count = casuist_report::text::count(left_out.len(), "case");
            let warning = Diagnostic::new(format!(
                "left out, as of another file or no longer holding: {count}"
            ));
            self.cx.warn(
                &warning
                    .at(first.clone(), "the first")
                    .with_help("`replay --update` records today's results"),
            );
        }
        Ok(tests)
    }
}
