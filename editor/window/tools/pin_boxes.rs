//! Encodes a change of pinned particles as a few pin boxes with short coordinates. Boxes that the change does not touch
//! are kept as written.

use crate::window::placement::rounded;
use glam::Vec3;
use halyard_runtime::physics::TopologyView;
use halyard_runtime::scene::{Entity, PinBox, Pinning};

/// With more new boxes than this, merging is skipped.
const MAX_MERGED_BOXES: usize = 48;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum PinTarget<'a> {
    Unpinned,
    OwnEntity,
    Other(&'a str),
}

/// What each particle is pinned to, as authored.
pub fn pin_targets<'a>(entity: &'a Entity, figure: &TopologyView) -> Vec<PinTarget<'a>> {
    let by_pinning = figure.pinned_by(entity.cloth.as_ref().map_or(Pinning::None, |cloth| cloth.pinning()));
    let target =
        |(&position, is_pinned): (&Vec3, bool)| match entity.pins().iter().rfind(|pins| pins.contains(position)) {
            Some(pins) => pins.to.as_deref().map_or(PinTarget::OwnEntity, PinTarget::Other),
            None if is_pinned => PinTarget::OwnEntity,
            None => PinTarget::Unpinned,
        };
    figure.rest_positions().iter().zip(by_pinning).map(target).collect()
}

/// Returns the entity with `particles` pinned to `target`, and all other particles unchanged.
pub fn repinned(entity: &Entity, figure: &TopologyView, particles: &[usize], target: PinTarget) -> Entity {
    let (rest_positions, mut wanted) = (figure.rest_positions(), pin_targets(entity, figure));
    let changed: Vec<_> = particles.iter().copied().filter(|&index| wanted[index] != target).collect();
    changed.iter().for_each(|&index| wanted[index] = target);
    let mut repinned = entity.clone();
    if let Some(cloth) = &mut repinned.cloth {
        let by_pinning = figure.pinned_by(cloth.pinning());
        if changed.iter().any(|&index| by_pinning[index]) {
            cloth.pinning = Some(Pinning::None);
        }
    }
    boxes_of(&mut repinned).retain(|pins| !changed.iter().any(|&index| pins.contains(rest_positions[index])));

    let current = pin_targets(&repinned, figure);
    let mut mismatched: Vec<_> = (0..rest_positions.len()).filter(|&index| current[index] != wanted[index]).collect();
    mismatched.sort_by_key(|&index| wanted[index]);
    let mut added = Vec::new();
    for group in mismatched.chunk_by(|&a, &b| wanted[a] == wanted[b]) {
        let to = match wanted[group[0]] {
            PinTarget::Unpinned => continue,
            PinTarget::OwnEntity => None,
            PinTarget::Other(name) => Some(name.to_owned()),
        };
        let others = rest_positions.iter().zip(&wanted).filter(|(_, target)| **target != wanted[group[0]]);
        let others: Vec<_> = others.map(|(position, _)| *position).collect();
        let boxes = cover(group.iter().map(|&index| rest_positions[index]).collect(), &others);
        let slide = entity.pins().iter().rfind(|pins| pins.contains(rest_positions[group[0]]) && pins.to == to);
        let slide = slide.and_then(|pins| pins.slide);
        added.extend(boxes.into_iter().map(|pins| PinBox { to: to.clone(), slide, ..pins }));
    }
    boxes_of(&mut repinned).extend(added);
    repinned
}

/// Makes rings, or fixed pins, of the boxes that attach `particles` to another entity.
pub fn set_sliding(entity: &mut Entity, figure: &TopologyView, particles: &[usize], slides: bool) {
    for pins in boxes_of(entity).iter_mut().filter(|pins| pins.to.is_some()) {
        if particles.iter().any(|&index| pins.contains(figure.rest_positions()[index])) {
            pins.slide = slides.then(|| pins.slide.unwrap_or_default());
        }
    }
}

fn boxes_of(entity: &mut Entity) -> &mut Vec<PinBox> {
    match &mut entity.cloth {
        Some(cloth) => &mut cloth.pins,
        None => &mut entity.soft_body.get_or_insert_default().pins,
    }
}

/// Boxes that contain all of `points` and none of `others`, except any that coincide with one of `points`.
fn cover(points: Vec<Vec3>, others: &[Vec3]) -> Vec<PinBox> {
    let is_clear = |pins: &PinBox| !others.iter().any(|&other| pins.contains(other));
    let mut boxes = Vec::new();
    split(points, others, &mut boxes);
    if boxes.len() > MAX_MERGED_BOXES {
        return boxes.into_iter().map(|pins| round_outward(&pins, 1e-5)).collect();
    }
    let mut merged: Vec<PinBox> = Vec::new();
    for mut pins in boxes {
        let union =
            |a: &PinBox, b: &PinBox| PinBox { min: a.min.min(b.min), max: a.max.max(b.max), ..PinBox::default() };
        while let Some(index) = merged.iter().position(|earlier| is_clear(&union(earlier, &pins))) {
            pins = union(&merged.remove(index), &pins);
        }
        merged.push(pins);
    }
    let round_box = |pins: &PinBox| [1e-2, 1e-3, 1e-4].map(|step| round_outward(pins, step)).into_iter().find(is_clear);
    merged.into_iter().map(|pins| round_box(&pins).unwrap_or(pins)).collect()
}

fn split(points: Vec<Vec3>, others: &[Vec3], boxes: &mut Vec<PinBox>) {
    let (min, max) = points.iter().fold((Vec3::MAX, Vec3::MIN), |(min, max), &point| (min.min(point), max.max(point)));
    let whole = PinBox { min, max, ..PinBox::default() };
    let inside: Vec<_> = others.iter().copied().filter(|&other| whole.contains(other)).collect();
    let axis = (max - min).max_position();
    let (low, high): (Vec<_>, Vec<_>) = points.iter().partition(|point| point[axis] <= min.midpoint(max)[axis]);
    if inside.is_empty() || high.is_empty() {
        boxes.push(whole);
    } else {
        [low, high].into_iter().for_each(|half| split(half, &inside, boxes));
    }
}

/// Expands a box to multiples of `step`. A face that is already on one, within rounding error, stays there.
fn round_outward(pins: &PinBox, step: f64) -> PinBox {
    let nearly_half = (step / 2.0 * 0.998) as f32;
    let [min, max] = [pins.min - nearly_half, pins.max + nearly_half].map(|at| at.map(|part| rounded(part, step)));
    PinBox { min, max, ..PinBox::default() }
}
