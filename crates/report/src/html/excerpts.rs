//! A rule under its article and its text, alone or with its changes from another version marked.

use std::ops::Range;

use casuist_core::Location;
use casuist_core::ir::Program;
use minijinja::{HtmlEscape, Value, context};
use similar::{Algorithm, DiffTag, capture_diff_slices, get_diff_ratio};

use super::{Page, blocks, prose};
use crate::case::cause::site;

/// Of a rule's consequence, but for those near a change. The rest is left to the text of the law.
const MOST_LINES: usize = 12;
/// A longer text is folded after its first paragraph.
const MOST_UNFOLDED_BYTES: usize = 900;
const ELLIPSIS: &str = "…";

/// The link leads to `point`.
pub fn excerpt(page: &Page, whole: &Location, point: &Location) -> Value {
    finish(page, [whole, point], [text(page, whole), code(page, whole)])
}

/// Of an old and a new rule.
pub fn compared(page: &Page, rules: [&Location; 2]) -> [Value; 2] {
    let [[old_text, new_text], [old_code, new_code]] =
        [rules.map(|it| text(page, it)), rules.map(|it| code(page, it))].map(marked);
    [
        finish(page, [rules[0]; 2], [old_text, old_code]),
        finish(page, [rules[1]; 2], [new_text, new_code]),
    ]
}

/// Among another version's rules, the one that this most likely became or came from.
pub fn counterpart(page: &Page, rule: &Location, [own, other]: [&Program; 2]) -> Option<Location> {
    let alike = |program: &Program| -> Vec<Location> {
        let all = program.rules.iter().map(|it| program.sources.locate(it.span));
        let all = all.filter(|it| page.variable_of(it) == page.variable_of(rule));
        all.filter(|it| it.headings().last() == rule.headings().last()).collect()
    };
    let wording = |at: &Location| -> Vec<String> {
        let html = code(page, at);
        words(&html)
            .into_iter()
            .map(|word| html[word].to_owned())
            .filter(|it| it != ELLIPSIS)
            .collect()
    };
    let (kept, wanted): (Vec<_>, _) = (alike(own).iter().map(wording).collect(), wording(rule));
    let candidates = alike(other).into_iter().map(|at| (wording(&at), at));
    let candidates = candidates.filter(|(words, _)| !kept.contains(words)).map(|(words, at)| {
        let edits = capture_diff_slices(Algorithm::Myers, &wanted, &words);
        let is_of_same_period = page.named_period_of(&at) == page.named_period_of(rule);
        (is_of_same_period, get_diff_ratio(&edits, wanted.len(), words.len()), at)
    });
    let best =
        candidates.filter(|it| it.1 >= 0.5).max_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
    best.map(|it| it.2)
}

fn text(page: &Page, at: &Location) -> String {
    let lines = page.above(at).and_then(|it| it.prose);
    lines.map_or_else(String::new, |lines| prose::to_html(prose::text_of(&at.source, lines)))
}

/// With the head of its block, if that has a condition.
fn code(page: &Page, at: &Location) -> String {
    let lines_of = |lines: Range<u32>| prose::text_of(&at.source, lines).lines();
    let head = page.above(at).and_then(|it| blocks::head(at, it.code));
    let is_apart = head
        .as_ref()
        .is_some_and(|head| lines_of(head.end..at.line()).any(|line| !line.trim().is_empty()));
    let mut lines: Vec<&str> = head.into_iter().flat_map(lines_of).collect();
    lines.extend(is_apart.then_some("  …"));
    lines.extend(lines_of(at.line()..at.last_line() + 1));
    let indent = |line: &&str| line.len() - line.trim_start_matches(' ').len();
    let margin = lines.iter().filter(|line| !line.trim().is_empty()).map(indent).min().unwrap_or(0);
    let lines: Vec<&str> = lines.iter().map(|line| line.get(margin..).unwrap_or("")).collect();
    HtmlEscape(&lines.join("\n")).to_string()
}

fn has_change(html: &str) -> bool {
    html.contains("<del>") || html.contains("<ins>")
}

