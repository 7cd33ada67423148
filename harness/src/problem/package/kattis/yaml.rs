//! Reads a YAML file into a struct, within a budget, so that no alias can blow it up.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::Value;
use serde_saphyr::{DuplicateKeyPolicy, MessageFormatter, Spanned, UserMessageFormatter};

use crate::base::{Notes, text};
use crate::problem::package::LARGEST_METADATA;

const DEEPEST: usize = 32;
const MOST_VALUES: usize = 100_000;

/// A key that may be absent, and that knows its line.
pub type Key<T = List> = Option<Spanned<T>>;

#[derive(Default)]
pub struct Yaml<T> {
    pub file: PathBuf,
    pub keys: T,
}

impl<T: DeserializeOwned + Default> Yaml<T> {
    pub fn parse(file: &Path, text: &str) -> Result<Self> {
        let options = serde_saphyr::options! {
            budget: serde_saphyr::budget! {
                max_depth: DEEPEST,
                max_nodes: MOST_VALUES,
                max_total_scalar_bytes: LARGEST_METADATA.0 as usize,
                enforce_alias_anchor_ratio: false,
            },
            duplicate_keys: DuplicateKeyPolicy::LastWins,
            strict_booleans: true,
            leading_zero_numbers_as_strings: true,
            with_snippet: false,
        };
        match serde_saphyr::from_str_with_options::<Option<T>>(text, options) {
            Ok(keys) => Ok(Self {
                file: file.into(),
                keys: keys.unwrap_or_default(),
            }),
            Err(error) => {
                let line = error.location().map_or(1, |location| location.line());
                let cause = UserMessageFormatter.format_message(&error);
                bail!(
                    "{}: {}",
                    text::place(file, line),
                    text::clip(&text::escape(&*cause), 200)
                )
            }
        }
    }
}

impl<T> Yaml<T> {
    pub fn get<'a, V>(&'a self, key: impl Fn(&'a T) -> &'a Key<V>) -> Option<Stated<'a, V>> {
        key(&self.keys).as_ref().map(|value| self.locate(value))
    }

    pub fn locate<'a, V>(&'a self, value: &'a Spanned<V>) -> Stated<'a, V> {
        Stated {
            value: &value.value,
            file: &self.file,
            line: value.referenced.line(),
        }
    }

    /// Any of them might change a verdict. One note is enough for a file.
    pub fn mention_unknown(&self, keys: &AnyKeys, known: &str, notes: &Notes) {
        let unknown = Vec::from_iter(
            keys.iter()
                .filter(|(key, _)| !known.split_whitespace().any(|it| it == *key)),
        );
        if let Some((_, first)) = unknown.iter().min_by_key(|(_, value)| value.referenced.line()) {
            let keys = Vec::from_iter(unknown.iter().take(5).map(|(key, _)| text::quoted(key)));
            notes.advise(format!(
                "{}: not understood, and so ignored: {}",
                self.locate(first).place(),
                keys.join(", ")
            ));
        }
    }
}

pub type AnyKeys = BTreeMap<String, Spanned<IgnoredAny>>;

/// A value, with where it stands.
pub struct Stated<'a, V = List> {
    pub value: &'a V,
    file: &'a Path,
    line: u64,
}

impl<V> Stated<'_, V> {
    pub fn place(&self) -> String {
        text::place(self.file, self.line)
    }

    pub fn error(&self, cause: impl Display) -> anyhow::Error {
        anyhow!("{}: {cause}", self.place())
    }
}

impl Stated<'_, String> {
    /// Says where the text stands if `parse` refuses it.
    pub fn read<T>(&self, parse: impl FnOnce(&str) -> Result<T>) -> Result<T> {
        parse(self.value).with_context(|| self.place())
    }
}

/// What the versions of the format write in several ways: as a line of words, as a list, or as a map of those.
#[derive(Clone, Default, Deserialize)]
#[serde(from = "Value")]
pub struct List {
    /// Of a single value.
    pub text: String,
    pub words: Vec<String>,
    pub named: BTreeMap<String, List>,
}

impl From<Value> for List {
    fn from(value: Value) -> Self {
        let mut list = Self::default();
        match value {
            Value::Null => {}
            Value::Array(items) => list.words = items.into_iter().map(|item| Self::from(item).text).collect(),
            Value::Object(map) => list.named = map.into_iter().map(|(key, value)| (key, value.into())).collect(),
            single => {
                list.text = single.as_str().map_or(single.to_string(), String::from);
                list.words = list.text.split_whitespace().map(String::from).collect();
            }
        }
        list
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::base::testing::{seeded, text_of};

    fn parse(text: &str) -> Result<Yaml<BTreeMap<String, List>>> {
        Yaml::parse("a.yaml".as_ref(), text)
    }

    #[test]
    fn aliases_and_merges_are_followed() {
        let top = parse("a: &x {p: 1, q: 2}\nb:\n  q: 3\n  <<: *x\n").unwrap();
        assert_eq!(top.keys["b"].named["p"].text, "1");
        assert_eq!(top.keys["b"].named["q"].text, "3");
    }

    #[test]
    fn what_would_blow_up_is_refused() {
        let mut laughs = String::from("a0: &a0 [x, x]\n");
        for level in 1..40 {
            laughs += &format!("a{level}: &a{level} [*a{0}, *a{0}]\n", level - 1);
        }
        let long = format!("a: &a {}\nb: [{}]", "x".repeat(100_000), "*a, ".repeat(100));
        for text in [
            laughs,
            long,
            "a: &a [*a]".into(),
            format!("a:\n{}x", "- ".repeat(10_000)),
        ] {
            assert!(parse(&text).is_err(), "{}", &text[..10]);
        }
    }

    const PIECES: &[&[u8]] = &[
        b"a", b": ", b"\n", b"  ", b"- ", b"[", b"]", b"{", b"}", b",", b"&a ", b"*a", b"'", b"<<", b"---", b"\t",
    ];

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn any_text_is_read_or_refused_by_line(text in text_of(PIECES, 20)) {
            if let Err(error) = parse(str::from_utf8(&text).unwrap()) {
                prop_assert!(error.to_string().starts_with("a.yaml: line "), "{}", error);
            }
        }
    }
}
