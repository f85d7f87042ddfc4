//! Counts crossings in f64, by code that shares nothing with the solver. A crossing is an edge through a triangle with
//! which it shares no vertex.

use glam::{DVec3, IVec3, Vec3};
use halyard_runtime::{Diagnostic, Simulation};

/// In metres. An end this near to a triangle's plane is on it.
const TOLERANCE: f64 = 1e-9;

/// Among all the cloths and soft bodies of a simulation.
pub fn in_simulation(simulation: &mut Simulation) -> Result<usize, Diagnostic> {
    let Some(surfaces) = simulation.frame_with(true).surfaces else { return Ok(0) };
    let Some(buffer) = &surfaces.particles else { return Ok(0) };
    let particles: Vec<[f32; 8]> = surfaces.gpu.download(buffer, 0..buffer.size() / 32 * 32)?;
    let (mut points, mut triangles) = (Vec::new(), Vec::new());
    for surface in &surfaces.list {
        let own = &particles[surface.first_particle as usize..][..surface.topology.rest_positions().len()];
        triangles.extend(surface.topology.triangles().iter().map(|it| it.map(|corner| corner + points.len() as u32)));
        points.extend(own.iter().map(|it| Vec3::from_slice(it).as_dvec3() + surface.origin.as_dvec3()));
    }
    Ok(count(&points, &triangles))
}

fn count(points: &[DVec3], triangles: &[[u32; 3]]) -> usize {
    let corners = |triangle: [u32; 3]| triangle.map(|corner| points[corner as usize]);
    let bounds: Vec<_> =
        triangles.iter().map(|it| corners(*it)).map(|[a, b, c]| [a.min(b).min(c), a.max(b).max(c)]).collect();
    let size = 1.5 * bounds.iter().map(|[min, max]| (max - min).max_element()).sum::<f64>() / bounds.len() as f64;
    let cell = |point: DVec3| (point / size).floor().as_ivec3();
    let mut placed = Vec::new();
    for (index, [low, high]) in bounds.iter().map(|corners| corners.map(cell)).enumerate() {
        for (x, y) in (low.x..=high.x).flat_map(|x| (low.y..=high.y).map(move |y| (x, y))) {
            placed.extend((low.z..=high.z).map(|z| ([x, y, z], index)));
        }
    }
    placed.sort_unstable();
    let mut found = Vec::new();
    for together in placed.chunk_by(|a, b| a.0 == b.0) {
        for (rank, &(place, one)) in together.iter().enumerate() {
            for &(_, other) in &together[..rank] {
                let (min, max) = (bounds[one][0].max(bounds[other][0]), bounds[one][1].min(bounds[other][1]));
                if min.cmpgt(max).any() || cell(min) != IVec3::from(place) {
                    continue;
                }
                for ([a, b, c], face) in [(triangles[one], other), (triangles[other], one)] {
                    let edges = [[a, b], [b, c], [c, a]].map(|[from, to]| [from.min(to), from.max(to)]);
                    let apart = edges.into_iter().filter(|edge| !edge.iter().any(|end| triangles[face].contains(end)));
                    let through =
                        apart.filter(|edge| pierces(edge.map(|it| points[it as usize]), corners(triangles[face])));
                    found.extend(through.map(|edge| (edge, face)));
                }
            }
        }
    }
    found.sort_unstable();
    found.dedup();
    found.len()
}

fn pierces([start, end]: [DVec3; 2], [a, b, c]: [DVec3; 3]) -> bool {
    let normal = (b - a).cross(c - a).normalize_or_zero();
    let [first, second] = [start, end].map(|point| normal.dot(point - a));
    let turns = || [(a, b), (b, c), (c, a)].map(|(from, to)| (end - start).cross(from - start).dot(to - start));
    first.min(second) < -TOLERANCE
        && first.max(second) > TOLERANCE
        && (turns().iter().all(|&turn| turn >= 0.0) || turns().iter().all(|&turn| turn <= 0.0))
}
