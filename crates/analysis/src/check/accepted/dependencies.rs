//! A digest of the code that decides whether a run has a finding, wherever that code is written.
//!
//! Each value is digested with those that it is computed from. In a typed program, a site depends
//! on its operands and on the branches around it, and a conflict or a gap only on which rules apply.
//! A site of a dynamic program, or of a function that is used as a value, depends on all the code.

use casuist_core::ir::{Atom, BlockId, FunctionId, LoopKind, Op, Origin, Point, Program};
use casuist_search::Problem;
use rustc_hash::FxHashMap;
use twox_hash::XxHash64;

use crate::sites::FindingKey;

/// That of the site, then those of the preconditions and of the fixed inputs. With no site,
/// the first is of all the code, and serves for any.
pub(super) fn digests(problem: &Problem, key: Option<FindingKey>) -> Vec<String> {
    let program = problem.program;
    let (functions, globals, preconditions, has_met_site, site_escapes) = Default::default();
    let mut walk =
        Walk { program, key, functions, globals, preconditions, has_met_site, site_escapes };
    let main = walk.function(program.main);
    let (mut site, mut all) = (main.site, vec![main.all]);
    for (index, &global) in (0..).zip(&program.globals) {
        // One that only names a value counts where it is used.
        if program.points_of(program[global].body).next().is_some() {
            all.push(walk.atom(Atom::Global(index), &[]).whole);
            site = both(site, walk.function(global).site);
        }
    }
    all.extend(walk.runtime());
    let site =
        site.filter(|_| !program.kind.is_dynamic() && walk.has_met_site && !walk.site_escapes);
    let site = site.unwrap_or_else(|| join("all", &all));
    let fixed = program.signature.inputs.iter().enumerate().filter_map(|(index, input)| {
        Some(join(&format!("{input:?} {:?}", problem.fixed_input(index)?), &[]))
    });
    let all = [site].into_iter().chain(walk.preconditions).chain(fixed);
    all.map(|digest| format!("{digest:016x}")).collect()
}

fn join(label: &str, parts: &[u64]) -> u64 {
    let bytes: Vec<u8> = parts.iter().flat_map(|part| part.to_le_bytes()).collect();
    XxHash64::oneshot(XxHash64::oneshot(0, label.as_bytes()), &bytes)
}

#[derive(Clone, Copy, Default)]
struct Value {
    whole: u64,
    /// For a ruling, only what decides whether it is empty, and which rule gives it.
    applies: u64,
}

impl From<u64> for Value {
    fn from(whole: u64) -> Value {
        Value { whole, applies: whole }
    }
}

/// The digests of a block.
#[derive(Clone, Copy, Default)]
struct Code {
    result: Value,
    /// With the points that the result does not need.
    all: u64,
    /// What decides whether it fails at the site, if it holds the site.
    site: Option<u64>,
    /// Whether it holds one of the two rules of the conflict.
    has_rule: bool,
}

struct Walk<'a> {
    program: &'a Program,
    key: Option<FindingKey>,
    functions: FxHashMap<FunctionId, Code>,
    /// In a dynamic program, the order in which they were met.
    globals: FxHashMap<u32, u64>,
    preconditions: Vec<u64>,
    has_met_site: bool,
    site_escapes: bool,
}

