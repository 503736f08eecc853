//! What an editor needs of a workspace: unsaved text, partial loads, reuse and cancelling.

use std::sync::Arc;

use casuist_report::check::data::Standing;
use casuist_workspace::{Cancel, Check, Files, Options, Workspace};

use crate::laws::{TAX, sound_tax};
use crate::project::{Project, install_solver};

fn workspace(files: &Arc<Files>) -> Workspace {
    install_solver();
    let options = Options { solver: std::env::var("CASUIST_SOLVER").ok(), ..Options::default() };
    Workspace::new(options, files.clone(), Arc::new(|_| {})).unwrap()
}

#[test]
fn unsaved_text_takes_the_place_of_an_included_file() {
    let project = Project::of("> Include: part.catala_en\n").with("part.catala_en", TAX);
    let (files, part) = (Arc::default(), project.path("part.catala_en"));
    let workspace = workspace(&files);
    let check = || workspace.check(&project.path("law.catala_en"), &Check::default()).unwrap();
    assert_eq!(check().checked[0].standing(), Standing::Broken);
    files.set_overlay(&part, &sound_tax());
    assert_eq!(check().checked[0].standing(), Standing::Proved);
    files.remove_overlay(&part);
    assert_eq!(check().checked[0].standing(), Standing::Broken);
}

#[test]
fn a_program_is_kept_until_a_file_or_setting_changes() {
    let (project, files) = (Project::of(TAX).with("casuist.toml", ""), Arc::default());
    let workspace = workspace(&files);
    let program = || {
        let report = workspace.check(&project.path("law.catala_en"), &Check::default()).unwrap();
        report.checked[0].entry.program.clone()
    };
    let first = program();
    assert!(Arc::ptr_eq(&first, &program()));
    files.set_overlay(&project.path("casuist.toml"), "[entry.Tax]\nassume = ['children < 2']");
    assert_eq!(program().assumptions.len(), first.assumptions.len() + 1);
}

#[test]
fn a_file_that_does_not_load_gives_its_entries_and_the_columns_of_its_errors() {
    let (project, files) = (Project::new(), Arc::<Files>::default());
    let path = project.path("unsaved.catala_en");
    let law = "```catala\ndeclaration scope Tax:\n  output dû content integer\nscope Tax:\n  definition dû equals true\n```\n";
    files.set_overlay(&path, law);
    let rejection = workspace(&files).load(&path).err().unwrap();
    let at = &rejection.errors[0].labels[0].0;
    assert_eq!((at.line(), at.column(), at.end_column()), (5, 24, 28));
    assert_eq!(rejection.entries.iter().map(|it| &it.name).collect::<Vec<_>>(), ["Tax"]);
}

#[test]
fn a_cancelled_question_claims_nothing_and_the_next_is_answered() {
    let project = Project::of(&sound_tax());
    let (mut workspace, cancel) = (workspace(&Arc::default()), Cancel::default());
    cancel.cancel();
    for (cancel, standing) in [(cancel, Standing::Unknown), (Cancel::default(), Standing::Proved)] {
        workspace.set_cancel(cancel);
        let report = workspace.check(&project.path("law.catala_en"), &Check::default()).unwrap();
        assert_eq!(report.checked[0].standing(), standing);
    }
}
