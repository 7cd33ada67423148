//! The Cargo package around a Rust source, and the crates that it offers. Nothing here runs cargo.

mod dependency;
mod features;
mod manifest;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
pub use dependency::Dependency;
pub use features::{Features, Graph};
pub use manifest::MANIFEST;
use manifest::Manifest;
use toml::{Table, Value};

use crate::base::{files, text};

const DEFAULT_LIBRARY: &str = "src/lib.rs";

#[derive(Clone)]
pub struct Package {
    pub name: String,
    pub folder: PathBuf,
    /// The folder of its workspace, which may be its own.
    pub workspace: PathBuf,
    pub library: Option<Library>,
    /// The workspace's `[patch]` tables, by the registry that they change.
    pub patches: BTreeMap<String, Vec<Dependency>>,
    dependencies: Vec<Dependency>,
    dev_dependencies: Vec<Dependency>,
    features: BTreeMap<String, Vec<String>>,
}

#[derive(Clone)]
pub struct Library {
    pub name: String,
    pub root: PathBuf,
    pub is_proc_macro: bool,
}

/// Dependencies by the names that code has for them.
pub type Named = BTreeMap<String, Dependency>;

impl Package {
    /// The package that `source` lies in. A broken manifest is an error only if it has one of `names` in it.
    pub fn around(source: &Path, names: &BTreeSet<String>) -> Result<Option<Self>> {
        let source = files::absolute(source)?;
        let Some(folder) = source.ancestors().skip(1).find(|folder| has_manifest(folder)) else {
            return Ok(None);
        };
        match Self::read(folder) {
            Err(_) if !names.iter().any(|name| Manifest::mentions(folder, name)) => Ok(None),
            package => package,
        }
    }

    /// The files, there or not, whose change could give `source` other crates.
    pub fn deciding_files(source: &Path) -> Vec<PathBuf> {
        let source = files::absolute(source).unwrap_or_default();
        let mut paths: Vec<PathBuf> = source.ancestors().skip(1).map(|folder| folder.join(MANIFEST)).collect();
        if let Some(nearest) = paths.iter().find(|path| path.is_file()) {
            paths.push(nearest.with_file_name(DEFAULT_LIBRARY));
        }
        paths
    }

    /// None for a workspace that is no package.
    pub fn read(folder: &Path) -> Result<Option<Self>> {
        let manifest = Manifest::read(folder)?;
        let Some(package) = &manifest.package else {
            return Ok(None);
        };
        let workspace = Workspace::of(folder, &manifest)?;
        let mut dependencies = Vec::new();
        let mut dev_dependencies = Vec::new();
        for tables in manifest.dependency_tables() {
            dependencies.extend(workspace.resolve(&tables.dependencies, folder)?);
            dev_dependencies.extend(workspace.resolve(&tables.dev_dependencies, folder)?);
        }
        let mut patches = BTreeMap::new();
        for (registry, table) in &workspace.manifest.patch {
            patches.insert(registry.clone(), workspace.resolve(table, &workspace.folder)?);
        }

        let lib = &manifest.lib;
        let root = folder.join(lib.path.as_deref().unwrap_or(DEFAULT_LIBRARY.as_ref()));
        let library = root.is_file().then(|| Library {
            name: identifier(lib.name.as_ref().unwrap_or(&package.name)),
            root: files::tidy(&root),
            is_proc_macro: lib.proc_macro,
        });
        Ok(Some(Self {
            name: package.name.clone(),
            folder: folder.into(),
            workspace: workspace.folder,
            library,
            patches,
            dependencies,
            dev_dependencies,
            features: manifest.features,
        }))
    }

    /// What these names stand for in a program of the package: an example has the dev-dependencies too.
    pub fn for_program(&self, names: &BTreeSet<String>) -> Named {
        let mut named = select(&self.dev_dependencies, names);
        named.extend(select(&self.dependencies, names));
        if let Some(library) = &self.library
            && names.contains(&library.name)
        {
            let entry = Table::from_iter([("path".into(), ".".into())]);
            let itself = Dependency::new(&self.name, &entry.into(), &self.folder);
            named.insert(library.name.clone(), itself);
        }
        named
    }

