//! Runs Cargo.

use std::env::consts::EXE_SUFFIX;
use std::env::{self};
use std::ffi::{OsStr, OsString};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};

use super::messages::{Message, Metadata};
use super::store::Store;
use crate::base::{Size, files, text};
use crate::build::tools;
use crate::process::{Bounds, Exit, Invocation, Runner, Watchlist};

const BOUNDS: Bounds = Bounds {
    cpu: Duration::from_secs(3600),
    wall: Duration::from_secs(1800),
    memory: Size::gib(16).0,
    stack: Size::mib(8).0,
    file: Size::gib(4).0,
};
const LONGEST_ANSWER: Size = Size::mib(256);
/// The options of `rustc -C` that hold for a library too once it is inlined.
const CHECKS: [&str; 2] = ["overflow-checks", "debug-assertions"];

/// What it takes to build crates.
pub struct Cargo<'a> {
    /// The command that will build the program. The crates get the same compiler, conditions and checks.
    pub rustc: &'a Invocation,
    /// Changes whenever that compiler does.
    pub identity: &'a str,
    /// The root of the cache.
    pub cache: &'a Path,
    pub runner: &'a Runner,
    pub watchlist: &'a Watchlist,
    /// Tells the user what they are waiting for.
    pub announce: &'a dyn Fn(&str),
}

/// A Cargo that is installed.
pub struct Tool<'a> {
    /// With no arguments yet.
    command: Invocation,
    host: String,
    runner: &'a Runner,
}

/// Versions are chosen, and their sources are on this machine.
pub struct Resolved {
    pub metadata: Metadata,
    needed_network: bool,
}

pub enum Outcome {
    Built(Vec<Message>),
    /// The errors in the user's own libraries.
    Rejected(String),
}

struct Answer {
    succeeded: bool,
    stdout: Vec<u8>,
    /// The end of stderr, ready to go under a message.
    cause: String,
}

impl Cargo<'_> {
    /// The flags of the program's command that its libraries get too.
    pub(super) fn shared_flags(&self) -> Vec<String> {
        let mut flags = Vec::new();
        let mut words = self.rustc.args.iter().filter_map(|word| word.to_str());
        while let Some(word) = words.next() {
            let flag = match word {
                "--cfg" => format!("--cfg={}", words.next().unwrap_or_default()),
                "-C" => format!("-C{}", words.next().unwrap_or_default()),
                _ => word.into(),
            };
            let is_check = CHECKS.iter().any(|check| flag.starts_with(&format!("-C{check}")));
            // A program's features are not its libraries'.
            let is_condition = flag.starts_with("--cfg=") && !flag.starts_with("--cfg=feature");
            if is_check || is_condition {
                flags.push(flag);
            }
        }
        flags
    }

    /// The Cargo beside the compiler, or else any. It will run in `folder`.
    pub(super) fn locate(&self, folder: &Path, store: &Store) -> Result<Tool<'_>> {
        let beside = Path::new(&self.rustc.program).with_file_name(format!("cargo{EXE_SUFFIX}"));
        let program: PathBuf = if beside.is_file() {
            beside
        } else {
            let found = which::which_in("cargo", env::var_os("PATH"), folder).ok();
            files::absolute(
                &found.context("`cargo` was not found on PATH; it comes with Rust, from https://rustup.rs")?,
            )?
        };

        let mut command = Invocation {
            program: self.rustc.program.clone(),
            env: self.rustc.env.clone(),
            folder: Some(folder.into()),
            ..Invocation::default()
        };
        let version = call(&command.with_args(["-vV"]), self.runner)?;
        let version = String::from_utf8_lossy(&version.stdout);
        let host = version.lines().find_map(|line| line.strip_prefix("host: "));
        let host = host.context("the compiler does not answer `-vV` as rustc does")?.into();

        let target = OsString::from(store.target());
        let settings = [
            ("RUSTC", self.rustc.program.clone()),
            ("CARGO_ENCODED_RUSTFLAGS", self.shared_flags().join("\x1f").into()),
            ("CARGO_TARGET_DIR", target.clone()),
            ("CARGO_BUILD_BUILD_DIR", target),
            // Prefers the versions that this compiler can build.
            ("CARGO_RESOLVER_INCOMPATIBLE_RUST_VERSIONS", "fallback".into()),
            ("CARGO_TERM_COLOR", "never".into()),
        ];
        command.program = program.into();
        command.env.extend(settings.map(|(name, value)| (name.into(), value)));
        Ok(Tool {
            command,
            host,
            runner: self.runner,
        })
    }
}

