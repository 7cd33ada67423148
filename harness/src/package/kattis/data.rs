//! The tests under `data/sample` and `data/secret`, and the files that configure them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::Constants;
use super::problem::mention_unknown_keys;
use crate::base::{Notes, files, text};
use crate::package::MOST_TESTS;
use crate::package::folder::Folder;
use crate::package::yaml::Node;

const DEEPEST: usize = 32;
const GROUP_FILES: [&str; 2] = ["test_group.yaml", "testdata.yaml"];

/// Of a group's file or a test's, in every version.
const KEYS: [&str; 24] = [
    "output_validator_flags",
    "output_validator_args",
    "input_validator_flags",
    "input_validator_args",
    "args",
    "on_reject",
    "grading",
    "grader_flags",
    "accept_score",
    "reject_score",
    "range",
    "scoring",
    "max_score",
    "score_aggregation",
    "require_pass",
    "static_validation",
    "static_validation_score",
    "static_validator_args",
    "answer_validator_args",
    "input_visualizer_args",
    "output_visualizer_args",
    "full_feedback",
    "hint",
    "description",
];

pub struct Data {
    pub tests: Vec<Found>,
    /// Every folder, by its name under `data`, which itself has the empty one.
    pub folders: BTreeMap<String, Config>,
    /// What holds for the secret tests, and so for a test that the user adds.
    pub secret: Config,
}

pub struct Found {
    /// Under `data`, as in `secret/small/1`.
    pub name: String,
    pub folder: String,
    pub input: PathBuf,
    pub answer: Option<PathBuf>,
    pub config: Config,
}

/// The files that apply to a folder or a test.
#[derive(Clone, Default)]
pub struct Config {
    pub own: Option<Node>,
    /// Those of the folders above it, the outermost first.
    inherited: Vec<Node>,
}

impl Config {
    /// From the nearest file that has one of these keys.
    pub fn get(&self, keys: &[&str]) -> Option<&Node> {
        let mut nearest_first = self.own.iter().chain(self.inherited.iter().rev());
        nearest_first.find_map(|file| keys.iter().find_map(|key| file.get(key)))
    }

    fn below(&self, own: Option<Node>) -> Self {
        Self {
            own,
            inherited: self.inherited.iter().chain(&self.own).cloned().collect(),
        }
    }
}

impl Data {
    pub fn read(package: &Folder, constants: &Constants, notes: &Notes) -> Result<Self> {
        let top = package.root.join("data");
        let mut walk = Walk {
            package,
            constants,
            notes,
            data: Self {
                tests: Vec::new(),
                folders: BTreeMap::new(),
                secret: Config::default(),
            },
        };
        let config = walk.config_of_folder(&top, &Config::default())?;
        for name in ["sample", "secret"] {
            if top.join(name).is_dir() {
                walk.visit(&top.join(name), &config, 1)?;
            }
        }
        let mut data = walk.data;
        data.secret = data.folders.get("secret").unwrap_or(&config).clone();
        data.folders.insert(String::new(), config);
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
    fn visit(&mut self, folder: &Path, above: &Config, depth: usize) -> Result<()> {
        ensure!(
            depth <= DEEPEST,
            "{} is over the limit of {DEEPEST} folders deep",
            text::path(folder)
        );
        self.package.confine(folder)?;
        // A folder that cannot be read must not pass for an empty one.
        folder.read_dir().with_context(files::cannot("read", folder))?;
        let config = self.config_of_folder(folder, above)?;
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
                (_, true) => self.visit(&path, &config, depth + 1)?,
                ("in", false) => self.add_test(path, &config)?,
                ("ans", false) if !path.with_extension("in").exists() => {
                    self.notes
                        .warn(format!("{} has no input, so it is not used", text::path(path)));
                }
                _ => {}
            }
        }
        self.data.folders.insert(self.name_of(folder), config);
        Ok(())
    }

    fn add_test(&mut self, input: PathBuf, above: &Config) -> Result<()> {
        // Beside an `.ans`, an `.out` is only what the statement shows.
        let answers = ["ans", "out"].map(|extension| input.with_extension(extension));
        let answer = answers.into_iter().find(|answer| answer.symlink_metadata().is_ok());
        for file in [Some(&input), answer.as_ref()].into_iter().flatten() {
            self.package.confine(file)?;
            files::require_regular(file)?;
        }
        let config = above.below(self.read_config(&input.with_extension("yaml"))?);
        if let Some(args) = config.get(&["args"])
            && !args.words()?.is_empty()
        {
            return Err(args.error("`args` for a solution cannot be given to it here"));
        }
        self.data.tests.push(Found {
            name: self.name_of(&input.with_extension("")),
            folder: self.name_of(files::folder_of(&input)),
            input,
            answer,
            config,
        });
        Ok(())
    }

    fn config_of_folder(&self, folder: &Path, above: &Config) -> Result<Config> {
        for name in GROUP_FILES {
            if let Some(own) = self.read_config(&folder.join(name))? {
                return Ok(above.below(Some(own)));
            }
        }
        Ok(above.below(None))
    }

    fn read_config(&self, file: &Path) -> Result<Option<Node>> {
        if !file.exists() {
            return Ok(None);
        }
        let text = self
            .constants
            .fill(&self.package.read(file)?)
            .with_context(|| text::path(file))?;
        let config = Node::parse(file, &text)?;
        mention_unknown_keys(&config, &KEYS, self.notes)?;
        Ok(Some(config))
    }

    fn name_of(&self, path: &Path) -> String {
        let name = self.package.name_of(path);
        name.strip_prefix("data/").unwrap_or_default().into()
    }
}
