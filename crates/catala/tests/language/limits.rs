//! Within each limit a program works, and past it there is an error and no crash.

use crate::checker::*;

#[test]
fn expressions_nest_up_to_2000_deep() {
    let shapes =
        [("(", ")"), ("1 * ", ""), ("if false then 0 else ", ""), ("let a equals 1 in ", "")];
    for (before, after) in shapes {
        let nested = |depth| format!("{}1{}", before.repeat(depth), after.repeat(depth));
        value("integer", &nested(1900), "1");
        value("integer", &nested(50_000), "law.catala_en:3: this nests over 2000 deep…");
    }
}

#[test]
fn types_nest_up_to_200_deep() {
    let chain = |depth: usize| -> String {
        let link = |n| format!("declaration structure T{n}: data inner content T{}\n", n + 1);
        (0..depth).map(link).chain([format!("declaration enumeration T{depth}: -- End")]).collect()
    };
    code(&chain(190), "no scope");
    code(&chain(5000), "law.catala_en:…: this type nests over 200 deep…");
}

#[test]
fn exceptions_nest_up_to_500_deep() {
    let chain = |depth: usize| -> String {
        let link = |n| format!("label l{n} exception l{} definition x equals {n}\n", n - 1);
        format!("label l0 definition x equals 0\n{}", (1..=depth).map(link).collect::<String>())
    };
    rules(&chain(490), "490");
    rules(&chain(2000), "law.catala_en:…: exceptions nest over 500 deep");
}

#[test]
fn files_nest_up_to_100_deep() {
    let chain = |depth: usize| {
        let main = Project::new("law.catala_en", giving("> Include: 0.catala_en", "1"));
        let link = |project: Project, n| {
            project.with(&format!("{n}.catala_en"), format!("> Include: {}.catala_en", n + 1))
        };
        (0..depth).fold(main, link).with(&format!("{depth}.catala_en"), "")
    };
    chain(98).gives("1");
    chain(99).gives("98.catala_en:1: files include or use each other over 100 deep");
}

#[test]
fn a_program_has_up_to_10_000_files() {
    let repeating = |count| {
        Project::new("law.catala_en", giving(&"> Include: part.catala_en\n".repeat(count), "1"))
            .with("part.catala_en", "")
    };
    repeating(9900).gives("1");
    repeating(10_000).gives("law.catala_en:10000: the program has over 10000 files");
}

#[test]
fn a_file_has_up_to_64_megabytes() {
    let project = Project::new("law.catala_en", giving("> Include: large.catala_en", "1"));
    std::fs::File::create(project.path("large.catala_en"))
        .unwrap()
        .set_len((64 << 20) + 1)
        .unwrap();
    project.gives("law.catala_en:1: cannot read `large.catala_en`: it is larger than 64 MB");
}

#[test]
fn a_run_that_would_exhaust_memory_is_stopped() {
    value("integer", "number of (List.sequence of 0, 1000000000000)", "stuck: …");
    value(
        "integer",
        "combine all n among List.sequence of 0, 100 in p initially 3 with p * p",
        "stuck: …",
    );
}

#[test]
fn types_do_not_double_without_end() {
    let declared = |depth: usize| -> String {
        let link =
            |n| format!("declaration structure T{n}: data pair content (T{0}, T{0})\n", n + 1);
        (0..depth).map(link).chain([format!("declaration enumeration T{depth}: -- End")]).collect()
    };
    code(&declared(17), "no scope");
    code(&declared(60), "law.catala_en:…: this type has over 1000000 parts");
    let inferred =
        |depth: usize| format!("let a equals 1 in {}7", "let a equals (a, a) in ".repeat(depth));
    value("integer", &inferred(11), "7");
    value(
        "integer",
        &inferred(60),
        "law.catala_en:3: a type in this expression has over 10000 parts",
    );
}

#[test]
fn a_number_has_up_to_100_000_digits() {
    value("boolean", &format!("{} > 0", "9".repeat(100_000)), "true");
    value("integer", &"9".repeat(100_001), "law.catala_en:3: this number has over 100000 digits");
}

#[test]
fn a_program_has_up_to_128_megabytes() {
    Project::new("law.catala_en", giving(&"> Include: part.catala_en\n".repeat(9), "1"))
        .with("part.catala_en", "a".repeat(16 << 20))
        .gives("law.catala_en:9: the program's files add up to over 128 MB");
}
