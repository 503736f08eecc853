//! Searches over every scope that has recorded cases.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use serde_json::Value as Json;

use super::transcripts::ends_with;
use super::{Scorer, reference};
use crate::binary::{Outcome, count, items, text};
use crate::corpus::recorded::Scope;
use crate::corpus::{EXAMPLES, site};
use crate::section::{Section, Tally, median, percent};

/// The top of the housing benefits, which must be decided whatever else is left open.
const LARGEST_SCOPE: &str = "CalculetteAidesAuLogement";

/// At least 52 of the 56 self-contained scopes.
const MOST_UNDECIDED: usize = 4;

/// With default flags and no stand-ins, so that an external function is unknown.
pub fn verdicts(scorer: &Scorer) -> Result<Section> {
    let header = ["Scope", "Verdict", "Findings", "Open", "Calls an external module", "Seconds"];
    let mut section = Section::new("`check` on every recorded scope", &header);
    let (mut decided, mut explained, mut failures) = <(Tally, Tally, Tally)>::default();
    let mut verdicts: BTreeMap<String, usize> = BTreeMap::new();
    for scope in &scorer.scopes {
        let checked = scorer.ask("check", &scope.file, &scope.entry, &[])?;
        let result = checked.result();
        let (open, externals) = (items(&result["open"]), items(&result["externals"]));
        section.row(&[
            scope,
            &text(&result["verdict"]),
            &items(&result["findings"]).len(),
            &open.len(),
            &if externals.is_empty() { "" } else { "yes" },
            &format!("{:.2}", checked.seconds),
        ]);
        if !checked.answered() {
            decided.record(&mut section, scope, Err(checked.ending()));
        } else if externals.is_empty() {
            *verdicts.entry(text(&result["verdict"]).to_owned()).or_default() += 1;
            decided.total += 1;
            decided.agreed += usize::from(open.is_empty());
            if scope.entry == LARGEST_SCOPE && !open.is_empty() {
                section
                    .disagree(scope, format!("{} sites are open, such as {}", open.len(), open[0]));
            }
        } else {
            let names_external = |site: &&Json| {
                externals.iter().any(|name| text(&site["reason"]).contains(text(name)))
            };
            let other = open.iter().find(|site| !names_external(site));
            let result =
                other.map_or(Ok(()), |site| Err(format!("open for another reason: {site}")));
            explained.record(&mut section, scope, result);
        }
        look_for_recorded_failures(scorer, scope, result, &mut failures, &mut section)?;
    }
    if decided.total - decided.agreed > MOST_UNDECIDED {
        section.disagree("scopes with no open site", format!("only {decided}"));
    }
    let verdicts: Vec<String> =
        verdicts.iter().map(|(verdict, count)| format!("{count} `{verdict}`")).collect();
    section.note(format!(
        "Of the scopes that call no external module, {decided} end with no open site ({}). \
         Of the others, {explained} are open only because of external calls. \
         Of the recorded failure sites whose input meets the preconditions, {failures} are found.",
        verdicts.join(", ")
    ));
    Ok(section)
}

fn look_for_recorded_failures(
    scorer: &Scorer,
    scope: &Scope,
    result: &Json,
    sites: &mut Tally,
    section: &mut Section,
) -> Result<()> {
    let mut counted = BTreeSet::new();
    for (case, error) in reference::failures(scorer, scope)? {
        let site = site::describe(&error);
        if counted.contains(&site) {
            continue;
        }
        // The input replays, so only the preconditions can make `check` refuse to be fixed to it.
        let flags =
            ["--input", &case.json["input"].to_string(), "--config", &scorer.corpus.stand_ins];
        if scorer.ask("check", &scope.file, &scope.entry, &flags)?.code == Some(2) {
            continue;
        }
        let found = site::errors_found(result).any(|own| site::is_same(own, &error));
        let missed = format!("check misses the {site}");
        sites.record(
            section,
            format!("`{}` ({scope})", case.origin),
            found.then_some(()).ok_or(missed),
        );
        counted.insert(site);
    }
    Ok(())
}

/// With stand-ins. Each suite is written as Catala, and run.
pub fn rules(scorer: &Scorer) -> Result<Section> {
    let header = ["Scope", "Cases", "Points", "Covered", "Unreachable", "Open", "Seconds"];
    let mut section = Section::new("`tests --cover rules` on every recorded scope", &header);
    let (mut sums, mut emitted) = ([0; 5], Tally::default());
    let root = scorer.corpus.folder(EXAMPLES);
    for scope in &scorer.scopes {
        let (stem, extension) = scope.file.rsplit_once('.').unwrap_or_default();
        let suite = format!("{stem}_emitted_test.{extension}");
        let config = ["--config", &scorer.corpus.stand_ins];
        let flags = [&["--emit", "catala", "-o", &suite][..], &config].concat();
        let outcome = scorer.ask("tests", &scope.file, &scope.entry, &flags)?;
        let report = outcome.json();
        let [total, covered, unreachable, open] =
            ["total", "covered", "unreachable", "open"].map(|key| count(&report["points"][key]));
        let cases = count(&report["cases"]);
        section.row(&[
            scope,
            &cases,
            &total,
            &covered,
            &unreachable,
            &open,
            &format!("{:.2}", outcome.seconds),
        ]);
        for (sum, part) in sums.iter_mut().zip([cases, total, covered, unreachable, open]) {
            *sum += part;
        }
        if outcome.answered() {
            let run = scorer.binary.run(&root, &[&["run", &suite][..], &config].concat())?;
            emitted.record(&mut section, scope, ends_with(&run, 0, "emitted tests that pass"));
            std::fs::remove_file(root.join(suite))?;
        } else {
            emitted.record(&mut section, scope, Err(outcome.ending()));
        }
    }
    let [cases, total, covered, unreachable, open] = sums;
    section.row(&[&"**all**", &cases, &total, &covered, &unreachable, &open, &""]);
    let decided = percent(covered + unreachable, total);
    section.note(format!("{decided:.2}% of all points are decided. {emitted} emitted Catala files pass under `casuist run`."));
    if decided < 98.0 {
        section.disagree("points decided", format!("{decided:.2}%, where the target is 98%"));
    }
    Ok(section)
}

