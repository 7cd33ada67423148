//! The parts of `Cargo.toml` that say which libraries there are.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Deserialize;
use toml::Table;

use crate::base::{Size, files, text};

pub const MANIFEST: &str = "Cargo.toml";
const LARGEST: Size = Size::mib(1);

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Manifest {
    pub package: Option<PackageTable>,
    pub lib: LibTable,
    pub features: BTreeMap<String, Vec<String>>,
    pub workspace: Option<Dependencies>,
    pub patch: BTreeMap<String, Table>,
    #[serde(flatten)]
    everywhere: Dependencies,
    target: BTreeMap<String, Dependencies>,
}

#[derive(Clone, Deserialize)]
pub struct PackageTable {
    pub name: String,
    /// The workspace's folder, if it is not above.
    pub workspace: Option<PathBuf>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct LibTable {
    pub name: Option<String>,
    pub path: Option<PathBuf>,
    #[serde(alias = "proc_macro")]
    pub proc_macro: bool,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct Dependencies {
    pub dependencies: Table,
    pub dev_dependencies: Table,
}

impl Manifest {
    pub fn read(folder: &Path) -> Result<Self> {
        let path = folder.join(MANIFEST);
        let bytes = files::read(&path, LARGEST)?;
        toml::from_slice(text::without_bom(&bytes))
            .map_err(|error| anyhow::anyhow!("\n{}", text::excerpt(error.to_string()).trim_end()))
            .with_context(files::cannot("read", &path))
    }

    /// Those for every system, then those for some.
    pub fn dependency_tables(&self) -> impl Iterator<Item = &Dependencies> {
        [&self.everywhere].into_iter().chain(self.target.values())
    }

    /// Whether the text of a manifest, which may be broken, has a crate's name in it.
    pub fn mentions(folder: &Path, name: &str) -> bool {
        let bytes = files::read(&folder.join(MANIFEST), LARGEST).unwrap_or_default();
        String::from_utf8_lossy(&bytes).replace('-', "_").contains(name)
    }
}
