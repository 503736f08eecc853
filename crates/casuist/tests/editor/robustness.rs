//! Nothing that a project, a solver or a client does stops the server.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use casuist_lsp::Ending;
use serde_json::{Value as Json, json};

use crate::editor::{CONFLICT, Editor, LAW, cubes, holds, range_of, text};
use crate::laws::{TAX, scope};
use crate::project::Project;

#[test]
fn a_text_that_does_not_load_has_its_error_and_no_verdict() {
    let project = Project::of(TAX);
    let mut editor = Editor::on(&project);
    editor.open(LAW);
    editor.shows(LAW, CONFLICT);
    let broken = TAX.replace("15%", "quinze");
    editor.edit(LAW, &broken);
    assert_eq!(editor.shows(LAW, &["not_checked"])[0]["range"], range_of(&broken, "quinze"));
    editor.has_lenses(LAW, &["not checked"]);
    assert_eq!(editor.hover(LAW, "10%"), "");
    for (length, _) in TAX.char_indices().step_by(7) {
        editor.edit(LAW, &TAX[..length]);
        editor.lenses(LAW);
    }
    editor.edit(LAW, "> Include: law.catala_en\n");
    holds(text(&editor.shows(LAW, &["not_checked"])[0]["message"]), &["itself"]);
    editor.edit(LAW, TAX);
    editor.shows(LAW, CONFLICT);
    assert!(
        editor.heard.iter().all(|(_, params)| !params.to_string().contains("a bug in Casuist"))
    );
}

#[test]
fn a_solver_that_crashes_leaves_places_open() {
    let project = Project::of(&cubes("Cubes")).with("solver.sh", "kill -9 $$");
    let solver = format!("sh '{}'", project.path("solver.sh").display());
    let mut editor = Editor::with(&project.path(""), |setup| setup.options.solver = Some(solver));
    editor.open(LAW);
    editor.has_lenses(LAW, &["unknown"]);
    holds(text(&editor.shows(LAW, &["open"])[0]["message"]), &["solver"]);
    editor.edit(LAW, &scope("  output r content decimal", "  definition r equals 1 / 0"));
    editor.shows(LAW, &["division_by_zero"]);
}

#[test]
fn a_missing_solver_is_named() {
    let project = Project::of(TAX);
    let mut editor = Editor::with(&project.path(""), |setup| {
        setup.options.solver = Some("no-such-solver".into())
    });
    editor.open(LAW);
    holds(text(&editor.shows(LAW, &["not_checked"])[0]["message"]), &["no-such-solver"]);
}

#[test]
fn a_search_is_stopped_when_memory_is_short() {
    let (project, is_short) = (Project::of(&cubes("Cubes")), Arc::new(AtomicBool::new(true)));
    let gauge = is_short.clone();
    let mut editor = Editor::with(&project.path(""), |setup| {
        setup.is_short_of_memory = Box::new(move || gauge.load(Relaxed))
    });
    editor.open(LAW);
    editor.has_lenses(LAW, &["not checked: the search ran out of memory"]);
    is_short.store(false, Relaxed);
    editor.edit(LAW, TAX);
    editor.shows(LAW, CONFLICT);
}

#[test]
fn a_projects_commands_run_only_by_a_flag() {
    let module = "> Module Rates external\n```catala-metadata\ndeclaration rate content integer depends on n content integer\n```\n";
    let law = scope("  output r content decimal", "  definition r equals 1 / (Rates.rate of 1)");
    let project = Project::of(&format!("> Using Rates\n{law}"))
        .with("rates.catala_en", module)
        .with("rates.sh", r#"touch ran; while read -r call; do echo '{"result": "0"}'; done"#)
        .with("casuist.toml", "[external.Rates]\ncommand = ['sh', 'rates.sh']");
    let settings = json!({ "allowCommands": true, "solver": "sh rates.sh" });
    let mut editor =
        Editor::start(&project.path(""), json!({ "initializationOptions": settings }), |_| {});
    editor
        .notify("workspace/didChangeConfiguration", json!({ "settings": { "casuist": settings } }));
    editor.open(LAW);
    editor.has_lenses(LAW, &["unknown"]);
    editor.hover(LAW, "1 / ");
    assert!(!project.path("ran").exists());
    let mut editor =
        Editor::with(&project.path(""), |setup| setup.options.loading.allow_commands = true);
    editor.open(LAW);
    editor.has_lenses(LAW, &["broken"]);
    assert!(project.path("ran").exists());
}

#[test]
fn nothing_outside_the_project_is_read() {
    let project = Project::new()
        .with("secret.catala_en", "> the secret\n")
        .with("in/law.catala_en", "> Include: ../secret.catala_en\n");
    let mut editor = Editor::with(&project.path("in"), |_| {});
    editor.open(LAW);
    holds(text(&editor.shows(LAW, &["not_checked"])[0]["message"]), &["outside the project"]);
}

#[test]
fn a_pipe_is_not_waited_on() {
    let project = Project::of("> Include: pipe.catala_en\n");
    let pipes = ["pipe.catala_en", "known.json"].map(|name| project.path(name));
    assert!(std::process::Command::new("mkfifo").args(pipes).status().unwrap().success());
    let mut editor = Editor::on(&project);
    editor.open(LAW);
    for shown in editor.shows(LAW, &["not_checked", "warning"]) {
        holds(text(&shown["message"]), &["not a regular file"]);
    }
}

#[test]
fn bad_messages_are_refused_one_by_one() {
    let project = Project::of(TAX);
    let mut editor = Editor::on(&project);
    editor.notify("textDocument/didOpen", json!({ "textDocument": 3 }));
    editor.notify("$/cancelRequest", json!({ "id": "none" }));
    editor.edit("never-opened.catala_en", TAX);
    editor.close("never-opened.catala_en");
    std::fs::create_dir(project.path("folder.catala_en")).unwrap();
    editor.open_as("folder.catala_en", "", "");
    editor.open_as("file:///", "catala_en", "");
    editor.open(LAW);
    editor.open(LAW);
    let nowhere = json!({ "line": 9999, "character": 9999 });
    let hover = json!({ "textDocument": { "uri": editor.uri(LAW) }, "position": nowhere });
    assert_eq!(editor.ask("textDocument/hover", hover).unwrap(), Json::Null);
    let command = |name, argument| json!({ "command": name, "arguments": [argument] });
    for (method, params, code) in [
        ("textDocument/rename", json!({}), -32601),
        ("textDocument/hover", json!({}), -32602),
        ("textDocument/codeAction", json!([]), -32602),
        ("workspace/executeCommand", command("casuist.accept", json!(7)), -32602),
        (
            "workspace/executeCommand",
            command("casuist.openPage", json!({ "program": 1, "entry": 99 })),
            -32803,
        ),
    ] {
        assert_eq!(editor.ask(method, params).unwrap_err().code, code, "{method}");
    }
    editor.shows(LAW, CONFLICT);
    editor.ask("shutdown", Json::Null).unwrap();
    assert_eq!(editor.ask("textDocument/hover", json!({})).unwrap_err().code, -32600);
    assert_eq!(editor.exit(), Ending::AfterShutdown);
}
