//! The reader: text to syntax.

mod literal;
mod numeral;

use std::rc::Rc;

use casuist_core::{Source, SourceId, SourceKind, Span};

use crate::syntax::{Fault, Kind, Name, Parsed, Syntax};

const MAX_NESTING: u32 = 500;

const ABBREVIATIONS: [(&str, &str); 8] = [
    ("'", "quote"),
    ("`", "quasiquote"),
    (",@", "unquote-splicing"),
    (",", "unquote"),
    ("#'", "syntax"),
    ("#`", "quasisyntax"),
    ("#,@", "unsyntax-splicing"),
    ("#,", "unsyntax"),
];

pub struct Reader<'s> {
    text: &'s str,
    at: usize,
    source: SourceId,
    written: bool,
    nesting: u32,
}

fn is_delimiter(letter: char) -> bool {
    letter.is_whitespace()
        || matches!(letter, '(' | ')' | '[' | ']' | '{' | '}' | '"' | ',' | '\'' | '`' | ';')
        || letter == '\u{feff}'
}

impl<'s> Reader<'s> {
    pub fn new(source: &'s Source, id: SourceId, at: usize) -> Reader<'s> {
        let written = source.kind == SourceKind::File;
        Reader { text: &source.text, at, source: id, written, nesting: 0 }
    }

    /// The name after `#lang`, if the text goes on with that.
    pub fn language(&mut self) -> Parsed<Option<Syntax>> {
        self.skip_blanks()?;
        if !self.eat("#lang ") && !self.eat("#!") {
            return Ok(None);
        }
        self.take_while(|letter| letter == ' ');
        let start = self.at;
        let name = self.take_while(|letter| !letter.is_whitespace());
        Ok(Some(self.finish(start, Kind::Name(Name::plain(name)))))
    }

    pub fn all(&mut self) -> Parsed<Vec<Syntax>> {
        let mut forms = Vec::new();
        loop {
            self.skip_blanks()?;
            if self.rest().is_empty() {
                return Ok(forms);
            }
            forms.push(self.datum()?);
        }
    }

    pub fn datum(&mut self) -> Parsed<Syntax> {
        self.nested(|reader| {
            reader.skip_blanks()?;
            let start = reader.at;
            let kind = reader.kind(start)?;
            Ok(reader.finish(start, kind))
        })
    }

    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.nesting == MAX_NESTING {
            return Err(self.fault(self.at, format!("this is nested over {MAX_NESTING} deep")));
        }
        self.nesting += 1;
        let result = read(self);
        self.nesting -= 1;
        result
    }

    fn kind(&mut self, start: usize) -> Parsed<Kind> {
        let Some(letter) = self.peek() else {
            return Err(self.fault(start, "the text ends where an expression is expected"));
        };
        if matches!(letter, '\'' | '`' | ',' | '#')
            && let Some((_, form)) = ABBREVIATIONS.iter().find(|(mark, _)| self.eat(mark))
        {
            let head = self.finish(start, Kind::Name(Name::plain(*form)));
            return Ok(Kind::List([head, self.datum()?].into()));
        }
        match letter {
            '(' | '[' | '{' => self.list(),
            ')' | ']' | '}' => {
                self.next();
                Err(self.fault(start, format!("unexpected `{letter}`")))
            }
            '"' => Ok(Kind::String(self.string()?.into())),
            '#' if !self.rest().starts_with("#%") => self.dispatch(start),
            _ => match self.token()? {
                (token, false) if token == "." => Err(self.fault(start, "misplaced `.`")),
                (token, false) => match numeral::parse(&token) {
                    Ok(Some(numeral)) => Ok(Kind::Number(Rc::new(numeral))),
                    Ok(None) => Ok(Kind::Name(Name::plain(token))),
                    Err(why) => Err(self.fault(start, why)),
                },
                (token, true) => Ok(Kind::Name(Name::plain(token))),
            },
        }
    }

