//! Finding and installing the solver, and surviving a bad one. Every tool here is a shell script.

use std::process::Command;

use serde_json::json;

use crate::laws::{HOUSEHOLD, TAX, scope};
use crate::project::{BINARY, Project, Ran, items};

const CHECK: &str = "check law.catala_en --timeout 2 --format json";

/// Never fails, since the square root of two is irrational, which only a solver could see.
fn needs_a_solver() -> Project {
    Project::of(&scope(
        "  input x content integer\n  input y content integer\n  output z content integer",
        "  definition z equals if x * x = 2 * y * y and y > 0 then impossible else 0",
    ))
}

fn shell(project: &Project, script: &str) -> Ran {
    Ran::of(Command::new("sh").current_dir(project.path("")).args(["-c", script]))
}

/// Made by a child: a file that this process wrote could still be open in another test's fork.
fn add_program(project: &Project, name: &str, body: &str) {
    let source = format!("{name}.sh");
    project
        .write(&source, format!("#!/bin/sh\nPATH='{}'\n{body}\n", std::env::var("PATH").unwrap()));
    shell(project, &format!("cp '{source}' '{name}' && chmod +x '{name}'")).exits(0);
}

/// Records how it was called in `used`, and then ends.
fn z3(version: &str) -> String {
    format!(
        r#"if [ "$1" = --version ]; then echo "Z3 version {version} - 64 bit"; else echo "$0 $*" > used; fi"#
    )
}

/// Unpacks `wheel/z3` as pip and uv would, and keeps what it was asked for.
const INSTALLER: &str = r#"case "$*" in *--version*) exit 0;; esac
echo "$*" > asked
while [ $# -gt 0 ]; do
  case $1 in --target) target=$2;; -r) cat "$2" >> asked;; esac
  shift
done
mkdir -p "$target/bin" && cp wheel/z3 "$target/bin/z3""#;

/// On a machine that has only the project's `bin` and `cache`.
fn isolate(project: &Project, command: &mut Command) {
    command
        .env_clear()
        .env("PATH", project.path("bin"))
        .env("CASUIST_CACHE_DIR", project.path("cache"));
}

fn isolated(project: &Project, line: &str) -> Command {
    let mut command = project.command(line);
    isolate(project, &mut command);
    command
}

fn with_installer(name: &str) -> Project {
    let project = needs_a_solver();
    add_program(&project, "wheel/z3", &z3("5.5.0"));
    add_program(&project, &format!("bin/{name}"), INSTALLER);
    project
}

#[test]
fn a_bad_solver_gives_unknown_and_leaves_no_process() {
    let answers_unknown = r#"while read -r line; do case $line in
        *'(check-sat'*) echo unknown;; *'(get-info'*) echo '(:reason-unknown "mock")';; esac; done"#;
    for behaviour in [
        "exit 1",
        "read -r line; kill -KILL $$",
        "exec sleep 100",
        "exec yes nonsense",
        answers_unknown,
    ] {
        for strategy in ["merge", "concolic"] {
            let project =
                needs_a_solver().with("solver.sh", format!("echo $$ >> pids\n{behaviour}"));
            let result = project
                .run(&format!("{CHECK} --strategy {strategy} --solver 'sh solver.sh'"))
                .exits(3)
                .result();
            assert_eq!(result["verdict"], "unknown", "{behaviour}");
            let reason = items(&result["open"])[0]["reason"].as_str().unwrap();
            assert!(reason.contains("solver") || reason.contains("time"), "{behaviour}: {reason}");
            for id in project.read("pids").lines() {
                assert_ne!(shell(&project, &format!("kill -0 {id}")).code, Some(0), "{behaviour}");
            }
        }
    }
}

#[test]
fn solvers_are_looked_for_in_order() {
    let project = needs_a_solver();
    shell(&project, &format!("mkdir own && cp '{BINARY}' own/casuist")).exits(0);
    let used = |variables: &[(&str, &str)], flags: &[&str]| {
        let mut command = Command::new(project.path("own/casuist"));
        isolate(&project, command.current_dir(project.path("")).args(CHECK.split(' ')).args(flags));
        Ran::of(command.envs(variables.iter().copied())).exits(3);
        project.read("used")
    };
    for name in ["bin/z3", "cache/z3-5.5.0.0/z3", "own/z3"] {
        add_program(&project, name, &z3("4.13.0"));
        assert!(used(&[], &[]).ends_with(&format!("{name} -in\n")), "{name}");
    }
    for unusable in [z3("4.8.12"), "exit 1".to_owned(), "exec yes".to_owned()] {
        add_program(&project, "own/z3", &unusable);
        assert!(used(&[], &[]).ends_with("cache/z3-5.5.0.0/z3 -in\n"), "{unusable}");
    }
    add_program(&project, "my tools/z3", &z3("1.0"));
    add_program(&project, "bin/other", &z3("1.0"));
    let variable = [("CASUIST_SOLVER", "my tools/z3")];
    assert!(used(&variable, &[]).ends_with("my tools/z3 -in\n"));
    add_program(&project, "bin/cvc5", &z3("1.0"));
    assert!(used(&[], &["--solver", "cvc5"]).ends_with("cvc5 --lang=smt2 --incremental\n"));
    assert!(used(&variable, &["--solver", "other --lang smt2"]).ends_with("other --lang smt2\n"));
}

