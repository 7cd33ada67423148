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

pub use self::decode::Decoding;
pub use self::edited::Edited;
pub use self::log::Log;
pub use self::notes::{Note, Notes, Urgency};
pub(crate) use self::units::from_setting;
pub use self::units::{Points, Size, Time};
