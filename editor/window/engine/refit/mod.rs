//! Refits bridges and lines to posts that have been moved.
//!
//! A line's length changes with its span, so it keeps its slack. A body that hangs from lines takes the rigid motion that
//! best follows the points where it is tied, and its ties make up whatever that motion cannot follow.

mod layout;

use crate::window::placement::rounded;
use glam::{Quat, Vec3};
use halyard_runtime::scene::{Edit, Entity, Pose, Scene, degrees_from_rotation};
use layout::Layout;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// Metres. A smaller change is rounding.
const MIN_CHANGE: f32 = 5e-4;
/// Metres. A body settles by more than this, so its ties are left as they were written.
const MIN_TIE_CHANGE: f32 = 5e-3;
const MIN_TIE_LENGTH: f32 = 0.04;
const ROTATION_ITERATIONS: usize = 64;

/// The refitting of one gesture. Each of its steps is worked out from the start, so rounding does not accumulate.
pub struct Refit {
    start: Arc<Scene>,
    /// The entities that an earlier step refitted, and a later one may have to put back.
    changed: BTreeSet<String>,
}

/// Where a body hangs from something.
struct Tie<'a> {
    /// On the body, in the world, before the move.
    point: Vec3,
    /// How far what it hangs from has moved.
    shift: Vec3,
    is_on_line: bool,
    /// With the way from the body to what it hangs from, before the move. `None` for a pin.
    rope: Option<(&'a Entity, Vec3)>,
}

impl Refit {
    pub fn new(start: Arc<Scene>) -> Self {
        Self { start, changed: BTreeSet::new() }
    }

    /// `edits`, and if they only move entities of `current`, the edits that refit the rest to them.
    pub fn extend(&mut self, mut edits: Vec<Edit>, current: &Scene) -> Vec<Edit> {
        let (before, now) = (self.start.by_name(), current.by_name());
        let mut moved = Scene::clone(&self.start);
        for edit in &edits {
            let (name, position, rotation) = match edit {
                Edit::Move { entity, position, rotation } => (entity, *position, *rotation),
                Edit::Replace(entity) => (&entity.name, entity.position, entity.rotation),
                _ => return edits,
            };
            let Some(&(index, old)) = before.get(name.as_str()) else { return edits };
            moved.entities[index] = Arc::new(Entity { position, rotation, ..Entity::clone(old) });
            if matches!(edit, Edit::Replace(entity) if *entity != moved.entities[index]) {
                return edits;
            }
        }
        let refitted = refitted(&self.start, &moved);
        self.changed.extend(refitted.keys().cloned());
        for name in &self.changed {
            let (Some((_, old)), Some((_, now))) = (before.get(name.as_str()), now.get(name.as_str())) else {
                continue;
            };
            let wanted = refitted.get(name).unwrap_or(old);
            if wanted.rope != now.rope {
                let placed = &moved.entities[before[name.as_str()].0];
                edits.push(Edit::Replace(Entity { rope: wanted.rope.clone(), ..Entity::clone(placed) }.into()));
            } else if wanted.rope.is_none() && *wanted != ***now {
                edits.push(Edit::Move { entity: name.clone(), position: wanted.position, rotation: wanted.rotation });
            }
        }
        edits
    }
}

