//! Keyboard state for scripts. It changes only through recorded inputs, between ticks.

use super::errors::{ScriptResult, fail_unknown_name};
use super::world::{WorldHandle, with_staged_world};
use halyard_core::Diagnostic;
use rhai::{Dynamic, Engine, Map};
use std::collections::BTreeSet;
use xxhash_rust::xxh3::xxh3_64_with_seed;

const NAMES: &str = "Left Right Up Down Enter Space Backspace Tab Insert End PageUp PageDown Comma Minus Plus Equals \
    Slash Backslash Semicolon Quote OpenBracket CloseBracket A B C D E F G H I J K L M N O P Q R S T U V W X Y Z \
    0 1 2 3 4 5 6 7 8 9 F3 F4 F5 F6 F7 F8 F9 F10 F11 F12";

/// The canonical spelling of a key's name, matched case-insensitively.
pub fn key_named(name: &str) -> Option<&'static str> {
    NAMES.split(' ').find(|candidate| candidate.eq_ignore_ascii_case(name))
}

#[derive(Clone, Default)]
pub struct Keys {
    held: BTreeSet<&'static str>,
    /// Key events since the last tick, in order: the key, and whether it was pressed.
    pub events: Vec<(&'static str, bool)>,
}

impl Keys {
    pub fn set(&mut self, name: &str, is_down: bool) -> Result<(), Diagnostic> {
        let unknown = || Diagnostic::error(format!("there is no key named \"{name}\""), "use one such as \"J\"");
        let key = key_named(name).ok_or_else(unknown)?;
        if is_down {
            self.held.insert(key);
        } else if !self.held.remove(key) {
            return Ok(());
        }
        self.events.push((key, is_down));
        Ok(())
    }

    /// Folds the keyboard into `digest`. An idle keyboard leaves it unchanged.
    pub fn digest(&self, digest: u64) -> u64 {
        let events = self.events.iter().map(|&(key, is_down)| (key, u8::from(is_down)));
        let entries = self.held.iter().map(|&key| (key, 2)).chain(events);
        entries.fold(digest, |digest, (key, what)| xxh3_64_with_seed(&[key.as_bytes(), &[what]].concat(), digest))
    }
}

pub fn key_event_map(tick: u64, (key, is_down): (&str, bool)) -> Dynamic {
    Dynamic::from_map(Map::from([
        ("tick".into(), (tick as i64).into()),
        ("kind".into(), "key".into()),
        ("key".into(), key.into()),
        ("down".into(), is_down.into()),
    ]))
}

pub fn register(engine: &mut Engine) {
    engine
        .register_fn("key_down", |_: WorldHandle, name: &str| {
            require_key(name).map(|key| with_staged_world(|staged| staged.keys.held.contains(key)))
        })
        .register_fn("key_pressed", |_: WorldHandle, name: &str| {
            require_key(name).map(|key| with_staged_world(|staged| staged.keys.events.contains(&(key, true))))
        });
}

fn require_key(name: &str) -> ScriptResult<&'static str> {
    key_named(name).map(Ok).unwrap_or_else(|| {
        fail_unknown_name(format!("there is no key named \"{name}\""), name, &NAMES.split(' ').collect::<Vec<_>>())
    })
}
