//! Where a judge's compiler differs from this machine's, told by patterns.

use std::fmt::{self, Debug};
use std::ops::{Range, RangeInclusive};

use anyhow::Result;
use regex_lite::Regex;
use serde::{Deserialize, Deserializer};

use super::{Language, Version, language};
use crate::base::text;
use crate::source::Syntax;
use crate::source::lexer::{Kind, tokenize};

/// A source with one of these may well take another branch on the judge than here.
const ASKS_FOR_PLATFORM: &str = r"__has_include|\b_*WIN(32|64)\b|\b__(linux|unix|MINGW)|__GNUC__\s*[<>]";

#[derive(Clone, Deserialize)]
#[serde(try_from = "String")]
struct Pattern(Regex);

impl TryFrom<String> for Pattern {
    type Error = String;

    fn try_from(pattern: String) -> Result<Self, String> {
        let regex = Regex::new(&pattern).map_err(|error| format!("this is no regular expression: {error}"))?;
        Ok(Self(regex))
    }
}

impl Debug for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        Debug::fmt(self.0.as_str(), f)
    }
}

/// Major versions of GCC, written as `13-14`, `14-` or `-12`; or `any`, which also holds where the version is unknown.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(try_from = "String")]
enum Majors {
    #[default]
    Any,
    Only(RangeInclusive<u32>),
}

impl Majors {
    fn has(&self, version: Option<Version>) -> bool {
        match self {
            Self::Any => true,
            Self::Only(majors) => version.is_some_and(|version| majors.contains(&version.major)),
        }
    }
}

impl TryFrom<String> for Majors {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        const EXPECTED: &str = "expected versions such as \"13-14\", \"14-\" or \"-12\", or \"any\"";
        if text == "any" {
            return Ok(Self::Any);
        }
        let end = |text: &str, open: u32| match text {
            "" => Ok(open),
            _ => text.parse().map_err(|_| EXPECTED),
        };
        let (first, last) = text.split_once('-').ok_or(EXPECTED)?;
        Ok(Self::Only(end(first, 0)?..=end(last, u32::MAX)?))
    }
}

/// Source text as patterns see it: with comments blanked out, and each byte still in its place.
pub struct Code {
    text: String,
    literals: Vec<Range<usize>>,
}

impl Code {
    pub fn new(source: &[u8], syntax: Syntax) -> Self {
        let mut bytes = source.to_vec();
        let mut literals = Vec::new();
        for token in tokenize(source, syntax) {
            match token.kind {
                Kind::Literal => literals.push(token.range()),
                Kind::Comment => {
                    let letters = bytes[token.range()].iter_mut().filter(|byte| **byte != b'\n');
                    letters.for_each(|byte| *byte = b' ');
                }
                _ => {}
            }
        }
        // The source may be in any encoding.
        let ascii = |byte: u8| if byte.is_ascii() { char::from(byte) } else { '?' };
        let text = bytes.into_iter().map(ascii).collect();
        Self { text, literals }
    }

    /// The number of the line that holds a byte, from 1.
    pub fn line_at(&self, offset: usize) -> usize {
        text::line_at(&self.text, offset)
    }

    pub fn contains(&self, text: &str) -> bool {
        self.text.contains(text)
    }

    fn is_in_literal(&self, offset: usize) -> bool {
        overlaps_any(&(offset..offset + 1), &self.literals)
    }

    fn ranges_of(&self, pattern: Option<&Pattern>) -> Vec<Range<usize>> {
        let Some(pattern) = pattern else { return Vec::new() };
        pattern.0.find_iter(&self.text).map(|found| found.range()).collect()
    }
}

/// `others` are in order, and apart.
fn overlaps_any(range: &Range<usize>, others: &[Range<usize>]) -> bool {
    let next = others.partition_point(|other| other.end <= range.start);
    others.get(next).is_some_and(|other| other.start < range.end)
}

/// Something that a judge refuses to compile, or compiles and then gets wrong.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Rule {
    languages: Option<Vec<String>>,
    /// If set, it only stands in for these compilers.
    gcc: Majors,
    /// What the C library declares here and not there. A build hides them, so the compiler finds each use.
    #[serde(deserialize_with = "identifiers")]
    pub names: Vec<String>,
    /// The names are missing only under this condition of the preprocessor.
    pub when: Option<String>,
    /// What it looks like in the source. A match counts if it starts outside a literal.
    code: Option<Pattern>,
    /// A match of `code` that overlaps one of this does not count.
    except: Option<Pattern>,
    /// No match counts in a source that has this anywhere.
    unless: Option<Pattern>,
    /// What this machine's compiler says about it.
    message: Option<Pattern>,
    pub why: String,
}

