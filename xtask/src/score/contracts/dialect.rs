//! The dialect of the 2015 suite, rewritten mechanically as a file of Racket.
//!
//! Each `module` becomes a submodule, after those that it requires. A name that is exported but not
//! defined, or whose body is `•`, gets a definition to be marked opaque. The driver becomes flags.

use crate::corpus::sexp::{Sexp, atom, form, joined, read};

const HOLE: &str = "•";

pub struct Rewritten {
    pub text: String,
    /// For `--opaque`.
    pub opaque: Vec<String>,
    /// The flags that choose the entries, for each run of `check`.
    pub runs: Vec<Vec<String>>,
}

struct Module {
    name: String,
    body: Vec<Sexp>,
}

pub fn rewrite(source: &str) -> Rewritten {
    let (mut modules, mut requires, mut drivers) = (Vec::new(), Vec::new(), Vec::new());
    for top in read(source).iter().map(|top| top.rewritten(&mut as_racket)) {
        match (top.head(), top.operands()) {
            ("module", [name, _, body @ ..]) => {
                modules.push(Module { name: name.to_string(), body: body.to_vec() })
            }
            ("require", paths) => requires.extend_from_slice(paths),
            _ => drivers.push(top.clone()),
        }
    }
    let mut opaque = Vec::new();
    modules.iter_mut().for_each(|module| module.complete(&mut opaque));
    let requires_it = |module: &Module, other: &Module| {
        let path = form(&format!("(submod \"..\" {})", other.name));
        module.body.iter().any(|it| it.head() == "require" && it.operands().contains(&path))
    };
    let modules = in_order(modules, requires_it);
    let mut text = "#lang racket\n".to_owned();
    for Module { name, body } in &modules {
        text += &format!("(module {name} racket\n  {})\n", joined(body, "\n  "));
    }
    if drivers.is_empty() {
        return Rewritten { text, opaque, runs: vec![Vec::new()] };
    }
    requires.retain(|path| modules.iter().any(|it| path.mentions(&it.name)));
    let imported = requires.iter().filter_map(|path| path.operands().first());
    let exported: Vec<String> = imported.map(|name| format!("(all-from-out '{name})")).collect();
    text += &format!("(require {})\n(provide {})\n", joined(&requires, " "), exported.join(" "));
    let mut runs = Vec::new();
    let clauses: Vec<Sexp> = modules.iter().flat_map(Module::clauses).collect();
    drivers.iter().for_each(|driver| add_runs(driver, &clauses, &mut runs));
    Rewritten { text, opaque, runs }
}

/// A driver that gives an export to an unknown makes it the entry. So does one that only gives it
/// unknowns, unless it returns a function: the driver would not call that, and a client would.
fn add_runs(driver: &Sexp, clauses: &[Sexp], runs: &mut Vec<Vec<String>>) {
    let returns_data = |callee: &Sexp| {
        let contract =
            clauses.iter().find(|it| it.head() == callee.name()).and_then(|it| it.items().last());
        contract
            .and_then(|it| it.items().last())
            .is_some_and(|range| !range.mentions("->") && !range.mentions("->i"))
    };
    let entry = match driver.items() {
        [hole, entry] if hole.name() == HOLE => Some(entry.name()),
        [callee, operands @ ..]
            if operands.iter().all(|it| it.name() == HOLE) && returns_data(callee) =>
        {
            Some(callee.name())
        }
        _ => None,
    };
    match (driver.head(), entry) {
        ("amb" | "begin", _) => driver.operands().iter().for_each(|it| add_runs(it, clauses, runs)),
        (_, Some(entry)) => runs.push(vec!["-e".into(), entry.into()]),
        _ => runs.push(
            ["-e", "module", "--input", &format!("(begin {driver})")].map(str::to_owned).into(),
        ),
    }
}

fn as_racket(sexp: Sexp) -> Sexp {
    match (sexp.head(), sexp.operands()) {
        ("nelistof", [element]) => form(&format!("(and/c pair? (listof {element}))")),
        ("one-of/c", all) if all.iter().any(|it| it.name().starts_with('"')) => {
            form(&format!("(or/c {})", joined(all, " ")))
        }
        ("μ/c", [binder, body]) => {
            let name = binder.head();
            form(&format!("(letrec ([{name} {}]) {name})", delaying(body, name)))
        }
        _ => sexp,
    }
}

fn delaying(contract: &Sexp, name: &str) -> Sexp {
    // Racket's `struct/c` refuses one that is declared as neither.
    let kind = if contract.to_string().contains("->") { "#:chaperone" } else { "#:flat" };
    let delayed = |it| Sexp::List(vec![atom("recursive-contract"), it, atom(kind)]);
    contract.rewritten(&mut |it| if it.name() == name { delayed(it) } else { it })
}

