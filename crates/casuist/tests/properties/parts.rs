//! A suite of paths is the same however it is divided, stopped and resumed.

use std::sync::Mutex;

use casuist_analysis::{Bookmark, Case, Options, PathSink, Share, Status, Strategy, Trail};
use casuist_core::ir::Program;

use crate::harness::{Loaded, analysis, for_each_law, options};
use crate::laws::{small, wide};

/// Keeps a bookmark before every path.
#[derive(Default)]
struct Collector {
    trails: Mutex<Vec<u64>>,
    bookmarks: Mutex<Vec<Bookmark>>,
}

impl PathSink for Collector {
    fn take(&self, trail: Trail, _: &Case) -> std::io::Result<()> {
        self.trails.lock().unwrap().push(trail.0);
        Ok(())
    }

    fn wants_bookmark(&self) -> bool {
        true
    }

    fn keep(&self, bookmark: &Bookmark) -> std::io::Result<()> {
        self.bookmarks.lock().unwrap().push(bookmark.clone());
        Ok(())
    }
}

struct Listed {
    trails: Vec<u64>,
    covered: Vec<bool>,
    on_the_way: Vec<Bookmark>,
    left: Option<Bookmark>,
}

/// `None` if the question is refused, or leaves a place open.
fn list(
    program: &Program,
    options: &Options,
    share: Share,
    from: Option<&Bookmark>,
) -> Option<Listed> {
    let sink = Collector::default();
    let listed = analysis(program).paths(share, from, &sink, options).ok()?;
    listed.report.outcome.conditions().open.is_empty().then(|| Listed {
        trails: sink.trails.into_inner().unwrap(),
        covered: listed.statuses.iter().map(|status| *status == Status::Covered).collect(),
        on_the_way: sink.bookmarks.into_inner().unwrap(),
        left: listed.bookmark,
    })
}

fn sorted(parts: &[&[u64]]) -> Vec<u64> {
    let mut all = parts.concat();
    all.sort_unstable();
    all
}

#[test]
fn shares_and_instalments_hold_every_path_once() {
    let draft = |seed| if seed % 2 == 0 { small(seed, None) } else { wide(seed) };
    let tally = for_each_law(24, draft, |seed, Loaded { program, .. }, tally| {
        let mut random = fastrand::Rng::with_seed(seed);
        let [one, two] = [1, 2].map(|jobs| options(Strategy::Auto, jobs));
        let Some(whole) = list(program, &two, Share::WHOLE, None) else { return };
        let expected = sorted(&[&whole.trails]);
        assert!(expected.windows(2).all(|pair| pair[0] < pair[1]), "two paths have one trail");
        tally.note(if expected.len() > 5 { "many paths" } else { "few paths" });

        let count = random.u32(2..5);
        let shares = (0..count)
            .map(|index| list(program, &one, Share { index, count }, None).unwrap().trails);
        assert_eq!(sorted(&[&shares.flatten().collect::<Vec<_>>()]), expected);

        let bookmark = random.choice(&whole.on_the_way).unwrap();
        let rest = list(program, &one, Share::WHOLE, Some(bookmark)).unwrap();
        assert_eq!(sorted(&[&whole.trails[..bookmark.cases as usize], &rest.trails]), expected);
        assert_eq!(rest.covered, whole.covered);

        let (mut trails, mut from) = (Vec::new(), None);
        while trails.is_empty() || from.is_some() {
            let max_cases = Some((trails.len() + random.usize(1..=expected.len())) as u64);
            let options = Options { max_cases, ..two.clone() };
            let instalment = list(program, &options, Share::WHOLE, from.as_ref()).unwrap();
            trails.extend(instalment.trails);
            from = instalment.left;
        }
        assert_eq!(sorted(&[&trails]), expected);
    });
    tally.expect("many paths", 20);
}
