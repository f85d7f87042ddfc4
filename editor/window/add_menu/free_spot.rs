//! Finds a free spot on the floor for a new entity, by a grid search. Cloth that starts inside a collider is torn by
//! it.

use crate::window::context::EditorContext;
use crate::window::placement::rounded;
use glam::{Vec3, vec3};
use halyard_runtime::physics::{LiveEntity, PickRay, World};
use halyard_runtime::scene::{ClothSpec, Entity};
use halyard_runtime::simulation::view::{Bounds, has_own_position};

/// For something small: the grid's spacing in metres, and the number of steps tried in each direction.
const GRID_SPACING: f32 = 0.75;
const GRID_STEPS: i16 = 4;
/// Clearance around a new entity, in metres.
const CLEARANCE: f32 = 0.1;
/// Obstacles lower than this, in metres, are ignored, since a slab may serve as the floor.
const FLOOR_TOLERANCE: f32 = 0.02;

/// The `position` of `entity`, which is given relative to the floor, at the nearest spot to `at` of those with the
/// fewest overlaps. `extent` is its bounds in its own space.
pub fn free_position(editor: &EditorContext, entity: &Entity, extent: [Vec3; 2], at: Vec3) -> Vec3 {
    let entities = editor.state.frame.world.entities.values().filter(|live| has_own_position(&live.spec));
    let occupied: Vec<_> = entities.filter(|live| !live.spec.is_floor()).map(occupied_bounds).collect();
    let bounds = Bounds::posed(extent, entity.parent_from_local());
    // Something large needs to go further to get clear.
    let width = (bounds.max - bounds.min).with_y(0.0).max_element();
    let spacing = GRID_SPACING.max(rounded(width / 4.0, 0.25));
    let steps = GRID_STEPS + (width / spacing) as i16;
    let spots = (-steps..=steps).rev().flat_map(|along| (-steps..=steps).rev().map(move |across| (across, along)));
    let mut spots: Vec<_> = spots.collect();
    spots.sort_by_key(|&(across, along)| (across * across + along * along, along.abs()));
    let (mut fewest, mut spot) = (usize::MAX, at);
    for (across, along) in spots {
        let (x, z) =
            (rounded(at.x, 0.25) + spacing * f32::from(across), rounded(at.z, 0.25) + spacing * f32::from(along));
        let here = vec3(x, floor_height(&editor.state.frame.world, x, z).unwrap_or(0.0), z);
        let (mut min, max) = (here + bounds.min - CLEARANCE, here + bounds.max + CLEARANCE);
        min.y = min.y.max(here.y + FLOOR_TOLERANCE);
        let overlaps = occupied.iter().filter(|other| (other.min.cmple(max) & other.max.cmpge(min)).all()).count();
        if overlaps < fewest {
            (fewest, spot) = (overlaps, here);
        }
        if overlaps == 0 {
            break;
        }
    }
    (spot + entity.position).map(|metres| rounded(metres, 0.001))
}

/// The rest bounds in local space. An entity with no shape is a point.
pub fn extent_of(entity: &Entity) -> [Vec3; 2] {
    let solid = entity.soft_body.as_ref().map(|body| &body.shape).or(entity.collider.as_ref().map(|it| &it.shape));
    entity.cloth.as_ref().map(ClothSpec::bounds).or_else(|| solid?.bounds()).unwrap_or_default()
}

/// The union of its current bounds and those that a reset would give it.
fn occupied_bounds(live: &LiveEntity) -> Bounds {
    let at_rest = Bounds::posed(extent_of(&live.spec), live.world_from_local);
    Bounds::of(live).map_or(at_rest, |now| now.union(at_rest))
}

/// The height of the highest floor, if there is one.
pub fn floor_height(world: &World, x: f32, z: f32) -> Option<f32> {
    let floors = world.entities.values().filter(|live| live.spec.is_floor());
    floors.filter_map(|floor| height_of(floor, x, z)).reduce(f32::max)
}

/// The height of a terrain or of a level plane.
fn height_of(floor: &LiveEntity, x: f32, z: f32) -> Option<f32> {
    let pose = floor.world_from_local;
    if floor.spec.terrain.is_none() {
        return ((pose.rotation * Vec3::Y).y > 0.999).then_some(pose.translation.y);
    }
    let probe = PickRay { origin: vec3(x, Bounds::of(floor)?.max.y + 1.0, z), direction: Vec3::NEG_Y };
    Some(probe.at(probe.cast_solid(floor)?).y)
}
