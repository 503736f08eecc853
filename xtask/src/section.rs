//! A Markdown table, with what falls short below it.

use std::fmt::{self, Display};
use std::ops::AddAssign;

pub struct Section {
    title: String,
    header: Vec<&'static str>,
    rows: Vec<Vec<String>>,
    notes: Vec<String>,
    disagreements: Vec<String>,
}

impl Section {
    pub fn new(title: &str, header: &[&'static str]) -> Section {
        let (rows, notes, disagreements) = Default::default();
        Section { title: title.to_owned(), header: header.to_vec(), rows, notes, disagreements }
    }

    /// A table of measures, each beside its target.
    pub fn of_targets(title: &str) -> Section {
        Section::new(title, &["Measure", "Result", "Target", "Met"])
    }

    pub fn target(&mut self, measure: &str, result: impl Display, target: &str, met: bool) {
        self.row(&[&measure, &result, &target, &mark(met)]);
        if !met {
            self.disagree(measure, format!("{result}, where the target is {target}"));
        }
    }

    /// A measure with no target.
    pub fn measure(&mut self, measure: &str, result: impl Display) {
        self.row(&[&measure, &result, &"", &""]);
    }

    pub fn row(&mut self, cells: &[&dyn Display]) {
        self.rows.push(cells.iter().map(|cell| cell.to_string().replace('|', "\\|")).collect());
    }

    pub fn note(&mut self, note: String) {
        self.notes.push(note);
    }

    pub fn disagree(&mut self, subject: impl Display, how: impl Display) {
        self.disagreements.push(format!("{subject}: {how}"));
    }

    /// Prints the section, and says whether nothing fell short.
    pub fn print(&self) -> bool {
        println!("{self}");
        self.disagreements.is_empty()
    }
}

impl Display for Section {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "### {}\n", self.title)?;
        writeln!(f, "| {} |\n|{}", self.header.join(" | "), "---|".repeat(self.header.len()))?;
        self.rows.iter().try_for_each(|row| writeln!(f, "| {} |", row.join(" | ")))?;
        self.notes.iter().try_for_each(|note| writeln!(f, "\n{note}"))?;
        if !self.disagreements.is_empty() {
            writeln!(f, "\nDisagreements:\n")?;
        }
        self.disagreements.iter().try_for_each(|line| writeln!(f, "- {line}"))
    }
}

/// How many of some things were as expected.
#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub agreed: usize,
    pub total: usize,
}

impl Tally {
    pub fn record(
        &mut self,
        section: &mut Section,
        subject: impl Display,
        result: Result<(), String>,
    ) {
        self.total += 1;
        match result {
            Ok(()) => self.agreed += 1,
            Err(how) => section.disagree(subject, how),
        }
    }

    pub fn is_full(self) -> bool {
        self.agreed == self.total
    }
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Tally) {
        self.agreed += other.agreed;
        self.total += other.total;
    }
}

impl Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} of {}", self.agreed, self.total)
    }
}

pub fn percent(part: u64, whole: u64) -> f64 {
    100.0 * part as f64 / whole.max(1) as f64
}

/// The cell that says whether a target is met.
pub fn mark(met: bool) -> &'static str {
    if met { "yes" } else { "**no**" }
}

/// Zero if there are no samples.
pub fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples.get(samples.len() / 2).copied().unwrap_or_default()
}