/// Each item after those that it needs, as far as that can be, and otherwise as they were.
fn in_order<T>(mut waiting: Vec<T>, needs: impl Fn(&T, &T) -> bool) -> Vec<T> {
    let mut placed = Vec::new();
    while !waiting.is_empty() {
        let is_ready = |&at: &usize| {
            (0..waiting.len()).all(|other| other == at || !needs(&waiting[at], &waiting[other]))
        };
        let next = (0..waiting.len()).find(is_ready).unwrap_or(0);
        placed.push(waiting.remove(next));
    }
    placed
}

pub fn defined_name(form: &Sexp) -> Option<&str> {
    let target = form.operands().first().filter(|_| form.head() == "define")?;
    Some(if target.items().is_empty() { target.name() } else { target.head() })
}

/// Whether evaluating the form does nothing but give names to functions.
fn is_inert(form: &Sexp) -> bool {
    match form.head() {
        "define" => form.operands().first().is_some_and(|target| !target.items().is_empty()),
        head => ["require", "struct"].contains(&head),
    }
}

impl Module {
    fn clauses(&self) -> Vec<Sexp> {
        let inner = self.body.iter().filter(|it| it.head() == "provide").flat_map(Sexp::operands);
        let holders = self
            .body
            .iter()
            .chain(inner)
            .filter(|it| ["provide/contract", "contract-out"].contains(&it.head()));
        holders.flat_map(|it| it.operands().to_vec()).collect()
    }

    fn complete(&mut self, opaque: &mut Vec<String>) {
        let has_hole = |it: &&Sexp| {
            it.head() == "define" && it.operands().last().is_some_and(|body| body.name() == HOLE)
        };
        for name in self.body.clone().iter().filter(has_hole).filter_map(defined_name) {
            let count = self
                .body
                .iter()
                .find(|it| defined_name(it) == Some(name))
                .map_or(0, |it| it.operands()[0].operands().len());
            self.body.retain(|it| defined_name(it) != Some(name));
            if self.clauses().iter().all(|clause| clause.head() != name) {
                self.body.push(form(&format!(
                    "(provide/contract [{name} (-> {}any)])",
                    "any/c ".repeat(count)
                )));
            }
        }
        // The dialect's clients may build any structure that a contract describes.
        for name in self
            .body
            .clone()
            .iter()
            .filter(|it| it.head() == "struct")
            .map(|it| it.operands()[0].name())
        {
            let is_described =
                self.body.iter().any(|it| it.to_string().contains(&format!("(struct/c {name}")));
            if is_described
                && self
                    .clauses()
                    .iter()
                    .all(|it| it.items().iter().take(2).all(|it| it.name() != name))
            {
                self.body.push(form(&format!("(provide {name})")));
            }
        }
        for clause in self.clauses() {
            let ([name, contract], body) = (
                clause
                    .items()
                    .first_chunk()
                    .filter(|_| clause.items().len() == 2)
                    .cloned()
                    .unwrap_or([atom(""), atom("")]),
                &self.body,
            );
            let name = name.name();
            let is_of_structure = |it: &Sexp| {
                it.head() == "struct"
                    && name.trim_end_matches('?').split('-').next() == Some(it.operands()[0].name())
            };
            if name.is_empty()
                || body.iter().any(|it| defined_name(it) == Some(name) || is_of_structure(it))
            {
                continue;
            }
            let count = match contract.head() {
                "->" => Some(contract.operands().len() - 1),
                "->i" => Some(contract.operands()[0].items().len()),
                _ => None,
            };
            let parameters = |count| (0..count).map(|at| format!(" x{at}")).collect::<String>();
            let target =
                count.map_or(name.to_owned(), |count| format!("({name}{})", parameters(count)));
            self.body.push(form(&format!("(define {target} #f)")));
            opaque.push(format!("{}:{name}", self.name));
        }
        let (provides, rest): (Vec<Sexp>, Vec<Sexp>) =
            self.body.drain(..).partition(|it| it.head().starts_with("provide"));
        let (inert, mut others): (Vec<Sexp>, Vec<Sexp>) = rest.into_iter().partition(is_inert);
        for definition in &mut others {
            if let ([_, name, value], true) = (definition.items(), definition.head() == "define")
                && ["->", "or/c"].contains(&value.head())
            {
                *definition =
                    Sexp::List(vec![atom("define"), name.clone(), delaying(value, name.name())]);
            }
        }
        // What a dependent contract names is looked up only when it is checked.
        let needs = |form: &Sexp, other: &Sexp| {
            let is_late = form
                .operands()
                .get(1)
                .is_some_and(|value| ["->i", "λ", "lambda"].contains(&value.head()));
            !is_late && defined_name(other).is_some_and(|name| form.mentions(name))
        };
        self.body = [inert, in_order(others, needs), provides].concat();
    }
}
