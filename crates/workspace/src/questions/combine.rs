//! `combine`: reading the results of shards, and making sure that they are all those of one run.

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};

use casuist_core::Diagnostic;
use casuist_report::combine::{self, Report, Saved};
use casuist_report::shard::{Command, FORMAT, Shard, Stamp};
use casuist_report::{Error, Exit, Render, Result, View, check, text};
use encoding_rs_io::DecodeReaderBytes;
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::{Map, Value as Json};

use super::tests::SuiteOutput;
use super::tests::suite_file::{divert, is_occupied};
use crate::input::{self, TextInput};
use crate::output::Destination;
use crate::workspace::Workspace;

/// The missing shards that an error names.
const MOST_NAMES: usize = 30;
/// A larger file is a suite, and no report that was laid out over several lines.
const LARGEST_REPORT: u64 = 256 << 20;

impl Workspace {
    /// Joins all the shards of a run. A joined suite goes to `output`; any other report does too,
    /// as JSON, if that is a file.
    pub fn combine(&self, paths: &[PathBuf], output: SuiteOutput) -> Result<Report> {
        let earlier = output.path();
        self.join(paths, output).inspect_err(|error| {
            // An earlier report must not pass for this run's. The error may be that it is protected.
            if let Some(path) = earlier.filter(|path| is_passing_report(path)) {
                let report = check::Report::of_error(path.display().to_string(), error.clone());
                let _ = self.save(&path, &report.json(View::default()));
            }
        })
    }

    fn join(&self, paths: &[PathBuf], output: SuiteOutput) -> Result<Report> {
        let mut read: Vec<(Saved, String)> =
            paths.iter().map(|it| read(it)).collect::<Result<_>>()?;
        read.sort_by_key(|(saved, _)| saved.stamp.shard.index);
        let (shards, path): (Vec<&Saved>, _) =
            (read.iter().map(|it| &it.0).collect(), output.path());
        refuse_mismatches(&shards)?;
        refuse_gaps_and_repeats(&shards)?;
        if let Some(path) = &path {
            self.cx.writable(path)?;
            let is_suite = shards[0].stamp.run.command == Command::Tests;
            let (what, wanted) = if is_suite { ("suite", "jsonl") } else { ("report", "json") };
            if path.extension().is_some_and(|it| !it.eq_ignore_ascii_case(wanted)) {
                let message = format!("`{}` is no name for the joined {what}", path.display());
                return Err(Error::with_help(message, format!("end it in .{wanted}")));
            }
        }
        let report = match shards[0].stamp.run.command {
            Command::Check => combine::check(&parse(&read)?)?,
            Command::Mutate => combine::mutate(&parse(&read)?)?,
            Command::Tests => {
                let (summaries, mut destination) = (parse(&read)?, output.open(&self.cx)?);
                let is_cut_short = combine::tests(&summaries, None)?.exit() != Exit::Good;
                let path = match path {
                    Some(path) if is_cut_short && !self.cx.options.force && is_occupied(&path) => {
                        Some(divert(&self.cx, &mut destination, &path)?)
                    }
                    path => path,
                };
                shards.iter().try_for_each(|saved| copy_cases(saved, &destination))?;
                destination.commit()?;
                return combine::tests(&summaries, path.as_deref());
            }
        };
        path.iter().try_for_each(|path| self.save(path, &report.json(View::default())))?;
        Ok(report)
    }
}

fn parse<T: DeserializeOwned>(shards: &[(Saved, String)]) -> Result<Vec<(&Saved, T)>> {
    let reports = shards.iter().map(|(saved, text)| match serde_json::from_str(text) {
        Ok(report) => Ok((saved, report)),
        Err(error) => Err(saved.damaged(&error.to_string())),
    });
    reports.collect()
}

/// With the text of its report.
fn read(path: &Path) -> Result<(Saved, String)> {
    #[derive(Deserialize)]
    struct Stamped {
        shard: Map<String, Json>,
    }
    let stamped = |text: String| Some((serde_json::from_str::<Stamped>(&text).ok()?.shard, text));

    let (mut count, mut last) = (0, Vec::new());
    for line in lines(path)? {
        (count, last) = (count + 1, line?);
    }
    let whole_file = || {
        path.metadata().ok().filter(|file| file.len() < LARGEST_REPORT)?;
        stamped(TextInput::File(path.into()).read_long().ok()?.text.clone())
    };
    let shown = path.display();
    let ((stamp, report), cases) = (String::from_utf8(last).ok().and_then(stamped))
        .map(|found| (found, count - 1))
        .or_else(|| Some((whole_file()?, 0)))
        .ok_or_else(|| {
            let help = "that is the suite of `tests --shard K/N`, or what `check` or `mutate` prints \
                        with --shard K/N --format json";
            Error::with_help(format!("`{shown}` is not the whole result of a shard"), help)
        })?;
    if let Some(format) = stamp.get("format").and_then(Json::as_u64).filter(|&it| it > FORMAT.0) {
        let message = format!("`{shown}` is a shard of format {format}");
        return Err(Error::with_help(message, "it needs a later Casuist"));
    }
    // From text, since a flattened field cannot take a long integer from a `Json`.
    let stamp: Stamp = serde_json::from_str(&Json::from(stamp).to_string())
        .map_err(|error| Error::new(format!("`{shown}` is a damaged shard: {error}")))?;
    let saved = Saved { path: path.to_owned(), stamp, cases };
    match saved.stamp.shard.is_valid() {
        true => Ok((saved, report)),
        false => Err(saved.damaged("there is no such shard")),
    }
}

