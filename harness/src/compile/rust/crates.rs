//! Builds the crates that a Rust source names, of those on `offer`.
//!
//! Cargo builds a package of ours that is nothing but these dependencies, and `rustc` gets them as `--extern` flags.
//! Nothing is written into the user's package.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::{OsStr, OsString};
use std::fs;
use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use cargo_metadata::camino::Utf8PathBuf;
use cargo_metadata::diagnostic::DiagnosticLevel;
use cargo_metadata::{Artifact, Message, Metadata, Node, NodeDep, Package, PackageId, Target};
use toml::{Table, Value};

use super::cargo::{LOCK_FILE, MANIFEST, call, cargo, complaint, identifier, library_of, parse};
use super::offer::{OwnPackage, select};
use crate::base::{files, text};
use crate::compile::cache::Entry;
use crate::compile::job::Job;
use crate::compile::sources::Tree;
use crate::compile::{cache, sources, tools};
use crate::process::Invocation;
use crate::source::rust::{Crate, Dependencies, Library};
use crate::source::{self, Bundler, Syntax};

/// The options of `rustc -C` that hold for a library too once it is inlined.
const CHECKS: [&str; 2] = ["overflow-checks", "debug-assertions"];

/// No other harness changes the crates while this is alive.
pub struct Linked {
    /// For `rustc`.
    pub flags: Vec<OsString>,
    _entry: Entry,
    _turn: Option<File>,
}

/// The names in a source that may be crates. With none, Cargo is never started.
pub fn names_in(job: &Job) -> BTreeSet<String> {
    // What cannot be joined does not compile either, and the compiler says why.
    let code = Bundler::default()
        .bundle(&job.sources.main, Syntax::Rust)
        .unwrap_or_default();
    source::rust::crate_names(&code)
}

/// Builds the crates and gives them to the job; or gives the errors in the user's own libraries.
pub fn link_crates(job: &mut Job) -> Result<Option<String>> {
    let Some(crates) = Crates::named_by(job)? else {
        return Ok(None);
    };
    match crates
        .build()
        .with_context(|| format!("cannot build {}", describe(&crates.named)))?
    {
        Ok(flags) => {
            let Crates { entry, turn, .. } = crates;
            job.crates = Some(Linked {
                flags,
                _entry: entry,
                _turn: turn,
            });
            Ok(None)
        }
        Err(log) => Ok(Some(log)),
    }
}

/// What the source depends on, and the user's libraries with the features that Cargo turns on in each.
pub fn libraries(job: &Job) -> Result<(Dependencies, Vec<Library>)> {
    let Some(crates) = Crates::named_by(job)? else {
        return Ok(Default::default());
    };
    let graph = &crates.graph;
    // A procedural macro runs inside the compiler, so it cannot be part of the text.
    let local: Vec<(&Package, &Target)> = graph
        .packages()
        .filter(|(it, target)| it.source.is_none() && !target.is_proc_macro())
        .collect();
    let dependencies_of = |id: &PackageId| -> Dependencies {
        let as_crate = |id: &PackageId| match local.iter().position(|(package, _)| package.id == *id) {
            Some(index) => Some(Crate::Local(index)),
            None => Some(Crate::Outside(identifier(&library_of(&graph.0[id])?.name))),
        };
        graph
            .edges(id)
            .filter_map(|edge| Some((edge.name.clone(), as_crate(&edge.pkg)?)))
            .collect()
    };
    let libraries = local.iter().map(|(package, target)| Library {
        root: target.src_path.clone().into(),
        features: graph
            .node(&package.id)
            .into_iter()
            .flat_map(|node| &node.features)
            .map(ToString::to_string)
            .collect(),
        dependencies: dependencies_of(&package.id),
    });
    Ok((
        graph.root().map(dependencies_of).unwrap_or_default(),
        libraries.collect(),
    ))
}

/// Our package, with its versions chosen and their sources on this machine.
struct Crates<'a> {
    job: &'a Job<'a>,
    cargo: Invocation,
    /// Its `[dependencies]`, by the names that code has for them.
    named: BTreeMap<String, Table>,
    manifest: PathBuf,
    graph: Resolved,
    /// Holds the package, and Cargo's `target`, which all sources share that have this compiler and these checks.
    entry: Entry,
    turn: Option<File>,
}

