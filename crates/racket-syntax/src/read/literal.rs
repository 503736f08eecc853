//! Strings, characters and the other literals that begin with `#`.

use std::rc::Rc;

use super::{Reader, numeral};
use crate::syntax::{Fault, Kind, Parsed};

const CHARACTER_NAMES: [(&str, char); 12] = [
    ("nul", '\0'),
    ("null", '\0'),
    ("backspace", '\u{8}'),
    ("tab", '\t'),
    ("newline", '\n'),
    ("linefeed", '\n'),
    ("vtab", '\u{b}'),
    ("page", '\u{c}'),
    ("return", '\r'),
    ("space", ' '),
    ("rubout", '\u{7f}'),
    ("delete", '\u{7f}'),
];

/// Another reader, a change of case, a vector with its length, or a label for sharing.
fn is_rare_syntax(token: &str) -> bool {
    ["#reader", "#ci", "#cs"].iter().any(|start| token.starts_with(start))
        || token[1..].starts_with(|letter: char| letter.is_ascii_digit())
}

impl Reader<'_> {
    pub(super) fn dispatch(&mut self, start: usize) -> Parsed<Kind> {
        if self.eat("#\\") {
            return self.character(start).map(Kind::Char);
        } else if self.eat("#:") {
            return Ok(Kind::Keyword(self.token()?.0.into()));
        } else if self.eat("#&") {
            return Ok(Kind::Box(Rc::new(self.datum()?)));
        } else if self.eat("#<<") {
            return self.here_string(start);
        }
        let token = self.token()?.0;
        let opens = matches!(self.peek(), Some('(' | '[' | '{'));
        let quotes = self.peek() == Some('"');
        match &*token {
            "#t" | "#T" | "#true" => Ok(Kind::Bool(true)),
            "#f" | "#F" | "#false" => Ok(Kind::Bool(false)),
            "#" if opens => match self.list()? {
                Kind::List(items) => Ok(Kind::Vector(items)),
                _ => Err(self.fault(start, "misplaced `.`")),
            },
            "#hash" if opens => self.made_by("make-immutable-hash"),
            "#hasheq" if opens => self.made_by("make-immutable-hasheq"),
            "#hasheqv" if opens => self.made_by("make-immutable-hasheqv"),
            "#s" if opens => self.made_by("prefab-literal"),
            "#" if quotes => self.made_by("bytes-literal"),
            "#fl" | "#fx" | "#hashalw" if opens => {
                self.list().map(|_| Kind::Foreign("such a literal"))
            }
            _ if is_rare_syntax(&token) => {
                Err(Fault::unsupported(self.span_from(start), &format!("the syntax `{token}`")))
            }
            "#rx" if quotes => self.made_by("regexp-literal"),
            "#px" if quotes => self.made_by("pregexp-literal"),
            "#rx#" | "#px#" if quotes => {
                self.string().map(|_| Kind::Foreign("a regular expression over bytes"))
            }
            "#lang" => Err(self.fault(start, "`#lang` must come first, before a space and a name")),
            _ => match numeral::parse(&token).map_err(|why| self.fault(start, why))? {
                Some(numeral) => Ok(Kind::Number(Rc::new(numeral))),
                None => Err(self.fault(start, format!("cannot read `{token}`"))),
            },
        }
    }

    fn made_by(&mut self, maker: &'static str) -> Parsed<Kind> {
        Ok(Kind::Made(maker, Rc::new(self.datum()?)))
    }

    fn here_string(&mut self, start: usize) -> Parsed<Kind> {
        let terminator = self.take_while(|letter| letter != '\n').trim_end_matches('\r');
        let mut lines = Vec::new();
        while self.eat("\n") {
            match self.take_while(|letter| letter != '\n').trim_end_matches('\r') {
                line if line == terminator => return Ok(Kind::String(lines.join("\n").into())),
                line => lines.push(line),
            }
        }
        self.at = start + 3;
        Err(self.fault(start, "this string is never closed"))
    }

    fn character(&mut self, start: usize) -> Parsed<char> {
        let bad = |reader: &Self| reader.fault(start, "there is no such character");
        let rest = self.rest();
        if rest.bytes().take(3).filter(|digit| (b'0'..=b'7').contains(digit)).count() == 3 {
            return self.code(8, 3).ok_or_else(|| bad(self));
        }
        let first = self.next().ok_or_else(|| bad(self))?;
        match (first, self.peek()) {
            ('u' | 'U', Some(digit)) if digit.is_ascii_hexdigit() => {
                self.code(16, if first == 'u' { 4 } else { 8 }).ok_or_else(|| bad(self))
            }
            (_, Some(second)) if first.is_alphabetic() && second.is_alphabetic() => {
                let length = first.len_utf8() + self.take_while(char::is_alphabetic).len();
                let is_it = |(name, _): &&(&str, char)| name.eq_ignore_ascii_case(&rest[..length]);
                CHARACTER_NAMES.iter().find(is_it).map(|named| named.1).ok_or_else(|| bad(self))
            }
            _ => Ok(first),
        }
    }

    fn code(&mut self, radix: u32, most_digits: usize) -> Option<char> {
        let rest = self.rest();
        let length = rest.chars().take(most_digits).take_while(|c| c.is_digit(radix)).count();
        self.at += length;
        char::from_u32(u32::from_str_radix(&rest[..length], radix).ok()?)
    }

    pub(super) fn string(&mut self) -> Parsed<String> {
        let start = self.at;
        self.next();
        let mut text = String::new();
        loop {
            text.push_str(self.take_while(|letter| letter != '"' && letter != '\\'));
            let here = self.at;
            match self.next() {
                Some('"') => return Ok(text),
                Some(_) if self.eat("\r\n") || self.eat("\n") => {}
                Some(_) => text.push(
                    self.escape().ok_or_else(|| self.fault(here, "unknown escape in a string"))?,
                ),
                None => {
                    self.at = start + 1;
                    return Err(self.fault(start, "this string is never closed"));
                }
            }
        }
    }

    fn escape(&mut self) -> Option<char> {
        if self.peek()?.is_digit(8) {
            return self.code(8, 3);
        }
        Some(match self.next()? {
            'a' => '\u{7}',
            'b' => '\u{8}',
            't' => '\t',
            'n' => '\n',
            'v' => '\u{b}',
            'f' => '\u{c}',
            'r' => '\r',
            'e' => '\u{1b}',
            'x' => self.code(16, 2)?,
            'u' => self.code(16, 4)?,
            'U' => self.code(16, 8)?,
            letter @ ('"' | '\'' | '\\') => letter,
            _ => return None,
        })
    }
}
