//! Whole Catala programs, with exceptions, sub-scopes, context variables and assertions.

use std::fmt::Write;

use fastrand::Rng;

use crate::expressions::{ELEMENTS, Form, Names, PRELUDE, Writer};

/// Inputs that take few values, each with the assumption that says so. See `values::all_values`.
const SMALL_INPUTS: [(&str, &str, &str); 7] = [
    ("n", "integer", "n >= -1 and n <= 2"),
    ("flag", "boolean", "true"),
    ("cash", "money", "cash = $0 or cash = $0.01 or cash = -$2.50"),
    ("rate", "decimal", "rate = 0.0 or rate = 0.5 or rate = -1.5"),
    ("since", "date", "since >= |2024-02-28| and since <= |2024-03-01|"),
    (
        "sort_of",
        "Kind",
        "sort_of <= Counted content 0 and not (sort_of > Rare and sort_of < Counted content 0)",
    ),
    ("counts", "list of integer", "for all x among counts we have x >= 0 and x <= 1"),
];

const ROUNDINGS: [&str; 3] = ["", "  date round down\n", "  date round up\n"];

/// Its last scope is the entry.
pub struct Law {
    pub text: String,
    pub assume: Vec<String>,
}

/// A scope that gives one form of its inputs, which have every type.
pub fn of_one_form(seed: u64, (result, text): Form) -> Law {
    let mut writer = Writer::new(Rng::with_seed(seed), 0.0);
    let (names, inputs) = inputs_of_every_type();
    let (mut outputs, mut definitions) = (String::new(), String::new());
    for index in 0..2 {
        let element = writer.element();
        let value = writer.fill(text, Some(element), &names, 0);
        writeln!(outputs, "  output v{index} content {}", result.replace("'a", element)).unwrap();
        writeln!(definitions, "  definition v{index} equals {value}").unwrap();
    }
    let rounding = ROUNDINGS[seed as usize % ROUNDINGS.len()];
    let code =
        format!("declaration scope Main:\n{inputs}{outputs}scope Main:\n{rounding}{definitions}");
    Law { text: format!("```catala\n{PRELUDE}{code}```\n"), assume: Vec::new() }
}

/// A law whose inputs have every type, functions included, and take any value.
pub fn wide(seed: u64) -> Law {
    let (names, mut inputs) = inputs_of_every_type();
    inputs += "  input tariff content money depends on x content integer\n";
    let mut drafter = Drafter::new(seed, None);
    let text = drafter.law(names, inputs, vec![("money", "tariff of `integer`")]);
    Law { text, assume: Vec::new() }
}

/// A law with few enough inputs to try them all. An amendment rewrites one expression.
pub fn small(seed: u64, amendment: Option<u32>) -> Law {
    let mut drafter = Drafter::new(seed, amendment);
    let mut chosen = SMALL_INPUTS.to_vec();
    drafter.rng.shuffle(&mut chosen[1..6]);
    chosen.drain(if drafter.rng.bool() { 2..6 } else { 3..7 });
    let names = chosen.iter().map(|(name, ty, _)| (name.to_string(), ty.to_string())).collect();
    let inputs = chosen.iter().map(|(name, ty, _)| format!("  input {name} content {ty}\n"));
    let text = drafter.law(names, inputs.collect(), Vec::new());
    Law { text, assume: chosen.iter().map(|(.., domain)| domain.to_string()).collect() }
}

fn inputs_of_every_type() -> (Names, String) {
    let lists = ELEMENTS.map(|element| format!("list of {element}"));
    let types = ELEMENTS.iter().chain(&ELEMENTS).map(|ty| ty.to_string()).chain(lists);
    let names: Names = types.enumerate().map(|(index, ty)| (format!("i{index}"), ty)).collect();
    let inputs = names.iter().map(|(name, ty)| format!("  input {name} content {ty}\n")).collect();
    (names, inputs)
}

pub struct Drafter {
    /// Decides the structure, which an amendment leaves alone.
    pub rng: Rng,
    pub writer: Writer,
    amendment: Option<u32>,
    expressions: u32,
    pub body: String,
}

impl Drafter {
    pub fn new(seed: u64, amendment: Option<u32>) -> Drafter {
        let mut rng = Rng::with_seed(seed);
        let risk = rng.choice([0.0, 0.05, 0.25]).unwrap();
        let writer = Writer::new(rng.fork(), risk);
        Drafter { rng, writer, amendment, expressions: 0, body: String::new() }
    }

