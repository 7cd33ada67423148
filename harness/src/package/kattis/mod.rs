//! Kattis's packages, in the versions `legacy` and `2025-09` and the drafts between.

mod constants;
mod data;
mod limits;
mod problem;
mod scoring;
mod submissions;
mod validators;

use std::collections::HashMap;
use std::path::Path;

use anyhow::Result;
pub use constants::Constants;
use data::Data;
use problem::Problem;
pub use problem::Version;
pub use submissions::claim_of_folder;
use validators::Arguments;

use super::folder::Folder;
use super::yaml::Node;
use super::{Package, Test};
use crate::base::{Notes, files, text};

pub(super) const METADATA: &str = "problem.yaml";
pub(super) const DOMJUDGE_METADATA: &str = "domjudge-problem.ini";

pub fn is_in(folder: &Path) -> bool {
    folder.join(METADATA).is_file() || (folder.join(DOMJUDGE_METADATA).is_file() && folder.join("data").is_dir())
}

pub(super) fn read(folder: &Folder, notes: &Notes) -> Result<Option<Package>> {
    let root = &folder.root;
    // Hydro has a `problem.yaml` too.
    if !["data", "submissions", "generators"]
        .iter()
        .any(|name| root.join(name).is_dir())
    {
        return Ok(None);
    }
    let mut metadata = root.join(METADATA);
    let top = if metadata.is_file() {
        Node::parse(&metadata, &folder.read(&metadata)?)?
    } else {
        metadata = root.join(DOMJUDGE_METADATA);
        Node::parse(&metadata, "")?
    };

    let problem = Problem::read(top, notes)?;
    let data = Data::read(folder, &problem.constants, notes)?;
    mention_unused_programs(root, notes);

    let mut common = limits::read(&problem, folder, notes)?;
    validators::add_programs(&problem, &data.secret, folder, &mut common)?;
    let usual = Arguments::read(&problem, &data.secret)?;
    let mut variants = Vec::new();
    let mut variant_of = HashMap::from([(usual.words.clone(), None)]);
    let mut tests = Vec::new();
    for found in &data.tests {
        let arguments = Arguments::read(&problem, &found.config)?;
        if !variant_of.contains_key(&arguments.words) {
            variant_of.insert(arguments.words.clone(), Some(variants.len()));
            variants.push(arguments.apply_to(common.clone())?);
        }
        tests.push(Test {
            name: format!("data/{}", found.name),
            input: found.input.clone(),
            answer: found.answer.clone(),
            variant: variant_of[&arguments.words],
            group: Some(found.folder.clone()),
            ..Test::default()
        });
    }

    let groups = scoring::read(&problem, &data, &mut tests, notes)?;
    let hides_points = common.has_referee() && problem.kind.is_scoring && groups.iter().all(|it| it.points.is_none());

    Ok(Some(Package {
        root: root.clone(),
        metadata,
        values: usual.apply_to(common)?,
        variants,
        tests_folder: root.join("data"),
        groups,
        tests,
        generator: root
            .join("generators/generators.yaml")
            .is_file()
            .then_some("BAPCtools' `bt generate`"),
        submissions: submissions::read(&problem, folder, hides_points)?,
        include_folders: Vec::new(),
        constants: problem.constants,
    }))
}

fn mention_unused_programs(root: &Path, notes: &Notes) {
    for (name, consequence) in [
        ("include", "the judge adds its files to each solution"),
        ("static_validator", "the judge lets it inspect each solution's source"),
    ] {
        let folder = root.join(name);
        if !files::list(&folder).is_empty() {
            notes.advise(format!("{} is not used here, but {consequence}", text::path(folder)));
        }
    }
}
