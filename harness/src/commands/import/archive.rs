//! Unpacks the cases of a zip, within limits and within one folder.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use zip::{CompressionMethod, ZipArchive};

use crate::base::files::cannot;
use crate::base::{Size, decode, files, text};
use crate::problem::cases::store::safe_part;

const MOST_ENTRIES: usize = 100_000;
const LARGEST_UNPACKED: Size = Size::gib(4);
const MOST_FOLDERS_DEEP: usize = 32;
/// In code page 437 the accented letters end here, and line drawing starts.
const PAST_THE_LETTERS: u8 = 0xB0;

const READABLE_METHODS: [CompressionMethod; 3] = [
    CompressionMethod::STORE,
    CompressionMethod::DEFLATE,
    CompressionMethod::DEFLATE64,
];
/// How the archives that are no zip start.
const OTHER_FORMATS: [(&[u8], &str); 6] = [
    (b"Rar!", "RAR"),
    (b"7z\xBC\xAF", "7z"),
    (b"\x1F\x8B", "gzip"),
    (b"BZh9", "bzip2"),
    (b"\xFD7zXZ", "XZ"),
    (b"\x28\xB5\x2F\xFD", "Zstandard"),
];

/// Another kind of archive is an error.
pub fn is_zip(path: &Path) -> Result<bool> {
    let mut start = Vec::new();
    File::open(path)
        .and_then(|file| file.take(8).read_to_end(&mut start))
        .with_context(cannot("read", path))?;
    if let Some((_, format)) = OTHER_FORMATS.iter().find(|(magic, _)| start.starts_with(magic)) {
        bail!(
            "{} is packed with {format}, not zip\nunpack it, and import the folder",
            text::path(path)
        );
    }
    // A page may start with "PKU".
    let has_signature = matches!(start[..], [b'P', b'K', 1..=7, ..]);
    Ok(has_signature || files::extension(path).eq_ignore_ascii_case("zip"))
}

pub struct Archive {
    zip: ZipArchive<BufReader<File>>,
    entries: Vec<Member>,
}

/// A file in the archive.
struct Member {
    index: usize,
    /// Where it goes, below the folder.
    place: PathBuf,
    /// What messages call it.
    title: String,
    size: u64,
    is_link: bool,
}

impl Archive {
    pub fn open(path: &Path) -> Result<Self> {
        let mut zip = ZipArchive::new(BufReader::new(File::open(path)?))?;
        ensure!(zip.len() <= MOST_ENTRIES, "it has over {MOST_ENTRIES} entries");
        ensure!(!zip.has_duplicate_names(), "two of its entries have the same name");
        let mut entries = Vec::new();
        for index in 0..zip.len() {
            let entry = zip.by_index_raw(index)?;
            // Chinese Windows writes names in GBK, where the format would have code page 437.
            let raw = entry.name_raw();
            let is_legacy = str::from_utf8(raw).is_err() && raw.iter().any(|&byte| byte >= PAST_THE_LETTERS);
            let name = match Some(decode::text(raw)) {
                Some(name) if is_legacy => name,
                _ => entry.name()?,
            };
            let title = format!("entry {}", text::escape(&*name));
            if let Some(place) = place(&name).context(title.clone())? {
                entries.push(Member {
                    index,
                    place,
                    title,
                    size: entry.size(),
                    is_link: entry.is_symlink(),
                });
            }
        }
        Ok(Self { zip, entries })
    }

    /// Where each of its files would go.
    pub fn places(&self) -> impl Iterator<Item = &PathBuf> {
        self.entries.iter().map(|entry| &entry.place)
    }

    /// Where those go that are not links.
    pub fn regular_places(&self) -> impl Iterator<Item = &PathBuf> {
        let regular = self.entries.iter().filter(|entry| !entry.is_link);
        regular.map(|entry| &entry.place)
    }

    pub fn unpack(mut self, wanted: &HashSet<PathBuf>, folder: &Path) -> Result<()> {
        self.entries.retain(|entry| wanted.contains(&entry.place));
        let mut total = 0u64;
        for entry in &self.entries {
            let file = self.zip.by_index_raw(entry.index)?;
            ensure!(!entry.is_link, "{} is a link", entry.title);
            ensure!(!file.encrypted(), "{} needs a password; unpack it first", entry.title);
            ensure!(
                READABLE_METHODS.contains(&file.compression()),
                "{} is compressed with another method than Deflate\nunpack the zip, and import the folder",
                entry.title
            );
            total = total.saturating_add(entry.size);
        }
        ensure!(total <= LARGEST_UNPACKED.0, "it unpacks to over {LARGEST_UNPACKED}");

        for entry in &self.entries {
            let content = self.zip.by_index(entry.index).context(entry.title.clone())?;
            write(content, entry.size, &folder.join(&entry.place)).context(entry.title.clone())?;
        }
        Ok(())
    }
}

fn write(content: impl Read, size: u64, path: &Path) -> Result<()> {
    fs::create_dir_all(files::folder_of(path))?;
    let written = io::copy(&mut content.take(size + 1), &mut File::create_new(path)?)?;
    ensure!(written == size, "it is not of the size that it states");
    Ok(())
}

/// Where an entry goes, below the folder; None if it is litter, or a folder itself.
fn place(name: &str) -> Result<Option<PathBuf>> {
    const SEPARATORS: [char; 2] = ['/', '\\'];
    let parts: Vec<&str> = name
        .split(SEPARATORS)
        .filter(|part| !matches!(*part, "" | "."))
        .collect();
    let Some(first) = parts.first() else { return Ok(None) };
    let has_drive = first.len() == 2 && first.ends_with(':');
    let is_outside = name.starts_with(SEPARATORS) || has_drive || parts.contains(&"..");
    ensure!(!is_outside, "it points outside the archive");

    let is_folder = name.ends_with(SEPARATORS);
    let folders = if is_folder { parts.len() } else { parts.len() - 1 };
    ensure!(
        folders <= MOST_FOLDERS_DEEP,
        "it is over {MOST_FOLDERS_DEEP} folders deep"
    );
    if is_folder || parts.iter().any(|part| is_litter(part)) {
        return Ok(None);
    }
    Ok(Some(parts.into_iter().map(safe_part).collect()))
}

/// Hidden files, but for the one in which a Kattis package may keep its time limit.
fn is_litter(name: &str) -> bool {
    name == "__MACOSX" || (name.starts_with('.') && name != ".timelimit")
}
