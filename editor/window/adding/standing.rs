//! Finds a new thing a spot on the floor, clear of what is there. Cloth that starts inside a solid is torn about by it.

use super::insert;
use crate::window::desk::Desk;
use crate::window::placing::rounded;
use glam::{Vec3, vec3};
use halyard_runtime::physics::{LiveEntity, Probe};
use halyard_runtime::scene::{ClothSpec, Entity};
use halyard_runtime::simulation::view::{Bounds, has_own_place};

/// Metres from one spot to the next, and how many are tried each way.
const STRIDE: f32 = 0.75;
const STRIDES: i8 = 4;
/// Metres kept free around a new thing.
const GAP: f32 = 0.1;
/// Metres above the floor in which nothing is in the way, since a slab may serve as the floor.
const SOLE: f32 = 0.02;

/// The entity's `position` is from a spot on the floor near `at`.
pub fn place(desk: &mut Desk, stem: &str, entity: Entity, at: Vec3) {
    let extent = extent_of(&entity);
    place_with_extent(desk, stem, entity, extent, at);
}

/// For an entity whose files are still to be loaded. It takes the nearest of the spots with the fewest things in the way.
pub fn place_with_extent(desk: &mut Desk, stem: &str, mut entity: Entity, extent: [Vec3; 2], at: Vec3) {
    let entities = desk.state.frame.world.entities.values().filter(|live| has_own_place(&live.spec));
    let (floors, others): (Vec<_>, Vec<_>) = entities.partition(|live| live.spec.is_floor());
    let taken: Vec<_> = others.into_iter().map(room_of).collect();
    let own = Bounds::posed(extent, entity.parent_from_local());
    let spots =
        (-STRIDES..=STRIDES).rev().flat_map(|along| (-STRIDES..=STRIDES).rev().map(move |across| (across, along)));
    let tried = spots.map(|(across, along)| {
        let (x, z) =
            (rounded(at.x, 0.25) + STRIDE * f32::from(across), rounded(at.z, 0.25) + STRIDE * f32::from(along));
        let spot = vec3(x, floors.iter().filter_map(|floor| height_of(floor, x, z)).reduce(f32::max).unwrap_or(0.0), z);
        let (mut min, max) = (spot + own.min - GAP, spot + own.max + GAP);
        min.y = min.y.max(spot.y + SOLE);
        let in_the_way = taken.iter().filter(|other| (other.min.cmple(max) & other.max.cmpge(min)).all()).count();
        ((in_the_way, across * across + along * along, along.abs()), spot)
    });
    let spot = tried.min_by_key(|(faults, _)| *faults).map_or(at, |(_, spot)| spot);
    entity.position = (spot + entity.position).map(|metres| rounded(metres, 0.001));
    insert(desk, stem, entity);
}

/// The least and the most corner at rest, in the entity's own space. What has no shape is a point.
fn extent_of(entity: &Entity) -> [Vec3; 2] {
    let solid = entity.soft_body.as_ref().map(|body| &body.shape).or(entity.collider.as_ref().map(|it| &it.shape));
    entity.cloth.as_ref().map(ClothSpec::bounds).or_else(|| solid?.bounds()).unwrap_or_default()
}

/// Where it is now, and where a reset would put its particles.
fn room_of(live: &LiveEntity) -> Bounds {
    let at_rest = Bounds::posed(extent_of(&live.spec), live.world_from_local);
    Bounds::of(live).map_or(at_rest, |now| now.union(at_rest))
}

/// Of a terrain, or of a plane that is level.
fn height_of(floor: &LiveEntity, x: f32, z: f32) -> Option<f32> {
    let pose = floor.world_from_local;
    if floor.spec.terrain.is_none() {
        return ((pose.rotation * Vec3::Y).y > 0.999).then_some(pose.translation.y);
    }
    let probe = Probe { origin: vec3(x, Bounds::of(floor)?.max.y + 1.0, z), direction: Vec3::NEG_Y };
    Some(probe.at(probe.meets_solid(floor)?).y)
}
