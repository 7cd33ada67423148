//! Turns each `mod name;` into `mod name { ... }` and each `include!` into its file, by the compiler's rules.

use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use super::tokens::{Attribute, is_one_of, name, opens_group, starts_with, tokens};
use super::{Features, trim};
use crate::base::{Edited, files, text};
use crate::source::lexer::Token;
use crate::source::{Bundler, DEEPEST, enclose};

/// Where the modules that are declared at some point have their files.
struct ModuleFolders {
    modules: PathBuf,
    /// What a `#[path]` is relative to.
    paths: PathBuf,
    /// The number of open braces at the level of its items.
    braces: usize,
}

/// What stands before an item.
#[derive(Default)]
struct Attributes {
    path: Option<PathAttribute>,
    /// Where its first `#[cfg]` starts.
    first_condition: Option<usize>,
}

struct PathAttribute {
    path: PathBuf,
    range: Range<usize>,
}

struct ModuleFile {
    path: PathBuf,
    /// The folder of its own modules.
    modules: PathBuf,
}

/// One file on its way into a bundle.
struct Joiner<'a> {
    bundler: &'a mut Bundler,
    /// Those of the library that it belongs to; None for a program.
    features: Option<&'a Features>,
    path: &'a Path,
    edited: Edited<'a>,
    outermost: ModuleFolders,
    /// The inline modules around this point.
    scopes: Vec<ModuleFolders>,
    braces: usize,
    attributes: Attributes,
}

/// The crate that starts in `root`, as one text. A library comes with its features, and is trimmed.
pub fn join_modules(bundler: &mut Bundler, root: &Path, features: Option<&Features>) -> Result<Vec<u8>> {
    join(bundler, &ModuleFile::beside_its_modules(root.into()), features)
}

fn join(bundler: &mut Bundler, file: &ModuleFile, features: Option<&Features>) -> Result<Vec<u8>> {
    let path = &file.path;
    ensure!(!bundler.is_open(path), "{} is a module of itself", text::path(path));
    bundler.enter(path, |bundler, code| {
        let code = match features {
            Some(features) => trim::for_inlining(code, features),
            None => code.into(),
        };
        let joiner = Joiner {
            bundler,
            features,
            path,
            edited: Edited::new(&code),
            outermost: ModuleFolders {
                modules: file.modules.clone(),
                paths: files::folder_of(path).into(),
                braces: 0,
            },
            scopes: Vec::new(),
            braces: 0,
            attributes: Attributes::default(),
        };
        joiner.walk(&tokens(&code))
    })
}

impl ModuleFile {
    fn beside_its_modules(path: PathBuf) -> Self {
        let modules = files::folder_of(&path).into();
        Self { path, modules }
    }
}

