//! A case of a program that makes two runs, as a case of each.

use annotate_snippets::Message;
use casuist_analysis::{self as analysis, Runner, contrast};
use casuist_core::ir::Input;
use casuist_core::pairing::RUNS;
use casuist_core::{Datum, Location, Shape};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::data::Case;
use crate::case::change::changes;
use crate::entry::Entry;
use crate::json::{Place, Rule, each};
use crate::text;

/// Old and new.
pub struct Runs<'a> {
    pub entries: &'a [Entry; 2],
    pub cases: [analysis::Case; 2],
    /// The rules that tell each from the other.
    pub rules: [Vec<Location>; 2],
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Run {
    /// The rules that apply only in this run, or in which a test comes out otherwise.
    rules: Vec<Rule>,
    reproduce: String,
    #[serde(flatten)]
    case: Case,
}

impl<'a> Runs<'a> {
    /// `None` for an entry of one run.
    pub fn of(entry: &'a Entry, case: &analysis::Case) -> Option<Runs<'a>> {
        let pair = entry.pair.as_ref()?;
        let inputs = Runner::new(&pair.inputs).run(&case.inputs, &[]).ok()?;
        let [Datum::Record(old), Datum::Record(new)] = &inputs.outcome.as_ref().ok()?[..] else {
            return None;
        };
        let programs = pair.runs.each_ref().map(|run| &*run.program);
        let run = |side: usize, values: &[Datum]| {
            // A function does not come out of a program as it went in.
            let value = |(input, value): (&Input, &Datum)| {
                let is_it = |it: &Input| {
                    it.shape == input.shape
                        && (it.name == input.name
                            || it.name == format!("{}.{}", RUNS[side], input.name))
                };
                let given =
                    entry.signature().inputs.iter().position(is_it).map(|at| &case.inputs[at]);
                given
                    .filter(|_| input.shape.holds(&|part| matches!(part, Shape::Function(_))))
                    .unwrap_or(value)
                    .clone()
            };
            let values: Vec<Datum> =
                programs[side].signature.inputs.iter().zip(values).map(value).collect();
            let own = |call: &analysis::Call| {
                Some((
                    call.function.strip_prefix(RUNS[side])?.strip_prefix('.')?.to_owned(),
                    call.arguments.clone(),
                ))
            };
            Runner::new(programs[side])
                .run(&values, &case.calls.iter().filter_map(own).collect::<Vec<_>>())
                .ok()
        };
        let (old, new) = (run(0, old), run(1, new));
        let cases = [old?, new?];
        Some(Runs { entries: &pair.runs, rules: contrast(programs, cases.each_ref()), cases })
    }

    pub fn commands(&self) -> [String; 2] {
        [0, 1].map(|side| super::command(&self.entries[side], &self.cases[side]))
    }

    /// A line for each output that differs.
    pub fn changes(&self) -> Vec<String> {
        let [old, new] = [0, 1].map(|side| (&self.entries[side], &self.cases[side]));
        changes(old, new).iter().map(|change| change.text()).collect()
    }

    pub fn differing_rules(&self) -> Vec<String> {
        let place = |at: &Location| Place::from(at).to_string();
        let [old, new] =
            self.rules.each_ref().map(|rules| rules.iter().map(place).collect::<Vec<_>>());
        let only_old =
            old.iter().filter(|it| !new.contains(it)).map(|it| format!("{it}, only in old"));
        let rest = new
            .iter()
            .map(|it| if old.contains(it) { it.clone() } else { format!("{it}, only in new") });
        only_old.chain(rest).collect()
    }

    pub fn fields(&self) -> Vec<Message<'static>> {
        [
            text::lines("change", self.changes()),
            text::lines("rules that differ", self.differing_rules()),
        ]
        .into_iter()
        .flatten()
        .collect()
    }
}

/// Old and new, or nothing for an entry of one run.
pub fn data(entry: &Entry, case: &analysis::Case) -> [Option<Box<Run>>; 2] {
    let runs = Runs::of(entry, case);
    [0, 1].map(|side| {
        let Runs { entries, cases, rules } = runs.as_ref()?;
        let (entry, case) = (&entries[side], &cases[side]);
        let (rules, reproduce) = (each(&rules[side]), super::command(entry, case));
        Some(Box::new(Run { rules, reproduce, case: Case::new(entry, case) }))
    })
}
