//! Reads each source of settings into a `Layer`, and folds the layers once into `Settings`. The strongest layer that
//! has a value gives it. Languages and online judges are tables, which merge key by key.

mod extras;
pub mod judge;
pub mod language;
pub mod layer;
mod limits;
mod rule;
#[cfg(test)]
mod tests;
mod values;
mod words;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

pub use self::extras::{Constants, Extras};
pub use self::judge::{Compiler, Judge, Version};
pub use self::language::{Language, Languages};
pub use self::layer::{Layer, Origin};
pub use self::limits::Limits;
pub use self::rule::{Allowance, Code, Rule, undeclared};
pub use self::values::{FileName, Protocol, Values};
pub use self::words::{Placeholders, Words};
use crate::base::{Decoding, Points, Size, Time, files, text};
use crate::check::{Match, Rules, Strict, Tolerance};
use crate::shape::Shape;
use crate::source;

/// What is in force. `harness/docs/settings.md` explains each.
pub struct Settings {
    pub judge: Option<Judge>,
    pub limits: Limits,
    pub rules: Rules,
    pub decoding: Decoding,
    pub named_files: NamedFiles,
    pub checker: Option<PathBuf>,
    pub interactor: Option<PathBuf>,
    pub protocol: Protocol,
    pub referee_args: Words,
    /// The most passes that a referee may ask for.
    pub passes: u16,
    /// Whether no case can be judged without an interactor.
    pub interactive: bool,
    /// The names of the cases that test only the limits.
    pub no_answer: Vec<String>,
    pub grader: Option<PathBuf>,
    pub local: bool,
    pub submit: Words,
    pub generator: Option<PathBuf>,
    pub generator_args: Words,
    pub reference: Option<PathBuf>,
    pub validator: Option<PathBuf>,
    pub validator_args: Words,
    pub solution: Option<PathBuf>,
    pub url: Option<String>,
    /// The language of a new problem.
    pub language: String,
    pub points: BTreeMap<String, Points>,
    pub languages: Languages,
    pub extras: Extras,
    /// What they were folded from, weakest first.
    pub layers: Vec<Layer>,
    /// The same values as text, for `harness settings`.
    pub shown: Vec<Shown>,
}

/// The files that a solution uses in place of stdin and stdout.
#[derive(Clone, Debug, Default)]
pub struct NamedFiles {
    pub input: Option<FileName>,
    pub output: Option<FileName>,
}

/// One value as the user would write it, and the layer that gave it.
#[derive(Clone)]
pub struct Shown {
    pub key: String,
    pub value: String,
    pub origin: Origin,
}

impl Settings {
    /// `layers` has the weakest first.
    pub fn fold(mut layers: Vec<Layer>) -> Result<Self> {
        let judge = Judge::named_by(&layers)?;
        if let Some(judge) = &judge {
            let is_weaker = |layer: &&Layer| matches!(layer.origin, Origin::BuiltIn | Origin::User(_));
            layers.insert(layers.iter().take_while(is_weaker).count(), judge.layer());
        }
        drop_what_is_overruled(&mut layers);

        let extras = layers
            .iter()
            .find_map(|layer| layer.values.extras.clone())
            .unwrap_or_default();
        let mut fold = Fold {
            layers: &layers,
            shown: Vec::new(),
        };
        fold.optional("judge", |it| &it.judge);
        fold.optional("shape", |it| &it.shape);
        if let Some(limit) = judge.as_ref().and_then(|judge| judge.source_limit) {
            fold.record("source-limit", limit.setting(), &Origin::Judge);
        }
        Ok(Self {
            judge,
            limits: Limits {
                time: fold.value("time-limit", |it| &it.time_limit, Time::seconds(2)),
                memory: fold.value("memory-limit", |it| &it.memory_limit, Size::mib(256)),
                output: fold.optional("output-limit", |it| &it.output_limit),
                stack: fold.optional("stack-limit", |it| &it.stack_limit),
                counts_stderr: extras.counts_stderr,
            },
            rules: Rules {
                mode: fold.value("match", |it| &it.mode, Match::Lines),
                tolerance: fold.optional("tolerance", |it| &it.tolerance),
                ignore_case: fold.value("ignore-case", |it| &it.ignore_case, false),
                strict: fold.optional("strict", |it| &it.strict).unwrap_or_default(),
            },
            decoding: if fold.value("raw", |it| &it.raw, false) {
                Decoding::Raw
            } else {
                Decoding::Text
            },
            named_files: NamedFiles {
                input: fold.optional("input-file", |it| &it.input_file),
                output: fold.optional("output-file", |it| &it.output_file),
            },
            checker: fold.optional("checker", |it| &it.checker),
            interactor: fold.optional("interactor", |it| &it.interactor),
            protocol: fold.value("protocol", |it| &it.protocol, Protocol::Testlib),
            referee_args: fold.words("referee-args", |it| &it.referee_args),
            passes: fold.value("passes", |it| &it.passes, 10),
            interactive: fold.optional("interactive", |it| &it.interactive).unwrap_or(false),
            no_answer: fold.optional("no-answer", |it| &it.no_answer).unwrap_or_default(),
            grader: fold.optional("grader", |it| &it.grader),
            local: fold.optional("local", |it| &it.local).unwrap_or(false),
            submit: fold.words("submit", |it| &it.submit),
            generator: fold.optional("generator", |it| &it.generator),
            generator_args: fold.words("generator-args", |it| &it.generator_args),
            reference: fold.optional("reference", |it| &it.reference),
            validator: fold.optional("validator", |it| &it.validator),
            validator_args: fold.words("validator-args", |it| &it.validator_args),
            solution: fold.optional("solution", |it| &it.solution),
            url: fold.optional("url", |it| &it.url),
            language: fold.value("language", |it| &it.language, "rust".into()),
            points: fold.points(),
            languages: Languages::of_layers(&layers)?,
            extras,
            shown: fold.shown,
            layers,
        })
    }

