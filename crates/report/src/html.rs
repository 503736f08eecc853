//! One self-contained page for a reader who knows the law and not the tool.
//!
//! The templates escape all that they are given, but for the prose that [`prose`] has made safe.

mod articles;
mod blocks;
mod cases;
mod chart;
mod checks;
mod conditions;
mod differences;
mod effects;
mod excerpts;
mod findings;
mod law;
mod marks;
mod prose;
mod schedules;
mod tree;
mod values;
mod words;

use std::cell::RefCell;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

use casuist_analysis::{Assumed, Finding, Outcome, Piece, PieceResult};
use casuist_core::{Location, SourceKind};
use minijinja::value::Rest;
use minijinja::{Environment, Value, context};

use self::articles::Articles;
pub use self::checks::check;
use self::marks::{Mark, Marks};
use self::words::Words;
use crate::case::cause::fault_of;
use crate::conditions::{fixed, fixes_input};
use crate::entry::Entry;
use crate::exit::Exit;
use crate::render::Render;
use crate::{diff, schedule, tests, text};

/// The cases of one suite that a page shows.
pub const MOST_CASES: usize = 1000;

const TEMPLATES: [(&str, &str); 6] = [
    ("page.html", include_str!("html/templates/page.html")),
    ("parts.html", include_str!("html/templates/parts.html")),
    ("findings.html", include_str!("html/templates/findings.html")),
    ("changes.html", include_str!("html/templates/changes.html")),
    ("schedules.html", include_str!("html/templates/schedules.html")),
    ("law.html", include_str!("html/templates/law.html")),
];

/// What every part of a page needs to know.
struct Page<'a> {
    words: Words,
    entries: Vec<&'a Entry>,
    marks: Marks,
    articles: Articles,
    /// The anchors of the exception trees that findings lead to.
    linked_trees: RefCell<HashSet<String>>,
    /// What has been quoted from each file. Paper has it only once.
    quoted: RefCell<HashSet<(PathBuf, String)>>,
}

pub fn tests(tests::Report { entry, sample, .. }: &tests::Report) -> String {
    let (mut page, report) = (Page::new(vec![entry]), &sample.result);
    page.marks.cover_alone(entry, sample);
    let failing = findings::among(&sample.cases);
    let groups = findings::grouped(&failing, |&it| fault_of(it));
    for (number, finding) in (1..).zip(groups.iter().flatten()) {
        page.marks.blame(fault_of(finding), Some(number));
    }
    let mut numbers = 1_u32..;
    let mut finding = |it: &&Finding| context! { number => numbers.next(), ..findings::finding(&page, entry, it) };
    let (word, exit) = match tests::Verdict::of(&report.outcome) {
        verdict @ tests::Verdict::Bounded => ("complete_bounded", verdict.exit()),
        verdict => (verdict.word(), verdict.exit()),
    };
    let parts = context! {
        findings => groups.iter().map(|it| it.iter().map(&mut finding).collect::<Value>()).collect::<Value>(),
        entries => [page.entry(entry, &report.outcome, word, exit)],
        suites => cases::suite(&page, entry, sample).into_iter().collect::<Value>(),
    };
    page.render(&format!("tests.{word}"), report.cases, exit, parts)
}

pub fn diff(whole: &diff::Report) -> String {
    let diff::Report { old, new, result: report, sample, .. } = whole;
    let mut page = Page::new(vec![new, old]);
    if let Some(sample) = sample {
        page.marks.cover_alone(new, sample);
        for fault in sample.cases.iter().filter_map(|case| case.fault()) {
            page.marks.blame(fault, None);
        }
    }
    for (number, difference) in (1..).zip(&report.differences) {
        for rule in difference.rules.iter().flatten() {
            page.marks.change(rule, number);
        }
    }
    let (word, exit) = match whole.verdict() {
        diff::Verdict::Bounded => ("same_bounded", whole.exit()),
        verdict => (verdict.word(), verdict.exit()),
    };
    let parts = context! {
        versions => [&old.file.path, &new.file.path],
        effects => effects::effects(&page, whole),
        population => effects::population(&page, whole),
        differences => differences::grouped(&page, whole),
        notes => report.notes.iter().map(|it| page.words.of_engine(it)).collect::<Value>(),
        entries => [page.entry(new, &report.outcome, word, exit)],
        suites => sample.as_ref().and_then(|it| cases::suite(&page, new, it)).into_iter().collect::<Value>(),
    };
    let (headline, exit) = match whole.verdict() {
        diff::Verdict::Different if report.differences.is_empty() => ("interface", exit),
        diff::Verdict::Different => (word, exit),
        _ if whole.population.as_ref().is_some_and(|it| it.has_changes()) => ("rows", Exit::Found),
        _ => (word, exit),
    };
    page.render(&format!("diff.{headline}"), report.differences.len() as u64, exit, parts)
}

