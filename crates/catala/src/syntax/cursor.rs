//! The parser's place among the tokens, and the small steps that every rule takes.

use casuist_core::Span;
use casuist_core::ir::Primitive;

use super::lexer::{self, Token};
use super::{Name, Qualified, Renaming};
use crate::dialect::{Builtin, Dialect, Keyword};
use crate::problem::{Problem, Result};

/// Every later pass recurses as deep as the parser lets it.
const MAX_NESTING: u32 = 2000;

pub struct Parser<'a> {
    text: &'a str,
    tokens: Vec<(Token, Span)>,
    pub next: usize,
    pub depth: u32,
    pub dialect: Dialect,
    rename: Renaming,
    pub problems: &'a mut Vec<Problem>,
    /// Each `#[error.message]`, with the token that follows it.
    pub messages: Vec<(Span, String)>,
}

impl From<Keyword> for Token {
    fn from(keyword: Keyword) -> Token {
        Token::Keyword(keyword)
    }
}

impl From<&'static str> for Token {
    fn from(mark: &'static str) -> Token {
        Token::Mark(mark)
    }
}

/// The attributes that have a meaning here. Catala ignores those that it does not know.
#[derive(Default)]
pub struct Attributes {
    pub is_test: bool,
    pub is_implicit: bool,
    pub json: Option<String>,
}

