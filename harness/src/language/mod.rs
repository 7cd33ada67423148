//! Languages as data: how a file with a given extension is built and run.

mod definition;
mod words;

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Result, bail};
pub use definition::Definition;
pub use words::{Values, Words};

use crate::base::{files, text};

const TEMPLATES: [(&str, &str, &str); 7] = [
    ("rust", "main.rs", include_str!("templates/rust.txt")),
    ("c", "main.c", include_str!("templates/c.txt")),
    ("cpp", "main.cpp", include_str!("templates/cpp.txt")),
    ("python", "main.py", include_str!("templates/python.txt")),
    ("java", "Main.java", include_str!("templates/java.txt")),
    ("go", "main.go", include_str!("templates/go.txt")),
    ("javascript", "main.js", include_str!("templates/javascript.txt")),
];

const MOST_FILES_OF_A_PROGRAM: usize = 2000;

pub fn built_in() -> Result<BTreeMap<String, Definition>> {
    Ok(toml::from_str(include_str!("builtin.toml"))?)
}

#[derive(Clone, Debug)]
pub struct Language {
    pub name: String,
    pub definition: Definition,
}

impl Language {
    pub fn claims(&self, path: &Path) -> bool {
        let extension = files::extension(path);
        self.definition
            .extensions
            .iter()
            .any(|own| own.trim_start_matches('.').eq_ignore_ascii_case(extension))
    }

    /// The name and the text of a first solution.
    pub fn template(&self) -> Option<(&'static str, &'static str)> {
        TEMPLATES
            .iter()
            .find(|(language, ..)| *language == self.name)
            .map(|&(_, name, text)| (name, text))
    }

    /// Whether `--debug` changes any of its commands.
    pub fn can_debug(&self) -> bool {
        let definition = &self.definition;
        let mut commands = definition.build.iter().chain(&definition.run);
        definition.debug_flags.is_some() && commands.any(|command| command.mentions("flags"))
    }
}

/// The one that was defined last comes first, so a user's claim to an extension wins.
#[derive(Default)]
pub struct Languages {
    list: Vec<Language>,
}

impl Languages {
    /// Adds a language, or replaces single keys of the one with this name.
    pub fn define(&mut self, name: &str, definition: Definition) -> Result<()> {
        let base = match self.list.iter().position(|language| language.name == name) {
            Some(index) => self.list.remove(index).definition,
            None => Definition::default(),
        };
        let definition = definition.over(base);
        definition.validate()?;
        self.list.insert(
            0,
            Language {
                name: name.into(),
                definition,
            },
        );
        Ok(())
    }

    pub fn of(&self, path: &Path) -> Option<&Language> {
        // By an old custom `.C` is C++, although other extensions may come in any letter case.
        let path = if files::extension(path) == "C" {
            "_.cpp".as_ref()
        } else {
            path
        };
        self.list.iter().find(|language| language.claims(path))
    }

    /// The language of most of a folder's files. Beside C++, C does not count.
    pub fn of_folder(&self, folder: &Path) -> Option<&Language> {
        let paths = files::walk(folder, &[]).take(MOST_FILES_OF_A_PROGRAM);
        let mut found: Vec<&Language> = paths.filter_map(|path| self.of(&path)).collect();
        if found.iter().any(|language| language.name == "cpp") {
            found.retain(|language| language.name != "c");
        }
        let count = |name: &str| found.iter().filter(|language| language.name == name).count();
        let used = self.list.iter().filter(|language| count(&language.name) > 0);
        // In a tie, a script is more likely to be the helper of a compiled program than the reverse.
        used.max_by_key(|language| (count(&language.name), language.definition.syntax.is_some()))
    }

    pub fn named(&self, name: &str) -> Result<&Language> {
        match self.list.iter().find(|language| language.name == canonical_name(name)) {
            Some(language) => Ok(language),
            None => bail!("unknown language `{}`; there are {}", text::escape(name), self.names()),
        }
    }

    /// An executable may be a script in any of them.
    pub fn crash_marks(&self) -> Vec<String> {
        self.list
            .iter()
            .flat_map(|language| language.definition.crash.clone())
            .collect()
    }

    pub fn names(&self) -> String {
        let mut names: Vec<String> = self.list.iter().map(|language| text::escape(&language.name)).collect();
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn builtin_languages_are_valid_and_claim_their_templates() {
        let mut languages = Languages::default();
        for (name, definition) in built_in().unwrap() {
            languages.define(&name, definition).unwrap();
        }
        assert_eq!(languages.list.len(), TEMPLATES.len());
        for language in &languages.list {
            assert!(language.claims(language.template().unwrap().0.as_ref()));
        }
    }
}
