//! Replaces each `#include` of a header that is neither the system's nor the judge's by its text.
//!
//! Conditions are not evaluated, since the judge's macros are not all known. A header that is meant to be read once
//! is left out where it has been taken in already, under conditions that still hold.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::lexer::{Kind, Token, significant};
use super::{Bundler, EVERY_HEADER, Syntax, enclose};
use crate::base::{Edited, files, text};

/// No system comes with it, but people install it among the system's headers.
const ATCODER_LIBRARY: &str = "atcoder/";
/// Compilers look here by themselves, but what it holds was put there by the user.
pub const LOCAL_FOLDER: &str = "/usr/local/include";

/// The headers of C and of POSIX that solutions use, without their `.h`.
const STANDARD: &str = "alloca assert byteswap complex ctype dirent dlfcn endian errno error execinfo fcntl features \
    fenv float getopt inttypes iso646 libgen limits locale malloc math memory poll pthread regex sched search \
    semaphore setjmp signal stdalign stdarg stdatomic stdbit stdbool stddef stdint stdio stdio_ext stdlib stdnoreturn \
    string strings termios tgmath threads time uchar ucontext unistd values wchar wctype";

/// What the compiler says of a source's headers.
#[derive(Default)]
pub struct Headers {
    /// Searched for `#include "name"` alone, before the others.
    pub quoted: Vec<PathBuf>,
    pub angled: Vec<PathBuf>,
    /// The folders that come with the compiler.
    pub built_in: Vec<PathBuf>,
    /// How the names of the judge's own headers start; or, with a `$` after it, a whole name.
    pub of_judge: Vec<String>,
    /// The names of those that the grader includes, which the judge therefore has.
    pub of_grader: Vec<String>,
    /// The file and line of each `#include` that is reached only with this machine's macros, and not with the judge's.
    pub local_includes: HashSet<(PathBuf, usize)>,
}

impl Headers {
    pub fn is_systems(&self, header: &Path) -> bool {
        let is_built_in = self.built_in.iter().any(|folder| header.starts_with(folder));
        files::is_system(header) || (is_built_in && !header.starts_with(LOCAL_FOLDER))
    }
}

/// Whether a header's name is in a list such as `Headers::of_judge`.
pub fn is_listed(name: &str, list: &[String]) -> bool {
    list.iter().any(|entry| match entry.strip_suffix('$') {
        Some(whole) => name.strip_suffix(".hpp").unwrap_or(name) == whole,
        None => name.starts_with(entry),
    })
}

pub fn is_standard(name: &str) -> bool {
    STANDARD
        .split(' ')
        .any(|standard| name.strip_suffix(".h") == Some(standard))
}

/// A `__has_include`.
pub struct Question {
    pub header: String,
    /// Those from there to the next `#else` or `#endif`.
    pub guarded_words: Vec<String>,
}

pub fn asked_for(code: &[u8]) -> Vec<Question> {
    let tokens = significant(code, Syntax::C);
    let mut questions = Vec::new();
    for (index, _) in tokens.iter().enumerate().filter(|(_, token)| token.is("__has_include")) {
        let rest = tokens.get(index + 2..).unwrap_or_default();
        if let Some(header) = header_name(code, rest) {
            let words = rest.iter().filter_map(Token::word);
            let guarded = words.take_while(|word| !["else", "endif"].contains(word));
            questions.push(Question {
                header: header.name.into(),
                guarded_words: guarded.map(String::from).collect(),
            });
        }
    }
    questions
}

/// The names in each `#include`.
pub fn included_by(code: &[u8]) -> Vec<String> {
    let tokens = significant(code, Syntax::C);
    let lines = tokens.split(|token| token.kind == Kind::Newline);
    let includes = lines.filter_map(directive).filter(|(name, _)| *name == "include");
    includes
        .filter_map(|(_, operands)| header_name(code, operands))
        .map(|header| header.name.into())
        .collect()
}

#[derive(Default)]
pub struct Inlined {
    pub code: Vec<u8>,
    /// Where this machine has the judge's headers that the code includes.
    pub judge_folders: BTreeSet<PathBuf>,
    /// The headers that it includes from libraries which are installed among the system's.
    pub installed: BTreeSet<String>,
}

pub fn inline(bundler: &mut Bundler, path: &Path, headers: &Headers) -> Result<Inlined> {
    let mut inliner = Inliner {
        headers,
        conditions: Vec::new(),
        taken: Vec::new(),
        numbers: HashMap::new(),
        result: Inlined::default(),
    };
    inliner.result.code = inliner.file(bundler, path)?;
    Ok(inliner.result)
}

