//! The names that tell, with no other file beside them, what part a file plays in which case.

use std::path::{Path, PathBuf};

use super::words::Side;
use super::{slashed, without_suffix};
use crate::base::files;

const SUFFIXES: [(&str, Side); 4] = [
    (".in", Side::Input),
    (".out", Side::Answer),
    (".ans", Side::Answer),
    (".sol", Side::Answer),
];
const PREFIXES: [(&str, Side); 2] = [("input", Side::Input), ("output", Side::Answer)];
/// Each folder of inputs, with that of their answers.
const FOLDERS: [(&str, &str); 2] = [("in", "out"), ("input", "output")];

#[derive(Debug, PartialEq, Eq)]
pub struct Role {
    pub case: String,
    pub side: Side,
}

/// `path` starts below the cases folder.
pub fn role(path: &Path) -> Option<Role> {
    let path = slashed(path);
    let mut parts: Vec<&str> = path.split('/').collect();
    let file = parts.pop()?;
    let folder_side = parts.last().and_then(|folder| side_of_folder(folder));
    if folder_side.is_some() {
        parts.pop();
    }
    let (name, side) = read_file_name(file, folder_side)?;
    parts.push(name);
    let case = parts.join("/");
    Some(Role { case, side })
}

fn side_of_folder(folder: &str) -> Option<Side> {
    for (inputs, answers) in FOLDERS {
        if folder.eq_ignore_ascii_case(inputs) {
            return Some(Side::Input);
        }
        if folder.eq_ignore_ascii_case(answers) {
            return Some(Side::Answer);
        }
    }
    None
}

fn read_file_name(file: &str, folder_side: Option<Side>) -> Option<(&str, Side)> {
    let without_txt = without_suffix(file, ".txt");
    for (suffix, side) in SUFFIXES {
        if let Some(name) = without_suffix(without_txt.unwrap_or(file), suffix) {
            return Some((name, side));
        }
    }
    if let Some(stem) = without_txt {
        for (prefix, side) in PREFIXES {
            if let Some(number) = number_after(prefix, stem) {
                return Some((number, side));
            }
        }
        return folder_side.map(|side| (stem, side));
    }
    if is_number(file) {
        return Some((file, folder_side.unwrap_or(Side::Input)));
    }
    let name = without_suffix(file, ".a")?;
    is_number(name).then_some((name, Side::Answer))
}

/// Where an input of one of these names keeps its answer.
pub fn answer_place(input: &Path) -> PathBuf {
    let mut folder = files::folder_of(input).to_owned();
    for (inputs, answers) in FOLDERS {
        if files::name(&folder).eq_ignore_ascii_case(inputs) {
            folder.set_file_name(answers);
        }
    }
    // A name need not be UTF-8, so it is taken apart as a path.
    let file = Path::new(input.file_name().unwrap_or_default());
    let stem = Path::new(file.file_stem().unwrap_or_default());
    let answer = if is_number(files::name(file)) {
        file.with_extension("a")
    } else if !files::extension(file).eq_ignore_ascii_case("txt") {
        file.with_extension("out")
    } else if files::extension(stem).eq_ignore_ascii_case("in") {
        stem.with_extension("out.txt")
    } else if let Some(number) = number_after("input", files::name(stem)) {
        format!("output{number}.txt").into()
    } else {
        file.into()
    };
    folder.join(answer)
}

fn number_after<'a>(prefix: &str, name: &'a str) -> Option<&'a str> {
    let (start, number) = name.split_at_checked(prefix.len())?;
    (start.eq_ignore_ascii_case(prefix) && is_number(number)).then_some(number)
}

fn is_number(name: &str) -> bool {
    !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_digit())
}
