//! The output validator, the package's own or the default one, and the input validator.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::Kattis;
use super::data::Configs;
use super::yaml::{List, Stated};
use crate::base::{files, text};
use crate::check::{Match, Tolerance};
use crate::problem::package::Folder;
use crate::settings::{Protocol, Values, Words};

/// Of files that lie beside validators. The first two are grammars, for tools of their own.
const NO_PROGRAMS: [&str; 10] = ["ctd", "viva", "h", "hpp", "md", "txt", "template", "bak", "orig", "pyc"];

pub fn add_programs(problem: &Kattis, secret: &Configs, folder: &Folder, values: &mut Values) -> Result<()> {
    if let Some(validator) = output_validator(problem, &folder.root)? {
        folder.confine(&validator)?;
        values.protocol = Some(Protocol::Kattis);
        if problem.is_interactive {
            values.interactor = Some(validator);
        } else {
            values.checker = Some(validator);
        }
    }
    // The first of them: a setting holds only one.
    let folders = ["input_validators", "input_format_validators"].map(|name| folder.root.join(name));
    if let Some(validator) = folders.iter().flat_map(|folder| programs_in(folder)).next() {
        folder.confine(&validator)?;
        let stated = secret
            .get(|it| &it.input_validator_args)
            .or(secret.get(|it| &it.input_validator_flags));
        values.validator_args = stated.map(|it| Words(arguments_for(&validator, it.value)));
        values.validator = Some(unwrapped(validator));
    }
    Ok(())
}

fn output_validator(problem: &Kattis, root: &Path) -> Result<Option<PathBuf>> {
    let single = root.join("output_validator");
    if !files::list(&single).is_empty() {
        return Ok(Some(unwrapped(single)));
    }
    // The legacy version leaves its validators unused unless it says `custom`.
    if problem.is_legacy && !problem.has_own_validator {
        return Ok(None);
    }
    let several = root.join("output_validators");
    let kind = problem
        .metadata
        .get(|it| &it.validation)
        .or(problem.metadata.get(|it| &it.kind));
    match (&programs_in(&several)[..], kind) {
        ([], Some(kind)) if problem.has_own_validator => {
            Err(kind.error("this needs a program in output_validator/ or output_validators/, and there is none"))
        }
        ([], _) => Ok(None),
        ([program], _) => Ok(Some(unwrapped(program.clone()))),
        ([first, second, ..], _) => bail!(
            "{} and {} must both accept, and only one program can be run",
            text::path(first),
            text::path(second)
        ),
    }
}

fn programs_in(folder: &Path) -> Vec<PathBuf> {
    let is_program = |path: &PathBuf| {
        let name = files::name(path);
        if path.is_dir() {
            return name != "__pycache__" && !files::list(path).is_empty();
        }
        let is_document = name.starts_with("README") || name == "Makefile";
        !NO_PROGRAMS.contains(&files::extension(path)) && !is_document && !name.ends_with('~')
    };
    files::list(folder).into_iter().filter(is_program).collect()
}

/// A folder that holds nothing but a source file or another folder stands for that.
fn unwrapped(program: PathBuf) -> PathBuf {
    match &files::list(&program)[..] {
        [only] if !matches!(files::name(only), "build" | "run") => only.clone(),
        _ => program,
    }
}

/// They are for every validator, or for one by `name` and `flags`, or for each by its name.
fn arguments_for(validator: &Path, stated: &List) -> Vec<String> {
    let stem = validator.with_extension("");
    let names = [files::name(validator), files::name(&stem)];
    let own = match stated.named.get("name") {
        Some(name) if names.contains(&&*name.text) => stated.named.get("flags"),
        _ => names.iter().find_map(|name| stated.named.get(*name)),
    };
    own.unwrap_or(stated).words.clone()
}

/// The keys that say what the output validator is given for a test.
pub struct Arguments<'a>(Vec<Stated<'a>>);

impl<'a> Arguments<'a> {
    pub fn read(problem: &'a Kattis, configs: &'a Configs) -> Self {
        let of_problem = problem.metadata.get(|it| &it.validator_flags);
        let of_test = configs.nearest_first().find_map(|file| {
            file.get(|it| &it.output_validator_args)
                .or(file.get(|it| &it.output_validator_flags))
        });
        Self(of_problem.into_iter().chain(of_test).collect())
    }

    pub fn words(&self) -> Vec<String> {
        self.0.iter().flat_map(words_of).cloned().collect()
    }

    pub fn apply_to(&self, mut values: Values) -> Result<Values> {
        if values.has_referee() {
            let words = self.words();
            values.referee_args = (!words.is_empty()).then_some(Words(words));
            return Ok(values);
        }
        values.mode = Some(Match::Tokens);
        values.ignore_case = Some(true);
        let mut absolute = None;
        let mut relative = None;
        for stated in &self.0 {
            // Drafts have lists such as ["float_tolerance 1e-6"].
            let mut words = words_of(stated).iter().flat_map(|word| word.split_whitespace());
            while let Some(flag) = words.next() {
                let mut next_number = || match words.next().map(str::parse::<f64>) {
                    Some(Ok(error)) if error >= 0.0 && error.is_finite() => Ok(Some(error)),
                    _ => Err(stated.error(format!("`{flag}` needs a number such as 1e-6 after it"))),
                };
                match flag {
                    "case_sensitive" => values.ignore_case = Some(false),
                    "space_change_sensitive" => values.mode = Some(Match::Exact),
                    "float_absolute_tolerance" => absolute = next_number()?,
                    "float_relative_tolerance" => relative = next_number()?,
                    "float_tolerance" => {
                        absolute = next_number()?;
                        relative = absolute;
                    }
                    _ => return Err(stated.error(format!("the default validator has no flag {}", text::quoted(flag)))),
                }
            }
        }
        if absolute.is_some() || relative.is_some() {
            values.tolerance = Some(Tolerance::of_package(absolute.unwrap_or(0.0), relative.unwrap_or(0.0)));
        }
        Ok(values)
    }
}

fn words_of<'a>(stated: &Stated<'a>) -> &'a [String] {
    &stated.value.named.get("flags").unwrap_or(stated.value).words
}
