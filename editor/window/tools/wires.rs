//! The collider overlay: the built-in shapes as wires, seen through everything. The renderer draws those of meshes.

use super::aim;
use crate::window::desk::Desk;
use crate::window::lens::Lens;
use egui::{Color32, Painter};
use glam::{Vec2, Vec3, vec3};
use halyard_runtime::scene::{Body, Shape};
use std::f32::consts::TAU;

const STILL: Color32 = Color32::from_rgb(0x5c, 0xf2, 0x8c);
const MOVING: Color32 = Color32::from_rgb(0x5c, 0xd8, 0xff);
const SIDES: u32 = 32;

pub fn paint(painter: &Painter, lens: &Lens, desk: &Desk) {
    for (_, entity) in desk.state.frame.world.entities.iter().filter(|(name, _)| !desk.hidden.contains(*name)) {
        let Some(collider) = &entity.spec.collider else { continue };
        let color = if entity.spec.body == Body::Fixed { STILL } else { MOVING };
        for wire in wires(&collider.shape) {
            let placed = wire.into_iter().map(|point| entity.world_from_local.transform_point(point));
            aim::trace(painter, lens, placed, 1.2, color);
        }
    }
}

fn wires(shape: &Shape) -> Vec<Vec<Vec3>> {
    // Half a step round, so that no point lies where a capsule's halves part.
    let circle = || (0..=SIDES).map(|side| Vec2::from_angle((side as f32 + 0.5) * TAU / SIDES as f32));
    let ring = |radius: f32, y: f32| circle().map(|at| vec3(at.x * radius, y, at.y * radius)).collect();
    let rounded = |radius: f32, half: f32| {
        let hoop =
            |way: Vec3| circle().map(move |at| way * at.x * radius + Vec3::Y * (at.y * radius + half.copysign(at.y)));
        vec![ring(radius, half), ring(radius, -half), hoop(Vec3::X).collect(), hoop(Vec3::Z).collect()]
    };
    let square = [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0), (-1.0, -1.0)];
    match *shape {
        Shape::Sphere { radius } => rounded(radius, 0.0),
        Shape::Capsule { radius, height } => rounded(radius, (height / 2.0 - radius).max(0.0)),
        Shape::Cylinder { radius, height } => {
            let upright = |way: Vec3| square.map(|(x, y)| way * x * radius + Vec3::Y * y * height / 2.0).into();
            vec![ring(radius, height / 2.0), ring(radius, -height / 2.0), upright(Vec3::X), upright(Vec3::Z)]
        }
        Shape::Box { size } => {
            let corner = |(x, z), y| vec3(x, y, z) * size / 2.0;
            let posts = square[..4].iter().map(|&at| vec![corner(at, -1.0), corner(at, 1.0)]);
            posts.chain([-1.0, 1.0].map(|y| square.map(|at| corner(at, y)).into())).collect()
        }
        Shape::Plane => vec![square.map(|(x, z)| vec3(x, 0.0, z)).into(), vec![Vec3::ZERO, Vec3::Y * 0.3]],
        Shape::Mesh(_) => Vec::new(),
    }
}
