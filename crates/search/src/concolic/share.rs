//! Dealing paths out to processes that never hear of each other.
//!
//! Each explores the top of the tree, down to a depth called the cut. A subtree at the cut, or a
//! path that ends above it, belongs to the one that its trail names. So the shares are disjoint and
//! leave nothing out wherever the cut is, which decides only how even they are.

/// One of `count` parts of some work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Share {
    /// From 0.
    pub index: u32,
    pub count: u32,
}

impl Share {
    pub const WHOLE: Share = Share { index: 0, count: 1 };

    /// For items that can be numbered. Each round of dealing starts somewhere else, so that no
    /// pattern in the items falls to one share.
    pub fn holds(self, position: usize) -> bool {
        let (position, count) = (position as u64, u64::from(self.count));
        (position + scramble(position / count) % count) % count == u64::from(self.index)
    }

    pub(super) fn owns(self, trail: Trail) -> bool {
        trail.0 % u64::from(self.count) == u64::from(self.index)
    }
}

/// A hash of the sides that a path has taken. It depends on no model, thread or term store.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Trail(pub u64);

impl Trail {
    pub(super) fn then(self, side: bool) -> Trail {
        Trail(scramble(self.0.wrapping_add(1 + u64::from(side))))
    }
}

/// The last step of SplitMix64. No library's hash is promised to be the same on every machine.
fn scramble(bits: u64) -> u64 {
    let bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ (bits >> 31)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_round_gives_each_share_one_item() {
        for count in 1..20 {
            for index in 0..count {
                for round in 0..20 {
                    let positions = (round * count..(round + 1) * count).map(|at| at as usize);
                    assert_eq!(positions.filter(|&at| Share { index, count }.holds(at)).count(), 1);
                }
            }
        }
    }
}
