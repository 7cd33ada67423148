//! The one file that a judge gets, and what the judge will make of it beyond its verdict.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::env;
use std::path::{Path, PathBuf};

use anyhow::Result;
use colored::Colorize;

use crate::base::{Size, files, text};
use crate::commands::steps;
use crate::compile::{Build, Builder, Options};
use crate::process;
use crate::settings::{Judge, Language, language};
use crate::source::c::Headers;
use crate::source::{self, Bundler, Part, Syntax, c, rust};
use crate::verdict::{Run, Verdict};

/// Many judges take no more source than this.
const COMMON_LIMIT: Size = Size::kib(64);
/// How many files are named when a source is too large.
const LARGEST_PARTS: usize = 6;
/// Macros that judges define themselves.
const JUDGES_MACROS: [&str; 4] = ["ONLINE_JUDGE", "ATCODER", "EVAL", "NDEBUG"];
/// A program with one of these may read its stdin and leave no trace of that.
const UNSEEN_READS: [&str; 4] = ["/dev/stdin", "/fd/0", "mmap", "Mmap"];

pub struct Pasted<'a> {
    builder: &'a Builder<'a>,
    solution: &'a Path,
    language: &'a Language,
    pub code: Vec<u8>,
    parts: Vec<Part>,
    /// The same with all modules of its libraries, if some were left out to make room.
    unpruned: Option<Vec<u8>>,
    headers: Headers,
    /// Where this machine has the judge's own headers that the code includes.
    judge_folders: Vec<PathBuf>,
}

impl<'a> Pasted<'a> {
    pub fn make(builder: &'a Builder, solution: &'a Path, wants_utf8: bool) -> Result<Self> {
        let language = builder.source_language(solution)?;
        let mut pasted = Self {
            builder,
            solution,
            language,
            code: Vec::new(),
            parts: Vec::new(),
            unpruned: None,
            headers: Headers::default(),
            judge_folders: Vec::new(),
        };
        let mut bundler = Bundler::default();
        bundler.wants_utf8 = wants_utf8;
        match language.syntax {
            Syntax::C => pasted.inline_headers(&mut bundler)?,
            Syntax::Rust => {
                let code = bundler.bundle(solution, Syntax::Rust)?;
                let (uses, libraries) = builder.libraries(solution)?;
                let room = pasted.own_limit().unwrap_or(COMMON_LIMIT);
                let appended = rust::append_libraries(&mut bundler, &code, &uses, &libraries, room)?;
                pasted.code = appended.code;
                pasted.unpruned = appended.unpruned;
            }
            other => pasted.code = bundler.bundle(solution, other)?,
        }
        for path in &bundler.converted {
            builder.notes.advise(format!(
                "{} is not UTF-8, so its encoding was detected; check any text outside ASCII",
                text::path(path)
            ));
        }
        pasted.parts = bundler.parts;
        Ok(pasted)
    }

    fn inline_headers(&mut self, bundler: &mut Bundler) -> Result<()> {
        // Without a compiler the judging says what is wrong, and --force can still copy.
        self.headers = self.builder.headers(self.solution).unwrap_or_default();
        if let Some(grader) = &self.builder.settings.grader {
            self.headers.of_grader = c::included_by(&source::read(grader)?);
        }
        let inlined = c::inline(bundler, self.solution, &self.headers)?;
        for header in &inlined.installed {
            self.builder.notes.advise(format!(
                "<{}> is installed on this machine, and the judge may not have it",
                text::escape(header)
            ));
        }
        self.code = inlined.code;
        self.judge_folders = inlined
            .judge_folders
            .iter()
            .map(|folder| files::absolute(folder))
            .collect::<Result<_>>()?;
        Ok(())
    }

    /// Builds the very text, away from the files that it was made of.
    pub fn build(&self, options: Options) -> Result<Build> {
        let notes = self.builder.notes;
        let build = |code: &[u8]| {
            steps::while_building(self.solution, notes, || {
                self.builder
                    .build_alone(self.solution, code, &self.judge_folders, options)
            })
        };
        let built = build(&self.code)?;
        if built.program.is_none()
            && let Some(unpruned) = &self.unpruned
            && build(unpruned)?.program.is_some()
        {
            notes.advise(
                "pruning broke it: to make room, parts of its libraries that seemed unused were left out; \
                 keep one with `use LIBRARY::MODULE as _;`",
            );
        }
        if let Some(file) = built.read.iter().find(|file| !self.judge_has(file)) {
            notes.warn(format!(
                "it still reads {}, which the judge may not have",
                text::path(file)
            ));
        }
        Ok(built)
    }

    fn judge_has(&self, file: &Path) -> bool {
        let mut names = self
            .judge_folders
            .iter()
            .filter_map(|folder| files::path_below(folder, file));
        let grader = self.builder.settings.grader.as_ref();
        let comes_with_grader = grader.is_some_and(|it| files::path_below(files::folder_of(it), file).is_some());
        comes_with_grader
            || self.headers.is_systems(file)
            || names.any(|name| c::is_listed(&files::to_slash(&name), &self.headers.of_judge))
    }

    /// Why the judge would not even take the text.
    pub fn refusal(&self) -> Option<String> {
        let judge = self.builder.settings.judge.as_ref()?;
        let limit = judge.source_limit;
        self.lack_of_language(judge)
            .or_else(|| self.excess(limit?, &format!("{}'s limit of {}", judge.title, limit?)))
    }

    /// What to pick in the judge's list of languages, as the end of a sentence.
    pub fn menu_entry(&self) -> Option<crate::report::Line> {
        let judge = self.builder.settings.judge.as_ref()?;
        let entry = judge.languages.get(&self.language.name)?.menu.as_ref()?;
        Some(crate::report::Line::from(format!("; on {}, pick ", judge.title)) + entry.bold())
    }

