//! The output validator, the package's own or the default one, and the input validator.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::data::Config;
use super::problem::{Problem, Version};
use crate::base::{files, text};
use crate::check::{Match, Tolerance};
use crate::package::folder::{Folder, quote};
use crate::package::yaml::Node;
use crate::settings::{Protocol, Values};

/// Grammars for tools of their own, which are no programs.
const GRAMMARS: [&str; 2] = ["ctd", "viva"];

pub fn add_programs(problem: &Problem, secret: &Config, folder: &Folder, values: &mut Values) -> Result<()> {
    if let Some(validator) = output_validator(problem, &folder.root)? {
        folder.confine(&validator)?;
        values.protocol = Some(Protocol::Kattis);
        if problem.kind.is_interactive {
            values.interactor = Some(validator);
        } else {
            values.checker = Some(validator);
        }
    }
    if let Some(validator) = input_validator(&folder.root) {
        folder.confine(&validator)?;
        if let Some(arguments) = secret.get(&["input_validator_args", "input_validator_flags"]) {
            values.validator_args = Some(arguments_for(&validator, arguments)?.into());
        }
        values.validator = Some(unwrapped(validator));
    }
    Ok(())
}

fn output_validator(problem: &Problem, root: &Path) -> Result<Option<PathBuf>> {
    let single = root.join("output_validator");
    if !files::list(&single).is_empty() {
        return Ok(Some(unwrapped(single)));
    }
    // The legacy version leaves its validators unused unless it says `custom`.
    if problem.version == Version::Legacy && !problem.kind.has_own_validator {
        return Ok(None);
    }
    let several = root.join("output_validators");
    let mut programs = files::list(&several);
    programs.retain(|path| is_program(path));
    match &programs[..] {
        [] if problem.kind.has_own_validator => {
            let key = problem
                .top
                .get("validation")
                .or(problem.top.get("type"))
                .unwrap_or(&problem.top);
            Err(key.error("this needs a program in output_validator/ or output_validators/, and there is none"))
        }
        [] => Ok(None),
        [program] => Ok(Some(unwrapped(program.clone()))),
        _ => bail!(
            "{} has several programs that must all accept, and only one can be run",
            text::path(several)
        ),
    }
}

/// The first of them: a setting holds only one.
fn input_validator(root: &Path) -> Option<PathBuf> {
    let folders = ["input_validators", "input_format_validators"].map(|name| root.join(name));
    folders
        .iter()
        .flat_map(|folder| files::list(folder))
        .find(|path| is_program(path))
}

fn is_program(path: &Path) -> bool {
    if path.is_dir() {
        return files::name(path) != "__pycache__" && !files::list(path).is_empty();
    }
    let extension = files::extension(path);
    !GRAMMARS.contains(&extension) && !matches!(extension, "h" | "hpp" | "md" | "txt")
}

/// A folder that holds nothing but a source file or another folder stands for that.
fn unwrapped(program: PathBuf) -> PathBuf {
    match &files::list(&program)[..] {
        [only] if !matches!(files::name(only), "build" | "run") => only.clone(),
        _ => program,
    }
}

/// They are for every validator, or for one by `name` and `flags`, or for each by its name.
fn arguments_for(validator: &Path, node: &Node) -> Result<Vec<String>> {
    if !node.is_map() {
        return node.words();
    }
    let stem = validator.with_extension("");
    let names = [files::name(validator), files::name(&stem)];
    let own = match node.get("name") {
        Some(name) if names.contains(&name.text()?) => node.get("flags"),
        _ => names.iter().find_map(|name| node.get(name)),
    };
    own.map_or(Ok(Vec::new()), Node::words)
}

/// What the output validator is given for a test.
pub struct Arguments {
    pub words: Vec<String>,
    /// The keys that gave them.
    sources: Vec<Node>,
}

impl Arguments {
    pub fn read(problem: &Problem, config: &Config) -> Result<Self> {
        let of_problem = problem.top.get("validator_flags");
        let of_test = config.get(&["output_validator_args", "output_validator_flags"]);
        let mut arguments = Self {
            words: Vec::new(),
            sources: Vec::new(),
        };
        for node in [of_problem, of_test].into_iter().flatten() {
            let node = node.get("flags").unwrap_or(node);
            arguments.words.extend(node.words()?);
            arguments.sources.push(node.clone());
        }
        Ok(arguments)
    }

    pub fn apply_to(&self, mut values: Values) -> Result<Values> {
        if values.has_referee() {
            values.referee_args = (!self.words.is_empty()).then(|| self.words.clone().into());
            return Ok(values);
        }
        let mut flags = DefaultFlags::default();
        for source in &self.sources {
            flags.add(source)?;
        }
        values.mode = Some(if flags.minds_spaces {
            Match::Exact
        } else {
            Match::Tokens
        });
        values.ignore_case = Some(!flags.minds_case);
        if flags.absolute.is_some() || flags.relative.is_some() {
            let absolute = flags.absolute.unwrap_or(0.0);
            let relative = flags.relative.unwrap_or(0.0);
            values.tolerance = Some(Tolerance::of_package(absolute, relative));
        }
        Ok(values)
    }
}

/// The flags of the default validator.
#[derive(Default)]
struct DefaultFlags {
    minds_case: bool,
    minds_spaces: bool,
    absolute: Option<f64>,
    relative: Option<f64>,
}

impl DefaultFlags {
    fn add(&mut self, source: &Node) -> Result<()> {
        // Drafts have lists such as ["float_tolerance 1e-6"].
        let line = source.words()?.join(" ");
        let mut words = line.split_whitespace();
        while let Some(flag) = words.next() {
            let mut error = || match words.next().map(str::parse::<f64>) {
                Some(Ok(error)) if error >= 0.0 && error.is_finite() => Ok(Some(error)),
                _ => Err(source.error(format!("`{flag}` needs a number such as 1e-6 after it"))),
            };
            match flag {
                "case_sensitive" => self.minds_case = true,
                "space_change_sensitive" => self.minds_spaces = true,
                "float_absolute_tolerance" => self.absolute = error()?,
                "float_relative_tolerance" => self.relative = error()?,
                "float_tolerance" => {
                    self.absolute = error()?;
                    self.relative = self.absolute;
                }
                _ => return Err(source.error(format!("the default validator has no flag `{}`", quote(flag)))),
            }
        }
        Ok(())
    }
}
