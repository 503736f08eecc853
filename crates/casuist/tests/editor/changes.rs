//! Results follow edits, settings and the disk, and none outlives its text.

use serde_json::{Value as Json, json};

use crate::editor::{CONFLICT, Editor, LAW, cubes, holds, range_of, text};
use crate::laws::{TAX, sound_tax};
use crate::project::{Project, items};

#[test]
fn unsaved_text_is_checked_and_closing_clears_it() {
    let project = Project::of(&sound_tax());
    let mut editor = Editor::on(&project);
    editor.open(LAW);
    editor.shows(LAW, &[]);
    editor.edit(LAW, TAX);
    editor.shows(LAW, CONFLICT);
    let range = range_of(TAX, ">= $10,000");
    editor.change(LAW, &sound_tax(), json!([{ "range": range, "text": "> $10,000" }]));
    editor.has_lenses(LAW, &["proved"]);
    editor.shows(LAW, &[]);
    editor.edit(LAW, TAX);
    editor.shows(LAW, CONFLICT);
    editor.close(LAW);
    editor.shows(LAW, &[]);
    assert_eq!(project.read(LAW), sound_tax());
}

#[test]
fn no_result_is_published_for_another_version() {
    let (project, mut random) = (Project::of(TAX), fastrand::Rng::with_seed(2));
    let (mut editor, mut texts) = (Editor::on(&project), Vec::new());
    editor.open(LAW);
    texts.push(editor.open[LAW].clone());
    for round in 0..150 {
        let law = [TAX.to_owned(), sound_tax(), TAX.replace("consequence", "")][random.usize(..3)]
            .clone();
        editor.edit(LAW, &("\n".repeat(round) + &law));
        texts.push(editor.open[LAW].clone());
        std::thread::sleep(std::time::Duration::from_millis(random.u64(..20)));
    }
    editor.edit(LAW, TAX);
    texts.push(editor.open[LAW].clone());
    editor.shows(LAW, CONFLICT);
    for params in editor.published(LAW) {
        let (_, law) = texts.iter().find(|(version, _)| params["version"] == *version).unwrap();
        for it in items(&params["diagnostics"]) {
            match text(&it["code"]) {
                "conflict" => {
                    assert!(law.ends_with(TAX));
                    assert!(["10%", "15%"].iter().any(|rate| it["range"] == range_of(law, rate)));
                }
                _ => assert!(!law.contains("consequence"), "{it}"),
            }
        }
    }
}

#[test]
fn any_series_of_changes_ends_as_a_fresh_server_would() {
    let (start, rest) = TAX.split_at(TAX.find("## Article 3").unwrap());
    let files = [
        (
            LAW,
            [format!("{start}> Include: part.catala_en\n"), start.to_owned(), "```catala\n".into()],
        ),
        ("part.catala_en", [rest.to_owned(), rest.replace(">= $10", "> $10"), format!("\n{rest}")]),
        (
            "casuist.toml",
            [String::new(), "[entry.Tax]\nassume = ['children < 2']".into(), "[".into()],
        ),
    ];
    let settled = |editor: &mut Editor| -> Vec<Json> {
        for name in Vec::from_iter(editor.open.keys().cloned()) {
            editor.until("every verdict", |it| {
                (!json!(it.lenses(&name)).to_string().contains("checking")).then_some(())
            });
        }
        let last =
            |name| editor.published(name).last().map_or(json!([]), |it| it["diagnostics"].clone());
        files.iter().map(|(name, _)| last(name)).collect()
    };
    for seed in 0..8 {
        let (project, mut random) = (Project::new(), fastrand::Rng::with_seed(seed));
        files.iter().for_each(|(name, texts)| project.write(name, &texts[0]));
        let mut editor = Editor::on(&project);
        for _ in 0..25 {
            let (name, texts) = &files[random.usize(..3)];
            let typed = &texts[[0, 0, 1, 2][random.usize(..4)]];
            match (random.usize(..5), editor.open.contains_key(*name)) {
                (0, _) => project.write(name, typed),
                (1, true) => editor.close(name),
                (_, true) => editor.edit(name, typed),
                (_, false) => editor.open_as(name, "", typed),
            }
            std::thread::sleep(std::time::Duration::from_millis(random.u64(..15)));
        }
        let mut fresh = Editor::on(&project);
        editor.open.iter().for_each(|(name, (_, text))| fresh.open_as(name, "", text));
        editor.until(&format!("agreement, with seed {seed}"), |editor| {
            (settled(editor) == settled(&mut fresh)).then_some(())
        });
    }
}

