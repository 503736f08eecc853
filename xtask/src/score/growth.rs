//! How loading and merging grow with the size of a law, and with the length of its lists.

use std::fs;
use std::time::Duration;

use anyhow::{Result, ensure};

use super::Scorer;
use crate::section::Section;
use crate::usage;

/// The housing benefits are a megabyte, with fewer definitions than this.
const DEFINITIONS: usize = 1000;
const PROSE: &str = "The amount is revised each year, by an order that takes account of the rents, \
                     the prices and the incomes of the year before, and applies from its first day.\n";
const LIST_LENGTH: usize = 500;
/// Ten times the work may cost this much more, and still be about linear.
const MOST_GROWTH: f64 = 15.0;

const LAW: &str = "law.catala_en";
/// Other code with the same meaning, so that `diff` merges both and has nothing to search for.
const VARIANT: &str = "variant.catala_en";

const HEAD: &str = "
  input income content money
  input children content integer
  input today content date
  output amount content money
";

fn article(number: usize, code: &str) -> String {
    format!("## Article {number}\n{}```catala\n{code}\n```\n", PROSE.repeat(5))
}

/// A rule that holds for the one day of its number.
fn dated_rule(variable: &str, number: usize, base: &str) -> String {
    format!(
        "  exception definition {variable} under condition today = |2000-01-01| + {number} day \
         and children > {} consequence equals {base} + ${number}",
        number % 4
    )
}

/// Scopes of twenty definitions, of which the last scope adds up the results.
fn many_scopes(definitions: usize) -> String {
    let (scopes, mut law) = (definitions / 20, String::new());
    for scope in 0..scopes {
        let base = format!("  definition amount equals income * {}%", scope % 90 + 1);
        law += &article(
            scope * 20,
            &format!("declaration scope S{scope}:{HEAD}scope S{scope}:\n{base}"),
        );
        for number in scope * 20 + 1..scope * 20 + 20 {
            law += &article(
                number,
                &format!("scope S{scope}:\n{}", dated_rule("amount", number, "income")),
            );
        }
    }
    let call = |scope| {
        format!(
            "(output of S{scope} with {{ -- income: income -- children: children -- today: today }}).amount"
        )
    };
    let calls = (0..scopes).map(call).collect::<Vec<_>>().join(";\n");
    law + &format!(
        "```catala\ndeclaration scope Law:{HEAD}scope Law:\n  definition amount equals sum money of [{calls}]\n```\n"
    )
}

/// One scope, in which each variable has an exception and depends on the one before.
fn many_variables(definitions: usize) -> String {
    let last = definitions / 2;
    let names: String = (0..=last).map(|n| format!("  internal v{n} content money\n")).collect();
    let step = |n: usize| {
        let (own, before) = (format!("v{n}"), format!("v{}", n - 1));
        article(
            2 * n,
            &format!(
                "scope Law:\n  definition {own} equals if {before} > ${n} then {before} - $1 else {before}"
            ),
        ) + &article(2 * n + 1, &format!("scope Law:\n{}", dated_rule(&own, n, &before)))
    };
    format!(
        "```catala\ndeclaration scope Law:{HEAD}{names}scope Law:\n  definition v0 equals income\n  definition amount equals v{last}\n```\n{}",
        (1..=last).map(step).collect::<String>()
    )
}

/// One variable, with a rule for each day.
fn many_rules(definitions: usize) -> String {
    let rule = |n| article(n, &format!("scope Law:\n{}", dated_rule("amount", n, "income")));
    format!(
        "```catala\ndeclaration scope Law:{HEAD}scope Law:\n  definition amount equals income\n```\n{}",
        (1..definitions).map(rule).collect::<String>()
    )
}

const WITH_LISTS: &str = "```catala
declaration structure Person:
  data age content integer
  data income content money
declaration scope Law:
  input people content list of Person
  internal adults content list of Person
  output amount content money
scope Law:
  definition adults equals list of person among people such that person.age >= 18
  definition amount equals
    (sum money of (map each person among adults to person.income * 10%))
    + (maximum of (map each person among people to person.income) or if list empty then $0)
    + $100 * (number of people - number of adults)
  exception definition amount
    under condition exists person among people such that person.age > 100
    consequence equals $0
```
";

pub fn score(scorer: &Scorer) -> Result<Section> {
    let header =
        ["Law", "Work", "CPU time", "Ten times the size", "Peak memory", "Ten times the size"];
    let mut section = Section::new("Growth with the size of a generated law", &header);
    let mut compare = |law: &str, work: &str, runs: [(String, Vec<&str>); 2]| {
        let [small, large] = runs.map(|(text, arguments)| cost(scorer, &text, &arguments));
        let ((seconds, megabytes), large) = (small?, large?);
        let growth = [large.0 / seconds, large.1 / megabytes];
        section.row(&[
            &law,
            &work,
            &format!("{seconds:.3} s"),
            &format!("{:.2} s ({:.1} times)", large.0, growth[0]),
            &format!("{megabytes:.0} MB"),
            &format!("{:.0} MB ({:.1} times)", large.1, growth[1]),
        ]);
        if growth.iter().any(|&growth| growth > MOST_GROWTH) {
            section.disagree(format!("{law}, {work}"), format!("grows over {MOST_GROWTH} times"));
        }
        anyhow::Ok(())
    };
    let load = vec!["typecheck", LAW];
    let merge = vec!["diff", LAW, VARIANT, "-s", "Law", "--jobs", "1"];
    let laws = [
        ("Many scopes", many_scopes as fn(usize) -> String),
        ("Many variables", many_variables),
        ("Many rules for one variable", many_rules),
    ];
    for (name, law) in laws.into_iter().filter(|(name, _)| name.contains(scorer.matching)) {
        for (work, arguments) in [("loading", &load), ("loading and merging twice", &merge)] {
            compare(name, work, [1, 10].map(|size| (law(size * DEFINITIONS), arguments.clone())))?;
        }
    }
    // Only the longest list breaks this, so the whole of it is merged.
    let [short, long] = [1, 10].map(|size| {
        let length = size * LIST_LENGTH;
        [format!("--max-list={length}"), format!("--ensure=number of people < {length}")]
    });
    let checks = [&short, &long].map(|[bound, property]| {
        (WITH_LISTS.to_owned(), vec!["check", LAW, "--jobs", "1", bound, property])
    });
    compare(&format!("Lists of {LIST_LENGTH}"), "`check`", checks)?;
    Ok(section)
}

/// The mean CPU time over at least a second of runs, and the peak memory.
fn cost(scorer: &Scorer, law: &str, arguments: &[&str]) -> Result<(f64, f64)> {
    fs::write(scorer.corpus.folder(LAW), law)?;
    fs::write(
        scorer.corpus.folder(VARIANT),
        format!("{law}```catala\nscope Law:\n  assertion 1 = 1\n```\n"),
    )?;
    let before = usage::cpu_seconds_of_children()?;
    let (mut runs, mut seconds, mut peak) = (0.0, 0.0, 0.0_f64);
    while seconds < 1.0 {
        let running = scorer.binary.start(&scorer.corpus.folder(""), arguments)?;
        let sample = |id| peak = peak.max(usage::peak_megabytes(id));
        let outcome = running.wait(Duration::from_millis(2), sample)?;
        ensure!(matches!(outcome.code, Some(0 | 1)), "{}: {}", arguments[0], outcome.ending());
        (runs, seconds) = (runs + 1.0, usage::cpu_seconds_of_children()? - before);
    }
    Ok((seconds / runs, peak))
}
