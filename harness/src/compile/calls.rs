//! Calls a job's compiler, and tells what it says of the source from what is wrong with the machine.

use std::ffi::OsString;
use std::fs;
use std::hash::Hash;
use std::path::Path;

use anyhow::{Result, anyhow};

use super::cache::Compilation;
use super::job::Job;
use super::{cache, depfile, tools};
use crate::base::{files, text};
use crate::process::{self, Exit, Invocation};

/// What compilers print when the machine, not the source, is at fault.
const MACHINE_FAULTS: [&str; 6] = [
    "No space left on device",
    "Disk quota exceeded",
    "not enough space on the disk",
    "Killed signal terminated program",
    "ld terminated with signal",
    "Resource temporarily unavailable",
];

impl Job<'_> {
    /// Calls the compiler, and holds the source and what it took in against the judge's rules.
    pub fn call_and_check(&self, command: &Invocation) -> Result<Compilation> {
        let compilation = self.call(command)?;
        if !compilation.is_accepted() {
            self.require_working_compiler(command, &self.sources.argument())?;
        }
        Ok(self.check_code(&self.users_files(&compilation)).over(compilation))
    }

    /// An error means that the compiler did not get to judge the source.
    pub fn call(&self, command: &Invocation) -> Result<Compilation> {
        let folder = self.sources.folder();
        let _ = fs::remove_file(self.depfile());
        let (exit, mut log) = tools::call(command, folder, self.builder.runner)?;
        match exit {
            Exit::Status(0) => {}
            Exit::Status(_) => {
                // A compiler also quotes the source.
                let is_quoted = |fault: &str| fault.split(' ').all(|word| text::contains(&self.code, word));
                if let Some(fault) = machine_fault(&log)
                    && !is_quoted(fault)
                {
                    let advice = format!("free some memory, or space for {}", text::path(&self.products));
                    return Err(self.cannot_build(&format!("the compiler says `{fault}`"), &advice));
                }
            }
            Exit::Crash(_) | Exit::ShellLimit => {
                return Err(self.cannot_build(&format!("the compiler was {exit}"), &log));
            }
            _ => log += "\nthe compiler needed over 120 s, 4 GiB of memory or 1 GiB of disk\n",
        }
        let mut read = depfile::read(&self.depfile(), folder);
        read.retain(|input| input.file().is_none_or(|path| !path.starts_with(&self.workshop)));
        Ok(Compilation {
            read,
            ..Compilation::of(&exit, log)
        })
    }

    /// The source is to blame only if `command` builds an empty program in its place.
    pub fn require_working_compiler(&self, command: &Invocation, source: &OsString) -> Result<()> {
        let Some(probe) = &self.language.probe else {
            return Ok(());
        };
        let compilation = self.call(&self.on_other_text(command, source, probe)?)?;
        if !compilation.is_accepted() {
            let cause = "the compiler fails even on an empty program; check its flags and installation";
            return Err(self.cannot_build(cause, &compilation.log));
        }
        Ok(())
    }

    /// The same command, with a file of this text in place of the sources.
    pub fn on_other_text(&self, command: &Invocation, source: &OsString, text: &str) -> Result<Invocation> {
        let file = self
            .workshop
            .join("probe")
            .with_extension(self.sources.main.extension().unwrap_or_default());
        files::write(&file, text.as_bytes())?;
        let mut command = command.clone();
        command
            .args
            .retain(|arg| !self.sources.companions.iter().any(|path| path == arg));
        for arg in command.args.iter_mut().filter(|arg| *arg == source) {
            *arg = file.clone().into();
        }
        Ok(command)
    }

    pub fn cannot_build(&self, cause: &str, log: &str) -> anyhow::Error {
        let hint = process::shell_limits().unwrap_or_default();
        anyhow!(
            "cannot build {}: {cause}\n{}{hint}",
            text::path(&self.sources.named),
            text::excerpt(log)
        )
    }

    /// Tries something on the compiler once, and keeps what came of it under `topic`.
    pub fn cached_probe(
        &self,
        topic: impl Hash,
        probe: impl FnOnce(&Path) -> Result<(Exit, String)>,
    ) -> Result<Compilation> {
        let key = cache::key((self.identity, topic));
        if let Some(entry) = self.builder.find(key) {
            return Ok(entry.compilation.clone());
        }
        let mut entry = cache::create(key, self.builder.notes)?;
        let (exit, log) = probe(&entry.workshop())?;
        let is_lasting = is_lasting(&exit, &log);
        entry.compilation = Compilation::of(&exit, log);
        if is_lasting {
            entry.publish(Vec::new());
        }
        Ok(entry.compilation.clone())
    }

    /// What a command says, where version managers pick the compiler for this source.
    pub fn cached_output(&self, command: &Invocation) -> Result<Compilation> {
        self.cached_probe((&command.program, &command.args, &command.env), |_| {
            tools::call(command, self.sources.folder(), self.builder.runner)
        })
    }

    /// What a compiler or an interpreter says to `--version`.
    pub fn self_description(&self, tool: &Invocation) -> Result<String> {
        Ok(self.cached_output(&tool.with_args(["--version"]))?.log)
    }
}

/// Whether a compiler would end in the same way the next time.
pub fn is_lasting(exit: &Exit, log: &str) -> bool {
    matches!(exit, Exit::Status(_)) && machine_fault(log).is_none()
}

fn machine_fault(log: &str) -> Option<&'static str> {
    MACHINE_FAULTS.into_iter().find(|fault| log.contains(fault))
}
