//! The grammar of expressions, by precedence climbing.

use casuist_core::{Datum, Number, calendar};

use super::cursor::Parser;
use super::lexer::Token;
use super::*;
use crate::MAX_DIGITS;
use crate::dialect::Keyword as K;
use crate::problem::Result;

/// How tightly an operator binds, loosest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Logic,
    Comparison,
    Sum,
    Product,
    Application,
    Dot,
}

impl Parser<'_> {
    pub fn only_expression(&mut self) -> Result<Expr> {
        let expression = self.expression()?;
        if self.at(Token::End) { Ok(expression) } else { Err(self.expected("an operator")) }
    }

    pub fn expression(&mut self) -> Result<Expr> {
        self.operand(Level::Logic)
    }

    /// An expression with no operator looser than `level` at its top.
    pub fn operand(&mut self, level: Level) -> Result<Expr> {
        let depth = self.depth;
        self.descend()?;
        let json = self.attributes()?.json;
        let start = self.span();
        let form = match (self.prefix()?, json) {
            (Form::Constructor(name, None), Some(json)) => Form::Json(name, json),
            (form, _) => form,
        };
        let mut left = Expr { form, span: self.since(start) };
        while self.next_level().is_some_and(|next| next >= level) {
            self.descend()?;
            left = Expr { form: self.suffix(left.into())?, span: self.since(start) };
        }
        self.depth = depth;
        Ok(left)
    }

    fn boxed(&mut self, level: Level) -> Result<Sub> {
        self.operand(level).map(Box::new)
    }

    fn introduced(&mut self, keyword: K) -> Result<Sub> {
        self.expect(keyword)?;
        self.boxed(Level::Logic)
    }

    fn next_level(&self) -> Option<Level> {
        Some(match self.peek() {
            Token::Keyword(K::And | K::Or | K::Xor) => Level::Logic,
            Token::Operator(Primitive::Multiply | Primitive::Divide, _) => Level::Product,
            Token::Operator(primitive, _) if primitive.is_comparison() => Level::Comparison,
            Token::Operator(..) => Level::Sum,
            Token::Keyword(K::WithPattern) if self.ahead(1) == "--".into() => return None,
            Token::Keyword(K::Of | K::Contains | K::WithPattern | K::ButReplace) => {
                Level::Application
            }
            Token::Mark(".") => Level::Dot,
            _ => return None,
        })
    }

    fn suffix(&mut self, left: Sub) -> Result<Form> {
        let (token, level) = (self.peek(), self.next_level());
        let span = self.advance();
        let (primitive, suffix) = match token {
            Token::Operator(primitive, suffix) => (primitive, suffix),
            Token::Keyword(K::And) => (Primitive::And, None),
            Token::Keyword(K::Or) => (Primitive::Or, None),
            Token::Keyword(K::Xor) => (Primitive::Xor, None),
            Token::Keyword(K::Of) => {
                return Ok(Form::Call(
                    left,
                    self.separated(",", |p| p.operand(Level::Application))?,
                ));
            }
            Token::Keyword(K::Contains) => {
                return Ok(Form::Contains(left, self.boxed(Level::Application)?));
            }
            Token::Keyword(K::WithPattern) => return Ok(Form::Test(left, self.pattern()?)),
            Token::Keyword(K::ButReplace) => return Ok(Form::Replace(left, self.fields(1)?)),
            _ => return self.selection(left),
        };
        let right = self.boxed(match level {
            Some(Level::Comparison) => Level::Sum,
            Some(Level::Sum) => Level::Product,
            Some(Level::Product) => Level::Application,
            _ => Level::Logic,
        })?;
        if level == Some(Level::Comparison) && self.next_level() == level {
            return Err(Problem::at(self.span(), "comparisons cannot be chained"));
        }
        Ok(Form::Binary(Operator { primitive, suffix, span }, left, right))
    }

    fn selection(&mut self, whole: Sub) -> Result<Form> {
        if !self.at(Token::Integer) {
            return Ok(Form::Field(whole, Qualified { path: self.path(), name: self.lower()? }));
        }
        let position = self.lexeme().parse().ok().filter(|&position| position > 0);
        let position = position.ok_or_else(|| self.expected("a position from 1 on"))?;
        self.advance();
        Ok(Form::Component(whole, position))
    }

    fn prefix(&mut self) -> Result<Form> {
        let span = self.span();
        let unary = |parser: &mut Self, primitive, suffix| {
            parser.advance();
            Ok(Form::Unary(Operator { primitive, suffix, span }, parser.boxed(Level::Dot)?))
        };
        match self.peek() {
            Token::Integer | Token::Decimal => self.number(),
            Token::Money => self.amount(),
            Token::Date => self.date(),
            Token::Lower | Token::Upper => self.named(),
            Token::Mark("(") => self.parenthesised(),
            Token::Mark("[") => self.list(),
            Token::Operator(Primitive::Subtract, suffix) => unary(self, Primitive::Negate, suffix),
            Token::Keyword(K::Not) => unary(self, Primitive::Not, None),
            Token::Keyword(truth @ (K::True | K::False)) => {
                self.advance();
                Ok(Form::Literal(Datum::Bool(truth == K::True), Scalar::Boolean))
            }
            Token::Keyword(K::If) => {
                let (condition, then) = (self.introduced(K::If)?, self.introduced(K::Then)?);
                Ok(Form::If(condition, then, self.introduced(K::Else)?))
            }
            Token::Keyword(K::Let) => {
                self.advance();
                Ok(Form::Let(self.binders()?, self.introduced(K::Equals)?, self.introduced(K::In)?))
            }
            Token::Keyword(K::Assertion) => {
                let condition = self.introduced(K::Assertion)?;
                Ok(Form::Assert(condition, self.since(span), self.introduced(K::In)?))
            }
            Token::Keyword(K::Match) => self.matching(),
            Token::Keyword(K::Output) if self.ahead(1) == K::Of.into() => self.scope_call(),
            _ => self.list_expression(),
        }
    }

    fn exact(&mut self) -> Result<Number> {
        let point = self.dialect.numerals().point;
        let plain: String = self
            .lexeme()
            .chars()
            .filter(|&c| c.is_ascii_digit() || c == '-' || c == point)
            .map(|c| if c == point { '.' } else { c })
            .collect();
        let span = self.advance();
        let number = (plain.len() <= MAX_DIGITS).then(|| Number::parse(&plain)).flatten();
        number.ok_or_else(|| Problem::at(span, format!("this number has over {MAX_DIGITS} digits")))
    }

    fn number(&mut self) -> Result<Form> {
        let scalar = if self.at(Token::Integer) { Scalar::Integer } else { Scalar::Decimal };
        let (start, number) = (self.span(), self.exact()?);
        if self.eat("%") {
            let share = &number * &Number::fraction(1, 100);
            return Ok(Form::Literal(Datum::Number(share), Scalar::Decimal));
        }
        let Some(unit) = [K::Year, K::Month, K::Day].into_iter().position(|unit| self.eat(unit))
        else {
            return Ok(Form::Literal(Datum::Number(number), scalar));
        };
        if scalar == Scalar::Decimal {
            return Err(Problem::at(self.since(start), "a duration counts whole units"));
        }
        let mut parts = [Number::ZERO, Number::ZERO, Number::ZERO];
        parts[unit] = number;
        Ok(Form::Literal(Datum::Duration(parts.into()), Scalar::Duration))
    }

    fn amount(&mut self) -> Result<Form> {
        Ok(Form::Literal(Datum::Number(&self.exact()? * &100.into()), Scalar::Money))
    }

    fn date(&mut self) -> Result<Form> {
        let text = self.lexeme().trim_matches('|');
        let span = self.advance();
        let day = calendar::parse_day(text)
            .ok_or_else(|| Problem::at(span, format!("there is no day {text}")))?;
        Ok(Form::Literal(Datum::Number(day), Scalar::Date))
    }

    fn named(&mut self) -> Result<Form> {
        if let Some(builtin) = self.builtin().filter(|_| self.at_builtin_value()) {
            self.advance();
            return Ok(Form::Builtin(builtin));
        }
        let path = self.path();
        if !self.at(Token::Upper) {
            let name = Qualified { path, name: self.lower()? };
            let state = self.after(K::State, |p| p.attributes().and_then(|_| p.lower()))?;
            return Ok(Form::Name { name, state });
        }
        let name = Qualified { path, name: self.upper()? };
        match self.at("{") {
            true => Ok(Form::Structure(name, self.fields(1)?)),
            false => Ok(Form::Constructor(name, self.after(K::Content, |p| p.boxed(Level::Dot))?)),
        }
    }

    fn parenthesised(&mut self) -> Result<Form> {
        self.advance();
        let mut parts = self.separated(",", Self::expression)?;
        self.expect(")")?;
        Ok(match parts.len() {
            1 => Form::Parenthesised(parts.remove(0).into()),
            _ => Form::Tuple(parts),
        })
    }

    fn list(&mut self) -> Result<Form> {
        self.advance();
        let mut elements = Vec::new();
        while !self.eat("]") {
            elements.push(self.expression()?);
            if !self.eat(";") && !self.at("]") {
                return Err(self.expected_among(&[";".into(), "]".into()]));
            }
        }
        Ok(Form::List(elements))
    }

    fn fields(&mut self, at_least: usize) -> Result<Vec<(Name, Expr)>> {
        self.expect("{")?;
        let mut fields = Vec::new();
        while fields.len() < at_least || self.at("--") {
            self.expect("--")?;
            let name = self.lower()?;
            self.expect(":")?;
            fields.push((name, self.expression()?));
        }
        self.expect("}")?;
        Ok(fields)
    }

    fn scope_call(&mut self) -> Result<Form> {
        self.next += 2;
        let scope = self.qualified_upper()?;
        Ok(Form::CallScope(scope, self.after(K::With, |p| p.fields(0))?.unwrap_or_default()))
    }

    fn pattern(&mut self) -> Result<Pattern> {
        let constructor = self.qualified_upper()?;
        let binders = self.after(K::Content, Self::binders)?.unwrap_or_default();
        Ok(Pattern { constructor, binders })
    }

    fn matching(&mut self) -> Result<Form> {
        let scrutinee = self.introduced(K::Match)?;
        self.expect(K::WithPattern)?;
        let mut arms = Vec::new();
        while arms.is_empty() || self.at("--") {
            let start = self.span();
            self.expect("--")?;
            let pattern = if self.eat(K::Anything) { None } else { Some(self.pattern()?) };
            self.expect(":")?;
            arms.push(Arm { pattern, body: self.expression()?, span: self.since(start) });
        }
        Ok(Form::Match(scrutinee, arms))
    }
}
