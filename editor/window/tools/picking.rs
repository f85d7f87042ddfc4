//! CPU picking against the published frame, so that a tool gets its result in the same pass.

use crate::window::characters::NodePart;
use crate::window::characters::skeleton::Skeletons;
use crate::window::context::EditorContext;
use crate::window::placement::rounded;
use crate::window::projection::Projection;
use crate::window::theme;
use egui::{Color32, Painter, Pos2};
use glam::Vec3;
use halyard_runtime::physics::{Frame, GrabPoint, PickRay, Reading, Strand, Surface};
use halyard_runtime::scene::{End, Pose};
use halyard_runtime::simulation::view::{Bounds, PosedCharacter};
use std::sync::Arc;

/// The pick radius for ropes, markers and particles, in points.
pub const PICK_RADIUS: f32 = 8.0;

/// A point on an entity, with its world position.
#[derive(Clone)]
pub struct Hit {
    pub entity: Arc<str>,
    pub spot: GrabPoint,
    pub point: Vec3,
}

impl Hit {
    /// The hit as a rope end, rounded to millimetres or to thousandths of a rope's length.
    pub fn end(&self) -> End {
        let mut end = End { entity: self.entity.to_string(), offset: Vec3::ZERO, along: None };
        match self.spot {
            GrabPoint::Offset(offset) | GrabPoint::Rest(offset) => end.offset = offset.map(|part| rounded(part, 1e-3)),
            GrabPoint::Along(along) => end.along = Some(rounded(along, 1e-3)),
        }
        end
    }

    /// The same point in a later frame, unless its entity has been removed.
    pub fn now(&self, frame: &Frame) -> Option<Self> {
        let pose = frame.world.entities.get(&self.entity)?.world_from_local;
        let point = match self.spot {
            GrabPoint::Offset(offset) => pose.transform_point(offset),
            GrabPoint::Along(along) => Polyline::of(frame, &self.entity)?.at(along).point,
            GrabPoint::Rest(rest) => {
                let surface = frame.surfaces.as_ref()?.list.iter().find(|surface| surface.entity == self.entity)?;
                let gaps = surface.topology.rest_positions().iter().map(|at| at.distance_squared(rest));
                let nearest = min_by_score(gaps.zip(0..))?;
                let remainder = pose.rotation * (rest - surface.topology.rest_positions()[nearest]);
                ParticleReadback::read(frame, surface).map_or(self.point, |it| it.positions[nearest] + remainder)
            }
        };
        Some(Self { point, ..self.clone() })
    }
}

/// The polyline of a rope or a spring, across all of its pieces.
pub struct Polyline<'a> {
    pub entity: &'a Arc<str>,
    pieces: &'a [Strand],
}

impl<'a> Polyline<'a> {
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

    /// The rest length.
    pub fn length(&self) -> f32 {
        self.distances()[1] - self.distances()[0]
    }

    /// The ends of each segment, each with its fraction of the total length.
    pub fn segments(&self) -> impl Iterator<Item = [(Vec3, f32); 2]> + use<'a> {
        let (start, length) = (self.distances()[0], self.length().max(1e-9));
        let pairs = self.pieces.iter().flat_map(|piece| piece.points.windows(2));
        pairs.map(move |pair| [pair[0], pair[1]].map(|(point, distance)| (point, (distance - start) / length)))
    }

    pub fn within(&self, [near, far]: [(Vec3, f32); 2], fraction: f32) -> Hit {
        let fraction = if fraction.is_finite() { fraction.clamp(0.0, 1.0) } else { 0.0 };
        let along = (near.1 + (far.1 - near.1) * fraction).clamp(0.0, 1.0);
        Hit { entity: self.entity.clone(), spot: GrabPoint::Along(along), point: near.0.lerp(far.0, fraction) }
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

    pub fn paint(&self, painter: &Painter, projection: &Projection, width: f32, color: Color32) {
        self.pieces
            .iter()
            .for_each(|piece| draw_polyline(painter, projection, piece.points.iter().map(|at| at.0), width, color));
    }
}

/// The view depth from where the rays of [`probe`] start.
pub fn depth(projection: &Projection, point: Vec3) -> f32 {
    projection.camera.to_eye(point).dot(projection.forward()) + projection.camera.setback()
}

/// [`depth`], plus a fraction of the point's apparent depth.
pub fn biased_depth(projection: &Projection, point: Vec3, fraction: f32) -> f32 {
    depth(projection, point) + fraction * projection.apparent_depth(projection.camera.to_eye(point))
}

