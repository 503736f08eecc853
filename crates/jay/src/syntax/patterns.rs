//! Parsing `match`.

use super::lexer::Kind;
use super::parser::{Parsed, Parser, by_label};
use super::{Arm, Form, Pattern};

impl Parser<'_> {
    /// All that follows the keyword.
    pub(super) fn match_arms(&mut self) -> Parsed<Form> {
        let scrutinee = self.expression()?;
        self.expect("with")?;
        self.accept("|");
        let arms = self.separated("|", Self::arm)?;
        self.expect("end")?;
        Ok(Form::Match(scrutinee, arms))
    }

    fn arm(&mut self) -> Parsed<Arm> {
        let start = self.peek().span;
        let pattern = self.pattern()?;
        let span = self.since(start);
        self.expect("->")?;
        Ok(Arm { pattern, span, body: self.expression()? })
    }

    fn pattern(&mut self) -> Parsed<Pattern> {
        Ok(match () {
            _ if self.accept("int") => Pattern::Integer,
            _ if self.accept("bool") => Pattern::Bool,
            _ if self.accept("fun") || self.accept("function") => Pattern::Function,
            _ if self.accept("[") => self.expect("]").map(|()| Pattern::Empty)?,
            _ if self.accept("{") => self.record_pattern()?,
            _ if self.accept("(") => {
                let inner = self.nested(Self::pattern)?;
                self.expect(")").map(|()| inner)?
            }
            _ if self.accept("`") => {
                let label = self.name("a variant's label")?;
                let is_bracketed = self.accept("(");
                let payload = self.binder()?;
                if is_bracketed {
                    self.expect(")")?;
                }
                Pattern::Variant(label, payload)
            }
            _ if self.peek().kind == Kind::Name || self.reserved() == "_" => {
                let first = self.binder()?;
                match self.accept("::") {
                    true => Pattern::Pair(first, self.binder()?),
                    false => Pattern::Any(first),
                }
            }
            _ => return Err(self.expected("a pattern")),
        })
    }

    fn record_pattern(&mut self) -> Parsed<Pattern> {
        let mut fields = Vec::new();
        while self.peek().kind == Kind::Name {
            fields.push(self.labelled(Self::binder)?);
            if !self.accept(",") {
                break;
            }
        }
        let is_open = self.accept("_");
        self.expect("}")?;
        Ok(Pattern::Record { fields: by_label(fields)?, is_open })
    }
}
