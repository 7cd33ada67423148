//! The two output streams, each with colour only where it is wanted.

use std::fmt::{self, Display};
use std::io::{self, Write};

use anyhow::{Context, Result};
use clap::ColorChoice;
use terminal_size::{Height, Width, terminal_size_of};

use super::progress;

pub const WIDTH_OF_A_FILE: usize = 120;
const LEAST_WIDTH: usize = 40;

/// Whoever read the output has gone, as `head` does.
#[derive(Debug)]
pub struct Closed;

impl Display for Closed {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("the output was closed")
    }
}

impl std::error::Error for Closed {}

/// Text is always coloured, and a stream that wants none strips it.
pub fn set_colour(choice: ColorChoice) {
    colored::control::set_override(true);
    let choice = match choice {
        ColorChoice::Auto => anstream::ColorChoice::Auto,
        ColorChoice::Always => anstream::ColorChoice::Always,
        ColorChoice::Never => anstream::ColorChoice::Never,
    };
    choice.write_global();
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Console {
    Stdout,
    Stderr,
    /// For a report that nobody has asked for.
    Nowhere,
}

impl Console {
    /// Prints whole lines, above any progress bar.
    pub fn print(self, lines: impl Display) -> Result<()> {
        let mut text = format!("{lines}\n");
        if is_raw() {
            // The terminal then leaves it to us to go back to the left edge.
            text = text.replace('\n', "\r\n");
        }
        progress::aside(|| match self {
            Self::Stdout => send(anstream::stdout(), text.as_bytes()),
            Self::Stderr => send(anstream::stderr(), text.as_bytes()),
            Self::Nowhere => Ok(()),
        })
    }

    /// Prints nothing if there are no lines.
    pub fn print_lines(self, lines: &[String]) -> Result<()> {
        if lines.is_empty() {
            return Ok(());
        }
        self.print(lines.join("\n"))
    }

    /// How long a line of details may be.
    pub fn width(self) -> usize {
        match self.size() {
            Some((Width(width), _)) => usize::from(width).max(LEAST_WIDTH),
            None => WIDTH_OF_A_FILE,
        }
    }

    /// How many rows are on the screen at once.
    pub fn height(self) -> usize {
        match self.size() {
            Some((_, Height(height))) => height.into(),
            None => usize::MAX,
        }
    }

    pub fn is_screen(self) -> bool {
        self.size().is_some()
    }

    fn size(self) -> Option<(Width, Height)> {
        match self {
            Self::Stdout => terminal_size_of(io::stdout()),
            Self::Stderr => terminal_size_of(io::stderr()),
            Self::Nowhere => None,
        }
    }
}

/// Whether `--watch` has the terminal.
pub fn is_raw() -> bool {
    crossterm::terminal::is_raw_mode_enabled().unwrap_or(false)
}

/// Puts bytes on stdout exactly as they are.
pub fn print_bytes(bytes: &[u8]) -> Result<()> {
    send(io::stdout(), bytes)
}

pub fn send(mut stream: impl Write, bytes: &[u8]) -> Result<()> {
    match stream.write_all(bytes).and_then(|()| stream.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Err(Closed.into()),
        written => written.context("cannot write the output"),
    }
}
