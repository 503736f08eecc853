//! The grammar of the expressions that visit a list.

use super::cursor::Parser;
use super::expressions::Level;
use super::lexer::Token;
use super::*;
use crate::dialect::Keyword as K;
use crate::problem::Result;

impl Parser<'_> {
    pub fn list_expression(&mut self) -> Result<Form> {
        let rule: fn(&mut Self) -> Result<Traversal> = match self.peek() {
            Token::Keyword(K::Sum) => {
                self.advance();
                let element = self.written_type()?;
                self.expect(K::Of)?;
                return Ok(Form::Sum(element, self.operand(Level::Application)?.into()));
            }
            Token::Keyword(K::MapEach) => |p| p.among(Self::map),
            Token::Keyword(K::ListOf) => |p| p.among(|p| p.such_that().map(Goal::Filter)),
            Token::Keyword(K::Exists) => |p| p.among(|p| p.such_that().map(Goal::Exists)),
            Token::Keyword(K::For) => |p| {
                p.expect(K::All)?;
                p.among(|p| p.expect(K::WeHave).and_then(|()| p.expression()).map(Goal::ForAll))
            },
            Token::Keyword(K::Combine) => |p| p.expect(K::All).and_then(|()| p.among(Self::fold)),
            Token::Keyword(K::Content) => |p| p.expect(K::Of).and_then(|()| p.among(Self::choice)),
            Token::Keyword(K::Maximum) => |p| p.extremum(true),
            Token::Keyword(K::Minimum) => |p| p.extremum(false),
            Token::Keyword(K::Sort) => Self::sort,
            _ => return Err(self.expected("an expression")),
        };
        self.advance();
        Ok(Form::Traverse(rule(self)?.into()))
    }

    fn among(&mut self, goal: fn(&mut Self) -> Result<Goal>) -> Result<Traversal> {
        let binders = self.binders()?;
        self.expect(K::Among)?;
        Ok(Traversal { binders, list: self.expression()?, goal: goal(self)? })
    }

    fn such_that(&mut self) -> Result<Expr> {
        self.expect(K::Such)?;
        self.expect(K::That)?;
        self.expression()
    }

    fn map(&mut self) -> Result<Goal> {
        let filter = self.at(K::Such).then(|| self.such_that()).transpose()?;
        self.expect(K::To)?;
        Ok(Goal::Map { filter, result: self.expression()? })
    }

    fn fold(&mut self) -> Result<Goal> {
        self.expect(K::In)?;
        let accumulator = self.binders()?;
        self.expect(K::Initially)?;
        let initial = self.expression()?;
        self.expect(K::With)?;
        Ok(Goal::Fold { accumulator, initial, step: self.expression()? })
    }

    fn choice(&mut self) -> Result<Goal> {
        let key = self.such_that()?;
        if !self.eat(K::Is) {
            return Ok(Goal::Find(key));
        }
        let is_maximum = self.either(K::Maximum, K::Minimum)?;
        Ok(Goal::Extremum { is_maximum, key: Some(key), fallback: self.fallback()? })
    }

    fn extremum(&mut self, is_maximum: bool) -> Result<Traversal> {
        self.expect(K::Of)?;
        let list = self.operand(Level::Application)?;
        let goal = Goal::Extremum { is_maximum, key: None, fallback: self.fallback()? };
        Ok(Traversal { binders: Vec::new(), list, goal })
    }

    fn fallback(&mut self) -> Result<Option<Expr>> {
        self.after(K::OrIfListEmpty, |parser| {
            parser.expect(K::Then)?;
            parser.operand(Level::Application)
        })
    }

    fn sort(&mut self) -> Result<Traversal> {
        if !self.eat(K::All) {
            let list = self.expression()?;
            let descending = self.either(K::Decreasing, K::Increasing)?;
            let goal = Goal::Sort { descending, keys: Vec::new() };
            return Ok(Traversal { binders: Vec::new(), list, goal });
        }
        self.among(|parser| {
            let descending = parser.either(K::Decreasing, K::Increasing)?;
            parser.expect(K::Of)?;
            let keys = parser.separated(K::AndThen, |p| p.operand(Level::Application))?;
            Ok(Goal::Sort { descending, keys })
        })
    }

    /// Takes one of two keywords, and tells whether it was the first.
    fn either(&mut self, first: K, second: K) -> Result<bool> {
        let is_first = self.eat(first);
        match is_first || self.eat(second) {
            true => Ok(is_first),
            false => Err(self.expected_among(&[first.into(), second.into()])),
        }
    }
}
