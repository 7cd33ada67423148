//! Writes an import into a problem: its new cases, and the keys that `problem.toml` lacks.

use anyhow::Result;
use serde::Serialize;
use toml::Value;

use super::{Import, Keys, Source, destination};
use crate::base::{Note, text};
use crate::problem::Problem;
use crate::problem::cases::{Merged, Writer};
use crate::settings::{Editor, Layer, Origin, judge};

pub struct Saved {
    pub cases: Vec<Merged>,
    /// The lines that were written to `problem.toml`.
    pub settings: Vec<String>,
}

impl Import {
    pub fn save(&mut self, problem: &Problem) -> Result<Saved> {
        let settings = &problem.settings;
        let is_interactive =
            self.keys.interactive == Some(true) || settings.interactive || settings.interactor.is_some();
        if is_interactive && !matches!(self.source, Source::Folder) {
            self.cases.clear();
            self.warn(
                "this problem is interactive, so its samples are conversations and were not saved\n\
                 `harness stub interactor` starts an interactor, and `harness add` saves an input for it",
            );
        }
        let had_cases = problem.cases().is_ok();
        let mut writer = Writer::open(problem)?;
        let cases = writer.merge(&self.cases)?;
        // Read the file again, because another import may have changed it before the lock was taken.
        let file = &problem.settings_file;
        let own = if file.exists() {
            Layer::of_problem(file)?.table
        } else {
            toml::Table::new()
        };
        let mut update = Update {
            editor: &mut writer.editor,
            problem,
            notes: &mut self.notes,
        };
        update.title(&self.source);
        update.judge(
            own.get("judge").and_then(Value::as_str),
            self.keys.url.as_deref(),
            had_cases,
        )?;
        update.keys(&own.try_into()?, &self.keys)?;
        let settings = writer.editor.changes.clone();
        writer.commit()?;
        Ok(Saved { cases, settings })
    }
}

struct Update<'a> {
    editor: &'a mut Editor,
    problem: &'a Problem,
    notes: &'a mut Vec<Note>,
}

impl Update<'_> {
    fn title(&mut self, source: &Source) {
        destination::migrate_title(self.editor);
        if let Source::Post {
            title,
            is_part_of_contest: true,
        } = source
            && self.editor.get("title").is_none()
        {
            self.editor.set("title", title);
        }
    }

    /// `--judge` sets the judge. The address does so only in a problem without cases, where no verdict can change.
    fn judge(&mut self, own: Option<&str>, url: Option<&str>, had_cases: bool) -> Result<()> {
        let settings = &self.problem.settings;
        if *settings.origin_of(&["judge"]) == Origin::Flags {
            if let Some(name) = settings.judge_name.as_deref().filter(|&name| own != Some(name)) {
                self.editor.set("judge", name);
            }
            return Ok(());
        }
        let Some(name) = url.and_then(|url| settings.judge_at(url)).map(|judge| judge.name) else {
            return Ok(());
        };
        if own == Some(judge::NONE) {
            return Ok(());
        }
        if own.is_some() || !had_cases {
            return self.set_if_missing("judge", own, Some(&name));
        }
        if settings.judge.as_ref().is_none_or(|judge| judge.name != name) {
            let file = text::path(&self.problem.settings_file);
            let advice =
                format!("the address is that of {name}; to judge as it does, add judge = \"{name}\" to {file}");
            self.notes.push(Note::advice(advice));
        }
        Ok(())
    }

    fn keys(&mut self, own: &Keys, new: &Keys) -> Result<()> {
        if own.url.is_none() {
            self.set_if_missing("url", None, new.url.as_ref())?;
        }
        self.set_if_missing("time-limit", own.time_limit, new.time_limit)?;
        self.set_if_missing("memory-limit", own.memory_limit, new.memory_limit)?;
        self.set_if_missing("input-file", own.input_file.as_ref(), new.input_file.as_ref())?;
        self.set_if_missing("output-file", own.output_file.as_ref(), new.output_file.as_ref())?;
        self.set_if_missing("interactive", own.interactive, new.interactive)
    }

    /// Sets a key that the file lacks, and warns if the file has another value.
    fn set_if_missing<T: Serialize + PartialEq>(&mut self, key: &str, own: Option<T>, new: Option<T>) -> Result<()> {
        let Some(new) = new.filter(|new| own.as_ref() != Some(new)) else {
            return Ok(());
        };
        let new = Value::try_from(new)?;
        match own.map(Value::try_from).transpose()? {
            None => self.editor.set(key, new.to_string().parse::<toml_edit::Value>()?),
            Some(own) => {
                let file = text::path(&self.problem.settings_file);
                self.notes.push(Note::warning(format!(
                    "{file} keeps its {key} of {own}, but the import says {new}"
                )));
            }
        }
        Ok(())
    }
}
