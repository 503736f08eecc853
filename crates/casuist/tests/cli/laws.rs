//! Small laws that several tests share.

/// Articles 2 and 3 conflict for an income of exactly $10,000 with two children or more.
/// `resident` never matters, and is named only so that there is no warning.
pub const TAX: &str = "# Tax Act
```catala
declaration scope Tax:
  input income content money
  input children content integer
  input resident content boolean
  internal rate content decimal
  output due content money
```
## Article 1
```catala
scope Tax:
  assertion income >= $0
  label standard definition rate equals 20%
  definition due equals (income * rate, resident).1
```
## Article 2
```catala
scope Tax:
  exception standard definition rate
    under condition income <= $10,000
    consequence equals 10%
```
## Article 3
```catala
scope Tax:
  exception standard definition rate
    under condition income >= $10,000 and children >= 2
    consequence equals 15%
```
";

/// [`TAX`] without its conflict.
pub fn sound_tax() -> String {
    TAX.replace("income >= $10,000", "income > $10,000")
}

pub const HOUSEHOLD: &str = r#"{"income": "20000", "children": 1, "resident": true}"#;
pub const CLASHING_HOUSEHOLD: &str = r#"{"income": "10000", "children": 2, "resident": true}"#;

/// Its output is a function, which divides by its argument.
pub const SHARES: &str = "```catala
declaration scope Shares:
  input estate content money
  output share content money depends on heirs content integer
scope Shares:
  definition share of heirs equals estate / heirs
```
";

/// A structure, a list, a date, a context variable and accents.
pub const LOYER: &str = "```catala
déclaration énumération Région:
  -- Métropole
  -- Îles
déclaration structure Ménage:
  donnée région contenu Région
  donnée âges contenu liste de entier
déclaration champ d'application Éligibilité:
  entrée ménage contenu Ménage
  entrée date_d'effet contenu date
  contexte plafond contenu argent
  résultat aidé contenu argent
champ d'application Éligibilité:
  définition plafond égal à 300 €
  définition aidé égal à
    si ménage.région = Îles et date_d'effet >= |2024-01-01| alors plafond / (nombre de ménage.âges)
    sinon -5 €
```
";

/// A law with one scope `S`.
pub fn scope(variables: &str, definitions: &str) -> String {
    format!("```catala\ndeclaration scope S:\n{variables}\nscope S:\n{definitions}\n```\n")
}

/// Has more paths than any run can list.
pub fn endless() -> String {
    let inputs: String = (0..48).map(|n| format!("  input x{n} content integer\n")).collect();
    let terms: Vec<_> = (0..48).map(|n| format!("(if x{n} > {n} then {n} else 1)")).collect();
    scope(
        &(inputs + "  output total content integer"),
        &format!("  definition total equals {}", terms.join(" + ")),
    )
}

/// A lopsided tree of [`paths_of_lopsided`] paths, each with a total of its own.
///
/// Each of four bands of `age` asks about more amounts than the last, and an amount has three ranges.
pub fn lopsided(amounts: u32) -> String {
    let inputs: String = (0..amounts).map(|n| format!("  input x{n} content integer\n")).collect();
    let band = |index: u32| {
        let digit = |n: u32| {
            let unit = 10 * 3_u64.pow(n);
            format!(" + (if x{n} < {n} then 0 else if x{n} < 100 then {unit} else 2 * {unit})")
        };
        format!("{index}{}", (0..amounts * (index + 1) / 4).map(digit).collect::<String>())
    };
    let [a, b, c, d] = [0, 1, 2, 3].map(band);
    scope(
        &(inputs + "  input age content integer\n  output total content integer"),
        &format!(
            "  definition total equals if age < 18 then {a} else if age < 30 then {b} else if age < 65 then {c} else {d}"
        ),
    )
}

pub fn paths_of_lopsided(amounts: u32) -> usize {
    (1..=4).map(|quarters| 3_usize.pow(amounts * quarters / 4)).sum()
}
