//! C and C++, by GCC or Clang.
//!
//! `flags` completes the build command. `compile` runs it, and makes this machine's compiler act like the judge's by
//! `imitation`. `precompiled` saves most of the time of a C++ build.

mod compile;
mod driver;
mod failure;
mod flags;
mod headers;
mod imitation;
mod precompiled;
mod precompiler;
mod preprocessor;
mod standard;

pub use self::compile::{compile, request_precompiling};
pub use self::flags::build_command;
pub use self::headers::search_path;
pub use self::precompiler::{PrecompileQueue, serve_as_precompiler};
