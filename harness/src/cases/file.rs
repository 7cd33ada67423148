//! One file of a case, which knows how it is read.

use std::fs::File;
use std::io::{
    BufReader, Read, Seek, {self},
};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::base::files::cannot;
use crate::base::{Size, decode, files, text};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decoding {
    /// As a judge would have stored it: no BOM, UTF-16 as UTF-8, every line end as LF.
    Text,
    Raw,
}

impl Decoding {
    pub fn file(self, path: impl Into<PathBuf>) -> CaseFile {
        CaseFile {
            path: path.into(),
            decoding: self,
        }
    }

    pub fn apply<'a>(self, source: impl Read + 'a) -> io::Result<Box<dyn Read + 'a>> {
        match self {
            Self::Text => Ok(Box::new(decode::stream(source)?)),
            Self::Raw => Ok(Box::new(source)),
        }
    }
}

#[derive(Clone, Debug)]
pub struct CaseFile {
    pub path: PathBuf,
    pub decoding: Decoding,
}

impl CaseFile {
    pub fn open(&self) -> Result<Content<'_>> {
        let decoded = File::open(&self.path).and_then(|file| self.decoding.apply(file));
        Ok(Content {
            decoded: decoded.with_context(cannot("read", &self.path))?,
            path: &self.path,
        })
    }

    /// The decoded content as a file, which a program may seek in or map, as on a judge. It is a copy, since a
    /// program can open its stdin anew, and write to it.
    pub fn copy(&self) -> Result<File> {
        let failure = || format!("cannot copy {} into the temporary folder", text::path(&self.path));
        let mut content = BufReader::with_capacity(files::CHUNK, self.open()?);
        let mut file = tempfile::tempfile().with_context(failure)?;
        io::copy(&mut content, &mut file).with_context(failure)?;
        file.rewind()?;
        Ok(file)
    }

    /// Tells contents apart, however they were saved.
    pub fn digest(&self) -> Result<u128> {
        Ok(files::digest(self.open()?)?)
    }

    /// As it is stored.
    pub fn size(&self) -> Size {
        files::size(&self.path)
    }
}

/// A decoded file, whose read errors name it.
pub struct Content<'a> {
    decoded: Box<dyn Read + 'a>,
    path: &'a Path,
}

impl Read for Content<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let name = |error| io::Error::other(format!("cannot read {}: {error}", text::path(self.path)));
        self.decoded.read(buffer).map_err(name)
    }
}
