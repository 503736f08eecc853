//! The characters of unknown texts, from how they are joined and cut.
//!
//! A path knows only a text's length, and which texts are equal. A program notes besides that one
//! text lies within another, as `(within part whole offset)`. The model fixes each length and offset,
//! and so which positions hold one and the same character. A replay tells whether the result is right.

use casuist_core::ir::{Kinds, Tag};
use casuist_machine::{Heap, Knowledge, Scalar, Value};
use casuist_smt::Term;
use rustc_hash::FxHashMap;

const MAX_POSITIONS: usize = 1 << 16;
const FILLER: char = 'a';

/// Sets of positions that hold the same character.
#[derive(Default)]
struct Positions {
    parents: Vec<usize>,
    /// For the position that stands for a set.
    letters: Vec<Option<char>>,
    has_clash: bool,
    /// For each unknown text, its kind and its positions.
    texts: FxHashMap<u32, (Kinds, std::ops::Range<usize>)>,
}

impl Positions {
    fn root(&mut self, mut at: usize) -> usize {
        while self.parents[at] != at {
            self.parents[at] = self.parents[self.parents[at]];
            at = self.parents[at];
        }
        at
    }

    fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.root(a), self.root(b));
        self.parents[a] = b;
        self.has_clash |= self.letters[a].zip(self.letters[b]).is_some_and(|(a, b)| a != b);
        self.letters[b] = self.letters[b].or(self.letters[a]);
    }

    fn add(&mut self, letters: impl Iterator<Item = Option<char>>) -> std::ops::Range<usize> {
        let start = self.letters.len();
        self.letters.extend(letters.take(MAX_POSITIONS.saturating_sub(start)));
        self.parents.extend(start..self.letters.len());
        start..self.letters.len()
    }

    fn of(
        &mut self,
        text: &Value,
        heap: &Heap,
        value_of: &mut impl FnMut(Term) -> Option<usize>,
    ) -> Option<std::ops::Range<usize>> {
        let id = match heap.resolve(text) {
            Value::Text(_, text) => return Some(self.add(text.chars().map(Some))),
            Value::Unknown(id) => *id,
            _ => return None,
        };
        let Knowledge::Open(open) = heap.unknowns.get(id) else { return None };
        if !self.texts.contains_key(&id) {
            let measure = open.measure.and_then(value_of);
            let range = match open.kinds {
                Kinds::CHARACTER => {
                    self.add([measure.and_then(|it| char::from_u32(it as u32))].into_iter())
                }
                _ => self.add(std::iter::repeat_n(None, measure?)),
            };
            self.texts.insert(id, (open.kinds, range));
        }
        Some(self.texts[&id].1.clone())
    }
}

fn as_containment(note: &Value) -> Option<[&Value; 3]> {
    let mut rest = note;
    let mut next = || match rest {
        Value::Data(pair) if pair.tag == Tag::PAIR => {
            rest = &pair.fields[1];
            Some(&pair.fields[0])
        }
        _ => None,
    };
    let is_one = matches!(next()?, Value::Text(Kinds::SYMBOL, head) if &**head == "within");
    is_one.then(|| Some([next()?, next()?, next()?])).flatten()
}

pub(super) struct Spelling {
    pub other_notes: Vec<Value>,
    /// If any text has got its characters, a heap in which it has them.
    pub heap: Option<Heap>,
    /// Whether one position would have to hold two characters, so that the model will not do.
    pub has_clash: bool,
}

pub(super) fn spell(
    notes: &[Value],
    heap: &Heap,
    mut value_of: impl FnMut(Term) -> Option<usize>,
) -> Spelling {
    let mut positions = Positions::default();
    for [part, whole, offset] in notes.iter().filter_map(as_containment) {
        let offset = match heap.resolve(offset) {
            Value::Number(Scalar::Term(term)) => value_of(*term),
            Value::Number(known) => known.known().and_then(|it| it.to_i64()?.try_into().ok()),
            _ => None,
        };
        let [part, whole] = [part, whole].map(|text| positions.of(text, heap, &mut value_of));
        if let (Some(part), Some(whole), Some(offset)) = (part, whole, offset) {
            part.zip(whole.skip(offset)).for_each(|(a, b)| positions.join(a, b));
        }
    }
    let mut spelt: Option<Heap> = None;
    for (id, (kind, range)) in std::mem::take(&mut positions.texts) {
        let roots: Vec<usize> = range.map(|at| positions.root(at)).collect();
        if roots.iter().any(|&at| positions.letters[at].is_some()) {
            let text: String =
                roots.iter().map(|&at| positions.letters[at].unwrap_or(FILLER)).collect();
            *spelt.get_or_insert_with(|| heap.clone()).unknowns.get_mut(id) =
                Knowledge::Is(Value::Text(kind, text.into()));
        }
    }
    let other_notes = notes.iter().filter(|it| as_containment(it).is_none()).cloned().collect();
    Spelling { other_notes, heap: spelt, has_clash: positions.has_clash }
}
