//! Terms as S-expressions over inputs by name, which another version of the program can read.
//!
//! A place is a path with its type, as in `children.0.age:integer`. Amounts are in cents, and dates
//! are days from 0000-01-01. `(is PLACE CASE...)` tests a variant, and `PLACE:count` is a list's length.
//! `@call` is the output that is called, and `@call.share.1` the first argument of `share`.

use std::fmt::Write;
use std::iter::Peekable;

use casuist_core::ir::Program;
use casuist_core::{Number, Shape};
use casuist_machine::{COMPUTED_SEQUENCE, Scalar, TermContext, Value};
use casuist_search::merge::Encoding;
use casuist_smt::{Comparison, Node, Term, Terms};
use rustc_hash::FxHashMap;

use super::roots::{self, Root};

/// A shared term is written each time, so a condition can be far larger than its formula.
const MAX_BYTES: usize = 10_000;
const DURATION_PARTS: [&str; 3] = ["years", "months", "days"];

/// The guard with the limits of the encoding, and the preconditions.
pub(super) fn write(
    encoding: &mut Encoding,
    program: &Program,
    guard: Term,
) -> Option<(String, Vec<String>)> {
    let mut roots = roots::inputs(encoding, program);
    roots.extend((!encoding.unknowns.calls.is_empty()).then(|| roots::call(encoding, program)));
    let (inputs, cx) = (&program.signature.inputs, &mut encoding.prover.cx);
    let is_stated = |list: &String| {
        let root = list.split(['.', '[']).next();
        let is_function = |part: &Shape| matches!(part, Shape::Function(_));
        list == COMPUTED_SEQUENCE
            || inputs.iter().any(|it| Some(&*it.name) == root && !it.shape.holds(&is_function))
    };
    if !cx.bounded_lists.keys().all(is_stated) {
        return None;
    }
    let support = cx.terms.support(guard);
    let (places, limits) = Default::default();
    let mut writer = Writer { terms: &cx.terms, support: &support, places, limits };
    for Root { name, shape, value } in &roots {
        writer.name(name, shape, value, "")?;
    }
    let condition = match (writer.term(guard)?, writer.limits.join(" ")) {
        (guard, limits) if limits.is_empty() => guard,
        (guard, limits) => format!("(and {guard} {limits})"),
    };
    let given = encoding.formula.accepted.iter().flat_map(|&it| cx.terms.conjuncts(it));
    let given = given.map(|it| writer.term(it)).collect::<Option<_>>()?;
    (condition.len() <= MAX_BYTES).then_some((condition, given))
}

/// `None` if the condition names what the entry no longer takes, or a member of a summarised list.
pub(super) fn read(
    encoding: &mut Encoding,
    program: &Program,
    condition: &str,
    given: &[String],
) -> Option<Term> {
    let mut roots = roots::inputs(encoding, program);
    roots.push(roots::call(encoding, program));
    let (cx, mut parts) = (&mut encoding.prover.cx, Vec::new());
    for (index, text) in [condition].into_iter().chain(given.iter().map(|it| &**it)).enumerate() {
        let spaced = text.replace('(', " ( ").replace(')', " ) ");
        let words = spaced.split_whitespace().peekable();
        let mut reader = Reader { cx, roots: &roots, words, names_lost_input: false };
        match (text.len() <= MAX_BYTES).then(|| reader.boolean()).flatten() {
            Some(term) if reader.words.next().is_none() => parts.push(term),
            // The guard alone made each input fail, so a precondition may go with all its inputs.
            None if index > 0 && reader.names_lost_input && !reader.names_any_input(&spaced) => {}
            _ => return None,
        }
    }
    Some(cx.terms.all(&parts))
}

fn type_name(shape: &Shape) -> Option<&'static str> {
    Some(match shape {
        Shape::Bool => "boolean",
        Shape::Integer => "integer",
        Shape::Decimal => "decimal",
        Shape::Money => "money",
        Shape::Date => "date",
        Shape::List(_) => "count",
        _ => return None,
    })
}