impl Rule {
    /// That a source includes one of these headers.
    pub(super) fn against_headers(headers: &[&str]) -> Self {
        let names: Vec<String> = headers.iter().map(|name| regex_lite::escape(name)).collect();
        let include = format!(r#"#\s*include\s*[<"]({})[>"]"#, names.join("|"));
        Self {
            code: Pattern::try_from(include).ok(),
            unless: Pattern::try_from(ASKS_FOR_PLATFORM.to_owned()).ok(),
            why: "it does not have this header".into(),
            ..Self::default()
        }
    }

    /// `imitated` is the version of the judge's compiler, unless that itself is asked.
    pub fn is_for(&self, language: &Language, imitated: Option<Version>) -> bool {
        is_among(&language.name, self.languages.as_deref()) && self.gcc.has(imitated)
    }

    pub fn excuses(&self, code: &Code) -> bool {
        !code.ranges_of(self.unless.as_ref()).is_empty()
    }

    /// The offset of each place where it applies to a whole source.
    pub fn find(&self, code: &Code) -> Vec<usize> {
        let mut found = code.ranges_of(self.code.as_ref());
        if found.is_empty() || self.excuses(code) {
            return Vec::new();
        }
        let exceptions = code.ranges_of(self.except.as_ref());
        found.retain(|range| !code.is_in_literal(range.start) && !overlaps_any(range, &exceptions));
        found.iter().map(|range| range.start).collect()
    }

    pub fn reads_messages(&self) -> bool {
        self.message.is_some()
    }

    /// The file and line of the first of a compiler's messages that is about it.
    pub fn find_message<'a>(&self, log: &'a str) -> Option<&'a str> {
        if let Some(message) = &self.message {
            return find_message(message, log);
        }
        let (place, _) = undeclared(log).find(|(_, name)| self.names.iter().any(|it| it == name))?;
        Some(place)
    }

    pub(super) fn is_complete(&self) -> bool {
        let is_off = self.languages.as_ref().is_some_and(Vec::is_empty);
        let has_subject = self.code.is_some() || self.message.is_some() || !self.names.is_empty();
        is_off || (has_subject && !self.why.is_empty())
    }
}

/// A string of them, parted by spaces.
fn identifiers<'de, D: Deserializer<'de>>(value: D) -> Result<Vec<String>, D::Error> {
    let names = String::deserialize(value)?;
    if !names
        .chars()
        .all(|c| c.is_ascii_alphanumeric() || c == '_' || c.is_whitespace())
    {
        return Err(serde::de::Error::custom("expected names with spaces between them"));
    }
    Ok(names.split_whitespace().map(String::from).collect())
}

/// Something in C or C++ that the judge's compiler takes, and this machine's only after a change.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Allowance {
    languages: Option<Vec<String>>,
    gcc: Majors,
    /// If set, the change waits until a build has failed with such a message.
    message: Option<Pattern>,
    code: Option<Pattern>,
    /// Whether `code` is looked for inside literals, in place of outside them.
    in_strings: Option<bool>,
    replacement: Option<String>,
    /// Code to put before the source.
    pub add: Option<String>,
}

impl Allowance {
    pub fn is_for(&self, language: &Language, theirs: Option<Version>) -> bool {
        is_among(&language.name, self.languages.as_deref()) && self.gcc.has(theirs)
    }

    pub fn is_needed_by(&self, code: &Code) -> bool {
        let is_everywhere = self.code.is_none();
        self.message.is_none() && (is_everywhere || !self.replacements(code).is_empty())
    }

    pub fn is_needed_after(&self, log: &str) -> bool {
        let message = self.message.as_ref();
        message.is_some_and(|message| find_message(message, log).is_some())
    }

    pub fn rewrites(&self) -> bool {
        self.replacement.is_some()
    }

    /// The ranges to replace, in order, each with its new text.
    pub fn replacements(&self, code: &Code) -> Vec<(Range<usize>, String)> {
        let Some(pattern) = &self.code else { return Vec::new() };
        let mut replacements = Vec::new();
        for groups in pattern.0.captures_iter(&code.text) {
            let Some(whole) = groups.get(0) else { continue };
            if code.is_in_literal(whole.start()) == self.in_strings.unwrap_or(false) {
                let mut text = String::new();
                groups.expand(self.replacement.as_deref().unwrap_or("$0"), &mut text);
                replacements.push((whole.range(), text));
            }
        }
        replacements
    }
}

/// A rule that names no languages is for C and C++.
fn is_among(language: &str, languages: Option<&[String]>) -> bool {
    match languages {
        Some(names) => names.iter().any(|name| language::canonical_name(name) == language),
        None => matches!(language, "c" | "cpp"),
    }
}

/// The place of each of a compiler's messages, and what it says there. Lines that it quotes are passed over.
fn messages(log: &str) -> impl Iterator<Item = (&str, &str)> {
    const OPENINGS: [&str; 4] = [": error", ": fatal error", ": warning", ": undefined reference"];
    log.lines().filter(|line| !line.starts_with(' ')).filter_map(|line| {
        let start = OPENINGS.iter().filter_map(|opening| line.find(opening)).min()?;
        Some(line.split_at(start))
    })
}

fn find_message<'a>(pattern: &Pattern, log: &'a str) -> Option<&'a str> {
    let (place, _) = messages(log).find(|(_, message)| pattern.0.is_match(message))?;
    Some(place)
}

/// The place and the name, for each name that GCC or Clang could not find. In C that may be a mere warning.
pub fn undeclared(log: &str) -> impl Iterator<Item = (&str, &str)> {
    const PHRASES: [&str; 8] = [
        "was not declared",
        "has not been declared",
        "does not name a type",
        "is not a namespace-name",
        "undeclared",
        "implicit declaration of function",
        "implicitly declaring",
        "unknown type name",
    ];
    messages(log).filter_map(|(place, message)| {
        let first_quoted = message.split(['\'', '‘', '’']).nth(1)?;
        let is_missing = PHRASES.iter().any(|phrase| message.contains(phrase));
        is_missing.then(|| (place, first_quoted.trim_start_matches("::")))
    })
}
