//! What some source has to give: cases and limits, and never a command.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use page::Page;

use super::companion::Post;
use super::page;
use super::{archive, companion, folder};
use crate::base::files::cannot;
use crate::base::{Decoding, Size, Time, decode, files, text};
use crate::problem::{Case, CaseFile, Cases};
use crate::process::Scratch;
use crate::settings::FileName;

const LONGEST_TITLE: usize = 100;

#[derive(Default)]
pub struct Offer {
    pub cases: Vec<Case>,
    pub time_limit: Option<Time>,
    pub memory_limit: Option<Size>,
    pub input_file: Option<FileName>,
    pub output_file: Option<FileName>,
    pub is_interactive: bool,
    /// Only a post says which problem it is for.
    pub identity: Option<Identity>,
    /// Its cases were picked out of prose, so the user should see them.
    pub is_from_page: bool,
    pub warnings: Vec<String>,
    /// Holds the cases' files, if they had to be written or unpacked.
    pub files: Option<Scratch>,
}

pub struct Identity {
    pub name: String,
    pub url: Option<String>,
    pub is_part_of_contest: bool,
}

impl Identity {
    /// The name as one short line.
    pub fn title(&self) -> String {
        text::clip(&text::escape(self.name.trim()), LONGEST_TITLE)
    }
}

impl Offer {
    pub fn of(cases: Cases) -> Self {
        Self {
            cases: cases.list,
            ..Self::default()
        }
    }

    /// From a folder, a zip, or a file of text.
    pub fn read(path: &Path, decoding: Decoding) -> Result<Self> {
        if path.is_dir() {
            return folder::read(path, decoding);
        }
        files::require_regular(path)?;
        if archive::is_zip(path)? {
            return folder::read_zip(path, decoding);
        }
        let file = File::open(path).with_context(cannot("read", path))?;
        Self::from_text(file, &text::path(path))
    }

    /// From a post that was saved as JSON, or from a problem's page as text or HTML. Messages call it `source`.
    pub fn from_text(content: impl Read, source: &str) -> Result<Self> {
        let largest = companion::LARGEST;
        let mut bytes = Vec::new();
        let cannot_read = || format!("cannot read {source}");
        content
            .take(largest.0 + 1)
            .read_to_end(&mut bytes)
            .with_context(cannot_read)?;
        ensure!(
            bytes.len() as u64 <= largest.0,
            "{source} is over the limit of {largest}"
        );
        let text = decode::text(&bytes)
            .replace("\r\n", "\n")
            .replace('\r', "\n")
            .into_bytes();

        let neither = format!("{source} is neither a problem's page nor Competitive Companion's JSON");
        if text.trim_ascii_start().starts_with(b"{") {
            let post = Post::parse(&text).context(neither)?;
            post.check_limits().with_context(|| format!("cannot import {source}"))?;
            return post.offer();
        }
        let text = decode::text(&bytes);
        let failure = if page::looks_like_page(&text) {
            format!("nothing was imported from {source}")
        } else {
            neither
        };
        Self::from_page(page::parse(&text).context(failure)?)
    }

    pub fn from_page(page: Page) -> Result<Self> {
        let mut offer = Self {
            time_limit: page.time_limit,
            memory_limit: page.memory_limit,
            is_interactive: page.is_interactive,
            is_from_page: true,
            ..Self::default()
        };
        offer.input_file = page.input_file.and_then(|name| offer.file_name("input-file", &name));
        offer.output_file = page.output_file.and_then(|name| offer.file_name("output-file", &name));
        for sample in &page.samples {
            offer.add_sample(&sample.input, Some(&sample.answer))?;
        }
        Ok(offer)
    }

    /// Adds the next of `sample-1`, `sample-2` and so on.
    pub fn add_sample(&mut self, input: &str, answer: Option<&str>) -> Result<()> {
        let name = format!("sample-{}", self.cases.len() + 1);
        let input = self.write(&format!("{name}.in"), input)?;
        let answer = match answer {
            Some(answer) => Some(self.write(&format!("{name}.out"), answer)?),
            None => None,
        };
        self.cases.push(Case::new(name, input, answer));
        Ok(())
    }

    fn write(&mut self, name: &str, content: &str) -> Result<CaseFile> {
        let folder = match &self.files {
            Some(folder) => folder,
            None => self.files.insert(Scratch::new()?),
        };
        let path = folder.join(name);
        files::write(&path, content.as_bytes())?;
        Ok(CaseFile::new(path, Decoding::Text))
    }

    /// None, with a warning, for a name that could lead out of a program's folder.
    pub fn file_name(&mut self, key: &str, name: &str) -> Option<FileName> {
        let parsed = name.parse();
        if let Err(cause) = &parsed {
            self.warn(format!("its {key} {} is refused: {cause}", text::quoted(name)));
        }
        parsed.ok()
    }

    pub fn warn(&mut self, warning: impl Into<String>) {
        self.warnings.push(warning.into());
    }

    /// Fails if a file cannot be decoded, before anything is made for it.
    pub fn check_files(&self) -> Result<()> {
        for file in self.cases.iter().flat_map(Case::files) {
            file.open()?;
        }
        Ok(())
    }
}
