//! A complaint about the source, before its spans are tied to their files.

use casuist_core::{Diagnostic, Sources, Span, nearest_name};

#[derive(Debug)]
pub struct Problem {
    message: String,
    labels: Vec<(Span, String)>,
    help: Option<String>,
}

pub type Result<T> = std::result::Result<T, Problem>;

impl Problem {
    pub fn at(span: Span, message: impl Into<String>) -> Problem {
        Problem { message: message.into(), labels: vec![(span, String::new())], help: None }
    }

    pub fn unknown<'a>(
        what: &str,
        name: &crate::syntax::Name,
        known: impl IntoIterator<Item = &'a str>,
    ) -> Problem {
        let problem = Problem::at(name.span, format!("unknown {what} `{name}`"));
        let help = nearest_name(&name.text, known).map(|near| format!("did you mean `{near}`?"));
        Problem { help, ..problem }
    }

    pub fn also(mut self, span: Span, label: impl Into<String>) -> Problem {
        self.labels.push((span, label.into()));
        self
    }

    pub fn with_help(self, help: impl Into<String>) -> Problem {
        Problem { help: Some(help.into()), ..self }
    }
}

/// More than this are the same few mistakes, and slow to show.
const MAX_DIAGNOSTICS: usize = 1000;

/// In source order, each once.
pub fn diagnose(mut problems: Vec<Problem>, sources: &Sources) -> Vec<Diagnostic> {
    problems.sort_by_key(|problem| problem.labels[0].0);
    problems.dedup_by(|a, b| a.labels[0] == b.labels[0] && a.message == b.message);
    let rest = problems.split_off(problems.len().min(MAX_DIAGNOSTICS)).len();
    let locate = |(span, label)| (sources.locate(span), label);
    let diagnose = |Problem { message, labels, help }| Diagnostic {
        message,
        labels: labels.into_iter().map(locate).collect(),
        help,
    };
    let more = (rest > 0).then(|| Diagnostic::new(format!("and {rest} more, which are not shown")));
    problems.into_iter().map(diagnose).chain(more).collect()
}
