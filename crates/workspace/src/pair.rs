//! An entry that makes two runs: of one version with some inputs varied, or of two versions.

use std::sync::Arc;

use casuist_analysis::Preference;
use casuist_core::frontend::Framing;
use casuist_core::ir::Program;
use casuist_core::pairing::{self, RUNS, names_a_run};
use casuist_core::text::composed;
use casuist_report::{Entry, Error, Pair, Result};

use crate::loaded::Loaded;

/// What holds of each run by itself, and what speaks of both.
pub fn split(framing: &Framing) -> [Framing; 2] {
    [false, true].map(|of_both| {
        let own =
            |all: &[String]| all.iter().filter(|it| names_a_run(it) == of_both).cloned().collect();
        let objective = framing.objective.clone().filter(|_| of_both);
        Framing {
            assume: own(&framing.assume),
            ensure: own(&framing.ensure),
            objective,
            ..framing.clone()
        }
    })
}

/// With no input varied, the entry as it is.
pub fn varying(
    loaded: &Loaded,
    index: usize,
    framing: &Framing,
    names: &[String],
) -> Result<Entry> {
    if names.is_empty() {
        return loaded.lower(index, framing);
    }
    let [each, both] = split(framing);
    let run = typed(loaded.lower(index, &each)?)?;
    let names: Vec<String> = names.iter().map(|name| composed(name)).collect();
    join(pairing::varying(&run.program, &names)?, [run.clone(), run], &both)
}

pub fn of_versions(runs: [Entry; 2], both: &Framing) -> Result<Entry> {
    let [old, new] = runs.map(typed);
    let runs = [old?, new?];
    join(pairing::of_versions(&runs[0].program, &runs[1].program)?, runs, both)
}

fn typed(entry: Entry) -> Result<Entry> {
    if entry.program.kind.is_dynamic() {
        let help = "write a function that makes both calls, and check that";
        return Err(Error::with_help("a condition over two runs needs a typed program", help));
    }
    Ok(entry)
}

fn join(inputs: Program, runs: [Entry; 2], both: &Framing) -> Result<Entry> {
    let programs = runs.each_ref().map(|run| &*run.program);
    let program = Arc::new(runs[1].unit().lower_pair(runs[1].index, &inputs, programs, both)?);
    let own = runs[1].clone();
    Ok(Entry {
        program,
        ensure: both.ensure.clone(),
        pair: Some(Pair { inputs, runs }.into()),
        ..own
    })
}

/// What is preferred of an input is preferred of it in each run.
pub fn for_both_runs(preferences: Vec<Preference>) -> Vec<Preference> {
    let named = |it: &Preference| {
        RUNS.map(|run| Preference { name: format!("{run}.{}", it.name), ..it.clone() })
    };
    preferences.iter().flat_map(named).chain(preferences.clone()).collect()
}
