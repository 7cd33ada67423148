//! Old packages have solutions in Python 2, which has the extension of Python 3 and fails under it.

use std::path::Path;

use memchr::memmem;

use crate::base::files;
use crate::judge::{Judgement, Verdict};
use crate::problem::Solution;
use crate::source;

pub const REASON: &str = "it is in Python 2, and only Python 3 is run";

/// What Python 3 says of the older language.
const SYMPTOMS: [&str; 7] = [
    "Missing parentheses in call to",
    "multiple exception types must be parenthesized",
    "name 'raw_input' is not defined",
    "name 'xrange' is not defined",
    "name 'unicode' is not defined",
    "name 'long' is not defined",
    "has no attribute 'iteritems'",
];

/// Whether the run failed for that reason. One that passes is in both languages.
pub fn explains(solution: &Solution, run: &Judgement, is_surprise: bool) -> bool {
    let scripts: Vec<_> = files::walk(&solution.path, &[])
        .filter(|path| files::extension(path) == "py")
        .collect();
    if scripts.is_empty() || run.verdict() == Verdict::Accepted {
        return false;
    }
    if solution.is_python_2 || scripts.iter().any(|script| asks_for_python_2(script)) {
        return true;
    }
    let mut stderrs = run
        .cases()
        .iter()
        .filter_map(|case| case.evidence.as_ref())
        .map(|it| &it.stderr[..]);
    is_surprise && (has_symptom(run.log.as_bytes()) || stderrs.any(has_symptom))
}

fn asks_for_python_2(script: &Path) -> bool {
    let code = source::read(script).unwrap_or_default();
    let code = String::from_utf8_lossy(&code);
    let first_line = code.lines().next().unwrap_or_default();
    first_line.starts_with("#!") && (first_line.contains("python2") || first_line.contains("pypy2"))
}

fn has_symptom(log: &[u8]) -> bool {
    SYMPTOMS
        .iter()
        .any(|symptom| memmem::find(log, symptom.as_bytes()).is_some())
}