fn case_names(shape: &Shape) -> Vec<&str> {
    match shape {
        Shape::Variant(variant) => variant.cases.iter().map(|case| &*case.name).collect(),
        Shape::Optional(_) => vec!["Absent", "Present"],
        _ => Vec::new(),
    }
}

struct Writer<'a> {
    terms: &'a Terms,
    /// The guard's unknowns.
    support: &'a [Term],
    /// For a variant, with the names of its cases.
    places: FxHashMap<Term, (String, Vec<&'a str>)>,
    /// What the encoding takes for granted, and a later one may not.
    limits: Vec<String>,
}

impl<'a> Writer<'a> {
    /// Names the unknowns of an input's part, which exists where the conditions of `exists` hold.
    fn name(&mut self, path: &str, shape: &'a Shape, value: &Value, exists: &str) -> Option<()> {
        let place = format!("{path}:{}", type_name(shape).unwrap_or_default());
        match (shape, value) {
            (Shape::Bool, Value::Bool(term)) => match term.as_bool() {
                Some(true) => self.limit(exists, place),
                Some(false) => self.limit(exists, format!("(not {place})")),
                None => drop(self.places.insert(*term, (place, Vec::new()))),
            },
            (Shape::Opaque(_), Value::Number(_)) | (_, Value::UnknownFunction(_)) => {}
            (_, Value::Number(number)) => self.number(place, number, exists),
            (_, Value::Duration(parts)) => {
                for (name, part) in DURATION_PARTS.iter().zip(parts.iter()) {
                    self.number(format!("{path}.{name}:integer"), part, exists);
                }
            }
            (Shape::Record(record), Value::Record(values)) => {
                for (field, value) in record.fields.iter().zip(values.iter()) {
                    self.name(&format!("{path}.{}", field.name), &field.shape, value, exists)?;
                }
            }
            (Shape::Tuple(parts), Value::Record(values)) => {
                for (position, (shape, value)) in (1..).zip(parts.iter().zip(values.iter())) {
                    self.name(&format!("{path}.{position}"), shape, value, exists)?;
                }
            }
            (_, Value::Variant(variant)) => {
                let (cases, payloads) = (case_names(shape), shape.payloads());
                match &variant.case {
                    Scalar::Known(case) => self
                        .limit(exists, format!("(is {path} {})", cases[case.to_i64()? as usize])),
                    Scalar::Term(term) => {
                        // A case that is added later was never accepted.
                        if self.support.contains(term) && matches!(shape, Shape::Variant(_)) {
                            self.limit(exists, format!("(is {path} {})", cases.join(" ")));
                        }
                        self.places.insert(*term, (path.into(), cases.clone()));
                    }
                }
                for (case, value) in &variant.payloads {
                    let (name, shape) = (cases[*case as usize], payloads[*case as usize]?);
                    let exists = format!("{exists} (is {path} {name})");
                    self.name(&format!("{path}.{name}"), shape, value, &exists)?;
                }
            }
            (Shape::List(element), Value::List(list)) => {
                self.number(place.clone(), &list.length, exists);
                self.limit(exists, format!("(<= {place} {})", list.items.len()));
                for (index, item) in list.items.iter().enumerate() {
                    let exists = format!("{exists} (< {index} {place})");
                    self.name(&format!("{path}.{index}"), element, &item.value, &exists)?;
                }
            }
            (_, Value::Summary(summary)) => self.number(place, &summary.length, exists),
            _ => return None,
        }
        Some(())
    }

    fn number(&mut self, place: String, number: &Scalar, exists: &str) {
        match number {
            Scalar::Known(value) => self.limit(exists, format!("(= {place} {value})")),
            Scalar::Term(term) => drop(self.places.insert(*term, (place, Vec::new()))),
        }
    }

