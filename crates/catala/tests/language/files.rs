//! Files as people save them.

use unicode_normalization::UnicodeNormalization;

use crate::checker::*;

const LAW: &str = "\
> Usage de Barème
> Inclusion: règles générales/côté.catala_fr

# Article 1

```catala
déclaration champ d'application Été:
  résultat indemnité contenu argent # en euros
champ d'application Été:
  définition indemnité égal à 1 200,50 € + Barème.plafond_légal + supplément
```
";

const SCALE: &str = "\
> Module Barème
```catala-metadata
déclaration plafond_légal contenu argent égal à 10 000 €
```
";

const INCLUDED: &str = "```catala\ndéclaration supplément contenu argent égal à 1 €\n```\n";

/// The law, with every file's text and name changed.
fn saved(text: impl Fn(&str) -> Vec<u8>, name: impl Fn(&str) -> String) -> Project {
    Project::new(&name("mes lois/été 2024.catala_fr"), text(LAW))
        .with(&name("mes lois/barème.catala_fr"), text(SCALE))
        .with(&name("mes lois/règles générales/côté.catala_fr"), text(INCLUDED))
}

#[track_caller]
fn makes_no_difference(change: impl Fn(&str) -> String) {
    saved(|text| change(text).into(), str::to_owned).gives("11 201,50 €");
}

#[test]
fn paths_may_hold_spaces_and_accents() {
    makes_no_difference(str::to_owned);
}

#[test]
fn a_byte_order_mark_is_skipped() {
    makes_no_difference(|text| format!("\u{FEFF}{text}"));
    let utf16 =
        |text: &str| format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    saved(utf16, str::to_owned).gives("11 201,50 €");
}

#[test]
fn lines_may_end_in_any_way() {
    makes_no_difference(|text| text.replace('\n', "\r\n"));
    makes_no_difference(|text| text.replace('\n', "\r"));
    makes_no_difference(|text| text.replace('\n', " \t\n"));
    makes_no_difference(|text| text.trim_end().into());
}

#[test]
fn errors_keep_their_line_whatever_the_endings() {
    for ending in ["\r\n", "\r"] {
        let text = format!("\u{FEFF}{}", giving("", "true").replace('\n', ending));
        Project::new("law.catala_en", text)
            .gives("law.catala_en:4: expected `integer`, found `boolean`");
    }
}

#[test]
fn tabs_are_white_space() {
    makes_no_difference(|text| {
        text.replace("  ", "\t").replace("champ d", "champ\td").replace("> ", ">\t")
    });
}

#[test]
fn accents_may_be_decomposed_in_names_and_in_file_names() {
    let decomposed = |text: &str| text.nfd().collect::<String>();
    makes_no_difference(decomposed);
    makes_no_difference(|text| text.replacen("indemnité", &decomposed("indemnité"), 1));
    saved(|text| text.into(), decomposed).gives("11 201,50 €");
    saved(|text| decomposed(text).into(), decomposed).gives("11 201,50 €");
}

#[test]
fn french_may_use_no_break_spaces() {
    for space in ['\u{A0}', '\u{202F}'] {
        makes_no_difference(|text| {
            let before = [" 200", " 000", " €"].iter();
            before.fold(text.replace(':', &format!("{space}:")), |text, it| {
                text.replace(it, &it.replace(' ', &space.to_string()))
            })
        });
    }
}

#[test]
fn what_cannot_be_read_names_its_cause() {
    let latin1 = |text: &str| text.chars().map(|letter| letter as u8).collect();
    saved(latin1, str::to_owned).gives("…été 2024.catala_fr:1: the text is not valid UTF-8…");
    saved(|text| text.replace('\'', "’").into(), str::to_owned).gives("…:7: …straight apostrophe…");
    value("integer", "2 − 1", "law.catala_en:3: …plain hyphen…");
}

#[test]
fn an_empty_file_has_no_scope() {
    Project::new("law.catala_en", "").gives("no scope");
}
