//! The gizmo's handles in screen space. Drawing and hit-testing use the same points.

use super::Tool;
use super::resize::Extent;
use crate::window::projection::Projection;
use crate::window::theme;
use egui::{Color32, Painter, Pos2, Rect, Shape, Stroke, StrokeKind};
use glam::{Quat, Vec3};
use halyard_runtime::scene::Pose;
use halyard_runtime::simulation::view::Bounds;
use std::f32::consts::TAU;

/// The length of an arrow and the radius of a ring, in points.
pub const SIZE: f32 = 84.0;
const GRAB_DISTANCE: f32 = 10.0;
const RING_SEGMENTS: u32 = 64;
/// A plane handle is hidden below this cosine, where it is too close to edge-on to drag.
const MIN_FACING: f32 = 0.18;

/// Axes are indexed from X. A plane or a ring has the index of its normal.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Handle {
    /// Moves in the plane of the screen.
    Center,
    Axis(usize),
    Plane(usize),
    Ring(usize),
    /// Resizes, by the high or the low end of an axis.
    Face {
        axis: usize,
        high: bool,
    },
}

pub struct Handles {
    pub center: Pos2,
    outlines: Vec<(Handle, Vec<Pos2>)>,
    /// The edges of the box that is being sized.
    box_edges: Vec<[Pos2; 2]>,
}

impl Handles {
    /// `None` when the point is behind the camera.
    pub fn new(projection: &Projection, pivot: Pose, tool: Tool) -> Option<Self> {
        let origin = projection.camera.to_eye(pivot.translation);
        let (center, size, to_eye) = (
            projection.project(origin)?,
            SIZE * projection.metres_per_point(origin),
            pivot.rotation.inverse() * -projection.ray_to(origin).normalize(),
        );
        let mut outlines = Vec::new();
        let mut add = |handle, offsets: &[Vec3]| {
            let points = offsets.iter().map(|&offset| projection.project(origin + pivot.rotation * offset * size));
            outlines.extend(points.collect::<Option<_>>().map(|points| (handle, points)));
        };
        for (index, axis) in Vec3::AXES.into_iter().enumerate() {
            let facing = axis.dot(to_eye).abs();
            if tool == Tool::Rotate {
                // Draw only the near half of a tilted ring, to reduce clutter.
                let nearest = to_eye.reject_from_normalized(axis).normalize_or(axis.any_orthonormal_vector());
                let sweep = if facing > 0.8 { TAU } else { 0.56 * TAU };
                let angles = (0..=RING_SEGMENTS).map(|step| sweep * (step as f32 / RING_SEGMENTS as f32 - 0.5));
                let arc: Vec<_> = angles.map(|angle| Quat::from_axis_angle(axis, angle) * nearest).collect();
                add(Handle::Ring(index), &arc);
                continue;
            }
            if facing > MIN_FACING {
                let (u, v) = (Vec3::AXES[(index + 1) % 3], Vec3::AXES[(index + 2) % 3]);
                let corners = [(0.3, 0.3), (0.52, 0.3), (0.52, 0.52), (0.3, 0.52), (0.3, 0.3)];
                add(Handle::Plane(index), &corners.map(|(along, across)| u * along + v * across));
            }
            add(Handle::Axis(index), &[axis * 0.14, axis]);
        }
        if tool == Tool::Move {
            add(Handle::Center, &[Vec3::ZERO; 2]);
        }
        Some(Self { center, outlines, box_edges: Vec::new() })
    }

    /// A square on each face of a box.
    pub fn around(projection: &Projection, extent: &Extent) -> Option<Self> {
        let project = |point| projection.project(projection.camera.to_eye(point));
        let faces = (0..3).flat_map(|axis| [(axis, true), (axis, false)]);
        let outlines = faces.filter_map(|(axis, high)| {
            Some((Handle::Face { axis, high }, vec![project(extent.face(axis, high)?)?; 2]))
        });
        let outlines: Vec<_> = outlines.collect();
        let [min, max] = extent.corners;
        let corners =
            Bounds { min, max }.corners().map(|corner| project(extent.world_from_local.transform_point(corner)));
        let edges = (0..8).flat_map(|from| [1, 2, 4].map(|bit| (from, from | bit))).filter(|(from, to)| from != to);
        let box_edges = edges.filter_map(|(from, to)| Some([corners[from]?, corners[to]?])).collect();
        Some(Self { center: outlines.first()?.1[0], outlines, box_edges })
    }

    pub fn at(&self, point: Pos2) -> Option<Handle> {
        let distances = self.outlines.iter().map(|(handle, outline)| {
            let nearest = outline.windows(2).map(|ends| distance_to_segment(point, ends[0], ends[1]));
            (*handle, nearest.fold(f32::INFINITY, f32::min))
        });
        let within = distances.filter(|(_, distance)| *distance <= GRAB_DISTANCE);
        within.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(handle, _)| handle)
    }

    pub fn paint(&self, painter: &Painter, highlighted: Option<Handle>) {
        // A dark edge keeps each handle clear against cloth of its own colour.
        let edge = Color32::from_black_alpha(110);
        for ends in &self.box_edges {
            painter.line_segment(*ends, (1.0, Color32::from_white_alpha(110)));
        }
        for (handle, outline) in &self.outlines {
            let color = match *handle {
                _ if highlighted == Some(*handle) => Color32::from_rgb(0xff, 0xee, 0x9c),
                Handle::Center => Color32::WHITE,
                Handle::Axis(index) | Handle::Plane(index) | Handle::Ring(index) | Handle::Face { axis: index, .. } => {
                    theme::AXES[index]
                }
            };
            match handle {
                Handle::Center => _ = painter.circle(self.center, 5.0, color, (1.0, edge)),
                Handle::Face { .. } => {
                    let square = Rect::from_center_size(outline[0], egui::Vec2::splat(10.0));
                    painter.rect(square, 2, color, (1.5, edge), StrokeKind::Outside);
                }
                Handle::Plane(_) => {
                    painter.add(Shape::convex_polygon(outline[..4].to_vec(), color.gamma_multiply(0.45), Stroke::NONE));
                    painter.line(outline.clone(), Stroke::new(1.0, color.gamma_multiply(0.9)));
                }
                Handle::Axis(_) | Handle::Ring(_) => {
                    painter.line(outline.clone(), Stroke::new(5.0, edge));
                    painter.line(outline.clone(), Stroke::new(3.0, color));
                }
            }
            if let (Handle::Axis(_), &[tail, tip]) = (handle, &outline[..]) {
                let along = (tip - tail).normalized();
                let (base, side) = (tip - along * 6.0, along.rot90() * 6.0);
                let head = vec![tip + along * 9.0, base - side, base + side];
                painter.add(match tip.distance(tail) > 12.0 {
                    true => Shape::convex_polygon(head, color, (1.0, edge)),
                    false => Shape::circle_filled(tip, 6.0, color),
                });
            }
        }
    }
}

fn distance_to_segment(point: Pos2, from: Pos2, to: Pos2) -> f32 {
    let along = to - from;
    let fraction = ((point - from).dot(along) / along.length_sq().max(1e-6)).clamp(0.0, 1.0);
    point.distance(from + along * fraction)
}
