//! Random laws: a test scope, and the scope that it calls.

use super::expressions::{DECLARATIONS, Generator, Type};

pub struct Law {
    pub seed: u64,
    /// Changed in one place, so that it is most likely ill-formed.
    pub is_damaged: bool,
    code: String,
}

/// Each law is followed by a test whose name starts with `End`.
pub fn file(laws: &[Law]) -> String {
    let laws = laws.iter().map(|Law { seed, code, .. }| {
        format!(
            "{code}#[test] declaration scope End{seed}: output o content integer\n\
             scope End{seed}: definition o equals 0\n"
        )
    });
    format!("```catala\n{DECLARATIONS}{}```\n", laws.collect::<String>())
}

/// What a slip of the pen turns a word into.
const SLIPS: &[(&str, &str)] = &[
    ("integer", "decimal"),
    ("money", "integer"),
    ("decimal of", "money of"),
    ("list of ", ""),
    ("optional of ", "list of "),
    ("input ", "internal "),
    ("input ", "context "),
    ("context ", "input "),
    ("internal ", "input "),
    ("output ", "internal "),
    ("exception ", ""),
    ("exception l0", "exception"),
    ("exception l0", "exception l1"),
    ("label l0 ", ""),
    ("label l1 ", "label l0 "),
    (" state first", ""),
    (" state second", " state first"),
    (" of n ", " of k "),
    (" of n ", " "),
    ("rule ", "definition "),
    ("v0", "v1"),
    ("v1", "v2"),
    (" + ", " ++ "),
    (" - ", " / "),
    (" * ", " + "),
    (" and ", " = "),
    (" or ", " or true and "),
    (" xor ", " xor true xor "),
    (" < ", " < 1 < "),
    ("0.5", "5"),
    ("$1", "1"),
    ("day", "%"),
    ("1 month", "1.5 month"),
    ("-02-2", "-02-3"),
    ("-- anything", "-- Other"),
    ("-- Absent", "-- anything"),
    ("-- Single", "-- anything"),
    ("-- Other", "-- Couple"),
    ("Couple content", "Single content"),
    ("Present content ", ""),
    ("-- age", "-- income"),
    (".1", ".3"),
    (", ", ", 1, "),
    ("maximum of [", "maximum of [] or if list empty then minimum of ["),
    ("[", "[impossible; "),
    ("true", "([] = [])"),
    ("true", "(Absent = Absent)"),
    ("true", "impossible"),
    ("date round up", "date round up date round down"),
];

impl Law {
    pub fn new(seed: u64) -> Law {
        let mut writer = Writer { generator: Generator::new(seed), seed };
        let mut code = match seed % 4 {
            0 => writer.twins(),
            1 => writer.expression(),
            _ => writer.scopes(),
        };
        let rng = &mut writer.generator.rng;
        let is_damaged = rng.u8(..7) == 0;
        let slips = SLIPS.iter().filter(|(word, _)| code.contains(word)).collect::<Vec<_>>();
        if let Some((word, slip)) = rng.choice(slips).filter(|_| is_damaged) {
            let places: Vec<usize> = code.match_indices(word).map(|(at, _)| at).collect();
            let at = places[rng.usize(..places.len())];
            code.replace_range(at..at + word.len(), slip);
        }
        Law { seed, is_damaged, code }
    }
}

struct Writer {
    generator: Generator,
    seed: u64,
}

#[derive(Clone)]
struct Variable {
    name: String,
    ty: Type,
    supply: &'static str,
    form: Form,
}

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Plain,
    Condition,
    Function,
    States,
}

impl Variable {
    fn is_given(&self) -> bool {
        self.supply.starts_with("input") || self.supply.starts_with("context")
    }

    fn declaration(&self) -> String {
        let Variable { name, supply, .. } = self;
        let content = format!("content {}", self.ty.name());
        let rest = match self.form {
            Form::Plain => content,
            Form::Condition => "condition".into(),
            Form::Function => format!("{content} depends on n content integer"),
            Form::States => format!("{content} state first state second"),
        };
        format!("  {supply} {name} {rest}\n")
    }

