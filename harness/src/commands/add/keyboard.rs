//! Text that is typed or pasted, and so exists nowhere else.

use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use colored::Colorize;
use parking_lot::Mutex;

use crate::base::lookalike::LOOKALIKES;
use crate::base::{Decoding, lookalike, text};
use crate::process::{self, Cleanup};
use crate::report::{self, Console};

/// Remembers all that it was given, an input and then an answer, so that neither an error nor Ctrl-C loses it.
pub struct Keyboard {
    typed: Arc<Mutex<Vec<Vec<u8>>>>,
    _on_interrupt: Cleanup,
}

impl Keyboard {
    pub fn new() -> Self {
        let typed = Arc::new(Mutex::new(Vec::new()));
        let shared = Arc::clone(&typed);
        Self {
            typed,
            _on_interrupt: Cleanup::register(move || keep_and_tell(&shared)),
        }
    }

    pub fn ask(&self, request: &str) -> Result<Vec<u8>> {
        report::prompt(request)?;
        let mut text = Vec::new();
        let read = process::while_idle(|| io::stdin().read_to_end(&mut text));
        if !text.trim_ascii().is_empty() {
            self.typed.lock().push(text.clone());
        }
        read.context("cannot read the terminal")?;
        Ok(text)
    }

    /// Keeps what was typed, and adds to `error` where.
    pub fn rescue(&self, error: anyhow::Error) -> anyhow::Error {
        // After an interrupt no error is shown.
        if process::is_interrupted() {
            keep_and_tell(&self.typed);
        }
        match keep_all(&mut self.typed.lock()) {
            Some(whereabouts) => anyhow!("{error:#}\n{whereabouts}"),
            None => error,
        }
    }
}

fn keep_and_tell(typed: &Mutex<Vec<Vec<u8>>>) {
    // The lock is held to the end, so that another thread cannot end the harness before this is said.
    let mut typed = typed.lock();
    if let Some(whereabouts) = keep_all(&mut typed) {
        report::status(&whereabouts);
    }
}

/// Moves the texts into the temporary folder, and gives a sentence that says where.
fn keep_all(typed: &mut Vec<Vec<u8>>) -> Option<String> {
    let copies = typed.drain(..).filter_map(|text| keep(&text).ok());
    let names: Vec<String> = copies.map(text::path).collect();
    (!names.is_empty()).then(|| format!("what you typed is kept in {}", names.join(" and ")))
}

fn keep(text: &[u8]) -> Result<PathBuf> {
    let mut file = tempfile::Builder::new().prefix("typed-").suffix(".txt").tempfile()?;
    file.write_all(text)?;
    let (_, path) = file.keep()?;
    Ok(path)
}

/// Whether a line is as long as a terminal lets it be, and so has probably lost its end.
pub fn is_cut(text: &[u8]) -> bool {
    let mut lines = text.split(|&byte| byte == b'\n');
    lines.any(|line| line.len() >= process::LONGEST_TYPED_LINE)
}

/// Makes a paste what a judge's file would hold, and says what that took.
pub fn mend(mut pasted: Vec<u8>, decoding: Decoding) -> Result<Vec<u8>> {
    let mut changes = Vec::new();
    if decoding == Decoding::Text
        && let Ok(typed) = str::from_utf8(&pasted)
    {
        for lookalike in &LOOKALIKES {
            let count = typed.matches(|character| lookalike.matches(character)).count();
            if count > 0 {
                changes.push(text::count(count, lookalike.name));
            }
        }
        pasted = lookalike::replace_all(typed).into();
    }
    if !pasted.ends_with(b"\n") {
        pasted.push(b'\n');
        changes.push("the missing last newline".into());
    }
    if !changes.is_empty() {
        Console::Stdout.print(report::Line::from("Mended:".yellow().bold()) + " " + changes.join(", "))?;
    }
    Ok(pasted)
}
