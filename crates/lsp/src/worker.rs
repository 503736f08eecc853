//! A thread with a workspace, which does one job at a time and outlives any that panics.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use casuist_report::{Error, Result};
use casuist_workspace::{Cancel, Files, Observer, Options, Workspace};
use crossbeam_channel::{Sender, unbounded};

/// Half of what a command has, since there are four of these.
const STACK_BYTES: usize = casuist_workspace::STACK_BYTES / 2;

/// After such jobs on the housing benefits, idle solvers held 360 MB.
const LONG_JOB: Duration = Duration::from_millis(500);

type Job<E> = Box<dyn FnOnce(&mut Workspace) -> E + Send>;

/// It ends once it is dropped and its jobs are done.
pub struct Worker<E> {
    jobs: Sender<Job<E>>,
}

impl<E: Send + 'static> Worker<E> {
    pub fn start(
        options: &Options,
        files: &Arc<Files>,
        observer: &Observer,
        events: &Sender<E>,
    ) -> Result<Worker<E>> {
        let (options, files, observer) = (options.clone(), files.clone(), observer.clone());
        let (events, (jobs, queue), (ready, started)) =
            (events.clone(), unbounded::<Job<E>>(), unbounded());
        let work = move || match Workspace::new(options, files, observer) {
            Ok(mut workspace) => {
                drop(ready);
                for job in queue {
                    let started = Instant::now();
                    let _ = events.send(job(&mut workspace));
                    if started.elapsed() > LONG_JOB {
                        workspace.end_solvers();
                    }
                }
            }
            Err(error) => drop(ready.send(error)),
        };
        let thread = thread::Builder::new().stack_size(STACK_BYTES).spawn(work);
        thread.map_err(|error| Error::new(format!("cannot start a thread: {error}")))?;
        started.recv().map_or(Ok(Worker { jobs }), Err)
    }

    /// Exactly one event follows, even if the job is cancelled.
    pub fn run<T>(
        &self,
        job: impl FnOnce(&Workspace) -> Result<T> + Send + 'static,
        event: impl FnOnce(Result<T>) -> E + Send + 'static,
    ) -> Cancel {
        let cancel = Cancel::default();
        let own = cancel.clone();
        let _ = self.jobs.send(Box::new(move |workspace| {
            if own.is_cancelled() {
                return event(Err(Error::new("the work was cancelled")));
            }
            workspace.set_cancel(own);
            let bug = "this is a bug in Casuist, not in your program; please report it";
            let result = catch_unwind(AssertUnwindSafe(|| job(workspace)));
            event(result.unwrap_or_else(|_| Err(Error::new(bug))))
        }));
        cancel
    }
}
