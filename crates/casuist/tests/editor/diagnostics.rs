//! What is shown, and where.

use serde_json::json;
use unicode_normalization::UnicodeNormalization;

use crate::editor::{CONFLICT, Editor, LAW, holds, position_of, range_of, text, uri_of};
use crate::laws::{TAX, scope, sound_tax};
use crate::project::Project;

#[test]
fn a_conflict_is_at_each_rule_with_its_household_and_the_other_rule() {
    let project = Project::of(TAX);
    let mut editor = Editor::on(&project);
    editor.open(LAW);
    let shown = editor.shows(LAW, CONFLICT);
    for (own, other, article, it) in
        [("10%", "15%", "3", &shown[0]), ("15%", "10%", "2", &shown[1])]
    {
        assert_eq!((&it["range"], &it["severity"]), (&range_of(TAX, own), &json!(1)));
        let parts = [
            "`Tax.rate`",
            "when: income = $10,000.00 and children >= 2",
            "input: income = $10,000.00; children = ",
        ];
        holds(text(&it["message"]), &parts);
        let related = &it["relatedInformation"][0];
        assert_eq!(
            related["location"],
            json!({ "uri": editor.uri(LAW), "range": range_of(TAX, other) })
        );
        holds(text(&related["message"]), &[&format!("Article {article}")]);
    }
}

