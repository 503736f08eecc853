//! The paper's theorem 4.1: no well-typed program passes a symbolic value to an unlifted operation.

use super::programs::Generator;
use super::{error_lines, module, typecheck};
use crate::project::install_solver;

const FORMS: usize = 60;

fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("CASUIST_SEEDS").map_or(20, |count| count.parse().unwrap())
}

fn typed(forms: &[String]) -> String {
    forms.join("\n").replace(['«', '»'], "")
}

/// What is left when the forms that the checker rejects are dropped.
fn well_typed(mut forms: Vec<String>) -> Vec<String> {
    loop {
        let ran = typecheck(&typed(&forms));
        if ran.code == Some(0) {
            return forms;
        }
        let (rejected, mut lines) = (error_lines(&ran), 2..);
        assert!(!rejected.is_empty() && !rejected.contains(&2), "{}", ran.stderr);
        forms.retain(|_| !rejected.contains(&lines.next().unwrap()));
    }
}

#[test]
fn well_typed_programs_run_strictly() {
    install_solver();
    let mut kept = 0;
    for seed in seeds() {
        let forms = well_typed(Generator::new(seed).forms(FORMS));
        let ran = module("typed/rosette", &typed(&forms)).run("run main.rkt --strict");
        assert!(
            ran.code == Some(0) && ran.stderr.is_empty(),
            "seed {seed}:\n{}\n{}",
            typed(&forms),
            ran.stderr
        );
        kept += forms.len() - 1;
    }
    println!("{kept} well-typed forms");
    assert!(kept > seeds().count() * FORMS / 4, "only {kept} forms were well typed");
}

/// Were it otherwise, the test above would show nothing.
#[test]
fn the_same_programs_unchecked_do_not() {
    install_solver();
    let conc = "(define (conc? v) (not (or (term? v) (union? v))))";
    let is_stopped = |&seed: &u64| {
        let text = Generator::new(seed).forms(FORMS).join("\n");
        let untyped: String = text.split(['«', '»']).step_by(2).collect();
        let ran = module("rosette", &format!("{conc}\n{untyped}")).run("run main.rkt --strict");
        ran.code == Some(1) && ran.stderr.contains("not lifted")
    };
    let stopped = seeds().filter(is_stopped).count();
    println!("{stopped} programs are stopped");
    assert!(stopped > seeds().count() / 2, "only {stopped} programs are stopped");
}
