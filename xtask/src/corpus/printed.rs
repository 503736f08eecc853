//! Values as Catala prints them, for users or for debugging, and their comparison with JSON.

use casuist_core::Number;
use serde_json::{Value as Json, json};

use super::transcript::Results;

#[derive(Debug, PartialEq)]
pub enum Printed {
    Bool(bool),
    /// Plain digits with a point; `cut` if more were left off.
    Number {
        digits: String,
        cut: bool,
    },
    Date(String),
    /// Years, months and days.
    Duration([i64; 3]),
    /// A list or a tuple.
    Sequence(Vec<Printed>),
    Structure(Vec<(String, Printed)>),
    Constructor(String, Option<Box<Printed>>),
    Function,
    /// A place in the source, of which the line is compared.
    Place {
        line: u64,
    },
    /// A context variable that is not given.
    LeftOut,
}

/// How digits are grouped.
#[derive(Clone, Copy, PartialEq)]
pub enum Digits {
    /// `1,234.5`
    English,
    /// `1 234,5`
    French,
}

/// Whether the outputs of a run are those of a result box.
pub fn compare(recorded: &Results, outputs: &Json, digits: Digits) -> Result<(), String> {
    for (name, text) in recorded {
        let flat = || text.split_whitespace().collect::<Vec<_>>().join(" ");
        let printed =
            Printed::parse(text, digits).ok_or_else(|| format!("cannot read `{}`", flat()))?;
        if !printed.is(&outputs[name]) {
            return Err(format!(
                "expected {name} = {:.300}, found {:.300}",
                flat(),
                outputs[name].to_string()
            ));
        }
    }
    match outputs.as_object().map_or(0, |outputs| outputs.len()) {
        count if count == recorded.len() => Ok(()),
        count => Err(format!("expected {} outputs, found {count}", recorded.len())),
    }
}

impl Printed {
    pub fn parse(text: &str, digits: Digits) -> Option<Printed> {
        let mut parser = Parser { rest: text, digits };
        let value = parser.value()?;
        parser.rest.trim().is_empty().then_some(value)
    }

    /// In the form that `--input` takes.
    pub fn to_json(&self) -> Json {
        match self {
            Printed::Bool(truth) => json!(truth),
            Printed::Number { digits: text, .. } | Printed::Date(text) => json!(text),
            Printed::Duration([years, months, days]) => {
                json!({"years": years, "months": months, "days": days})
            }
            Printed::Sequence(items) => items.iter().map(Printed::to_json).collect(),
            Printed::Structure(fields) => {
                fields.iter().map(|(name, v)| (name, v.to_json())).collect()
            }
            Printed::Constructor(name, None) => json!(name),
            Printed::Constructor(name, Some(payload)) => json!({name: payload.to_json()}),
            Printed::Function => json!("<function>"),
            Printed::Place { .. } | Printed::LeftOut => Json::Null,
        }
    }

    fn is(&self, json: &Json) -> bool {
        match (self, json) {
            (Printed::Number { digits, cut }, Json::String(actual)) => {
                same_number(digits, *cut, actual).unwrap_or(false)
            }
            (Printed::Sequence(items), Json::Array(actual)) => {
                items.len() == actual.len()
                    && items.iter().zip(actual).all(|(item, json)| item.is(json))
            }
            (Printed::Structure(fields), Json::Object(actual)) => {
                fields.len() == actual.len()
                    && fields.iter().all(|(name, value)| value.is(&json[name]))
            }
            (Printed::Constructor(name, Some(payload)), _) => payload.is(&json[name]),
            // A duration of nothing prints as an empty list does.
            (Printed::Sequence(items), Json::Object(_)) => {
                items.is_empty() && Printed::Duration([0; 3]).is(json)
            }
            (Printed::Place { line }, _) => json["start"]["line"] == *line,
            _ => self.to_json() == *json,
        }
    }
}

fn same_number(digits: &str, cut: bool, actual: &str) -> Option<bool> {
    let (printed, actual) = (Number::parse(digits)?, Number::parse(actual)?);
    if !cut {
        return Some(printed == actual);
    }
    let scale = Number::power_of_ten(digits.split_once('.')?.1.len() as i64)?;
    let same_sign = digits.starts_with('-') == actual.is_negative();
    Some(same_sign && printed != actual && (&actual * &scale).truncate() == &printed * &scale)
}

struct Parser<'a> {
    rest: &'a str,
    digits: Digits,
}

impl<'a> Parser<'a> {
    fn eat(&mut self, token: &str) -> bool {
        self.rest = self.rest.trim_start();
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn take(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest.trim_start();
        let (taken, rest) = rest.split_at(rest.find(|c| !wanted(c)).unwrap_or(rest.len()));
        self.rest = rest;
        taken
    }

    /// Without the module or type that qualifies it.
    fn name(&mut self) -> Option<&'a str> {
        let qualified = self.take(|c| c.is_alphanumeric() || "_'.".contains(c));
        qualified.rsplit('.').next().filter(|name| !name.is_empty())
    }

