//! Kattis's packages, in the versions `legacy` and `2025-09` and the drafts between. Here is `problem.yaml`.

mod data;
mod scoring;
mod submissions;
mod validators;
mod yaml;

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::str::FromStr;

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Deserializer};

use self::data::Data;
pub use self::submissions::claim_of_folder;
use self::yaml::{AnyKeys, Key, List, Yaml};
use super::{Folder, Package, Test, quantity};
use crate::base::{Notes, Size, Time, files, text};
use crate::settings::{Constants, Extras, Values};

pub const METADATA: &str = "problem.yaml";
pub const DOMJUDGE_METADATA: &str = "domjudge-problem.ini";

// What the specification calls a judge's typical defaults.
const USUAL_MEMORY: Size = Size::gib(2);
const USUAL_OUTPUT: Size = Size::mib(8);
const USUAL_VALIDATION_TIME: Time = Time::seconds(60);
const USUAL_PASSES: u16 = 2;

/// Of every version. Most only describe the problem.
const KNOWN_KEYS: &str = "problem_format_version type limits validation validator_flags grading scoring constants \
    allow_file_writing languages name uuid version author authors credits source source_url license rights_owner \
    embargo_until embargo-until keywords verified comment";
const KNOWN_LIMITS: &str = "time_limit memory output code validation_passes validation_time validation_memory \
    validation_output time_multiplier time_multipliers time_safety_margin time_resolution compilation_time \
    compilation_memory";

#[derive(Default, Deserialize)]
#[serde(default)]
struct Metadata {
    problem_format_version: Key<String>,
    #[serde(rename = "type")]
    kind: Key,
    validation: Key,
    validator_flags: Key,
    grading: Key,
    scoring: Key,
    languages: Key,
    constants: Key,
    #[serde(deserialize_with = "or_default")]
    limits: StatedLimits,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct StatedLimits {
    time_limit: Key<String>,
    memory: Key<String>,
    output: Key<String>,
    code: Key<String>,
    validation_passes: Key<String>,
    validation_time: Key<String>,
    validation_memory: Key<String>,
}

/// A key without a value counts as absent.
fn or_default<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(value: D) -> Result<T, D::Error> {
    Option::deserialize(value).map(Option::unwrap_or_default)
}

/// What `problem.yaml` says of the kind of problem.
#[derive(Default)]
struct Kattis {
    metadata: Yaml<Metadata>,
    is_legacy: bool,
    has_own_validator: bool,
    is_interactive: bool,
    is_multi_pass: bool,
    is_scoring: bool,
    /// Whether `validation` says that the validator gives scores.
    validator_scores: bool,
}

pub fn is_in(folder: &Path) -> bool {
    folder.join(METADATA).is_file() || (folder.join(DOMJUDGE_METADATA).is_file() && folder.join("data").is_dir())
}

pub fn read(folder: &Folder, notes: &Notes) -> Result<Option<Package>> {
    let root = &folder.root;
    // Hydro has a `problem.yaml` too.
    if !["data", "submissions", "generators"]
        .iter()
        .any(|name| root.join(name).is_dir())
    {
        return Ok(None);
    }
    let problem = Kattis::read(folder, notes)?;
    let constants = problem.constants()?;
    let data = Data::read(folder, &constants, notes)?;
    let mut common = problem.limits(folder, constants, notes)?;
    validators::add_programs(&problem, &data.secret, folder, &mut common)?;
    problem.mention_what_is_not_followed(root, notes);

    let usual = validators::Arguments::read(&problem, &data.secret);
    let mut variants = Vec::new();
    let mut variant_of = HashMap::from([(usual.words(), None)]);
    let mut tests = Vec::new();
    for found in &data.tests {
        let arguments = validators::Arguments::read(&problem, &found.configs);
        if let Entry::Vacant(entry) = variant_of.entry(arguments.words()) {
            entry.insert(Some(variants.len()));
            variants.push(arguments.apply_to(common.clone())?);
        }
        tests.push(Test {
            name: format!("data/{}", found.name),
            input: found.input.clone(),
            answer: found.answer.clone(),
            variant: variant_of[&arguments.words()],
            group: Some(found.folder.clone()),
            ..Test::default()
        });
    }
    let groups = scoring::read(&problem, &data, &mut tests, notes)?;
    let hides_points = common.has_referee() && problem.is_scoring && groups.iter().all(|it| it.points.is_none());

    Ok(Some(Package {
        root: root.clone(),
        metadata: problem.metadata.file.clone(),
        values: usual.apply_to(common)?,
        variants,
        tests_folder: root.join("data"),
        groups,
        tests,
        generator: root
            .join("generators/generators.yaml")
            .is_file()
            .then_some("BAPCtools' `bt generate`"),
        submissions: submissions::read(folder, problem.is_legacy, hides_points)?,
        ..Package::default()
    }))
}

impl Kattis {
    fn read(folder: &Folder, notes: &Notes) -> Result<Self> {
        let mut problem = Self {
            is_legacy: true,
            ..Self::default()
        };
        let file = folder.root.join(METADATA);
        if !file.is_file() {
            problem.metadata.file = folder.root.join(DOMJUDGE_METADATA);
            return Ok(problem);
        }
        let text = folder.read(&file)?;
        let metadata = Yaml::<Metadata>::parse(&file, &text)?;
        mention_unknown_keys(&file, &text, notes)?;

        if let Some(version) = metadata.get(|it| &it.problem_format_version) {
            let name = version.value.as_str();
            problem.is_legacy = name.starts_with("legacy");
            if !problem.is_legacy && !matches!(name, "2025-09" | "2023-07") && !name.ends_with("draft") {
                notes.advise(format!(
                    "{}: the version {} is read as 2025-09",
                    version.place(),
                    text::quoted(name)
                ));
            }
        }
        for kind in [metadata.get(|it| &it.kind), metadata.get(|it| &it.validation)]
            .into_iter()
            .flatten()
        {
            // One draft wrote `interactive: true` for the word `interactive`.
            let switches = &kind.value.named;
            problem.has_own_validator |= !switches.is_empty();
            let switched_on = switches
                .keys()
                .filter(|word| switches[*word].text.eq_ignore_ascii_case("true"));
            for word in kind.value.words.iter().chain(switched_on) {
                problem.add_kind(word).with_context(|| kind.place())?;
            }
        }
        problem.has_own_validator |= problem.is_interactive || problem.is_multi_pass;
        Ok(Self { metadata, ..problem })
    }

