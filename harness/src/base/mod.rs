//! What every part needs: safe text, decoding, quantities, files, and notes for the user.

pub mod decode;
pub mod disguise;
mod edited;
pub mod files;
mod log;
mod notes;
#[cfg(test)]
pub mod testing;
pub mod text;
mod units;

pub use decode::Decoding;
pub use edited::Edited;
pub use log::Log;
pub use notes::{Note, Notes, Urgency};
pub use units::{Points, Size, Time};
