//! From tokens to a tree, by precedence climbing.

use casuist_core::{Number, SourceId, Span};

use super::lexer::{Kind, Token, tokens};
use super::*;

pub(super) type Parsed<T> = Result<T, Problem>;

/// How tightly operators bind, loosest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Any,
    Or,
    And,
    Not,
    Comparison,
    Pair,
    Sum,
    Product,
    Prefix,
}

pub(crate) fn parse(text: &str, source: SourceId, dialect: Dialect) -> Parsed<Tree> {
    let tokens = tokens(text, source, dialect)?;
    let mut parser = Parser { tokens, at: 0, dialect, expressions: Vec::new(), depth: 0 };
    let root = parser.expression()?;
    match parser.peek().kind {
        Kind::End => Ok(Tree { expressions: parser.expressions, root }),
        _ => Err(parser.expected("an operator or the end of the program")),
    }
}

pub(super) struct Parser<'t> {
    tokens: Vec<Token<'t>>,
    at: usize,
    dialect: Dialect,
    expressions: Vec<Expression>,
    depth: u32,
}

impl<'t> Parser<'t> {
    pub(super) fn expression(&mut self) -> Parsed<Id> {
        self.tighter_than(Level::Any)
    }

    fn tighter_than(&mut self, floor: Level) -> Parsed<Id> {
        let start = self.peek().span;
        self.nested(|parser| {
            let mut left = parser.operand()?;
            while let Some((operator, level)) = parser.operator().filter(|it| it.1 > floor) {
                parser.advance();
                let to_the_right = operator == Operator::Pair;
                let right =
                    parser.tighter_than(if to_the_right { Level::Comparison } else { level })?;
                left = parser.add(Form::Binary(operator, left, right), start);
            }
            Ok(left)
        })
    }

