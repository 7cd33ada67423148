//! Saves cases so that nothing is overwritten unasked, no half of a case is seen, and two harnesses take turns.
//!
//! A `Store` holds the files of new cases until they are complete, and a `Writer` moves them into place.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{fs, io};

use anyhow::{Context, Result, ensure};
use tempfile::TempPath;

use super::layout::Files;
use super::{Case, CaseFile, survey, words};
use crate::base::files::cannot;
use crate::base::{Decoding, files, text};
use crate::process::{self, Cleanup, Scratch};

const LONGEST_PART: usize = 200;
const FORBIDDEN: &str = r#"/\<>:"|?*"#;

/// A file that is complete, and one step from its place among the cases.
pub struct Staged(TempPath);

impl Staged {
    pub fn path(&self) -> &Path {
        &self.0
    }

    /// It has been decoded already.
    pub fn as_case_file(&self) -> CaseFile {
        CaseFile::raw(self.path())
    }

    pub fn is_empty(&self) -> bool {
        files::size(&self.0).0 == 0
    }
}

/// A cases folder, made if need be, with a hidden place in it for staged files. A `Writer` moves them in.
pub struct Store {
    pub(super) folder: PathBuf,
    staging: Scratch,
    staged: AtomicUsize,
    _made: Option<RemovedIfEmpty>,
}

/// An empty `cases` left by a failed command would turn its parent into a problem folder.
struct RemovedIfEmpty {
    folder: PathBuf,
    _on_interrupt: Cleanup,
}

impl RemovedIfEmpty {
    fn new(folder: &Path) -> Self {
        let copy = folder.to_owned();
        Self {
            folder: folder.into(),
            _on_interrupt: Cleanup::register(move || remove_if_empty(&copy)),
        }
    }
}

impl Drop for RemovedIfEmpty {
    fn drop(&mut self) {
        remove_if_empty(&self.folder);
    }
}

fn remove_if_empty(folder: &Path) {
    let _ = fs::remove_dir(folder);
}

impl Store {
    pub fn open(folder: &Path) -> Result<Self> {
        let is_new = !files::or_current(folder).exists();
        let made = is_new.then(|| RemovedIfEmpty::new(folder));
        fs_err::create_dir_all(folder)?;
        Ok(Self {
            folder: folder.into(),
            staging: Scratch::within(folder)?,
            staged: AtomicUsize::new(0),
            _made: made,
        })
    }

    /// A place for a file that the caller writes.
    pub fn blank(&self) -> Result<Staged> {
        let number = self.staged.fetch_add(1, Ordering::Relaxed);
        let path = self.staging.join(number.to_string());
        Ok(Staged(TempPath::try_from_path(path)?))
    }

    pub fn stage(&self, mut content: impl Read) -> Result<Staged> {
        let staged = self.blank()?;
        let mut file = fs_err::File::create(staged.path())?;
        io::copy(&mut content, &mut file).with_context(cannot("save a case in", &self.folder))?;
        Ok(staged)
    }
}

/// The one writer of a cases folder, for as long as it lives. What it is given is saved by `commit`, all or none.
pub struct Writer<'a> {
    store: &'a Store,
    /// By name in lower case, since Windows and macOS take `A.in` and `a.in` for one file; then by exact name.
    taken: BTreeMap<String, BTreeMap<String, Files>>,
    moves: Vec<Move>,
    /// Each is removed when it is dropped, so they are kept until they have moved.
    staged: Vec<Staged>,
    _turn: Option<File>,
}

struct Move {
    from: PathBuf,
    to: PathBuf,
}

impl<'a> Writer<'a> {
    /// Waits for any other writer, and then looks at what is there.
    pub fn begin(store: &'a Store) -> Result<Self> {
        let turn = process::lock_folder(&store.folder);
        let mut taken = BTreeMap::<_, BTreeMap<_, _>>::new();
        for (name, files) in survey(&store.folder, |_| true)?.named {
            taken.entry(name.to_lowercase()).or_default().insert(name, files);
        }
        Ok(Self {
            store,
            taken,
            moves: Vec::new(),
            staged: Vec::new(),
            _turn: turn,
        })
    }

    pub fn is_taken(&self, name: &str) -> bool {
        self.taken.contains_key(&name.to_lowercase())
    }

    /// One more than the highest number in use.
    pub fn next_number(&self) -> String {
        let numbers = self.taken.keys().filter_map(|name| name.parse::<u32>().ok());
        let next = u64::from(numbers.max().unwrap_or(0)) + 1;
        self.free_name(&next.to_string())
    }

    /// `wanted`, or else `wanted-2`, `wanted-3` and so on.
    pub fn free_name(&self, wanted: &str) -> String {
        let mut name = wanted.to_owned();
        let mut number = 1u64;
        while self.is_taken(&name) {
            number += 1;
            name = format!("{wanted}-{number}");
        }
        name
    }

    /// Takes away every file of a case. Its input goes first, so that it never meets another's answer.
    pub fn remove(&mut self, name: &str) -> Result<()> {
        let Some(namesakes) = self.taken.get_mut(&name.to_lowercase()) else {
            return Ok(());
        };
        let old = if namesakes.len() == 1 {
            namesakes.pop_first().map(|(_, files)| files)
        } else {
            namesakes.remove(name)
        };
        for path in old.unwrap_or_default().all() {
            let bin = self.store.blank()?;
            self.moves.push(Move {
                from: self.store.folder.join(path),
                to: bin.path().into(),
            });
            self.staged.push(bin);
        }
        Ok(())
    }

