//! The settings that only a contest package can give. They have no key or flag.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use crate::base::{Size, Time, files};

/// The largest size of a file after its constants are filled in.
const MAX_FILLED_SIZE: Size = Size::mib(4);

#[derive(Clone, Debug, Default)]
pub struct Extras {
    /// The package's folder. Only the programs in it get its constants.
    pub root: PathBuf,
    pub constants: Constants,
    pub include_folders: Vec<PathBuf>,
    /// The standard of C++ that each of its sources is written in.
    pub standards: Vec<(PathBuf, String)>,
    /// Whether stderr counts towards the output limit.
    pub counts_stderr: bool,
    /// Whether its Python solutions are meant for PyPy.
    pub uses_pypy: bool,
    pub referee_time: Option<Time>,
    pub referee_memory: Option<Size>,
}

impl Extras {
    pub fn constants_for(&self, program: &Path) -> Option<&Constants> {
        let has_any = !self.constants.0.is_empty() && files::path_below(&self.root, program).is_some();
        has_any.then_some(&self.constants)
    }

    pub fn standard_of(&self, source: &Path) -> Option<&str> {
        let (_, standard) = self.standards.iter().find(|(path, _)| files::is_same(path, source))?;
        Some(standard)
    }
}

/// The value of each `{{name}}`. The keys include the braces.
#[derive(Clone, Debug, Default)]
pub struct Constants(pub BTreeMap<String, String>);

impl Constants {
    /// A value that is filled in is not expanded again.
    pub fn fill(&self, text: &str) -> Result<String> {
        let mut filled = String::new();
        for piece in text.split_inclusive("}}") {
            let (before, sequence) = piece.split_at(piece.rfind("{{").unwrap_or(0));
            filled += before;
            filled += self.0.get(sequence).map_or(sequence, String::as_str);
            ensure!(
                filled.len() as u64 <= MAX_FILLED_SIZE.0,
                "its constants take it over {MAX_FILLED_SIZE}"
            );
        }
        Ok(filled)
    }
}
