//! Random Jay programs: higher-order, with data and recursion, and now and then ill typed.

use fastrand::Rng;

#[derive(Clone, Copy, PartialEq)]
enum Type {
    Integer,
    Bool,
    /// From an integer to an integer.
    Function,
    List,
    /// `{a, b}`, or `{a, b, c}`, of an integer and a function.
    Record,
    /// `` `Some `` of an integer, or `` `None ``.
    Option,
}

const TYPES: [Type; 8] = {
    use Type::*;
    [Integer, Integer, Integer, Bool, Function, List, Record, Option]
};

const PRELUDE: &str = "\
let rec map f items = match items with | [] -> [] | x :: rest -> f x :: map f rest end in
let rec sum items = match items with | [] -> 0 | x :: rest -> x + sum rest end in
let rec upto n = if n <= 0 then [] else n :: upto (n - 1) in
let rec even n = if n <= 0 then true else odd (n - 1)
with odd n = if n <= 0 then false else not (not (even (n - 1))) in
let compose f g x = f (g x) in
";

pub struct Script {
    /// An expression for an integer, in which `first` and `second` are free.
    pub body: String,
    /// Each of `spot0`, `spot1` and so on is bound once, on a line of its own.
    pub spots: usize,
}

impl Script {
    /// `input` is what stands in the body for a further input.
    pub fn new(seed: u64, input: &str) -> Script {
        let scope = vec![("first".into(), Type::Integer), ("second".into(), Type::Integer)];
        let mut writer = Writer { rng: Rng::with_seed(seed), input, scope, names: 0, spots: 0 };
        let body = format!("{PRELUDE}{}", writer.bindings(3, 3));
        Script { body, spots: writer.spots }
    }
}

struct Writer<'a> {
    rng: Rng,
    input: &'a str,
    scope: Vec<(String, Type)>,
    names: usize,
    spots: usize,
}

