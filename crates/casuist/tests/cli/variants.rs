//! Input, suites and project files as people and their tools save them.

use unicode_normalization::UnicodeNormalization;

use crate::laws::LOYER;
use crate::project::Project;

const INPUT: &str =
    r#"{"ménage": {"région": "Îles", "âges": [4, 9]}, "date_d'effet": "2024-06-01"}"#;

fn decomposed(text: &str) -> String {
    text.nfd().collect()
}

fn saved_in_every_way(text: &str) -> Vec<Vec<u8>> {
    let marked = format!("\u{FEFF}{text}\n");
    let texts = [
        text.to_owned(),
        marked.clone(),
        format!("\n{text}\n\n \n").replace('\n', "\r\n"),
        decomposed(text),
    ];
    let utf16 = [u16::to_le_bytes, u16::to_be_bytes]
        .map(|bytes| marked.encode_utf16().flat_map(bytes).collect());
    texts.into_iter().map(String::into_bytes).chain(utf16).collect()
}

#[test]
fn input_files() {
    let project = Project::new().with("loi.catala_fr", LOYER);
    let escaped = decomposed(INPUT).replace('\u{301}', "\\u0301");
    for bytes in saved_in_every_way(INPUT).into_iter().chain([escaped.into_bytes()]) {
        project.write("in.json", bytes);
        let case = project.run("run loi.catala_fr --input @in.json --format json").exits(0).json();
        assert_eq!(case["output"]["aidé"], "150.00");
    }
}

#[test]
fn suites() {
    let project = Project::new().with("lois/été.catala_fr", LOYER);
    let case = format!(
        r#"{{"file": "lois/été.catala_fr", "entry": "Éligibilité", "input": {INPUT}, "output": {{"aidé": 150}}}}"#
    );
    let joined = format!("\u{FEFF}{case}\n").repeat(2);
    let indented = format!("{:#}\n", case.parse::<serde_json::Value>().unwrap()).repeat(2);
    let from_windows = format!("{case}\n").replace('/', r"\\").repeat(2);
    let others = [joined, indented, from_windows].map(String::into_bytes);
    for bytes in saved_in_every_way(&format!("{case}\n\n{case}")).into_iter().chain(others) {
        project.write("suite.jsonl", bytes);
        project.run("replay suite.jsonl").exits(0).prints(&["2 of 2"]);
    }
}

#[test]
fn project_files() {
    let declaration =
        "```catala-metadata\ndéclaration taux contenu entier dépend de x contenu entier";
    let law = "> Usage de Barème\n```catala\ndéclaration champ d'application S:\n  résultat x contenu entier\n\
               champ d'application S:\n  définition x égal à Barème.taux de 1\n```\n";
    let project = Project::new()
        .with("loi.catala_fr", law)
        .with("barème.catala_fr", format!("> Module Barème externe\n{declaration}\n```\n"))
        .with(
            "modèles/barème.catala_fr",
            format!("> Module Barème\n{declaration} égal à 7\n```\n"),
        );
    for bytes in
        saved_in_every_way("[external.\"Barème\"]\n\nstand_in = \"modèles/barème.catala_fr\"")
    {
        project.write("casuist.toml", bytes);
        project.run("run loi.catala_fr").exits(0).prints(&["x = 7"]);
    }
}

#[test]
fn accents_in_file_and_scope_names() {
    let (name, scope) = ("été 2024/loi é.catala_fr", "Éligibilité");
    for (on_disk, typed) in
        [(decomposed(name), name.to_owned()), (name.to_owned(), decomposed(name))]
    {
        let project = Project::new().with(&on_disk, LOYER).with("in.json", INPUT);
        project.run(&format!("run '{typed}' -s {} --input @in.json", decomposed(scope))).exits(0);
    }
}

#[test]
fn another_encoding_is_named() {
    let latin1: Vec<u8> = format!("\n{INPUT}").chars().map(|letter| letter as u8).collect();
    let project = Project::new().with("loi.catala_fr", LOYER).with("in.json", latin1);
    project
        .run("run loi.catala_fr --input @in.json")
        .refused_with(&["in.json:2: the text is not valid UTF-8"]);
}
