//! The tests under `data/sample` and `data/secret`, and the files that configure them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;

use super::yaml::{AnyKeys, Key, Stated, Yaml};
use crate::base::{Notes, files, text};
use crate::problem::package::{Folder, MOST_TESTS};
use crate::settings::Constants;

const DEEPEST: usize = 32;
const GROUP_FILES: [&str; 2] = ["test_group.yaml", "testdata.yaml"];
const KNOWN_KEYS: &str = "output_validator_flags output_validator_args input_validator_flags input_validator_args args \
    on_reject grading grader_flags accept_score reject_score range scoring max_score score_aggregation require_pass \
    static_validation static_validation_score static_validator_args answer_validator_args input_visualizer_args \
    output_visualizer_args full_feedback hint description";

/// A group's file or a test's, in every version.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Config {
    pub output_validator_args: Key,
    pub output_validator_flags: Key,
    pub input_validator_args: Key,
    pub input_validator_flags: Key,
    args: Key,

    pub on_reject: Key<String>,
    pub grading: Key<String>,
    pub grader_flags: Key,
    pub accept_score: Key<String>,
    pub reject_score: Key<String>,
    pub range: Key,

    pub max_score: Key<String>,
    pub score_aggregation: Key<String>,
    pub require_pass: Key,
    #[serde(deserialize_with = "super::or_default")]
    pub scoring: DraftScoring,
}

/// Where the drafts of `2025-09` have its last three keys.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct DraftScoring {
    #[serde(alias = "score")]
    pub max_score: Key<String>,
    pub aggregation: Key<String>,
    #[serde(alias = "require-pass")]
    pub require_pass: Key,
}

/// The files that apply to a folder or a test.
#[derive(Clone, Default)]
pub struct Configs {
    pub own: Option<Rc<Yaml<Config>>>,
    /// Those of the folders above it, the nearest first.
    inherited: Vec<Rc<Yaml<Config>>>,
}

impl Configs {
    pub fn nearest_first(&self) -> impl Iterator<Item = &Rc<Yaml<Config>>> {
        self.own.iter().chain(&self.inherited)
    }

    /// From the nearest file that has the key.
    pub fn get<V>(&self, key: fn(&Config) -> &Key<V>) -> Option<Stated<'_, V>> {
        self.nearest_first().find_map(|file| file.get(key))
    }

    fn below(&self, own: Option<Yaml<Config>>) -> Self {
        Self {
            own: own.map(Rc::new),
            inherited: self.nearest_first().cloned().collect(),
        }
    }
}

#[derive(Default)]
pub struct Data {
    pub tests: Vec<Found>,
    /// Every folder, by its name under `data`, which itself has the empty one.
    pub folders: BTreeMap<String, Configs>,
    /// What holds for the secret tests, and so for a test that the user adds.
    pub secret: Configs,
}

pub struct Found {
    /// Under `data`, as in `secret/small/1`.
    pub name: String,
    pub folder: String,
    pub input: PathBuf,
    pub answer: Option<PathBuf>,
    pub configs: Configs,
}

impl Data {
    pub fn read(package: &Folder, constants: &Constants, notes: &Notes) -> Result<Self> {
        let top = package.root.join("data");
        let mut walk = Walk {
            package,
            constants,
            notes,
            data: Self::default(),
        };
        let configs = walk.configs_of_folder(&top, &Configs::default())?;
        for folder in [top.join("sample"), top.join("secret")].iter().filter(|it| it.is_dir()) {
            walk.visit(folder, &configs, 1)?;
        }
        let mut data = walk.data;
        if !data.tests.is_empty() && !data.tests.iter().any(|test| test.name.starts_with("secret/")) {
            notes.advise(format!(
                "{} has no tests, so a pass says little",
                text::path(top.join("secret"))
            ));
        }
        data.secret = data.folders.get("secret").unwrap_or(&configs).clone();
        data.folders.insert(String::new(), configs);
        Ok(data)
    }
}

struct Walk<'a> {
    package: &'a Folder,
    constants: &'a Constants,
    notes: &'a Notes,
    data: Data,
}

impl Walk<'_> {
    fn visit(&mut self, folder: &Path, above: &Configs, depth: usize) -> Result<()> {
        ensure!(
            depth <= DEEPEST,
            "{} is over the limit of {DEEPEST} folders deep",
            text::path(folder)
        );
        self.package.confine(folder)?;
        // A folder that cannot be read must not pass for an empty one.
        folder.read_dir().with_context(files::cannot("read", folder))?;
        let configs = self.configs_of_folder(folder, above)?;
        for path in files::list(folder) {
            let count = self.data.tests.len().max(self.data.folders.len());
            ensure!(
                count < MOST_TESTS,
                "{} is over the limit of {MOST_TESTS} tests",
                text::path(folder)
            );
            match (files::extension(&path), path.is_dir()) {
                ("files", true) => bail!(
                    "{}: files for a solution to open cannot be given to it here",
                    text::path(path)
                ),
                (_, true) => self.visit(&path, &configs, depth + 1)?,
                ("in", false) => self.add_test(path, &configs)?,
                _ => {}
            }
        }
        self.data.folders.insert(self.name_of(folder), configs);
        Ok(())
    }

    fn add_test(&mut self, input: PathBuf, above: &Configs) -> Result<()> {
        // Beside an `.ans`, an `.out` is only what the statement shows.
        let answers = ["ans", "out"].map(|extension| input.with_extension(extension));
        let answer = answers.into_iter().find(|answer| answer.symlink_metadata().is_ok());
        for file in [Some(&input), answer.as_ref()].into_iter().flatten() {
            self.package.confine(file)?;
            files::require_regular(file)?;
        }
        let configs = above.below(self.read_config(&input.with_extension("yaml"))?);
        if let Some(args) = configs.get(|it| &it.args)
            && !args.value.words.is_empty()
        {
            return Err(args.error("`args` for a solution cannot be given to it here"));
        }
        self.data.tests.push(Found {
            name: self.name_of(&input.with_extension("")),
            folder: self.name_of(files::folder_of(&input)),
            input,
            answer,
            configs,
        });
        Ok(())
    }

    fn configs_of_folder(&self, folder: &Path, above: &Configs) -> Result<Configs> {
        for name in GROUP_FILES {
            if let Some(own) = self.read_config(&folder.join(name))? {
                return Ok(above.below(Some(own)));
            }
        }
        Ok(above.below(None))
    }

    fn read_config(&self, file: &Path) -> Result<Option<Yaml<Config>>> {
        if !file.exists() {
            return Ok(None);
        }
        let text = self
            .constants
            .fill(&self.package.read(file)?)
            .with_context(|| text::path(file))?;
        let any = Yaml::<AnyKeys>::parse(file, &text)?;
        any.mention_unknown(&any.keys, KNOWN_KEYS, self.notes);
        Yaml::parse(file, &text).map(Some)
    }

    fn name_of(&self, path: &Path) -> String {
        let name = self.package.name_of(path);
        name.strip_prefix("data/").unwrap_or_default().into()
    }
}
