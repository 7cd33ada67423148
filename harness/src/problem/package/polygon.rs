//! Polygon's packages: `problem.xml` names every test and program.

use std::collections::HashMap;
use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Context, Result, anyhow, bail};
use roxmltree::{Document, Node, ParsingOptions};

use super::{Demand, Folder, MOST_TESTS, Package, Submission, Test, Verdicts, points, quantity};
use crate::base::{Notes, files, text};
use crate::problem::cases::{Aggregation, Group};
use crate::settings::{Extras, FileName, Protocol, Values};

pub const METADATA: &str = "problem.xml";
/// The group of the tests that have points and no group.
const REST: &str = "tests";

pub fn is_in(folder: &Path) -> bool {
    folder.join(METADATA).is_file()
}

pub fn read(folder: &Folder, notes: &Notes) -> Result<Option<Package>> {
    let metadata = folder.root.join(METADATA);
    let source = folder.read(&metadata)?;
    let document = parse(&metadata, &source)?;
    let problem = Element {
        file: &metadata,
        node: document.root_element(),
    };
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
        extras: Some(Extras {
            include_folders: vec![folder.resolve("files")?],
            standards: standards(problem, folder),
            ..Extras::default()
        }),
        ..Values::default()
    };
    let gives_percent = judging.attribute("treat-points-from-checker-as-percent") == Some("true");
    let (tests, groups) = read_testset(testset, folder, gives_percent)?;
    let patterns = judging
        .children("testset")
        .filter_map(|it| it.child("input-path-pattern")?.node.text());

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
        other_tests: patterns
            .filter_map(|pattern| Some(pattern.trim().rsplit_once('/')?.0.into()))
            .collect(),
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
        anyhow!("{}: {cause}", text::place(file, line))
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
                "{}: the testset {} is not judged",
                other.place(),
                text::quoted(name.unwrap_or_default())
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
            Err(cause) => Err(judging.error(format!("`{key}` is {}: {cause}", text::quoted(name)))),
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
            text::quoted(grader.attribute("path").unwrap_or_default())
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
            notes.advise(format!(
                "{}: the tag {} is not known",
                solution.place(),
                text::quoted(tag)
            ));
            Demand::permitting(Verdicts::ANY)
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
        "main" | "accepted" => Demand::permitting(Verdicts::ACCEPTED),
        "time-limit-exceeded-or-accepted" => Demand::permitting(Verdicts::ACCEPTED.or(Verdicts::TOO_SLOW)),
        "rejected" => Demand::failing(Verdicts::FAILURE),
        "wrong-answer" | "presentation-error" => Demand::failing(Verdicts::WRONG.or(Verdicts::PARTIAL)),
        "time-limit-exceeded" => Demand::failing(Verdicts::TOO_SLOW),
        "memory-limit-exceeded" => Demand::failing(Verdicts::TOO_LARGE),
        "time-limit-exceeded-or-memory-limit-exceeded" => Demand::failing(Verdicts::TOO_SLOW.or(Verdicts::TOO_LARGE)),
        "runtime-error" => Demand::failing(Verdicts::CRASH),
        // Packages use it both for a crash and for an output that breaks the checker.
        "failed" => Demand::failing(Verdicts::CRASH.or(Verdicts::CHECKER_FAILED)),
        _ => return None,
    })
}

/// A source's `type` names its compiler and ends in its standard, as `cpp.gcc13-64-winlibs-g++20` does.
fn standards(problem: Element, folder: &Folder) -> Vec<(PathBuf, String)> {
    let sources = problem.node.descendants().filter(|node| node.has_tag_name("source"));
    let standard = |source: Node| {
        let compiler = source.attribute("type")?.strip_prefix("cpp.")?;
        let year = ["14", "17", "20", "23", "26"]
            .into_iter()
            .find(|year| compiler.ends_with(year));
        Some((
            folder.resolve(source.attribute("path")?).ok()?,
            format!("gnu++{}", year.unwrap_or("11")),
        ))
    };
    sources.filter_map(standard).collect()
}

/// `gives_percent` says that the checker's points are out of 100, and not the test's own.
fn read_testset(testset: Element, folder: &Folder, gives_percent: bool) -> Result<(Vec<Test>, Vec<Group>)> {
    let mut tests = tests(testset, folder)?;
    let mut groups = groups(testset, &tests)?;
    if groups.iter().all(|group| group.points == Some(0.0)) {
        for group in &mut groups {
            group.points = None;
        }
    }
    let by_name: HashMap<&str, &Group> = groups.iter().map(|group| (&*group.name, group)).collect();
    for test in &mut tests {
        let group = test.group.as_deref().map(|name| by_name[name]);
        test.full_marks = if gives_percent {
            Some(100.0)
        } else {
            full_marks(test, group)
        };
    }
    Ok((tests, groups))
}

/// Nothing for a test without points: a checker's 0 there does not say that it was solved.
fn full_marks(test: &Test, group: Option<&Group>) -> Option<f64> {
    let points = match group {
        Some(group) if group.aggregation == Aggregation::Worst && test.worth == 0.0 => group.points?,
        _ => test.worth,
    };
    (points > 0.0).then_some(points)
}

