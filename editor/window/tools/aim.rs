//! What lies under the pointer, found in the published frame so that a tool has its answer in the same pass.

use crate::window::desk::Desk;
use crate::window::lens::Lens;
use crate::window::placing::rounded;
use egui::{Color32, Painter, Pos2};
use glam::Vec3;
use halyard_runtime::physics::{Frame, Probe, Reading, Spot, Strand, Surface};
use halyard_runtime::scene::End;
use std::sync::Arc;

/// Points within which the pointer is on a rope or a marker.
const REACH: f32 = 8.0;

/// A spot on an entity, and where it is in the world.
#[derive(Clone)]
pub struct Hit {
    pub entity: Arc<str>,
    pub spot: Spot,
    pub point: Vec3,
}

impl Hit {
    /// In millimetres and thousandths, as a person would write it.
    pub fn end(&self) -> End {
        let mut end = End { entity: self.entity.to_string(), offset: Vec3::ZERO, along: None };
        match self.spot {
            Spot::Offset(offset) | Spot::Rest(offset) => end.offset = offset.map(|part| rounded(part, 1e-3)),
            Spot::Along(along) => end.along = Some(rounded(along, 1e-3)),
        }
        end
    }

    /// The same spot in a later frame, unless its entity has gone.
    pub fn now(&self, frame: &Frame) -> Option<Self> {
        let pose = frame.world.entities.get(&self.entity)?.world_from_local;
        let point = match self.spot {
            Spot::Offset(offset) => pose.transform_point(offset),
            Spot::Along(along) => Line::of(frame, &self.entity)?.at(along).point,
            Spot::Rest(_) => self.point,
        };
        Some(Self { point, ..self.clone() })
    }
}

/// A rope or a spring, through all of its pieces.
pub struct Line<'a> {
    pub entity: &'a Arc<str>,
    pieces: &'a [Strand],
}

impl<'a> Line<'a> {
    pub fn all(frame: &'a Frame) -> impl Iterator<Item = Self> {
        frame.strands.chunk_by(|a, b| a.entity == b.entity).map(|pieces| Self { entity: &pieces[0].entity, pieces })
    }

    pub fn of(frame: &'a Frame, entity: &str) -> Option<Self> {
        Self::all(frame).find(|line| **line.entity == *entity)
    }

    pub fn is_spring(&self) -> bool {
        self.pieces[0].is_spring
    }

    fn distances(&self) -> [f32; 2] {
        let last = self.pieces.last().and_then(|piece| piece.points.last());
        [self.pieces[0].points[0].1, last.map_or(0.0, |last| last.1)]
    }

    /// Unstretched.
    pub fn length(&self) -> f32 {
        self.distances()[1] - self.distances()[0]
    }

    /// The ends of each segment, with their shares of the whole length.
    pub fn segments(&self) -> impl Iterator<Item = [(Vec3, f32); 2]> + use<'a> {
        let (start, length) = (self.distances()[0], self.length().max(1e-9));
        let pairs = self.pieces.iter().flat_map(|piece| piece.points.windows(2));
        pairs.map(move |pair| [pair[0], pair[1]].map(|(point, distance)| (point, (distance - start) / length)))
    }

    pub fn within(&self, [near, far]: [(Vec3, f32); 2], share: f32) -> Hit {
        let share = if share.is_finite() { share.clamp(0.0, 1.0) } else { 0.0 };
        let along = (near.1 + (far.1 - near.1) * share).clamp(0.0, 1.0);
        Hit { entity: self.entity.clone(), spot: Spot::Along(along), point: near.0.lerp(far.0, share) }
    }

    pub fn at(&self, along: f32) -> Hit {
        let segment = self.segments().find(|[_, far]| far.1 >= along).or(self.segments().last()).unwrap_or_default();
        self.within(segment, (along - segment[0].1) / (segment[1].1 - segment[0].1))
    }

    pub fn nearest(&self, point: Vec3) -> Hit {
        let on = |ends @ [(near, _), (far, _)]: [(Vec3, f32); 2]| {
            self.within(ends, (point - near).dot(far - near) / near.distance_squared(far))
        };
        let by_distance = |a: &Hit, b: &Hit| a.point.distance(point).total_cmp(&b.point.distance(point));
        self.segments().map(on).min_by(by_distance).unwrap_or_else(|| self.at(0.0))
    }

    pub fn paint(&self, painter: &Painter, lens: &Lens, width: f32, color: Color32) {
        self.pieces.iter().for_each(|piece| trace(painter, lens, piece.points.iter().map(|at| at.0), width, color));
    }
}

pub fn seen(lens: &Lens, point: Vec3) -> Option<Pos2> {
    lens.project(lens.camera.to_eye(point))
}

pub fn depth(lens: &Lens, point: Vec3) -> f32 {
    lens.camera.to_eye(point).dot(lens.forward())
}

/// Distances along it are depths.
pub fn probe(lens: &Lens, at: Pos2) -> Probe {
    Probe { origin: lens.camera.target - lens.camera.to_eye(lens.camera.target), direction: lens.ray(at) }
}

