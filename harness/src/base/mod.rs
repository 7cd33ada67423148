//! Helpers that every other module uses: text, encodings, units, files, and notes for the user.

pub mod decode;
mod edited;
pub mod files;
mod log;
pub mod lookalike;
mod notes;
pub mod parallel;
#[cfg(test)]
pub mod testing;
pub mod text;
mod units;

pub use self::decode::Decoding;
pub use self::edited::Edited;
pub use self::log::Log;
pub use self::notes::{Note, NoteKind, Notes};
pub use self::units::{Points, Size, Time};
