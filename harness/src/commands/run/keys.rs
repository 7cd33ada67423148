//! The terminal while `--watch` has it: keys that act at once, and a screen for each run.

use std::io::{self, IsTerminal};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;
use std::{env, thread};

use anyhow::{Context, Result};
use colored::Colorize;
use crossterm::event::{self, Event, KeyCode, KeyEvent, KeyModifiers};
use crossterm::terminal::{self, ClearType};
use crossterm::{cursor, execute};
use parking_lot::Mutex;

use crate::process::{self, Cleanup};
use crate::report::{Console, Line};

/// Stopping takes effect a moment after it is asked for.
const TIME_TO_STOP: Duration = Duration::from_millis(100);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Key {
    RunAgain,
    ToggleDebug,
    Copy,
    Submit,
    Quit,
}

/// The terminal is in raw mode until this is dropped, or a signal ends the harness.
pub struct Keys {
    pressed: Mutex<Receiver<Key>>,
    _on_signal: Cleanup,
}

impl Keys {
    /// None unless a person is at a terminal that can be cleared, with the harness in the foreground.
    pub fn take() -> Option<Self> {
        let is_terminal = io::stdin().is_terminal() && io::stdout().is_terminal() && io::stderr().is_terminal();
        let is_dumb = env::var_os("TERM").is_some_and(|name| name == "dumb");
        if !is_terminal || is_dumb || !process::is_in_foreground() {
            return None;
        }
        let (sender, pressed) = mpsc::channel();
        let keys = Self {
            pressed: Mutex::new(pressed),
            _on_signal: Cleanup::register(restore),
        };
        enter_raw_mode().ok()?;
        // Nobody waits for this thread, since a read from a terminal cannot be called off.
        thread::Builder::new().spawn(move || read_keys(&sender)).ok()?;
        Some(keys)
    }

    /// The next key that has been pressed, without waiting for one.
    pub fn pressed(&self) -> Option<Key> {
        self.pressed.lock().try_recv().ok()
    }

    /// What has scrolled off the screen stays.
    pub fn clear_screen() -> Result<()> {
        execute!(io::stdout(), cursor::MoveTo(0, 0), terminal::Clear(ClearType::All)).context("cannot clear the screen")
    }

    pub fn list_keys(is_debugging: bool) -> Result<()> {
        let debug = if is_debugging { "debug off" } else { "debug on" };
        let keys = [
            ("r", "run again"),
            ("d", debug),
            ("c", "copy"),
            ("s", "submit"),
            ("q", "quit"),
        ];
        let keys = keys.map(|(key, action)| Line::from(key.bold()) + " " + action.dimmed());
        Console::Stderr.print(Line::from("watching".dimmed()) + "  " + Line::join(keys, "  "))
    }
}

impl Drop for Keys {
    fn drop(&mut self) {
        restore();
    }
}

fn enter_raw_mode() -> Result<()> {
    // Not after a signal, whose cleanup may have restored the terminal already.
    process::uninterrupted(|| Ok(terminal::enable_raw_mode()?))
}

fn restore() {
    let _ = terminal::disable_raw_mode();
}

fn read_keys(sender: &Sender<Key>) {
    while let Ok(event) = event::read() {
        if let Event::Key(event) = event
            && event.is_press()
            && let Some(key) = react_to(event)
        {
            let _ = sender.send(key);
        }
    }
    let _ = sender.send(Key::Quit);
}

/// In raw mode Ctrl-C and Ctrl-Z are only keys, so their usual work is done here.
fn react_to(event: KeyEvent) -> Option<Key> {
    let has_control = event.modifiers.contains(KeyModifiers::CONTROL);
    match event.code {
        KeyCode::Char('c') if has_control => {
            process::press_ctrl_c();
            None
        }
        KeyCode::Char('z') if has_control => {
            restore();
            process::suspend();
            thread::sleep(TIME_TO_STOP);
            let _ = enter_raw_mode();
            Some(Key::RunAgain)
        }
        KeyCode::Char('d') if has_control => Some(Key::Quit),
        _ if has_control => None,
        KeyCode::Char('r' | 'R') | KeyCode::Enter => Some(Key::RunAgain),
        KeyCode::Char('d' | 'D') => Some(Key::ToggleDebug),
        KeyCode::Char('c' | 'C') => Some(Key::Copy),
        KeyCode::Char('s' | 'S') => Some(Key::Submit),
        KeyCode::Char('q' | 'Q') => Some(Key::Quit),
        _ => None,
    }
}
