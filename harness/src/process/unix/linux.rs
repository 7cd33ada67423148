//! What is particular to Linux: a clipboard that needs a living owner, and `/proc`, whose formats are in proc(5).

use std::collections::{HashMap, HashSet};
use std::io::{PipeReader, Write};
use std::os::unix::fs::DirEntryExt;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;
use std::{fs, io, mem, thread};

use anyhow::{Context, Result};
use arboard::Clipboard;
use rustix::param::{clock_ticks_per_second, page_size};
use rustix::process::{Pid, getpid, set_child_subreaper};

use crate::base::files;
use crate::process::watchdog::{Activity, Sample, State};

pub const MAXRSS_UNIT: u64 = 1024;
/// The terminal drops the rest of a longer line.
pub const LONGEST_TYPED_LINE: usize = 4095;
/// Unlike `LC_ALL`, this draws no warning from a shell where the locale is missing.
pub const PLAIN_LOCALE: (&str, &str) = ("LANG", "C.UTF-8");
const CLIPBOARD_CHORE: &str = "--helper-clipboard";
/// The time of a process's children is given in whole ticks, and so may fall short by this.
const ROUNDING: Duration = Duration::from_millis(20);

/// Still this program after an upgrade has replaced its file.
pub fn own_program() -> io::Result<PathBuf> {
    Ok("/proc/self/exe".into())
}

/// For when the helper itself is killed, as by `pkill -9 harness`. Inlined for `spawn`'s sake.
#[inline(always)]
pub fn end_with_parent() {
    // SAFETY: this request takes a signal's number, and no pointer.
    unsafe { libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL as libc::c_ulong) };
}

/// A larger pipe lets a program run on while its output is compared.
pub fn widen(pipe: &PipeReader) {
    let _ = rustix::pipe::fcntl_setpipe_size(pipe, 512 * 1024);
}

/// X11 keeps no copy of the text, so a helper serves it until something else is copied.
pub fn set_clipboard(_: &mut Clipboard, text: &str) -> Result<()> {
    let mut owner = super::copy_of_harness(CLIPBOARD_CHORE)?
        .current_dir("/")
        .stdin(Stdio::piped())
        .spawn()?;
    let mut pipe = owner.stdin.take().context("no pipe to the helper")?;
    Ok(pipe.write_all(text.as_bytes())?)
}

pub fn serve(chore: &str) -> Option<Result<()>> {
    (chore == CLIPBOARD_CHORE).then(own_clipboard)
}

fn own_clipboard() -> Result<()> {
    let mut clipboard = Clipboard::new()?;
    let text = io::read_to_string(io::stdin())?;
    clipboard.set_text(&text)?;
    // arboard's own way to wait would outlive the X server.
    while clipboard.get_text()? == text {
        thread::sleep(Duration::from_secs(1));
    }
    Ok(())
}

/// The descendants of this process, also those that have left their parent, group or session.
pub struct Family {
    /// Processes known to be unrelated, which need not be read again. Their inodes tell them from reused ids.
    strangers: HashMap<i32, u64>,
    /// The CPU time of every member there has been, as last seen, by its id and its start.
    cpu_seen: HashMap<(i32, u64), Duration>,
}

impl Family {
    pub fn new() -> io::Result<Self> {
        // Orphans then become our children.
        set_child_subreaper(Some(getpid()))?;
        Ok(Self {
            strangers: HashMap::new(),
            cpu_seen: HashMap::new(),
        })
    }

    /// Forgets the previous program.
    pub fn start_afresh(&mut self) {
        self.cpu_seen.clear();
    }

    pub fn members(&mut self, _leader: Pid) -> Vec<Pid> {
        self.scan()
            .iter()
            .filter_map(|member| Pid::from_raw(member.id))
            .collect()
    }

    pub fn sample(&mut self, _leader: Pid) -> Sample {
        let members = self.scan();
        // The kernel's account misses children that nobody waited for; samples miss those that came and went.
        let mut accounted = Duration::ZERO;
        for member in &members {
            let own = member.own_cpu();
            self.cpu_seen.insert((member.id, member.started), own);
            accounted += own + member.children_cpu;
        }
        let seen: Duration = self.cpu_seen.values().sum();
        // `/proc` does not show `SA_NOCLDWAIT`, but then samples see time that is in nobody's account.
        let has_lost_time = seen > accounted + ROUNDING * members.len() as u32;
        let living: Vec<Stat> = members.iter().filter_map(Stat::with_memory).collect();
        Sample {
            cpu: accounted.max(seen),
            memory: match &living[..] {
                [only] => only.resident,
                several => several.iter().map(|it| it.fair_share().unwrap_or(it.resident)).sum(),
            },
            processes: living.len(),
            runnable: members.iter().any(Stat::is_runnable),
            disowns_children: has_lost_time || members.iter().any(|member| member.ignores_sigchld),
        }
    }

    pub fn activity(&mut self, leader: Pid) -> Activity {
        let Sample { cpu, runnable, .. } = self.sample(leader);
        let places: Vec<String> = self.scan().iter().flat_map(Stat::sleeping_places).collect();
        let sleeps_in = |function: &str| places.iter().any(|place| place.contains(function));
        let state = if runnable {
            State::Busy
        } else if sleeps_in("pipe_read") || sleeps_in("pipe_wait") {
            State::ReadingPipe
        } else if sleeps_in("nanosleep") {
            State::Busy
        } else {
            State::Asleep
        };
        Activity { state, cpu }
    }