#[test]
fn a_missing_or_old_solver_is_explained() {
    let project = needs_a_solver();
    let run = |flags: &str| Ran::of(&mut isolated(&project, &format!("{CHECK} {flags}")));
    run("--solver nowhere").refused_with(&["cannot run the solver `nowhere`"]);
    run("--offline").refused_with(&["no solver was found", "casuist setup"]);
    run("").refused_with(&["takes `pip` or `uv`", "install Z3 4.13 or later"]);
    add_program(&project, "bin/z3", &z3("4.8.12"));
    Ran::of(isolated(&project, CHECK).env("CASUIST_OFFLINE", "1"))
        .refused_with(&["not a working Z3 of version 4.13"]);
}

#[test]
fn concrete_commands_need_no_solver() {
    let project = Project::of(TAX);
    let run = |line: &str| Ran::of(&mut isolated(&project, line)).exits(0);
    run("typecheck law.catala_en");
    project.write(
        "suite.jsonl",
        run(&format!("run law.catala_en --format json --input '{HOUSEHOLD}'")).stdout,
    );
    run("replay suite.jsonl");
    assert!(!project.path("cache").exists());
}

#[test]
fn the_first_search_installs_the_pinned_wheel() {
    for installer in ["python3", "pip", "uv"] {
        let project = with_installer(installer);
        Ran::of(&mut isolated(&project, CHECK))
            .tells(&["no solver was found; running `casuist setup`"]);
        assert!(project.read("used").ends_with("cache/z3-5.5.0.0/z3 -in\n"));
        let asked = project.read("asked");
        assert!(
            asked.contains("--require-hashes")
                && asked.contains("z3-solver==5.5.0.0 --hash=sha256:")
        );
        assert!(!Ran::of(&mut isolated(&project, CHECK)).stderr.contains("solver"));
    }
}

#[test]
fn setups_at_once_repair_the_cache_and_leave_one_file() {
    let project = with_installer("pip");
    project.write("cache/z3-5.5.0.0/z3", "cut short");
    let solver = project.path("cache/z3-5.5.0.0/z3");
    for child in [(); 4].map(|()| isolated(&project, "setup --format json").spawn().unwrap()) {
        let report = Ran::from(child.wait_with_output().unwrap()).exits(0).json();
        assert_eq!(report, json!({"version": 1, "solver": [solver, "-in"]}));
    }
    assert_eq!(shell(&project, "ls -A cache/z3-5.5.0.0").stdout, "z3\n");
}

#[test]
fn setup_needs_no_virtual_environment_and_keeps_the_solvers_libraries() {
    let project = with_installer("pip");
    let library = r#"mkdir -p "$target/z3/lib" && echo > "$target/z3/lib/runtime.dll""#;
    let script = format!("[ \"$PIP_REQUIRE_VIRTUALENV\" = 0 ] || exit 3\n{INSTALLER}\n{library}");
    add_program(&project, "bin/pip", &script);
    Ran::of(isolated(&project, "setup").env("PIP_REQUIRE_VIRTUALENV", "true")).exits(0);
    assert_eq!(shell(&project, "ls -A cache/z3-5.5.0.0").stdout, "runtime.dll\nz3\n");
}

#[test]
fn a_failed_install_says_why_and_leaves_nothing() {
    let project = with_installer("pip");
    let setup = || Ran::of(&mut isolated(&project, "setup"));
    add_program(&project, "wheel/z3", "exit 1");
    setup().refused_with(&["holds no Z3 that runs on this machine"]);
    add_program(
        &project,
        "bin/pip",
        r#"[ "$1" = --version ] || { echo 'hashes differ' >&2; exit 1; }"#,
    );
    setup().refused_with(&["hashes differ", "`pip` could not get z3-solver 5.5.0.0"]);
    let no_wheel = r#"[ "$1" = --version ] || { echo '(from versions: 4.8.0)' >&2; exit 1; }"#;
    add_program(&project, "bin/pip", no_wheel);
    setup().refused_with(&["there is no wheel for this platform"]);
    assert_eq!(shell(&project, "ls -A cache/z3-5.5.0.0").stdout, "");

    let project = with_installer("pip").with("cache", "a file, not a folder");
    Ran::of(&mut isolated(&project, "setup"))
        .refused_with(&["cannot write the solver", "CASUIST_CACHE_DIR"]);
}

#[test]
fn the_queries_behind_a_proof_stand_alone() {
    let project = Project::of(&scope(
        "  input x content integer\n  input y content integer\n  output z content integer",
        "  definition z equals if x * y > 0 and x > 0 and x + y < 1 then impossible else 0",
    ));
    project.run("check --dump-smt out/queries").exits(0);
    let solver = project.run("setup --format json").json()["solver"][0].clone();
    let script = format!("for query in out/queries/*.smt2; do {solver} \"$query\"; done | sort -u");
    assert_eq!(shell(&project, &script).exits(0).stdout, "unsat\n");
    project.run("check law.catala_en --dump-smt law.catala_en").refused_with(&["cannot create"]);
}
