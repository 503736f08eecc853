//! The executable, on standard input and output.

use std::io::{BufReader, Write};
use std::process::{Command, Stdio};

use lsp_server::Message;
use serde_json::json;

use crate::editor::{LAW, holds, range_of, uri_of};
use crate::laws::TAX;
use crate::project::{BINARY, Project, Ran, install_solver, repository};

#[test]
fn the_exit_code_says_whether_the_client_shut_it_down() {
    let framed = |body: &str| format!("Content-Length: {}\r\n\r\n{body}", body.len());
    let start = framed(r#"{"id":1,"method":"initialize","params":{}}"#);
    let [shutdown, exit] = [r#"{"id":2,"method":"shutdown"}"#, r#"{"method":"exit"}"#].map(framed);
    let project = Project::new();
    let run = |input: &[&str]| project.run_with_stdin("lsp --stdio", &input.concat());
    run(&[&start, &shutdown, &exit]).exits(0).prints(&["hoverProvider", r#""id":2"#]);
    run(&[&start, &exit]).exits(1);
    run(&[&start]).exits(1);
    run(&["hello\n"]).exits(2).tells(&["protocol"]);
}

#[test]
fn a_text_that_is_not_unicode_is_checked_all_the_same() {
    install_solver();
    let project = Project::new();
    let mut server = project.command("lsp").stdin(Stdio::piped()).spawn().unwrap();
    let (uri, law) = (
        uri_of(&project.path(LAW)),
        TAX.replace("consequence equals 10%", "consequence equals #[doc = \"@\"] 10%"),
    );
    let item = json!({ "uri": uri, "languageId": "", "version": 1, "text": law });
    let open =
        json!({ "method": "textDocument/didOpen", "params": { "textDocument": item } }).to_string();
    let (before, after) = open.split_once('@').unwrap();
    // Two halves of nothing, a whole pair, an escaped backslash before a `u`, and a stray byte.
    let odd = [before.as_bytes(), br"\udc00\ud83d\ud83d\ude00\\\\ud83d", b"\xe9", after.as_bytes()]
        .concat();
    let mut input = server.stdin.take().unwrap();
    for body in [br#"{"id":1,"method":"initialize","params":{}}"#, &odd[..]] {
        write!(input, "Content-Length: {}\r\n\r\n", body.len()).unwrap();
        input.write_all(body).unwrap();
    }
    let mut output = BufReader::new(server.stdout.take().unwrap());
    let mut messages = std::iter::from_fn(|| Message::read(&mut output).unwrap());
    let shown = messages.find_map(|it| json!(it)["params"]["diagnostics"].get(0).cloned()).unwrap();
    drop(input);
    server.wait().unwrap();
    let seen = law.replace('@', r"??😀\\ud83d?");
    assert_eq!(
        (&shown["code"], &shown["range"]["end"]),
        (&json!("conflict"), &range_of(&seen, "10%")["end"])
    );
}

/// Skipped where there is no Neovim, unless `CASUIST_TEST_NEOVIM` names one.
#[test]
fn neovim_works_with_the_lines_of_the_manual() {
    let named = std::env::var_os("CASUIST_TEST_NEOVIM").map(Into::into);
    let Some(neovim) = named.or_else(|| which::which("nvim").ok()) else { return };
    install_solver();
    let manual = std::fs::read_to_string(repository().join("docs/editors.md")).unwrap();
    let lines = manual.split("```lua\n").nth(1).unwrap().split("```").next().unwrap();
    let project = Project::of(&TAX.replace("children", "bébés"))
        .with("init.lua", lines)
        .with("drive.lua", include_str!("drive.lua"));
    let folder = std::path::Path::new(BINARY).parent().unwrap().display();
    let mut command = Command::new(neovim);
    command
        .args(["--headless", "-n", "-i", "NONE", "-u", "init.lua", LAW, "-c", "luafile drive.lua"])
        .current_dir(project.path(""))
        .env("PATH", format!("{folder}:{}", std::env::var("PATH").unwrap()))
        .stdin(Stdio::null());
    Ran::of(&mut command).exits(0);
    let parts = [
        "conflict at `10%`",
        "conflict at `15%`",
        "when: income = $10,000.00 and bébés >= 2",
        "lens: broken",
        "hover: This rule applies",
        "with a test: 2 lenses",
        "mended: 0 diagnostics, proved",
    ];
    holds(&project.read("seen.txt"), &parts);
}
