//! Programs that Catala rejects, and where the error is placed.

use crate::checker::*;

#[test]
fn a_misspelt_name_gets_the_nearest_one() {
    value("integer", "doubel of 1", "law.catala_en:3: unknown …`doubel` (did you mean `double`?)");
    value("Kind", "Zerro", "law.catala_en:3: unknown constructor `Zerro` (did you mean `Zero`?)");
    value("Pairr", "1", "law.catala_en:2: unknown …`Pairr` (did you mean `Pair`?)");
}

#[test]
fn one_run_reports_several_errors_in_order() {
    let variables = "output x content integer output y content integer output z content integer";
    scope(
        variables,
        "definition z equals true\ndefinition y equals nothing\ndefinition x equals $1",
        "law.catala_en:3: expected `integer`, found `boolean`\n\
         law.catala_en:4: unknown …`nothing`…\n\
         law.catala_en:5: expected `integer`, found `money`",
    );
    scope(
        variables,
        "definition z equals 1 +\ndefinition y equals 1\ndefinition x equals (1",
        "law.catala_en:4: expected an expression…\nlaw.catala_en:…: expected …`)`…",
    );
}

#[test]
fn a_match_is_exhaustive_and_has_its_wildcard_last() {
    let arms = |arms| format!("match Zero with pattern {arms}");
    value(
        "integer",
        &arms("-- Zero: 1 -- Last: 2"),
        "law.catala_en:3: this match has no arm for `Some`…",
    );
    value(
        "integer",
        &arms("-- Zero: 1 -- Zero: 2 -- anything: 3"),
        "law.catala_en:3: `Zero` is matched twice…",
    );
    value("integer", &arms("-- anything: 1"), "law.catala_en:3: the wildcard must come last…");
    value(
        "integer",
        &arms("-- anything: 1 -- Zero: 2"),
        "law.catala_en:3: the wildcard must come last…",
    );
}

#[test]
fn structures_calls_and_literals_are_well_formed() {
    value("Pair", "Pair { -- z: 1 }", "law.catala_en:3: the field `a` is missing…");
    value("Pair", "Pair { -- z: 1 -- z: 1 -- a: 1 }", "law.catala_en:3: `z` appears twice…");
    value(
        "integer",
        "minus of 1, 2, 3",
        "law.catala_en:3: this function takes 2 arguments, and is given 3",
    );
    value("integer", "(1, 2).3", "law.catala_en:3: …");
    value("date", "|2023-02-29|", "law.catala_en:3: there is no day …");
    value("duration", "1.5 day", "law.catala_en:3: a duration counts whole units…");
}

#[test]
fn nothing_is_recursive() {
    rules("definition x equals x", "law.catala_en:3: …`x`…");
    scope(
        "output x content integer internal y content integer",
        "definition x equals y definition y equals x",
        "law.catala_en:…defined in terms of itself…",
    );
    code(
        "declaration f content integer depends on n content integer equals f of n",
        "law.catala_en:2: …itself…",
    );
    code("declaration structure A: data a content list of A", "law.catala_en:2: …itself…");
    code("declaration scope S: output x content integer s scope S", "law.catala_en:2: …itself…");
}

#[test]
fn a_variable_is_defined_only_by_whom_it_belongs_to() {
    scope("input x content integer", "definition x equals 1", "law.catala_en:3: `x` …input…");
    let callee = "declaration scope T: input a content integer internal b content integer \
                  output y content integer scope T: definition b equals a definition y equals b\n";
    let caller =
        |body| format!("{callee}{}", scope_text("t scope T output x content integer", body));
    code(&caller("definition x equals t.y"), "law.catala_en:3: `t.a` is never defined…");
    code(&caller("definition t.a equals 1 definition x equals t.b"), "law.catala_en:4: …`b`…");
    code(&caller("definition t.a equals 1 definition t.y equals 1"), "law.catala_en:4: …`y`…");
    code(
        &format!("{callee}declaration c content T equals output of T with {{ -- a: 1 }}"),
        "law.catala_en:3: only a scope can call a scope…",
    );
}

#[test]
fn a_scope_has_one_rounding_mode() {
    rules(
        "date round up date round down definition x equals 1",
        "law.catala_en:3: a scope rounds dates in only one way…",
    );
}

#[test]
fn a_type_that_is_not_known_has_no_arithmetic_and_no_order() {
    let generic = |result, body| {
        format!(
            "declaration f content {result} depends on a content anything of type t equals {body}"
        )
    };
    code(&generic("anything of type t", "a + a"), "law.catala_en:2: `+` cannot take …");
    code(
        &generic("boolean", "a = a"),
        "law.catala_en:2: cannot compare values whose type is not fully known",
    );
    code(&generic("integer", "a"), "law.catala_en:2: expected `integer`, found …");
}

#[test]
fn no_beginning_of_a_law_makes_the_front_end_panic() {
    let law = include_str!("../../../../examples/allocation_rentree.catala_fr");
    for (end, _) in law.char_indices().step_by(7) {
        // Any outcome will do, as long as there is one.
        Project::new("loi.catala_fr", format!("{}\n```\n", &law[..end])).gives("…");
    }
}
