//! The one file that a judge gets.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::base::{Size, files, text};
use crate::build::Builder;
use crate::language::Language;
use crate::source::{Bundler, IncludePath, Part, Syntax};

/// Many judges take no more source than this.
pub const COMMON_LIMIT: Size = Size::kib(64);

pub struct Submission<'a> {
    pub solution: &'a Path,
    pub language: &'a Language,
    pub code: Vec<u8>,
    pub parts: Vec<Part>,
    /// Whether modules of its libraries were left out to make room.
    pub is_pruned: bool,
    /// Where this machine has the judge's own headers that the code includes.
    pub judge_folders: Vec<PathBuf>,
}

impl<'a> Submission<'a> {
    pub fn make(builder: &Builder<'a>, solution: &'a Path, wants_utf8: bool) -> Result<Self> {
        files::require_regular(solution)?;
        let settings = builder.settings;
        let language = settings
            .languages
            .of(solution)
            .with_context(|| format!("{} is not source code in a known language", text::path(solution)))?;
        let syntax = language.definition.syntax;

        let mut bundler = Bundler::new(match syntax {
            // Without a compiler the judging says what is wrong, and --force can still copy.
            Some(Syntax::C) => builder.include_path(solution).unwrap_or_default(),
            _ => IncludePath::default(),
        });
        bundler.wants_utf8 = wants_utf8;
        let limit = settings.profile.as_ref().and_then(|judge| judge.source_limit);
        bundler.room = Some(limit.unwrap_or(COMMON_LIMIT));
        if let Some(compiler) = settings
            .profile
            .as_ref()
            .and_then(|judge| judge.compiler(&language.name))
        {
            bundler.judge_headers = compiler.headers.clone();
        }
        let code = bundler.bundle_with_libraries(solution, syntax)?;
        for path in &bundler.converted {
            let path = text::path(path);
            builder
                .notes
                .advise(format!("{path} is not UTF-8, so it was read as GBK"));
        }
        let judge_folders = bundler.judge_folders.iter().map(|folder| files::absolute(folder));
        Ok(Self {
            solution,
            language,
            code,
            judge_folders: judge_folders.collect::<Result<_>>()?,
            parts: bundler.parts,
            is_pruned: bundler.has_pruned,
        })
    }
}
