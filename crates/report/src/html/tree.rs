//! The geometry of a variable's exception tree: each box is an exception to the one on its left.

use std::collections::BTreeSet;

use casuist_analysis::{ExceptionTree, Rank, exception_trees};
use casuist_core::Location;
use minijinja::{Value, context};

use super::Page;
use super::marks::{self, Mark};
use super::words::plain;
use crate::case::cause::site;
use crate::entry::Entry;
use crate::{text, wording};

const WIDTH: u32 = 248;
const HEIGHT: u32 = 46;
const COLUMN: u32 = WIDTH + 44;
/// Rules of equal rank touch, and ranks are apart.
const GAP: u32 = 12;
const MOST_LETTERS: usize = 34;

/// The trees that have more than one rule, each once.
pub fn all(page: &Page) -> Value {
    let mut seen = BTreeSet::new();
    let trees = page.entries.iter().flat_map(|entry| exception_trees(&entry.program));
    let trees = trees.filter(|tree| {
        let rules: Vec<&Location> = tree.ranks.iter().flat_map(Rank::all_rules).collect();
        rules.len() > 1
            && rules.iter().any(|rule| page.marks.of(rule) != Mark::None)
            && seen.insert((
                page.marks.key(&tree.declared),
                wording::without_modules(&tree.variable).to_owned(),
            ))
    });
    trees.map(|tree| picture(page, &tree)).collect()
}

pub fn of_variable(page: &Page, entry: &Entry, declared: &Location) -> Option<Value> {
    let draw = || {
        let mut trees = exception_trees(&entry.program).into_iter();
        let tree = trees.find(|tree| page.marks.key(&tree.declared) == page.marks.key(declared))?;
        Some(picture(page, &tree))
    };
    page.trees.borrow_mut().entry((entry, site(declared))).or_insert_with(draw).clone()
}

#[derive(Default)]
struct Drawing {
    boxes: Vec<Value>,
    arrows: Vec<String>,
    width: u32,
}

fn picture(page: &Page, tree: &ExceptionTree) -> Value {
    let mut drawing = Drawing::default();
    let height = tree.ranks.iter().fold(1, |top, rank| drawing.place(page, rank, 1, top));
    let rules = || tree.ranks.iter().flat_map(Rank::all_rules);
    context! {
        variable => plain(wording::without_modules(&tree.variable)),
        rules => drawing.boxes.len(),
        has_conflict => rules().any(|rule| page.marks.of(rule) == Mark::Conflict),
        box_width => WIDTH,
        box_height => HEIGHT,
        width => drawing.width + 1,
        height => height + 1 - GAP,
        boxes => drawing.boxes,
        arrows => drawing.arrows,
    }
}

impl Drawing {
    /// Gives the top of what comes below.
    fn place(&mut self, page: &Page, rank: &Rank, left: u32, top: u32) -> u32 {
        for (row, rule) in (0..).zip(&rank.rules) {
            let article = marks::label(rule);
            self.boxes.push(context! {
                x => left,
                y => top + row * HEIGHT,
                anchor => page.marks.anchor(rule),
                label => text::shortened(&article, MOST_LETTERS),
                line => rule.line(),
                tip => format!("{article}\n{rule}"),
                mark => page.marks.of(rule).name(),
            });
        }
        self.width = self.width.max(left + WIDTH);
        let mut next = top;
        for exception in &rank.exceptions {
            let (from, to) = (left + COLUMN, left + WIDTH);
            let (own, middle) = (top + HEIGHT / 2, (from + to) / 2 + 4);
            let stem = format!("M{from} {}H{middle}V{own}H{to}", next + HEIGHT / 2);
            self.arrows.push(format!("{stem}m8 -5l-8 5l8 5"));
            next = self.place(page, exception, from, next);
        }
        next.max(top + rank.rules.len() as u32 * HEIGHT + GAP)
    }
}
