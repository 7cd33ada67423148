//! Ends the harness on Ctrl-C or a termination signal, once it has tidied up.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use super::{os, scratch};

/// How long the owners of scratch folders get to stop their programs and remove the folders.
const GRACE: Duration = Duration::from_secs(2);

/// The signal that arrived, or 0.
static SIGNAL: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);
static IS_IDLE: AtomicBool = AtomicBool::new(false);
static FOLDERS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

pub fn handle_interrupts() -> Result<()> {
    os::on_interrupt(&SIGNAL, exit_if_interrupted).context("cannot listen for Ctrl-C")
}

pub(super) fn is_interrupted() -> bool {
    SIGNAL.load(Ordering::SeqCst) != 0
}

/// The scratch folders that exist. The harness does not end while this is held.
pub(super) fn folders() -> MutexGuard<'static, Vec<PathBuf>> {
    FOLDERS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Does all of `work` or, after an interrupt, none of it. It must not make or drop a `Scratch`.
pub fn uninterrupted<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    let _held = folders();
    ensure!(!is_interrupted(), "interrupted");
    work()
}

/// For a wait that nothing can cut short, and in which no program runs: an interrupt ends it at once.
pub fn while_idle<T>(wait: impl FnOnce() -> T) -> T {
    IS_IDLE.store(true, Ordering::SeqCst);
    let result = wait();
    IS_IDLE.store(false, Ordering::SeqCst);
    result
}

/// After an interrupt, ends the process as the signal would have, so that a shell loop stops too.
pub fn exit_if_interrupted() {
    if !is_interrupted() {
        return;
    }
    let started = Instant::now();
    while !folders().is_empty() && !IS_IDLE.load(Ordering::SeqCst) && started.elapsed() < GRACE {
        thread::sleep(Duration::from_millis(2));
    }
    let abandoned = folders();
    for folder in abandoned.iter() {
        let _ = scratch::remove(folder);
    }
    os::die_by(SIGNAL.load(Ordering::SeqCst));
}