    fn list(&mut self) -> Parsed<Kind> {
        let start = self.at;
        let (open, close) = match self.next() {
            Some('[') => ('[', ']'),
            Some('{') => ('{', '}'),
            _ => ('(', ')'),
        };
        let (mut items, mut dots) = (Vec::new(), Vec::new());
        loop {
            self.skip_blanks()?;
            let here = self.at;
            match self.peek() {
                None => {
                    self.at = start + 1;
                    return Err(self.fault(start, format!("this `{open}` is never closed")));
                }
                Some(letter @ (')' | ']' | '}')) => {
                    self.next();
                    if letter == close {
                        break;
                    }
                    return Err(self.fault(here, format!("expected `{close}`, found `{letter}`")));
                }
                Some('.') if self.rest()[1..].chars().next().is_none_or(is_delimiter) => {
                    self.next();
                    dots.push(items.len());
                }
                _ => items.push(self.datum()?),
            }
        }
        match dots[..] {
            [] => Ok(Kind::List(items.into())),
            [dot] if dot > 0 && dot + 1 == items.len() => {
                let tail = items.pop();
                Ok(Kind::dotted(items, tail))
            }
            [first, second] if first > 0 && second == first + 1 && second < items.len() => {
                items[..second].rotate_right(1);
                Ok(Kind::List(items.into()))
            }
            _ => Err(self.fault(start, "misplaced `.`")),
        }
    }

    /// The letters up to a delimiter, and whether any was quoted.
    fn token(&mut self) -> Parsed<(std::borrow::Cow<'s, str>, bool)> {
        let start = self.at;
        let plain =
            self.take_while(|letter| !is_delimiter(letter) && !matches!(letter, '|' | '\\'));
        if !matches!(self.peek(), Some('|' | '\\')) {
            return Ok((plain.into(), false));
        }
        let mut token = plain.to_owned();
        while let Some(letter) = self.peek().filter(|&letter| !is_delimiter(letter)) {
            self.next();
            match letter {
                '\\' => token.extend(self.next()),
                '|' => {
                    token.push_str(self.take_while(|letter| letter != '|'));
                    self.next().ok_or_else(|| self.fault(start, "this `|` is never closed"))?;
                }
                _ => token.push(letter),
            }
        }
        Ok((token.into(), true))
    }

    fn skip_blanks(&mut self) -> Parsed<()> {
        loop {
            self.take_while(|letter| letter.is_whitespace() || letter == '\u{feff}');
            let start = self.at;
            if !matches!(self.peek(), Some(';' | '#')) {
                return Ok(());
            } else if self.eat(";") || self.eat("#! ") || self.eat("#!/") {
                self.take_while(|letter| letter != '\n');
            } else if self.eat("#;") {
                self.datum()?;
            } else if self.eat("#|") {
                self.skip_block_comment(start)?;
            } else {
                return Ok(());
            }
        }
    }

    fn skip_block_comment(&mut self, start: usize) -> Parsed<()> {
        let mut depth = 1usize;
        while depth > 0 {
            if self.eat("|#") {
                depth -= 1;
            } else if self.eat("#|") {
                depth += 1;
            } else if self.next().is_none() {
                self.at = start + 2;
                return Err(self.fault(start, "this comment is never closed"));
            }
        }
        Ok(())
    }

    fn rest(&self) -> &'s str {
        &self.text[self.at..]
    }

    fn peek(&self) -> Option<char> {
        self.rest().chars().next()
    }

    fn next(&mut self) -> Option<char> {
        self.peek().inspect(|letter| self.at += letter.len_utf8())
    }

    fn eat(&mut self, prefix: &str) -> bool {
        let is_there = self.rest().starts_with(prefix);
        self.at += if is_there { prefix.len() } else { 0 };
        is_there
    }

    fn take_while(&mut self, accepts: impl Fn(char) -> bool) -> &'s str {
        let rest = self.rest();
        let length = rest.find(|letter| !accepts(letter)).unwrap_or(rest.len());
        self.at += length;
        &rest[..length]
    }

    fn span_from(&self, start: usize) -> Span {
        Span { source: self.source, start: start as u32, end: self.at as u32 }
    }

    fn finish(&self, start: usize, kind: Kind) -> Syntax {
        Syntax::new(kind, self.span_from(start), self.written)
    }

    fn fault(&self, start: usize, message: impl Into<String>) -> Fault {
        Fault::new(self.span_from(start), message)
    }
}
