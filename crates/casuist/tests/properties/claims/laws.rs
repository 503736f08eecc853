//! Laws in the manner of tax and benefit law, with every feature that a claim must allow for.

use std::fmt::{self, Write};

use crate::expressions::{Form, Names, PRELUDE};
use crate::laws::Drafter;

const INPUTS: [(&str, &str); 7] = [
    ("n", "integer"),
    ("flag", "boolean"),
    ("cash", "money"),
    ("sort_of", "Kind"),
    ("ages", "list of integer"),
    ("items", "list of Item"),
    ("rate", "decimal"),
];

const PRECONDITIONS: [(&str, &str); 7] = [
    ("n", "n >= 0"),
    ("n", "n = 2"),
    ("cash", "cash >= $0"),
    ("rate", "rate >= 0.0 and rate <= 1.0"),
    ("ages", "number of ages >= 1"),
    ("ages", "for all x among ages we have x >= 0"),
    ("items", "for all x among items we have x.price > $0"),
];

const USUAL: &[Form] = &[
    ("boolean", "not `boolean`"),
    ("boolean", "`boolean` and `boolean`"),
    ("boolean", "`boolean` or `boolean`"),
    ("boolean", "`integer` < `integer`"),
    ("boolean", "`integer` >= `integer`"),
    ("boolean", "`integer` = `integer`"),
    ("boolean", "`money` <= `money`"),
    ("boolean", "`Kind` with pattern Rare"),
    ("boolean", "number of `list of integer` >= 4"),
    ("boolean", "number of `list of Item` < 3"),
    ("boolean", "`list of integer` contains `integer`"),
    ("boolean", "`list of integer` = `list of integer`"),
    ("boolean", "exists x among `list of integer` such that x < `integer`"),
    ("boolean", "exists x among `list of Item` such that `boolean; x: Item`"),
    ("boolean", "for all x among `list of integer` we have `boolean; x: integer`"),
    ("integer", "`integer` + `integer`"),
    ("integer", "`integer` - `integer`"),
    ("integer", "`integer` * 2"),
    ("integer", "if `boolean` then `integer` else `integer`"),
    ("integer", "number of `list of integer`"),
    ("integer", "number of `list of Item`"),
    ("integer", "Integer.sum of `list of integer`"),
    ("integer", "maximum of `list of integer` or if list empty then `integer`"),
    ("integer", "minimum of `list of integer` or if list empty then `integer`"),
    (
        "integer",
        "combine all x among `list of integer` in y initially `integer` with y + `integer; x: integer`",
    ),
    (
        "integer",
        "combine all x among `list of integer` in y initially `integer` with `integer; x: integer; y: integer`",
    ),
    (
        "integer",
        "match List.nth_element of `list of integer`, `integer` with pattern -- Present content x: x -- Absent: 0",
    ),
    (
        "integer",
        "match `Kind` with pattern -- Counted content x: `integer; x: integer` -- anything: `integer`",
    ),
    (
        "integer",
        "combine all x among `list of integer` in y initially 0 with (if y + x > 4 then 4 else y + x)",
    ),
    (
        "integer",
        "(combine all x among `list of integer` in y initially (0, `integer`) with (y.1 + x, Integer.max of y.2, (y.1 + x))).2",
    ),
    (
        "integer",
        "Integer.sum of (map each x among `list of integer` to number of (list of y among `list of integer` such that y < x))",
    ),
    (
        "integer",
        "Integer.sum of (map each y among (map each x among `list of integer` to [x; `integer`]) to Integer.sum of y)",
    ),
    ("boolean", "Integer.sum of `list of integer` >= 0"),
    ("boolean", "not (exists x among `list of integer` such that x >= `integer`)"),
    ("money", "`money` + `money`"),
    ("money", "`money` - `money`"),
    ("money", "`money` * 30%"),
    ("money", "`money` * `decimal`"),
    ("money", "$100 * `integer`"),
    ("money", "Money.max of `money`, `money`"),
    ("money", "if `boolean` then `money` else `money`"),
    ("money", "`Item`.price"),
    ("money", "Money.sum of (map each x among `list of Item` to `money; x: Item`)"),
    ("Kind", "`Item`.kind"),
    ("list of integer", "list of x among `list of integer` such that `boolean; x: integer`"),
    ("list of integer", "map each x among `list of integer` to `integer; x: integer`"),
    ("list of integer", "`list of integer` ++ `list of integer`"),
    ("list of integer", "List.reverse of `list of integer`"),
    ("list of integer", "sort `list of integer` in increasing order"),
    ("list of integer", "List.remove_nth_element of `list of integer`, `integer`"),
    ("list of Item", "list of x among `list of Item` such that `boolean; x: Item`"),
];

