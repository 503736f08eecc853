//! The results of `check` as JUnit XML: a suite for each file, and a test for each entry.

use std::collections::BTreeMap;

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::check;
use crate::exit::Exit;
use crate::render;
use crate::survey::Survey;

pub fn junit(survey: &Survey) -> String {
    let mut by_file: BTreeMap<&str, Vec<TestCase>> = BTreeMap::new();
    for (index, checked) in survey.checked.iter().enumerate() {
        let (word, exit) = survey.standing(index);
        let mut status = match exit {
            Exit::Good => TestCaseStatus::success(),
            Exit::Unknown => TestCaseStatus::skipped(),
            _ => TestCaseStatus::non_success(NonSuccessKind::Failure),
        };
        let text = render::without_styles(&check::entry(survey, index, false));
        status.set_type(word).set_message(check::sentence(survey, index)).set_description(&text);
        let mut case = TestCase::new(checked.subject.name(), status);
        case.set_time(checked.report.scope.stats.elapsed);
        if exit == Exit::Good {
            case.set_system_out(text);
        }
        by_file.entry(&checked.subject.loaded.file).or_default().push(case);
    }
    for problem in &survey.problems {
        let text: Vec<String> = problem.error.diagnostics().iter().map(render::error).collect();
        let mut status = TestCaseStatus::non_success(NonSuccessKind::Error);
        status
            .set_message(problem.error.to_string())
            .set_description(render::without_styles(&text.join("\n")));
        let name = problem.entry.as_ref().unwrap_or(&problem.file);
        by_file.entry(&problem.file).or_default().push(TestCase::new(name, status));
    }
    let mut report = Report::new("casuist check");
    for (file, mut cases) in by_file {
        for case in &mut cases {
            case.set_classname(file);
        }
        let mut suite = TestSuite::new(file);
        suite.add_test_cases(cases);
        report.add_test_suite(suite);
    }
    report.to_string().expect("writing to memory does not fail")
}
