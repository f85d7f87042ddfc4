//! Wireframes of a selected light's range and a selected camera's frustum.

use super::picking;
use crate::window::context::EditorContext;
use crate::window::projection::Projection;
use crate::window::theme;
use egui::Painter;
use glam::{Vec2, Vec3, vec3};
use halyard_runtime::scene::{Light, Pose};
use halyard_runtime::simulation::view::Camera;
use std::f32::consts::TAU;

const SIDES: u32 = 64;
/// At most this many are drawn, since more would hide the scene.
const MAX_SHOWN: usize = 8;
/// A frustum is drawn this deep, in metres, and as wide as `halyard render` draws by default.
const DEPTH: f32 = 1.0;
const ASPECT: f32 = 16.0 / 9.0;

pub fn paint(painter: &Painter, projection: &Projection, editor: &EditorContext) {
    let entities = editor.selected().filter(|it| it.spec.light.is_some() || it.spec.camera.is_some());
    for entity in entities.filter(|it| !editor.hidden.contains(it.spec.name.as_str())).take(MAX_SHOWN) {
        let light_outline = entity.spec.light.map(|light| (entity.world_from_local, light_wires(&light)));
        let camera = Camera::of(entity).filter(|camera| camera.eye().distance(projection.camera.eye()) > 0.01);
        let camera_outline = camera.map(|camera| (Pose::from_parts(camera.eye(), camera.rotation()), frustum(&camera)));
        for (pose, wires) in light_outline.into_iter().chain(camera_outline) {
            for (width, color) in [(3.0, theme::BACKDROP.gamma_multiply(0.35)), (1.2, theme::ACCENT)] {
                for wire in &wires {
                    picking::draw_polyline(
                        painter,
                        projection,
                        wire.iter().map(|&point| pose.transform_point(point)),
                        width,
                        color,
                    );
                }
            }
        }
    }
}

fn light_wires(light: &Light) -> Vec<Vec<Vec3>> {
    let circle = |sides: u32| (0..=sides).map(move |side| Vec2::from_angle(side as f32 * TAU / sides as f32));
    let Some(degrees) = light.spot_angle else {
        let hoop = |(x, y): (Vec3, Vec3)| circle(SIDES).map(|at| (x * at.x + y * at.y) * light.range).collect();
        return [(Vec3::X, Vec3::Y), (Vec3::Y, Vec3::Z), (Vec3::Z, Vec3::X)].map(hoop).into();
    };
    let rim = |degrees: f32, sides| {
        let edge = Vec2::from_angle(degrees.to_radians() / 2.0) * light.range;
        circle(sides).map(move |at| vec3(at.x * edge.y, -edge.x, at.y * edge.y))
    };
    // Subdivided, so that a line which passes behind the camera is still drawn up to there.
    let rays = rim(degrees, 4).skip(1).map(|end| (0..=16).map(|step| end * step as f32 / 16.0).collect());
    rays.chain([degrees, degrees * (1.0 - light.softness)].map(|degrees| rim(degrees, SIDES).collect())).collect()
}

/// With a triangle on its top edge, to show which way is up.
fn frustum(camera: &Camera) -> Vec<Vec<Vec3>> {
    let corner = |(x, y): (f32, f32)| (camera.half_extent(ASPECT) * Vec2::new(x, y)).extend(-1.0) * DEPTH;
    let frame = [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0), (-1.0, -1.0)].map(corner);
    let up_marker = [(-0.3, 1.1), (0.0, 1.5), (0.3, 1.1), (-0.3, 1.1)].map(corner);
    frame[..4].iter().map(|&corner| vec![Vec3::ZERO, corner]).chain([frame.into(), up_marker.into()]).collect()
}
