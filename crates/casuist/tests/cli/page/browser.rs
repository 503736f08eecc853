//! Headless Chromium: `CASUIST_TEST_BROWSER`, or `chromium` if it is installed.

use std::path::PathBuf;
use std::process::Command;

use serde_json::{Value as Json, json};

use crate::project::{Project, Ran};

const FLAGS: [&str; 10] = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--allow-file-access-from-files",
    "--hide-scrollbars",
    "--dump-dom",
];

/// The page on a desk, on a phone, and within the margins of an A4 sheet.
const FRAMES: &str = "<!DOCTYPE html><title></title>
  <iframe name=desk width=1280 height=700 src=page.html></iframe>
  <iframe name=phone width=390 height=700 src=page.html></iframe>
  <iframe name=paper width=673 height=700 src=page.html></iframe>
  <script>onload = () => {
    const answer = (name) => { try { return frames[name].probe(name) } catch (e) { return `${e}` } };
    document.title = encodeURIComponent(JSON.stringify(['desk', 'phone', 'paper'].map(answer)));
  }</script>";

/// Defines `probe`, which gives what `SCRIPT` returns, and the faults of layout that any page may have.
const PROBE: &str = include_str!("probe.js");

fn browser() -> Option<PathBuf> {
    let named = std::env::var_os("CASUIST_TEST_BROWSER").map(PathBuf::from);
    named.or_else(|| which::which("chromium").ok())
}

/// Chromium does not start as root with its sandbox on.
fn is_root(project: &Project) -> bool {
    #[cfg(unix)]
    return std::os::unix::fs::MetadataExt::uid(&project.path("").metadata().unwrap()) == 0;
    #[cfg(not(unix))]
    false
}

/// Writes the page of a command, with a script after it. None if there is no browser to open it.
#[track_caller]
fn prepare(project: &Project, line: &str, script: &str) -> Option<Command> {
    let ran = project.run(&format!("{line} --format html"));
    assert!(ran.stdout.starts_with("<!DOCTYPE html>"), "{}{}", ran.stdout, ran.stderr);
    project.write("page.html", format!("{}<script>{script}</script>", ran.stdout));
    let Some(browser) = browser() else {
        eprintln!("the page was not opened, since there is no `chromium`");
        return None;
    };
    let mut command = Command::new(browser);
    command.args(FLAGS).args(is_root(project).then_some("--no-sandbox"));
    command.arg(format!("--user-data-dir={}", project.path(".profile").display()));
    Some(command)
}

/// Compares what the body of a JavaScript function returns, at both widths and in print.
#[track_caller]
pub fn assert_shows(project: &Project, line: &str, script: &str, expected: Json) {
    let Some(mut command) = prepare(project, line, &PROBE.replace("SCRIPT;", script)) else {
        return;
    };
    project.write("frames.html", FRAMES);
    let dom = Ran::of(command.arg(project.path("frames.html"))).exits(0).stdout;
    let title = dom.split(['<', '>']).skip_while(|part| *part != "title").nth(1).unwrap();
    let answers: Json =
        percent_encoding::percent_decode_str(title).decode_utf8_lossy().parse().unwrap();
    for (index, medium) in ["desk", "phone", "paper"].into_iter().enumerate() {
        let (answer, expected) = (&answers[index], json!({"shows": expected, "faults": []}));
        assert!(*answer == expected, "on {medium}:\n{answer}\nis not\n{expected}");
    }
}

/// How many sheets the page takes when it is really printed.
#[track_caller]
pub fn sheets(project: &Project, line: &str) -> Option<usize> {
    let (mut command, pdf) = (prepare(project, line, "")?, project.path("page.pdf"));
    command.arg(format!("--print-to-pdf={}", pdf.display())).arg(project.path("page.html"));
    Ran::of(&mut command).exits(0);
    Some(String::from_utf8_lossy(&std::fs::read(pdf).unwrap()).matches("/Type /Page\n").count())
}
