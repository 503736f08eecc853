//! A suite as a table, to filter by article and by the value of any input.

use std::collections::{BTreeMap, HashMap, HashSet};

use casuist_analysis::rules_applied;
use minijinja::{Value, context};

use super::values::{self, Fact};
use super::{Page, findings};
use crate::entry::Entry;
use crate::tests::Sample;

/// A suite with more facts than this lists them within a cell.
const MOST_COLUMNS: usize = 7;
/// The articles that a row names before it is unfolded: those that apply to the fewest cases.
const MOST_ARTICLES: usize = 3;

/// Things that many rows share. The page holds each once, and a row has their indices.
#[derive(Default)]
struct Shared {
    items: Vec<Value>,
    indices: HashMap<String, usize>,
}

impl Shared {
    fn index(&mut self, key: String, item: impl FnOnce() -> Value) -> usize {
        *self.indices.entry(key).or_insert_with(|| {
            self.items.push(item());
            self.items.len() - 1
        })
    }
}

/// A column for each fact if they are few. Otherwise, each case lists how it departs from the usual.
pub fn suite(page: &Page, entry: &Entry, Sample { cases, result }: &Sample) -> Option<Value> {
    if entry.signature().inputs.is_empty() || cases.is_empty() {
        return None;
    }
    let given = cases.iter().map(|case| values::inputs(page, entry, &case.inputs, |_| true));
    let given: Vec<Vec<Fact>> =
        given.map(|facts| facts.into_iter().filter(|it| !it.value.is_empty()).collect()).collect();
    let mut seen = HashSet::new();
    let paths = given.iter().flatten().map(|fact| fact.path.as_str());
    let paths: Vec<&str> = paths.filter(|it| seen.insert(*it)).collect();
    let columns = if paths.len() <= MOST_COLUMNS { &paths[..] } else { &[] };
    let usual = if columns.is_empty() { usual_facts(&given) } else { Vec::new() };
    let is_usual: HashSet<(&str, &str)> = usual.iter().map(|it| (&*it.path, &*it.value)).collect();

    let (articles, applied) = articles_applied(page, entry, cases);
    let mut counts = vec![0; articles.len()];
    applied.iter().flatten().for_each(|&article| counts[article] += 1);
    let mut all_facts = Shared::default();
    let rows = cases.iter().zip(&given).zip(&applied).map(|((case, facts), applied)| {
        let cell =
            |path: &&str| facts.iter().find(|it| it.path == *path).map_or("", |it| &it.value);
        let unusual = facts.iter().filter(|it| !is_usual.contains(&(&*it.path, &*it.value)));
        let index = |it: &Fact| {
            all_facts.index(format!("{}\n{}", it.path, it.value), || Value::from_serialize(it))
        };
        let mut rarest = applied.clone();
        rarest.sort_by_key(|&article| counts[article]);
        rarest.truncate(MOST_ARTICLES);
        context! {
            cells => columns.iter().map(cell).collect::<Value>(),
            unusual => unusual.filter(|_| columns.is_empty()).collect::<Vec<_>>(),
            results => values::outputs(page, entry, case),
            failure => case.fault().map(|fault| findings::title(page, fault)),
            facts => facts.iter().map(index).collect::<Vec<_>>(),
            applied,
            rarest,
        }
    });
    let rows: Vec<Value> = rows.collect();
    Some(context! {
        name => entry.name(),
        total => result.cases,
        facts => all_facts.items,
        articles,
        rows,
        columns,
        usual,
    })
}

/// A link to each article, and for each case the indices of those of which a rule applies.
fn articles_applied(
    page: &Page,
    entry: &Entry,
    cases: &[casuist_analysis::Case],
) -> (Vec<Value>, Vec<Vec<usize>>) {
    let (mut articles, mut of_rule, mut applied) = (Shared::default(), HashMap::new(), Vec::new());
    for rules in rules_applied(&entry.program, cases) {
        let (mut own, mut seen) = (Vec::new(), HashSet::new());
        for rule in &rules {
            let Some(key) = page.marks.key(rule) else { continue };
            let link = || page.link(rule).unwrap_or_default();
            let index =
                *of_rule.entry(key).or_insert_with(|| articles.index(page.label(rule), link));
            own.extend(seen.insert(index).then_some(index));
        }
        applied.push(own);
    }
    (articles.items, applied)
}

/// The values that most of the cases which have a fact give it, if several do.
fn usual_facts(cases: &[Vec<Fact>]) -> Vec<Fact> {
    let mut counts: BTreeMap<&str, BTreeMap<&str, usize>> = BTreeMap::new();
    for fact in cases.iter().flatten() {
        *counts.entry(&fact.path).or_default().entry(&fact.value).or_default() += 1;
    }
    let mut seen = HashSet::new();
    let usual = cases.iter().flatten().filter(|fact| {
        let values = &counts[fact.path.as_str()];
        let count = values[fact.value.as_str()];
        count > 1 && 2 * count > values.values().sum() && seen.insert(&fact.path)
    });
    usual.cloned().collect()
}
