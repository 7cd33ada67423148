//! Precompiles `bits/stdc++.h`, which takes most of the time of a C++ build, once for all problems.
//!
//! The result lies in a folder that is searched after the user's own, beside a header that only
//! forwards to the real one. GCC passes it over by itself where a macro or a flag makes it unfit.

mod flags;

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs::{
    File, TryLockError, {self},
};
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, thread};

use anyhow::{Result, ensure};
use flags::Flags;

use super::cache::{
    Cache, {self},
};
use super::depfile::Depfile;
use super::entry::{Entry, Remarks};
use super::inputs::Input;
use super::tools;
use crate::base::{Size, files};
use crate::process::{Exit, Invocation, Runner};
use crate::source::lexer::{
    Kind, {self},
};
use crate::source::{EVERY_HEADER, Syntax};

/// Each takes 100 to 200 MiB.
const MOST_HEADERS: usize = 4;
const LARGEST: Size = Size::mib(512);
/// A failure is remembered for this long, so that not every save waits for it.
const RETRY_AFTER: Duration = Duration::from_secs(3600);

const FORWARDER: &str = "#include_next <bits/stdc++.h>\n";
/// Clang uses a precompiled header only by force, which would change what compiles.
const ORIGINAL: &str = "#ifdef __clang__\n#error\n#endif\n#line 1 \"bits/stdc++.h\"\n#include <bits/stdc++.h>\n";

/// A call of a C++ compiler that is about to be made.
pub struct Request<'a> {
    pub call: &'a Invocation,
    /// Where the compiler runs.
    pub folder: &'a Path,
    pub code: &'a [u8],
    /// Changes whenever the compiler does.
    pub compiler: &'a str,
    pub runner: &'a Runner,
    pub tell: fn(&str),
}

impl Request<'_> {
    /// None wherever one cannot be had or might make a difference: the build then only takes longer.
    pub fn header(&self) -> Option<Header> {
        if !starts_with_the_header(self.code) {
            return None;
        }
        let flags = Flags::sort(&self.call.args)?;
        let header = self.find_or_make(&flags.shaping).ok()?;
        let is_usable = header.precompiled().is_file() && !self.hides_a_part_of(&header, &flags);
        is_usable.then_some(header)
    }

    fn find_or_make(&self, flags: &[String]) -> Result<Header> {
        let cache = Cache::shelf("headers", MOST_HEADERS, LARGEST);
        let key = cache::key((ORIGINAL, self.compiler, &self.call.program, flags));
        if let Some(header) = Header::find(&cache, key) {
            return Ok(header);
        }
        let _turn = self.take_turn(&cache)?;
        if let Some(header) = Header::find(&cache, key) {
            return Ok(header);
        }

        let mut header = Header(cache.try_create(key)?);
        let made = self.make(&header, flags);
        ensure!(!self.runner.is_cancelled(), "cancelled");
        let _ = fs::remove_dir_all(header.0.temporary_folder());
        if made.is_err() {
            let _ = fs::remove_file(header.precompiled());
            fs::write(header.failure_mark(), "")?;
        }
        let inputs = header.parts().iter().map(|part| Input::file(part)).collect();
        header.0.publish(inputs, &Remarks::default());
        Ok(header)
    }

    /// Two harnesses that start together make the header once.
    fn take_turn(&self, cache: &Cache) -> Result<File> {
        let turn = File::create(cache.folder()?.join("turn"))?;
        while let Err(TryLockError::WouldBlock) = turn.try_lock() {
            ensure!(!self.runner.is_cancelled(), "cancelled");
            thread::sleep(Duration::from_millis(20));
        }
        Ok(turn)
    }

    fn make(&self, header: &Header, flags: &[String]) -> Result<()> {
        let work = header.0.temporary_folder();
        fs::create_dir_all(&work)?;
        fs::create_dir_all(files::folder_of(&header.precompiled()))?;
        fs::write(header.precompiled().with_extension(""), FORWARDER)?;
        let original = work.join("original.h");
        fs::write(&original, ORIGINAL)?;
        let compiler = tools::with_temporary_folder(&tools::starting(&self.call.program), &work)
            .with_args(flags)
            .with_args(["-MD", "-MF"])
            .with_args([header.depfile()])
            .with_args(["-x", "c++-header"])
            .with_args([original]);

        let expanded = work.join("expanded");
        self.compile(&compiler.with_args(["-E", "-dI"]), &expanded)?;
        let names = included_names(&String::from_utf8_lossy(&fs::read(expanded)?));
        fs::write(header.names_file(), names)?;
        (self.tell)("precompiling bits/stdc++.h: this takes a few seconds, once for these flags");
        self.compile(&compiler, &header.precompiled())
    }

    fn compile(&self, compiler: &Invocation, product: &Path) -> Result<()> {
        let call = compiler.with_args(["-o"]).with_args([product]);
        // In the source's folder, since a version manager may choose the compiler by it.
        let (exit, _) = tools::call(call, self.folder, self.runner)?;
        ensure!(exit == Exit::Status(0), "the compiler failed");
        Ok(())
    }

    /// Whether the user has a header that the compiler would take for one of the library's.
    fn hides_a_part_of(&self, header: &Header, flags: &Flags) -> bool {
        let Ok(names) = fs::read_to_string(header.names_file()) else {
            return true;
        };
        let mut folders = flags.include_folders.clone();
        for list in ["CPATH", "CPLUS_INCLUDE_PATH"]
            .into_iter()
            .filter_map(|name| self.variable(name))
        {
            folders.extend(env::split_paths(&list));
        }
        let hides = |folder: &PathBuf| names.lines().any(|name| self.folder.join(folder).join(name).is_file());
        folders.iter().any(hides)
    }

    fn variable(&self, name: &str) -> Option<OsString> {
        self.call.env.get(name).cloned().or_else(|| env::var_os(name))
    }
}

