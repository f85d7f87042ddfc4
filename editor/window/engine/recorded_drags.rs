//! The path of each entity that the gizmo has dragged during play, and the edits that keep those paths as tracks.

use super::Placement;
use crate::window::keying::{component, transform_tracks};
use glam::Vec3;
use halyard_runtime::physics::World;
use halyard_runtime::scene::{Edit, Key, Settings};
use std::collections::BTreeMap;

/// The most by which a track misses a sample, in metres for a position and degrees for a rotation.
const TOLERANCES: [f32; 2] = [0.002, 0.1];

#[derive(Default)]
pub struct RecordedDrags(BTreeMap<String, RecordedDrag>);

struct RecordedDrag {
    /// As the document had it before the first drag, and as the last has left it.
    before: Placement,
    after: Placement,
    /// Its position and rotation after `first_tick` ticks, and after each tick from there.
    samples: Vec<[Vec3; 2]>,
    first_tick: u64,
    /// It falls when it is let go, so one drag cannot go on from another.
    is_dynamic: bool,
    is_over: bool,
}

impl RecordedDrags {
    /// Call as a drag takes an entity from `authored` to `goal`. It goes on from the last drag, unless something else
    /// has moved the entity since.
    pub fn note_goal(&mut self, authored: Placement, goal: Placement) {
        match self.0.get_mut(&goal.entity).filter(|drag| drag.after == authored && !drag.is_over) {
            Some(drag) => drag.after = goal,
            None => {
                let (samples, first_tick, is_dynamic, is_over) = Default::default();
                let drag = RecordedDrag { before: authored, after: goal, samples, first_tick, is_dynamic, is_over };
                self.0.insert(drag.after.entity.clone(), drag);
            }
        }
    }

    /// Records a move from `from` to `to` in the tick that follows `tick` ticks.
    pub fn record(&mut self, tick: u64, from: &Placement, to: &Placement, is_dynamic: bool) {
        let Some(drag) = self.0.get_mut(&to.entity) else { return };
        let end = drag.first_tick + drag.samples.len() as u64;
        if drag.samples.is_empty() || tick < drag.first_tick || is_dynamic && tick >= end {
            (drag.samples, drag.first_tick) = (vec![[from.position, from.rotation]], tick);
        }
        drag.is_dynamic = is_dynamic;
        let held = drag.samples[drag.samples.len() - 1];
        drag.samples.resize((tick - drag.first_tick) as usize + 1, held);
        drag.samples.push([to.position, to.rotation]);
    }

    /// What has been recorded can still be kept, but the next drag starts anew.
    pub fn end_run(&mut self) {
        self.0.values_mut().for_each(|drag| drag.is_over = true);
    }

    /// Leaves out those that have since been moved in some other way, as by an undo. `authored` finds one in the document.
    pub fn entities(&self, authored: impl Fn(&str) -> Option<Placement>) -> impl Iterator<Item = String> {
        let is_current = move |drag: &&RecordedDrag| authored(&drag.after.entity).as_ref() == Some(&drag.after);
        self.0.values().filter(|drag| !drag.samples.is_empty()).filter(is_current).map(|drag| drag.after.entity.clone())
    }

    /// Takes the drags of these entities, as edits that put each back where it was authored and give it tracks. Keys
    /// outside the time of a drag stay.
    pub fn take_as_tracks(&mut self, entities: &[String], mut settings: Settings, world: &World) -> Vec<Edit> {
        let mut edits = Vec::new();
        for (name, drag) in entities.iter().filter_map(|name| self.0.remove_entry(name)) {
            for (part, field) in ["position", "rotation"].into_iter().enumerate() {
                for (id, axis) in transform_tracks(&world.settings, &name, field) {
                    let key = |(tick, sample): (u64, &[Vec3; 2])| Key::on_tick(tick, component(sample[part], axis));
                    let samples: Vec<_> = (drag.first_tick..).zip(&drag.samples).map(key).collect();
                    let has_moved = samples.iter().any(|sample| {
                        !sample.value.components().abs_diff_eq(samples[0].value.components(), TOLERANCES[part] / 4.0)
                    });
                    if has_moved || drag.is_dynamic || id.find(&world.settings).is_some() {
                        let track = id.entry(&mut settings, world);
                        track.fit(&samples, TOLERANCES[part]);
                    }
                }
            }
            let Placement { entity, position, rotation } = drag.before;
            edits.push(Edit::Move { entity, position, rotation });
        }
        edits.push(Edit::Settings(settings.into()));
        edits
    }
}
