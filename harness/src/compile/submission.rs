//! The single file that is submitted: a solution with its modules, libraries and headers inlined.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use super::{Build, Builder, Options};
use crate::base::{Size, files, text};
use crate::settings::Language;
use crate::source::c::Headers;
use crate::source::{self, Bundler, Syntax, c, rust};

/// Many judges accept no larger source than this.
const COMMON_SIZE_LIMIT: Size = Size::kib(64);
/// Macros that judges define themselves.
const JUDGES_MACROS: [&str; 4] = ["ONLINE_JUDGE", "ATCODER", "EVAL", "NDEBUG"];

pub struct Submission<'a> {
    builder: &'a Builder<'a>,
    solution: &'a Path,
    pub language: &'a Language,
    pub code: Vec<u8>,
    /// The likely cause if it does not build, although the solution does.
    hint: Option<&'static str>,
    headers: Headers,
    /// Where this machine has the judge's own headers that the code includes.
    judge_folders: Vec<PathBuf>,
    /// The grader and the headers that it includes.
    grader_files: Vec<PathBuf>,
}

impl<'a> Submission<'a> {
    pub fn bundle(builder: &'a Builder, solution: &'a Path, wants_utf8: bool) -> Result<Self> {
        let language = builder.source_language(solution)?;
        let mut submission = Self {
            builder,
            solution,
            language,
            code: Vec::new(),
            hint: None,
            headers: Headers::default(),
            judge_folders: Vec::new(),
            grader_files: Vec::new(),
        };
        let mut bundler = Bundler::default();
        bundler.wants_utf8 = wants_utf8;
        match language.syntax {
            Syntax::C => submission.inline_headers(&mut bundler)?,
            Syntax::Rust => submission.inline_libraries(&mut bundler)?,
            other => submission.code = bundler.bundle(solution, other)?,
        }
        for path in &bundler.converted {
            builder.notes.advise(format!(
                "{} is not UTF-8, so its encoding was detected",
                text::path(path)
            ));
        }
        Ok(submission)
    }

    fn inline_headers(&mut self, bundler: &mut Bundler) -> Result<()> {
        // Without a compiler, the build reports the error later, and --force can still copy.
        self.headers = self.builder.headers(self.solution).unwrap_or_default();
        if let Some(grader) = &self.builder.settings.grader {
            let mut bundler = Bundler::default();
            self.headers.of_grader = c::read_grader(&mut bundler, grader, &self.headers)?;
            self.grader_files = bundler.read;
        }
        let inlined = c::inline(bundler, self.solution, &self.headers)?;
        for header in &inlined.installed {
            self.builder.notes.advise(format!(
                "<{header}> is installed on this machine, and the judge may not have it"
            ));
        }
        self.code = inlined.code;
        self.judge_folders = inlined
            .judge_folders
            .iter()
            .map(|folder| files::absolute(folder))
            .collect::<Result<_>>()?;
        self.check_has_includes(&inlined.tested_for)
    }

    /// A `__has_include` of one of the user's headers is false on the judge, so it must be false in this build too.
    fn check_has_includes(&self, tested_for: &BTreeSet<String>) -> Result<()> {
        if tested_for.is_empty() {
            return Ok(());
        }
        let mut headers = self.builder.submission_headers(self.solution).unwrap_or_default();
        headers.angled.extend(self.judge_folders.clone());
        for name in tested_for {
            if let Some(folder) = headers.search(name, true) {
                bail!(
                    "`__has_include` finds {name} in {}, but will not find it on the judge\n\
                     if the solution needs it, include it without `__has_include`; \
                     if not, keep it in a folder of its own that only `local-flags` names",
                    text::path(folder)
                );
            }
            self.builder.notes.advise(format!(
                "`__has_include` will not find {name} on the judge, so the copy was judged that way; \
                 if the solution needs it, include it without `__has_include`"
            ));
        }
        Ok(())
    }

    fn inline_libraries(&mut self, bundler: &mut Bundler) -> Result<()> {
        let code = bundler.bundle(self.solution, Syntax::Rust)?;
        let (uses, libraries) = self.builder.libraries(self.solution)?;
        let limit = self.judges_size_limit().unwrap_or(COMMON_SIZE_LIMIT);
        let appended = rust::append_libraries(bundler, &code, &uses, &libraries, limit)?;
        if appended.is_pruned {
            self.hint = Some(
                "to fit the size limit, library modules that seemed unused were left out; \
                 keep one with `use LIBRARY::MODULE as _;`",
            );
        } else if appended.code != code {
            self.hint = Some("once inlined, a library has the solution's edition; `cargo fix --edition` updates it");
        }
        self.code = appended.code;
        Ok(())
    }