impl Writer<'_> {
    fn bindings(&mut self, count: usize, depth: u32) -> String {
        let Some(count) = count.checked_sub(1) else { return self.of(Type::Integer, depth + 1) };
        let ty = TYPES[self.rng.usize(..TYPES.len())];
        let value = self.of(ty, depth);
        let (name, rest) = self.with(ty, |writer| writer.bindings(count, depth));
        format!("let {name} = {value} in\n{rest}")
    }

    /// A new name, and text in which it is in scope.
    fn with(&mut self, ty: Type, write: impl FnOnce(&mut Self) -> String) -> (String, String) {
        self.names += 1;
        self.scope.push((format!("v{}", self.names), ty));
        let text = write(self);
        (self.scope.pop().unwrap().0, text)
    }

    fn of(&mut self, ty: Type, depth: u32) -> String {
        let Some(depth) = depth.checked_sub(1) else { return self.leaf(ty) };
        let text = match self.rng.u32(..100) {
            0 => return self.of(TYPES[self.names % TYPES.len()], depth),
            1..10 => return self.leaf(ty),
            10..28 => {
                let condition = self.of(Type::Bool, depth.max(1));
                format!(
                    "if {condition} then {} else {}",
                    self.spot(ty, depth),
                    self.spot(ty, depth)
                )
            }
            28..33 => {
                let option = self.of(Type::Option, depth);
                let (name, some) = self.with(Type::Integer, |writer| writer.spot(ty, depth));
                format!(
                    "match {option} with | `Some {name} -> {some} | _ -> {} end",
                    self.of(ty, depth)
                )
            }
            33..38 => {
                let list = self.of(Type::List, depth);
                let (name, pair) = self.with(Type::Integer, |writer| writer.spot(ty, depth));
                format!(
                    "match {list} with | {name} :: _ -> {pair} | [] -> {} end",
                    self.of(ty, depth)
                )
            }
            38..42 => {
                let (word, holds) =
                    (["assert", "assume"][self.rng.usize(..2)], self.of(Type::Bool, 1));
                format!("\nlet _ = {word} ({holds} or first < 1) in\n{}", self.of(ty, depth))
            }
            42..47 => self.recursion(ty, depth),
            _ => self.particular(ty, depth),
        };
        format!("({text})")
    }

    fn spot(&mut self, ty: Type, depth: u32) -> String {
        self.spots += 1;
        let index = self.spots - 1;
        format!("(\nlet spot{index} = 0 in\n{})", self.of(ty, depth))
    }

    /// Works on what the recursive call gives, and ends within a few calls.
    fn recursion(&mut self, ty: Type, depth: u32) -> String {
        let start = self.of(Type::Integer, depth);
        let (count, body) = self.with(Type::Integer, |writer| {
            let (count, base) = (writer.scope.last().unwrap().0.clone(), writer.of(ty, depth));
            let (inner, step) = writer.with(ty, |writer| writer.spot(ty, depth));
            format!("if {count} <= 0 then {base} else let {inner} = again ({count} - 1) in {step}")
        });
        format!("let rec again {count} = {body} in again ({start} % 4)")
    }

    fn particular(&mut self, ty: Type, depth: u32) -> String {
        use Type::*;
        let choice = self.rng.usize(..12);
        let mut of = |ty| self.of(ty, depth);
        match (ty, choice) {
            (Integer, 0..3) => format!("{} + {}", of(Integer), of(Integer)),
            (Integer, 3) => format!("{} - 2 * {}", of(Integer), of(Integer)),
            (Integer, 4) => format!("{} / 2 + {} % 3", of(Integer), of(Integer)),
            (Integer, 5) => format!("\n6 / {}", of(Integer)),
            (Integer, 6) => format!("sum {}", of(List)),
            (Integer, 7) => format!("{}.a", of(Record)),
            (Integer, _) => format!("{} {}", of(Function), of(Integer)),
            (Bool, 0..6) => {
                let operator = ["==", "<>", "<", "<=", ">", ">="][choice];
                format!("{} {operator} {}", of(Integer), of(Integer))
            }
            (Bool, 6..9) => {
                format!("{} {} {}", of(Bool), ["and", "or", "=="][choice - 6], of(Bool))
            }
            (Bool, 9) => format!("even ({} % 4)", of(Integer)),
            (Bool, _) => format!("not {}", of(Bool)),
            (Function, 0..2) => format!("compose {} {}", of(Function), of(Function)),
            (Function, 2..4) => format!("{}.b", of(Record)),
            (Function, _) => {
                let (name, body) = self.with(Integer, |writer| writer.spot(Integer, depth));
                format!("fun {name} -> {body}")
            }
            (List, 0..4) => format!("{} :: {}", of(Integer), of(List)),
            (List, 4..8) => format!("map {} {}", of(Function), of(List)),
            (List, _) => format!("upto ({} % 4)", of(Integer)),
            (Record, 0..6) => format!("{{a = {}, b = {}}}", of(Integer), of(Function)),
            (Record, _) => format!("{{a = {}, b = {}, c = 0}}", of(Integer), of(Function)),
            (Option, _) => format!("`Some {}", of(Integer)),
        }
    }

    fn leaf(&mut self, ty: Type) -> String {
        let named: Vec<_> = self.scope.iter().filter(|(_, own)| *own == ty).collect();
        if !named.is_empty() && self.rng.u32(..4) > 0 {
            return named[self.rng.usize(..named.len())].0.clone();
        }
        match ty {
            Type::Integer if self.rng.u32(..5) == 0 => self.input.into(),
            Type::Integer => self.rng.u32(..4).to_string(),
            Type::Bool => format!("({} < {})", self.leaf(Type::Integer), self.leaf(Type::Integer)),
            Type::Function => format!("(fun x -> x + {})", self.leaf(Type::Integer)),
            Type::List => ["[]", "[first]", "[1, second]"][self.rng.usize(..3)].into(),
            Type::Record => "{a = second, b = fun x -> x}".into(),
            Type::Option => "(if first < second then `None 0 else `Some first)".into(),
        }
    }
}