#[test]
fn an_edit_cancels_an_endless_search() {
    let project = Project::of(&cubes("Cubes")).with("casuist.toml", "[defaults]\ntimeout = 100000");
    let mut editor = Editor::on(&project);
    editor.open(LAW);
    let page = editor.has_lenses(LAW, &["checking"])[0]["command"].clone();
    let page = editor.send("workspace/executeCommand", page);
    editor.edit(LAW, TAX);
    editor.shows(LAW, CONFLICT);
    assert_eq!(editor.response(page).unwrap_err().code, -32801);
}

#[test]
fn a_finding_is_withdrawn_before_its_new_search_ends() {
    let law = cubes("Cubes");
    let project = Project::of(&law.replace("x > 0", "x >= 0"));
    let mut editor = Editor::on(&project);
    editor.open(LAW);
    editor.shows(LAW, &["assertion"]);
    editor.edit(LAW, &law);
    editor.shows(LAW, &[]);
    editor.has_lenses(LAW, &["checking"]);
}

#[test]
fn a_request_can_be_cancelled() {
    let project = Project::of(&cubes("Cubes")).with("casuist.toml", "[defaults]\ntimeout = 100000");
    let mut editor = Editor::on(&project);
    editor.open(LAW);
    let page = editor.lenses(LAW)[0]["command"].clone();
    let id = editor.send("workspace/executeCommand", page);
    editor.notify("$/cancelRequest", json!({ "id": id }));
    assert_eq!(editor.response(id).unwrap_err().code, -32800);
}

#[test]
fn the_open_files_entries_come_first_and_the_edited_one_before_them() {
    let others = ["A", "B", "C"].map(cubes).concat();
    let project = Project::new()
        .with("main.catala_en", format!("{others}> Include: law.catala_en\n"))
        .with(LAW, TAX);
    let mut editor = Editor::on(&project);
    editor.open("main.catala_en");
    editor.open(LAW);
    let first_is_unchecked = |editor: &mut Editor, name| {
        // A hover on a scope's name waits for its first verdict.
        let id = editor.send("textDocument/hover", editor.at(name, "B:"));
        editor.notify("$/cancelRequest", json!({ "id": id }));
        assert_eq!(editor.response(id).unwrap_err().code, -32800);
    };
    editor.shows(LAW, CONFLICT);
    first_is_unchecked(&mut editor, "main.catala_en");
    editor.close(LAW);
    editor.edit("main.catala_en", &format!("{others}{}", sound_tax()));
    editor.edit("main.catala_en", &format!("{others}{TAX}"));
    editor.shows("main.catala_en", CONFLICT);
    first_is_unchecked(&mut editor, "main.catala_en");
}

#[test]
fn the_scope_at_the_cursor_comes_before_the_others_of_its_file() {
    let project = Project::of(&(["A", "B", "C"].map(cubes).concat() + TAX));
    let mut editor = Editor::on(&project);
    editor.open(LAW);
    editor.actions(LAW, "15%");
    editor.shows(LAW, CONFLICT);
    let id = editor.send("textDocument/hover", editor.at(LAW, "C:"));
    editor.notify("$/cancelRequest", json!({ "id": id }));
    assert_eq!(editor.response(id).unwrap_err().code, -32800, "`C` has been checked");
}

#[test]
fn an_endless_search_does_not_hold_up_the_next_entry() {
    let project =
        Project::of(&(cubes("Cubes") + TAX)).with("casuist.toml", "[defaults]\ntimeout = 100000");
    let mut editor = Editor::on(&project);
    editor.open(LAW);
    editor.shows(LAW, CONFLICT);
    holds(&editor.hover(LAW, "15%"), &["applies"]);
}

