//! The geometry of a variable's exception tree: each box is an exception to the one on its left.

use std::collections::BTreeSet;

use casuist_analysis::{ExceptionTree, Rank, exception_trees};
use casuist_core::Location;
use minijinja::{Value, context};

use super::marks::Mark;
use super::words::{plain, plain_variable};
use super::{Page, articles};
use crate::digest::digest;
use crate::entry::Entry;
use crate::{text, wording};

const WIDTH: u32 = 248;
/// Of a box, and of one with a line for the version of its article.
const HEIGHTS: [u32; 2] = [46, 62];
const COLUMN: u32 = WIDTH + 44;
/// Rules of equal rank touch, and ranks are apart.
const GAP: u32 = 12;
const MOST_LETTERS: usize = 34;

/// Each once: the trees that have more than one rule, and those that a finding leads to.
pub fn all(page: &Page) -> Value {
    let mut seen = BTreeSet::new();
    let trees = page.entries.iter().flat_map(|entry| exception_trees(&entry.program));
    let trees = trees.filter(|tree| {
        let rules: Vec<&Location> = tree.ranks.iter().flat_map(Rank::all_rules).collect();
        let anchor = anchor(page, &tree.variable, &tree.declared);
        let is_marked = rules.iter().any(|rule| page.marks.of(rule) != Mark::None);
        ((rules.len() > 1 && is_marked) || page.linked_trees.borrow().contains(&anchor))
            && seen.insert(anchor)
    });
    trees.map(|tree| picture(page, &tree)).collect()
}

/// None for a variable with no rule.
pub fn link(page: &Page, entry: &Entry, (name, declared): &(String, Location)) -> Option<Value> {
    let wanted = anchor(page, name, declared);
    if !page.linked_trees.borrow().contains(&wanted) {
        let trees = exception_trees(&entry.program);
        trees.iter().find(|tree| anchor(page, &tree.variable, &tree.declared) == wanted)?;
        page.linked_trees.borrow_mut().insert(wanted.clone());
    }
    Some(context! { anchor => wanted, variable => plain_variable(name) })
}

fn anchor(page: &Page, variable: &str, declared: &Location) -> String {
    let place = page.marks.anchor(declared).unwrap_or_default();
    format!("tree-{place}-{}", digest([wording::without_modules(variable)]))
}

#[derive(Default)]
struct Drawing {
    boxes: Vec<Value>,
    arrows: Vec<String>,
    width: u32,
    box_height: u32,
}

fn picture(page: &Page, tree: &ExceptionTree) -> Value {
    let rules = || tree.ranks.iter().flat_map(Rank::all_rules);
    let has_versions = rules().any(|rule| page.version_of(rule).is_some());
    let mut drawing =
        Drawing { box_height: HEIGHTS[usize::from(has_versions)], ..Drawing::default() };
    let height = tree.ranks.iter().fold(1, |top, rank| drawing.place(page, rank, 1, top));
    context! {
        anchor => anchor(page, &tree.variable, &tree.declared),
        variable => plain(wording::without_modules(&tree.variable)),
        rules => drawing.boxes.len(),
        has_conflict => rules().any(|rule| page.marks.of(rule) == Mark::Conflict),
        box_width => WIDTH,
        box_height => drawing.box_height,
        width => drawing.width + 1,
        height => height + 1 - GAP,
        boxes => drawing.boxes,
        arrows => drawing.arrows,
    }
}

impl Drawing {
    /// Gives the top of what comes below.
    fn place(&mut self, page: &Page, rank: &Rank, left: u32, top: u32) -> u32 {
        let height = self.box_height;
        for (row, rule) in (0..).zip(&rank.rules) {
            self.boxes.push(context! {
                x => left,
                y => top + row * height,
                place => page.link(rule),
                label => text::shortened(&articles::title(rule), MOST_LETTERS),
                version => page.version_of(rule).map(|it| text::shortened(&it, MOST_LETTERS)),
                line => rule.line(),
                mark => page.marks.of(rule).name(),
            });
        }
        self.width = self.width.max(left + WIDTH);
        let mut next = top;
        for exception in &rank.exceptions {
            let (from, to) = (left + COLUMN, left + WIDTH);
            let (own, middle) = (top + height / 2, (from + to) / 2 + 4);
            let stem = format!("M{from} {}H{middle}V{own}H{to}", next + height / 2);
            self.arrows.push(format!("{stem}m8 -5l-8 5l8 5"));
            next = self.place(page, exception, from, next);
        }
        next.max(top + rank.rules.len() as u32 * height + GAP)
    }
}
