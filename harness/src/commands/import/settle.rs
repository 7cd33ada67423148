//! Writes what an offer knows into `problem.toml`, where the user has not decided already.

use std::path::Path;

use anyhow::Result;

use super::destination::{Address, TITLE_LABEL};
use super::offer::Offer;
use crate::base::{Notes, files, text};
use crate::commands::editor::Editor;
use crate::commands::scaffold;
use crate::problem::Problem;
use crate::process;
use crate::settings::{Judge, Layer, Settings, Values};

/// What may become of the key `judge`.
#[derive(Clone, Copy)]
pub enum JudgeKey<'a> {
    /// The command line named it.
    Set(&'a str),
    /// The problem had no cases, so no verdict changes if the address decides.
    FromAddress,
    OnlyAdvise,
}

/// Returns the lines that it wrote.
pub fn settle(offer: &Offer, problem: &Problem, judge: JudgeKey, notes: &Notes) -> Result<Vec<String>> {
    let file = &problem.settings_file;
    let _turn = process::lock_folder(files::folder_of(file));
    let own = if file.exists() {
        Layer::of_problem(file)?.values
    } else {
        Values::default()
    };
    let mut settler = Settler {
        file,
        editor: Editor::open(file)?,
        written: Vec::new(),
        notes,
    };
    settler.address(offer, &own)?;
    settler.judge(offer, &own, &problem.settings, judge)?;
    settler.propose("time-limit", &offer.time_limit, &own.time_limit, |time| time.setting())?;
    settler.propose("memory-limit", &offer.memory_limit, &own.memory_limit, |size| {
        size.setting()
    })?;
    settler.propose("input-file", &offer.input_file, &own.input_file, |name| {
        name.as_str().into()
    })?;
    settler.propose("output-file", &offer.output_file, &own.output_file, |name| {
        name.as_str().into()
    })?;
    if offer.is_interactive && own.interactive.is_none() {
        settler.set("interactive", true)?;
    }
    if offer.is_interactive && problem.settings.interactor.is_none() {
        notes.warn(
            "this problem is interactive: judging it takes an interactor, which `harness stub interactor` starts",
        );
    }
    settler.editor.save()?;
    Ok(settler.written)
}

struct Settler<'a> {
    file: &'a Path,
    editor: Editor,
    written: Vec<String>,
    notes: &'a Notes,
}

impl Settler<'_> {
    fn address(&mut self, offer: &Offer, own: &Values) -> Result<()> {
        let Some(post) = &offer.identity else { return Ok(()) };
        let Some(url) = &post.url else { return Ok(()) };
        if own.url.is_none() {
            self.set("url", url.as_str())?;
        }
        if post.is_part_of_contest && Address::read(self.file).title.is_none() {
            self.editor
                .add_comment("url", &format!("{TITLE_LABEL}{}", post.title()))?;
        }
        Ok(())
    }

    fn judge(&mut self, offer: &Offer, own: &Values, settings: &Settings, key: JudgeKey) -> Result<()> {
        let own = own.judge.as_deref();
        if let JudgeKey::Set(name) = key {
            if own != Some(name) {
                self.set("judge", name)?;
            }
            return Ok(());
        }
        let url = offer.identity.as_ref().and_then(|post| post.url.as_deref());
        let Some(Judge { name, .. }) = url.and_then(|url| Judge::at(url, &settings.layers)) else {
            return Ok(());
        };
        match (own, key) {
            (Some("none"), _) => Ok(()),
            (None, JudgeKey::OnlyAdvise) if settings.judge.as_ref().is_some_and(|judge| judge.name == name) => Ok(()),
            (None, JudgeKey::OnlyAdvise) => {
                let file = text::path(self.file);
                self.notes.advise(format!(
                    "the address is that of {name}; to judge as it does, add judge = \"{name}\" to {file}"
                ));
                Ok(())
            }
            _ => self.propose("judge", &Some(name.as_str()), &own, |name| name.to_string()),
        }
    }

    /// Sets a key that the file lacks, and points out where it disagrees.
    fn propose<T>(&mut self, key: &str, offered: &Option<T>, own: &Option<T>, spell: fn(&T) -> String) -> Result<()> {
        let Some(offered) = offered.as_ref().map(spell) else {
            return Ok(());
        };
        let Some(own) = own.as_ref().map(spell) else {
            return self.set(key, offered.as_str());
        };
        if own != offered {
            let file = text::path(self.file);
            self.notes.warn(format!(
                "{file} keeps its {key} of {own}, but the import says {offered}"
            ));
        }
        Ok(())
    }

    fn set(&mut self, key: &str, value: impl Into<serde_json::Value> + Copy) -> Result<()> {
        self.written.push(scaffold::setting(key, value));
        self.editor.set(key, value)
    }
}
