//! Standard output for results; standard error for everything else.

use std::io::{self, IsTerminal, Write};
use std::sync::{Arc, LazyLock, Mutex, OnceLock};
use std::time::Duration;

use casuist_analysis::Monitor;
use casuist_report::{Error, Exit, Render, View, error::describe, text};
use casuist_workspace::Event;
use indicatif::{ProgressBar, ProgressState, ProgressStyle};

use crate::cli::{self, Command, Format, Shared};

pub struct Console {
    pub format: Format,
    pub view: View,
    is_quiet: bool,
    shows_progress: bool,
    progress: Mutex<Option<ProgressBar>>,
    write_failure: OnceLock<Error>,
}

impl Console {
    pub fn new(shared: &Shared, command: &Command) -> Console {
        // A progress line would be drawn over cases that appear as they are found.
        let streams_to_terminal = match command {
            Command::Tests(cli::Tests { output, .. }) | Command::Run(cli::Run { output, .. }) => {
                cli::file(output).is_none()
            }
            _ => false,
        } && io::stdout().is_terminal();
        Console {
            format: shared.format,
            view: View { stats: shared.stats },
            is_quiet: shared.quiet,
            shows_progress: !shared.quiet && !streams_to_terminal && io::stderr().is_terminal(),
            progress: Mutex::default(),
            write_failure: OnceLock::new(),
        }
    }

    pub fn is_text(&self) -> bool {
        self.format == Format::Text
    }

    pub fn show(&self, event: Event) {
        match event {
            Event::Warning(warning) => self.note(&text::warning(warning)),
            Event::Note(text) => self.note(text),
            Event::Installing(reason) => tell(&format!("{reason}; running `casuist setup`")),
            Event::Started(name, monitor) if self.shows_progress => {
                self.replace_progress(Some(progress_bar(text::for_terminal(name), monitor.clone())))
            }
            Event::Finished => self.replace_progress(None),
            Event::NotChecked(problem) => {
                tell(&format!("in `{}`:", problem.entry.as_ref().unwrap_or(&problem.file)));
                fail(&problem.error);
            }
            Event::Checked(report, index) if self.is_text() => {
                self.print(&report.entry_text(index, self.view))
            }
            Event::Printed(text) => self.print_raw(text),
            Event::Mismatch(text) => self.print(text),
            Event::Started(..) | Event::Checked(..) | Event::SolverFound => {}
        }
    }

    fn replace_progress(&self, new: Option<ProgressBar>) {
        let mut progress = self.progress.lock().expect("drawing does not panic");
        if let Some(old) = std::mem::replace(&mut *progress, new) {
            old.finish_and_clear();
        }
    }

    /// Prints a report as text or JSON.
    pub fn report(&self, report: &impl Render) -> Exit {
        match self.format {
            Format::Text => self.print(&report.text(self.view)),
            _ => self.print_raw(&report.json(self.view)),
        }
        report.exit()
    }

    /// Prints lines, with their styles where those are wanted.
    pub fn print(&self, text: &str) {
        if !text.is_empty() {
            self.note_failure(writeln!(anstream::stdout().lock(), "{}", text::for_terminal(text)));
        }
    }

    pub fn print_raw(&self, text: &str) {
        self.note_failure(Raw::new().write_all(text.as_bytes()));
    }

    /// A reader that has left is no error, so the exit code still gives the verdict.
    fn note_failure(&self, result: io::Result<()>) {
        if let Some(error) = result.err().filter(|it| it.kind() != io::ErrorKind::BrokenPipe) {
            let _ = self
                .write_failure
                .set(Error::new(format!("cannot write the result: {}", describe(&error))));
        }
    }

    /// Fails if a result could not be printed.
    pub fn finish(&self) -> Result<(), Error> {
        self.write_failure.get().cloned().map_or(Ok(()), Err)
    }

    pub fn note(&self, text: &str) {
        if !self.is_quiet {
            tell(text);
        }
    }
}

/// Standard output, which takes exactly what it is given unless it is a terminal.
pub struct Raw(io::Stdout);

impl Raw {
    pub fn new() -> Raw {
        Raw(io::stdout())
    }
}

impl Write for Raw {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        static IS_TERMINAL: LazyLock<bool> = LazyLock::new(|| io::stdout().is_terminal());
        if !*IS_TERMINAL {
            return self.0.write(bytes);
        }
        let text = text::for_terminal(&String::from_utf8_lossy(bytes));
        self.0.write_all(text.as_bytes()).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

pub fn set_colour(choice: clap::ColorChoice) {
    match choice {
        clap::ColorChoice::Auto => {}
        clap::ColorChoice::Always => anstream::ColorChoice::Always.write_global(),
        clap::ColorChoice::Never => anstream::ColorChoice::Never.write_global(),
    }
}

/// Prints lines to standard error, even under `--quiet`.
pub fn tell(text: &str) {
    if !text.is_empty() {
        // There is nowhere left to report that standard error is closed.
        let _ = writeln!(anstream::stderr().lock(), "{}", text::for_terminal(text));
    }
}

pub fn fail(error: &Error) -> Exit {
    tell(&error.text());
    error.exit()
}

fn progress_bar(name: String, monitor: Arc<Monitor>) -> ProgressBar {
    let status = move |_: &ProgressState, line: &mut dyn std::fmt::Write| {
        let progress = monitor.progress();
        let mut text = match progress.total {
            Some(total) => format!("{name}: {} of {total} done", progress.done),
            None => format!("{name}: {} explored", progress.done),
        };
        text.extend((progress.findings > 0).then(|| format!(", {} found", progress.findings)));
        text.extend(monitor.is_interrupted().then_some(", stopping"));
        let _ = line.write_str(&text);
    };
    let style = ProgressStyle::with_template("{spinner} {elapsed} {status}");
    let style = style.expect("the template is well formed").with_key("status", status);
    let bar = ProgressBar::new_spinner().with_style(style);
    bar.enable_steady_tick(Duration::from_millis(150));
    bar
}
