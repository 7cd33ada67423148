//! What can be said about a submission without building it.

use super::{COMMON_SIZE_LIMIT, Submission};
use crate::base::{Size, text};
use crate::compile::environment::Environment;
use crate::source::{Syntax, outside};

/// Macros that judges define themselves.
const JUDGES_MACROS: [&str; 4] = ["ONLINE_JUDGE", "ATCODER", "EVAL", "NDEBUG"];

impl Submission<'_> {
    /// Says why the judge would not accept the file at all.
    pub fn refusal(&self) -> Option<String> {
        if let Some(judge) = self.judge().filter(|judge| !judge.takes(self.language)) {
            return Some(judge.missing_language(self.language));
        }
        if self.language.syntax == Syntax::Javascript {
            let mut packages = outside::node_packages(&self.code);
            packages.retain(|name| !self.judge_has_module(name));
            if let Some(name) = packages.first() {
                return Some(format!(
                    "it imports the package `{name}`, {}",
                    self.not_on_judge("modules")
                ));
            }
        }
        let judge = self.judge()?;
        if let Some(rule) = self.profile().and_then(|profile| profile.required.as_ref())
            && let Some(pattern) = &rule.code
            && !pattern.0.is_match(&text::lossless(&self.code))
        {
            return Some(format!("on {}, {}", judge.title, rule.why));
        }
        let limit = judge.source_limit?;
        Some(format!(
            "{}, over {}'s limit of {limit}",
            self.size_if_over(limit)?,
            judge.title
        ))
    }

    /// Adds a note for each thing that works on this machine, but may not on the judge.
    pub fn add_portability_notes(&self) {
        let Environment { settings, notes, .. } = self.builder.env;
        if let Some(size) = self
            .size_if_over(COMMON_SIZE_LIMIT)
            .filter(|_| self.judges_size_limit().is_none())
        {
            notes.warn(format!("{size}, over {COMMON_SIZE_LIMIT}, which many judges refuse"));
        }
        let mut macros = self.language.flags.defines();
        macros.retain(|name| !JUDGES_MACROS.contains(name) && text::contains(&self.code, name));
        if self.language.has_own_flags && !macros.is_empty() {
            let macros = macros.join(" and ");
            notes.advise(format!(
                "`flags` defines {macros}, which a judge will not; move that to `local-flags`, which copy leaves out"
            ));
        }
        if settings.judge_name.is_none()
            && let Some(judge) = settings.url.as_ref().and_then(|url| settings.judge_at(url))
        {
            notes.advise(if judge.takes(self.language) {
                format!(
                    "to judge it as the judge at the problem's `url` will, add --judge {}",
                    judge.name
                )
            } else {
                judge.missing_language(self.language)
            });
        }
    }

    fn judge_has_module(&self, name: &str) -> bool {
        self.profile()
            .is_some_and(|profile| profile.modules.0.iter().any(|module| module == name))
    }

    /// Ends a sentence about a module that the submission failed to import.
    pub fn why_module_is_missing(&self, name: &str) -> String {
        if self.judge_has_module(name) {
            return "which the judge has; install it here too".into();
        }
        if name.contains("pypy") {
            return "which only PyPy has; start the source with `#!/usr/bin/env pypy3`".into();
        }
        self.not_on_judge("modules")
    }

    fn size_if_over(&self, limit: Size) -> Option<String> {
        let size = self.code.len();
        (size as u64 > limit.0).then(|| format!("{} comes to {}", text::path(self.solution), text::count(size, "byte")))
    }
}
