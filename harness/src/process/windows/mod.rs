//! Windows. `unix` offers the same items.

mod job;
mod launcher;

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::os::windows::io::OwnedHandle;
use std::path::Path;
use std::process;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::Result;
use arboard::Clipboard;

pub use launcher::{Child, Launcher};

use crate::files;

pub type Stream = OwnedHandle;

pub const END_OF_INPUT_KEYS: &str = "Ctrl-Z, then Enter";
/// The console refuses the rest of a longer line.
pub const LONGEST_TYPED_LINE: usize = 4094;

/// There are no helpers here: a job object does their work.
pub fn serve(_chore: &str, _argument: Option<OsString>) -> Option<Result<()>> {
    None
}

/// Marks Ctrl-C or a closing console in `arrived`, then calls `react` on another thread.
pub fn on_interrupt(arrived: &Arc<AtomicUsize>, react: fn()) -> Result<()> {
    const SIGINT: usize = 2;
    let arrived = Arc::clone(arrived);
    Ok(ctrlc::set_handler(move || {
        arrived.store(SIGINT, Ordering::SeqCst);
        react();
    })?)
}

pub fn die_by(signal: usize) -> ! {
    process::exit(128 + signal as i32)
}

/// The temporary folder is the user's own already.
pub fn create_private_folder(path: &Path) -> io::Result<()> {
    fs::create_dir(path)
}

#[expect(clippy::permissions_set_readonly_false, reason = "the lint is about Unix")]
pub fn allow_removal(path: &Path) -> io::Result<()> {
    let mut permissions = fs::metadata(path)?.permissions();
    permissions.set_readonly(false);
    fs::set_permissions(path, permissions)
}

pub fn is_executable(path: &Path) -> bool {
    path.is_file() && files::extension(path).eq_ignore_ascii_case("exe")
}

pub fn set_clipboard(clipboard: &mut Clipboard, text: &str) -> Result<()> {
    Ok(clipboard.set_text(text)?)
}

/// A program's header fixes its stack, at 1 or 2 MiB unless each linker is told otherwise in its
/// own way. This reserves more there; only what is touched counts as memory.
pub fn reserve_stack(program: &Path) -> io::Result<()> {
    let mut file = File::options().read(true).write(true).open(program)?;
    let mut read_at = |offset: u64| {
        let mut bytes = [0; 4];
        file.seek(SeekFrom::Start(offset))?;
        file.read_exact(&mut bytes).map(|()| bytes)
    };
    if !read_at(0)?.starts_with(b"MZ") {
        return Ok(());
    }
    let optional_header = u64::from(u32::from_le_bytes(read_at(0x3C)?)) + 24;
    let reserve: u32 = match read_at(optional_header)? {
        [0x0B, 0x02, ..] => 1 << 30,
        // A 32-bit program has only 2 GiB of addresses.
        [0x0B, 0x01, ..] => 256 << 20,
        _ => return Ok(()),
    };
    file.seek(SeekFrom::Start(optional_header + 72))?;
    file.write_all(&reserve.to_le_bytes())
}

/// `word` as one argument in PowerShell and, unless it needs single quotes, in `cmd`.
pub fn quote(word: &str) -> String {
    if !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || r"-_./\:=".contains(c)) {
        word.into()
    } else if word.contains(['"', '$', '`', '%', '“', '”', '„']) {
        let doubled = |c| std::iter::repeat_n(c, if "'‘’‚‛".contains(c) { 2 } else { 1 });
        format!("'{}'", word.chars().flat_map(doubled).collect::<String>())
    } else {
        format!("\"{word}\"")
    }
}