impl<'a> Crates<'a> {
    /// None if it names no crate that is on offer.
    fn named_by(job: &'a Job) -> Result<Option<Self>> {
        let names = if job.is_rustc() { names_in(job) } else { BTreeSet::new() };
        if names.is_empty() {
            return Ok(None);
        }
        let own = OwnPackage::around(job, &names)?;
        let mut named = select(job, own.as_ref(), &names);
        if named.is_empty() {
            return Ok(None);
        }
        let turn = cache::take_turn("crates", job.builder.runner)?;
        let flags = shared_flags(job)?;
        let key = cache::key((MANIFEST, job.identity, &flags));
        let entry = match job.builder.find(key) {
            Some(entry) => entry,
            None => {
                let mut entry = cache::create(key, job.builder.notes)?;
                entry.publish(Vec::new());
                entry
            }
        };
        let mut cargo = cargo(job)?;
        cargo
            .env
            .insert("CARGO_ENCODED_RUSTFLAGS".into(), flags.join("\x1f").into());
        for name in ["CARGO_TARGET_DIR", "CARGO_BUILD_BUILD_DIR"] {
            cargo.env.insert(name.into(), entry.workshop().join("target").into());
        }
        loop {
            let manifest = write_package(&entry.workshop(), &named, own.as_ref())?;
            let graph =
                resolve(job, &cargo, &manifest).with_context(|| format!("cannot build {}", describe(&named)))?;
            let mut further = graph.named_in_macros();
            further.retain(|name| !named.contains_key(name));
            let further = select(job, own.as_ref(), &further);
            if further.is_empty() {
                return Ok(Some(Self {
                    job,
                    cargo,
                    named,
                    manifest,
                    graph,
                    entry,
                    turn,
                }));
            }
            named.extend(further);
        }
    }

    /// Gives the flags for `rustc`. The inner error is the log of a library of the user's that does not compile.
    fn build(&self) -> Result<Result<Vec<OsString>, String>> {
        if self.forget_changed_libraries()? {
            (self.job.builder.print_status)(&format!("building {}", describe(&self.named)));
        }
        let words = ["build", "--release", "--offline", "--message-format=json"];
        let (outcome, stdout) = call(self.job, &self.cargo, &words, &self.manifest)?;
        let mut artifacts = Vec::new();
        let mut flags = BTreeSet::new();
        let mut own_errors = String::new();
        let mut other_errors = String::new();
        for message in Message::parse_stream(stdout.as_slice()).flatten() {
            match message {
                Message::CompilerArtifact(artifact) => artifacts.push(artifact),
                Message::BuildScriptExecuted(script) => {
                    flags.extend(script.linked_paths.iter().map(|it| format!("-L{it}")))
                }
                Message::CompilerMessage(said) if said.message.level == DiagnosticLevel::Error => {
                    // One with no place is the machine's trouble, such as a full disk.
                    let is_own = self.graph.0[&said.package_id].source.is_none() && !said.message.spans.is_empty();
                    let errors = if is_own { &mut own_errors } else { &mut other_errors };
                    *errors += &said.message.rendered.unwrap_or_default();
                }
                _ => {}
            }
        }
        if !own_errors.is_empty() {
            return Ok(Err(own_errors));
        }
        ensure!(
            outcome.succeeded(),
            "cargo failed\n{}{}",
            text::excerpt(other_errors),
            complaint(&outcome)
        );

        for edge in self.graph.direct() {
            // A crate that a macro also needs is built a second time, without optimisation.
            let builds = artifacts
                .iter()
                .filter(|it| it.package_id == edge.pkg && linkable(it).is_some());
            let file = builds.max_by_key(|it| it.profile.opt_level != "0").and_then(linkable);
            let file =
                file.with_context(|| format!("{} has no library that Rust can link", text::escape(&edge.name)))?;
            flags.insert(format!("--extern={}={file}", edge.name));
        }
        let folders = artifacts.iter().filter_map(|artifact| linkable(artifact)?.parent());
        flags.extend(folders.map(|folder| format!("-Ldependency={folder}")));
        Ok(Ok(flags.into_iter().map(OsString::from).collect()))
    }

    /// Cargo goes by dates, and would miss a file that an older one has replaced. So a library whose text has changed
    /// is cleaned away. Says whether any crate is changed, or new.
    fn forget_changed_libraries(&self) -> Result<bool> {
        let watchlist = &self.job.builder.watchlist;
        let mut has_news = false;
        for (package, library) in self.graph.packages() {
            let mut digest = String::new();
            if package.source.is_none() {
                let mut bundler = Bundler::default();
                digest = cache::key(bundler.bundle(library.src_path.as_ref(), Syntax::Rust).ok()).to_string();
                watchlist.add(package.manifest_path.as_ref());
                bundler.read.iter().for_each(|path| watchlist.add(path));
            }
            let mark = self
                .entry
                .workshop()
                .join(format!("{:x}.built", cache::key(&package.id.repr)));
            match fs::read_to_string(&mark) {
                Ok(built) if built == digest => continue,
                Ok(_) => {
                    let words = ["clean", "--release", "--offline", "--package", &package.id.repr];
                    let (outcome, _) = call(self.job, &self.cargo, &words, &self.manifest)?;
                    ensure!(outcome.succeeded(), "cargo failed\n{}", complaint(&outcome));
                }
                Err(_) => {}
            }
            files::write(&mark, digest.as_bytes())?;
            has_news = true;
        }
        Ok(has_news)
    }
}

/// What `cargo metadata` says of our package.
struct Resolved(Metadata);