struct Inliner<'a> {
    headers: &'a Headers,
    /// The words of each `#if` around this point, with those of its `#elif`s and `#else` so far.
    conditions: Vec<Vec<String>>,
    taken: Vec<Taken>,
    /// Of the headers with `#pragma once`, by their real paths.
    numbers: HashMap<PathBuf, usize>,
    result: Inlined,
}

/// A header that is meant to be read once, and has been.
struct Taken {
    real_path: PathBuf,
    conditions: Vec<Vec<String>>,
    guard: Option<String>,
}

impl Inliner<'_> {
    fn file(&mut self, bundler: &mut Bundler, path: &Path) -> Result<Vec<u8>> {
        bundler.enter(path, |bundler, code| self.text(bundler, path, code))
    }

    fn text(&mut self, bundler: &mut Bundler, path: &Path, code: &[u8]) -> Result<Vec<u8>> {
        let tokens = significant(code, Syntax::C);
        let mut lines: Vec<&[Token]> = tokens.split(|token| token.kind == Kind::Newline).collect();
        lines.retain(|line| !line.is_empty());
        let is_header = bundler.is_nested();
        // Reading the system's headers once more changes nothing, so they may stand above a guard.
        let start = lines.iter().take_while(|line| is_angled_include(line)).count();
        let guard = guard(&lines[start..]).filter(|_| is_header);
        let has_pragma = is_header && lines.iter().any(|line| is_pragma_once(line));
        let stand_in = if has_pragma {
            self.stand_in_for_pragma(path)?
        } else {
            None
        };
        if guard.is_some() || has_pragma {
            self.taken.push(Taken {
                real_path: fs::canonicalize(path)?,
                conditions: self.conditions.clone(),
                guard: guard.filter(|_| !has_pragma).map(String::from),
            });
        }

        let mut edited = Edited::new(code);
        if guard.is_some() {
            lines.pop();
            lines.drain(start..start + 2);
        }
        for line in lines {
            let range = line[0].start..line[line.len() - 1].end();
            self.follow_conditions(line);
            match directive(line) {
                Some(("pragma", _)) if is_header && is_pragma_once(line) => edited.remove(range),
                Some(("if" | "elif", condition)) => self.settle_has_include(path, code, condition, &mut edited),
                Some(("include", operands)) if !self.is_local(path, text::line_at(code, range.start)) => {
                    let Some(header) = header_name(code, operands).and_then(|name| self.users_header(path, &name))
                    else {
                        continue;
                    };
                    if self.is_taken_in(&header)? {
                        edited.remove(range);
                    } else {
                        edited.replace(range, enclose("", &self.file(bundler, &header)?, ""));
                    }
                }
                _ => {}
            }
        }
        Ok(match stand_in {
            Some(name) => enclose(&format!("#ifndef {name}\n#define {name}\n"), &edited.finish(), "#endif"),
            None => edited.finish(),
        })
    }

    /// `#pragma once` means nothing inside one file, so a header that may come twice needs a guard.
    fn stand_in_for_pragma(&mut self, path: &Path) -> Result<Option<String>> {
        let real_path = fs::canonicalize(path)?;
        if self.conditions.is_empty() && !self.numbers.contains_key(&real_path) {
            return Ok(None);
        }
        let next = self.numbers.len();
        Ok(Some(format!(
            "INLINED_HEADER_{}",
            self.numbers.entry(real_path).or_insert(next)
        )))
    }

    fn follow_conditions(&mut self, line: &[Token]) {
        let words = line.iter().map(|token| text::lossless(token.text));
        match directive(line) {
            Some(("if" | "ifdef" | "ifndef", _)) => self.conditions.push(words.collect()),
            Some(("elif" | "elifdef" | "elifndef" | "else", _)) => {
                if let Some(innermost) = self.conditions.last_mut() {
                    innermost.extend(words);
                }
            }
            Some(("endif", _)) => drop(self.conditions.pop()),
            // From here on, the same words may be another condition, and a guard may be open again.
            Some((verb @ ("define" | "undef"), [name, ..])) => self.taken.retain(|taken| {
                let is_reopened = verb == "undef" && taken.guard.as_ref().is_some_and(|guard| name.is(guard));
                let mut closed = taken.conditions.iter().filter(|it| !self.conditions.contains(it));
                !is_reopened && !closed.any(|words| words.iter().any(|word| name.is(word)))
            }),
            _ => {}
        }
    }

    fn is_taken_in(&self, header: &Path) -> Result<bool> {
        let real_path = fs::canonicalize(header)?;
        let still_holds = |taken: &Taken| taken.conditions.iter().all(|it| self.conditions.contains(it));
        Ok(self
            .taken
            .iter()
            .any(|taken| taken.real_path == real_path && still_holds(taken)))
    }

    fn is_local(&self, path: &Path, line: usize) -> bool {
        let mut local = self.headers.local_includes.iter();
        local.any(|(file, its_line)| *its_line == line && files::is_same(file, path))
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
                && self.users_header(path, &header).is_some()
                && let Some(close) = operands.iter().find(|token| token.is(")"))
            {
                if header.name.starts_with(ATCODER_LIBRARY) {
                    edited.replace(question.start..close.end(), " 1 ");
                } else if header.beside(path).is_none() {
                    edited.replace(question.start..close.end(), " 0 ");
                }
            }
        }
    }

    /// The file to inline for an `#include` in `from`. None is left to the compiler.
    fn users_header(&mut self, from: &Path, header: &HeaderName) -> Option<PathBuf> {
        let name = header.name;
        if Path::new(name).ends_with(EVERY_HEADER) || self.headers.of_grader.iter().any(|it| it == name) {
            return None;
        }
        if let Some(path) = header.beside(from) {
            return Some(path);
        }
        let quoted = if header.is_quoted {
            &self.headers.quoted[..]
        } else {
            &[]
        };
        let folder = quoted
            .iter()
            .chain(&self.headers.angled)
            .find(|folder| folder.join(name).is_file())?;
        let path = folder.join(name);
        // People include their own files in quotes and with an extension. Inlining the judge's does no harm.
        let looks_own = header.is_quoted && path.extension().is_some();
        if is_listed(name, &self.headers.of_judge) && !looks_own {
            self.result.judge_folders.insert(folder.clone());
            return None;
        }
        if !self.headers.is_systems(&path) || name.starts_with(ATCODER_LIBRARY) {
            return Some(path);
        }
        let comes_with_compiler = folder
            .iter()
            .any(|part| part == "c++" || part == "gcc" || part == "clang");
        if !comes_with_compiler && !is_standard(name) && !name.starts_with("sys/") && !name.starts_with("bits/") {
            self.result.installed.insert(name.into());
        }
        None
    }
}

