//! `pin` and `unpin`: single particles of a cloth or a soft body, named by a point of its rest pose.

use super::errors::{Fallible, refuse, type_of};
use super::vector;
use super::world::{EntityHandle, find, on_stage};
use glam::{DVec3, Vec3};
use halyard_physics::Command;
use halyard_physics::PinOrder;
use rhai::{Dynamic, Engine};
use std::sync::Arc;

pub fn register(engine: &mut Engine) {
    engine
        .register_fn("pin", |body: EntityHandle, spot: Dynamic| {
            order(&body, "pin", &spot, PinOrder::Hold { holder: body.0.clone(), offset: None })
        })
        .register_fn("pin", |body: EntityHandle, spot: Dynamic, to: Dynamic| {
            let wish = if to.is::<DVec3>() {
                PinOrder::MoveTo(vector::point(&to, "a pin's position")?)
            } else {
                PinOrder::Hold { holder: holder(&to)?, offset: None }
            };
            order(&body, "pin", &spot, wish)
        })
        .register_fn("pin", |body: EntityHandle, spot: Dynamic, to: Dynamic, offset: Dynamic| {
            let offset: Option<Vec3> = Some(vector::point(&offset, "a pin's offset")?);
            order(&body, "pin", &spot, PinOrder::Hold { holder: holder(&to)?, offset })
        })
        .register_fn("unpin", |body: EntityHandle, spot: Dynamic| order(&body, "unpin", &spot, PinOrder::Release));
}

fn order(body: &EntityHandle, action: &str, spot: &Dynamic, order: PinOrder) -> Fallible<()> {
    body.require(action, "a cloth or a soft body", |live| live.spec.deforms())?;
    let spot = vector::point(spot, "a pin's spot")?;
    body.command(|_, entity| Command::Pin { entity, spot, order })
}

fn holder(to: &Dynamic) -> Fallible<Arc<str>> {
    if !to.is::<EntityHandle>() && !to.is_string() {
        return refuse(format!("a pin cannot follow {}", type_of(to)), "give an entity, or its name");
    }
    let name = to.read_lock::<EntityHandle>().map_or_else(|| to.to_string(), |holder| holder.0.to_string());
    on_stage(|stage| match find(stage, &name)? {
        (_, live) if live.spec.rope.is_some() => {
            refuse(format!("\"{name}\" is a rope, which holds cloth by pegs"), "add a box to the cloth's `pins`")
        }
        (name, _) => Ok(name.clone()),
    })
}
