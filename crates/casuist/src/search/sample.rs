//! The cases that a report shows, moved toward the values that the project prefers.

use std::sync::Mutex;

use casuist_analysis::{Case, Cover, Options, Polisher, Preference, TestsReport};

use crate::exit::Result;
use crate::subject::Subject;

/// The cases of a suite, or the first of them, with its report.
pub struct Sample {
    pub cases: Vec<Case>,
    pub report: TestsReport,
}

impl Sample {
    /// A suite that covers the rules.
    pub fn of(subject: &Subject, options: &Options) -> Result<Sample> {
        let (cases, preferences) = (Mutex::new(Vec::new()), subject.preferences()?);
        let keep = |case: &Case| {
            let case = preferred(subject, &preferences, options, Cover::Rules, case);
            cases.lock().expect("pushing does not panic").push(case);
            Ok(())
        };
        let report = casuist_analysis::tests(&subject.program, Cover::Rules, options, &keep)?;
        Ok(Sample { cases: cases.into_inner().expect("pushing does not panic"), report })
    }
}

/// A case that covers all that this one does, as near to the preferred values as it can be.
pub fn preferred(
    subject: &Subject,
    preferences: &[Preference],
    options: &Options,
    cover: Cover,
    case: &Case,
) -> Case {
    if preferences.is_empty() {
        return case.clone();
    }
    let mut polisher = Polisher::new(&subject.program, preferences, &options.fixed);
    polisher.test(case, cover == Cover::Boundaries)
}