impl Tool<'_> {
    /// Goes to the network only for what this machine lacks.
    pub fn resolve(&self, manifest: &Path) -> Result<Resolved> {
        let words = ["metadata", "--format-version=1", "--filter-platform", &self.host];
        let mut answer = self.call(&words, manifest, false)?;
        let needed_network = !answer.succeeded;
        if needed_network {
            let failure = if answer.cause.contains("offline") {
                "cargo could not fetch what it needs; a crate's first use takes the network"
            } else {
                "cargo failed"
            };
            answer = self.call(&words, manifest, true)?;
            ensure!(answer.succeeded, "{failure}\n{}", answer.cause);
        }
        Ok(Resolved {
            metadata: serde_json::from_slice(&answer.stdout).context("cannot read what `cargo metadata` says")?,
            needed_network,
        })
    }

    pub fn build(&self, manifest: &Path, resolved: &Resolved) -> Result<Outcome> {
        let words = ["build", "--release", "--message-format=json"];
        let answer = self.call(&words, manifest, resolved.needed_network)?;
        let lines = answer.stdout.split(|&byte| byte == b'\n');
        let messages: Vec<Message> = lines.filter_map(|line| serde_json::from_slice(line).ok()).collect();
        if answer.succeeded {
            return Ok(Outcome::Built(messages));
        }

        let mut own_errors = String::new();
        let mut other_messages = String::new();
        for message in messages {
            let Message::Diagnostic { package_id, message } = message else {
                continue;
            };
            let is_local = resolved.metadata.local().any(|package| package.id == package_id);
            if is_local && message.faults_the_code() {
                own_errors += &message.rendered;
            } else if message.rendered.starts_with("error") {
                other_messages += &message.rendered;
            }
        }
        if own_errors.is_empty() {
            bail!("cargo failed\n{}{}", text::excerpt(other_messages), answer.cause);
        }
        Ok(Outcome::Rejected(own_errors))
    }

    fn call(&self, words: &[&str], manifest: &Path, is_online: bool) -> Result<Answer> {
        let mut args: Vec<&OsStr> = words.iter().map(OsStr::new).collect();
        args.extend(["--quiet".as_ref(), "--manifest-path".as_ref(), manifest.as_os_str()]);
        if !is_online {
            args.push("--offline".as_ref());
        }
        call(&self.command.with_args(args), self.runner)
    }
}

fn call(invocation: &Invocation, runner: &Runner) -> Result<Answer> {
    let mut workspace = runner.workspace()?;
    let invocation = tools::with_temporary_folder(invocation, workspace.folder());
    let mut process = workspace.start(&invocation, BOUNDS, None)?;
    let mut stdout = Vec::new();
    process.by_ref().take(LONGEST_ANSWER.0).read_to_end(&mut stdout)?;
    let outcome = process.wait()?;
    ensure!(
        matches!(outcome.exit, Exit::Status(_)),
        "{}: {}",
        text::path(&invocation.program),
        outcome.exit
    );
    let stderr = text::lossless(&outcome.stderr);
    // Its warnings come first.
    let from_error = stderr.find("error").map_or(&*stderr, |start| &stderr[start..]);
    Ok(Answer {
        succeeded: outcome.succeeded(),
        stdout,
        cause: text::excerpt(from_error),
    })
}