impl Walk<'_> {
    /// The code that the machine calls by itself, and the constructors.
    fn runtime(&mut self) -> Vec<u64> {
        let program = self.program;
        let mut functions: Vec<FunctionId> =
            program.call_other.into_iter().chain(program.function_maker).collect();
        let mut digests = Vec::new();
        for mut constructor in program.constructors.iter().cloned() {
            if let Origin::Maker(maker) = &mut constructor.origin {
                functions.push(std::mem::replace(maker, FunctionId(0)));
            }
            digests.push(join(&format!("{constructor:?}"), &[]));
        }
        digests.extend(functions.into_iter().map(|it| self.function(it).all));
        digests
    }

    fn function(&mut self, id: FunctionId) -> Code {
        if let Some(&known) = self.functions.get(&id) {
            return known;
        }
        // Within itself, a function is known by the order in which it was met.
        let all = join("recursion", &[self.functions.len() as u64]);
        self.functions.insert(id, Code { all, ..Code::default() });
        let (program, function) = (self.program, &self.program[id]);
        let mut slots = vec![Value::default(); function.slots as usize];
        for (index, slot) in slots.iter_mut().enumerate().take(function.arity as usize) {
            *slot = match program.signature.inputs.get(index).filter(|_| id == program.main) {
                Some(input) => join(&format!("{input:?}"), &[]).into(),
                None => join("parameter", &[index as u64]).into(),
            };
        }
        let start = join(&format!("{} {:?}", function.arity, function.variadic), &[]);
        let code = self.block(function.body, &mut slots, start, 0);
        self.functions.insert(id, code);
        code
    }

    fn block(&mut self, id: BlockId, slots: &mut [Value], start: u64, depth: u64) -> Code {
        let mut code = Code { all: start, ..Code::default() };
        for point in self.program.points_of(id).map(|id| &self.program[id]) {
            // Two cells that are made alike are still two, so in a dynamic program the place counts.
            let place = if self.program.kind.is_dynamic() { code.all } else { 0 };
            let own = self.point(point, slots, place, depth);
            slots[point.slot.0 as usize] = own.result;
            code.all = join("then", &[code.all, own.all]);
            code.has_rule |= own.has_rule;
            // A precondition that holds the site counts toward it too: a run that fails there stays in.
            match point.op {
                Op::Assume { .. }
                    if id == self.program[self.program.main].body && own.site.is_none() =>
                {
                    self.preconditions.push(own.all)
                }
                // A precondition within a branch or a callee decides which runs count.
                Op::Assume { .. } => code.site = both(code.site, Some(own.all)),
                _ => code.site = both(code.site, own.site),
            }
        }
        code.result = self.atom(self.program[id].result, slots);
        Code { all: join("result", &[code.all, code.result.whole]), ..code }
    }

    fn atom(&mut self, atom: Atom, slots: &[Value]) -> Value {
        match atom {
            Atom::Local(slot) => slots[slot.0 as usize],
            Atom::Captured(index) => join("captured", &[index.into()]).into(),
            Atom::Constant(id) => join(&format!("{:?}", self.program[id]), &[]).into(),
            Atom::Global(index) => {
                // Two globals that are written alike may hold different cells.
                let next = self.globals.len() as u64 * u64::from(self.program.kind.is_dynamic());
                let order = *self.globals.entry(index).or_insert(next);
                let code = self.function(self.program.globals[index as usize]);
                join("global", &[code.all, order]).into()
            }
            Atom::Function(id) | Atom::Sibling(id) => self.as_value(id).into(),
        }
    }

    fn as_value(&mut self, id: FunctionId) -> u64 {
        let code = self.function(id);
        self.site_escapes |= code.site.is_some();
        code.all
    }

    fn point(&mut self, point: &Point, slots: &mut [Value], place: u64, depth: u64) -> Code {
        let (op, mut atoms, mut site) = (&point.op, point.op.atoms(), None);
        let callee = match op {
            Op::Call { callee: Atom::Function(id), .. } => {
                atoms.remove(0);
                Some(self.function(*id))
            }
            _ => None,
        };
        let operands: Vec<Value> = atoms.into_iter().map(|it| self.atom(it, slots)).collect();
        let wholes: Vec<u64> = operands.iter().map(|it| it.whole).collect();
        let label = self.label(op);
        let head = join(&label, &[&wholes[..], &[place, callee.map_or(0, |it| it.all)]].concat());
        if let Some(within) = callee.and_then(|it| it.site) {
            site = Some(join("call", &[&wholes[..], &[within]].concat()));
        }

        let mut blocks = Vec::new();
        for (index, block) in op.blocks().into_iter().enumerate() {
            let binders = match op {
                Op::Match { arms, .. } => [arms[index].binder, None],
                Op::Catch { fault, .. } => [Some(*fault).filter(|_| index == 1), None],
                Op::Loop { element, kind: LoopKind::Fold { accumulator, .. }, .. } => {
                    [Some(*element), Some(*accumulator)]
                }
                Op::Loop { element, .. } => [Some(*element), None],
                _ => [None, None],
            };
            for (position, slot) in (0..).zip(binders.into_iter().flatten()) {
                slots[slot.0 as usize] = join("bound", &[head, depth, position]).into();
            }
            let start =
                if self.program.kind.is_dynamic() { join("arm", &[head, index as u64]) } else { 0 };
            blocks.push(self.block(block, slots, start, depth + 1));
        }
        let with = |head: u64, part: fn(&Code) -> u64| {
            join("blocks", &blocks.iter().map(part).chain([head]).collect::<Vec<_>>())
        };
        let (whole, all) = (with(head, |it| it.result.whole), with(head, |it| it.all));
        // What decides which of the blocks run.
        let choice = match op {
            Op::Otherwise { .. } => join(&label, &[operands[0].applies]),
            Op::Loop { .. } => whole,
            _ => head,
        };
        let applies = match op {
            Op::Given(_) => join(&label, &[]),
            Op::Loop { .. } => whole,
            _ => with(choice, |it| it.result.applies),
        };

        for (index, block) in (0..).zip(&blocks) {
            let index = if let Op::Compete(_) = op { 0 } else { index };
            site = both(site, block.site.map(|within| join("within", &[choice, index, within])));
        }
        let rivals: Vec<u64> =
            blocks.iter().filter(|it| it.has_rule).map(|it| it.result.applies).collect();
        let own = match (self.key, op) {
            (Some(FindingKey::Gap(wanted)), Op::Require { variable, .. })
                if wanted == *variable =>
            {
                Some(join("gap", &[operands[0].applies]))
            }
            (_, Op::Compete(_)) if rivals.len() > 1 => Some(join("conflict", &rivals)),
            (Some(FindingKey::Operation(_, span)), _) if span == point.span => Some(all),
            _ => None,
        };
        self.has_met_site |= own.is_some();
        let has_rule = !rivals.is_empty() || self.is_rival(op);
        Code { result: Value { whole, applies }, all, site: both(site, own), has_rule }
    }

    fn is_rival(&self, op: &Op) -> bool {
        matches!((self.key, op), (Some(FindingKey::Conflict(a, b)), Op::Rule { rule, .. }) if [a, b].contains(rule))
    }

    /// All of an operation but its operands and blocks, with no index into the program's tables.
    fn label(&mut self, op: &Op) -> String {
        let detail = match op {
            Op::Primitive(primitive, _) => format!("{primitive:?}"),
            Op::Closure { function, .. } | Op::Sibling { function, .. } => {
                self.as_value(*function).to_string()
            }
            Op::CallExternal { external, .. } => {
                let external = &self.program[*external];
                format!("{} {:?}", external.name, external.shape)
            }
            Op::Match { arms, .. } => {
                format!("{:?}", Vec::from_iter(arms.iter().map(|it| &it.cases)))
            }
            Op::Loop { kind: LoopKind::Fold { .. }, .. } => "Fold".into(),
            Op::Loop { kind, .. } => format!("{kind:?}"),
            Op::Rule { .. } => self.is_rival(op).to_string(),
            Op::Fail(_) | Op::Unsupported(_) => format!("{op:?}"),
            _ => String::new(),
        };
        let name: String =
            format!("{op:?}").chars().take_while(char::is_ascii_alphabetic).collect();
        format!("{name} {detail}")
    }
}

fn both(first: Option<u64>, second: Option<u64>) -> Option<u64> {
    first.zip(second).map(|(first, second)| join("both", &[first, second])).or(first).or(second)
}
