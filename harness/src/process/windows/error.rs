//! Errors of the Windows API.

use std::io;

use windows_sys::core::BOOL;

/// Turns the result of a call that returns zero on failure into its error.
pub fn check(succeeded: BOOL) -> io::Result<()> {
    if succeeded == 0 {
        return Err(io::Error::last_os_error());
    }
    Ok(())
}
