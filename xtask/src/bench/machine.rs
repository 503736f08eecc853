//! Plain Racket programs, on the machine and in Racket.

use std::path::Path;
use std::process::Command;
use std::{fs, io};

use anyhow::{Context, Result};

use crate::binary::{Binary, text};
use crate::corpus::Corpus;
use crate::section::{Section, median};

const PROGRAMS: [&str; 7] = ["fib", "loop", "sort", "hash", "sieve", "words", "tree"];
const RUNS: usize = 3;
const MOST_TIMES_RACKET: f64 = 30.0;

pub fn bench(binary: &Binary, corpus: &Corpus) -> Result<Section> {
    let mut section =
        Section::of_targets("Racket programs: CPU time without start-up, median of three");
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("racket/bench");
    let ours = |file: &str| {
        let costs = (0..RUNS)
            .map(|_| binary.measure(&folder, &["run", file]))
            .collect::<Result<Vec<_>>>()?;
        let printed = text(&costs[0].outcome.json()["printed"]).to_owned();
        anyhow::Ok((printed, 1000.0 * median(costs.iter().map(|it| it.cpu_seconds).collect())))
    };
    let (empty, timed) = (corpus.temporary("empty.rkt"), corpus.temporary("timed.rkt"));
    fs::write(&empty, "#lang racket\n0\n")?;
    let start_up = ours(&empty)?.1;
    for name in PROGRAMS {
        let (printed, milliseconds) = ours(&format!("{name}.rkt"))?;
        let (milliseconds, source) =
            (milliseconds - start_up, fs::read_to_string(folder.join(format!("{name}.rkt")))?);
        let start = "#lang racket\n(define start (current-process-milliseconds))";
        fs::write(
            &timed,
            source.replacen("#lang racket", start, 1)
                + "(- (current-process-milliseconds) start)\n",
        )?;
        let Some((theirs, racket)) = in_racket(&timed)? else {
            section.measure(name, format!("{milliseconds:.0} ms"));
            continue;
        };
        let ratio = milliseconds / racket.max(1.0);
        let result = format!("{milliseconds:.0} ms against {racket:.0} ms: {ratio:.0} times");
        section.target(
            name,
            result,
            &format!("at most {MOST_TIMES_RACKET} times"),
            ratio <= MOST_TIMES_RACKET,
        );
        if printed.trim() != theirs {
            section.disagree(name, format!("{printed}, where Racket prints {theirs}"));
        }
    }
    Ok(section)
}

/// What it prints before its time, and that time. `None` if Racket is not installed.
fn in_racket(file: &str) -> Result<Option<(String, f64)>> {
    let (mut printed, mut times) = (String::new(), Vec::new());
    for _ in 0..RUNS {
        let output = match Command::new("racket").arg(file).output() {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            output => String::from_utf8(output?.stdout)?,
        };
        let (result, time) =
            output.trim().rsplit_once('\n').context("Racket prints a result and a time")?;
        printed = result.to_owned();
        times.push(time.parse()?);
    }
    Ok(Some((printed, median(times))))
}
