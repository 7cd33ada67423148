//! Languages as data: how a file with a given extension is built and run.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use toml::{Table, Value};

use super::{Layer, Origin, Words, layer};
use crate::base::{files, text};
use crate::source::Syntax;

/// More files than this are no one program.
pub const MOST_FILES: usize = 2000;

/// One `[languages.NAME]` table. `harness/docs/settings.md` explains each key.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Language {
    #[serde(skip)]
    pub name: String,
    pub extensions: Vec<String>,
    pub build: Words,
    pub run: Words,
    /// Whether `build` or `run` is the user's, and not the built-in one.
    #[serde(skip)]
    pub has_own_command: bool,
    pub flags: Words,
    /// Whether `flags` is the user's, and not the built-in one.
    #[serde(skip)]
    pub has_own_flags: bool,
    pub local_flags: Words,
    pub debug_flags: Words,
    pub debugger_flags: Words,
    pub output_to_file: bool,
    pub env: BTreeMap<String, String>,
    pub syntax: Syntax,
    pub locate: Words,
    pub project_file: Option<String>,
    pub probe: Option<String>,
    pub crash: Vec<String>,
    pub out_of_memory: Vec<String>,
}

impl Language {
    pub fn claims(&self, path: &Path) -> bool {
        let is_its = |extension: &String| {
            extension
                .trim_start_matches('.')
                .eq_ignore_ascii_case(files::extension(path))
        };
        self.extensions.iter().any(is_its)
    }

    pub fn file_name(&self, stem: &str) -> String {
        let extension = self.extensions.first().map_or("", |it| it.trim_start_matches('.'));
        format!("{stem}.{extension}")
    }

    /// Whether `--debug` changes any of its commands.
    pub fn can_debug(&self) -> bool {
        !self.debug_flags.is_empty() && (self.build.mentions("flags") || self.run.mentions("flags"))
    }

    fn of_table(name: &str, table: Table) -> Result<Self> {
        let language = Self {
            name: name.into(),
            ..table.try_into()?
        };
        ensure!(
            !language.extensions.is_empty(),
            "it needs `extensions`, such as [\"rb\"]"
        );
        ensure!(
            language.build.mentions("source") || language.run.mentions("source"),
            "it needs a `build` or `run` command that uses {{source}}"
        );
        ensure!(
            language.build.mentions("program") || !language.run.is_empty(),
            "it needs a `run` command, or a `build` command that makes {{program}}"
        );
        Ok(language)
    }
}

/// The one that was defined last comes first, so a user's claim to an extension wins.
pub struct Languages(Vec<Language>);

impl Languages {
    pub(super) fn of_layers(layers: &[Layer]) -> Result<Self> {
        let mut tables = BTreeMap::<String, Table>::new();
        let mut list: Vec<Language> = Vec::new();
        for layer in layers {
            for (written, own) in layer.tables("languages") {
                let name = canonical_name(written);
                let mut own = own.clone();
                // An empty list of extensions says nothing, rather than that there are none.
                own.retain(|key, value| key != "extensions" || *value != Value::Array(Vec::new()));
                let sets = |key| layer.origin != Origin::BuiltIn && own.contains_key(key);
                let sets_flags = sets("flags");
                let sets_command = sets("build") || sets("run");
                let table = tables.entry(name.clone()).or_default();
                layer::merge(table, own);
                let mut language = Language::of_table(&name, table.clone()).with_context(|| {
                    let place = layer.place_of(&format!("languages.{written}"));
                    format!("{place}: [languages.{}]", text::escape(&name))
                })?;
                let weaker = list
                    .extract_if(.., |other| other.name == name)
                    .next()
                    .unwrap_or_default();
                language.has_own_flags = sets_flags || weaker.has_own_flags;
                language.has_own_command = sets_command || weaker.has_own_command;
                list.insert(0, language);
            }
        }
        let languages = Self(list);
        for layer in layers {
            if let Some(name) = &layer.values.language {
                languages.named(name).with_context(|| layer.place_of("language"))?;
            }
        }
        Ok(languages)
    }

    pub fn of(&self, path: &Path) -> Option<&Language> {
        // By an old custom `.C` is C++, although other extensions may come in any letter case.
        let path = if files::extension(path) == "C" {
            "_.cpp".as_ref()
        } else {
            path
        };
        self.0.iter().find(|language| language.claims(path))
    }

    /// The language of a source, or of most of a folder's files. Beside C++, C does not count.
    pub fn of_program(&self, path: &Path) -> Option<&Language> {
        if !path.is_dir() {
            return self.of(path);
        }
        let paths = files::walk(path, &[]).take(MOST_FILES);
        let mut found: Vec<&Language> = paths.filter_map(|path| self.of(&path)).collect();
        if found.iter().any(|language| language.name == "cpp") {
            found.retain(|language| language.name != "c");
        }
        let count = |name: &str| found.iter().filter(|language| language.name == name).count();
        let used = self.0.iter().filter(|language| count(&language.name) > 0);
        // In a tie, a script is more likely to be the helper of a compiled program than the reverse.
        used.max_by_key(|language| (count(&language.name), language.syntax.needs_main()))
    }

    pub fn named(&self, name: &str) -> Result<&Language> {
        let found = self.0.iter().find(|language| language.name == canonical_name(name));
        found.with_context(|| format!("unknown language `{}`; there are {}", text::escape(name), self.names()))
    }

    /// An executable may be a script in any of them.
    pub fn crash_marks(&self) -> Vec<String> {
        self.0.iter().flat_map(|language| language.crash.clone()).collect()
    }

    pub fn names(&self) -> String {
        let mut names: Vec<String> = self.0.iter().map(|language| text::escape(&language.name)).collect();
        names.sort();
        names.join(", ")
    }
}

pub fn canonical_name(name: &str) -> String {
    match name.to_lowercase().as_str() {
        "rs" => "rust",
        "c++" => "cpp",
        "py" | "python3" => "python",
        "golang" => "go",
        "js" | "node" => "javascript",
        other => other,
    }
    .into()
}

/// A language as people write it.
pub fn title(language: &str) -> String {
    match language {
        "cpp" => "C++".into(),
        "javascript" => "JavaScript".into(),
        name => {
            let mut letters = name.chars();
            let capital = letters.next().map(|first| first.to_ascii_uppercase());
            text::escape(capital.into_iter().chain(letters).collect::<String>())
        }
    }
}
