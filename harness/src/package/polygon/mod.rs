//! Polygon's packages: `problem.xml` names every test and program.

mod element;
mod testset;

use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Context, Result, anyhow};
use element::Element;
use roxmltree::{Document, ParsingOptions};

use super::folder::{Folder, place, quantity, quote};
use super::{Demand, Outcome, Outcomes, Package, Submission};
use crate::base::{Notes, files, text};
use crate::settings::{FileName, Protocol, Values};

pub const METADATA: &str = "problem.xml";

pub fn is_in(folder: &Path) -> bool {
    folder.join(METADATA).is_file()
}

pub fn read(folder: &Folder, notes: &Notes) -> Result<Option<Package>> {
    let metadata = folder.root.join(METADATA);
    let source = folder.read(&metadata)?;
    let document = parse(&metadata, &source)?;
    let problem = Element::new(&metadata, document.root_element());
    let Some(judging) = problem.child("judging") else {
        return Ok(None);
    };
    if judging
        .attribute("run-count")
        .is_some_and(|count| !matches!(count, "" | "1"))
    {
        return Err(judging.error("`run-count` asks for several runs of a solution, which cannot be judged here"));
    }
    mention_graders(problem, notes);

    let testset = main_testset(judging, notes)?;
    let program = |path| problem.find(path).map(|it| source_of(it, folder)).transpose();
    let values = Values {
        time_limit: limit(testset, "time-limit", "ms")?,
        memory_limit: limit(testset, "memory-limit", "B")?,
        input_file: named_file(judging, "input-file")?,
        output_file: named_file(judging, "output-file")?,
        checker: program("assets/checker")?,
        interactor: program("assets/interactor")?,
        validator: program("assets/validators/validator")?.or(program("assets/validator")?),
        protocol: Some(Protocol::Testlib),
        ..Values::default()
    };
    let gives_percent = judging.attribute("treat-points-from-checker-as-percent") == Some("true");
    let (tests, groups) = testset::read(testset, folder, gives_percent)?;

    Ok(Some(Package {
        root: folder.root.clone(),
        metadata: metadata.clone(),
        values,
        tests_folder: tests
            .first()
            .map_or(&*folder.root, |test| files::folder_of(&test.input))
            .into(),
        tests,
        generator: Some("its doall.sh or doall.bat"),
        groups,
        submissions: submissions(problem, folder, notes)?,
        include_folders: vec![folder.resolve("files")?],
        ..Package::default()
    }))
}

fn parse<'a>(file: &Path, source: &'a str) -> Result<Document<'a>> {
    // Only a DTD can define entities.
    let options = ParsingOptions {
        allow_dtd: false,
        ..ParsingOptions::default()
    };
    Document::parse_with_options(source, options).map_err(|error| {
        use roxmltree::Error::{DtdDetected, UnclosedRootNode, UnexpectedEndOfStream};
        let line = match error {
            DtdDetected => source.lines().take_while(|line| !line.contains("<!DOCTYPE")).count() + 1,
            UnclosedRootNode | UnexpectedEndOfStream => source.lines().count(),
            _ => error.pos().row as usize,
        };
        let cause = match error {
            DtdDetected => "a DOCTYPE is refused, since its entities could be of any size".into(),
            _ => text::clip(&text::escape(error.to_string()), 200),
        };
        anyhow!("{}: {cause}", place(file, line))
    })
}

fn main_testset<'a>(judging: Element<'a>, notes: &Notes) -> Result<Element<'a>> {
    let named = judging
        .children("testset")
        .find(|it| it.attribute("name") == Some("tests"));
    let main = named.map_or_else(|| judging.required_child("testset"), Ok)?;
    for other in judging.children("testset") {
        // Pretests are some of the tests over again.
        let name = other.attribute("name");
        if name != main.attribute("name") && name != Some("pretests") {
            notes.advise(format!(
                "{}: the testset `{}` is not judged",
                other.place(),
                quote(name.unwrap_or_default())
            ));
        }
    }
    Ok(main)
}

