//! What all the builds of one command share.

use std::ffi::OsString;
use std::hash::Hash;
use std::sync::Arc;

use anyhow::Result;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::cache::{self, BuildDir, Cached};
use super::dependencies::Dependencies;
use crate::base::Notes;
use crate::process::{Invocation, Runner, Watchlist};
use crate::settings::Settings;

#[derive(Clone)]
pub struct Environment<'a> {
    pub settings: &'a Settings,
    pub runner: &'a Runner,
    pub notes: &'a Notes,
    /// Every file that a build reads is added to this.
    pub watchlist: Arc<Watchlist>,
    /// Where the programs may write, beside their own folder. None means anywhere.
    pub writable: Option<Vec<OsString>>,
    /// Whether to build even what the cache has.
    pub force_rebuild: bool,
    /// Tells the user about a wait that is longer than an ordinary build.
    pub print_status: fn(&str),
}

impl Environment<'_> {
    pub(super) fn confine(&self, command: Invocation) -> Invocation {
        Invocation {
            writable: self.writable.clone(),
            ..command
        }
    }

    pub(super) fn find_cached<T: DeserializeOwned>(&self, key: impl Hash) -> Option<Cached<T>> {
        if self.force_rebuild { None } else { cache::find(key) }
    }

    /// Returns the cached value for `key`, or else the one that `make` gives.
    pub(super) fn cached<T: Serialize + DeserializeOwned>(
        &self,
        key: impl Hash,
        make: impl FnOnce(&BuildDir) -> Result<(T, Dependencies)>,
    ) -> Result<Cached<T>> {
        match self.find_cached(&key) {
            Some(cached) => Ok(cached),
            None => cache::insert(&key, make),
        }
    }
}
