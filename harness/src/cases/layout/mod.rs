//! Tells from their paths alone which files make up which case.
//!
//! Two files whose paths differ only where one says "input" and the other "answer" are a case. Before that, the few
//! plain names such as `1.in` are read, since they need no partner to be understood.

mod lookalike;
mod marked;
mod pairs;
pub mod plain;
#[cfg(test)]
mod tests;
mod unmarked;
mod words;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

pub use lookalike::is_packed;
use marked::{Marked, Mirror};
use pairs::{Choice, Pair};
pub use words::Side;

use crate::base::text;

/// The files that go by one name.
#[derive(Debug, Default, PartialEq)]
pub struct Files {
    pub inputs: Vec<PathBuf>,
    pub answers: Vec<PathBuf>,
    /// They would be the answer, were there no likelier one.
    pub spare_answers: Vec<PathBuf>,
    /// For an input without an answer: where the inputs like it have theirs.
    usual_answer_place: Option<PathBuf>,
}

impl Files {
    pub fn all(&self) -> impl Iterator<Item = &PathBuf> {
        self.inputs.iter().chain(&self.answers).chain(&self.spare_answers)
    }

    /// Where an answer that is missing belongs.
    pub fn answer_place(&self) -> Option<PathBuf> {
        let input = self.inputs.first()?;
        let usual = self.usual_answer_place.clone();
        Some(usual.unwrap_or_else(|| plain::answer_place(input)))
    }

    pub fn is_whole(&self) -> bool {
        !self.inputs.is_empty() && !self.answers.is_empty()
    }
}

/// All its paths start below the cases folder.
#[derive(Debug, Default, PartialEq)]
pub struct Layout {
    pub named: BTreeMap<String, Files>,
    /// Part of no case, yet too like one to pass over in silence.
    pub lookalikes: Vec<PathBuf>,
}

impl Layout {
    pub fn of(mut paths: Vec<PathBuf>) -> Self {
        paths.sort_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
        let mut layout = Self::default();
        let mut others = Vec::new();
        for path in paths {
            match plain::role(&path) {
                Some(role) => layout.add(role, path),
                None => others.push(path),
            }
        }

        // Most folders have only plain names, and need not pay for the rest.
        let matters = |path: &PathBuf| may_pair(path) || lookalike::is_lookalike(path);
        if !others.iter().any(matters) && layout.named.values().all(Files::is_whole) {
            return layout;
        }
        layout.pair_up(&others);
        let used = layout.used();
        others.retain(|path| !used.contains(path.as_path()) && lookalike::is_lookalike(path));
        layout.lookalikes = others;
        layout
    }

    fn add(&mut self, role: plain::Role, path: PathBuf) {
        let files = self.files(role.case);
        let list = match role.side {
            Side::Input => &mut files.inputs,
            Side::Answer => &mut files.answers,
        };
        list.reserve_exact(1);
        list.push(path);
    }

    /// Applies the rule to `others`, and to the plain names that lack a partner.
    fn pair_up(&mut self, others: &[PathBuf]) {
        let mut paths: Vec<PathBuf> = self.named.values().flat_map(Files::all).cloned().collect();
        paths.extend(others.iter().filter(|path| !lookalike::is_no_data(path)).cloned());
        let files: Vec<Marked> = paths.iter().map(|path| Marked::new(path)).collect();
        let mut sides = HashMap::new();
        for whole in self.named.values().filter(|files| files.is_whole()) {
            sides.extend(whole.inputs.iter().map(|input| (input.clone(), Side::Input)));
            sides.extend(whole.answers.iter().map(|answer| (answer.clone(), Side::Answer)));
        }

        let Choice { pairs, spares } = pairs::choose(&files, &mut sides);
        for pair in pairs.iter().chain(&spares) {
            self.forget(pair.answer.path, Side::Answer);
            self.forget(pair.input.path, Side::Input);
        }
        let mut names = HashMap::new();
        for pair in &pairs {
            let name = self.name_input(pair.input, &pair.mirror);
            names.insert(pair.input.path, name.clone());
            self.files(name).answers.push(pair.answer.path.into());
        }
        for spare in &spares {
            let input = spare.input.path;
            if let Some(name) = plain_name(input).or_else(|| names.get(input).cloned()) {
                self.files(name).spare_answers.push(spare.answer.path.into());
            }
        }
        let mut unused: Vec<&Marked> = files.iter().filter(|file| !sides.contains_key(file.path)).collect();
        self.add_unanswered(&unused, &pairs, &paths);
        let used = self.used();
        unused.retain(|file| !used.contains(file.path));
        self.add_unmarked_inputs(&unused);
    }

