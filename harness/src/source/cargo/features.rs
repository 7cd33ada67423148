//! The packages that are reached by `path`, with the features that Cargo would turn on in each.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::{Dependency, MANIFEST, Package};
use crate::base::text;

pub type Features = BTreeSet<String>;

/// By each package's folder.
#[derive(Default)]
pub struct Graph(BTreeMap<PathBuf, Node>);

pub struct Node {
    pub package: Package,
    pub features: Features,
}

impl Graph {
    /// Adds a dependency and those that it needs. One from a registry is passed over.
    pub fn add(&mut self, dependency: &Dependency) -> Result<()> {
        let Some(folder) = dependency.folder() else {
            return Ok(());
        };
        if !self.0.contains_key(&folder) {
            let package = Package::read(&folder)?
                .with_context(|| format!("{} has no [package]", text::path(folder.join(MANIFEST))))?;
            let needed = package.dependencies.clone();
            let features = Features::new();
            self.0.insert(folder.clone(), Node { package, features });
            for dependency in needed.iter().filter(|dependency| !dependency.is_optional()) {
                self.add(dependency)?;
            }
        }
        for feature in dependency.features() {
            self.turn_on(&folder, &feature)?;
        }
        Ok(())
    }

    pub fn get(&self, dependency: &Dependency) -> Option<&Node> {
        self.0.get(&dependency.folder()?)
    }

    /// A feature is `name`, `dep:key`, `key/name` or `key?/name`.
    fn turn_on(&mut self, folder: &Path, feature: &str) -> Result<()> {
        let Some(node) = self.0.get_mut(folder) else {
            return Ok(());
        };
        if !node.features.insert(feature.into()) {
            return Ok(());
        }
        if let Some(implied) = node.package.features.get(feature).cloned() {
            return implied.iter().try_for_each(|feature| self.turn_on(folder, feature));
        }

        let (key, its_feature) = match feature.split_once('/') {
            Some((key, its_feature)) => (key, Some(its_feature)),
            None => (feature.trim_start_matches("dep:"), None),
        };
        let mut dependencies = node.package.dependencies.iter();
        let Some(dependency) = dependencies.find(|it| it.key == key.trim_end_matches('?')).cloned() else {
            return Ok(());
        };
        self.add(&dependency)?;
        if let Some(its_feature) = its_feature {
            if dependency.is_optional() && !key.ends_with('?') {
                self.turn_on(folder, key)?;
            }
            if let Some(its_folder) = dependency.folder() {
                self.turn_on(&its_folder, its_feature)?;
            }
        }
        Ok(())
    }
}