impl<'a> Parser<'a> {
    pub fn new(
        text: &'a str,
        span: Span,
        dialect: Dialect,
        rename: Renaming,
        problems: &'a mut Vec<Problem>,
    ) -> Parser<'a> {
        let tokens = lexer::tokens(text, span, dialect, problems);
        Parser { text, tokens, next: 0, depth: 0, dialect, rename, problems, messages: Vec::new() }
    }

    pub fn peek(&self) -> Token {
        self.ahead(0)
    }

    pub fn ahead(&self, count: usize) -> Token {
        self.tokens.get(self.next + count).map_or(Token::End, |(token, _)| *token)
    }

    pub fn span(&self) -> Span {
        self.tokens[self.next].1
    }

    /// From `start` to the last token taken.
    pub fn since(&self, start: Span) -> Span {
        start.to(self.tokens[self.next.saturating_sub(1)].1)
    }

    pub fn lexeme(&self) -> &'a str {
        &self.text[self.span().start as usize..self.span().end as usize]
    }

    pub fn advance(&mut self) -> Span {
        let span = self.span();
        self.next += usize::from(self.peek() != Token::End);
        span
    }

    pub fn at(&self, token: impl Into<Token>) -> bool {
        self.peek() == token.into()
    }

    pub fn eat(&mut self, token: impl Into<Token>) -> bool {
        let is_there = self.at(token);
        self.next += usize::from(is_there);
        is_there
    }

    pub fn expect(&mut self, token: impl Into<Token>) -> Result<()> {
        let token = token.into();
        if self.eat(token) { Ok(()) } else { Err(self.expected_among(&[token])) }
    }

    /// Runs `rule` if the next token is `token`, after it.
    pub fn after<T>(
        &mut self,
        token: impl Into<Token>,
        rule: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<Option<T>> {
        self.eat(token).then(|| rule(self)).transpose()
    }

    pub fn separated<T>(
        &mut self,
        separator: impl Into<Token> + Copy,
        mut rule: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut all = vec![rule(self)?];
        while self.eat(separator) {
            all.push(rule(self)?);
        }
        Ok(all)
    }

    pub fn expected_among(&self, tokens: &[Token]) -> Problem {
        let spelt = tokens.iter().map(|token| match token {
            Token::Keyword(keyword) => keyword.spelt(self.dialect),
            Token::Mark(mark) => mark,
            _ => "",
        });
        self.expected(&format!("`{}`", spelt.collect::<Vec<_>>().join("` or `")))
    }

    pub fn expected(&self, what: &str) -> Problem {
        let found = match self.peek() {
            Token::End => "the end of the code".to_owned(),
            Token::Keyword(_) => format!("the keyword `{}`", self.lexeme()),
            _ => format!("`{}`", self.lexeme()),
        };
        let problem = Problem::at(self.span(), format!("expected {what}, found {found}"));
        match self.peek() {
            Token::Integer | Token::Decimal | Token::Money if self.lexeme().starts_with('-') => {
                problem.with_help("to subtract, put a space after the minus sign")
            }
            _ => problem,
        }
    }

    pub fn descend(&mut self) -> Result<()> {
        self.depth += 1;
        match self.depth > MAX_NESTING {
            true => Err(Problem::at(self.span(), format!("this nests over {MAX_NESTING} deep"))),
            false => Ok(()),
        }
    }

    /// The meaning of the next token, if it is a built-in name.
    pub fn builtin(&self) -> Option<Builtin> {
        self.dialect.builtin(self.lexeme())
    }

    pub fn at_builtin_value(&self) -> bool {
        use Builtin::*;
        matches!(self.builtin(), Some(Impossible | Number | Round | Integer | Decimal | Money))
    }

    fn name(&mut self) -> Name {
        Name { text: (self.rename)(self.lexeme()).into(), span: self.advance() }
    }

    pub fn at_lower(&self) -> bool {
        self.at(Token::Lower) || self.at(Keyword::Sum)
    }

    pub fn lower(&mut self) -> Result<Name> {
        match self.at_lower() {
            true if self.at_builtin_value() => {
                Err(Problem::at(self.span(), format!("`{}` is a reserved name", self.lexeme())))
            }
            true => Ok(self.name()),
            false => Err(self.expected("a name that starts with a small letter")),
        }
    }

    pub fn upper(&mut self) -> Result<Name> {
        match self.at(Token::Upper) {
            true => Ok(self.name()),
            false => Err(self.expected("a name that starts with a capital letter")),
        }
    }

    /// The capitalised names that are followed by a dot.
    pub fn path(&mut self) -> Vec<Name> {
        let mut path = Vec::new();
        while self.at(Token::Upper) && self.ahead(1) == ".".into() {
            path.push(self.name());
            self.advance();
        }
        path
    }

    pub fn qualified_upper(&mut self) -> Result<Qualified> {
        Ok(Qualified { path: self.path(), name: self.upper()? })
    }

    /// One name, or several in parentheses.
    pub fn binders(&mut self) -> Result<Vec<Name>> {
        let binder = |parser: &mut Self| parser.attributes().and_then(|_| parser.lower());
        if !self.eat("(") {
            return Ok(vec![binder(self)?]);
        }
        let names = self.separated(",", binder)?;
        self.expect(")")?;
        Ok(names)
    }

    pub fn attributes(&mut self) -> Result<Attributes> {
        let (mut attributes, mut message) = (Attributes::default(), None);
        while self.eat("#[") {
            let key = self.separated(".", |parser| match parser.peek() {
                Token::Lower | Token::Keyword(_) => Ok(parser.name()),
                _ => Err(parser.expected("the name of an attribute")),
            })?;
            let value =
                self.after(Token::Operator(Primitive::Equal, None), Self::attribute_value)?;
            self.expect("]")?;
            match (&*key[0].text, key.len()) {
                ("test", 1) => attributes.is_test = true,
                ("implicit_position_argument", 1) => attributes.is_implicit = true,
                ("json", 1) => attributes.json = value.flatten(),
                ("error", 2) if &*key[1].text == "message" => message = value.flatten(),
                _ => {}
            }
        }
        let next = self.span();
        self.messages.extend(message.map(|text| (next, text)));
        Ok(attributes)
    }

    /// The text, unless the value is an expression.
    fn attribute_value(&mut self) -> Result<Option<String>> {
        if !self.at(Token::Text) {
            return self.expression().map(|_| None);
        }
        let quoted = self.lexeme();
        self.advance();
        let mut letters = quoted[1..quoted.len() - 1].chars();
        let unescaped = std::iter::from_fn(|| match letters.next()? {
            '\\' => letters.next().map(|escaped| match escaped {
                'n' => '\n',
                't' => '\t',
                other => other,
            }),
            letter => Some(letter),
        });
        Ok(Some(unescaped.collect()))
    }
}