    fn limit(&mut self, exists: &str, limit: String) {
        let guarded = || format!("(not (and{exists} (not {limit})))");
        self.limits.push(if exists.is_empty() { limit.clone() } else { guarded() });
    }

    fn term(&self, term: Term) -> Option<String> {
        let mut text = String::new();
        self.append(term, &mut text).map(|()| text)
    }

    fn append(&self, term: Term, text: &mut String) -> Option<()> {
        if text.len() > MAX_BYTES {
            return None;
        }
        let node = self.terms.node(term);
        let (mut operands, mut last) = (node.operands().to_vec(), None);
        let operator = match node {
            _ if term.is_negated() => {
                operands = vec![!term];
                "not"
            }
            Node::True | Node::All(_) => "and",
            Node::Number(value) => return write!(text, "{value}").ok(),
            Node::Unknown(_) => {
                let (place, _) = self.places.get(&term).filter(|(_, cases)| cases.is_empty())?;
                return text.write_str(place).ok();
            }
            Node::Among(subject, bits) => {
                let (place, cases) = self.places.get(subject)?;
                let among = (0..).zip(cases).filter(|(index, _)| bits >> index & 1 == 1);
                let among: Vec<&str> = among.map(|(_, name)| *name).collect();
                return write!(text, "(is {place} {})", among.join(" ")).ok();
            }
            Node::Sum(parts, constant) => {
                text.push_str(&format!("(+ {constant}"));
                for (factor, part) in parts {
                    text.push_str(&format!(" (* {factor} "));
                    self.append(*part, text)?;
                    text.push(')');
                }
                return text.write_char(')').ok();
            }
            Node::Compare(comparison, _, bound) => {
                last = Some(format!(" {bound}"));
                match comparison {
                    Comparison::AtMost => "<=",
                    Comparison::Below => "<",
                    Comparison::Equal => "=",
                }
            }
            Node::Choose(..) => "if",
            Node::Product(..) => "*",
            Node::Quotient(..) => "/",
            Node::Floor(_) => "floor",
            Node::Round(_) => "round",
            Node::MonthStart(_) => "month-start",
            Node::MonthLength(_) => "month-length",
            Node::MonthOf(_) => "month-of",
            _ => return None,
        };
        text.extend(["(", operator]);
        for operand in operands {
            text.push(' ');
            self.append(operand, text)?;
        }
        text.extend(last.as_deref().into_iter().chain([")"]));
        Some(())
    }
}

struct Reader<'a, 't> {
    cx: &'a mut TermContext,
    roots: &'a [Root],
    words: Peekable<std::str::SplitWhitespace<'t>>,
    names_lost_input: bool,
}

impl Reader<'_, '_> {
    fn boolean(&mut self) -> Option<Term> {
        let word = self.words.next()?;
        if word != "(" {
            return match self.typed_place(word)? {
                (Shape::Bool, Value::Bool(term)) => Some(term),
                (Shape::Bool, _) => Some(Term::FALSE),
                _ => None,
            };
        }
        let term = match self.words.next()? {
            "not" => !self.boolean()?,
            "and" => {
                let parts = self.rest(Self::boolean)?;
                self.cx.terms.all(&parts)
            }
            "is" => {
                let path = self.words.next()?;
                let (shape, value) = self.place(path)?;
                let wanted = self.rest(|it| it.words.next())?;
                let cases = (0..).zip(case_names(&shape)).filter(|(_, it)| wanted.contains(it));
                let cases: Vec<u32> = cases.map(|(index, _)| index).collect();
                match value {
                    Value::Variant(variant) => self.cx.among(&variant.case, &cases),
                    Value::Nothing => cases.contains(&0).into(),
                    _ => return None,
                }
            }
            relation => {
                let (left, right) = (self.number()?, self.number()?);
                match relation {
                    "<=" => self.cx.terms.at_most(left, right),
                    "<" => self.cx.terms.less(left, right),
                    "=" => self.cx.terms.equal(left, right),
                    _ => return None,
                }
            }
        };
        (self.words.next()? == ")").then_some(term)
    }

