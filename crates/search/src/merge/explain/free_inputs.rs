//! The inputs of an example that could take any value, the others staying as they are.

use casuist_core::{Datum, Shape};
use casuist_machine::ListBounds;
use casuist_smt::{Answer, Effort, Term};

use super::Example;
use super::addresses::Addresses;
use crate::Problem;
use crate::merge::{Encoding, Encodings, Subject};

/// Each round merges the program again, with more of its inputs fixed.
const MAX_ROUNDS: usize = 8;

impl Encodings<'_> {
    /// The indices of all inputs but those that are proved not to matter: whatever values they
    /// take together, of any size and whatever the preconditions say, `stays` holds.
    /// `suspects` are taken to matter.
    pub fn inputs_that_matter(
        &mut self,
        example: Example,
        mut suspects: Vec<usize>,
        stays: &dyn Fn(&mut Encoding) -> Term,
    ) -> Vec<usize> {
        let count = example.candidate.inputs.len();
        for _ in 0..MAX_ROUNDS {
            suspects.sort_unstable();
            suspects.dedup();
            if suspects.len() == count || self.subject.problem.must_stop() {
                break;
            }
            match self.further_suspects(example, &suspects, stays) {
                Ok(()) => return suspects,
                Err(further) if further.is_empty() => break,
                Err(further) => suspects.extend(further),
            }
        }
        (0..count).collect()
    }

    /// Succeeds if it is proved that there are none.
    fn further_suspects(
        &mut self,
        example: Example,
        suspects: &[usize],
        stays: &dyn Fn(&mut Encoding) -> Term,
    ) -> Result<(), Vec<usize>> {
        let Subject { problem, old } = self.subject;
        let (inputs, values) = (&problem.program.signature.inputs, &example.candidate.inputs);
        let free = || (0..values.len()).filter(|index| !suspects.contains(index));
        let start: Vec<Option<Datum>> = values.iter().cloned().map(Some).collect();
        let mut fixed = start.clone();
        let mut old_fixed: Vec<_> = example.old_inputs.iter().cloned().map(Some).collect();
        for index in free() {
            fixed[index] = None;
            if let Some(twin) = old.and_then(|(_, matching)| matching.old_input(index)) {
                old_fixed[twin] = None;
            }
        }
        let subject = Subject {
            problem: Problem { fixed: &fixed, start: &start, ..problem },
            old: old.map(|(old, matching)| (Problem { fixed: &old_fixed, ..old }, matching)),
        };
        // What a list or a function gives is named by no unknown of the input itself.
        let is_indirect = |part: &Shape| matches!(part, Shape::List(_) | Shape::Function(_));
        let indirect =
            || free().filter(|&index| inputs[index].shape.holds(&is_indirect)).collect::<Vec<_>>();
        let (mut encoding, _) =
            Encoding::unrestricted(&subject, ListBounds::default()).map_err(|_| indirect())?;

        let stays = stays(&mut encoding);
        let Encoding { prover, unknowns, .. } = &mut encoding;
        let given = unknowns.calls_as(&mut prover.cx, example.candidate);
        let mut own = prover.base().clone();
        unknowns.assign(&prover.cx.terms, &mut own, example.candidate);
        prover.effort = Effort::Low;
        let result = match prover.find_near(&[given, !stays], &own) {
            Answer::Impossible => Ok(()),
            answer => {
                let addresses = Addresses::new(&mut prover.cx.terms, inputs, &unknowns.inputs);
                let mut moved = prover.cx.terms.support(stays).to_vec();
                if let Answer::Possible(model) = answer {
                    let has_moved = |it| model.get(it) != own.get(it);
                    prover.evaluator.set_model(model.clone());
                    prover.holds(stays);
                    moved = prover.evaluator.unknowns_read().to_vec();
                    moved.retain(|&term| prover.cx.terms.as_unknown(term).is_some_and(has_moved));
                }
                let owners = moved.iter().filter_map(|&term| Some(addresses.get(term)?.input));
                let owners: Vec<usize> = owners.collect();
                Err(if owners.is_empty() { indirect() } else { owners })
            }
        };
        self.retire(encoding);
        result
    }
}
