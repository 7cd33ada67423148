//! Folds layers into the settings that are in force. The last layer that has a value gives it.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::ValueEnum;

use super::{FileName, Layer, Limits, NamedFiles, Origin, Points, Protocol, Settings, Values, judge};
use crate::base::{Notes, Size, Time, text};
use crate::cases::Decoding;
use crate::check::{Match, Rules, Strict, Tolerance};
use crate::language::{
    Languages, Words, {self},
};
use crate::profile::Profile;

/// One value in force.
pub struct Entry {
    pub key: String,
    pub value: String,
    pub origin: Origin,
}

impl Settings {
    /// `layers` has the weakest first.
    pub fn fold(mut layers: Vec<Layer>, notes: &Notes) -> Result<Self> {
        let profile = judge::insert_layer(&mut layers)?;
        drop_what_is_overruled(&mut layers);
        let mut fold = Fold {
            layers: &layers,
            entries: Vec::new(),
        };
        let settings = Self {
            judge: fold.judge(profile.as_ref()),
            profile,
            names_a_judge: layers.iter().any(|layer| layer.values.judge.is_some()),
            judges: layers.iter().map(|layer| layer.values.judges.clone()).collect(),
            limits: Limits {
                time: fold.value("time-limit", |it| &it.time_limit, Time::seconds(2)),
                memory: fold.value("memory-limit", |it| &it.memory_limit, Size::mib(256)),
                output: fold.optional("output-limit", |it| &it.output_limit),
                stack: fold.optional("stack-limit", |it| &it.stack_limit),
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
            referee_args: fold.optional("referee-args", |it| &it.referee_args).unwrap_or_default(),
            passes: fold.value("passes", |it| &it.passes, 10),
            generator: fold.optional("generator", |it| &it.generator),
            generator_args: fold
                .optional("generator-args", |it| &it.generator_args)
                .unwrap_or_default(),
            reference: fold.optional("reference", |it| &it.reference),
            validator: fold.optional("validator", |it| &it.validator),
            validator_args: fold
                .optional("validator-args", |it| &it.validator_args)
                .unwrap_or_default(),
            solution: fold.optional("solution", |it| &it.solution),
            url: fold.optional("url", |it| &it.url),
            language: fold.value("language", |it| &it.language, "rust".into()),
            points: fold.points(),
            languages: fold.languages()?,
            entries: fold.entries,
        };
        let has_matching_flag = layers
            .iter()
            .any(|it| it.origin == Origin::Flags && it.values.sets_matching());
        if has_matching_flag && settings.has_referee() {
            notes.warn("--match, --tolerance and --ignore-case do nothing beside a checker or interactor");
        }
        Ok(settings)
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
            if matches!(layer.origin, Origin::Package(_)) {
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
    entries: Vec<Entry>,
}

impl Fold<'_> {
    fn optional<T: Shown + Clone>(&mut self, key: &str, field: fn(&Values) -> &Option<T>) -> Option<T> {
        let layer = self.layers.iter().rfind(|layer| field(&layer.values).is_some())?;
        let value = field(&layer.values).clone()?;
        self.record(key.into(), value.shown(), &layer.origin);
        Some(value)
    }

    fn value<T: Shown + Clone>(&mut self, key: &str, field: fn(&Values) -> &Option<T>, default: T) -> T {
        self.optional(key, field).unwrap_or_else(|| {
            self.record(key.into(), default.shown(), &Origin::BuiltIn);
            default
        })
    }

    fn judge(&mut self, profile: Option<&Profile>) -> Option<String> {
        self.optional("judge", |it| &it.judge);
        let profile = profile?;
        if let Some(limit) = profile.source_limit {
            self.record(
                "source-limit".into(),
                limit.shown(),
                &Origin::Judge(profile.name.clone()),
            );
        }
        Some(profile.name.clone())
    }

    fn points(&mut self) -> BTreeMap<String, Points> {
        let mut all = BTreeMap::new();
        for layer in self.layers {
            for (name, group) in &layer.values.groups {
                let Some(points) = group.points else { continue };
                self.record(format!("groups.{name}.points"), points.0.to_string(), &layer.origin);
                all.insert(name.clone(), points);
            }
        }
        all
    }

    fn languages(&mut self) -> Result<Languages> {
        let mut languages = Languages::default();
        for layer in self.layers {
            for (typed, definition) in &layer.values.languages {
                let name = language::canonical_name(typed);
                for (key, value) in definition.entries() {
                    self.record(format!("languages.{name}.{key}"), value, &layer.origin);
                }
                languages.define(&name, definition.clone()).with_context(|| {
                    let place = layer.place_of(&format!("languages.{typed}"));
                    format!("{place}: [languages.{}]", text::escape(&name))
                })?;
            }
        }
        for layer in self.layers {
            if let Some(name) = &layer.values.language {
                languages.named(name).with_context(|| layer.place_of("language"))?;
            }
        }
        Ok(languages)
    }

    fn record(&mut self, key: String, value: String, origin: &Origin) {
        self.entries.retain(|entry| entry.key != key);
        self.entries.push(Entry {
            key,
            value,
            origin: origin.clone(),
        });
    }
}

/// A value as the user would write it.
trait Shown {
    fn shown(&self) -> String;
}

macro_rules! shown {
    ($($kind:ty),+ => $show:expr) => {$(
        impl Shown for $kind {
            fn shown(&self) -> String {
                $show(self)
            }
        }
    )+};
}
shown!(bool, u16, String, FileName, Strict, Tolerance, Words => ToString::to_string);
shown!(Match, Protocol => choice);
shown!(PathBuf => text::path);
shown!(Time => |time: &Time| time.setting());
shown!(Size => |size: &Size| size.setting());

fn choice(value: &impl ValueEnum) -> String {
    value
        .to_possible_value()
        .map(|it| it.get_name().into())
        .unwrap_or_default()
}
