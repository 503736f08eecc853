//! The text of the law, its rules, and the cases that exercise them.

use serde_json::json;

use super::browser::assert_shows;
use super::rent_act;
use crate::laws::{LOYER, TAX, sound_tax};
use crate::project::Project;

const PROSE: &str = "
It is $5-$10, or $400 if $R < 45\\%$:

$$\\textrm{K} = 0,95 - \\frac{\\textrm{R}}{\\textrm{N}}$$

---------------------------------------------------------------------------------------------------
Zone Person alone   Couple with no dependant      Person or couple with       Each further
                                                  one dependant               dependant
---- -------------- ----------------------------- --------------------------- ---------------------
I\t   333,14         401,78                        454,10\t                    65,89

II   290,34                                       1 399,89                    58,21
III  272,12                                       369,88                      53,01
---------------------------------------------------------------------------------------------------

Household   Amount
----------- ------
- one child 5 235

+------+------+
| Band | Rate |
+======+======+
| A    | 2 %  |
+------+------+

";

#[test]
fn formulas_are_mathml_and_tables_are_tables() {
    let law = TAX.replace("Article 2\n", &format!("Article 2\n{PROSE}"));
    let script = r"
      const lines = (cell) => { const range = new Range(); range.selectNode(cell.firstChild ?? cell); return range.getClientRects().length };
      return [
        text(one('#law .prose p')), texts('#law mfrac > *'), texts('#law .prose').join().includes('\\'),
        cells('#law .prose tr'), all('#law td.number').every((it) => lines(it) <= 1),
        all('#finding-1 .prose table').length,
      ]";
    let rows = json!([
        [
            "Zone",
            "Person alone",
            "Couple with no dependant",
            "Person or couple with one dependant",
            "Each further dependant"
        ],
        ["I", "333,14", "401,78", "454,10", "65,89"],
        ["II", "290,34", "", "1 399,89", "58,21"],
        ["III", "272,12", "", "369,88", "53,01"],
        ["Household", "Amount"],
        ["- one child", "5 235"],
        ["Band", "Rate"],
        ["A", "2 %"]
    ]);
    let expected = json!(["It is $5-$10, or $400 if R<45%:", ["R", "N"], false, rows, true, 3]);
    assert_shows(&Project::of(&law), "check law.catala_en", script, expected);
}

#[test]
fn versions_of_an_article_are_told_apart_and_a_dead_rule_is_one_rule() {
    let rules = "  exception general definition ceiling under condition not shared consequence equals $400
  exception general definition ceiling
    under condition shared and (today >= |2022-01-01| or today < |2020-01-01|) consequence equals $200";
    let script = "return [
      [...new Set(texts('.tree .version'))], texts('.tally a'), texts('#dead :is(h4, p small, figcaption b)'),
      text(one('#dead pre')).startsWith('scope Rent under condition today >= |2021-01-01|'),
    ]";
    let expected = json!([
        ["2021-01-01 to 2021-12-31", "2022-01-01 to 2022-12-31", "2023-01-01 to 2023-12-31"],
        ["1 dead"],
        [
            "The rule for “ceiling” on line 25 dead",
            "So marked in this article: 1 of 2 rules.",
            "Article 7 (2021-01-01 to 2021-12-31)"
        ],
        true
    ]);
    for line in ["check law.catala_en", "tests law.catala_en"] {
        assert_shows(&Project::of(&rent_act(rules)), line, script, expected.clone());
    }
}

#[test]
fn rules_that_no_case_covers_are_listed_and_none_is_said() {
    let script = "return [
      texts('#dead'), texts('.tally .untested a').map((it) => parseInt(it) === all('#untested li a').length),
    ]";
    let expected = json!([["Dead rules: none was found."], [true]]);
    assert_shows(&Project::of(&sound_tax()), "tests law.catala_en --max-cases 1", script, expected);
}

#[test]
fn a_link_lands_on_its_heading_clear_of_the_menu_with_a_way_back() {
    let text = "A long text.\n\n".repeat(60);
    let law = TAX.replace("Article 2\n", &format!("Article 2\n{text}"));
    let script = "
      const link = one('#finding-1 figcaption a');
      const isSeen = (it) => box(it).top >= Math.max(0, box(one('nav')).bottom) && box(it).bottom <= innerHeight;
      link.click();
      const landed = [text(one(link.hash)), isSeen(one(link.hash)), shown('.way-back').length === Number(medium !== 'paper')];
      one('[name=rule]').click();
      const rule = [text(one('.sought')), isSeen(one('.sought'))];
      one('[name=back]').click();
      return [landed, rule, isSeen(link), document.activeElement === link]";
    let expected = json!([["Article 2", true, true], ["consequence equals 10%", true], true, true]);
    assert_shows(&Project::of(&law), "check law.catala_en", script, expected);
}

#[test]
fn cases_are_filtered_by_the_articles_that_applied_and_by_any_value() {
    let more: String = (0..8).map(|n| format!("  input spare{n} content integer\n")).collect();
    let law = sound_tax()
        .replace("  internal rate", &(more + "  internal rate"))
        .replace("Article 2", "Article 14")
        .replace("Article 3", "Article 14-1");
    let script = r"
      const rows = all('.cases tbody');
      rows.forEach((row) => row.querySelector('summary').click());
      const fact = (row, name) => [...row.querySelectorAll('.whole div')].find((it) => it.firstChild.textContent.trim() === name).lastChild.textContent;
      const isLow = (row) => Number(fact(row, 'income').replace(/[$,]/g, '')) <= 10000;
      const keeps = (selector, value, isWanted) => {
        choose(selector, value);
        const isRight = rows.every((row) => row.hidden !== isWanted(row));
        choose(selector, '');
        return isRight;
      };
      const found = [
        rows.some(isLow) && !rows.every(isLow),
        rows.every((row) => row.querySelector('.whole section').children.length === 11),
        rows.every((row) => isLow(row) === [...row.querySelectorAll('.whole a')].map(text).includes('Article 14')),
        keeps('.search input', 'Article 14', isLow), keeps('[name=article]', 'Article 14', isLow),
        keeps('.search input', 'Article 99', () => false),
        keeps('.search input', 'spare3 ' + fact(rows[0], 'spare3'), (row) => fact(row, 'spare3') === fact(rows[0], 'spare3')),
      ];
      choose('[name=fact]', 'children');
      const count = fact(rows[0], 'children');
      return [...found, keeps('[name=value]', count, (row) => fact(row, 'children') === count)]";
    assert_shows(&Project::of(&law), "tests law.catala_en", script, json!(vec![true; 8]));
}

#[test]
fn a_french_suite_is_searched_without_accents() {
    let script = "
      choose('.search input', 'metropole');
      const rows = all('.cases tbody');
      return [
        document.documentElement.lang,
        rows.some((row) => row.hidden) && rows.some((row) => !row.hidden),
        rows.every((row) => row.hidden !== row.textContent.includes('Métropole')),
      ]";
    let project = Project::new().with("loi.catala_fr", LOYER);
    assert_shows(&project, "tests loi.catala_fr", script, json!(["fr", true, true]));
}
