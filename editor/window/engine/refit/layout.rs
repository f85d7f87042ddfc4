//! Where the entities and lines of a scene are as authored, with no simulation.
//!
//! A line is a rope that is tied only to what stands still, or to other lines. It is taken to hang as a parabola, which
//! is close enough for the difference between two layouts.

use crate::window::tools::route;
use glam::Vec3;
use halyard_runtime::scene::{End, Entity, Pose, Scene};
use std::collections::BTreeMap;

pub struct Line {
    /// Its start, its eyelets and its end, with any line that it is tied to taken as straight.
    route: Vec<Vec3>,
    /// How far its two ends hang below those places.
    drops: [f32; 2],
    sag: f32,
}

impl Line {
    pub fn span(&self) -> f32 {
        route::length(&self.route)
    }

    fn on_chord(&self, along: f32) -> Vec3 {
        self.route[0].lerp(self.route[self.route.len() - 1], along)
    }

    fn drop_at(&self, along: f32) -> f32 {
        self.drops[0] + (self.drops[1] - self.drops[0]) * along + 4.0 * self.sag * along * (1.0 - along)
    }

    pub fn at(&self, along: f32) -> Vec3 {
        self.on_chord(along) - Vec3::Y * self.drop_at(along)
    }

    /// The fraction of it that is abreast of a point.
    pub fn along(&self, point: Vec3) -> f32 {
        let (start, chord) = (self.route[0], self.on_chord(1.0) - self.route[0]);
        ((point - start).dot(chord) / chord.length_squared().max(1e-12)).clamp(0.0, 1.0)
    }
}

pub struct Layout<'a> {
    /// With whether it is loose: dynamic or deformable, or a part of something dynamic.
    poses: BTreeMap<&'a str, (Pose, bool)>,
    pub lines: BTreeMap<&'a str, Line>,
}

impl<'a> Layout<'a> {
    /// A line has the slack that it has in `slack_from`, if that is given. What is tied to a prefab's part is left out.
    pub fn new(scene: &'a Scene, slack_from: Option<&Layout>) -> Self {
        let by_name = scene.by_name();
        let placed = |entity: &'a Entity| {
            let (mut pose, mut is_loose, mut next) = (Pose::IDENTITY, entity.deforms(), Some(entity));
            // The scene has yet to be validated, so its parents may form a cycle.
            for _ in 0..=scene.entities.len() {
                let Some(entity) = next else { return Some((pose, is_loose)) };
                (pose, is_loose) = (entity.parent_from_local() * pose, is_loose || entity.is_dynamic());
                next = match &entity.parent {
                    Some(parent) => Some(by_name.get(parent.as_str())?.1),
                    None => None,
                };
            }
            None
        };
        let poses = scene.entities.iter().filter_map(|it| Some((it.name.as_str(), placed(it)?))).collect();
        let mut layout = Self { poses, lines: BTreeMap::new() };
        let mut ropes: Vec<_> = scene.entities.iter().filter(|entity| entity.rope.is_some()).collect();
        loop {
            let waiting = ropes.len();
            ropes.retain(|entity| {
                let Some(line) = layout.line(entity, slack_from) else { return true };
                layout.lines.insert(&entity.name, line);
                false
            });
            if ropes.len() == waiting {
                return layout;
            }
        }
    }

    pub fn pose(&self, name: &str) -> Option<Pose> {
        Some(self.poses.get(name)?.0)
    }

    /// A point on something that stands still.
    pub fn fixed_point(&self, name: &str, offset: Vec3) -> Option<Vec3> {
        self.poses.get(name).filter(|(_, is_loose)| !is_loose).map(|(pose, _)| pose.transform_point(offset))
    }

    fn line(&self, entity: &Entity, slack_from: Option<&Layout>) -> Option<Line> {
        let rope = entity.rope.as_ref()?;
        let own = End { entity: entity.name.clone(), ..End::default() };
        let end = |end: &End| match end.along {
            Some(along) => self.lines.get(end.entity.as_str()).map(|line| (line.on_chord(along), line.drop_at(along))),
            None => Some((self.fixed_point(&end.entity, end.offset)?, 0.0)),
        };
        let (from, to) = (end(rope.from.as_ref().unwrap_or(&own))?, end(rope.to.as_ref()?)?);
        let eyelets = rope.through.iter().map(|eyelet| self.fixed_point(&eyelet.entity, eyelet.offset));
        let route: Vec<_> = [Some(from.0)].into_iter().chain(eyelets).chain([Some(to.0)]).collect::<Option<_>>()?;
        let span = route::length(&route);
        let sag = match slack_from.and_then(|earlier| earlier.lines.get(entity.name.as_str())) {
            Some(earlier) => earlier.sag * span / earlier.span().max(1e-6),
            None => route::sag(span, rope.length.unwrap_or(span)),
        };
        Some(Line { route, drops: [from.1, to.1], sag })
    }
}