/// GCC takes a precompiled header only for the first `#include`, and before any code or pragma.
fn starts_with_the_header(code: &[u8]) -> bool {
    let tokens = lexer::significant(code, Syntax::C);
    for line in tokens.split(|token| token.kind == Kind::Newline) {
        match line {
            [] => {}
            [hash, name, operand @ ..] if hash.is("#") && name.is("include") => {
                let operand: Vec<u8> = operand.iter().flat_map(|token| token.text).copied().collect();
                return matches!(&operand[..], [b'<' | b'"', name @ .., _] if name == EVERY_HEADER.as_bytes());
            }
            [hash, name, ..] if hash.is("#") && !name.is("pragma") => {}
            _ => return false,
        }
    }
    false
}

/// The name in each `#include <NAME>` of the preprocessor's output, one on a line.
fn included_names(expanded: &str) -> String {
    let mut names = BTreeSet::new();
    for line in expanded.lines().filter(|line| line.starts_with("#include")) {
        if let Some((_, rest)) = line.split_once('<') {
            names.insert(rest.trim_end().trim_end_matches('>'));
        }
    }
    Vec::from_iter(names).join("\n")
}

/// It stays in the cache for as long as this is held.
pub struct Header(Entry);

impl Header {
    fn find(cache: &Cache, key: u128) -> Option<Self> {
        let (entry, _) = cache.find(key, |inputs| inputs.iter().all(Input::is_current))?;
        let header = Self(entry);
        let failed = fs::metadata(header.failure_mark()).and_then(|mark| mark.modified());
        let is_due_again = failed.is_ok_and(|time| time.elapsed().is_ok_and(|age| age > RETRY_AFTER));
        (!is_due_again).then_some(header)
    }

    /// As a system folder it comes after the user's, and its forwarder sets off no warning.
    pub fn offer_to(&self, call: &Invocation) -> Invocation {
        call.with_args(["-isystem"]).with_args([self.0.products()])
    }

    /// Puts the headers that it stands for in its place in a compiler's list of what it read.
    pub fn amend(&self, depfile: &mut Depfile) {
        depfile.files.retain(|file| !file.starts_with(self.0.products()));
        depfile.files.extend(self.parts());
    }

    /// Gives its room on the disk back.
    pub fn discard(self) {
        let _ = fs::remove_file(self.precompiled());
    }

    fn parts(&self) -> BTreeSet<PathBuf> {
        let mut parts = Depfile::read(&self.depfile(), &self.0.products())
            .unwrap_or_default()
            .files;
        parts.retain(|part| !part.starts_with(self.0.temporary_folder()));
        parts
    }

    fn precompiled(&self) -> PathBuf {
        self.0.products().join(EVERY_HEADER).with_added_extension("gch")
    }

    fn depfile(&self) -> PathBuf {
        self.0.products().join("precompiled.d")
    }

    fn names_file(&self) -> PathBuf {
        self.0.products().join("precompiled.names")
    }

    fn failure_mark(&self) -> PathBuf {
        self.0.products().join("precompiled.failed")
    }
}

/// Whether a failed build should be tried again without the header.
pub fn may_have_caused(log: &str) -> bool {
    const SIGNS: [&str; 4] = ["PCH", ".gch", "precompiled", "internal compiler error"];
    log.contains(tools::OVERRAN) || SIGNS.iter().any(|sign| log.contains(sign))
}
