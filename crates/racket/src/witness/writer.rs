//! A script as one expression. It is written twice: the first time only finds what is used where.

use std::collections::{BTreeSet, HashMap};

use casuist_core::ir::{Program, Tag};
use casuist_core::{Datum, DynamicDatum};

use super::literals::{literal, spine, symbol, written};
use super::names::Names;
use super::script::{Ending, Id, Script, Thing, identity, index};
use crate::expand::{HOLE, Making};
use crate::stage::{Staging, text_of};

/// How a function that did different things in its runs tells them apart.
#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    AsFirst,
    AsLast,
    ByArgument,
    ByCount,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key {
    Result(Id),
    Argument(Id, usize),
    Thing(usize),
}

pub struct Writer<'a> {
    staging: &'a Staging,
    program: &'a Program,
    script: &'a Script<'a>,
    style: Style,
    within: Option<usize>,
    names: Names<'a>,
    /// From the first writing: the block of each use.
    known_uses: Option<HashMap<Key, Vec<Id>>>,
    uses: HashMap<Key, Vec<Id>>,
    variables: HashMap<Key, String>,
    /// The forms at the top, so far.
    top: Vec<String>,
    /// A call that is written within the next one.
    held: Option<(Id, String)>,
    block: Id,
}

fn form(head: &str, operands: impl IntoIterator<Item = String>) -> String {
    format!("({})", std::iter::once(head.to_owned()).chain(operands).collect::<Vec<_>>().join(" "))
}