/// The ray through a screen point. Distances along it equal view depths.
pub fn probe(projection: &Projection, at: Pos2) -> PickRay {
    let camera = &projection.camera;
    PickRay {
        origin: camera.target + (projection.unproject(at, -camera.setback()) - camera.to_eye(camera.target)),
        direction: projection.ray(at),
    }
}

/// Draws a polyline of world points, skipping those behind the camera.
pub fn draw_polyline(
    painter: &Painter,
    projection: &Projection,
    points: impl IntoIterator<Item = Vec3>,
    width: f32,
    color: Color32,
) {
    let points: Vec<_> = points.into_iter().map(|point| projection.project_world(point)).collect();
    for run in points.split(Option::is_none).filter(|run| run.len() > 1) {
        painter.line(run.iter().flatten().copied().collect(), (width, color));
    }
}

/// Draws the edges of a box whose corners are given in the space of `pose`, as a preview of something to be added.
pub fn draw_box(painter: &Painter, projection: &Projection, bounds: Bounds, pose: Pose) {
    let corners = bounds.corners().map(|corner| projection.project_world(pose.transform_point(corner)));
    let edges = (0..8).flat_map(|from| [1, 2, 4].map(|bit| (from, from | bit))).filter(|(from, to)| from != to);
    let edges: Vec<_> = edges.filter_map(|(from, to)| Some([corners[from]?, corners[to]?])).collect();
    for stroke in [(3.0, theme::BACKDROP.gamma_multiply(0.4)), (1.3, theme::ACCENT)] {
        edges.iter().for_each(|ends| _ = painter.line_segment(*ends, stroke));
    }
}

/// Converts a screen-space fraction of a segment to a world-space one.
pub fn perspective_correct(projection: &Projection, [near, far]: [Vec3; 2], fraction: f32) -> f32 {
    let [near, far] = [near, far].map(|end| projection.apparent_depth(projection.camera.to_eye(end)));
    fraction * near / (fraction * near + (1.0 - fraction) * far)
}

/// The fraction of a segment that is nearest to a point, and the distance to it.
pub fn nearest_on_segment([near, far]: [Pos2; 2], at: Pos2) -> (f32, f32) {
    let fraction = ((at - near).dot(far - near) / near.distance_sq(far).max(1e-6)).clamp(0.0, 1.0);
    (fraction, near.lerp(far, fraction).distance(at))
}

/// Picks the marker or collider under a point.
pub fn rigid(projection: &Projection, editor: &EditorContext, at: Pos2) -> Option<Hit> {
    rigid_or_ropes(projection, editor, at, |_| false)
}

/// Picks the marker, rope or collider under a point, ignoring cloth and soft bodies.
pub fn rigid_or_rope(projection: &Projection, editor: &EditorContext, at: Pos2) -> Option<Hit> {
    rigid_or_ropes(projection, editor, at, |_| true)
}

/// Likewise, among the ropes that are `wanted`.
pub fn rigid_or_ropes(
    projection: &Projection,
    editor: &EditorContext,
    at: Pos2,
    wanted: impl Fn(&str) -> bool,
) -> Option<Hit> {
    let (frame, probe) = (&editor.state.frame, probe(projection, at));
    let skeletons = Skeletons::of_selection(editor);
    // A character's colliders stand in for its skin.
    let shown = || {
        frame.world.entities.iter().filter(|(name, entity)| match NodePart::of(&frame.world, &entity.spec) {
            _ if editor.hidden.contains(*name) => false,
            Some(_) if !entity.spec.has_surface() => skeletons.joints.contains(&***name),
            _ => !entity.spec.is_invisible() || PosedCharacter::containing(&frame.world, name).is_some(),
        })
    };
    let is_bare = |spec: &halyard_runtime::scene::Entity| {
        !spec.has_surface()
            && spec.rope.is_none()
            && spec.spring.is_none()
            && spec.joint.is_none()
            && spec.seam.is_none()
    };
    let markers = shown().filter(|(_, entity)| is_bare(&entity.spec)).filter_map(|(name, entity)| {
        let point = entity.world_from_local.translation;
        Some((
            projection.project_world(point)?.distance(at),
            Hit { entity: name.clone(), spot: GrabPoint::Offset(Vec3::ZERO), point },
        ))
    });
    let solid = min_by_score(shown().filter_map(|(name, entity)| {
        let distance = probe.cast_solid(entity)?;
        let point = probe.at(distance);
        let spot = GrabPoint::Offset(entity.world_from_local.inverse_transform_point(point));
        Some((distance, Hit { entity: name.clone(), spot, point }))
    }));
    let mut on_ropes = Vec::new();
    for line in Polyline::all(frame)
        .filter(|line| wanted(line.entity) && !line.is_spring() && !editor.hidden.contains(line.entity))
    {
        for ends in line.segments() {
            let [Some(near), Some(far)] = ends.map(|end| projection.project_world(end.0)) else { continue };
            let (fraction, gap) = nearest_on_segment([near, far], at);
            if gap < PICK_RADIUS {
                on_ropes
                    .push((gap, line.within(ends, perspective_correct(projection, ends.map(|end| end.0), fraction))));
            }
        }
    }
    // Allow 2% of depth, since a rope that rests on a collider is no nearer than the collider beside it.
    let limit = solid.as_ref().map_or(f32::MAX, |solid| biased_depth(projection, solid.point, 0.02));
    on_ropes.retain(|(_, hit)| depth(projection, hit.point) < limit);
    min_by_score(markers.filter(|(gap, _)| *gap < PICK_RADIUS)).or(min_by_score(on_ropes)).or(solid)
}

