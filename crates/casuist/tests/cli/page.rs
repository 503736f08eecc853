//! The HTML page. Every test also looks for faults of layout, at both widths and in print.

mod browser;
mod changes;
mod findings;
mod law;

use serde_json::json;

use self::browser::assert_shows;
use crate::laws::{HOUSEHOLD, TAX};
use crate::project::Project;

const MARKUP: &str = "</pre></script><script>document.body.dataset.ran = 1</script>\
    <img src=x onerror=\"document.body.dataset.ran = 1\"> [a](javascript:alert(1)) ![b](c.png) &lt; \
    $\\operatorname{<img src=x onerror=a>} < \\text{</math><script>}$ $\\def\\a{\\a}\\a$ $\\char é$";

/// Article 7 has a version for each year from 2021 to 2023, with `rules` for the rent in each.
fn rent_act(rules: &str) -> String {
    let version = |year: u32| {
        format!(
            "## Article 7 | V{year}\n\nThe ceiling of {year}.\n\n```catala\nscope Rent\n\
             under condition today >= |{year}-01-01| and today < |{}-01-01|:\n{rules}\n```\n",
            year + 1
        )
    };
    let head = "# Rent Act
```catala
declaration scope Rent:
  input today content date
  input rent content money
    state base
    state capped
  input shared content boolean
  output ceiling content money
  output aid content money
scope Rent:
  assertion today >= |2020-01-01|
  label general definition ceiling equals $300
  definition rent state capped equals Money.min of rent, ceiling
  definition aid equals if shared then rent * 25% else rent * 50%
```
";
    head.to_owned() + &(2021..=2023).map(version).collect::<String>()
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
      all('[src], [onerror], [onclick], link, a:not([href^=\"#\"])').length,
      document.querySelector('main').textContent.includes('<img src=x onerror='),
    ]";
    let schedule = format!("schedule law.catala_en --of due --by income --input '{HOUSEHOLD}'");
    for line in [
        "check law.catala_en",
        "tests law.catala_en",
        "diff law.catala_en new.catala_en",
        &schedule,
    ] {
        assert_shows(&project, line, script, json!([null, 2, 0, true]));
    }
}
