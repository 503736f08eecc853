//! The values of a dynamic run as data, with something chosen for each unknown that is left.

use std::rc::Rc;

use casuist_core::ir::{Kinds, Origin, Program, Tag};
use casuist_core::{Datum, DynamicDatum, Number};
use rustc_hash::FxHashMap;

use crate::heap::Cell;
use crate::{Decoder, Heap, Knowledge, Open, Scalar, Value};

/// What lies deeper, or in a cycle, is only named.
const MAX_DEPTH: usize = 20_000;
const MAX_PARTS: usize = 5_000_000;

pub struct Reifier<'a> {
    program: &'a Program,
    heap: &'a Heap,
    decoder: Decoder<'a>,
    /// Whether instances that are not freely made are given by identity, as a witness needs them.
    by_reference: bool,
    chosen: FxHashMap<u32, Datum>,
    open_cells: Vec<u32>,
    parts: usize,
    /// The unknown numbers and booleans met so far, which the model gave their values.
    pub scalars: Vec<Value>,
    /// Whether something was chosen that matters, and for which another choice might do.
    pub has_chosen: bool,
}

impl<'a> Reifier<'a> {
    pub fn new(
        program: &'a Program,
        heap: &'a Heap,
        decoder: Decoder<'a>,
        by_reference: bool,
    ) -> Reifier<'a> {
        let (chosen, open_cells, parts, scalars, has_chosen) = Default::default();
        Reifier {
            program,
            heap,
            decoder,
            by_reference,
            chosen,
            open_cells,
            parts,
            scalars,
            has_chosen,
        }
    }

    pub fn data(&mut self, values: &[Value]) -> Vec<Datum> {
        values.iter().map(|value| self.datum(value, 0)).collect()
    }

    fn datum(&mut self, value: &Value, depth: usize) -> Datum {
        let reference = |address: usize| Datum::Dynamic(DynamicDatum::Reference(address));
        self.parts += 1;
        match self.heap.resolve(value) {
            Value::Bool(term) if term.as_bool().is_some() => {}
            scalar @ (Value::Bool(_) | Value::Number(Scalar::Term(_))) => {
                self.scalars.push(scalar.clone());
            }
            Value::Complex(_) | Value::FloatTerm(_) => self.has_chosen = true,
            Value::Data(data) if self.program[data.tag].is_callable => self.has_chosen = true,
            _ => {}
        }
        match self.heap.resolve(value) {
            Value::Record(fields) => Datum::Record(self.data(fields)),
            Value::Data(data) => {
                let is_made = self.by_reference && self.program[data.tag].origin != Origin::Free;
                if is_made || depth > MAX_DEPTH || self.parts > MAX_PARTS {
                    return reference(Rc::as_ptr(data) as usize);
                }
                Datum::data(
                    data.tag,
                    data.fields.iter().map(|it| self.datum(it, depth + 1)).collect(),
                )
            }
            Value::Closure(function, captures) if self.by_reference => reference(
                captures.as_ref().map_or(0, |it| Rc::as_ptr(it) as usize)
                    ^ (function.0 as usize) << 48,
            ),
            Value::Cell(cell) => match self.heap.cells.get(*cell) {
                Cell::Holds(held, ..) if !self.open_cells.contains(cell) => {
                    self.open_cells.push(*cell);
                    let held = self.datum(held, depth + 1);
                    self.open_cells.pop();
                    held
                }
                _ => reference(*cell as usize),
            },
            Value::Map(map) => {
                Datum::List(map.elements().iter().map(|it| self.datum(it, depth + 1)).collect())
            }
            Value::Unknown(id) => self.chosen_for(*id),
            other => self.decoder.datum(other),
        }
    }

    fn chosen_for(&mut self, id: u32) -> Datum {
        if let Some(chosen) = self.chosen.get(&id) {
            return chosen.clone();
        }
        let open = match self.heap.unknowns.get(id) {
            Knowledge::Open(open) => open.clone(),
            _ => Open::of(Kinds::ANY),
        };
        let rivals = self.rivals(id);
        let samples: Vec<Datum> =
            (0..rivals.len() as u32 + 2).map(|nth| self.sample(&open, nth)).collect();
        let unused = samples.iter().find(|sample| !rivals.contains(sample));
        let mut chosen = unused.unwrap_or(&samples[0]).clone();
        if open == Open::of(Kinds::ANY) && rivals.is_empty() && !self.is_kept_apart(id) {
            chosen = Datum::Dynamic(DynamicDatum::Free(id, Box::new(chosen)));
        } else {
            self.has_chosen = true;
        }
        self.chosen.insert(id, chosen.clone());
        chosen
    }

    /// The leaves of both sides of each difference that an unknown has a part in.
    fn leaves_near(&self, id: u32) -> Vec<&'a Value> {
        let (heap, mut near) = (self.heap, Vec::new());
        for (a, b) in heap.differences() {
            let (mut pending, mut leaves) = (vec![a, b], Vec::new());
            while let Some(value) = pending.pop() {
                match heap.resolve(value) {
                    Value::Data(data) if !data.fields.is_empty() => pending.extend(&data.fields),
                    leaf => leaves.push(leaf),
                }
            }
            if leaves.iter().any(|leaf| matches!(leaf, Value::Unknown(other) if *other == id)) {
                near.append(&mut leaves);
            }
        }
        near
    }

    fn is_kept_apart(&self, id: u32) -> bool {
        !self.leaves_near(id).is_empty()
    }

    /// Values that an unknown had better not take.
    fn rivals(&mut self, id: u32) -> Vec<Datum> {
        let leaves = self.leaves_near(id);
        let datum = |leaf: &Value| match leaf {
            Value::Unknown(other) => self.chosen.get(other).cloned(),
            Value::Cell(_) => None,
            leaf => Some(self.datum(leaf, 0)),
        };
        leaves.into_iter().filter_map(datum).collect()
    }

    /// One of many different values that an open unknown may be.
    fn sample(&mut self, open: &Open, nth: u32) -> Datum {
        let (n, has) = (i64::from(nth), |kinds| open.kinds.intersects(kinds));
        let measure =
            open.measure.map(|term| self.decoder.evaluator.number(self.decoder.terms, term));
        let measure = measure.and_then(|it| it.to_i64()).map(|it| it.clamp(0, 1 << 21) as u32);
        let letter = char::from(b'a' + (nth % 26) as u8);
        let word =
            |usual: u32| letter.to_string().repeat(measure.unwrap_or(usual + nth / 26) as usize);
        let complex = |parts| Datum::Dynamic(DynamicDatum::Complex(Box::new(parts)));
        match () {
            _ if has(Kinds::INTEGER) => Datum::integer(n),
            _ if has(Kinds::FALSE) && nth == 0 => Datum::Bool(false),
            _ if has(Kinds::SYMBOL) => Datum::text(Kinds::SYMBOL, &word(1)),
            _ if has(Kinds::STRING) => Datum::text(Kinds::STRING, &word(nth.min(1))),
            _ if has(Kinds::BOOLEAN) => Datum::Bool(has(Kinds::TRUE)),
            _ if has(Kinds::FRACTION) => Datum::Number(Number::fraction(2 * n + 1, 2)),
            _ if has(Kinds::CHARACTER) => Datum::text(
                Kinds::CHARACTER,
                &measure.and_then(char::from_u32).unwrap_or(letter).to_string(),
            ),
            _ if has(Kinds::KEYWORD) => Datum::text(Kinds::KEYWORD, &word(1)),
            _ if has(Kinds::EXACT_COMPLEX) => complex([n, 1].map(Datum::integer)),
            _ if has(Kinds::WHOLE_FLOAT) => Datum::float(f64::from(nth)),
            _ if has(Kinds::OTHER_FLOAT) => Datum::float(f64::from(nth) + 0.5),
            _ if has(Kinds::FLOAT_COMPLEX) => complex([f64::from(nth), 1.0].map(Datum::float)),
            _ if has(Kinds::FUNCTION) => Datum::Function,
            _ if !open.not_tags.contains(&Tag::NIL) && nth == 0 => {
                Datum::data(Tag::NIL, Vec::new())
            }
            _ if !open.not_tags.contains(&Tag::PAIR) => {
                Datum::data(Tag::PAIR, vec![Datum::integer(n); 2])
            }
            _ => Datum::data(Tag::VOID, Vec::new()),
        }
    }
}
