//! Each claim says no more than its evidence shows.

use crate::project::{Project, items, place_of};

const CHECK: &str = "check law.catala_en -s S";
const DIFF: &str = "diff law.catala_en new.catala_en";

fn fenced(code: &str) -> String {
    format!("```catala\n{code}\n```\n")
}

fn law(code: &str) -> Project {
    Project::of(&fenced(code))
}

fn amended(code: &str, changes: &[(&str, &str)]) -> Project {
    let new = changes.iter().fold(code.to_owned(), |code, (old, new)| code.replace(old, new));
    law(code).with("new.catala_en", fenced(&new))
}

fn using_register(declaration: &str, code: &str) -> Project {
    let module = format!("> Module Reg external\n```catala-metadata\n{declaration}\n```\n");
    Project::of(&format!("> Using Reg\n\n{}", fenced(code))).with("reg.catala_en", module)
}

const FEE: &str = "declaration scope S:
  input eligible content boolean
  output monthly content money depends on n content integer
  output fee content money
scope S:
  definition monthly of n under condition eligible consequence equals $100
  definition fee equals if eligible then $0 else $10";

const GRANT: &str = "declaration scope S:
  input income content money
  output grant content money
scope S:
  definition grant under condition income >= $1000 consequence equals $0
  definition grant under condition income > $0 and income < $1000 consequence equals $50";

#[test]
fn a_failing_output_function_hides_no_other_output() {
    let project = amended(FEE, &[("else $10", "else $99")]);
    project.run(DIFF).exits(1).prints(&["fee: $10.00 -> $99.00"]);
    project.run("solve law.catala_en --where 'fee = $10'").exits(0).prints(&["eligible = false"]);
    project.run("solve law.catala_en --maximize fee").exits(0).prints(&["`fee` is $10.00"]);
}