/// Rare, since the solver may take all its time over them.
const PRODUCTS: &[Form] = &[
    ("integer", "`integer` * `integer`"),
    ("money", "`money` * `decimal` * `decimal`"),
    (
        "money",
        "combine all x among `list of integer` in y initially `money` with y * (1.0 + x / 100)",
    ),
    ("money", "`money` * (let x equals `integer` in if x > 0 then x / (x + 2) else 0.0)"),
    ("boolean", "`money` * `decimal` <= `money` * `decimal`"),
    (
        "money",
        "Money.sum of (map each x among `list of Item` to `money` * (x.price / (Money.sum of (map each y among `list of Item` to y.price))))",
    ),
];

const RISKY: &[Form] = &[
    ("money", "`money` / `integer`"),
    ("integer", "maximum of `list of integer`"),
    ("integer", "if `boolean` then `integer` else impossible"),
    (
        "integer",
        "integer of (Decimal.sum of (map each x among `list of integer` to 6 / `integer; x: integer`))",
    ),
    ("list of integer", "map each (x, y) among (`list of integer`, `list of integer`) to x + y"),
    ("list of integer", "List.sequence of 0, (Integer.min of `integer`, 9)"),
];

pub const EXTERNAL: &str = "\
> Module Reg external
```catala-metadata
declaration level content integer depends on x content integer
declaration levels content list of integer depends on x content integer
declaration pick content anything of type t
  depends on a content anything of type t, b content anything of type t
```
";

/// One of the things that the external module may do, none of which fails.
pub fn stand_in(seed: u64) -> String {
    let level = ["x", "0", "3 - x"][seed as usize % 3];
    let levels = ["[1; 2]", "[x; 0; x; 5]"][seed as usize / 3 % 2];
    let pick = ["a", "b"][seed as usize / 6 % 2];
    format!(
        "> Module Reg\n```catala-metadata\n\
         declaration level content integer depends on x content integer equals {level}\n\
         declaration levels content list of integer depends on x content integer equals {levels}\n\
         declaration pick content anything of type t\n  \
         depends on a content anything of type t, b content anything of type t equals {pick}\n```\n"
    )
}

/// Its entry is `Main`.
pub struct Law {
    pub text: String,
    pub assume: Vec<String>,
    /// The input that the searches are given one value of, by its index.
    pub fixed: Option<usize>,
    /// The outputs that are numbers, each with its type.
    pub numbers: Names,
    /// Whether a caller can apply the rule for `hidden` by way of a list among the outputs.
    pub hides_a_function: bool,
}

impl fmt::Display for Law {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "assuming {:?}, fixing input {:?}:\n{}", self.assume, self.fixed, self.text)
    }
}

