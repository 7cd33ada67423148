//! Questions to a compiler about itself. Each is asked once, and its answer kept in the cache.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::recipe::Recipe;
use super::{Builder, cache, compilation, tools};
use crate::base::files;
use crate::process::{Exit, Invocation, Scratch};

const MOST_ANSWERS: usize = 1000;

#[derive(Serialize, Deserialize)]
pub struct Answer {
    pub succeeded: bool,
    pub output: String,
}

/// A small source that a question is about.
#[derive(Clone, Copy, Hash)]
pub struct Sample<'a> {
    pub name: &'a str,
    pub code: &'a str,
    /// A program that the command makes, and that must run too.
    pub product: Option<&'a str>,
}

pub struct Probes<'a> {
    builder: &'a Builder<'a>,
    recipe: &'a Recipe<'a>,
}

impl<'a> Probes<'a> {
    pub fn new(builder: &'a Builder, recipe: &'a Recipe) -> Self {
        Self { builder, recipe }
    }

    /// `circumstances` is whatever beside the compiler may change the answer.
    pub fn ask(&self, question: &Invocation, sample: Option<Sample>, circumstances: &str) -> Result<Answer> {
        let identity = self.recipe.tools.identity();
        let key = cache::key((identity, &question.program, &question.args, sample, circumstances));
        let name = format!("{key:032x}");
        let file = cache::root().map(|root| root.join("probes").join(name));
        if !self.builder.rebuilds
            && let Some(answer) = file.as_deref().and_then(recall)
        {
            return Ok(answer);
        }

        let (exit, output) = match sample {
            Some(sample) => self.try_on(sample, question)?,
            // Version managers choose the compiler by the folder.
            None => tools::call(question.clone(), self.recipe.sources.folder(), self.builder.runner)?,
        };
        let is_lasting = matches!(exit, Exit::Status(_)) && compilation::machine_fault(&output).is_none();
        let succeeded = exit == Exit::Status(0);
        let answer = Answer { succeeded, output };
        if is_lasting && let Some(file) = file {
            // If it cannot be kept, it is asked again.
            let _ = remember(file, &answer);
        }
        Ok(answer)
    }

    fn try_on(&self, sample: Sample, question: &Invocation) -> Result<(Exit, String)> {
        let runner = self.builder.runner;
        let folder = Scratch::new()?;
        files::write(&folder.join(sample.name), sample.code.as_bytes())?;
        let (exit, output) = tools::call(question.clone(), folder.path(), runner)?;
        let Some(product) = sample.product.filter(|_| exit == Exit::Status(0)) else {
            return Ok((exit, output));
        };
        let program = Invocation {
            program: folder.join(product).into(),
            env: question.env.clone(),
            ..Invocation::default()
        };
        match tools::call(program, folder.path(), runner) {
            Err(error) if !runner.is_cancelled() => Ok((Exit::Status(1), error.to_string())),
            result => result,
        }
    }
}

fn recall(file: &Path) -> Option<Answer> {
    serde_json::from_slice(&fs::read(file).ok()?).ok()
}

/// A reader that meets a half-written answer cannot parse it, and asks for itself.
fn remember(file: PathBuf, answer: &Answer) -> Result<()> {
    let folder = files::folder_of(&file);
    fs::create_dir_all(folder)?;
    let mut kept = files::list(folder);
    kept.retain(|path| u128::from_str_radix(files::name(path), 16).is_ok());
    if kept.len() >= MOST_ANSWERS {
        kept.iter().try_for_each(fs::remove_file)?;
    }
    Ok(fs::write(&file, serde_json::to_vec(answer)?)?)
}
