//! Reaching targets in the programs of DDSE and of Jay.

mod rules;
mod trial;

use anyhow::{Context, Result};

use super::Scorer;
use crate::section::{Section, Tally, mark};
pub use rules::rental_rules;
use trial::{Program, Trial};

const PAPER: &str = "ddse/benchmark-test-generation/archive/popl20-submission";
const ICFP: &str = "jaylang/vendor/icfp20-artifact/cases";
const SMBC: &str = "jaylang/benchmark/dbmc/cases/smbc";
const STRATEGIES: [&str; 3] = ["backward", "narrow", "auto"];

/// Table 1, with the published seconds.
const SCHEME: [(&str, &str, &str); 7] = [
    ("ack", "input_ack_a", "0.86"),
    ("tak", "input_tak", "44.12"),
    ("cpstak", "input_cptak", "11.61"),
    ("blur", "input_blur", "0.12"),
    ("facehugger", "input_facehugger_top", "0.19"),
    ("ack'", "input_ack_b", "63.60"),
    ("facehugger'", "input_facehugger_bottom", "3.65"),
];

/// Table 2: mt, nk and the published seconds.
const BACKOTTER: [(u32, u32, &str); 11] = [
    (1, 1, "2.16"),
    (2, 1, "33.54"),
    (3, 1, "over 600"),
    (1, 2, "7.74"),
    (2, 2, "50.36"),
    (3, 2, "over 600"),
    (1, 3, "218.21"),
    (2, 3, "253.28"),
    (3, 3, "over 600"),
    (1, 4, "over 600"),
    (7, 6, "over 3600"),
];

/// The active files of Jay's tests whose target no run gets to, with why.
const DEAD: [(&str, &str); 4] = [
    ("belief/assert_fail.jay", "it follows `assert false`"),
    ("belief/assume_fail.jay", "it follows `assume false`"),
    ("expected_failure/contradict.jay", "it needs `x < 1` and `1 < x`"),
    ("jay/list/hd_empty.jay", "it follows a call of 0"),
];

/// The programs of the paper's tables, each with its published time and the limit here.
fn paper_programs(scorer: &Scorer) -> Result<Vec<(Program, &'static str, f64)>> {
    let archived = |name: &str| Program::read(scorer, &format!("{PAPER}/{name}.natodefa"));
    let mut programs = Vec::new();
    for (name, file, published) in SCHEME {
        programs.push((archived(file)?.called(name), published, 1.0));
    }
    let blur = Program::read(scorer, &format!("{ICFP}/input_blur.natodefa"))?;
    for (name, program, call) in [
        ("tak'", archived("input_tak")?, "tak nx ny nz"),
        ("cpstak'", archived("input_cptak")?, "tak (x-1) y z f1"),
        ("blur'", blur, "(blur lp) s (n-1)"),
    ] {
        programs.push((program.with_target_after(call)?.called(name), "over 600", 1.0));
    }
    for (mt, nk, published) in BACKOTTER {
        // The archive lacks some sizes, which differ from the smallest in two constants.
        let program = archived(&format!("fig4_{nk}_{mt}")).or_else(|_| {
            let program = archived("fig4_1_1")?.with("i == 1\n", &format!("i == {nk}\n"))?;
            program.with("m == 1)", &format!("m == {mt})"))
        })?;
        let limit = if mt == 7 { 5.0 } else { 1.0 };
        programs.push((program.called(&format!("backotter ({mt}, {nk})")), published, limit));
    }
    Ok(programs)
}

pub fn paper(scorer: &Scorer) -> Result<Section> {
    let header = ["Program", "Verdict", "Seconds", "Published", "Target", "Met"];
    let mut section = Section::new("The tables of the DDSE paper, searched backward", &header);
    for (program, published, limit) in paper_programs(scorer)? {
        let Trial { verdict, seconds } = program.reach(scorer, "backward", 60)?;
        let is_met = verdict == "reached" && seconds < limit;
        let (time, met) = (format!("{seconds:.2}"), mark(is_met));
        section.row(&[&program.name, &verdict, &time, &published, &format!("under {limit}"), &met]);
        if !is_met {
            section.disagree(&program.name, format!("{verdict} after {time} s"));
        }
    }
    Ok(section)
}

