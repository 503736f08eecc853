//! A line of progress on a terminal, while a search runs.

use std::sync::mpsc;
use std::time::Duration;

use casuist_analysis::Monitor;
use indicatif::{ProgressBar, ProgressStyle};

use crate::console;

pub fn with_progress<T>(monitor: &Monitor, name: &str, work: impl FnOnce() -> T) -> T {
    if !console::shows_progress() {
        return work();
    }
    let (working, finished) = mpsc::channel::<()>();
    std::thread::scope(|threads| {
        threads.spawn(move || show_progress(monitor, name, &finished));
        let _hang_up_when_done = working;
        work()
    })
}

fn show_progress(monitor: &Monitor, name: &str, finished: &mpsc::Receiver<()>) {
    let style = ProgressStyle::with_template("{spinner} {elapsed} {wide_msg}");
    let bar = ProgressBar::new_spinner().with_style(style.expect("the template is well formed"));
    while finished.recv_timeout(Duration::from_millis(150)) == Err(mpsc::RecvTimeoutError::Timeout)
    {
        let progress = monitor.progress();
        let mut message = match progress.total {
            Some(total) => format!("{name}: {} of {total} done", progress.done),
            None => format!("{name}: {} explored", progress.done),
        };
        if progress.findings > 0 {
            message += &format!(", {} found", progress.findings);
        }
        if monitor.is_interrupted() {
            message += ", stopping";
        }
        bar.set_message(message);
        bar.tick();
    }
    bar.finish_and_clear();
}
