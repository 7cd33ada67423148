//! What Cargo built for one set of crates, and from what, so that it need not be asked again.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{
    File, {self},
};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::messages::{Artifact, Message, Metadata};
use crate::base::{files, text};
use crate::build::depfile::Depfile;
use crate::process::{Stamp, Watchlist};

const FILE: &str = "receipt.json";

#[derive(Serialize, Deserialize)]
pub struct Receipt {
    pub flags: Vec<String>,
    /// The user's files.
    inputs: BTreeMap<PathBuf, Content>,
    products: BTreeMap<PathBuf, Option<Stamp>>,
    /// Which of the products come from the library in each of the user's folders.
    libraries: BTreeMap<PathBuf, Vec<PathBuf>>,
}

#[derive(PartialEq, Serialize, Deserialize)]
enum Content {
    Digest(u128),
    Missing,
    /// It was saved while Cargo ran.
    Unknown,
}

impl Content {
    fn of(path: &Path) -> Self {
        if !path.is_file() {
            return Self::Missing;
        }
        File::open(path)
            .and_then(files::digest)
            .map_or(Self::Missing, Self::Digest)
    }
}

impl Receipt {
    /// `inputs` are those that Cargo does not list. What lies in `store` is no input.
    pub fn new(
        metadata: &Metadata,
        messages: &[Message],
        mut inputs: Vec<PathBuf>,
        started: SystemTime,
        store: &Path,
    ) -> Result<Self> {
        let mut artifacts: Vec<&Artifact> = Vec::new();
        let mut native_folders = BTreeSet::new();
        for message in messages {
            match message {
                Message::CompilerArtifact(artifact) => artifacts.push(artifact),
                Message::BuildScriptExecuted { linked_paths } => native_folders.extend(linked_paths),
                Message::Diagnostic { .. } => {}
            }
        }
        let mut flags = extern_flags(metadata, &artifacts)?;
        flags.extend(native_folders.iter().map(|folder| format!("-L{folder}")));

        let mut libraries = BTreeMap::new();
        for package in metadata.local() {
            let own = artifacts.iter().filter(|artifact| artifact.package_id == package.id);
            let products = own.flat_map(|artifact| artifact.filenames.clone()).collect();
            libraries.insert(files::folder_of(&package.manifest_path).into(), products);
            inputs.push(package.manifest_path.clone());
        }
        // The list beside the root's library has the sources of all local packages.
        let list = linkable(metadata.root_id(), &artifacts)?.with_extension("d");
        inputs.extend(
            Depfile::read(&list, store)
                .with_context(files::cannot("read", &list))?
                .files,
        );
        inputs.retain(|path| !path.starts_with(store));

        let products = artifacts
            .iter()
            .filter(|artifact| artifact.package_id != metadata.root_id());
        let products = products.flat_map(|artifact| &artifact.filenames);
        Ok(Self {
            flags,
            inputs: inputs
                .iter()
                .map(|path| (path.clone(), content_since(started, path)))
                .collect(),
            products: products.map(|path| (path.clone(), Stamp::of(path))).collect(),
            libraries,
        })
    }

    pub fn load(folder: &Path) -> Option<Self> {
        serde_json::from_slice(&fs::read(folder.join(FILE)).ok()?).ok()
    }

    /// Half a receipt does not parse, so it needs no rename.
    pub fn save(&self, folder: &Path) -> Result<()> {
        files::write(&folder.join(FILE), &serde_json::to_vec(self)?[..])?;
        Ok(())
    }

    pub fn fingerprint(&self) -> Result<u128> {
        Ok(files::digest(&serde_json::to_vec(self)?[..])?)
    }

    pub fn watch(&self, watchlist: &Watchlist) {
        self.inputs.keys().for_each(|path| watchlist.add(path));
    }

    pub fn is_current(&self) -> bool {
        self.changed_inputs().is_empty() && self.products.iter().all(|(path, stamp)| Stamp::of(path) == *stamp)
    }

    /// Cargo goes by dates alone, so it would miss a file that an older one has replaced, or a damaged product.
    pub fn remove_outdated_products(&self) {
        for input in self.changed_inputs() {
            let is_in_a_library = self.libraries.keys().any(|folder| input.starts_with(folder));
            for (folder, products) in &self.libraries {
                if input.starts_with(folder) || !is_in_a_library {
                    products.iter().for_each(|product| drop(fs::remove_file(product)));
                }
            }
        }
        for (product, stamp) in &self.products {
            if *stamp != Stamp::of(product) {
                let _ = fs::remove_file(product);
            }
        }
    }

    fn changed_inputs(&self) -> Vec<&PathBuf> {
        let changed = self
            .inputs
            .iter()
            .filter(|(path, content)| Content::of(path) != **content);
        changed.map(|(path, _)| path).collect()
    }
}

fn content_since(started: SystemTime, path: &Path) -> Content {
    let content = Content::of(path);
    let meanwhile = started..=SystemTime::now();
    match files::modified(path) {
        Some(time) if meanwhile.contains(&time) => Content::Unknown,
        _ => content,
    }
}

fn extern_flags(metadata: &Metadata, artifacts: &[&Artifact]) -> Result<Vec<String>> {
    let mut flags = Vec::new();
    let mut folders = BTreeSet::new();
    for edge in metadata.direct() {
        let file = linkable(&edge.package_id, artifacts)?;
        flags.push(format!("--extern={}={}", edge.name, file.display()));
        folders.insert(files::folder_of(file));
    }
    let indirect = artifacts
        .iter()
        .filter(|artifact| artifact.package_id != metadata.root_id());
    folders.extend(indirect.filter_map(|artifact| artifact.linkable()?.parent()));
    flags.extend(
        folders
            .iter()
            .map(|folder| format!("-Ldependency={}", folder.display())),
    );
    Ok(flags)
}

fn linkable<'a>(package_id: &str, artifacts: &[&'a Artifact]) -> Result<&'a PathBuf> {
    artifacts
        .iter()
        .filter(|artifact| artifact.package_id == package_id && artifact.linkable().is_some())
        .max_by_key(|artifact| artifact.is_optimised())
        .and_then(|artifact| artifact.linkable())
        .with_context(|| format!("{} has no library that Rust can link", text::escape(package_id)))
}
