//! Wireframes of colliders and wind zones, drawn without depth testing. The renderer draws those of mesh colliders.

use super::picking;
use crate::window::characters::shown_colliders;
use crate::window::context::EditorContext;
use crate::window::projection::Projection;
use crate::window::theme;
use egui::{Color32, Painter};
use glam::{Vec2, Vec3, vec3};
use halyard_runtime::scene::{Body, Shape, WindKind, WindZone};
use halyard_runtime::simulation::view::PosedCharacter;
use std::f32::consts::TAU;

const FIXED_COLOR: Color32 = Color32::from_rgb(0x5c, 0xf2, 0x8c);
const MOVING_COLOR: Color32 = Color32::from_rgb(0x5c, 0xd8, 0xff);
const ZONE_COLOR: Color32 = Color32::from_rgba_premultiplied(0x70, 0x88, 0x98, 0x98);
const SIDES: u32 = 32;

/// Draws the invisible colliders that the selection shows, or all colliders with `shows_all`.
pub fn paint(painter: &Painter, projection: &Projection, editor: &EditorContext, shows_all: bool) {
    let world = &editor.state.frame.world;
    let mut names = shown_colliders(editor, false);
    names.extend(world.entities.keys().take_while(|_| shows_all).filter(|name| !editor.hidden.contains(*name)));
    for (name, entity) in names.into_iter().map(|name| (name, &world.entities[name])) {
        let Some(collider) = &entity.spec.collider else { continue };
        let is_fixed = entity.spec.body == Body::Fixed && PosedCharacter::containing(world, name).is_none();
        let color = if is_fixed { FIXED_COLOR } else { MOVING_COLOR };
        let (width, color) = match (!collider.visible && editor.selection.contains(name), shows_all) {
            (true, _) => (1.8, theme::ACCENT),
            (_, true) => (1.2, color),
            _ => (1.0, color.gamma_multiply(0.5)),
        };
        for wire in wires(&collider.shape) {
            let placed = wire.into_iter().map(|point| entity.world_from_local.transform_point(point));
            picking::draw_polyline(painter, projection, placed, width, color);
        }
    }
}

/// Draws the selected wind zones, or all of them with `shows_all`.
pub fn paint_zones(painter: &Painter, projection: &Projection, editor: &EditorContext, shows_all: bool) {
    for (name, entity) in &editor.state.frame.world.entities {
        let Some(zone) = &entity.spec.wind_zone else { continue };
        let is_selected = editor.selection.contains(name);
        if (is_selected || shows_all) && !editor.hidden.contains(name) {
            let (color, arrows) = if is_selected { (theme::ACCENT, arrows(zone)) } else { (ZONE_COLOR, Vec::new()) };
            for wire in wires(&zone.shape.into()).into_iter().chain(arrows) {
                let placed = wire.into_iter().map(|point| entity.world_from_local.transform_point(point));
                let placed: Vec<_> = placed.collect();
                let edge = theme::BACKDROP.gamma_multiply(if is_selected { 0.45 } else { 0.2 });
                picking::draw_polyline(painter, projection, placed.iter().copied(), 3.0, edge);
                picking::draw_polyline(painter, projection, placed, 1.2, color);
            }
        }
    }
}

/// Arrows that show a zone's wind direction.
fn arrows(zone: &WindZone) -> Vec<Vec<Vec3>> {
    let size = 0.8 * zone.shape.half_size().min_element();
    let shafts: Vec<Vec<Vec3>> = match zone.kind {
        WindKind::Directional => vec![[-size, size].map(|end| zone.direction.normalize_or_zero() * end).into()],
        WindKind::Radial => {
            let directions = Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
            directions.map(|direction| vec![direction * size / 2.0, direction * size]).collect()
        }
        WindKind::Vortex => {
            let around = |step: u32| Vec3::X.rotate_y(step as f32 * TAU / SIDES as f32) * size;
            [0, SIDES / 2].map(|first| (first..first + SIDES * 3 / 8).map(around).collect()).into()
        }
        WindKind::Shelter => Vec::new(),
    };
    let with_head = |mut shaft: Vec<Vec3>| {
        if zone.strength < 0.0 {
            shaft.reverse();
        }
        let tip = shaft[shaft.len() - 1];
        let back = (shaft[shaft.len() - 2] - tip).normalize_or(Vec3::Y);
        let barbs =
            |side: Vec3| vec![tip + (back * 2.0 + side) * size / 14.0, tip, tip + (back * 2.0 - side) * size / 14.0];
        let (across, up) = back.any_orthonormal_pair();
        [barbs(across), barbs(up), shaft]
    };
    shafts.into_iter().flat_map(with_head).collect()
}

fn wires(shape: &Shape) -> Vec<Vec<Vec3>> {
    // Offset by half a step, so that no point lies on the seam between a capsule's halves.
    let circle = || (0..=SIDES).map(|side| Vec2::from_angle((side as f32 + 0.5) * TAU / SIDES as f32));
    let ring = |radius: f32, y: f32| circle().map(|at| vec3(at.x * radius, y, at.y * radius)).collect();
    let rounded = |radius: f32, half: f32| {
        let hoop = |direction: Vec3| {
            circle().map(move |at| direction * at.x * radius + Vec3::Y * (at.y * radius + half.copysign(at.y)))
        };
        vec![ring(radius, half), ring(radius, -half), hoop(Vec3::X).collect(), hoop(Vec3::Z).collect()]
    };
    let square = [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0), (-1.0, -1.0)];
    match *shape {
        Shape::Sphere { radius } => rounded(radius, 0.0),
        Shape::Capsule { radius, height } => rounded(radius, (height / 2.0 - radius).max(0.0)),
        Shape::Cylinder { radius, height } => {
            let upright =
                |direction: Vec3| square.map(|(x, y)| direction * x * radius + Vec3::Y * y * height / 2.0).into();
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
