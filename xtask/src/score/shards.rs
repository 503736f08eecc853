//! Dividing, killing and resuming the suite of every path of the family benefits.

use std::fs;
use std::time::Duration;

use anyhow::{Result, ensure};
use serde_json::Value as Json;

use super::Scorer;
use crate::binary::{count, text};
use crate::corpus::EXAMPLES;
use crate::section::Section;
use crate::usage;

const FILE: &str = "allocations_familiales/Allocations_familiales.catala_fr";
const SCOPE: &str = "AllocationsFamiliales";
const KILLS: u32 = 5;

fn command<'a>(suite: &'a str, flags: &[&'a str]) -> Vec<&'a str> {
    let paths = ["tests", FILE, "-s", SCOPE, "--cover", "paths", "--max-list", "1"];
    [&paths[..], &["--timeout", "600", "-o", suite], flags].concat()
}

/// Sorted, with any repeats.
fn paths_in(suite: &str) -> Result<Vec<String>> {
    let path = |line: &str| Ok(text(&line.parse::<Json>()?["path"]).to_owned());
    let mut paths: Vec<String> =
        fs::read_to_string(suite)?.lines().map(path).collect::<Result<_>>()?;
    paths.sort();
    Ok(paths)
}

pub fn score(scorer: &Scorer) -> Result<Section> {
    let mut section = Section::of_targets("Shards of the family benefits, with at most one child");
    let (folder, suite) = (scorer.corpus.folder(EXAMPLES), scorer.corpus.temporary("paths.jsonl"));
    let timed = |arguments: &[&str]| {
        let before = usage::cpu_seconds_of_children()?;
        let outcome = scorer.binary.run(&folder, arguments)?;
        ensure!(outcome.code == Some(0), "{}: {}", arguments[0], outcome.ending());
        Ok((outcome, usage::cpu_seconds_of_children()? - before))
    };
    let (whole, cpu_seconds) = timed(&command(&suite, &[]))?;
    let expected = paths_in(&suite)?;
    section.target("paths", expected.len(), "20,000 or more", expected.len() >= 20_000);
    section.measure("CPU time without shards", format!("{cpu_seconds:.1} s"));

    for shards in [8, 64] {
        let names: Vec<String> =
            (1..=shards).map(|index| scorer.corpus.temporary(&format!("{index}.jsonl"))).collect();
        let (mut largest, mut slowest) = (0, 0.0_f64);
        for (index, name) in (1..).zip(&names) {
            let (shard, seconds) =
                timed(&command(name, &["--shard", &format!("{index}/{shards}")]))?;
            (largest, slowest) = (largest.max(count(&shard.json()["cases"])), slowest.max(seconds));
        }
        let combine = ["combine", "-o", &suite].into_iter().chain(names.iter().map(String::as_str));
        let (joined, _) = timed(&combine.collect::<Vec<_>>())?;
        let is_same =
            paths_in(&suite)? == expected && joined.json()["points"] == whole.json()["points"];
        let ratio = (largest * shards) as f64 / expected.len() as f64;
        let name = |measure: &str| format!("{shards} shards: {measure}");
        section.target(&name("the same paths and points"), is_same, "true", is_same);
        section.target(
            &name("largest over mean"),
            format!("{ratio:.2}"),
            "at most 3",
            ratio <= 3.0,
        );
        section.measure(&name("CPU time of the slowest"), format!("{slowest:.1} s"));
    }

    fs::remove_file(&suite)?;
    for _ in 0..KILLS {
        let running = scorer.binary.start(&folder, &command(&suite, &["--resume"]))?;
        running.kill_after(Duration::from_secs_f64(whole.seconds * fastrand::f64() / 3.0))?;
    }
    let (_, seconds) = timed(&command(&suite, &["--resume"]))?;
    let is_same = paths_in(&suite)? == expected;
    let measure = format!("killed {KILLS} times at random and resumed: the same paths");
    section.target(&measure, is_same, "true", is_same);
    section.measure("CPU time of the last resumed run", format!("{seconds:.1} s"));
    Ok(section)
}
