//! Files and folders.

use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::Path;

use crate::base::files;

const OWNER_ONLY: u32 = 0o700;

pub fn make_private(folder: &mut tempfile::Builder) {
    folder.permissions(Permissions::from_mode(OWNER_ONLY));
}

/// The bytes that the user can still write in `folder`, if that is known.
pub fn free_space(folder: &Path) -> Option<u64> {
    let disk = rustix::fs::statvfs(folder).ok()?;
    // A file system without a fixed size, such as ramfs, reports no blocks at all.
    (disk.f_blocks > 0).then(|| disk.f_bavail.saturating_mul(disk.f_frsize))
}

/// Waits until no other harness holds `folder`, and holds it until the result is dropped.
/// Returns `None` on a file system without locks.
pub fn lock_folder(folder: &Path) -> Option<File> {
    let handle = File::open(files::or_current(folder)).ok()?;
    handle.lock().ok()?;
    Some(handle)
}

/// The folder counts as in use for as long as the result is open.
pub fn claim_folder(path: &Path) -> io::Result<File> {
    let folder = File::open(path)?;
    // On a file system without locks, `if_unclaimed` cannot get one either.
    let _ = folder.lock();
    Ok(folder)
}

pub fn if_unclaimed(path: &Path, action: impl FnOnce(&Path)) {
    if let Ok(folder) = File::open(path)
        && folder.try_lock().is_ok()
    {
        action(path);
    }
}

/// Removes a folder, even if a program took away the permissions to do so.
pub fn remove_folder(folder: &Path) -> io::Result<()> {
    fs::remove_dir_all(folder).or_else(|_| {
        restore_permissions(folder);
        fs::remove_dir_all(folder)
    })
}

/// Changes only folders. A file needs no permissions to be removed, and may be a hard link to one of the user's.
fn restore_permissions(path: &Path) {
    if path.symlink_metadata().is_ok_and(|metadata| metadata.is_dir()) {
        let _ = fs::set_permissions(path, Permissions::from_mode(OWNER_ONLY));
        for entry in fs::read_dir(path).into_iter().flatten().flatten() {
            restore_permissions(&entry.path());
        }
    }
}

pub fn is_executable(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0)
}

/// When a file was last written, renamed or linked. Unlike its modification time, no program can set this.
pub fn changed_at(_path: &Path, metadata: &fs::Metadata) -> i128 {
    i128::from(metadata.ctime()) * 1_000_000_000 + i128::from(metadata.ctime_nsec())
}

/// Tells a file from another that has replaced it.
pub fn file_id(metadata: &fs::Metadata) -> u64 {
    metadata.ino()
}

/// There is nothing to do, because the stack's size is set when a program starts.
pub fn reserve_stack(_program: &Path) -> io::Result<()> {
    Ok(())
}
