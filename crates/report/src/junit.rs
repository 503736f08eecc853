//! The results of `check` as JUnit XML: a suite for each file, and a test for each entry.

use std::collections::BTreeMap;

use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use crate::check::Report;
use crate::entry::in_repository;
use crate::exit::Exit;
use crate::render::View;
use crate::text;

pub fn render(report: &Report) -> String {
    let mut by_file: BTreeMap<&str, Vec<TestCase>> = BTreeMap::new();
    for checked in &report.checked {
        // What fails the job is never a skipped test.
        let mut status = match checked.exit() {
            Exit::Good => TestCaseStatus::success(),
            Exit::Found => TestCaseStatus::non_success(NonSuccessKind::Failure),
            Exit::Unknown | Exit::BadInput => TestCaseStatus::non_success(NonSuccessKind::Error),
        };
        let text = text::without_styles(&checked.text(text::MOST_FAILURES, View::default()));
        let word = checked.standing().word();
        status.set_type(word).set_message(checked.sentence()).set_description(&text);
        let mut case = TestCase::new(checked.entry.name(), status);
        case.set_time(checked.result.outcome.stats.elapsed);
        if checked.exit() == Exit::Good {
            case.set_system_out(text);
        }
        by_file.entry(&checked.entry.file.path).or_default().push(case);
    }
    for problem in &report.problems {
        let mut status = TestCaseStatus::non_success(NonSuccessKind::Error);
        status
            .set_message(problem.error.to_string())
            .set_description(text::without_styles(&problem.error.text()));
        let name = problem.entry.as_ref().unwrap_or(&problem.file);
        by_file.entry(&problem.file).or_default().push(TestCase::new(name, status));
    }
    let mut xml = quick_junit::Report::new("casuist check");
    for (file, mut cases) in by_file {
        for case in &mut cases {
            case.set_classname(file)
                .extra
                .insert("file".into(), in_repository(file.as_ref()).into());
        }
        let mut suite = TestSuite::new(file);
        suite.add_test_cases(cases);
        xml.add_test_suite(suite);
    }
    xml.to_string().expect("writing to memory does not fail")
}
