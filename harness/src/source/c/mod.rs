//! Replaces each `#include` of a header that is neither the system's nor the judge's by its text.

mod directives;
mod include_path;

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use directives::{HeaderName, directive, has_guard, header_name, is_pragma_once, nesting};
pub use include_path::{IncludePath, SYSTEM_FOLDERS, folders_after};

use super::lexer::{Kind, Token, significant};
use super::{Bundler, EVERY_HEADER, Syntax, enclose};
use crate::base::{Edited, files};

/// No system comes with it, but people install it among the system's headers.
const ATCODER_LIBRARY: &str = "atcoder/";

struct Inliner<'b> {
    bundler: &'b mut Bundler,
    read_once: &'b mut ReadOnce,
}

/// The headers that are meant to be read only once, by their real paths.
type ReadOnce = HashMap<PathBuf, Header>;

struct Header {
    number: usize,
    /// It was taken in outside any `#if`, so no later `#include` needs it.
    is_certain: bool,
}

pub fn bundle(bundler: &mut Bundler, path: &Path) -> Result<Vec<u8>> {
    let read_once = &mut ReadOnce::new();
    Inliner { bundler, read_once }.file(path, true)
}

impl Inliner<'_> {
    /// `is_certain` says that the compiler reaches this file whatever macros are defined.
    fn file(&mut self, path: &Path, is_certain: bool) -> Result<Vec<u8>> {
        let read_once = &mut *self.read_once;
        self.bundler.enter(path, |bundler, code| {
            Inliner { bundler, read_once }.text(path, code, is_certain)
        })
    }

    fn text(&mut self, path: &Path, code: &[u8], is_certain: bool) -> Result<Vec<u8>> {
        let tokens = significant(code, Syntax::C);
        let lines: Vec<&[Token]> = tokens
            .split(|token| token.kind == Kind::Newline)
            .filter(|line| !line.is_empty())
            .collect();
        let is_header = self.bundler.is_nested();
        let has_guard = is_header && has_guard(&lines);
        let has_pragma = is_header && lines.iter().any(|line| is_pragma_once(line));

        let mut stand_in = None;
        if has_guard || has_pragma {
            let number = self.read_once.len();
            let first_sight = Header { number, is_certain };
            let header = self.read_once.entry(fs::canonicalize(path)?).or_insert(first_sight);
            // `#pragma once` means nothing inside one file. Under an `#if`, a guard must stand in.
            if has_pragma && !(is_certain && header.is_certain) {
                stand_in = Some(format!("INLINED_HEADER_{}", header.number));
            }
            header.is_certain |= is_certain;
        }

        let mut edited = Edited::new(code);
        let mut open_conditions = if has_guard { -1 } else { 0 };
        for line in lines {
            let range = line[0].start..line[line.len() - 1].end();
            open_conditions += nesting(line);
            match directive(line) {
                Some(("pragma", _)) if is_header && is_pragma_once(line) => edited.remove(range),
                Some(("include", operands)) => {
                    let Some(header) = header_name(code, operands).and_then(|name| self.users_header(path, &name))
                    else {
                        continue;
                    };
                    if self.is_taken_in(&header)? {
                        edited.remove(range);
                    } else {
                        let text = self.file(&header, is_certain && open_conditions == 0)?;
                        edited.replace(range, enclose("", &text, ""));
                    }
                }
                Some(("if" | "elif", condition)) => self.settle_has_include(path, code, condition, &mut edited),
                _ => {}
            }
        }
        Ok(match stand_in {
            Some(name) => enclose(&format!("#ifndef {name}\n#define {name}\n"), &edited.finish(), "#endif"),
            None => edited.finish(),
        })
    }

    fn is_taken_in(&self, header: &Path) -> Result<bool> {
        let known = self.read_once.get(&fs::canonicalize(header)?);
        Ok(known.is_some_and(|known| known.is_certain || self.bundler.is_open(header)))
    }

    /// Answers each `__has_include` of a header on the user's include path, so that it means the same everywhere.
    ///
    /// People ask for a header of their own to tell their machine from the judge, so the answer is no. They ask for
    /// the AtCoder Library in order to use it.
    fn settle_has_include(&mut self, path: &Path, code: &[u8], condition: &[Token], edited: &mut Edited) {
        for (index, question) in condition.iter().enumerate() {
            if question.is("__has_include")
                && let Some(operands) = condition.get(index + 2..)
                && let Some(header) = header_name(code, operands)
                && let Some(found) = self.users_header(path, &header)
                && let Some(close) = operands.iter().find(|token| token.is(")"))
            {
                let is_beside = header.is_quoted && found == files::folder_of(path).join(header.name);
                if header.name.starts_with(ATCODER_LIBRARY) {
                    edited.replace(question.start..close.end(), " 1 ");
                } else if !is_beside {
                    edited.replace(question.start..close.end(), " 0 ");
                }
            }
        }
    }

    /// The file to inline for an `#include` in `from`. None is left to the compiler.
    fn users_header(&mut self, from: &Path, header: &HeaderName) -> Option<PathBuf> {
        let folder = self.folder_with(from, header)?;
        let path = folder.join(header.name);
        let bundler = &mut *self.bundler;
        if bundler.judge_headers.iter().any(|start| header.name.starts_with(start)) {
            bundler.judge_folders.insert(folder);
            return None;
        }
        let is_beside = header.is_quoted && folder == files::folder_of(from);
        let is_systems = bundler.include_path.is_system(&folder) && !header.name.starts_with(ATCODER_LIBRARY);
        if path.ends_with(EVERY_HEADER) || (is_systems && !is_beside) {
            return None;
        }
        Some(path)
    }

    fn folder_with(&mut self, from: &Path, header: &HeaderName) -> Option<PathBuf> {
        let mut folders = self.bundler.include_path.folders(header.is_quoted);
        if header.is_quoted {
            folders.insert(0, files::folder_of(from).into());
        }
        folders.into_iter().find(|folder| {
            let path = folder.join(header.name);
            // GCC would read this in its place.
            self.bundler.exists(&path.with_added_extension("gch"));
            self.bundler.exists(&path)
        })
    }
}
