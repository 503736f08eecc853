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

use std::path::Path;

use casuist_analysis::{DiffReport, DiffVerdict, Scope, Verdict};
use casuist_core::SourceKind;
use minijinja::value::Rest;
use minijinja::{Environment, Value, context};

use self::marks::{Mark, Marks};
use self::words::Words;
use crate::exit::Exit;
use crate::render;
use crate::search::Sample;
use crate::subject::Subject;
use crate::survey::{Checked, Survey};

/// The cases of one suite that a page shows.
pub const MOST_CASES: usize = 1000;

/// What every part of a page needs to know.
struct Page<'a> {
    words: Words,
    subjects: Vec<&'a Subject>,
    marks: Marks,
}

pub fn check(survey: &Survey) -> String {
    let mut page = Page::new(survey.checked.iter().map(|it| &it.subject).collect());
    let samples = survey.checked.iter().filter_map(|it| Some((&it.subject, it.sample.as_ref()?)));
    for (subject, sample) in samples.clone() {
        page.marks.cover(subject, sample);
    }
    for (rule, is_bounded) in survey.dead_rules() {
        page.marks.set(rule, Mark::Dead { is_bounded });
    }
    let (new, accepted): (Vec<_>, Vec<_>) =
        survey.failures.iter().partition(|failure| failure.accepted_by.is_none());
    for (number, failure) in (1..).zip(new.iter().chain(&accepted)) {
        page.marks.blame(survey.fault(failure), Some(number));
    }
    let mut findings = (1..).zip(new.iter().chain(&accepted)).map(|(number, failure)| {
        let (subject, finding) = survey.example(failure);
        let breaks: Vec<&str> = survey.broken_by(failure).iter().map(|it| it.name()).collect();
        context! { number, breaks, ..findings::finding(&page, subject, finding) }
    });
    let new_findings: Vec<Value> = findings.by_ref().take(new.len()).collect();

    let is_bounded = survey.checked.iter().any(|it| !it.report.scope.bounds.is_empty());
    let headline = match (new.len(), survey.exit()) {
        (1.., _) if survey.baseline.is_some() => "check.new",
        (1.., _) => "check.broken",
        (_, Exit::Good) if !accepted.is_empty() => "check.accepted",
        (_, Exit::Good) if is_bounded => "check.bounded",
        (_, Exit::Good) => "check.proved",
        _ => "check.unknown",
    };
    let entry = |(index, Checked { subject, report, .. }): (usize, &Checked)| {
        let (word, exit) = survey.standing(index);
        let is_passed_test = subject.is_test()
            && report.verdict == Verdict::Proved
            && subject.signature().inputs.is_empty();
        (!is_passed_test).then(|| page.entry(subject, &report.scope, word, exit))
    };
    let entries: Vec<Value> = survey.checked.iter().enumerate().filter_map(entry).collect();
    let problems = survey.problems.iter().map(|problem| problem.error.to_string());
    let gone = survey.unused_items().0.into_iter().map(|item| item.key.describe());
    let parts = context! {
        findings => new_findings,
        accepted => findings.collect::<Value>(),
        gone => gone.collect::<Value>(),
        passed_tests => survey.checked.len() - entries.len(),
        entries,
        problems => problems.collect::<Value>(),
        suites => samples.filter_map(|(it, sample)| values::suite(&page, it, sample)).collect::<Value>(),
    };
    let exit = if new.is_empty() { survey.exit() } else { Exit::Found };
    page.render(headline, new.len() as u64, exit, parts)
}

