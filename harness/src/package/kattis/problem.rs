//! What `problem.yaml` says of the kind of problem.

use anyhow::Result;

use super::Constants;
use crate::base::Notes;
use crate::package::folder::quote;
use crate::package::yaml::Node;

/// Of every version. Most only describe the problem.
const KEYS: [&str; 25] = [
    "problem_format_version",
    "type",
    "limits",
    "validation",
    "validator_flags",
    "grading",
    "scoring",
    "constants",
    "allow_file_writing",
    "languages",
    "name",
    "uuid",
    "version",
    "author",
    "authors",
    "credits",
    "source",
    "source_url",
    "license",
    "rights_owner",
    "embargo_until",
    "embargo-until",
    "keywords",
    "verified",
    "comment",
];

pub struct Problem {
    pub top: Node,
    pub version: Version,
    pub kind: Kind,
    pub constants: Constants,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Version {
    Legacy,
    /// `2025-09` or one of its drafts.
    Modern,
}

/// From `type`, or from the older `validation`.
#[derive(Default)]
pub struct Kind {
    pub has_own_validator: bool,
    pub is_interactive: bool,
    pub is_multi_pass: bool,
    pub is_scoring: bool,
    /// Whether `validation` says that the validator gives scores.
    pub validator_scores: bool,
}

impl Problem {
    pub fn read(top: Node, notes: &Notes) -> Result<Self> {
        mention_unknown_keys(&top, &KEYS, notes)?;
        let version = Version::read(&top, notes)?;
        let mut kind = Kind::default();
        for node in [top.get("type"), top.get("validation")].into_iter().flatten() {
            kind.add(node)?;
        }
        let constants = Constants::read(top.get("constants"))?;
        Ok(Self {
            top,
            version,
            kind,
            constants,
        })
    }
}

impl Version {
    fn read(top: &Node, notes: &Notes) -> Result<Self> {
        let Some(version) = top.get("problem_format_version") else {
            return Ok(Self::Legacy);
        };
        let name = version.text()?;
        if name.starts_with("legacy") {
            return Ok(Self::Legacy);
        }
        if !matches!(name, "2025-09" | "2023-07") && !name.ends_with("draft") {
            notes.advise(format!(
                "{}: the version `{}` is read as 2025-09",
                version.place(),
                quote(name)
            ));
        }
        Ok(Self::Modern)
    }
}

impl Kind {
    fn add(&mut self, node: &Node) -> Result<()> {
        for word in words_or_switches(node)? {
            match &*word {
                "pass-fail" | "default" => {}
                "custom" => self.has_own_validator = true,
                "interactive" => self.is_interactive = true,
                "multi-pass" | "multipass" => self.is_multi_pass = true,
                "scoring" => self.is_scoring = true,
                "score" => self.validator_scores = true,
                "submit-answer" => return Err(node.error("a `submit-answer` problem takes answers, not a program")),
                other => return Err(node.error(format!("`{}` is no known kind of problem", quote(other)))),
            }
        }
        self.has_own_validator |= self.is_interactive || self.is_multi_pass;
        Ok(())
    }
}

/// One draft wrote `interactive: true` for the word `interactive`.
fn words_or_switches(node: &Node) -> Result<Vec<String>> {
    if !node.is_map() {
        return node.words();
    }
    let mut words = vec!["custom".to_owned()];
    for entry in node.entries()? {
        if entry.value.text()?.eq_ignore_ascii_case("true") {
            words.push(entry.key.clone());
        }
    }
    Ok(words)
}

/// Any of them might change a verdict. One note is enough for a file.
pub fn mention_unknown_keys(map: &Node, known: &[&str], notes: &Notes) -> Result<()> {
    let unknown: Vec<_> = map
        .entries()?
        .iter()
        .filter(|entry| !known.contains(&&*entry.key))
        .collect();
    if let Some(first) = unknown.first() {
        let keys: Vec<String> = unknown
            .iter()
            .take(5)
            .map(|entry| format!("`{}`", quote(&entry.key)))
            .collect();
        notes.advise(format!(
            "{}: not understood, and so ignored: {}",
            first.value.place(),
            keys.join(", ")
        ));
    }
    Ok(())
}
