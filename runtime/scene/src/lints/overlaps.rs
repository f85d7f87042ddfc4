//! Finds cloths and soft bodies that start deep in a solid, or through each other.

use super::connections::Placements;
use crate::{ClothSpec, Entity, Panel, Pose, Scene, Shape};
use crate::{collider_names, is_under};
use glam::{UVec2, Vec3, vec3};
use halyard_core::diagnostic::shortened;
use halyard_geometry::mesh::Mesh;
use halyard_geometry::overlap::{BoxTree, Solid, TriangleSurface};
use std::cell::OnceCell;
use std::collections::BTreeMap;

/// Of a body's longest side. A shallower overlap is hardly seen to come apart.
const DEEP: f32 = 0.015;
/// Along each side of a grid, and in all on a mesh.
const GRID_SAMPLES: u32 = 33;
const MAX_SAMPLES: usize = 4096;
/// Bodies are shrunk by this fraction before they are crossed, so that those that only touch do not count.
const SHRINKAGE: f32 = 0.02;
/// Each body is compared with this many of its neighbours, which bounds the time for a great pile.
const MAX_NEIGHBOURS: usize = 16;

/// A cloth, a soft body or a collider, where it starts.
struct Placed<'a> {
    entity: &'a Entity,
    pose: Pose,
    bounds: [Vec3; 2],
    /// None for cloth.
    shape: Option<&'a Shape>,
    solid: OnceCell<Solid<'a>>,
    surface: OnceCell<Option<TriangleSurface>>,
}

