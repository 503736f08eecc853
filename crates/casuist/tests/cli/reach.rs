//! `reach`.

use serde_json::{Value as Json, json};

use crate::laws::{TAX, sound_tax};
use crate::project::{Project, items, place_of};

const FEES: &str = "# Fees
```catala
declaration enumeration Zone:
  -- North
  -- South
  -- East
declaration base content money equals
  if 1 < 2 then
    $3
  else
    $4
declaration scope Fee:
  input zone content Zone
  input parcels content list of integer
  output fee content money
  output heavy content boolean
declaration scope Other:
  output nothing content integer
scope Other:
  definition nothing equals 0
scope Fee:
  definition fee equals
    match zone with pattern
    -- North : base
    -- South :
      $9
    -- East :
      $9 # as in the south
  definition heavy equals false
  exception definition heavy
    under condition number of parcels = 3
    consequence equals true
  exception definition heavy
    under condition (sum integer of parcels) > 5 and (for all p among parcels we have p < 0)
    consequence equals true
```
";

fn reach(law: &str, needle: &str, flags: &str) -> (Option<i32>, Json) {
    let ran =
        Project::of(law).run(&format!("reach {} --format json {flags}", place_of(law, needle)));
    (ran.code, ran.json())
}

#[test]
fn any_line_of_a_rule_asks_for_whom_it_applies() {
    for strategy in ["auto", "concolic"] {
        for needle in ["income >= $10,000 and", "15%"] {
            let (code, report) = reach(
                TAX,
                needle,
                &format!("--strategy {strategy} --input '{{\"income\": 20000}}'"),
            );
            assert_eq!((code, &report["verdict"]), (Some(0), &json!("reached")));
            assert_eq!(report["cases"][0]["output"]["due"], "3000.00");
        }
    }
}

#[test]
fn a_heading_or_a_variable_names_its_rules() {
    let project = Project::of(&sound_tax());
    project.run("reach 'law.catala_en:Article 3'").exits(0).prints(&[
        "Article 3",
        "when: ",
        "children >",
    ]);
    project.run("reach law.catala_en:Tax.rate").exits(0);
    project.run("reach law.catala_en:rat").refused_with(&["did you mean `rate`?"]);
}

#[test]
fn a_rule_that_is_always_overridden_or_excluded_is_unreachable() {
    let (code, report) = reach(TAX, "20%", "--assume 'income < $5'");
    assert_eq!(
        (code, &report["verdict"], items(&report["assumed"]).len()),
        (Some(1), &json!("unreachable"), 2)
    );
    assert_eq!(
        reach(TAX, "15%", "--assume 'children = 1' --strategy concolic").1["verdict"],
        "unreachable"
    );
}

#[test]
fn a_rule_that_only_applies_in_a_conflict_is_reached_with_that_failure() {
    let (code, report) = reach(TAX, "15%", "--assume 'income <= $10,000'");
    assert_eq!((code, &report["cases"][0]["error"]["kind"]), (Some(0), &json!("conflict")));
}

#[test]
fn equal_arms_are_told_apart_and_constants_have_lines() {
    assert_eq!(reach(FEES, "$9", "").1["cases"][0]["input"]["zone"], "South");
    assert_eq!(reach(FEES, "as in the south", "").1["cases"][0]["input"]["zone"], "East");
    assert_eq!(reach(FEES, "$3", "-s Fee").1["verdict"], "reached");
    assert_eq!(reach(FEES, "$4", "-s Fee").1["verdict"], "unreachable");
}

#[test]
fn lists_are_as_long_as_needed_and_a_proof_is_for_every_length() {
    let (_, report) = reach(FEES, "number of parcels", "");
    assert_eq!(items(&report["cases"][0]["input"]["parcels"]).len(), 3);
    let (code, report) = reach(FEES, "sum integer", "");
    assert_eq!((code, &report["verdict"]), (Some(1), &json!("unreachable")));
    assert_eq!(report["bounds"], json!([]));
}