fn tests(testset: Element, folder: &Folder) -> Result<Vec<Test>> {
    let listed: Vec<Element> = testset
        .children("tests")
        .flat_map(|tests| tests.children("test"))
        .collect();
    let count = match testset.child("test-count") {
        Some(count) => count.read(|text| {
            text.parse()
                .with_context(|| format!("{} is no count", text::quoted(text)))
        })?,
        None => listed.len(),
    };
    let count = count.max(listed.len());
    if count > MOST_TESTS {
        return Err(testset.error(format!("over the limit of {MOST_TESTS} tests")));
    }
    let inputs = testset.required_child("input-path-pattern")?;
    let answers = testset.child("answer-path-pattern");
    let mut tests = Vec::new();
    for index in 0..count {
        let path_by = |pattern: Element| pattern.read(|pattern| numbered(pattern, index + 1, folder));
        let input = path_by(inputs)?;
        let name = folder.name_of(&input);
        let mut test = Test {
            name: name.strip_suffix(".in").unwrap_or(&name).into(),
            input,
            answer: answers.map(path_by).transpose()?.filter(|answer| answer.exists()),
            ..Test::default()
        };
        if let Some(element) = listed.get(index) {
            test.worth = element.points()?.unwrap_or(0.0);
            test.group = element
                .attribute("group")
                .filter(|name| !name.is_empty())
                .map(String::from);
        }
        if test.worth > 0.0 {
            test.group.get_or_insert_with(|| REST.into());
        }
        tests.push(test);
    }
    Ok(tests)
}

/// Fills in a pattern such as `tests/%02d`.
fn numbered(pattern: &str, number: usize, folder: &Folder) -> Result<PathBuf> {
    if pattern.len() <= 255
        && let Some((before, rest)) = pattern.split_once('%')
        && let Some((width, after)) = rest.split_once('d')
        && let Ok(width @ 0..=20) = format!("0{width}").parse::<usize>()
    {
        return folder.resolve(&format!("{before}{number:0width$}{after}"));
    }
    bail!("expected a pattern such as tests/%02d, not {}", text::quoted(pattern))
}

/// In the order of their first tests.
fn groups(testset: Element, tests: &[Test]) -> Result<Vec<Group>> {
    let mut groups: Vec<Group> = Vec::new();
    let mut index_of = HashMap::new();
    for test in tests {
        let Some(name) = &test.group else { continue };
        let index = *index_of.entry(&**name).or_insert_with(|| {
            groups.push(Group {
                name: name.clone(),
                aggregation: Aggregation::Sum,
                ..Group::default()
            });
            groups.len() - 1
        });
        *groups[index].points.get_or_insert(0.0) += test.worth;
    }

    for element in testset.children("groups").flat_map(|groups| groups.children("group")) {
        // A group without tests earns nothing and holds back no other.
        let Some(&index) = index_of.get(element.required_attribute("name")?) else {
            continue;
        };
        let group = &mut groups[index];
        match element.attribute("points-policy") {
            None | Some("each-test") => {}
            Some("complete-group") => {
                group.aggregation = Aggregation::Worst;
                group.points = element.points()?.or(group.points);
            }
            Some(other) => return Err(element.error(format!("the points policy {} is not known", text::quoted(other)))),
        }
        for dependency in element
            .children("dependencies")
            .flat_map(|it| it.children("dependency"))
        {
            group.requires.push(dependency.required_attribute("group")?.into());
        }
    }
    Ok(groups)
}

/// An XML element whose errors say where it stands.
#[derive(Clone, Copy)]
struct Element<'a> {
    file: &'a Path,
    node: Node<'a, 'a>,
}

impl<'a> Element<'a> {
    fn place(self) -> String {
        let position = self.node.document().text_pos_at(self.node.range().start);
        text::place(self.file, position.row as usize)
    }

    fn error(self, cause: impl Display) -> anyhow::Error {
        anyhow!("{}: {cause}", self.place())
    }

    fn children(self, name: &'a str) -> impl Iterator<Item = Self> {
        let named = self.node.children().filter(move |node| node.has_tag_name(name));
        named.map(move |node| Self { node, ..self })
    }

    fn child(self, name: &'a str) -> Option<Self> {
        self.children(name).next()
    }

    /// Follows names with `/` between them.
    fn find(self, path: &'a str) -> Option<Self> {
        path.split('/').try_fold(self, Self::child)
    }

    fn required_child(self, name: &'a str) -> Result<Self> {
        self.child(name)
            .ok_or_else(|| self.error(format!("<{name}> is missing here")))
    }

    fn attribute(self, name: &str) -> Option<&'a str> {
        self.node.attribute(name)
    }

    fn required_attribute(self, name: &str) -> Result<&'a str> {
        self.attribute(name)
            .ok_or_else(|| self.error(format!("`{name}` is missing here")))
    }

    /// Reads its text, and says where it stands if `parse` refuses it.
    fn read<T>(self, parse: impl FnOnce(&'a str) -> Result<T>) -> Result<T> {
        parse(self.node.text().unwrap_or_default().trim()).with_context(|| self.place())
    }

    fn points(self) -> Result<Option<f64>> {
        self.attribute("points")
            .map(points)
            .transpose()
            .with_context(|| self.place())
    }
}