    fn value(&mut self) -> Option<Printed> {
        if self.eat("λ") {
            self.rest = "";
            Some(Printed::Function)
        } else if self.eat("<function>") {
            Some(Printed::Function)
        } else if self.eat("∅") {
            Some(Printed::LeftOut)
        } else if self.eat("⟨") {
            self.value().filter(|_| self.eat("⟩"))
        } else if self.eat("|") {
            let date = self.take(|c| c != '|');
            self.eat("|").then(|| Printed::Date(date.to_owned()))
        } else if self.eat("[") {
            self.duration().or_else(|| self.items(";", "]").map(Printed::Sequence))
        } else if self.eat("(") {
            let mut items = self.items(",", ")")?;
            if items.len() == 1 { items.pop() } else { Some(Printed::Sequence(items)) }
        } else if self.eat("{") {
            self.name()?;
            self.fields("", "=")
        } else if self.rest.starts_with(char::is_alphabetic) {
            self.place().or_else(|| self.named())
        } else {
            self.number()
        }
    }

    fn items(&mut self, separator: &str, end: &str) -> Option<Vec<Printed>> {
        let mut items = Vec::new();
        while !self.eat(end) {
            items.push(self.value()?);
            self.eat(separator);
        }
        Some(items)
    }

    fn fields(&mut self, before_name: &str, after_name: &str) -> Option<Printed> {
        let mut fields = Vec::new();
        while !self.eat("}") {
            self.eat(before_name);
            let name = self.name().filter(|_| self.eat(after_name))?;
            fields.push((name.to_owned(), self.value()?));
            self.eat(";");
        }
        Some(Printed::Structure(fields))
    }

    fn duration(&mut self) -> Option<Printed> {
        let (inside, rest) = self.rest.split_once(']')?;
        let mut parts = [0; 3];
        for part in inside.split(',') {
            let (count, unit) = part.trim().split_once(' ')?;
            let units = [["year", "an"], ["month", "moi"], ["day", "jour"]];
            let index =
                units.iter().position(|names| names.contains(&unit.trim_end_matches('s')))?;
            parts[index] = count.parse().ok()?;
        }
        self.rest = rest;
        Some(Printed::Duration(parts))
    }

    fn place(&mut self) -> Option<Printed> {
        let word = self.rest.split([',', ')', ';', ' ', '\n']).next()?;
        let (_, position) = word.split_once(".catala_")?.1.split_once(':')?;
        let line = position.split('.').next()?.parse().ok()?;
        self.rest = &self.rest[word.len()..];
        Some(Printed::Place { line })
    }

    fn named(&mut self) -> Option<Printed> {
        let name = self.name()?;
        match name {
            "true" | "vrai" => return Some(Printed::Bool(true)),
            "false" | "faux" => return Some(Printed::Bool(false)),
            _ => {}
        }
        let inside_braces = self.rest.trim_start().strip_prefix('{').map(str::trim_start);
        if inside_braces.is_some_and(|inside| inside.starts_with(['-', '}'])) {
            self.eat("{");
            return self.fields("--", ":");
        }
        let announced = self.eat("content") || self.eat("contenu");
        let ends = self.rest.is_empty()
            || self.rest.starts_with([';', ',', ')', ']', '}', '⟩'])
            || self.rest.starts_with("--");
        let payload = if announced || !ends { Some(Box::new(self.value()?)) } else { None };
        Some(Printed::Constructor(name.to_owned(), payload))
    }

    fn number(&mut self) -> Option<Printed> {
        let mut digits = String::new();
        let (point, groups): (char, &[char]) = match self.digits {
            Digits::English => ('.', &[',']),
            Digits::French => (',', &[' ', '\u{A0}', '\u{202F}']),
        };
        self.eat("¤");
        if self.eat("-") {
            digits.push('-');
        }
        self.eat("$");
        while let Some(next) = self.rest.chars().next() {
            let after = &self.rest[next.len_utf8()..];
            let before_digit = after.starts_with(|c: char| c.is_ascii_digit());
            match next {
                '0'..='9' => digits.push(next),
                _ if next == point && before_digit => digits.push('.'),
                _ if groups.contains(&next) && before_digit => {}
                // The debugging notation writes a whole decimal as `2.`.
                '.' => {}
                _ => break,
            }
            self.rest = after;
        }
        let cut = self.eat("…");
        self.eat("€");
        digits.ends_with(|c: char| c.is_ascii_digit()).then_some(Printed::Number { digits, cut })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn agrees(text: &str, digits: Digits, json: Json) -> bool {
        Printed::parse(text, digits).unwrap().is(&json)
    }

    #[test]
    fn numbers_are_compared_by_value() {
        assert!(agrees("(7,001, -$2,500.10)", Digits::English, json!(["7001", "-2500.10"])));
        assert!(agrees("[ 7 001,50 €; 0,25; ]", Digits::French, json!(["7001.50", "1/4"])));
        assert!(!agrees("7,001", Digits::English, json!("7002")));
    }

    #[test]
    fn a_cut_decimal_is_a_prefix() {
        assert!(agrees("0.666,666…", Digits::English, json!("2/3")));
        assert!(!agrees("0.666,667…", Digits::English, json!("2/3")));
        assert!(!agrees("-0.000,000…", Digits::English, json!("1/10000000")));
    }

    #[test]
    fn both_notations_give_the_same_structure() {
        let json = json!({"kind": {"Lease": {"years": 0, "months": 3, "days": 0}}, "use": "Home"});
        let for_users = "Flat { -- kind: Lease content [3 months] -- use: Home }";
        let for_debugging = "{ Flat kind = Lease [0 years, 3 months, 0 days]; use = Home; }";
        assert!(agrees(for_users, Digits::English, json.clone()));
        assert!(agrees(for_debugging, Digits::English, json.clone()));
        assert!(!agrees("Flat { -- use: Home }", Digits::English, json));
    }
}
