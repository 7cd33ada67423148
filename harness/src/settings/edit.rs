//! Changes a user's settings file, and keeps every byte that the change does not concern.
//!
//! `toml_edit` finds and writes the values. It would print the whole file with line ends of its own, and cannot hold a
//! comment in a legacy encoding, so each change is spliced into the bytes that were read.

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use toml_edit::{Document, Value};

use super::file::LARGEST;
use super::problem::NAME;
use crate::base::files::cannot;
use crate::base::{files, text};
use crate::process::{
    Scratch, {self},
};

/// One line of the file.
pub fn entry(key: &str, value: &str) -> String {
    format!("{key} = {}\n", quoted(value))
}

/// As a string of one line.
fn quoted(value: &str) -> String {
    let quoted = Value::from(value).to_string();
    if quoted.contains('\n') {
        // JSON's escapes are TOML's too, but TOML has no bare DEL.
        return serde_json::Value::from(value).to_string().replace('\x7F', r"\u007F");
    }
    quoted
}

/// A settings file, or the lack of one. Nothing changes on disk until it is saved.
pub struct Editor {
    path: PathBuf,
    encoding: Encoding,
    /// Without a BOM, and UTF-8 in place of UTF-16.
    content: Vec<u8>,
    /// Where the next new line goes: at the top, where no table can claim it.
    end_of_new_lines: usize,
    is_changed: bool,
}

impl Editor {
    pub fn open(path: &Path) -> Result<Self> {
        let mut bytes = Vec::new();
        if path.exists() {
            bytes = files::read(path, LARGEST)?;
        }
        let encoding = Encoding::of(&bytes);
        Ok(Self {
            path: path.into(),
            encoding,
            content: encoding.decode(&bytes).with_context(cannot("read", path))?,
            end_of_new_lines: 0,
            is_changed: false,
        })
    }

    /// Gives a key of the top level this value.
    pub fn set(&mut self, key: &str, value: &str) -> Result<()> {
        if let Some(old) = self.find_value(key)? {
            self.splice(old, &quoted(value));
        } else {
            let line = entry(key, value).replace('\n', self.line_end());
            self.splice(self.end_of_new_lines..self.end_of_new_lines, &line);
        }
        Ok(())
    }

    /// What follows the value of `key` on its line.
    pub fn comment(&self, key: &str) -> Result<String> {
        let rest = self.rest_of_line(key)?.unwrap_or_default();
        Ok(String::from_utf8_lossy(&self.content[rest]).trim().into())
    }

    /// Ends the line of `key`, if there is one, with a comment.
    pub fn add_comment(&mut self, key: &str, comment: &str) -> Result<()> {
        if let Some(rest) = self.rest_of_line(key)? {
            self.splice(rest.end..rest.end, &format!(" # {}", text::escape(comment)));
        }
        Ok(())
    }

    pub fn save(self) -> Result<()> {
        if !self.is_changed {
            return Ok(());
        }
        let bytes = self.encoding.encode(&self.content);
        ensure!(
            bytes.len() as u64 <= LARGEST.0,
            "{} would be over the limit of {LARGEST}",
            text::path(&self.path)
        );
        // A link stays a link.
        let path = fs::canonicalize(&self.path).unwrap_or(self.path);
        let folder = files::folder_of(&path);
        fs::create_dir_all(folder).with_context(cannot("create", folder))?;
        let staging = Scratch::within(folder)?;
        let staged = staging.join(NAME);
        files::write(&staged, bytes.as_slice())?;
        if let Ok(old) = fs::metadata(&path) {
            fs::set_permissions(&staged, old.permissions()).with_context(cannot("write", &path))?;
        }
        process::uninterrupted(|| fs::rename(&staged, &path).with_context(cannot("write", &path)))
    }

    fn find_value(&self, key: &str) -> Result<Option<Range<usize>>> {
        let document = Document::parse(self.parsable()).with_context(cannot("change", &self.path))?;
        Ok(document.get(key).and_then(|value| value.span()))
    }

    fn rest_of_line(&self, key: &str) -> Result<Option<Range<usize>>> {
        let Some(value) = self.find_value(key)? else {
            return Ok(None);
        };
        let rest = &self.content[value.end..];
        let length = memchr::memchr2(b'\r', b'\n', rest).unwrap_or(rest.len());
        Ok(Some(value.end..value.end + length))
    }

