//! The desktop's clipboard. It is reached through the system where that works, or else through a command.

use std::io::{Read, Seek};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, thread};

use anyhow::{Context, Result, anyhow, bail, ensure};
use arboard::Clipboard;

use crate::base::{Size, files};
use crate::process;

const TIMEOUT: Duration = Duration::from_secs(5);
const POLL: Duration = Duration::from_millis(10);
const MAX_SIZE: Size = Size::mib(64);
const UNREACHABLE: &str = "no desktop clipboard can be reached";

/// A pair of commands for a clipboard that the system's own calls do not reach.
struct Tool {
    copy: &'static [&'static str],
    paste: &'static [&'static str],
    /// `clip.exe` reads anything else in the console's code page.
    takes_utf16: bool,
}

/// The tools of Wayland without X11, WSL and Termux.
const TOOLS: [Tool; 3] = [
    Tool {
        copy: &["wl-copy", "--type", "text/plain;charset=utf-8"],
        paste: &["wl-paste", "--no-newline"],
        takes_utf16: false,
    },
    Tool {
        copy: &["clip.exe"],
        paste: &[
            "powershell.exe",
            "-NoProfile",
            "-Command",
            "[Console]::OutputEncoding = [Text.Encoding]::UTF8; [Console]::Write((Get-Clipboard -Raw))",
        ],
        takes_utf16: true,
    },
    Tool {
        copy: &["termux-clipboard-set"],
        paste: &["termux-clipboard-get"],
        takes_utf16: false,
    },
];

pub fn copy(text: &str) -> Result<()> {
    let mut failure = match Clipboard::new() {
        Ok(clipboard) => match copy_directly(clipboard, text) {
            Ok(()) => return Ok(()),
            Err(error) => error,
        },
        Err(_) => anyhow!(UNREACHABLE),
    };
    for tool in TOOLS.iter().filter(|tool| is_installed(tool.copy)) {
        match call(tool.copy, &tool.encode(text)) {
            Ok(_) => return Ok(()),
            Err(error) => failure = error,
        }
    }
    Err(failure)
}

/// Returns false outside tmux, and in one before version 3.2.
pub fn copy_through_tmux(text: &str) -> bool {
    env::var_os("TMUX").is_some() && call(&["tmux", "load-buffer", "-w", "-"], text.as_bytes()).is_ok()
}

/// The text on the clipboard.
pub fn read() -> Result<String> {
    let mut failure = match Clipboard::new().map(|mut clipboard| clipboard.get_text()) {
        Ok(Ok(text)) => return Ok(text),
        Ok(Err(_)) => anyhow!("the clipboard holds no text"),
        Err(_) => anyhow!(UNREACHABLE),
    };
    for tool in TOOLS.iter().filter(|tool| is_installed(tool.paste)) {
        match call(tool.paste, &[]) {
            Ok(bytes) => return String::from_utf8(bytes).context("the clipboard holds no text"),
            Err(error) => failure = error,
        }
    }
    Err(failure)
}

/// The HTML that a browser puts on the clipboard beside the text.
pub fn read_html() -> Option<String> {
    Clipboard::new().ok()?.get().html().ok()
}

/// Succeeds only once the text has been read back.
fn copy_directly(mut clipboard: Clipboard, text: &str) -> Result<()> {
    process::set_clipboard(&mut clipboard, text)?;
    let started = Instant::now();
    while !clipboard.get_text().is_ok_and(|held| held == text) {
        ensure!(started.elapsed() < TIMEOUT, "the clipboard did not keep the text");
        thread::sleep(POLL);
    }
    Ok(())
}

impl Tool {
    fn encode(&self, text: &str) -> Vec<u8> {
        if self.takes_utf16 && !text.is_ascii() {
            text.encode_utf16().flat_map(u16::to_le_bytes).collect()
        } else {
            text.into()
        }
    }
}

fn is_installed(command: &[&str]) -> bool {
    which::which(command[0]).is_ok()
}

/// Returns what the command printed. Its streams are files, since `wl-copy` leaves a child that would hold a pipe open.
fn call(command: &[&str], input: &[u8]) -> Result<Vec<u8>> {
    let name = command[0];
    let stdin = files::temporary_copy(input)?;
    let mut stdout = tempfile::tempfile()?;
    let mut child = Command::new(name)
        .args(&command[1..])
        .stdin(stdin)
        .stdout(stdout.try_clone()?)
        .stderr(Stdio::null())
        .spawn()
        .with_context(|| format!("cannot run `{name}`"))?;

    let started = Instant::now();
    let status = loop {
        if let Some(status) = child.try_wait()? {
            break status;
        }
        if started.elapsed() > TIMEOUT {
            child.kill()?;
            child.wait()?;
            bail!("`{name}` did not answer");
        }
        thread::sleep(POLL);
    };
    ensure!(status.success(), "`{name}` failed with {status}");
    ensure!(
        stdout.metadata()?.len() <= MAX_SIZE.0,
        "the clipboard holds over {MAX_SIZE}"
    );
    let mut output = Vec::new();
    stdout.rewind()?;
    stdout.read_to_end(&mut output)?;
    Ok(output)
}
