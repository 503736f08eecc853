//! A table of inputs, streamed through every core and back in order.

mod columns;
mod table;
mod writer;

use std::sync::{Condvar, Mutex};

use casuist_analysis::{Monitor, RowRunner, Specialised, longest_list};
use casuist_core::Datum;
use casuist_core::frontend::Conventions;
use casuist_report::population::RowError;
use casuist_report::shard::Shard;
use casuist_report::{Entry, Error, Result};

use crate::input::TextInput;
use crate::sync::lock;
pub use columns::Columns;
pub use table::{Chunk, Table};
pub use writer::RowWriter;

/// A table with fewer rows is done before it could be compiled.
const FEWEST_COMPILED: usize = 100;
/// Longer lists are left to the machine.
const LONGEST_COMPILED_LIST: usize = 12;
/// The machine takes as much in a search.
const STACK_BYTES: usize = 16 << 20;

pub struct Population {
    pub table: TextInput,
    pub conventions: Conventions,
    pub shard: Option<Shard>,
    pub jobs: Option<usize>,
    /// Whether every row goes to the machine.
    pub is_interpreted: bool,
}

pub type RowResult = Result<Vec<Datum>, RowError>;

/// One version of the law, ready for the rows.
pub struct Prepared<'a> {
    pub columns: Columns<'a>,
    specialised: Option<Specialised>,
}

impl<'a> Prepared<'a> {
    /// The first rows say how long lists are.
    pub fn new(
        columns: Columns<'a>,
        table: &Table,
        options: &Population,
        monitor: &Monitor,
    ) -> Prepared<'a> {
        let rows = table.first_rows();
        let longest =
            rows.iter().filter_map(|row| Some(longest_list(&columns.read(row).ok()?))).max();
        let longest = longest.filter(|_| !options.is_interpreted && rows.len() >= FEWEST_COMPILED);
        let compile = |longest: usize| {
            Specialised::new(
                &columns.entry.program,
                longest.min(LONGEST_COMPILED_LIST) as u32,
                monitor,
            )
        };
        Prepared { specialised: longest.and_then(compile), columns }
    }

    pub fn entry(&self) -> &'a Entry {
        self.columns.entry
    }

    pub fn runner(&self) -> RowRunner<'_> {
        RowRunner::new(&self.entry().program, self.specialised.as_ref())
    }
}

/// Runs the rows that could be read.
pub fn run(runner: &mut RowRunner, inputs: &[RowResult]) -> Vec<RowResult> {
    let mut endings =
        runner.run(&inputs.iter().flatten().map(|it| &it[..]).collect::<Vec<_>>()).into_iter();
    let result = |it: &RowResult| {
        it.as_ref().map_err(Clone::clone)?;
        RowError::or_outputs(endings.next().expect("one for each row that was read"))
    };
    inputs.iter().map(result).collect()
}

/// What has been handed on, and the first error.
struct Progress<F> {
    next: u64,
    take: F,
    error: Option<Error>,
}

/// Lets the other threads go on, and so end, if this one panics.
struct Turn<'a, F>(&'a Mutex<Progress<F>>, &'a Condvar);

impl<F> Drop for Turn<'_, F> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            lock(self.0).error = Some(Error::BrokenPipe);
            self.1.notify_all();
        }
    }
}

/// Each thread has a worker of its own, whose results `take` gets in the order of the table.
pub fn stream<T, W: FnMut(&Chunk) -> T>(
    table: Table,
    (options, monitor): (&Population, &Monitor),
    worker: impl Fn() -> W + Sync,
    take: impl FnMut(T) -> Result<()> + Send,
) -> Result<()> {
    let (table, turn) = (Mutex::new((0, table)), Condvar::new());
    let progress = Mutex::new(Progress { next: 0, take, error: None });
    let work = || {
        let (_turn, mut work, mut chunk) = (Turn(&progress, &turn), worker(), Chunk::default());
        loop {
            let (number, read) = {
                let (count, table) = &mut *lock(&table);
                *count += 1;
                (*count - 1, table.read(&mut chunk))
            };
            let read = read.and_then(|()| match monitor.is_interrupted() {
                true => {
                    Err(Error::Undecided(casuist_core::Diagnostic::new("the run was interrupted")))
                }
                false => Ok(work(&chunk)),
            });
            let waited =
                turn.wait_while(lock(&progress), |it| it.next != number && it.error.is_none());
            let Ok(mut progress) = waited else { return };
            if progress.error.is_none() {
                progress.error = read.and_then(&mut progress.take).err();
            }
            progress.next += 1;
            monitor.advance_by(chunk.rows().len() as u64);
            turn.notify_all();
            if chunk.rows().is_empty() || progress.error.is_some() {
                return;
            }
        }
    };
    let threads =
        options.jobs.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from));
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES).build();
    pool.map_err(|error| Error::new(format!("cannot start {threads} threads: {error}")))?
        .broadcast(|_| work());
    lock(&progress).error.take().map_or(Ok(()), Err)
}
