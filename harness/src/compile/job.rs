//! One build: its tools, a language's commands filled in for one program, and the program that comes of them.

use std::env::consts::EXE_SUFFIX;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, ensure};

use super::c::StandIns;
use super::cache::{Compilation, Entry, Reception};
use super::rust::Linked;
use super::sources::Sources;
use super::toolchain::Toolchain;
use super::{Build, Builder, Options, Program, Purpose, c, java, rust, tools};
use crate::base::files::cannot;
use crate::base::{Size, files, text};
use crate::process::{self, Invocation, Stamp};
use crate::settings::{Compiler, Judge, Language, Placeholders, Settings, Words};
use crate::source::{self, Syntax};

/// The JVM takes no more, and does not start with less.
const LARGEST_STACK: Size = Size::gib(1);
const LEAST_MEMORY: Size = Size::mib(16);
/// What stands before a path in the messages of GCC, Clang, rustc, javac, Go, Python and Node.js.
const LEAD_INS: [&str; 6] = ["In file included from ", "from ", "--> ", "::: ", "File \"", ""];
pub const ONLINE_JUDGE: &str = "ONLINE_JUDGE";
/// Stands for the folder of the products in a command that is only shown, or made into a key, which must not vary.
pub const NO_FOLDER_YET: &str = "BUILD";

pub struct Job<'a> {
    pub builder: &'a Builder<'a>,
    pub language: &'a Language,
    pub sources: Sources,
    /// The text of the main source.
    pub code: Vec<u8>,
    pub options: Options,
    /// None if the program never meets it.
    pub judge: Option<&'a Judge>,
    /// How that judge builds this language.
    pub theirs: Compiler,
    pub placeholders: Placeholders,
    /// The programs that `build` and `run` start with, unless the build makes them.
    compiler: Option<PathBuf>,
    runtime: Option<PathBuf>,
    /// The judge's own, if `compiler` is that.
    pub toolchain: Option<Toolchain>,
    /// Whether the judge's own compiler has taken this very source already.
    pub is_approved: bool,
    pub stand_ins: Option<StandIns>,
    /// Changes whenever the compiler does.
    pub identity: u128,
    /// The two folders of its entry in the cache. Until it has one they are `NO_FOLDER_YET`.
    pub products: PathBuf,
    pub workshop: PathBuf,
    pub crates: Option<Linked>,
    /// Whether `ONLINE_JUDGE` is left undefined.
    pub is_local: bool,
    /// Whether to say what this machine cannot imitate, which would be the same at every save.
    pub tells_of_machine: bool,
}

impl<'a> Job<'a> {
    pub fn new(builder: &'a Builder, language: &'a Language, mut sources: Sources, options: Options) -> Result<Self> {
        let code = sources.read_main()?;
        let grader = grader_for(builder.settings, language, options.purpose)?;
        if let Some(grader) = grader {
            sources.add_grader(grader)?;
        }
        let judge = builder
            .settings
            .judge
            .as_ref()
            .filter(|judge| options.purpose != Purpose::Tool && judge.takes(language));
        let mut theirs = judge
            .and_then(|judge| judge.languages.get(&language.name))
            .cloned()
            .unwrap_or_default();
        if !options.purpose.is_judged() {
            theirs = theirs.libraries_only();
        }
        let memory_mib = options.limits.memory.max(LEAST_MEMORY).0 >> 20;
        let stack = builder.settings.stack_of(&theirs).unwrap_or(options.limits.stack());
        let stack_kib = stack.min(LARGEST_STACK).0 >> 10;
        let mut job = Self {
            builder,
            language,
            placeholders: Placeholders::from([
                ("folder", sources.folder().into()),
                ("memory", memory_mib.to_string().into()),
                ("stack", stack_kib.to_string().into()),
            ]),
            sources,
            code,
            options,
            judge,
            theirs,
            compiler: None,
            runtime: None,
            toolchain: None,
            is_approved: false,
            stand_ins: None,
            identity: 0,
            products: NO_FOLDER_YET.into(),
            workshop: NO_FOLDER_YET.into(),
            crates: None,
            is_local: builder.settings.local && matches!(options.purpose, Purpose::Solution | Purpose::Debugger),
            tells_of_machine: options.purpose == Purpose::Submission,
        };
        job.find_tools().with_context(cannot("build", &job.sources.named))?;
        if language.syntax == Syntax::C {
            job.stand_ins = StandIns::of(&job)?;
        }
        if language.syntax == Syntax::Java {
            let starter = grader.map_or_else(|| Ok(job.code.clone()), source::read)?;
            job.placeholders
                .insert("class", source::java::classes(&starter).main.into());
        }
        Ok(job)
    }

