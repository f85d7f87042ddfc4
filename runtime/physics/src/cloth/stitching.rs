//! The weave of a sheet of faces. Across quads it is the grid's own.
//!
//! Faces differ in size, so each bend is softened to what the lightest of its particles can bear.

use super::fabric::Fabric;
use super::faces::{Faces, Side};
use super::sheet::{Adjacency, Sheet};
use super::weave::{BEND_DELAY, BENDING_SHARE, SHEAR_SHARE, Weave, end_run};
use crate::TICK_SECONDS;
use crate::solver::records::{Link, Rest};
use glam::Vec3;

/// Share of the spacing below which an edge's strain is measured as if it were that long: it is mostly rounding.
const LEAST_GAUGE: f32 = 0.25;
/// The faces at one edge that bend against each other.
const MOST_LEAVES: usize = 4;

/// Its energy is half of `stiffness` times the square of the weighted sum of its particles' positions.
struct Bend {
    /// An unused place has no weight.
    weights: [(usize, f32); 4],
    stiffness: f32,
}

/// A link that is not an edge, from one of its ends.
struct Strand {
    from: usize,
    to: usize,
    stiffness: f32,
}

impl Weave {
    pub(super) fn of_faces(sheet: &Sheet, faces: &Faces, fabric: Fabric, substeps: u32) -> Self {
        let step = TICK_SECONDS / substeps as f32;
        let mut bends = bends(faces, fabric.bending);
        let bend_delay = soften(&mut bends, sheet, fabric.density, step);
        let adjacency = Adjacency::new(sheet.positions.len(), &sheet.edges);
        let (along_edges, far) = springs(&bends, &adjacency, sheet.edges.len());
        let diagonals = diagonals(faces, fabric, step);

        let (mut far, mut diagonals) = (far.iter().peekable(), diagonals.iter().peekable());
        let mut links = Vec::new();
        let rest = |(particle, slopes): (usize, [Vec3; 2])| {
            let (first, position) = (links.len(), sheet.positions[particle]);
            let link = |to: usize, stiffness: f32| Link {
                offset: to as i32 - particle as i32,
                stiffness,
                length: position.distance(sheet.positions[to]),
                ..Link::default()
            };
            let is_own = |strand: &&Strand| strand.from == particle;
            links.extend(std::iter::from_fn(|| far.next_if(is_own)).map(|strand| link(strand.to, strand.stiffness)));
            let far_end = end_run(&mut links, first);
            links.extend(adjacency.of(particle as u32).iter().map(|&(other, edge)| {
                let apart = sheet.positions[other as usize] - position;
                Link {
                    length: apart.length().max(LEAST_GAUGE * sheet.spacing.min_element()),
                    along_u: slopes[0].dot(apart),
                    along_v: slopes[1].dot(apart),
                    ..link(other as usize, along_edges[edge as usize])
                }
            }));
            let adjacent_end = end_run(&mut links, first);
            let own_diagonals = std::iter::from_fn(|| diagonals.next_if(is_own));
            links.extend(own_diagonals.map(|strand| link(strand.to, strand.stiffness)));
            let end = end_run(&mut links, first);
            Rest {
                position,
                area: sheet.areas[particle],
                first_link: first as u32,
                run_ends: [far_end, adjacent_end, end, 0],
                longest_edge: links[first + usize::from(far_end)..].iter().map(|link| link.length).fold(0.0, f32::max),
            }
        };
        let rests: Vec<_> = faces.slopes().into_iter().enumerate().map(rest).collect();
        Self { fabric, substeps, bend_delay, stencil: Default::default(), rests: rests.into(), links: links.into() }
    }
}

fn bends(faces: &Faces, bending: f32) -> Vec<Bend> {
    let mut bends = Vec::new();
    for sides in faces.edges().map(|sides| &sides[..sides.len().min(MOST_LEAVES)]) {
        for (index, first) in sides.iter().enumerate() {
            for second in &sides[index + 1..] {
                if faces.order == 4 {
                    bends.extend([0, 1].map(|end| in_line(faces, [first, second], end, bending)));
                } else {
                    bends.push(hinge(faces, [first, second], bending));
                }
            }
        }
    }
    bends.retain(|bend| bend.stiffness > 0.0 && load(bend).is_finite());
    bends
}

/// One end of the edge between two quads, and the particle before and after it.
fn in_line(faces: &Faces, sides: [&Side; 2], end: usize, bending: f32) -> Bend {
    let [before, after] = sides.map(|side| {
        let corner = faces.corners_of(side)[end];
        let beyond = if corner == side.corner { faces.previous(corner) } else { faces.next(corner) };
        (faces.particle(beyond), 1.0 / faces.position(beyond).distance(faces.position(corner)))
    });
    let middle = sides[0].ends[end] as usize;
    let length = faces.position(sides[0].corner).distance(faces.position(faces.next(sides[0].corner)));
    Bend {
        weights: [before, after, (middle, -before.1 - after.1), (middle, 0.0)],
        stiffness: bending * length / (1.0 / before.1 + 1.0 / after.1),
    }
}

