//! The grammar of declarations and of the bodies of scopes.

use casuist_core::Datum;
use casuist_core::ir::DateRounding;

use super::cursor::Parser;
use super::lexer::Token;
use super::*;
use crate::dialect::Keyword as K;
use crate::problem::Result;

impl Parser<'_> {
    /// Goes on after a syntax error, so that one run reports several.
    pub fn items(&mut self) -> Vec<Item> {
        let mut items = Vec::new();
        while !self.at(Token::End) {
            items.extend(self.recovering(Self::item, Self::at_item));
        }
        items
    }

    fn recovering<T>(
        &mut self,
        rule: fn(&mut Self) -> Result<T>,
        resumes: fn(&Self) -> bool,
    ) -> Option<T> {
        let start = self.next;
        self.depth = 0;
        let problem = match rule(self) {
            Ok(parsed) => return Some(parsed),
            Err(problem) => problem,
        };
        if !self.at(Token::Invalid) {
            self.problems.push(problem);
        }
        while !self.at(Token::End) && (self.next == start || !resumes(self)) {
            self.advance();
        }
        None
    }

    fn at_item(&self) -> bool {
        let opens_body = [":".into(), K::UnderCondition.into()].contains(&self.ahead(2));
        self.at(K::Declaration) || self.at(K::Scope) && opens_body
    }

    /// The next token that is not part of an attribute.
    fn beyond_attributes(&mut self) -> Token {
        let start = self.next;
        let token = self.attributes().map_or(Token::Invalid, |_| self.peek());
        self.next = start;
        token
    }

    fn item(&mut self) -> Result<Item> {
        let attributes = self.attributes()?;
        if self.at(K::Scope) && attributes.is_test {
            return Err(Problem::at(self.span(), "`#[test]` belongs before the declaration"));
        }
        if self.eat(K::Scope) {
            return self.scope_body();
        }
        if !self.eat(K::Declaration) {
            return Err(self.expected_among(&[K::Declaration.into(), K::Scope.into()]));
        }
        let Token::Keyword(kind @ (K::Structure | K::Enumeration | K::Scope | K::Type)) =
            self.peek()
        else {
            let name = self.lower()?;
            let declared = self.declared(name, false)?;
            return Ok(Item::Global { declared, body: self.after(K::Equals, Self::expression)? });
        };
        self.advance();
        self.attributes()?;
        let name = self.upper()?;
        self.expect(":")?;
        Ok(match kind {
            K::Structure => {
                let starts = [K::Data.into(), K::Condition.into()];
                Item::Structure { name, fields: self.lines(&starts, Self::field)? }
            }
            K::Enumeration => {
                Item::Enumeration { name, cases: self.lines(&["--".into()], Self::case)? }
            }
            K::Scope => {
                let starts = [K::Input, K::Context, K::Internal, K::Output].map(Token::from);
                let members = self.lines(&[&starts[..], &[Token::Lower]].concat(), Self::member)?;
                Item::Scope { name, is_test: attributes.is_test, members }
            }
            _ => self.expect(K::External).map(|()| Item::ExternalType(name))?,
        })
    }

    fn lines<T>(&mut self, starts: &[Token], line: fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut lines = Vec::new();
        while starts.contains(&self.beyond_attributes()) {
            self.attributes()?;
            lines.push(line(self)?);
        }
        Ok(lines)
    }

    fn field(&mut self) -> Result<Declared> {
        let is_condition = self.at(K::Condition);
        self.advance();
        let name = self.lower()?;
        self.declared(name, is_condition)
    }

    fn case(&mut self) -> Result<(Name, Option<Type>)> {
        self.advance();
        Ok((self.upper()?, self.after(K::Content, Self::written_type)?))
    }

    fn member(&mut self) -> Result<Member> {
        let start = self.span();
        let supplies = [
            (K::Input, Supply::Input),
            (K::Context, Supply::Context),
            (K::Internal, Supply::Internal),
        ];
        let supply = supplies.into_iter().find(|(word, _)| self.eat(*word)).map(|(_, its)| its);
        let is_output = self.eat(K::Output);
        let name = self.lower()?;
        let refuse = |message| Err(Problem::at(start.to(name.span), message));
        if self.eat(K::Scope) {
            return match supply {
                Some(_) => refuse("a sub-scope can be an output, but not an input or internal"),
                None => Ok(Member::SubScope { name, scope: self.qualified_upper()?, is_output }),
            };
        }
        let supply = match (supply, is_output) {
            (Some(Supply::Internal), true) => return refuse("an output cannot be internal"),
            (None, false) => return refuse("say if this is an input, context, internal or output"),
            (supply, _) => supply.unwrap_or(Supply::Internal),
        };
        let is_condition = self.eat(K::Condition);
        let declared = self.declared(name, is_condition)?;
        let mut states = Vec::new();
        while self.eat(K::State) {
            states.push(self.lower()?);
        }
        Ok(Member::Variable { declared, supply, is_output, states })
    }

    fn declared(&mut self, name: Name, is_condition: bool) -> Result<Declared> {
        let content = (!is_condition).then(|| self.content()).transpose()?;
        let parameters = self.after(K::DependsOn, |parser| {
            let is_enclosed = parser.eat("(");
            let parameters = parser.separated(",", |parser| {
                let is_implicit = parser.attributes()?.is_implicit;
                Ok(Parameter { name: parser.lower()?, content: parser.content()?, is_implicit })
            })?;
            if is_enclosed {
                parser.expect(")")?;
            }
            Ok(parameters)
        })?;
        Ok(Declared { name, content, parameters: parameters.unwrap_or_default() })
    }

    fn content(&mut self) -> Result<Type> {
        self.expect(K::Content)?;
        self.written_type()
    }

    pub fn written_type(&mut self) -> Result<Type> {
        use Builtin::*;
        self.attributes()?;
        self.descend()?;
        let start = self.span();
        let form = if self.eat(K::Date) {
            TypeForm::Date
        } else if self.eat(K::ListOf) {
            TypeForm::List(self.written_type()?.into())
        } else if self.eat(K::OptionalOf) {
            TypeForm::Optional(self.written_type()?.into())
        } else if self.eat(K::Anything) {
            TypeForm::Anything(self.after(K::Of, |p| p.expect(K::Type).and_then(|()| p.lower()))?)
        } else if self.eat("(") {
            let mut parts = self.separated(",", Self::written_type)?;
            self.expect(")")?;
            if parts.len() == 1 { parts.remove(0).form } else { TypeForm::Tuple(parts) }
        } else if self.at(Token::Upper) {
            TypeForm::Named(self.qualified_upper()?)
        } else if let Some(
            builtin @ (Boolean | Integer | Decimal | Money | Duration | CodeLocation),
        ) = self.builtin()
        {
            self.advance();
            TypeForm::Builtin(builtin)
        } else {
            return Err(self.expected("a type"));
        };
        self.depth -= 1;
        Ok(Type { form, span: self.since(start) })
    }

    fn scope_body(&mut self) -> Result<Item> {
        let scope = self.upper()?;
        let condition = self.after(K::UnderCondition, Self::expression)?;
        self.expect(":")?;
        let mut statements = Vec::new();
        let ends = [K::Declaration.into(), K::Scope.into(), Token::End];
        while !ends.contains(&self.beyond_attributes()) {
            statements.extend(self.recovering(Self::statement, |parser| {
                let starts = [K::Label, K::Exception, K::Definition, K::Rule, K::Assertion];
                parser.at_item() || starts.into_iter().any(|start| parser.at(start))
            }));
        }
        Ok(Item::ScopeBody { scope, condition, statements })
    }

    fn statement(&mut self) -> Result<Statement> {
        self.attributes()?;
        let start = self.span();
        if self.eat(K::Assertion) {
            return Ok(Statement::Assertion(self.expression()?, self.since(start)));
        }
        if !self.eat(K::Date) {
            return Ok(Statement::Definition(self.definition()?.into()));
        }
        if self.builtin() != Some(Builtin::Round) {
            return Err(self.expected(&format!("`{}`", Builtin::Round.spelt(self.dialect))));
        }
        self.advance();
        let rounding = match self.peek() {
            Token::Keyword(K::Up) => DateRounding::Up,
            Token::Keyword(K::Down) => DateRounding::Down,
            _ => return Err(self.expected_among(&[K::Up.into(), K::Down.into()])),
        };
        Ok(Statement::Rounding(rounding, start.to(self.advance())))
    }

    fn definition(&mut self) -> Result<Definition> {
        let start = self.span();
        let label = self.after(K::Label, Self::lower)?;
        let exception =
            self.after(K::Exception, |p| p.at_lower().then(|| p.lower()).transpose())?;
        let is_rule = self.eat(K::Rule);
        if !is_rule && !self.eat(K::Definition) {
            return Err(
                self.expected_among(&[K::Definition, K::Rule, K::Assertion].map(Token::from))
            );
        }
        self.attributes()?;
        let target = self.separated(".", Self::lower)?;
        self.attributes()?;
        let parameters = self.after(K::Of, |p| p.separated(",", Self::lower))?.unwrap_or_default();
        let state = self.after(K::State, Self::lower)?;
        let condition = self.after(K::UnderCondition, |parser| {
            let condition = parser.expression()?;
            parser.expect(K::Consequence).map(|()| condition)
        })?;
        let consequence = if is_rule {
            let (first, holds) = (self.span(), !self.eat(K::Not));
            self.expect(K::Fulfilled)?;
            Expr {
                form: Form::Literal(Datum::Bool(holds), Scalar::Boolean),
                span: self.since(first),
            }
        } else {
            self.expect(K::Equals)?;
            self.expression()?
        };
        let span = self.since(start);
        Ok(Definition { label, exception, target, parameters, state, condition, consequence, span })
    }
}