    fn find_tools(&mut self) -> Result<()> {
        let language = self.language;
        let runner = self.builder.runner;
        let folder = self.sources.folder();
        if let Some(toolchain) = Toolchain::for_building(&self.theirs, language, folder, runner)? {
            return self.build_with(toolchain);
        }
        let name_in = |command: &Words| {
            let name = command
                .expand(&self.placeholders, &[])
                .first()?
                .to_string_lossy()
                .into_owned();
            // A placeholder that is still open is a product of the build.
            (!name.starts_with('{')).then_some(name)
        };
        let locate = |command| {
            name_in(command)
                .map(|name| tools::locate(&name, language, folder, runner))
                .transpose()
        };
        self.compiler = locate(&language.build)?;
        let are_one = name_in(&language.build) == name_in(&language.run);
        self.runtime = if are_one {
            self.compiler.clone()
        } else {
            locate(&language.run)?
        };
        if self.is_rustc()
            && let Some(theirs) = self.theirs.version.and_then(rust::installed)
        {
            self.compiler = Some(theirs);
        }
        if let Some(compiler) = &self.compiler {
            self.identity = tools::identity(compiler, folder, runner)?;
        }
        Ok(())
    }

    /// The judge's own compiler, if it is installed and makes programs that do not run here.
    pub fn foreign_compiler(&self) -> Option<Toolchain> {
        Toolchain::foreign(&self.theirs, self.language)
    }

    /// Makes this a build whose only use is to fail where the judge's would. Nothing is imitated then.
    pub fn into_check_by(mut self, foreign: Toolchain) -> Result<Self> {
        self.stand_ins = None;
        self.build_with(foreign)?;
        Ok(self)
    }

    pub fn only_checks(&self) -> bool {
        self.toolchain.as_ref().is_some_and(|it| !it.runs_here())
    }

    fn build_with(&mut self, toolchain: Toolchain) -> Result<()> {
        self.identity = tools::identity(&toolchain.program, self.sources.folder(), self.builder.runner)?;
        self.compiler = Some(toolchain.program.clone());
        if self.language.syntax == Syntax::Python {
            self.runtime = self.compiler.clone();
        }
        self.toolchain = Some(toolchain);
        Ok(())
    }

    /// Another command, such as `cargo`, would not know the flags.
    pub fn is_rustc(&self) -> bool {
        self.language.syntax == Syntax::Rust
            && self
                .compiler
                .as_ref()
                .is_some_and(|it| files::name(it).starts_with("rustc"))
    }