    /// What these names stand for in its library.
    pub fn for_library(&self, names: &BTreeSet<String>) -> Named {
        select(&self.dependencies, names)
    }
}

/// What these names stand for in a table such as `[dependencies]`, of crates from a registry.
pub fn offered_by(table: &Table, names: &BTreeSet<String>) -> Named {
    let entries = table
        .iter()
        .map(|(key, entry)| Dependency::new(key, entry, "".as_ref()));
    select(&entries.collect::<Vec<_>>(), names)
}

fn has_manifest(folder: &Path) -> bool {
    folder.join(MANIFEST).is_file()
}

/// A package's name as code spells it.
pub fn identifier(name: &str) -> String {
    name.replace('-', "_")
}

fn select(dependencies: &[Dependency], names: &BTreeSet<String>) -> Named {
    let mut named = Named::new();
    let mut others = Vec::new();
    for dependency in dependencies {
        match names.get(&identifier(&dependency.key)) {
            Some(name) => drop(named.insert(name.clone(), dependency.clone())),
            None if dependency.is_renamed() => {}
            None => others.push(dependency),
        }
    }
    // A library need not have the name of its package.
    for dependency in others {
        let mut unknown = names.iter().filter(|name| !named.contains_key(*name));
        if let Some(name) = unknown.find(|name| has_library_named(dependency, name)) {
            named.insert(name.clone(), dependency.clone());
        }
    }
    named
}

fn has_library_named(dependency: &Dependency, name: &str) -> bool {
    match dependency.folder() {
        Some(folder) => Manifest::read(&folder).is_ok_and(|manifest| manifest.lib.name.as_deref() == Some(name)),
        // Its manifest is not at hand, so go by custom: `ac-library-rs` has `ac_library`, and `md-5` has `md5`.
        None => {
            let bare = dependency.key.trim_start_matches("rust-").trim_end_matches("-rs");
            identifier(bare) == name || bare.replace('-', "") == name
        }
    }
}

struct Workspace {
    folder: PathBuf,
    manifest: Manifest,
}

impl Workspace {
    /// A package outside any workspace is its own.
    fn of(folder: &Path, manifest: &Manifest) -> Result<Self> {
        let own = Self {
            folder: folder.into(),
            manifest: manifest.clone(),
        };
        if manifest.workspace.is_some() {
            return Ok(own);
        }
        let start = match manifest.package.as_ref().and_then(|package| package.workspace.as_ref()) {
            Some(named) => files::tidy(&folder.join(named)),
            None => files::folder_of(folder).into(),
        };
        for folder in start.ancestors().filter(|folder| has_manifest(folder)) {
            let manifest = Manifest::read(folder)?;
            if manifest.workspace.is_some() {
                let folder = folder.into();
                return Ok(Self { folder, manifest });
            }
        }
        Ok(own)
    }

    /// The entries of a table in the manifest of `folder`.
    fn resolve(&self, table: &Table, folder: &Path) -> Result<Vec<Dependency>> {
        let mut dependencies = Vec::new();
        for (key, entry) in table {
            let mut dependency = Dependency::new(key, entry, folder);
            if entry.get("workspace") == Some(&Value::Boolean(true)) {
                let shared = self.shared(key).with_context(|| {
                    let manifest = text::path(folder.join(MANIFEST));
                    format!("{manifest}: no workspace has the dependency `{}`", text::escape(key))
                })?;
                dependency = dependency.inheriting(shared);
            }
            dependencies.push(dependency);
        }
        Ok(dependencies)
    }

    fn shared(&self, key: &str) -> Option<Dependency> {
        let entry = self.manifest.workspace.as_ref()?.dependencies.get(key)?;
        Some(Dependency::new(key, entry, &self.folder))
    }
}
