//! Starts a program so that its peak memory, as the kernel reports it, is its own.
//!
//! That peak includes whatever was resident before `exec`. After `vfork` this is all of the
//! helper's code, and after `Command`'s `fork` up to 2 MiB for each part of it that the child
//! runs through. So the child here stays inside one function.

use std::ffi::{CString, OsStr, OsString, c_char};
use std::io::{self, PipeReader, Read};
use std::os::fd::{AsRawFd, BorrowedFd};
use std::os::unix::ffi::OsStrExt;
use std::{env, ptr};

use rustix::process::{Pid, Resource};

use super::{system, ulimit};
use crate::process::Launch;

pub struct Spawner {
    /// The helper's environment, put into the form that `exec` takes once for all programs.
    inherited: Vec<EnvVariable>,
}

struct EnvVariable {
    name: OsString,
    /// `NAME=value`
    entry: CString,
}

pub struct Spawned {
    /// Also the id of its process group.
    pub pid: Pid,
    /// Gets the error's code if the child fails before `exec`.
    failure: PipeReader,
}

impl EnvVariable {
    fn new(name: &OsStr, value: &OsStr) -> io::Result<Self> {
        Ok(Self {
            name: name.into(),
            entry: c_string(&[name, value].join(OsStr::new("=")))?,
        })
    }
}

impl Spawner {
    pub fn new() -> io::Result<Self> {
        let mut inherited = Vec::new();
        for (name, value) in env::vars_os() {
            inherited.push(EnvVariable::new(&name, &value)?);
        }
        Ok(Self { inherited })
    }

    /// `streams` become stdin, stdout and stderr. Only for a process with one thread.
    pub fn spawn(&self, launch: &Launch, streams: [BorrowedFd; 3]) -> io::Result<Spawned> {
        // Set on the helper, for the program to inherit.
        ulimit::set(Resource::Stack, launch.bounds.stack)?;
        ulimit::set(Resource::Fsize, launch.bounds.file)?;
        ulimit::set(Resource::Core, 0)?;

        let mut words = vec![c_string(&launch.what.program)?];
        for arg in &launch.what.args {
            words.push(c_string(arg)?);
        }
        let mut own = Vec::new();
        for (name, value) in &launch.what.env {
            own.push(EnvVariable::new(name.as_ref(), value)?);
        }
        let is_kept = |inherited: &&EnvVariable| {
            let mut replaced = launch.what.env.keys().chain(&launch.what.unset);
            !replaced.any(|name| inherited.name == **name)
        };
        let variables = self.inherited.iter().filter(is_kept).chain(&own);

        let argv = null_terminated(words.iter());
        let envp = null_terminated(variables.map(|variable| &variable.entry));
        let folder = c_string(launch.folder().as_os_str())?;
        let (failure, report) = io::pipe()?;

        // Plain values, so that the child calls no code of ours to get at them.
        let argv = argv.as_ptr();
        let envp = envp.as_ptr();
        let folder = folder.as_ptr();
        let report = report.as_raw_fd();
        let [stdin, stdout, stderr] = streams.map(|stream| stream.as_raw_fd());
        // SAFETY: the child makes only system calls, on descriptors and null-terminated arrays of
        // strings that are live until this function returns, and it never returns itself.
        let pid = unsafe {
            let pid = libc::fork();
            if pid == 0 {
                system::end_with_parent();
                libc::signal(libc::SIGPIPE, libc::SIG_DFL);
                let is_wired = libc::dup2(stdin, 0) == 0 && libc::dup2(stdout, 1) == 1 && libc::dup2(stderr, 2) == 2;
                if is_wired && libc::setpgid(0, 0) == 0 && libc::chdir(folder) == 0 {
                    libc::execve(*argv, argv, envp);
                }
                let code = io::Error::last_os_error().raw_os_error().unwrap_or_default();
                libc::write(report, (&raw const code).cast(), size_of::<i32>());
                libc::_exit(127);
            }
            pid
        };
        match Pid::from_raw(pid.max(0)) {
            Some(pid) => Ok(Spawned { pid, failure }),
            None => Err(io::Error::last_os_error()),
        }
    }
}

impl Spawned {
    /// Once it has ended: fails if it never became the program.
    pub fn confirm(mut self) -> io::Result<()> {
        let mut code = [0; size_of::<i32>()];
        match self.failure.read_exact(&mut code) {
            Ok(()) => Err(io::Error::from_raw_os_error(i32::from_ne_bytes(code))),
            Err(_nothing_reported) => Ok(()),
        }
    }
}

fn c_string(text: &OsStr) -> io::Result<CString> {
    Ok(CString::new(text.as_bytes())?)
}

fn null_terminated<'a>(strings: impl Iterator<Item = &'a CString>) -> Vec<*const c_char> {
    strings.map(|string| string.as_ptr()).chain([ptr::null()]).collect()
}
