//! LaTeX as MathML.

use pulldown_latex::config::DisplayMode;
use pulldown_latex::{Parser, ParserError, RenderConfig, Storage, push_mathml};

/// The converter does not escape these everywhere, so it is given relations that stand for them.
const STAND_INS: [(&str, &str, &str); 2] = [("<", "≺", "&lt;"), (">", "≻", "&gt;")];
/// The ends of commands that are not converted: a macro may expand for ever, and `\char` gives any sign.
const REFUSED: [&str; 4] = ["def", "let", "command", "char"];
const MOST_BYTES: usize = 2000;

/// None for a formula that is better shown as it is written.
pub fn to_mathml(latex: &str, is_block: bool) -> Option<String> {
    let mut names = latex
        .split('\\')
        .skip(1)
        .filter_map(|it| it.split(|c: char| !c.is_ascii_alphabetic()).next());
    let is_refused =
        names.any(|name| name != "bullet" && REFUSED.iter().any(|it| name.ends_with(it)));
    // In LaTeX a bare `%` hides the rest of its line, which in a law is more likely a rate.
    let hides = latex.replace("\\%", "").contains('%');
    if is_refused || hides || latex.len() > MOST_BYTES || latex.contains(['≺', '≻']) {
        return None;
    }
    let latex =
        STAND_INS.iter().fold(latex.to_owned(), |text, (sign, other, _)| text.replace(sign, other));
    let storage = Storage::new();
    let events: Vec<_> = Parser::new(&latex, &storage).collect::<Result<_, _>>().ok()?;
    let display_mode = if is_block { DisplayMode::Block } else { DisplayMode::Inline };
    let (mut mathml, config) =
        (String::new(), RenderConfig { display_mode, ..RenderConfig::default() });
    push_mathml(&mut mathml, events.into_iter().map(Ok::<_, ParserError>), config).ok()?;
    Some(STAND_INS.iter().fold(mathml, |text, (_, other, entity)| text.replace(other, entity)))
}
