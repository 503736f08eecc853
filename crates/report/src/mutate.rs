//! The result of `mutate`.

use std::sync::Arc;

use annotate_snippets::{AnnotationKind, Level};
use casuist_analysis::{self as analysis, MutateReport};
use casuist_core::Location;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::case::{self, data::Case};
use crate::conditions::{Assumption, Conditions, Open, Stats};
use crate::entry::Entry;
use crate::exit::{Exit, verdicts};
use crate::json::{EntryName, Place, VERSION, Version};
use crate::render::{Render, View};
use crate::shard::Stamp;
use crate::text::{self, count, field, list};

pub struct Report {
    pub entry: Arc<Entry>,
    pub result: MutateReport,
    /// Where each case of the given suite is written.
    pub case_places: Vec<Location>,
    pub stamp: Option<Stamp>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Mutate", title = "The result of `mutate`")]
pub struct Data {
    version: Version,
    #[serde(flatten)]
    pub name: EntryName,
    pub mutants: usize,
    killed: usize,
    equivalent: usize,
    open: usize,
    survivors: Vec<Mutant>,
    pub slips: Vec<Mutant>,
    #[serde(flatten, with = "WithOpenPlaces")]
    pub conditions: Conditions,
    #[serde(skip_serializing_if = "Option::is_none")]
    shard: Option<Stamp>,
}

// Here `open` is a count of mutants.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(remote = "Conditions")]
struct WithOpenPlaces {
    assumed: Vec<Assumption>,
    bounds: Vec<String>,
    #[serde(rename = "open_places")]
    open: Vec<Open>,
    externals: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none", skip_deserializing)]
    stats: Option<Stats>,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Mutant {
    at: Place,
    /// The mutation, in words.
    slip: String,
    #[serde(flatten)]
    pub fate: Fate,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "fate", rename_all = "snake_case")]
pub enum Fate {
    KilledByCheck { case: Case },
    KilledBySuite { case_at: Option<Place> },
    Equivalent { bounded: bool },
    Survives { case: Case },
    Open { reason: String },
}

verdicts!(Verdict {
    Noticed("noticed") => Good,
    Unnoticed("unnoticed") => Found,
    Unknown("unknown") => Unknown,
});

impl Data {
    pub fn new(name: EntryName, slips: Vec<Mutant>, conditions: Conditions) -> Data {
        let (mut killed, mut equivalent, mut open, mut survivors) = (0, 0, 0, Vec::new());
        for mutant in &slips {
            match mutant.fate {
                Fate::KilledByCheck { .. } | Fate::KilledBySuite { .. } => killed += 1,
                Fate::Equivalent { .. } => equivalent += 1,
                Fate::Open { .. } => open += 1,
                Fate::Survives { .. } => survivors.push(mutant.clone()),
            }
        }
        let (version, mutants, shard) = (VERSION, slips.len(), None);
        Data {
            version,
            name,
            mutants,
            killed,
            equivalent,
            open,
            survivors,
            slips,
            conditions,
            shard,
        }
    }

    pub fn verdict(&self) -> Verdict {
        let stopped_before_any = self.slips.is_empty() && !self.conditions.open.is_empty();
        match (self.survivors.len(), self.open > 0 || stopped_before_any) {
            (0, false) => Verdict::Noticed,
            (0, true) => Verdict::Unknown,
            _ => Verdict::Unnoticed,
        }
    }

    /// `survivors` is the text of each.
    pub fn text(&self, survivors: &[String]) -> String {
        let (mut by_check, mut equivalent, mut open) = (0, Vec::new(), Vec::new());
        for Mutant { at, slip, fate } in &self.slips {
            match fate {
                Fate::KilledByCheck { .. } => by_check += 1,
                Fate::Equivalent { bounded: false } => equivalent.push(format!("{at}: {slip}")),
                Fate::Equivalent { .. } => {
                    equivalent.push(format!("{at}: {slip} (within the bounds)"))
                }
                Fate::Open { reason } => open.push(format!("{at}: {slip}: {reason}")),
                Fate::KilledBySuite { .. } | Fate::Survives { .. } => {}
            }
        }
        format!(
            "{}{}: {} of {}: {by_check} caught by check, {} by the suite, {} equivalent, {} unnoticed, {} open{}{}{}",
            survivors.iter().map(|text| format!("{text}\n\n")).collect::<String>(),
            self.verdict(),
            count(self.mutants, "slip"),
            self.name.entry,
            self.killed - by_check,
            self.equivalent,
            self.survivors.len(),
            self.open,
            list("equivalent", equivalent),
            list("open slips", open),
            self.conditions.text()
        )
    }
}

impl Report {
    /// The text of each.
    pub fn survivors(&self) -> Vec<String> {
        let survivor = |analysis::Mutant { at, mutation, fate }: &analysis::Mutant| {
            let analysis::Fate::Survives(case) = fate else { return None };
            let mut results = case::results(&self.entry, case);
            results.extend(case.fault().map(case::fault_in_a_line));
            let group = Level::WARNING
                .with_name("survivor")
                .primary_title("neither check nor the suite would notice this slip")
                .element(text::excerpt(at, at, AnnotationKind::Primary, mutation))
                .element(field("add the case", case::inputs(&self.entry, case).join("\n")))
                .element(field("which gives", results.join("\n")))
                .element(field("reproduce", case::command(&self.entry, case)));
            Some(text::draw(group))
        };
        self.result.mutants.iter().filter_map(survivor).collect()
    }

    fn mutant(&self, mutant: &analysis::Mutant) -> Mutant {
        let data = |case| Case::new(&self.entry, case);
        let fate = match &mutant.fate {
            analysis::Fate::KilledByCheck(case) => Fate::KilledByCheck { case: data(case) },
            analysis::Fate::KilledBySuite(index) => {
                Fate::KilledBySuite { case_at: self.case_places.get(*index).map(Place::from) }
            }
            analysis::Fate::Equivalent(proof) => Fate::Equivalent { bounded: proof.is_bounded() },
            analysis::Fate::Survives(case) => Fate::Survives { case: data(case) },
            analysis::Fate::Open(reason) => Fate::Open { reason: reason.clone() },
        };
        Mutant { at: (&mutant.at).into(), slip: mutant.mutation.clone(), fate }
    }
}

impl Render for Report {
    type Data = Data;

    fn exit(&self) -> Exit {
        self.data(View::default()).verdict().exit()
    }

    fn text(&self, view: View) -> String {
        self.data(view).text(&self.survivors())
    }

    fn data(&self, view: View) -> Data {
        let slips = self.result.mutants.iter().map(|mutant| self.mutant(mutant)).collect();
        let conditions = Conditions::new(&self.entry, &self.result.outcome, view);
        Data {
            shard: self.stamp.clone(),
            ..Data::new(self.entry.as_ref().into(), slips, conditions)
        }
    }
}
