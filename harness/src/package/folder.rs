//! A package's folder. It is a stranger's, so no path may lead out of it.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use crate::base::files::cannot;
use crate::base::{Size, decode, files, text};
use crate::cases::layout::slashed;

pub const LARGEST_METADATA: Size = Size::mib(4);

pub struct Folder {
    pub root: PathBuf,
    /// With its links resolved.
    real: PathBuf,
}

impl Folder {
    pub fn new(root: &Path) -> Result<Self> {
        let real = fs::canonicalize(files::openable(root)).with_context(cannot("read", root))?;
        Ok(Self {
            root: root.into(),
            real,
        })
    }

    /// The file that metadata names, which need not exist.
    pub fn resolve(&self, written: &str) -> Result<PathBuf> {
        let refusal = || format!("the path `{}` leaves the package", text::escape(written));
        // A colon is that of a drive.
        ensure!(!written.starts_with(['/', '\\']) && !written.contains(':'), refusal());
        let mut parts = Vec::new();
        for part in written.split(['/', '\\']) {
            match part {
                "" | "." => {}
                ".." => ensure!(parts.pop().is_some(), refusal()),
                _ => parts.push(part),
            }
        }
        ensure!(!parts.is_empty(), "the path `{}` names no file", text::escape(written));
        let mut path = self.root.clone();
        path.extend(parts);
        self.confine(&path)?;
        Ok(path)
    }

    /// Refuses a path that a link leads out of the package.
    pub fn confine(&self, path: &Path) -> Result<()> {
        match fs::canonicalize(path) {
            Ok(real) if !real.starts_with(&self.real) => {
                bail!(
                    "{} leaves the package: it is a link to {}",
                    text::path(path),
                    text::path(real)
                )
            }
            _ => Ok(()),
        }
    }

    /// A file of metadata, however it was saved. A title in a legacy encoding does no harm.
    pub fn read(&self, path: &Path) -> Result<String> {
        self.confine(path)?;
        let bytes = decode::whole(&files::read(path, LARGEST_METADATA)?).with_context(cannot("read", path))?;
        Ok(String::from_utf8_lossy(&bytes).into())
    }

    /// The path from the root, as a test's name has it.
    pub fn name_of(&self, path: &Path) -> String {
        name_from(&self.root, path)
    }
}

pub fn name_from(root: &Path, path: &Path) -> String {
    slashed(path.strip_prefix(root).unwrap_or(path))
}

/// The start of a message about one line of a file.
pub fn place(file: &Path, line: usize) -> String {
    format!("{}: line {line}", text::path(file))
}

/// Reads a number with the unit that its format implies, within the bounds of a setting.
pub fn quantity<T: std::str::FromStr<Err = String>>(number: &str, unit: &str) -> Result<T> {
    let number = number.trim();
    ensure!(
        number.parse::<f64>().is_ok(),
        "expected a number, not `{}`",
        quote(number)
    );
    format!("{number} {unit}").parse().map_err(anyhow::Error::msg)
}

pub fn points(number: &str) -> Result<f64> {
    match number.trim().parse() {
        Ok(points @ 0.0..=1e15) => Ok(points),
        _ => bail!("expected points from 0 to 1e15, not `{}`", quote(number)),
    }
}

/// A word from metadata, safe and short enough for a message.
pub fn quote(word: &str) -> String {
    text::clip(&text::escape(word), 60)
}
