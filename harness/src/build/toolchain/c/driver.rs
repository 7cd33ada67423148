//! A compiler that takes GCC's flags, and what it can do.

use std::env::consts::EXE_SUFFIX;
use std::ffi::OsString;
use std::path::Path;

use anyhow::Result;

use crate::base::files;
use crate::build::compilation::Compilation;
use crate::build::probes::Sample;
use crate::build::recipe::Recipe;
use crate::build::toolchain::bare;
use crate::process::Invocation;
use crate::profile::Version;

pub struct Driver {
    /// The start of the build command, up to the compiler's name: `g++`, or `ccache g++`.
    start: Invocation,
    pub is_cpp: bool,
}

impl Driver {
    /// None if the command starts something else, such as `make`, which is then left as it is.
    pub fn of(command: &Invocation, recipe: &Recipe) -> Option<Self> {
        let mut start = bare(command);
        start.env.remove("SUNPRO_DEPENDENCIES");
        if !is_compiler(&command.program) {
            let compiler = command.args.first().filter(|word| is_compiler(word))?;
            start.args.push(compiler.clone());
        }
        let is_cpp = files::extension(&recipe.sources.main) != "c" && recipe.language.name != "c";
        Some(Self { start, is_cpp })
    }

    /// How many of a command's arguments are still part of its name.
    pub fn length(&self) -> usize {
        self.start.args.len()
    }

    /// Its name for the language, after `-x`.
    pub fn language(&self) -> &'static str {
        if self.is_cpp { "c++" } else { "c" }
    }

    /// Clang only warns about a flag that it does not know, so it must say nothing.
    pub fn takes(&self, flags: &[OsString], compilation: &Compilation) -> Result<bool> {
        let sample = Sample {
            name: "probe",
            code: "int main(void) { return 0; }\n",
            product: None,
        };
        let question = self.start.with_args(flags);
        let question = question.with_args(["-fsyntax-only", "-x", self.language(), sample.name]);
        let answer = compilation.probes.ask(&question, Some(sample), "")?;
        Ok(answer.succeeded && !answer.output.contains("unknown warning option"))
    }

    /// Whether a program that uses the standard library links with these flags, and runs.
    pub fn builds_with(&self, flags: &[OsString], circumstances: &str, compilation: &Compilation) -> Result<bool> {
        let product = format!("program{EXE_SUFFIX}");
        let code = if self.is_cpp {
            "#include <cerrno>\n#include <new>\nint main() { operator delete(operator new(1)); }\n"
        } else {
            "#include <errno.h>\n#include <stdio.h>\nint main(void) { return 0; }\n"
        };
        let sample = Sample {
            name: "probe",
            code,
            product: Some(&product),
        };
        let question = self.start.with_args(flags);
        let question = question.with_args(["-x", self.language(), sample.name, "-o", &product]);
        Ok(compilation
            .probes
            .ask(&question, Some(sample), circumstances)?
            .succeeded)
    }

    /// None for Clang.
    pub fn gcc_version(&self, compilation: &Compilation) -> Result<Option<Version>> {
        let ask = |flags: &[&str]| compilation.probes.ask(&self.start.with_args(flags), None, "");
        if ask(&["--version"])?.output.contains("clang") {
            return Ok(None);
        }
        Ok(ask(&["-dumpfullversion", "-dumpversion"])?.output.parse().ok())
    }
}

fn is_compiler(program: &OsString) -> bool {
    let name = files::name(Path::new(program)).to_lowercase();
    let mut parts = name.trim_end_matches(".exe").split('-');
    let is_other_dialect = name.starts_with("clang-cl");
    !is_other_dialect && parts.any(|part| ["gcc", "g++", "cc", "c++", "clang", "clang++"].contains(&part))
}
