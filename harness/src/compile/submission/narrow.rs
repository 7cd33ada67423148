//! Finds the text of a C or C++ submission in which `long` has 32 bits wherever it can.
//!
//! Once `long` is `int`, overloads for the two collide. The compiler names their lines, and those keep their `long`.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use anyhow::Result;
use regex_lite::Regex;

use crate::source;

static MESSAGE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?m)^(\S.*?):(\d+):\d+: (error|warning|note)").expect("the pattern is valid"));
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
    while text != code
        && let Some(log) = errors_of(&text)?
        && !MIXED_TYPES.is_match(&log)
    {
        kept_lines.extend(lines_of_errors(&log, file_name));
        let next = source::c::narrow_long(code, &kept_lines);
        if next == text {
            return Ok(None);
        }
        text = next;
    }
    Ok(Some(text))
}

/// The lines that the errors and their notes name. A warning may be about the very overflow that is looked for.
fn lines_of_errors(log: &str, file_name: &str) -> Vec<usize> {
    let mut lines = Vec::new();
    let mut is_in_error = false;
    for message in MESSAGE.captures_iter(log) {
        if &message[3] != "note" {
            is_in_error = &message[3] == "error";
        }
        if is_in_error && message[1].ends_with(file_name) {
            lines.extend(message[2].parse::<usize>());
        }
    }
    lines
}
