//! The page of `check`.

use serde_json::json;

use super::browser::{assert_shows, sheets};
use super::rent_act;
use crate::laws::{TAX, scope, sound_tax};
use crate::project::Project;

const CHECK: &str = "check law.catala_en";

/// Three rules compete in each year, and the aid divides by zero.
fn clashing() -> Project {
    let rules =
        "  exception general definition ceiling under condition shared consequence equals $200
  exception general definition ceiling under condition today = today consequence equals $250
  exception general definition ceiling under condition shared consequence equals $400";
    Project::of(&rent_act(rules).replace("rent * 50%", "rent * ($1 / rent)"))
}

#[test]
fn a_conflict_shows_its_articles_its_household_and_its_condition_in_words() {
    let script = "return [
      document.documentElement.lang, texts('#finding-1 figcaption b'), texts('#finding-1 .matter th'),
      texts('#finding-1 .when :is(h4, li)'), shown('#finding-1 .when pre').length,
      all(one('.to-tree a').hash + ' svg.tree a').map((it) => it.getAttribute('class')).sort(),
    ]";
    let expected = json!([
        "en",
        ["Article 2", "Article 3"],
        ["income", "children"],
        [
            "It happens exactly when all this holds",
            "“income” is $10,000.00",
            "“children” is at least 2"
        ],
        0,
        ["conflict", "conflict", "covered"]
    ]);
    assert_shows(&Project::of(TAX), CHECK, script, expected);
}

#[test]
fn each_cause_has_one_line_and_no_state_shows_through() {
    let script = "return [
      texts('.verdict li a').sort(), all('#findings > .card').length, all('.alike .card').length > 1,
      texts('.facts th, .when li').filter((it) => it.includes('base')),
    ]";
    let lines = ["A calculation divides by zero", "Rules compete to set “ceiling”"];
    assert_shows(&clashing(), CHECK, script, json!([lines, 2, true, []]));
}

#[test]
fn paper_has_each_thing_once_and_the_first_link_skips_to_the_menu() {
    let script = "
      const quoted = shown('.excerpt > pre, .excerpt blockquote').map(text);
      const first = one('a[href], summary, input, button');
      first.focus();
      return [
        all('svg.tree').length, medium !== 'paper' || new Set(quoted).size === quoted.length,
        medium !== 'paper' || shown('.card').length === all('.card').length,
        one(first.hash).tagName, medium === 'paper' || first.matches(':not(:focus)') || box(first).top >= 0,
      ]";
    let project = clashing();
    assert_shows(&project, CHECK, script, json!([1, true, true, "NAV", true]));
    let sheets = sheets(&project, CHECK);
    assert!(sheets.is_none_or(|it| (2..=12).contains(&it)), "{sheets:?}");
}

#[test]
fn two_runs_show_both_households_and_the_rules_that_differ() {
    let line = format!(
        "{CHECK} --vary income --assume 'new.income = old.income + $0.01 and children = 0' \
         --ensure 'new.due <= old.due + $1'"
    );
    let script = "return [
      cells('.runs .change tr').map((row) => row.slice(0, 3)),
      texts('.differing .kicker'), texts('.differing figcaption b'),
    ]";
    let head = ["", "First case", "Second case"];
    let expected = json!([
        [head, ["income", "$10,000.00", "$10,000.01"], head, ["due", "$1,000.00", "$2,000.00"]],
        ["First case only", "Second case only"],
        ["Article 2", "Article 1"]
    ]);
    assert_shows(&Project::of(&sound_tax()), &line, script, expected);
}

#[test]
fn a_finding_names_its_odd_facts() {
    let law = scope(
        "  input rent content money\n  output y content decimal",
        "  definition y equals $1 / (rent + $5)",
    );
    let note =
        "This case is unusual: “rent” is negative. It is proved that no ordinary case fails here.";
    assert_shows(&Project::of(&law), CHECK, "return texts('.odd')", json!([note]));
}

#[test]
fn consequences_are_folded_under_their_cause() {
    let law = "# Act\n## Article 1\n```catala
declaration scope Share:
  input heirs content integer
  output part content money
scope Share:
  assertion heirs >= 1
  definition part equals $100 / heirs
declaration scope Estate:
  input heirs content integer
  output part content money
scope Estate:
  definition part equals (output of Share with { -- heirs: heirs }).part
```\n";
    let script = "return [
      all('.card').length, texts('.card .note.known a'), texts('.consequences summary'),
      shown('.consequences li').length === Number(medium === 'paper'),
    ]";
    let expected = json!([1, ["Article 1"], ["One more failure occurs only then"], true]);
    assert_shows(&Project::of(law), &format!("{CHECK} -s Estate"), script, expected);
}

#[test]
fn a_project_has_totals_and_each_entry_leads_to_its_findings() {
    let long = "laws/of/a/folder/whose/name/is/too/long/for/one/line/of/a/phone.catala_en";
    let project = Project::of(TAX).with(long, sound_tax());
    let script = "return [
      texts('.totals > *'),
      all('.entry').map((it) => [text(it.querySelector('.badge')), it.querySelector('.own-findings a')?.hash ?? null]).sort(),
    ]";
    let expected = json!([
        ["2 examined in all", "fails · 1", "never fails · 1"],
        [["fails", "#finding-1"], ["never fails", null]]
    ]);
    assert_shows(&project, "check", script, expected);
}

#[test]
fn sums_lists_and_dates_are_put_in_words_with_their_units() {
    let inputs =
        "  input pay content money\n  input rent content money\n  input heirs content integer
  input start content date\n  input end content date\n  input ages content list of integer
  output y content integer";
    for (condition, words) in [
        (
            "pay > rent + $100 * heirs + $5",
            json!(["“pay” is more than “rent” + $100.00 × “heirs” + $5.00"]),
        ),
        ("end >= start + 30 day", json!(["“start” is on or before “end” − 30 days"])),
        (
            "(exists age among ages such that age >= 65)",
            json!(["“ages” has at least one item for which:its value is at least 65"]),
        ),
    ] {
        let law =
            scope(inputs, &format!("  definition y equals if {condition} then impossible else 1"));
        assert_shows(
            &Project::of(&law),
            CHECK,
            "return texts('#finding-1 > .pair .when > ul > li')",
            words,
        );
    }
}

#[test]
fn a_property_of_two_versions_is_named_whether_or_not_it_holds() {
    let project =
        Project::of(&sound_tax()).with("new.catala_en", sound_tax().replace("15%", "17%"));
    let line = |sign| format!("diff law.catala_en new.catala_en --ensure 'new.due {sign} old.due'");
    let script = "return texts('.verdict strong, .property > code, .differing :is(.kicker, b)')";
    let holds = json!(["The stated property holds in every case", "new.due >= old.due"]);
    assert_shows(&project, &line(">="), script, holds);
    let fails = [
        "The rules fail in one way",
        "new.due <= old.due",
        "Before only",
        "Article 3",
        "After only",
        "Article 3",
    ];
    assert_shows(&project, &line("<="), script, json!(fails));
}
