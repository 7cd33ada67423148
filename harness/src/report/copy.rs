//! What `copy` hands over, and what it says about it.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::env;
use std::fs::File;
use std::io::{
    IsTerminal, {self},
};
use std::path::Path;

use anyhow::{Context, Result};
use base64::prelude::{BASE64_STANDARD, Engine};
use colored::Colorize;

use super::Console;
use super::console::{print_bytes, send};
use crate::base::text;
use crate::source::Part;

/// How many files are named when a source is too large.
const LARGEST_PARTS: usize = 6;
/// GNU screen passes on no longer piece; its older versions stop at 256 bytes.
const SCREEN_PIECE: usize = 200;

#[derive(Clone, Copy)]
pub enum Delivery {
    Stdout,
    Clipboard,
    Terminal,
}

/// What to pick in a judge's list of languages.
pub struct Menu<'a> {
    pub judge: &'a str,
    pub entry: &'a str,
}

/// Byte for byte, except that a terminal is shown its commands rather than given them.
pub fn print_source(code: &[u8]) -> Result<()> {
    if io::stdout().is_terminal() {
        Console::Stdout.print(text::log_lines(code).join("\n"))
    } else {
        print_bytes(code)
    }
}

/// Whether the user is looking at a terminal that may have a clipboard.
pub fn has_capable_terminal() -> bool {
    let kind = env::var("TERM").unwrap_or_default();
    io::stderr().is_terminal() && kind != "dumb" && kind != "linux"
}

/// Asks the terminal to fill the clipboard of the machine that it runs on (OSC 52).
pub fn send_to_terminal(text: &str) -> Result<()> {
    let request = format!("\x1b]52;c;{}\x07", BASE64_STANDARD.encode(text));
    let request = through_multiplexer(request.into());
    if io::stderr().is_terminal() {
        return send(io::stderr(), &request);
    }
    let terminal = File::options()
        .write(true)
        .open("/dev/tty")
        .context("this SSH session has no terminal")?;
    send(terminal, &request)
}

/// tmux understands the request. GNU screen does not, but passes on what is wrapped for it.
fn through_multiplexer(request: Vec<u8>) -> Vec<u8> {
    let kind = env::var("TERM").unwrap_or_default();
    let is_set = |name| env::var_os(name).is_some_and(|value| !value.is_empty());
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

pub fn delivered(solution: &Path, size: usize, delivery: Delivery, menu: Option<Menu>) -> Result<()> {
    let what = format!("{} ({})", text::path(solution), text::count(size, "byte"));
    let mut line = match delivery {
        Delivery::Stdout => format!("{} {what}", "Printed".green().bold()),
        Delivery::Clipboard => format!("{} {what} to the clipboard", "Copied".green().bold()),
        Delivery::Terminal => format!(
            "{} {what} to your terminal's clipboard (OSC 52)",
            "Sent".yellow().bold()
        ),
    };
    if let Some(Menu { judge, entry }) = menu {
        line += &format!("; on {judge}, pick {}", text::escape(entry).bold());
    }
    match delivery {
        Delivery::Stdout => Console::Stderr.print(line),
        Delivery::Clipboard => Console::Stdout.print(line),
        Delivery::Terminal => Console::Stdout.print(format!(
            "{line}\nThe terminal cannot confirm it; if nothing pastes, use --stdout."
        )),
    }
}

/// Lines to go under a message: the libraries and the largest files. Nothing for a source of one file.
pub fn what_takes_the_room(parts: &[Part]) -> String {
    if parts.len() < 2 {
        return String::new();
    }
    let mut libraries = BTreeMap::new();
    let mut files = BTreeMap::new();
    for part in parts {
        if let Some(name) = &part.library {
            *libraries.entry(format!("library {}", text::escape(name))).or_default() += part.size;
        }
        *files.entry(text::path(&part.path)).or_default() += part.size;
    }
    format!("\n{}", [largest(libraries), largest(files)].concat().join("\n"))
}

fn largest(sizes: BTreeMap<String, usize>) -> Vec<String> {
    let mut sizes: Vec<(String, usize)> = sizes.into_iter().collect();
    sizes.sort_by_key(|(_, size)| Reverse(*size));
    if sizes.len() > LARGEST_PARTS + 1 {
        let others = sizes.split_off(LARGEST_PARTS);
        let total = others.iter().map(|(_, size)| size).sum();
        sizes.push((format!("{} more", others.len()), total));
    }
    sizes.iter().map(|(name, size)| format!("{size:>9}  {name}")).collect()
}
