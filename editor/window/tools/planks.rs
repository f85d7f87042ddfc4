//! Builds plank decks on ropes. A plank hangs from a short lashing at each corner, since with one at each end it would
//! tip over.

use super::picking::{self, Hit, Polyline};
use crate::window::context::EditorContext;
use crate::window::placement::rounded;
use glam::{Mat3, Quat, Vec3, vec3};
use halyard_runtime::physics::GrabPoint;
use halyard_runtime::scene::{
    Body, Collider, Color, Dynamic, Edit, Entity, Material, Pose, RopeSpec, Shape, degrees_from_rotation, fresh_name,
};
use std::collections::BTreeSet;
use std::sync::Arc;

const LASHING_METRES: f32 = 0.08;
const PLANK_THICKNESS: f32 = 0.04;
const GAP_METRES: f32 = 0.07;
/// Metres by which a plank reaches past each rope.
const OVERHANG: f32 = 0.05;
/// Of spruce, in kg/m³.
const WOOD_DENSITY: f32 = 400.0;
const WOOD: &str = "wood";
const MAX_PLANKS: usize = 200;

/// The entities that a click would add, with a preview.
pub struct Additions {
    label: &'static str,
    pub caption: String,
    pub outlines: Vec<Vec<Vec3>>,
    edits: Vec<Edit>,
    names: BTreeSet<String>,
}

impl Additions {
    pub fn new(label: &'static str, caption: String) -> Self {
        Self { label, caption, outlines: Vec::new(), edits: Vec::new(), names: BTreeSet::new() }
    }

    /// Adds an entity, and returns the name that it gets.
    pub fn add(&mut self, editor: &EditorContext, stem: &str, entity: Entity) -> String {
        let name = fresh_name(stem, &mut Default::default(), |name| {
            let is_live = editor.state.frame.world.entities.contains_key(name);
            self.names.contains(name) || is_live || editor.selection.contains(name) || editor.entity(name).is_some()
        });
        self.names.insert(name.clone());
        // This index appends, even if entities were added after this frame was published.
        let index = u32::MAX as usize;
        self.edits.push(Edit::Insert { index, entity: Arc::new(Entity { name: name.clone(), ..entity }) });
        name
    }

    /// Applies the additions as one undo step.
    pub fn apply(self, editor: &mut EditorContext) {
        editor.edit(self.label, self.edits);
        if self.names.len() == 1 {
            editor.selection.set(self.names);
        } else {
            editor.selection.clear();
        }
    }

    fn tie(&mut self, editor: &EditorContext, rope: &Hit, corner: &Hit, parent: Option<String>) {
        let rope_spec = RopeSpec {
            from: Some(rope.end()),
            to: Some(corner.end()),
            length: Some(rounded(rope.point.distance(corner.point), 1e-3).max(LASHING_METRES / 2.0)),
            segments: Some(1),
            colliders: Some(Vec::new()),
            ..RopeSpec::default()
        };
        let stem = format!("{} tie", corner.entity);
        self.add(editor, &stem, Entity { rope: Some(rope_spec), parent, ..Entity::default() });
        self.outlines.push(vec![rope.point, corner.point]);
    }
}

