//! What `exec` says around the program's own output. All but that output goes to stderr.

use std::io::Read;
use std::path::Path;

use anyhow::Result;
use colored::Colorize;

use super::{Console, build_log, console, summary};
use crate::base::files;
use crate::build::Build;
use crate::process::Exit;

pub fn built(solution: &Path, build: &Build) -> Result<()> {
    let mut lines = build_log::news(build, Console::Stderr);
    if let Build::Rejected { .. } = build {
        lines.push(summary::did_not_build(solution));
    }
    Console::Stderr.print_lines(&lines)
}

pub fn crashed(exit: &Exit, suggests_debug: bool) {
    let mut line = exit.to_string().red().bold().to_string();
    if suggests_debug {
        line += "; add --debug to find the line at fault";
    }
    let _ = Console::Stderr.print(line);
}

/// Prints what the program wrote to a file, as if it had printed that.
pub fn print_output(mut output: impl Read) -> Result<()> {
    let mut buffer = vec![0; files::CHUNK];
    loop {
        match output.read(&mut buffer)? {
            0 => return Ok(()),
            length => console::print_bytes(&buffer[..length])?,
        }
    }
}