pub fn benchmarks(scorer: &Scorer) -> Result<Section> {
    let mut section = Section::of_targets("The benchmarks of DDSE and Jay, searched backward");
    let (mut reached, mut seconds) = (Tally::default(), 0.0);
    for program in Program::all_under(scorer, ICFP)? {
        let trial = program.reach(scorer, "backward", 60)?;
        seconds += trial.seconds;
        reached.record(&mut section, &program.name, trial.expect("reached"));
    }
    section.target("ICFP 2020: reached", reached, "16", reached.agreed == 16);
    let time = format!("{seconds:.2} s");
    section.target("ICFP 2020: time together", time, "under 2 s", seconds < 2.0);

    let (mut reached, mut longest, mut others) = (Tally::default(), 0.0, Vec::new());
    for program in Program::all_under(scorer, SMBC)? {
        let trial = program.reach(scorer, "backward", 60)?;
        longest = trial.seconds.max(longest);
        reached.total += 1;
        match trial.verdict.as_str() {
            "reached" => reached.agreed += 1,
            other => others.push(format!("- `{}`: {other}", program.name)),
        }
    }
    section.target("`smbc`: reached", reached, "at least 8", reached.agreed >= 8);
    section.target("`smbc`: longest", format!("{longest:.2} s"), "under 60 s", longest < 60.0);
    section.note(format!("The other `smbc` programs:\n\n{}", others.join("\n")));
    Ok(section)
}

pub fn expectations(scorer: &Scorer) -> Result<Section> {
    let header = ["Folder", "Expected", "Backward", "Narrow", "Auto"];
    let mut section = Section::new("The targets of DDSE's and Jay's own tests", &header);
    let mut ddse = Program::all_under(scorer, "ddse/test-sources")?;
    ddse.retain(|it| !it.name.starts_with("timeout/") && it.has_expectation);
    let mut jay = Program::all_under(scorer, "jaylang/test/dbmc")?;
    jay.retain(|it| !it.name.split('/').any(|part| part.starts_with('_')));
    let (dead, live) =
        jay.into_iter().partition(|it| DEAD.iter().any(|(name, _)| *name == it.name));
    for (folder, programs, expected) in [
        ("ddse/test-sources", ddse, "reached"),
        ("jaylang/test/dbmc", live, "reached"),
        ("jaylang/test/dbmc", dead, "unreachable"),
    ] {
        let mut tallies = [Tally::default(); 3];
        for (strategy, tally) in STRATEGIES.iter().zip(&mut tallies) {
            for program in programs.iter().filter(|it| it.name.contains(scorer.matching)) {
                let result = program.reach(scorer, strategy, 60)?.expect(expected);
                tally.record(&mut section, format!("{} ({strategy})", program.name), result);
            }
        }
        section.row(&[&format!("`{folder}`"), &expected, &tallies[0], &tallies[1], &tallies[2]]);
    }
    let reasons = DEAD.map(|(name, why)| format!("- `{name}`: {why}"));
    section.note(format!("The targets that cannot be reached:\n\n{}", reasons.join("\n")));
    Ok(section)
}

/// A program that a strategy does not finish is given up after so many seconds.
const PATIENCE: u32 = 20;

pub fn strategies(scorer: &Scorer) -> Result<Section> {
    let header = ["Programs", "Backward", "Narrow", "Auto"];
    let mut section = Section::new("The strategies on the same programs", &header);
    let mut paper: Vec<Program> = paper_programs(scorer)?.into_iter().map(|it| it.0).collect();
    let full = paper.pop().context("the paper has programs")?;
    let mut smbc = Program::all_under(scorer, SMBC)?;
    smbc.retain(|program| program.is_well_formed(scorer));
    let lock = include_str!("../../../examples/combination_lock.jay");
    let own = |target| vec![Program::new("combination_lock.jay", lock.into(), target)];
    for (name, programs) in [
        ("The paper's tables", paper),
        ("Backotter (7, 6)", vec![full]),
        ("ICFP 2020", Program::all_under(scorer, ICFP)?),
        ("`smbc`, those that are well formed", smbc),
        ("`combination_lock.jay:opened`", own("opened")),
        ("`combination_lock.jay:jammed`", own("jammed")),
    ] {
        let mut cells = Vec::new();
        for strategy in STRATEGIES {
            let (mut decided, mut seconds) = (Tally::default(), 0.0);
            for program in &programs {
                let trial = program.reach(scorer, strategy, PATIENCE)?;
                decided.total += 1;
                decided.agreed +=
                    usize::from(["reached", "unreachable"].contains(&&*trial.verdict));
                seconds += trial.seconds;
            }
            cells.push(format!("{decided} in {seconds:.2} s"));
        }
        section.row(&[&name, &cells[0], &cells[1], &cells[2]]);
    }
    section.note(format!("Each cell gives the targets decided, with `--timeout {PATIENCE}`."));
    Ok(section)
}
