//! Checkers and interactors: how they are called, and the ruling that they give.

use std::ffi::OsString;
use std::fs::File;

use anyhow::{Context, Result};
use memchr::memmem;

use super::attempt::Attempt;
use super::call::Call;
use super::copies::Copies;
use super::decision::Decision;
use super::{Finished, Ruling, Verdict, kattis, testlib};
use crate::base::files::cannot;
use crate::base::text;
use crate::build::Program;
use crate::cases::Terms;
use crate::process;
use crate::process::{Exit, Outcome};
use crate::settings::{Limits, Protocol};

const LONGEST_HEADLINE: usize = 300;

pub struct Referee {
    /// "checker" or "interactor".
    pub role: &'static str,
    pub program: Program,
    pub protocol: Protocol,
    pub limits: Limits,
    /// These follow the protocol's own arguments, unless the case has others.
    pub(super) extra_args: Vec<String>,
}

/// A referee's ruling, and all that it had to say.
pub(super) struct Opinion {
    pub ruling: Ruling,
    pub said: Vec<u8>,
}

impl Referee {
    pub(super) fn args(&self, copies: &Copies, terms: &Terms) -> Vec<OsString> {
        let paths = match self.protocol {
            Protocol::Testlib => [copies.input(), copies.output(), copies.answer()],
            Protocol::Kattis => [copies.input(), copies.answer(), copies.feedback()],
        };
        let extra = terms.referee_args.as_ref().unwrap_or(&self.extra_args);
        let mut args = Vec::from(paths.map(OsString::from));
        args.extend(extra.iter().map(OsString::from));
        args
    }

    /// Rules on the output among the copies.
    pub(super) fn check(&self, attempt: &Attempt, copies: &mut Copies, terms: &Terms) -> Result<Opinion> {
        let stdin = match self.protocol {
            Protocol::Testlib => None,
            Protocol::Kattis => Some(File::open(copies.output()).with_context(cannot("read", &copies.output()))?),
        };
        let call = Call {
            program: &self.program,
            args: &self.args(copies, terms),
            limits: self.limits,
        };
        let ((), finished) = call.run(attempt, &mut copies.workspace, stdin, |_| Ok(()))?;
        Ok(self.opinion(&finished, copies, terms))
    }

    pub(super) fn opinion(&self, finished: &Finished, copies: &Copies, terms: &Terms) -> Opinion {
        let message = kattis::message(&copies.feedback());
        // Checkers written for `oj` speak on stdout.
        let texts = [&message, &finished.outcome.stderr, &finished.output.head];
        let mut texts = Vec::from(texts.map(|text| text.trim_ascii()));
        texts.retain(|text| !text.is_empty());
        let said = texts.join(&b'\n');

        let headline = if message.trim_ascii().is_empty() {
            testlib::headline(&text::log_lines(&said)).cloned()
        } else {
            kattis::headline(&text::log_lines(&message)).cloned()
        };
        let headline = headline.map(|line| text::clip(line.trim(), LONGEST_HEADLINE));
        let mut ruling = self
            .decision(finished, copies, terms)
            .ruling(self.role, headline, terms.points);
        if ruling.verdict == Verdict::JudgeError
            && let Some(hint) = process::shell_limits()
        {
            ruling = ruling.adding(&hint);
        }
        Opinion { ruling, said }
    }

    /// Whether it ended in such a way that the case can earn nothing.
    pub(super) fn has_rejected(&self, outcome: &Outcome) -> bool {
        let Exit::Status(status) = outcome.exit else {
            return true;
        };
        match self.protocol {
            Protocol::Kattis => status != kattis::ACCEPTED_STATUS,
            Protocol::Testlib => match testlib::decision(status, &text::log_lines(&outcome.stderr)) {
                Decision::Accepted => false,
                Decision::Points(points) => points <= 0.0,
                _ => true,
            },
        }
    }

    fn decision(&self, finished: &Finished, copies: &Copies, terms: &Terms) -> Decision {
        let outcome = &finished.outcome;
        if let Some(limit) = finished.broken_limit() {
            return Decision::Nonsense(format!("failed: {}", limit.message));
        }
        // An uncaught exception ends with a status that would reject or, from a thread, accept.
        if outcome.has_any_mark(&self.program.crash_marks) {
            return self.crash("crashed", &outcome.stderr);
        }
        let Exit::Status(status) = outcome.exit else {
            return self.crash(&format!("was {}", outcome.exit), &outcome.stderr);
        };
        match self.protocol {
            Protocol::Testlib => match testlib::decision(status, &text::log_lines(&outcome.stderr)) {
                // Rust's `assert!` ends in a status.
                Decision::Nonsense(how) => self.crash(&how, &outcome.stderr),
                decision => decision,
            },
            Protocol::Kattis => kattis::decision(status, &copies.feedback(), terms.points),
        }
    }

    /// Checkers for `oj` often reject by `assert`, which cannot be told from a bug of theirs.
    fn crash(&self, how: &str, stderr: &[u8]) -> Decision {
        if memmem::find(&stderr.to_ascii_lowercase(), b"assertion").is_none() {
            return Decision::Nonsense(how.into());
        }
        let status = match self.protocol {
            Protocol::Testlib => 1,
            Protocol::Kattis => kattis::WRONG_STATUS,
        };
        Decision::Nonsense(format!(
            "{how}; to reject an output it must exit with status {status}, not fail an assert"
        ))
    }
}
