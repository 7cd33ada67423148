//! Hands the text over: on stdout, on the desktop's clipboard, or on that of the terminal.

use std::env;
use std::fs::File;
use std::io::{self, IsTerminal};

use anyhow::{Context, Result};
use base64::prelude::{BASE64_STANDARD, Engine};
use colored::Colorize;

use super::Console;
use crate::base::text;
use crate::commands::clipboard;
use crate::report;
use crate::report::{Line, console};

/// GNU screen passes on no longer piece; its older versions stop at 256 bytes.
const SCREEN_PIECE: usize = 200;

#[derive(Clone, Copy)]
pub enum Delivery {
    Stdout,
    Clipboard,
    Terminal,
}

/// Byte for byte, except that a terminal is shown its commands rather than given them.
pub fn print(code: &[u8]) -> Result<Delivery> {
    if io::stdout().is_terminal() {
        Console::Stdout.print_lines(text::log_lines(code))?;
    } else {
        console::print_bytes(code)?;
    }
    Ok(Delivery::Stdout)
}

pub fn to_clipboard(code: &[u8]) -> Result<Delivery> {
    // A BOM marks a file's encoding, and is no part of its text.
    let text = str::from_utf8(text::without_bom(code))?;
    // Over SSH the user sits at another machine, whose clipboard only their terminal can reach.
    if !["SSH_CONNECTION", "SSH_CLIENT", "SSH_TTY"].into_iter().any(is_set) {
        match clipboard::copy(text) {
            Ok(()) => return Ok(Delivery::Clipboard),
            Err(error) if !has_capable_terminal() => return Err(error),
            Err(_) => {}
        }
    }
    send_to_terminal(text)?;
    Ok(Delivery::Terminal)
}

impl Delivery {
    /// `what` was delivered, and `advice` ends the line.
    pub fn announce(self, what: &str, advice: Line) -> Result<()> {
        match self {
            Self::Stdout => Console::Stderr.print(Line::from("Printed".green().bold()) + " " + what + advice),
            Self::Clipboard => report::done("Copied", Line::from(what) + " to the clipboard" + advice),
            Self::Terminal => Console::Stdout.print_lines([
                Line::from("Sent".yellow().bold()) + " " + what + " to your terminal's clipboard (OSC 52)" + advice,
                "The terminal cannot confirm it; if nothing pastes, use --stdout.".into(),
            ]),
        }
    }
}

/// Whether the user is looking at a terminal that may have a clipboard.
fn has_capable_terminal() -> bool {
    let kind = env::var("TERM").unwrap_or_default();
    io::stderr().is_terminal() && kind != "dumb" && kind != "linux"
}

/// Asks the terminal to fill the clipboard of the machine that it runs on (OSC 52).
fn send_to_terminal(text: &str) -> Result<()> {
    let request = format!("\x1b]52;c;{}\x07", BASE64_STANDARD.encode(text));
    let request = through_multiplexer(request.into());
    if io::stderr().is_terminal() {
        return console::send(io::stderr(), &request);
    }
    let terminal = File::options()
        .write(true)
        .open("/dev/tty")
        .context("this SSH session has no terminal")?;
    console::send(terminal, &request)
}

/// tmux understands the request. GNU screen does not, but passes on what is wrapped for it.
fn through_multiplexer(request: Vec<u8>) -> Vec<u8> {
    let kind = env::var("TERM").unwrap_or_default();
    let mut wrapped = Vec::new();
    for piece in request.chunks(SCREEN_PIECE) {
        wrapped.extend([b"\x1bP", piece, b"\x1b\\"].concat());
    }
    if kind.starts_with("screen.") || (is_set("STY") && !is_set("TMUX")) {
        wrapped
    } else if kind.starts_with("screen") && !is_set("TMUX") {
        // Over SSH only TERM is left, and both of them may call themselves `screen`.
        [request, wrapped].concat()
    } else {
        request
    }
}

fn is_set(variable: &str) -> bool {
    env::var_os(variable).is_some_and(|value| !value.is_empty())
}
