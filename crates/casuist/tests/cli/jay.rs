//! The Jay and natodefa front end.

use serde_json::{Value as Json, json};

use crate::project::{Project, Ran, cases, items};

fn run_as(extension: &str, text: &str, input: &str) -> Ran {
    let project = Project::new().with(&format!("p.{extension}"), text);
    project.run(&format!("run p.{extension} --input '{input}' --format json"))
}

#[track_caller]
fn value(extension: &str, text: &str) -> Json {
    run_as(extension, text, "[7, -2]").exits(0).json()["output"]["result"].clone()
}

#[test]
fn expressions_have_their_values() {
    for (text, expected) in [
        ("1 + 2 * 3 - 4", json!(3)),
        ("[(0 - 7) / 2, (0 - 7) % 2, 7 % (0 - 2)]", json!([-3, -1, 1])),
        ("[input, input, input]", json!([7, -2, 0])),
        ("{b = input, a = input}", json!({"a": 7, "b": -2})),
        ("not 1 < 2 or true == false", json!(false)),
        ("1 :: 2 :: [true]", json!([1, 2, true])),
        ("let add a b = a + b in let more = add 1 in more 2", json!(3)),
        ("let x = 1 in let f _ = x in let x = 2 in f x", json!(1)),
        ("let f r = r + 1 in let r = {x = 1} in f r.x", json!(2)),
        ("`Some (fun x -> x)", json!({"`Some": "<function>"})),
        ("match `A 1 with | `B x -> 0 | `A x -> x | _ -> 2 end", json!(1)),
        ("match {a = 1, b = 2} with | {a = x} -> 0 | {b = y, _} -> y end", json!(2)),
        ("match fun x -> x with | int -> 0 | bool -> 1 | fun -> 2 end", json!(2)),
        ("99999999999 * 99999999999 == 9999999999800000000001", json!(true)),
        (
            "let rec even n = if n == 0 then true else odd (n - 1)
             with odd n = if n == 0 then false else even (n - 1) in even 100001",
            json!(false),
        ),
    ] {
        assert_eq!(value("jay", text), expected, "{text}");
    }
}

#[test]
fn natodefa_groups_its_operators_otherwise() {
    assert_eq!(value("natodefa", "1 + 2 * 3"), 9);
    assert_eq!(value("natodefa", "let f x = {a = x} in f 1 .a"), 1);
    assert_eq!(value("natodefa", "let match = true in not match == false"), true);
    run_as("natodefa", "2 > 1", "[]").refused_with(&["natodefa has no `>`"]);
}

#[test]
fn failures_have_their_kind_and_line() {
    for (text, kind) in [
        ("1 / (input - 7)", "division_by_zero"),
        ("false and 1 % 0 == 0", "division_by_zero"),
        ("assert (input < 0)", "assertion"),
        ("1 + true", "primitive"),
        ("if 1 then 2 else 3", "primitive"),
        ("{a = 1}.b", "primitive"),
        ("1 2", "primitive"),
        ("[] == []", "primitive"),
        ("match 1 with | [] -> 0 end", "primitive"),
    ] {
        let case = run_as("jay", &format!("# a comment\n{text}"), "[7]").exits(1).json();
        assert_eq!([&case["error"]["kind"], &case["error"]["at"][0]], [kind, "p.jay:2"], "{text}");
    }
}

#[test]
fn what_is_no_program_is_refused_at_its_place() {
    let deep = format!("{}1{}", "(".repeat(5000), ")".repeat(5000));
    for (text, message) in [
        ("let total = 1 in totl", "did you mean `total`?"),
        ("let x = -1 in x", "there is no unary minus"),
        ("let x = 1", "expected `in`"),
        ("{a = 1, a = 2}", "given twice"),
        ("\"text\"", "unexpected character"),
        ("", "expected an expression"),
        (&deep, "nested more than"),
    ] {
        run_as("jay", text, "[]").refused_with(&[message, "p.jay:1"]);
    }
    run_as("jay", "input", "[1, 2.5]").refused_with(&["[1]", "expected an integer"]);
}

const SHARE: &str = "let total = input in
let people = input in
if people > 100 then 0
else total / people";

#[test]
fn check_takes_assumptions_and_properties_over_the_outer_bindings() {
    let project = Project::new().with("p.jay", SHARE);
    for strategy in ["auto", "narrow", "backward"] {
        let check = format!("check p.jay --strategy {strategy} --format json");
        let result = project.run(&check).exits(1).result();
        let [finding] = items(&result["findings"]) else { panic!("{result}") };
        assert_eq!(
            project.reproduce(&finding["reproduce"]).exits(1).json()["error"],
            finding["error"]
        );

        let assumed = format!("{check} --assume 'people > 0'");
        let result = project.run(&assumed).exits(0).result();
        assert_eq!([&result["verdict"], &result["assumed"][0]["text"]], ["proved", "people > 0"]);
        let result =
            project.run(&format!("{assumed} --ensure 'result <= total'")).exits(1).result();
        assert_eq!(result["findings"][0]["error"]["kind"], "assertion");
        assert_eq!(items(&result["open"]), [] as [Json; 0]);
        project
            .run(&format!("{assumed} --assume 'total >= 0' --ensure 'result <= total'"))
            .exits(0);
        project.run(&format!("{assumed} --assume 'people < 0'")).refused_with(&["no input meets"]);
    }
}

#[test]
fn an_assumption_that_fails_or_comes_too_late_is_refused() {
    let project = Project::new().with("p.jay", SHARE);
    project.run("check p.jay --assume '1 / total > 0'").refused_with(&["can itself fail"]);
    project.run("reach p.jay:total --assume 'people > 5'").refused_with(&["only after the place"]);
    project.run("reach p.jay:4 --assume 'people > 5'").exits(0);
}

#[test]
fn programs_that_differ_for_some_input_are_never_the_same() {
    let project = Project::new().with("old.jay", "if input == 3 then {a = 1} else 0");
    for new in ["if input == 4 then {a = 1} else 0", "if input == 3 then {b = 1} else 0"] {
        project.write("new.jay", new);
        assert_ne!(project.run("diff old.jay new.jay --format json").json()["verdict"], "same");
    }
}

#[test]
fn a_very_long_list_is_cut_off() {
    let list =
        value("jay", "let rec upto n = if n == 0 then [] else n :: upto (n - 1) in upto 30000");
    assert_eq!([&list[0], items(&list).last().unwrap()], [&json!(30000), &json!("<cut off>")]);
}

#[test]
fn a_suite_takes_every_side_and_replays() {
    let project = Project::new().with("p.jay", SHARE);
    let report = project.run("tests p.jay -o suite.jsonl --format json").exits(0).json();
    assert_eq!([&report["points"]["covered"], &report["points"]["total"]], [2, 2]);
    assert!(cases(&project.read("suite.jsonl")).iter().all(|case| case["input"].is_array()));
    project.run("replay suite.jsonl").exits(0);
    project.write("p.jay", SHARE.replace("then 0", "then 1"));
    project.run("replay suite.jsonl").exits(1);
}
