//! Whole projects, their settings, and the helps of daily use.

use std::io::{BufRead, BufReader};

use crate::laws::{HOUSEHOLD, SHARES, TAX, sound_tax};
use crate::project::{Project, items};

const CALLER: &str = "> Include: law.catala_en
```catala
declaration scope Bill:
  input wages content money
  output total content money
scope Bill:
  assertion wages >= $0
  definition total equals
    (output of Tax with { -- income: wages -- children: 3 -- resident: true }).due
```
";

#[test]
fn a_failure_that_entries_share_is_reported_once() {
    let project = Project::of(TAX).with("bill.catala_en", CALLER);
    let ran =
        project.run("check").exits(1).prints(&["breaks: Bill, Tax", "1 failure in 2 entries"]);
    assert_eq!(ran.stdout.matches("error[conflict]").count(), 1);
}

#[test]
fn a_file_that_does_not_load_spoils_the_verdict_but_not_the_rest() {
    let project = Project::of(&sound_tax()).with("drafts/new.catala_en", "```catala\nscope\n```");
    project.run("check").exits(2).prints(&["proved    Tax", "1 file did not load"]);
    project.write("casuist.toml", "exclude = ['drafts']");
    project.run("check").exits(0).prints(&["proved: 0 failures in 1 entry"]);
}

#[test]
fn every_example_in_the_file_of_init_can_be_switched_on() {
    let project = Project::of(TAX).with("parts/shares.catala_en", SHARES).with("drafts/a.txt", "");
    project.run("init").exits(0).prints(&["for 2 entries"]);
    project.run("init").refused_with(&["already exists"]);
    let enabled: Vec<String> = (project.read("casuist.toml").lines())
        .map(|line| line.strip_prefix('#').filter(|it| !it.starts_with(' ')).unwrap_or(line).into())
        .collect();
    project.write("casuist.toml", enabled.join("\n"));
    let report = project.run("check --format json").exits(1).json();
    let assumed = items(&report["results"]).iter().map(|result| items(&result["assumed"]).len());
    assert_eq!(assumed.collect::<Vec<_>>(), [2, 1]);
}

#[test]
fn settings_restrict_add_properties_and_shape_witnesses() {
    let project = Project::of(TAX);
    project.write("casuist.toml", "[entry.Tax]\nassume = ['children < 2']");
    project.run("check").exits(0);
    project.write("casuist.toml", "[entry.Tax]\nassume = ['children < 2']\nensure = ['due < $9']");
    project.run("check").exits(1).prints(&["error[assertion]"]);
    project.write("casuist.toml", "[entry.Tax]\nprefer.children = { min = 7, max = 7 }");
    let result = project.run("check --format json").exits(1).result();
    assert_eq!(result["findings"][0]["input"]["children"], "7");
    project.write("casuist.toml", "[entry.Tax]\nprefer.children = { max = 1 }");
    project.run("check").exits(1);
}

#[test]
fn a_misspelt_setting_is_given_the_nearest_name() {
    for (settings, nearest) in [
        ("[default]", "defaults"),
        ("[defaults]\ntimeuot = 1", "timeout"),
        ("[entry.Tux]\ntimeout = 1", "Tax"),
        ("[entry.Tax]\nprefer.incom = { min = 0 }", "income"),
        ("[entry.Tax]\nprefer.income = { mni = 0 }", "min"),
    ] {
        let ran = Project::of(TAX).with("casuist.toml", settings).run("check");
        ran.exits(2).tells(&["casuist.toml:", &format!("did you mean `{nearest}`?")]);
    }
}

#[test]
fn an_explanation_names_the_rule_that_was_overridden() {
    let input = HOUSEHOLD.replace("20000", "5000");
    let line = format!("run law.catala_en --explain --input '{input}' --format json");
    let case = Project::of(TAX).run(&line).exits(0).json();
    let variables = items(&case["explanation"]["variables"]);
    let rate = variables.iter().find(|it| it["variable"] == "Tax.rate").unwrap();
    let rules =
        [&rate["applied"][0], &rate["applied"][0]["overrides"][0], &rate["not_applicable"][0]];
    assert_eq!(rules.map(|rule| &rule["headings"][1]), ["Article 2", "Article 1", "Article 3"]);
}

#[test]
fn a_watched_law_is_checked_again_when_it_is_saved() {
    let project = Project::of(TAX);
    let mut child = project.command("check law.catala_en --watch").spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    let was_broken = lines.any(|line| line.starts_with("broken"));
    project.write("law.catala_en", sound_tax());
    let verdict = lines.find(|line| line.starts_with("broken") || line.starts_with("proved"));
    child.kill().unwrap();
    child.wait().unwrap();
    assert!(was_broken && verdict.unwrap().starts_with("proved"));
}

#[test]
fn a_watched_project_searches_again_only_the_entries_that_an_edit_touches() {
    let project = Project::of(TAX).with("estate.catala_en", crate::laws::SHARES);
    let mut child = project.command("check . --watch").spawn().unwrap();
    let mut notes = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    notes.find(|line| line.starts_with("watching"));
    project.write("law.catala_en", sound_tax());
    let searched: Vec<String> = notes
        .take_while(|it| !it.starts_with("watching"))
        .filter(|it| it.contains(": ") && !it.starts_with("warning"))
        .collect();
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(searched, ["Tax: proved"]);
}

#[test]
fn every_command_has_an_example_a_manual_section_and_completions() {
    let project = Project::new();
    let [help, manual, completions] =
        ["--help", "man", "completions bash"].map(|line| project.run(line).exits(0).stdout);
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let commands: Vec<&str> = listed.map_while(|line| line.split_whitespace().next()).collect();
    assert!(commands.contains(&"check"), "{help}");
    for command in commands.into_iter().filter(|&command| command != "help") {
        project
            .run(&format!("{command} --help"))
            .prints(&[&format!("Example:\n  casuist {command}")]);
        assert!(
            manual.contains(&format!(".SH \"CASUIST {}\"", command.to_uppercase())),
            "{command}"
        );
        assert!(completions.contains(&format!("casuist,{command})")), "{command}");
    }
}

#[test]
fn what_git_ignores_is_checked_too() {
    let project =
        Project::of(&sound_tax()).with("out/copy.catala_en", TAX).with(".gitignore", "out/");
    project.run("check").exits(1).prints(&["out/copy.catala_en"]);
    project.run("sources nowhere").refused_with(&["cannot read `nowhere`: no such file"]);
    assert_eq!(project.run("sources").stdout, "law.catala_en\nout/copy.catala_en\n");
}
