//! Pandoc's tables, which are ruled with dashes and laid out with spaces.

use std::ops::Range;

/// Authors' editors differ, and one table may mix them.
const TAB_WIDTHS: [usize; 4] = [2, 4, 8, 1];

pub enum Piece {
    Text(String),
    Table(Table),
}

/// Each cell has the lines that it was written on.
type Row = Vec<Vec<String>>;

pub struct Table {
    head: Option<Row>,
    body: Vec<Row>,
}

pub fn pieces(markdown: &str) -> Vec<Piece> {
    let lines: Vec<&str> = markdown.lines().collect();
    let (mut pieces, mut at) = (Vec::new(), 0);
    while at < lines.len() {
        let starts_block = at == 0 || is_blank(lines[at - 1]) || is_rule(lines[at]);
        let table = starts_block.then(|| grid(&lines[at..]).or_else(|| ruled(&lines[at..])));
        match (table.flatten(), pieces.last_mut()) {
            (Some((table, length)), _) => {
                pieces.push(Piece::Table(table));
                at += length - 1;
            }
            (None, Some(Piece::Text(text))) => *text += &format!("\n{}", lines[at]),
            (None, _) => pieces.push(Piece::Text(lines[at].to_owned())),
        }
        at += 1;
    }
    pieces
}

fn is_blank(line: &str) -> bool {
    line.trim().is_empty()
}

fn is_rule(line: &str) -> bool {
    line.contains("---") && line.chars().all(|c| c == '-' || c.is_whitespace())
}

/// The table that starts on the first line, and how many lines it takes.
fn ruled(lines: &[&str]) -> Option<(Table, usize)> {
    let block = || lines.iter().take_while(|line| !is_blank(line));
    let ruler = block().position(|line| is_rule(line) && line.split_whitespace().count() > 1)?;
    let is_framed = is_rule(lines[0]);
    let head = &lines[usize::from(is_framed).min(ruler)..ruler];
    let rest = &lines[ruler + 1..];
    // A rule that text follows opens the next table.
    let closing = rest.iter().position(|line| is_rule(line)).filter(|&at| {
        rest.get(at + 1).is_none_or(|next| is_blank(next))
            && (is_framed || !rest[..at].iter().any(|line| is_blank(line)))
    });
    let length = closing.unwrap_or_else(|| rest.iter().take_while(|it| !is_blank(it)).count());
    let columns = words(lines[ruler], TAB_WIDTHS[0]).into_iter().map(|(at, _)| at);
    let columns: Vec<Range<usize>> = columns.collect();
    let row = |lines: &[&str]| joined(lines.iter().map(|line| cells(line, &columns)));
    // Numbers one above another in every cell are rows with no blank line between them.
    let rows = |lines: &[&str]| {
        let whole = row(lines);
        let is_full = whole.iter().all(|cell| cell.is_empty() || cell.len() == lines.len());
        let has_numbers = whole.iter().any(|it| it.len() > 1 && it.iter().all(|it| is_number(it)));
        if is_full && has_numbers { lines.chunks(1).map(row).collect() } else { vec![whole] }
    };
    let paragraphs: Vec<_> =
        rest[..length].split(|it| is_blank(it)).filter(|it| !it.is_empty()).collect();
    let body = match paragraphs[..] {
        [] => return None,
        [lines] => lines.chunks(1).map(row).collect(),
        _ => paragraphs.into_iter().flat_map(rows).collect(),
    };
    let table = Table { head: (!head.is_empty()).then(|| row(head)), body };
    Some((table, ruler + 1 + length + usize::from(closing.is_some())))
}

/// One with `+---+` between its rows, and `+===+` under its head.
fn grid(lines: &[&str]) -> Option<(Table, usize)> {
    let is_border =
        |line: &&str| line.starts_with("+-") || line.starts_with("+=") || line.starts_with("+:");
    lines.first().copied().filter(is_border)?;
    let lines = &lines[..lines.iter().take_while(|it| it.starts_with(['+', '|'])).count()];
    let cells = |line: &&str| {
        let inner = line[1..].trim_end().trim_end_matches('|');
        inner.split('|').map(|cell| cell.trim().to_owned()).collect()
    };
    let rows = lines.split(is_border).filter(|row| !row.is_empty());
    let mut body: Vec<Row> = rows.map(|row| joined(row.iter().map(cells))).collect();
    body.first()?;
    let head = lines.iter().any(|it| is_border(it) && it.contains('=')).then(|| body.remove(0));
    Some((Table { head, body }, lines.len()))
}

