//! `world.spawn` and `remove`.

use super::entity_ron::struct_ron;
use super::errors::{ScriptResult, fail_with};
use super::validation::validate_spawn;
use super::world::{EntityHandle, WorldHandle, find, with_staged_world};
use super::{meter, values};
use halyard_scene as scene;
use rhai::{Engine, Map};

pub fn register(engine: &mut Engine) {
    engine
        .register_fn("spawn", |_: WorldHandle, text: &str| spawn(text))
        .register_fn("spawn", |_: WorldHandle, fields: Map| {
            spawn(&struct_ron(&values::resolve_handles(fields.into())?.cast())?)
        })
        .register_fn("remove", |entity: EntityHandle| {
            with_staged_world(|staged| {
                find(staged, &entity.0)?;
                staged.remove(entity.0);
                Ok(()) as ScriptResult<()>
            })
        });
}

fn spawn(text: &str) -> ScriptResult<EntityHandle> {
    meter::work_each(text.len(), meter::OPERATION);
    meter::check()?;
    let spawned = scene::parse_entity(text).and_then(|entity| {
        with_staged_world(|staged| validate_spawn(staged, entity).map(|entity| EntityHandle(staged.spawn(entity))))
    });
    spawned.or_else(fail_with)
}