pub fn schedule(report: &schedule::Report) -> String {
    let (law, old) = (&report.law, report.against.as_ref());
    let mut page = Page::new([law].into_iter().chain(old).map(|it| &*it.entry).collect());
    for piece in &law.schedule.pieces {
        if let PieceResult::Fails(fault) = &piece.result {
            page.marks.blame(fault, None);
        }
    }
    let table = |(side, version): (&str, &schedule::Followed)| {
        context! {
            side,
            jumps => schedules::jumps(&page, report, version),
            pieces => schedules::pieces(&page, report, version),
        }
    };
    let tables = [("new", law)].into_iter().chain(old.map(|it| ("old", it)));
    let input = words::plain_input(&law.by.name);
    let mut facts = values::inputs(&page, &law.entry, &law.inputs, |_| true);
    for fact in facts.iter_mut().filter(|fact| fact.path == input) {
        fact.value = page.words.word("varies");
    }
    let parts = context! {
        versions => old.map(|old| [&old.entry.file.path, &law.entry.file.path]),
        schedule => context! {
            entry => law.entry.name(),
            output => chart::output_name(&report.of.0),
            chart => chart::chart(&page, report, false),
            tables => tables.map(table).collect::<Value>(),
            input,
            facts,
        },
        entries => Vec::<Value>::new(),
    };
    let has_no_result = |it: &Piece| !matches!(it.result, PieceResult::Values(_));
    let headline = match (report.verdict(), law.schedule.jumps.len()) {
        (schedule::Verdict::Unknown, _) => "schedule.unknown",
        (_, 0) if law.schedule.pieces.iter().any(has_no_result) => "schedule.partial",
        (_, 0) => "schedule.smooth",
        _ => "schedule.jumps",
    };
    page.render(headline, law.schedule.jumps.len() as u64, report.exit(), parts)
}

fn tone(exit: Exit) -> &'static str {
    match exit {
        Exit::Good => "good",
        Exit::Found => "bad",
        _ => "open",
    }
}

impl<'a> Page<'a> {
    fn new(entries: Vec<&'a Entry>) -> Page<'a> {
        let files: Vec<&str> = entries.iter().map(|it| it.file.path.as_str()).collect();
        let marks = Marks::new(&entries);
        Page {
            words: Words::for_files(&files),
            articles: Articles::new(&entries, &marks),
            marks,
            entries,
            linked_trees: RefCell::default(),
            quoted: RefCell::default(),
        }
    }

    /// An entry's verdict, with what it rests on.
    fn entry(&self, entry: &Entry, outcome: &Outcome, standing: &str, exit: Exit) -> Value {
        let conditions = outcome.conditions();
        let assumed = conditions.assumed.iter().map(|assumed| match assumed {
            Assumed::Precondition(at, text) => {
                context! { code => text::on_one_line(text), place => self.link(at) }
            }
            Assumed::FixedInput(name) => context! { text => self.words.of_engine(&fixed(name)) },
            Assumed::Premise(at, text) => {
                context! { text => self.words.of_engine(text), place => self.link(at) }
            }
        });
        let open = conditions.open.iter().map(|open| {
            context! { text => self.words.of_engine(&open.reason), place => self.link(&open.at) }
        });
        context! {
            name => entry.name(),
            file => entry.file.path,
            standing,
            ensure => entry.ensure,
            runs => entry.pair.is_some().then(|| values::runs(self, entry)),
            fixes_input => fixes_input(conditions),
            tone => tone(exit),
            assumed => assumed.collect::<Value>(),
            bounds => conditions.bounds.iter().map(|it| self.words.of_engine(&it.to_string())).collect::<Value>(),
            open => open.collect::<Value>(),
        }
    }

    /// The main file's first heading, or else the name of the file or of the project's folder.
    fn title(&self) -> String {
        let of_folder = || {
            let files =
                self.entries.iter().map(|it| casuist_core::files::canonical(it.file.path.as_ref()));
            let common = files.reduce(|common, path| {
                common.ancestors().find(|it| path.starts_with(it)).unwrap_or(Path::new("")).into()
            });
            Some(common?.file_name()?.to_string_lossy().into_owned())
        };
        let of_heading = |entry: &Entry| {
            let mut sources = entry.program.sources.iter();
            let main = sources.find(|source| source.kind == SourceKind::File)?;
            Some(main.headings.first()?.titles.first()?.to_string())
        };
        let first = self.entries.first().filter(|first| {
            let is_alike = |it: &&Entry| it.file.path == first.file.path;
            self.entries.iter().all(is_alike)
                || matches!(self.entries[..], [new, old] if new.name() == old.name())
        });
        first.and_then(|it| of_heading(it)).or_else(of_folder).unwrap_or_else(|| "Casuist".into())
    }

    /// `headline` is the key of a sentence about `count` things.
    fn render(&self, headline: &str, count: u64, exit: Exit, parts: Value) -> String {
        let mut templates = Environment::new();
        templates.set_trim_blocks(true);
        templates.set_lstrip_blocks(true);
        let words = self.words.clone();
        templates.add_function("say", move |key: &str, arguments: Rest<Value>| {
            words.say(key, &arguments.iter().map(ToString::to_string).collect::<Vec<_>>())
        });
        let rule = |at: &Location| {
            context! { place => self.link(at), variable => self.variable_of(at), line => at.line() }
        };
        let dead = |at: &Location| {
            let (mark, beside) = (self.marks.of(at), self.rules_beside(at));
            context! {
                excerpt => excerpts::excerpt(self, at, at),
                mark => mark.name(),
                beside => beside.len(),
                dead_beside => beside.iter().filter(|it| self.marks.of(it) == mark).count(),
                ..rule(at)
            }
        };
        let whole = context! {
            locale => self.words.code(),
            title => self.title(),
            version => env!("CARGO_PKG_VERSION"),
            command => headline.split('.').next(),
            headline,
            count,
            tone => tone(exit),
            tally => self.marks.tally(),
            dead => self.marks.rules(|it| matches!(it, Mark::Dead { .. })).map(dead).collect::<Value>(),
            untested => self.marks.rules(|it| it == Mark::Untested).map(rule).collect::<Value>(),
            trees => tree::all(self),
            files => law::files(self),
            style => Value::from_safe_string(include_str!("html/page.css").into()),
            script => Value::from_safe_string(include_str!("html/page.js").into()),
            ..parts
        };
        TEMPLATES
            .into_iter()
            .try_for_each(|(name, text)| templates.add_template(name, text))
            .and_then(|()| templates.get_template("page.html")?.render(whole))
            .expect("the templates are well formed")
    }
}
