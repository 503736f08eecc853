//! The whole output of each command, in `snapshots/`. `SNAPSHOTS=overwrite cargo test` rewrites them.

use snapbox::data::DataFormat;
use snapbox::{Data, assert_data_eq};

use crate::laws::{CLASHING_HOUSEHOLD, HOUSEHOLD, SHARES, TAX, sound_tax};
use crate::project::{Project, repository};

/// Runs the commands in one project. A search has one thread, and so always one result.
fn pin(name: &str, lines: &[&str]) {
    let project = Project::of(TAX)
        .with("sound.catala_en", sound_tax())
        .with("shares.catala_en", SHARES)
        .with("household.json", HOUSEHOLD)
        .with("clash.json", CLASHING_HOUSEHOLD)
        .with("half.rkt", "#lang racket\n(provide (contract-out [half (-> integer? integer?)]))\n(define (half n) (/ n 2))\n")
        .with(".torn.catala_en", "```catala\nscope\n```\n")
        .with("stale.jsonl", format!(
            r#"{{"file": "law.catala_en", "entry": "Tax", "input": {HOUSEHOLD}, "output": {{"due": "1"}}}}"#
        ));
    let mut transcript = String::new();
    for line in lines {
        transcript += &format!("$ {line}\n");
        if let Some(file) = line.strip_prefix("cat ") {
            transcript += &format!("{}\n", project.read(file).replace('\r', ""));
            continue;
        }
        let ran = project.run(line.strip_prefix("casuist ").unwrap());
        transcript.extend(
            ran.stderr.lines().map(|line| format!("stderr: {line}").trim_end().to_owned() + "\n"),
        );
        match line.ends_with("--format json") {
            true => transcript += &format!("{:#}\n", ran.json()),
            false => transcript += &without_times(&ran.stdout),
        }
        transcript += &format!("exit {}\n\n", ran.code.unwrap());
    }
    let path = repository().join(format!("crates/casuist/tests/cli/snapshots/{name}.txt"));
    assert_data_eq!(transcript, Data::read_from(&path, Some(DataFormat::Text)).raw());
}

fn without_times(xml: &str) -> String {
    let mut parts = xml.split(" time=\"");
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |text, part| text + part.split_once('"').unwrap().1)
}

macro_rules! snapshots {
    ($($name:ident: $lines:expr,)*) => {$(
        #[test]
        fn $name() {
            pin(stringify!($name), &$lines);
        }
    )*};
}

snapshots! {
    run: [
        "casuist run law.catala_en --input @household.json",
        "casuist run law.catala_en --input @household.json --explain",
        "casuist run law.catala_en --input @household.json --explain --format json",
        "casuist run law.catala_en --input @clash.json",
        "casuist run law.catala_en --input @clash.json --format json",
        "casuist run law.catala_en",
        "casuist run half.rkt --input '(half 4)'",
    ],
    typecheck: [
        "casuist typecheck law.catala_en",
        "casuist typecheck law.catala_en --format json",
        "casuist typecheck .torn.catala_en",
    ],
    check: [
        "casuist check law.catala_en -j 1",
        "casuist check law.catala_en -j 1 --format json",
        "casuist check law.catala_en -j 1 --format sarif",
        "casuist check law.catala_en -j 1 --format junit",
        "casuist check sound.catala_en -j 1",
        r#"casuist check law.catala_en -j 1 --input '{"children": 0}'"#,
        "casuist check -j 1",
    ],
    baseline: [
        "casuist check law.catala_en -j 1 --baseline known.json --update-baseline",
        "cat known.json",
        "casuist check law.catala_en -j 1 --baseline known.json",
    ],
    tests: [
        "casuist tests law.catala_en -j 1",
        "casuist tests law.catala_en -j 1 -o suite.csv --format json",
        "cat suite.csv",
        "casuist tests sound.catala_en -j 1 -o suite.catala_en",
        "casuist run suite.catala_en",
    ],
    replay: [
        "casuist replay stale.jsonl",
        "casuist replay stale.jsonl --format json",
    ],
    reach: [
        "casuist reach law.catala_en:20 -j 1",
        "casuist reach law.catala_en:20 -j 1 --format json",
        "casuist reach law.catala_en:1 -j 1",
    ],
    solve: [
        "casuist solve law.catala_en -j 1 --where 'due > $5' --minimize due",
        "casuist solve law.catala_en -j 1 --where 'due > $5' --minimize due --format json",
        "casuist solve law.catala_en -j 1 --where 'due < $0'",
    ],
    diff: [
        "casuist diff law.catala_en sound.catala_en -j 1",
        "casuist diff law.catala_en sound.catala_en -j 1 --format json",
        "casuist diff law.catala_en law.catala_en -j 1 --only due",
    ],
    schedule: [
        "casuist schedule sound.catala_en --of due --by income --input @household.json",
        "casuist schedule law.catala_en --of due --by income --input @clash.json --format json",
        "casuist schedule sound.catala_en --of due --by children --input @household.json --format csv",
    ],
    mutate: [
        "casuist mutate sound.catala_en -j 1",
        "casuist mutate sound.catala_en -j 1 --max-cases 2 --format json",
    ],
    combine: [
        "casuist tests law.catala_en -j 1 --cover paths --shard 1/2 -o 1.jsonl",
        "casuist tests law.catala_en -j 1 --cover paths --shard 2/2 -o 2.jsonl",
        "casuist combine 1.jsonl 2.jsonl -o all.jsonl",
        "casuist check -j 1 -q --shard 1/2 --report 1.json",
        "casuist check -j 1 -q --shard 2/2 --report 2.json",
        "casuist combine 1.json 2.json",
    ],
    project: [
        "casuist init",
        "cat casuist.toml",
        "casuist sources",
        "casuist sources --format json",
    ],
}
