//! Tessellates collider shapes into closed meshes with the same bounds.

use super::Shape;
use crate::mesh::Mesh;
use crate::mesh::surface::{Corner, Surface};
use glam::{Vec2, Vec3, vec2, vec3};
use std::f32::consts::FRAC_PI_2;
use std::sync::Arc;

/// Segments per quarter circle. With this many, a sphere loses under 1% of its volume.
const MIN_ARC_STEPS: u32 = 12;
/// Segments along any line or quarter circle. More would not be visible.
const MAX_STEPS: u32 = 128;
/// An imported mesh with this many triangles is not refined further.
const MAX_REFINED_TRIANGLES: usize = 100_000;

impl Mesh {
    /// The shape's surface, with edges of about `edge_length` or less so that it can bend. A plane has none.
    pub fn of_shape(shape: &Shape, edge_length: f32) -> Option<Arc<Mesh>> {
        let mut builder = Builder { surface: Surface::default(), edge_length };
        match *shape {
            Shape::Plane => return None,
            Shape::Mesh(ref source) => return Some(refined(source.mesh(), edge_length)),
            Shape::Box { size } => builder.cuboid(size),
            Shape::Sphere { radius } => builder.capsule(radius, 0.0),
            Shape::Capsule { radius, height } => builder.capsule(radius, (height / 2.0 - radius).max(0.0)),
            Shape::Cylinder { radius, height } => builder.cylinder(radius, height / 2.0),
        }
        builder.surface.weld();
        Some(Arc::new(builder.surface.into_mesh()))
    }
}

fn refined(mesh: &Arc<Mesh>, edge_length: f32) -> Arc<Mesh> {
    let mut surface = Surface::from(&**mesh);
    // A square of that side has a diagonal of 1.41 times it, which should not be split.
    while surface.faces.len() < MAX_REFINED_TRIANGLES && surface.split_edges_longer_than(1.5 * edge_length) {}
    if surface.faces.len() == mesh.triangles.len() { mesh.clone() } else { Arc::new(surface.into_mesh()) }
}

/// The cosine and sine after `step` steps, of which `quarter` make a quarter turn. Exact on the axes.
fn unit_circle_point(step: u32, quarter: u32) -> Vec2 {
    let within = Vec2::from_angle(FRAC_PI_2 * (step % quarter) as f32 / quarter as f32);
    (0..step / quarter).fold(within, |direction, _| direction.perp())
}

struct Builder {
    surface: Surface,
    edge_length: f32,
}

impl Builder {
    fn steps(&self, length: f32) -> u32 {
        ((length / self.edge_length).ceil() as u32).clamp(1, MAX_STEPS)
    }

    fn arc_steps(&self, radius: f32) -> u32 {
        self.steps(radius * FRAC_PI_2).max(MIN_ARC_STEPS)
    }

    fn cuboid(&mut self, size: Vec3) {
        for normal in Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
            let down = if normal.y == 0.0 { Vec3::NEG_Y } else { Vec3::Z * normal.y };
            let right = normal.cross(down);
            let [columns, rows] = [right, down].map(|direction| self.steps(direction.dot(size).abs()));
            // Whole numbers first, so that the faces on either side of an edge agree on its points.
            let centred = |step: u32, steps: u32| (2.0 * step as f32 - steps as f32) / steps as f32;
            self.quad_grid(columns, rows, |column, row| {
                let position = (normal + right * centred(column, columns) + down * centred(row, rows)) * size / 2.0;
                (position, normal, vec2(column as f32 / columns as f32, row as f32 / rows as f32))
            });
        }
    }

    fn capsule(&mut self, radius: f32, half_shaft: f32) {
        let quarter = self.arc_steps(radius);
        let cap = |step, centre: f32| {
            let from_pole = unit_circle_point(step, quarter);
            let normal = vec2(from_pole.y, from_pole.x);
            (normal * radius + Vec2::Y * centre, normal)
        };
        let mut profile: Vec<_> = (0..quarter).map(|step| cap(step, half_shaft)).collect();
        if half_shaft > 0.0 {
            profile.extend(self.line(vec2(radius, half_shaft), vec2(radius, -half_shaft), Vec2::X));
            profile.pop();
        }
        profile.extend((quarter..=2 * quarter).map(|step| cap(step, -half_shaft)));
        self.lathe(radius, &profile);
    }

    fn cylinder(&mut self, radius: f32, half_height: f32) {
        let (top, bottom) = (vec2(radius, half_height), vec2(radius, -half_height));
        self.lathe(radius, &self.line(top.with_x(0.0), top, Vec2::Y));
        self.lathe(radius, &self.line(top, bottom, Vec2::X));
        self.lathe(radius, &self.line(bottom, bottom.with_x(0.0), Vec2::NEG_Y));
    }

    fn line(&self, from: Vec2, to: Vec2, normal: Vec2) -> Vec<(Vec2, Vec2)> {
        let steps = self.steps(from.distance(to));
        let points = (0..steps).map(|step| from + (to - from) * (step as f32 / steps as f32));
        points.chain([to]).map(|point| (point, normal)).collect()
    }

    /// Revolves a profile about Y. The profile is (radius, height) points and their normals, from the top down.
    fn lathe(&mut self, radius: f32, profile: &[(Vec2, Vec2)]) {
        let quarter = self.arc_steps(radius);
        let mut travelled = vec![0.0];
        for pair in profile.windows(2) {
            travelled.push(travelled[travelled.len() - 1] + pair[0].0.distance(pair[1].0));
        }
        let (columns, rows) = (4 * quarter, profile.len() - 1);
        let is_disc = profile.iter().all(|(_, normal)| normal.x == 0.0);
        self.quad_grid(columns, rows as u32, |column, row| {
            let around = unit_circle_point(column, quarter);
            let (point, normal) = profile[row as usize];
            let [position, normal] = [point, normal].map(|flat| vec3(flat.x * around.y, flat.y, flat.x * around.x));
            let uv = if is_disc {
                vec2(position.x, position.z * normal.y) / (2.0 * radius) + 0.5
            } else {
                // The middle of the picture faces +Z, as on a rigid shape.
                vec2(0.5 + column as f32 / columns as f32, travelled[row as usize] / travelled[rows])
            };
            (position, normal, uv)
        });
    }

    /// Adds a grid of quads. `at` gives position, normal and UV. From outside, columns run right and rows run down.
    fn quad_grid(&mut self, columns: u32, rows: u32, at: impl Fn(u32, u32) -> (Vec3, Vec3, Vec2)) {
        let mut corners = Vec::new();
        for (column, row) in (0..=rows).flat_map(|row| (0..=columns).map(move |column| (column, row))) {
            let (point, normal, uv) = at(column, row);
            corners.push(Corner {
                position: self.surface.positions.len() as u32,
                normal: Some(normal),
                uv: Some(uv),
                attributes: None,
                material: None,
            });
            self.surface.positions.push(point);
        }
        for here in (0..rows).flat_map(|row| (0..columns).map(move |column| row * (columns + 1) + column)) {
            let below = here + columns + 1;
            let halves = [[here, below, here + 1], [here + 1, below, below + 1]];
            self.surface.faces.extend(halves.map(|half| half.map(|corner| corners[corner as usize])));
        }
    }
}
