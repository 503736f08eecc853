//! Lists by their hash codes, from which a library builds its tables. Copies share their parts.

use std::hash::{BuildHasherDefault, Hash, Hasher};

use archery::RcK;
use casuist_core::ir::{Program, Tag};
use rpds::HashTrieMap;
use rustc_hash::FxHasher;
use smallvec::{SmallVec, smallvec};

use crate::Value;

/// A hash code reads no more of a value, as in Racket.
const MOST_HASHED_PARTS: usize = 128;

#[derive(Clone, Debug)]
pub struct Map {
    /// Each list, with its place in the order.
    lists: HashTrieMap<i64, (u64, Value), RcK, BuildHasherDefault<FxHasher>>,
    codes_set: u64,
    pub(crate) count: usize,
}

fn elements(mut list: &Value) -> impl Iterator<Item = &Value> {
    std::iter::from_fn(move || match list {
        Value::Data(pair) if pair.tag == Tag::PAIR => {
            list = &pair.fields[1];
            Some(&pair.fields[0])
        }
        _ => None,
    })
}

impl Default for Map {
    fn default() -> Map {
        Map {
            lists: HashTrieMap::new_with_hasher_and_degree_and_ptr_kind(Default::default(), 32),
            codes_set: 0,
            count: 0,
        }
    }
}

impl Map {
    pub(crate) fn get(&self, code: i64) -> Option<&Value> {
        self.lists.get(&code).map(|(_, list)| list)
    }

    pub(crate) fn set(&mut self, code: i64, list: Value) {
        let old = self.lists.get(&code).map(|(place, list)| (*place, elements(list).count()));
        let ((place, before), after) =
            (old.unwrap_or((self.codes_set, 0)), elements(&list).count());
        (self.count, self.codes_set) = (self.count + after - before, self.codes_set + 1);
        match after {
            0 => _ = self.lists.remove_mut(&code),
            _ => self.lists.insert_mut(code, (place, list)),
        }
    }

    /// The list for each code.
    pub fn lists(&self) -> impl Iterator<Item = &Value> {
        self.lists.values().map(|(_, list)| list)
    }

    pub(crate) fn elements(&self) -> Vec<Value> {
        let mut lists: Vec<_> = self.lists.values().collect();
        lists.sort_unstable_by_key(|(place, _)| *place);
        lists.into_iter().flat_map(|(_, list)| elements(list)).cloned().collect()
    }
}

/// See [`casuist_core::ir::Dynamic::HashCode`].
pub(crate) fn hash_code(program: &Program, value: &Value, depth: i64) -> i64 {
    let (mut hasher, mut pending): (_, SmallVec<[&Value; 8]>) =
        (FxHasher::default(), smallvec![value]);
    for _ in 0..MOST_HASHED_PARTS {
        match pending.pop() {
            None => break,
            Some(Value::Bool(truth)) => truth.hash(&mut hasher),
            Some(Value::Number(scalar)) => scalar.known().hash(&mut hasher),
            Some(Value::Float(float)) if !float.is_nan() => float.to_bits().hash(&mut hasher),
            Some(Value::Text(_, text)) => text.hash(&mut hasher),
            Some(Value::Cell(cell)) if depth == 2 => cell.hash(&mut hasher),
            Some(Value::Data(data))
                if data.tag == Tag::PAIR
                    || depth == 2
                    || (depth == 1 && program[data.tag].is_users) =>
            {
                data.tag.hash(&mut hasher);
                pending.extend(data.fields.iter().take(MOST_HASHED_PARTS).rev());
            }
            Some(_) => {}
        }
    }
    hasher.finish() as i64
}