pub fn tests(subject: &Subject, sample: &Sample) -> String {
    let (mut page, report) = (Page::new(vec![subject]), &sample.report);
    page.marks.cover_alone(subject, sample);
    let failing = findings::among(&sample.cases);
    for (number, finding) in (1..).zip(&failing) {
        page.marks.blame(crate::survey::fault_of(finding), Some(number));
    }
    let finding =
        |(number, it): (u32, _)| context! { number, ..findings::finding(&page, subject, it) };
    let (word, exit) = match (report.complete, report.scope.bounds.is_empty()) {
        (true, true) => ("complete", Exit::Good),
        (true, false) => ("complete_bounded", Exit::Good),
        (false, _) => ("incomplete", Exit::Unknown),
    };
    let parts = context! {
        findings => (1..).zip(&failing).map(finding).collect::<Value>(),
        entries => [page.entry(subject, &report.scope, word, exit)],
        suites => values::suite(&page, subject, sample).into_iter().collect::<Value>(),
    };
    page.render(&format!("tests.{word}"), report.cases, exit, parts)
}

/// `sample` is a suite of the new version.
pub fn diff(sides: &[Subject; 2], report: &DiffReport, sample: Option<&Sample>) -> String {
    let [old, new] = sides;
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
    let (word, exit) = match report.verdict {
        DiffVerdict::Different => ("different", Exit::Found),
        DiffVerdict::Same => ("same", Exit::Good),
        DiffVerdict::Bounded => ("same_bounded", Exit::Good),
        DiffVerdict::Unknown => ("unknown", Exit::Unknown),
    };
    let difference =
        |(number, it): (u32, _)| context! { number, ..differences::difference(&page, sides, it) };
    let parts = context! {
        versions => [&old.loaded.file, &new.loaded.file],
        differences => (1..).zip(&report.differences).map(difference).collect::<Value>(),
        notes => report.notes.iter().map(|it| page.words.of_engine(it)).collect::<Value>(),
        entries => [page.entry(new, &report.scope, word, exit)],
        suites => sample.and_then(|it| values::suite(&page, new, it)).into_iter().collect::<Value>(),
    };
    page.render(&format!("diff.{word}"), report.differences.len() as u64, exit, parts)
}

fn tone(exit: Exit) -> &'static str {
    match exit {
        Exit::Good => "good",
        Exit::Found => "bad",
        _ => "open",
    }
}

impl<'a> Page<'a> {
    fn new(subjects: Vec<&'a Subject>) -> Page<'a> {
        let files: Vec<&str> = subjects.iter().map(|it| it.loaded.file.as_str()).collect();
        Page { words: Words::for_files(&files), marks: Marks::new(&subjects), subjects }
    }

    /// An entry's verdict, with what it rests on.
    fn entry(&self, subject: &Subject, scope: &Scope, standing: &str, exit: Exit) -> Value {
        let assumed = scope.assumed.iter().map(|at| {
            context! { text => render::on_one_line(at.text()), place => self.marks.link(at) }
        });
        let open = scope.open.iter().map(|open| {
            context! { text => self.words.of_engine(&open.reason), place => self.marks.link(&open.at) }
        });
        context! {
            name => subject.name(),
            file => subject.loaded.file,
            standing,
            tone => tone(exit),
            assumed => assumed.collect::<Value>(),
            bounds => scope.bounds.iter().map(|it| self.words.of_engine(it)).collect::<Value>(),
            open => open.collect::<Value>(),
        }
    }

    /// The main file's first heading, or else the name of the file or of the project's folder.
    fn title(&self) -> String {
        let of_folder = || {
            let files =
                self.subjects.iter().map(|it| crate::project::files::real(it.loaded.file.as_ref()));
            let common = files.reduce(|common, path| {
                common.ancestors().find(|it| path.starts_with(it)).unwrap_or(Path::new("")).into()
            });
            Some(common?.file_name()?.to_string_lossy().into_owned())
        };
        let of_heading = |subject: &Subject| {
            let mut sources = subject.program.sources.iter();
            let main = sources.find(|source| source.kind == SourceKind::File)?;
            Some(main.headings.first()?.titles.first()?.to_string())
        };
        let first = self.subjects.first().filter(|first| {
            let is_alike = |it: &&Subject| it.loaded.file == first.loaded.file;
            self.subjects.iter().all(is_alike)
                || matches!(self.subjects[..], [new, old] if new.name() == old.name())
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
            tongue => self.words.code(),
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
