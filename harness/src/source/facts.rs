//! What a source says of itself: whether it is a program, what it imports, and what verdict it expects.

use std::path::Path;

use super::Syntax;
use super::lexer::{Kind, tokenize};
use crate::base::text;

pub fn has_main(code: &[u8], syntax: Syntax) -> bool {
    tokenize(code, syntax).iter().any(|token| token.is("main"))
}

/// Whether a script is imported by `other`, going by the lines that import things there.
pub fn is_imported_by(module: &Path, other: &[u8]) -> bool {
    let stem = module.file_stem().unwrap_or_default().to_string_lossy();
    String::from_utf8_lossy(other)
        .lines()
        .any(|line| imports_in_python(line, &stem) || imports_by_path(line, &stem))
}

/// `import a, b.c as d` or `from a.b import c`.
fn imports_in_python(line: &str, module: &str) -> bool {
    let ends_of_names: &[&str] = match line.split_whitespace().next() {
        Some("import") => &["as", "#", "from"],
        Some("from") => &["import"],
        _ => return false,
    };
    line.trim()
        .split([' ', ',', '.'])
        .take_while(|word| !ends_of_names.contains(word))
        .any(|word| word == module)
}

/// A string such as `"./a.js"`.
fn imports_by_path(line: &str, module: &str) -> bool {
    let strings = line.split(['"', '\'']).skip(1).step_by(2);
    strings
        .filter(|string| string.starts_with("./"))
        .any(|path| Path::new(path).file_stem().is_some_and(|stem| stem == module))
}

/// The word after each `expect:` that starts a comment's line.
pub fn expectations(code: &[u8], syntax: Option<Syntax>) -> Vec<String> {
    let comments = comments(text::without_bom(code), syntax).join(&b'\n');
    String::from_utf8_lossy(&comments)
        .lines()
        .filter_map(expectation)
        .collect()
}

fn comments(code: &[u8], syntax: Option<Syntax>) -> Vec<&[u8]> {
    let Some(syntax) = syntax else {
        let lines = code.split(|&byte| byte == b'\n');
        return lines.filter(|line| looks_like_comment(line)).collect();
    };
    tokenize(code, syntax)
        .into_iter()
        .filter(|token| token.kind == Kind::Comment)
        .map(|token| token.text)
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
