//! Reads YAML within limits, so that aliases cannot expand a small file into a huge one.

use std::path::Path;

use anyhow::{Result, bail};
use serde::de::DeserializeOwned;
/// Holds the keys that different versions of the format write as a string, a list or a map. A missing key is null.
pub use serde_json::Value;
use serde_saphyr::{DuplicateKeyPolicy, MessageFormatter, UserMessageFormatter};

use crate::base::text;
use crate::problem::package::MAX_METADATA_SIZE;

const MAX_DEPTH: usize = 32;
const MAX_VALUES: usize = 100_000;

/// An empty file gives the default value.
pub fn parse<T: DeserializeOwned + Default>(file: &Path, yaml: &str) -> Result<T> {
    let options = serde_saphyr::options! {
        budget: serde_saphyr::budget! {
            max_depth: MAX_DEPTH,
            max_nodes: MAX_VALUES,
            max_total_scalar_bytes: MAX_METADATA_SIZE.0 as usize,
            enforce_alias_anchor_ratio: false,
        },
        duplicate_keys: DuplicateKeyPolicy::LastWins,
        strict_booleans: true,
        leading_zero_numbers_as_strings: true,
        with_snippet: false,
    };
    match serde_saphyr::from_str_with_options::<Option<T>>(yaml, options) {
        Ok(value) => Ok(value.unwrap_or_default()),
        Err(error) => {
            let line = error.location().map_or(1, |location| location.line());
            let cause = UserMessageFormatter.format_message(&error);
            bail!("{}: {}", text::place(file, line), text::clip(&cause, 200))
        }
    }
}

/// Returns a string, number or boolean as text. Any other value is empty.
pub fn scalar(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Bool(_) | Value::Number(_) => value.to_string(),
        _ => String::new(),
    }
}

/// Returns the items of a list, or the words of a string.
pub fn words(value: &Value) -> Vec<String> {
    match value {
        Value::Array(items) => items.iter().map(scalar).collect(),
        _ => scalar(value).split_whitespace().map(String::from).collect(),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::base::testing::{seeded, text_of};

    fn parse(text: &str) -> Result<Value> {
        super::parse("a.yaml".as_ref(), text)
    }

    #[test]
    fn aliases_and_merges_are_followed() {
        let top = parse("a: &x {p: 1, q: 2}\nb:\n  q: 3\n  <<: *x\n").unwrap();
        assert_eq!(top["b"]["p"], 1);
        assert_eq!(top["b"]["q"], 3);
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
