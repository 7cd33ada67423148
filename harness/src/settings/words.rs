//! Commands with placeholders. They are split into words first, so a path is always one word.

use std::collections::BTreeMap;
use std::env;
use std::ffi::OsString;
use std::fmt::{self, Display};

use serde::{Deserialize, Deserializer, Serialize, de};

use crate::base::text;

const PLACEHOLDERS: [&str; 13] = [
    "source", "folder", "program", "dir", "depfile", "class", "here", "memory", "stack", "flags", "seed", "url", "file",
];

/// What each placeholder stands for.
pub type Placeholders = BTreeMap<&'static str, OsString>;

/// The words of a command, with their placeholders not yet filled in.
#[derive(Clone, Debug, Default, Hash, Serialize, Deserialize)]
#[serde(try_from = "toml::Value")]
pub struct Words(pub Vec<String>);

impl TryFrom<toml::Value> for Words {
    type Error = String;

    fn try_from(value: toml::Value) -> Result<Self, String> {
        let words = Self::split(value)?;
        words.check_placeholders()?;
        Ok(words)
    }
}

impl Display for Words {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let show = |word: &String| {
            if word.is_empty() || word.contains(' ') {
                format!("'{word}'")
            } else {
                word.clone()
            }
        };
        f.write_str(&self.0.iter().map(show).collect::<Vec<_>>().join(" "))
    }
}

impl Words {
    fn split(value: toml::Value) -> Result<Self, &'static str> {
        let words = match value.as_str() {
            Some(line) => shlex::split(&prepare_for_shlex(line)).ok_or("a quote is not closed")?,
            None => value
                .try_into()
                .map_err(|_| "expected a string, or a list of strings")?,
        };
        Ok(Self(words))
    }

    /// Deserializes plain arguments, in which a word in braces is not a mistyped placeholder.
    pub(super) fn without_placeholders<'de, D: Deserializer<'de>>(value: D) -> Result<Self, D::Error> {
        Self::split(toml::Value::deserialize(value)?).map_err(de::Error::custom)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn mentions(&self, placeholder: &str) -> bool {
        self.0.iter().any(|word| word.contains(&format!("{{{placeholder}}}")))
    }

    /// The last standard or edition that they ask for.
    pub fn standard(&self) -> Option<&str> {
        let mut words = self.0.iter().map(String::as_str);
        let mut standard = None;
        while let Some(word) = words.next() {
            let (flag, attached) = word.split_once('=').unzip();
            if ["-std", "--std", "--edition", "--release"].contains(&flag.unwrap_or(word)) {
                standard = attached.or_else(|| words.next());
            }
        }
        standard
    }

    /// The names of the macros and conditions that they define.
    pub fn defines(&self) -> Vec<&str> {
        let mut words = self.0.iter().map(String::as_str);
        let mut names = Vec::new();
        while let Some(word) = words.next() {
            let definition = match word.strip_prefix("-D").or(word.strip_prefix("--cfg")) {
                Some("") => words.next().unwrap_or_default(),
                Some(attached) => attached.trim_start_matches('='),
                None => continue,
            };
            let name = definition.trim_start_matches("feature=").split('=').next();
            names.extend(name.map(|name| name.trim_matches('"')));
        }
        names
    }

    /// The word `{flags}` becomes the words of `flags`. A value that is filled in is not expanded again.
    pub fn expand(&self, values: &Placeholders, flags: &[OsString]) -> Vec<OsString> {
        let mut expanded = Vec::new();
        for word in &self.0 {
            if word == "{flags}" {
                expanded.extend_from_slice(flags);
            } else {
                expanded.push(Self::fill(word, values));
            }
        }
        expanded
    }

    fn fill(word: &str, values: &Placeholders) -> OsString {
        let (mut filled, rest) = expand_home(word);
        let mut pieces = rest.split('{');
        filled.push(pieces.next().unwrap_or_default());
        for piece in pieces {
            match piece.split_once('}') {
                Some((name, rest)) if values.contains_key(name) => filled.extend([&*values[name], rest.as_ref()]),
                _ => filled.push(format!("{{{piece}")),
            }
        }
        filled
    }

    /// Catches a mistyped placeholder. Other braces may belong to a script.
    fn check_placeholders(&self) -> Result<(), String> {
        for word in &self.0 {
            let Some((name, _)) = word.strip_prefix('{').and_then(|rest| rest.split_once('}')) else {
                continue;
            };
            let is_a_name = !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphabetic());
            if is_a_name && !PLACEHOLDERS.contains(&name) {
                let nearest = text::nearest(name, PLACEHOLDERS).unwrap_or_default();
                return Err(format!("unknown placeholder {{{name}}}; did you mean {{{nearest}}}?"));
            }
        }
        Ok(())
    }
}

