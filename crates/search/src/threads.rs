//! Running one job on several threads.

/// Values nest as deeply as the program's types do, and are walked by recursion.
const STACK_BYTES: usize = 64 << 20;

/// Runs `job` on so many threads at once, and gives each one's result.
pub fn on_threads<T: Send>(count: usize, job: impl Fn() -> T + Sync) -> Vec<T> {
    beside_threads(count.saturating_sub(1), &job, &job)
}

/// Runs `own` on this thread, and `job` on so many others. Gives the result of `own` first.
pub fn beside_threads<T: Send>(
    others: usize,
    job: impl Fn() -> T + Sync,
    own: impl FnOnce() -> T,
) -> Vec<T> {
    std::thread::scope(|scope| {
        let spawn =
            |_| std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, &job);
        // With fewer threads than asked for, the work is only slower.
        let helpers: Vec<_> = (0..others).map(spawn).filter_map(Result::ok).collect();
        let mut results = vec![own()];
        for helper in helpers {
            results.push(helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        results
    })
}
