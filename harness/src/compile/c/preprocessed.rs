//! What the preprocessor says: where it looks for headers, and what it leaves of a source.

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::flags::Driver;
use super::{is_source, searched_folders};
use crate::base::{Edited, files};
use crate::compile::cache::{Compilation, Input};
use crate::compile::job::{Job, ONLINE_JUDGE};
use crate::compile::rules::{Listing, Place};
use crate::compile::tools;
use crate::process::{Invocation, Scratch};
use crate::settings::Allowance;
use crate::source::Syntax;
use crate::source::c::Headers;

/// The variables that add to the include path.
pub const VARIABLES: [&str; 3] = ["CPATH", "CPLUS_INCLUDE_PATH", "C_INCLUDE_PATH"];
/// Flags that choose among the compiler's own folders.
const PLATFORM_FLAGS: [&str; 4] = ["-m", "-stdlib=", "--sysroot=", "--target="];

/// The compiler is asked, since flags, variables and wrappers all have a say.
pub fn headers(mut job: Job) -> Result<Headers> {
    let scratch = Scratch::new()?;
    job.products = scratch.path().into();
    job.workshop = scratch.path().into();
    let job = &job;
    let command = job.command()?;
    let mut headers = Headers {
        of_judge: job.theirs.headers.clone(),
        ..Headers::default()
    };
    let Some(driver) = Driver::of(job, &command) else {
        headers.angled = searched_folders(job, &command).into_iter().collect();
        return Ok(headers);
    };

    let source = job.sources.argument();
    let told = job.on_other_text(&preprocessing(&driver, &command)?, &source, "")?;
    let told = job.call(&told.with_args(["-v"]))?.log;
    headers.quoted = listed_under("#include \"...\"", &told, job);
    headers.angled = listed_under("#include <...>", &told, job);

    let is_platform = |arg: &&OsString| {
        PLATFORM_FLAGS
            .iter()
            .any(|flag| arg.to_string_lossy().starts_with(flag))
    };
    let mut untold = driver
        .start
        .with_args(command.args.iter().filter(is_platform))
        .with_args(["-E", "-v"])
        .with_args([&source]);
    untold.env.extend(VARIABLES.map(|name| (name.into(), "".into())));
    let untold = job.call(&job.on_other_text(&untold, &source, "")?)?.log;
    headers.built_in = listed_under("#include <...>", &untold, job);

    let command = match &job.stand_ins {
        Some(stand_ins) => stand_ins.in_place_of_ours(&command),
        None => command,
    };
    headers.local_includes = local_includes(&driver, &command)?;
    Ok(headers)
}

/// Whether the compiler has a header of this name.
pub fn finds(driver: &Driver, command: &Invocation, header: &str) -> Result<bool> {
    let job = driver.job;
    let command = preprocessing(driver, command)?.with_args(["-iquote", "."]);
    let question = format!("#if !__has_include(\"{header}\")\n#error\n#endif\n");
    let answer = job.call(&job.on_other_text(&command, &job.sources.argument(), &question)?)?;
    Ok(answer.is_accepted())
}

/// What follows each `#pragma` that the user wrote, in the preprocessor's output.
pub fn pragmas(output: Vec<u8>) -> Vec<String> {
    let preprocessed = Preprocessed::parse(output, Vec::new());
    let mut pragmas = Vec::new();
    for start in &preprocessed.lines {
        let mut lines = preprocessed.output[start.in_output..].split(|&byte| byte == b'\n');
        if let Some(pragma) = lines.next().and_then(|line| line.strip_prefix(b"#pragma ")) {
            pragmas.push(String::from_utf8_lossy(pragma).into());
        }
    }
    pragmas
}

/// The indented lines under a heading of what `-v` prints.
fn listed_under(heading: &str, log: &str, job: &Job) -> Vec<PathBuf> {
    let lines = log.lines().skip_while(|line| !line.starts_with(heading)).skip(1);
    let folders = lines.map_while(|line| line.strip_prefix(' '));
    folders
        .map(|folder| files::normalize(&job.sources.folder().join(folder)))
        .collect()
}

