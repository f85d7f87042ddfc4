//! The rules for a character. Those about its clips wait until it is loaded.

use crate::validator::Validator;
use crate::{CharacterSpec, Entity, names_remedy};
use halyard_core::diagnostic::shortened;

pub fn check(check: &mut Validator, character: &CharacterSpec, entity: &Entity) {
    if character.path.trim().is_empty() {
        check.report_field("path", "the character's `path` is empty", "name a glTF file, as in \"hero.glb\"");
    }
    if entity.prefab.is_some() {
        check.report(
            "one entity cannot be both a prefab and a character",
            "move the `character` to an entity of its own",
        );
    }
    if let Some(clip) = character.clip.as_ref().filter(|_| character.is_loaded() && character.clip_index().is_none()) {
        let cause = format!("\"{}\" has no clip named \"{}\"", shortened(&character.path), shortened(clip));
        let clips = character.model().clips.iter().map(|clip| clip.name.as_str());
        check.report_field("clip", cause, names_remedy(clip, clips));
    }
}
