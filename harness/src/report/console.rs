//! Writes to stdout and stderr, with colour only where it is wanted.

use std::fmt::{self, Display};
use std::io::{self, IsTerminal, Write};
use std::sync::OnceLock;

use anyhow::{Context, Result};
use clap::ColorChoice;

use super::{Line, progress};
use crate::process;

/// The width of output that does not go to a terminal.
pub const DEFAULT_WIDTH: usize = 120;
const MIN_WIDTH: usize = 40;

static COLOUR_CHOICE: OnceLock<ColorChoice> = OnceLock::new();

/// The error when the reader of the output has gone away, as `head` does.
#[derive(Debug)]
pub struct Closed;

impl Display for Closed {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("the output was closed")
    }
}

impl std::error::Error for Closed {}

/// Records the `--color` flag. Call it once, before anything is printed.
pub fn set_colour(choice: ColorChoice) {
    // By itself, `colored` would decide for both streams by looking at stdout.
    colored::control::set_override(true);
    let _ = COLOUR_CHOICE.set(choice);
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Console {
    Stdout,
    Stderr,
    /// Discards the report for people when `--format` asks for another one.
    Nowhere,
}

impl Console {
    pub fn print(self, line: impl Into<Line>) -> Result<()> {
        self.print_lines([line])
    }

    /// Prints the lines in one write, above any progress bar.
    pub fn print_lines(self, lines: impl IntoIterator<Item = impl Into<Line>>) -> Result<()> {
        let lines: Vec<Line> = lines.into_iter().map(Into::into).collect();
        if lines.is_empty() {
            return Ok(());
        }
        let uses_colour = self.uses_colour();
        // In raw mode, a line feed does not move the cursor back to the left edge.
        let line_end = if is_raw() { "\r\n" } else { "\n" };
        let mut text = String::new();
        for line in &lines {
            text += if uses_colour { line.styled() } else { line.plain() };
            text += line_end;
        }
        progress::suspend(|| match self {
            Self::Stdout => send(io::stdout(), text.as_bytes()),
            Self::Stderr => send(io::stderr(), text.as_bytes()),
            Self::Nowhere => Ok(()),
        })
    }

    pub fn is_terminal(self) -> bool {
        match self {
            Self::Stdout => io::stdout().is_terminal(),
            Self::Stderr => io::stderr().is_terminal(),
            Self::Nowhere => false,
        }
    }

    pub fn width(self) -> usize {
        if self.is_terminal()
            && let Ok((columns @ 1.., _)) = crossterm::terminal::size()
        {
            return usize::from(columns).max(MIN_WIDTH);
        }
        DEFAULT_WIDTH
    }

    fn uses_colour(self) -> bool {
        let variable = |name| std::env::var_os(name).unwrap_or_default();
        // This comes first because Windows needs the call under `--color always` too.
        let is_supported = self.is_terminal() && process::enable_colour();
        match COLOUR_CHOICE.get() {
            Some(ColorChoice::Always) => true,
            Some(ColorChoice::Never) => false,
            _ if !variable("NO_COLOR").is_empty() => false,
            _ if !variable("CLICOLOR_FORCE").is_empty() => true,
            _ => is_supported && variable("CLICOLOR") != "0",
        }
    }
}

/// Whether the terminal is in raw mode, as it is under `--watch`.
pub fn is_raw() -> bool {
    crossterm::terminal::is_raw_mode_enabled().unwrap_or(false)
}

/// Writes data to stdout without escaping it.
pub fn print_bytes(bytes: &[u8]) -> Result<()> {
    send(io::stdout(), bytes)
}

pub fn send(mut stream: impl Write, bytes: &[u8]) -> Result<()> {
    match stream.write_all(bytes).and_then(|()| stream.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Err(Closed.into()),
        written => written.context("cannot write the output"),
    }
}
