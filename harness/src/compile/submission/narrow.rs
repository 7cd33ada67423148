//! Finds the text of a C or C++ submission in which `long` has 32 bits wherever it can.
//!
//! Once `long` is `int`, overloads for the two collide. The compiler names their lines, and those keep their `long`.
//! If it comes from a type alias, which must be narrowed, the second overload is renamed instead.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use anyhow::Result;
use regex_lite::Regex;

use crate::base::Edited;
use crate::source;

const MAX_BUILDS: usize = 6;
static MESSAGE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?m)^(\S.*?):(\d+):(\d+): (error|warning|note)(: redefinition)?").expect("the pattern is valid")
});
/// This error is a real one: `max(a, b)` builds here for a `long` and an `int64_t`, but not on Windows.
static MIXED_TYPES: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"no matching function for call to [^a-z]{1,3}(min|max)\b").expect("the pattern is valid")
});

/// `errors_of` compiles a text under `file_name`, and returns its log if it fails. Returns None if no text builds.
pub fn narrowed(
    code: &[u8],
    file_name: &str,
    errors_of: impl Fn(&[u8]) -> Result<Option<String>>,
) -> Result<Option<Vec<u8>>> {
    let mut kept_lines = BTreeSet::new();
    let mut text = source::c::narrow_long(code, &kept_lines);
    for _ in 0..MAX_BUILDS {
        let log = if text == code { None } else { errors_of(&text)? };
        let Some(log) = log.filter(|log| !MIXED_TYPES.is_match(log)) else {
            return Ok(Some(text));
        };
        let errors = errors_in(&log, file_name);
        let before = source::c::narrow_long(code, &kept_lines);
        kept_lines.extend(errors.iter().map(|error| error.line));
        let mut next = source::c::narrow_long(code, &kept_lines);
        if next == before {
            next = without_redefinitions(&text, &errors);
        }
        if next == text {
            break;
        }
        text = next;
    }
    Ok(None)
}

/// The place of an error, or of one of its notes. Both numbers start at 1.
struct Error {
    line: usize,
    column: usize,
    is_redefinition: bool,
}

/// Leaves out the warnings, which may be about the very overflow that is looked for.
fn errors_in(log: &str, file_name: &str) -> Vec<Error> {
    let mut errors = Vec::new();
    let mut is_in_error = false;
    for message in MESSAGE.captures_iter(log) {
        if &message[4] != "note" {
            is_in_error = &message[4] == "error";
        }
        if is_in_error && message[1].ends_with(file_name) {
            errors.push(Error {
                line: message[2].parse().unwrap_or(1),
                column: message[3].parse().unwrap_or(1),
                is_redefinition: message.get(5).is_some(),
            });
        }
    }
    errors
}

fn without_redefinitions(text: &[u8], errors: &[Error]) -> Vec<u8> {
    let mut edited = Edited::new(text);
    for error in errors.iter().filter(|error| error.is_redefinition) {
        let earlier_lines = text
            .split_inclusive(|&byte| byte == b'\n')
            .take(error.line.saturating_sub(1));
        let name = earlier_lines.map(<[u8]>::len).sum::<usize>() + error.column.saturating_sub(1);
        if name < text.len() {
            edited.replace(name..name, "unused_");
        }
    }
    edited.finish()
}
