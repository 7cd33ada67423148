//! Keeps threads on one core. A failure is ignored, because it only costs speed.

use rustix::process::{Pid, getpid};
use rustix::thread::{CpuSet, sched_getaffinity, sched_getcpu, sched_setaffinity};

/// The cores that this process may use, starting with the one that it is on.
pub fn cores_to_pin() -> Vec<usize> {
    let allowed = allowed_cores();
    let current = sched_getcpu();
    let cores = (current..CpuSet::MAX_CPU).chain(0..current.min(CpuSet::MAX_CPU));
    cores.filter(|&core| allowed.is_set(core)).collect()
}

pub fn pin_this_thread(core: Option<usize>) {
    pin(None, core);
}

/// Without a `core`, the thread may use all the cores of this process again.
pub fn pin(thread: Option<Pid>, core: Option<usize>) {
    let mut cores = CpuSet::new();
    match core {
        Some(core) => cores.set(core),
        None => cores = allowed_cores(),
    }
    let _ = sched_setaffinity(thread, &cores);
}

/// These are the cores of the main thread, which is never pinned.
fn allowed_cores() -> CpuSet {
    sched_getaffinity(Some(getpid())).unwrap_or_default()
}
