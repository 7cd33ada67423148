//! What users stored with a release, and what their scripts read, holds in every later one.
//!
//! Each folder under `stored/` has problems that were made with that release's commands, and the JSON that the
//! release printed for them. Neither is ever updated.

use std::fs;
use std::path::Path;

use serde_json::Value;
use walkdir::WalkDir;

use crate::support::*;

/// Fields whose values depend on the machine, or whose wording may change.
const FREE: [&str; 7] = ["cpu_ms", "wall_ms", "memory_kib", "message", "cached", "log", "notes"];

/// Every field of `old` is in `new`, with the same value.
#[track_caller]
fn assert_keeps(old: &Value, new: &Value, place: &str) {
    match old {
        Value::Object(fields) => {
            for (name, value) in fields {
                if FREE.contains(&&**name) {
                    assert_eq!(
                        std::mem::discriminant(value),
                        std::mem::discriminant(&new[name]),
                        "{place}.{name}"
                    );
                } else {
                    assert_keeps(value, &new[name], &format!("{place}.{name}"));
                }
            }
        }
        Value::Array(items) => {
            assert_eq!(Some(items.len()), new.as_array().map(Vec::len), "{place}");
            for (index, item) in items.iter().enumerate() {
                assert_keeps(item, &new[index], &format!("{place}[{index}]"));
            }
        }
        Value::String(text) => assert_eq!(
            Some(text),
            new.as_str().map(|it| it.replace('\\', "/")).as_ref(),
            "{place}"
        ),
        _ => assert_eq!(old, new, "{place}"),
    }
}

#[test]
fn a_problem_of_version_1_gets_the_same_reports() {
    let folder = format!("{ROOT}/harness/tests/stored/version-1");
    let project = Project::new();
    for (command, status) in [("run", 1), ("compare", 1)] {
        let old: Value = serde_json::from_slice(&fs::read(format!("{folder}/{command}.json")).unwrap()).unwrap();
        let mut harness = project.command(&format!("{command} --format json"));
        let output = Output::of(harness.current_dir(format!("{folder}/problem"))).exits(status);
        assert_keeps(&old, &output.omits("warning").json(), command);
    }
}

#[test]
fn problems_and_settings_of_version_2_get_the_same_reports() {
    replay("version-2");
}

#[test]
fn problems_and_settings_of_version_3_get_the_same_reports() {
    replay("version-3");
}

/// Repeats each command in `runs.json`, which also gives its folder, the user's settings, and the expected result.
fn replay(version: &str) {
    let stored = Path::new(ROOT).join("harness/tests/stored").join(version);
    // A copy, or a problem without `cases/` would take this repository's.
    let project = Project::new();
    for file in WalkDir::new(&stored).into_iter().map(Result::unwrap) {
        if file.file_type().is_file() {
            project.write(
                file.path().strip_prefix(&stored).unwrap(),
                fs::read(file.path()).unwrap(),
            );
        }
    }
    let runs: Vec<Value> = serde_json::from_str(&project.read("runs.json")).unwrap();
    for run in runs {
        let field = |name: &str| run[name].as_str().unwrap();
        if lacks(field("needs")) {
            continue;
        }
        let mut harness = project.command(field("command"));
        harness.current_dir(project.path(field("folder")));
        harness.env("HARNESS_CONFIG_DIR", project.path(field("config")));
        let output = Output::of(&mut harness).exits(run["status"].as_i64().unwrap() as i32);
        if !run["report"].is_null() {
            assert_keeps(&run["report"], &output.json(), field("folder"));
        }
    }
}
