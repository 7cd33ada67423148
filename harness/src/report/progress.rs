//! A progress bar that appears only on a terminal, and only once the work has taken a while.

use std::fmt::Write;
use std::time::Duration;

use indicatif::{HumanDuration, ProgressBar, ProgressState, ProgressStyle};
use parking_lot::Mutex;

use super::Line;

const DELAY: Duration = Duration::from_millis(400);
const REDRAW_INTERVAL: Duration = Duration::from_millis(100);
const BAR_WIDTH: usize = 24;

static ACTIVE: Mutex<Option<ProgressBar>> = Mutex::new(None);

/// Takes the bar off the screen while `print` runs.
pub fn suspend<T>(print: impl FnOnce() -> T) -> T {
    match &*ACTIVE.lock() {
        Some(bar) => bar.suspend(print),
        None => print(),
    }
}

/// Dropping it clears the bar. It shows nothing while another `Progress` is active.
pub struct Progress(Option<ProgressBar>);

impl Progress {
    pub fn bar(activity: &str, total: usize) -> Self {
        Self::start(activity, ProgressBar::new(total as u64))
    }

    pub fn spinner(activity: &str) -> Self {
        Self::start(activity, ProgressBar::no_length())
    }

    fn start(activity: &str, bar: ProgressBar) -> Self {
        let mut active = ACTIVE.lock();
        if bar.is_hidden() || active.is_some() {
            return Self(None);
        }
        let Ok(style) = ProgressStyle::with_template("{line}") else {
            return Self(None);
        };
        // `indicatif` cannot delay a bar, so the whole line is one custom key that starts out empty.
        let activity = Line::from(activity);
        bar.set_style(
            style.with_key("line", move |state: &ProgressState, out: &mut dyn Write| {
                if state.elapsed() >= DELAY {
                    let _ = write!(out, "{}…{}", activity.plain(), gauge(state));
                }
            }),
        );
        bar.enable_steady_tick(REDRAW_INTERVAL);
        *active = Some(bar.clone());
        Self(Some(bar))
    }

    pub fn advance(&self) {
        if let Some(bar) = &self.0 {
            bar.inc(1);
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some(bar) = &self.0 {
            bar.finish_and_clear();
            *ACTIVE.lock() = None;
        }
    }
}

/// Returns a text such as ` [===>    ] 40/100  20/s  2s`, or nothing for a spinner.
fn gauge(state: &ProgressState) -> String {
    let Some(total) = state.len() else {
        return String::new();
    };
    let filled = "=".repeat((state.fraction() * (BAR_WIDTH - 1) as f32) as usize) + ">";
    let done = state.pos();
    let rate = state.per_sec();
    let elapsed = HumanDuration(state.elapsed());
    format!(" [{filled:BAR_WIDTH$}] {done}/{total}  {rate:.0}/s  {elapsed:#}")
}
