//! Arranges the definitions of one variable into its tree of exceptions.

use casuist_core::Span;
use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::consequences::Tree;
use super::graph;
use crate::model::{Group, Rule};
use crate::problem::{Problem, Result};
use crate::syntax::{Definition, Name};

const MAX_DEPTH: usize = 500;

pub struct Labelled<'a> {
    pub definition: &'a Definition,
    pub rule: Rule,
    /// None if it is the same as no other.
    pub consequence: Option<Tree>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key<'a> {
    Label(&'a str),
    Base,
    /// Unlabelled exceptions to a label, or to the base.
    Against(Option<&'a str>),
}

fn label_of(name: &Option<Name>) -> Option<&str> {
    name.as_ref().map(|name| &*name.text)
}

fn key_of(definition: &Definition) -> Key<'_> {
    match (label_of(&definition.label), &definition.exception) {
        (Some(label), _) => Key::Label(label),
        (None, Some(target)) => Key::Against(label_of(target)),
        (None, None) => Key::Base,
    }
}

type Groups<'a> = IndexMap<Key<'a>, Vec<Labelled<'a>>>;

/// The groups that are exceptions to nothing.
pub fn grouped(mut rules: Vec<Labelled>) -> Result<Vec<Group>> {
    // Catala numbers a file's rules before those of the files that it includes.
    rules.sort_by_key(|labelled| labelled.rule.span);
    let definitions = rules.iter().map(|labelled| labelled.definition);
    let bases: Vec<&Definition> = definitions.filter(|it| it.exception.is_none()).collect();
    let mut groups = Groups::default();
    for labelled in rules {
        groups.entry(key_of(labelled.definition)).or_default().push(labelled);
    }
    let parents = groups.values().map(|group| parent(group, &groups, &bases));
    let parents = parents.collect::<Result<Vec<Vec<(usize, Span)>>>>()?;
    let name = |index: usize| label_of(&groups[index][0].definition.label).unwrap_or("").to_owned();
    let order = graph::sorted(&parents, |index| index, name)?;
    let mut depths = vec![0; order.len()];
    let mut children = vec![Vec::new(); order.len() + 1];
    for index in order {
        let Some(&(parent, span)) = parents[index].first() else {
            children[depths.len()].push(index);
            continue;
        };
        children[parent].push(index);
        depths[index] = depths[parent] + 1;
        if depths[index] > MAX_DEPTH {
            return Err(Problem::at(span, format!("exceptions nest over {MAX_DEPTH} deep")));
        }
    }
    Ok(build(depths.len(), &children, &mut groups))
}

/// The group that this one is an exception to, if any.
fn parent(
    group: &[Labelled],
    groups: &Groups,
    bases: &[&Definition],
) -> Result<Vec<(usize, Span)>> {
    let mut found: Vec<(usize, Span)> = Vec::new();
    for Labelled { definition, .. } in group {
        let Some(target) = &definition.exception else { continue };
        let span = target.as_ref().unwrap_or(&definition.target[0]).span;
        let key = match (target, bases) {
            (Some(label), _) => Key::Label(&label.text),
            (None, [only]) if only.label.is_none() => Key::Base,
            (None, []) => return Err(Problem::at(span, "this exception has no base definition")),
            (None, [.., last]) => {
                return Err(Problem::at(span, "this exception must name the label it overrides")
                    .also(last.target[0].span, "a definition that it may mean"));
            }
        };
        let index = groups.get_index_of(&key).ok_or_else(|| {
            let labels = groups.values().filter_map(|group| label_of(&group[0].definition.label));
            Problem::unknown("label", target.as_ref().unwrap_or(&definition.target[0]), labels)
        })?;
        match found.first() {
            None => found.push((index, span)),
            Some(&(other, _)) if other == index => {}
            Some(&(_, first)) => {
                let message = "definitions under one label must be exceptions to the same thing";
                return Err(Problem::at(span, message).also(first, "this one differs"));
            }
        }
    }
    Ok(found)
}

/// Catala evaluates sibling groups from the last written to the first.
fn build(parent: usize, children: &[Vec<usize>], groups: &mut Groups) -> Vec<Group> {
    let group = |&index: &usize| Group {
        exceptions: build(index, children, groups),
        alternatives: merged(std::mem::take(&mut groups[index])),
    };
    children[parent].iter().rev().map(group).collect()
}

/// Rules with the same consequence stand where the last of them is, and are tried from the last.
fn merged(group: Vec<Labelled>) -> Vec<Vec<Rule>> {
    let mut alternatives: Vec<Vec<Rule>> = Vec::new();
    let mut positions: FxHashMap<Tree, usize> = FxHashMap::default();
    for Labelled { rule, consequence, .. } in group.into_iter().rev() {
        let next = alternatives.len();
        let position = consequence.map_or(next, |tree| *positions.entry(tree).or_insert(next));
        if position == next {
            alternatives.push(Vec::new());
        }
        alternatives[position].push(rule);
    }
    alternatives.reverse();
    alternatives
}