    /// The stack that a judge gives one language, unless the problem or a flag sets the stack's limit.
    pub fn stack_of(&self, compiler: &Compiler) -> Option<Size> {
        let mut stronger = self.layers.iter().rev().take_while(|it| it.origin != Origin::Judge);
        let is_overruled = stronger.any(|layer| layer.values.stack_limit.is_some());
        compiler.stack.filter(|_| !is_overruled)
    }

    /// It is read only when it is asked for, since a mistake in it must not stop a run.
    pub fn shape(&self) -> Result<Option<Shape>> {
        for layer in self.layers.iter().rev() {
            if let Some(text) = &layer.values.shape {
                return text.parse().map(Some).with_context(|| layer.place_of("shape"));
            }
        }
        Ok(None)
    }

    /// Says so if a solution that has failed may need the files that the judge adds to it, which is not done here.
    pub fn lack_of_included_files(&self, solution: &Path, is_built: bool) -> Option<String> {
        let language = self.languages.of_program(solution)?;
        let is_for_it = |folder: &&PathBuf| {
            let name = files::name(folder);
            name == "default" || language::canonical_name(name.trim_end_matches(['2', '3'])) == language.name
        };
        let code: Vec<u8> = files::walk(solution, &[])
            .flat_map(|path| source::read(&path))
            .flatten()
            .collect();
        // A source may be the driver that calls the solution. Any other file is opened by its name.
        let is_needed = |file: PathBuf| {
            language.claims(&file) || text::contains(&code, &file.file_stem().unwrap_or_default().to_string_lossy())
        };
        let mut folders = self.extras.included.iter().filter(is_for_it);
        let folder = folders.find(|folder| !is_built || files::walk(folder, &[]).any(is_needed))?;
        Some(format!(
            "the judge adds the files of {} to it, which is not done here",
            text::path(folder)
        ))
    }

    /// A package may state them.
    pub fn referee_limits(&self) -> Limits {
        let usual = self.limits.for_referee();
        Limits {
            time: self.extras.referee_time.unwrap_or(usual.time),
            memory: self.extras.referee_memory.unwrap_or(usual.memory),
            ..usual
        }
    }

    /// Whether a program decides, so that a case needs no answer.
    pub fn has_referee(&self) -> bool {
        self.checker.is_some() || self.interactor.is_some()
    }
}

/// Some keys say one thing together, so a layer that sets one overrules the others below it.
fn drop_what_is_overruled(layers: &mut [Layer]) {
    for index in 0..layers.len() {
        let (weaker, rest) = layers.split_at_mut(index);
        let stronger = &mut rest[0];
        if stronger.values.tolerance.is_some() {
            stronger.values.mode.get_or_insert(Match::Tokens);
        }
        for layer in weaker {
            if stronger.values.matches_by_layout() {
                layer.values.tolerance = None;
            }
            if matches!(layer.origin, Origin::Package) {
                give_way(&mut layer.values, &stronger.values);
            }
        }
    }
}

/// A package's way of judging yields as a whole to another that the user picks.
fn give_way(package: &mut Values, user: &Values) {
    if user.sets_matching() && package.interactor.is_none() {
        package.checker = None;
    }
    // Under Kattis one program decides alone, and the user's is called as the user says.
    if user.has_referee() && package.protocol == Some(Protocol::Kattis) {
        package.checker = None;
        package.interactor = None;
        package.protocol = None;
        if user.protocol != Some(Protocol::Kattis) {
            package.referee_args = None;
        }
    }
}

struct Fold<'a> {
    layers: &'a [Layer],
    shown: Vec<Shown>,
}

impl Fold<'_> {
    fn optional<T: Written + Clone>(&mut self, key: &str, field: fn(&Values) -> &Option<T>) -> Option<T> {
        let layer = self.layers.iter().rfind(|layer| field(&layer.values).is_some())?;
        let value = field(&layer.values).clone()?;
        self.record(key, value.written(), &layer.origin);
        Some(value)
    }

    fn value<T: Written + Clone>(&mut self, key: &str, field: fn(&Values) -> &Option<T>, default: T) -> T {
        self.optional(key, field).unwrap_or_else(|| {
            self.record(key, default.written(), &Origin::BuiltIn);
            default
        })
    }

    fn words(&mut self, key: &str, field: fn(&Values) -> &Option<Words>) -> Words {
        self.optional(key, field).unwrap_or_default()
    }

    fn points(&mut self) -> BTreeMap<String, Points> {
        let mut all = BTreeMap::new();
        for layer in self.layers {
            for (name, group) in &layer.values.groups {
                let Some(points) = group.points else { continue };
                self.record(&format!("groups.{name}.points"), points.0.to_string(), &layer.origin);
                all.insert(name.clone(), points);
            }
        }
        all
    }

    fn record(&mut self, key: &str, value: String, origin: &Origin) {
        self.shown.push(Shown {
            key: key.into(),
            value,
            origin: origin.clone(),
        });
    }
}

trait Written {
    fn written(&self) -> String;
}

macro_rules! written {
    ($($kind:ty),+ => $write:expr) => {$(
        impl Written for $kind {
            fn written(&self) -> String {
                $write(self)
            }
        }
    )+};
}

written!(bool, u16, String, FileName, Strict, Tolerance, Words => ToString::to_string);
written!(Match, Protocol => |choice| format!("{choice:?}").to_lowercase());
written!(Vec<String> => |names: &Vec<String>| names.join(", "));
written!(PathBuf => text::path);
written!(Time => |time: &Time| time.setting());
written!(Size => |size: &Size| size.setting());
