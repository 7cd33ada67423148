//! A throwaway problem folder, and the harness run inside it.

use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use serde_json::Value;
use tempfile::TempDir;

pub const HARNESS: &str = env!("CARGO_BIN_EXE_harness");
pub const ROOT: &str = env!("CARGO_MANIFEST_DIR");
pub const ACTOR: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/harness/tests/programs/actor.rs");
pub const CAT: &str = "fn main() { std::io::copy(&mut std::io::stdin(), &mut std::io::stdout()).unwrap(); }";
/// Not a speed goal: only so that a broken test ends.
const PATIENCE: Duration = Duration::from_secs(120);

pub struct Project {
    home: TempDir,
    cache: PathBuf,
}

impl Project {
    /// Shares a build cache with the other tests.
    pub fn new() -> Self {
        let home = tempfile::tempdir().unwrap();
        for name in ["problem", "tmp"] {
            fs::create_dir(home.path().join(name)).unwrap();
        }
        Self {
            home,
            cache: Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache"),
        }
    }

    pub fn with_own_cache() -> Self {
        let mut project = Self::new();
        project.cache = project.path("../cache");
        project
    }

    /// Its solution is `programs/actor.rs`.
    pub fn acting() -> Self {
        let project = Self::new();
        project.write("cases/problem.toml", format!("solution = '{ACTOR}'\n"));
        project
    }

    /// Its solution, `main.echo`, prints its input. That is a language whose one program all tests share.
    pub fn echoing() -> Self {
        static ECHO: LazyLock<PathBuf> = LazyLock::new(|| {
            let source = Path::new(env!("CARGO_TARGET_TMPDIR")).join("echo.rs");
            let program = source.with_extension(env::consts::EXE_EXTENSION);
            fs::write(&source, CAT).unwrap();
            Output::of(Command::new("rustc").arg(&source).arg("-o").arg(&program)).exits(0);
            program
        });
        let project = Self::new();
        let language = format!(
            "[languages.echo]\nextensions = ['echo']\nrun = [{:?}, '{{source}}']",
            *ECHO
        );
        project.write("../config/config.toml", language).write("main.echo", "");
        project
    }

    /// The same, for a test of what is done with its source.
    pub fn echoing_in_rust() -> Self {
        let project = Self::new();
        project.write("main.rs", CAT);
        project
    }

    /// Its programs may write in its folders, to tell the test how far they have come.
    pub fn writable(self) -> Self {
        self.write("../config/config.toml", "writable = ['..']");
        self
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.home.path().join("problem").join(name)
    }

