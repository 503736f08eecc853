//! One run of `reach`, whose witness counts only if `run` confirms it on a trapped copy.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use walkdir::WalkDir;

use crate::binary::{Outcome, items, text};
use crate::score::Scorer;

const EXPECTATION: &str = "# EXPECT-INPUT-SEQUENCES-REACH ";

pub struct Program {
    pub name: String,
    /// Whether a comment in it says that its target is reached.
    pub has_expectation: bool,
    extension: String,
    text: String,
    target: String,
}

pub struct Trial {
    /// As `reach` gave it, unless something went wrong, which it then says.
    pub verdict: String,
    pub seconds: f64,
}

impl Trial {
    pub fn expect(self, verdict: &str) -> Result<(), String> {
        if self.verdict == verdict { Ok(()) } else { Err(self.verdict) }
    }
}

impl Program {
    pub fn new(name: &str, text: String, target: &str) -> Program {
        let extension = name.rsplit('.').next().unwrap_or_default().into();
        let has_expectation = text.lines().any(|line| line.starts_with(EXPECTATION));
        Program { name: name.into(), has_expectation, extension, text, target: target.into() }
    }

    pub fn read(scorer: &Scorer, name: &str) -> Result<Program> {
        Program::at(&scorer.corpus.folder(name), name)
    }

    /// Sorted, and named relative to the folder.
    pub fn all_under(scorer: &Scorer, folder: &str) -> Result<Vec<Program>> {
        let (root, mut programs) = (scorer.corpus.folder(folder), Vec::new());
        for entry in WalkDir::new(&root).sort_by_file_name() {
            let path = entry.with_context(|| format!("the corpus has no {folder}"))?.into_path();
            if path.extension().is_some_and(|it| it == "jay" || it == "natodefa") {
                programs.push(Program::at(&path, &path.strip_prefix(&root)?.to_string_lossy())?);
            }
        }
        Ok(programs)
    }

    /// The target is `target`, unless an expectation beside the file or in it names another.
    fn at(path: &Path, name: &str) -> Result<Program> {
        let text = fs::read_to_string(path).with_context(|| format!("the corpus has no {name}"))?;
        let beside = fs::read_to_string(path.with_extension("expect.s")).unwrap_or_default();
        let named = beside.split_once("(target ").map(|(_, rest)| rest);
        let named = named.or_else(|| text.lines().find_map(|line| line.strip_prefix(EXPECTATION)));
        let target = named.and_then(|rest| rest.split([' ', ')']).next()).unwrap_or("target");
        Ok(Program::new(name, text.clone(), target))
    }

    pub fn called(self, name: &str) -> Program {
        Program { name: name.into(), ..self }
    }

    pub fn with(self, old: &str, new: &str) -> Result<Program> {
        ensure!(self.text.matches(old).count() == 1, "{} has not one `{old}`", self.name);
        Ok(Program { text: self.text.replace(old, new), ..self })
    }

    pub fn with_target_after(self, call: &str) -> Result<Program> {
        let moved =
            self.with(call, &format!("(let returned = {call} in let moved = 0 in returned)"))?;
        Ok(Program { target: "moved".into(), ..moved })
    }

    pub fn is_well_formed(&self, scorer: &Scorer) -> bool {
        self.ask(scorer, &self.text, "typecheck", "", &[]).is_ok_and(|it| it.code == Some(0))
    }

    pub fn reach(&self, scorer: &Scorer, strategy: &str, timeout: u32) -> Result<Trial> {
        let flags = ["--strategy", strategy, "--timeout", &timeout.to_string()];
        let outcome =
            self.ask(scorer, &self.text, "reach", &format!(":{}", self.target), &flags)?;
        let verdict = match (text(&outcome.json()["verdict"]), items(&outcome.json()["cases"])) {
            ("", _) => outcome.ending(),
            ("reached", [case]) if self.is_trapped_by(scorer, &case["input"].to_string())? => {
                "reached".into()
            }
            ("reached", _) => "the witness does not replay".into(),
            (other, _) => other.into(),
        };
        Ok(Trial { verdict, seconds: outcome.seconds })
    }

    /// Whether the input fails at the target once a division by zero is put there.
    fn is_trapped_by(&self, scorer: &Scorer, input: &str) -> Result<bool> {
        let binding = format!("let {} =", self.target);
        let trap = format!("let trap = 1 / 0 in {binding}");
        let trapped = self.text.replace(&binding, &trap);
        let outcome = self.ask(scorer, &trapped, "run", "", &["--input", input])?;
        let error = &outcome.json()["error"];
        let line = text(&error["at"][0]).rsplit(':').next().and_then(|it| it.parse::<usize>().ok());
        let line = line.and_then(|line| trapped.lines().nth(line - 1));
        Ok(error["kind"] == "division_by_zero" && line.is_some_and(|line| line.contains(&trap)))
    }

    fn ask(
        &self,
        scorer: &Scorer,
        text: &str,
        command: &str,
        suffix: &str,
        flags: &[&str],
    ) -> Result<Outcome> {
        let (folder, file) = (scorer.corpus.folder(""), format!("trial.{}", self.extension));
        fs::write(folder.join(&file), text)?;
        scorer.binary.run(&folder, &[&[command, &format!("{file}{suffix}")], flags].concat())
    }
}