    /// The content as a parser takes it, with every byte in its place.
    fn parsable(&self) -> String {
        let mut text = String::new();
        for chunk in self.content.utf8_chunks() {
            text += chunk.valid();
            text += &"?".repeat(chunk.invalid().len());
        }
        text.replace('\r', "\n")
    }

    fn line_end(&self) -> &'static str {
        let mut ends = ["\r\n", "\n", "\r"].into_iter();
        let found = ends.find(|end| memchr::memmem::find(&self.content, end.as_bytes()).is_some());
        found.unwrap_or("\n")
    }

    fn splice(&mut self, range: Range<usize>, text: &str) {
        if range.end <= self.end_of_new_lines {
            self.end_of_new_lines = self.end_of_new_lines - range.len() + text.len();
        }
        self.content.splice(range, text.bytes());
        self.is_changed = true;
    }
}

#[derive(Clone, Copy)]
enum Encoding {
    Bytes,
    MarkedUtf8,
    Utf16 {
        read: fn([u8; 2]) -> u16,
        write: fn(u16) -> [u8; 2],
    },
}

impl Encoding {
    fn of(bytes: &[u8]) -> Self {
        match bytes {
            [0xFF, 0xFE, ..] => Self::Utf16 {
                read: u16::from_le_bytes,
                write: u16::to_le_bytes,
            },
            [0xFE, 0xFF, ..] => Self::Utf16 {
                read: u16::from_be_bytes,
                write: u16::to_be_bytes,
            },
            _ if bytes.starts_with(text::BOM) => Self::MarkedUtf8,
            _ => Self::Bytes,
        }
    }

    fn decode(self, bytes: &[u8]) -> Result<Vec<u8>> {
        let Self::Utf16 { read, .. } = self else {
            return Ok(text::without_bom(bytes).into());
        };
        let (pairs, _) = bytes[2..].as_chunks();
        let units: Vec<u16> = pairs.iter().copied().map(read).collect();
        Ok(String::from_utf16(&units)?.into())
    }

    fn encode(self, content: &[u8]) -> Vec<u8> {
        match self {
            Self::Bytes => content.into(),
            Self::MarkedUtf8 => [text::BOM, content].concat(),
            Self::Utf16 { write, .. } => {
                let marked = format!("\u{feff}{}", String::from_utf8_lossy(content));
                marked.encode_utf16().flat_map(write).collect()
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn edited(bytes: &[u8]) -> Vec<u8> {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join(NAME);
        fs::write(&path, bytes).unwrap();
        let mut editor = Editor::open(&path).unwrap();
        editor.set("url", "u").unwrap();
        editor.add_comment("url", "why").unwrap();
        editor.set("judge", "poj").unwrap();
        editor.set("run", "r").unwrap();
        editor.save().unwrap();
        fs::read(&path).unwrap()
    }

    #[test]
    fn only_the_change_changes() {
        let before = "# 骑士\n'judge'  =  'uva'  # mine\n\n[languages.c]\nrun = 'x'";
        let after = "url = \"u\" # why\nrun = \"r\"\n# 骑士\n'judge'  =  \"poj\"  # mine\n\n[languages.c]\nrun = 'x'";
        let forms: [fn(&str) -> Vec<u8>; 5] = [
            |text| text.into(),
            |text| format!("\u{feff}{text}").into(),
            |text| encoding_rs::GBK.encode(text).0.into(),
            |text| {
                format!("\u{feff}{text}")
                    .encode_utf16()
                    .flat_map(u16::to_le_bytes)
                    .collect()
            },
            |text| {
                format!("\u{feff}{text}")
                    .encode_utf16()
                    .flat_map(u16::to_be_bytes)
                    .collect()
            },
        ];
        for save in forms {
            for end in ["\n", "\r\n", "\r"] {
                assert_eq!(
                    edited(&save(&before.replace('\n', end))),
                    save(&after.replace('\n', end))
                );
            }
        }
    }

    proptest! {
        #![proptest_config(crate::base::testing::seeded())]

        #[test]
        fn any_value_stays_one_value_on_one_line(value in r#"[a"'\\\n\r\t\x00\x7F#= 骑]{0,8}"#) {
            let line = entry("url", &value);
            prop_assert_eq!(line.lines().count(), 1);
            let table: toml::Table = line.parse().unwrap();
            prop_assert_eq!(table["url"].as_str(), Some(value.as_str()));
        }
    }
}
