//! The constructors that records, variants and lists are made with.

use casuist_core::ir::{Constructor, Tag};
use indexmap::IndexSet;

use crate::syntax::{Form, Tree};

/// Jay's own tools make lists of records with these labels, and programs rely on it.
pub(crate) const EMPTY: &str = "___empty";
const PAIR: [&str; 2] = ["___head", "___tail"];

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Layout {
    /// The empty list, whose one label, [`EMPTY`], holds `{}`.
    Empty,
    /// With its labels sorted.
    Record(Vec<String>),
    Variant(String),
}

impl Layout {
    pub(crate) fn record<'a>(labels: impl IntoIterator<Item = &'a str>) -> Layout {
        Layout::Record(labels.into_iter().map(Into::into).collect())
    }

    pub(crate) fn labels(&self) -> Vec<&str> {
        match self {
            Layout::Empty => vec![EMPTY],
            Layout::Record(labels) => labels.iter().map(String::as_str).collect(),
            Layout::Variant(_) => Vec::new(),
        }
    }
}

/// Indexed by tag.
#[derive(Clone, Debug)]
pub(crate) struct Constructors(IndexSet<Layout>);

impl Default for Constructors {
    /// Those of [`Tag::NIL`], [`Tag::PAIR`] and [`Tag::VOID`], which is `{}`.
    fn default() -> Constructors {
        Constructors([Layout::Empty, Layout::record(PAIR), Layout::record([])].into())
    }
}

impl Constructors {
    pub(crate) fn add_those_of(&mut self, tree: &Tree) {
        self.0.extend(tree.expressions.iter().filter_map(|expression| match &expression.form {
            Form::Record(fields) => {
                Some(Layout::record(fields.iter().map(|(label, _)| label.text.as_str())))
            }
            Form::Variant(label, _) => Some(Layout::Variant(label.text.clone())),
            _ => None,
        }));
    }

    /// `None` if the program makes no such value.
    pub(crate) fn tag(&self, layout: &Layout) -> Option<Tag> {
        self.0.get_index_of(layout).map(|index| Tag(index as u32))
    }

    pub(crate) fn layout(&self, tag: Tag) -> Option<&Layout> {
        self.0.get_index(tag.0 as usize)
    }

    /// Each record that has all these labels, and no others unless `is_open`, with their positions.
    pub(crate) fn with_labels(&self, wanted: &[&str], is_open: bool) -> Vec<(Tag, Vec<u32>)> {
        let fits = |(tag, layout): (u32, &Layout)| {
            let labels = layout.labels();
            let is_record = !matches!(layout, Layout::Variant(_));
            let positions =
                wanted.iter().map(|label| Some(labels.binary_search(label).ok()? as u32));
            let positions = positions.collect::<Option<_>>()?;
            (is_record && (is_open || labels.len() == wanted.len()))
                .then_some((Tag(tag), positions))
        };
        (0..).zip(&self.0).filter_map(fits).collect()
    }

    /// Those that not every untyped program has, in order.
    pub(crate) fn own(&self) -> impl Iterator<Item = Constructor> {
        self.0.iter().skip(Tag::VOID.0 as usize + 1).map(|layout| match layout {
            Layout::Variant(label) => Constructor::plain(&format!("`{label}"), 1),
            _ => {
                let labels = layout.labels();
                Constructor::plain(&format!("{{{}}}", labels.join(", ")), labels.len() as u32)
            }
        })
    }
}
