//! A scratch copy of the corpus, with stand-ins for its external modules.

pub mod concolic;
pub mod printed;
pub mod recorded;
pub mod sexp;
pub mod site;
pub mod transcript;

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;
use walkdir::WalkDir;

pub const EXAMPLES: &str = "catala-examples";
pub const EXAMPLES_BEFORE: &str = "catala-examples-before";

/// The largest scope of the CUTECat paper.
pub const HOUSING_FILE: &str = "aides_logement/Aides_logement.catala_fr";
pub const RENTAL_SCOPE: &str = "CalculAidePersonnaliséeLogementLocatif";
pub const PLACES: [&str; 9] = [
    "Métropole",
    "Guadeloupe",
    "Guyane",
    "Martinique",
    "LaRéunion",
    "Mayotte",
    "SaintBarthélemy",
    "SaintMartin",
    "SaintPierreEtMiquelon",
];

const POSTCODES: &str = "asp/aide_fibre/ocaml/Eligibilite_commune.ml";

pub struct Corpus {
    scratch: TempDir,
    /// Where the corpus itself is.
    pub original: PathBuf,
    /// A project file that names the stand-ins, for `--config`.
    pub stand_ins: String,
}

impl Corpus {
    /// Works on a copy, because a transcript is run on a file that is cut short at its block.
    pub fn stage(source: &Path) -> Result<Corpus> {
        let postcodes =
            fs::read_to_string(source.join(EXAMPLES).join(POSTCODES)).with_context(|| {
                format!("{} is not the corpus of docs/conformance.md", source.display())
            })?;
        let scratch = tempfile::tempdir()?;
        for entry in WalkDir::new(source).follow_links(true).into_iter().flatten() {
            if is_catala(entry.path()) || is_jay(entry.path()) || entry.file_name() == "clerk.toml"
            {
                let copy = scratch.path().join(entry.path().strip_prefix(source)?);
                fs::create_dir_all(copy.parent().context("a file lies in a folder")?)?;
                fs::write(copy, fs::read(entry.path())?)?;
            }
        }
        let folder = scratch.path().join("stand_ins");
        fs::create_dir(&folder)?;
        let communes = include_str!("../stand_ins/eligibilite_commune.catala_fr");
        for (name, text) in [
            ("casuist.toml", include_str!("../stand_ins/stand_ins.toml")),
            ("oracles.catala_fr", include_str!("../stand_ins/oracles.catala_fr")),
            ("eligibilite_commune.catala_fr", &communes.replace("[]", &postcode_list(&postcodes)?)),
        ] {
            fs::write(folder.join(name), text)?;
        }
        Ok(Corpus {
            original: source.canonicalize()?,
            stand_ins: folder.join("casuist.toml").display().to_string(),
            scratch,
        })
    }

    pub fn folder(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    /// A place for a file that is not kept.
    pub fn temporary(&self, name: &str) -> String {
        self.folder(name).display().to_string()
    }
}

fn is_catala(path: &Path) -> bool {
    let name = path.to_string_lossy();
    let extension = name.trim_end_matches(".md").rsplit('.').next();
    matches!(extension, Some("catala_en" | "catala_fr" | "catala_pl"))
}

/// A program in Jay or natodefa, or what is expected of one.
fn is_jay(path: &Path) -> bool {
    [".jay", ".natodefa", ".expect.s"].iter().any(|end| path.to_string_lossy().ends_with(end))
}

/// The Catala files in `root/under`, sorted, relative to `root`.
pub fn catala_files(root: &Path, under: &str) -> Result<Vec<String>> {
    let mut files = Vec::new();
    for entry in WalkDir::new(root.join(under)).sort_by_file_name() {
        let path = entry?.into_path();
        if is_catala(&path) {
            files.push(path.strip_prefix(root)?.display().to_string());
        }
    }
    Ok(files)
}

/// The OCaml table has one postcode on each line.
fn postcode_list(ocaml: &str) -> Result<String> {
    let codes: BTreeSet<u32> =
        ocaml.lines().filter_map(|line| line.trim().strip_suffix(';')?.parse().ok()).collect();
    ensure!(!codes.is_empty(), "{POSTCODES} holds no postcodes");
    Ok(format!("[{}]", codes.iter().map(u32::to_string).collect::<Vec<_>>().join("; ")))
}
