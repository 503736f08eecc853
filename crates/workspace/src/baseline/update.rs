//! What a check shows of a baseline's findings, and the baseline that accepts today's.

use std::collections::BTreeSet;

use casuist_analysis::{AcceptedInputs, Judgement};
use casuist_core::files::FileSystem;
use casuist_report::baseline::{Accepted, Edit, Inputs, Key, Stored, Summary, Update, VERSION};
use casuist_report::check::{Checked, Failure, Report};
use casuist_report::{Result, text};

use super::Baseline;
use super::flags::{self, Flags, NARROWING};
use crate::output::{Destination, Writable};

/// Which item of the baseline stands for each failure, and the items that stand for none.
struct Pairing<'a> {
    items: Vec<Option<&'a Accepted>>,
    unused: Vec<&'a Accepted>,
}

impl Baseline {
    pub fn summary(&self, report: &Report) -> Summary {
        let unused = self.pair(report, |failure| report.is_accepted(failure)).unused;
        let (no_longer_needed, unconfirmed): (Vec<_>, _) =
            unused.into_iter().cloned().partition(|item| self.is_gone(item, report));
        let (file, new) = (self.path.display().to_string(), report.new_failures().count());
        let accepted = report.failures.len() - new;
        let needs_update = self.items.iter().any(Accepted::is_for_any_input);
        Summary { file, new, accepted, no_longer_needed, unconfirmed, needs_update, update: None }
    }

    /// Saves a baseline that accepts every failure, and drops what is gone. `inputs` has an element
    /// for each entry of the report, and within it for each finding.
    pub fn update(
        self,
        path: &Writable,
        report: &mut Report,
        inputs: &[Vec<AcceptedInputs>],
        files: &dyn FileSystem,
    ) -> Result<Summary> {
        // Another update may have ended during this check.
        let destination = Destination::exclusive(path)?;
        let latest = Baseline::open(&self.path, self.flags, files)?;
        let Pairing { items, unused } = latest.pair(report, |_| true);
        let (gone, unconfirmed): (Vec<_>, Vec<_>) =
            unused.into_iter().cloned().partition(|item| latest.is_gone(item, report));
        let noted: Vec<&Accepted> = gone.iter().filter(|it| it.note.is_some()).collect();
        let found = report.failures.iter().zip(items);
        let found = found.map(|(failure, old)| {
            let item = latest.item(report, failure, old, inputs);
            let renamed = noted.iter().find(|it| it.key.quotes_the_same(&item.key));
            let inherited = renamed.and_then(|it| it.note.clone());
            Accepted { note: item.note.or(inherited), ..item }
        });
        let kept = unconfirmed.iter().cloned().map(|mut item| {
            let key = item.key.clone();
            item.entries.retain(|it| !latest.is_settled(&key, it, report));
            item
        });
        let findings: Vec<Accepted> = found.chain(kept).collect();
        let needs_update = findings.iter().any(Accepted::is_for_any_input);
        save(destination, findings)?;

        let update = Some(Update { added: report.new_failures().count(), dropped: gone.len() });
        report.checked.iter_mut().for_each(|it| it.judgements.fill(Judgement::Accepted));
        let (file, accepted) = (latest.path.display().to_string(), report.failures.len());
        Ok(Summary { file, accepted, unconfirmed, needs_update, update, ..Summary::default() })
    }

    /// Saves a baseline that accepts one failure of the report too, and is otherwise as it was.
    pub fn accept(
        self,
        path: &Writable,
        report: &Report,
        failure: usize,
        inputs: &[Vec<AcceptedInputs>],
        files: &dyn FileSystem,
    ) -> Result<()> {
        let destination = Destination::exclusive(path)?;
        let latest = Baseline::open(&self.path, self.flags, files)?;
        let wanted = &report.failures[failure];
        let old = latest.pair_by_inputs(report, failure, inputs);
        let others = latest.items.iter().filter(|&it| old.is_none_or(|old| !std::ptr::eq(it, old)));
        save(
            destination,
            others.cloned().chain([latest.item(report, wanted, old, inputs)]).collect(),
        )
    }

    /// The item for one failure. Of those that read alike, it takes none that another failure needs.
    fn pair_by_inputs(
        &self,
        report: &Report,
        failure: usize,
        inputs: &[Vec<AcceptedInputs>],
    ) -> Option<&Accepted> {
        let key = report.key(&report.failures[failure], self.folder());
        let mut others = report.failures.iter().enumerate().filter(|(index, _)| *index != failure);
        let has_twin =
            others.any(|(_, it)| report.key(it, self.folder()).fingerprint() == key.fingerprint());
        if !has_twin {
            return self.pair(report, |_| true).items[failure];
        }
        let found =
            report.failures[failure].found.iter().map(|&(entry, finding)| &inputs[entry][finding]);
        let is_own = |item: &&Accepted| {
            let mut own = item.entries.iter();
            self.edit(item, &key).is_some()
                && own.any(|it| found.clone().any(|new| new.digests == it.digests))
        };
        self.items.iter().find(is_own)
    }

