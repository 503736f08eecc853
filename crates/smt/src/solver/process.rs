//! The solver as a child process that can be stopped at any moment.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::{Duration, Instant};

const WATCH_INTERVAL: Duration = Duration::from_millis(20);
const MAX_REPLY_BYTES: u64 = 64 << 20;

pub(super) struct Process {
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    watched: Arc<Mutex<Watched>>,
}

struct Watched {
    child: Child,
    #[cfg(unix)]
    watchdog: Watchdog,
    /// Set while a reply is awaited.
    deadline: Option<Instant>,
    interrupted: Arc<AtomicBool>,
    is_stopped: bool,
}

impl Watched {
    fn stop(&mut self) {
        if std::mem::replace(&mut self.is_stopped, true) {
            return;
        }
        #[cfg(unix)]
        self.watchdog.kill_group();
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// Leads the solver's process group, and kills it when a pipe from this process closes: so the
/// solver ends even if Casuist gets SIGKILL. A group, since the command may be a script.
#[cfg(unix)]
struct Watchdog(Child);

#[cfg(unix)]
impl Watchdog {
    fn over(solver: &mut Command) -> io::Result<Watchdog> {
        use std::os::unix::process::CommandExt;
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", "read line; kill -s KILL 0"]).process_group(0);
        let shell =
            shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
        solver.process_group(shell.id() as i32);
        Ok(Watchdog(shell))
    }

    fn kill_group(&mut self) {
        // Waiting closes the pipe.
        let _ = self.0.wait();
    }
}

#[cfg(unix)]
impl Drop for Watchdog {
    fn drop(&mut self) {
        self.kill_group();
    }
}

fn lock(watched: &Mutex<Watched>) -> MutexGuard<'_, Watched> {
    watched.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Process {
    pub(super) fn start(words: &[String]) -> io::Result<Process> {
        let (program, arguments) = words.split_first().ok_or(io::ErrorKind::NotFound)?;
        let mut command = Command::new(program);
        command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        #[cfg(unix)]
        let watchdog = Watchdog::over(&mut command)?;
        let mut child = command.spawn()?;
        let input = child.stdin.take().expect("piped");
        let output = BufReader::new(child.stdout.take().expect("piped"));
        let watched = Arc::new(Mutex::new(Watched {
            child,
            #[cfg(unix)]
            watchdog,
            deadline: None,
            interrupted: Arc::default(),
            is_stopped: false,
        }));
        let process = Process { input, output, watched };
        let watched = Arc::downgrade(&process.watched);
        std::thread::Builder::new().spawn(move || watch(&watched))?;
        Ok(process)
    }

    pub(super) fn interrupt_on(&mut self, interrupted: Arc<AtomicBool>) {
        lock(&self.watched).interrupted = interrupted;
    }

    /// Sends a few commands that have no answer.
    pub(super) fn send(&mut self, commands: &str) -> io::Result<()> {
        self.input.write_all(commands.as_bytes())
    }

    /// Sends commands of which only the last answers, and reads that one expression.
    ///
    /// Fails with [`io::ErrorKind::TimedOut`] if the process had to be stopped.
    pub(super) fn ask(&mut self, commands: &str, deadline: Instant) -> io::Result<String> {
        lock(&self.watched).deadline = Some(deadline);
        let reply = self.input.write_all(commands.as_bytes()).and_then(|()| self.read_expression());
        let mut watched = lock(&self.watched);
        watched.deadline = None;
        if watched.is_stopped { Err(io::ErrorKind::TimedOut.into()) } else { reply }
    }

    fn read_expression(&mut self) -> io::Result<String> {
        let mut output = (&mut self.output).take(MAX_REPLY_BYTES);
        let (mut reply, mut depth) = (String::new(), 0i64);
        while depth > 0 || reply.trim().is_empty() {
            let start = reply.len();
            if output.read_line(&mut reply)? == 0 {
                return Err(io::ErrorKind::UnexpectedEof.into());
            }
            if reply.starts_with("(error") {
                break;
            }
            let nesting = |byte| i64::from(byte == b'(') - i64::from(byte == b')');
            depth += reply[start..].bytes().map(nesting).sum::<i64>();
        }
        Ok(reply)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        lock(&self.watched).stop();
    }
}

fn watch(watched: &Weak<Mutex<Watched>>) {
    loop {
        std::thread::sleep(WATCH_INTERVAL);
        let Some(watched) = watched.upgrade() else { return };
        let mut watched = lock(&watched);
        let is_interrupted = watched.interrupted.load(Relaxed);
        if watched.deadline.is_some_and(|end| is_interrupted || Instant::now() > end) {
            return watched.stop();
        }
    }
}