    /// Builds exactly this text, away from the files that it was made from.
    pub fn build(&self, options: Options) -> Result<Build> {
        let notes = self.builder.notes;
        let build = self
            .builder
            .build_alone(self.solution, &self.code, &self.judge_folders, options)?;
        if let Some(hint) = self.hint.filter(|_| build.program.is_none()) {
            notes.advise(hint);
        }
        if let Some(file) = build.read.iter().find(|file| !self.judge_has(file)) {
            ensure!(
                self.grader_files.is_empty(),
                "the copy still reads {}, which does not come with the grader; include it by its name, without a macro",
                text::path(file)
            );
            notes.warn(format!(
                "it still reads {}, which the judge may not have",
                text::path(file)
            ));
        }
        Ok(build)
    }

    fn judge_has(&self, file: &Path) -> bool {
        let grader = self.builder.settings.grader.as_ref();
        let comes_with_grader = grader
            .into_iter()
            .chain(&self.grader_files)
            .any(|it| files::is_same(it, file));
        let mut names = self
            .judge_folders
            .iter()
            .filter_map(|folder| files::path_below(folder, file));
        comes_with_grader
            || self.headers.is_systems(file)
            || names.any(|name| c::is_listed(&files::to_slash(&name), &self.headers.of_judge))
    }

    /// Says why the judge would not accept the file at all.
    pub fn refusal(&self) -> Option<String> {
        let judge = self.builder.settings.judge.as_ref()?;
        if !judge.takes(self.language) {
            return Some(judge.missing_language(self.language));
        }
        let limit = judge.source_limit?;
        Some(format!(
            "{}, over {}'s limit of {limit}",
            self.size_if_over(limit)?,
            judge.title
        ))
    }

    /// Adds a note for each thing that works on this machine, but may not on the judge.
    pub fn add_portability_notes(&self) {
        let Builder { settings, notes, .. } = self.builder;
        if let Some(size) = self
            .size_if_over(COMMON_SIZE_LIMIT)
            .filter(|_| self.judges_size_limit().is_none())
        {
            notes.warn(format!("{size}, over {COMMON_SIZE_LIMIT}, which many judges refuse"));
        }
        let mut macros = self.language.flags.defines();
        macros.retain(|name| !JUDGES_MACROS.contains(name) && text::contains(&self.code, name));
        if self.language.has_own_flags && !macros.is_empty() {
            let macros = macros.join(" and ");
            notes.advise(format!(
                "`flags` defines {macros}, which a judge will not; move that to `local-flags`, which copy leaves out"
            ));
        }
        // A script can reach a library by its path, wherever it is run.
        let mut paths = source::absolute_paths(&self.code, self.language.syntax).into_iter();
        if !self.is_bundled()
            && let Some(path) = paths.find(|path| is_on_this_machine(path))
        {
            notes.warn(format!(
                "it names {path}, which is on this machine and not on the judge"
            ));
        }
        if settings.judge_name.is_none()
            && let Some(judge) = settings.url.as_ref().and_then(|url| settings.judge_at(url))
        {
            notes.advise(if judge.takes(self.language) {
                format!(
                    "to judge it as the judge at the problem's `url` will, add --judge {}",
                    judge.name
                )
            } else {
                judge.missing_language(self.language)
            });
        }
    }

    /// Whether its language is one whose local files are inlined.
    pub fn is_bundled(&self) -> bool {
        matches!(self.language.syntax, Syntax::Rust | Syntax::C)
    }

    fn judges_size_limit(&self) -> Option<Size> {
        self.builder.settings.judge.as_ref()?.source_limit
    }

    fn size_if_over(&self, limit: Size) -> Option<String> {
        let size = self.code.len();
        (size as u64 > limit.0).then(|| format!("{} comes to {}", text::path(self.solution), text::count(size, "byte")))
    }
}

fn is_on_this_machine(path: &str) -> bool {
    let path = files::with_home(path.as_ref());
    path.file_name().is_some() && !path.starts_with("/dev") && !path.starts_with("/proc") && path.exists()
}
