//! Changes a user's settings file, and keeps every byte that the change does not concern.
//!
//! The parser finds where a value stands, and each change is spliced into the bytes that were read. So line ends and
//! comments in a legacy encoding stay as they are.

use std::collections::BTreeSet;
use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use toml::de::DeTable;

use crate::base::files::cannot;
use crate::base::{files, text};
use crate::commands::scaffold;
use crate::problem::Problem;
use crate::process::{self, Scratch};
use crate::settings::Layer;
use crate::settings::layer::{LARGEST, PROBLEM_FILE};

/// A settings file, or the lack of one. Nothing changes on disk until it is saved.
pub struct Editor {
    path: PathBuf,
    /// The one that its BOM names, if it has any.
    encoding: Option<&'static Encoding>,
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
        let encoding = Encoding::for_bom(&bytes).map(|(encoding, _)| encoding);
        Ok(Self {
            path: path.into(),
            encoding,
            content: match encoding {
                Some(utf16) if utf16 != UTF_8 => utf16.decode(&bytes).0.as_bytes().into(),
                _ => text::without_bom(&bytes).into(),
            },
            end_of_new_lines: 0,
            is_changed: false,
        })
    }

    /// Gives a key of the top level this value.
    pub fn set(&mut self, key: &str, value: impl Into<serde_json::Value>) -> Result<()> {
        let line = scaffold::setting(key, value);
        if let Some(old) = self.find_value(key)? {
            self.splice(old, &line[format!("{key} = ").len()..]);
        } else if let Some(example) = self.find_example(key) {
            self.splice(example, &line);
        } else {
            self.splice(self.end_of_new_lines..self.end_of_new_lines, &(line + self.line_end()));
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
        let units =
            || Vec::from_iter(format!("\u{feff}{}", String::from_utf8_lossy(&self.content)).encode_utf16()).into_iter();
        let bytes = match self.encoding {
            Some(encoding) if encoding == UTF_16LE => units().flat_map(u16::to_le_bytes).collect(),
            Some(encoding) if encoding == UTF_16BE => units().flat_map(u16::to_be_bytes).collect(),
            Some(_) => [text::BOM, &self.content].concat(),
            None => self.content,
        };
        ensure!(
            bytes.len() as u64 <= LARGEST.0,
            "{} would be over the limit of {LARGEST}",
            text::path(&self.path)
        );
        // A link stays a link.
        let path = fs::canonicalize(&self.path).unwrap_or(self.path);
        let folder = files::folder_of(&path);
        fs_err::create_dir_all(folder)?;
        let staging = Scratch::within(folder)?;
        let staged = staging.join(PROBLEM_FILE);
        files::write(&staged, bytes.as_slice())?;
        if let Ok(old) = fs::metadata(&path) {
            fs_err::set_permissions(&staged, old.permissions())?;
        }
        process::uninterrupted(|| fs::rename(&staged, &path).with_context(cannot("write", &path)))
    }

    fn find_value(&self, key: &str) -> Result<Option<Range<usize>>> {
        let text = self.parsable();
        let table = DeTable::parse(&text).with_context(cannot("change", &self.path))?;
        Ok(table.get_ref().get(key).map(|value| value.span()))
    }

    /// The line of a new problem's file that shows the key. Left there, it would invite a second value.
    fn find_example(&self, key: &str) -> Option<Range<usize>> {
        let example = scaffold::SETTINGS
            .lines()
            .find(|line| line.starts_with(&format!("# {key} = ")))?;
        let text = self.parsable();
        let top_level = text.split("\n[").next()?;
        let start = top_level.find(&format!("\n{example}\n"))? + 1;
        Some(start..start + example.len())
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
        let found = ends.find(|end| text::contains(&self.content, end));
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

/// Adds cases to the key `no-answer`.
pub fn list_as_unanswered(problem: &Problem, names: &[String]) -> Result<()> {
    let file = &problem.settings_file;
    let _turn = process::lock_folder(files::folder_of(file));
    let mut all = BTreeSet::from_iter(names.iter().cloned());
    if file.exists() {
        all.extend(Layer::of_problem(file)?.values.no_answer.unwrap_or_default());
    }
    let mut editor = Editor::open(file)?;
    editor.set("no-answer", Vec::from_iter(all))?;
    editor.save()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn edited(bytes: &[u8]) -> Vec<u8> {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join(PROBLEM_FILE);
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
            let line = scaffold::setting("url", value.as_str());
            prop_assert_eq!(line.lines().count(), 1);
            let table: toml::Table = line.parse().unwrap();
            prop_assert_eq!(table["url"].as_str(), Some(value.as_str()));
        }
    }
}