impl Joiner<'_> {
    fn walk(mut self, tokens: &[Token]) -> Result<Vec<u8>> {
        let mut index = 0;
        while index < tokens.len() {
            let (before, rest) = tokens.split_at(index);
            if let Some(attribute) = Attribute::at(rest) {
                self.note(&attribute);
                index += attribute.whole.len();
                continue;
            }
            match rest {
                [keyword, name, end, ..] if keyword.is("mod") && end.is("{") => self.open_module(name)?,
                [keyword, name, end, ..] if keyword.is("mod") && end.is(";") => self.inline_module(name, end)?,
                _ if starts_with(rest, &["include", "!"]) => self.inline_include(before, rest)?,
                [token, ..] if is_one_of(token, &["{", "}", ";"]) => self.pass_boundary(token),
                _ => {}
            }
            index += 1;
        }
        Ok(self.edited.finish())
    }

    fn scope(&self) -> &ModuleFolders {
        self.scopes.last().unwrap_or(&self.outermost)
    }

    fn note(&mut self, attribute: &Attribute) {
        match attribute.inside {
            [key, _equals, value] if key.is("path") => {
                let range = attribute.range();
                self.attributes.path = path_in(value).map(|path| PathAttribute { path, range });
            }
            _ if attribute.is("cfg") && !attribute.is_inner => {
                self.attributes.first_condition.get_or_insert(attribute.range().start);
            }
            _ => {}
        }
    }

    fn pass_boundary(&mut self, token: &Token) {
        self.attributes = Attributes::default();
        if token.is("{") {
            self.braces += 1;
        } else if token.is("}") {
            self.scopes.pop_if(|scope| scope.braces == self.braces);
            self.braces = self.braces.saturating_sub(1);
        }
    }

    fn open_module(&mut self, module: &Token) -> Result<()> {
        ensure!(
            self.scopes.len() < DEEPEST,
            "{} nests modules too deeply",
            text::path(self.path)
        );
        let folder = match &self.attributes.path {
            Some(attribute) => self.scope().paths.join(&attribute.path),
            None => self.scope().modules.join(name(module).unwrap_or_default()),
        };
        self.scopes.push(ModuleFolders {
            modules: folder.clone(),
            paths: folder,
            braces: self.braces + 1,
        });
        Ok(())
    }

    fn inline_module(&mut self, module: &Token, semicolon: &Token) -> Result<()> {
        let Some(name) = name(module) else {
            return Ok(());
        };
        let Some(file) = self.locate(name)? else {
            return Ok(());
        };
        if let Some(attribute) = self.attributes.path.take() {
            self.edited.close_up(attribute.range);
        }
        let text = join(self.bundler, &file, self.features)?;
        self.edited.replace(semicolon.range(), enclose(" {\n", &text, "}"));
        Ok(())
    }

    /// A module under `#[cfg]` may be missing.
    fn locate(&mut self, name: &str) -> Result<Option<ModuleFile>> {
        let folder = self.scope().modules.join(name);
        let mut candidates = match &self.attributes.path {
            Some(attribute) => vec![ModuleFile::beside_its_modules(self.scope().paths.join(&attribute.path))],
            None => vec![
                ModuleFile {
                    path: folder.with_extension("rs"),
                    modules: folder.clone(),
                },
                ModuleFile::beside_its_modules(folder.join("mod.rs")),
            ],
        };
        let paths: Vec<String> = candidates.iter().map(|file| text::path(&file.path)).collect();
        let module = format!("{}: module `{}`", text::path(self.path), text::escape(name));
        candidates.retain(|file| file.path.is_file());
        match candidates.len() {
            0 if self.attributes.first_condition.is_some() => Ok(None),
            0 => bail!("{module} is missing: there is no {}", paths.join(" or ")),
            1 => Ok(candidates.pop()),
            _ => bail!("{module} is in both {}", paths.join(" and ")),
        }
    }

    /// One whose file is missing, or is not named by a plain string, is left to the compiler.
    fn inline_include(&mut self, before: &[Token], call: &[Token]) -> Result<()> {
        let [_include, _bang, open, argument, close, after @ ..] = call else {
            return Ok(());
        };
        let Some(name) = path_in(argument) else {
            return Ok(());
        };
        let (before, start) = match before {
            [before @ .., library, separator] if separator.is("::") && is_one_of(library, &["std", "core"]) => {
                (before, library.start)
            }
            _ => (before, call[0].start),
        };
        let is_plain = opens_group(open) && !close.is(",") && !before.last().is_some_and(|token| token.is("::"));
        let path = files::folder_of(self.path).join(name);
        if !is_plain || !path.is_file() {
            return Ok(());
        }

        let text = join(self.bundler, &ModuleFile::beside_its_modules(path), self.features)?;
        let follows_item = before
            .last()
            .is_none_or(|token| is_one_of(token, &[";", "{", "}", "]"]));
        let is_item = self.braces == self.scope().braces && follows_item;
        if !is_item {
            self.edited.replace(start..close.end(), enclose("(\n", &text, ")"));
            return Ok(());
        }
        let end = match after {
            [semicolon, ..] if semicolon.is(";") => semicolon.end(),
            _ => close.end(),
        };
        if let Some(first) = self.attributes.first_condition {
            // The condition must go on covering all of the items, so a macro holds them together.
            let group = "#[allow(unused)] macro_rules! included { ($($token:tt)*) => { $($token)* } }\n";
            self.edited.replace(first..first, group);
            self.edited.replace(start..end, enclose("included! {\n", &text, "}"));
        } else {
            self.edited.replace(start..end, enclose("", &text, ""));
        }
        Ok(())
    }
}

fn path_in(literal: &Token) -> Option<PathBuf> {
    let text = literal.quoted()?;
    if literal.text.starts_with(b"r") {
        Some(text.into())
    } else {
        Some(text.replace(r"\\", r"\").into())
    }
}