    /// Adds `NAME.in` and `NAME.out`. The input comes last, so that it is never seen without its answer.
    pub fn add(&mut self, name: &str, input: Staged, answer: Option<Staged>, decoding: Decoding) -> Result<Case> {
        validate_name(name)?;
        self.refuse_links_to(name)?;
        let input_file = CaseFile::new(self.store.folder.join(format!("{name}.in")), decoding);
        let answer_file = CaseFile::new(self.store.folder.join(format!("{name}.out")), decoding);
        let mut case = Case::new(name.into(), input_file, None);
        if let Some(answer) = answer {
            self.put(answer, &answer_file.path);
            case.answer = Some(answer_file);
        }
        self.put(input, &case.input.path);
        let namesakes = self.taken.entry(name.to_lowercase()).or_default();
        namesakes.insert(name.into(), Files::default());
        Ok(case)
    }

    /// Adds one file, where there is none.
    pub fn put(&mut self, staged: Staged, place: &Path) {
        self.moves.push(Move {
            from: staged.path().into(),
            to: place.into(),
        });
        self.staged.push(staged);
    }

    pub fn commit(self) -> Result<()> {
        move_all(&self.moves)
    }

    fn refuse_links_to(&self, name: &str) -> Result<()> {
        let mut folder = self.store.folder.clone();
        for part in files::folder_of(name.as_ref()) {
            folder.push(part);
            ensure!(
                !folder.is_symlink(),
                "{} is a link, and cases are not saved through links",
                text::path(&folder)
            );
        }
        Ok(())
    }
}

/// Saves the answer to the input whose digest is `answered`. Returns false, and saves nothing, if the case has been
/// replaced or answered since. It takes a turn as a `Writer` does, but looks at no other case.
pub fn save_answer(store: &Store, input: &CaseFile, answered: u128, answer: &Staged, place: &Path) -> Result<bool> {
    let _turn = process::lock_folder(&store.folder);
    if !input.path.exists() || input.digest()? != answered || place.is_file() {
        return Ok(false);
    }
    let only_move = Move {
        from: answer.path().into(),
        to: place.into(),
    };
    move_all(&[only_move])?;
    Ok(true)
}

/// Makes every move, or none.
fn move_all(moves: &[Move]) -> Result<()> {
    process::uninterrupted(|| {
        for (done, next) in moves.iter().enumerate() {
            if let Err(error) = move_without_replacing(&next.from, &next.to) {
                for undone in moves[..done].iter().rev() {
                    let _ = move_without_replacing(&undone.to, &undone.from);
                }
                return Err(error).with_context(cannot("write", &next.to));
            }
        }
        Ok(())
    })
}

fn move_without_replacing(from: &Path, to: &Path) -> io::Result<()> {
    fs::create_dir_all(files::folder_of(to))?;
    let mut from = TempPath::try_from_path(from)?;
    from.disable_cleanup(true);
    from.persist_noclobber(to).map_err(|failure| failure.error)
}

/// A name must lead to a place inside the cases folder, be found again as it is, and be valid on every system.
pub fn validate_name(name: &str) -> Result<()> {
    let safe = safe_name(name);
    ensure!(
        name == safe,
        "`{}` cannot name a case; try `{safe}`",
        text::escape(name)
    );
    Ok(())
}

/// The nearest valid name.
pub fn safe_name(name: &str) -> String {
    let parts: Vec<String> = name
        .split(['/', '\\'])
        .map(|part| part.trim_matches(['.', ' ']))
        .filter(|part| !part.is_empty())
        .map(safe_part)
        .collect();
    let name = parts.join("/");
    match words::plain_role(format!("{name}.in").as_ref()) {
        None => "case".into(),
        Some((read_back, _)) if read_back == name => name,
        // A last folder called `in` or `out` is no part of a name.
        Some((read_back, _)) => safe_name(&read_back),
    }
}

/// One file name that is valid on every system.
pub fn safe_part(part: &str) -> String {
    let safe = part.replace(|c: char| c.is_control() || FORBIDDEN.contains(c), "_");
    let safe = &safe[..safe.floor_char_boundary(LONGEST_PART)];
    let safe = safe.trim_end_matches(['.', ' ']);
    if is_reserved(safe) {
        return safe_part(&format!("_{safe}"));
    }
    safe.into()
}

/// Windows keeps these for devices, whatever their extension, and macOS litters archives with the last.
fn is_reserved(part: &str) -> bool {
    let stem = part.split('.').next().unwrap_or_default().to_ascii_uppercase();
    let is_port = matches!(
        stem.as_bytes(),
        [b'C', b'O', b'M', b'1'..=b'9'] | [b'L', b'P', b'T', b'1'..=b'9']
    );
    is_port || ["CON", "PRN", "AUX", "NUL", "__MACOSX"].contains(&stem.as_str())
}

#[cfg(test)]
mod tests {
    use std::path::{Component, PathBuf};

    use proptest::prelude::*;

    use super::*;
    use crate::base::files;
    use crate::base::testing::{seeded, text_of};

    #[rustfmt::skip]
    const PIECES: &[&[u8]] = &[b"a", b"in", b"nul", b".", b"..", b"/", b"\\", b"C:", b" ", b"\n", b"\0", "骑".as_bytes()];

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn a_safe_name_stays_inside_and_is_found_again(name in text_of(PIECES, 8)) {
            let name = safe_name(str::from_utf8(&name).unwrap());
            let file = PathBuf::from(format!("{name}.in"));
            prop_assert!(validate_name(&name).is_ok());
            prop_assert!(file.components().all(|part| matches!(part, Component::Normal(it) if !files::is_hidden(it.as_ref()))));
            prop_assert_eq!(words::plain_role(&file).unwrap().0, name);
        }
    }
}
