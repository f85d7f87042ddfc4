//! The load overlay: ropes, springs and joints, coloured and labelled by their force against their rating.

use super::overlays::color;
use super::picking::Polyline;
use crate::window::context::EditorContext;
use crate::window::projection::Projection;
use crate::window::theme;
use egui::{Align2, Painter, Rect, vec2};
use halyard_runtime::physics::{LiveEntity, Reading};
use halyard_runtime::simulation::view::end_points;

struct Load {
    newtons: f32,
    /// The fraction of the breaking load, if it can break.
    fraction: Option<f32>,
}

impl Load {
    /// `None` if it is broken, or is not a rope, spring or joint.
    fn of(entity: &LiveEntity) -> Option<Self> {
        let number = |name| match entity.reading(name) {
            Some(Reading::Number(number)) => Some(number.abs()),
            _ => None,
        };
        if entity.reading("broken") != Some(Reading::Flag(false)) {
            return None;
        }
        let spec = &entity.spec;
        if let Some(joint) = &spec.joint {
            let (newtons, torque) = (number("force")?, number("torque")?);
            let fractions =
                [joint.break_force.map(|limit| newtons / limit), joint.break_torque.map(|limit| torque / limit)];
            return Some(Self { newtons, fraction: fractions.into_iter().flatten().reduce(f32::max) });
        }
        let rope = spec.rope.as_ref().map(|it| (it.young_modulus * it.area, it.yield_strain, it.break_strain));
        let spring = spec.spring.as_ref().map(|it| (it.young_modulus * it.area, it.yield_strain, it.break_strain));
        let (newtons, (rigidity, yields, breaks)) = (number("tension")?, rope.or(spring)?);
        let rated =
            spec.rope.as_ref().and_then(|it| it.break_force).or(spec.spring.as_ref().and_then(|it| it.break_force));
        if let Some(rated) = rated {
            return Some(Self { newtons, fraction: Some(newtons / rated) });
        }
        // After yielding, it carries no more than its yield force.
        Some(Self { newtons, fraction: breaks.map(|breaks| newtons / (rigidity * yields.unwrap_or(breaks))) })
    }

    fn caption(&self) -> String {
        let force = match self.newtons {
            ..10.0 => format!("{:.1} N", self.newtons),
            10.0..1000.0 => format!("{:.0} N", self.newtons),
            _ => format!("{:.1} kN", self.newtons / 1000.0),
        };
        self.fraction.map_or(force.clone(), |fraction| format!("{force} · {:.0} %", 100.0 * fraction))
    }
}

pub fn paint(painter: &Painter, projection: &Projection, editor: &EditorContext) {
    let (frame, mut labels) = (&editor.state.frame, Vec::new());
    let load = |name| Load::of(frame.world.entities.get(name).filter(|_| !editor.hidden.contains(name))?);
    let tint = |load: &Load| load.fraction.map_or(theme::MUTED, color);
    for line in Polyline::all(frame) {
        let Some(load) = load(line.entity) else { continue };
        line.paint(painter, projection, 3.0, tint(&load));
        labels.extend(projection.project_world(line.at(0.5).point).map(|at| (at, load)));
    }
    for (name, entity) in frame.world.entities.iter().filter(|(_, entity)| entity.spec.joint.is_some()) {
        let at = end_points(&frame.world, entity).next().and_then(|pivot| projection.project_world(pivot));
        let Some((at, load)) = at.zip(load(name)) else { continue };
        painter.circle(at, 6.0, tint(&load), (1.5, theme::BACKDROP));
        labels.push((at, load));
    }
    // Where labels would overlap, the one nearest to breaking is shown.
    let urgency = |load: &Load| load.fraction.unwrap_or(-1.0);
    labels.sort_by(|(_, a), (_, b)| urgency(b).total_cmp(&urgency(a)).then(b.newtons.total_cmp(&a.newtons)));
    let mut occupied: Vec<Rect> = Vec::new();
    for (at, load) in labels.into_iter().filter(|(at, _)| projection.rect.contains(*at)) {
        let rect = Rect::from_center_size(at, vec2(110.0, 30.0));
        if !occupied.iter().any(|other| other.intersects(rect)) {
            occupied.push(rect);
            theme::caption(painter, at - vec2(0.0, 12.0), Align2::CENTER_BOTTOM, &load.caption());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use halyard_runtime::scene::{Entity, Pose, RopeSpec};

    #[test]
    fn a_rope_is_rated_at_its_rigidity_times_its_breaking_strain() {
        let rope = RopeSpec { young_modulus: 1e9, area: 1e-4, break_strain: Some(0.05), ..RopeSpec::default() };
        let entity = LiveEntity {
            spec: Entity { rope: Some(rope), ..Entity::default() }.into(),
            world_from_local: Pose::IDENTITY,
            readings: vec![("tension", Reading::Number(1500.0)), ("broken", Reading::Flag(false))],
        };
        assert_eq!(Load::of(&entity).unwrap().caption(), "1.5 kN · 30 %");
    }
}
