//! The HTML page, in headless Chromium: `CASUIST_TEST_BROWSER`, or `chromium` if it is installed.

use std::path::PathBuf;
use std::process::Command;

use serde_json::{Value as Json, json};

use crate::laws::{LOYER, TAX, sound_tax};
use crate::project::{Project, Ran};

const FLAGS: [&str; 8] = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--dump-dom",
];

const MARKUP: &str = "</pre></script><script>document.body.dataset.ran = 1</script>\
    <img src=x onerror=\"document.body.dataset.ran = 1\"> [a](javascript:alert(1)) ![b](c.png) &lt;";

fn browser() -> Option<PathBuf> {
    let named = std::env::var_os("CASUIST_TEST_BROWSER").map(PathBuf::from);
    named.or_else(|| which::which("chromium").ok())
}

/// Chromium does not start as root with its sandbox on.
fn is_root(project: &Project) -> bool {
    #[cfg(unix)]
    return std::os::unix::fs::MetadataExt::uid(&project.path("").metadata().unwrap()) == 0;
    #[cfg(not(unix))]
    false
}

/// Opens the page of a command, and compares what the body of a JavaScript function returns.
#[track_caller]
fn assert_shows(project: &Project, line: &str, script: &str, expected: Json) {
    let page = project.run(&format!("{line} --format html")).stdout;
    assert!(page.starts_with("<!DOCTYPE html>"), "{page}");
    let Some(browser) = browser() else {
        return eprintln!("the page was not opened, since there is no `chromium`");
    };
    let probe = format!(
        "<script>addEventListener('load', () => {{
          const all = (selector) => [...document.querySelectorAll(selector)];
          const texts = (selector) => all(selector).map((it) => it.textContent.trim());
          document.title = encodeURIComponent(JSON.stringify((() => {{ {script} }})()));
        }})</script>"
    );
    project.write("page.html", page + &probe);
    let mut command = Command::new(browser);
    command.args(FLAGS).args(is_root(project).then_some("--no-sandbox"));
    command.arg(format!("--user-data-dir={}", project.path(".profile").display()));
    let dom = Ran::of(command.arg(project.path("page.html"))).exits(0).stdout;
    let title = dom.split(['<', '>']).skip_while(|part| *part != "title").nth(1).unwrap();
    let answer = percent_encoding::percent_decode_str(title).decode_utf8_lossy();
    assert_eq!(answer.parse::<Json>().ok(), Some(expected), "{answer}");
}

#[test]
fn a_conflict_shows_its_articles_household_and_tree() {
    let script = "return [
      document.documentElement.lang,
      texts('#finding-1 figcaption b'),
      texts('#finding-1 .tall .facts th'),
      all('#finding-1 svg.tree a').map((box) => box.getAttribute('class')).sort(),
      all('a[href^=\"#\"]').filter((it) => !document.getElementById(it.getAttribute('href').slice(1))).length,
    ]";
    let expected = json!([
        "en",
        ["Article 2", "Article 3"],
        ["income", "children"],
        ["conflict", "conflict", "covered"],
        0
    ]);
    assert_shows(&Project::of(TAX), "check law.catala_en", script, expected);
}

#[test]
fn markup_in_a_source_is_only_text() {
    let law = TAX
        .replace("Tax Act", &format!("Act {MARKUP}\n\n{MARKUP}\n"))
        .replace("Article 2", &format!("Article 2 {MARKUP}\n\n{MARKUP}\n"))
        .replace("equals 10%", &format!("equals # {MARKUP}\n 10%"));
    let project = Project::of(&law).with("new.catala_en", law.replace("10%", "11%"));
    let script = "return [
      document.body.dataset.ran ?? null,
      all('script').length,
      all('[src], [onerror], link, a:not([href^=\"#\"])').length,
      document.querySelector('main').textContent.includes('<img src=x onerror='),
    ]";
    for line in ["check law.catala_en", "tests law.catala_en", "diff law.catala_en new.catala_en"] {
        assert_shows(&project, line, script, json!([null, 2, 0, true]));
    }
}

#[test]
fn a_french_suite_is_searched_without_accents() {
    let script = "
      const box = document.querySelector('.search input');
      box.focus();
      box.value = 'metropole';
      box.dispatchEvent(new Event('input'));
      const rows = all('.cases tbody tr');
      return [
        document.documentElement.lang,
        document.activeElement === box,
        rows.some((row) => row.hidden) && rows.some((row) => !row.hidden),
        rows.every((row) => row.hidden !== row.textContent.includes('Métropole')),
      ]";
    let project = Project::new().with("loi.catala_fr", LOYER);
    assert_shows(&project, "tests loi.catala_fr", script, json!(["fr", true, true, true]));
}

#[test]
fn a_difference_has_a_chart_and_unfolds_for_print() {
    let law = sound_tax();
    let project = Project::of(&law).with("new.catala_en", law.replace("15%", "17%"));
    let script = "
      dispatchEvent(new Event('beforeprint'));
      const [now, before] = all('.chart .line').map((line) => line.getAttribute('d'));
      return [
        texts('.chart .name'),
        now !== before,
        all('details:not([open], .file, .technical)').length,
      ]";
    let expected = json!([["due", "income"], true, 0]);
    assert_shows(&project, "diff law.catala_en new.catala_en", script, expected);
}
