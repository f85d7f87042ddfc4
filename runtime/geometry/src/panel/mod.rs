//! A panel of cloth cut to an outline, and its triangle mesh.
//!
//! A panel lies in the box of a cloth's grid: x from -width/2 to width/2, and y from 0 down to -height. It has the
//! grid's UVs and, away from its edge, the grid's particles.

mod border;
mod polygon;
mod triangulation;
mod tube;

pub use polygon::{MAX_POLYGON_POINTS, PolygonError, check_polygon};

use crate::mesh::Mesh;
use crate::mesh::surface::{Corner, Surface};
use glam::{DVec2, UVec2, Vec2, Vec3, dvec2, vec2};
use halyard_core::choice;
use std::f64::consts::TAU;

/// A disc is cut as a polygon of this many sides, which is within five millionths of its radius.
const DISC_SIDES: usize = 1024;

choice! {
    #[derive(Default)]
    pub enum Outline {
        #[default]
        Rectangle,
        /// Its corners are at the top left, the bottom left and the bottom right: a sail's head, tack and clew.
        Triangle,
        /// The ellipse that touches all four sides.
        Disc,
        /// The rectangle rolled about Y, with its sides joined.
        Tube,
        Polygon {
            /// Its corners in order, with x from -width/2 to width/2 and y from 0 down to -height.
            points: Vec<Vec2> = vec![vec2(-0.25, 0.0), vec2(0.25, 0.0), vec2(0.0, -0.5)] => unit("m");
        },
    }
}

/// Equal panels give equal meshes, bit for bit.
#[derive(Clone, Debug, PartialEq)]
pub struct Panel {
    pub outline: Outline,
    /// The grid's columns and rows of particles.
    pub counts: UVec2,
    pub size: Vec2,
}

impl Panel {
    /// A polygon must have passed [`check_polygon`].
    pub fn mesh(&self) -> Mesh {
        if self.outline == Outline::Tube {
            return tube::mesh(self);
        }
        let (points, triangles) = triangulation::fill(&border::particles(&self.ring(), self.marks()));
        let corner = |position: u32| {
            let uv = (points[position as usize] / self.cells()).as_vec2();
            Corner { position, normal: Some(Vec3::Z), uv: Some(uv), attributes: None, material: None }
        };
        Surface {
            positions: points.iter().map(|&point| self.local_from_grid(point)).collect(),
            // Rows count downwards, which mirrors the winding.
            faces: triangles.into_iter().map(|[a, b, c]| [a, c, b].map(corner)).collect(),
            ..Surface::default()
        }
        .into_mesh()
    }

    /// At least as many as its mesh has, found without building it.
    pub fn max_particles(&self) -> u64 {
        match self.outline {
            Outline::Rectangle => u64::from(self.counts.x) * u64::from(self.counts.y),
            Outline::Tube => u64::from(tube::sides(self)) * u64::from(self.counts.y),
            _ => {
                let ring = self.ring();
                let perimeter: f64 = polygon::sides(&ring).map(|[from, to]| from.distance(to)).sum();
                let corners = if self.outline == Outline::Disc { self.marks().count() } else { ring.len() };
                ((polygon::signed_area(&ring) + perimeter).ceil() as u64).saturating_add(corners as u64)
            }
        }
    }

    /// The minimum and maximum corners.
    pub fn bounds(&self) -> [Vec3; 2] {
        match &self.outline {
            Outline::Tube => {
                let radius = tube::radius(self) as f32;
                [Vec3::new(-radius, -self.size.y, -radius), Vec3::new(radius, 0.0, radius)]
            }
            Outline::Polygon { points } => {
                [Vec2::min, Vec2::max].map(|pick| points.iter().copied().reduce(pick).unwrap_or_default().extend(0.0))
            }
            _ => [Vec3::new(-self.size.x / 2.0, -self.size.y, 0.0), Vec3::X * self.size.x / 2.0],
        }
    }

    /// The particles at its convex corners. A disc has four on its diagonals, and a tube the left and right of each rim.
    pub fn corners(&self) -> Vec<Vec3> {
        if self.outline == Outline::Tube {
            let columns = [0, tube::sides(self) / 2];
            return [0, self.counts.y - 1].map(|row| columns.map(|column| tube::position(self, column, row))).concat();
        }
        let ring = self.ring();
        let indices: Vec<_> = match self.outline {
            Outline::Disc => self.marks().skip(1).step_by(2).collect(),
            _ => (0..ring.len()).filter(|&index| border::is_convex_corner(&ring, index)).collect(),
        };
        indices.into_iter().map(|index| self.local_from_grid(ring[index])).collect()
    }

    /// The ends of each straight side. A disc and a tube have none.
    pub fn straight_sides(&self) -> Vec<[Vec3; 2]> {
        if matches!(self.outline, Outline::Disc | Outline::Tube) {
            return Vec::new();
        }
        polygon::sides(&self.ring()).map(|side| side.map(|end| self.local_from_grid(end))).collect()
    }

    fn cells(&self) -> DVec2 {
        (self.counts.max(UVec2::splat(2)) - 1).as_dvec2()
    }

    fn local_from_grid(&self, point: DVec2) -> Vec3 {
        let uv = point / self.cells();
        (dvec2(uv.x - 0.5, 0.0 - uv.y) * self.size.as_dvec2()).as_vec2().extend(0.0)
    }

    /// The outline in columns and rows, in the order that gives it a positive area.
    fn ring(&self) -> Vec<DVec2> {
        let on_disc = |side: usize| {
            let (sine, cosine) = libm::sincos(TAU * side as f64 / DISC_SIDES as f64);
            (dvec2(cosine, sine) + 1.0) / 2.0
        };
        let to_uv = |point: &Vec2| point.as_dvec2() / self.size.as_dvec2() * dvec2(1.0, -1.0) + dvec2(0.5, 0.0);
        let mut ring: Vec<_> = match &self.outline {
            Outline::Rectangle | Outline::Tube => vec![DVec2::ZERO, DVec2::X, DVec2::ONE, DVec2::Y],
            Outline::Triangle => vec![DVec2::ZERO, DVec2::ONE, DVec2::Y],
            Outline::Disc => (0..DISC_SIDES).map(on_disc).collect(),
            Outline::Polygon { points } => polygon::without_closing_point(points).iter().map(to_uv).collect(),
        };
        if polygon::signed_area(&ring) < 0.0 {
            ring.reverse();
        }
        ring.into_iter().map(|uv| uv * self.cells()).collect()
    }

    /// Points of the ring that get a particle although they are no corners: a disc's extremes and diagonals.
    fn marks(&self) -> impl Iterator<Item = usize> + use<> {
        (0..if self.outline == Outline::Disc { DISC_SIDES } else { 0 }).step_by(DISC_SIDES / 8)
    }
}