    /// Each process is placed as its parent was. `/proc` lists parents first unless ids have wrapped round, so this
    /// takes a pass or two. One whose parent has just ended is left for the next scan.
    fn scan(&mut self) -> Vec<Stat> {
        let own_id = std::process::id() as i32;
        let mut unplaced = self.read_all_but_strangers();
        unplaced.retain(|(stat, _)| stat.id != own_id);
        let mut related = HashSet::from([own_id]);
        let mut members = Vec::new();
        loop {
            let count_before = unplaced.len();
            for (stat, inode) in mem::take(&mut unplaced) {
                if related.contains(&stat.parent) {
                    related.insert(stat.id);
                    members.push(stat);
                } else if stat.parent == 0 || self.strangers.contains_key(&stat.parent) {
                    self.strangers.insert(stat.id, inode);
                } else {
                    unplaced.push((stat, inode));
                }
            }
            if unplaced.len() == count_before {
                return members;
            }
        }
    }

    /// Each with its inode. It also forgets the strangers that have ended.
    fn read_all_but_strangers(&mut self) -> Vec<(Stat, u64)> {
        let known = mem::take(&mut self.strangers);
        let mut others = Vec::new();
        for entry in entries(Path::new("/proc")) {
            let Ok(id) = entry.file_name().to_string_lossy().parse() else {
                continue;
            };
            if known.get(&id) == Some(&entry.ino()) {
                self.strangers.insert(id, entry.ino());
            } else if let Some(stat) = Stat::read(entry.path()) {
                others.push((stat, entry.ino()));
            }
        }
        others
    }
}

/// A process, or one thread of it.
#[derive(Clone)]
struct Stat {
    folder: PathBuf,
    id: i32,
    parent: i32,
    /// With the id, this tells it from any other process.
    started: u64,
    state: char,
    rough_cpu: Duration,
    /// The CPU time of the children that it has waited for.
    children_cpu: Duration,
    /// Its children then vanish when they end, and their time is added to nobody's.
    ignores_sigchld: bool,
    thread_count: u64,
    /// In bytes.
    resident: u64,
}

impl Stat {
    /// None if it is gone.
    fn read(folder: PathBuf) -> Option<Self> {
        let line = fs::read(folder.join("stat")).ok()?;
        // The second field is the program's name, in brackets, and may hold anything.
        let end_of_name = memchr::memrchr(b')', &line)?;
        let after_name = str::from_utf8(&line[end_of_name + 1..]).ok()?;
        let fields: Vec<&str> = after_name.split_ascii_whitespace().collect();
        let field = |number: usize| fields.get(number - 3)?.parse::<u64>().ok();
        let from_ticks = |ticks: u64| Duration::from_millis(ticks * 1000 / clock_ticks_per_second());
        Some(Self {
            id: files::name(&folder).parse().ok()?,
            folder,
            state: fields.first()?.chars().next()?,
            parent: field(4)? as i32,
            rough_cpu: from_ticks(field(14)? + field(15)?),
            children_cpu: from_ticks(field(16)? + field(17)?),
            thread_count: field(20)?,
            started: field(22)?,
            resident: field(24)? * page_size() as u64,
            ignores_sigchld: field(33)? & (1 << (libc::SIGCHLD - 1)) != 0,
        })
    }

    /// The CPU time of all its threads, without its children's.
    fn own_cpu(&self) -> Duration {
        let mut clock = 0;
        // SAFETY: all zeros is a valid `timespec`, both pointers are to live locals, and a bad id only fails a call.
        unsafe {
            let mut time: libc::timespec = mem::zeroed();
            if libc::clock_getcpuclockid(self.id, &mut clock) == 0 && libc::clock_gettime(clock, &mut time) == 0 {
                return Duration::new(time.tv_sec as u64, time.tv_nsec as u32);
            }
        }
        self.rough_cpu
    }

    /// Whether one of its threads is running, or would be if it had a core.
    fn is_runnable(&self) -> bool {
        self.state == 'R' || (self.thread_count > 1 && self.threads().any(|thread| thread.state == 'R'))
    }

    /// For each thread, the kernel function that it sleeps in, as far as the kernel tells.
    fn sleeping_places(&self) -> impl Iterator<Item = String> {
        self.threads()
            .filter_map(|thread| fs::read_to_string(thread.folder.join("wchan")).ok())
    }

    /// None if it has ended. The first thread may have left by `pthread_exit`; then only the others show the memory.
    fn with_memory(&self) -> Option<Self> {
        if self.resident > 0 {
            return Some(self.clone());
        }
        self.threads().find(|thread| thread.resident > 0)
    }

    /// Its resident bytes, with pages that several processes share divided among them. Slow to find.
    fn fair_share(&self) -> Option<u64> {
        let rollup = fs::read_to_string(self.folder.join("smaps_rollup")).ok()?;
        let (_, from_number) = rollup.split_once("\nPss:")?;
        let kib: u64 = from_number.split_whitespace().next()?.parse().ok()?;
        Some(kib * 1024)
    }

    fn threads(&self) -> impl Iterator<Item = Self> + use<> {
        entries(&self.folder.join("task")).filter_map(|entry| Self::read(entry.path()))
    }
}

/// Those that can be read: anything in `/proc` may vanish at any moment.
fn entries(folder: &Path) -> impl Iterator<Item = fs::DirEntry> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten()
}
