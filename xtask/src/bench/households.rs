//! Seeded households for two scopes of the French benefits.

use std::fs::File;
use std::io::{BufWriter, Write};

use anyhow::Result;
use fastrand::Rng;

use crate::corpus::PLACES;

pub const FAMILY_FILE: &str = "allocations_familiales/Allocations_familiales.catala_fr";
pub const FAMILY_SCOPE: &str = "AllocationsFamiliales";

/// Each input's name, with its cell.
pub type Household = Vec<(&'static str, String)>;

fn amount(rng: &mut Rng, most: u32) -> String {
    format!("{}.{:02}", rng.u32(..most), rng.u8(..100))
}

fn date(rng: &mut Rng, years: std::ops::Range<u32>) -> String {
    format!("{}-{:02}-{:02}", rng.u32(years), rng.u8(1..=12), rng.u8(1..=28))
}

fn one_of(rng: &mut Rng, cases: &[&str]) -> String {
    cases[rng.usize(..cases.len())].into()
}

fn one_in(rng: &mut Rng, count: u8) -> String {
    (rng.u8(..count) == 0).to_string()
}

pub fn tenant(rng: &mut Rng) -> Household {
    // A shared flat is not also a room.
    let dwelling = rng.u8(..6);
    vec![
        ("loyer_principal", amount(rng, 1500)),
        ("ressources_ménage_arrondies", amount(rng, 30_000)),
        ("bénéficiaire_aide_adulte_ou_enfant_handicapés", one_in(rng, 8)),
        ("date_courante", date(rng, 2021..2025)),
        ("nombre_personnes_à_charge", rng.u8(..7).to_string()),
        ("situation_familiale_calcul_apl", one_of(rng, &["PersonneSeule", "Couple"])),
        ("zone", one_of(rng, &["Zone1", "Zone2", "Zone3"])),
        ("logement_est_chambre", (dwelling == 0).to_string()),
        ("âgées_ou_handicap_adultes_hébergées_onéreux_particuliers", one_in(rng, 8)),
        (
            "type_aide",
            one_of(
                rng,
                &[
                    "AidePersonnaliséeLogement",
                    "AllocationLogementFamiliale",
                    "AllocationLogementSociale",
                ],
            ),
        ),
        ("colocation", (dwelling == 1).to_string()),
        ("réduction_loyer_solidarité", amount(rng, 60)),
        ("logement_meublé_d842_2", one_in(rng, 5)),
        ("résidence", one_of(rng, &PLACES)),
    ]
}

/// With up to four children, written as `tests --emit csv` writes them.
pub fn family(rng: &mut Rng) -> Household {
    let count = rng.u8(..=4);
    let child = |number: u8| {
        format!(
            "Enfant {{ -- identifiant: {number} -- obligation_scolaire: {} -- rémuneration_mensuelle: {} € \
             -- date_de_naissance: |{}| -- prise_en_charge: {} -- a_déjà_ouvert_droit_aux_allocations_familiales: {} \
             -- bénéficie_titre_personnel_aide_personnelle_logement: faux }}",
            one_of(rng, &["Avant", "Pendant", "Après"]),
            rng.u32(..3) * 500,
            date(rng, 2000..2020),
            one_of(
                rng,
                &[
                    "EffectiveEtPermanente",
                    "GardeAlternéePartageAllocations",
                    "GardeAlternéeAllocataireUnique"
                ]
            ),
            one_of(rng, &["vrai", "faux"]),
        )
    };
    let children: Vec<String> = (0..count).map(child).collect();
    vec![
        ("personne_charge_effective_permanente_est_parent", "true".into()),
        ("personne_charge_effective_permanente_remplit_titre_I", one_in(rng, 2)),
        ("ressources_ménage", amount(rng, 120_000)),
        ("résidence", one_of(rng, &PLACES)),
        ("date_courante", date(rng, 2020..2024)),
        ("enfants_à_charge", format!("[{}]", children.join("; "))),
        ("avait_enfant_à_charge_avant_1er_janvier_2012", one_in(rng, 2)),
    ]
}

/// As CSV. No cell holds a comma.
pub fn save(path: &str, households: impl Iterator<Item = Household>) -> Result<()> {
    let mut file = BufWriter::new(File::create(path)?);
    for (index, household) in households.enumerate() {
        let (names, cells): (Vec<_>, Vec<_>) = household.into_iter().unzip();
        if index == 0 {
            writeln!(file, "{}", names.join(","))?;
        }
        writeln!(file, "{}", cells.join(","))?;
    }
    Ok(file.flush()?)
}