    fn add_kind(&mut self, word: &str) -> Result<()> {
        match word {
            "pass-fail" | "default" => {}
            "custom" => self.has_own_validator = true,
            "interactive" => self.is_interactive = true,
            "multi-pass" | "multipass" => self.is_multi_pass = true,
            "scoring" => self.is_scoring = true,
            "score" => self.validator_scores = true,
            "submit-answer" => bail!("a `submit-answer` problem takes answers, not a program"),
            other => bail!("{} is no known kind of problem", text::quoted(other)),
        }
        Ok(())
    }

    /// Each is a value, or a map of its `value` and other spellings of it.
    fn constants(&self) -> Result<Constants> {
        let mut texts = BTreeMap::new();
        let Some(stated) = self.metadata.get(|it| &it.constants) else {
            return Ok(Constants(texts));
        };
        for (name, constant) in &stated.value.named {
            if name.len() > 255 {
                return Err(stated.error("a constant's name is over the limit of 255 bytes"));
            }
            let value = constant.named.get("value").unwrap_or(constant);
            let mut define =
                |suffix: &str, value: &List| texts.insert(["{{", name, suffix, "}}"].concat(), value.text.clone());
            define("", value);
            define(".value", value);
            for (spelling, value) in &constant.named {
                define(&format!(".{spelling}"), value);
            }
        }
        Ok(Constants(texts))
    }

