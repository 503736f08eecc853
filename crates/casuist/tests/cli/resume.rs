//! `tests --resume`, and runs that end badly.

use std::process::Child;
use std::time::Duration;

use crate::laws::{TAX, endless, lopsided, paths_of_lopsided};
use crate::project::{Project, cases};
use crate::shards::paths_in;

const PATHS: &str = "tests law.catala_en --cover paths -o suite.jsonl";
const CHECKPOINT: &str = ".suite.jsonl.resume";

fn wait_for_new_checkpoint(project: &Project, child: &mut Child, old: Option<Vec<u8>>) {
    while std::fs::read(project.path(CHECKPOINT)).ok() == old && child.try_wait().unwrap().is_none()
    {
        std::thread::sleep(Duration::from_millis(5));
    }
}

fn assert_holds_every_path(project: &Project, amounts: u32) {
    let mut paths = paths_in(&project.read("suite.jsonl"));
    assert_eq!(paths.len(), paths_of_lopsided(amounts));
    paths.dedup_by(|one, other| one.0 == other.0);
    assert_eq!(paths.len(), paths_of_lopsided(amounts));
    assert_eq!(project.files(), ["law.catala_en", "suite.jsonl"]);
}

#[test]
fn a_run_that_is_killed_at_random_moments_still_gives_every_path_once() {
    let project = Project::of(&lopsided(10)).with("suite.jsonl", "old");
    let mut random = fastrand::Rng::with_seed(1);
    for (round, flags) in
        ["", "--resume --jobs 1", "--resume --jobs 3", "--resume"].iter().enumerate()
    {
        let old = std::fs::read(project.path(CHECKPOINT)).ok();
        let mut child = project.command(&format!("{PATHS} {flags}")).spawn().unwrap();
        if round < 3 {
            wait_for_new_checkpoint(&project, &mut child, old);
        }
        std::thread::sleep(Duration::from_millis(random.u64(0..100)));
        child.kill().unwrap();
        child.wait().unwrap();
        let suite = project.read("suite.jsonl");
        assert!(suite == "old" || suite.lines().count() == paths_of_lopsided(10));
    }
    project.run(&format!("{PATHS} --resume --timeout 600")).exits(0);
    assert_holds_every_path(&project, 10);
}

#[test]
fn a_run_goes_on_after_each_time_limit() {
    let project = Project::of(&lopsided(8));
    project.run(&format!("{PATHS} --timeout 0.000001")).exits(3).tells(&["--resume goes on"]);
    for seconds in ["0.02", "0.05", "0.1", "600"] {
        let ran = project.run(&format!("{PATHS} --resume --timeout {seconds} --format json"));
        assert_eq!(ran.json()["cases"], cases(&project.read("suite.jsonl")).len());
    }
    assert_holds_every_path(&project, 8);
}

#[test]
fn a_table_and_a_shard_are_resumed_too() {
    let project = Project::of(&lopsided(4));
    let table = "tests law.catala_en --cover paths -o suite.csv --resume";
    project.run(&format!("{table} --max-cases 50")).exits(0).tells(&["no run to resume"]);
    project.run(table).exits(0).tells(&["resuming after 50 cases"]);
    let text = project.read("suite.csv");
    let mut numbers: Vec<usize> =
        text.lines().skip(1).map(|row| row.split(',').next().unwrap().parse().unwrap()).collect();
    numbers.sort_unstable();
    assert_eq!(numbers, (1..=paths_of_lopsided(4)).collect::<Vec<_>>());

    let shard = |index| {
        format!("tests law.catala_en --cover paths --shard {index}/2 -o {index}.jsonl --resume")
    };
    for index in [1, 2] {
        project.run(&format!("{} --max-cases 9", shard(index))).exits(0);
        project.run(&shard(index)).exits(0).tells(&["resuming after 9 cases"]);
    }
    project.run("combine 1.jsonl 2.jsonl -o suite.jsonl").exits(0);
    for name in ["1.jsonl", "2.jsonl", "suite.csv"] {
        std::fs::remove_file(project.path(name)).unwrap();
    }
    assert_holds_every_path(&project, 4);
}

#[test]
fn only_the_same_run_is_resumed() {
    let project = Project::of(&lopsided(4));
    let resume = |flags: &str| project.run(&format!("{PATHS} --resume {flags}"));
    resume("--max-cases 20").exits(0);
    let (suite, checkpoint) = (project.read("suite.jsonl"), project.read(CHECKPOINT));
    resume("--assume 'age > 3'").refused_with(&["cannot resume `suite.jsonl`", "`--assume`"]);
    resume("--shard 1/2").refused_with(&["`--shard`"]);
    for (name, changed, why) in [
        ("law.catala_en", lopsided(4).replace("65", "66"), "`sources`"),
        ("suite.jsonl", suite.replacen("total", "Total", 1), "have since been changed"),
        (CHECKPOINT, checkpoint.replace(r#""cases":20"#, r#""cases":21"#), "is damaged"),
    ] {
        let original = project.read(name);
        project.write(name, changed);
        resume("").refused_with(&[why, "leave out --resume"]);
        project.write(name, original);
    }
    resume("").exits(0).tells(&["resuming after 20 cases"]);
    assert_holds_every_path(&project, 4);
    Project::of(TAX)
        .run("tests law.catala_en -o a.jsonl --resume")
        .exits(0)
        .tells(&["starts afresh"]);
}

#[test]
fn two_runs_do_not_write_one_file() {
    let project = Project::of(&endless());
    let mut first = project.command(PATHS).spawn().unwrap();
    wait_for_new_checkpoint(&project, &mut first, None);
    let second = project.run(PATHS);
    first.kill().unwrap();
    first.wait().unwrap();
    second.refused_with(&["another run is writing it"]);
}

/// A limit on the size of files fails a write just as a full disk does.
#[cfg(unix)]
#[test]
fn a_full_disk_is_an_error_that_leaves_the_old_file_whole() {
    use crate::project::{BINARY, Ran};
    let project = Project::of(&lopsided(8)).with("suite.jsonl", "old");
    let with_room_for = |blocks: u32, line: &str| {
        let script = format!("trap '' XFSZ; ulimit -f {blocks}; exec \"$0\" {line}");
        let mut shell = std::process::Command::new("sh");
        Ran::of(shell.args(["-c", &script, BINARY]).current_dir(project.path("")))
    };
    project.run("tests law.catala_en --cover paths --shard 1/1 -o 1.jsonl").exits(0);
    for (blocks, line) in [
        (0, PATHS),
        (1000, PATHS),
        (1, "tests law.catala_en -o suite.jsonl"),
        (100, "combine 1.jsonl -o suite.jsonl"),
    ] {
        with_room_for(blocks, line).refused_with(&["cannot write", "file too large"]);
        assert_eq!(project.read("suite.jsonl"), "old");
    }
    std::fs::remove_file(project.path("1.jsonl")).unwrap();
    project.run(&format!("{PATHS} --resume")).exits(0);
    assert_holds_every_path(&project, 8);
}
