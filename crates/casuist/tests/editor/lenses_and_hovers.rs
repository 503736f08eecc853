//! Verdicts on scopes, and for whom a rule applies.

use crate::editor::{Editor, LAW, holds, range_of, text};
use crate::laws::{TAX, scope, sound_tax};
use crate::project::Project;

#[test]
fn a_lens_gives_the_verdict_and_its_conditions() {
    let project = Project::of(&sound_tax());
    let mut editor = Editor::on(&project);
    editor.open(LAW);
    let lens = &editor.has_lenses(LAW, &["proved: no input that meets the preconditions"])[0];
    assert_eq!(lens["range"]["start"], range_of(TAX, "Tax:")["start"]);
    holds(text(&lens["command"]["title"]), &["1 precondition: ", "income >= $0"]);
    holds(&editor.hover(LAW, "Tax:"), &["proved", "preconditions:", " law.catala_en:13"]);
    editor.edit(LAW, TAX);
    editor.has_lenses(LAW, &["broken: Tax fails in 1 way"]);
    editor.hears("workspace/codeLens/refresh");
}

#[test]
fn a_hover_says_for_whom_a_rule_applies_as_reach_does() {
    let law = sound_tax();
    let project = Project::of(&law);
    let mut editor = Editor::on(&project);
    editor.open(LAW);
    let reached = project.run("reach 'law.catala_en:Article 3' --format json").exits(0).json();
    let when = text(&reached["cases"][0]["when"]);
    for needle in ["children >= 2", "15%"] {
        let parts =
            ["This rule applies exactly when", when, "For example", "children = ", "income >= $0"];
        holds(&editor.hover(LAW, needle), &parts);
    }
    for needle in ["Tax Act", "input income", "## Article 3"] {
        assert_eq!(editor.hover(LAW, needle), "");
    }
    editor.edit(LAW, &law.replace("children >= 2", "income < $5"));
    holds(
        &editor.hover(LAW, "15%"),
        &["No input that meets the preconditions makes this rule apply"],
    );
}

#[test]
fn a_hover_does_not_take_one_rule_for_another_on_its_line() {
    let rules = "  definition r under condition n > n consequence equals 1 \
                 definition r under condition n = n consequence equals 2";
    let project =
        Project::of(&scope("  input n content integer\n  output r content integer", rules));
    let mut editor = Editor::on(&project);
    editor.open(LAW);
    holds(&editor.hover(LAW, "n > n"), &["Some rule on this line"]);
    editor.edit(LAW, &project.read(LAW).replace("n > n consequence", "n > n\n consequence"));
    holds(&editor.hover(LAW, "n > n"), &["No input makes this rule apply"]);
}
