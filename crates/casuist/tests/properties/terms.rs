//! A term means what it was built from: Z3 is given both, and looks for where they differ.

use std::cell::RefCell;
use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use casuist_core::Number;
use casuist_smt::{Domain, Term, Terms, Unknown, smt_lib};
use fastrand::Rng;

use crate::harness::{SOLVER, for_each_seed};

const DOMAINS: [Domain; 5] =
    [Domain::Integer, Domain::Integer, Domain::Decimal, Domain::Cases(4), Domain::Bool];

/// A term, and the SMT-LIB of what was asked for. There every number is a real.
type Both = (Term, String);

struct Builder {
    rng: Rng,
    terms: Terms,
    unknowns: [Term; 5],
    /// The simplifier does most where parts recur.
    numbers: Vec<Both>,
    conditions: Vec<Both>,
}

impl Builder {
    fn new(seed: u64) -> Builder {
        let mut terms = Terms::default();
        let unknowns = [0, 1, 2, 3, 4]
            .map(|index| terms.unknown(Unknown { index, domain: DOMAINS[index as usize] }));
        let real = |at: usize| match DOMAINS[at] {
            Domain::Decimal => (unknowns[at], name(unknowns[at])),
            _ => (unknowns[at], format!("(to_real {})", name(unknowns[at]))),
        };
        let (numbers, conditions) =
            ((0..4).map(real).collect(), vec![(unknowns[4], name(unknowns[4]))]);
        Builder { rng: Rng::with_seed(seed), terms, unknowns, numbers, conditions }
    }

    fn constant(&mut self) -> Both {
        let (above, below) = (self.rng.i64(0..5), self.rng.choice([1, 1, 1, 2, 3]).unwrap());
        let (value, text) = (Number::fraction(above, below), format!("(/ {above}.0 {below}.0)"));
        match self.rng.u8(..4) {
            0 => (self.terms.number(-&value), format!("(- {text})")),
            _ => (self.terms.number(value), text),
        }
    }

    fn number(&mut self, depth: u32) -> Both {
        if self.rng.u8(..5) == 0 {
            return self.constant();
        } else if depth == 0 || self.rng.u8(..4) == 0 {
            return self.rng.choice(&self.numbers).unwrap().clone();
        }
        let ((a, x), (b, y)) = (self.number(depth - 1), self.number(depth - 1));
        let (factor, by) = self.constant();
        let floor = |text: &str| format!("(to_real (to_int {text}))");
        let made = match self.rng.u8(..16) {
            0..3 => (self.terms.add(a, b), format!("(+ {x} {y})")),
            3..6 => (self.terms.subtract(a, b), format!("(- {x} {y})")),
            6..8 => (self.terms.multiply(a, factor), format!("(* {x} {by})")),
            8 => (self.terms.multiply(a, b), format!("(* {x} {y})")),
            9 => (self.terms.divide(a, b), format!("(ite (= {y} 0.0) 0.0 (/ {x} {y}))")),
            10 => (self.terms.floor(a), floor(&x)),
            11 => {
                let [up, down] =
                    [format!("(+ 0.5 {x})"), format!("(- 0.5 {x})")].map(|it| floor(&it));
                (self.terms.round(a), format!("(ite (< {x} 0.0) (- {down}) {up})"))
            }
            _ => {
                let (condition, test) = self.condition(depth - 1);
                (self.terms.choose(condition, a, b), format!("(ite {test} {x} {y})"))
            }
        };
        self.numbers.push(made.clone());
        made
    }

    fn condition(&mut self, depth: u32) -> Both {
        let kind = self.rng.u8(..if depth == 0 { 5 } else { 10 });
        let made = match kind {
            0 => self.rng.choice(&self.conditions).unwrap().clone(),
            1..4 => {
                let ((a, x), (b, y)) = (self.number(depth), self.number(depth / 2));
                match kind {
                    1 => (self.terms.less(a, b), format!("(< {x} {y})")),
                    2 => (self.terms.at_most(a, b), format!("(<= {x} {y})")),
                    _ => (self.terms.equal(a, b), format!("(= {x} {y})")),
                }
            }
            4 => {
                let cases: Vec<u32> = (0..4).filter(|_| self.rng.bool()).collect();
                let each =
                    cases.iter().map(|case| format!("(= {} {case})", name(self.unknowns[3])));
                let text = format!("(or false {})", each.collect::<String>());
                (self.terms.among(self.unknowns[3], &cases), text)
            }
            _ => {
                let [(a, x), (b, y), (c, z)] = [(); 3].map(|()| self.condition(depth - 1));
                match kind {
                    5 => (self.terms.all(&[a, b, c]), format!("(and {x} {y} {z})")),
                    6 => (self.terms.or(a, b), format!("(or {x} {y})")),
                    7 => (self.terms.and(a, b), format!("(and {x} {y})")),
                    8 => (self.terms.equal(a, b), format!("(= {x} {y})")),
                    _ => (self.terms.choose(a, b, c), format!("(ite {x} {y} {z})")),
                }
            }
        };
        self.conditions.push(made.clone());
        if self.rng.u8(..3) == 0 { (!made.0, format!("(not {})", made.1)) } else { made }
    }

    /// Commands that can be met only where a new condition differs from what it was built from.
    fn difference(mut self) -> String {
        let (condition, text) = self.condition(3);
        let [verdict, excuse] =
            [5, 6].map(|index| self.terms.unknown(Unknown { index, domain: Domain::Bool }));
        let mut constraints = vec![self.terms.equal(verdict, condition)];
        // The term may have lost an unknown that the text has. These declare each, and bind none.
        let two = self.terms.number(Number::from(2));
        for (unknown, domain) in self.unknowns.into_iter().zip(DOMAINS) {
            let mention =
                if domain == Domain::Bool { unknown } else { self.terms.at_most(unknown, two) };
            constraints.push(self.terms.or(excuse, mention));
        }
        let definitions = smt_lib(&mut self.terms, &constraints);
        format!("{definitions}(assert (distinct {} {text}))\n", name(verdict))
    }
}

fn name(unknown: Term) -> String {
    format!("t{}", unknown.index())
}

#[test]
fn simplifying_keeps_the_meaning() {
    let mut command = Command::new(&SOLVER[0]);
    command.args(&SOLVER[1..]).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut solver = command.spawn().unwrap();
    let pipes = (solver.stdin.take().unwrap(), BufReader::new(solver.stdout.take().unwrap()));
    let pipes = RefCell::new(pipes);
    let tally = for_each_seed(
        300,
        |seed| Builder::new(seed).difference(),
        |_, commands, tally| {
            let ((input, output), mut reply) = (&mut *pipes.borrow_mut(), String::new());
            let check = "(set-option :rlimit 50000)(set-option :timeout 500)(check-sat)";
            writeln!(input, "(push){commands}{check}(set-option :rlimit 0)(pop)").unwrap();
            output.read_line(&mut reply).unwrap();
            assert!(matches!(reply.trim(), "unsat" | "unknown"), "{reply}");
            tally.note(if reply.trim() == "unsat" { "proved equal" } else { "undecided" });
        },
    );
    drop(pipes);
    solver.wait().unwrap();
    tally.expect("proved equal", 80);
}
