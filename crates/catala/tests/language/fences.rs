//! Law is never skipped in silence.

use crate::checker::*;

const RULE: &str = "scope S: definition x equals 2";

/// The text starts on line 6, after a law that gives 1.
#[track_caller]
fn after_a_law(text: &str, expected: &str) {
    Project::new("law.catala_en", giving("", "1") + text).gives(expected);
}

#[test]
fn a_fence_that_is_nearly_right_is_an_error() {
    let openings = [
        "```Catala",
        "```CATALA",
        "```catala_en",
        "```catala-en",
        "``` catala",
        "```catala metadata",
        "```catala_metadata",
        "```catala-metdata",
        "```catla",
        "```{.catala}",
        "```catala scope S:",
        "``catala",
        "`catala",
        "````catala",
        "~~~catala",
        "'''catala",
        "- ```catala",
        "\u{200B}```catala",
    ];
    for opening in openings {
        let expected = "law.catala_en:6: this is nearly a fence…read as prose…";
        after_a_law(&format!("{opening}\n{RULE}\n```\n"), expected);
    }
}

#[test]
fn an_indented_fence_opens_code_as_in_catala() {
    after_a_law(&format!("  ```catala\n{RULE}\n  ```\n"), "conflict");
}

#[test]
fn a_block_of_prose_hides_no_code() {
    let hides = "law.catala_en:6: this block of prose is still open where code starts…";
    after_a_law(&format!("```text\nprose\n{}", fenced(RULE)), hides);
    after_a_law(&format!("```\n{}", fenced(RULE)), hides);
    after_a_law("```text\n> Include: more.catala_en\n", "law.catala_en:6: …prose is never closed…");
    after_a_law(&format!("{RULE}\n```\n"), "law.catala_en:7: …prose is never closed…");
    after_a_law(&format!("```\n# Two\n{RULE}\n```\n"), "law.catala_en:6: …has no tag…");
}

#[test]
fn a_directive_that_is_nearly_right_is_an_error() {
    let lines = [
        " > Include: more.catala_en",
        "\t>Include: more.catala_en",
        "  > include more.catala_en",
        "  > Inclusion: more.catala_en",
        "Include: more.catala_en",
        "&gt; Include: more.catala_en",
        " > Using Rates as R",
        " > Module Law",
    ];
    for line in lines {
        after_a_law(line, "law.catala_en:6: this is nearly a directive…");
    }
    for line in ["> include: more.catala_en", "> Include more.catala_en", "> Usage de Rates"] {
        after_a_law(line, "law.catala_en:6: …must be a directive…");
    }
    after_a_law("> Include: more.catala_en @ p.3", "law.catala_en:6: only a PDF file…");
}

#[test]
fn prose_may_speak_of_code() {
    let prose = [
        &format!("```text\n{RULE}\n```"),
        "```\nscope of this section\n```",
        "```catala-test-cli\n$ catala test-scope S\n│ 3 │ ```catala\n```",
        "``catala`` is a language, and a block opens with ```catala",
        "'Catala' is its name",
        "\"Catala\"",
        "~~~\nan aside\n~~~",
        "  > Using the table below, find the rate.",
        "  > Module 3",
        "\\> Include: more.catala_en",
        "Include: wages, tips and pensions",
    ];
    for text in prose {
        after_a_law(text, "1");
    }
}