fn limit<T: FromStr<Err = String>>(testset: Element, name: &'static str, unit: &str) -> Result<Option<T>> {
    let Some(element) = testset.child(name) else {
        return Ok(None);
    };
    element.read(|number| quantity(number, unit)).map(Some)
}

fn named_file(judging: Element, key: &str) -> Result<Option<FileName>> {
    match judging.attribute(key) {
        None | Some("" | "stdin" | "stdout") => Ok(None),
        Some(name) => match name.parse() {
            Ok(name) => Ok(Some(name)),
            Err(cause) => Err(judging.error(format!("`{key}` is `{}`: {cause}", quote(name)))),
        },
    }
}

/// Its binaries are for another machine. A checker has a second copy at the top.
fn source_of(program: Element, folder: &Folder) -> Result<PathBuf> {
    let path_in = |element: Element| {
        let written = element.required_attribute("path")?;
        folder.resolve(written).with_context(|| element.place())
    };
    let source = path_in(program.required_child("source")?)?;
    match program.child("copy").map(path_in).transpose()? {
        Some(copy) if !source.exists() && copy.exists() => Ok(copy),
        _ => Ok(source),
    }
}

fn mention_graders(problem: Element, notes: &Notes) {
    let Some(resources) = problem.find("files/resources") else {
        return;
    };
    let is_for_solutions = |file: &Element| {
        let mut assets = file.children("assets").flat_map(|assets| assets.children("asset"));
        assets.any(|asset| asset.attribute("name") == Some("solution"))
    };
    if let Some(grader) = resources.children("file").find(is_for_solutions) {
        notes.advise(format!(
            "{}: the judge builds solutions together with {}, which is not done here",
            grader.place(),
            quote(grader.attribute("path").unwrap_or_default())
        ));
    }
}

fn submissions(problem: Element, folder: &Folder, notes: &Notes) -> Result<Vec<Submission>> {
    let Some(solutions) = problem.find("assets/solutions") else {
        return Ok(Vec::new());
    };
    let mut submissions = Vec::new();
    for solution in solutions.children("solution") {
        let path = source_of(solution, folder)?;
        let tag = solution.required_attribute("tag")?;
        if tag == "do-not-run" {
            continue;
        }
        let demand = demand_of(tag).unwrap_or_else(|| {
            notes.advise(format!("{}: the tag `{}` is not known", solution.place(), quote(tag)));
            Demand::permitting(Outcomes::ANY)
        });
        let language = solution.required_child("source")?.attribute("type");
        submissions.push(Submission {
            path,
            claim: demand.into(),
            is_python_2: matches!(language, Some("python.2" | "python.pypy2")),
        });
    }
    Ok(submissions)
}

fn demand_of(tag: &str) -> Option<Demand> {
    Some(match tag {
        "main" | "accepted" => Demand::permitting(Outcomes::ACCEPTED),
        "time-limit-exceeded-or-accepted" => Demand::permitting(Outcomes::ACCEPTED.or(Outcomes::TOO_SLOW)),
        "rejected" => Demand::failing(Outcomes::FAILURE),
        "wrong-answer" | "presentation-error" => Demand::failing(Outcomes::WRONG.or(Outcomes::PARTIAL)),
        "time-limit-exceeded" => Demand::failing(Outcomes::TOO_SLOW),
        "memory-limit-exceeded" => Demand::failing(Outcomes::TOO_LARGE),
        "time-limit-exceeded-or-memory-limit-exceeded" => Demand::failing(Outcomes::TOO_SLOW.or(Outcomes::TOO_LARGE)),
        "runtime-error" => Demand::failing(Outcomes::CRASH),
        // Packages use it both for a crash and for an output that breaks the checker.
        "failed" => Demand::failing(Outcomes::CRASH.or(Outcomes::only(Outcome::CheckerFailed))),
        _ => return None,
    })
}
