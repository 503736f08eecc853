//! However a command ends, its solvers end with it and every file is whole.

use std::fs;
use std::process::{Child, Command};
use std::thread::sleep;
use std::time::Duration;

use serde_json::Value as Json;

use crate::laws::{TAX, lopsided, scope};
use crate::project::{Project, Ran, cases};

const POLL: Duration = Duration::from_millis(10);
/// Two seconds.
const POLLS_FOR_SOLVERS: u32 = 200;
/// Every process that a command starts inherits this variable.
const MARK: &str = "CASUIST_TEST_PROJECT";

const CUBES: &str = "#lang rosette
(define-symbolic a b c integer?)
(solve (assert (and (> a 100) (> b 100) (= (+ (* a a a) (* b b b)) (* c c c)))))";

/// The solver never decides it.
fn cubes(value: u32) -> String {
    scope(
        "  input a content integer\n  input b content integer\n  input c content integer\n  \
         output y content integer",
        &format!(
            "  assertion a > 100 and b > 100 and c > 100\n  definition y equals \
             if a * a * a + b * b * b = c * c * c then\n  {value}\n  else 0\n  assertion y = 0"
        ),
    )
}

fn descendants(project: &Project) -> usize {
    let mark = format!("{MARK}={}", project.path("").display());
    let processes = fs::read_dir("/proc").unwrap().flatten();
    let environments = processes.filter_map(|it| fs::read(it.path().join("environ")).ok());
    environments.filter(|it| it.split(|&byte| byte == 0).any(|it| it == mark.as_bytes())).count()
}

fn start(project: &Project, command: &mut Command) -> Child {
    command.env(MARK, project.path("")).spawn().unwrap()
}

/// Until the command, the solver and its watchdog run. False if the command ends first.
fn wait_for_solver(project: &Project, child: &mut Child) -> bool {
    while descendants(project) < 3 {
        if child.try_wait().unwrap().is_some() {
            return false;
        }
        sleep(POLL);
    }
    true
}

/// The child has not been waited for, so its id is still its own.
fn send(signal: &str, child: &Child) {
    Ran::of(Command::new("sh").args(["-c", &format!("kill -{signal} {}", child.id())])).exits(0);
}

fn assert_whole(project: &Project, name: &str) {
    let text = project.read(name);
    let is_whole = match name.rsplit('.').next().unwrap() {
        _ if text == "old" => true,
        "jsonl" => text.is_empty() || !cases(&text).is_empty() && text.ends_with('\n'),
        "json" | "sarif" => text.parse::<Json>().is_ok(),
        "xml" => roxmltree::Document::parse(&text).is_ok(),
        "html" => text.trim_end().ends_with("</html>"),
        "toml" => project.run("sources").code == Some(0) && text.ends_with('\n'),
        _ => project.run(&format!("typecheck {name}")).code == Some(0),
    };
    assert!(is_whole, "{name}:\n{text}");
}

#[test]
fn a_signal_at_any_moment_leaves_no_solver_and_no_torn_file() {
    let shard = Project::new().with("wide.catala_en", lopsided(7));
    shard.run("tests wide.catala_en --cover paths --shard 1/1 -o 1.jsonl").exits(0);
    let mut random = fastrand::Rng::with_seed(1);
    for (line, is_endless) in [
        ("run cubes.rkt", true),
        ("check law.catala_en --report r.json --report r.xml --report r.html", true),
        ("check . -s S --baseline known.json --update-baseline --report r.sarif", true),
        ("check law.catala_en --watch", true),
        ("tests law.catala_en -o suite.jsonl --report r.html", true),
        ("tests law.catala_en --cover paths -o suite.jsonl", true),
        ("reach law.catala_en:10", true),
        ("solve law.catala_en --where 'a * a * a + b * b * b = c * c * c'", true),
        ("diff law.catala_en new.catala_en --report r.json", true),
        ("mutate law.catala_en", true),
        ("check tax.catala_en --baseline known.json --update-baseline --report r.html", false),
        ("tests tax.catala_en -o t.catala_en", false),
        ("combine 1.jsonl -o suite.jsonl", false),
        ("replay 1.jsonl", false),
        ("init", false),
    ] {
        for signal in ["INT", "TERM", "KILL"] {
            let project = Project::of(&cubes(1))
                .with("new.catala_en", cubes(0))
                .with("tax.catala_en", TAX)
                .with("cubes.rkt", CUBES)
                .with("known.json", r#"{"version": 2, "findings": []}"#);
            ["suite.jsonl", "r.json", "r.html"].iter().for_each(|it| project.write(it, "old"));
            if line.contains("1.jsonl") {
                for name in ["1.jsonl", "wide.catala_en"] {
                    project.write(name, shard.read(name));
                }
            }
            let mut child = start(&project, &mut project.command(line));
            if is_endless && random.u8(..3) > 0 {
                assert!(wait_for_solver(&project, &mut child), "{line}");
            }
            sleep(Duration::from_millis(random.u64(..if is_endless { 150 } else { 40 })));
            send(signal, &child);
            let ran = Ran::from(child.wait_with_output().unwrap());
            assert!(ran.code != Some(101) && (ran.code != Some(0) || !is_endless), "{line}");
            let has_ended = |_| descendants(&project) == 0 || (sleep(POLL), false).1;
            assert!((0..POLLS_FOR_SOLVERS).any(has_ended), "{line}: {signal}");
            for name in project.files().iter().filter(|name| !name.starts_with('.')) {
                let is_source = name.ends_with(".rkt") || name.ends_with(".catala_en");
                if !is_source || name.starts_with("t.") {
                    assert_whole(&project, name);
                }
            }
        }
    }
}

#[test]
fn nohup_protects_a_run() {
    let project = Project::of(&cubes(1));
    let plain = project.command("check");
    let mut command = Command::new("nohup");
    command.arg(plain.get_program()).arg("check").current_dir(project.path(""));
    let [input, output, errors] = [(); 3].map(|()| std::process::Stdio::piped());
    let mut child = start(&project, command.stdin(input).stdout(output).stderr(errors));
    assert!(wait_for_solver(&project, &mut child));
    send("HUP", &child);
    sleep(20 * POLL);
    assert!(child.try_wait().unwrap().is_none());
    send("TERM", &child);
    Ran::from(child.wait_with_output().unwrap()).exits(3).tells(&["stopped by a signal"]);
}

#[test]
fn the_time_limit_ends_the_wait_for_a_command() {
    let settings = "[external.Distances]\ncommand = ['sh', '-c', 'cat > /dev/null']";
    let project = Project::with_examples().with("examples/road_toll/casuist.toml", settings);
    let law = "examples/road_toll/road_toll.catala_en";
    for line in [
        format!("check {law}"),
        format!("check {law} --strategy concolic"),
        "check examples/road_toll".into(),
        format!("tests {law}"),
        format!("diff {law} {law}"),
    ] {
        let ran = project.run(&format!("{line} --allow-commands --timeout 0.2")).exits(3);
        let text = ran.stdout + &ran.stderr;
        assert!(!text.contains("silent"), "{line}: {text}");
    }
}