/// Two triangles (Bergou et al. 2006). The energy is least when they lie flat, so a crease in the mesh gets none.
fn hinge(faces: &Faces, sides: [&Side; 2], bending: f32) -> Bend {
    let ends = sides[0].ends.map(|end| end as usize);
    let start = faces.knots[ends[0]].position;
    let edge = faces.knots[ends[1]].position - start;
    let tips = sides.map(|side| faces.previous(side.corner));
    let feet = tips.map(|tip| (faces.position(tip) - start).dot(edge) / edge.length_squared());
    let wings = [0, 1].map(|side| faces.position(tips[side]) - start - edge * feet[side]);
    let [first, second] = wings.map(Vec3::length_recip);
    let at_end = feet[0] * first + feet[1] * second;
    let flatness = -wings[0].dot(wings[1]) * first * second;
    Bend {
        weights: [
            (faces.particle(tips[0]), first),
            (faces.particle(tips[1]), second),
            (ends[0], at_end - first - second),
            (ends[1], -at_end),
        ],
        stiffness: bending * flatness * 2.0 * edge.length() / (wings[0].length() + wings[1].length()),
    }
}

/// Times a particle's weight, this bounds the stiffness that the bend adds to any motion of it.
fn load(bend: &Bend) -> f32 {
    bend.stiffness * bend.weights.iter().map(|(_, weight)| weight.abs()).sum::<f32>()
}

/// Returns the delay over which bending is damped, which suits the median particle.
fn soften(bends: &mut [Bend], sheet: &Sheet, density: f32, step: f32) -> f32 {
    let mut loads = vec![f32::MIN_POSITIVE; sheet.areas.len()];
    for bend in bends.iter() {
        bend.weights.iter().for_each(|&(particle, weight)| loads[particle] += load(bend) * weight.abs());
    }
    let longest_delay = |(load, area): (&f32, &f32)| BENDING_SHARE * density * area / step / load;
    let delays: Vec<_> = loads.iter().zip(&sheet.areas).map(longest_delay).collect();
    let median = *delays.clone().select_nth_unstable_by(delays.len() / 2, f32::total_cmp).1;
    let delay = median.min(BEND_DELAY).max(2.0 * step);
    for bend in bends {
        bend.stiffness *= bend.weights.iter().map(|&(particle, _)| delays[particle] / delay).fold(1.0, f32::min);
    }
    delay
}

/// Bends as springs of no length: the stiffness along each edge, and the other springs in order.
fn springs(bends: &[Bend], adjacency: &Adjacency, edges: usize) -> (Vec<f32>, Vec<Strand>) {
    let (mut along_edges, mut far) = (vec![0.0; edges], Vec::new());
    for bend in bends {
        for (index, &(from, first)) in bend.weights.iter().enumerate() {
            for &(to, second) in bend.weights[index + 1..].iter().filter(|&&(to, weight)| to != from && weight != 0.0) {
                let stiffness = -bend.stiffness * first * second;
                match adjacency.of(from as u32).iter().find(|(other, _)| *other as usize == to) {
                    Some(&(_, edge)) => along_edges[edge as usize] += stiffness,
                    None => far.extend([Strand { from, to, stiffness }, Strand { from: to, to: from, stiffness }]),
                }
            }
        }
    }
    far.sort_by_key(|strand| (strand.from, strand.to));
    far.dedup_by(|strand, kept| {
        let is_same = (strand.from, strand.to) == (kept.from, kept.to);
        kept.stiffness += if is_same { strand.stiffness } else { 0.0 };
        is_same
    });
    (along_edges, far)
}

/// In order. Triangles resist shear with their own sides.
fn diagonals(faces: &Faces, fabric: Fabric, step: f32) -> Vec<Strand> {
    let diagonal = |corner: usize| {
        let opposite = faces.onward(corner, 2);
        let area = faces.vector_area(corner - corner % 4).length();
        let stiffness = fabric.shear * faces.position(corner).distance_squared(faces.position(opposite)) / (2.0 * area);
        let stiffness = stiffness.min(SHEAR_SHARE * fabric.density * area / (8.0 * step * step));
        Strand { from: faces.particle(corner), to: faces.particle(opposite), stiffness }
    };
    let mut diagonals: Vec<_> = (0..faces.corners.len()).filter(|_| faces.order == 4).map(diagonal).collect();
    diagonals.sort_by_key(|strand| strand.from);
    diagonals
}
