//! Finds which of many boxes meet a given one, for what rapier's own broad phase does not know.
//!
//! The tree is a flat list, in which each cluster comes just before its members and counts them. So a search needs no
//! stack, and the GPU walks the same list. Its shape depends on the boxes alone.

use parry3d::bounding_volume::{Aabb, BoundingVolume};

/// This many boxes or fewer are searched one by one.
pub const HANDFUL: usize = 8;
/// Metres. A box that reaches further, as a plane's does, would blow up every cluster that held it.
const BOUNDLESS: f32 = 1e12;

#[derive(Clone, Copy)]
pub enum Kind {
    /// With the number that it was given.
    Item(usize),
    /// Around this many of the entries that follow.
    Cluster(usize),
}

#[derive(Default)]
pub struct BroadPhase {
    pub entries: Vec<(Kind, Aabb)>,
}

impl BroadPhase {
    pub fn new(items: Vec<(usize, Aabb)>) -> Self {
        Self::with_leaves_of(HANDFUL, items)
    }

    /// No cluster of `most` or fewer is divided, and so there are at most `4 / most` clusters for each item.
    pub fn with_leaves_of(most: usize, mut items: Vec<(usize, Aabb)>) -> Self {
        let mut tree = Self { entries: Vec::with_capacity(items.len() + 4 * items.len() / most) };
        let is_few = items.len() <= most;
        items.retain(|&(number, bounds)| {
            let is_sorted = !is_few && [bounds.mins, bounds.maxs].iter().all(|corner| corner.length() < BOUNDLESS);
            tree.entries.extend((!is_sorted).then_some((Kind::Item(number), bounds)));
            is_sorted
        });
        if !items.is_empty() {
            tree.add_cluster(most, &mut items);
        }
        tree
    }

    /// The numbers of the boxes that meet `bounds`, in no useful order.
    pub fn meeting(&self, bounds: Aabb) -> impl Iterator<Item = usize> {
        let mut next = 0;
        std::iter::from_fn(move || {
            loop {
                let (kind, theirs) = self.entries.get(next)?;
                next += 1;
                match (*kind, theirs.intersects(&bounds)) {
                    (Kind::Item(number), true) => return Some(number),
                    (Kind::Cluster(members), false) => next += members,
                    _ => {}
                }
            }
        })
    }

    fn add_cluster(&mut self, most: usize, items: &mut [(usize, Aabb)]) {
        let place = self.entries.len();
        let around = items.iter().fold(items[0].1, |around, (_, bounds)| around.merged(bounds));
        self.entries.push((Kind::Cluster(0), around));
        if items.len() <= most {
            items.sort_unstable_by_key(|(number, _)| *number);
            self.entries.extend(items.iter().map(|&(number, bounds)| (Kind::Item(number), bounds)));
        } else {
            let middles = Aabb::from_points(items.iter().map(|(_, bounds)| bounds.center()));
            let (axis, half) = (middles.extents().max_position(), items.len() / 2);
            let along = |bounds: &Aabb| bounds.mins[axis] + bounds.maxs[axis];
            items.select_nth_unstable_by(half, |a, b| along(&a.1).total_cmp(&along(&b.1)).then(a.0.cmp(&b.0)));
            let (first, second) = items.split_at_mut(half);
            self.add_cluster(most, first);
            self.add_cluster(most, second);
        }
        self.entries[place].0 = Kind::Cluster(self.entries.len() - place - 1);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use glam::Vec3;
    use proptest::prelude::*;

    fn any_box() -> impl Strategy<Value = Aabb> {
        let size = prop_oneof![20 => 0.0..3.0_f32, 1 => Just(f32::MAX / 2.0), 1 => Just(f32::NAN)];
        (prop::array::uniform3(-5..5_i8), size)
            .prop_map(|(middle, size)| Aabb::from_half_extents(middle.map(f32::from).into(), Vec3::splat(size)))
    }

    proptest! {
        #[test]
        fn search_finds_what_trying_every_box_finds(boxes in prop::collection::vec(any_box(), 0..100), query in any_box()) {
            let tree = BroadPhase::new(boxes.iter().copied().enumerate().collect());
            let mut found: Vec<_> = tree.meeting(query).collect();
            found.sort_unstable();
            prop_assert_eq!(found, (0..boxes.len()).filter(|&index| boxes[index].intersects(&query)).collect::<Vec<_>>());
            prop_assert!(tree.entries.len() <= boxes.len() + 4 * boxes.len() / HANDFUL);
        }
    }
}
