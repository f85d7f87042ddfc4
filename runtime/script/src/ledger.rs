//! What the engine keeps for one script beside its `this`: its place in its random numbers, its timers and its params.
//! A call works on a copy, so a failed one draws no number and sets no timer.

use super::errors::{Fallible, refuse};
use super::meter;
use super::world::on_stage;
use halyard_physics::Param;
use std::collections::BTreeMap;
use std::sync::Arc;
use xxhash_rust::xxh3::xxh3_64_with_seed;

#[derive(Clone, Default)]
pub struct Ledger {
    /// Sets this script's random numbers apart from those of the others.
    pub stream: u64,
    pub draws: u64,
    /// By name, the tick before which each rings.
    pub timers: Arc<BTreeMap<String, u64>>,
    pub params: Arc<Vec<Param>>,
    /// Sums up every change of a field, since one such as a colour shows in no motion.
    pub revisions: u64,
}

impl Ledger {
    /// The stream goes by the file's own name, so that moving a script to another folder changes no run. Of the scene's
    /// `scripts`, those that share a file name are told apart by their order.
    pub fn new(script: &str, scripts: &[String]) -> Self {
        let own_name = |name: &str| name.rsplit('/').next().unwrap_or(name).to_owned();
        let earlier = scripts.iter().take_while(|other| *other != script);
        let namesakes = earlier.filter(|other| own_name(other) == own_name(script)).count();
        Self { stream: xxh3_64_with_seed(own_name(script).as_bytes(), namesakes as u64), ..Self::default() }
    }

    /// The first change in each call copies them, since the script keeps its own in case the call fails.
    pub fn timers_mut(&mut self) -> &mut BTreeMap<String, u64> {
        if Arc::strong_count(&self.timers) > 1 {
            self.timers.keys().for_each(|name| meter::work(meter::OPERATION + name.len() as u64));
        }
        Arc::make_mut(&mut self.timers)
    }

    /// Takes out the first, by name, of the timers that are due.
    pub fn ring(&mut self, tick: u64) -> Option<String> {
        let name = self.timers.iter().find(|(_, due)| **due <= tick)?.0.clone();
        Arc::make_mut(&mut self.timers).remove(&name);
        Some(name)
    }

    /// What is unused adds nothing.
    pub fn digest(&self, digest: u64) -> u64 {
        let counts = [("draws", self.draws), ("revisions", self.revisions)].into_iter().filter(|(_, count)| *count > 0);
        let entries = counts.chain(self.timers.iter().map(|(name, due)| (name.as_str(), *due)));
        entries.fold(digest, |digest, (name, word)| {
            xxh3_64_with_seed(&word.to_le_bytes(), xxh3_64_with_seed(name.as_bytes(), digest))
        })
    }
}

/// Refuses `function` while a script is being loaded, when there is no run yet.
pub fn with_ledger<T>(function: &str, work: impl FnOnce(&mut Ledger) -> Fallible<T>) -> Fallible<T> {
    on_stage(|stage| match &mut stage.ledger {
        Some(ledger) => work(ledger),
        None => refuse(
            format!("`{function}` needs a running scene, which the top level and `state` come before"),
            "call it in `start(world)`, and keep the result in `this`",
        ),
    })
}
