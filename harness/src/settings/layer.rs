//! One source of settings: what it says, and where it came from.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::Deserialize;
use toml::de::DeTable;
use toml::{Table, Value};

use super::{Values, Words};
use crate::base::{Size, decode, files, lookalike, text};

pub const PROBLEM_FILE: &str = "problem.toml";
pub const USER_FILE: &str = "config.toml";
pub const LARGEST: Size = Size::mib(1);
const ONE_PROBLEMS_KEYS: [&str; 15] = [
    "grader",
    "interactive",
    "no-answer",
    "shape",
    "checker",
    "interactor",
    "referee-args",
    "passes",
    "generator",
    "reference",
    "validator",
    "validator-args",
    "solution",
    "url",
    "groups",
];
const SIGNS_OF_BARE_TEXT: [&str; 4] = ["must be quoted", "invalid number", "invalid boolean", "invalid float"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Origin {
    BuiltIn,
    User(PathBuf),
    Judge,
    Package,
    Problem(PathBuf),
    Flags,
}

impl Origin {
    pub fn name(&self) -> &'static str {
        match self {
            Self::BuiltIn => "built-in",
            Self::User(_) => "user",
            Self::Judge => "judge",
            Self::Package => "package",
            Self::Problem(_) => "problem",
            Self::Flags => "flags",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Layer {
    pub origin: Origin,
    pub values: Values,
    /// The file as it was written, for its `languages` and `judges`.
    table: Table,
    /// The line of each key, by its dotted name.
    lines: BTreeMap<String, usize>,
}

impl Layer {
    pub fn new(origin: Origin, values: Values) -> Self {
        Self {
            origin,
            values,
            table: Table::new(),
            lines: BTreeMap::new(),
        }
    }

    /// The layers under every problem: the built-in one, then the user's if there is one.
    pub fn under_every_problem() -> Result<Vec<Self>> {
        let mut built_in = Self::new(Origin::BuiltIn, Values::default());
        built_in
            .table
            .insert("languages".into(), toml::from_str(include_str!("languages.toml"))?);
        let Some(path) = user_file().filter(|path| path.symlink_metadata().is_ok()) else {
            return Ok(vec![built_in]);
        };
        let user = Self::read(&path, Origin::User(path.clone()))?;
        if let Some(key) = ONE_PROBLEMS_KEYS.iter().find(|key| user.table.contains_key(**key)) {
            bail!(
                "{}: `{key}` describes one problem, so its place is in {PROBLEM_FILE}",
                user.place_of(key)
            );
        }
        Ok(vec![built_in, user])
    }

    pub fn of_problem(path: &Path) -> Result<Self> {
        let layer = Self::read(path, Origin::Problem(path.into()))?;
        ensure!(
            layer.values.language.is_none(),
            "{}: `language` is for new problems, so its place is in {USER_FILE}; here, `solution` names the solution",
            layer.place_of("language")
        );
        ensure!(
            layer.values.submit.is_none(),
            "{}: `submit` acts in your name, so only your own {USER_FILE} may hold it",
            layer.place_of("submit")
        );
        Ok(layer)
    }

    pub fn of_flags(values: Values) -> Result<Self> {
        values.validate()?;
        Ok(Self::new(Origin::Flags, values))
    }

    fn read(path: &Path, origin: Origin) -> Result<Self> {
        let mut layer = Self::parse(&decode::file(path, LARGEST)?, origin).with_context(|| text::path(path))?;
        layer.values.validate().with_context(|| layer.place_of("tolerance"))?;
        let folder = files::folder_of(path);
        layer.values.anchor(folder);
        fill_in_here(&mut layer.table, &files::absolute(folder)?).with_context(|| text::path(path))?;
        Ok(layer)
    }

    pub(super) fn parse(text: &str, origin: Origin) -> Result<Self> {
        let explain = |error| explain(&error, text);
        let spanned = DeTable::parse(text).map_err(explain)?;
        let mut lines = BTreeMap::new();
        let line_ends: Vec<usize> = memchr::memchr_iter(b'\n', text.as_bytes()).collect();
        find_lines(spanned.get_ref(), "", &line_ends, &mut lines);
        Ok(Self {
            origin,
            values: Values::deserialize(toml::de::Deserializer::from(spanned)).map_err(explain)?,
            table: text.parse().map_err(explain)?,
            lines,
        })
    }

    /// Each `[KIND.NAME]` with its name, where the kind is `languages` or `judges`.
    pub fn tables(&self, kind: &str) -> impl Iterator<Item = (&String, &Table)> {
        let named = self.table.get(kind).and_then(Value::as_table).into_iter().flatten();
        named.filter_map(|(name, value)| Some((name, value.as_table()?)))
    }

    /// Where a key stands, to start a message about it.
    pub fn place_of(&self, key: &str) -> String {
        match (&self.origin, self.lines.get(key)) {
            (Origin::User(file) | Origin::Problem(file), Some(line)) => text::place(file, line),
            _ => format!("--{key}"),
        }
    }
}

/// Lays the keys of `over` on those of `base`, at any depth.
pub(super) fn merge(base: &mut Table, over: Table) {
    // Another standard is another entry of the judge's menu, which may well be another compiler.
    let changes = |base: &Table, key| base.get(key).zip(over.get(key)).is_some_and(|(old, new)| old != new);
    if changes(base, "standard") {
        base.retain(|key, _| !["menu", "version", "package"].contains(&key));
    }
    if changes(base, "version") {
        base.remove("package");
    }
    for (key, value) in over {
        match (base.get_mut(&key), value) {
            (Some(Value::Table(old)), Value::Table(new)) if key == "crates" => old.extend(new),
            (Some(Value::Table(old)), Value::Table(new)) => merge(old, new),
            (Some(Value::Array(old)), Value::Array(new)) if key == "headers" => old.extend(new),
            (_, value) => drop(base.insert(key, value)),
        }
    }
}

/// Makes `{here}` in each command the folder of its file, before tables of several files are merged.
fn fill_in_here(table: &mut Table, here: &Path) -> Result<()> {
    for (key, value) in table.iter_mut() {
        if let Value::Table(inner) = value {
            fill_in_here(inner, here)?;
        } else if (key == "build" || key == "run" || key.ends_with("flags"))
            && let Ok(words) = Words::try_from(value.clone())
            && words.mentions("here")
        {
            let here = here
                .to_str()
                .context("{here} cannot stand for a folder whose name is not UTF-8")?;
            let filled: Vec<String> = words.0.iter().map(|word| word.replace("{here}", here)).collect();
            *value = filled.into();
        }
    }
    Ok(())
}

/// The folder of the user's own settings and templates. None on a machine with no home folder.
pub fn user_folder() -> Option<PathBuf> {
    files::app_folder("HARNESS_CONFIG_DIR", dirs::config_dir)
}

/// Where `config.toml` is, or would be.
pub fn user_file() -> Option<PathBuf> {
    let folder = user_folder()?;
    Some(within(&folder, USER_FILE).unwrap_or_else(|| folder.join(USER_FILE)))
}

pub fn problem_file_in(folder: &Path) -> Option<PathBuf> {
    within(folder, PROBLEM_FILE)
}

/// The file called `name` in a folder, also as Notepad or a shift key may have named it.
fn within(folder: &Path, name: &str) -> Option<PathBuf> {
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
    let number = text::line_at(text, error.span().map_or(0, |span| span.start));
    let line = text.lines().nth(number - 1).unwrap_or_default();
    anyhow!(
        "line {number}: {}\n  {}",
        cause(error.message(), line),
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
    syntax.chars().find_map(lookalike::name_of)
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
        ] {
            let error = format!("{:#}", Layer::parse(text, Origin::Flags).err().unwrap());
            assert!(error.starts_with(expected), "{text}: {error}");
        }
    }
}