    pub fn write(&self, name: impl AsRef<Path>, content: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.path(&name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
        self
    }

    pub fn case(&self, name: &str, input: &str, answer: &str) -> &Self {
        self.write(format!("cases/{name}.in"), input)
            .write(format!("cases/{name}.out"), answer)
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    /// Every file under a folder, hidden ones too.
    pub fn files(&self, folder: &str) -> Vec<String> {
        let folder = self.path(folder);
        let mut names = Vec::new();
        for entry in walkdir::WalkDir::new(&folder).into_iter().flatten() {
            if !entry.file_type().is_dir() {
                let name = entry.path().strip_prefix(&folder).unwrap();
                names.push(name.to_string_lossy().replace('\\', "/"));
            }
        }
        names.sort();
        names
    }

    /// A preamble is precompiled after the harness has ended.
    pub fn wait_for_precompiling(&self) {
        if let Ok(turn) = fs::File::open(self.cache.join("builds/precompiling")) {
            turn.lock().unwrap();
        }
    }

    pub fn has_no_scratch(&self) -> bool {
        fs::read_dir(self.path("../tmp")).unwrap().next().is_none()
    }

    /// `line` is split as a shell would. `ACTOR` and `ROOT` in it stand for those paths.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(HARNESS);
        for word in shlex::split(line).unwrap() {
            command.arg(word.replace("ACTOR", ACTOR).replace("ROOT", ROOT));
        }
        self.prepare(command)
    }

    fn prepare(&self, mut command: Command) -> Command {
        for name in [
            "COLUMNS",
            "NO_COLOR",
            "CLICOLOR_FORCE",
            "CARGO_PKG_NAME",
            "DISPLAY",
            "WAYLAND_DISPLAY",
            "SSH_CONNECTION",
            "SSH_CLIENT",
            "SSH_TTY",
            "TMUX",
            "MAMBA_EXE",
            "CONDA_EXE",
        ] {
            command.env_remove(name);
        }
        command
            .current_dir(self.path(""))
            .env("HARNESS_CACHE_DIR", &self.cache)
            .stdin(Stdio::null());
        command.env("HARNESS_CONFIG_DIR", self.home.path().join("config"));
        command.env("HARNESS_DATA_DIR", self.home.path().join("data"));
        command.envs(["TMPDIR", "TMP"].map(|name| (name, self.home.path().join("tmp"))));
        command
    }

    /// The same command, with a terminal for its three streams.
    #[cfg(target_os = "linux")]
    pub fn in_terminal(&self, line: &str) -> Command {
        self.shell("script", &["-qec", &format!("'{HARNESS}' {line}"), "/dev/null"])
    }

    /// Another program, in the folder and the environment that the harness gets.
    #[cfg(target_os = "linux")]
    pub fn shell(&self, program: &str, args: &[&str]) -> Command {
        let mut command = Command::new(program);
        command.args(args);
        self.prepare(command)
    }

    pub fn run(&self, line: &str) -> Output {
        let output = Output::of(&mut self.command(line));
        assert!(self.has_no_scratch(), "`{line}` left {:?}", self.files("../tmp"));
        output
    }

    pub fn pipe(&self, line: &str, stdin: impl AsRef<[u8]>) -> Output {
        self.write("../stdin", stdin);
        Output::of(self.command(line).stdin(fs::File::open(self.path("../stdin")).unwrap()))
    }

    pub fn json(&self, line: &str) -> Value {
        self.run(&format!("{line} --format json")).json()
    }

    /// The run's verdict.
    pub fn verdict(&self, line: &str) -> String {
        self.json(line)["verdict"].as_str().unwrap().into()
    }

    /// "name verdict" for each case.
    pub fn verdicts(&self, line: &str) -> Vec<String> {
        let row = |case: &Value| {
            format!(
                "{} {}",
                case["name"].as_str().unwrap(),
                case["verdict"].as_str().unwrap()
            )
        };
        self.json(line)["cases"].as_array().unwrap().iter().map(row).collect()
    }

    /// Makes a case of each input with the answer `1`, and checks the verdict and part of the message.
    #[track_caller]
    pub fn expect(&self, flags: &str, table: &[(&str, &str, &str)]) {
        for (index, (input, ..)) in table.iter().enumerate() {
            self.case(&index.to_string(), &format!("{input}\n"), "1\n");
        }
        let report = self.json(flags);
        for (index, (input, verdict, message)) in table.iter().enumerate() {
            let case = &report["cases"][index];
            let holds = case["verdict"] == *verdict && case["message"].as_str().unwrap().contains(message);
            assert!(holds, "{input:.200}: wanted {verdict} {message}, got {case}");
        }
    }
}

impl Drop for Project {
    fn drop(&mut self) {
        if self.cache.starts_with(self.home.path()) {
            self.wait_for_precompiling();
        }
    }
}

#[derive(Debug)]
pub struct Output {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Output {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).expect("the output is UTF-8");
        Self {
            status: output.status.code(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "\n{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.mentions(text), "no `{text}` in\n{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn omits(self, text: &str) -> Self {
        assert!(!self.mentions(text), "`{text}` in\n{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }

    fn mentions(&self, text: &str) -> bool {
        [&self.stdout, &self.stderr]
            .iter()
            .any(|stream| stream.contains(text) || (cfg!(windows) && stream.replace('\\', "/").contains(text)))
    }
}

/// A process that is killed when the test ends.
pub struct Background {
    pub child: Child,
    lines: Receiver<String>,
}

impl Background {
    pub fn start(mut command: Command) -> Self {
        #[cfg(unix)]
        heed_signals(&mut command);
        let (reader, writer) = io::pipe().unwrap();
        let (sender, lines) = mpsc::channel();
        let child = command
            .stdout(writer.try_clone().unwrap())
            .stderr(writer)
            .spawn()
            .unwrap();
        thread::spawn(move || {
            for line in BufReader::new(reader).lines().map_while(Result::ok) {
                let _ = sender.send(line);
            }
        });
        Self { child, lines }
    }

    /// What it prints from here up to a line that contains `text`.
    #[track_caller]
    pub fn until(&self, text: &str) -> String {
        let mut seen = String::new();
        while !seen.contains(text) {
            let Ok(line) = self.lines.recv_timeout(PATIENCE) else {
                panic!("no `{text}` in\n{seen}");
            };
            seen += &line;
            seen += "\n";
        }
        seen
    }

    pub fn status(&mut self) -> std::process::ExitStatus {
        eventually(|| self.child.try_wait().unwrap().is_some());
        self.child.wait().unwrap()
    }
}

/// Under `nohup`, or in a shell's background, the tests inherit some signals as ignored.
#[cfg(unix)]
fn heed_signals(command: &mut Command) {
    use std::os::unix::process::CommandExt;

    // SAFETY: `signal` is async-signal-safe, and the closure does nothing else.
    unsafe {
        command.pre_exec(|| {
            libc::signal(libc::SIGHUP, libc::SIG_DFL);
            libc::signal(libc::SIGINT, libc::SIG_DFL);
            Ok(())
        });
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

#[track_caller]
pub fn eventually(mut holds: impl FnMut() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < PATIENCE, "it never came true");
        thread::sleep(Duration::from_millis(10));
    }
}

/// Whether a tool is missing, which skips the test and says so; or fails it in CI.
pub fn lacks(tool: &str) -> bool {
    is_skipped_for(tool, which::which(tool).is_err())
}

pub fn is_skipped_for(tool: &str, is_missing: bool) -> bool {
    if is_missing {
        assert!(env::var("CI").as_deref() != Ok("true"), "{tool} is not installed");
        // `eprintln!` would be captured, and never shown.
        let test = thread::current();
        let _ = writeln!(
            io::stderr(),
            "skipped {}: {tool} is not installed",
            test.name().unwrap_or("a test")
        );
    }
    is_missing
}

pub fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect()
}

#[cfg(unix)]
pub fn make_executable(path: &Path) {
    fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
}