    /// The judge, unless the program is trusted.
    pub fn strict_judge(&self) -> Option<&'a Judge> {
        self.judge.filter(|_| self.options.purpose.is_judged())
    }

    /// The language's flags for this purpose, without the judge's.
    pub fn own_flags(&self) -> Vec<&'a Words> {
        let language = self.language;
        let mut flags = vec![&language.flags];
        if self.options.purpose != Purpose::Submission {
            flags.push(&language.local_flags);
        }
        if self.options.debug {
            flags.push(&language.debug_flags);
        }
        if self.options.purpose == Purpose::Debugger {
            flags.push(&language.debugger_flags);
        }
        flags
    }

    /// The standard that the user's own flags ask for.
    pub fn own_standard(&self) -> Option<&'a str> {
        let built_in = if self.language.has_own_flags { 0 } else { 1 };
        self.own_flags()[built_in..]
            .iter()
            .rev()
            .find_map(|flags| flags.standard())
    }

    /// The build command as it is run.
    pub fn command(&self) -> Result<Invocation> {
        let command = self.fill_in(&self.language.build, self.compiler.as_ref(), self.sources.argument());
        let command = match self.language.syntax {
            _ if self.language.build.is_empty() => command,
            Syntax::C => c::complete(self, command)?,
            Syntax::Rust => rust::complete(self, command)?,
            Syntax::Java => java::complete(self, command)?,
            _ => command,
        };
        Ok(self.for_local(command))
    }

    pub fn run_command(&self) -> Invocation {
        let mut command = self.fill_in(
            &self.language.run,
            self.runtime.as_ref(),
            self.sources.main.clone().into(),
        );
        command.output_to_file = self.language.output_to_file;
        for (name, value) in self.judge.iter().flat_map(|judge| &judge.env) {
            command.env.insert(name.clone(), value.into());
        }
        if self.language.syntax == Syntax::Java {
            java::define(self, &mut command);
        }
        if self.language.syntax == Syntax::Rust && self.options.debug {
            command.env.insert("RUST_BACKTRACE".into(), "1".into());
        }
        self.for_local(command)
    }

    /// Under `local`, drops whatever defines `ONLINE_JUDGE`.
    fn for_local(&self, mut command: Invocation) -> Invocation {
        let defines_it = |arg: &OsString| Words(vec![arg.to_string_lossy().into()]).defines() == [ONLINE_JUDGE];
        if self.is_local {
            command.args.retain(|arg| !defines_it(arg));
            command.env.remove(ONLINE_JUDGE);
        }
        command
    }

    /// The compiler with no arguments.
    pub fn bare_compiler(&self) -> Invocation {
        self.fill_in(&Words::default(), self.compiler.as_ref(), OsString::new())
    }

    fn fill_in(&self, command: &Words, tool: Option<&PathBuf>, source: OsString) -> Invocation {
        let mut placeholders = self.placeholders.clone();
        placeholders.extend([
            ("source", source),
            ("dir", self.products.clone().into()),
            ("program", self.program().into()),
            ("depfile", self.depfile().into()),
        ]);
        let mut flags = self.own_flags();
        // A C compiler is first asked which of them it takes.
        if self.language.syntax != Syntax::C {
            flags.push(&self.theirs.flags);
        }
        let flags: Vec<OsString> = flags
            .iter()
            .flat_map(|flags| flags.expand(&placeholders, &[]))
            .collect();
        let mut words = command.expand(&placeholders, &flags).into_iter();
        let first = words.next().unwrap_or_else(|| self.program().into());
        let mut invocation = Invocation::of(tool.map_or(first, OsString::from)).with_args(words);
        invocation.env = self
            .language
            .env
            .iter()
            .map(|(name, value)| (name.clone(), value.into()))
            .collect();
        if self.options.purpose == Purpose::Submission {
            hide_libraries(&mut invocation);
        }
        invocation
    }

    fn program(&self) -> PathBuf {
        self.products.join(format!("solution{EXE_SUFFIX}"))
    }

    pub fn depfile(&self) -> PathBuf {
        self.products.join("solution.d")
    }

    pub fn compile(&mut self, entry: &Entry) -> Result<Compilation> {
        self.products = entry.products();
        self.workshop = entry.workshop();
        let command = self.command()?;
        let mut compilation = match self.language.syntax {
            _ if self.language.build.is_empty() => self.check_code(&self.sources.all()),
            Syntax::C => c::compile(self, &command)?,
            Syntax::Rust => rust::compile(self, &command)?,
            Syntax::Java => java::compile(self, &command)?,
            _ => self.call_and_check(&command)?,
        };
        self.check_messages(&mut compilation);
        if self.is_approved && compilation.reception == Reception::Rejected {
            let cause = format!(
                "{}'s own compiler takes it, but this machine's does not",
                self.judges_title()
            );
            return Err(self.cannot_build(&cause, &compilation.log));
        }
        if compilation.is_accepted() && self.program().is_file() {
            process::reserve_stack(&self.program())?;
        }
        let _ = fs::remove_dir_all(&self.workshop);
        Ok(compilation)
    }

    /// Passes on what the compilation had to say, and gives the program if there is one.
    pub fn finish(mut self, entry: Entry) -> Build {
        self.products = entry.products();
        let compilation = &entry.compilation;
        let Builder { notes, watchlist, .. } = self.builder;
        for advice in &compilation.advice {
            notes.advise(self.with_shown_paths(advice));
        }
        let read: Vec<PathBuf> = self.users_files(compilation).split_off(1);
        read.iter().for_each(|path| watchlist.add(path));
        // A new file may be the one that it imports, or lacks.
        if !compilation.is_accepted() || !self.has_own_list() {
            watchlist.add(self.sources.folder());
        }
        let log = self.with_shown_paths(&compilation.log);
        if !compilation.is_accepted() {
            return Build {
                log,
                ..Build::default()
            };
        }
        self.warn_of_static_data(&self.program());
        let main = &self.sources.main;
        let program = Program {
            source: self.sources.named.clone(),
            invocation: self.run_command(),
            crash_marks: self.language.crash.clone(),
            out_of_memory_marks: self.language.out_of_memory.clone(),
            source_folder: self.sources.staging.is_none().then(|| self.sources.folder().into()),
            caveat: self.caveat(compilation),
            script: self
                .language
                .run
                .mentions("source")
                .then(|| (main.clone(), Stamp::of(main))),
            _entries: self.sources.staging.take().into_iter().chain([entry]).collect(),
        };
        Build {
            program: Some(program),
            log,
            read,
            ..Build::default()
        }
    }

    /// Makes the paths in a compiler's messages open from the working folder, although it ran in the source's. It
    /// also watches those files, since a compiler that fails may list none.
    fn with_shown_paths(&self, log: &str) -> String {
        let folder = self.sources.folder();
        let reword = |line: &str| {
            let rest = LEAD_INS
                .iter()
                .find_map(|lead_in| line.trim_start().strip_prefix(lead_in))?;
            let before = &line[..line.len() - rest.len()];
            // A name may hold a colon itself, as a drive's does.
            let mut ends = rest.match_indices([':', '"']).map(|(end, _)| end).take(3);
            let (path, after) = rest.split_at(ends.find(|&end| folder.join(&rest[..end]).is_file())?);
            let path = Path::new(path);
            self.builder.watchlist.add(&folder.join(path));
            let shown = files::normalize(
                &self
                    .sources
                    .shown_folder
                    .join(path.strip_prefix(folder).unwrap_or(path)),
            );
            Some(format!("{before}{}{after}", shown.display()))
        };
        log.split_inclusive('\n')
            .map(|line| reword(line).unwrap_or_else(|| line.into()))
            .collect()
    }
}