    /// Points out what may work on this machine, but not on the judge's.
    pub fn comment_on(&self, run: &Run) {
        let notes = self.builder.notes;
        let is_inlined = matches!(self.language.syntax, Syntax::Rust | Syntax::C);
        if !is_inlined && matches!(run.verdict, Verdict::CompileError | Verdict::RuntimeError) {
            notes.warn("it was judged as one file, without any local files that it imports");
        }
        if run.verdict != Verdict::Accepted && !self.language.local_flags.is_empty() {
            notes.advise("it was built without `local-flags`, as a judge would build it");
        }
        if !run.is_built() && self.parts.iter().any(|part| part.library.is_some()) {
            notes.advise("once inlined, a library has the solution's edition; `cargo fix --edition` brings it there");
        }
        let may_read_unseen = UNSEEN_READS.iter().any(|text| text::contains(&self.code, text));
        let has_crashed = run.verdict == Verdict::RuntimeError;
        if run.cases.iter().all(|case| case.ignored_stdin) && !may_read_unseen && !has_crashed {
            notes.advise(
                "it never read its stdin; if it opens a file of this machine instead, the judge will not have that",
            );
        }
        // A script can reach a library by its path, wherever it is run.
        let mut paths = source::absolute_paths(&self.code, self.language.syntax).into_iter();
        if !is_inlined && let Some(path) = paths.find(|path| is_on_this_machine(path)) {
            notes.warn(format!(
                "it names {}, which is on this machine and not on the judge",
                text::escape(path)
            ));
        }
    }

    pub fn advise_after_copying(&self) {
        let Builder { settings, notes, .. } = self.builder;
        if self.own_limit().is_none()
            && let Some(excess) = self.excess(COMMON_LIMIT, &format!("{COMMON_LIMIT}, which many judges refuse"))
        {
            notes.warn(excess);
        }
        let mut macros = self.language.flags.defines();
        macros.retain(|name| !JUDGES_MACROS.contains(name) && text::contains(&self.code, name));
        if self.language.has_own_flags && !macros.is_empty() {
            let macros = text::escape(macros.join(" and "));
            notes.advise(format!(
                "`flags` defines {macros}, which a judge will not; move that to `local-flags`, which copy leaves out"
            ));
        }
        let names_a_judge = settings.layers.iter().any(|layer| layer.values.judge.is_some());
        if !names_a_judge && let Some(judge) = settings.url.as_ref().and_then(|url| Judge::at(url, &settings.layers)) {
            let name = text::escape(&judge.name);
            let advice = format!("to judge it as the judge at the problem's `url` will, add --judge {name}");
            notes.advise(self.lack_of_language(&judge).unwrap_or(advice));
        }
    }

    fn own_limit(&self) -> Option<Size> {
        self.builder.settings.judge.as_ref()?.source_limit
    }

    /// Also says what to paste instead, if the same solution in another language lies beside this one.
    fn lack_of_language(&self, judge: &Judge) -> Option<String> {
        if judge.takes(self.language) {
            return None;
        }
        let stem = self.solution.file_stem().unwrap_or_default();
        let is_twin = |path: &PathBuf| {
            let is_taken = self
                .builder
                .settings
                .languages
                .of(path)
                .is_some_and(|language| judge.takes(language));
            is_taken && path.file_stem().is_some_and(|other| other.eq_ignore_ascii_case(stem))
        };
        let Some(twin) = files::list(files::folder_of(self.solution)).into_iter().find(is_twin) else {
            return Some(judge.lack_of(self.language));
        };
        let twin = process::quote(&text::path(twin));
        let language = language::title(&self.language.name);
        Some(format!(
            "{} has no {language}; paste {twin} there: copy {twin} --judge {}",
            judge.title,
            text::escape(&judge.name)
        ))
    }

    fn excess(&self, limit: Size, described: &str) -> Option<String> {
        let size = self.code.len();
        (size as u64 > limit.0).then(|| {
            let room = what_takes_the_room(&self.parts);
            format!(
                "{} comes to {}, over {described}{room}",
                text::path(self.solution),
                text::count(size, "byte")
            )
        })
    }
}

fn is_on_this_machine(path: &str) -> bool {
    if let Some(below_home) = path.strip_prefix("~/") {
        return env::home_dir().is_some_and(|home| home.join(below_home).exists());
    }
    let path = Path::new(path);
    path.file_name().is_some() && !path.starts_with("/dev") && !path.starts_with("/proc") && path.exists()
}

/// Lines to go under a message: the libraries and the largest files. Nothing for a source of one file.
fn what_takes_the_room(parts: &[Part]) -> String {
    if parts.len() < 2 {
        return String::new();
    }
    let mut libraries = BTreeMap::new();
    let mut files = BTreeMap::new();
    for part in parts {
        if let Some(name) = &part.library {
            *libraries.entry(format!("library {}", text::escape(name))).or_default() += part.size;
        }
        *files.entry(text::path(&part.path)).or_default() += part.size;
    }
    format!("\n{}", [largest(libraries), largest(files)].concat().join("\n"))
}

fn largest(sizes: BTreeMap<String, usize>) -> Vec<String> {
    let mut sizes: Vec<(String, usize)> = sizes.into_iter().collect();
    sizes.sort_by_key(|(_, size)| Reverse(*size));
    if sizes.len() > LARGEST_PARTS + 1 {
        let others = sizes.split_off(LARGEST_PARTS);
        let total = others.iter().map(|(_, size)| size).sum();
        sizes.push((format!("{} more", others.len()), total));
    }
    sizes.iter().map(|(name, size)| format!("{size:>9}  {name}")).collect()
}