/// Draws a line through points of the world, but for what is behind the camera.
pub fn trace(painter: &Painter, lens: &Lens, points: impl IntoIterator<Item = Vec3>, width: f32, color: Color32) {
    let points: Vec<_> = points.into_iter().map(|point| seen(lens, point)).collect();
    for run in points.split(Option::is_none).filter(|run| run.len() > 1) {
        painter.line(run.iter().flatten().copied().collect(), (width, color));
    }
}

/// A share of a segment on the screen, as a share of it in the world.
pub fn unforeshortened(lens: &Lens, [near, far]: [Vec3; 2], share: f32) -> f32 {
    let (near, far) = (depth(lens, near), depth(lens, far));
    share * near / (share * near + (1.0 - share) * far)
}

/// The marker, rope or solid under a point. Cloth and soft bodies are seen through.
pub fn rigid_or_rope(lens: &Lens, desk: &Desk, at: Pos2) -> Option<Hit> {
    let (frame, probe) = (&desk.state.frame, probe(lens, at));
    let shown = || frame.world.entities.iter().filter(|(name, _)| !desk.hidden.contains(*name));
    let is_bare = |spec: &halyard_runtime::scene::Entity| {
        !spec.has_surface() && spec.rope.is_none() && spec.spring.is_none() && spec.joint.is_none()
    };
    let markers = shown().filter(|(_, entity)| is_bare(&entity.spec)).filter_map(|(name, entity)| {
        let point = entity.world_from_local.translation;
        Some((seen(lens, point)?.distance(at), Hit { entity: name.clone(), spot: Spot::Offset(Vec3::ZERO), point }))
    });
    let solid = least(shown().filter_map(|(name, entity)| {
        let distance = probe.meets_solid(entity)?;
        let point = probe.at(distance);
        let spot = Spot::Offset(entity.world_from_local.inverse_transform_point(point));
        Some((distance, Hit { entity: name.clone(), spot, point }))
    }));
    let mut on_ropes = Vec::new();
    for line in Line::all(frame).filter(|line| !line.is_spring() && !desk.hidden.contains(line.entity)) {
        for ends in line.segments() {
            let [Some(near), Some(far)] = ends.map(|end| seen(lens, end.0)) else { continue };
            let share = ((at - near).dot(far - near) / near.distance_sq(far).max(1e-6)).clamp(0.0, 1.0);
            let gap = near.lerp(far, share).distance(at);
            if gap < REACH {
                on_ropes.push((gap, line.within(ends, unforeshortened(lens, ends.map(|end| end.0), share))));
            }
        }
    }
    // A rope that lies on a solid is no nearer than the solid is beside it.
    let limit = solid.as_ref().map_or(f32::MAX, |solid| 1.02 * depth(lens, solid.point));
    on_ropes.retain(|(_, hit)| depth(lens, hit.point) < limit);
    least(markers.filter(|(gap, _)| *gap < REACH)).or(least(on_ropes)).or(solid)
}

pub fn least<T>(found: impl IntoIterator<Item = (f32, T)>) -> Option<T> {
    found.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, item)| item)
}

/// The particles of a cloth or a soft body, as they lay when they were read from the GPU.
pub struct Lying {
    pub surface: Surface,
    pub places: Vec<Vec3>,
}

impl Lying {
    pub fn read(frame: &Frame, surface: &Surface) -> Option<Self> {
        // A failure is the GPU's, which the next paint reports.
        Some(Self { places: frame.surfaces.as_ref()?.read_particles(surface).ok()??, surface: surface.clone() })
    }
}

pub fn surfaces<'a>(desk: &'a Desk) -> impl Iterator<Item = &'a Surface> {
    let all = desk.state.frame.surfaces.iter().flat_map(|surfaces| &surfaces.list);
    all.filter(|surface| !desk.hidden.contains(&surface.entity))
}

pub fn bounds(frame: &Frame, surface: &Surface) -> Option<[Vec3; 2]> {
    match ["min", "max"].map(|name| frame.world.entities.get(&surface.entity)?.reading(name)) {
        [Some(Reading::Vector(least)), Some(Reading::Vector(most))] => Some([least, most]),
        _ => None,
    }
}

/// The cloth or soft body under a point, and its particle there. It reads those that the ray passes near.
pub fn particle(lens: &Lens, desk: &Desk, at: Pos2) -> Option<(Lying, usize)> {
    let (frame, probe) = (&desk.state.frame, probe(lens, at));
    least(surfaces(desk).filter_map(|surface| {
        let [low, high] = bounds(frame, surface)?;
        let margin = REACH * lens.metres_per_point(lens.camera.to_eye(low.midpoint(high))).abs();
        probe.meets_box([low - margin, high + margin])?;
        let lying = Lying::read(frame, surface)?;
        let places = &lying.places;
        let gap = |index: usize| Some((seen(lens, places[index])?.distance(at), index));
        let met = least(surface.figure.triangles().into_iter().filter_map(|corners| {
            let corners = corners.map(|corner| corner as usize);
            Some((probe.meets_triangle(corners.map(|corner| places[corner]))?, corners))
        }));
        // Corners and edges, which are what gets pinned, are easily missed by a hair.
        let index = match met {
            Some(corners) => least(corners.into_iter().filter_map(gap)),
            None => least((0..places.len()).filter_map(gap).filter(|(gap, _)| *gap < REACH)),
        }?;
        Some((depth(lens, places[index]), (lying, index)))
    }))
}
