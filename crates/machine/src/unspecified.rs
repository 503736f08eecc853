//! The choices that a language leaves open, such as the order of a hash table, as a run makes them.

use crate::Limit;

/// Steps through every sequence of choices, one run at a time.
#[derive(Default)]
pub(crate) struct Unspecified {
    /// For each choice of this run, what is taken and how many options there are.
    choices: Vec<(i64, i64)>,
    made: usize,
    /// Where the first one was made, and what it is about.
    pub first: Option<Limit>,
}

impl Unspecified {
    pub(crate) fn choose(&mut self, count: i64) -> i64 {
        if self.made == self.choices.len() {
            self.choices.push((0, count));
        }
        self.made += 1;
        self.choices[self.made - 1].0
    }

    /// Prepares the next run, unless every sequence has been tried.
    pub(crate) fn advance(&mut self) -> bool {
        self.made = 0;
        while let Some((taken, count)) = self.choices.pop() {
            if taken + 1 < count {
                self.choices.push((taken + 1, count));
                return true;
            }
        }
        false
    }
}