impl<'a> Writer<'a> {
    pub fn new(
        staging: &'a Staging,
        program: &'a Program,
        script: &'a Script,
        style: Style,
        within: Option<usize>,
    ) -> Writer<'a> {
        let (known_uses, uses, variables, top, held) = Default::default();
        let names = Names::new(staging, within);
        Writer {
            staging,
            program,
            script,
            style,
            within,
            names,
            known_uses,
            uses,
            variables,
            top,
            held,
            block: 0,
        }
    }

    pub fn client(self, given: Option<&str>) -> Option<String> {
        self.twice(|this| {
            let calls = &this.script.blocks[&0].calls;
            for (at, &call) in calls.iter().enumerate() {
                let statement = this.statement(call, calls.get(at + 1).copied())?;
                this.top.extend(statement);
            }
            match (given, this.staging.client.entry) {
                (Some(given), _) => this.filled(given).map(|text| this.top.push(text)),
                (None, Some(entry)) if calls.is_empty() => {
                    this.names.export(entry).map(|name| this.top.push(name))
                }
                _ => Some(()),
            }
        })
    }

    pub fn alone(self, value: &Datum) -> Option<String> {
        self.twice(|this| this.value(value).map(|text| this.top.push(text)))
    }

    fn twice(mut self, write: impl Fn(&mut Self) -> Option<()>) -> Option<String> {
        write(&mut self)?;
        let mut this =
            Writer::new(self.staging, self.program, self.script, self.style, self.within);
        this.known_uses = Some(self.uses);
        write(&mut this)?;
        let mut forms: Vec<String> =
            this.names.requirements().into_iter().chain(this.top).collect();
        Some(if forms.len() > 1 { form("let ()", forms) } else { forms.pop().unwrap_or_default() })
    }

    fn filled(&mut self, given: &str) -> Option<String> {
        let (mut text, mut done) = (String::new(), 0);
        for (offset, _) in given.match_indices(HOLE) {
            let value =
                self.script.holes.get(&offset).map_or(Some("0".into()), |it| self.value(it))?;
            text += &(given[done..offset].to_owned() + &value);
            done = offset + HOLE.len();
        }
        Some(text + &given[done..])
    }

    fn racket(&mut self, name: &str, operands: impl IntoIterator<Item = String>) -> String {
        form(&self.names.racket(name), operands)
    }

    /// The blocks that use something; while that is not known, as if two did.
    fn users(&self, key: Key) -> &[Id] {
        match &self.known_uses {
            Some(uses) => uses.get(&key).map_or(&[], Vec::as_slice),
            None => &[0, 0],
        }
    }

    fn variable(&mut self, key: Key) -> String {
        let name = self.names.variable(&format!("v{}", self.variables.len() + 1));
        self.variables.entry(key).or_insert(name).clone()
    }

    /// Whether it is made in a function, and used in another run of one.
    fn escapes(&self, key: Key, home: Id) -> bool {
        home != 0 && self.known_uses.is_some() && self.users(key).iter().any(|&user| user != home)
    }

    fn saving(&mut self, key: Key, value: String) -> String {
        let name = self.variable(key);
        self.top.insert(0, format!("(define {name} #f)"));
        format!("(set! {name} {value})")
    }

    /// Nothing, if the call is held for the next.
    fn statement(&mut self, id: Id, next: Option<Id>) -> Option<Option<String>> {
        let (call, key) = (self.call(id)?, Key::Result(id));
        let starts_next = next.is_some_and(|next| {
            let next = &self.script.calls[&next];
            root_of(next.subject.unwrap_or(next.callee)) == Some(id)
        });
        Some(match self.users(key) {
            [] => Some(call),
            [_] if starts_next => {
                self.held = Some((id, call));
                None
            }
            _ if self.escapes(key, self.block) => Some(self.saving(key, call)),
            _ => Some(format!("(define {} {call})", self.variable(key))),
        })
    }

    fn call(&mut self, id: Id) -> Option<String> {
        let call = self.script.calls.get(&id)?;
        let (callee, mut operands) = (self.path(call.callee)?, Vec::new());
        if let Some(subject) = call.subject {
            operands.push(self.path(subject)?);
        }
        operands.extend(self.values(call.arguments)?);
        for entry in spine(call.keywords).0 {
            let Datum::Dynamic(DynamicDatum::Data(_, parts)) = entry else { return None };
            operands.extend([written(&parts[0])?, self.value(&parts[1])?]);
        }
        let text = form(&callee, operands);
        Some(match call.gives_several && !self.users(Key::Result(id)).is_empty() {
            true => {
                let list = self.names.racket("list");
                self.racket("call-with-values", [format!("(λ () {text})"), list])
            }
            false => text,
        })
    }

    fn path(&mut self, path: &Datum) -> Option<String> {
        let (items, name) = spine(path);
        let Some((head, operands)) = items.split_first() else {
            return Some(self.names.racket(text_of(name?)));
        };
        match (text_of(head), operands) {
            ("export", [export]) => self.names.export(index(export)?),
            ("made", [value]) => self.value(value),
            ("result", [id]) => {
                let id = index(id)?;
                if self.script.calls.get(&id)?.within.is_none() {
                    return self.floating(Key::Result(id), |this| this.call(id));
                }
                self.uses.entry(Key::Result(id)).or_default().push(self.block);
                let held = self.held.take_if(|(held, _)| *held == id);
                Some(held.map_or_else(|| self.variable(Key::Result(id)), |(_, call)| call))
            }
            ("argument", [id, at]) => {
                let (id, at) = (index(id)?, index(at)?);
                self.uses.entry(Key::Argument(id, at)).or_default().push(self.block);
                Some(if id == self.block {
                    self.parameter(at)
                } else {
                    self.variable(Key::Argument(id, at))
                })
            }
            (name, [inner]) => self.path(inner).map(|inner| self.racket(name, [inner])),
            _ => None,
        }
    }

    /// Written where it is used, or if that is in several places, at the top.
    fn floating(
        &mut self,
        key: Key,
        write: impl FnOnce(&mut Self) -> Option<String>,
    ) -> Option<String> {
        self.uses.entry(key).or_default().push(self.block);
        if self.users(key).len() == 1 {
            return write(self);
        }
        let is_new = !self.variables.contains_key(&key);
        let name = self.variable(key);
        if is_new {
            // The first writing takes it to be used once, where it stands.
            let home = if self.known_uses.is_some() { 0 } else { self.block };
            let outer = std::mem::replace(&mut self.block, home);
            let value = write(self)?;
            self.block = outer;
            self.top.push(format!("(define {name} {value})"));
        }
        Some(name)
    }

    fn values(&mut self, list: &Datum) -> Option<Vec<String>> {
        spine(list).0.into_iter().map(|item| self.value(item)).collect()
    }

    fn value(&mut self, datum: &Datum) -> Option<String> {
        let (items, end) = spine(datum);
        if let [head, code] = items[..]
            && text_of(head) == "%code"
        {
            return written(code);
        }
        if let Some(text) = literal(datum) {
            return Some(text);
        }
        match datum {
            Datum::Function => Some(self.names.racket("void")),
            Datum::Dynamic(DynamicDatum::Data(Tag::PAIR, _)) => {
                let name = match (end, items.len()) {
                    (None, _) => "list",
                    (_, 1) => "cons",
                    _ => "list*",
                };
                let parts: Option<Vec<_>> =
                    items.into_iter().chain(end).map(|it| self.value(it)).collect();
                Some(self.racket(name, parts?))
            }
            Datum::Dynamic(DynamicDatum::Data(tag, fields)) => {
                let own = &self.program[*tag].name;
                let making = self.staging.constructors.iter().find(|it| it.tag == *tag);
                let name = match making {
                    Some(Making { export: None, is_prefab: true, .. }) => {
                        format!("{} '{}", self.names.racket("make-prefab-struct"), symbol(own))
                    }
                    Some(making) => self.names.export(making.export?)?,
                    None => self.names.racket(own),
                };
                let fields = &fields[..making.map_or(fields.len(), |it| it.fields)];
                let fields: Option<Vec<_>> = fields.iter().map(|it| self.value(it)).collect();
                Some(form(&name, fields?))
            }
            _ => self.thing(identity(datum)?),
        }
    }

    fn thing(&mut self, identity: usize) -> Option<String> {
        match self.script.things.get(&identity)? {
            Thing::At(path) => self.path(path),
            Thing::Made { maker, operands } => self.floating(Key::Thing(identity), |this| {
                let operands = this.values(operands)?;
                let is_users =
                    this.program.constructors.iter().any(|it| it.is_users && it.name == *maker);
                Some(if is_users {
                    form(&symbol(maker), operands)
                } else {
                    this.racket(maker, operands)
                })
            }),
            Thing::Function { arity, also, takes_keywords, runs } => self
                .floating(Key::Thing(identity), |this| {
                    this.function(arity, also, *takes_keywords, runs)
                }),
            Thing::Derived { parent, operands, properties } => self
                .floating(Key::Thing(identity), |this| this.derived(*parent, operands, properties)),
        }
    }

    fn derived(
        &mut self,
        parent: Option<usize>,
        operands: &Datum,
        properties: &Datum,
    ) -> Option<String> {
        let name = self.names.variable("own");
        let mut parts = vec![name.clone()];
        if let Some(parent) = parent {
            parts.push(self.names.export(parent)?);
        }
        parts.push("()".into());
        for property in spine(properties).0 {
            let [path, has_methods, value] = spine(property).0[..] else { return None };
            let key = self.path(path)?;
            if *has_methods == Datum::Bool(false) {
                parts.push(format!("#:property {key} {}", self.value(value)?));
                continue;
            }
            let mut methods = Vec::new();
            for method in spine(value).0 {
                let (name, Some(function)) = spine(method) else { return None };
                methods.push(form("define", [written(name.first()?)?, self.value(function)?]));
            }
            parts.push(format!("#:methods {key} [{}]", methods.join(" ")));
        }
        let declaration = self.racket("struct", parts);
        Some(form("let ()", [declaration, form(&name, self.values(operands)?)]))
    }

    fn parameter(&self, at: usize) -> String {
        self.names.variable(
            &["x", "y", "z"].get(at).map_or_else(|| format!("x{at}"), ToString::to_string),
        )
    }

    fn function(
        &mut self,
        arity: &Datum,
        also: &[usize],
        takes_keywords: bool,
        runs: &[Id],
    ) -> Option<String> {
        let counts: BTreeSet<usize> =
            runs.iter().map(|run| self.script.blocks[run].arguments.len()).collect();
        let arity = Arity::of(arity, also, counts);
        let (counter, body) = self.choice_of_bodies(runs, arity.least)?;
        let parameters: Vec<String> = (0..arity.least).map(|at| self.parameter(at)).collect();
        let rest = self.names.variable("rest");
        let leading =
            if takes_keywords && arity.is_from_contract { "keywords keyword-values " } else { "" };
        let formals = match (arity.takes_more, format!("{leading}{}", parameters.join(" "))) {
            (false, names) => format!("({})", names.trim_end()),
            (true, names) if names.is_empty() => rest,
            (true, names) => format!("({} . {rest})", names.trim_end()),
        };
        let mut text = format!("(λ {formals} {body})");
        if !leading.is_empty() {
            text = self.racket("make-keyword-procedure", [text]);
        }
        if let Some(counts) = arity.only {
            let counts: Vec<String> = counts.iter().map(ToString::to_string).collect();
            text =
                self.racket("procedure-reduce-arity", [text, format!("'({})", counts.join(" "))]);
        }
        Some(counter.map_or(text.clone(), |counter| format!("(let ([{counter} 0]) {text})")))
    }

    /// The body of a function, and the counter of its calls if that needs one.
    fn choice_of_bodies(&mut self, runs: &[Id], count: usize) -> Option<(Option<String>, String)> {
        let runs = match (self.style, runs) {
            (_, []) => return Some((None, "0".into())),
            (Style::AsFirst, [one, ..]) | (Style::AsLast, [.., one]) => std::slice::from_ref(one),
            _ => runs,
        };
        let bodies: Vec<String> =
            runs.iter().map(|&run| self.body(run, count)).collect::<Option<_>>()?;
        let (last, earlier) = bodies.split_last()?;
        if earlier.iter().all(|body| body == last) {
            return Some((None, last.clone()));
        }
        let different = (0..earlier.len()).filter(|&at| earlier[at] != *last);
        if self.style == Style::ByCount {
            let counter = self.names.variable("calls");
            let clauses = different.map(|at| format!("[({}) {}]", at + 1, earlier[at]));
            let choice =
                form(&format!("case {counter}"), clauses.chain([format!("[else {last}]")]));
            let next = self.racket("add1", [counter.clone()]);
            return Some((Some(counter.clone()), format!("(set! {counter} {next}) {choice}")));
        }
        let mut clauses = Vec::new();
        for at in different {
            let [own, usual] =
                [at, earlier.len()].map(|at| &self.script.blocks[&runs[at]].arguments);
            let telling = (0..count).filter_map(|at| Some((at, literal(own.get(at)?)?)));
            let (position, value) = telling.into_iter().find(|(at, value)| {
                usual.get(*at).and_then(|it| literal(it)).as_ref() != Some(value)
            })?;
            let clause = format!(
                "[{} {}]",
                self.racket("equal?", [self.parameter(position), value]),
                earlier[at]
            );
            clauses.extend((!clauses.contains(&clause)).then_some(clause));
        }
        Some((None, form("cond", clauses.into_iter().chain([format!("[else {last}]")]))))
    }

    fn body(&mut self, run: Id, count: usize) -> Option<String> {
        let (block, mut forms) = (&self.script.blocks[&run], Vec::new());
        let outer = (std::mem::replace(&mut self.block, run), self.held.take());
        for at in 0..block.arguments.len() {
            let key = Key::Argument(run, at);
            if at >= count && self.known_uses.is_some() && !self.users(key).is_empty() {
                let further = self
                    .racket("list-ref", [self.names.variable("rest"), (at - count).to_string()]);
                forms.push(format!("(define {} {further})", self.parameter(at)));
            }
            if self.escapes(key, run) {
                forms.push(self.saving(key, self.parameter(at)));
            }
        }
        for (at, &call) in block.calls.iter().enumerate() {
            forms.extend(self.statement(call, block.calls.get(at + 1).copied())?);
        }
        match block.ending {
            Some(Ending::Results(results)) => {
                let mut values = self.values(results)?;
                forms.push(if values.len() == 1 {
                    values.remove(0)
                } else {
                    self.racket("values", values)
                });
            }
            Some(Ending::Raises(value)) => {
                let value = self.value(value)?;
                forms.push(self.racket("raise", [value]));
            }
            None => forms.extend(
                forms.last().is_none_or(|last| last.starts_with("(define ")).then(|| "0".into()),
            ),
        }
        (self.block, self.held) = outer;
        Some(forms.join(" "))
    }
}

