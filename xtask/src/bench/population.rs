//! Tables of households, CSV in and CSV out.

use std::fs;

use anyhow::Result;
use fastrand::Rng;

use super::households::{self, FAMILY_FILE, FAMILY_SCOPE, Household};
use crate::binary::{Binary, Cost, count};
use crate::corpus::{Corpus, EXAMPLES, EXAMPLES_BEFORE, HOUSING_FILE, RENTAL_SCOPE};
use crate::section::Section;

const MILLION: usize = 1_000_000;

pub fn bench(binary: &Binary, corpus: &Corpus) -> Result<Section> {
    let mut section = Section::of_targets("Tables of households");
    let [table, compiled, interpreted] =
        ["table.csv", "compiled.csv", "interpreted.csv"].map(|it| corpus.temporary(it));
    let draw = |household: fn(&mut Rng) -> Household, rows: usize| {
        let mut rng = Rng::with_seed(1);
        households::save(&table, (0..rows).map(|_| household(&mut rng)))
    };
    let run = |[file, scope]: [&str; 2], flags: &[&str]| {
        binary.measure(
            &corpus.folder(EXAMPLES),
            &[&["run", file, "-s", scope, "--inputs", &table], flags].concat(),
        )
    };
    let rate = |section: &mut Section, name: &str, cost: &Cost, least: f64| {
        let [rows, failed] = ["rows", "failed"].map(|key| count(&cost.outcome.json()[key]));
        let rate = rows as f64 / cost.cpu_seconds;
        let name = format!("{name}: per CPU second, of {rows} rows of which {failed} fail");
        section.target(&name, format!("{rate:.0}"), &format!("{least} or more"), rate >= least);
    };
    let memory = |section: &mut Section, name: &str, cost: &Cost| {
        section.target(
            name,
            format!("{:.0} MB", cost.megabytes),
            "under 100 MB",
            cost.megabytes < 100.0,
        );
    };
    let rental = [HOUSING_FILE, RENTAL_SCOPE];

    draw(households::tenant, MILLION)?;
    let first = run(rental, &["-o", &compiled])?;
    rate(&mut section, "Tenants", &first, 300_000.0);
    memory(&mut section, "Peak memory", &first);
    let on_the_machine = run(rental, &["-o", &interpreted, "--interpret"])?;
    section.measure(
        "With `--interpret`: per CPU second",
        format!("{:.0}", MILLION as f64 / on_the_machine.cpu_seconds),
    );
    let is_same = fs::read(&compiled)? == fs::read(&interpreted)?;
    section.target("Both write the same file", is_same, "true", is_same);

    let [old, new] = [EXAMPLES_BEFORE, EXAMPLES].map(|version| format!("{version}/{HOUSING_FILE}"));
    let diff = binary.measure(
        &corpus.folder(""),
        &["diff", &old, &new, "-s", RENTAL_SCOPE, "--inputs", &table],
    )?;
    let ratio = diff.cpu_seconds / first.cpu_seconds;
    section.target(
        "`diff --inputs` against `run`",
        format!("{ratio:.2} times"),
        "at most 2.5",
        ratio <= 2.5,
    );

    draw(households::tenant, 10 * MILLION)?;
    memory(&mut section, "Peak memory with ten million", &run(rental, &["-o", &compiled])?);
    draw(households::family, MILLION / 4)?;
    rate(
        &mut section,
        "Families",
        &run([FAMILY_FILE, FAMILY_SCOPE], &["-o", &compiled])?,
        100_000.0,
    );
    Ok(section)
}