/// A reference in another language stands alone.
fn grader_for<'a>(settings: &'a Settings, language: &Language, purpose: Purpose) -> Result<Option<&'a Path>> {
    let Some(grader) = settings.grader.as_deref() else {
        return Ok(None);
    };
    let goes_with_it = match language.syntax {
        Syntax::C => c::is_source(grader),
        Syntax::Java => language.has_extension_of(grader),
        _ => false,
    };
    ensure!(
        goes_with_it || !purpose.is_judged(),
        "the grader {} and the solution must both be in C or C++, or both in Java",
        text::path(grader)
    );
    Ok((goes_with_it && purpose != Purpose::Tool).then_some(grader))
}

/// Takes away the variables by which a compiler or a runtime finds the user's libraries, such as `PYTHONPATH`,
/// `RUBYLIB` and `NODE_OPTIONS`. A judge has none of those.
fn hide_libraries(command: &mut Invocation) {
    let leads_to_libraries = |name: &str| {
        let is_the_systems = ["PATH", "LIB", "LIBPATH"].contains(&&*name.to_uppercase())
            || name.starts_with("LD_")
            || name.starts_with("DYLD_");
        let is_a_runtimes = name == "NODE_OPTIONS" || name.contains("JAVA_") && name.ends_with("OPTIONS");
        !is_the_systems && (name.ends_with("PATH") || name.ends_with("LIB") || is_a_runtimes)
    };
    command.env.retain(|name, _| !leads_to_libraries(name));
    command.env.insert("PYTHONNOUSERSITE".into(), "1".into());
    let inherited = env::vars_os().filter_map(|(name, _)| name.into_string().ok());
    command.unset = inherited.filter(|name| leads_to_libraries(name)).collect();
}
