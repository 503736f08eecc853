//! Just enough of an S-expression reader to move a program's forms about.

use std::fmt::{self, Display};

#[derive(Clone, Debug, PartialEq)]
pub enum Sexp {
    /// As written, with any quotation marks before a list as an atom of their own.
    Atom(String),
    List(Vec<Sexp>),
}

pub fn atom(text: &str) -> Sexp {
    Sexp::Atom(text.into())
}

/// One form, from text that is known to hold one.
pub fn form(text: &str) -> Sexp {
    read(text).pop().unwrap_or(Sexp::List(Vec::new()))
}

pub fn read(mut text: &str) -> Vec<Sexp> {
    items(&mut text)
}

fn items(text: &mut &str) -> Vec<Sexp> {
    let mut all: Vec<Sexp> = std::iter::from_fn(|| datum(text)).collect();
    let dots: Vec<usize> = (0..all.len()).filter(|&at| all[at] == atom(".")).collect();
    if let [first, second] = dots[..] {
        let operator = all.drain(first..=second).nth(1);
        all.splice(0..0, operator);
    }
    all
}

/// `None` at a closing bracket, which is consumed.
fn datum(text: &mut &str) -> Option<Sexp> {
    let whole = text.trim_start();
    let first = whole.chars().next()?;
    let (rest, after) =
        (&whole[first.len_utf8()..], |mark| whole.split_once(mark).map_or("", |it| it.1));
    *text = rest;
    match first {
        ';' => *text = after("\n"),
        '#' if rest.starts_with('|') => *text = after("|#"),
        '#' if rest.starts_with(';') => {
            *text = &rest[1..];
            datum(text);
        }
        ')' | ']' | '}' => return None,
        '(' | '[' | '{' => return Some(Sexp::List(items(text))),
        '\'' => return Some(Sexp::List(vec![atom("quote"), datum(text)?])),
        _ => {
            let mut is_escaped = false;
            let closes = |letter: char| {
                let is_end = letter == '"' && !is_escaped;
                is_escaped = letter == '\\' && !is_escaped;
                is_end
            };
            let length = match first {
                '"' => rest.find(closes).map(|at| at + 2),
                _ => whole.find(|it: char| it.is_whitespace() || "()[]{};".contains(it)),
            };
            let (token, rest) = whole.split_at(length.unwrap_or(whole.len()));
            *text = rest;
            return Some(atom(token));
        }
    }
    datum(text)
}

impl Sexp {
    pub fn items(&self) -> &[Sexp] {
        if let Sexp::List(items) = self { items } else { &[] }
    }

    pub fn name(&self) -> &str {
        if let Sexp::Atom(name) = self { name } else { "" }
    }

    pub fn head(&self) -> &str {
        self.items().first().map_or("", Sexp::name)
    }

    pub fn operands(&self) -> &[Sexp] {
        self.items().get(1..).unwrap_or_default()
    }

    pub fn mentions(&self, name: &str) -> bool {
        self.name() == name || self.items().iter().any(|item| item.mentions(name))
    }

    /// Rewrites the parts, and then the whole.
    pub fn rewritten(&self, rule: &mut impl FnMut(Sexp) -> Sexp) -> Sexp {
        let inner = match self {
            Sexp::List(items) => {
                Sexp::List(items.iter().map(|item| item.rewritten(rule)).collect())
            }
            atom => atom.clone(),
        };
        rule(inner)
    }
}

impl Display for Sexp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Sexp::Atom(text) => f.write_str(text),
            Sexp::List(items) => write!(f, "({})", joined(items, " ")),
        }
    }
}

pub fn joined(all: &[Sexp], separator: &str) -> String {
    all.iter().map(Sexp::to_string).collect::<Vec<_>>().join(separator)
}
