//! The seam tool: sews the edge of one click to the edge of the next.

use super::picking::{self, ParticleReadback};
use super::planks::Additions;
use super::{Pointer, mark, route};
use crate::window::context::EditorContext;
use crate::window::placement::rounded;
use crate::window::projection::Projection;
use crate::window::theme;
use egui::{Painter, Pos2};
use glam::Vec3;
use halyard_runtime::geometry::mesh::BorderEdge;
use halyard_runtime::physics::TopologyView;
use halyard_runtime::scene::{Entity, SeamSpec};
use std::collections::BTreeMap;
use std::sync::Arc;

/// In points. A click on a cloth takes its nearest edge, and so does one this far outside it.
const PICK_RADIUS: f32 = 14.0;
/// The lines that preview which points will meet.
const STITCHES: usize = 8;

struct Edge {
    cloth: Arc<str>,
    particles: Vec<usize>,
    /// Its middle, in the cloth's rest pose.
    near: Vec3,
    points: Vec<Vec3>,
}

#[derive(Default)]
pub struct Seam {
    first: Option<Edge>,
    hovered: Option<Edge>,
    /// The edges of the cloth that was last under the pointer.
    edges: Option<(TopologyView, Vec<Vec<usize>>)>,
}

impl Seam {
    pub fn reset(&mut self) -> bool {
        self.hovered = None;
        self.first.take().is_some()
    }

    pub fn hint(&self) -> &'static str {
        match self.first {
            None => "Click a cloth by the edge to sew",
            Some(_) => "Click the edge to sew it to, on another cloth or the same one   ·   Esc cancels",
        }
    }

    pub fn interact(&mut self, pointer: Pointer, projection: &Projection, editor: &mut EditorContext) {
        self.first = self.first.take().and_then(|first| {
            let surface = picking::surfaces(editor).find(|surface| surface.entity == first.cloth)?;
            let positions = ParticleReadback::read(&editor.state.frame, surface)?.positions;
            let points = first.particles.iter().map(|&index| positions.get(index).copied()).collect::<Option<_>>()?;
            Some(Edge { points, ..first })
        });
        let edge = pointer.released.or(pointer.at).and_then(|at| self.pick(projection, editor, at));
        let is_first =
            |edge: &Edge| self.first.as_ref().is_some_and(|it| (&it.cloth, it.near) == (&edge.cloth, edge.near));
        self.hovered = edge.filter(|edge| !is_first(edge));
        let Some(edge) = self.hovered.take_if(|_| pointer.released.is_some()) else { return };
        let Some(first) = self.first.take() else { return self.first = Some(edge) };
        let mut between = vec![first.cloth.to_string(), edge.cloth.to_string()];
        between.dedup();
        let seam = SeamSpec { between, near: vec![first.near, edge.near], ..SeamSpec::default() };
        let mut additions = Additions::new("Sew a seam", String::new());
        additions.add(editor, "seam", Entity { seam: Some(seam), ..Entity::default() });
        additions.apply(editor);
    }

    fn pick(&mut self, projection: &Projection, editor: &EditorContext, at: Pos2) -> Option<Edge> {
        let (ParticleReadback { surface, positions }, _) =
            picking::particle_within(projection, editor, at, PICK_RADIUS)?;
        editor.entity(&surface.entity)?.cloth.as_ref()?;
        self.edges.take_if(|(topology, _)| *topology != surface.topology);
        let (_, edges) = self.edges.get_or_insert_with(|| (surface.topology.clone(), edges_of(&surface.topology)));
        let gap = |pair: &[usize]| {
            let [near, far] = [pair[0], pair[1]].map(|index| projection.project_world(positions[index]));
            Some(picking::nearest_on_segment([near?, far?], at).1)
        };
        let gaps = edges.iter().filter_map(|edge| Some((edge.windows(2).filter_map(gap).reduce(f32::min)?, edge)));
        let particles = picking::min_by_score(gaps)?.clone();
        let rest = particles.iter().map(|&index| surface.topology.rest_positions()[index]);
        let near = BorderEdge::new(rest.collect()).at(0.5).map(|it| rounded(it, 1e-3));
        let points = particles.iter().map(|&index| positions[index]).collect();
        Some(Edge { cloth: surface.entity, particles, near, points })
    }

    pub fn paint(&self, painter: &Painter, pointer: Pointer, projection: &Projection) {
        for edge in self.first.iter().chain(&self.hovered) {
            picking::draw_polyline(painter, projection, edge.points.iter().copied(), 6.0, theme::BACKDROP);
            picking::draw_polyline(painter, projection, edge.points.iter().copied(), 3.0, theme::ACCENT);
        }
        let Some((edge, at)) = self.hovered.as_ref().zip(pointer.at) else { return };
        let length = route::length(&edge.points);
        let Some(first) = &self.first else {
            return mark(painter, at, &format!("{length:.2} m edge of {}", edge.cloth));
        };
        let along = |edge: &Edge, stitch: usize| edge.points[(edge.points.len() - 1) * stitch / STITCHES];
        let stitches = |is_reversed: bool| {
            (0..=STITCHES).map(move |it| [along(first, it), along(edge, if is_reversed { STITCHES - it } else { it })])
        };
        let thread = |is_reversed| stitches(is_reversed).map(|[from, to]| from.distance_squared(to)).sum::<f32>();
        for stitch in stitches(thread(true) < thread(false)) {
            picking::draw_polyline(painter, projection, stitch, 1.0, theme::ACCENT);
        }
        mark(painter, at, &format!("Sew {:.2} m to {length:.2} m of {}", route::length(&first.points), edge.cloth));
    }
}

/// The particles of each edge, in order.
fn edges_of(topology: &TopologyView) -> Vec<Vec<usize>> {
    let (rest, key) = (topology.rest_positions(), |point: &Vec3| point.to_array().map(f32::to_bits));
    let particles: BTreeMap<_, _> = rest.iter().map(key).zip(0..).collect();
    let edges = BorderEdge::of_surface(rest, topology.triangles().into_iter());
    edges.iter().map(|edge| edge.points.iter().map(|point| particles[&key(point)]).collect()).collect()
}
