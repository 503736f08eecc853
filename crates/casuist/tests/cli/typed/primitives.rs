//! The table of types agrees with the machine on which primitives take symbolic values.

use std::collections::BTreeSet;

use super::{error_lines, module, typecheck};
use crate::project::install_solver;

const TABLE: &str = include_str!("../../../../typed-rosette/library/typed.txt");

const PRELUDE: &str = "(define-symbolic b boolean?) (define-symbolic i integer?) \
    (define-symbolic r real?) (define-symbolic w (bitvector 4)) (define model0 (solve #t))";

const CONCRETE: &[&str] = &[
    "1",
    "\"a\"",
    "(bv 1 4)",
    "(bitvector 8)",
    "'(1 2)",
    "(vector 1 2)",
    "(hash 1 2)",
    "(set 1)",
    "odd?",
    "<",
    "model0",
];
const SYMBOLIC: &[&str] = &[
    "b",
    "i",
    "(abs i)",
    "r",
    "w",
    "(if b \"a\" \"bc\")",
    "(if b 1 \"a\")",
    "(list i 2)",
    "(if b '(1) '(2 3))",
    "(list (cons 1 i))",
    "(vector i 2)",
    "(if b (vector i) (vector i i))",
    "(box i)",
    "(if b (bitvector 4) (bitvector 8))",
];

/// The untyped language lacks these.
const LEFT_OUT: &[&str] = &["conc?", "real->integer", "integer->real", "render", "term-cache"];
const MAX_CALLS: usize = 12;

fn primitives() -> Vec<&'static str> {
    let entries = TABLE
        .lines()
        .filter_map(|line| line.strip_prefix("(lifted (").or(line.strip_prefix("(exactly (")));
    let names = entries.flat_map(|entry| entry.split(')').next().unwrap().split(' '));
    // A check that fails would fail the run.
    names.filter(|name| !LEFT_OUT.contains(name) && !name.starts_with("check-")).collect()
}

/// Those that are well typed, of the calls with this many arguments, one or more of them symbolic.
fn accepted(names: &[&str], count: u32) -> Vec<String> {
    let values = [CONCRETE, SYMBOLIC].concat();
    let mut calls = Vec::new();
    for choice in 0..values.len().pow(count) {
        let indices = (0..count).map(|place| choice / values.len().pow(place) % values.len());
        if indices.clone().any(|index| index >= CONCRETE.len()) {
            let arguments: Vec<_> = indices.map(|index| values[index]).collect();
            calls.extend(names.iter().map(|name| format!("({name} {})", arguments.join(" "))));
        }
    }
    let mut well_typed = Vec::new();
    for calls in calls.chunks(50_000) {
        let claims: String =
            calls.iter().map(|call| format!("\n(typecheck-fail {call})")).collect();
        let ran = typecheck(&format!("{PRELUDE}{claims}"));
        well_typed.extend(error_lines(&ran).into_iter().map(|line| calls[line - 3].clone()));
    }
    well_typed
}

#[test]
fn no_well_typed_call_gives_a_symbolic_value_to_an_unlifted_operation() {
    let names = primitives();
    let with_three = ["extract", "vector-set!", "list-set", "foldl", "foldr"];
    let mut calls = [accepted(&names, 1), accepted(&names, 2), accepted(&with_three, 3)].concat();
    fastrand::Rng::with_seed(0).shuffle(&mut calls);
    let mut program = PRELUDE.to_owned();
    let mut called = BTreeSet::new();
    for name in &names {
        for call in
            calls.iter().filter(|call| call.starts_with(&format!("({name} "))).take(MAX_CALLS)
        {
            // An ordinary error, such as an index out of range, is no concern here.
            program += &format!("\n(void (with-vc {call}))");
            called.insert(name);
        }
    }
    assert!(called.len() > 150, "only {} primitives take symbolic values", called.len());
    install_solver();
    let ran = module("rosette", &program).run("run main.rkt");
    assert!(!ran.stderr.contains("not lifted") && ran.code == Some(0), "{}", ran.stderr);
}
