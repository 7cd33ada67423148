//! Decides which problem a post belongs to, so that problems never mix.

use std::path::{Path, PathBuf};

use super::offer::Identity;
use crate::base::{Decoding, Notes, files};
use crate::commands::editor::Editor;
use crate::commands::scaffold::Form;
use crate::problem::cases::store::safe_part;
use crate::problem::location::problems_in;
use crate::problem::{CASES, Cases, Location, Problem};
use crate::settings::{Layer, layer};

/// All the problems of a contest may have one address. This, after the `url` in `problem.toml`, tells them apart.
pub const TITLE_LABEL: &str = "title: ";
const LONGEST_NAME: usize = 60;

pub enum Destination {
    Here,
    Existing(Location),
    /// Under this name.
    New(PathBuf),
}

/// Where the problems around this one are, and in which form.
pub struct Neighbourhood {
    pub folder: PathBuf,
    pub form: Form,
}

impl Neighbourhood {
    pub fn of(here: &Location) -> Self {
        let (folder, form) = if let Some(own) = here.side_by_side_folder() {
            (files::folder_of(&own).into(), Form::SideBySide)
        } else if has_own_folder(here) {
            (here.root.join(".."), Form::Folder)
        } else if !problems_in(&here.root).is_empty() {
            (here.root.clone(), Form::SideBySide)
        } else {
            (here.root.clone(), Form::Folder)
        };
        Self { folder, form }
    }

    /// `is_named` says that the user has named `here`.
    pub fn choose(&self, here: &Problem, post: &Identity, is_named: bool) -> Destination {
        let own = Address::read(&here.settings_file);
        let fits_here = if own.url.is_some() && post.url.is_some() {
            own.fits(post) && (own.has_title_of(post) || !self.has_namesake(post))
        } else {
            (has_own_folder(&here.location) || here.location.is_named || is_named) && !post.is_part_of_contest
        };
        if fits_here {
            return Destination::Here;
        }
        match self.find_by_address(post).or_else(|| self.find_prepared(post)) {
            Some(location) => Destination::Existing(location),
            None => self.find_by_name(post),
        }
    }

    /// Whether a problem has both the address and the title of the post.
    fn has_namesake(&self, post: &Identity) -> bool {
        let best = self.find_by_address(post);
        best.is_some_and(|problem| Address::of(&problem).has_title_of(post))
    }

    fn find_by_address(&self, post: &Identity) -> Option<Location> {
        post.url.as_ref()?;
        let mut problems: Vec<Location> = match self.form {
            Form::Folder => files::list(&self.folder).into_iter().map(Location::of_folder).collect(),
            Form::SideBySide => {
                let folders = problems_in(&self.folder);
                folders.into_iter().map(Location::beside_others).collect()
            }
        };
        problems.retain(|problem| Address::of(problem).fits(post));
        problems.sort_by_key(|problem| !Address::of(problem).has_title_of(post));
        problems.into_iter().next()
    }

    /// The `b.cases` that was made ready for problem B, and has neither an address nor cases yet.
    fn find_prepared(&self, post: &Identity) -> Option<Location> {
        if self.form != Form::SideBySide {
            return None;
        }
        let index = index_of(&post.name)?;
        let mut folders = problems_in(&self.folder).into_iter();
        let folder = folders.find(|folder| folder.file_stem().is_some_and(|stem| stem.eq_ignore_ascii_case(&index)))?;
        let cases = Cases::find(&folder, Decoding::Raw, &Notes::default()).ok()?;
        let problem = Location::beside_others(folder);
        (cases.list.is_empty() && Address::of(&problem).url.is_none()).then_some(problem)
    }

    /// A free name, or the problem of that name if neither it nor the post has an address.
    fn find_by_name(&self, post: &Identity) -> Destination {
        if self.form == Form::SideBySide
            && post.url.is_some()
            && let Some(index) = index_of(&post.name)
            && self.is_free(&index)
        {
            return Destination::New(self.folder.join(index));
        }
        let wanted = name_of(&post.name);
        let mut name = wanted.clone();
        let mut number = 1u64;
        while !self.is_free(&name) {
            let problem = self.location(&name);
            if layer::problem_file_in(&problem.cases_folder).is_some() && Address::of(&problem).fits(post) {
                return Destination::Existing(problem);
            }
            number += 1;
            name = format!("{wanted}-{number}");
        }
        Destination::New(self.folder.join(name))
    }

    fn is_free(&self, name: &str) -> bool {
        match self.form {
            Form::Folder => self.folder.join(name).symlink_metadata().is_err(),
            Form::SideBySide => {
                let has_name = |path: &PathBuf| path.file_stem().is_some_and(|stem| stem.eq_ignore_ascii_case(name));
                !files::list(&self.folder).iter().any(has_name)
            }
        }
    }

    fn location(&self, name: &str) -> Location {
        let path = self.folder.join(name);
        match self.form {
            Form::Folder => Location::of_folder(path),
            Form::SideBySide => Location::beside_others(path.with_added_extension(CASES)),
        }
    }
}

fn has_own_folder(problem: &Location) -> bool {
    problem.root.join(CASES).is_dir() || problem.package.is_some()
}

/// What a `problem.toml` says of which problem it is for.
#[derive(Default)]
pub struct Address {
    url: Option<String>,
    pub title: Option<String>,
}

impl Address {
    fn of(problem: &Location) -> Self {
        let file = layer::problem_file_in(&problem.cases_folder);
        file.map(|file| Self::read(&file)).unwrap_or_default()
    }

    /// A file that cannot be read says nothing.
    pub fn read(file: &Path) -> Self {
        let Ok(layer) = Layer::of_problem(file) else {
            return Self::default();
        };
        let comment = Editor::open(file).and_then(|editor| editor.comment("url"));
        let comment = comment.unwrap_or_default();
        Self {
            url: layer.values.url,
            title: comment.split_once(TITLE_LABEL).map(|(_, title)| title.into()),
        }
    }

    fn fits(&self, post: &Identity) -> bool {
        let is_another_of_contest = post.is_part_of_contest && self.title.is_some() && !self.has_title_of(post);
        self.url.as_deref().map(essence) == post.url.as_deref().map(essence) && !is_another_of_contest
    }

    fn has_title_of(&self, post: &Identity) -> bool {
        self.title.as_ref() == Some(&post.title())
    }
}

/// A URL without the parts that vary between visits to one page.
fn essence(url: &str) -> &str {
    let url = url.trim();
    let without_scheme = url.split_once("://").map_or(url, |(_, rest)| rest);
    without_scheme.trim_start_matches("www.").trim_end_matches('/')
}

/// "A. Two Knights" becomes `a-two-knights`.
fn name_of(title: &str) -> String {
    let title: String = title.chars().take(LONGEST_NAME).flat_map(char::to_lowercase).collect();
    let words: Vec<&str> = title
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect();
    match words.join("-").as_str() {
        "" => "problem".into(),
        // It would make a problem folder of its parent.
        CASES => "cases-problem".into(),
        name => safe_part(name),
    }
}

/// "C2. Hard Version" and "C2 - Hard Version" have the index `c2`.
fn index_of(title: &str) -> Option<String> {
    let (index, rest) = title.split_at(title.find(['.', ' '])?);
    let is_index = matches!(index.as_bytes(), [b'A'..=b'Z'] | [b'A'..=b'Z', b'0'..=b'9']);
    let is_set_apart = rest.starts_with(". ") || rest.starts_with(" - ");
    (is_index && is_set_apart).then(|| index.to_ascii_lowercase())
}