#[test]
fn a_when_holds_past_the_bound_on_lists() {
    let project = law("declaration scope S:
  input weeks content list of date
  input income content money
  output o content money
scope S:
  definition o under condition number of weeks >= 52 consequence equals $100
  definition o under condition number of weeks < 52 and income < $1000 consequence equals $50");
    project.run(CHECK).exits(1).prints(&["when: number of weeks <= 51 and income >= $1,000.00"]);
}

#[test]
fn an_input_is_blank_only_if_every_value_of_it_is_a_solution() {
    let project = law("declaration scope S:
  input children content list of integer
  output o content money
scope S:
  definition o equals $100 * (decimal of (number of children))");
    project.run("solve law.catala_en --where 'o < $900'").exits(0).prints(&["children = []"]);
    let assuming = "solve law.catala_en --assume 'income = $7'";
    law(GRANT).run(assuming).exits(0).prints(&["income = $7.00"]);
    let restricted = law(&format!("{GRANT}\n  assertion income = $7"));
    restricted.run("solve law.catala_en").exits(0).prints(&["income = $7.00"]);
}

#[test]
fn a_function_inside_an_output_leaves_its_rules_open() {
    let project = law("declaration structure R:
  data f content integer depends on x content integer
declaration scope S:
  internal g content integer depends on x content integer
  output o content list of R
scope S:
  definition g of x equals x + 1
  definition o equals [R { -- f: g }]");
    let suite = "tests law.catala_en -o suite.jsonl";
    project.run(suite).exits(3).prints(&["incomplete", "neither covered nor unreachable"]);
    let result = project.run(&format!("{CHECK} --format json")).exits(3).result();
    assert!(items(&result["dead_rules"]).is_empty(), "{result:#}");
}

#[test]
fn every_command_lists_a_fixed_input() {
    let project = amended(GRANT, &[("equals $50", "equals $60")]);
    let reach = format!("reach {}", place_of(&fenced(GRANT), "income > $0"));
    for command in [CHECK, DIFF, &reach, "tests law.catala_en -o suite.jsonl"] {
        let line = format!(r#"{command} --input '{{"income":"5000"}}'"#);
        project.run(&line).prints(&["`income` is fixed"]);
    }
}

#[test]
fn an_update_with_a_fixed_input_keeps_what_it_did_not_look_for() {
    let project = law(GRANT);
    let update = format!("{CHECK} --baseline accepted.json --update-baseline");
    project.run(&update).exits(0);
    let accepted = project.read("accepted.json");
    assert!(accepted.contains("gap"), "{accepted}");
    project.run(&format!(r#"{update} --input '{{"income":"5000"}}'"#)).exits(0);
    assert_eq!(project.read("accepted.json"), accepted);
}

#[test]
fn a_rule_with_a_twin_applies_and_is_not_dead() {
    let code = "declaration scope S:
  input age content integer
  output eligible condition
scope S:
  rule eligible under condition age >= 70 consequence fulfilled
  rule eligible under condition age >= 65 consequence fulfilled";
    let (project, rule) = (law(code), place_of(&fenced(code), "age >= 70"));
    project.run(&format!("reach {rule}")).exits(0).prints(&["when: age >= 70"]);
    let result = project.run(&format!("{CHECK} --format json")).exits(0).result();
    assert!(items(&result["dead_rules"]).is_empty(), "{result:#}");
    assert_eq!(items(&items(&result["repeated_rules"])[0]["twins"]).len(), 1);
}

#[test]
fn an_output_that_is_added_lost_renamed_or_retyped_is_a_difference() {
    let code = "declaration scope S:
  input x content integer
  output amount content integer
  output extra content integer
scope S:
  definition amount equals x
  definition extra equals 1";
    let lost = amended(code, &[("output extra", "internal extra")]);
    lost.run(DIFF).exits(1).prints(&["different", "`extra`"]);
    lost.run("diff new.catala_en law.catala_en").exits(1).prints(&["different", "`extra`"]);
    lost.run(&format!("{DIFF} --only amount")).exits(0).prints(&["same"]);
    amended(code, &[("amount", "award")]).run(DIFF).exits(1).prints(&["different"]);
    let retyped = [("extra content integer", "extra content decimal"), ("equals 1", "equals 2.0")];
    amended(code, &retyped).run(DIFF).exits(1).prints(&["`extra` has changed its type"]);
}

#[test]
fn a_change_that_depends_on_an_input_names_it() {
    let code = "declaration scope S:
  input earnings content money
  output award content money
scope S:
  assertion earnings >= $0
  definition award equals Money.max of $0, ($1,000 - earnings * 20%)";
    let project = amended(code, &[("$1,000", "$1,100"), ("20%", "30%")]);
    project.run(DIFF).exits(1).prints(&["when: earnings", "input: earnings = "]);
}

#[test]
fn the_members_of_an_external_constant_may_differ() {
    let project = using_register(
        "declaration rates content list of integer depends on year_no content integer",
        "declaration table content list of integer equals Reg.rates of 2024
declaration scope S:
  output o content integer
scope S:
  definition o equals
    (maximum of table or if list empty then 0) - (minimum of table or if list empty then 0)
  assertion o = 0",
    );
    let project = project.with("casuist.toml", "[external.Reg]\ntotal = true\n");
    project.run(CHECK).exits(3).prints(&["`Reg.rates` has no stand-in or command"]);
}

#[test]
fn a_mutant_that_drops_an_external_call_is_not_equivalent() {
    let project = using_register(
        "declaration pick content anything of type t
  depends on a content anything of type t, b content anything of type t",
        "declaration scope S:
  input x content integer
  output o content integer
scope S:
  definition o equals 0
  exception definition o under condition x > 0 consequence equals Reg.pick of 1, 2",
    );
    project.run("mutate law.catala_en").exits(3).prints(&["0 equivalent", "drop the exception"]);
}

#[test]
fn a_heading_is_cited_by_its_label() {
    let text = format!("## Article 3 - The grant\n\n{}", fenced(FEE));
    Project::of(&text).run("reach 'law.catala_en:Article 3'").exits(0).prints(&["reached"]);
}

#[test]
fn a_list_within_a_list_has_its_own_bound() {
    let project = law("declaration scope S:
  input rows content list of list of integer
  output o content integer
scope S:
  definition o equals Integer.sum of (map each row among rows to number of row)");
    let bounds = ["`rows` has at most 2 elements", "`rows[]` has at most 2 elements"];
    project.run(&format!("{CHECK} --ensure 'o < 26' --max-list 2")).prints(&bounds);
}

#[test]
fn the_results_beside_a_blank_say_what_was_filled_in() {
    let project = law("declaration scope S:
  input x content integer
  output o content integer
scope S:
  definition o equals 2 * x");
    project.run("solve law.catala_en").exits(0).prints(&["x = _\n  for example, x = "]);
}
