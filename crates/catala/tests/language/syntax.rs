//! How text is grouped into expressions, in each language.

use crate::checker::*;

#[test]
fn operators_bind_as_in_catala() {
    value("integer", "1 + 2 * 3 - 4", "3");
    value("integer", "10 - 3 - 2", "5");
    value("integer", "if true then 1 else 2 + 3", "1");
    value("boolean", "1 + 1 = 2 and 2 < 3", "true");
    value("boolean", "not true and false", "false");
    value("boolean", "[1] ++ [2] = [1; 2]", "true");
    value("boolean", "1 < 2 < 3", "law.catala_en:3: comparisons cannot be chained…");
}

#[test]
fn application_binds_between_arithmetic_and_prefixes() {
    value("integer", "double of 3 + 1", "7");
    value("integer", "minus of 5, 1 * 2", "8");
    value("integer", "minus of (5, 1)", "4");
    value("integer", "double of Pair { -- z: 4 -- a: 0 }.z", "8");
    value("boolean", "not (is_odd of 1)", "false");
    value("boolean", "not is_odd of 1", "law.catala_en:3: …");
    value("Kind", "Some content (1 + 2)", "Some content 3");
    value("Kind", "Some content 1 + 2", "law.catala_en:3: `+` cannot take `Kind` and `integer`");
}

#[test]
fn logical_operators_do_not_mix_without_parentheses() {
    for mixed in ["true and true or true", "true or true and true", "true xor true xor true"] {
        value("boolean", mixed, "law.catala_en:3: add parentheses…");
    }
    value("boolean", "(true and false) or true or false", "true");
    value("boolean", "true xor (true xor true)", "true");
}

#[test]
fn a_minus_that_touches_a_digit_belongs_to_the_literal() {
    value("integer", "let n equals 3 in n - 1", "2");
    value("integer", "let n equals 3 in n - -1", "4");
    value("integer", "let n equals 3 in n-1", "law.catala_en:3: expected …, found `-1`…");
}

#[test]
fn only_amounts_group_their_digits() {
    value("money", "$1,234,567.5", "$1,234,567.50");
    value("money", "$0.05", "$0.05");
    value("integer", "1,000", "law.catala_en:3: expected …");
    value("decimal", "12.5%", "0.125");
    french("argent", "1 234,5 €", "1 234,50 €");
    french("décimal", "1,000", "1,0");
    french("(entier, entier)", "(1, 2)", "(1, 2)");
    french(
        "(entier, entier)",
        "(1,2)",
        "loi.catala_fr:3: expected `(entier, entier)`, found `décimal`",
    );
}

#[test]
fn a_suffix_fixes_an_operator_s_type() {
    value("integer", "1 +! 2", "3");
    value("money", "$3 *$ 50%", "$1.50");
    value("date", "|2024-01-01| +@ 1 day", "|2024-01-02|");
    value("decimal", "1.0 +! 2.0", "law.catala_en:3: expected `integer`, found `decimal`…");
}

#[test]
fn comments_and_unknown_attributes_are_skipped() {
    rules("# one\n ## two\n #[anything.else = \"]\"] definition x equals 1 # three", "1");
}

#[test]
fn only_catala_fences_hold_code() {
    let prose = "# Title | id\nSome text.\n```python\n> not a directive\ndeclaration\n```";
    Project::new("law.catala_en", giving(prose, "1")).gives("1");
    Project::new("law.catala_en.md", giving(prose, "1")).gives("1");
    Project::new("law.catala_en", giving("> A quotation", "1"))
        .gives("law.catala_en:1: …must be a directive…");
    Project::new("law.catala_en", "text\n```catala\n").gives("law.catala_en:2: …never closed…");
}

#[test]
fn french_has_every_construct() {
    french("entier", "si vrai ou bien faux alors 1 sinon 2", "1");
    french("entier", "soit l'année égal à 2 dans l'année * 2", "4");
    french(
        "liste de entier",
        "transforme chaque n parmi [1; 2; 3] tel que n > 1 en n * n",
        "[4; 9]",
    );
    french("booléen", "pour tout n parmi [1; 2] on a [1; 2] contient n", "vrai");
    french("entier", "combine tout n parmi [1; 2] dans s initialement 4 avec s + n", "7");
    french("liste de entier", "trie [1; 3; 2] par ordre décroissant", "[3; 2; 1]");
    french(
        "entier",
        "selon Présent contenu 1 sous forme -- Absent: 0 -- Présent contenu n: n",
        "1",
    );
    french("durée", "1 an + 2 mois + 3 jour", "1 an + 2 mois + 3 jour");
}

#[test]
fn polish_is_read_and_has_the_english_library() {
    let law = fenced(
        "deklaracja zakres Opłata:
           wyjście kwota typu pieniądze
           wyjście duża typu zerojedynkowy
         zakres Opłata:
           definicja kwota wynosi 1 PLN
           wyjątek definicja kwota pod warunkiem prawda konsekwencja wynosi Money.max z 1,200.50 PLN, 3 PLN
           definicja duża wynosi jeżeli kwota > 1,000 PLN wtedy prawda inaczej fałsz",
    );
    for name in ["ustawa.catala_pl", "ustawa.catala_pl.md"] {
        Project::new(name, &law).gives("1,200.50 PLN, prawda");
    }
}