/// Those that are not blank. A suite may be larger than memory.
fn lines(path: &Path) -> Result<impl Iterator<Item = Result<Vec<u8>>>> {
    let unreadable = move |error: io::Error| Error::io("read", path, &error);
    let file = File::open(input::existing_file(path)?).map_err(unreadable)?;
    let lines = BufReader::new(DecodeReaderBytes::new(file)).split(b'\n');
    let lines = lines.filter(|line| !line.as_ref().is_ok_and(|it| it.trim_ascii().is_empty()));
    Ok(lines.map(move |line| line.map_err(unreadable)))
}

fn copy_cases(saved: &Saved, destination: &Destination) -> Result<()> {
    for (number, line) in (1..=saved.cases).zip(lines(&saved.path)?) {
        let line = line?;
        if serde_json::from_slice::<IgnoredAny>(&line).is_err() {
            return Err(saved.damaged(&format!("case {number} is not JSON")));
        }
        destination.write_final(&[line.trim_ascii(), b"\n"].concat())?;
    }
    Ok(())
}

fn refuse(faults: Vec<Diagnostic>) -> Result<()> {
    if faults.is_empty() { Ok(()) } else { Err(faults.into()) }
}

fn difference(own: &Stamp, other: &Stamp) -> Option<String> {
    let count = (own.shard.count != other.shard.count)
        .then(|| format!("the number of shards ({}, not {})", own.shard.count, other.shard.count));
    own.run.difference_from(&other.run).or(count)
}

/// Blames those that differ from the majority.
fn refuse_mismatches(shards: &[&Saved]) -> Result<()> {
    let mut alike: Vec<(&Saved, usize)> = Vec::new();
    for saved in shards {
        match alike.iter_mut().find(|(known, _)| difference(&saved.stamp, &known.stamp).is_none()) {
            Some((_, count)) => *count += 1,
            None => alike.push((saved, 1)),
        }
    }
    let Some(&(usual, _)) = alike.iter().rev().max_by_key(|(_, count)| *count) else {
        return Err(Error::new("there are no shards to join"));
    };
    let with_cut = shards.iter().copied().find(|saved| saved.stamp.detail.cut.is_some());
    let mismatch = |saved: &Saved| {
        let (other, difference) = match difference(&saved.stamp, &usual.stamp) {
            Some(difference) => (usual, difference),
            None if alike.len() == 1 && saved.stamp.detail.cut != with_cut?.stamp.detail.cut => {
                (saved.stamp.detail.cut.and(with_cut)?, "how it divided the paths".to_owned())
            }
            None => return None,
        };
        let message = format!("{} differs from {} in {difference}", saved.name(), other.name());
        Some(Diagnostic::new(message).with_help("run every shard alike, but for K in --shard K/N"))
    };
    refuse(shards.iter().copied().filter_map(mismatch).collect())
}

fn refuse_gaps_and_repeats(shards: &[&Saved]) -> Result<()> {
    let repeats = shards.windows(2).filter(|pair| pair[0].stamp.shard == pair[1].stamp.shard);
    let mut faults: Vec<Diagnostic> = repeats
        .map(|pair| {
            let (shard, [one, other]) =
                (pair[0].stamp.shard, [0, 1].map(|at| pair[at].path.display()));
            Diagnostic::new(format!("shard {shard} is given twice: `{one}` and `{other}`"))
        })
        .collect();
    let count = shards[0].stamp.shard.count;
    let is_missing =
        |index: &u32| shards.binary_search_by_key(index, |it| it.stamp.shard.index).is_err();
    let missing = (1..=count).filter(is_missing).map(|index| Shard { index, count }.to_string());
    let missing: Vec<String> = missing.collect();
    faults.extend(match &missing[..] {
        [] => None,
        [one] => Some(Diagnostic::new(format!("shard {one} is missing"))),
        _ => Some(Diagnostic::new(format!(
            "shards {} are missing",
            text::first_of(missing, MOST_NAMES)
        ))),
    });
    refuse(faults)
}

/// Of a whole `check`, and not of one shard.
fn is_passing_report(path: &Path) -> bool {
    let file = path.is_file().then(|| File::open(path).ok()).flatten();
    let data = file.and_then(|it| serde_json::from_reader(BufReader::new(it)).ok());
    data.is_some_and(|it: check::data::Data| it.shard.is_none() && it.exit() == Exit::Good)
}