/// Lays planks along two ropes, which may run in opposite directions.
pub fn deck(editor: &EditorContext, [left, right]: [Polyline; 2], plank_metres: f32) -> Option<Additions> {
    let count = ((left.length().min(right.length()) / (plank_metres + GAP_METRES)) as usize).min(MAX_PLANKS);
    if left.entity == right.entity || count == 0 {
        return None;
    }
    let direction = |line: &Polyline| line.at(1.0).point - line.at(0.0).point;
    let is_reversed = direction(&left).dot(direction(&right)) < 0.0;
    let beside = |along: f32| [left.at(along), right.at(if is_reversed { 1.0 - along } else { along })];
    let mut additions = Additions::new("Lay planks", format!("{count} planks"));
    let settings = &editor.state.document.scene.settings;
    if !settings.materials.contains_key(WOOD) {
        let mut settings = Box::new(settings.clone());
        let wood =
            Material { base_color: Some(Color([0xc0, 0x8f, 0x55])), roughness: Some(0.75), ..Material::default() };
        settings.materials.insert(WOOD.into(), wood);
        additions.edits.push(Edit::Settings(settings));
    }
    let half_fraction = 0.4 * plank_metres / left.length().max(right.length());
    for number in 0..count {
        let middle = (number as f32 + 0.5) / count as f32;
        let ([a, b], [c, d]) = (beside(middle - half_fraction), beside(middle + half_fraction));
        let across = b.point.midpoint(d.point) - a.point.midpoint(c.point);
        let forward = c.point.midpoint(d.point) - a.point.midpoint(b.point);
        let up = across.cross(forward).try_normalize()?;
        let (up, z) = if up.y < 0.0 { (-up, -across.normalize()) } else { (up, across.normalize()) };
        let centre = (a.point + b.point + c.point + d.point) / 4.0 - Vec3::Y * LASHING_METRES;
        let rotation = Quat::from_mat3(&Mat3::from_cols(up.cross(z), up, z));
        let pose = Pose::from_parts(centre - up * (PLANK_THICKNESS / 2.0), rotation);
        let size = vec3(plank_metres, PLANK_THICKNESS, rounded(across.length() + 2.0 * OVERHANG, 1e-2));
        let mass = rounded(size.element_product() * WOOD_DENSITY, 0.1);
        let plank = Entity {
            position: pose.translation.map(|part| rounded(part, 1e-3)),
            rotation: degrees_from_rotation(rotation).map(|part| rounded(part, 0.1)),
            material: Some(WOOD.into()),
            body: Body::Dynamic(Dynamic { mass, linear_damping: 1.0, angular_damping: 1.0, ..Dynamic::default() }),
            collider: Some(Collider { shape: Shape::Box { size }, ..Collider::default() }),
            ..Entity::default()
        };
        let name: Arc<str> = additions.add(editor, "plank", plank).into();
        for rope in [a, b, c, d] {
            let offset = pose.inverse_transform_point(rope.point - Vec3::Y * LASHING_METRES).with_y(size.y / 2.0);
            let corner =
                Hit { entity: name.clone(), spot: GrabPoint::Offset(offset), point: pose.transform_point(offset) };
            additions.tie(editor, &rope, &corner, Some(name.to_string()));
        }
        let top = [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0), (-1.0, -1.0)];
        additions.outlines.push(top.map(|(x, z)| pose.transform_point(vec3(x, 1.0, z) * size / 2.0)).into());
    }
    Some(additions)
}

/// Ties each end of a body to the rope that is nearest to it, by its two upper corners. A fixed body becomes dynamic.
pub fn lash(editor: &EditorContext, name: &Arc<str>) -> Option<Additions> {
    let (frame, spec) = (&editor.state.frame, editor.entity(name)?);
    let [low, high] = spec.collider.as_ref()?.shape.bounds()?;
    let (pose, half) = (frame.world.entities.get(name)?.world_from_local, (high - low) / 2.0);
    let (long, wide) = if half.x > half.z { (Vec3::X, Vec3::Z) } else { (Vec3::Z, Vec3::X) };
    let corner = |end: f32, side: f32| {
        let offset = low.midpoint(high) + half * (Vec3::Y + long * (0.94 * end) + wide * (0.8 * side));
        Hit { entity: name.clone(), spot: GrabPoint::Offset(offset), point: pose.transform_point(offset) }
    };
    // Skip other lashings, which are nearer than the cables but cannot carry the body.
    let is_cable = |line: &Polyline| {
        let rope = editor.entity(line.entity).and_then(|entity| entity.rope.as_ref());
        rope.is_some_and(|rope| {
            rope.segments != Some(1) && [&rope.from, &rope.to].into_iter().flatten().all(|end| end.entity != **name)
        })
    };
    let cable = |end: f32| {
        let point = corner(end, 0.0).point;
        picking::min_by_score(
            Polyline::all(frame).filter(is_cable).map(|line| (line.nearest(point).point.distance(point), line)),
        )
    };
    let cables = Some([cable(-1.0)?, cable(1.0)?]).filter(|[one, other]| one.entity != other.entity)?;
    let caption = format!("Tie to {} and {}", cables[0].entity, cables[1].entity);
    let mut additions = Additions::new("Lash to ropes", caption);
    if spec.body == Body::Fixed {
        let mass = rounded((high - low).element_product() * WOOD_DENSITY, 0.1).max(0.1);
        let body = Body::Dynamic(Dynamic { mass, ..Dynamic::default() });
        additions.edits.push(Edit::Replace(Arc::new(Entity { body, ..Entity::clone(spec) })));
    }
    for (cable, end) in cables.iter().zip([-1.0, 1.0]) {
        for corner in [corner(end, -1.0), corner(end, 1.0)] {
            additions.tie(editor, &cable.nearest(corner.point), &corner, Some(name.to_string()));
        }
    }
    Some(additions)
}
