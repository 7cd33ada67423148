//! Turns a source into a program to run, from the cache when it can.
//!
//! `pipeline` has the steps of a build:
//!
//! 1. Find the program's `sources`.
//! 2. Resolve a `plan`: the compiler, its flags, and the judge's `rules`. The plan does not change after this.
//! 3. Look for that plan in the `cache`. An entry counts only while its `dependencies` are unchanged.
//! 4. Otherwise have `c`, `rust`, `java`, `python` or `other` compile it.
//!
//! The compiler is the judge's own `toolchain` where there is one. Any other compiler imitates the judge.

mod arguments;
mod c;
mod cache;
mod compilation;
mod dependencies;
mod depfile;
mod environment;
mod java;
mod listing;
mod newer;
mod notes;
mod options;
mod other;
mod pipeline;
mod plan;
mod program;
mod python;
mod rules;
mod run;
mod rust;
mod scripted;
mod sources;
mod static_memory;
mod submission;
mod tool;
mod toolchain;

pub use self::c::serve_as_precompiler;
pub use self::environment::Environment;
pub use self::notes::refused_write;
pub use self::options::{Options, Purpose};
pub use self::pipeline::Builder;
pub use self::program::{Build, Program};
pub use self::run::for_log as run_for_log;
pub use self::submission::Submission;
pub use self::tool::Unavailable;
pub use self::toolchain::{Installation, Toolchain};