    pub(super) fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth == MAX_NESTING {
            return Err(Problem::too_deep(self.peek().span));
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    fn operator(&self) -> Option<(Operator, Level)> {
        let product = if self.dialect == Dialect::Jay { Level::Product } else { Level::Sum };
        Some(match self.reserved() {
            "or" => (Operator::Or, Level::Or),
            "and" => (Operator::And, Level::And),
            "==" => (Operator::Equal, Level::Comparison),
            "<>" => (Operator::Unequal, Level::Comparison),
            "<" => (Operator::Less, Level::Comparison),
            "<=" => (Operator::AtMost, Level::Comparison),
            ">" => (Operator::Greater, Level::Comparison),
            ">=" => (Operator::AtLeast, Level::Comparison),
            "::" => (Operator::Pair, Level::Pair),
            "+" => (Operator::Add, Level::Sum),
            "-" => (Operator::Subtract, Level::Sum),
            "*" => (Operator::Multiply, product),
            "/" => (Operator::Divide, product),
            "%" => (Operator::Remainder, product),
            _ => return None,
        })
    }

    fn operand(&mut self) -> Parsed<Id> {
        let start = self.peek().span;
        let form = match self.reserved() {
            "let" => self.bindings()?,
            _ if self.accept("if") => {
                let condition = self.expression()?;
                self.expect("then")?;
                let then = self.expression()?;
                self.expect("else")?;
                Form::If(condition, then, self.expression()?)
            }
            _ if self.accept("fun") || self.accept("function") => {
                let parameters = self.parameters()?;
                self.expect("->")?;
                Form::Function(parameters, self.expression()?)
            }
            _ if self.accept("match") => self.match_arms()?,
            _ if self.accept("assert") => Form::Assert(self.tighter_than(Level::Prefix)?),
            _ if self.accept("assume") => Form::Assume(self.tighter_than(Level::Prefix)?),
            _ if self.accept("`") => {
                Form::Variant(self.name("a variant's label")?, self.tighter_than(Level::Prefix)?)
            }
            _ if self.accept("not") => Form::Not(match self.dialect {
                Dialect::Jay => self.tighter_than(Level::Not)?,
                Dialect::Natodefa => self.atom()?,
            }),
            _ => return self.call(),
        };
        let operand = self.add(form, start);
        match self.dialect {
            Dialect::Jay => Ok(operand),
            Dialect::Natodefa => self.fields_of(operand, start),
        }
    }

    /// A run of `let`s is one form, since programs are mostly that.
    fn bindings(&mut self) -> Parsed<Form> {
        let mut bindings = Vec::new();
        while self.accept("let") {
            bindings.push(if self.accept("rec") {
                Binding::Recursive(self.separated("with", Self::definition)?)
            } else if self.tokens.get(self.at + 1).is_some_and(|next| next.text == "=") {
                let name = self.binder()?;
                self.advance();
                Binding::Value(name, self.expression()?)
            } else {
                Binding::Function(self.definition()?)
            });
            self.expect("in")?;
        }
        Ok(Form::Let(bindings, self.expression()?))
    }

    fn definition(&mut self) -> Parsed<Definition> {
        let (name, parameters) = (self.binder()?, self.parameters()?);
        self.expect("=")?;
        Ok(Definition { name, parameters, body: self.expression()? })
    }

    fn parameters(&mut self) -> Parsed<Vec<Name>> {
        let mut parameters = Vec::new();
        while self.peek().kind == Kind::Name || self.reserved() == "_" {
            parameters.push(self.binder()?);
        }
        match parameters.len() {
            0 => Err(self.expected("a parameter")),
            count if count > MAX_NESTING as usize => Err(Problem::too_deep(self.peek().span)),
            _ => Ok(parameters),
        }
    }

    /// In Jay `f r.x` passes the field; in natodefa it takes the field of the result.
    fn call(&mut self) -> Parsed<Id> {
        let start = self.peek().span;
        let (mut callee, mut arguments) = (self.argument()?, Vec::new());
        while matches!(self.peek().kind, Kind::Name | Kind::Integer)
            || matches!(self.reserved(), "(" | "[" | "{" | "true" | "false" | "input")
        {
            arguments.push(self.argument()?);
        }
        if !arguments.is_empty() {
            callee = self.add(Form::Call(callee, arguments), start);
        }
        self.fields_of(callee, start)
    }

    fn argument(&mut self) -> Parsed<Id> {
        let start = self.peek().span;
        let atom = self.atom()?;
        match self.dialect {
            Dialect::Jay => self.fields_of(atom, start),
            Dialect::Natodefa => Ok(atom),
        }
    }

    fn fields_of(&mut self, mut record: Id, start: Span) -> Parsed<Id> {
        while self.accept(".") {
            let label = self.name("a label")?;
            record = self.add(Form::Field(record, label), start);
        }
        Ok(record)
    }

    fn atom(&mut self) -> Parsed<Id> {
        let token = self.peek();
        let form = match token.kind {
            Kind::Name => Form::Variable(self.name("a name")?),
            Kind::Integer => {
                self.advance();
                let too_long = || Problem::new(token.span, "this integer is too long");
                Form::Integer(Number::parse(token.text).ok_or_else(too_long)?)
            }
            _ if self.accept("true") => Form::Bool(true),
            _ if self.accept("false") => Form::Bool(false),
            _ if self.accept("input") => Form::Input,
            _ if self.accept("(") => {
                let inner = self.expression()?;
                return self.expect(")").map(|()| inner);
            }
            _ if self.accept("[") => Form::List(self.items("]", Self::expression)?),
            _ if self.accept("{") => {
                let fields = self.items("}", |parser| parser.labelled(Self::expression))?;
                Form::Record(by_label(fields)?)
            }
            _ => {
                let mut problem = self.expected("an expression");
                if token.text == "-" {
                    problem.help = Some("there is no unary minus; write `(0 - x)`".into());
                }
                return Err(problem);
            }
        };
        Ok(self.add(form, token.span))
    }

    pub(super) fn labelled<T>(&mut self, item: fn(&mut Self) -> Parsed<T>) -> Parsed<(Name, T)> {
        let label = self.name("a label")?;
        self.expect("=")?;
        Ok((label, item(self)?))
    }

    fn items<T>(&mut self, close: &str, item: fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let items = if self.reserved() == close { Vec::new() } else { self.separated(",", item)? };
        self.expect(close).map(|()| items)
    }

    pub(super) fn separated<T>(
        &mut self,
        separator: &str,
        item: fn(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.accept(separator) {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// A name, or `_`, which no expression can name.
    pub(super) fn binder(&mut self) -> Parsed<Name> {
        let span = self.peek().span;
        if self.accept("_") { Ok(Name { text: "_".into(), span }) } else { self.name("a name") }
    }

    pub(super) fn name(&mut self, what: &str) -> Parsed<Name> {
        let Token { kind: Kind::Name, text, span } = self.peek() else {
            return Err(self.expected(what));
        };
        self.advance();
        Ok(Name { text: text.into(), span })
    }

    pub(super) fn peek(&self) -> Token<'t> {
        self.tokens[self.at]
    }

    /// The next token if it is a keyword or a sign, and otherwise nothing.
    pub(super) fn reserved(&self) -> &'t str {
        if self.peek().kind == Kind::Reserved { self.peek().text } else { "" }
    }

    fn advance(&mut self) {
        self.at = (self.at + 1).min(self.tokens.len() - 1);
    }

    pub(super) fn accept(&mut self, word: &str) -> bool {
        let is_next = self.reserved() == word;
        self.at += usize::from(is_next);
        is_next
    }

    pub(super) fn expect(&mut self, word: &str) -> Parsed<()> {
        if self.accept(word) { Ok(()) } else { Err(self.expected(&format!("`{word}`"))) }
    }

    pub(super) fn expected(&self, what: &str) -> Problem {
        let token = self.peek();
        let found = match token.kind {
            Kind::End => "the end of the text".into(),
            _ => format!("`{}`", token.text),
        };
        Problem::new(token.span, format!("expected {what}, found {found}"))
    }

    /// From `start` to the last token taken.
    pub(super) fn since(&self, start: Span) -> Span {
        start.to(self.tokens[self.at - 1].span)
    }

    fn add(&mut self, form: Form, start: Span) -> Id {
        self.expressions.push(Expression { form, span: self.since(start) });
        Id(self.expressions.len() as u32 - 1)
    }
}

/// Sorts fields, and refuses a label that is given twice.
pub(super) fn by_label<T>(mut fields: Vec<(Name, T)>) -> Parsed<Vec<(Name, T)>> {
    fields.sort_by(|a, b| a.0.text.cmp(&b.0.text));
    match fields.windows(2).find(|pair| pair[0].0.text == pair[1].0.text) {
        Some([_, (again, _)]) => {
            Err(Problem::new(again.span, format!("the label `{}` is given twice", again.text)))
        }
        _ => Ok(fields),
    }
}
