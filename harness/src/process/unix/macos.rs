//! What is particular to macOS, which has `libproc` in place of `/proc`.

use std::ffi::OsString;
use std::os::fd::{BorrowedFd, OwnedFd, RawFd};
use std::time::Duration;
use std::{io, mem};

use rustix::process::Pid;

use crate::process::watchdog::{Sample, State};

pub const MAXRSS_UNIT: u64 = 1;
/// The terminal refuses the rest of a longer line.
pub const LONGEST_TYPED_LINE: usize = 1023;
pub const SHARED_MEMORY_FOLDER: Option<&str> = None;

/// Only Linux has Landlock.
pub fn can_confine() -> bool {
    false
}

pub fn ruleset(_writable: &[OsString], _streams: &[BorrowedFd]) -> io::Result<Option<OwnedFd>> {
    Ok(None)
}

pub fn restrict_self(_ruleset: RawFd) -> bool {
    false
}

/// Programs are pinned only on Linux.
pub fn cores_to_pin() -> Vec<usize> {
    Vec::new()
}

pub fn pin_this_thread(_core: Option<usize>) {}

/// macOS cannot do this.
pub fn end_with_parent(_signal: i32) {}

/// Pipes grow by themselves here.
pub fn enlarge(_pipe: &io::PipeReader) {}

/// A program's process group. macOS cannot adopt orphans, so a process that leaves the group is lost.
pub struct ProcessTree {
    leader: Pid,
    /// CPU times come in ticks, which on Apple silicon are not nanoseconds.
    nanoseconds_per_tick: f64,
}

pub fn adopt_orphans() -> io::Result<()> {
    Ok(())
}

unsafe extern "C" {
    /// Fills in a numerator and a denominator.
    safe fn mach_timebase_info(ratio: &mut [u32; 2]) -> i32;
}

impl ProcessTree {
    /// A fork server is not in the group.
    pub fn new(leader: Pid, _server: Option<Pid>) -> Self {
        let mut ratio = [1, 1];
        mach_timebase_info(&mut ratio);
        Self {
            leader,
            nanoseconds_per_tick: f64::from(ratio[0]) / f64::from(ratio[1]),
        }
    }

    pub fn members(&self) -> Vec<Pid> {
        let group = self.leader.as_raw_pid();
        let mut pids = [0; 1024];
        // SAFETY: the buffer is live, and its size in bytes is passed with it.
        let count = unsafe { libc::proc_listpgrppids(group, pids.as_mut_ptr().cast(), size_of_val(&pids) as i32) };
        pids.into_iter()
            .take(count.max(0) as usize)
            .filter_map(Pid::from_raw)
            .collect()
    }

    pub fn pin(&self, _core: Option<usize>) {}

    pub fn sample(&mut self) -> Sample {
        let tasks: Vec<_> = self.members().into_iter().filter_map(task).collect();
        let ticks: u64 = tasks
            .iter()
            .map(|task| task.pti_total_user + task.pti_total_system)
            .sum();
        let is_runnable = tasks.iter().any(|task| task.pti_numrunning > 0);
        Sample {
            cpu: Duration::from_nanos((ticks as f64 * self.nanoseconds_per_tick) as u64),
            memory: tasks.iter().map(|task| task.pti_resident_size).sum(),
            processes: tasks.len(),
            threads: 0,
            state: if is_runnable { State::Runnable } else { State::Asleep },
            discards_children: false,
        }
    }
}

fn task(pid: Pid) -> Option<libc::proc_taskinfo> {
    let size = size_of::<libc::proc_taskinfo>() as i32;
    // SAFETY: the struct holds only integers, so all zeros is valid, and the call is given its size.
    unsafe {
        let mut task: libc::proc_taskinfo = mem::zeroed();
        let filled = libc::proc_pidinfo(
            pid.as_raw_pid(),
            libc::PROC_PIDTASKINFO,
            0,
            (&raw mut task).cast(),
            size,
        );
        (filled == size).then_some(task)
    }
}
