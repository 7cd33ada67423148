//! YAML as a tree that knows its lines.

mod reader;

use std::fmt::Display;
use std::path::Path;
use std::rc::Rc;

use anyhow::{Context, Result, anyhow};

use super::folder::place;

#[derive(Clone)]
pub struct Node {
    file: Rc<Path>,
    line: usize,
    value: Rc<Value>,
}

enum Value {
    Null,
    Text(String),
    List(Vec<Node>),
    Map(Vec<Entry>),
}

#[derive(Clone)]
pub struct Entry {
    pub key: String,
    /// Its line is the key's.
    pub value: Node,
}

impl Node {
    /// Reads a file whose top is a map, or that is empty.
    pub fn parse(file: &Path, text: &str) -> Result<Self> {
        let top = reader::read(file, text)?;
        top.entries()?;
        Ok(top)
    }

    pub fn place(&self) -> String {
        place(&self.file, self.line)
    }

    pub fn error(&self, cause: impl Display) -> anyhow::Error {
        anyhow!("{}: {cause}", self.place())
    }

    pub fn is_map(&self) -> bool {
        matches!(*self.value, Value::Map(_))
    }

    pub fn entries(&self) -> Result<&[Entry]> {
        match &*self.value {
            Value::Null => Ok(&[]),
            Value::Map(entries) => Ok(entries),
            _ => Err(self.error("expected keys with values")),
        }
    }

    /// A key without a value counts as absent. Of two alike the last counts.
    pub fn get(&self, key: &str) -> Option<&Self> {
        let Value::Map(entries) = &*self.value else { return None };
        let entry = entries.iter().rfind(|entry| entry.key == key)?;
        let is_null = matches!(*entry.value.value, Value::Null);
        (!is_null).then_some(&entry.value)
    }

    pub fn text(&self) -> Result<&str> {
        match &*self.value {
            Value::Text(text) => Ok(text),
            _ => Err(self.error("expected a single value")),
        }
    }

    /// Reads a single value, and says where it stands if `parse` refuses it.
    pub fn read<T>(&self, parse: impl FnOnce(&str) -> Result<T>) -> Result<T> {
        parse(self.text()?).with_context(|| self.place())
    }

    /// The items of a list, or the words of a single value.
    pub fn words(&self) -> Result<Vec<String>> {
        match &*self.value {
            Value::Null => Ok(Vec::new()),
            Value::Text(text) => Ok(text.split_whitespace().map(String::from).collect()),
            Value::List(items) => items.iter().map(|item| item.text().map(String::from)).collect(),
            Value::Map(_) => Err(self.error("expected a list of words")),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::base::testing::{seeded, text_of};

    fn parse(text: &str) -> Result<Node> {
        Node::parse("a.yaml".as_ref(), text)
    }

    #[test]
    fn aliases_and_merges_are_followed() {
        let top = parse("a: &x {p: 1, q: 2}\nb:\n  q: 3\n  <<: *x\nc:\n").unwrap();
        let b = top.get("b").unwrap();
        assert_eq!(b.get("p").unwrap().text().unwrap(), "1");
        assert_eq!(b.get("q").unwrap().text().unwrap(), "3");
        assert_eq!(b.get("q").unwrap().place(), "a.yaml: line 3");
        assert!(top.get("c").is_none());
    }

    #[test]
    fn what_would_blow_up_is_refused() {
        let mut laughs = String::from("a0: &a0 [x, x]\n");
        for level in 1..40 {
            laughs += &format!("a{level}: &a{level} [*a{0}, *a{0}]\n", level - 1);
        }
        let long = format!("a: &a {}\nb: [{}]", "x".repeat(100_000), "*a, ".repeat(100));
        for (text, cause) in [
            (laughs, "each alias written out"),
            (long, "each alias written out"),
            ("a: &a [*a]".into(), "its own anchor"),
            (format!("a:\n{}x", "- ".repeat(10_000)), "32 levels"),
        ] {
            let error = parse(&text).err().unwrap().to_string();
            assert!(error.contains(cause), "{error}");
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