#[test]
fn the_project_file_applies_whether_it_is_saved_or_not() {
    let project = Project::of(TAX);
    let mut editor = Editor::on(&project);
    editor.open(LAW);
    editor.shows(LAW, CONFLICT);
    project.write("casuist.toml", "[entry.Tax]\nassume = ['income != $10,000']");
    editor.has_lenses(LAW, &["proved"]);
    editor.open_as(
        "casuist.toml",
        "toml",
        "[entry.Tax]\nassume = ['income != $10,000']\nensure = ['due < $5']",
    );
    let shown = editor.shows(LAW, &["assertion"]);
    holds(text(&shown[0]["message"]), &["due < $5"]);
    editor.edit("casuist.toml", "[defaults]\ntimeuot = 3");
    let shown = editor.shows("casuist.toml", &["not_checked"]);
    holds(text(&shown[0]["message"]), &["did you mean `timeout`?"]);
    std::fs::remove_file(project.path("casuist.toml")).unwrap();
    editor.close("casuist.toml");
    editor.shows(LAW, CONFLICT);
}

#[test]
fn a_changed_setting_applies_whether_it_is_sent_or_asked_for() {
    let project = Project::of(TAX);
    project.run("check --baseline other.json --update-baseline").exits(0);
    let mut editor = Editor::on(&project);
    editor.open(LAW);
    editor.shows(LAW, CONFLICT);
    let change = |editor: &Editor, settings: Json| {
        editor.notify("workspace/didChangeConfiguration", json!({ "settings": settings }))
    };
    change(&editor, json!({ "casuist": { "baseline": "other.json" } }));
    editor.has_lenses(LAW, &["accepted"]);
    editor.settings = json!({ "timeout": 0.3 });
    change(&editor, Json::Null);
    editor.has_lenses(LAW, &["broken"]);
    editor.edit(LAW, &cubes("Cubes"));
    editor.has_lenses(LAW, &["unknown"]);
    editor.shows(LAW, &["open"]);
    change(&editor, json!({ "timeout": "soon" }));
    holds(text(&editor.hears("window/showMessage")["message"]), &["casuist.timeout"]);
}

#[test]
fn files_that_change_on_disk_are_noticed() {
    let (start, rest) = TAX.split_at(TAX.find("## Article 3").unwrap());
    let project = Project::new().with("part.catala_en", rest);
    let mut editor = Editor::on(&project);
    editor.open("part.catala_en");
    editor.shows("part.catala_en", &["not_checked"]);
    project.write("new/law.catala_en", format!("{start}> Include: ../part.catala_en\n"));
    editor.shows("part.catala_en", &["conflict"]);
    project.write(
        "new/law.catala_en",
        format!("{}> Include: ../part.catala_en\n", start.replace("<= $10", "< $10")),
    );
    editor.has_lenses("part.catala_en", &["proved"]);
    std::fs::remove_dir_all(project.path("new")).unwrap();
    editor.shows("part.catala_en", &["not_checked"]);
}

#[test]
fn a_module_that_is_edited_is_checked_in_its_open_users() {
    let module =
        "> Module Rates\n```catala-metadata\ndeclaration parts content integer equals 2\n```\n";
    let law =
        crate::laws::scope("  output r content decimal", "  definition r equals 1 / Rates.parts");
    let project = Project::of(&format!("> Using Rates\n{law}"));
    let mut editor = Editor::on(&project);
    editor.open(LAW);
    editor.has_lenses(LAW, &["not checked"]);
    project.write("rates.catala_en", module);
    editor.has_lenses(LAW, &["proved"]);
    editor.open_as("rates.catala_en", "", &module.replace('2', "0"));
    editor.shows(LAW, &["division_by_zero"]);
    editor.close("rates.catala_en");
    editor.has_lenses(LAW, &["proved"]);
}

#[test]
fn opening_saving_and_closing_a_file_as_it_is_checks_nothing_again() {
    let project = Project::of("> Include: part.catala_en\n").with("part.catala_en", TAX);
    let mut editor = Editor::on(&project);
    editor.open("part.catala_en");
    let before = editor.has_lenses("part.catala_en", &["broken"]);
    editor.open(LAW);
    project.write("part.catala_en", TAX);
    editor.notify(
        "textDocument/didSave",
        json!({ "textDocument": { "uri": editor.uri("part.catala_en") } }),
    );
    editor.close(LAW);
    // A lens's command names the load that it comes from.
    assert_eq!(editor.lenses("part.catala_en"), before);
}