    fn law(&mut self, mut names: Names, mut declared: String, calls: Vec<Form>) -> String {
        let has_callee = self.rng.u8(..3) == 0;
        let callee = if has_callee { self.callee() } else { String::new() };
        self.writer.calls = calls;
        self.begin("Main");
        if self.rng.u8(..4) == 0 {
            declared += "  context waived content boolean\n";
            self.define("waived", "boolean", &names);
            names.push(("waived".into(), "boolean".into()));
        }
        if has_callee {
            declared += "  inner scope Inner\n";
            self.define("inner.base", "integer", &names);
            let (condition, value) = (self.write("boolean", &names), self.write("money", &names));
            self.line(format!(
                "definition inner.cap under condition {condition} consequence equals {value}"
            ));
            names.push(("inner.due".into(), "money".into()));
            self.writer.calls.push(("money", "(output of Inner with { -- base: `integer` }).due"));
        }
        if self.rng.u8(..4) == 0 {
            declared += "  internal step content integer depends on z content integer\n";
            let with_parameter = [&names[..], &[("z".into(), "integer".into())]].concat();
            self.define("step of z", "integer", &with_parameter);
            self.writer.calls.push(("integer", "step of `integer`"));
        }
        let count = self.rng.u32(1..4);
        for index in 1..=count {
            let role = if index == count || self.rng.bool() { "output" } else { "internal" };
            let name = format!("v{index}");
            let (ty, declaration) = self.variable(&name, &names);
            writeln!(declared, "  {role} {name} {declaration}").unwrap();
            names.push((name, ty));
        }
        if self.rng.u8(..3) == 0 {
            let (usually, otherwise) =
                (self.write("boolean", &names), self.write("boolean", &names));
            self.line(format!("assertion {usually} or {otherwise}"));
        }
        format!("```catala\n{PRELUDE}{callee}declaration scope Main:\n{declared}{}```\n", self.body)
    }

    pub fn callee(&mut self) -> String {
        self.begin("Inner");
        let mut names = vec![("base".into(), "integer".into())];
        self.define("cap", "money", &names);
        names.push(("cap".into(), "money".into()));
        self.define("due", "money", &names);
        format!(
            "declaration scope Inner:\n  input base content integer\n  context cap content money\n  \
             output due content money\n{}",
            std::mem::take(&mut self.body)
        )
    }

    pub fn begin(&mut self, scope: &str) {
        write!(self.body, "scope {scope}:\n{}", self.rng.choice(ROUNDINGS).unwrap()).unwrap();
    }

    /// Defines a new variable, and gives its type and the rest of its declaration.
    fn variable(&mut self, name: &str, names: &Names) -> (String, String) {
        let element = self.rng.choice(ELEMENTS).unwrap();
        let ty = if self.rng.u8(..5) == 0 { format!("list of {element}") } else { element.into() };
        match self.rng.u8(..8) {
            0 => {
                for (rank, verdict) in [("rule", "fulfilled"), ("exception rule", "not fulfilled")]
                {
                    let condition = self.write("boolean", names);
                    self.line(format!(
                        "{rank} {name} under condition {condition} consequence {verdict}"
                    ));
                }
                ("boolean".into(), "condition".into())
            }
            1 => {
                self.define(&format!("{name} state gross"), &ty, names);
                let with_itself = [&names[..], &[(name.into(), ty.clone())]].concat();
                self.define(&format!("{name} state net"), &ty, &with_itself);
                (ty.clone(), format!("content {ty} state gross state net"))
            }
            _ => {
                self.define(name, &ty, names);
                (ty.clone(), format!("content {ty}"))
            }
        }
    }

    /// A tree of rules: each after the first is an exception to an earlier label, or shares one.
    pub fn define(&mut self, target: &str, ty: &str, names: &Names) {
        let (mut ranks, mut values): (Vec<String>, Vec<String>) = Default::default();
        for index in 0..self.rng.choice([1, 1, 2, 2, 3, 4]).unwrap() {
            let rank = match index {
                0 => "label l0".into(),
                1.. if self.rng.u8(..6) == 0 => ranks[self.rng.usize(..index)].clone(),
                _ => {
                    let parent = ranks[self.rng.usize(..index)].split(' ').nth(1).unwrap();
                    format!("label l{index} exception {parent}")
                }
            };
            let condition = match index > 0 || self.rng.u8(..8) == 0 {
                true => format!(" under condition {} consequence", self.write("boolean", names)),
                false => String::new(),
            };
            let mut value = self.write(ty, names);
            if let Some(twin) = ranks.iter().position(|it| *it == rank).filter(|_| self.rng.bool())
            {
                value = values[twin].clone();
            }
            self.line(format!("{rank} definition {target}{condition} equals {value}"));
            values.push(value);
            ranks.push(rank);
        }
    }

    pub fn write(&mut self, ty: &str, names: &Names) -> String {
        let is_amended = self.amendment == Some(self.expressions);
        self.expressions += 1;
        self.writer.rng.seed(self.rng.u64(..) ^ u64::from(is_amended));
        self.writer.expression(ty, names, self.rng.u32(1..3))
    }

    pub fn line(&mut self, line: String) {
        writeln!(self.body, "  {line}").unwrap();
    }
}
