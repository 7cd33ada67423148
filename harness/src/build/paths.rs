//! Makes the paths in a compiler's messages open from the working folder, although it ran in the source's.

use std::path::Path;

use super::sources::Sources;
use crate::base::files;

/// What stands before a path in the messages of GCC, Clang, rustc, javac, Go, Python and Node.js.
const LEAD_INS: [&str; 6] = ["In file included from ", "from ", "--> ", "::: ", "File \"", ""];

pub fn from_working_folder(log: &str, sources: &Sources) -> String {
    let lines = log.split_inclusive('\n');
    lines
        .map(|line| reword(line, sources).unwrap_or_else(|| line.into()))
        .collect()
}

fn reword(line: &str, sources: &Sources) -> Option<String> {
    let text = line.trim_start();
    let rest = LEAD_INS.iter().find_map(|lead_in| text.strip_prefix(lead_in))?;
    let before = &line[..line.len() - rest.len()];
    // A name may hold a colon itself, as a drive's does.
    let ends = rest.match_indices([':', '"']).map(|(end, _)| end);
    let end = ends
        .take(3)
        .find(|&end| sources.folder().join(&rest[..end]).is_file())?;
    let path = Path::new(&rest[..end]);
    let relative = path.strip_prefix(sources.folder()).unwrap_or(path);
    let shown = files::tidy(&sources.shown_folder.join(relative));
    Some(format!("{before}{}{}", shown.display(), &rest[end..]))
}