/// The name and the operands of a line that starts with `#`.
pub(super) fn directive<'t, 'a>(line: &'t [Token<'a>]) -> Option<(&'a str, &'t [Token<'a>])> {
    match line {
        [hash, name, operands @ ..] if hash.is("#") => Some((name.word()?, operands)),
        _ => None,
    }
}

fn is_angled_include(line: &[Token]) -> bool {
    matches!(directive(line), Some(("include", [first, ..])) if first.is("<"))
}

fn is_pragma_once(line: &[Token]) -> bool {
    matches!(directive(line), Some(("pragma", [word])) if word.is("once"))
}

/// The `X` of an `#ifndef X`, a `#define X` and an `#endif` with no `#else` that enclose the whole file.
fn guard<'a>(lines: &[&[Token<'a>]]) -> Option<&'a str> {
    let [first, second, inside @ .., _last] = lines else {
        return None;
    };
    let ("define", [defined, ..]) = directive(second)? else {
        return None;
    };
    let mut depth = 1;
    for line in inside {
        match directive(line) {
            Some(("if" | "ifdef" | "ifndef", _)) => depth += 1,
            Some(("else" | "elif" | "endif", _)) if depth == 1 => return None,
            Some(("endif", _)) => depth -= 1,
            _ => {}
        }
    }
    if tested_for_absence(first)? == defined.text {
        defined.word()
    } else {
        None
    }
}

/// The macro in `#ifndef X`, `#if !defined X` or `#if !defined(X)`.
fn tested_for_absence<'a>(line: &[Token<'a>]) -> Option<&'a [u8]> {
    match directive(line)? {
        ("ifndef", [name]) => Some(name.text),
        ("if", [not, defined, name] | [not, defined, _, name, _]) if not.is("!") && defined.is("defined") => {
            Some(name.text)
        }
        _ => None,
    }
}

/// A header as an `#include` names it.
pub(super) struct HeaderName<'a> {
    name: &'a str,
    /// In quotes, rather than in angle brackets.
    is_quoted: bool,
}

impl HeaderName<'_> {
    /// A name in quotes is looked for first beside the file that it stands in.
    pub fn beside(&self, file: &Path) -> Option<PathBuf> {
        let path = files::folder_of(file).join(self.name);
        (self.is_quoted && path.is_file()).then_some(path)
    }
}

/// The header that these tokens start with. None for a macro.
pub(super) fn header_name<'a>(code: &'a [u8], operands: &[Token<'a>]) -> Option<HeaderName<'a>> {
    let first = operands.first()?;
    if let Some(name) = first.quoted() {
        return Some(HeaderName { name, is_quoted: true });
    }
    if !first.is("<") {
        return None;
    }
    let close = operands.iter().find(|token| token.is(">"))?;
    Some(HeaderName {
        name: str::from_utf8(&code[first.end()..close.start]).ok()?,
        is_quoted: false,
    })
}
