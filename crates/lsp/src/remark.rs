//! A diagnostic whose files are still paths.

use casuist_core::Diagnostic;
use lsp_types::{DiagnosticRelatedInformation, DiagnosticSeverity, DiagnosticTag, NumberOrString};

use crate::documents::Documents;
use crate::place::{Place, Places};

#[derive(Clone, PartialEq)]
pub struct Remark {
    pub place: Place,
    pub severity: DiagnosticSeverity,
    pub code: &'static str,
    pub message: String,
    pub related: Vec<(Place, String)>,
    pub is_unnecessary: bool,
}

/// The codes of what is not a failure of the program.
pub const NOT_CHECKED: &str = "not_checked";
pub const WARNING: &str = "warning";

impl Remark {
    pub fn new(
        place: Place,
        severity: DiagnosticSeverity,
        code: &'static str,
        message: String,
    ) -> Remark {
        Remark { place, severity, code, message, related: Vec::new(), is_unnecessary: false }
    }

    /// At its first place in a file, or else at `fallback`.
    pub fn of(
        diagnostic: &Diagnostic,
        severity: DiagnosticSeverity,
        code: &'static str,
        places: &mut Places,
        fallback: &Place,
    ) -> Remark {
        let (mut lines, mut place, mut related) = (vec![diagnostic.message.clone()], None, vec![]);
        for (at, label) in &diagnostic.labels {
            match places.of(at) {
                None => lines.push(format!("in `{}` {label}", at.text()).trim_end().to_owned()),
                Some(other) if place.is_some() => {
                    related.push((other, if label.is_empty() { "and here" } else { label }.into()));
                }
                first => {
                    place = first;
                    lines.extend((!label.is_empty()).then(|| label.clone()));
                }
            }
        }
        lines.extend(diagnostic.help.iter().map(|help| format!("help: {help}")));
        let place = place.unwrap_or_else(|| fallback.clone());
        Remark { related, ..Remark::new(place, severity, code, lines.join("\n")) }
    }

    pub fn for_client(&self, documents: &Documents) -> lsp_types::Diagnostic {
        let related = self.related.iter().map(|(place, message)| DiagnosticRelatedInformation {
            location: lsp_types::Location::new(documents.uri_of(&place.path), place.range),
            message: message.clone(),
        });
        lsp_types::Diagnostic {
            range: self.place.range,
            severity: Some(self.severity),
            code: Some(NumberOrString::String(self.code.into())),
            source: Some("casuist".into()),
            message: self.message.clone(),
            related_information: (!self.related.is_empty()).then(|| related.collect()),
            tags: self.is_unnecessary.then(|| vec![DiagnosticTag::UNNECESSARY]),
            ..Default::default()
        }
    }
}
