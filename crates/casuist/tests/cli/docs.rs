//! The manual's commands work, and print what it shows.
//!
//! In a `console` block, `$ ` starts a command and the lines after it are its output, where `…`
//! stands for any text. In an `sh` block, every `casuist` command must give an answer.

use std::path::{Path, PathBuf};
use std::process::Command;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

use crate::project::{BINARY, Project, Ran, install_solver, repository};

fn pages() -> Vec<PathBuf> {
    let files = std::fs::read_dir(repository().join("docs")).unwrap().map(|it| it.unwrap().path());
    let pages = files.filter(|path| path.extension().is_some_and(|it| it == "md"));
    pages.chain([repository().join("README.md")]).collect()
}

/// The language and the text of each fenced block.
fn blocks(page: &str) -> Vec<(String, String)> {
    let (mut events, mut blocks) = (Parser::new(page), Vec::new());
    while let Some(event) = events.next() {
        if let Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language))) = event {
            let text = events.by_ref().map_while(|event| match event {
                Event::Text(text) => Some(text.into_string()),
                _ => None,
            });
            blocks.push((language.into_string(), text.collect::<String>().replace("\\\n", "")));
        }
    }
    blocks
}

fn shell(project: &Project, line: &str) -> Ran {
    let folder = Path::new(BINARY).parent().unwrap().display();
    let path = format!("{folder}:{}", std::env::var("PATH").unwrap());
    let mut command = Command::new("sh");
    command.args(["-c", &format!("exec 2>&1; {line}")]).current_dir(project.path(""));
    Ran::of(command.env("PATH", path).env("NO_COLOR", "1"))
}

fn fits(pattern: &str, text: &str) -> bool {
    let Some((before, after)) = pattern.split_once('…') else { return pattern == text };
    text.strip_prefix(before).is_some_and(|rest| {
        (0..=rest.len()).filter_map(|at| rest.get(at..)).any(|rest| fits(after, rest))
    })
}

#[test]
fn every_command_gives_what_is_shown() {
    install_solver();
    let mut compared = 0;
    for page in pages() {
        let project = Project::with_examples();
        for (language, text) in blocks(&std::fs::read_to_string(&page).unwrap()) {
            for step in format!("\n{text}").split("\n$ ").skip(1).filter(|_| language == "console")
            {
                let (line, shown) = step.split_once('\n').unwrap_or((step, ""));
                let printed = shell(&project, line).stdout;
                assert!(fits(shown.trim(), printed.trim()), "{page:?}: {line}\n{printed}");
                compared += 1;
            }
            for line in text.lines().filter(|line| language == "sh" && line.starts_with("casuist "))
            {
                let ran = shell(&project, line);
                assert!(matches!(ran.code, Some(0 | 1)), "{page:?}: {line}\n{}", ran.stdout);
            }
        }
    }
    assert!(compared > 10);
}

#[test]
fn every_link_leads_to_a_file() {
    for page in pages() {
        for event in Parser::new(&std::fs::read_to_string(&page).unwrap()) {
            if let Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) = event {
                let file = dest_url.split('#').next().unwrap();
                let is_there = file.is_empty() || page.with_file_name(file).exists();
                assert!(is_there || file.starts_with("https:"), "{page:?}: {dest_url}");
            }
        }
    }
}
