//! Joining the shards of `mutate`.

use serde_json::Value as Json;

use super::read::Saved;
use super::{Whole, items, scope, text};
use crate::commands::mutate::Counts;
use crate::exit::Result;
use crate::render::scope::list;

pub fn join(shards: &[Saved]) -> Result<Whole> {
    let mut json = scope::joined(shards, "open_places")?;
    let mut slips: Vec<(usize, &Json, Option<&String>)> = Vec::new();
    let mut counts = Counts::default();
    for shard in shards {
        let positions = (0..).filter(|&position| shard.stamp.shard.share().holds(position));
        let mut survivors = shard.stamp.detail.survivors.iter();
        if shard.report["mutants"] != shard.list("slips")?.len() {
            return Err(shard.damaged("it does not list every slip"));
        }
        for (slip, position) in shard.list("slips")?.iter().zip(positions) {
            *match text(&slip["fate"]) {
                "killed_by_check" => &mut counts.by_check,
                "killed_by_suite" => &mut counts.by_suite,
                "equivalent" => &mut counts.equivalent,
                "survives" => &mut counts.survivors,
                _ => &mut counts.open,
            } += 1;
            let survivor = if slip["fate"] == "survives" { survivors.next() } else { None };
            slips.push((position, slip, survivor));
        }
    }
    slips.sort_by_key(|(position, ..)| *position);
    counts.cut_short = slips.is_empty() && !items(&json["open_places"]).is_empty();
    counts.add_json(&mut json, slips.iter().map(|(_, slip, _)| (*slip).clone()).collect());

    let with_fate = |fate: &'static str| {
        items(&json["slips"]).iter().filter(move |slip| slip["fate"] == fate).map(|slip| {
            let line = format!("{}: {}", text(&slip["at"]), text(&slip["slip"]));
            match slip["reason"].as_str() {
                Some(reason) => format!("{line}: {reason}"),
                None if slip["bounded"] == true => line + " (within the bounds)",
                None => line,
            }
        })
    };
    let survivors = slips.iter().filter_map(|(.., survivor)| *survivor);
    let text = survivors.map(|survivor| format!("{survivor}\n\n")).collect::<String>()
        + &counts.headline(text(&json["entry"]))
        + &list("equivalent", with_fate("equivalent"))
        + &list("open slips", with_fate("open"))
        + &scope::lists(&json, "open_places");
    Ok(Whole { json, text, exit: counts.verdict().1 })
}
