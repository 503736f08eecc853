//! The pages of `diff` and `schedule`.

use serde_json::json;

use super::browser::assert_shows;
use super::rent_act;
use crate::laws::scope;
use crate::project::Project;

const DIFF: &str = "diff law.catala_en new.catala_en";

fn law(input: &str, definition: &str) -> String {
    let variables = format!("  input x content {input}\n  output y content money");
    scope(&variables, &format!("  definition y equals {definition}"))
}

#[test]
fn an_amendment_leads_with_who_gains_and_who_loses() {
    let [old, new] = ["$1,000 - x * 20%", "$1,100 - x * 30%"]
        .map(|it| law("money", &format!("Money.max of $0, ({it})")));
    let project = Project::of(&old)
        .with("new.catala_en", new)
        .with("rows.csv", "x,weight\n0,10\n2000,3\n9000,1\nmuch,1\n");
    let script = "return [
      texts('.main-effect span'), one('main section').id,
      cells('#population tr').slice(1), texts('#population summary'),
    ]";
    let expected = json!([
        [
            "Rises for some, by at most $100.00 (proved).",
            "Falls for some, by at most $266.67 (proved)."
        ],
        "effects",
        [["y", "10", "3", "$700.00"]],
        ["One row has no result, and is not counted"]
    ]);
    let line = format!("{DIFF} --assume 'x >= $0' --inputs rows.csv --weight weight --only y");
    assert_shows(&project, &line, script, expected);
}

#[test]
fn only_a_proof_reads_at_most_and_it_names_its_limits() {
    let script = "return texts('.effect .claim')";
    let project = Project::of(&law("money", "x")).with("new.catala_en", law("money", "x * 2"));
    let expected = json!(["Rises for some, with no upper limit.", "Falls for nobody (proved)."]);
    assert_shows(&project, &format!("{DIFF} --assume 'x >= $0'"), script, expected);

    let [old, new] =
        ["$10", "$11"].map(|it| law("list of integer", &format!("{it} * (number of x)")));
    let expected =
        json!("Rises for some, by at most $2.00 (proved only where x has at most 2 elements).");
    let project = Project::of(&old).with("new.catala_en", new);
    assert_shows(&project, &format!("{DIFF} --max-list 2"), &format!("{script}[0]"), expected);
}

#[test]
fn a_difference_marks_the_change_and_hides_no_fact_that_matters() {
    let script = "return [
      texts('#difference-1 del'), texts('#difference-1 ins'), texts('#difference-1 .amended h4'),
      texts('#difference-1 .matter th'), texts('#difference-1 .chart .name'),
      texts('#difference-1 text.across'),
      all('.effect .gain .when').map((it) => text(it).includes('Other cases may be affected too')),
    ]";
    let expected = json!([
        ["$40,000", "$40,000"],
        ["$45,000", "$45,000"],
        ["Before does not apply to the case below", "After"],
        ["income", "expenses", "lone parent"],
        ["credit", "income"],
        ["$0", "$50,000", "$100,000", "$150,000"],
        [true]
    ]);
    let line =
        "diff examples/child_care_credit/2024.catala_en examples/child_care_credit/2025.catala_en";
    assert_shows(&Project::with_examples(), line, script, expected);
}

#[test]
fn each_summary_line_has_a_period_a_direction_and_an_amount_of_the_main_output() {
    let [old, new] = ["$400", "$360"]
        .map(|it| rent_act(&format!("  exception general definition ceiling equals {it}")));
    let flags = "--assume 'rent >= $500 and not shared'";
    let script = "return [texts('.verdict li').sort(), texts('.main-effect b')]";
    let lines = [2021, 2022, 2023].map(|year| {
        format!("“aid” falls, for example by $20.00 Article 7 · today {year}-01-01 to {year}-12-31")
    });
    let project = Project::of(&old).with("new.catala_en", new);
    assert_shows(&project, &format!("{DIFF} {flags}"), script, json!([lines, ["“aid”"]]));
}

#[test]
fn a_schedule_has_both_laws_and_its_jumps_with_their_articles() {
    let line = "schedule examples/family_benefit/2025.catala_en --of award --by earnings \
        --input @examples/family_benefit/household.json --against examples/family_benefit/2024.catala_en";
    let script = r"
      const jump = one('.chart .jump.new').getAttribute('d').match(/[\d.]+/g).map(Number);
      return [
        texts('.verdict strong'), cells('.jumps tbody tr'),
        cells('#schedule-new .pieces tbody tr').map((row) => row[2]),
        all('.chart .line').length, texts('text.up').at(-1), texts('text.across').at(-1), jump,
      ]";
    let expected = json!([
        ["“award” jumps once as “earnings” rises"],
        [
            ["1", "$1,000.01", "$840.00", "$750.00", "− $90.00", "Article 4: School meals"],
            ["1", "$1,200.01", "$710.00", "$620.00", "− $90.00", "Article 4: School meals"]
        ],
        ["Constant", "−40%", "−40%", "Constant"],
        2,
        "$1,200",
        "$4,000",
        [25, 30, 25, 37.5]
    ]);
    assert_shows(&Project::with_examples(), line, script, expected);
}

#[test]
fn a_schedule_names_curves_and_failures_and_has_round_dates() {
    let line = "schedule law.catala_en --of y --by x";
    let curve = law("money", "if x > $4,000 then impossible else x * (x / $1,000)");
    let script = "return [texts('.verdict strong, .chart .key'), cells('.pieces tbody tr').map((row) => row[2].slice(0, 7))]";
    let expected = json!([
        [
            "“y” has no result for some values of “x”",
            "Steps or a curve, within this band",
            "A version fails"
        ],
        ["A curve", "A case "]
    ]);
    assert_shows(&Project::of(&curve), &format!("{line} --to 5000"), script, expected);

    let project = Project::of(&law("date", "if x < |2024-02-29| then $1 else $2"));
    let line = format!("{line} --from 2021-12-11 --to 2026-03-05");
    let years = json!(["2022", "2023", "2024", "2025", "2026"]);
    assert_shows(&project, &line, "return texts('text.across')", years);
    project.run(&format!("{line} --report y.html")).exits(0);
    assert!(project.read("y.html").contains("2024-02-29"));
}
