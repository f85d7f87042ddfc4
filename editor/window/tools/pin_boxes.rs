//! Writes a change of pins as few, short pin boxes. Boxes that the change does not touch stay as they were written.

use crate::window::placing::rounded;
use glam::Vec3;
use halyard_runtime::physics::Figure;
use halyard_runtime::scene::{Entity, PinBox, Pinning};

/// Beyond this many new boxes, no pairs are tried for merging.
const MOST_MERGED: usize = 48;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Holder<'a> {
    Nobody,
    Itself,
    Other(&'a str),
}

/// What holds each particle, as authored.
pub fn holders<'a>(entity: &'a Entity, figure: &Figure) -> Vec<Holder<'a>> {
    let own = figure.pinned_by(entity.cloth.as_ref().map_or(Pinning::None, |cloth| cloth.pinning()));
    let holder = |(&position, is_pinned): (&Vec3, bool)| match entity.pins().iter().rfind(|pins| pins.holds(position)) {
        Some(pins) => pins.to.as_deref().map_or(Holder::Itself, Holder::Other),
        None if is_pinned => Holder::Itself,
        None => Holder::Nobody,
    };
    figure.rest_positions().iter().zip(own).map(holder).collect()
}

/// The entity with `particles` given to `holder`, and every other particle held as before.
pub fn repinned(entity: &Entity, figure: &Figure, particles: &[usize], holder: Holder) -> Entity {
    let (rests, mut wanted) = (figure.rest_positions(), holders(entity, figure));
    let changed: Vec<_> = particles.iter().copied().filter(|&index| wanted[index] != holder).collect();
    changed.iter().for_each(|&index| wanted[index] = holder);
    let mut repinned = entity.clone();
    if let Some(cloth) = &mut repinned.cloth {
        let own = figure.pinned_by(cloth.pinning());
        if changed.iter().any(|&index| own[index]) {
            cloth.pinning = Some(Pinning::None);
        }
    }
    boxes_of(&mut repinned).retain(|pins| !changed.iter().any(|&index| pins.holds(rests[index])));

    let held = holders(&repinned, figure);
    let mut unheld: Vec<_> = (0..rests.len()).filter(|&index| held[index] != wanted[index]).collect();
    unheld.sort_by_key(|&index| wanted[index]);
    let mut added = Vec::new();
    for alike in unheld.chunk_by(|&a, &b| wanted[a] == wanted[b]) {
        let to = match wanted[alike[0]] {
            Holder::Nobody => continue,
            Holder::Itself => None,
            Holder::Other(name) => Some(name.to_owned()),
        };
        let others = rests.iter().zip(&wanted).filter(|(_, holder)| **holder != wanted[alike[0]]);
        let others: Vec<_> = others.map(|(position, _)| *position).collect();
        let boxes = cover(alike.iter().map(|&index| rests[index]).collect(), &others);
        added.extend(boxes.into_iter().map(|pins| PinBox { to: to.clone(), ..pins }));
    }
    boxes_of(&mut repinned).extend(added);
    repinned
}

fn boxes_of(entity: &mut Entity) -> &mut Vec<PinBox> {
    match &mut entity.cloth {
        Some(cloth) => &mut cloth.pins,
        None => &mut entity.soft_body.get_or_insert_default().pins,
    }
}

/// Boxes that hold all of `points` and none of `others`, but for any that lie on one of `points`.
fn cover(points: Vec<Vec3>, others: &[Vec3]) -> Vec<PinBox> {
    let is_clear = |pins: &PinBox| !others.iter().any(|&other| pins.holds(other));
    let mut boxes = Vec::new();
    divide(points, others, &mut boxes);
    if boxes.len() > MOST_MERGED {
        return boxes.into_iter().map(|pins| outward(&pins, 1e-5)).collect();
    }
    let mut merged: Vec<PinBox> = Vec::new();
    for mut pins in boxes {
        let union = |a: &PinBox, b: &PinBox| PinBox { min: a.min.min(b.min), max: a.max.max(b.max), to: None };
        while let Some(index) = merged.iter().position(|earlier| is_clear(&union(earlier, &pins))) {
            pins = union(&merged.remove(index), &pins);
        }
        merged.push(pins);
    }
    let tidied = |pins: &PinBox| [1e-2, 1e-3, 1e-4].map(|step| outward(pins, step)).into_iter().find(is_clear);
    merged.into_iter().map(|pins| tidied(&pins).unwrap_or(pins)).collect()
}

fn divide(points: Vec<Vec3>, others: &[Vec3], boxes: &mut Vec<PinBox>) {
    let (min, max) = points.iter().fold((Vec3::MAX, Vec3::MIN), |(min, max), &point| (min.min(point), max.max(point)));
    let whole = PinBox { min, max, to: None };
    let inside: Vec<_> = others.iter().copied().filter(|&other| whole.holds(other)).collect();
    let axis = (max - min).max_position();
    let (low, high): (Vec<_>, Vec<_>) = points.iter().partition(|point| point[axis] <= min.midpoint(max)[axis]);
    if inside.is_empty() || high.is_empty() {
        boxes.push(whole);
    } else {
        [low, high].into_iter().for_each(|half| divide(half, &inside, boxes));
    }
}

/// Grown to whole steps. A face that is already on one, but for rounding, stays there.
fn outward(pins: &PinBox, step: f64) -> PinBox {
    let nearly_half = (step / 2.0 * 0.998) as f32;
    let [min, max] = [pins.min - nearly_half, pins.max + nearly_half].map(|at| at.map(|part| rounded(part, step)));
    PinBox { min, max, to: None }
}
