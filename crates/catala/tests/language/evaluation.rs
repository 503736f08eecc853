//! What is evaluated, and in which order.

use crate::checker::*;

#[test]
fn and_and_or_evaluate_both_operands() {
    value("boolean", "false and 1 / 0 > 0.0", "division_by_zero at 0");
    value("boolean", "true or impossible", "impossible at impossible");
    value("decimal", "1 / (1 - 1) + 1 / (2 - 2)", "division_by_zero at …1 - 1…");
    value("integer", "let unused equals 1 / 0 in 1", "division_by_zero at 0");
}

#[test]
fn branches_consequences_and_fallbacks_are_lazy() {
    value("integer", "if true then 1 else impossible", "1");
    value("integer", "match Zero with pattern -- Zero: 1 -- anything: impossible", "1");
    value("integer", "maximum of [1] or if list empty then impossible", "1");
    rules(
        "definition x equals 1 exception definition x under condition false consequence equals impossible",
        "1",
    );
}

#[test]
fn a_bare_pattern_test_guards_what_follows_it() {
    value("boolean", "Zero with pattern Some content n and impossible", "false");
    value("boolean", "Some content 2 with pattern Some content n and n = 1 or n = 2", "true");
    value(
        "boolean",
        "(Zero with pattern Some content n) and impossible",
        "impossible at impossible",
    );
}

#[test]
fn a_block_s_condition_guards_its_assertions_and_not_its_conditions() {
    let with_block =
        |block| format!("definition x equals 1 scope S under condition false: {block}");
    rules(&with_block("exception definition x equals impossible"), "1");
    rules(&with_block("assertion 1 / 0 > 0.0"), "1");
    rules(
        &with_block("exception definition x under condition 1 / 0 > 0.0 consequence equals 2"),
        "division_by_zero at 0",
    );
}

#[test]
fn every_variable_is_computed_by_dependency_and_then_by_declaration() {
    let variables =
        "internal a content decimal internal b content decimal output x content integer";
    let body =
        |a| format!("definition x equals 1 definition b equals 1 / 0 definition a equals {a}");
    scope(variables, &body("impossible"), "impossible at impossible");
    scope(variables, &body("if false then b else impossible"), "division_by_zero at 0");
}

#[test]
fn unused_sub_scopes_and_constants_are_computed() {
    let failing =
        "declaration scope T: output y content decimal scope T: definition y equals 1 / 0\n";
    let user = scope_text("t scope T output x content integer", "definition x equals 1");
    code(&format!("{failing}{user}"), "division_by_zero at 0");
    rules(
        "definition x equals impossible declaration unused content decimal equals 1 / 0",
        "division_by_zero at 0",
    );
}

#[test]
fn fields_and_scope_arguments_go_in_declaration_order() {
    value("Pair", "Pair { -- a: impossible -- z: integer of (1 / 0) }", "division_by_zero at 0");
    code(
        "declaration scope T: input z content decimal input a content integer output y content integer
         scope T: definition y equals a
         declaration scope S: output x content T
         scope S: definition x equals output of T with { -- a: impossible -- z: 1 / 0 }",
        "division_by_zero at 0",
    );
}

#[test]
fn assertions_run_after_all_variables() {
    let variables = "internal n content integer output x content decimal";
    scope(
        variables,
        "definition n equals 0 assertion n != 0 definition x equals 1 / n",
        "division_by_zero at n",
    );
}

#[test]
fn the_first_failed_assertion_is_reported() {
    rules(
        "definition x equals 1 assertion x = 1 assertion x = 2 assertion x = 3",
        "assertion at …x = 2",
    );
    value("decimal", "assertion 1 = 2 in 1 / 0", "assertion at …1 = 2…");
}

#[test]
fn a_gap_is_an_error_only_where_it_is_read() {
    let variables = "internal a content integer output x content integer";
    let body = |x| {
        format!("definition a under condition false consequence equals 1 definition x equals {x}")
    };
    scope(variables, &body("if true then 2 else a"), "2");
    scope(variables, &body("a"), "gap in S.a");
    rules("definition x under condition false consequence equals 1", "gap in S.x");
    scope(
        variables,
        "definition a equals 1 definition a equals 2 definition x equals 3",
        "conflict",
    );
    scope(
        "output x content integer state first state last",
        "definition x state first under condition false consequence equals 1 definition x state last equals 2",
        "2",
    );
}

#[test]
fn a_function_s_gap_is_an_error_at_the_call() {
    let variables =
        "internal f content integer depends on n content integer output x content integer";
    let body = |n| {
        format!(
            "definition f of n under condition n > 0 consequence equals n definition x equals f of {n}"
        )
    };
    scope(variables, &body(1), "1");
    scope(variables, &body(0), "gap in S.f");
}

#[test]
fn a_name_means_the_previous_state_within_its_own_definitions() {
    scope(
        "output x content integer state a state b state c output y content (integer, integer)",
        "definition x state a equals 1 definition x state b equals x + 10
         definition x state c equals x * 2 definition y equals (x, x state b)",
        "22, (22, 11)",
    );
}

#[test]
fn searches_stop_at_the_deciding_element() {
    value("boolean", "exists n among [1; 0] such that 1 / n = 1.0", "true");
    value("boolean", "exists n among [0; 1] such that 1 / n = 1.0", "division_by_zero at n");
    value("boolean", "for all n among [1; 0] we have 1 / n = 2.0", "false");
    value(
        "optional of integer",
        "content of n among [1; 0] such that 1 / n = 1.0",
        "Present content 1",
    );
    value("boolean", "(list of d among [1.0] such that false) contains (1 / 0)", "false");
    value("boolean", "[1 day; 1 month] contains 1 day", "true");
}

#[test]
fn extrema_keep_the_last_of_equals_and_sorting_is_stable() {
    let (pair, list) = ("(integer, integer)", "[(1, 1); (2, 2); (1, 3); (2, 4)]");
    value(pair, &format!("content of p among {list} such that p.1 is maximum"), "(2, 4)");
    value(pair, &format!("content of p among {list} such that p.1 is minimum"), "(1, 3)");
    let sorted = |order| format!("map each p among (sort all p among {list} in {order}) to p.2");
    value("list of integer", &sorted("increasing order of p.1"), "[1; 3; 2; 4]");
    value("list of integer", &sorted("decreasing order of p.1"), "[2; 4; 1; 3]");
    value("list of integer", &sorted("decreasing order of p.1 and then p.2"), "[4; 2; 3; 1]");
}

#[test]
fn lists_fail_when_empty_or_unequal() {
    value("integer", "minimum of (list of n among [1] such that false)", "empty_list at …");
    value("list of integer", "map each (a, b) among ([1; 2], [3; 4]) to a * b", "[3; 8]");
    value("list of integer", "map each (a, b) among ([1; 2], [3]) to a * b", "list_lengths at …");
    value("integer", "combine all n among [1; 2; 3] in s initially 0 with s * 10 + n", "123");
}
