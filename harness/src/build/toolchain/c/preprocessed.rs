//! A source as the preprocessor leaves it: with its local headers, and without what `#if` leaves out.

use std::collections::HashSet;
use std::ffi::OsString;
use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::driver::Driver;
use crate::base::files;
use crate::build::compilation::{Attempt, Compilation};
use crate::build::listing::{Listing, Place};
use crate::build::toolchain::remove_flag;
use crate::process::Invocation;
use crate::profile::Allowance;
use crate::source::Syntax;

pub struct Preprocessed {
    output: Vec<u8>,
    /// Those of its lines that the user wrote.
    pub listing: Listing,
    /// Where each of those starts.
    lines: Vec<LineStart>,
}

struct LineStart {
    in_listing: usize,
    in_output: usize,
}

impl Preprocessed {
    /// None if the preprocessor fails, as the compiler will.
    pub fn new(compilation: &Compilation, driver: &Driver, command: &Invocation) -> Result<Option<Self>> {
        let recipe = compilation.recipe;
        let source = recipe.source_argument();
        let output = compilation.temporary.join("preprocessed");
        let mut command = quiet_about_unused_flags(command, driver, compilation)?;
        remove_flag(&mut command.args, "-o");
        let is_another_source = |arg: &OsString| *arg != source && super::is_source(arg.as_ref());
        command.args.retain(|arg| !is_another_source(arg));
        command.args.extend(["-E".into(), "-o".into(), output.clone().into()]);
        if !compilation.call(&command)?.is_accepted {
            return Ok(None);
        }
        Ok(fs::read(output).ok().map(Self::parse))
    }

    /// With the `#include` lines that were followed. It cannot be compiled.
    pub fn with_includes(compilation: &Compilation, driver: &Driver, command: &Invocation) -> Result<Option<Self>> {
        Self::new(compilation, driver, &command.with_args(["-dI"]))
    }

    fn parse(output: Vec<u8>) -> Self {
        let mut text = Vec::new();
        let mut places = Vec::new();
        let mut lines = Vec::new();
        let mut system_files = HashSet::new();
        let mut place: Option<Place> = None;
        let mut offset = 0;
        for line in output.split_inclusive(|&byte| byte == b'\n') {
            if let Some(marker) = Marker::parse(line) {
                if marker.enters_system_file {
                    system_files.insert(marker.place.file.clone());
                }
                let is_users = !system_files.contains(&marker.place.file) && !marker.is_built_in();
                place = is_users.then_some(marker.place);
            } else if let Some(place) = &mut place {
                lines.push(LineStart {
                    in_listing: text.len(),
                    in_output: offset,
                });
                text.extend(line);
                places.push(place.clone());
                place.line += 1;
            }
            offset += line.len();
        }
        let listing = Listing::new(&text, places, Some(Syntax::C));
        Self { output, listing, lines }
    }

    /// Its line markers make messages name the user's own files and lines.
    pub fn compile_rewritten(
        &self,
        allowances: &[&Allowance],
        compilation: &Compilation,
        driver: &Driver,
        command: &Invocation,
    ) -> Result<Attempt> {
        let rewritten = compilation.temporary.join("rewritten");
        files::write(&rewritten, self.rewritten(allowances).as_slice())?;
        let mut command = quiet_about_unused_flags(command, driver, compilation)?;
        let source = compilation.recipe.source_argument();
        if let Some(index) = command.args.iter().position(|arg| *arg == source) {
            let language = if driver.is_cpp { "c++-cpp-output" } else { "cpp-output" };
            let words = [
                "-x".into(),
                language.into(),
                rewritten.into(),
                "-x".into(),
                "none".into(),
            ];
            command.args.splice(index..=index, words);
        }
        compilation.keeping_depfile(|| compilation.call(&command))
    }

    fn rewritten(&self, allowances: &[&Allowance]) -> Vec<u8> {
        let all = allowances.iter().flat_map(|it| it.replacements(&self.listing.code));
        let mut replacements: Vec<(Range<usize>, String)> = all.collect();
        replacements.sort_by_key(|(range, _)| range.start);
        let mut result = Vec::with_capacity(self.output.len());
        let mut done = 0;
        for (range, text) in replacements {
            let start = self.in_output(range.start);
            if start >= done {
                result.extend(&self.output[done..start]);
                result.extend(text.bytes());
                done = self.in_output(range.end);
            }
        }
        result.extend(&self.output[done..]);
        result
    }

    fn in_output(&self, in_listing: usize) -> usize {
        let started = self.lines.partition_point(|line| line.in_listing <= in_listing);
        let line = self.lines[..started].last();
        line.map_or(0, |line| line.in_output + in_listing - line.in_listing)
    }
}

/// Clang warns about each flag that is for the other half of the build.
fn quiet_about_unused_flags(command: &Invocation, driver: &Driver, compilation: &Compilation) -> Result<Invocation> {
    let flag = ["-Qunused-arguments".into()];
    if driver.takes(&flag, compilation)? {
        return Ok(command.with_args(flag));
    }
    Ok(command.clone())
}

/// `# 12 "file" 1 3`: the next line is line 12 of that file, which is entered (1) and is the system's (3).
struct Marker {
    place: Place,
    enters_system_file: bool,
}

impl Marker {
    fn parse(line: &[u8]) -> Option<Self> {
        let line = String::from_utf8_lossy(line.strip_prefix(b"# ")?);
        let (number, rest) = line.split_once(" \"")?;
        let (name, flags) = rest.rsplit_once('"')?;
        let file = PathBuf::from(name.replace(r"\\", r"\").replace("\\\"", "\""));
        Some(Self {
            place: Place {
                file: file.strip_prefix(".").map_or(file.clone(), Path::to_path_buf),
                line: number.parse().ok()?,
            },
            enters_system_file: flags.contains('1') && flags.contains('3'),
        })
    }

    fn is_built_in(&self) -> bool {
        self.place.file.to_string_lossy().starts_with('<')
    }
}
