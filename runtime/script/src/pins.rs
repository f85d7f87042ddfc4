//! `pin` and `unpin`, which act on one particle of a cloth or a soft body, identified by a point in its rest pose.

use super::errors::{ScriptResult, fail, type_of};
use super::vector;
use super::world::{EntityHandle, entity_name, find, with_staged_world};
use glam::{DVec3, Vec3};
use halyard_physics::Command;
use halyard_physics::PinCommand;
use rhai::{Dynamic, Engine};
use std::sync::Arc;

pub fn register(engine: &mut Engine) {
    engine
        .register_fn("pin", |body: EntityHandle, spot: Dynamic| {
            order(&body, "pin", &spot, PinCommand::Hold { holder: body.0.clone(), offset: None })
        })
        .register_fn("pin", |body: EntityHandle, spot: Dynamic, to: Dynamic| {
            let pin_order = if to.is::<DVec3>() {
                PinCommand::MoveTo(vector::point(&to, "a pin's position")?)
            } else {
                PinCommand::Hold { holder: holder(&to)?, offset: None }
            };
            order(&body, "pin", &spot, pin_order)
        })
        .register_fn("pin", |body: EntityHandle, spot: Dynamic, to: Dynamic, offset: Dynamic| {
            let offset: Option<Vec3> = Some(vector::point(&offset, "a pin's offset")?);
            order(&body, "pin", &spot, PinCommand::Hold { holder: holder(&to)?, offset })
        })
        .register_fn("unpin", |body: EntityHandle, spot: Dynamic| order(&body, "unpin", &spot, PinCommand::Release));
}

fn order(body: &EntityHandle, action: &str, spot: &Dynamic, order: PinCommand) -> ScriptResult<()> {
    body.require(action, "a cloth or a soft body", |live| live.spec.deforms())?;
    let spot = vector::point(spot, "a pin's spot")?;
    body.command(|_, entity| Command::Pin { entity, point: spot, command: order })
}

fn holder(to: &Dynamic) -> ScriptResult<Arc<str>> {
    let Some(name) = entity_name(to) else {
        return fail(format!("a pin cannot follow {}", type_of(to)), "give an entity, or its name");
    };
    with_staged_world(|staged| match find(staged, &name)? {
        (_, live) if live.spec.rope.is_some() => {
            fail(format!("\"{name}\" is a rope, which holds cloth by pegs"), "add a box to the cloth's `pins`")
        }
        (name, _) => Ok(name.clone()),
    })
}
