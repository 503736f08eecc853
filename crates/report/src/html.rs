//! One self-contained page for a reader who knows the law and not the tool.
//!
//! The templates escape all that they are given, but for the prose that [`prose`] has made safe.

mod chart;
mod differences;
mod findings;
mod law;
mod marks;
mod prose;
mod tree;
mod values;
mod words;

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::Path;

use casuist_analysis::{Assumed, Outcome};
use casuist_core::SourceKind;
use minijinja::value::Rest;
use minijinja::{Environment, Value, context};

use self::marks::{Mark, Marks};
use self::words::Words;
use crate::case::cause::{FileRange, fault_of};
use crate::check::{Checked, Report, data::Standing};
use crate::conditions::{fixed, fixes_input};
use crate::entry::Entry;
use crate::exit::Exit;
use crate::render::Render;
use crate::{diff, tests, text};

/// The cases of one suite that a page shows.
pub const MOST_CASES: usize = 1000;
/// The new failures that a page shows, and likewise the accepted ones. The law's text marks them all.
const MOST_FAILURES: usize = 200;

/// What every part of a page needs to know.
struct Page<'a> {
    words: Words,
    entries: Vec<&'a Entry>,
    marks: Marks,
    /// The exception trees that have been drawn, by entry and declaration.
    trees: RefCell<HashMap<(*const Entry, FileRange), Option<Value>>>,
}

pub fn check(report: &Report) -> String {
    let mut page = Page::new(report.checked.iter().map(|it| &*it.entry).collect());
    let samples = report.checked.iter().filter_map(|it| Some((&it.entry, it.sample.as_ref()?)));
    for (entry, sample) in samples.clone() {
        page.marks.cover(entry, sample);
    }
    for rule in report.idle_rules().iter().filter(|rule| rule.twins.is_empty()) {
        page.marks.set(rule.at, Mark::Dead { is_bounded: rule.is_bounded });
    }
    let causes = report.causes().into_iter().map(|it| &report.failures[it.shown]);
    let (new, accepted): (Vec<_>, Vec<_>) =
        causes.partition(|failure| !report.is_accepted(failure));
    let [(shown_new, more_new), (shown_accepted, more_accepted)] =
        [&new, &accepted].map(|all| all.split_at(all.len().min(MOST_FAILURES)));
    for (number, failure) in (1..).zip(shown_new.iter().chain(shown_accepted)) {
        page.marks.blame(report.fault(failure), Some(number));
    }
    for failure in &report.failures {
        page.marks.blame(report.fault(failure), None);
    }
    let mut findings =
        (1..).zip(shown_new.iter().chain(shown_accepted)).map(|(number, failure)| {
            let (entry, finding) = report.example(failure);
            let breaks: Vec<&str> = report.broken_by(failure).iter().map(|it| it.name()).collect();
            context! { number, breaks, ..findings::finding(&page, entry, finding) }
        });
    let new_findings: Vec<Value> = findings.by_ref().take(shown_new.len()).collect();

    let is_bounded =
        report.checked.iter().any(|it| !it.result.outcome.conditions().bounds.is_empty());
    let is_decided = |checked: &Checked| checked.standing() != Standing::Unknown;
    let headline = match (new.len(), report.exit()) {
        (1.., _) if report.baseline.is_some() => "check.new",
        (1.., _) => "check.broken",
        (_, Exit::Good) if !accepted.is_empty() => "check.accepted",
        (_, Exit::Good) if is_bounded => "check.bounded",
        (_, Exit::Good) => "check.proved",
        _ if accepted.is_empty()
            && report.problems.is_empty()
            && report.checked.iter().all(is_decided) =>
        {
            "check.bounded"
        }
        _ => "check.unknown",
    };
    let entry = |checked @ Checked { entry, result, .. }: &Checked| {
        let standing = checked.standing();
        let is_passed_test = entry.info().is_test
            && standing == Standing::Proved
            && entry.signature().inputs.is_empty();
        (!is_passed_test)
            .then(|| page.entry(entry, &result.outcome, standing.word(), checked.exit()))
    };
    let entries: Vec<Value> = report.checked.iter().filter_map(entry).collect();
    let problems = report.problems.iter().map(|problem| problem.error.to_string());
    let gone = report.no_longer_needed().map(|item| item.key.describe());
    let parts = context! {
        findings => new_findings,
        accepted => findings.collect::<Value>(),
        more_new => more_new.len(),
        more_accepted => more_accepted.len(),
        gone => gone.collect::<Value>(),
        passed_tests => report.checked.len() - entries.len(),
        entries,
        problems => problems.collect::<Value>(),
        suites => samples.filter_map(|(it, sample)| values::suite(&page, it, sample)).collect::<Value>(),
    };
    let exit = if new.is_empty() { report.exit() } else { Exit::Found };
    page.render(headline, new.len() as u64, exit, parts)
}