#[test]
fn a_dead_rule_is_unnecessary_in_its_own_scope_only() {
    let caller = "```catala
declaration scope Poor:
  output tax scope Tax
scope Poor:
  definition tax.income equals $1
  definition tax.children equals 0
  definition tax.resident equals true
```";
    let project = Project::of(&(sound_tax() + caller));
    let mut editor = Editor::on(&project);
    editor.open(LAW);
    editor.has_lenses(LAW, &["proved", "proved"]);
    editor.shows(LAW, &[]);
    let law = sound_tax().replace("income <= $10,000", "income < $0") + caller;
    editor.edit(LAW, &law);
    editor.has_lenses(LAW, &["proved", "proved"]);
    let dead = &editor.shows(LAW, &["dead_rule"])[0];
    assert_eq!(
        (&dead["tags"], &dead["range"]["start"]),
        (&json!([1]), &position_of(&law, "exception"))
    );
    holds(text(&dead["message"]), &["can never apply in `Tax`", "preconditions"]);
}

#[test]
fn an_open_place_is_a_hint() {
    let project = Project::with_examples().with("examples/road_toll/casuist.toml", "");
    let (mut editor, law) = (Editor::on(&project), "examples/road_toll/road_toll.catala_en");
    editor.open(law);
    let hint = editor.until("a hint", |editor| {
        let all = editor.published(law).last()?["diagnostics"].as_array()?;
        all.iter().find(|it| it["code"] == "open").cloned()
    });
    assert_eq!(hint["severity"], 4);
    holds(text(&hint["message"]), &["left open", "Distances"]);
}

#[test]
fn an_included_file_is_checked_through_its_main_file() {
    let (start, rest) = TAX.split_at(TAX.find("## Article 3").unwrap());
    let project = Project::new()
        .with("main/law.catala_en", format!("{start}\n> Include: ../parts/title.catala_en\n"))
        .with("parts/title.catala_en", "> Include: article.catala_en\n")
        .with("parts/article.catala_en", rest.replace(">= $10", "> $10"));
    let (mut editor, part, main) =
        (Editor::on(&project), "parts/article.catala_en", "main/law.catala_en");
    editor.open(part);
    editor.has_lenses(part, &["proved"]);
    editor.edit(part, rest);
    let shown = editor.shows(part, &["conflict"]);
    assert_eq!(shown[0]["range"], range_of(rest, "15%"));
    assert!(editor.is_uri_of(main, &shown[0]["relatedInformation"][0]["location"]["uri"]));
    editor.shows(main, &["conflict"]);
    editor.close(part);
    editor.shows(part, &[]);
    editor.shows(main, &[]);
}

#[test]
fn a_law_that_several_files_include_has_one_verdict() {
    let include = "> Include: law.catala_en\n";
    let project = Project::of(TAX).with("a.catala_en", include).with("b.catala_en", include);
    let mut editor = Editor::on(&project);
    editor.open(LAW);
    editor.has_lenses(LAW, &["broken"]);
    editor.shows(LAW, CONFLICT);
}

#[test]
fn an_excluded_file_is_not_a_main_file_of_the_law() {
    let project = Project::of(&sound_tax())
        .with("casuist.toml", "exclude = ['drafts']")
        .with("drafts/next.catala_en", "> Include: ../law.catala_en\n> Include: part.catala_en\n")
        .with("drafts/part.catala_en", "```catala\nscope Tax:\n  definition due equals $1\n```\n");
    let mut editor = Editor::on(&project);
    editor.open(LAW);
    editor.has_lenses(LAW, &["proved"]);
    editor.open("drafts/part.catala_en");
    editor.shows("drafts/part.catala_en", &["conflict"]);
}

#[test]
fn an_error_in_another_file_is_pointed_to() {
    let project = Project::of(TAX)
        .with("main.catala_en", "> Include: law.catala_en\n> Include: gone.catala_en\n");
    let mut editor = Editor::on(&project);
    editor.open(LAW);
    let shown = editor.shows(LAW, &["not_checked"]);
    holds(text(&shown[0]["relatedInformation"][0]["message"]), &["gone.catala_en"]);
    editor.has_lenses(LAW, &["not checked"]);
    project.write("gone.catala_en", "# Back\n");
    editor.shows(LAW, CONFLICT);
    editor.shows("main.catala_en", &[]);
}

#[test]
fn positions_count_utf_16_in_the_text_as_it_is() {
    let law = scope(
        "  input âgé content integer\n  output dû content decimal",
        "  #[doc = \"é😀𝒜\"] definition dû equals 100 / (âgé - 7)",
    );
    let (project, mut random) = (Project::new(), fastrand::Rng::with_seed(1));
    let mut editor = Editor::on(&project);
    editor.open_as(LAW, "catala_en", "");
    for round in 0..12 {
        let prose = ["Préambule 😀\n", "# É\n\n", "a\rb\n", "\u{2028}x\n"][random.usize(..4)];
        let mut typed = format!("{}{prose}{law}", ["", "\u{FEFF}"][random.usize(..2)]);
        if round % 2 == 1 {
            typed = typed.nfd().collect();
        }
        typed = typed.replace('\n', ["\n", "\r\n", "\r"][round % 3]);
        editor.edit(LAW, &typed);
        let range = editor.shows(LAW, &["division_by_zero"])[0]["range"].clone();
        let division = &typed[typed.rfind("/ ").unwrap() + 3..];
        assert_eq!(range, range_of(&typed, division.split(')').next().unwrap()), "{typed:?}");
        holds(&editor.hover(LAW, "100"), &["This rule"]);
    }
}

#[test]
fn a_closed_file_has_the_positions_that_an_editor_would_give_it() {
    let part = scope(
        "  input é content integer\n  output r content decimal",
        "  definition r equals é / (é - 7)",
    );
    let part: String = part.replace('\n', "\r\n").nfd().collect();
    let utf_16: Vec<u8> =
        format!("\u{FEFF}{part}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let project = Project::of("> Include: part.catala_en\n").with("part.catala_en", utf_16);
    let mut editor = Editor::on(&project);
    editor.open(LAW);
    assert_eq!(
        editor.shows("part.catala_en", &["division_by_zero"])[0]["range"],
        range_of(&part, "e\u{301} - 7")
    );
}

#[test]
fn the_language_id_decides_and_otherwise_the_extension() {
    let racket = "#lang racket\n(provide (contract-out [inverse (-> integer? number?)]))\n(define (inverse n) (/ 1 n))\n";
    let project = Project::new();
    let mut editor = Editor::on(&project);
    for (name, language) in [
        ("law.txt", "catala_en"),
        ("untitled:Untitled-1", "catala_en"),
        ("law.catala_en.md", "markdown"),
    ] {
        editor.open_as(name, language, TAX);
        editor.shows(name, CONFLICT);
    }
    for (name, language) in [("a.rkt", "scheme"), ("script", "racket")] {
        editor.open_as(name, language, racket);
        editor.has_lenses(name, &["broken"]);
        holds(text(&editor.shows(name, &["division_by_zero"])[0]["message"]), &["(inverse 0)"]);
    }
    editor.open_as("notes.txt", "plaintext", TAX);
    editor.shows("notes.txt", &[]);
    editor.open_as("git:/law.catala_en?HEAD", "catala_en", TAX);
    assert!(editor.lenses("git:/law.catala_en?HEAD").is_empty());
    assert!(project.files().is_empty());
}

#[test]
fn odd_paths_and_unescaped_uris_are_read() {
    let folder = "l'été 100% [x] #1 😀";
    let project =
        Project::new().with(&format!("{folder}/main.catala_en"), "> Include: a b.catala_en\n");
    let mut editor = Editor::on(&project);
    let name = format!("{folder}/a b.catala_en");
    editor.open_as(&name, "", TAX);
    editor.shows(&name, CONFLICT);
    let unescaped = format!("file://{}", project.path("é [1].catala_en").display());
    editor.open_as(&unescaped, "", TAX);
    editor.shows(&unescaped, CONFLICT);
}

#[cfg(unix)]
#[test]
fn a_linked_folder_keeps_the_editors_spelling() {
    let project = Project::new()
        .with("real/law.catala_en", "> Include: part.catala_en\n")
        .with("real/part.catala_en", TAX);
    std::os::unix::fs::symlink("real", project.path("link")).unwrap();
    let mut editor = Editor::with(&project.path("link"), |_| {});
    editor.open(LAW);
    editor.shows("part.catala_en", CONFLICT);
    let real = uri_of(&project.path("real/part.catala_en"));
    editor.open_as(&real, "", TAX);
    editor.shows(&real, CONFLICT);
    editor.shows("part.catala_en", &[]);
}

#[test]
fn a_client_that_states_nothing_is_served() {
    let project = Project::of("> Include: part.catala_en\n").with("part.catala_en", TAX);
    let mut editor = Editor::start(&project.path(""), json!({}), |_| {});
    editor.open("part.catala_en");
    holds(text(&editor.lenses("part.catala_en")[0]["command"]["title"]), &["broken"]);
    editor.shows("part.catala_en", CONFLICT);
    assert!(!editor.hover("part.catala_en", "15%").contains("```"));
    assert!(editor.action("part.catala_en", "15%", "Add")["edit"]["changes"].is_object());
    let page = editor.action("part.catala_en", "15%", "Open");
    editor.execute(&page).unwrap();
    holds(text(&editor.hears("window/showMessage")["message"]), &["Tax.html"]);
    assert!(editor.heard.iter().all(|(method, _)| !method.starts_with("workspace/")));
}

#[test]
fn opening_a_file_under_another_spelling_keeps_its_findings() {
    let project = Project::of("> Include: l'article.catala_en\n").with("l'article.catala_en", TAX);
    let (mut editor, part) = (Editor::on(&project), "l'article.catala_en");
    editor.open(LAW);
    editor.shows(part, CONFLICT);
    editor.open(part);
    editor.has_lenses(part, &["broken"]);
    editor.shows(part, CONFLICT);
    editor.close(part);
    editor.has_lenses(LAW, &[]);
    editor.shows(part, CONFLICT);
}
