//! Keeps a program from writing outside its own folders, and from opening network connections.
//!
//! This prevents accidents, such as a `freopen` that empties an answer file. It is not a defence against an attack.

use std::ffi::OsString;
use std::os::fd::{BorrowedFd, OwnedFd, RawFd};
use std::{fs, io};

use landlock::{
    ABI, AccessFs, AccessNet, PathBeneath, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetError, path_beneath_rules,
};
use rustix::fs::{FileType, fstat};

/// Later versions also restrict `ioctl` and Unix sockets, which ordinary programs use.
const VERSION: ABI = ABI::V3;
const DEVICES: [&str; 6] = [
    "/dev/null",
    "/dev/zero",
    "/dev/full",
    "/dev/random",
    "/dev/urandom",
    "/dev/tty",
];

pub fn can_confine() -> bool {
    create(&[], &[]).is_ok_and(|ruleset| ruleset.is_some())
}

/// Returns `None` if the kernel has no Landlock. The program may open its `streams` again, as through `/dev/stdin`.
pub fn ruleset(writable: &[OsString], streams: &[BorrowedFd]) -> io::Result<Option<OwnedFd>> {
    for folder in writable {
        // A rule needs an existing folder, and the program could not create it later.
        let _ = fs::create_dir_all(folder);
    }
    create(writable, streams).map_err(io::Error::other)
}

fn create(writable: &[OsString], streams: &[BorrowedFd]) -> Result<Option<OwnedFd>, RulesetError> {
    let writing = AccessFs::from_write(VERSION);
    let mut ruleset = Ruleset::default()
        .handle_access(writing)?
        .handle_access(AccessNet::ConnectTcp | AccessNet::ConnectSendUdp)?
        .create()?
        .add_rules(path_beneath_rules(writable, writing))?
        .add_rules(path_beneath_rules(DEVICES, writing))?;
    // Pipes are never restricted, and cannot be in a rule.
    for stream in streams {
        if fstat(stream).is_ok_and(|it| FileType::from_raw_mode(it.st_mode).is_file()) {
            ruleset = ruleset.add_rule(PathBeneath::new(stream, writing & AccessFs::from_file(VERSION)))?;
        }
    }
    Ok(ruleset.into())
}

/// Applies a ruleset to this process, and returns whether that worked. `spawn` explains why it is inlined.
#[inline(always)]
pub fn restrict_self(ruleset: RawFd) -> bool {
    // SAFETY: both calls take only integers, and a bad descriptor only fails the second.
    unsafe {
        libc::prctl(libc::PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0
            && libc::syscall(libc::SYS_landlock_restrict_self, ruleset, 0) == 0
    }
}
