//! The first line of a report, which says what is judged and how.

use colored::Colorize;

use super::Line;
use crate::base::{Decoding, text};
use crate::compile::Toolchain;
use crate::verdict::Evaluator;

pub fn heading(subject: &str, toolchain: Option<Toolchain>, evaluator: &Evaluator) -> Line {
    let Evaluator { settings, limits, .. } = evaluator;
    let mut parts = Vec::new();
    parts.extend(settings.judge.as_ref().map(|judge| format!("judge {}", judge.name)));
    parts.extend(toolchain.map(|toolchain| toolchain.title()));
    parts.push(limits.time.to_string());
    parts.push(limits.memory.to_string());
    parts.extend(limits.output.map(|limit| format!("output {limit}")));
    parts.extend(settings.named_files().input.as_ref().map(|it| format!("reads {it}")));
    parts.extend(settings.named_files().output.as_ref().map(|it| format!("writes {it}")));
    for checker in [&evaluator.interactor, &evaluator.checker].into_iter().flatten() {
        parts.push(format!("{} {}", checker.role, text::path(&checker.program.source)));
    }
    if !settings.has_referee() {
        parts.push(match settings.rules().tolerance {
            Some(tolerance) => format!("tolerance {tolerance}"),
            None => format!("match {:?}", settings.rules().mode).to_lowercase(),
        });
        parts.extend(settings.rules().ignore_case.then(|| "ignoring case".into()));
    }
    parts.extend(settings.grader.as_ref().map(|it| format!("grader {}", text::path(it))));
    parts.extend(settings.local.then(|| "local".into()));
    parts.extend((settings.decoding() == Decoding::Raw).then(|| "raw".into()));

    let line = Line::from(subject.bold()) + " · " + parts.join(" · ");
    if evaluator.debug {
        return line + " · " + "debug build, so the limits are relaxed".yellow();
    }
    line
}
