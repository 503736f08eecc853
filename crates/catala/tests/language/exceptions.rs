//! Which definition wins.

use crate::checker::*;

fn when(rank: &str, condition: &str, value: &str) -> String {
    format!("{rank} definition x under condition {condition} consequence equals {value}\n")
}

#[track_caller]
fn tree(definitions: &[(&str, &str, &str)], expected: &str) {
    rules(
        &definitions
            .iter()
            .map(|(rank, condition, value)| when(rank, condition, value))
            .collect::<String>(),
        expected,
    );
}

#[test]
fn a_bare_exception_needs_exactly_one_unlabelled_base() {
    tree(&[("", "true", "1"), ("exception", "true", "2")], "2");
    tree(&[("exception", "true", "2")], "law.catala_en:3: this exception has no base definition…");
    let ambiguous = "law.catala_en:…: this exception must name the label…";
    tree(&[("", "true", "1"), ("", "false", "2"), ("exception", "true", "3")], ambiguous);
    tree(&[("label a", "true", "1"), ("exception", "true", "2")], ambiguous);
}

#[test]
fn a_group_has_one_parent_and_labels_are_local() {
    let bases = [("label a", "true", "1"), ("label b", "false", "2")];
    let torn = [("label c exception a", "true", "3"), ("label c exception b", "true", "4")];
    tree(&[bases, torn].concat(), "law.catala_en:…exceptions to the same thing…");
    tree(
        &[("label a exception b", "true", "1"), ("label b exception a", "true", "2")],
        "law.catala_en:…",
    );
    scope(
        "output x content integer output y content integer",
        "label a definition x equals 1 definition y equals 1 exception a definition y equals 2",
        "law.catala_en:3: unknown label `a`…",
    );
}

#[test]
fn children_are_evaluated_before_their_parent() {
    tree(&[("label a", "impossible", "1"), ("exception a", "true", "2")], "2");
    tree(&[("label a", "true", "1"), ("exception a", "false", "2")], "1");
    tree(
        &[("label a", "true", "1"), ("exception a", "true", "2"), ("exception a", "true", "3")],
        "conflict",
    );
    tree(&[("label a", "true", "1"), ("label b", "true", "2")], "conflict");
}

#[test]
fn an_exception_does_not_inherit_its_parent_s_condition() {
    tree(
        &[
            ("label a", "false", "1"),
            ("label b exception a", "false", "2"),
            ("exception b", "true", "3"),
        ],
        "3",
    );
}

#[test]
fn an_error_in_a_competing_consequence_comes_before_the_conflict() {
    tree(&[("", "true", "1"), ("", "true", "impossible")], "impossible at impossible");
    tree(
        &[("", "true", "1"), ("", "true", "2"), ("", "true", "impossible")],
        "impossible at impossible",
    );
}

#[test]
fn equal_values_conflict_unless_written_alike_in_one_group() {
    tree(&[("", "true", "1 + 1"), ("", "true", "1 + 1")], "2");
    tree(&[("", "true", "1 + 1"), ("", "true", "2")], "conflict");
    tree(&[("", "true", "integer of 200%"), ("", "true", "integer of 2.0")], "2");
    tree(&[("", "true", "let a equals 2 in a"), ("", "true", "let b equals 2 in b")], "2");
    tree(&[("label a", "true", "2"), ("label b", "true", "2")], "conflict");
    scope("output c condition", "rule c fulfilled rule c fulfilled", "true");
    scope("output c condition", "label a rule c fulfilled label b rule c fulfilled", "conflict");
}

#[test]
fn rules_written_alike_are_tried_from_the_last() {
    tree(&[("", "impossible", "1"), ("", "true", "1")], "1");
    tree(&[("", "true", "1"), ("", "impossible", "1")], "impossible at impossible");
}

#[test]
fn a_condition_is_false_unless_a_rule_applies() {
    scope("output c condition", "rule c under condition false consequence fulfilled", "false");
    scope("output c condition", "rule c fulfilled exception rule c not fulfilled", "false");
}

#[track_caller]
fn calling(callee: &str, body: &str, expected: &str) {
    let caller = scope_text(
        "t scope T output x content integer",
        &format!("definition x equals t.y {body}"),
    );
    code(&format!("declaration scope T: output y content integer {callee}\n{caller}"), expected);
}

#[test]
fn the_caller_s_value_beats_every_rule_of_a_context_variable() {
    let callee = |exception| {
        format!(
            "context c content integer
             scope T: definition y equals c definition c equals 1 exception definition c equals {exception}"
        )
    };
    calling(&callee("impossible"), "definition t.c equals 5", "5");
    calling(&callee("2"), "definition t.c under condition false consequence equals 5", "2");
    calling(&callee("2"), "definition t.c equals 5 definition t.c equals 6", "conflict");
}

#[test]
fn a_context_function_is_overridden_call_by_call() {
    calling(
        "context f content integer depends on n content integer
         scope T: definition f of n equals n definition y equals f of 1 + f of 2",
        "definition t.f of n under condition n = 2 consequence equals 20",
        "21",
    );
}

#[test]
fn an_input_condition_defaults_to_false_except_in_a_direct_call() {
    let callee = "input c condition scope T: definition y equals if c then 1 else 0";
    calling(callee, "", "0");
    calling(callee, "rule t.c fulfilled", "1");
    calling(callee, "assertion (output of T).y = 0", "law.catala_en:4: the input `c` is missing…");
}
