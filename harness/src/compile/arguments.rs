//! Reads and edits the arguments of a compiler.

use std::env;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use super::dependencies::Dependencies;
use crate::base::{Size, decode, files};
use crate::process::Invocation;

const MAX_RESPONSE_FILE: Size = Size::mib(1);

/// Removes a flag with its value, which may be the next word or follow a `=`.
pub fn remove_flag(args: &mut Vec<OsString>, flag: &str) {
    while let Some(index) = args.iter().position(|arg| arg == flag) {
        args.drain(index..args.len().min(index + 2));
    }
    let attached = format!("{flag}=");
    args.retain(|arg| !arg.to_string_lossy().starts_with(&attached));
}

pub fn replace(args: &mut [OsString], old: &OsStr, new: &Path) {
    for arg in args.iter_mut().filter(|arg| *arg == old) {
        *arg = new.into();
    }
}

/// Finds both `-Ivalue` and `-I value`.
pub fn values_of<'a>(flag: &str, args: &'a [OsString]) -> Vec<&'a OsStr> {
    let mut values = Vec::new();
    let mut args = args.iter();
    while let Some(arg) = args.next() {
        match arg.to_str().and_then(|arg| arg.strip_prefix(flag)) {
            Some("") => values.extend(args.next().map(OsString::as_os_str)),
            Some(attached) => values.push(attached.as_ref()),
            None => {}
        }
    }
    values
}

/// The folders in a variable such as `CPATH`, as `command` will see it.
pub fn folders_in_variable(name: &str, command: &Invocation) -> Vec<PathBuf> {
    let inherited = env::var_os(name).filter(|_| !command.unset.iter().any(|unset| unset == name));
    let list = command.env.get(name).cloned().or(inherited);
    list.iter().flat_map(env::split_paths).collect()
}

/// The files that a command names, as in `grader.c`, `@flags.txt` or `--extern=a=FILE`, and the libraries that it can
/// link. Compilers leave these out of their own lists. `folder` is where the command runs.
pub fn named_files(command: &Invocation, folder: &Path) -> Dependencies {
    let Some(words) = with_response_files(&command.args, folder) else {
        return Dependencies::unknown();
    };
    let mut library_folders = folders_in_variable("LIBRARY_PATH", command);
    for value in values_of("-L", &words) {
        // rustc takes `-L KIND=FOLDER`.
        let value = value.to_string_lossy();
        library_folders.extend(value.rsplit('=').next().map(PathBuf::from));
    }
    let mut paths: Vec<PathBuf> = words.iter().map(|word| folder.join(word)).collect();
    for libraries in library_folders {
        let listed = files::list(&folder.join(libraries)).into_iter();
        paths.extend(listed.filter(|path| files::name(path).starts_with("lib")));
    }
    paths.retain(|path| path.is_file());
    Dependencies::on_files(paths.iter().map(|path| files::normalize(path)))
}

/// Returns the arguments, the parts of those such as `-Wl,-T,script`, and the name and words of each `@FILE`, from
/// which a compiler reads further arguments. Returns None if such a file cannot be read, or names another.
pub fn with_response_files(args: &[OsString], folder: &Path) -> Option<Vec<OsString>> {
    let mut words = with_parts(args.to_vec());
    for file in response_files(&words) {
        let text = decode::file(&folder.join(&file), MAX_RESPONSE_FILE).ok()?;
        let inner = with_parts(shlex::split(&text)?.into_iter().map(OsString::from).collect());
        if !response_files(&inner).is_empty() {
            return None;
        }
        words.push(file.into());
        words.extend(inner);
    }
    Some(words)
}

fn with_parts(mut words: Vec<OsString>) -> Vec<OsString> {
    let flags = words.iter().filter_map(|word| word.to_str());
    let compound = flags.filter(|word| word.contains([',', '=']) && !word.starts_with(['.', '@']));
    let parts: Vec<OsString> = compound
        .flat_map(|word| word.split([',', '=']))
        .map(OsString::from)
        .collect();
    words.extend(parts);
    words
}

fn response_files(words: &[OsString]) -> Vec<PathBuf> {
    let names = words.iter().filter_map(|word| word.to_str()?.strip_prefix('@'));
    names.map(PathBuf::from).collect()
}