impl<'a> Placed<'a> {
    fn new(entity: &'a Entity, shape: Option<&'a Shape>, placements: &Placements) -> Self {
        let pose = placements[entity.name.as_str()].world_from_local;
        let local = shape.map_or(entity.cloth.as_ref().map(ClothSpec::bounds), Shape::bounds);
        let corners = local.into_iter().flat_map(|[min, max]| {
            (0..8).map(move |it| {
                pose.transform_point(Vec3::select([it & 1 > 0, it & 2 > 0, it & 4 > 0].into(), max, min))
            })
        });
        let bounds = corners.map(|corner| [corner; 2]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
        let bounds = bounds.unwrap_or([Vec3::splat(-1e8), Vec3::splat(1e8)]);
        Self { entity, pose, bounds, shape, solid: OnceCell::new(), surface: OnceCell::new() }
    }

    /// The points and triangles of a body's surface, in the world. A grid has this many points along each side.
    fn mesh(&self, samples: u32) -> (Vec<Vec3>, Vec<[u32; 3]>) {
        let of_mesh = |mesh: &Mesh| (mesh.positions.clone(), mesh.faces().collect());
        let (points, triangles) = match (self.shape, &self.entity.cloth) {
            (Some(shape), _) => Mesh::of_shape(shape, self.size() / 4.0).map(|it| of_mesh(&it)).unwrap_or_default(),
            (_, Some(ClothSpec { mesh: Some(source), .. })) => of_mesh(source.mesh()),
            (_, Some(cloth)) if let Some(panel) = cloth.panel() => {
                of_mesh(&Panel { counts: panel.counts.min(UVec2::splat(GRID_SAMPLES)), ..panel }.mesh())
            }
            (_, Some(ClothSpec { width, height, .. })) => {
                let (fraction, last) = (|step: u32| step as f32 / (samples - 1) as f32, samples - 1);
                let point =
                    |it: u32| vec3(width * (fraction(it % samples) - 0.5), -height * fraction(it / samples), 0.0);
                let corners = [[0, last * samples, last], [last, last * samples, last * (samples + 1)]];
                ((0..samples * samples).map(point).collect(), corners.into())
            }
            _ => Default::default(),
        };
        (points.into_iter().map(|point| self.pose.transform_point(point)).collect(), triangles)
    }

    fn size(&self) -> f32 {
        (self.bounds[1] - self.bounds[0]).max_element()
    }

    fn surface(&self) -> Option<&TriangleSurface> {
        let build = || {
            let ((points, triangles), middle) = (self.mesh(2), self.bounds[0].midpoint(self.bounds[1]));
            TriangleSurface::new(points.into_iter().map(|point| point.lerp(middle, SHRINKAGE)).collect(), triangles)
        };
        self.surface.get_or_init(build).as_ref()
    }

    /// How deep the deepest of some points lies in it. A mesh that holds them all is a room.
    fn depth_of(&self, points: &[Vec3]) -> f32 {
        let Some(shape) = self.shape else { return 0.0 };
        let solid = self.solid.get_or_init(|| Solid::new(shape));
        let sampled = points.iter().step_by(points.len() / MAX_SAMPLES + 1);
        let depths: Vec<_> = sampled.map(|&point| solid.depth(self.pose.inverse_transform_point(point))).collect();
        let is_room = matches!(shape, Shape::Mesh(_)) && !self.entity.deforms() && depths.iter().all(|&it| it > 0.0);
        if is_room { 0.0 } else { depths.into_iter().fold(0.0, f32::max) }
    }
}

fn meets(entity: &Entity, other: &Entity) -> bool {
    let cloth = entity.cloth.as_ref().map(|cloth| &cloth.colliders);
    let listed = cloth.or(entity.soft_body.as_ref().map(|body| &body.colliders)).and_then(Option::as_ref);
    listed.is_none_or(|names| collider_names(&other.name).any(|own| names.iter().any(|name| name == own)))
}

/// By the name of a cloth or soft body, what is wrong with its start.
pub fn find<'a>(
    scene: &'a Scene,
    placements: &Placements,
    starts_in_place: impl Fn(&Entity) -> bool,
) -> BTreeMap<&'a str, String> {
    let bodies = scene.entities.iter().filter(|entity| entity.deforms() && starts_in_place(entity));
    let mut all: Vec<_> =
        bodies.map(|it| Placed::new(it, it.soft_body.as_ref().map(|it| &it.shape), placements)).collect();
    let count = all.len();
    let colliders =
        scene.entities.iter().filter(|_| count > 0).filter_map(|it| Some((it, &it.collider.as_ref()?.shape)));
    all.extend(colliders.map(|(entity, shape)| Placed::new(entity, Some(shape), placements)));
    let tree = BoxTree::new(all.iter().map(|placed| placed.bounds));

    let first_overlap = |(index, body): (usize, &Placed<'a>)| {
        let (entity, points) = (body.entity, OnceCell::new());
        let kind = if entity.cloth.is_some() { "cloth" } else { "soft body" };
        // What holds a body is often in it, as a pole is in a flag.
        let holds_it = |other: &Entity| {
            let wearer = entity.cloth.as_ref().and_then(|cloth| cloth.skin.as_ref()?.to.as_ref());
            entity.parent.as_ref() == Some(&other.name)
                || wearer.is_some_and(|wearer| is_under(&other.name, wearer))
                || entity.attachment_targets().into_iter().any(|name| name == other.name)
        };
        let near = tree.overlapping(body.bounds).into_iter().filter(|&other| {
            let is_met = meets(entity, all[other].entity) && (other >= count || meets(all[other].entity, entity));
            other != index && is_met && (other < count || !holds_it(all[other].entity))
        });
        let cause = near.take(MAX_NEIGHBOURS).find_map(|other| {
            let name = shortened(&all[other].entity.name);
            let depth = all[other].depth_of(points.get_or_init(|| body.mesh(GRID_SAMPLES).0));
            let crosses = || body.surface().zip(all[other].surface()).is_some_and(|(own, theirs)| own.crosses(theirs));
            if depth > DEEP * body.size() {
                Some(format!("the {kind} starts {:.0} mm inside \"{name}\"", 1e3 * depth))
            } else {
                (other < index && crosses()).then(|| format!("the {kind} starts through \"{name}\""))
            }
        });
        Some((entity.name.as_str(), cause?))
    };
    all[..count].iter().enumerate().filter_map(first_overlap).collect()
}
