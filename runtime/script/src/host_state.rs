//! Per-script state that the host keeps beside `this`: the random stream and counter, timers and params.
//!
//! Each call works on a copy, so a failed call consumes no random number and sets no timer.

use super::errors::{ScriptResult, fail};
use super::meter;
use super::world::with_staged_world;
use halyard_physics::Param;
use std::collections::BTreeMap;
use std::sync::Arc;
use xxhash_rust::xxh3::xxh3_64_with_seed;

#[derive(Clone, Default)]
pub struct HostState {
    /// Separates this script's random sequence from those of other scripts.
    pub stream: u64,
    pub draws: u64,
    /// The tick before which each timer fires, by name.
    pub timers: Arc<BTreeMap<String, u64>>,
    pub params: Arc<Vec<Param>>,
    /// A running hash of all field writes, since some, such as a colour, affect no simulated state.
    pub write_hash: u64,
}

impl HostState {
    /// The stream is seeded from the file name without its folder, so moving a script changes no run. Entries of
    /// `scripts` with the same file name are told apart by their order.
    pub fn new(script: &str, scripts: &[String]) -> Self {
        let file_name = |name: &str| name.rsplit('/').next().unwrap_or(name).to_owned();
        let earlier = scripts.iter().take_while(|other| *other != script);
        let duplicates = earlier.filter(|other| file_name(other) == file_name(script)).count();
        Self { stream: xxh3_64_with_seed(file_name(script).as_bytes(), duplicates as u64), ..Self::default() }
    }

    /// Copy-on-write. The first change in each call pays for a copy, since the original is kept in case the call fails.
    pub fn timers_mut(&mut self) -> &mut BTreeMap<String, u64> {
        if Arc::strong_count(&self.timers) > 1 {
            self.timers.keys().for_each(|name| meter::work(meter::OPERATION + name.len() as u64));
        }
        Arc::make_mut(&mut self.timers)
    }

    /// Removes and returns the first due timer in name order.
    pub fn pop_due_timer(&mut self, tick: u64) -> Option<String> {
        let name = self.timers.iter().find(|(_, due)| **due <= tick)?.0.clone();
        Arc::make_mut(&mut self.timers).remove(&name);
        Some(name)
    }

    /// Folds this state into `digest`. Unused features leave it unchanged.
    pub fn digest(&self, digest: u64) -> u64 {
        let counts =
            [("draws", self.draws), ("revisions", self.write_hash)].into_iter().filter(|(_, count)| *count > 0);
        let entries = counts.chain(self.timers.iter().map(|(name, due)| (name.as_str(), *due)));
        entries.fold(digest, |digest, (name, word)| {
            xxh3_64_with_seed(&word.to_le_bytes(), xxh3_64_with_seed(name.as_bytes(), digest))
        })
    }
}

/// Fails, naming `function`, while a script is loading and so has no host state yet.
pub fn with_host_state<T>(function: &str, work: impl FnOnce(&mut HostState) -> ScriptResult<T>) -> ScriptResult<T> {
    with_staged_world(|staged| match &mut staged.host_state {
        Some(host_state) => work(host_state),
        None => fail(
            format!("`{function}` needs a running scene, which the top level and `state` come before"),
            "call it in `start(world)`, and keep the result in `this`",
        ),
    })
}
