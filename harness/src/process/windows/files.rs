//! Files and folders.

use std::fs::{self, File};
use std::io::{self, Seek, SeekFrom, Write};
use std::os::windows::ffi::OsStrExt;
use std::os::windows::fs::{MetadataExt, OpenOptionsExt};
use std::os::windows::io::AsRawHandle;
use std::path::Path;
use std::time::Duration;
use std::{ptr, thread};

use memchr::memmem;
use windows_sys::Win32::Foundation::ERROR_SHARING_VIOLATION;
use windows_sys::Win32::Storage::FileSystem::{
    FILE_BASIC_INFO, FILE_FLAG_BACKUP_SEMANTICS, FILE_FLAG_DELETE_ON_CLOSE, FILE_READ_ATTRIBUTES, FILE_SHARE_READ,
    FILE_SHARE_WRITE, FileBasicInfo, GetDiskFreeSpaceExW, GetFileInformationByHandleEx,
};

use super::error::check;
use crate::base::files;

/// The temporary folder is private to the user already.
pub fn make_private(_folder: &mut tempfile::Builder) {}

/// The bytes that the user can still write in `folder`, if that is known.
pub fn free_space(folder: &Path) -> Option<u64> {
    let name = Vec::from_iter(folder.as_os_str().encode_wide().chain([0]));
    let mut free = 0;
    // SAFETY: the name ends in a null, `free` is a live local, and the other results are optional.
    check(unsafe { GetDiskFreeSpaceExW(name.as_ptr(), &mut free, ptr::null_mut(), ptr::null_mut()) }).ok()?;
    Some(free)
}

/// The folder counts as in use for as long as the result is open.
pub fn claim_folder(path: &Path) -> io::Result<File> {
    open_folder(path, FILE_SHARE_READ | FILE_SHARE_WRITE)
}

pub fn if_unclaimed(path: &Path, action: impl FnOnce(&Path)) {
    if open_folder(path, 0).is_ok() {
        action(path);
    }
}

fn open_folder(path: &Path, sharing: u32) -> io::Result<File> {
    File::options()
        .read(true)
        .share_mode(sharing)
        .custom_flags(FILE_FLAG_BACKUP_SEMANTICS)
        .open(path)
}

/// Waits until no other harness holds `folder`, and holds it until the result is dropped.
///
/// A folder cannot be locked here, so a hidden file that nobody else may open stands for it.
pub fn lock_folder(folder: &Path) -> Option<File> {
    let mut options = File::options();
    options.write(true).create(true).truncate(false);
    options.share_mode(0).custom_flags(FILE_FLAG_DELETE_ON_CLOSE);
    loop {
        match options.open(folder.join(".harness.lock")) {
            Err(error) if error.raw_os_error() == Some(ERROR_SHARING_VIOLATION as i32) => {
                thread::sleep(Duration::from_millis(10));
            }
            opened => return opened.ok(),
        }
    }
}

pub fn remove_folder(folder: &Path) -> io::Result<()> {
    fs::remove_dir_all(folder)
}

pub fn is_executable(path: &Path) -> bool {
    path.is_file() && files::extension(path).eq_ignore_ascii_case("exe")
}

/// When a file was last written, renamed or linked. Unlike its modification time, a copy does not keep this.
pub fn changed_at(path: &Path, _metadata: &fs::Metadata) -> i128 {
    change_time(path).unwrap_or_default().into()
}

/// Tells a file from another that has replaced it.
pub fn file_id(metadata: &fs::Metadata) -> u64 {
    metadata.creation_time()
}

fn change_time(path: &Path) -> io::Result<i64> {
    let file = File::options().access_mode(FILE_READ_ATTRIBUTES).open(path)?;
    let mut info = FILE_BASIC_INFO::default();
    let size = size_of_val(&info) as u32;
    // SAFETY: the handle is open, and the struct is the one for this class, with its size.
    check(unsafe { GetFileInformationByHandleEx(file.as_raw_handle(), FileBasicInfo, (&raw mut info).cast(), size) })?;
    Ok(info.ChangeTime)
}

// Offsets and values in the Portable Executable format.
const POINTER_TO_SIGNATURE: usize = 0x3C;
const SIGNATURE_TO_OPTIONAL_HEADER: usize = 24;
const OPTIONAL_HEADER_TO_STACK_RESERVE: usize = 72;
const MAGIC_OF_32_BITS: [u8; 2] = [0x0B, 0x01];
const MAGIC_OF_64_BITS: [u8; 2] = [0x0B, 0x02];
/// What Go's linker puts into every program.
const GO_SIGNATURE: &[u8] = b"\xFF Go buildinf:";

/// A program's header fixes its stack, at 1 or 2 MiB unless each linker is told otherwise in its own way. This reserves
/// a large one in a built program. Only what is touched counts as memory.
pub fn reserve_stack(program: &Path) -> io::Result<()> {
    let image = fs::read(program)?;
    // Go grows stacks of its own, and refuses to start on a system stack of over 64 MiB.
    if memmem::find(&image, GO_SIGNATURE).is_some() {
        return Ok(());
    }
    let Some(header) = optional_header(&image) else {
        return Ok(());
    };
    let reserve: u32 = match bytes_at(&image, header) {
        Some(MAGIC_OF_64_BITS) => 1 << 30,
        // It has only 2 GiB of addresses.
        Some(MAGIC_OF_32_BITS) => 256 << 20,
        _ => return Ok(()),
    };
    let mut file = File::options().write(true).open(program)?;
    file.seek(SeekFrom::Start((header + OPTIONAL_HEADER_TO_STACK_RESERVE) as u64))?;
    file.write_all(&reserve.to_le_bytes())
}

fn optional_header(image: &[u8]) -> Option<usize> {
    if !image.starts_with(b"MZ") {
        return None;
    }
    let signature = u32::from_le_bytes(bytes_at(image, POINTER_TO_SIGNATURE)?);
    Some(signature as usize + SIGNATURE_TO_OPTIONAL_HEADER)
}

fn bytes_at<const N: usize>(image: &[u8], offset: usize) -> Option<[u8; N]> {
    image.get(offset..)?.first_chunk().copied()
}