    fn number(&mut self) -> Option<Term> {
        let word = self.words.next()?;
        if word != "(" {
            let scalar = match Number::parse(word) {
                Some(number) => number.into(),
                None => match self.typed_place(word)? {
                    (Shape::Bool, _) => return None,
                    (_, Value::Number(number)) => number,
                    (_, Value::List(list)) => list.length.clone(),
                    (_, Value::Summary(summary)) => summary.length.clone(),
                    _ => Scalar::ZERO,
                },
            };
            return Some(self.cx.term(&scalar));
        }
        let operator = self.words.next()?;
        let condition = if operator == "if" { Some(self.boolean()?) } else { None };
        let (operands, terms) = (self.rest(Self::number)?, &mut self.cx.terms);
        let is_whole = |term: Term| terms.grain(term).is_some_and(Number::is_integer);
        let term = match (operator, &operands[..]) {
            ("if", &[a, b]) => terms.choose(condition?, a, b),
            ("+", parts) => {
                terms.sum(&Vec::from_iter(parts.iter().map(|&it| (Number::ONE, it))), Number::ZERO)
            }
            ("*", &[a, b]) => terms.multiply(a, b),
            ("/", &[a, b]) => terms.divide(a, b),
            ("floor", &[a]) => terms.floor(a),
            ("round", &[a]) => terms.round(a),
            ("month-start", &[a]) if is_whole(a) => terms.month_start(a),
            ("month-length", &[a]) if is_whole(a) => terms.month_length(a),
            ("month-of", &[a]) if is_whole(a) => terms.month_of(a),
            _ => return None,
        };
        (self.words.next()? == ")").then_some(term)
    }

    /// Up to the closing bracket.
    fn rest<T>(&mut self, read: impl Fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        let mut all = Vec::new();
        while *self.words.peek()? != ")" {
            all.push(read(self)?);
        }
        Some(all)
    }

    fn names_any_input(&mut self, text: &str) -> bool {
        let mut paths = text.split_whitespace().filter_map(|word| word.split(':').next());
        paths.any(|path| self.place(path).is_some())
    }

    fn typed_place(&mut self, word: &str) -> Option<(Shape, Value)> {
        let (path, name) = word.rsplit_once(':')?;
        self.place(path).filter(|(shape, _)| type_name(shape) == Some(name))
    }

    /// The value is `Nothing` for a part that no input of this encoding has.
    fn place(&mut self, path: &str) -> Option<(Shape, Value)> {
        let mut steps = path.split('.');
        let root = steps.next()?;
        let found = self.roots.iter().find(|it| it.name == root);
        self.names_lost_input = found.is_none();
        let (mut shape, mut value) = found.map(|it| (it.shape.clone(), it.value.clone()))?;
        for step in steps {
            let (fields, cases) = (shape.fields(), case_names(&shape));
            let names = fields.iter().map(|it| &*it.name).chain(cases);
            let index = match &shape {
                Shape::List(_) => step.parse().ok(),
                Shape::Duration => DURATION_PARTS.iter().position(|it| *it == step),
                _ => names.into_iter().position(|it| it == step),
            };
            self.names_lost_input = index.is_none();
            let index = index?;
            value = match &value {
                Value::Record(values) => values.get(index).cloned(),
                Value::Variant(variant) => variant.payload(index as u32).cloned(),
                Value::List(list) => list.items.get(index).map(|item| item.value.clone()),
                Value::Duration(parts) => Some(Value::Number(parts[index].clone())),
                Value::Nothing => None,
                _ => return None,
            }
            .unwrap_or_default();
            shape = match &shape {
                Shape::List(element) => (**element).clone(),
                Shape::Duration => Shape::Integer,
                Shape::Variant(_) | Shape::Optional(_) => shape.payloads()[index]?.clone(),
                _ => fields[index].shape.clone(),
            };
        }
        Some((shape, value))
    }
}
