//! For whom the rules of the rental housing scope apply.

use std::collections::BTreeMap;
use std::fs;

use anyhow::{Result, ensure};

use crate::binary::{items, text};
use crate::corpus::{EXAMPLES, HOUSING_FILE, RENTAL_SCOPE, catala_files};
use crate::score::Scorer;
use crate::section::{Section, Tally};

const SAMPLE: usize = 50;
const SEED: u64 = 1;
const RULE_WORDS: [&str; 4] = ["définition ", "règle ", "exception", "étiquette "];

pub fn rental_rules(scorer: &Scorer) -> Result<Section> {
    let mut section = Section::of_targets("Reaching rules of the rental housing scope");
    let mut places = rule_lines(scorer)?;
    ensure!(places.len() >= SAMPLE, "the rental scope has too few rules");
    fastrand::Rng::with_seed(SEED).shuffle(&mut places);
    let (mut decided, mut verdicts, mut longest) = (Tally::default(), BTreeMap::new(), 0.0);
    for place in &places[..SAMPLE] {
        let outcome = scorer.ask("reach", place, RENTAL_SCOPE, &["--in", HOUSING_FILE])?;
        let report = outcome.json();
        let result = match (text(&report["verdict"]), items(&report["cases"])) {
            ("reached", [case]) => {
                applies(scorer, &case["input"].to_string(), text(&report["target"]))?
            }
            ("unreachable", _) => Ok(()),
            ("", _) => Err(outcome.ending()),
            (other, _) => Err(other.to_owned()),
        };
        decided.record(&mut section, format!("`{place}`"), result);
        *verdicts.entry(text(&report["verdict"]).to_owned()).or_insert(0) += 1;
        longest = outcome.seconds.max(longest);
    }
    section.target("seeded rule lines decided", decided, "all", decided.is_full());
    verdicts.iter().for_each(|(verdict, count)| section.measure(verdict, count));
    section.target("longest time", format!("{longest:.2} s"), "under 2 s", longest < 2.0);
    Ok(section)
}

/// The first line of each rule in a block of the scope.
fn rule_lines(scorer: &Scorer) -> Result<Vec<String>> {
    let (root, mut places) = (scorer.corpus.folder(EXAMPLES), Vec::new());
    for file in catala_files(&root, "aides_logement")?.iter().filter(|it| !it.contains("tests/")) {
        let (source, mut is_within) = (fs::read_to_string(root.join(file))?, false);
        let mut lines = (1..).zip(source.lines().map(str::trim)).peekable();
        while let Some((number, line)) = lines.next() {
            if let Some(rest) = line.strip_prefix("champ d'application") {
                let rest = if rest.is_empty() { lines.peek().map_or("", |it| it.1) } else { rest };
                is_within = rest.trim().split([' ', ':']).next() == Some(RENTAL_SCOPE);
            } else if line.starts_with("```") || line.starts_with("déclaration") {
                is_within = false;
            } else if is_within && RULE_WORDS.iter().any(|word| line.starts_with(word)) {
                places.push(format!("{file}:{number}"));
            }
        }
    }
    Ok(places)
}

/// Whether `run --explain` lists the rule among those that applied.
fn applies(scorer: &Scorer, input: &str, rule: &str) -> Result<Result<(), String>> {
    let outcome =
        scorer.ask("run", HOUSING_FILE, RENTAL_SCOPE, &["--explain", "--input", input])?;
    let variables = items(&outcome.json()["explanation"]["variables"]);
    let mut applied = variables.iter().flat_map(|variable| items(&variable["applied"]));
    Ok(applied.any(|it| it["at"] == rule).then_some(()).ok_or("the witness does not replay".into()))
}