impl Resolved {
    fn root(&self) -> Option<&PackageId> {
        self.0.resolve.as_ref()?.root.as_ref()
    }

    fn node(&self, id: &PackageId) -> Option<&Node> {
        self.0.resolve.as_ref()?.nodes.iter().find(|node| node.id == *id)
    }

    fn edges(&self, id: &PackageId) -> impl Iterator<Item = &NodeDep> {
        self.node(id).into_iter().flat_map(|node| &node.deps)
    }

    fn direct(&self) -> impl Iterator<Item = &NodeDep> {
        self.root().into_iter().flat_map(|root| self.edges(root))
    }

    /// Each with its library, and without ours.
    fn packages(&self) -> impl Iterator<Item = (&Package, &Target)> {
        let others = self
            .0
            .packages
            .iter()
            .filter(|package| Some(&package.id) != self.root());
        others.filter_map(|package| Some((package, library_of(package)?)))
    }

    /// The names that the user's macros may put into the program.
    fn named_in_macros(&self) -> BTreeSet<String> {
        let mut names = BTreeSet::new();
        for (package, library) in self.packages() {
            let code = || {
                Bundler::default()
                    .bundle(library.src_path.as_ref(), Syntax::Rust)
                    .unwrap_or_default()
            };
            if package.source.is_none() {
                names.extend(source::rust::named_in_macros(&code()));
            }
        }
        names
    }
}

/// Gives its manifest. The same dependencies get the same package, which starts from the user's own `Cargo.lock`.
fn write_package(workshop: &Path, named: &BTreeMap<String, Table>, own: Option<&OwnPackage>) -> Result<PathBuf> {
    let mut tables = Table::from_iter([("dependencies".into(), Value::try_from(named)?)]);
    tables.extend(
        own.and_then(OwnPackage::patches)
            .map(|patches| ("patch".into(), patches)),
    );
    let versions = own.and_then(|own| fs::read(own.workspace.join(LOCK_FILE)).ok());
    let name = format!("crates_{:x}", cache::key((tables.to_string(), &versions)) as u64);
    let folder = workshop.join(&name);
    if !folder.join(MANIFEST).exists() {
        let head = format!(
            "package = {{ name = '{name}', version = '0.0.0', edition = '2018' }}\n\
             lib.path = 'lib.rs'\n\
             workspace = {{}}\n"
        );
        let mut package = Tree::from([
            ("lib.rs".into(), Vec::new()),
            (MANIFEST.into(), format!("{head}{tables}").into()),
        ]);
        package.extend(versions.map(|versions| (LOCK_FILE.into(), versions)));
        sources::write_tree(&package, &folder)?;
    }
    Ok(folder.join(MANIFEST))
}

/// Goes to the network only for what this machine lacks.
fn resolve(job: &Job, cargo: &Invocation, manifest: &Path) -> Result<Resolved> {
    let about = job.cached_output(&job.bare_compiler().with_args(["-vV"]))?.log;
    let host = about
        .lines()
        .find_map(|line| line.strip_prefix("host: "))
        .context("the compiler does not answer `-vV` as rustc does")?;
    let online = ["metadata", "--format-version=1", "--filter-platform", host];
    let (mut outcome, mut stdout) = call(job, cargo, &[&online[..], &["--offline"]].concat(), manifest)?;
    if !outcome.succeeded() {
        (outcome, stdout) = call(job, cargo, &online, manifest)?;
    }
    ensure!(
        outcome.succeeded(),
        "cargo failed; a crate's first use takes the network\n{}",
        complaint(&outcome)
    );
    parse(&stdout).map(Resolved)
}

/// The flags of the program's command that hold for its libraries too: its conditions and its checks.
fn shared_flags(job: &Job) -> Result<Vec<String>> {
    let args = job.command()?.args;
    let mut flags = Vec::new();
    for condition in tools::values_of("--cfg", &args) {
        flags.push(format!("--cfg={}", condition.to_string_lossy().trim_start_matches('=')));
    }
    // A program's features are not its libraries'.
    flags.retain(|flag| !flag.starts_with("--cfg=feature"));
    let options = tools::values_of("-C", &args).into_iter().map(OsStr::to_string_lossy);
    flags.extend(
        options
            .filter(|it| CHECKS.iter().any(|check| it.starts_with(check)))
            .map(|it| format!("-C{it}")),
    );
    Ok(flags)
}

/// What `--extern` takes.
fn linkable(artifact: &Artifact) -> Option<&Utf8PathBuf> {
    artifact
        .filenames
        .iter()
        .find(|file| artifact.target.is_proc_macro() || file.extension() == Some("rlib"))
}

fn describe(named: &BTreeMap<String, Table>) -> String {
    let names: Vec<String> = named.keys().map(text::escape).collect();
    format!(
        "the {} {}",
        if names.len() == 1 { "crate" } else { "crates" },
        names.join(", ")
    )
}