    /// The closest pairs first. A rewritten item is paired only with a failure that `may_inherit`.
    fn pair(&self, report: &Report, may_inherit: impl Fn(&Failure) -> bool) -> Pairing<'_> {
        let alike = |failure| self.alike(&report.key(failure, self.folder()));
        let alike: Vec<_> = report.failures.iter().map(alike).collect();
        let mut items = vec![None; alike.len()];
        let mut unused: Vec<Option<&Accepted>> = self.items.iter().map(Some).collect();
        for edit in [Edit::None, Edit::Retitled, Edit::Rewritten] {
            for ((failure, alike), item) in report.failures.iter().zip(&alike).zip(&mut items) {
                if item.is_none() && (edit < Edit::Rewritten || may_inherit(failure)) {
                    let mut close = alike.iter().filter(|(_, own)| *own == edit);
                    *item = close.find_map(|&(index, _)| unused[index].take());
                }
            }
        }
        Pairing { items, unused: unused.into_iter().flatten().collect() }
    }

    fn item(
        &self,
        report: &Report,
        failure: &Failure,
        old: Option<&Accepted>,
        inputs: &[Vec<AcceptedInputs>],
    ) -> Accepted {
        let key = report.key(failure, self.folder());
        let mut entries: BTreeSet<Inputs> = old.map(|it| it.entries.clone()).unwrap_or_default();
        let found = failure.found.iter().map(|&(entry, finding)| {
            self.inputs(&report.checked[entry], finding, inputs[entry][finding].clone())
        });
        let found: Vec<Inputs> = found.collect();
        entries.retain(|old| {
            found.iter().any(|new| new.name == old.name) || !self.is_settled(&key, old, report)
        });
        for mut new in found {
            let (own, others) = entries.into_iter().partition(|old| old.name == new.name);
            entries = others;
            for old in BTreeSet::into_iter(own) {
                if old.digests.is_empty() {
                    // Version 1 accepted the inputs that this run leaves out, too.
                    if self.flags.iter().any(|it| flags::is_among(it, NARROWING)) {
                        new.flags.retain(|it| !flags::is_among(it, NARROWING));
                        new.given.clear();
                        new.digests.truncate(1);
                    }
                } else if old.digests == new.digests {
                    // The same code, for which a run that was short of time writes no condition.
                    new = if new.condition.is_some() {
                        Inputs { flags: old.flags, ..new }
                    } else {
                        old
                    };
                } else if !flags::covers(&self.flags, &old.flags, &["--ensure", "--max-list"]) {
                    entries.insert(old);
                }
            }
            entries.insert(new);
        }
        Accepted { key, entries, note: old.and_then(|old| old.note.clone()) }
    }

    fn inputs(&self, checked: &Checked, finding: usize, accepted: AcceptedInputs) -> Inputs {
        let (entry, AcceptedInputs { condition, given, digests }) = (&checked.entry, accepted);
        let when = checked.result.findings[finding].witnesses.iter().flat_map(|it| &it.when);
        let when = when.map(|it| entry.show_condition(it.condition())).collect();
        Inputs {
            name: self.name_of(entry),
            flags: self.flags.clone(),
            when,
            condition,
            given,
            digests,
        }
    }

    /// Whether an item that the check did not meet is known to be needed no longer.
    fn is_gone(&self, item: &Accepted, report: &Report) -> bool {
        if item.is_for_any_input() && item.key.places.iter().any(|it| self.is_rewritten(it)) {
            return true;
        }
        !item.entries.is_empty()
            && item.entries.iter().all(|it| self.is_settled(&item.key, it, report))
    }

    /// Whether the check would have found the finding for these inputs, or their entry is no more.
    fn is_settled(&self, key: &Key, inputs: &Inputs, report: &Report) -> bool {
        let name = &inputs.name;
        let of_file = report.checked.iter().filter(|it| {
            it.entry.name() == name.entry
                || it.entry.unit().entries().iter().all(|it| it.name != name.entry)
        });
        let mut of_file = of_file.filter(|it| self.name_of(&it.entry).file == name.file);
        !self.path_of(&name.file).exists()
            || of_file.any(|it| it.entry.name() != name.entry || self.looked_for(key, inputs, it))
    }

    fn looked_for(&self, key: &Key, inputs: &Inputs, checked: &Checked) -> bool {
        let conditions = checked.result.outcome.conditions();
        let idle: &[&str] = if conditions.bounds.is_empty() { &["--max-list"] } else { &[] };
        let is_whole = conditions.open.is_empty();
        if !inputs.digests.is_empty() {
            return is_whole && flags::covers(&self.flags, &inputs.flags, idle);
        }
        // Version 1 has no flags, but a property or a precondition shows in what it quotes.
        let is_asked = key.places.iter().all(|place| {
            let is_it = |text: &str| text::on_one_line(text).contains(&place.text);
            match place.file {
                Some(_) => {
                    !key.is_assertion() || !conditions.assumed.iter().any(|it| is_it(it.text()))
                }
                None => checked.entry.ensure.iter().any(|it| is_it(it)),
            }
        });
        is_whole && is_asked && flags::covers(&self.flags, &Flags::new(), idle)
    }
}

fn save(destination: Destination, mut findings: Vec<Accepted>) -> Result<()> {
    findings.sort_by(|a, b| (&a.key.places, a).cmp(&(&b.key.places, b)));
    let text = serde_json::to_string_pretty(&Stored { version: VERSION, findings });
    destination.save(&(text.expect("a baseline is plain data") + "\n"))
}
