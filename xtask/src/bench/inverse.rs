//! The times of `solve`, on this project's examples and on the rental scope.

use std::path::Path;

use anyhow::Result;
use serde_json::json;

use crate::binary::{Binary, items, text};
use crate::corpus::{Corpus, EXAMPLES, HOUSING_FILE, RENTAL_SCOPE};
use crate::section::Section;

const FIRST_ANSWER: f64 = 0.05;
const LIMIT: &str = "20";

/// A file, an entry and a condition.
type Query<'a> = [&'a str; 3];

const CALLERS_SCOPE: Query = ["scoping", "in-callers-scope", DIFFERS];
const SCOPE_BEHIND: Query = ["scoping", "with-callers-scope-behind", DIFFERS];
const OPERANDS_SCOPE: Query = ["scoping", "operand-in-closures-scope", DIFFERS];
const DIFFERS: &str = "(not (equal? result (evaluate term)))";
const TWICE_APPLIED: &str = "(and (match term [(list (list _ '()) '()) #t] [_ #f]) \
    (not (equal? result (evaluate term))))";
const PALINDROME: Query = ["lists", "backwards", "(equal? result items)"];
const SPLIT: Query = ["lists", "join", "(equal? result '(a b c d e))"];

/// Each with how many answers, and the seconds allowed. Those for a hundred are miniKanren's.
const QUERIES: &[(&str, Query, usize, f64)] = &[
    ("Append", ["lists", "join", "(equal? (list front back) '((a b c) (d e)))"], 1, FIRST_ANSWER),
    (
        "A prefix",
        ["lists", "join", "(equal? (list back result) '((d e) (a b c d e)))"],
        1,
        FIRST_ANSWER,
    ),
    ("Splits", SPLIT, 6, FIRST_ANSWER),
    ("Palindromes", PALINDROME, 1, FIRST_ANSWER),
    ("Palindromes", PALINDROME, 10, 1.0),
    ("Body in the caller's scope", CALLERS_SCOPE, 1, FIRST_ANSWER),
    ("The same, applied twice", ["scoping", "in-callers-scope", TWICE_APPLIED], 1, FIRST_ANSWER),
    ("Caller's scope behind", SCOPE_BEHIND, 1, FIRST_ANSWER),
    ("Operand in the closure's scope", OPERANDS_SCOPE, 1, FIRST_ANSWER),
    ("Body in the caller's scope", CALLERS_SCOPE, 100, 0.137),
    ("Caller's scope behind", SCOPE_BEHIND, 100, 0.051),
    ("Operand in the closure's scope", OPERANDS_SCOPE, 100, 1.433),
    ("Quines", ["quines", "run", "(equal? result program)"], 100, 1.539),
    (
        "Five sorted integers with a sum",
        ["lists", "sorted?", "(and result (= (length numbers) 5) (= (apply + numbers) 1234))"],
        1,
        2.0,
    ),
    (
        "A tree that insertion unbalances",
        ["red_black", "insert", "(and (valid? tree) (not (valid? result)))"],
        1,
        2.0,
    ),
];

pub fn times(binary: &Binary, corpus: &Corpus) -> Result<Section> {
    let mut section = Section::of_targets("Running programs in reverse");
    let examples = Path::new(env!("CARGO_MANIFEST_DIR")).join("../examples/racket");
    for &(name, [file, entry, condition], count, allowed) in QUERIES {
        let (file, take) = (format!("{file}.rkt"), count.to_string());
        let flags = ["-e", entry, "--where", condition, "--take", &take, "--timeout", LIMIT];
        let outcome = binary.run(&examples, &[&["solve", &file], &flags[..]].concat())?;
        let found = items(&outcome.json()["cases"]).len();
        section.target(
            &format!("{name}: {count}"),
            format!("{found} in {:.3} s", outcome.seconds),
            &format!("{allowed} s"),
            found == count && outcome.seconds <= allowed,
        );
    }
    least_income(binary, corpus, &mut section)?;
    Ok(section)
}

fn least_income(binary: &Binary, corpus: &Corpus, section: &mut Section) -> Result<()> {
    let tenant = json!({
        "loyer_principal#base": "500",
        "bénéficiaire_aide_adulte_ou_enfant_handicapés": false,
        "date_courante": "2024-01-01",
        "nombre_personnes_à_charge": 0,
        "situation_familiale_calcul_apl": "PersonneSeule",
        "zone": "Zone2",
        "logement_est_chambre": false,
        "âgées_ou_handicap_adultes_hébergées_onéreux_particuliers": false,
        "type_aide": "AidePersonnaliséeLogement",
        "colocation": false,
        "réduction_loyer_solidarité": "0",
        "logement_meublé_d842_2": false,
        "résidence": "Métropole",
    });
    let (tenant, income) = (tenant.to_string(), "ressources_ménage_arrondies");
    let condition = format!("aide_finale_après_traitement = 0 € et {income} >= 0 €");
    let flags = ["--input", &tenant, "--where", &condition, "--minimize", income];
    let arguments = [&["solve", HOUSING_FILE, "-s", RENTAL_SCOPE], &flags[..]].concat();
    let outcome = binary.run(&corpus.folder(EXAMPLES), &arguments)?;
    let [value, standing] = ["value", "standing"].map(|key| text(&outcome.json()["optimum"][key]));
    section.target(
        "The least income with no rental benefit",
        format!("{value} €, {standing}, in {:.2} s", outcome.seconds),
        "14514.39 €, in 10 s",
        (value, standing) == ("14514.39", "proved") && outcome.seconds < 10.0,
    );
    Ok(())
}
