//! Library Checker's problems: `info.toml`, with the cases in `in/` and `out/`.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::Deserialize;
use toml::Spanned;

use super::{Demand, Folder, MOST_TESTS, Package, Submission, Test, Verdicts, quantity};
use crate::base::{Notes, Size, files, text};
use crate::settings::{Extras, Protocol, Values};

pub const METADATA: &str = "info.toml";
/// The judge has one for all problems.
const MEMORY_LIMIT: Size = Size::gib(1);

#[derive(Deserialize)]
struct Info {
    timelimit: Option<Spanned<f64>>,
    checker: Option<Spanned<String>>,
    verifier: Option<Spanned<String>>,
    #[serde(default)]
    tests: Vec<Spanned<Series>>,
    #[serde(default)]
    solutions: Vec<Spanned<Listed>>,
}

/// The tests that one generator makes.
#[derive(Deserialize)]
struct Series {
    name: String,
    number: usize,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Listed {
    name: String,
    expect: String,
    allow_wa: bool,
    allow_re: bool,
    allow_tle: bool,
    /// It has no `main`, and is linked with the problem's grader.
    function: bool,
}

pub fn is_in(folder: &Path) -> bool {
    let is_laid_out_so = ["sol", "gen", "in"].iter().any(|name| folder.join(name).is_dir());
    is_laid_out_so && folder.join(METADATA).is_file()
}

pub fn read(folder: &Folder, notes: &Notes) -> Result<Option<Package>> {
    let metadata = folder.root.join(METADATA);
    let source = folder.read(&metadata)?;
    let place_of = |span: Range<usize>| text::place(&metadata, text::line_at(&source, span.start));
    let info: Info = toml::from_str(&source).map_err(|error| {
        anyhow!(
            "{}: {}",
            place_of(error.span().unwrap_or(0..0)),
            text::escape(error.message())
        )
    })?;
    let Some(time_limit) = &info.timelimit else {
        return Ok(None);
    };
    let time_limit = quantity(&time_limit.get_ref().to_string(), "s").with_context(|| place_of(time_limit.span()))?;

    let program = |named: &Option<Spanned<String>>, usual: &str| match named {
        Some(named) => folder
            .resolve(named.get_ref())
            .map(Some)
            .with_context(|| place_of(named.span())),
        None => folder.resolve(usual).map(|path| path.is_file().then_some(path)),
    };
    let values = Values {
        time_limit: Some(time_limit),
        memory_limit: Some(MEMORY_LIMIT),
        checker: program(&info.checker, "checker.cpp")?,
        validator: program(&info.verifier, "verifier.cpp")?,
        protocol: Some(Protocol::Testlib),
        extras: Some(Extras {
            include_folders: common_headers(&folder.root).into_iter().collect(),
            ..Extras::default()
        }),
        ..Values::default()
    };

    let mut names = generated_names(folder);
    for batch in &info.tests {
        add_names(batch.get_ref(), &mut names).with_context(|| place_of(batch.span()))?;
    }

    let mut submissions = Vec::new();
    let correct = Listed {
        name: "correct.cpp".into(),
        ..Listed::default()
    };
    if folder.root.join("sol").join(&correct.name).is_file() {
        submissions.push(submission(folder, &correct)?);
    }
    for solution in &info.solutions {
        if !solution.get_ref().function {
            submissions.push(submission(folder, solution.get_ref()).with_context(|| place_of(solution.span()))?);
        }
    }
    if values.checker.is_none() {
        notes.advise(format!(
            "{} has no checker.cpp beside it, so outputs are compared",
            text::path(&metadata)
        ));
    }

    Ok(Some(Package {
        root: folder.root.clone(),
        values,
        tests_folder: folder.root.clone(),
        tests: names.iter().map(|name| test(folder, name)).collect::<Result<_>>()?,
        generator: Some("the repository's generate.py"),
        submissions,
        metadata,
        ..Package::default()
    }))
}

fn generated_names(folder: &Folder) -> BTreeSet<String> {
    let inputs = files::list(&folder.root.join("in"));
    inputs
        .iter()
        .filter_map(|input| files::name(input).strip_suffix(".in"))
        .map(String::from)
        .collect()
}

fn add_names(batch: &Series, names: &mut BTreeSet<String>) -> Result<()> {
    ensure!(
        batch.number.saturating_add(names.len()) <= MOST_TESTS,
        "over the limit of {MOST_TESTS} tests"
    );
    let stem = Path::new(&batch.name).with_extension("");
    let stem = files::name(&stem);
    ensure!(
        stem.len() <= 255,
        "{} is too long for a file's name",
        text::quoted(stem)
    );
    names.extend((0..batch.number).map(|index| format!("{stem}_{index:02}")));
    Ok(())
}

fn test(folder: &Folder, name: &str) -> Result<Test> {
    let answer = folder.resolve(&format!("out/{name}.out"))?;
    Ok(Test {
        name: name.into(),
        input: folder.resolve(&format!("in/{name}.in"))?,
        answer: answer.exists().then_some(answer),
        ..Test::default()
    })
}

fn submission(folder: &Folder, solution: &Listed) -> Result<Submission> {
    let mut permitted = Verdicts::ACCEPTED;
    for (is_allowed, outcomes) in [
        (solution.allow_wa, Verdicts::WRONG),
        (solution.allow_re, Verdicts::CRASH),
        (solution.allow_tle, Verdicts::TOO_SLOW),
    ] {
        if is_allowed {
            permitted = permitted.or(outcomes);
        }
    }
    let demand = match &*solution.expect {
        "" | "AC" => Demand::permitting(permitted),
        "WA" => Demand::failing_beside(Verdicts::WRONG, permitted),
        "RE" => Demand::failing_beside(Verdicts::CRASH, permitted),
        "TLE" => Demand::failing_beside(Verdicts::TOO_SLOW, permitted),
        other => bail!("`expect` is {}; there are WA, RE and TLE", text::quoted(other)),
    };
    Ok(Submission {
        path: folder.resolve(&format!("sol/{}", solution.name))?,
        claim: demand.into(),
        is_python_2: false,
    })
}

/// The repository keeps `testlib.h` in `common/`, beside the folders of its categories.
fn common_headers(root: &Path) -> Option<PathBuf> {
    let places = ["common", "../common", "../../common"].map(|place| files::normalize(&root.join(place)));
    places.into_iter().find(|place| place.join("testlib.h").is_file())
}