/// Keeps the backslashes of `C:\tools`, which a shell would drop: a backslash escapes only a shell's special characters.
/// Also replaces no-break spaces outside quotes, which come with flags that are pasted from a page.
fn prepare_for_shlex(line: &str) -> String {
    const ESCAPABLE: &str = " \t\r\n\"'\\#$&();<>|*?`![]";
    let mut kept = String::new();
    let mut open_quote = None;
    let mut chars = line.chars().peekable();
    while let Some(c) = chars.next() {
        let is_gap = c == '\u{a0}' && open_quote.is_none();
        kept.push(if is_gap { ' ' } else { c });
        match c {
            '\\' if open_quote != Some('\'') => {
                let escaped = chars.next_if(|next| ESCAPABLE.contains(*next));
                kept.push(escaped.unwrap_or('\\'));
            }
            '"' | '\'' if open_quote.is_none() => open_quote = Some(c),
            _ if open_quote == Some(c) => open_quote = None,
            _ => {}
        }
    }
    kept
}

/// Expands the `~` in `~/lib`, `-I~/lib` or `--include=~/lib`. Returns the expanded start and the rest of the word.
fn expand_home(word: &str) -> (OsString, &str) {
    if let Some((flag, _)) = word.split_once("~/")
        && (flag.is_empty() || (flag.starts_with('-') && !flag.contains(['/', '{', ' '])))
        && let Some(home) = env::home_dir()
    {
        let mut start = OsString::from(flag);
        start.push(home);
        return (start, &word[flag.len() + 1..]);
    }
    (OsString::new(), word)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(line: &str) -> Words {
        Words::try_from(toml::Value::from(line)).unwrap()
    }

    #[test]
    fn a_backslash_stays_unless_it_escapes_something() {
        for (line, expected) in [
            (
                r"C:\mingw\bin\g++ -I..\lib {dir}\{class} D:\",
                &[r"C:\mingw\bin\g++", r"-I..\lib", r"{dir}\{class}", r"D:\"][..],
            ),
            (
                r#""C:\Program Files\g++" 'a\ "\b'"#,
                &[r"C:\Program Files\g++", r#"a\ "\b"#],
            ),
            (
                r#"a\ b -DX=\"1\" C:\\tools "\"\$" \'"#,
                &["a b", r#"-DX="1""#, r"C:\tools", r#""$"#, "'"],
            ),
        ] {
            assert_eq!(words(line).0, expected);
        }
    }

    #[test]
    fn a_no_break_space_separates_words_outside_quotes() {
        let words = words("-DLOCAL\u{a0}-Wall 'a\u{a0}b'");
        assert_eq!(words.0, ["-DLOCAL", "-Wall", "a\u{a0}b"]);
    }

    #[test]
    fn a_path_stays_one_word_whatever_it_holds() {
        let values = Placeholders::from([("source", "a b;$(c) {dir}".into()), ("dir", "out".into())]);
        let expanded = words("cc {flags} {source} -o={dir}/{x} '{ y }'")
            .expand(&values, &words("-O2 -I{dir}").expand(&values, &[]));
        assert_eq!(
            expanded,
            ["cc", "-O2", "-Iout", "a b;$(c) {dir}", "-o=out/{x}", "{ y }"]
        );
    }
}
