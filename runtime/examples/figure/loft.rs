//! Skinned surfaces of quads, and lofts: closed surfaces through a row of oval cross-sections.

use crate::skeleton::Weights;
use glam::{Affine3A, Vec2, Vec3, Vec4, vec3};
use std::collections::BTreeMap;
use std::f32::consts::TAU;

const RINGS_PER_SECTION: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Material {
    Wood,
    Hair,
    Tunic,
    Leggings,
    Leather,
    Cape,
    Skirt,
}

#[derive(Default)]
pub struct Mesh {
    pub positions: Vec<Vec3>,
    /// Empty if it has none.
    pub uvs: Vec<Vec2>,
    pub weights: Vec<Weights>,
    pub faces: BTreeMap<Material, Vec<[u16; 3]>>,
}

/// A cross-section: its place along Y, its centre's along Z, and its radii along X and Z.
pub type Section = [f32; 4];

pub struct Loft<'a> {
    pub model_from_loft: Affine3A,
    /// Up Y. The first and last should have no size.
    pub sections: &'a [Section],
    /// Each material, and the section at which it starts.
    pub materials: &'a [(usize, Material)],
    pub sides: usize,
    /// 0 for ellipses, 1 for superellipses of degree 4.
    pub squareness: f32,
}

impl Mesh {
    /// Corners go anticlockwise. A triangle with no area, as at a loft's end, is left out.
    pub fn add_quad(&mut self, material: Material, [a, b, c, d]: [usize; 4]) {
        for face in [[a, b, c], [a, c, d]] {
            if face[0] != face[1] && face[1] != face[2] && face[2] != face[0] {
                let face = face.map(|corner| u16::try_from(corner).expect("a mesh has under 65,536 vertices"));
                self.faces.entry(material).or_default().push(face);
            }
        }
    }

    /// `weigh` is given each vertex in the loft's space.
    pub fn add_loft(&mut self, loft: Loft, weigh: impl Fn(Vec3) -> Weights) {
        let (last, mut below) = ((loft.sections.len() - 1) * RINGS_PER_SECTION, Vec::new());
        for ring in 0..=last {
            let [y, z, width, depth] = spline(loft.sections, ring as f32 / RINGS_PER_SECTION as f32).to_array();
            let (first, count) = (self.positions.len(), if ring == 0 || ring == last { 1 } else { loft.sides });
            for side in 0..count {
                let round = Vec2::from_angle(TAU * side as f32 / count as f32);
                let oval = round.lerp(round / (round * round).length().sqrt(), loft.squareness);
                let point = vec3(width * oval.y, y, z + depth * oval.x);
                self.positions.push(loft.model_from_loft.transform_point3(point));
                self.weights.push(weigh(point));
            }
            let above: Vec<_> = (0..=loft.sides).map(|side| first + side % count).collect();
            if let Some(&(_, material)) = loft.materials.iter().rfind(|(from, _)| from * RINGS_PER_SECTION < ring) {
                for side in 0..loft.sides {
                    self.add_quad(material, [below[side], below[side + 1], above[side + 1], above[side]]);
                }
            }
            below = above;
        }
    }

    /// Weighted by area, and shared by vertices in the same place, so that a seam in the UVs does not show.
    pub fn normals(&self) -> Vec<Vec3> {
        let (place, mut sums) = (|point: Vec3| point.to_array().map(f32::to_bits), BTreeMap::<_, Vec3>::new());
        for face in self.faces.values().flatten() {
            let [a, b, c] = face.map(|corner| self.positions[usize::from(corner)]);
            [a, b, c].into_iter().for_each(|corner| *sums.entry(place(corner)).or_default() += (b - a).cross(c - a));
        }
        self.positions.iter().map(|&point| sums[&place(point)].normalize()).collect()
    }
}

/// A monotone cubic through `knots`, which are 1 apart (Fritsch and Butland 1984), so a cuff does not overshoot.
pub fn spline(knots: &[[f32; 4]], at: f32) -> Vec4 {
    let span = (at as usize).min(knots.len() - 2);
    let step = |from: usize| Vec4::from(knots[from + 1]) - Vec4::from(knots[from]);
    let slope = |knot: usize| {
        let (before, after) = (step(knot.saturating_sub(1)), step(knot.min(knots.len() - 2)));
        Vec4::select((before * after).cmpgt(Vec4::ZERO), 2.0 * before * after / (before + after), Vec4::ZERO)
    };
    hermite([knots[span].into(), knots[span + 1].into()], [slope(span), slope(span + 1)], at - span as f32)
}

pub fn hermite([from, to]: [Vec4; 2], slopes: [Vec4; 2], share: f32) -> Vec4 {
    let rest = 1.0 - share;
    from.lerp(to, share * share * (3.0 - 2.0 * share)) + (slopes[0] * rest - slopes[1] * share) * share * rest
}