/// By name, the entities of `start` that must change to fit `moved`.
fn refitted(start: &Scene, moved: &Scene) -> BTreeMap<String, Entity> {
    let mut changes = BTreeMap::new();
    if start.entities.iter().all(|entity| entity.rope.is_none()) {
        return changes;
    }
    let before = Layout::new(start, None);
    let after = Layout::new(moved, Some(&before));
    let mut lengthened = BTreeMap::new();
    let mut lengthen = |entity: &Entity, to: &dyn Fn(f32) -> f32| {
        let Some(length) = entity.rope.as_ref().and_then(|rope| rope.length) else { return };
        if (to(length) - length).abs() > MIN_CHANGE {
            let mut entity = entity.clone();
            entity.rope.iter_mut().for_each(|rope| rope.length = Some(rounded(to(length), 1e-4).max(1e-3)));
            lengthened.insert(entity.name.clone(), entity);
        }
    };
    for entity in &start.entities {
        let name = entity.name.as_str();
        if let Some((old, new)) =
            before.lines.get(name).zip(after.lines.get(name)).filter(|it| it.0.span() > MIN_CHANGE)
        {
            lengthen(entity, &|length| length * new.span() / old.span());
        }
    }
    let by_name = start.by_name();
    for (name, ties) in ties(start, &before, &after) {
        let (entity, pose) = (by_name[name].1, before.pose(name));
        // A body that was itself moved is where it is wanted.
        let Some(pose) = pose.filter(|_| pose == after.pose(name)) else { continue };
        if !ties.iter().any(|tie| tie.is_on_line && tie.shift.length() > MIN_CHANGE) {
            continue;
        }
        let motion = best_fit(&ties);
        for tie in &ties {
            let missed = tie.point + tie.shift - motion.transform_point(tie.point);
            if let Some((rope, span)) = tie.rope.filter(|_| missed.length() > MIN_TIE_CHANGE) {
                let extra = (span + missed).length() - span.length();
                lengthen(rope, &|length| (length + extra).max(length.min(MIN_TIE_LENGTH)));
            }
        }
        let parent = entity.parent.as_deref().and_then(|parent| after.pose(parent)).unwrap_or(Pose::IDENTITY);
        let local = parent.inv_mul(&(motion * pose));
        let position = local.translation.map(|metres| rounded(metres, 1e-3));
        let rotation = match motion.rotation.xyz().length() > 1e-4 {
            true => degrees_from_rotation(local.rotation).map(|degrees| rounded(degrees, 0.01)),
            false => entity.rotation,
        };
        changes.insert(name.to_owned(), Entity { position, rotation, ..Entity::clone(entity) });
    }
    changes.extend(lengthened);
    changes
}

/// By dynamic body or cloth, the ropes and pins that it hangs from.
fn ties<'a>(scene: &'a Scene, before: &Layout, after: &Layout) -> BTreeMap<&'a str, Vec<Tie<'a>>> {
    let (by_name, mut ties) = (scene.by_name(), BTreeMap::<_, Vec<_>>::new());
    for entity in &scene.entities {
        let name = entity.name.as_str();
        let pins = entity.pins().iter().filter_map(|pins| {
            let (line, point) = (pins.to.as_deref()?, before.pose(name)?.transform_point(pins.min.midpoint(pins.max)));
            let (old, new) = (before.lines.get(line)?, after.lines.get(line)?);
            let shift = new.at(old.along(point)) - old.at(old.along(point));
            Some(Tie { point, shift, is_on_line: true, rope: None })
        });
        pins.for_each(|tie| ties.entry(name).or_default().push(tie));
        let Some((from, to)) = entity.rope.as_ref().and_then(|rope| rope.from.as_ref().zip(rope.to.as_ref())) else {
            continue;
        };
        for (support, end) in [(from, to), (to, from)] {
            let hangs = |it: &&(usize, &Arc<Entity>)| end.along.is_none() && (it.1.is_dynamic() || it.1.deforms());
            let Some((_, body)) = by_name.get(end.entity.as_str()).filter(hangs) else { continue };
            let held_at = |layout: &Layout| match support.along {
                Some(along) => Some(layout.lines.get(support.entity.as_str())?.at(along)),
                None => layout.fixed_point(&support.entity, support.offset),
            };
            let (Some(pose), Some(old), Some(new)) = (before.pose(&body.name), held_at(before), held_at(after)) else {
                continue;
            };
            let (point, is_on_line) = (pose.transform_point(end.offset), support.along.is_some());
            let tie = Tie { point, shift: new - old, is_on_line, rope: Some((&**entity, old - point)) };
            ties.entry(body.name.as_str()).or_default().push(tie);
        }
    }
    ties
}

/// The rigid motion that comes nearest to shifting each tie, by the iteration of Müller et al. 2016, "A robust method
/// to extract the rotational part of deformations". It adds no turn that the ties leave open.
fn best_fit(ties: &[Tie]) -> Pose {
    let mean = |of: fn(&Tie) -> Vec3| ties.iter().map(of).sum::<Vec3>() / ties.len() as f32;
    let (center, shift, mut rotation) = (mean(|tie| tie.point), mean(|tie| tie.shift), Quat::IDENTITY);
    for _ in 0..ROTATION_ITERATIONS {
        let arms = ties.iter().map(|tie| (rotation * (tie.point - center), tie.point - center + tie.shift - shift));
        let torque: Vec3 = arms.clone().map(|(arm, wanted)| arm.cross(wanted)).sum();
        let weight: f32 = arms.map(|(arm, wanted)| arm.length() * wanted.length()).sum();
        rotation = (Quat::from_scaled_axis(torque / (weight + 1e-9)) * rotation).normalize();
    }
    Pose::from_parts(center + shift - rotation * center, rotation)
}
