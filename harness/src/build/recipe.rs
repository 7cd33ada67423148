//! A language's commands, filled in for one program.

use std::env::consts::EXE_SUFFIX;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::crates::Linking;
use super::imitation::Imitation;
use super::sources::Sources;
use super::tools::Tools;
use super::{Builder, Options, Purpose, cache};
use crate::base::files::cannot;
use crate::base::{Size, files};
use crate::language::{Language, Values, Words};
use crate::process::Invocation;
use crate::source::{
    IncludePath, {self},
};

const SYSTEM_FOLDERS: [&str; 5] = ["/usr", "/opt", "/nix", "/Library", "/Applications"];
/// The JVM takes no more, and does not start with less.
const LARGEST_STACK: Size = Size::gib(1);
const LEAST_MEMORY: Size = Size::mib(16);

pub struct Recipe<'a> {
    pub language: &'a Language,
    pub sources: Sources,
    /// The text of the main source.
    pub code: Vec<u8>,
    pub options: Options,
    pub judge: Option<Imitation>,
    /// What `{flags}` stands for.
    pub flags: Vec<Words>,
    pub values: Values,
    pub tools: Tools,
    /// Those that a Rust source names.
    pub crates: Option<Linking>,
}

pub fn program(products: &Path) -> PathBuf {
    products.join(format!("solution{EXE_SUFFIX}"))
}

pub fn depfile(products: &Path) -> PathBuf {
    products.join("solution.d")
}

impl<'a> Recipe<'a> {
    pub fn new(builder: &Builder, language: &'a Language, sources: Sources, options: Options) -> Result<Self> {
        let definition = &language.definition;
        let code = sources.read_main()?;
        let memory_mib = options.limits.memory.max(LEAST_MEMORY).0 >> 20;
        let stack_kib = options.limits.stack().min(LARGEST_STACK).0 >> 10;
        let values = Values::from([
            ("folder", sources.folder().into()),
            ("memory", memory_mib.to_string().into()),
            ("stack", stack_kib.to_string().into()),
        ]);
        let tools = Tools::find(language, &values, sources.folder(), builder.runner);
        let tools = tools.with_context(cannot("build", &sources.named))?;

        let mut flags: Vec<Words> = definition.flags.iter().cloned().collect();
        if options.purpose != Purpose::Submission {
            flags.extend(definition.local_flags.clone());
        }
        if options.debug {
            flags.extend(definition.debug_flags.clone());
        }
        if options.purpose == Purpose::Debugger {
            flags.extend(definition.debugger_flags.clone());
        }
        let profile = builder.settings.profile.as_ref();
        Ok(Self {
            language,
            sources,
            code,
            options,
            judge: profile.and_then(|profile| Imitation::new(profile, language, options.purpose)),
            flags,
            values,
            tools,
            crates: None,
        })
    }

    /// Stands for all that decides the product, apart from the contents of files.
    pub fn key(&self, toolchain: &str) -> u128 {
        let build = self.build_command(self.sources.main.clone().into(), "".as_ref());
        cache::key((
            (env!("CARGO_PKG_VERSION"), self.language.definition.syntax),
            (&self.sources.main, &self.sources.companions),
            self.sources.include_flags(),
            (&build.program, &build.args, &build.env, self.tools.identity()),
            (toolchain, self.runs_its_source(), format!("{:?}", self.judge)),
        ))
    }

    pub fn has_build(&self) -> bool {
        let build = self.language.definition.build.as_ref();
        build.is_some_and(|words| !words.is_empty())
    }

    pub fn runs_its_source(&self) -> bool {
        let run = self.language.definition.run.as_ref();
        run.is_some_and(|words| words.mentions("source"))
    }

    /// The judge, unless the program is trusted.
    pub fn strict_judge(&self) -> Option<&Imitation> {
        self.judge.as_ref().filter(|judge| judge.is_strict)
    }

    /// The main source by its bare name, which keeps messages short.
    pub fn source_argument(&self) -> OsString {
        let name = self.sources.main.file_name().unwrap_or_default();
        let is_plain = name.as_encoded_bytes().first().is_some_and(u8::is_ascii_alphanumeric);
        if is_plain {
            name.into()
        } else {
            // It could be taken for a flag.
            Path::new(".").join(name).into()
        }
    }

    pub fn build_command(&self, source: OsString, products: &Path) -> Invocation {
        self.invoke(self.language.definition.build.as_ref(), source, products)
    }

    pub fn run_command(&self, source: &Path, products: &Path) -> Invocation {
        let definition = &self.language.definition;
        Invocation {
            output_to_file: definition.output_to_file.unwrap_or(false),
            ..self.invoke(definition.run.as_ref(), source.into(), products)
        }
    }

    pub fn expand(&self, words: &Words) -> Vec<OsString> {
        words.expand(&self.values, &[])
    }

    /// Where headers are looked for, going by the command.
    pub fn include_path(&self) -> IncludePath {
        let mut args = self.build_args();
        args.extend(self.sources.include_flags());
        IncludePath::of_command(&args, self.sources.folder())
    }

    /// The other files that the build command names, such as a grader, and the libraries in its `-L` folders.
    pub fn files_named(&self) -> Vec<PathBuf> {
        let args = self.build_args();
        let mut paths: Vec<PathBuf> = args.iter().map(|word| self.sources.folder().join(word)).collect();
        for folder in source::folders_after("-L", &args) {
            let listed = files::list(&self.sources.folder().join(folder)).into_iter();
            paths.extend(listed.filter(|path| files::name(path).starts_with("lib")));
        }
        paths.retain(|path| path.is_file());
        paths.iter().map(|path| files::tidy(path)).collect()
    }

    /// Whether a file that the compiler read is neither the source, nor the system's, nor the judge's.
    pub fn is_other_file(&self, file: &Path) -> bool {
        if file == self.sources.main || file.ends_with(source::EVERY_HEADER) {
            return false;
        }
        // People keep their own work under /opt too.
        let is_nearby = file.starts_with(self.sources.folder());
        let mut system = SYSTEM_FOLDERS
            .iter()
            .map(PathBuf::from)
            .chain(self.tools.installation());
        let is_the_systems = !is_nearby && system.any(|folder| file.starts_with(folder));
        let mut libraries = self.judge.iter().flat_map(|judge| &judge.compiler.headers);
        let is_the_judges = libraries.any(|start| file.ancestors().any(|path| path.ends_with(start)));
        !is_the_systems && !is_the_judges
    }

    fn build_args(&self) -> Vec<OsString> {
        self.build_command(OsString::new(), "BUILD".as_ref()).args
    }

    fn invoke(&self, command: Option<&Words>, source: OsString, products: &Path) -> Invocation {
        let mut values = self.values.clone();
        values.extend([
            ("source", source),
            ("dir", products.into()),
            ("program", program(products).into()),
            ("depfile", depfile(products).into()),
        ]);
        let flags: Vec<&Words> = self.flags.iter().collect();
        let mut words = command.map_or(Vec::new(), |words| words.expand(&values, &flags));
        let program = if words.is_empty() {
            program(products).into()
        } else {
            self.tools.resolve(words.remove(0))
        };
        let env = self.language.definition.env.iter();
        Invocation {
            program,
            args: words,
            env: env.map(|(name, value)| (name.clone(), value.into())).collect(),
            ..Invocation::default()
        }
    }
}