    /// A file that is named as the inputs of some pairs are is an input too, and its answer belongs where theirs do.
    fn add_unanswered(&mut self, unused: &[&Marked], pairs: &[Pair], all: &[PathBuf]) {
        let mirrors: HashMap<_, &Mirror> = pairs.iter().map(|pair| (pair.input.style(), &pair.mirror)).collect();
        let existing: HashSet<&PathBuf> = all.iter().collect();
        for file in unused {
            let Some(mirror) = mirrors.get(&file.style()) else {
                continue;
            };
            let place = mirror.answer_place(file);
            let is_plain_answer = plain::role(file.path).is_some_and(|role| role.side == Side::Answer);
            // `in.txt` beside `in1.txt` is somebody's scratch file.
            let is_nameless = mirror.case_name(file).is_empty();
            if is_plain_answer || is_nameless || existing.contains(&place) || file.path.to_str().is_none() {
                continue;
            }
            let name = self.name_input(file, mirror);
            self.files(name).usual_answer_place = Some(place);
        }
    }

    /// Takes back the role that a plain name gave, unless it is an input that stays one.
    fn forget(&mut self, path: &Path, new_side: Side) {
        let Some(role) = plain::role(path) else { return };
        if role.side == Side::Input && new_side == Side::Input {
            return;
        }
        let files = self.files(role.case.clone());
        files.inputs.retain(|input| input != path);
        files.answers.retain(|answer| answer != path);
        if files.all().next().is_none() {
            self.named.remove(&role.case);
        }
    }

    /// The name of the case of `input`. Unless its own name is plain, that is a new case, under a name that is free.
    fn name_input(&mut self, input: &Marked, mirror: &Mirror) -> String {
        if let Some(name) = plain_name(input.path) {
            return name;
        }
        let mut name = mirror.case_name(input);
        if name.is_empty() || self.named.contains_key(&name) {
            name = input.text.clone();
        }
        while self.named.contains_key(&name) {
            name.push('+');
        }
        self.files(name.clone()).inputs.push(input.path.into());
        name
    }

    fn used(&self) -> HashSet<&Path> {
        self.named.values().flat_map(Files::all).map(PathBuf::as_path).collect()
    }

    fn files(&mut self, name: String) -> &mut Files {
        self.named.entry(name).or_default()
    }
}

fn may_pair(path: &Path) -> bool {
    !lookalike::is_no_data(path) && !Marked::new(path).marks.is_empty()
}

/// The case whose input this is by its name alone.
fn plain_name(path: &Path) -> Option<String> {
    let role = plain::role(path)?;
    (role.side == Side::Input).then_some(role.case)
}

/// A path as text, the same on every system.
pub fn slashed(path: &Path) -> String {
    let parts: Vec<String> = path
        .iter()
        .map(|part| text::lossless(part.as_encoded_bytes()))
        .collect();
    parts.join("/")
}

/// In any letter case, and only if something is left.
fn without_suffix<'a>(name: &'a str, suffix: &str) -> Option<&'a str> {
    let (stem, end) = name.split_at_checked(name.len().checked_sub(suffix.len())?)?;
    (end.eq_ignore_ascii_case(suffix) && !stem.is_empty()).then_some(stem)
}