fn finish(page: &Page, [whole, point]: [&Location; 2], [text, code]: [String; 2]) -> Value {
    let lines: Vec<&str> = code.lines().collect();
    let is_consequence = |line: &&str| blocks::CONSEQUENCE.iter().any(|word| line.contains(word));
    let own = lines.len().saturating_sub((whole.last_line() - whole.line()) as usize + 1);
    let end = lines.iter().position(is_consequence).unwrap_or(0).max(own) + MOST_LINES;
    let is_kept = |at: usize| {
        at < end || lines[at - 2..lines.len().min(at + 3)].iter().any(|line| has_change(line))
    };
    let mut kept: Vec<&str> =
        (0..lines.len()).map(|at| if is_kept(at) { lines[at] } else { ELLIPSIS }).collect();
    kept.dedup_by(|a, b| *a == ELLIPSIS && *b == ELLIPSIS);

    let cut = match text.find("</p>") {
        _ if text.len() <= MOST_UNFOLDED_BYTES => text.len(),
        Some(end) if text.starts_with("<p>") => end + "</p>".len(),
        _ => 0,
    };
    let (lead, rest) = text.split_at(cut);
    let safe = |html: &str| Value::from_safe_string(html.trim().to_owned());
    let is_repeated =
        |html: &str| !page.quoted.borrow_mut().insert((site(whole).0, html.to_owned()));
    context! {
        place => page.link(point),
        within => whole.headings().first().filter(|_| whole.headings().len() > 1).map(|it| it.to_string()),
        variable => page.variable_of(whole),
        lead => safe(lead),
        rest => safe(rest),
        is_rest_changed => has_change(rest),
        code => Value::from_safe_string(kept.join("\n")),
        is_text_repeated => is_repeated(&text),
        is_code_repeated => is_repeated(&format!("{} {code}", whole.start)),
    }
}

/// Old and new HTML, with the words that only one has within `del` or `ins`. Layout is no change.
fn marked(sides: [String; 2]) -> [String; 2] {
    let ranges = sides.each_ref().map(|html| words(html));
    let [old, new] = [0, 1].map(|side| {
        ranges[side].iter().map(|range| &sides[side][range.clone()]).collect::<Vec<_>>()
    });
    let edits = capture_diff_slices(Algorithm::Myers, &old, &new);
    [(0, "del"), (1, "ins")].map(|(side, tag)| {
        let edits = edits.iter().filter(|edit| edit.tag() != DiffTag::Equal);
        let changed = edits.flat_map(|it| if side == 0 { it.old_range() } else { it.new_range() });
        let (html, mut text, mut done) = (&sides[side], String::new(), 0);
        for word in changed.map(|index| &ranges[side][index]) {
            text += &format!("{}<{tag}>{}</{tag}>", &html[done..word.start], &html[word.clone()]);
            done = word.end;
        }
        let text = text + &html[done..];
        text.replace(&format!("</{tag}><{tag}>"), "").replace(&format!("</{tag}> <{tag}>"), " ")
    })
}

/// A number, a date and a formula are one word each. Tags are none.
fn words(html: &str) -> Vec<Range<usize>> {
    let (mut words, mut at) = (Vec::new(), 0);
    while let Some(first) = html[at..].chars().next() {
        let rest = &html[at..];
        let through = |end: &str| rest.find(end).map_or(rest.len(), |at| at + end.len());
        let ends_word = |&(at, letter): &(usize, char)| match letter {
            '.' | ',' | '-' => !rest[at + 1..].starts_with(|c: char| c.is_ascii_digit()),
            _ => !letter.is_alphanumeric() && letter != '_',
        };
        let (length, is_word) = match first {
            '<' if rest.starts_with("<math") => (through("</math>"), true),
            '<' => (through(">"), false),
            '&' => (through(";"), true),
            _ if first.is_alphanumeric() || first == '$' => {
                (rest.char_indices().skip(1).find(ends_word).map_or(rest.len(), |it| it.0), true)
            }
            _ => (first.len_utf8(), !first.is_whitespace()),
        };
        words.extend(is_word.then_some(at..at + length));
        at += length;
    }
    words
}
