//! Merges the settings files and flags into one `Settings`.
//!
//! Each source of settings is a `Layer`, which holds a TOML table. `Settings::merge` merges the tables, so that the
//! strongest layer with a key gives its value, and deserializes the result. `Editor` changes a settings file.

mod editor;
mod extras;
mod file_name;
pub mod judge;
pub mod language;
pub mod layer;
mod limits;
mod rule;
#[cfg(test)]
mod tests;
mod url;
mod version;
mod words;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::ValueEnum;
use serde::{Deserialize, Serialize};
use toml::{Table, Value};

pub use self::editor::Editor;
pub use self::extras::{Constants, Extras};
pub use self::file_name::{FileName, NamedFiles};
pub use self::judge::{Compiler, Judge};
pub use self::language::{Language, Languages};
pub use self::layer::{Layer, Origin};
pub use self::limits::Limits;
pub use self::rule::{Allowance, Pattern, Rule};
pub use self::url::Url;
pub use self::version::Version;
pub use self::words::{Placeholders, Words};
use crate::base::{Decoding, Points, Size, Time, files};
use crate::check::{Match, Rules, Strict, Tolerance};
use crate::shape::Shape;

/// One field for each key. `harness/docs/settings.md` explains them, and `defaults.toml` has their defaults.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Settings {
    #[serde(rename = "judge")]
    pub judge_name: Option<String>,
    time_limit: Time,
    memory_limit: Size,
    output_limit: Option<Size>,
    stack_limit: Option<Size>,
    #[serde(rename = "match")]
    mode: Match,
    tolerance: Option<Tolerance>,
    ignore_case: bool,
    strict: Strict,
    raw: bool,
    input_file: Option<FileName>,
    output_file: Option<FileName>,
    pub checker: Option<PathBuf>,
    pub interactor: Option<PathBuf>,
    pub protocol: Protocol,
    #[serde(deserialize_with = "Words::without_placeholders")]
    pub referee_args: Words,
    pub passes: u16,
    pub interactive: bool,
    pub no_answer: Vec<String>,
    /// The fingerprint of the input that each name in `no_answer` was saved with.
    pub no_answer_inputs: BTreeMap<String, String>,
    pub grader: Option<PathBuf>,
    pub local: bool,
    shape: Option<String>,
    pub generator: Option<PathBuf>,
    pub generator_args: Words,
    pub reference: Option<PathBuf>,
    pub validator: Option<PathBuf>,
    #[serde(deserialize_with = "Words::without_placeholders")]
    pub validator_args: Words,
    pub solution: Option<PathBuf>,
    pub url: Option<String>,
    pub title: Option<String>,
    pub groups: BTreeMap<String, GroupSettings>,
    pub language: String,
    pub submit: Words,
    pub writable: Vec<PathBuf>,
    pub languages: Languages,
    judges: BTreeMap<String, Judge>,

    /// The profile that `judge_name` names.
    #[serde(skip)]
    pub judge: Option<Judge>,
    #[serde(skip)]
    pub extras: Extras,
    /// The layers that were merged, weakest first.
    #[serde(skip)]
    pub layers: Vec<Layer>,
    /// The result of merging their tables.
    #[serde(skip)]
    pub table: Table,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Protocol {
    #[default]
    Testlib,
    Kattis,
}

/// One `[groups.NAME]` table.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct GroupSettings {
    pub points: Option<Points>,
}

impl Settings {
    /// The settings outside any problem: the built-in ones and the user's `config.toml`.
    pub fn of_user() -> Result<Self> {
        Self::merge(Layer::built_in_and_user()?)
    }

    /// `layers` has the weakest first, and starts with the built-in layer.
    pub fn merge(mut layers: Vec<Layer>) -> Result<Self> {
        let judge = Judge::selected_by(&layers)?;
        if let Some(judge) = &judge {
            let is_weaker = |layer: &Layer| matches!(layer.origin, Origin::BuiltIn | Origin::User(_));
            layers.insert(layers.partition_point(is_weaker), judge.layer()?);
        }
        let table = layer::merge_all(&layers);
        let mut settings = Self {
            judge,
            layers,
            ..table.clone().try_into()?
        };
        settings.table = table;
        settings.resolve_paths();
        settings.languages.apply_layers(&settings.layers)?;
        if let Err(error) = settings.languages.named(&settings.language) {
            return Err(error.context(settings.origin_of(&["language"]).describe("language")));
        }
        Ok(settings)
    }

