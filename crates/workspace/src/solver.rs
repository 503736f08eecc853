//! Finding the solver.

pub mod dump;
mod install;

use std::env::consts::EXE_SUFFIX;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use casuist_core::Diagnostic;
use etcetera::BaseStrategy;

use crate::event::{Event, Observer};
use crate::options::Options;
use casuist_report::{Error, Result};

/// Earlier releases are a hundred times slower on queries that round money.
const OLDEST_USABLE: (u32, u32) = (4, 13);

/// Generous, since a cluster may start many copies at once from a slow disk.
const LONGEST_START: Duration = Duration::from_secs(20);

const BY_HAND: &str = "install Z3 4.13 or later (github.com/Z3Prover/z3) and put it on PATH, or name it with --solver";

/// The complete command, which reads SMT-LIB 2 from standard input.
pub fn find_or_install(options: &Options, observer: &Observer) -> Result<Vec<String>> {
    if let Some(command) = options.solver.as_deref().filter(|command| !command.trim().is_empty()) {
        return named(command);
    }
    if let Some(z3) = beside_executable().or_else(in_cache) {
        return Ok(reading_standard_input(&z3));
    }
    let on_path: Vec<PathBuf> = which::which_all("z3").into_iter().flatten().collect();
    if let Some(z3) = on_path.iter().find(|z3| is_usable(z3)) {
        return Ok(reading_standard_input(z3));
    }
    let missing = match on_path.first() {
        Some(z3) => format!("`{}` is not a working Z3 of version 4.13 or later", z3.display()),
        None => "no solver was found".to_owned(),
    };
    if options.offline {
        let help = format!("run `casuist setup`, or {BY_HAND}");
        return Err(Error::with_help(missing, help));
    }
    observer(Event::Installing(&missing));
    Ok(reading_standard_input(&ensure_pinned(observer)?))
}

/// The pinned Z3 in the cache, which is installed there unless it already works.
pub fn ensure_pinned(observer: &Observer) -> Result<PathBuf> {
    if let Some(z3) = in_cache() {
        return Ok(z3);
    }
    let z3 = cached_path().ok_or_else(|| {
        Diagnostic::new("there is no home folder to keep the solver in")
            .with_help("set CASUIST_CACHE_DIR")
    })?;
    install::install(&z3, observer)?;
    Ok(z3)
}

fn named(command: &str) -> Result<Vec<String>> {
    // A path is one word, whatever spaces or backslashes it holds.
    let words = if Path::new(command).is_file() {
        vec![command.to_owned()]
    } else {
        shlex::split(command)
            .filter(|words| !words.is_empty())
            .ok_or_else(|| Error::new(format!("cannot split the solver `{command}` into words")))?
    };
    match (which::which(&words[0]), words.len()) {
        (Ok(program), 1) => Ok(reading_standard_input(&program)),
        (Ok(_), _) => Ok(words),
        (Err(_), _) => Err(Diagnostic::new(format!("cannot run the solver `{}`", words[0]))
            .with_help("--solver and CASUIST_SOLVER name an executable file or a program on PATH")
            .into()),
    }
}

/// cvc5 is known by its name, and any other solver is taken for a Z3.
fn reading_standard_input(solver: &Path) -> Vec<String> {
    let is_cvc5 = solver.file_name().is_some_and(|it| it.as_encoded_bytes().starts_with(b"cvc5"));
    let flags: &[&str] = if is_cvc5 { &["--lang=smt2", "--incremental"] } else { &["-in"] };
    [solver.display().to_string()].into_iter().chain(flags.iter().map(|&it| it.into())).collect()
}

fn executable_name() -> String {
    format!("z3{EXE_SUFFIX}")
}

fn beside_executable() -> Option<PathBuf> {
    let own = std::env::current_exe().ok()?;
    // Installers such as pipx put a link on PATH, which only Linux follows by itself.
    let folder = own.canonicalize().unwrap_or(own).parent()?.to_owned();
    // On Windows, pip puts this executable in `Scripts` and the solver in `bin`.
    let of_pip = cfg!(windows).then(|| folder.with_file_name("bin"));
    let folders = std::iter::once(folder).chain(of_pip);
    folders.map(|folder| folder.join(executable_name())).find(|z3| is_usable(z3))
}

fn in_cache() -> Option<PathBuf> {
    cached_path().filter(|z3| is_usable(z3))
}

pub fn cache_folder() -> Option<PathBuf> {
    match std::env::var_os("CASUIST_CACHE_DIR").filter(|folder| !folder.is_empty()) {
        Some(folder) => std::path::absolute(folder).ok(),
        None => Some(etcetera::choose_base_strategy().ok()?.cache_dir().join("casuist")),
    }
}

fn cached_path() -> Option<PathBuf> {
    Some(cache_folder()?.join(format!("z3-{}", install::VERSION)).join(executable_name()))
}

fn is_usable(z3: &Path) -> bool {
    banner(z3).and_then(|it| version_in(&it)).is_some_and(|version| version >= OLDEST_USABLE)
}

/// The first line that it prints of its version, unless it cannot start, or hangs.
fn banner(z3: &Path) -> Option<String> {
    let mut command = Command::new(z3);
    command.arg("--version").stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut child = command.spawn().ok()?;
    let (output, (sender, receiver)) = (child.stdout.take()?, mpsc::channel());
    std::thread::spawn(move || sender.send(BufReader::new(output.take(1000)).lines().next()));
    let line = receiver.recv_timeout(LONGEST_START);
    let _ = child.kill();
    let _ = child.wait();
    line.ok()??.ok()
}

/// Reads the likes of `Z3 version 4.13.3 - 64 bit`.
fn version_in(banner: &str) -> Option<(u32, u32)> {
    let mut numbers = banner.trim().strip_prefix("Z3 version ")?.split(['.', ' ']);
    Some((numbers.next()?.parse().ok()?, numbers.next()?.parse().ok()?))
}