/// An amendment rewrites one expression.
pub fn draft(seed: u64, amendment: Option<u32>) -> Law {
    let mut drafter = Drafter::new(seed, amendment);
    (drafter.writer.usual, drafter.writer.risky) = (USUAL, RISKY);
    let mut one_in = {
        let mut rng = drafter.rng.fork();
        move |n: u8| rng.u8(..n) == 0
    };
    let mut inputs = INPUTS.to_vec();
    drafter.rng.shuffle(&mut inputs[..6]);
    inputs.retain(|(name, _)| *name != "rate" || one_in(6));
    inputs.drain(drafter.rng.usize(2..=4)..6);
    let mut names: Names =
        inputs.iter().map(|(name, ty)| (name.to_string(), ty.to_string())).collect();
    let mut declared: String =
        inputs.iter().map(|(name, ty)| format!("  input {name} content {ty}\n")).collect();
    let (mut heading, mut constants) = (String::new(), String::new());

    let has_callee = one_in(5);
    let callee = if has_callee { drafter.callee() } else { String::new() };
    drafter.begin("Main");
    let mut assume = Vec::new();
    for (_, precondition) in
        PRECONDITIONS.iter().filter(|(input, _)| inputs.iter().any(|it| it.0 == *input))
    {
        if one_in(10) {
            drafter.line(format!("assertion {precondition}"));
        } else if one_in(12) {
            assume.push(precondition.to_string());
        }
    }
    if one_in(8) {
        heading += "> Using Reg\n";
        constants += "declaration table content list of integer equals Reg.levels of 2\n";
        let calls = [
            ("integer", "Reg.level of `integer`"),
            ("integer", "Reg.pick of `integer`, `integer`"),
            (
                "integer",
                "(maximum of table or if list empty then 0) - (minimum of table or if list empty then 0)",
            ),
        ];
        let call = calls[drafter.rng.usize(..3)];
        drafter.writer.calls.extend([call; 8]);
    }
    if one_in(8) {
        drafter.writer.calls.extend(PRODUCTS);
    }
    if one_in(10) {
        declared += "  input tariff content integer depends on z content integer\n";
        drafter.writer.calls.extend([("integer", "tariff of `integer`"); 3]);
    }
    if one_in(5) {
        declared += "  context cap content integer\n";
        drafter.define("cap", "integer", &names);
        names.push(("cap".into(), "integer".into()));
    }
    let with_parameter = |names: &Names| [&names[..], &[("z".into(), "integer".into())]].concat();
    if one_in(6) {
        declared += "  context step content integer depends on z content integer\n";
        drafter.define("step of z", "integer", &with_parameter(&names));
        drafter.writer.calls.extend([("integer", "step of `integer`"); 4]);
        drafter.writer.calls.push(("integer", "if step of 1 > 2 then step of 0 else step of 1"));
    }
    if has_callee {
        declared += "  inner scope Inner\n";
        drafter.define("inner.base", "integer", &names);
        names.push(("inner.due".into(), "money".into()));
    }

    let mut numbers = Names::new();
    for index in 1..=drafter.rng.u32(1..4) {
        let (name, ty) =
            (format!("v{index}"), drafter.rng.choice(["integer", "money", "boolean"]).unwrap());
        if one_in(6) {
            drafter.define(&format!("{name} state gross"), ty, &names);
            let with_itself = [&names[..], &[(name.clone(), ty.into())]].concat();
            drafter.define(&format!("{name} state net"), ty, &with_itself);
            writeln!(declared, "  output {name} content {ty} state gross state net").unwrap();
        } else if ty == "boolean" && one_in(2) {
            for _ in 0..2 {
                let condition = drafter.write("boolean", &names);
                drafter
                    .line(format!("rule {name} under condition {condition} consequence fulfilled"));
            }
            writeln!(declared, "  output {name} condition").unwrap();
        } else {
            drafter.define(&name, ty, &names);
            writeln!(declared, "  output {name} content {ty}").unwrap();
        }
        numbers.extend((ty != "boolean").then(|| (name.clone(), ty.into())));
        names.push((name, ty.into()));
    }
    for function in ["monthly", "yearly"] {
        if one_in(5) {
            writeln!(declared, "  output {function} content integer depends on z content integer")
                .unwrap();
            let condition = drafter.write("boolean", &with_parameter(&names));
            let value = drafter.write("integer", &with_parameter(&names));
            let condition = if one_in(2) {
                format!(" under condition {condition} consequence")
            } else {
                String::new()
            };
            drafter.line(format!("definition {function} of z{condition} equals {value}"));
        }
    }
    let hides_a_function = one_in(30);
    if hides_a_function {
        constants +=
            "declaration structure Box:\n  data f content integer depends on z content integer\n";
        declared += "  internal hidden content integer depends on z content integer\n  output boxes content list of Box\n";
        drafter.line("definition hidden of z equals z + 1".into());
        drafter.line("definition boxes equals [Box { -- f: hidden }]".into());
    }
    if one_in(4) {
        let (usually, otherwise) =
            (drafter.write("boolean", &names), drafter.write("boolean", &names));
        drafter.line(format!("assertion v1 = v1 and ({usually} or {otherwise})"));
    }
    if one_in(12) {
        let (guard, property) =
            (drafter.write("boolean", &names), drafter.write("boolean", &names[..1].to_vec()));
        write!(
            drafter.body,
            "scope Main under condition v1 = v1 and {guard}:\n  assertion {property}\n"
        )
        .unwrap();
    }
    let fixed = one_in(6).then(|| drafter.rng.usize(..2));
    let body = drafter.body;
    let text = format!(
        "{heading}```catala\n{PRELUDE}{constants}{callee}declaration scope Main:\n{declared}{body}```\n"
    );
    Law { text, assume, fixed, numbers, hides_a_function }
}
