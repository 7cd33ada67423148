//! Says where a build here is not what the judge's would be.

use std::fs::File;
use std::path::Path;

use anyhow::Result;
use object::read::ReadCache;
use object::{Object, ObjectSection, SectionKind};

use super::cache::Compilation;
use super::job::{Job, ONLINE_JUDGE};
use super::{Purpose, c, tools};
use crate::base::{Size, text};
use crate::process::Invocation;
use crate::source::Syntax;

impl Job<'_> {
    pub fn warn_of_mismatch(&self) -> Result<()> {
        let language = self.language;
        let notes = self.builder.notes;
        let name = text::escape(&language.name);
        if self.options.debug && !language.can_debug() {
            notes.warn(format!(
                "--debug adds no checks: [languages.{name}] needs `debug-flags`, and {{flags}} in a command"
            ));
        }
        let Some(judge) = &self.builder.settings.judge else {
            return Ok(());
        };
        if self.options.purpose == Purpose::Solution && !judge.takes(language) {
            notes.advise(judge.missing_language(language));
        }
        if self.strict_judge().is_some()
            && let (Some(asked), Some(theirs)) = (self.own_standard(), &self.theirs.standard)
            && !c::are_of_one_year(asked, theirs)
        {
            let (asked, theirs) = (text::escape(asked), text::escape(theirs));
            let table = format!("[judges.{}.languages.{name}]", text::escape(&judge.name));
            notes.advise(format!(
                "your flags ask for {asked}, but {}'s {theirs} wins; to change that, set `standard` in {table}",
                judge.title
            ));
        }
        self.warn_of_older_python()
    }

    fn warn_of_older_python(&self) -> Result<()> {
        let (Syntax::Python, Some(theirs)) = (self.language.syntax, self.imitated_version()) else {
            return Ok(());
        };
        let answer = self.self_description(&Invocation::of(self.run_command().program))?;
        if let Some(ours) = tools::version_in(&answer).filter(|ours| *ours > theirs) {
            self.builder.notes.advise(format!(
                "{} has Python {theirs} and this is {ours}, so newer syntax and functions pass only here{}",
                self.judges_title(),
                self.setup_hint()
            ));
        }
        Ok(())
    }

    /// The end of a sentence, if `harness setup` would help.
    pub fn setup_hint(&self) -> String {
        match self.judge {
            Some(judge)
                if !self.theirs.package.is_empty()
                    && !self.language.has_own_command
                    && self.foreign_compiler().is_none() =>
            {
                let command = format!("harness setup {} -l {}", judge.name, self.language.name);
                format!("; `{}` installs the judge's own", text::escape(command))
            }
            _ => String::new(),
        }
    }

    /// Says what this machine cannot imitate, with its remedy.
    pub fn leave_out(&self, what: &str) {
        if self.tells_of_machine
            && let Some(judge) = self.judge
        {
            self.builder
                .notes
                .advise(format!("not checked as on {}: {what}", judge.title));
        }
    }

    /// Here only the memory that a program touches counts. Some judges count all that it reserves.
    pub fn warn_of_static_data(&self, program: &Path) {
        let limit = self.builder.settings.limits().memory;
        if self.options.purpose.is_judged()
            && !self.options.debug
            && let Some(size) = static_data(program).filter(|size| *size > limit)
        {
            self.builder.notes.advise(format!(
                "its static arrays take {size:#}, over the memory limit of {limit}; \
                 here only the part that is used counts, but a judge may count them whole"
            ));
        }
    }

    /// Why the program may act otherwise than its author expects.
    pub fn caveat(&self, compilation: &Compilation) -> Option<String> {
        let judge = self.judge.filter(|_| self.theirs.lacks_macro(ONLINE_JUDGE))?;
        let asks_for_it = self.listing(&self.users_files(compilation)).code.contains(ONLINE_JUDGE);
        asks_for_it.then(|| {
            format!(
                "{} does not define {ONLINE_JUDGE}, so the code that is meant for your machine runs there too",
                judge.title
            )
        })
    }
}

/// None for what is no executable.
fn static_data(program: &Path) -> Option<Size> {
    let file = ReadCache::new(File::open(program).ok()?);
    let executable = object::File::parse(&file).ok()?;
    let is_data = |kind| matches!(kind, SectionKind::Data | SectionKind::UninitializedData);
    let sections = executable.sections().filter(|section| is_data(section.kind()));
    Some(Size(sections.map(|section| section.size()).sum()))
}
