//! One build, settled as far as it can be before a compiler starts: found in the cache, or made.

use std::time::Instant;

use anyhow::Result;

use super::cache::Cache;
use super::compilation::Compilation;
use super::entry::{Entry, Remarks};
use super::inputs::Inputs;
use super::recipe::Recipe;
use super::sources::Sources;
use super::toolchain::{Script, Toolchain};
use super::{Build, Builder, Made, Options, Program, Purpose, paths};
use crate::base::text;
use crate::language::Language;

pub struct Plan<'a> {
    builder: &'a Builder<'a>,
    recipe: Recipe<'a>,
    toolchain: Toolchain,
    inputs: Inputs<'a>,
    key: u128,
}

impl<'a> Plan<'a> {
    pub fn new(builder: &'a Builder, language: &'a Language, sources: Sources, options: Options) -> Result<Self> {
        let mut recipe = Recipe::new(builder, language, sources, options)?;
        let toolchain = Toolchain::of(language);
        toolchain.prepare(&mut recipe);
        toolchain.build_libraries(&mut recipe, builder)?;
        let inputs = Inputs::survey(&recipe, toolchain, &builder.watchlist);
        let key = recipe.key(&toolchain.fingerprint(&recipe));
        Ok(Self {
            builder,
            recipe,
            toolchain,
            inputs,
            key,
        })
    }

    pub fn find(&self) -> Option<Build> {
        let (entry, remarks) = self.find_entry()?;
        Some(self.ready(entry, &remarks, Made::FromCache))
    }

    /// A build that read no other file of the user's would have come out the same anywhere.
    pub fn find_if_built_alone(&self) -> Option<Build> {
        let (entry, remarks) = self.find_entry()?;
        let is_alone = self.toolchain.lists_its_inputs() && self.inputs.local_sources().len() == 1;
        (is_alone && remarks.other_files.is_empty()).then(|| self.ready(entry, &remarks, Made::FromCache))
    }

    fn find_entry(&self) -> Option<(Entry, Remarks)> {
        if self.builder.rebuilds {
            return None;
        }
        Cache::of_builds().find(self.key, |inputs| self.inputs.match_those_of(inputs))
    }

    pub fn compile(&self) -> Result<Build> {
        let mut entry = Cache::of_builds().create(self.key, self.builder.notes)?;
        let started = Instant::now();
        let products = entry.products();
        let temporary = entry.temporary_folder();
        let local_sources = self.inputs.local_sources();
        let mut compilation = Compilation::new(self.builder, &self.recipe, &products, &temporary, local_sources);
        let attempt = compilation.run(self.toolchain)?;

        let depfile = compilation.depfile();
        let read = depfile.iter().flat_map(|depfile| &depfile.files);
        let remarks = Remarks {
            log: attempt.log,
            advice: compilation.advice,
            other_files: read.filter(|file| self.recipe.is_other_file(file)).cloned().collect(),
        };
        let confirmed = self.inputs.confirm(depfile);
        if !attempt.is_accepted {
            let log = self.pass_on(&remarks);
            return Ok(Build::Rejected { log });
        }
        if let Some(inputs) = confirmed {
            entry.publish(inputs, &remarks);
        }
        Ok(self.ready(entry, &remarks, Made::Compiled(started.elapsed())))
    }

    fn ready(&self, entry: Entry, remarks: &Remarks, made: Made) -> Build {
        let recipe = &self.recipe;
        if recipe.options.purpose == Purpose::Submission
            && let Some(file) = remarks.other_files.first()
        {
            let warning = format!("it still reads {}, which the judge may not have", text::path(file));
            self.builder.notes.warn(warning);
        }
        let products = entry.products();
        let script = Script::of(recipe, &products);
        let source = script.copy().unwrap_or(&recipe.sources.main);
        let program = Program {
            source: recipe.sources.named.clone(),
            invocation: self.toolchain.run_command(recipe, &products, source),
            crash_marks: recipe.language.definition.crash.clone(),
            out_of_memory_marks: recipe.language.definition.out_of_memory.clone(),
            script,
            _entries: recipe.sources.staging.iter().cloned().chain([entry.into()]).collect(),
        };
        let log = self.pass_on(remarks);
        Build::Ready { program, log, made }
    }

    /// Gives the advice, and returns the log, with paths that open from the working folder.
    fn pass_on(&self, remarks: &Remarks) -> String {
        let sources = &self.recipe.sources;
        for advice in &remarks.advice {
            self.builder.notes.advise(paths::from_working_folder(advice, sources));
        }
        paths::from_working_folder(&remarks.log, sources)
    }
}
