//! Calls a compiler, and tells a wrong source from a broken machine.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};

use super::depfile::Depfile;
use super::precompiled::Header;
use super::probes::Probes;
use super::recipe::{
    Recipe, {self},
};
use super::toolchain::Toolchain;
use super::{Builder, tools};
use crate::base::files::cannot;
use crate::base::{files, text};
use crate::process::{
    Exit, Invocation, {self},
};

/// What compilers print when the machine, not the source, is at fault.
const MACHINE_FAULTS: [&str; 6] = [
    "No space left on device",
    "Disk quota exceeded",
    "not enough space on the disk",
    "Killed signal terminated program",
    "ld terminated with signal",
    "Resource temporarily unavailable",
];
/// In a line with one of these, it is the source that speaks.
const SOURCES_VOICE: [&str; 5] = ["#error", "#warning", "#pragma", "static assert", "static_assert"];

/// What came of calling a compiler.
pub struct Attempt {
    pub is_accepted: bool,
    pub log: String,
}

impl Attempt {
    pub fn accepted() -> Self {
        Self {
            is_accepted: true,
            log: String::new(),
        }
    }

    pub fn rejected(log: String) -> Self {
        Self {
            is_accepted: false,
            log,
        }
    }
}

pub struct Compilation<'a> {
    pub builder: &'a Builder<'a>,
    pub recipe: &'a Recipe<'a>,
    pub probes: Probes<'a>,
    pub products: &'a Path,
    /// Removed when the compiler is done.
    pub temporary: &'a Path,
    /// The main source, then the user's files that it takes in or may import.
    pub local_sources: Vec<PathBuf>,
    pub advice: Vec<String>,
    /// What this machine cannot imitate, each with its remedy.
    pub left_out: Vec<String>,
    /// How the judge's compiler differs from the user's. They are said if the source fails for no known reason.
    pub differences: Vec<String>,
    /// The one that the compiler was offered.
    pub precompiled: Option<Header>,
}

impl<'a> Compilation<'a> {
    pub fn new(
        builder: &'a Builder,
        recipe: &'a Recipe,
        products: &'a Path,
        temporary: &'a Path,
        local_sources: Vec<PathBuf>,
    ) -> Self {
        Self {
            builder,
            recipe,
            probes: Probes::new(builder, recipe),
            products,
            temporary,
            local_sources,
            advice: Vec::new(),
            left_out: Vec::new(),
            differences: Vec::new(),
            precompiled: None,
        }
    }

    pub fn run(&mut self, toolchain: Toolchain) -> Result<Attempt> {
        for folder in [self.products, self.temporary] {
            fs::create_dir(folder).with_context(cannot("write", folder))?;
        }
        let mut attempt = toolchain.compile(self)?;
        self.apply_message_rules(&mut attempt);
        if let Some(judge) = &self.recipe.judge
            && !self.left_out.is_empty()
        {
            let left_out = self.left_out.join("; ");
            self.advice
                .push(format!("not checked as on {}: {left_out}", judge.title));
        }
        let program = recipe::program(self.products);
        if attempt.is_accepted && program.is_file() {
            process::reserve_stack(&program)?;
        }
        let _ = fs::remove_dir_all(self.temporary);
        Ok(attempt)
    }

    /// What the compiler says that it read, apart from the files that were made for it.
    pub fn depfile(&self) -> Option<Depfile> {
        let mut depfile = Depfile::read(&recipe::depfile(self.products), self.recipe.sources.folder())?;
        depfile.files.retain(|file| !file.starts_with(self.temporary));
        if let Some(header) = &self.precompiled {
            header.amend(&mut depfile);
        }
        Some(depfile)
    }

    /// An error means that the compiler did not get to judge the source.
    pub fn call(&self, command: &Invocation) -> Result<Attempt> {
        let command = tools::with_temporary_folder(command, self.temporary);
        let (exit, log) = tools::call(command, self.recipe.sources.folder(), self.builder.runner)?;
        match exit {
            Exit::Status(0) => Ok(Attempt { is_accepted: true, log }),
            Exit::Crash(_) => Err(self.cannot_build(&format!("the compiler was {exit}"), &log)),
            Exit::Status(_) => match machine_fault(&log).filter(|fault| !self.source_says(fault)) {
                Some(fault) => {
                    let advice = format!("free some memory, or space for {}", text::path(self.products));
                    Err(self.cannot_build(&format!("the compiler says `{fault}`"), &advice))
                }
                None => Ok(Attempt::rejected(log)),
            },
            _ => Ok(Attempt::rejected(format!("{log}\nthe compiler {}\n", tools::OVERRAN))),
        }
    }

    /// Calls the compiler on `source`, and blames the source only if an empty program builds.
    pub fn call_on(&self, source: &OsString, command: &Invocation) -> Result<Attempt> {
        let attempt = self.call(command)?;
        if !attempt.is_accepted {
            self.check_compiler(source, command)?;
        }
        Ok(attempt)
    }

    /// Fails unless `command` builds an empty program in place of `source`.
    pub fn check_compiler(&self, source: &OsString, command: &Invocation) -> Result<()> {
        let Some(probe) = &self.recipe.language.definition.probe else {
            return Ok(());
        };
        let sources = &self.recipe.sources;
        let empty = self.temporary.join("probe");
        let empty = empty.with_extension(sources.main.extension().unwrap_or_default());
        files::write(&empty, probe.as_bytes())?;
        let mut command = command.clone();
        command
            .args
            .retain(|arg| !sources.companions.iter().any(|path| path == arg));
        for arg in command.args.iter_mut().filter(|arg| *arg == source) {
            *arg = empty.clone().into();
        }
        let attempt = self.keeping_depfile(|| self.call(&command))?;
        if attempt.is_accepted {
            return Ok(());
        }
        let cause = "the compiler fails even on an empty program; check its flags and installation";
        Err(self.cannot_build(cause, &attempt.log))
    }

    /// For a call whose list of files would say less than the one that is there.
    pub fn keeping_depfile<T>(&self, call: impl FnOnce() -> Result<T>) -> Result<T> {
        let path = recipe::depfile(self.products);
        let kept = fs::read(&path);
        let result = call()?;
        if let Ok(kept) = kept {
            files::write(&path, kept.as_slice())?;
        }
        Ok(result)
    }

    pub fn cannot_build(&self, cause: &str, log: &str) -> anyhow::Error {
        let source = text::path(&self.recipe.sources.named);
        anyhow!("cannot build {source}: {cause}\n{}", text::excerpt(log))
    }

    fn source_says(&self, words: &str) -> bool {
        let says = |path: &PathBuf| fs::read(path).is_ok_and(|code| String::from_utf8_lossy(&code).contains(words));
        self.local_sources.iter().any(says)
    }
}

pub fn machine_fault(log: &str) -> Option<&'static str> {
    let is_the_compilers = |line: &&str| !SOURCES_VOICE.iter().any(|mark| line.contains(mark));
    let mut lines = log.lines().filter(is_the_compilers);
    lines.find_map(|line| MACHINE_FAULTS.into_iter().find(|fault| line.contains(fault)))
}
