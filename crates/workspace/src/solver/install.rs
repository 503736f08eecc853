//! Installing the pinned Z3 from the wheel that its makers publish.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use casuist_core::Diagnostic;

use super::{BY_HAND, executable_name, is_usable};
use crate::event::{Event, Observer};
use casuist_report::{Error, Result, error};

pub const VERSION: &str = "5.5.0.0";

const WHEEL_SHA256: [&str; 6] = [
    "fd14a8733748c4e5a6f8aa458ab592753436c97ee0900a17bcfd6f618bc7d060", // manylinux_2_27_x86_64
    "c5b8e9128dc835a341ab603541e8439af2c8643ee90900f77dc37e8edd6442f4", // manylinux_2_38_aarch64
    "a48f023c77cbd15a9b1a91289e72a4cf186670478a06434e1bc77c98c76b2374", // macosx_13_0_x86_64
    "e891d3a0e31f5899d3beed8345b4565787cb59d9e2bb205ec86a776674096e89", // macosx_13_0_arm64
    "da263914d924fae7893d4c85a6fcecfe5fd114a6db44919d38ed7b7ff7efef5c", // win_amd64
    "bbd26dcdadf3e40f234fa51680298602831746741edb5346a55b6ee898d2834a", // win_arm64
];

const PLATFORMS: &str =
    "Linux with glibc 2.27 (on ARM, 2.38), macOS 13 and Windows, or their later versions";

/// The user's own tools, so that their mirrors, proxies and certificates apply.
struct Installer {
    command: &'static [&'static str],
    install: &'static [&'static str],
}

const PIP_INSTALL: &[&str] = &["install", "--no-user", "--no-compile", "--no-input"];

const INSTALLERS: [Installer; 5] = [
    Installer { command: &["python3", "-I", "-m", "pip"], install: PIP_INSTALL },
    Installer { command: &["python", "-I", "-m", "pip"], install: PIP_INSTALL },
    Installer { command: &["pip3"], install: PIP_INSTALL },
    Installer { command: &["pip"], install: PIP_INSTALL },
    Installer { command: &["uv"], install: &["pip", "install", "--link-mode", "copy"] },
];

/// Each run unpacks into its own folder and ends with one rename, so two at once are safe.
pub fn install(destination: &Path, observer: &Observer) -> Result<()> {
    let installer =
        INSTALLERS.iter().find(|installer| installer.is_present()).ok_or_else(|| {
            Diagnostic::new("cannot install the solver, which takes `pip` or `uv`")
                .with_help(format!("install one of them, or {BY_HAND}"))
        })?;
    let folder = destination.parent().unwrap_or(destination);
    let unwritable = |error: std::io::Error| {
        let cause = error::describe(&error);
        Diagnostic::new(format!("cannot write the solver to `{}`: {cause}", folder.display()))
            .with_help("set CASUIST_CACHE_DIR to a folder that can be written")
    };
    fs::create_dir_all(folder).map_err(unwritable)?;
    let scratch =
        tempfile::Builder::new().prefix("partial-").tempdir_in(folder).map_err(unwritable)?;
    let hashes: String = WHEEL_SHA256.map(|hash| format!(" --hash=sha256:{hash}")).concat();
    fs::write(scratch.path().join("requirements.txt"), format!("z3-solver=={VERSION}{hashes}\n"))
        .map_err(unwritable)?;

    observer(Event::Note(&format!("installing Z3 {VERSION} into {}", folder.display())));
    installer.unpack_wheel(scratch.path())?;
    let unpacked = scratch.path().join("wheel").join("bin").join(executable_name());
    // On Windows the executable needs the runtime libraries that come with it.
    let folders = ["wheel/bin", "wheel/z3/lib"].map(|it| scratch.path().join(it).read_dir());
    let libraries = folders.into_iter().flatten().flatten().flatten().map(|entry| entry.path());
    for library in
        Vec::from_iter(libraries.filter(|it| it.extension().is_some_and(|it| it == "dll")))
    {
        let name = library.file_name().unwrap_or_default();
        let beside = unpacked.with_file_name(name);
        // One that is already there may be in use.
        if !folder.join(name).exists() {
            fs::copy(&library, folder.join(name)).map_err(unwritable)?;
        }
        fs::rename(&library, beside).map_err(unwritable)?;
    }
    if !is_usable(&unpacked) {
        let message = "the solver's wheel holds no Z3 that runs on this machine";
        return Err(Diagnostic::new(message).with_help(BY_HAND).into());
    }
    match fs::rename(&unpacked, destination) {
        // Windows will not replace the executable that another run has just put there and started.
        Err(error) if !is_usable(destination) => Err(unwritable(error).into()),
        _ => Ok(()),
    }
}

impl Installer {
    fn start(&self) -> Command {
        let mut command = Command::new(self.command[0]);
        // The wheel goes into a folder of its own, and no environment is touched.
        command.args(&self.command[1..]).stdin(Stdio::null()).env("PIP_REQUIRE_VIRTUALENV", "0");
        command
    }

    fn is_present(&self) -> bool {
        self.start().arg("--version").output().is_ok_and(|output| output.status.success())
    }

    /// `--require-hashes` refuses any file but the pinned ones, before unpacking it.
    fn unpack_wheel(&self, scratch: &Path) -> Result<()> {
        let name = self.command.join(" ").replace(" -I", "");
        let output = self
            .start()
            .args(self.install)
            .args(["--quiet", "--no-deps", "--only-binary", ":all:", "--require-hashes"])
            .arg("--target")
            .arg(scratch.join("wheel"))
            .arg("-r")
            .arg(scratch.join("requirements.txt"))
            .output()
            .map_err(|error| Error::io("run", Path::new(&name), &error))?;
        if output.status.success() {
            return Ok(());
        }
        let said = String::from_utf8_lossy(&output.stderr);
        let message = format!("`{name}` could not get z3-solver {VERSION}:\n{}", said.trim_end());
        // Pip lists the versions that it found, and uv names the platform.
        let has_versions =
            said.contains("from versions: ") && !said.contains("from versions: none");
        let help = if has_versions || said.contains("platform tag") {
            format!("there is no wheel for this platform, only for {PLATFORMS}; {BY_HAND}")
        } else {
            format!("with no network, or on a platform other than {PLATFORMS}, {BY_HAND}")
        };
        Err(Error::with_help(message, help))
    }
}
