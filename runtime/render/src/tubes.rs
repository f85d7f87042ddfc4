//! Sweeps tube meshes along ropes and springs. For drawing, they are rebuilt in eye space for each image, with detail
//! to suit their size on screen. For export, they have a fixed topology.

use super::curves::{self, CurvePoint};
use super::{Camera, DrawOptions};
use glam::{Vec2, Vec3};
use halyard_physics::{Strand, Vertex};
use std::f32::consts::TAU;
use std::ops::Range;

/// The sides of a tube from [`Tubes::fixed_topology`].
pub const FIXED_TUBE_SIDES: u32 = 8;
const FIXED_SUBDIVISIONS: f32 = 2.0;

pub struct Tubes {
    pub vertices: Vec<Vertex>,
    pub indices: Vec<u32>,
    /// `None` for a fixed topology.
    camera: Option<Camera>,
    forward: Vec3,
    /// The width of a pixel at an apparent depth of one metre.
    unit_pixel: f32,
    /// In pixels.
    min_radius: f32,
    max_vertices: usize,
}

impl Tubes {
    /// No strand is narrower than `min_width` pixels. Strands that would exceed `max_bytes` are left out.
    pub fn new(options: &DrawOptions, min_width: f32, max_bytes: u64) -> Self {
        let (vertices, indices) = Default::default();
        Self {
            vertices,
            indices,
            camera: Some(options.camera),
            forward: options.camera.forward(),
            unit_pixel: 2.0 * options.camera.half_extent(1.0).y / options.size.1 as f32,
            min_radius: min_width / 2.0,
            max_vertices: (max_bytes.min(1 << 30) as usize) / size_of::<Vertex>(),
        }
    }

    /// Tubes in the strands' own space, whose vertex count does not depend on how they bend. Each ring has
    /// [`FIXED_TUBE_SIDES`] vertices and one more for the seam. Broken ends are not frayed.
    pub fn fixed_topology() -> Self {
        let (vertices, indices, camera, forward, unit_pixel, min_radius) = Default::default();
        Self { vertices, indices, camera, forward, unit_pixel, min_radius, max_vertices: u32::MAX as usize }
    }

    /// Returns the strand's range of [`Self::indices`].
    pub fn add(&mut self, strand: &Strand) -> Range<u32> {
        let first = self.indices.len() as u32;
        let to_eye = |point| self.camera.map_or(point, |camera| camera.to_eye(point));
        let points: Vec<_> = strand.points.iter().map(|&(point, along)| (to_eye(point), along)).collect();
        let ([start, .., end], true) = (&points[..], points.iter().all(|(point, _)| point.is_finite())) else {
            return first..first;
        };
        let steps = self.camera.is_none().then_some(FIXED_SUBDIVISIONS);
        let shows_fraying = self.camera.is_some() && !strand.is_spring;
        let line =
            if strand.is_spring { curves::helix(*start, *end, strand.radius) } else { curves::spline(&points, steps) };
        self.sweep(&line, strand.radius, |_| 1.0);
        for (is_frayed, (index, sign)) in strand.frayed.into_iter().zip([(0, -1.0), (line.len() - 1, 1.0)]) {
            if let Some(tangent) = curves::tangent_at(&line, index).filter(|_| is_frayed && shows_fraying) {
                let radius = self.visible_radius(line[index].0, strand.radius);
                for (yarn, fraction) in curves::frayed_end(line[index], tangent * sign, radius) {
                    self.sweep(&yarn, strand.radius, |out| fraction * (1.0 - 0.7 * out * out));
                }
            }
        }
        first..self.indices.len() as u32
    }

    fn visible_radius(&self, at: Vec3, radius: f32) -> f32 {
        radius.max(self.min_radius * self.pixel_width(at))
    }

    fn pixel_width(&self, at: Vec3) -> f32 {
        self.camera.map_or(0.0, |camera| self.unit_pixel * camera.apparent_depth(self.forward.dot(at)))
    }

    /// Adds a capped tube. `taper` gives the radius's scale from the position along the line, which runs from 0 to 1.
    /// `u` counts circumferences along the material, `v` goes once round, and the tangent follows the line.
    fn sweep(&mut self, line: &[CurvePoint], radius: f32, taper: impl Fn(f32) -> f32) {
        let min_pixel_width = line.iter().map(|(point, _)| self.pixel_width(*point).abs()).fold(f32::MAX, f32::min);
        let sides =
            self.camera.map_or(FIXED_TUBE_SIDES, |_| (4.0 + 1.5 * radius / min_pixel_width).clamp(6.0, 20.0) as u32);
        if self.vertices.len() + (line.len() + 2) * (sides as usize + 1) > self.max_vertices {
            return;
        }
        let circle: Vec<_> =
            (0..=sides).map(|side| Vec2::from_angle(TAU * (side % sides) as f32 / sides as f32)).collect();
        let (first, last) = (self.vertices.len() as u32, line.len() - 1);
        let mut tangent = (0..=last).find_map(|index| curves::tangent_at(line, index)).unwrap_or(Vec3::Y);
        let mut side = curves::perpendicular(tangent);
        // A ring of zero radius caps each end.
        let rings = [(0, -1.0)].into_iter().chain((0..=last).map(|index| (index, 0.0))).chain([(last, 1.0)]);
        for (index, cap) in rings {
            let (center, distance) = line[index];
            tangent = curves::tangent_at(line, index).unwrap_or(tangent);
            // Parallel transport, so that the tube does not twist.
            side =
                side.reject_from_normalized(tangent).try_normalize().unwrap_or_else(|| curves::perpendicular(tangent));
            let ring_radius = self.visible_radius(center, radius) * taper(index as f32 / last as f32);
            self.vertices.extend(circle.iter().enumerate().map(|(step, around)| {
                let outward = side * around.x + tangent.cross(side) * around.y;
                let normal = if cap == 0.0 { outward } else { tangent * cap };
                let position = center + normal * ring_radius * if cap == 0.0 { 1.0 } else { 0.4 };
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
