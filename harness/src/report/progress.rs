//! A progress bar that appears only in a terminal, and only once the work has taken a while.

use std::fmt::Write;
use std::io::{self, IsTerminal};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressState, ProgressStyle};
use parking_lot::Mutex;

const DELAY: Duration = Duration::from_millis(400);
const REDRAW: Duration = Duration::from_millis(100);

static SHOWN: Mutex<Option<ProgressBar>> = Mutex::new(None);

/// Takes the bar off the screen while `print` runs.
pub fn aside<T>(print: impl FnOnce() -> T) -> T {
    match &*SHOWN.lock() {
        Some(bar) => bar.suspend(print),
        None => print(),
    }
}

/// Dropping it clears the bar.
pub struct Progress {
    /// None without a terminal.
    painter: Option<Painter>,
}

/// A thread that draws a bar.
struct Painter {
    bar: ProgressBar,
    stop: Sender<()>,
    thread: JoinHandle<()>,
}

impl Progress {
    pub fn bar(doing: &str, total: usize) -> Self {
        let painter = Painter::start(doing, "{msg} [{bar:24}] {pos}/{len}  {rate}  {elapsed}", total);
        Self { painter }
    }

    pub fn spinner(doing: &str) -> Self {
        let painter = Painter::start(doing, "{wide_msg}", 0);
        Self { painter }
    }

    pub fn advance(&self) {
        if let Some(painter) = &self.painter {
            painter.bar.inc(1);
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some(painter) = self.painter.take() {
            let _ = painter.stop.send(());
            let _ = painter.thread.join();
        }
    }
}

impl Painter {
    fn start(doing: &str, template: &str, total: usize) -> Option<Self> {
        if !io::stderr().is_terminal() {
            return None;
        }
        let style = ProgressStyle::with_template(template).ok()?;
        let bar = ProgressBar::with_draw_target(Some(total as u64), ProgressDrawTarget::hidden())
            .with_style(style.progress_chars("=> ").with_key("rate", write_rate))
            .with_message(format!("{doing}…"));
        let (stop, stopped) = mpsc::channel();
        let painted = bar.clone();
        let thread = thread::Builder::new().spawn(move || paint(&painted, &stopped)).ok()?;
        Some(Self { bar, stop, thread })
    }
}

fn write_rate(state: &ProgressState, out: &mut dyn Write) {
    let _ = write!(out, "{:.0}/s", state.per_sec());
}

fn paint(bar: &ProgressBar, stopped: &Receiver<()>) {
    let work_outlasts = |time| stopped.recv_timeout(time) == Err(RecvTimeoutError::Timeout);
    if !work_outlasts(DELAY) {
        return;
    }
    *SHOWN.lock() = Some(bar.clone());
    bar.set_draw_target(ProgressDrawTarget::stderr());
    while work_outlasts(REDRAW) {
        bar.tick();
    }
    bar.finish_and_clear();
    *SHOWN.lock() = None;
}
