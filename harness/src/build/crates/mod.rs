//! The crates that a Rust source names: the judge's, and those of its Cargo package.
//!
//! Cargo builds them once into the cache. Every later save goes straight to `rustc`, with `--extern` flags.

mod cargo;
mod messages;
mod receipt;
mod store;

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result};
pub use cargo::Cargo;
use cargo::Outcome;
use messages::Metadata;
use receipt::Receipt;
use store::Store;
use toml::{Table, Value};

use crate::base::{files, text};
use crate::process::Watchlist;
use crate::source::cargo::{
    Dependency, MANIFEST, Named, Package, {self as packages},
};
use crate::source::{Bundler, Syntax, rust};

const LOCK_FILE: &str = "Cargo.lock";

#[derive(Clone)]
pub struct Crates<'a> {
    named: Named,
    judges: &'a Table,
    package: Option<Package>,
    /// The source's, where Cargo and rustup look for their settings.
    folder: PathBuf,
}

pub enum Linking {
    Ready(Linkage),
    /// One of the user's own libraries does not compile. This is the compiler's log.
    Rejected(String),
}

/// No other harness changes the crates while this is alive.
pub struct Linkage {
    /// For `rustc`.
    pub flags: Vec<OsString>,
    /// Changes whenever one of the crates does.
    pub fingerprint: u128,
    _store: Store,
}

impl<'a> Crates<'a> {
    /// None if it names no crate that is on offer. That takes no process, and mostly no other file.
    pub fn named_by(
        source: &Path,
        judges: &'a Table,
        own_package: bool,
        watchlist: &Watchlist,
    ) -> Result<Option<Self>> {
        // What cannot be joined does not compile either, and the compiler says why.
        let Ok(code) = Bundler::default().bundle(source, Some(Syntax::Rust)) else {
            return Ok(None);
        };
        let names = rust::crate_names(&code);
        if names.is_empty() {
            return Ok(None);
        }
        let mut package = None;
        if own_package {
            for path in Package::deciding_files(source) {
                watchlist.add(&path);
            }
            package = Package::around(source, &names)?;
        }
        let mut crates = Self {
            named: Named::new(),
            judges,
            package,
            folder: files::absolute(files::folder_of(source))?,
        };
        Ok(crates.add(&names).then_some(crates))
    }

    /// The crates that come from a registry and that the judge lacks.
    pub fn unknown_to_judge(&self) -> impl Iterator<Item = &str> {
        self.named
            .iter()
            .filter(|(_, it)| it.folder().is_none() && !self.judges.contains_key(it.package()))
            .map(|(name, _)| name.as_str())
    }

    /// An error means that they could not be put to a compiler, as when there is no network or no cargo.
    pub fn build(&self, cargo: &Cargo) -> Result<Linking> {
        self.link(cargo)
            .with_context(|| format!("cannot build {}", self.describe()))
    }

    fn link(&self, cargo: &Cargo) -> Result<Linking> {
        let store = Store::open(cargo)?;
        let name = self.set_name()?;
        store.lock_for_reading(cargo)?;
        if let Some(receipt) = store.current_receipt(&name, cargo.watchlist) {
            return ready(&receipt, store);
        }
        store.lock_for_writing(cargo)?;
        // Another harness may have built them meanwhile.
        match store.current_receipt(&name, cargo.watchlist) {
            Some(receipt) => ready(&receipt, store),
            None => self.clone().make(&name, store, cargo),
        }
    }

    /// Has Cargo build a package that is nothing but its dependencies.
    fn make(mut self, name: &str, store: Store, cargo: &Cargo) -> Result<Linking> {
        for folder in self.named.values().filter_map(Dependency::folder) {
            cargo.watchlist.add(&folder.join(MANIFEST));
        }
        let tool = cargo.locate(&self.folder, &store)?;
        (cargo.announce)(&format!("building {}", self.describe()));
        let folder = store.begin_set(name)?;
        let mut inputs = Vec::new();
        if let Some(package) = self.package_in_use() {
            // It keeps the versions that the package was last built with.
            let lock_file = package.workspace.join(LOCK_FILE);
            let _ = fs::copy(&lock_file, folder.join(LOCK_FILE));
            inputs.extend([lock_file, package.workspace.join(MANIFEST)]);
        }

        let started = SystemTime::now();
        let manifest = folder.join(MANIFEST);
        let resolved = loop {
            files::write(&manifest, self.manifest(name)?.as_bytes())?;
            let resolved = tool.resolve(&manifest)?;
            if !self.add(&survey(&resolved.metadata, cargo.watchlist)) {
                break resolved;
            }
        };
        let messages = match tool.build(&manifest, &resolved)? {
            Outcome::Built(messages) => messages,
            Outcome::Rejected(log) => return Ok(Linking::Rejected(log)),
        };
        let receipt = Receipt::new(&resolved.metadata, &messages, inputs, started, store.folder())?;
        receipt.watch(cargo.watchlist);
        receipt.save(&folder)?;
        ready(&receipt, store)
    }

