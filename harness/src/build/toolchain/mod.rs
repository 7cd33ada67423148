//! All that is special about a kind of compiler. A language's `syntax` picks one; the rest are plain tables.

mod c;
mod java;
mod plain;
mod rust;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::Result;
pub use c::include_path;
pub use plain::Script;

use super::Builder;
use super::compilation::{Attempt, Compilation};
use super::inputs::Coverage;
use super::recipe::Recipe;
use crate::base::text;
use crate::language::Language;
use crate::process::Invocation;
use crate::profile::standard_in;
use crate::source::Syntax;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Toolchain {
    /// C and C++.
    C,
    Rust,
    Java,
    Plain,
}

impl Toolchain {
    pub fn of(language: &Language) -> Self {
        match language.definition.syntax {
            Some(Syntax::C) => Self::C,
            Some(Syntax::Rust) => Self::Rust,
            Some(Syntax::Java) => Self::Java,
            None => Self::Plain,
        }
    }

    /// Lets it settle what it can without starting a compiler.
    pub fn prepare(self, recipe: &mut Recipe) {
        match self {
            Self::C => {}
            Self::Rust => rust::prepare(recipe),
            Self::Java => java::prepare(recipe),
            Self::Plain => plain::prepare(recipe),
        }
    }

    /// Builds the libraries that the source needs, unless the cache has them.
    pub fn build_libraries(self, recipe: &mut Recipe, builder: &Builder) -> Result<()> {
        match self {
            Self::Rust => rust::build_crates(recipe, builder),
            Self::C | Self::Java | Self::Plain => Ok(()),
        }
    }

    /// What decides the product beyond the recipe.
    pub fn fingerprint(self, recipe: &Recipe) -> String {
        match self {
            Self::C => c::fingerprint(recipe),
            Self::Rust => rust::fingerprint(recipe),
            Self::Java | Self::Plain => String::new(),
        }
    }

    /// Whether the files that a source takes in can be read from it, or learnt from the compiler.
    pub fn lists_its_inputs(self) -> bool {
        matches!(self, Self::C | Self::Rust)
    }

    /// `named` are the other files that the build command names.
    pub fn coverage(self, named: &[PathBuf]) -> Coverage {
        // Given several sources, a C compiler reports only what the last one read.
        if named.iter().any(|path| c::is_source(path)) {
            Coverage::Partial
        } else if self == Self::C {
            Coverage::WithDepfile
        } else {
            Coverage::Whole
        }
    }

    /// Whether a file in a program's folder is handed to the compiler beside the main one.
    pub fn compiles_along(self, path: &Path) -> bool {
        match self {
            Self::C => c::is_source(path),
            Self::Java => path.extension().is_some_and(|extension| extension == "java"),
            Self::Rust | Self::Plain => false,
        }
    }

    /// The build command as it is run, although the source may then be a copy.
    pub fn command(self, compilation: &mut Compilation) -> Result<Invocation> {
        match self {
            Self::C => c::command(compilation),
            Self::Rust => rust::command(compilation),
            Self::Java => java::command(compilation, compilation.recipe.source_argument()),
            Self::Plain => Ok(plain::command(compilation)),
        }
    }

    pub fn compile(self, compilation: &mut Compilation) -> Result<Attempt> {
        match self {
            _ if !compilation.recipe.has_build() => plain::compile(compilation),
            Self::C => c::compile(compilation),
            Self::Rust => rust::compile(compilation),
            Self::Java => java::compile(compilation),
            Self::Plain => plain::compile(compilation),
        }
    }

    pub fn run_command(self, recipe: &Recipe, products: &Path, source: &Path) -> Invocation {
        let mut command = recipe.run_command(source, products);
        if self == Self::Java {
            java::define(recipe, &mut command);
        }
        command
    }
}

/// Says so if the user's own flags ask for another standard than the judge's, which wins.
fn note_conflict(compilation: &mut Compilation, is_same: fn(&str, &str) -> bool) {
    let recipe = compilation.recipe;
    let Some(judge) = recipe.strict_judge() else { return };
    let Some(standard) = &judge.compiler.standard else {
        return;
    };
    let own = recipe.flags.iter().filter(|flags| !flags.is_built_in());
    if let Some(asked) = own.filter_map(standard_in).next_back()
        && !is_same(&asked, standard)
    {
        compilation.advice.push(format!(
            "your flags ask for {}, but {}'s {} wins; to change that, set `standard` in [judges.{}.languages.{}]",
            text::escape(asked),
            judge.title,
            text::escape(standard),
            text::escape(&judge.name),
            text::escape(&recipe.language.name),
        ));
    }
}

/// Removes a flag with its value, which may be the next word or follow a `=`.
fn remove_flag(args: &mut Vec<OsString>, flag: &str) {
    while let Some(index) = args.iter().position(|arg| arg == flag) {
        args.drain(index..args.len().min(index + 2));
    }
    let attached = format!("{flag}=");
    args.retain(|arg| !arg.to_string_lossy().starts_with(&attached));
}

/// Only the program of a command, with its environment.
fn bare(command: &Invocation) -> Invocation {
    Invocation {
        args: Vec::new(),
        ..command.clone()
    }
}