fn joined(lines: impl Iterator<Item = Vec<String>>) -> Row {
    let mut row = Row::new();
    for line in lines {
        row.resize(row.len().max(line.len()), Vec::new());
        for (cell, text) in row.iter_mut().zip(line).filter(|(_, text)| !text.is_empty()) {
            cell.push(text);
        }
    }
    row
}

/// Each word with the positions that it takes.
fn words(line: &str, tab: usize) -> Vec<(Range<usize>, String)> {
    let (mut words, mut at) = (Vec::<(Range<usize>, String)>::new(), 0);
    for letter in line.chars() {
        match (letter, words.last_mut()) {
            ('\t', _) => at += tab - at % tab - 1,
            (' ', _) => {}
            (_, Some((range, word))) if range.end == at => {
                range.end += 1;
                word.push(letter);
            }
            _ => words.push((at..at + 1, letter.into())),
        }
        at += 1;
    }
    words
}

/// A phrase is never cut within a word, and goes to the column that most of it lies under.
fn cells(line: &str, columns: &[Range<usize>]) -> Vec<String> {
    let starts_column = |at: usize| columns.iter().any(|column| column.start == at);
    let fit = |words: &Vec<(Range<usize>, String)>| {
        let is_cut =
            |at: &Range<usize>| columns.iter().any(|it| at.start < it.start && it.start < at.end);
        let count =
            |test: &dyn Fn(&Range<usize>) -> bool| words.iter().filter(|it| test(&it.0)).count();
        (count(&is_cut), count(&|at| !starts_column(at.start)))
    };
    let words =
        TAB_WIDTHS.map(|tab| words(line, tab)).into_iter().min_by_key(fit).unwrap_or_default();
    let mut phrases = Vec::<(Range<usize>, String)>::new();
    for (at, word) in words {
        match phrases.last_mut() {
            Some((range, text)) if range.end + 1 == at.start && !starts_column(at.start) => {
                range.end = at.end;
                *text += &format!(" {word}");
            }
            _ => phrases.push((at, word)),
        }
    }
    let mut cells = vec![String::new(); columns.len()];
    for (at, text) in phrases {
        let overlap = |&index: &usize| {
            let column = &columns[index];
            (
                column.start == at.start,
                at.end.min(column.end) as isize - at.start.max(column.start) as isize,
            )
        };
        let cell = &mut cells[(0..columns.len()).max_by_key(overlap).unwrap_or(0)];
        *cell = format!("{cell} {text}").trim_start().to_owned();
    }
    cells
}

fn is_number(text: &str) -> bool {
    text.contains(|c: char| c.is_ascii_digit()) && !text.contains(char::is_alphabetic)
}

impl Table {
    pub fn to_html(&self, inline: fn(&str) -> String) -> String {
        let row = |tag: &str, row: &Row| {
            let cell = |lines: &Vec<String>| match lines.iter().all(|it| is_number(it)) {
                // Two numbers on one line would read as one.
                true => {
                    let lines: Vec<String> = lines.iter().map(|it| inline(it)).collect();
                    format!("<{tag} class=\"number\">{}</{tag}>", lines.join("<br>"))
                }
                false => format!("<{tag}>{}</{tag}>", inline(&lines.join(" "))),
            };
            format!("<tr>{}</tr>\n", row.iter().map(cell).collect::<String>())
        };
        let head = self.head.iter().map(|it| format!("<thead>{}</thead>", row("th", it)));
        let rows: String = head.chain(self.body.iter().map(|it| row("td", it))).collect();
        format!("<div class=\"wide\"><table>{rows}</table></div>\n")
    }
}
