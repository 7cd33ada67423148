//! Ends the harness on Ctrl-C or a termination signal, once it has tidied up.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, AtomicI32, AtomicUsize, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use parking_lot::{Mutex, ReentrantMutex};

use super::os;

/// How long the owners of programs and folders get to stop and remove them.
const GRACE: Duration = Duration::from_secs(2);
/// The longest that a `DeferredInterrupt` puts off the end.
const LONGEST_REPRIEVE: Duration = Duration::from_secs(10);

/// The signal that arrived, or 0.
static SIGNAL: AtomicI32 = AtomicI32::new(0);
static IS_IDLE: AtomicBool = AtomicBool::new(false);
static IS_KEYBOARD_LENT: AtomicBool = AtomicBool::new(false);
static REPRIEVES: AtomicUsize = AtomicUsize::new(0);
/// The harness does not end while another thread holds this.
static STAYING_ALIVE: ReentrantMutex<()> = ReentrantMutex::new(());
static DUTIES: Mutex<BTreeMap<usize, Duty>> = Mutex::new(BTreeMap::new());

/// Something to do before dying.
struct Duty {
    action: Box<dyn FnOnce() + Send>,
    /// Whether its owner first gets `GRACE` to make it needless.
    is_awaited: bool,
}

pub fn handle_interrupts() -> Result<()> {
    os::prepare_harness().context("cannot set up signals")?;
    os::on_interrupt(record, exit_if_interrupted).context("cannot listen for Ctrl-C")
}

/// Runs in a signal handler, so it touches nothing but atomics.
fn record(signal: i32, is_from_keyboard: bool) {
    let is_for_another = is_from_keyboard && IS_KEYBOARD_LENT.load(Ordering::SeqCst);
    if !is_for_another {
        SIGNAL.store(signal, Ordering::SeqCst);
    }
}

pub fn is_interrupted() -> bool {
    SIGNAL.load(Ordering::SeqCst) != 0
}

/// Does all of `work` or, after an interrupt and without a `DeferredInterrupt`, none of it.
pub fn uninterrupted<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    let _alive = STAYING_ALIVE.lock();
    ensure!(!is_interrupted() || is_deferred(), "interrupted");
    work()
}

/// For a wait that nothing can cut short, and in which no program runs: an interrupt ends it at once.
pub fn while_idle<T>(wait: impl FnOnce() -> T) -> T {
    with_flag(&IS_IDLE, wait)
}

/// During `work`, Ctrl-C is meant for a program on the same terminal, and the harness lets it pass.
pub(super) fn lending_keyboard<T>(work: impl FnOnce() -> T) -> T {
    with_flag(&IS_KEYBOARD_LENT, work)
}

fn with_flag<T>(flag: &AtomicBool, work: impl FnOnce() -> T) -> T {
    flag.store(true, Ordering::SeqCst);
    let result = work();
    flag.store(false, Ordering::SeqCst);
    result
}

/// While one exists, an interrupt stops programs as ever, but leaves the harness time to save its work.
#[must_use]
pub struct DeferredInterrupt(());

impl DeferredInterrupt {
    pub fn begin() -> Self {
        REPRIEVES.fetch_add(1, Ordering::SeqCst);
        Self(())
    }
}

impl Drop for DeferredInterrupt {
    fn drop(&mut self) {
        REPRIEVES.fetch_sub(1, Ordering::SeqCst);
    }
}

fn is_deferred() -> bool {
    REPRIEVES.load(Ordering::SeqCst) > 0
}

/// An action that runs if the harness dies by a signal while this exists. Dropping it runs nothing.
#[must_use]
pub struct Cleanup {
    id: usize,
}

impl Cleanup {
    pub fn register(action: impl FnOnce() + Send + 'static) -> Self {
        Self::add(Duty {
            action: Box::new(action),
            is_awaited: false,
        })
    }

    /// For an owner that notices the interrupt, and should get a moment to tidy up by itself.
    pub(super) fn as_last_resort(action: impl FnOnce() + Send + 'static) -> Self {
        Self::add(Duty {
            action: Box::new(action),
            is_awaited: true,
        })
    }

    fn add(duty: Duty) -> Self {
        static NEXT_ID: AtomicUsize = AtomicUsize::new(0);
        let id = NEXT_ID.fetch_add(1, Ordering::Relaxed);
        DUTIES.lock().insert(id, duty);
        Self { id }
    }
}

impl Drop for Cleanup {
    fn drop(&mut self) {
        DUTIES.lock().remove(&self.id);
    }
}

/// After an interrupt, ends the process as the signal would have, so that a shell loop stops too.
pub fn exit_if_interrupted() {
    if !is_interrupted() {
        return;
    }
    wait_while(is_deferred, LONGEST_REPRIEVE);
    wait_while(owners_are_tidying, GRACE);

    let _nobody_else = STAYING_ALIVE.lock();
    let duties = std::mem::take(&mut *DUTIES.lock());
    for duty in duties.into_values().rev() {
        (duty.action)();
    }
    os::die_by(SIGNAL.load(Ordering::SeqCst));
}

fn owners_are_tidying() -> bool {
    !IS_IDLE.load(Ordering::SeqCst) && DUTIES.lock().values().any(|duty| duty.is_awaited)
}

fn wait_while(condition: fn() -> bool, longest: Duration) {
    let started = Instant::now();
    while condition() && started.elapsed() < longest {
        thread::sleep(Duration::from_millis(2));
    }
}
