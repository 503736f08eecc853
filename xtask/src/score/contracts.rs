//! The two suites of soft-contract, with every witness run in real Racket.

pub(super) mod confirm;
mod dialect;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::Value as Json;
use walkdir::WalkDir;

use crate::binary::{Binary, items, text};
use crate::section::{Section, median};
use crate::usage::cpu_seconds_of_children;

const SUITE_2015: &str = "soft-contract-2015/soft-contract/benchmark-verification";
const LATER_SUITE: &str = "soft-contract/soft-contract/test/programs";
const SECONDS_ALLOWED: f64 = 5.0;
const EXACT_NUMBERS: &str = "the client's numbers are exact";

/// What `check` said of one program.
struct Checked {
    name: String,
    /// For each entry.
    results: Vec<Json>,
    problem: Option<String>,
    seconds: f64,
    /// For each finding, whether Racket failed in the same way.
    confirmed: Vec<Result<(), String>>,
}

impl Checked {
    fn findings(&self) -> impl Iterator<Item = &Json> {
        self.results.iter().flat_map(|result| items(&result["findings"]))
    }

    fn is_refuted(&self) -> bool {
        self.confirmed.iter().any(Result::is_ok)
    }

    fn holds(&self, test: impl Fn(&Json) -> bool) -> bool {
        self.problem.is_none() && self.results.iter().all(test)
    }

    fn is_proved(&self) -> bool {
        self.holds(|result| result["verdict"] == "proved")
    }

    fn is_proved_for_exact_numbers(&self) -> bool {
        self.holds(|result| {
            let is_safe = result["verdict"] == "proved" || result["verdict"] == "bounded";
            is_safe && items(&result["bounds"]).iter().all(|bound| bound == EXACT_NUMBERS)
        })
    }

    fn describe(&self) -> String {
        let open = self.results.iter().flat_map(|result| items(&result["open"])).next();
        let open = open.map(|open| format!("{} at {}", text(&open["reason"]), text(&open["at"])));
        let found = self
            .findings()
            .next()
            .map(|it| format!("{} from `{}`", text(&it["error"]["kind"]), text(&it["input"])));
        self.problem.clone().or(found).or(open).unwrap_or("no failure".into())
    }
}

fn programs(
    folder: &Path,
    parts: &[&str],
    extension: &str,
    matching: &str,
) -> Vec<(String, PathBuf)> {
    let walk = parts.iter().flat_map(|part| WalkDir::new(folder.join(part)).sort_by_file_name());
    let files = walk
        .flatten()
        .map(|entry| entry.into_path())
        .filter(|path| path.extension().is_some_and(|it| it == extension));
    let named = files.map(|path| {
        (path.strip_prefix(folder).unwrap_or(&path).with_extension("").display().to_string(), path)
    });
    // Deeper files are parts of a program.
    named.filter(|(name, _)| name.contains(matching) && name.matches('/').count() == 2).collect()
}

/// The limit is on the whole program, so it is shared among the entries.
fn check(
    binary: &Binary,
    folder: &Path,
    name: &str,
    source: &str,
    runs: &[Vec<String>],
) -> Result<Checked> {
    let file = format!("{}.rkt", name.replace('/', "-"));
    fs::write(folder.join(&file), source)?;
    let mut checked = Checked {
        name: name.into(),
        results: Vec::new(),
        problem: None,
        seconds: 0.0,
        confirmed: Vec::new(),
    };
    for flags in runs {
        let entries = match flags.contains(&"-e".to_owned()) {
            true => runs.len(),
            false => items(&binary.run(folder, &["typecheck", &file])?.json()["entries"]).len(),
        };
        let limit = (SECONDS_ALLOWED / entries.max(1) as f64).to_string();
        let arguments = ["check", &file, "--timeout", &limit]
            .into_iter()
            .chain(flags.iter().map(String::as_str));
        let outcome = binary.run(folder, &arguments.collect::<Vec<_>>())?;
        checked.seconds += outcome.seconds;
        checked.results.extend_from_slice(items(&outcome.json()["results"]));
        checked.problem = checked.problem.or((!outcome.answered()).then(|| outcome.ending()));
    }
    Ok(checked)
}

fn confirm_all(folder: &Path, all: &mut [Checked], section: &mut Section) -> Result<()> {
    let findings: Vec<&Json> = all.iter().flat_map(Checked::findings).collect();
    let verdicts = confirm::verdicts(folder, &findings)?;
    let (total, wrong) = (verdicts.len(), verdicts.iter().filter(|it| it.is_err()).count());
    let mut verdicts = verdicts.into_iter();
    for checked in all {
        checked.confirmed = verdicts.by_ref().take(checked.findings().count()).collect();
        for how in checked.confirmed.iter().filter_map(|it| it.as_ref().err()) {
            section.disagree(&checked.name, how);
        }
    }
    section.target(
        "Witnesses that Racket does not confirm",
        format!("{wrong} of {total}"),
        "0",
        wrong == 0,
    );
    Ok(())
}

