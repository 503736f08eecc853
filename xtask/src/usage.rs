//! The processor time and memory of child processes, from Linux's `/proc`.

use std::fs;

use anyhow::{Context, Result};

/// `/proc` counts time in hundredths of a second on every architecture in use.
const TICKS_PER_SECOND: f64 = 100.0;

/// A field of `/proc/<process>/stat`, numbered as in proc(5).
fn stat_field(process: &str, number: usize) -> Option<u64> {
    let stat = fs::read_to_string(format!("/proc/{process}/stat")).ok()?;
    stat.rsplit_once(')')?.1.split_whitespace().nth(number - 3)?.parse().ok()
}

/// User and system time of every child that has ended, with that of the solvers it waited for.
pub fn cpu_seconds_of_children() -> Result<f64> {
    let ticks =
        stat_field("self", 16).zip(stat_field("self", 17)).context("this needs Linux's /proc")?;
    Ok((ticks.0 + ticks.1) as f64 / TICKS_PER_SECOND)
}

/// The resident memory of a process and of its children.
pub fn megabytes_with_children(id: u32) -> f64 {
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    let processes = entries.filter_map(|entry| entry.file_name().to_str()?.parse::<u32>().ok());
    let family = processes
        .filter(|&other| other == id || stat_field(&other.to_string(), 4) == Some(id.into()));
    family.filter_map(|id| megabytes(id, "VmRSS:")).sum()
}

/// The most resident memory that a process has had so far.
pub fn peak_megabytes(id: u32) -> f64 {
    megabytes(id, "VmHWM:").unwrap_or(0.0)
}

fn megabytes(id: u32, field: &str) -> Option<f64> {
    let status = fs::read_to_string(format!("/proc/{id}/status")).ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix(field))?;
    Some(line.split_whitespace().next()?.parse::<f64>().ok()? * 1024.0 / 1e6)
}
