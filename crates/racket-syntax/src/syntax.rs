//! S-expressions with their places: what the reader gives and macros rewrite.

use std::rc::Rc;

use casuist_core::{Number, Span};

#[derive(Clone, Debug)]
pub struct Syntax {
    pub kind: Kind,
    pub span: Span,
    /// Whether it stands in a file of the user's, and did not come from a built-in macro.
    pub written: bool,
    /// How deeply it nests.
    pub height: u32,
}

#[derive(Clone, Debug)]
pub enum Kind {
    Name(Name),
    Keyword(Rc<str>),
    Bool(bool),
    Number(Rc<Numeral>),
    Char(char),
    String(Rc<str>),
    List(Rc<[Syntax]>),
    /// At least one element, and a tail that is no list.
    Dotted(Rc<[Syntax]>, Rc<Syntax>),
    Vector(Rc<[Syntax]>),
    Box(Rc<Syntax>),
    /// A table, prefab, byte string or regular expression: the function that makes it, and its operand.
    Made(&'static str, Rc<Syntax>),
    /// A literal of a kind that is not supported, such as "a vector of floats".
    Foreign(&'static str),
}

/// A symbol as an identifier. Each use of a macro renames what it introduces to fresh aliases.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Name {
    pub symbol: Rc<str>,
    pub alias: Alias,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Alias(pub u32);

impl Alias {
    pub const NONE: Alias = Alias(u32::MAX);
    /// Means what the symbol means in the library, whatever the program binds.
    pub const LIBRARY: Alias = Alias(u32::MAX - 1);
}

impl Name {
    pub fn plain(symbol: impl Into<Rc<str>>) -> Name {
        Name { symbol: symbol.into(), alias: Alias::NONE }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Real {
    Exact(Number),
    Float(f64),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Numeral {
    Real(Real),
    /// Both parts are exact or both are floats, and the second is not an exact zero.
    Complex(Real, Real),
}

/// What is wrong with a piece of source.
#[derive(Clone, Debug)]
pub struct Fault {
    pub span: Span,
    pub message: String,
    /// Whether the source may well be valid Racket.
    pub is_unsupported: bool,
}

impl Fault {
    pub fn new(span: Span, message: impl Into<String>) -> Fault {
        Fault { span, message: message.into(), is_unsupported: false }
    }

    pub fn unsupported(span: Span, what: &str) -> Fault {
        Fault { span, message: format!("{what} is not supported"), is_unsupported: true }
    }
}

pub type Parsed<T> = Result<T, Fault>;

impl Syntax {
    pub fn new(kind: Kind, span: Span, written: bool) -> Syntax {
        let tallest = |items: &[Syntax]| items.iter().map(|item| item.height).max().unwrap_or(0);
        let height = match &kind {
            Kind::List(items) | Kind::Vector(items) => tallest(items) + 1,
            Kind::Dotted(items, tail) => tallest(items).max(tail.height) + 1,
            Kind::Box(inner) | Kind::Made(_, inner) => inner.height + 1,
            _ => 0,
        };
        Syntax { kind, span, written, height }
    }

    pub fn name(&self) -> Option<&Name> {
        if let Kind::Name(name) = &self.kind { Some(name) } else { None }
    }

    pub fn symbol(&self) -> Option<&str> {
        self.name().map(|name| &*name.symbol)
    }

    pub fn keyword(&self) -> Option<&str> {
        if let Kind::Keyword(keyword) = &self.kind { Some(keyword) } else { None }
    }

    pub fn string(&self) -> Option<&str> {
        if let Kind::String(text) = &self.kind { Some(text) } else { None }
    }

    pub fn index(&self) -> Option<usize> {
        let Kind::Number(numeral) = &self.kind else { return None };
        let Numeral::Real(Real::Exact(number)) = &**numeral else { return None };
        number.to_i64()?.try_into().ok()
    }

    pub fn list(&self) -> Option<&[Syntax]> {
        if let Kind::List(items) = &self.kind { Some(items) } else { None }
    }

    /// The elements and the improper tail. What is no pair is all tail.
    pub fn spine(&self) -> (&[Syntax], Option<&Syntax>) {
        match &self.kind {
            Kind::List(items) => (items, None),
            Kind::Dotted(items, tail) => (items, Some(tail)),
            _ => (&[], Some(self)),
        }
    }

    pub fn head(&self) -> Option<&Syntax> {
        self.spine().0.first()
    }

    pub fn head_symbol(&self) -> Option<&str> {
        self.head()?.symbol()
    }

    pub fn fault(&self, message: impl Into<String>) -> Fault {
        Fault::new(self.span, message)
    }

    pub fn malformed(&self) -> Fault {
        match self.head_symbol().or(self.symbol()) {
            Some(form) => self.fault(format!("bad syntax in `{form}`")),
            None => self.fault("bad syntax"),
        }
    }

    pub fn expect_name(&self) -> Parsed<&Name> {
        self.name().ok_or_else(|| self.fault("expected a name"))
    }

    pub fn expect_list(&self) -> Parsed<&[Syntax]> {
        self.list().ok_or_else(|| self.fault("expected a list in parentheses"))
    }

    /// Whether both are the same literal, other than a compound one.
    pub fn is_same_atom(&self, other: &Syntax) -> bool {
        match (&self.kind, &other.kind) {
            (Kind::Keyword(a), Kind::Keyword(b)) | (Kind::String(a), Kind::String(b)) => a == b,
            (Kind::Bool(a), Kind::Bool(b)) => a == b,
            (Kind::Char(a), Kind::Char(b)) => a == b,
            (Kind::Number(a), Kind::Number(b)) => a == b,
            _ => false,
        }
    }

    /// What follows the head of a proper list.
    pub fn operands(&self) -> Parsed<&[Syntax]> {
        self.list().and_then(|items| items.get(1..)).ok_or_else(|| self.malformed())
    }

    pub fn exactly<const N: usize>(&self) -> Parsed<&[Syntax; N]> {
        self.operands()?.try_into().map_err(|_| self.malformed())
    }

    /// The two elements of a list such as `[name value]`.
    pub fn couple(&self) -> Parsed<(&Syntax, &Syntax)> {
        match self.list() {
            Some([first, second]) => Ok((first, second)),
            _ => Err(self.fault("expected two things in brackets")),
        }
    }

    /// New syntax at this place, which the user did not write.
    pub fn make(&self, kind: Kind) -> Syntax {
        Syntax::new(kind, self.span, false)
    }

    pub fn make_list(&self, items: impl IntoIterator<Item = Syntax>) -> Syntax {
        self.make(Kind::List(items.into_iter().collect()))
    }

    pub fn make_string(&self, text: &str) -> Syntax {
        self.make(Kind::String(text.into()))
    }

    pub fn make_integer(&self, integer: i64) -> Syntax {
        self.make(Kind::Number(Rc::new(Numeral::Real(Real::Exact(integer.into())))))
    }

    pub fn make_index(&self, index: usize) -> Syntax {
        self.make_integer(index as i64)
    }

    pub fn make_bool(&self, value: bool) -> Syntax {
        self.make(Kind::Bool(value))
    }

    /// A name that is bound where this one would be.
    pub fn respelt(&self, symbol: &str) -> Syntax {
        let alias = self.name().map_or(Alias::NONE, |name| name.alias);
        self.make(Kind::Name(Name { symbol: symbol.into(), alias }))
    }

    /// `(let ([name value]) body)`.
    pub fn bind(&self, name: &Syntax, value: Syntax, body: Syntax) -> Syntax {
        self.form("let", [self.make_list([self.make_list([name.clone(), value])]), body])
    }

    /// `(let () body ...)`.
    pub fn block(&self, body: &[Syntax]) -> Syntax {
        self.form("let", [self.make_list([])].into_iter().chain(body.iter().cloned()))
    }

    /// `(lambda () body)`.
    pub fn thunk(&self, body: Syntax) -> Syntax {
        self.form("lambda", [self.make_list([]), body])
    }

    /// The library's `symbol`.
    pub fn library(&self, symbol: &str) -> Syntax {
        self.make(Kind::Name(Name { symbol: symbol.into(), alias: Alias::LIBRARY }))
    }

    /// A use of the library's form or function `head`.
    pub fn form(&self, head: &str, operands: impl IntoIterator<Item = Syntax>) -> Syntax {
        self.make_list([self.library(head)].into_iter().chain(operands))
    }

    pub fn quoted(&self) -> Syntax {
        self.form("quote", [self.clone()])
    }
}

impl Kind {
    /// `(items ... . tail)`, in normal form.
    pub fn dotted(mut items: Vec<Syntax>, tail: Option<Syntax>) -> Kind {
        let Some(tail) = tail else { return Kind::List(items.into()) };
        if items.is_empty() {
            return tail.kind;
        }
        let (more, end) = tail.spine();
        items.extend_from_slice(more);
        match end {
            Some(end) => Kind::Dotted(items.into(), Rc::new(end.clone())),
            None => Kind::List(items.into()),
        }
    }
}
