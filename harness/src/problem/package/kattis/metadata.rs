//! `problem.yaml`, which gives the type of the problem, its limits and its constants.

use std::collections::BTreeMap;

use anyhow::{Result, bail, ensure};
use serde::Deserialize;

use super::yaml::{self, Value};
use crate::base::text;
use crate::settings::Constants;

/// The keys of all versions.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Metadata {
    pub problem_format_version: Option<String>,
    #[serde(rename = "type")]
    problem_type: Value,
    validation: Value,
    pub validator_flags: Value,
    grading: Value,
    scoring: Value,
    pub languages: Value,
    constants: Option<BTreeMap<String, Value>>,
    pub limits: Option<Limits>,
}

/// Times are in seconds, and sizes are in MiB. They are read as text, since packages may put a number in quotes.
#[derive(Clone, Default, Deserialize)]
pub struct Limits {
    pub time_limit: Option<String>,
    pub memory: Option<String>,
    pub output: Option<String>,
    pub code: Option<String>,
    pub validation_passes: Option<String>,
    pub validation_time: Option<String>,
    pub validation_memory: Option<String>,
}

/// What the keys `type` and `validation` say together.
#[derive(Default)]
pub struct ProblemType {
    pub needs_validator: bool,
    pub is_interactive: bool,
    pub is_multi_pass: bool,
    pub is_scoring: bool,
    pub validator_gives_scores: bool,
}

impl Metadata {
    pub fn is_legacy(&self) -> bool {
        let version = self.problem_format_version.as_ref();
        version.is_none_or(|version| version.starts_with("legacy"))
    }

    pub fn minimizes_score(&self) -> bool {
        self.grading["objective"] == "min" || self.scoring["objective"] == "min"
    }

    pub fn problem_type(&self) -> Result<ProblemType> {
        let mut words = [yaml::words(&self.problem_type), yaml::words(&self.validation)].concat();
        // One draft has a map, such as `validation: {interactive: true}`.
        for (word, is_on) in self.validation.as_object().into_iter().flatten() {
            words.push("custom".into());
            if yaml::scalar(is_on).eq_ignore_ascii_case("true") {
                words.push(word.clone());
            }
        }
        let mut kind = ProblemType::default();
        for word in words {
            match word.as_str() {
                "pass-fail" | "default" => {}
                "custom" => kind.needs_validator = true,
                "interactive" => kind.is_interactive = true,
                "multi-pass" | "multipass" => kind.is_multi_pass = true,
                "scoring" => kind.is_scoring = true,
                "score" => kind.validator_gives_scores = true,
                "submit-answer" => bail!("a `submit-answer` problem takes answers, not a program"),
                other => bail!("{} is not a known type of problem", text::quoted(other)),
            }
        }
        kind.needs_validator |= kind.is_interactive || kind.is_multi_pass;
        Ok(kind)
    }

    /// A constant is either a value, or a map that holds its `value` and other forms of it, such as `tex`.
    pub fn constants(&self) -> Result<Constants> {
        let mut replacements = BTreeMap::new();
        for (name, constant) in self.constants.iter().flatten() {
            ensure!(name.len() <= 255, "the name {} is too long", text::quoted(name));
            let mut define = |suffix: &str, value: &Value| {
                replacements.insert(["{{", name, suffix, "}}"].concat(), yaml::scalar(value));
            };
            let value = constant.get("value").unwrap_or(constant);
            define("", value);
            define(".value", value);
            for (form, value) in constant.as_object().into_iter().flatten() {
                define(&format!(".{form}"), value);
            }
        }
        Ok(Constants(replacements))
    }
}
