//! Meshes of ropes and springs, built in eye space for each picture and as finely as it can show them, or
//! steadily for an export.

use super::curves::{self, Station};
use super::{Camera, Shot};
use glam::{Vec2, Vec3};
use halyard_physics::{Strand, Vertex};
use std::f32::consts::TAU;
use std::ops::Range;

pub const STEADY_SIDES: u32 = 8;
const STEADY_STEPS: f32 = 2.0;

pub struct Tubes {
    pub vertices: Vec<Vertex>,
    pub indices: Vec<u32>,
    /// With none, the tubes are steady.
    camera: Option<Camera>,
    /// The dot product of this and a point is the width of a pixel there.
    pixel_gradient: Vec3,
    /// In pixels.
    least_radius: f32,
    most_vertices: usize,
}

impl Tubes {
    /// No strand is made narrower than `least_width` pixels. Those that would not fit in `most_bytes` are left out.
    pub fn new(shot: &Shot, least_width: f32, most_bytes: u64) -> Self {
        let forward = shot.camera.ray(Vec2::ZERO, 1.0);
        let pixel = 2.0 * shot.camera.ray(Vec2::Y, 1.0).distance(forward) / shot.size.1 as f32;
        let (vertices, indices) = Default::default();
        Self {
            vertices,
            indices,
            camera: Some(shot.camera),
            pixel_gradient: forward * pixel,
            least_radius: least_width / 2.0,
            most_vertices: (most_bytes.min(1 << 30) as usize) / size_of::<Vertex>(),
        }
    }

    /// Tubes about the world's origin whose vertices do not depend in number on how they bend, in rings of
    /// [`STEADY_SIDES`] and one more. They have no tufts.
    pub fn steady() -> Self {
        let (vertices, indices, camera, pixel_gradient, least_radius) = Default::default();
        Self { vertices, indices, camera, pixel_gradient, least_radius, most_vertices: u32::MAX as usize }
    }

    /// Returns the indices that draw it.
    pub fn add(&mut self, strand: &Strand) -> Range<u32> {
        let first = self.indices.len() as u32;
        let seen = |point| self.camera.map_or(point, |camera| camera.to_eye(point));
        let points: Vec<_> = strand.points.iter().map(|&(point, along)| (seen(point), along)).collect();
        let ([start, .., end], true) = (&points[..], points.iter().all(|(point, _)| point.is_finite())) else {
            return first..first;
        };
        let steps = self.camera.is_none().then_some(STEADY_STEPS);
        let has_tufts = self.camera.is_some() && !strand.is_spring;
        let line =
            if strand.is_spring { curves::helix(*start, *end, strand.radius) } else { curves::spline(&points, steps) };
        self.sweep(&line, strand.radius, |_| 1.0);
        for (is_frayed, (index, sign)) in strand.frayed.into_iter().zip([(0, -1.0), (line.len() - 1, 1.0)]) {
            if let Some(heading) = curves::heading(&line, index).filter(|_| is_frayed && has_tufts) {
                let radius = self.seen_radius(line[index].0, strand.radius);
                for (yarn, share) in curves::tuft(line[index], heading * sign, radius) {
                    self.sweep(&yarn, strand.radius, |out| share * (1.0 - 0.7 * out * out));
                }
            }
        }
        first..self.indices.len() as u32
    }

    fn seen_radius(&self, at: Vec3, radius: f32) -> f32 {
        radius.max(self.least_radius * self.pixel_gradient.dot(at))
    }

    /// Adds a closed tube. `taper` scales it, from 0 at the first station to 1 at the last. In its vertices `u` counts
    /// circumferences along the material, `v` goes once round, and the tangent runs along the line.
    fn sweep(&mut self, line: &[Station], radius: f32, taper: impl Fn(f32) -> f32) {
        let finest = line.iter().map(|(point, _)| self.pixel_gradient.dot(*point).abs()).fold(f32::MAX, f32::min);
        let sides = self.camera.map_or(STEADY_SIDES, |_| (4.0 + 1.5 * radius / finest).clamp(6.0, 20.0) as u32);
        if self.vertices.len() + (line.len() + 2) * (sides as usize + 1) > self.most_vertices {
            return;
        }
        let circle: Vec<_> =
            (0..=sides).map(|side| Vec2::from_angle(TAU * (side % sides) as f32 / sides as f32)).collect();
        let (first, last) = (self.vertices.len() as u32, line.len() - 1);
        let mut tangent = (0..=last).find_map(|index| curves::heading(line, index)).unwrap_or(Vec3::Y);
        let mut side = curves::across(tangent);
        // A ring of no width closes each end.
        let rings = [(0, -1.0)].into_iter().chain((0..=last).map(|index| (index, 0.0))).chain([(last, 1.0)]);
        for (index, cap) in rings {
            let (center, distance) = line[index];
            tangent = curves::heading(line, index).unwrap_or(tangent);
            // Carried along with no twist of its own.
            side = side.reject_from_normalized(tangent).try_normalize().unwrap_or_else(|| curves::across(tangent));
            let reach = self.seen_radius(center, radius) * taper(index as f32 / last as f32);
            self.vertices.extend(circle.iter().enumerate().map(|(step, around)| {
                let outward = side * around.x + tangent.cross(side) * around.y;
                let normal = if cap == 0.0 { outward } else { tangent * cap };
                let position = center + normal * reach * if cap == 0.0 { 1.0 } else { 0.4 };
                let (u, v) = (distance / (TAU * radius), step as f32 / sides as f32);
                Vertex { position, u, normal, v, tangent, handedness: 1.0 }
            }));
        }
        for ring in 0..last as u32 + 2 {
            for here in (0..sides).map(|step| first + ring * (sides + 1) + step) {
                let ahead = here + sides + 1;
                self.indices.extend([here, here + 1, ahead, here + 1, ahead + 1, ahead]);
            }
        }
    }
}
