//! Tables of households: `run --inputs` and `diff --inputs`.

use serde_json::json;

use crate::project::{Project, cases};

const LAW: &str = "```catala
declaration enumeration Region:
  -- North
  -- South
declaration structure Child:
  data age content integer
  data allowance content money
declaration structure Home:
  data rent content money
  data region content Region
declaration scope S:
  input income content money
  input rate content decimal
  input married content boolean
  input since content date
  input home content Home
  input children content list of Child
  context bonus content money
  output due content money
  output share content decimal
  output rich content boolean
scope S:
  definition bonus equals $1
  definition due equals
    income * rate + (if married then $10 else $0) + (if home.region = North then home.rent else $0)
    + (if since < |2024-04-01| then $100 else $0) + bonus
    + Money.sum of (map each child among children to child.allowance * child.age)
  definition share equals home.rent / income
  definition rich equals due > $1,000
```
";

const CLEAN: &str = r#"income,rate,married,since,home.rent,home.region,children
1200.50,0.5,true,2024-03-14,600.25,North,"[{""age"": 2, ""allowance"": ""1500""}]"
-40,0.25,false,2024-04-13,10,South,
"#;

const RESULTS: [&str; 2] = ["4311.50,0.5,true,", "-9.00,-0.25,false,"];

fn run(table: impl AsRef<[u8]>, flags: &str) -> crate::project::Ran {
    Project::of(LAW)
        .with("table.csv", table)
        .run(&format!("run law.catala_en --inputs table.csv {flags}"))
}

/// So many rows that the law is compiled. Each seventh divides by zero.
fn long_table(rows: usize) -> String {
    let row = |at: usize| {
        let children =
            vec!["Child { -- age: 3 -- allowance: $2.50 }"; if at == 2000 { 20 } else { at % 4 }]
                .join("; ");
        format!(
            "{at},{},0.3,{},2024-03-{:02},{at},North,[{children}]\n",
            at % 7 * 1000,
            at % 2,
            at % 28 + 1
        )
    };
    (0..rows)
        .map(row)
        .fold("id,income,rate,married,since,home.rent,home.region,children\n".into(), |all, row| {
            all + &row
        })
}

#[test]
fn each_row_gets_its_outputs_after_its_own_columns() {
    let ran = run(CLEAN, "").exits(0).tells(&["ran 2 rows, of which 0 failed"]);
    let expected =
        CLEAN.lines().zip(["output.due,output.share,output.rich,error"].iter().chain(&RESULTS));
    assert_eq!(
        ran.stdout,
        expected.map(|(row, result)| format!("{row},{result}\r\n")).collect::<String>()
    );
}

#[test]
fn a_table_as_people_save_it_gives_the_clean_result() {
    let french = "Ménages, 2024;;\r\n\r\n ID ;Income;INPUT.RATE;Married;Since;Home.Rent;home.region;Children;Note\r\n\
        1;1\u{202F}200,50 €;50 %;oui;14/03/2024;600,25;north;\"[Child { -- age: 2 -- allowance: $1,500 }]\";é\r\n;;;;;;;;\r\n\
        2;-40,00 €;0,25;NON;13.04.2024;10;Region.South;[]\r\n";
    let american = "income\trate\tmarried\tsince\thome.rent\thome.region\tchildren\n\
        $1,200.50\t.5\tTRUE\t3/14/2024\t $600.25 \tNorth\t[Child {-- allowance: 1500 -- age: 2}]\n\
        ($40.00)\t25%\tFALSE\t2024-04-13 00:00:00\t$10\tSouth\t";
    let utf16 = ["\u{FEFF}", american].concat().encode_utf16().flat_map(u16::to_le_bytes).collect();
    for table in [
        french.into(),
        american.into(),
        utf16,
        format!("\u{FEFF}{CLEAN}").into(),
        format!("sep=,\n{CLEAN}\n\n").into(),
        CLEAN.replace('\n', "\r").into(),
        CLEAN
            .replace("2024-03-14", "14 March 2024")
            .replace("2024-04-13", "\"Apr 13th, 2024\"")
            .into_bytes(),
    ] {
        let ran = run(&table, "").exits(0);
        let rows: Vec<_> = ran.stdout.lines().skip(1).collect();
        assert!(
            rows.len() == 2 && rows.iter().zip(RESULTS).all(|(row, result)| row.ends_with(result)),
            "{}",
            ran.stdout
        );
    }
}

#[test]
fn what_is_ambiguous_is_refused_with_its_row_column_and_readings() {
    for (cell, typed, words, flag, due) in [
        (
            "-40",
            "\"1,500\"",
            ["row 3", "`income`", "1500 or 1.5"],
            "--decimal-mark point",
            "376.00",
        ),
        (
            "2024-04-13",
            "03/04/2024",
            ["row 3", "`since`", "2024-04-03 or 2024-03-04"],
            "--dates month-first",
            "91.00",
        ),
    ] {
        let table = CLEAN.replace(cell, typed);
        run(&table, "").exits(2).tells(&words).tells(&[flag]).prints(&[RESULTS[0]]);
        run(&table, flag).exits(0).prints(&[due]);
    }
}

#[test]
fn a_failing_row_is_reported_and_the_others_go_on() {
    let table = format!(
        "{CLEAN}\n0,1,true,2024-01-01,1,North,\nten,1,true,2024-01-01,1,Nord,\n1,1,0,2024-01-01,1,50,North,[]\n"
    );
    let ran = run(table, "").exits(1).prints(&RESULTS);
    ran.tells(&[
        "row 5: division_by_zero at law.catala_en:28",
        "row 6: column `income`: cannot read `ten`",
        "row 7: it has 8 cells",
    ]);
}

#[test]
fn a_table_that_cannot_be_read_is_refused_with_the_cause() {
    run(CLEAN.replace("income", "incme"), "").refused_with(&["no column for `income`", "`incme`"]);
    run(CLEAN.replace("rate", "Income"), "").refused_with(&["columns 1 and 2 both give `income`"]);
    run([CLEAN.as_bytes(), b"\xE9,\n"].concat(), "").refused_with(&["not UTF-8"]);
    run("", "").refused_with(&["is empty"]);
    run(CLEAN, "-o table.csv").refused_with(&["is a file that this command reads"]);
    run(CLEAN, "-o out.xlsx").refused_with(&[".csv or .jsonl"]);
}

#[test]
fn copied_text_never_becomes_a_formula() {
    let table = CLEAN
        .replace("income", "=note,income")
        .replace("1200.50", "=1+1,1200.50")
        .replace("-40", "@SUM(A1),-40");
    run(table, "").exits(0).prints(&["'=note,", "\n'=1+1,", "\n'@SUM(A1),-40,"]);
}

#[test]
fn an_input_may_be_fixed_for_every_row() {
    let table = CLEAN.replace("rate", "old rate");
    run(table, r#"--input '{"rate": "10%", "bonus": "$1,000.00"}'"#)
        .exits(0)
        .prints(&["4830.30,", "996.00,"]);
}

#[test]
fn a_suite_is_a_table_in_either_format() {
    let project = Project::of(LAW);
    for name in ["suite.csv", "suite.jsonl"] {
        project.run(&format!("tests law.catala_en -o {name} --assume 'income > $0'")).exits(0);
        project.run(&format!("run law.catala_en --inputs {name} -o again.jsonl")).exits(0);
    }
    let outputs =
        |name| cases(&project.read(name)).iter().map(|it| it["output"].clone()).collect::<Vec<_>>();
    assert_eq!(outputs("suite.jsonl"), outputs("again.jsonl"));
}

#[test]
fn the_compiled_law_the_machine_and_the_shards_agree() {
    let project = Project::of(LAW).with("table.csv", long_table(3000));
    let rows = |flags: &str| {
        project.run(&format!("run law.catala_en --inputs table.csv {flags}")).exits(1)
    };
    let compiled = rows("--stats -j 3")
        .tells(&["of which 429 failed; the compiled formula answered 2570"])
        .stdout;
    assert!(compiled == rows("--interpret --stats").tells(&["answered 0"]).stdout);
    assert!(
        compiled
            == ["1/3", "2/3", "3/3"].map(|shard| rows(&format!("--shard {shard}")).stdout).concat()
    );
}

#[test]
fn a_diff_counts_who_gains_and_loses_by_weight() {
    let table = CLEAN
        .replace("income", "weight,income")
        .replace("1200.50", "2.5,1200.50")
        .replace("-40", "10,-40");
    let amended = LAW.replace("then $10 else $0", "then $30 else -$1");
    let project = Project::of(LAW).with("new.catala_en", amended).with("table.csv", table);
    let diff = |flags| {
        project
            .run(&format!(
                "diff law.catala_en new.catala_en --inputs table.csv --format json {flags}"
            ))
            .exits(1)
            .json()
    };
    let population = &diff("")["population"];
    assert_eq!([&population["rows"], &population["failed"]], [2, 0]);
    assert_eq!(
        population["outputs"][0],
        json!({"name": "due", "gainers": 1, "losers": 1, "total": "19.00"})
    );
    let weighted = &diff("--weight weight")["population"]["outputs"][0];
    assert_eq!(*weighted, json!({"name": "due", "gainers": 2.5, "losers": 10, "total": "40.00"}));
}

#[test]
fn a_row_that_is_out_of_line_with_its_titles_is_never_guessed_at() {
    let law = "```catala\ndeclaration scope S:\n  input output x content money\n```\n";
    for (table, message) in [
        ("id,x,note\n1,1,200.50,\n", "row 2: it has 4 cells"),
        ("id,note,x\n1,\"big,5\n2,\"small\",6\n3,c,7\n", "row 2: a cell holds the rows"),
        ("id,note,x\n1,a,5\n2,\"b,6\n3,c,7\n", "row 3: a cell holds the rows"),
    ] {
        Project::of(law)
            .with("table.csv", table)
            .run("run law.catala_en --inputs table.csv")
            .exits(1)
            .tells(&[message]);
    }
}

#[test]
fn a_change_in_any_output_is_counted() {
    let law = "```catala\ndeclaration scope S:\n  input x content integer\n  output y content optional of integer\n\
               scope S:\n  definition y equals if x < 5 then Present content x else Absent\n```\n";
    let project = Project::of(law)
        .with("new.catala_en", law.replace("< 5", "< 2"))
        .with("table.csv", "x\n1\n3\n");
    let ran = project
        .run("diff law.catala_en new.catala_en --inputs table.csv --assume 'x > 9' --format json");
    assert_eq!(ran.exits(1).json()["population"]["others"], json!([{"name": "y", "changed": 1}]));
}