    /// Returns the strongest layer that has a key. A nested key is given as its path, such as `["groups", "small"]`.
    pub fn origin_of(&self, key: &[&str]) -> &Origin {
        layer::origin_of(&self.layers, key)
    }

    /// Returns a `problem.toml` that may change which program builds or runs a language. Its flags alone do not.
    pub fn problem_file_with_commands(&self, language: &Language) -> Option<&Path> {
        let has_commands = |layer: &&Layer| {
            let table = layer.get(&["languages", &language.name]).and_then(Value::as_table);
            layer.has("judges") || table.is_some_and(|it| it.keys().any(|key| !key.ends_with("flags")))
        };
        let mut of_problems = self.layers.iter().filter(|it| matches!(it.origin, Origin::Problem(_)));
        of_problems.find(has_commands)?.origin.file()
    }

    /// A path in a settings file is relative to that file.
    fn resolve_paths(&mut self) {
        let paths = [
            ("checker", &mut self.checker),
            ("interactor", &mut self.interactor),
            ("grader", &mut self.grader),
            ("generator", &mut self.generator),
            ("reference", &mut self.reference),
            ("validator", &mut self.validator),
            ("solution", &mut self.solution),
        ];
        let given = paths.into_iter().filter_map(|(key, path)| Some((key, path.as_mut()?)));
        for (key, path) in given.chain(self.writable.iter_mut().map(|path| ("writable", path))) {
            if let Some(file) = layer::origin_of(&self.layers, &[key]).file() {
                *path = files::normalize(&files::folder_of(file).join(files::with_home(path)));
            }
        }
    }

    pub fn limits(&self) -> Limits {
        Limits {
            time: self.time_limit,
            memory: self.memory_limit,
            output: self.output_limit,
            stack: self.stack_limit,
            counts_stderr: self.extras.counts_stderr,
        }
    }

    /// The limits of a checker or an interactor. A package may state them.
    pub fn referee_limits(&self) -> Limits {
        let usual = self.limits().for_referee();
        Limits {
            time: self.extras.referee_time.unwrap_or(usual.time),
            memory: self.extras.referee_memory.unwrap_or(usual.memory),
            ..usual
        }
    }

    /// The stack that the judge gives one language, unless the problem or a flag sets `stack-limit`.
    pub fn stack_of(&self, compiler: &Compiler) -> Option<Size> {
        match self.origin_of(&["stack-limit"]) {
            Origin::BuiltIn | Origin::User(_) | Origin::Judge => compiler.stack,
            Origin::Package | Origin::Problem(_) | Origin::Flags => None,
        }
    }

    pub fn rules(&self) -> Rules {
        Rules {
            mode: self.mode,
            tolerance: self.tolerance,
            ignore_case: self.ignore_case,
            strict: self.strict,
        }
    }

    pub fn decoding(&self) -> Decoding {
        if self.raw { Decoding::Raw } else { Decoding::Text }
    }

    pub fn named_files(&self) -> NamedFiles {
        NamedFiles {
            input: self.input_file.clone(),
            output: self.output_file.clone(),
        }
    }

    /// The shape is parsed only on demand, because a mistake in it must not stop a plain run.
    pub fn shape(&self) -> Result<Option<Shape>> {
        let shape = self.shape.as_deref().map(str::parse).transpose();
        shape.with_context(|| self.origin_of(&["shape"]).describe("shape"))
    }

    /// Whether a checker or an interactor decides the verdict, so that a case needs no answer.
    pub fn has_referee(&self) -> bool {
        self.checker.is_some() || self.interactor.is_some()
    }

    /// The language of a new solution: `preferred`, unless the judge does not accept that.
    pub fn language_for<'a>(&'a self, judge: Option<&Judge>, preferred: &'a Language) -> &'a Language {
        let Some(judge) = judge.filter(|judge| !judge.takes(preferred)) else {
            return preferred;
        };
        let names = [self.language.as_str(), "cpp"]
            .into_iter()
            .chain(judge.languages.keys().map(String::as_str));
        let mut known = names.filter_map(|name| self.languages.named(name).ok());
        known.find(|language| judge.takes(language)).unwrap_or(preferred)
    }

    /// Returns the judge that a problem's address belongs to. The user's own judges come first.
    pub fn judge_at(&self, url: &str) -> Option<Judge> {
        let url = Url::parse(url);
        let find = |name: &str| Judge::find(name, &self.layers).ok()?;
        match self.judges.iter().find(|(_, judge)| judge.hosts(&url)) {
            Some((name, _)) => find(name),
            None => judge::names().filter_map(find).find(|judge| judge.hosts(&url)),
        }
    }
}