    fn use_in(&self, owner: &str) -> (String, Type) {
        let name = format!("{owner}{}", self.name);
        (if self.form == Form::Function { format!("({name} of <i>)") } else { name }, self.ty)
    }
}

impl Writer {
    fn one_in(&mut self, count: u8) -> bool {
        self.generator.rng.u8(..count) == 0
    }

    fn pick<T: Copy>(&mut self, all: &[T]) -> T {
        all[self.generator.rng.usize(..all.len())]
    }

    fn rounding(&mut self) -> &'static str {
        self.pick(&["", "  date round up\n", "  date round down\n"])
    }

    fn test_scope(&mut self, ty: Type, body: &str) -> String {
        let (seed, rounding) = (self.seed, self.rounding());
        format!(
            "#[test] declaration scope Law{seed}: output o content {}\nscope Law{seed}:\n{rounding}{body}",
            ty.name()
        )
    }

    fn expression(&mut self) -> String {
        let ty = Type::random(&mut self.generator.rng);
        let body = format!("  definition o equals {}\n", self.generator.text(ty, 3));
        self.test_scope(ty, &body)
    }

    /// Two rules that apply at once, and whose consequences are two spellings of one expression.
    fn twins(&mut self) -> String {
        let (ty, depth) = (Type::random(&mut self.generator.rng), self.pick(&[1, 2, 2]));
        let consequence = self.generator.expression(ty, depth);
        let mut rule =
            || format!("  definition o equals {}\n", consequence.spelt(&mut self.generator.rng));
        let body = rule() + &rule();
        self.test_scope(ty, &body)
    }

    fn variable(&mut self, name: String, supplies: &[&'static str]) -> Variable {
        use Form::*;
        let form = self.pick(&[Plain, Plain, Plain, Condition, Function, States]);
        let ty =
            if form == Condition { Type::Boolean } else { Type::random(&mut self.generator.rng) };
        Variable { name, ty, supply: self.pick(supplies), form }
    }

    fn scopes(&mut self) -> String {
        let seed = self.seed;
        let supplies = ["input", "context", "context output", "internal", "output", "input output"];
        let mut inner: Vec<Variable> =
            (0..3).map(|index| self.variable(format!("v{index}"), &supplies)).collect();
        inner[2].supply = "output";
        let declared: String = inner.iter().map(Variable::declaration).collect();
        let mut code = format!("declaration scope Inner{seed}:\n{declared}");
        code += &self.body(&format!("Inner{seed}"), &inner, String::new());

        self.generator.names.clear();
        let is_direct = self.one_in(3);
        let mut given = String::new();
        for input in inner.iter().filter(|input| input.is_given()) {
            let is_optional = input.supply.starts_with("context");
            if is_optional && self.one_in(3) {
                continue;
            }
            given += &match (is_direct, input.form) {
                (false, _) => self.rules(&format!("sub.{}", input.name), input, "", !is_optional),
                (true, Form::Function) => format!(" -- {0}: f{0}", input.name),
                (true, _) => format!(" -- {}: {}", input.name, self.generator.text(input.ty, 1)),
            };
        }
        let mut outer: Vec<Variable> = (0..2)
            .map(|index| self.variable(format!("o{index}"), &["output", "output", "internal"]))
            .collect();
        outer[1] =
            Variable { supply: "output", form: Form::Plain, ty: inner[2].ty, ..outer[1].clone() };
        let mut declared: String = outer.iter().map(Variable::declaration).collect();
        if is_direct {
            declared += &format!("  internal sub content Inner{seed}\n");
            given = format!("  definition sub equals output of Inner{seed} with {{{given} }}\n");
            for input in inner.iter().filter(|it| it.is_given() && it.form == Form::Function) {
                let name = format!("f{}", input.name);
                let function = Variable { name, supply: "internal", ..input.clone() };
                declared += &function.declaration();
                given += &self.rules(&function.name, &function, "", true);
            }
        } else {
            declared += &format!("  sub scope Inner{seed}\n");
        }
        let outputs = inner.iter().filter(|variable| variable.supply.ends_with("output"));
        self.generator.names.extend(outputs.map(|output| output.use_in("sub.")));
        code += &format!("#[test] declaration scope Law{seed}:\n{declared}");
        code + &self.body(&format!("Law{seed}"), &outer, given)
    }

    fn body(&mut self, scope: &str, variables: &[Variable], start: String) -> String {
        let start = format!("{}{start}", self.rounding());
        let mut code = if start.is_empty() { start } else { format!("scope {scope}:\n{start}") };
        for variable in variables {
            let guard = self.one_in(10).then(|| self.generator.text(Type::Boolean, 1));
            let guard = guard.map(|it| format!(" under condition {it}")).unwrap_or_default();
            let (is_input, mut rules) = (variable.supply.starts_with("input"), String::new());
            let has_states = variable.form == Form::States;
            if !is_input {
                let state = if has_states { " state first" } else { "" };
                let is_total = !self.one_in(6);
                rules += &self.rules(&variable.name, variable, state, is_total);
            }
            self.generator.names.push(variable.use_in(""));
            if has_states {
                rules += &self.rules(&variable.name, variable, " state second", true);
                self.generator
                    .names
                    .push((format!("({} state first)", variable.name), variable.ty));
            }
            if self.one_in(10) {
                rules += &format!("  assertion {}\n", self.generator.text(Type::Boolean, 1));
            }
            if !rules.is_empty() {
                code += &format!("scope {scope}{guard}:\n{rules}");
            }
        }
        code
    }

    /// A tree of exceptions. If `is_total`, its root has no condition.
    fn rules(&mut self, target: &str, variable: &Variable, state: &str, is_total: bool) -> String {
        let ranks: &[&str] = self.pick(&[
            &[""][..],
            &[""],
            &["", "exception "],
            &["", "exception ", "exception "],
            &["", ""],
            &["label l0 ", "exception l0 "],
            &["label l0 ", "label l1 exception l0 ", "exception l1 "],
            &["label l0 ", "label l1 exception l0 ", "label l1 exception l0 ", "exception l1 "],
            &["label l0 ", "label l1 exception l0 ", "label l2 exception l0 "],
        ]);
        let outer = self.generator.names.len();
        let is_function = variable.form == Form::Function;
        if is_function {
            self.generator.names.push(("n".into(), Type::Integer));
        }
        let head = format!("{target}{}{state}", if is_function { " of n" } else { "" });
        let mut consequence = self.generator.expression(variable.ty, 2);
        let mut rules = Vec::new();
        for (index, rank) in ranks.iter().enumerate() {
            let condition = match self.pick(&[0, 1, 2]) {
                _ if index == 0 && is_total => None,
                0 if is_function => Some(format!("n = {}", self.pick(&[0, 1, 2]))),
                1 => Some(format!("not {}", self.generator.text(Type::Boolean, 0))),
                _ => Some(self.generator.text(Type::Boolean, 1)),
            };
            let condition = condition.map(|it| format!(" under condition {it} consequence"));
            let condition = condition.unwrap_or_default();
            rules.push(if variable.form == Form::Condition {
                format!(
                    "  {rank}rule {head}{condition} {}fulfilled\n",
                    self.pick(&["", "", "not "])
                )
            } else {
                let value = consequence.spelt(&mut self.generator.rng);
                format!("  {rank}definition {head}{condition} equals {value}\n")
            });
            if self.one_in(2) {
                consequence = self.generator.expression(variable.ty, 1);
            }
        }
        self.generator.names.truncate(outer);
        self.generator.rng.shuffle(&mut rules);
        rules.concat()
    }
}