/// The item with the lowest score.
pub fn min_by_score<T>(found: impl IntoIterator<Item = (f32, T)>) -> Option<T> {
    found.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, item)| item)
}

/// The particle positions of a cloth or a soft body, read back from the GPU.
pub struct ParticleReadback {
    pub surface: Surface,
    pub positions: Vec<Vec3>,
}

impl ParticleReadback {
    pub fn read(frame: &Frame, surface: &Surface) -> Option<Self> {
        // A failure here is a GPU failure, which the next paint reports.
        Some(Self { positions: frame.surfaces.as_ref()?.read_particles(surface).ok()??, surface: surface.clone() })
    }
}

/// Whether the frame has the particles that picking cloth needs. They come a frame after they are asked for.
pub fn has_particles(editor: &EditorContext) -> bool {
    editor.state.frame.surfaces.as_ref().is_none_or(|surfaces| surfaces.particles.is_some())
}

pub fn surfaces<'a>(editor: &'a EditorContext) -> impl Iterator<Item = &'a Surface> {
    let all = editor.state.frame.surfaces.iter().flat_map(|surfaces| &surfaces.list);
    all.filter(|surface| !editor.hidden.contains(&surface.entity))
}

pub fn bounds(frame: &Frame, surface: &Surface) -> Option<[Vec3; 2]> {
    match ["min", "max"].map(|name| frame.world.entities.get(&surface.entity)?.reading(name)) {
        [Some(Reading::Vector(min)), Some(Reading::Vector(max))] => Some([min, max]),
        _ => None,
    }
}

/// Picks the cloth or soft body under a point, and its nearest particle. Only bodies near the ray are read back.
pub fn particle(projection: &Projection, editor: &EditorContext, at: Pos2) -> Option<(ParticleReadback, usize)> {
    particle_within(projection, editor, at, PICK_RADIUS)
}

/// Likewise, for a point that misses the body by up to `radius`.
pub fn particle_within(
    projection: &Projection,
    editor: &EditorContext,
    at: Pos2,
    radius: f32,
) -> Option<(ParticleReadback, usize)> {
    let (frame, probe) = (&editor.state.frame, probe(projection, at));
    min_by_score(surfaces(editor).filter_map(|surface| {
        let [low, high] = bounds(frame, surface)?;
        let margin = radius * projection.metres_per_point(projection.camera.to_eye(low.midpoint(high))).abs();
        probe.cast_box([low - margin, high + margin])?;
        let readback = ParticleReadback::read(frame, surface)?;
        let positions = &readback.positions;
        let gap = |index: usize| Some((projection.project_world(positions[index])?.distance(at), index));
        let hit_triangle = min_by_score(surface.topology.triangles().into_iter().filter_map(|corners| {
            let corners = corners.map(|corner| corner as usize);
            Some((probe.cast_triangle(corners.map(|corner| positions[corner]))?, corners))
        }));
        // If no triangle is hit, take a nearby particle: corners and edges are the usual targets, and are easy to miss.
        let index = match hit_triangle {
            Some(corners) => min_by_score(corners.into_iter().filter_map(gap)),
            None => min_by_score((0..positions.len()).filter_map(gap).filter(|(gap, _)| *gap < radius)),
        }?;
        Some((depth(projection, positions[index]), (readback, index)))
    }))
}
