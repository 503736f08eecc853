//! The primitives by which a program makes terms, looks into them and asks about them itself.

use casuist_core::ir::{Kinds, PointId, SolverAided, Tag};
use casuist_smt::{Assignment, Node, Query, SYMBOL, Sort, Term};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Machine;
use crate::choice::{Halt, refuse};
use crate::heap::Cell;
use crate::union::{spine, term_of, value_of};
use crate::{State, Value};

/// Values for symbols, and for unknown functions their tables: see [`SolverAided::Solve`].
#[derive(Default)]
struct Substitution {
    replaced: FxHashMap<Term, Term>,
    tables: FxHashMap<Term, Vec<Vec<Term>>>,
    cells: FxHashMap<u32, u32>,
}

fn symbol(name: &str) -> Value {
    Value::Text(Kinds::SYMBOL, name.into())
}

fn sort_of(value: &Value) -> Option<Sort> {
    Some(match value {
        Value::Text(_, name) if &**name == "boolean" => Sort::Bool,
        Value::Text(_, name) if &**name == "integer" => Sort::Integer,
        Value::Text(..) => Sort::Real,
        Value::Number(width) => Sort::Bits(width.known()?.to_i64()?.try_into().ok()?),
        list => Sort::Function(spine(list).0.into_iter().map(sort_of).collect::<Option<_>>()?),
    })
}