/// The call whose result a path starts from.
fn root_of(path: &Datum) -> Option<Id> {
    match spine(path).0[..] {
        [head, id] if text_of(head) == "result" => index(id),
        [_, inner] => root_of(inner),
        _ => None,
    }
}

struct Arity {
    least: usize,
    takes_more: bool,
    /// The counts that it takes, where it must take several and refuse others.
    only: Option<BTreeSet<usize>>,
    is_from_contract: bool,
}

impl Arity {
    /// From a mask, or from what was found out about each small count.
    fn of(noted: &Datum, also: &[usize], mut taken: BTreeSet<usize>) -> Arity {
        if let Datum::Number(mask) = noted {
            let widen = |mask: i64, count: &usize| mask | 1 << count.min(&62);
            let mask = also.iter().fold(mask.to_i64().unwrap_or(-1), widen);
            let least = mask.trailing_zeros() as usize;
            return Arity {
                least,
                takes_more: mask != 1 << least.min(62),
                only: None,
                is_from_contract: true,
            };
        }
        let answers = spine(noted).0;
        let is_refused =
            |count: &usize| answers.get(*count).is_some_and(|it| **it == Datum::Bool(false));
        let is_asked =
            |count: &usize| !matches!(answers[*count], Datum::Dynamic(DynamicDatum::Free(..)));
        taken.extend((0..answers.len()).filter(|count| is_asked(count) && !is_refused(count)));
        let least =
            taken.first().copied().or_else(|| (0..).find(|count| !is_refused(count))).unwrap_or(0);
        let takes_more = taken.len() > 1;
        let only =
            (takes_more && (least..answers.len()).any(|count| is_refused(&count))).then_some(taken);
        Arity { least, takes_more, only, is_from_contract: false }
    }
}