/// Those that the preprocessor reaches only with the macros of `local-flags`, or without the judge's own.
fn local_includes(driver: &Driver, command: &Invocation) -> Result<HashSet<(PathBuf, usize)>> {
    let job = driver.job;
    let mut local_macros = job.language.local_flags.defines();
    local_macros.retain(|name| !job.language.flags.defines().contains(name));
    let here = command.with_args(["-dI"]);
    let there = here.with_args(local_macros.iter().map(|name| format!("-U{name}")));
    let mut ways_here = Vec::new();
    if job.theirs.has_macro(ONLINE_JUDGE) {
        ways_here.push(here.with_args([format!("-U{ONLINE_JUDGE}")]));
    }
    if !local_macros.is_empty() {
        ways_here.push(here);
    }

    let mut local = HashSet::new();
    for way in &ways_here {
        if let Ok(preprocessed) = Preprocessed::new(driver, way)? {
            local.extend(preprocessed.includes);
        }
    }
    if local.is_empty() {
        return Ok(HashSet::new());
    }
    let Ok(on_judge) = Preprocessed::new(driver, &there)? else {
        return Ok(HashSet::new());
    };
    let places = local.difference(&on_judge.includes);
    Ok(places
        .map(|it| (job.sources.folder().join(&it.file), it.line))
        .collect())
}

/// The same command, stopping after the preprocessor.
fn preprocessing(driver: &Driver, command: &Invocation) -> Result<Invocation> {
    let source = driver.job.sources.argument();
    let mut command = quiet_about_unused_flags(driver, command)?;
    tools::remove_flag(&mut command.args, "-o");
    command.args.retain(|arg| *arg == source || !is_source(arg.as_ref()));
    Ok(command
        .with_args(["-E", "-o"])
        .with_args([driver.job.workshop.join("preprocessed")]))
}

/// Clang warns about each flag that is for the other half of the build.
fn quiet_about_unused_flags(driver: &Driver, command: &Invocation) -> Result<Invocation> {
    let flag = ["-Qunused-arguments".into()];
    Ok(if driver.takes(&flag)? {
        command.with_args(flag)
    } else {
        command.clone()
    })
}

/// A source with its headers, and without what `#if` leaves out.
pub struct Preprocessed {
    output: Vec<u8>,
    /// Those of its lines that the user wrote.
    pub listing: Listing,
    /// Where each of those starts.
    lines: Vec<LineStart>,
    /// With `-dI`, the user's `#include` lines that were reached.
    includes: HashSet<Place>,
    read: Vec<Input>,
}

struct LineStart {
    in_listing: usize,
    in_output: usize,
}

impl Preprocessed {
    /// The inner error is the preprocessor's failure.
    pub fn new(driver: &Driver, command: &Invocation) -> Result<Result<Self, Compilation>> {
        let compilation = driver.job.call(&preprocessing(driver, command)?)?;
        if !compilation.is_accepted() {
            return Ok(Err(compilation));
        }
        let path = driver.job.workshop.join("preprocessed");
        let output = fs_err::read(&path)?;
        Ok(Ok(Self::parse(output, compilation.read)))
    }

    fn parse(output: Vec<u8>, read: Vec<Input>) -> Self {
        let mut text = Vec::new();
        let mut places = Vec::new();
        let mut lines = Vec::new();
        let mut includes = HashSet::new();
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
                if line.starts_with(b"#include") {
                    includes.insert(place.clone());
                }
                place.line += 1;
            }
            offset += line.len();
        }
        let listing = Listing::new(&text, places, Syntax::C);
        Self {
            output,
            listing,
            lines,
            includes,
            read,
        }
    }

    /// Its line markers make messages name the user's own files and lines.
    pub fn compile_rewritten(
        self,
        allowances: &[&Allowance],
        driver: &Driver,
        command: &Invocation,
    ) -> Result<Compilation> {
        let mut edited = Edited::new(&self.output);
        for (range, text) in allowances.iter().flat_map(|it| it.replacements(&self.listing.code)) {
            edited.replace(self.in_output(range.start)..self.in_output(range.end), text);
        }
        let job = driver.job;
        let rewritten = job.workshop.join("rewritten");
        files::write(&rewritten, edited.finish().as_slice())?;

        let mut command = quiet_about_unused_flags(driver, command)?;
        if let Some(index) = command.args.iter().position(|arg| *arg == job.sources.argument()) {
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
        Ok(Compilation {
            read: self.read,
            ..job.call(&command)?
        })
    }

    fn in_output(&self, in_listing: usize) -> usize {
        let started = self.lines.partition_point(|line| line.in_listing <= in_listing);
        let line = self.lines[..started].last();
        line.map_or(0, |line| line.in_output + in_listing - line.in_listing)
    }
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
