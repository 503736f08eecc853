//! A suite as a module of rackunit tests.

use std::path::Path;

use casuist_core::SourceKind;
use casuist_core::frontend::TestCase;

use crate::project::Project;
use crate::stage::{Input, text_of};
use crate::witness::string_literal;

pub fn write(
    project: &Project,
    entry: &str,
    tests: &[TestCase],
    destination: Option<&Path>,
) -> String {
    let folder = destination.and_then(Path::parent).unwrap_or(Path::new(""));
    let from_suite = |path: &str| {
        let [path, folder] = [Path::new(path), folder]
            .map(|it| std::path::absolute(Path::new(".").join(it)).unwrap_or_default());
        let relative = pathdiff::diff_paths(&path, folder).unwrap_or(path);
        format!("(file {})", string_literal(&relative.to_string_lossy().replace('\\', "/")))
    };
    let sources = &project.files.sources;
    let mut text = format!(
        "#lang racket\n\n(require rackunit\n         {})\n",
        from_suite(&sources.get(project.files.root).path)
    );
    for (number, test) in (1..).zip(tests) {
        let Input { mut expression, opaque } = Input::of(&test.inputs);
        for file in sources.iter().filter(|source| source.kind == SourceKind::File) {
            expression = expression.replace(
                &format!("(file {})", string_literal(&file.path)),
                &from_suite(&file.path),
            );
        }
        text += "\n";
        text.extend(test.purpose.iter().map(|purpose| format!(";; {purpose}\n")));
        if !opaque.is_empty() {
            text += ";; Left out, since it needs other definitions in an opaque module.\n#;\n";
        }
        let check = match &test.expected {
            Ok(outputs) => check_of(&expression, outputs.first().map_or("", text_of)),
            Err(failure) => format!(
                ";; {}\n  (check-exn (λ (raised) #t) (λ () {expression}))",
                failure.replace('\n', " ")
            ),
        };
        text +=
            &format!("(test-case {}\n  {check})\n", string_literal(&format!("{entry} {number}")));
    }
    text
}

/// Functions, tables and several values are not written as Racket would write them.
fn check_of(expression: &str, printed: &str) -> String {
    if printed.is_empty() || ["#<", "hash", "(set", "\n"].iter().any(|mark| printed.contains(mark))
    {
        format!("(check-not-exn (λ () {expression}))")
    } else if printed.starts_with('(') {
        format!("(check-equal? (format \"~v\" {expression}) {})", string_literal(printed))
    } else {
        format!("(check-equal? {expression} {printed})")
    }
}
