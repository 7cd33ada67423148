//! Headers that take the place of this machine's, so that its library looks like the judge's.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::compile::cache::Entry;
use crate::compile::job::Job;
use crate::compile::sources::{self, Tree};
use crate::process::Invocation;
use crate::settings::Rule;

/// Under this path they count as the system's, and not as the user's code.
const FOLDER: &str = "usr/include";
/// Before a name that is hidden. Compilers do not suggest a name that starts so.
const HIDDEN: &str = "__absent_";
/// The ways into the C library. Those of C++ are here too, since they pass over any other `stdlib.h` or `math.h`.
const C_LIBRARY: [&str; 11] = [
    "math.h",
    "stdio.h",
    "stdlib.h",
    "string.h",
    "strings.h",
    "sys/select.h",
    "sys/types.h",
    "unistd.h",
    "bits/std_abs.h",
    "cmath",
    "cstdlib",
];

pub struct StandIns(Entry);

impl StandIns {
    /// None if the judge's library needs none.
    pub fn of(job: &Job) -> Result<Option<Self>> {
        let Some(judge) = job.judge else { return Ok(None) };
        let mut headers = judge.stand_ins.clone();
        let mut rules: Vec<&Rule> = judge.refusals.values().collect();
        rules.retain(|rule| !rule.names.is_empty() && rule.is_for(job.language, job.imitated_version()));
        if !rules.is_empty() {
            for name in C_LIBRARY {
                let text = headers.entry(name.into()).or_insert(format!("#include_next <{name}>"));
                *text = without_names(text, &rules);
            }
        }
        if headers.is_empty() {
            return Ok(None);
        }
        let file = |(name, text): (String, String)| (Path::new(FOLDER).join(name), format!("{text}\n").into());
        let tree: Tree = headers.into_iter().map(file).collect();
        Ok(Some(Self(sources::stage(&tree, job.builder.notes)?)))
    }

    pub fn in_place_of_ours(&self, command: &Invocation) -> Invocation {
        command.with_args(["-isystem".into(), self.folder()])
    }

    pub fn where_we_have_none(&self, command: &Invocation) -> Invocation {
        command.with_args(["-idirafter".into(), self.folder()])
    }

    /// Whether a build failed because this machine's library cannot do without a name.
    pub fn broke(&self, log: &str) -> bool {
        log.lines()
            .any(|line| line.contains(": error: ") && line.contains(HIDDEN))
    }

    fn folder(&self) -> PathBuf {
        self.0.products().join(FOLDER)
    }
}

/// While the header is read, each name is a macro for another. So afterwards it is undeclared, however the source
/// reaches it, and free for the source to declare. A macro of that name is undone as well.
fn without_names(header: &str, rules: &[&Rule]) -> String {
    let mut before = String::new();
    let mut after = String::new();
    for rule in rules {
        let condition = format!("#if {}\n", rule.when.as_deref().unwrap_or("1"));
        before += &condition;
        after += &condition;
        for name in &rule.names {
            before += &format!("#pragma push_macro(\"{name}\")\n#undef {name}\n#define {name} {HIDDEN}{name}\n");
            after += &format!("#pragma pop_macro(\"{name}\")\n");
        }
        before += "#endif\n";
        after += "#endif\n";
    }
    format!("{before}{header}\n{after}")
}
