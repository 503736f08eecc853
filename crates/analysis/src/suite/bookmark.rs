//! Where a suite of paths stands, as plain data from which it can go on in another process.

use std::collections::BTreeMap;
use std::sync::Arc;

use casuist_core::{Number, SourceId, Span};
use casuist_search::concolic::{Frontier, Subtree};
use casuist_smt::Model;
use serde::{Deserialize, Serialize};

/// It means something only to the same Casuist, asked the same of the same program.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Bookmark {
    /// How many cases come before it.
    pub cases: u64,
    /// The goals that they cover.
    pub(super) covered: Vec<usize>,
    /// Each as `index=value`, for the unknowns that do not have their usual value.
    models: Vec<String>,
    subtrees: Vec<StoredSubtree>,
    put_off: Vec<StoredSubtree>,
    /// A source, a start, an end and a reason.
    open: Vec<(u32, u32, u32, String)>,
    bounded_lists: BTreeMap<String, u32>,
}

/// A [`Subtree`], with its model by index.
type StoredSubtree = (Option<usize>, u32, bool);

impl Bookmark {
    pub(super) fn new(frontier: &Frontier, cases: u64, covered: Vec<usize>) -> Bookmark {
        let (mut models, mut last) = (Vec::new(), None);
        let [subtrees, put_off] = [&frontier.subtrees, &frontier.put_off].map(|subtrees| {
            let mut places = Vec::with_capacity(subtrees.len());
            for Subtree { model, depth, turns_off } in subtrees {
                // The decisions that were put off along one path come together, and share a model.
                if let Some(model) = model.as_ref().filter(|&model| last != Some(model)) {
                    models.push(write_model(model));
                    last = Some(model);
                }
                places.push((model.as_ref().map(|_| models.len() - 1), *depth, *turns_off));
            }
            places
        });
        let open = frontier.doubts.open().iter().map(|limit| {
            (limit.span.source.0, limit.span.start, limit.span.end, limit.reason.clone())
        });
        let (open, bounded_lists) = (open.collect(), frontier.doubts.bounded_lists().clone());
        Bookmark { cases, covered, models, subtrees, put_off, open, bounded_lists }
    }

    /// `None` if it is damaged.
    pub(super) fn frontier(&self) -> Option<Frontier> {
        let models = self.models.iter().map(|text| read_model(text).map(Arc::new));
        let models: Vec<Arc<Model>> = models.collect::<Option<_>>()?;
        let subtree = |&(model, depth, turns_off): &StoredSubtree| {
            let model = model.map_or(Some(None), |index| models.get(index).cloned().map(Some))?;
            Some(Subtree { model, depth, turns_off })
        };
        let mut frontier = Frontier {
            subtrees: self.subtrees.iter().map(subtree).collect::<Option<_>>()?,
            put_off: self.put_off.iter().map(subtree).collect::<Option<_>>()?,
            ..Frontier::default()
        };
        for &(source, start, end, ref reason) in &self.open {
            frontier.doubts.leave_open(Span { source: SourceId(source), start, end }, reason);
        }
        frontier.doubts.bound(&self.bounded_lists);
        Some(frontier)
    }
}

fn write_model(model: &Model) -> String {
    model.unusual().iter().map(|(index, value)| format!("{index}={value} ")).collect()
}

fn read_model(text: &str) -> Option<Model> {
    let values = text.split_whitespace().map(|word| {
        let (index, value) = word.split_once('=')?;
        Some((index.parse().ok()?, Number::parse(value)?))
    });
    values.collect::<Option<_>>().map(Model::with_unusual)
}
