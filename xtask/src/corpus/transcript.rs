//! The `catala-test-cli` blocks of a file: a command, and what Catala printed for it.

/// The wordings of Catala's run-time errors, by the kind that Casuist reports.
const FAILURE_WORDS: [(&str, &str); 12] = [
    ("Assertion failed", "assertion"),
    ("assertion doesn't hold", "assertion"),
    ("no applicable rule", "gap"),
    ("conflict between", "conflict"),
    ("denominator", "division_by_zero"),
    ("list was empty", "empty_list"),
    ("different lengths", "list_lengths"),
    ("uncomparable", "uncomparable"),
    ("\"impossible\"", "impossible"),
    ("ambiguous", "date"),
    ("valid date", "date"),
    ("dividing durations", "date"),
];

pub struct Block<'a> {
    pub line: usize,
    /// The text that the command sees.
    pub above: &'a str,
    /// The words after `$ catala`.
    words: Vec<&'a str>,
    pub printed: &'a str,
}

#[derive(Debug, PartialEq)]
pub enum Expected<'a> {
    /// The program is well formed.
    Accepted,
    Rejected,
    InputRefused,
    Failure(&'static str),
    /// For each scope that ran, its outputs.
    Results(Vec<Results<'a>>),
    Json(&'a str),
}

/// The names and printed values of a result box.
pub type Results<'a> = Vec<(&'a str, String)>;

pub fn blocks(text: &str) -> Vec<Block<'_>> {
    const FENCE: &str = "```catala-test-cli";
    let starts = text.match_indices(FENCE).map(|(at, _)| at);
    starts
        .filter(|&at| at == 0 || text[..at].ends_with('\n'))
        .filter_map(|at| {
            let (_, rest) = text[at..].split_once('\n')?;
            let (command, rest) = rest.split_once('\n')?;
            let end = if rest.starts_with("```") { 0 } else { rest.find("\n```")? };
            let words = command.strip_prefix("$ catala")?.split_whitespace().collect();
            let line = text[..at].matches('\n').count() + 1;
            Some(Block { line, above: &text[..at], words, printed: &rest[..end] })
        })
        .collect()
}

impl<'a> Block<'a> {
    pub fn command(&self) -> String {
        self.words.first().unwrap_or(&"").to_lowercase()
    }

    pub fn evaluates(&self) -> bool {
        matches!(self.command().as_str(), "test-scope" | "interpret")
    }

    pub fn option(&self, name: &str) -> Option<&'a str> {
        self.words.windows(2).find(|pair| pair[0] == name).map(|pair| pair[1])
    }

    pub fn scope(&self) -> Option<&'a str> {
        if self.command() == "test-scope" { self.words.get(1).copied() } else { self.option("-s") }
    }

    pub fn expected(&self) -> Expected<'a> {
        let flat = flattened(self.printed);
        let error = first_error(&flat);
        match (self.printed.contains("#return code"), self.evaluates(), failure(self.printed)) {
            (true, true, Some(kind)) => Expected::Failure(kind),
            (true, true, None) if error.contains("JSON") => Expected::InputRefused,
            (true, ..) => Expected::Rejected,
            (false, false, _) => Expected::Accepted,
            // Under `--no-fail-on-assert`, which Casuist does not have, the failure is a warning.
            (false, ..) if flat.contains("Assertion failed") => Expected::Failure("assertion"),
            (false, ..) if self.option("-F") == Some("json") => {
                Expected::Json(self.printed.lines().last().unwrap_or_default())
            }
            (false, ..) => Expected::Results(
                result_boxes(self.printed).iter().map(|lines| pairs(lines, "")).collect(),
            ),
        }
    }
}

fn flattened(printed: &str) -> String {
    printed.replace('│', " ").split_whitespace().collect::<Vec<_>>().join(" ")
}

fn first_error(flat: &str) -> &str {
    let error = flat.split_once("[ERROR]").map_or("", |(_, error)| error);
    error.split(['├', '└']).next().unwrap_or_default()
}

