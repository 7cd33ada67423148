//! Saves cases so that nothing is overwritten unasked, no half of a case is seen, and two harnesses take turns.

use std::collections::BTreeMap;
use std::fs::{
    File, {self},
};
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::TempPath;

use super::layout::Files;
use super::store::{Staged, Store};
use super::survey::survey;
use super::{Case, CaseFile, Decoding, names};
use crate::base::files::cannot;
use crate::base::{files, text};
use crate::process;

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
        names::validate(name)?;
        self.refuse_links_to(name)?;
        let input_file = decoding.file(self.store.folder.join(format!("{name}.in")));
        let answer_file = decoding.file(self.store.folder.join(format!("{name}.out")));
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