pub fn tests(tests::Report { entry, sample, .. }: &tests::Report) -> String {
    let (mut page, report) = (Page::new(vec![entry]), &sample.result);
    page.marks.cover_alone(entry, sample);
    let failing = findings::among(&sample.cases);
    for (number, finding) in (1..).zip(&failing) {
        page.marks.blame(fault_of(finding), Some(number));
    }
    let finding =
        |(number, it): (u32, _)| context! { number, ..findings::finding(&page, entry, it) };
    let (word, exit) = match tests::Verdict::of(&report.outcome) {
        verdict @ tests::Verdict::Bounded => ("complete_bounded", verdict.exit()),
        verdict => (verdict.word(), verdict.exit()),
    };
    let parts = context! {
        findings => (1..).zip(&failing).map(finding).collect::<Value>(),
        entries => [page.entry(entry, &report.outcome, word, exit)],
        suites => values::suite(&page, entry, sample).into_iter().collect::<Value>(),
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
    let difference = |(number, it): (u32, _)| context! { number, ..differences::difference(&page, [old, new], it) };
    let parts = context! {
        versions => [&old.file.path, &new.file.path],
        differences => (1..).zip(&report.differences).map(difference).collect::<Value>(),
        notes => report.notes.iter().map(|it| page.words.of_engine(it)).collect::<Value>(),
        entries => [page.entry(new, &report.outcome, word, exit)],
        suites => sample.as_ref().and_then(|it| values::suite(&page, new, it)).into_iter().collect::<Value>(),
    };
    let is_interface = exit == Exit::Found && report.differences.is_empty();
    let headline = format!("diff.{}", if is_interface { "interface" } else { word });
    page.render(&headline, report.differences.len() as u64, exit, parts)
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
        Page {
            words: Words::for_files(&files),
            marks: Marks::new(&entries),
            entries,
            trees: RefCell::default(),
        }
    }

    /// An entry's verdict, with what it rests on.
    fn entry(&self, entry: &Entry, outcome: &Outcome, standing: &str, exit: Exit) -> Value {
        let conditions = outcome.conditions();
        let assumed = conditions.assumed.iter().map(|assumed| match assumed {
            Assumed::Precondition(at, text) => {
                context! { code => text::on_one_line(text), place => self.marks.link(at) }
            }
            Assumed::FixedInput(name) => context! { text => self.words.of_engine(&fixed(name)) },
            Assumed::Premise(at, text) => {
                context! { text => self.words.of_engine(text), place => self.marks.link(at) }
            }
        });
        let open = conditions.open.iter().map(|open| {
            context! { text => self.words.of_engine(&open.reason), place => self.marks.link(&open.at) }
        });
        context! {
            name => entry.name(),
            file => entry.file.path,
            standing,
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
        let whole = context! {
            locale => self.words.code(),
            title => self.title(),
            version => env!("CARGO_PKG_VERSION"),
            command => headline.split('.').next(),
            headline,
            count,
            tone => tone(exit),
            tally => self.marks.tally(),
            dead => self.marks.dead().map(|rule| findings::excerpt(self, rule, rule)).collect::<Value>(),
            trees => tree::all(self),
            files => law::files(self),
            style => Value::from_safe_string(include_str!("html/page.css").into()),
            script => Value::from_safe_string(include_str!("html/page.js").into()),
            ..parts
        };
        templates
            .add_template("parts.html", include_str!("html/parts.html"))
            .and_then(|()| {
                templates.render_named_str("page.html", include_str!("html/page.html"), whole)
            })
            .expect("the templates are well formed")
    }
}
