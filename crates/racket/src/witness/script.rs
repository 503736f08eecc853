//! The notes of a search, sorted into what the client did where.

use std::collections::HashMap;

use casuist_core::{Datum, DynamicDatum};

use super::literals::spine;
use crate::stage::text_of;

/// The id of a call, or of one run of a client's function. The top of the client is 0.
pub type Id = usize;

pub struct Call<'n> {
    /// `None` for one that only makes a value, wherever that is needed.
    pub within: Option<Id>,
    pub callee: &'n Datum,
    /// The path of a first argument that the client was given.
    pub subject: Option<&'n Datum>,
    pub keywords: &'n Datum,
    pub arguments: &'n Datum,
    pub gives_several: bool,
}

#[derive(Default)]
pub struct Block<'n> {
    pub arguments: Vec<&'n Datum>,
    pub calls: Vec<Id>,
    pub ending: Option<Ending<'n>>,
}

#[derive(Clone, Copy)]
pub enum Ending<'n> {
    Results(&'n Datum),
    Raises(&'n Datum),
}

/// A value that has an identity.
pub enum Thing<'n> {
    /// `also` are the numbers of arguments that it takes beyond its arity.
    Function {
        arity: &'n Datum,
        also: Vec<usize>,
        takes_keywords: bool,
        runs: Vec<Id>,
    },
    /// An instance of a type of the client's own. Each property is `(path has-methods value)`.
    Derived {
        parent: Option<usize>,
        operands: &'n Datum,
        properties: &'n Datum,
    },
    Made {
        maker: &'n str,
        operands: &'n Datum,
    },
    At(&'n Datum),
}

#[derive(Default)]
pub struct Script<'n> {
    pub calls: HashMap<Id, Call<'n>>,
    pub blocks: HashMap<Id, Block<'n>>,
    pub things: HashMap<usize, Thing<'n>>,
    /// By their offsets in the given expression.
    pub holes: HashMap<usize, &'n Datum>,
    pub opaque: Vec<(usize, &'n Datum)>,
}

pub fn index(datum: &Datum) -> Option<usize> {
    let Datum::Number(number) = datum else { return None };
    number.to_i64()?.try_into().ok()
}

pub fn identity(datum: &Datum) -> Option<usize> {
    if let Datum::Dynamic(DynamicDatum::Reference(address)) = datum { Some(*address) } else { None }
}

impl<'n> Script<'n> {
    pub fn read(notes: &'n [Datum]) -> Option<Script<'n>> {
        let mut script = Script::default();
        script.blocks.insert(0, Block::default());
        notes.iter().try_for_each(|note| script.add(&spine(note).0))?;
        Some(script)
    }

    fn add(&mut self, note: &[&'n Datum]) -> Option<()> {
        let is_true = |datum: &Datum| *datum != Datum::Bool(false);
        match (text_of(note.first()?), &note[1..]) {
            ("call", &[id, within, callee, subject, keywords, arguments]) => {
                let (id, within, subject) =
                    (index(id)?, index(within), Some(subject).filter(|it| is_true(it)));
                if let Some(within) = within {
                    self.blocks.get_mut(&within)?.calls.push(id);
                }
                self.calls.insert(
                    id,
                    Call { within, callee, subject, keywords, arguments, gives_several: false },
                );
            }
            ("return", &[id, several]) => {
                self.calls.get_mut(&index(id)?)?.gives_several = is_true(several)
            }
            ("function", &[function, arity, keywords]) => {
                let thing = Thing::Function {
                    arity,
                    also: Vec::new(),
                    takes_keywords: is_true(keywords),
                    runs: Vec::new(),
                };
                self.things.insert(identity(function)?, thing);
            }
            ("takes", &[function, count]) => {
                if let Thing::Function { also, .. } = self.things.get_mut(&identity(function)?)? {
                    also.push(index(count)?);
                }
            }
            ("derived", &[value, parent, operands, properties]) => {
                let thing = Thing::Derived { parent: index(parent), operands, properties };
                self.things.insert(identity(value)?, thing);
            }
            ("enter", &[id, function, arguments]) => {
                let Thing::Function { runs, .. } = self.things.get_mut(&identity(function)?)?
                else {
                    return None;
                };
                runs.push(index(id)?);
                self.blocks.insert(
                    index(id)?,
                    Block { arguments: spine(arguments).0, ..Block::default() },
                );
            }
            ("leave", &[id, results]) => {
                self.blocks.get_mut(&index(id)?)?.ending = Some(Ending::Results(results))
            }
            ("raise", &[id, value]) => {
                self.blocks.get_mut(&index(id)?)?.ending = Some(Ending::Raises(value))
            }
            ("made", &[value, maker, operands]) => {
                self.things
                    .insert(identity(value)?, Thing::Made { maker: text_of(maker), operands });
            }
            ("known", &[value, path]) => {
                if let Some(identity) = identity(value) {
                    self.things.entry(identity).or_insert(Thing::At(path));
                }
            }
            ("hole", &[offset, value]) => _ = self.holes.entry(index(offset)?).or_insert(value),
            ("postponed", _) => {}
            ("opaque", &[export, value]) => self.opaque.push((index(export)?, value)),
            _ => return None,
        }
        Some(())
    }
}
