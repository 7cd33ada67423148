//! Tests of the `harness` binary, each in a throwaway problem folder, with real compilers.

mod add;
mod cache;
mod case_files;
mod checkers;
mod compare;
#[cfg(target_os = "linux")]
mod confinement;
#[cfg(target_os = "linux")]
mod conversations;
mod copy;
mod exec;
mod failing_test;
mod folders;
#[cfg(target_os = "linux")]
mod forked;
mod import;
mod judges;
mod knight_moves;
mod languages;
mod layers;
mod libraries;
#[cfg(target_os = "linux")]
mod lifetime;
mod listen;
mod naming;
mod packages;
mod pages;
#[cfg(target_os = "linux")]
mod precompiled;
mod rejections;
mod report;
mod round;
mod settings;
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
mod setup;
mod shapes;
mod snapshots;
mod stages;
mod stored;
mod stress;
mod support;
mod user_settings;
mod verdicts;
mod watch;
