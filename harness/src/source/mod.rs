//! Reads source code just far enough to join its files into one, and to find a few facts in it.
//!
//! A `Bundler` takes a source and gives one text, with its headers, modules and libraries in it.

mod bundler;
pub mod c;
pub mod java;
pub mod lexer;
pub mod opening;
pub mod rust;
#[cfg(test)]
mod tests;

use std::path::Path;

use anyhow::{Result, ensure};
use serde::Deserialize;

pub use self::bundler::Bundler;
use self::lexer::{Kind, Token, significant, tokenize};
use crate::base::{Size, files, text};

/// For a source file, and for all that one takes in. No judge accepts as much.
const LARGEST: Size = Size::mib(16);
/// How deep files, or modules, may be nested.
const DEEPEST: usize = 100;
/// People keep a copy of this to precompile, but the judge has its own.
pub const EVERY_HEADER: &str = "bits/stdc++.h";

#[derive(Clone, Copy, Debug, Default, Hash, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Syntax {
    Rust,
    C,
    Java,
    Python,
    Go,
    Javascript,
    #[default]
    #[serde(skip)]
    Unknown,
}

impl Syntax {
    /// Whether a file without a `main` is no program. A script is one unless another imports it.
    pub fn needs_main(self) -> bool {
        matches!(self, Self::Rust | Self::C | Self::Java)
    }
}

pub fn read(path: &Path) -> Result<Vec<u8>> {
    let code = files::read(path, LARGEST)?;
    let is_utf16 = code.starts_with(b"\xFF\xFE") || code.starts_with(b"\xFE\xFF");
    ensure!(
        !is_utf16,
        "{} is saved as UTF-16, which compilers cannot read; save it as UTF-8",
        text::path(path)
    );
    Ok(code)
}

pub fn has_main(code: &[u8], syntax: Syntax) -> bool {
    tokenize(code, syntax).iter().any(|token| token.is("main"))
}

/// Whether a script asks if it was started or imported, and so is meant to be both.
pub fn runs_as_script(code: &[u8], syntax: Syntax) -> bool {
    let tokens = significant(code, syntax);
    let is_python_guard = |token: &Token| matches!(token.text, b"\"__main__\"" | b"'__main__'");
    let is_node_guard = |words: &[Token]| words[0].is("require") && words[2].is("main");
    tokens.iter().any(is_python_guard) || tokens.windows(3).any(is_node_guard)
}

/// The strings in it that start at the root, or at the home folder.
pub fn absolute_paths(code: &[u8], syntax: Syntax) -> Vec<String> {
    let strings = significant(code, syntax)
        .into_iter()
        .filter(|token| token.kind == Kind::Literal);
    let contents = strings.map(|token| text::lossless(token.text).trim_matches(['"', '\'']).to_owned());
    contents
        .filter(|it| it.starts_with("~/") || (Path::new(it).is_absolute() && it.len() > 1))
        .collect()
}

/// Whether a script has a statement such as `import module`, `from module import x` or `require("./module")`.
pub fn imports(code: &[u8], syntax: Syntax, module: &Path) -> bool {
    let stem = module.file_stem().unwrap_or_default().to_string_lossy();
    let is_its_path = |path: &str| path.starts_with("./") && Path::new(path).file_stem() == module.file_stem();
    let tokens = significant(
        code,
        if syntax == Syntax::Unknown {
            Syntax::Python
        } else {
            syntax
        },
    );
    let mut statements = tokens.split(|token| token.kind == Kind::Newline || token.is(";"));
    tokens.iter().filter_map(Token::quoted).any(is_its_path) || statements.any(|words| names_module(words, &stem))
}

fn names_module(statement: &[Token], module: &str) -> bool {
    let names = match statement {
        [first, names @ ..] if first.is("import") => names,
        [first, rest @ ..] if first.is("from") => rest.split(|token| token.is("import")).next().unwrap_or_default(),
        _ => return false,
    };
    let is_alias = |index: usize| index > 0 && names[index - 1].is("as");
    let is_python = !names.iter().any(|token| token.is("from"));
    is_python && (0..names.len()).any(|index| names[index].is(module) && !is_alias(index))
}

/// The word after each `expect:` that starts a comment's line.
pub fn expectations(code: &[u8], syntax: Syntax) -> Vec<String> {
    let comments: Vec<&[u8]> = if syntax == Syntax::Unknown {
        let lines = text::without_bom(code).split(|&byte| byte == b'\n');
        lines.filter(|line| looks_like_comment(line)).collect()
    } else {
        let tokens = tokenize(code, syntax).into_iter();
        tokens
            .filter(|token| token.kind == Kind::Comment)
            .map(|token| token.text)
            .collect()
    };
    String::from_utf8_lossy(&comments.join(&b'\n'))
        .lines()
        .filter_map(expectation)
        .collect()
}

fn looks_like_comment(line: &[u8]) -> bool {
    line.trim_ascii().first().is_some_and(|byte| b"#/*-;%{(".contains(byte))
}

fn expectation(line: &str) -> Option<String> {
    let is_punctuation = |c: char| !c.is_alphanumeric();
    let (key, rest) = line.trim_start_matches(is_punctuation).split_once(':')?;
    let word = rest.trim_start().split(is_punctuation).next()?;
    key.eq_ignore_ascii_case("expect").then(|| word.into())
}

/// Puts whole lines between two texts. A last line may be a comment, which would swallow what came after it.
fn enclose(before: &str, code: &[u8], after: &str) -> Vec<u8> {
    let newline: &[u8] = if code.ends_with(b"\n") { b"" } else { b"\n" };
    [before.as_bytes(), code, newline, after.as_bytes()].concat()
}
