//! What the judge will make of a submission, beyond its verdict.

use super::submission::{COMMON_LIMIT, Submission};
use crate::base::{Notes, Size, files, text};
use crate::judge::{Judgement, Verdict};
use crate::profile::Profile;
use crate::report::copy::{Menu, what_takes_the_room};
use crate::settings::Settings;
use crate::source::Syntax;
use crate::{language, process};

/// Parts of the names of macros by which people tell their own machine from the judge.
const LOCAL_MARKS: [&str; 6] = ["LOCAL", "DEBUG", "DBG", "HOME", "OFFLINE", "MY_"];

/// Why the judge would not even take the text.
pub fn refusal(settings: &Settings, submission: &Submission) -> Option<String> {
    let judge = settings.profile.as_ref()?;
    if !judge.takes(&submission.language.name) {
        return Some(lacks_language(settings, judge, submission));
    }
    let limit = judge.source_limit?;
    over_limit(submission, limit, &format!("{}'s limit of {limit}", judge.title))
}

pub fn menu_entry<'a>(settings: &'a Settings, submission: &Submission) -> Option<Menu<'a>> {
    let judge = settings.profile.as_ref()?;
    Some(Menu {
        judge: &judge.title,
        entry: judge.compiler(&submission.language.name)?.menu()?,
    })
}

/// Points out what may work in its own folder, but not alone.
pub fn explain_failure(submission: &Submission, judgement: &Judgement, notes: &Notes) {
    let verdict = judgement.verdict();
    let is_inlined = matches!(submission.language.definition.syntax, Some(Syntax::Rust | Syntax::C));
    if !is_inlined && matches!(verdict, Verdict::CompileError | Verdict::RuntimeError) {
        notes.warn("it was judged as one file, without any local files that it imports");
    }
    if verdict == Verdict::CompileError && submission.is_pruned {
        notes.advise(
            "to make room, modules that seemed unused were left out; keep one with `use LIBRARY::MODULE as _;`",
        );
    }
    let local_flags = submission.language.definition.local_flags.as_ref();
    if verdict != Verdict::Accepted && local_flags.is_some_and(|flags| !flags.is_empty()) {
        notes.advise("it was built without `local-flags`, as a judge would build it");
    }
}

pub fn after_copying(settings: &Settings, submission: &Submission, notes: &Notes) {
    let has_own_limit = settings
        .profile
        .as_ref()
        .is_some_and(|judge| judge.source_limit.is_some());
    let common_limit = format!("{COMMON_LIMIT}, which many judges refuse");
    if !has_own_limit && let Some(warning) = over_limit(submission, COMMON_LIMIT, &common_limit) {
        notes.warn(warning);
    }
    let local = local_flags_among_flags(submission);
    if !local.is_empty() {
        notes.advise(format!(
            "`flags` holds {}, which a judge will not have; move that to `local-flags`, which copy leaves out",
            text::escape(local.join(" "))
        ));
    }
    if let Some(advice) = advice_on_address(settings, submission) {
        notes.advise(advice);
    }
}

fn over_limit(submission: &Submission, limit: Size, described: &str) -> Option<String> {
    let size = submission.code.len();
    if size as u64 <= limit.0 {
        return None;
    }
    Some(format!(
        "{} comes to {}, over {described}{}",
        text::path(submission.solution),
        text::count(size, "byte"),
        what_takes_the_room(&submission.parts)
    ))
}

/// Names the judge that the problem's address points to, if the settings are silent about judges.
fn advice_on_address(settings: &Settings, submission: &Submission) -> Option<String> {
    if settings.names_a_judge {
        return None;
    }
    let name = settings.judge_at(settings.url.as_ref()?)?;
    if let Ok(Some(judge)) = Profile::find(&name, &[])
        && !judge.takes(&submission.language.name)
    {
        return Some(lacks_language(settings, &judge, submission));
    }
    let name = text::escape(name);
    Some(format!(
        "to judge it as the judge at the problem's `url` will, add --judge {name}"
    ))
}

/// Says so, and what to paste instead: the same solution in another language, if it lies beside this one.
fn lacks_language(settings: &Settings, judge: &Profile, submission: &Submission) -> String {
    let solution = submission.solution;
    let lack = format!("{} has no {}", judge.title, language::title(&submission.language.name));
    let stem = solution.file_stem().unwrap_or_default();
    let twin = files::list(files::folder_of(solution)).into_iter().find(|path| {
        let is_taken = settings
            .languages
            .of(path)
            .is_some_and(|language| judge.takes(&language.name));
        is_taken && path.file_stem().is_some_and(|other| other.eq_ignore_ascii_case(stem))
    });
    match twin {
        Some(twin) => {
            let name = process::quote(&text::path(&twin));
            format!(
                "{lack}; paste {name} there: copy {name} --judge {}",
                text::escape(&judge.name)
            )
        }
        None => format!("{lack}; it takes {}", judge.language_list()),
    }
}

/// Those of `flags` that define a macro such as `LOCAL`, or any that the code asks about and no judge defines.
fn local_flags_among_flags(submission: &Submission) -> Vec<String> {
    let Some(flags) = &submission.language.definition.flags else {
        return Vec::new();
    };
    let code = String::from_utf8_lossy(&submission.code);
    let mut local = Vec::new();
    let mut words = flags.as_slice().iter();
    while let Some(word) = words.next() {
        let mut flag = word.clone();
        if word == "-D" || word == "--cfg" {
            flag = format!("{word} {}", words.next().map_or("", String::as_str));
        }
        let Some(definition) = flag.strip_prefix("-D").or(flag.strip_prefix("--cfg")) else {
            continue;
        };
        let definition = definition.trim_start_matches([' ', '=']).trim_start_matches("feature=");
        let name = definition.split('=').next().unwrap_or_default().trim_matches('"');
        if is_local_macro(name, &code) {
            local.push(flag);
        }
    }
    local
}

fn is_local_macro(name: &str, code: &str) -> bool {
    const OF_JUDGES: [&str; 4] = ["ONLINE_JUDGE", "ATCODER", "EVAL", "NDEBUG"];
    if OF_JUDGES.contains(&name) {
        return false;
    }
    let is_asked_about = |line: &str| {
        let is_condition = ["#if", "#elif", "cfg"].iter().any(|start| line.contains(start));
        is_condition
            && line
                .split(|c: char| !c.is_alphanumeric() && c != '_')
                .any(|word| word == name)
    };
    LOCAL_MARKS.iter().any(|mark| name.to_uppercase().contains(mark)) || code.lines().any(is_asked_about)
}