pub(super) fn list(section: &mut Section, title: &str, programs: impl Iterator<Item = String>) {
    let lines: Vec<String> = programs.map(|line| format!("\n- {line}")).collect();
    if !lines.is_empty() {
        section.note(format!("{title}:\n{}", lines.concat()));
    }
}

fn line(checked: &&Checked) -> String {
    format!("{}: {:.300}", checked.name, checked.describe())
}

pub fn of_2015(binary: &Binary, corpus: &Path, matching: &str) -> Result<Section> {
    let mut section = Section::of_targets("The suite of the counterexample paper");
    let (scratch, mut all) = (tempfile::tempdir()?, Vec::new());
    let cpu_before = cpu_seconds_of_children()?;
    for (name, path) in
        programs(&corpus.join(SUITE_2015), &["fail", "fail-ce", "safe"], "sch", matching)
    {
        let mut program = dialect::rewrite(&fs::read_to_string(path)?);
        let opaque = program.opaque.iter().flat_map(|name| ["--opaque".to_owned(), name.clone()]);
        program.runs.iter_mut().for_each(|flags| flags.extend(opaque.clone()));
        all.push(check(binary, scratch.path(), &name, &program.text, &program.runs)?);
    }
    let cpu = cpu_seconds_of_children()? - cpu_before;
    confirm_all(scratch.path(), &mut all, &mut section)?;
    let (safe, failing): (Vec<&Checked>, Vec<&Checked>) =
        all.iter().partition(|it| it.name.starts_with("safe"));
    let count = |programs: &[&Checked], test: fn(&Checked) -> bool| {
        programs.iter().filter(|it| test(it)).count()
    };
    let refuted = count(&failing, Checked::is_refuted);
    section.target(
        "Failing programs with a confirmed witness",
        format!("{refuted} of {}", failing.len()),
        "163",
        refuted >= 163,
    );
    let (proved, exact) =
        (count(&safe, Checked::is_proved), count(&safe, Checked::is_proved_for_exact_numbers));
    let result = format!("{exact} of {} ({proved} proved, {} bounded)", safe.len(), exact - proved);
    section.target(
        "Safe programs proved, or bounded only by exact numbers",
        result,
        "90",
        exact >= 90,
    );
    section.measure("Safe programs with a confirmed witness", count(&safe, Checked::is_refuted));
    let median = median(all.iter().map(|it| it.seconds * 1000.0).collect());
    section.target("Median time", format!("{median:.0} ms"), "under 30 ms", median < 30.0);
    section.target("Processor time in all", format!("{cpu:.1} s"), "under 60 s", cpu < 60.0);
    list(&mut section, "Not refuted", failing.iter().filter(|it| !it.is_refuted()).map(line));
    list(
        &mut section,
        "Safe by name, and not proved",
        safe.iter().filter(|it| !it.is_proved_for_exact_numbers()).map(line),
    );
    list(
        &mut section,
        "Slower than a second",
        all.iter()
            .filter(|it| it.seconds > 1.0)
            .map(|it| format!("{}: {:.1} s", it.name, it.seconds)),
    );
    Ok(section)
}

/// A program of the later suite, as Racket itself can run it.
pub fn with_real_contracts(path: &Path) -> Result<String> {
    Ok(fs::read_to_string(path)?.replace("soft-contract/fake-contract", "racket/contract"))
}

pub fn later(binary: &Binary, corpus: &Path, matching: &str) -> Result<Section> {
    let mut section = Section::of_targets("The later suite of soft-contract");
    let (scratch, mut all) = (tempfile::tempdir()?, Vec::new());
    let folders = ["octy", "softy", "games", "real"].map(|name| format!("unsafe/{name}"));
    for (name, path) in programs(
        &corpus.join(LATER_SUITE),
        &folders.each_ref().map(String::as_str),
        "rkt",
        matching,
    ) {
        let twin = name.replace("unsafe/", "safe/");
        for (name, path) in
            [(&name, path), (&twin, corpus.join(LATER_SUITE).join(format!("{twin}.rkt")))]
        {
            let source = with_real_contracts(&path)?;
            all.push(check(binary, scratch.path(), name, &source, &[Vec::new()])?);
        }
    }
    confirm_all(scratch.path(), &mut all, &mut section)?;
    let (safe, failing): (Vec<&Checked>, Vec<&Checked>) =
        all.iter().partition(|it| it.name.starts_with("safe"));
    let refuted = failing.iter().filter(|it| it.is_refuted()).count();
    section.target(
        "Unsafe programs with a confirmed witness",
        format!("{refuted} of {}", failing.len()),
        "29",
        refuted >= 29,
    );
    let alarms = safe.iter().filter(|it| it.confirmed.iter().any(Result::is_err)).count();
    section.target("False alarms on their safe twins", alarms, "0", alarms == 0);
    section.measure(
        "Twins proved, or bounded only by exact numbers",
        safe.iter().filter(|it| it.is_proved_for_exact_numbers()).count(),
    );
    list(&mut section, "Not refuted", failing.iter().filter(|it| !it.is_refuted()).map(line));
    list(
        &mut section,
        "Twins that are not proved",
        safe.iter().filter(|it| !it.is_proved_for_exact_numbers()).map(line),
    );
    Ok(section)
}
