//! Library Checker's problems: `info.toml`, with the tests in `in/` and `out/`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::{Format, MAX_TESTS, Package, PackageDir, PackageSettings, Submission, Test, limit};
use crate::base::{Note, Size, files, text};
use crate::problem::expectation::{Condition, Verdicts};
use crate::settings::Protocol;

pub const FORMAT: Format = Format { is_root, read };

const METADATA: &str = "info.toml";
const RESERVED_FOLDERS: [&str; 4] = ["gen", "grader", "out", "sol"];
/// The judge has the same limit for all problems.
const MEMORY_LIMIT: Size = Size::gib(1);

#[derive(Default, Deserialize)]
#[serde(default)]
struct Info {
    timelimit: Option<f64>,
    checker: Option<String>,
    verifier: Option<String>,
    tests: Vec<Generator>,
    solutions: Vec<Solution>,
}

#[derive(Deserialize)]
struct Generator {
    name: PathBuf,
    /// How many tests it makes.
    number: usize,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Solution {
    name: String,
    expect: Option<String>,
    allow_wa: bool,
    allow_re: bool,
    allow_tle: bool,
    /// Such a solution has no `main`, and is linked with the problem's grader.
    function: bool,
}

fn is_root(folder: &Path) -> bool {
    folder.join(METADATA).is_file() && ["sol", "gen", "in"].iter().any(|name| folder.join(name).is_dir())
}

fn read(dir: &PackageDir) -> Result<Option<Package>> {
    let file = dir.root.join(METADATA);
    let info: Info = toml::from_str(&dir.read(&file)?).with_context(|| text::path(&file))?;
    if info.timelimit.is_none() {
        return Ok(None);
    }
    convert(&info, dir).map(Some).with_context(|| text::path(&file))
}

fn convert(info: &Info, dir: &PackageDir) -> Result<Package> {
    let program = |named: &Option<String>, default: &str| match named {
        Some(name) => dir.resolve(name).map(Some),
        None => dir.resolve(default).map(|path| path.is_file().then_some(path)),
    };
    let mut package = Package {
        root: dir.root.clone(),
        metadata: dir.root.join(METADATA),
        settings: PackageSettings {
            time_limit: limit("timelimit", info.timelimit, "s")?,
            memory_limit: Some(MEMORY_LIMIT),
            checker: program(&info.checker, "checker.cpp")?,
            validator: program(&info.verifier, "verifier.cpp")?,
            protocol: Some(Protocol::Testlib),
            ..PackageSettings::default()
        },
        tests_folder: dir.root.clone(),
        tests: tests(&info.tests, dir)?,
        generator: Some("the repository's generate.py"),
        reserved_folders: RESERVED_FOLDERS.map(PathBuf::from).into(),
        ..Package::default()
    };
    package.extras.include_folders.extend(common_headers(&dir.root));
    if package.settings.checker.is_none() {
        let file = text::path(&package.metadata);
        let note = format!("{file} has no checker.cpp beside it, so outputs are compared");
        package.notes.push(Note::advice(note));
    }

    // The model solution is not listed.
    if let Some(path) = program(&None, "sol/correct.cpp")? {
        let expectation = Condition::permitting(Verdicts::ACCEPTED).into();
        package.submissions.push(Submission { path, expectation });
    }
    for solution in info.solutions.iter().filter(|solution| !solution.function) {
        package.submissions.push(submission(solution, dir)?);
    }
    Ok(package)
}

/// Returns the tests that are in `in/`, and those that the generators would put there.
fn tests(generators: &[Generator], dir: &PackageDir) -> Result<Vec<Test>> {
    let mut names = BTreeSet::new();
    for generator in generators {
        let stem = generator.name.file_stem().unwrap_or_default().to_string_lossy();
        ensure!(stem.len() <= 255, "the name {} is too long", text::quoted(&stem));
        let count = generator.number.saturating_add(names.len());
        ensure!(count <= MAX_TESTS, "it is over the limit of {MAX_TESTS} tests");
        names.extend((0..generator.number).map(|index| format!("{stem}_{index:02}")));
    }
    for input in files::list(&dir.root.join("in")) {
        names.extend(files::name(&input).strip_suffix(".in").map(String::from));
    }

    let mut tests = Vec::new();
    for name in names {
        let answer = dir.resolve(&format!("out/{name}.out"))?;
        tests.push(Test {
            input: dir.resolve(&format!("in/{name}.in"))?,
            answer: answer.exists().then_some(answer),
            name,
            ..Test::default()
        });
    }
    Ok(tests)
}

fn submission(solution: &Solution, dir: &PackageDir) -> Result<Submission> {
    let mut permitted = Verdicts::ACCEPTED;
    permitted.set(Verdicts::WRONG, solution.allow_wa);
    permitted.set(Verdicts::RUNTIME_ERROR, solution.allow_re);
    permitted.set(Verdicts::TIME_LIMIT, solution.allow_tle);
    let condition = match solution.expect.as_deref() {
        None | Some("" | "AC") => Condition::permitting(permitted),
        Some(code) => Condition::requiring(Verdicts::from_code(code)?, permitted),
    };
    Ok(Submission {
        path: dir.resolve(&format!("sol/{}", solution.name))?,
        expectation: condition.into(),
    })
}

/// The repository keeps `testlib.h` in `common/`, beside the folders of its categories.
fn common_headers(root: &Path) -> Option<PathBuf> {
    let folders = ["common", "../common", "../../common"].map(|folder| files::normalize(&root.join(folder)));
    folders.into_iter().find(|folder| folder.join("testlib.h").is_file())
}
