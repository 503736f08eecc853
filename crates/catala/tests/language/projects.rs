//! Includes, modules and `clerk.toml`.

use crate::checker::*;

fn using_rates() -> Project {
    Project::new("src/law.catala_en", giving("> Using Rates", "Rates.n"))
}

const NOT_FOUND: &str = "src/law.catala_en:1: cannot find the module `Rates`…";

#[test]
fn an_include_is_relative_to_its_includer() {
    Project::new("law.catala_en", giving("> Include: a/one.catala_en\n> Include: act.pdf", "n"))
        .with("a/one.catala_en", "> Include: ../b/deux.catala_fr.md\n")
        .with("b/deux.catala_fr.md", fenced("déclaration n contenu entier égal à 2"))
        .gives("2");
}

#[test]
fn a_bad_include_is_reported_where_it_is_asked_for() {
    let including = || Project::new("law.catala_en", giving("> Include: part.catala_en", "1"));
    including().gives("law.catala_en:1: cannot read `part.catala_en`…");
    including()
        .with("part.catala_en", module("Part", 1))
        .gives("law.catala_en:1: `Part` is a module…");
    including()
        .with("part.catala_en", "> Include: law.catala_en")
        .gives("part.catala_en:1: …itself");
}

#[test]
fn a_module_is_found_beside_its_user_whatever_its_case_and_language() {
    using_rates().with("src/rates.catala_en", module("Rates", 1)).gives("1");
    using_rates().with("src/RATES.catala_en.md", module("Rates", 1)).gives("1");
    let french = "> Module Rates\n```catala-metadata\ndéclaration n contenu entier égal à 2\n```";
    using_rates().with("src/rates.catala_fr", french).gives("2");
    using_rates().with("rates.catala_en", module("Rates", 1)).gives(NOT_FOUND);
}

#[test]
fn a_module_may_have_an_alias_and_private_parts() {
    let rates = module("Rates", 1) + &fenced("declaration hidden content integer equals 2");
    let using = |expression| {
        Project::new("law.catala_en", giving("> Using Rates as R", expression))
            .with("rates.catala_en", &rates)
    };
    using("R.n").gives("1");
    using("R.hidden").gives("law.catala_en:4: …`hidden`…");
    using("Rates.n").gives("law.catala_en:4: unknown …`Rates`…");
}

#[test]
fn a_module_s_namesake_type_needs_no_qualifier() {
    let rates = "> Module Rates\n```catala-metadata\ndeclaration structure Rates: data low content integer\n```";
    Project::new("law.catala_en", giving("> Using Rates", "Rates { -- low: 4 }.low"))
        .with("rates.catala_en", rates)
        .gives("4");
}

#[test]
fn a_module_s_file_must_be_its_own() {
    using_rates()
        .with("src/rates.catala_en", "")
        .gives("src/law.catala_en:1: …declares no module…");
    using_rates()
        .with("src/rates.catala_en", module("Other", 1))
        .gives("src/rates.catala_en:1: the module `Other` is in…");
    using_rates()
        .with("src/rates.catala_en", "> Module Rates\n> Using Rates")
        .gives("src/rates.catala_en:2: …itself");
}

#[test]
fn clerk_toml_of_1_2_lists_the_folders() {
    let clerk =
        "[project]\ninclude_dirs = [\"lib\"]\n[[target]]\nname = \"law\"\nmodules = [\"Rates\"]\n";
    let project = || {
        using_rates().with("clerk.toml", clerk).with("other/rates.catala_en", module("Rates", 2))
    };
    project().gives(NOT_FOUND);
    project()
        .with("lib/rates.catala_en", module("Rates", 1))
        .with("lib/old/rates.catala_en", module("Rates", 3))
        .gives("1");
    let windows = format!("\u{FEFF}{}", clerk.replace('\n', "\r\n"));
    project()
        .with("clerk.toml", windows)
        .with("lib/rates.catala_en", module("Rates", 1))
        .gives("1");
}

#[test]
fn clerk_toml_of_1_3_searches_below_the_root() {
    let clerk =
        "[project]\nname = \"law\"\nexclude_dirs = [\"old\"]\n[[target]]\ndependencies = [\"x\"]\n";
    let project = || {
        let copies = ["old", "_build", "_targets"].iter();
        copies.fold(using_rates().with("clerk.toml", clerk), |project, folder| {
            project.with(&format!("{folder}/a/rates.catala_en"), module("Rates", 2))
        })
    };
    project().gives(NOT_FOUND);
    let found = project().with("a/b/rates.catala_en", module("Rates", 1));
    found.gives("1");
    found
        .with("c/rates.catala_en", module("Rates", 3))
        .gives("src/law.catala_en:1: `Rates` may be `a/b/…` or `c/…`");
}

#[test]
fn a_broken_clerk_toml_is_located() {
    using_rates().with("clerk.toml", "[project]\ninclude_dirs = lib\n").gives("clerk.toml:2: …");
}

#[test]
fn further_folders_can_be_given() {
    let mut project = using_rates().with("elsewhere/rates.catala_en", module("Rates", 1));
    project.options.include_dirs.push(project.path("elsewhere"));
    project.gives("1");
}

#[test]
fn an_included_file_may_have_any_name() {
    Project::new("law.catala_en", giving("> Include: n.txt", "n"))
        .with("n.txt", fenced("declaration n content integer equals 4"))
        .gives("4");
}

#[test]
fn an_included_file_spells_optionals_in_its_own_dialect() {
    let body = "match (Present content 4) with pattern -- Present content n: n -- Absent: 0";
    Project::new("loi.catala_fr", "> Inclusion: law.catala_en\n")
        .with("law.catala_en", giving("", body))
        .gives("4");
}

#[test]
fn a_test_may_have_the_name_of_its_module() {
    for main in ["tests/Tax.catala_en", "tests/other.catala_en"] {
        Project::new(main, giving("> Using Tax", "Tax.n"))
            .with("tests/Tax.catala_en", giving("> Using Tax", "Tax.n"))
            .with("src/Tax.catala_en", module("Tax", 3))
            .with("clerk.toml", "[project]\ninclude_dirs = [\"src\"]")
            .gives("3");
    }
}

#[test]
fn a_scope_may_have_the_name_of_its_module() {
    let rebate =
        "> Module Rebate\n```catala-metadata\ndeclaration scope Rebate: output due content money
                  scope Rebate: definition due equals $5\n```";
    let user = scope_text("output r content Rebate", "definition r equals output of Rebate.Rebate");
    Project::new("law.catala_en", format!("> Using Rebate\n{}", fenced(&user)))
        .with("rebate.catala_en", rebate)
        .gives("Rebate.Rebate { -- due: $5.00 }");
}
