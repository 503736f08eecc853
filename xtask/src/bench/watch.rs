//! `check --watch` on the whole of `catala-examples`, as a rate of the housing benefits changes.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};

use super::editor::{FILE, RULE};
use crate::binary::Binary;
use crate::corpus::{Corpus, EXAMPLES, RENTAL_SCOPE};
use crate::section::{Section, median};

const RATES: [&str; 3] = ["97%", "96%", "98%"];
const IDLE: &str = "watching for changes";

pub fn bench(binary: &Binary, corpus: &Corpus) -> Result<Section> {
    let folder = corpus.folder(EXAMPLES);
    let saved = fs::read_to_string(folder.join(FILE))?;
    ensure!(saved.contains(RULE), "{FILE} lacks the rule to edit");
    let mut command = Command::new(binary.path());
    command.args(["check", "--watch"]).current_dir(&folder);
    let mut watcher = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn()?;
    let mut lines = BufReader::new(watcher.stderr.take().context("no pipe")?).lines();
    let mut wait_for = |words: &str| {
        let found = lines.by_ref().map_while(Result::ok).any(|line| line.contains(words));
        found.then_some(()).with_context(|| format!("`--watch` never said `{words}`"))
    };
    let (mut scope, mut project) = (Vec::new(), Vec::new());
    let measured = wait_for(IDLE).and_then(|()| {
        RATES.iter().try_for_each(|rate| {
            fs::write(folder.join(FILE), saved.replacen(RULE, &RULE.replace("98%", rate), 1))?;
            let started = Instant::now();
            wait_for(&format!("{RENTAL_SCOPE}: proved"))?;
            scope.push(started.elapsed().as_secs_f64());
            wait_for(IDLE).map(|()| project.push(started.elapsed().as_secs_f64()))
        })
    });
    watcher.kill()?;
    watcher.wait()?;
    measured?;

    let mut section = Section::of_targets("Watching a project: median of three changes of a rate");
    for (what, times, most) in [("the rental scope", scope, 0.3), ("the project", project, 10.0)] {
        let (name, seconds) = (format!("until the verdict on {what}"), median(times));
        section.target(
            &name,
            format!("{seconds:.2} s"),
            &format!("under {most} s"),
            seconds < most,
        );
    }
    Ok(section)
}
