//! A file that a solution wrote where none was asked for, which suggests a problem with named files.

use std::path::Path;

use crate::base::{files, text};
use crate::process;
use crate::settings::NamedFiles;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct StrayFile {
    pub name: String,
    has_input_file: bool,
}

impl StrayFile {
    /// The largest file in `folder` that the harness did not put there.
    pub fn find(folder: &Path, named: &NamedFiles) -> Option<Self> {
        let input_name = named.input.as_ref().map(|name| name.as_str());
        let mut written = files::list(folder);
        written.retain(|path| path.is_file() && Some(files::name(path)) != input_name);
        let largest = written.iter().max_by_key(|path| files::size(path))?;
        Some(Self {
            name: files::name(largest).into(),
            has_input_file: input_name.is_some(),
        })
    }

    /// What follows "it", or "the solution".
    pub fn advice(&self) -> String {
        let output = as_argument(&self.name);
        let flags = match input_beside(&self.name) {
            _ if self.has_input_file => format!("--output-file {output}"),
            Some(input) => format!("--input-file {} --output-file {output}", as_argument(&input)),
            None => format!("--output-file {output}, and --input-file if it reads one"),
        };
        format!("printed nothing but wrote {output}; if the problem uses named files, give {flags}")
    }
}

fn as_argument(name: &str) -> String {
    process::quote(&text::escape(name))
}

/// The name of the input file, where custom leaves no doubt of it.
fn input_beside(output: &str) -> Option<String> {
    const ENDINGS: [(&str, &str); 4] = [
        (".out", ".in"),
        ("output.txt", "input.txt"),
        ("OUTPUT.TXT", "INPUT.TXT"),
        ("out.txt", "in.txt"),
    ];
    ENDINGS.iter().find_map(|(of_output, of_input)| {
        let start = output.strip_suffix(of_output)?;
        Some(format!("{start}{of_input}"))
    })
}
