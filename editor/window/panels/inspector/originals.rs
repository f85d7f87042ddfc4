//! The parts of prefabs and characters as they are with no override, which is what their reset arrows go back to.

use crate::window::context::EditorContext;
use halyard_runtime::scene::fields::{self, Reflect};
use halyard_runtime::scene::{Edit, Entity, Renaming, Scene, Step, assets};
use std::sync::Arc;

/// Remembers the last part, since expanding a character fits all its colliders.
#[derive(Default)]
pub struct Originals {
    last: Option<(Source, Option<Arc<Entity>>)>,
}

/// All that a part is made from.
#[derive(PartialEq)]
struct Source {
    part: String,
    scene: Scene,
    file_digests: Vec<Arc<str>>,
}

impl Originals {
    /// `None` unless `name` is a part.
    pub fn of(&mut self, editor: &EditorContext, name: &str) -> Option<Arc<Entity>> {
        let (document, files) = (&editor.state.document.scene, &editor.state.frame.world.assets);
        document.instance_containing(name)?;
        let Some(Edit::Replace(instance)) = document.revert_override(name, None) else {
            return editor.written_entity(name);
        };
        // Its garments change what is fitted to a character.
        let may_be_worn = |it: &&Arc<Entity>| instance.character.is_some() && it.cloth.is_some() && !it.has_parts();
        let entities = [&instance].into_iter().chain(document.entities.iter().filter(may_be_worn)).cloned().collect();
        let source = Source {
            part: name.into(),
            scene: Scene { settings: document.settings.clone(), entities },
            file_digests: files.values().map(|file| file.digest().clone()).collect(),
        };
        if self.last.as_ref().is_none_or(|(last, _)| *last != source) {
            let expanded = source.scene.expanded(&mut assets::reader(files)).ok();
            let mut part = expanded.and_then(|scene| scene.entities.into_iter().find(|part| part.name == name));
            part.iter_mut().for_each(|part| Renaming::to_paths().entity(part));
            self.last = Some((source, part));
        }
        self.last.as_ref()?.1.clone()
    }
}

/// Whether two fields are equal all the way down.
pub fn is_same(one: &dyn Reflect, other: &dyn Reflect) -> bool {
    let mut same = one.value() == other.value();
    one.parts(&mut |step, part, _| same = same && fields::find(other, &[step]).is_ok_and(|it| is_same(part, it)));
    same
}

/// Makes the field at `path` equal to `original`.
pub fn restore(root: &mut dyn Reflect, path: &[Step], original: &dyn Reflect) {
    _ = fields::set(root, path, &original.value());
    original.parts(&mut |step, part, _| restore(root, &[path, &[step]].concat(), part));
}
