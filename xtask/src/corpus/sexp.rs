//! S-expressions without places, for moving a program's forms about.

use std::fmt::{self, Display};

use casuist_core::{Source, SourceId, SourceKind};
use casuist_racket_syntax::read::Reader;
use casuist_racket_syntax::syntax::Syntax;

#[derive(Clone, Debug, PartialEq)]
pub enum Sexp {
    /// As written.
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

/// Panics unless the text is valid Racket, as the corpus and Casuist's witnesses are.
pub fn read(text: &str) -> Vec<Sexp> {
    let source = Source::new(String::new(), text.into(), SourceKind::File);
    let forms = Reader::new(&source, SourceId(0), 0).all().expect("the text is valid Racket");
    forms.iter().map(|form| as_written(form, text)).collect()
}

fn as_written(form: &Syntax, text: &str) -> Sexp {
    match (form.spine(), form.symbol()) {
        (([], Some(_)), Some(name))
            if name.starts_with(char::is_alphabetic) && !name.contains(' ') =>
        {
            atom(name)
        }
        (([], Some(_)), _) => atom(&text[form.span.start as usize..form.span.end as usize]),
        ((items, tail), _) => {
            let tail = tail.into_iter().flat_map(|tail| [atom("."), as_written(tail, text)]);
            Sexp::List(items.iter().map(|item| as_written(item, text)).chain(tail).collect())
        }
    }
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