impl Machine<'_> {
    fn list_of(&self, elements: Vec<Value>) -> Value {
        Value::chain(elements.into_iter(), self.units[0].clone(), 0)
    }

    fn pair(first: Value, rest: Value) -> Value {
        Value::data(Tag::PAIR, 0, [first, rest].into())
    }

    fn term(&self, term: Term) -> Value {
        value_of(&self.cx.terms, term)
    }

    pub(super) fn solver_aided(
        &mut self,
        state: &mut State,
        point: PointId,
        operation: SolverAided,
        operands: &[Value],
    ) -> Result<Value, Halt> {
        use SolverAided as L;
        let void = self.units[1].clone();
        Ok(match (operation, operands) {
            (L::Symbol, [Value::Text(_, name), sort]) => {
                let Some(sort) = sort_of(sort) else {
                    return refuse("a type that the solver knows is needed here");
                };
                let term = self.cx.terms.symbol(name.clone(), sort);
                self.term(term)
            }
            (L::Operate, [Value::Text(_, name), list]) => {
                let operands: Vec<Value> = spine(list).0.into_iter().cloned().collect();
                let term = match &**name {
                    "and" => {
                        let parts: Vec<Term> =
                            operands.iter().map(|it| self.truth_of(it)).collect();
                        self.cx.terms.all(&parts)
                    }
                    _ => self.operate(name, &operands)?,
                };
                self.term(term)
            }
            (L::SortOf, [value]) => match term_of(&mut self.cx.terms, value) {
                Some(term) => self.sort_value(&self.cx.terms.sort(term)),
                None => Value::Bool(Term::FALSE),
            },
            (L::Parts, [value]) => self.parts_of(value),
            (L::Alike, [a, b]) => Value::Bool(self.alike(state, a, b, false)),
            (L::SameTerm, [a, b]) => Value::Bool(a.is_same(b).into()),
            (L::Members, [Value::Union(members)]) => {
                let possible =
                    members.iter().filter(|(guard, _)| !self.is_ruled_out(state, *guard));
                let pairs = possible
                    .map(|(guard, it)| Self::pair(Value::Bool(*guard), it.clone()))
                    .collect();
                self.list_of(pairs)
            }
            (L::Members, [_]) => Value::Bool(Term::FALSE),
            (L::Guard, []) => Value::Bool(state.guard()),
            (L::Require(is_assumed), [condition]) => {
                let condition = self.truth_of(condition);
                self.require(state, condition, is_assumed);
                Value::Bool((!self.is_ruled_out(state, condition)).into())
            }
            (L::Conditions, []) => {
                let [assumed, asserted] = state.conditions().map(Value::Bool);
                Self::pair(assumed, asserted)
            }
            (L::SetConditions, [assumed, asserted]) => {
                state.verification = Some([self.truth_of(assumed), self.truth_of(asserted)]);
                void
            }
            (L::ForceCell, [Value::Cell(cell), value]) => {
                let is_guarded = state.joins().next().is_some_and(|join| *cell < join.cells);
                if let Cell::Holds(held, ..) = state.heap.cells.get_mut(*cell) {
                    *held = value.clone();
                }
                Value::Bool(is_guarded.into())
            }
            (L::Warn, [Value::Text(_, message)]) => {
                self.warn(state, point, message);
                void
            }
            (L::Symbols, [value]) => self.symbols_in(state, value),
            (L::Evaluate, [value, model]) => {
                let mut substitution = self.substitution(model);
                self.evaluate(state, value, &mut substitution)
            }
            (L::Solve, _) => return Err(Halt::Control),
            _ => return refuse("an operation is given operands of the wrong kind"),
        })
    }

    fn sort_value(&self, sort: &Sort) -> Value {
        match sort {
            Sort::Bool => symbol("boolean"),
            Sort::Integer => symbol("integer"),
            Sort::Real => symbol("real"),
            Sort::Bits(width) => Value::Number(i64::from(*width).into()),
            Sort::Function(sorts) => {
                self.list_of(sorts.iter().map(|it| self.sort_value(it)).collect())
            }
        }
    }

    fn parts_of(&mut self, value: &Value) -> Value {
        let Some(term) = term_of(&mut self.cx.terms, value) else {
            return Value::Bool(Term::FALSE);
        };
        let (operator, parts): (&str, Vec<Value>) = match self.cx.terms.node(term) {
            Node::All(parts) if term.is_negated() => {
                ("or", parts.iter().map(|&it| Value::Bool(!it)).collect())
            }
            Node::All(parts) => ("and", parts.iter().map(|&it| Value::Bool(it)).collect()),
            Node::Theory(_) if term.is_negated() => ("not", vec![Value::Bool(!term)]),
            Node::Theory(it) => {
                let name = it.name.iter().map(|name| Value::string(name));
                (it.operator, name.chain(it.operands.iter().map(|&it| self.term(it))).collect())
            }
            _ => return Value::Bool(Term::FALSE),
        };
        Self::pair(symbol(operator), self.list_of(parts))
    }

    /// In the order in which they are first met.
    fn symbols_in(&mut self, state: &State, value: &Value) -> Value {
        let (mut values, mut seen_parts, mut seen) =
            (vec![value.clone()], FxHashSet::default(), FxHashSet::default());
        let mut found = Vec::new();
        while let Some(value) = values.pop() {
            match &value {
                Value::Data(data) if seen_parts.insert(std::rc::Rc::as_ptr(data) as usize) => {
                    values.extend(data.fields.iter().rev().cloned())
                }
                Value::Cell(cell) if seen_parts.insert(*cell as usize) => {
                    values.push(state.heap.held(*cell))
                }
                Value::Union(members) => values.extend(
                    members.iter().rev().flat_map(|(guard, it)| [it.clone(), Value::Bool(*guard)]),
                ),
                _ => {
                    let Some(term) = term_of(&mut self.cx.terms, &value)
                        .map(Term::positive)
                        .filter(|it| seen.insert(*it))
                    else {
                        continue;
                    };
                    match self.cx.terms.application(term).is_some_and(|it| it.operator == SYMBOL) {
                        true => found.push(self.term(term)),
                        false => values.extend(
                            self.cx
                                .terms
                                .node(term)
                                .operands()
                                .iter()
                                .rev()
                                .map(|&it| self.term(it)),
                        ),
                    }
                }
            }
        }
        self.list_of(found)
    }

    fn substitution(&mut self, model: &Value) -> Substitution {
        let (mut substitution, terms) = (Substitution::default(), &mut self.cx.terms);
        for entry in spine(model).0 {
            let Value::Data(entry) = entry else { continue };
            let Some(key) = term_of(terms, &entry.fields[0]) else { continue };
            match term_of(terms, &entry.fields[1]) {
                Some(value) => _ = substitution.replaced.insert(key, value),
                None => {
                    let row = |row: &Value| {
                        spine(row).0.into_iter().filter_map(|it| term_of(terms, it)).collect()
                    };
                    substitution
                        .tables
                        .insert(key, spine(&entry.fields[1]).0.into_iter().map(row).collect());
                }
            }
        }
        substitution
    }

    fn evaluate_term(&mut self, term: Term, substitution: &mut Substitution) -> Term {
        let (terms, Substitution { replaced, tables, .. }) = (&mut self.cx.terms, substitution);
        let calls = if tables.is_empty() {
            Vec::new()
        } else {
            terms.cone(&[term], |it| replaced.contains_key(&it))
        };
        for call in calls {
            let Some(application) =
                terms.application(call).filter(|it| it.operator == "app").cloned()
            else {
                continue;
            };
            let Some(rows) = tables.get(&application.operands[0]) else { continue };
            let arguments: Vec<Term> = application.operands[1..]
                .iter()
                .map(|&it| terms.substitute(it, replaced))
                .collect();
            let results = rows.iter().rev().filter_map(|row| row.split_last());
            let chosen = results.fold(None, |rest: Option<Term>, (&result, key)| {
                let same: Vec<Term> = key
                    .iter()
                    .zip(&arguments)
                    .filter_map(|(&a, &b)| terms.operate("=", &[a, b]).ok())
                    .collect();
                let is_row = terms.all(&same);
                terms.operate("ite", &[is_row, result, rest.unwrap_or(result)]).ok()
            });
            replaced.extend(chosen.map(|chosen| (call, chosen)));
        }
        terms.substitute(term, replaced)
    }

    /// Containers are copied.
    fn evaluate(
        &mut self,
        state: &mut State,
        value: &Value,
        substitution: &mut Substitution,
    ) -> Value {
        match value {
            Value::Data(data) if data.tag == Tag::PAIR => {
                let (elements, end) = spine(value);
                let elements: Vec<Value> =
                    elements.into_iter().map(|it| self.evaluate(state, it, substitution)).collect();
                Value::chain(elements.into_iter(), self.evaluate(state, end, substitution), 0)
            }
            Value::Data(data) if self.program[data.tag].is_transparent => Value::data(
                data.tag,
                0,
                data.fields.iter().map(|it| self.evaluate(state, it, substitution)).collect(),
            ),
            Value::Cell(cell) => {
                Value::Cell(substitution.cells.get(cell).copied().unwrap_or_else(|| {
                    let copy = state.heap.cells.push(state.heap.cells.get(*cell).clone());
                    substitution.cells.insert(*cell, copy);
                    let held = self.evaluate(state, &state.heap.held(*cell), substitution);
                    state.write(copy, held);
                    copy
                }))
            }
            Value::Union(members) => {
                let mut left = Vec::new();
                for (guard, member) in members.iter() {
                    let guard = self.evaluate_term(*guard, substitution);
                    if guard != Term::FALSE {
                        left.push((guard, self.evaluate(state, member, substitution)));
                    }
                }
                match self.uniter().gather(left) {
                    Value::Nothing => value.clone(),
                    gathered => gathered,
                }
            }
            Value::Bool(term) | Value::Number(crate::Scalar::Term(term)) | Value::Term(term) => {
                let term = self.evaluate_term(*term, substitution);
                self.term(term)
            }
            other => other.clone(),
        }
    }

    pub(super) fn query(&mut self, operands: &[Value]) -> Query {
        let [constraints, objectives, width, logic] = operands else { return Query::default() };
        let mut query = Query::default();
        query.constraints.extend(spine(constraints).0.into_iter().map(|it| self.truth_of(it)));
        for objective in spine(objectives).0 {
            let (parts, term) = spine(objective);
            let is_large = matches!(parts.first(), Some(Value::Bool(Term::TRUE)));
            query.objectives.extend(term_of(&mut self.cx.terms, term).map(|term| (term, is_large)));
        }
        query.width = if let Some(Sort::Bits(width)) = sort_of(width) { Some(width) } else { None };
        query.logic =
            if let Value::Text(_, logic) = logic { Some(logic.to_string()) } else { None };
        query
    }

    /// Answers a [`crate::Request::Solve`]. `None` if the solver could not tell.
    pub fn give_solution(&mut self, state: &mut State, solution: Option<Option<Assignment>>) {
        let value = match solution {
            None => symbol("unknown"),
            Some(None) => symbol("unsat"),
            Some(Some(Assignment { symbols, mut calls })) => {
                let mut entries: Vec<Value> = symbols
                    .iter()
                    .map(|&(name, value)| Self::pair(self.term(name), self.term(value)))
                    .collect();
                calls.sort_by_key(|call| call[0]);
                for calls in calls.chunk_by(|a, b| a[0] == b[0]) {
                    let row = |call: &Vec<Term>| {
                        self.list_of(call[1..].iter().map(|&it| self.term(it)).collect())
                    };
                    entries.push(Self::pair(
                        self.term(calls[0][0]),
                        self.list_of(calls.iter().map(row).collect()),
                    ));
                }
                self.list_of(entries)
            }
        };
        self.give_result(state, value);
    }
}
