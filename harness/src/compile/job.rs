//! One build: a language's commands filled in for one program, what they depend on, and the call of the compiler.

use std::collections::BTreeSet;
use std::env::consts::EXE_SUFFIX;
use std::ffi::OsString;
use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, anyhow, ensure};

use super::cache::{Compilation, Entry, Input, Subject};
use super::rust::Linked;
use super::sources::Sources;
use super::{Build, Builder, Options, Program, Purpose, c, cache, depfile, java, rust, tools};
use crate::base::files::cannot;
use crate::base::{Size, files, text};
use crate::process::{self, Exit, Invocation, Stamp};
use crate::settings::language::MOST_FILES;
use crate::settings::{Compiler, Judge, Language, Placeholders, Settings, Words};
use crate::source::{self, Syntax};

/// The JVM takes no more, and does not start with less.
const LARGEST_STACK: Size = Size::gib(1);
const LEAST_MEMORY: Size = Size::mib(16);
/// What compilers print when the machine, not the source, is at fault.
const MACHINE_FAULTS: [&str; 6] = [
    "No space left on device",
    "Disk quota exceeded",
    "not enough space on the disk",
    "Killed signal terminated program",
    "ld terminated with signal",
    "Resource temporarily unavailable",
];
const NOT_SOURCES: [&str; 4] = ["cases", "target", "node_modules", "__pycache__"];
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
    /// Changes whenever the compiler does.
    pub identity: u128,
    /// The files of its language that it may import, where no compiler lists them.
    pub neighbours: Vec<PathBuf>,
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
        if !options.purpose.is_on_trial() {
            theirs = theirs.libraries_only();
        }
        let memory_mib = options.limits.memory.max(LEAST_MEMORY).0 >> 20;
        let stack_kib = options.limits.stack().min(LARGEST_STACK).0 >> 10;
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
            identity: 0,
            neighbours: Vec::new(),
            products: NO_FOLDER_YET.into(),
            workshop: NO_FOLDER_YET.into(),
            crates: None,
            is_local: builder.settings.local && matches!(options.purpose, Purpose::Solution | Purpose::Debugger),
            tells_of_machine: options.purpose == Purpose::Submission,
        };
        job.find_tools().with_context(cannot("build", &job.sources.named))?;
        if language.syntax == Syntax::Java {
            let starter = grader.map_or_else(|| Ok(job.code.clone()), source::read)?;
            job.placeholders
                .insert("class", source::java::classes(&starter).main.into());
        }
        if !job.has_own_list() {
            job.neighbours = job
                .files_nearby()
                .take(MOST_FILES)
                .filter(|path| language.claims(path))
                .collect();
        }
        Ok(job)
    }

    fn find_tools(&mut self) -> Result<()> {
        let (language, runner) = (self.language, self.builder.runner);
        let folder = self.sources.folder();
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
        self.judge.filter(|_| self.options.purpose.is_on_trial())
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

    pub fn warn_of_mismatch(&self) {
        let (language, notes) = (self.language, self.builder.notes);
        let name = text::escape(&language.name);
        if self.options.debug && !language.can_debug() {
            notes.warn(format!(
                "--debug adds no checks: [languages.{name}] needs `debug-flags`, and {{flags}} in a command"
            ));
        }
        let Some(judge) = &self.builder.settings.judge else {
            return;
        };
        if self.options.purpose == Purpose::Solution && !judge.takes(language) {
            notes.advise(judge.lack_of(language));
        }
        if self.strict_judge().is_some()
            && let (Some(asked), Some(theirs)) = (self.own_standard(), &self.theirs.standard)
            && !c::are_of_one_year(asked, theirs)
        {
            let (asked, theirs) = (text::escape(asked), text::escape(theirs));
            let table = format!("[judges.{}.languages.{name}]", text::escape(&judge.name));
            notes.advise(format!(
                "your flags ask for {asked}, but {}'s {theirs} wins; to change that, set `standard` in {table}",
                judge.title
            ));
        }
    }

    /// Says what this machine cannot imitate, with its remedy.
    pub fn leave_out(&self, what: &str) {
        if let Some(judge) = self.judge.filter(|_| self.tells_of_machine) {
            self.builder
                .notes
                .advise(format!("not checked as on {}: {what}", judge.title));
        }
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
        command.args.retain(|arg| !(self.is_local && defines_it(arg)));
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

    fn has_own_list(&self) -> bool {
        matches!(self.language.syntax, Syntax::C | Syntax::Rust)
    }

    fn project(&self) -> Option<&Path> {
        let name = self.language.project_file.as_ref()?;
        self.sources
            .folder()
            .ancestors()
            .find(|above| above.join(name).is_file())
    }

    fn files_nearby(&self) -> impl Iterator<Item = PathBuf> {
        files::walk(self.project().unwrap_or(self.sources.folder()), &NOT_SOURCES)
    }

    /// The files that a command names, as in `grader.c`, `@flags.txt` or `--extern=a=FILE`, and the libraries in its
    /// `-L` folders.
    pub fn files_named(&self, command: &Invocation) -> BTreeSet<PathBuf> {
        let folder = self.sources.folder();
        let mut paths: Vec<PathBuf> = command.args.iter().map(|arg| folder.join(arg)).collect();
        for arg in command.args.iter().filter_map(|arg| arg.to_str()) {
            paths.extend(
                arg.match_indices(['@', '=', ','])
                    .map(|(at, _)| folder.join(&arg[at + 1..])),
            );
        }
        for searched in tools::values_of("-L", &command.args) {
            let listed = files::list(&folder.join(searched)).into_iter();
            paths.extend(listed.filter(|path| files::name(path).starts_with("lib")));
        }
        paths
            .iter()
            .filter(|path| path.is_file())
            .map(|path| files::tidy(path))
            .collect()
    }

    /// What can be known before the compiler runs.
    pub fn known_inputs(&self, command: &Invocation) -> Vec<Input> {
        let mut paths = self.files_named(command);
        paths.extend(self.sources.all());
        paths.extend(self.neighbours.iter().cloned());
        paths.iter().for_each(|path| self.builder.watchlist.add(path));
        let mut subjects: Vec<Subject> = paths.into_iter().map(Subject::File).collect();
        if self.language.syntax == Syntax::C {
            subjects.extend(c::searched_folders(self, command).into_iter().map(Subject::Headers));
        }
        subjects.into_iter().map(Input::of).collect()
    }

    /// If not, the build is not cached.
    pub fn knows_all_inputs(&self, compilation: &Compilation) -> bool {
        if self.has_own_list() {
            return !compilation.read.is_empty();
        }
        self.project().is_none() && self.files_nearby().nth(MOST_FILES).is_none()
    }

    /// Stands for all that decides the product, apart from what the inputs hold.
    pub fn key(&self, command: &Invocation, known: &[Input]) -> u128 {
        let subjects: Vec<&Subject> = known.iter().map(|input| &input.subject).collect();
        let for_judge = self.judge.map(|judge| format!("{judge:?} {:?}", self.options.purpose));
        let Invocation { program, args, env, .. } = command;
        cache::key((
            env!("CARGO_PKG_VERSION"),
            self.identity,
            self.language.syntax,
            (program, args, env),
            subjects,
            for_judge,
        ))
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
        if compilation.is_accepted() && self.program().is_file() {
            process::reserve_stack(&self.program())?;
        }
        let _ = fs::remove_dir_all(&self.workshop);
        Ok(compilation)
    }

    /// Calls the compiler, and holds the source and what it took in against the judge's rules.
    pub fn call_and_check(&self, command: &Invocation) -> Result<Compilation> {
        let compilation = self.call(command)?;
        if !compilation.is_accepted() {
            self.require_working_compiler(command, &self.sources.argument())?;
        }
        Ok(self.check_code(&self.users_files(&compilation)).over(compilation))
    }

    /// An error means that the compiler did not get to judge the source.
    pub fn call(&self, command: &Invocation) -> Result<Compilation> {
        let folder = self.sources.folder();
        let _ = fs::remove_file(self.depfile());
        let (exit, mut log) = tools::call(command, folder, self.builder.runner)?;
        match exit {
            Exit::Status(0) => {}
            Exit::Status(_) => {
                // A compiler also quotes the source.
                let is_quoted = |fault: &str| fault.split(' ').all(|word| text::contains(&self.code, word));
                if let Some(fault) = machine_fault(&log)
                    && !is_quoted(fault)
                {
                    let advice = format!("free some memory, or space for {}", text::path(&self.products));
                    return Err(self.cannot_build(&format!("the compiler says `{fault}`"), &advice));
                }
            }
            Exit::Crash(_) | Exit::ShellLimit => {
                return Err(self.cannot_build(&format!("the compiler was {exit}"), &log));
            }
            _ => log += "\nthe compiler needed over 120 s, 4 GiB of memory or 1 GiB of disk\n",
        }
        let mut read = depfile::read(&self.depfile(), folder);
        read.retain(|input| input.file().is_none_or(|path| !path.starts_with(&self.workshop)));
        Ok(Compilation {
            read,
            ..Compilation::of(&exit, log)
        })
    }

    /// The source is to blame only if `command` builds an empty program in its place.
    pub fn require_working_compiler(&self, command: &Invocation, source: &OsString) -> Result<()> {
        let Some(probe) = &self.language.probe else {
            return Ok(());
        };
        let compilation = self.call(&self.on_other_text(command, source, probe)?)?;
        if !compilation.is_accepted() {
            let cause = "the compiler fails even on an empty program; check its flags and installation";
            return Err(self.cannot_build(cause, &compilation.log));
        }
        Ok(())
    }

    /// The same command, with a file of this text in place of the sources.
    pub fn on_other_text(&self, command: &Invocation, source: &OsString, text: &str) -> Result<Invocation> {
        let file = self
            .workshop
            .join("probe")
            .with_extension(self.sources.main.extension().unwrap_or_default());
        files::write(&file, text.as_bytes())?;
        let mut command = command.clone();
        command
            .args
            .retain(|arg| !self.sources.companions.iter().any(|path| path == arg));
        for arg in command.args.iter_mut().filter(|arg| *arg == source) {
            *arg = file.clone().into();
        }
        Ok(command)
    }

    fn cannot_build(&self, cause: &str, log: &str) -> anyhow::Error {
        let hint = process::shell_limits().unwrap_or_default();
        anyhow!(
            "cannot build {}: {cause}\n{}{hint}",
            text::path(&self.sources.named),
            text::excerpt(log)
        )
    }

    /// The sources, then the other files of the user's that the compiler read.
    pub fn users_files(&self, compilation: &Compilation) -> Vec<PathBuf> {
        let mut paths = self.sources.all();
        let others: Vec<&Path> = compilation
            .files_read()
            .filter(|path| !files::is_system(path))
            .collect();
        for path in others {
            if !paths.iter().any(|known| known == path) {
                paths.push(path.into());
            }
        }
        paths
    }

    /// Tries something on the compiler once, and keeps what came of it under `topic`.
    pub fn cached_probe(
        &self,
        topic: impl Hash,
        probe: impl FnOnce(&Path) -> Result<(Exit, String)>,
    ) -> Result<Compilation> {
        let key = cache::key((self.identity, topic));
        if let Some(entry) = self.builder.find(key) {
            return Ok(entry.compilation.clone());
        }
        let mut entry = cache::create(key, self.builder.notes)?;
        let (exit, log) = probe(&entry.workshop())?;
        let is_lasting = matches!(exit, Exit::Status(_)) && machine_fault(&log).is_none();
        entry.compilation = Compilation::of(&exit, log);
        if is_lasting {
            entry.publish(Vec::new());
        }
        Ok(entry.compilation.clone())
    }

    /// What a command says, where version managers pick the compiler for this source.
    pub fn cached_output(&self, command: &Invocation) -> Result<Compilation> {
        self.cached_probe((&command.program, &command.args, &command.env), |_| {
            tools::call(command, self.sources.folder(), self.builder.runner)
        })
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

    fn caveat(&self, compilation: &Compilation) -> Option<String> {
        let judge = self.judge.filter(|_| self.theirs.lacks_macro(ONLINE_JUDGE))?;
        let asks_for_it = self.listing(&self.users_files(compilation)).code.contains(ONLINE_JUDGE);
        asks_for_it.then(|| {
            format!(
                "{} does not define {ONLINE_JUDGE}, so the code that is meant for your machine runs there too",
                judge.title
            )
        })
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
            let shown = files::tidy(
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
        Syntax::Java => language.claims(grader),
        _ => false,
    };
    ensure!(
        goes_with_it || !purpose.is_on_trial(),
        "the grader {} and the solution must both be in C or C++, or both in Java",
        text::path(grader)
    );
    Ok((goes_with_it && purpose != Purpose::Tool).then_some(grader))
}

fn machine_fault(log: &str) -> Option<&'static str> {
    MACHINE_FAULTS.into_iter().find(|fault| log.contains(fault))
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
