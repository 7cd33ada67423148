//! Hands out cores, so that two groups of programs are not pinned to the same one.

use std::collections::BTreeSet;

use parking_lot::Mutex;

use super::os;

static CLAIMED: Mutex<BTreeSet<usize>> = Mutex::new(BTreeSet::new());

/// Dropping it makes the core available again.
pub struct Core(usize);

impl Core {
    /// Returns `None` if all are taken, or the system cannot pin.
    pub fn claim() -> Option<Self> {
        let mut claimed = CLAIMED.lock();
        os::cores_to_pin()
            .into_iter()
            .find(|&core| claimed.insert(core))
            .map(Self)
    }

    pub fn number(&self) -> usize {
        self.0
    }
}

impl Drop for Core {
    fn drop(&mut self) {
        CLAIMED.lock().remove(&self.0);
    }
}
