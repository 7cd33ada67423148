//! Reads a settings file into a layer, and explains its mistakes by line.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use serde::Deserialize;
use toml::de::{DeTable, Deserializer};

use super::{Layer, Origin, Values};
use crate::base::files::cannot;
use crate::base::{Size, decode, disguise, files, text};

pub(super) const LARGEST: Size = Size::mib(1);
const SIGNS_OF_BARE_TEXT: [&str; 4] = ["must be quoted", "invalid number", "invalid boolean", "invalid float"];

/// The file called `name` in a folder, also as Notepad or a shift key may have named it.
pub(super) fn within(folder: &Path, name: &str) -> Option<PathBuf> {
    let (initial, rest) = name.split_at(1);
    let spellings = [
        name.into(),
        format!("{name}.txt"),
        initial.to_uppercase() + rest,
        name.replace(".toml", ".TOML"),
        name.to_uppercase(),
    ];
    let mut paths = spellings.into_iter().map(|spelling| folder.join(spelling));
    paths.find(|path| path.symlink_metadata().is_ok())
}

pub(super) fn read(path: &Path, origin: Origin) -> Result<Layer> {
    let bytes = decode::whole(&files::read(path, LARGEST)?).with_context(cannot("read", path))?;
    // A comment in a legacy encoding does no harm, so invalid bytes are let through.
    let text = String::from_utf8_lossy(&bytes);
    let mut layer = parse(&text, origin).with_context(|| text::path(path))?;
    layer.values.anchor(files::folder_of(path))?;
    Ok(layer)
}

fn parse(text: &str, origin: Origin) -> Result<Layer> {
    let table = DeTable::parse(text).map_err(|error| explain(&error, text))?;
    let mut lines = BTreeMap::new();
    let line_ends: Vec<usize> = memchr::memchr_iter(b'\n', text.as_bytes()).collect();
    find_lines(table.get_ref(), "", &line_ends, &mut lines);
    let values = Values::deserialize(Deserializer::from(table)).map_err(|error| explain(&error, text))?;
    values
        .validate()
        .with_context(|| format!("line {}", lines.get("tolerance").unwrap_or(&1)))?;
    Ok(Layer { origin, values, lines })
}

fn find_lines(table: &DeTable, prefix: &str, line_ends: &[usize], lines: &mut BTreeMap<String, usize>) {
    for (key, value) in table {
        let name = format!("{prefix}{}", key.get_ref());
        if let Some(inner) = value.get_ref().as_table() {
            find_lines(inner, &format!("{name}."), line_ends, lines);
        }
        lines.insert(name, 1 + line_ends.partition_point(|&end| end < key.span().start));
    }
}

fn explain(error: &toml::de::Error, text: &str) -> anyhow::Error {
    let start = error.span().map_or(0, |span| span.start);
    let lines_before = text.bytes().take(start).filter(|&byte| byte == b'\n').count();
    let line = text.lines().nth(lines_before).unwrap_or_default();
    let cause = cause(error.message(), line);
    anyhow!(
        "line {}: {cause}\n  {}",
        lines_before + 1,
        text::clip(&text::escape(line), 100)
    )
}

/// Puts the parser's message in the words of the mistake that was made.
fn cause(message: &str, line: &str) -> String {
    if message.starts_with("unknown field") {
        // Serde lists the unknown key and then the known ones, each between backticks.
        let mut keys = message.split('`').skip(1).step_by(2);
        let unknown = keys.next().unwrap_or_default();
        let nearest = text::nearest(unknown, keys).unwrap_or_default();
        format!("unknown key `{}`; did you mean `{nearest}`?", text::escape(unknown))
    } else if line.contains(['“', '”', '‘', '’']) {
        "the quotes are curly; type straight ones: \"".into()
    } else if let Some(name) = disguise_in_syntax(line) {
        format!("the {name} here looks plain, but is not; type the line anew")
    } else if message.contains("escape") {
        "a backslash starts an escape; write / in paths, or use 'single quotes'".into()
    } else if SIGNS_OF_BARE_TEXT.iter().any(|sign| message.contains(sign)) {
        "text needs quotes, as in time-limit = \"2s\"".into()
    } else {
        text::escape(message)
    }
}

/// In a string or a comment any character may stand.
fn disguise_in_syntax(line: &str) -> Option<&'static str> {
    let syntax = line.split(['"', '\'', '#']).next()?;
    syntax.chars().find_map(disguise::name_of)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mistakes_are_explained_by_line() {
        for (text, expected) in [
            (
                "\ntime_limit = 1",
                "line 2: unknown key `time_limit`; did you mean `time-limit`?",
            ),
            (
                "[languages.cpp]\nflag = []",
                "line 2: unknown key `flag`; did you mean `flags`?",
            ),
            ("time-limit = 1000", "line 1: a bare time is in seconds; write 1000ms"),
            ("time-limit = 2s", "line 1: text needs quotes"),
            ("match = tokens", "line 1: text needs quotes"),
            ("match =\u{a0}'exact'", "line 1: the no-break space here"),
            ("time-limit = “2s”", "line 1: the quotes are curly"),
            (r#"checker = "..\check.cpp""#, "line 1: a backslash starts an escape"),
            (
                "match = 'exact'\ntolerance = 1e-6",
                "line 2: a tolerance compares tokens",
            ),
        ] {
            let error = format!("{:#}", parse(text, Origin::Flags).unwrap_err());
            assert!(error.starts_with(expected), "{text}: {error}");
        }
    }
}
