//! One entry under `[dependencies]`.

use std::path::{Path, PathBuf};

use toml::{Table, Value};

use crate::base::files;

#[derive(Clone, Debug, PartialEq)]
pub struct Dependency {
    pub key: String,
    /// As Cargo would take it in any manifest: nothing is inherited, and a path is absolute.
    pub table: Table,
}

impl Dependency {
    /// An entry of the manifest in `folder`.
    pub(super) fn new(key: &str, entry: &Value, folder: &Path) -> Self {
        let mut table = match entry {
            Value::Table(table) => table.clone(),
            version => Table::from_iter([("version".into(), version.clone())]),
        };
        if let Some(Value::String(path)) = table.get_mut("path") {
            *path = files::tidy(&folder.join(&path)).to_string_lossy().into();
        }
        Self { key: key.into(), table }
    }

    /// An entry with `workspace = true` can add features to the workspace's.
    pub(super) fn inheriting(self, mut shared: Self) -> Self {
        let features = [shared.listed_features(), self.listed_features()].concat();
        shared.table.insert("features".into(), features.into());
        if self.is_optional() {
            shared.table.insert("optional".into(), true.into());
        }
        shared
    }

    pub fn folder(&self) -> Option<PathBuf> {
        self.table.get("path")?.as_str().map(PathBuf::from)
    }

    /// The name of its package, which the key replaces in code if they differ.
    pub fn package(&self) -> &str {
        self.table.get("package").and_then(Value::as_str).unwrap_or(&self.key)
    }

    pub fn is_renamed(&self) -> bool {
        self.table.contains_key("package")
    }

    pub(super) fn is_optional(&self) -> bool {
        self.switch("optional") == Some(true)
    }

    /// The features that it asks for, `default` among them.
    pub(super) fn features(&self) -> Vec<String> {
        let mut features = self.listed_features();
        if self.switch("default-features").or(self.switch("default_features")) != Some(false) {
            features.push("default".into());
        }
        features
    }

    fn listed_features(&self) -> Vec<String> {
        let list = self.table.get("features").and_then(Value::as_array);
        let names = list.into_iter().flatten().filter_map(Value::as_str);
        names.map(Into::into).collect()
    }

    fn switch(&self, key: &str) -> Option<bool> {
        self.table.get(key)?.as_bool()
    }
}
