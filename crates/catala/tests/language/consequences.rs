//! Which pairs of rules have the same consequence. Catala 1.2.1 gives each of these results.

use crate::checker::*;

const DECLARATIONS: &str = "
    declaration enumeration Kind: -- Zero -- Some content integer -- Last
    declaration structure Pair: data z content integer data a content integer
    declaration minus content integer depends on a content integer, b content integer equals a - b
    declaration here content integer
      depends on #[implicit_position_argument] p content code_location, n content integer equals n
    declaration k content Kind equals Last
    declaration l content list of integer equals [1; 2]
    declaration p content Pair equals Pair { -- z: 1 -- a: 2 }
    declaration t content (integer, integer) equals (1, 2)";

#[track_caller]
fn pairs(all: &[(&str, &str)], expected: &str) {
    for (first, second) in all {
        // The `let` keeps the type of what is compared out of the way.
        let rules = [first, second].map(|it| format!("definition x equals let u equals {it} in 1"));
        scope("output x content integer", &(rules.join(" ") + DECLARATIONS), expected);
    }
}

#[test]
fn what_desugars_to_one_tree_is_the_same() {
    pairs(
        &[
            ("k with pattern Zero", "match k with pattern -- Zero: true -- anything: false"),
            (
                "k with pattern Some content n and n > 1",
                "match k with pattern -- Last: false -- Some content m: m > 1 -- Zero: false",
            ),
            (
                "match k with pattern -- Zero: 1 / 2 -- anything: 1 / 3",
                "match k with pattern -- Zero: 1 / 2 -- Some content n: 1 / 3 -- Last: 1 / 3",
            ),
            ("1 != 2", "not (1 = 2)"),
            ("$1 * 2", "2 * $1"),
            ("|2020-01-01| + 1 day", "1 day +  |2020-01-01|"),
            ("1 + 2", "1 +! 2"),
            ("0 day", "0 year"),
            ("l contains 1", "exists n among l such that 1 = n"),
            ("sort l in increasing order", "sort all n among l in increasing order of n"),
            (
                "map each n among l such that n > 1 to n",
                "map each n among (list of m among l such that m > 1) to n",
            ),
            ("map each (a, b) among (l, l) to b", "map each c among (l, l) to c.2"),
            ("minus of 1, 2", "minus of (1, 2)"),
            ("minus of t", "let c equals t in minus of c.1, c.2"),
            ("let (a, b) equals t in a", "let c equals t in let (a, b) equals c in a"),
            ("p but replace { -- z: 3 }", "let q equals p in Pair { -- a: q.a -- z: 3 }"),
            ("p.z", "p.Pair.z"),
            ("List.reverse of l", "List.reverse of l"),
            ("([] ++ []) ++ l", "([] ++ []) ++ l"),
            (
                "combine all n among l in c initially [] with if n > 1 then List.reverse of c else [n]",
                "combine all n among l in c initially [] with if n > 1 then List.reverse of c else [n]",
            ),
        ],
        "1",
    );
}

#[test]
fn what_only_has_the_same_value_conflicts() {
    pairs(
        &[
            ("maximum of l", "content of n among l such that n is maximum"),
            ("let (a, b) equals (1, 2) in a", "let c equals (1, 2) in c.1"),
            ("let (a, b) equals t in a", "let c equals t in c.1"),
            ("for all n among l we have n > 0", "not (exists n among l such that not (n > 0))"),
            ("l contains 1", "exists n among l such that n = 1"),
            ("sum integer of l", "combine all n among l in total initially 0 with total + n"),
            ("1 + 2", "2 + 1"),
            ("-1", "- 1"),
            ("1 year", "12 month"),
            ("2 day - 1 day", "2 day + (- 1 day)"),
            ("money of 1", "money of 1.0"),
            ("minus of t", "minus of t.1, t.2"),
            ("(1, 2)", "Pair { -- z: 1 -- a: 2 }"),
        ],
        "conflict",
    );
}

#[test]
fn a_call_that_is_given_its_place_is_like_no_other() {
    let calls = ["here of 1", "Date.of_year_month_day of 2024, 1, 1", "Date.integer_to_month of 1"];
    pairs(&calls.map(|call| (call, call)), "conflict");
}

#[test]
fn an_operand_of_no_known_type_is_like_no_other() {
    let vague = ["number of []", "[]", "Absent with pattern Present", "Integer.sum of ([] ++ [])"];
    pairs(&vague.map(|it| (it, it)), "conflict");
    scope(
        "output x content list of integer",
        "definition x equals [] definition x equals []",
        "[]",
    );
}

#[test]
fn an_extremum_needs_a_list_whose_own_type_is_known() {
    let refusal = "law.catala_en:3: cannot compare values whose type is not fully known";
    value("integer", "maximum of []", refusal);
    value("integer", "minimum of [] or if list empty then 1", refusal);
    value("integer", "content of n among [] such that n is maximum", refusal);
}

#[test]
fn types_are_inferred_in_catala_s_order() {
    let first = "combine all n among [4; 5] in found initially Absent
                 with if found = Absent then Present content n else found";
    value("optional of integer", &format!("let a equals {first} in a"), "Present content 4");
    let total = "combine all n among [4; 5] in sum_so_far initially Absent with match sum_so_far with pattern
                 -- Present content m: Present content (m + n) -- Absent: Present content n";
    value("optional of integer", &format!("let a equals {total} in a"), "Present content 9");
}