#[test]
fn take_gives_distinct_paths_and_says_when_there_are_no_more() {
    let (_, report) = reach(&sound_tax(), "definition due", "--take 9");
    let cases = items(&report["cases"]);
    assert_eq!((cases.len(), &report["complete"]), (3, &json!(true)));
    assert_eq!(reach(&sound_tax(), "definition due", "--take 2").1["complete"], false);
}

#[test]
fn the_entry_is_the_one_that_has_the_code() {
    assert_eq!(reach(FEES, "nothing equals", "").1["entry"], "Other");
    let place = place_of(FEES, "nothing equals");
    let project = Project::of(FEES);
    project.run(&format!("reach {place} -s Fee")).exits(1).prints(&["Fee does not use the code"]);
    project.run(&format!("reach {}", place_of(FEES, "$3"))).refused_with(&["--scope: Fee, Other"]);
}

#[test]
fn a_line_of_an_included_file_needs_its_main_file() {
    let (head, article) = TAX.split_once("## Article 3").unwrap();
    let project = Project::of(&format!("{head}\n> Include: part.catala_en\n"))
        .with("part.catala_en", article)
        .with("apart.catala_en", TAX);
    project.run("reach part.catala_en:5 --in law.catala_en").exits(0).prints(&["part.catala_en:4"]);
    project.run("reach part.catala_en:5").refused_with(&["--in"]);
    project.run("reach part.catala_en:5 --in apart.catala_en").refused_with(&["neither includes"]);
}

#[test]
fn a_line_without_code_lists_the_nearest_with_some() {
    let project = Project::of(TAX);
    project.run("reach law.catala_en:17").refused_with(&["line 17", "13, 14, 15, 20"]);
    project.run("reach law.catala_en:900").refused_with(&["has only 30 lines"]);
    for destination in ["law.catala_en", "law.catala_en:0", "law.catala_en:", ":3"] {
        project.run(&format!("reach {destination}")).exits(2);
    }
}

#[test]
fn what_a_run_does_after_the_target_does_not_matter() {
    let text =
        "let rec spin x = spin x in\nlet x = input in\nif x == 4 then\n  spin x\nelse\n  1 / 0";
    let project = Project::new().with("p.jay", text);
    for strategy in ["auto", "narrow", "backward"] {
        let case = |line| {
            let line = format!("reach p.jay:{line} --strategy {strategy} --format json");
            project.run(&line).exits(0).json()["cases"][0].clone()
        };
        assert_eq!(
            [&case(4)["input"], &case(4)["unfinished"]],
            [&json!([4]), &json!("the run takes too many steps")]
        );
        assert_eq!(case(6)["error"]["kind"], "division_by_zero");
    }
    project.run("reach p.jay:4 --input '[5]'").exits(1);
}

#[test]
fn the_result_of_a_summarised_recursion_can_be_negated() {
    let text = "let rec flip n = if n <= 0 then false else not (flip (n - 1)) in
                let x = input in if x > 100 and flip x then let here = 0 in 0 else 1";
    Project::new().with("p.jay", text).run("reach p.jay:here --strategy narrow").exits(0);
}

#[test]
fn racket_lines_and_functions_are_reached_by_a_client() {
    let module = "#lang racket
(provide (contract-out [sort-of (-> (listof exact-integer?) symbol?)]))
(define (unused x) x)
(define (total xs) (if (null? xs) 0 (+ (car xs) (total (cdr xs)))))
(define (sort-of xs)
  (with-handlers ([(lambda (e) #t) (lambda (e) 'caught)])
    (cond [(and (pair? xs) (null? xs))
           'never]
          [(and (= (length xs) 2) (= (total xs) 50))
           'fifty]
          [else 'other])))";
    let project = Project::new().with("m.rkt", module);
    let case = project.run("reach m.rkt:10 --format json").exits(0).json()["cases"][0].clone();
    assert_eq!(project.reproduce(&case["reproduce"]).exits(0).json()["output"], case["output"]);
    assert_eq!(case["output"]["result"], "'fifty");
    project.run("reach m.rkt:total").exits(0);
    project.run("reach m.rkt:8").exits(1);
    project.run("reach m.rkt:unused").exits(1);
}