    fn limits(&self, folder: &Folder, constants: Constants, notes: &Notes) -> Result<Values> {
        let passes = self.metadata.get(|it| &it.limits.validation_passes);
        let passes = passes.map(|passes| passes.read(count_of_passes)).transpose()?;
        let domjudge_time = read_domjudge(folder, notes)?;
        let time = self.limit(|it| &it.time_limit, "s")?;
        Ok(Values {
            time_limit: time.or(read_timelimit(folder)?).or(domjudge_time),
            memory_limit: self.limit(|it| &it.memory, "MiB")?.or(Some(USUAL_MEMORY)),
            output_limit: self.limit(|it| &it.output, "MiB")?.or(Some(USUAL_OUTPUT)),
            passes: passes.or(self.is_multi_pass.then_some(USUAL_PASSES)),
            extras: Some(Extras {
                root: folder.root.clone(),
                constants,
                included: files::list(&folder.root.join("include")),
                counts_stderr: !self.is_legacy,
                referee_time: self
                    .limit(|it| &it.validation_time, "s")?
                    .or(Some(USUAL_VALIDATION_TIME)),
                referee_memory: self.limit(|it| &it.validation_memory, "MiB")?,
                ..Extras::default()
            }),
            ..Values::default()
        })
    }

    fn limit<T: FromStr<Err = String>>(&self, key: fn(&StatedLimits) -> &Key<String>, unit: &str) -> Result<Option<T>> {
        let stated = self.metadata.get(|it| key(&it.limits));
        stated
            .map(|stated| stated.read(|number| quantity(number, unit)))
            .transpose()
    }

    fn mention_what_is_not_followed(&self, root: &Path, notes: &Notes) {
        if let Some(code) = self.metadata.get(|it| &it.limits.code) {
            notes.advise(format!(
                "{}: `code` limits a source's size, which is not checked here",
                code.place()
            ));
        }
        if let Some(languages) = self.metadata.get(|it| &it.languages)
            && languages.value.words != ["all"]
        {
            notes.advise(format!(
                "{}: `languages` allows only some, which is not checked here",
                languages.place()
            ));
        }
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
}

fn mention_unknown_keys(file: &Path, text: &str, notes: &Notes) -> Result<()> {
    #[derive(Default, Deserialize)]
    struct Nested {
        limits: Option<AnyKeys>,
    }
    let top = Yaml::<AnyKeys>::parse(file, text)?;
    top.mention_unknown(&top.keys, KNOWN_KEYS, notes);
    if let Some(limits) = Yaml::<Nested>::parse(file, text)?.keys.limits {
        top.mention_unknown(&limits, KNOWN_LIMITS, notes);
    }
    Ok(())
}

fn count_of_passes(text: &str) -> Result<u16> {
    let passes = text.parse().ok().filter(|passes| (1..=1000).contains(passes));
    passes.context("expected a count of passes from 1 to 1000")
}

fn read_timelimit(folder: &Folder) -> Result<Option<Time>> {
    let file = folder.root.join(".timelimit");
    if !file.exists() {
        return Ok(None);
    }
    quantity(&folder.read(&file)?, "s")
        .map(Some)
        .with_context(|| text::place(&file, 1))
}

/// Gives DOMjudge's time limit.
fn read_domjudge(folder: &Folder, notes: &Notes) -> Result<Option<Time>> {
    let file = folder.root.join(DOMJUDGE_METADATA);
    if !file.exists() {
        return Ok(None);
    }
    let mut time = None;
    for (line, number) in folder.read(&file)?.lines().zip(1..) {
        let without_comment = line.split([';', '#']).next().unwrap_or_default();
        let Some((key, value)) = without_comment.split_once('=') else {
            continue;
        };
        let key = key.trim();
        let value = value.trim().trim_matches(['\'', '"']);
        let place = text::place(&file, number);
        if key == "timelimit" {
            time = Some(quantity(value, "s").context(place)?);
        } else if key.starts_with("special_") && !value.is_empty() {
            notes.advise(format!(
                "{place}: {} is not read, since it is about a program on the judge's server",
                text::quoted(key)
            ));
        }
    }
    Ok(time)
}
