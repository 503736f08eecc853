//! `solve`.

use serde_json::Value as Json;

use crate::project::{Project, items};
use crate::racket::module;

/// Every solution must hold when its own command is run.
#[track_caller]
fn solve(project: &Project, arguments: &str) -> Json {
    let report = project.run(&format!("solve {arguments} --format json")).json();
    items(&report["cases"])
        .iter()
        .for_each(|case| _ = project.reproduce(&case["reproduce"]).exits(0));
    report
}

fn example(file: &str, entry: &str, condition: &str, take: usize) -> Json {
    let arguments =
        format!("examples/racket/{file}.rkt -e {entry} --where \"{condition}\" --take {take}");
    solve(&Project::with_examples(), &arguments)
}

fn patterns(report: &Json) -> Vec<&str> {
    items(&report["cases"]).iter().map(|case| case["pattern"][0].as_str().unwrap()).collect()
}

#[test]
fn append_runs_in_every_direction() {
    let forwards = example("lists", "join", "(equal? (list front back) '((a b c) (d e)))", 1);
    assert_eq!(forwards["cases"][0]["output"]["result"], "'(a b c d e)");
    let prefix = example("lists", "join", "(equal? (list back result) '((d e) (a b c d e)))", 9);
    assert_eq!(patterns(&prefix), ["(join '(a b c) '(d e))"]);
    let splits = example("lists", "join", "(equal? result '(a b c d e))", 9);
    assert_eq!((patterns(&splits).len(), &splits["complete"]), (6, &true.into()));
    let none = example("lists", "join", "(equal? (list back result) '((z) (a b)))", 1);
    assert_eq!(none["verdict"], "none");
}

#[test]
fn palindromes_keep_their_elements_free() {
    let report = example("lists", "backwards", "(equal? result items)", 10);
    assert_eq!((patterns(&report).len(), &report["complete"]), (10, &false.into()));
    assert_eq!(patterns(&report)[3], "(backwards '(_1 _ _1))");
}

#[test]
fn each_scoping_bug_is_exposed() {
    let differs = "(not (equal? result (evaluate term)))";
    for bug in ["in-callers-scope", "with-callers-scope-behind", "operand-in-closures-scope"] {
        assert_eq!(patterns(&example("scoping", bug, differs, 3)).len(), 3, "{bug}");
    }
    let applied_twice = format!("(and (match term [(list (list _ '()) '()) #t] [_ #f]) {differs})");
    assert_eq!(patterns(&example("scoping", "in-callers-scope", &applied_twice, 2)).len(), 2);
}

#[test]
fn a_quine_is_found() {
    let report = example("quines", "run", "(equal? result program)", 1);
    let (input, output) = (&report["cases"][0]["input"], &report["cases"][0]["output"]["result"]);
    assert_eq!(
        input.as_str().unwrap().contains("lambda"),
        output.as_str().unwrap().contains("lambda")
    );
    assert_eq!(report["verdict"], "solved");
}

#[test]
fn data_and_arithmetic_mix() {
    let sum = "(and result (= (length numbers) 5) (= (apply + numbers) 1234))";
    assert_eq!(example("lists", "sorted?", sum, 1)["verdict"], "solved");
    let tree = example("red_black", "insert", "(and (valid? tree) (not (valid? result)))", 1);
    assert!(patterns(&tree)[0].contains("'red"), "{tree}");
}

#[test]
fn every_number_on_one_path_is_listed() {
    let project =
        module("(provide (contract-out [f (-> exact-integer? any)])) (define (f n) (* 3 n))");
    let report = solve(&project, "m.rkt --where '(< 0 result 10)' --take 9");
    let mut found = patterns(&report);
    found.sort_unstable();
    assert_eq!((found, &report["complete"]), (vec!["(f 1)", "(f 2)", "(f 3)"], &true.into()));
    let script = Project::new().with("s.jay", "let n = input in n * 3");
    assert_eq!(
        solve(&script, "s.jay --where 'result == 51'")["cases"][0]["input"][0]
            .to_string()
            .trim_matches('"'),
        "17"
    );
}

#[test]
fn a_call_whose_value_is_never_needed_must_still_succeed() {
    let project = module(
        "(provide (contract-out [f (-> (integer-in 0 1) any)]))
        (define (inverse n) (/ 1 n))
        (define (f n) (car (cons 'done (inverse n))))",
    );
    let report = solve(&project, "m.rkt --take 9");
    assert_eq!((patterns(&report), &report["complete"]), (vec!["(f 1)"], &true.into()));
}

const GRANT: &str = "```catala
declaration scope Grant:
  input income content money
  input share content decimal
  input is_student content boolean
  output grant content money

scope Grant:
  definition grant equals if income >= $1,234.56 then $0 else $1,234.56 - income
```";

fn grant(flags: &str) -> Json {
    solve(&Project::of(GRANT), &format!("law.catala_en {flags}"))
}

#[test]
fn a_law_is_inverted_and_what_does_not_matter_is_blank() {
    let report = grant("--where 'grant = $250' --take 5");
    let [case] = items(&report["cases"]) else { panic!("{report}") };
    assert_eq!(items(&case["pattern"]), ["income = $984.56", "share = _", "is_student = _"]);
    assert_eq!(report["complete"], true);
    assert_eq!(grant("--where 'grant < $0'")["verdict"], "none");
}

#[test]
fn an_optimum_is_claimed_only_when_it_is_proved() {
    for (flags, value, standing) in [
        ("--where 'grant = $0' --minimize income", Some("1234.56"), "proved"),
        ("--where 'income >= $7' --maximize grant", Some("1227.56"), "proved"),
        ("--where 'share * 7.0 >= 3.0' --minimize share", Some("3/7"), "proved"),
        ("--where 'grant = $0' --maximize income", None, "unbounded"),
        ("--where 'share > 0.5' --minimize share", None, "unproved"),
    ] {
        let report = grant(flags);
        assert_eq!(report["optimum"]["standing"], standing, "{flags}");
        assert!(value.is_none_or(|value| report["optimum"]["value"] == value), "{report}");
    }
    Project::of(GRANT).run("solve law.catala_en --minimize is_student").refused_with(&["boolean"]);
}

#[test]
fn inputs_can_be_fixed_from_standard_input() {
    let line = "solve examples/income_tax.catala_en --input - --maximize -income --format json";
    let report =
        Project::with_examples().run_with_stdin(line, r#"{"children": 3}"#).exits(0).json();
    assert_eq!(report["cases"][0]["input"]["children"], "3");
}
