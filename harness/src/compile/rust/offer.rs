//! Which crates a Rust source may name: those of its Cargo package, and the judge's.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use cargo_metadata::{Dependency, DependencyKind, Package};
use toml::{Table, Value};

use super::cargo::{MANIFEST, call, cargo, complaint, identifier, library_of, parse};
use crate::base::{Size, decode, files, text};
use crate::compile::Purpose;
use crate::compile::job::Job;

/// The Cargo package that the source lies in.
pub struct OwnPackage {
    package: Package,
    pub workspace: PathBuf,
}

impl OwnPackage {
    /// One that Cargo cannot read is an error only if its manifest has one of `names` in it.
    pub fn around(job: &Job, names: &BTreeSet<String>) -> Result<Option<Self>> {
        if job.options.purpose == Purpose::Submission {
            return Ok(None);
        }
        let manifests = job.sources.folder().ancestors().map(|folder| folder.join(MANIFEST));
        let Some(manifest) = manifests
            .inspect(|path| job.builder.watchlist.add(path))
            .find(|path| path.is_file())
        else {
            return Ok(None);
        };
        Self::at(job, &manifest).or_else(|error| {
            let text = identifier(&decode::file(&manifest, Size::mib(1)).unwrap_or_default());
            if names.iter().any(|name| text.contains(name)) {
                Err(error)
            } else {
                Ok(None)
            }
        })
    }

    /// None for a workspace that is no package.
    fn at(job: &Job, manifest: &Path) -> Result<Option<Self>> {
        let words = ["metadata", "--format-version=1", "--no-deps", "--offline"];
        let (outcome, stdout) = call(job, &cargo(job)?, &words, manifest)?;
        ensure!(
            outcome.succeeded(),
            "cannot read {}\n{}",
            text::path(manifest),
            complaint(&outcome)
        );
        let metadata = parse(&stdout)?;
        let workspace = metadata.workspace_root.into();
        let package = metadata
            .packages
            .into_iter()
            .find(|it| files::is_same(it.manifest_path.as_ref(), manifest));
        Ok(package.map(|package| Self { package, workspace }))
    }

    fn library_name(&self) -> Option<String> {
        library_of(&self.package).map(|library| identifier(&library.name))
    }

    /// Its own library, or a dependency, as an entry of any manifest. An example has the dev-dependencies too.
    fn offered(&self, job: &Job, name: &str) -> Option<Table> {
        if self.library_name().as_deref() == Some(name) {
            let folder = self.package.manifest_path.parent()?.as_str();
            return Some(table([("package", self.package.name.as_str()), ("path", folder)]));
        }
        let mut dependencies: Vec<&Dependency> = self
            .package
            .dependencies
            .iter()
            .filter(|it| it.kind != DependencyKind::Build)
            .collect();
        dependencies.sort_by_key(|it| it.kind != DependencyKind::Normal);
        let has_key = |it: &&&Dependency| identifier(it.rename.as_ref().unwrap_or(&it.name)) == name;
        // A library need not have the name of its package.
        let has_library = |it: &&&Dependency| match &it.path {
            _ if it.rename.is_some() => false,
            Some(folder) => {
                let package = Self::at(job, folder.join(MANIFEST).as_ref()).ok().flatten();
                package.and_then(|it| it.library_name()).as_deref() == Some(name)
            }
            None => is_customary_name(name, &it.name),
        };
        let dependency = dependencies
            .iter()
            .find(has_key)
            .or_else(|| dependencies.iter().find(has_library))?;
        Some(entry_for(dependency))
    }

    /// Those of its workspace, with absolute paths. `cargo metadata` does not tell them.
    pub fn patches(&self) -> Option<Value> {
        let mut manifest: Table = decode::file(&self.workspace.join(MANIFEST), Size::mib(1))
            .ok()?
            .parse()
            .ok()?;
        let mut patches = manifest.remove("patch")?;
        for (_, of_registry) in patches.as_table_mut()? {
            for (_, patch) in of_registry.as_table_mut()? {
                if let Some(Value::String(path)) = patch.get_mut("path") {
                    *path = self.workspace.join(&path).to_string_lossy().into();
                }
            }
        }
        Some(patches)
    }
}

/// Those of `names` that are on offer. The judge has its own version of a registry's crate.
pub fn select(job: &Job, own: Option<&OwnPackage>, names: &BTreeSet<String>) -> BTreeMap<String, Table> {
    let mut named = BTreeMap::new();
    for name in names {
        let entry = match (
            own.and_then(|own| own.offered(job, name)),
            offered(&job.theirs.crates, name),
        ) {
            (Some(entry), _) if entry.contains_key("path") => entry,
            (_, Some(entry)) => entry,
            (Some(entry), None) => {
                let package = entry["package"].as_str().unwrap_or_default();
                if let Some(judge) = job.strict_judge()
                    && !job.theirs.crates.contains_key(package)
                {
                    let name = text::quoted(name);
                    job.builder.notes.advise(format!(
                        "{} does not have the crate {name}, so `copy` will refuse it",
                        judge.title
                    ));
                }
                entry
            }
            (None, None) => continue,
        };
        named.insert(name.clone(), entry);
    }
    named
}

/// What a name stands for in a judge's `crates`.
pub fn offered(crates: &Table, name: &str) -> Option<Table> {
    let exact = crates.iter().find(|(key, _)| identifier(key) == name);
    let (key, value) = exact.or_else(|| crates.iter().find(|(key, _)| is_customary_name(name, key)))?;
    let mut entry = value
        .as_table()
        .cloned()
        .unwrap_or_else(|| Table::from_iter([("version".into(), value.clone())]));
    entry.entry("package").or_insert(key.as_str().into());
    Some(entry)
}

/// A registry's manifest is not at hand, so this goes by custom: `ac-library-rs` has `ac_library`, `md-5` has `md5`.
fn is_customary_name(name: &str, package: &str) -> bool {
    let bare = package.trim_start_matches("rust-").trim_end_matches("-rs");
    identifier(bare) == name || bare.replace('-', "") == name
}

fn entry_for(dependency: &Dependency) -> Table {
    let mut entry = table([("package", dependency.name.as_str())]);
    entry.insert("features".into(), dependency.features.clone().into());
    entry.insert("default-features".into(), dependency.uses_default_features.into());
    if let Some(folder) = &dependency.path {
        entry.extend(table([("path", folder.as_str())]));
    } else if let Some(address) = dependency.source.as_ref().and_then(|it| it.repr.strip_prefix("git+")) {
        // As in `git+URL?branch=NAME`.
        let (url, reference) = address.split_once('?').unwrap_or((address, ""));
        let reference = percent_encoding::percent_decode_str(reference).decode_utf8_lossy();
        entry.extend(table([("git", url)].into_iter().chain(reference.split_once('='))));
    } else {
        entry.extend(table([("version", dependency.req.to_string().as_str())]));
        entry.extend(table(
            dependency.registry.as_deref().map(|index| ("registry-index", index)),
        ));
    }
    entry
}

fn table<'a>(pairs: impl IntoIterator<Item = (&'a str, &'a str)>) -> Table {
    pairs
        .into_iter()
        .map(|(key, value)| (key.into(), value.into()))
        .collect()
}