/// A search with 20 s that ends later than this has ignored its limit.
const LATEST_END_SECONDS: f64 = 25.0;

/// With stand-ins, so that the search goes through every construct of the programs.
pub fn robustness(scorer: &Scorer) -> Result<Section> {
    let header = [
        "Command, with `--timeout 20`",
        "No crash, nothing unsupported",
        "Finished in time",
        "Longest",
    ];
    let mut section = Section::new("Every recorded scope can be searched", &header);
    let suite = scorer.corpus.temporary("paths.jsonl");
    for (name, command, own_flags) in [
        ("`check`", "check", &[][..]),
        ("`tests --cover paths`", "tests", &["--cover", "paths", "-o", &suite]),
    ] {
        let (mut sound, mut finished, mut longest) = (Tally::default(), 0, 0.0);
        for scope in &scorer.scopes {
            let flags =
                [own_flags, &["--timeout", "20", "--config", &scorer.corpus.stand_ins]].concat();
            let outcome = scorer.ask(command, &scope.file, &scope.entry, &flags)?;
            let report = if command == "check" { outcome.result() } else { outcome.json() };
            let is_finished =
                report.get("complete").map_or(items(&report["open"]).is_empty(), |c| c == true);
            finished += usize::from(outcome.answered() && is_finished);
            longest = outcome.seconds.max(longest);
            if outcome.seconds > LATEST_END_SECONDS {
                section.disagree(format!("{name} on {scope}"), format!("{:.0} s", outcome.seconds));
            }
            sound.record(
                &mut section,
                format!("{name} on {scope}"),
                is_supported(&outcome, report),
            );
        }
        section.row(&[&name, &sound, &finished, &format!("{longest:.1} s")]);
    }
    Ok(section)
}

fn is_supported(outcome: &Outcome, report: &Json) -> std::result::Result<(), String> {
    if !outcome.answered() {
        return Err(outcome.ending());
    }
    // Running out of time or solver effort is a limit; any other reason is a missing feature.
    let is_limit = |site: &&Json| {
        ["time", "solver", "limit"].iter().any(|word| text(&site["reason"]).contains(word))
    };
    items(&report["open"])
        .iter()
        .find(|site| !is_limit(site))
        .map_or(Ok(()), |site| Err(site.to_string()))
}

/// As a team would run it, with the stand-ins.
pub fn project(scorer: &Scorer) -> Result<Section> {
    let mut section = Section::of_targets("Checking a whole project");
    let mut names = Vec::new();
    for (name, flags, limit) in [
        ("As it is", &[][..], 30.0),
        ("With the stand-ins", &["--config", &scorer.corpus.stand_ins], 60.0),
    ] {
        let cost = scorer
            .binary
            .measure(&scorer.corpus.folder(EXAMPLES), &[&["check"], flags].concat())?;
        let (results, seconds) = (items(&cost.outcome.json()["results"]), cost.outcome.seconds);
        let result = format!(
            "{} entries in {seconds:.0} s ({:.0} s of CPU)",
            results.len(),
            cost.cpu_seconds
        );
        section.target(
            name,
            result,
            &format!("under {limit} s"),
            !results.is_empty() && seconds < limit,
        );
        section.target(
            "Peak memory",
            format!("{:.0} MB", cost.megabytes),
            "under 500 MB",
            cost.megabytes < 500.0,
        );
        let is_open = |it: &&Json| {
            items(&it["open"]).iter().any(|it| !text(&it["reason"]).contains("external"))
        };
        let open: Vec<_> =
            results.iter().filter(is_open).map(|it| text(&it["entry"]).to_owned()).collect();
        section.target(
            "Entries with a site that is open, but for external calls",
            open.len(),
            "0",
            open.is_empty(),
        );
        names.extend(open);
        if flags.is_empty() {
            conditions(results, &mut section);
        }
    }
    let (examples, mut times) = (concat!(env!("CARGO_MANIFEST_DIR"), "/../examples"), Vec::new());
    for _ in 0..11 {
        times.push(
            scorer.binary.run(examples.as_ref(), &["check", "income_tax.catala_en"])?.seconds,
        );
    }
    let median = median(times);
    section.target(
        "`examples/income_tax.catala_en`, median of 11",
        format!("{:.0} ms", median * 1000.0),
        "under 50 ms",
        median < 0.05,
    );
    section.note(format!("Open: {}.", names.join(", ")));
    Ok(section)
}

fn conditions(results: &[Json], section: &mut Section) {
    let findings: Vec<&Json> = results.iter().flat_map(|it| items(&it["findings"])).collect();
    let mut share = |name: &str, least: usize, holds: fn(&Json) -> bool| {
        let count = findings.iter().filter(|it| holds(it)).count();
        let result = format!("{count} of {}", findings.len());
        section.target(name, result, &format!("{least}%"), count * 100 >= least * findings.len());
    };
    share("Findings with a `when`", 100, |it| it["when"].is_string());
    share("With one under 300 characters", 95, |it| {
        it["when"].as_str().is_some_and(|it| it.chars().count() < 300)
    });
    share("With an exact one", 80, |it| it["when_exact"] == true);
    share("With an ordinary household, or shown to need an odd fact", 100, |it| {
        items(&it["implausible"]).is_empty() || it["needs_odd_fact"] == true
    });
}