    /// Takes those of `names` that are on offer, and says whether any is new.
    fn add(&mut self, names: &BTreeSet<String>) -> bool {
        let mut offered = match &self.package {
            Some(package) => package.for_program(names),
            None => Named::new(),
        };
        // The judge has its own version of a registry's crate, whichever the package asks for.
        for (name, dependency) in packages::offered_by(self.judges, names) {
            if offered.get(&name).is_none_or(|own| own.folder().is_none()) {
                offered.insert(name, dependency);
            }
        }
        offered.retain(|name, _| !self.named.contains_key(name));
        let has_new = !offered.is_empty();
        self.named.extend(offered);
        has_new
    }

    /// None if all are the judge's, which every problem then shares.
    fn package_in_use(&self) -> Option<&Package> {
        let names = self.named.keys().cloned().collect();
        let are_all_judges = packages::offered_by(self.judges, &names) == self.named;
        if are_all_judges { None } else { self.package.as_ref() }
    }

    fn set_name(&self) -> Result<String> {
        let workspace = self.package_in_use().map(|package| &package.workspace);
        let identity = format!("{workspace:?}{}", self.manifest("")?);
        Ok(format!("set_{:016x}", files::digest(identity.as_bytes())? as u64))
    }

    fn manifest(&self, name: &str) -> Result<String> {
        let mut manifest: Table = toml::from_str(&format!(
            "package = {{ name = '{name}', version = '0.0.0', edition = '2018' }}\n\
             lib = {{ path = 'lib.rs' }}\n\
             workspace = {{}}"
        ))?;
        manifest.insert("dependencies".into(), entries(self.named.values()));
        if let Some(package) = self.package_in_use() {
            let patches = package.patches.iter();
            let patches: Table = patches
                .map(|(registry, list)| (registry.clone(), entries(list)))
                .collect();
            manifest.insert("patch".into(), patches.into());
        }
        Ok(toml::to_string(&manifest)?)
    }

    fn describe(&self) -> String {
        let names: Vec<String> = self.named.keys().map(text::escape).collect();
        let noun = if names.len() == 1 { "crate" } else { "crates" };
        format!("the {noun} {}", names.join(", "))
    }
}

fn ready(receipt: &Receipt, store: Store) -> Result<Linking> {
    Ok(Linking::Ready(Linkage {
        flags: receipt.flags.iter().map(Into::into).collect(),
        fingerprint: receipt.fingerprint()?,
        _store: store,
    }))
}

fn entries<'d>(dependencies: impl IntoIterator<Item = &'d Dependency>) -> Value {
    let mut entries = Table::new();
    for dependency in dependencies {
        let mut table = dependency.table.clone();
        table.remove("optional");
        entries.insert(dependency.key.clone(), table.into());
    }
    entries.into()
}

/// Watches the user's libraries, and gives the names that macros may put into the program.
fn survey(metadata: &Metadata, watchlist: &Watchlist) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    for package in metadata.local_or_direct() {
        let Some(library) = package.library() else {
            continue;
        };
        let mut bundler = Bundler::default();
        if package.is_local() {
            watchlist.add(&package.manifest_path);
            watchlist.add(&library.src_path);
        }
        let code = bundler.bundle(&library.src_path, Some(Syntax::Rust));
        if package.is_local() {
            bundler.consulted.iter().for_each(|path| watchlist.add(path));
        }
        match code {
            Ok(code) if library.is_proc_macro() => names.extend(rust::named_in_generated_code(&code)),
            Ok(code) => names.extend(rust::named_in_macros(&code)),
            Err(_) => {}
        }
    }
    names
}
