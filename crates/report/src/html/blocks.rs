//! The head of the Catala block that a rule is in, and the dates that its conditions keep it to.

use std::ops::Range;

use casuist_core::{Location, Number, calendar};

use super::prose::text_of;

const SCOPE: [&str; 3] = ["scope ", "champ d", "zakres "];
const DECLARATION: [&str; 3] = ["declaration", "déclaration", "deklaracja"];
const STATEMENTS: [&str; 15] = [
    "definition",
    "définition",
    "definicja",
    "rule",
    "règle",
    "zasada",
    "label",
    "étiquette",
    "etykieta",
    "exception",
    "wyjątek",
    "assertion",
    "asercja",
    "date",
    "data",
];
const CONDITION: [&str; 3] = ["under condition", "sous condition", "pod warunkiem"];
pub const CONSEQUENCE: [&str; 3] = ["consequence", "conséquence", "konsekwencja"];
const AND: [&str; 3] = ["and", "et", "i"];
/// Beside one of these, a comparison need not hold for the condition to.
const NOT_CONJUNCTIONS: [&str; 20] = [
    "or", "ou", "lub", "xor", "albo", "if", "si", "jeżeli", "match", "selon", "pasuje", "let",
    "soit", "niech", "exists", "existe", "istnieje", "for", "pour", "dla",
];

/// A rule applies only if the named date is on or after the day, or else on or before it.
pub struct Limit {
    pub name: String,
    pub is_first: bool,
    pub day: Number,
}

/// The lines that open the block, if they have a condition. `code` is the first line of its fence.
pub fn head(at: &Location, code: u32) -> Option<Range<u32>> {
    let line = |number: u32| text_of(&at.source, number..number + 1).trim_start();
    let opens = |number: u32, words: &[&str]| words.iter().any(|it| line(number).starts_with(it));
    let first = (code..=at.line()).rfind(|&it| opens(it, &SCOPE) || opens(it, &DECLARATION));
    let first = first.filter(|&it| opens(it, &SCOPE))?;
    let is_statement = |number: u32| {
        let is_after_colon = without_comments(text_of(&at.source, first..number)).ends_with(':');
        let word = line(number).split_whitespace().next().unwrap_or_default();
        is_after_colon && STATEMENTS.contains(&word)
    };
    let end = (first + 1..=at.line()).find(|&it| is_statement(it))?;
    let last = (first..end).rfind(|&it| !without_comments(line(it)).is_empty())?;
    condition(&without_comments(text_of(&at.source, first..end))).map(|_| first..last + 1)
}

/// Those of the block, and those of the rule that starts here.
pub fn limits(at: &Location, code: u32) -> Vec<Limit> {
    let head = head(at, code).map(|lines| without_comments(text_of(&at.source, lines)));
    let own = without_comments(at.text());
    let own = CONSEQUENCE.iter().find_map(|word| own.split_once(&format!(" {word} ")));
    let texts = [head.as_deref().map(|it| it.trim_end_matches(':')), own.map(|it| it.0)];
    texts.into_iter().flatten().filter_map(condition).flat_map(of_conjunction).collect()
}

/// On one line.
fn without_comments(code: &str) -> String {
    let lines = code.lines().map(|line| line.split('#').next().unwrap_or(line));
    lines.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ")
}

fn condition(code: &str) -> Option<&str> {
    CONDITION.iter().find_map(|words| Some(code.split_once(words)?.1))
}

fn of_conjunction(code: &str) -> Vec<Limit> {
    let spaced = code.replace('(', " ( ").replace(')', " ) ");
    let (mut parts, mut depth) = (vec![Vec::new()], 0);
    for word in spaced.split_whitespace() {
        depth += i32::from(word == "(") - i32::from(word == ")");
        match parts.last_mut() {
            _ if depth == 0 && NOT_CONJUNCTIONS.contains(&word) => return Vec::new(),
            Some(part) if depth != 0 || !AND.contains(&word) => part.push(word),
            _ => parts.push(Vec::new()),
        }
    }
    let of_part = |words: &Vec<&str>| match &words[..] {
        ["(", inner @ .., ")"] if !inner.contains(&"(") => of_conjunction(&inner.join(" ")),
        _ => of_comparison(&words.join(" ")).into_iter().collect(),
    };
    parts.iter().flat_map(of_part).collect()
}

fn of_comparison(code: &str) -> Option<Limit> {
    let (left, day) = code.strip_suffix('|')?.split_once('|')?;
    let (name, sign) = left.split_at(left.find(['<', '>'])?);
    let (is_first, shift) = match sign.trim().trim_end_matches('@') {
        ">=" => (true, 0),
        ">" => (true, 1),
        "<=" => (false, 0),
        "<" => (false, -1),
        _ => return None,
    };
    let (name, day) =
        (name.trim().to_owned(), &calendar::parse_day(day)? + &Number::integer(shift));
    (!name.contains(' ')).then_some(Limit { name, is_first, day })
}