/// The kind of the first error that was printed, if it is one of evaluation.
pub fn failure(printed: &str) -> Option<&'static str> {
    let flat = flattened(printed);
    let error = first_error(&flat);
    let at_run_time = error.contains("During evaluation") || error.contains("Assertion failed");
    let known = FAILURE_WORDS.iter().find(|(words, _)| at_run_time && error.contains(words));
    known.map(|(_, kind)| *kind)
}

/// The lines within each `[RESULT]` box, without their border.
pub fn result_boxes(printed: &str) -> Vec<Vec<&str>> {
    let boxes = printed.split("┌─[RESULT]").skip(1);
    boxes
        .map(|text| text.lines().skip(1).map_while(|line| line.strip_prefix("│ ")).collect())
        .collect()
}

/// Each `name = value` that starts a line after `prefix`; deeper lines continue the value.
pub fn pairs<'a>(lines: &[&'a str], prefix: &str) -> Results<'a> {
    let mut pairs: Results = Vec::new();
    for line in lines {
        let pair = line.strip_prefix(prefix).and_then(|line| line.split_once(" ="));
        match (pair.filter(|(name, _)| !name.is_empty() && !name.contains(' ')), pairs.last_mut()) {
            (Some((name, value)), _) => pairs.push((name, value.to_owned())),
            (None, Some((_, value))) => *value += &format!("\n{line}"),
            (None, None) => {}
        }
    }
    pairs
}

/// The names of the scopes that the code marks with `#[test]`.
pub fn test_scopes(text: &str) -> Vec<&str> {
    let (mut names, mut in_code, mut marked) = (Vec::new(), false, false);
    for line in text.lines() {
        if line.starts_with("```") {
            in_code = matches!(line.trim_end(), "```catala" | "```catala-metadata");
        }
        marked |= in_code && line.trim_start().starts_with("#[test]");
        let declared =
            ["declaration scope ", "déclaration champ d'application ", "deklaracja zakres "];
        if let Some((_, rest)) = declared.iter().find_map(|words| line.split_once(words))
            && std::mem::take(&mut marked)
        {
            names.extend(rest.split(':').next().map(str::trim));
        }
    }
    names
}

#[cfg(test)]
mod tests {
    use super::*;

    fn file(command: &str, printed: &str) -> String {
        format!("law\n```catala-test-cli\n$ catala {command}\n{printed}\n```\n")
    }

    #[test]
    fn results_are_read_past_warnings_and_across_lines() {
        let text = file(
            "test-scope A",
            "┌─[WARNING]─\n│ w = 1\n└─\n┌─[RESULT]─ A ─\n│ x = [\n│   1;\n│ ]\n│ y = 2\n└─",
        );
        let pairs = vec![("x", " [\n  1;\n]".to_owned()), ("y", " 2".to_owned())];
        let block = &blocks(&text)[0];
        assert_eq!((block.above, block.scope()), ("law\n", Some("A")));
        assert_eq!(block.expected(), Expected::Results(vec![pairs]));
    }

    #[test]
    fn only_an_error_of_evaluation_is_a_failure() {
        let wrapped = file(
            "Interpret -s A",
            "┌─[ERROR]─\n│ During evaluation: the list\n│ was empty\n└─\n#return code 123#",
        );
        assert_eq!(blocks(&wrapped)[0].expected(), Expected::Failure("empty_list"));
        let at_compile_time =
            file("test-scope A", "┌─[ERROR]─\n│ an ambiguous name\n└─\n#return code 123#");
        assert_eq!(blocks(&at_compile_time)[0].expected(), Expected::Rejected);
    }

    #[test]
    fn test_scopes_are_those_marked_in_code() {
        let text = "#[test]\n```catala\ndeclaration scope A:\n#[test]\ndeclaration scope B:\n```";
        assert_eq!(test_scopes(text), ["B"]);
    }
}
