//! Limits inherited from the user's shell. Soft ones are lifted; hard ones can only be named.

use std::io;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;

use rustix::process::{Resource, getrlimit, setrlimit};

use crate::process::{Bounds, Exit, Usage};

/// Each with its flag, and the value below which somebody has set it on purpose.
const LIMITS: [(Resource, char, u64); 7] = [
    (Resource::Stack, 's', 60 << 20),
    (Resource::As, 'v', u64::MAX),
    (Resource::Data, 'd', u64::MAX),
    (Resource::Fsize, 'f', u64::MAX),
    (Resource::Cpu, 't', u64::MAX),
    (Resource::Nproc, 'u', 1024),
    (Resource::Nofile, 'n', 1024),
];

/// Sets a limit on this process and its future children, as near to `wanted` as is allowed.
pub fn set(resource: Resource, wanted: u64) -> io::Result<()> {
    let mut limit = getrlimit(resource);
    limit.current = match limit.maximum {
        None if wanted == u64::MAX => None,
        None => Some(wanted),
        Some(maximum) => Some(wanted.min(maximum)),
    };
    Ok(setrlimit(resource, limit)?)
}

pub fn lift_soft_limits() {
    for resource in [
        Resource::As,
        Resource::Cpu,
        Resource::Data,
        Resource::Fsize,
        Resource::Nproc,
    ] {
        // One that stays is no worse than before.
        let _ = set(resource, u64::MAX);
    }
}

/// A hint for any failure, if the shell has hard limits.
pub fn shell_limits() -> Option<String> {
    let low = LIMITS.iter().filter(|(resource, _, usual)| ceiling(*resource) < *usual);
    let flags: Vec<String> = low.map(|(_, flag, _)| format!("ulimit -{flag}")).collect();
    (!flags.is_empty()).then(|| format!("the cause may be a limit of this shell ({})", flags.join(", ")))
}

/// Whether it was the shell's limit on files or on CPU time that ended a program, and none of its own.
pub fn was_met(status: ExitStatus, usage: Usage, bounds: Bounds) -> bool {
    match status.signal() {
        Some(libc::SIGXFSZ) => ceiling(Resource::Fsize) < bounds.file,
        // The kernel counts coarsely, and on a busy machine nearly by the clock.
        Some(libc::SIGKILL | libc::SIGXCPU) => {
            let is_within_bounds =
                usage.cpu <= bounds.cpu && usage.wall <= bounds.wall && usage.memory <= bounds.memory;
            is_within_bounds && usage.cpu.max(usage.wall).as_secs_f64() > 0.8 * ceiling(Resource::Cpu) as f64
        }
        _ => false,
    }
}

/// How a program counts as having ended, if a file that it wrote could grow no further.
pub fn exit_if_full(size: u64, bounds: Bounds) -> Option<Exit> {
    if size >= bounds.file {
        return Some(Exit::FileTooLarge);
    }
    (size >= ceiling(Resource::Fsize).max(1)).then_some(Exit::ShellLimit)
}

fn ceiling(resource: Resource) -> u64 {
    getrlimit(resource).maximum.unwrap_or(u64::MAX)
}
