//! Resizing by the faces of an entity's local bounds. Entities have no scale, so their dimensions are edited.

use crate::window::context::EditorContext;

use crate::window::placement::rounded;
use glam::{Vec3, vec2, vec3};
use halyard_runtime::scene::{Edit, Entity, MeshSource, Outline, PinBox, Pose, Shape, ZoneShape};
use std::sync::Arc;

const MIN_SIZE_METRES: f32 = 0.005;
const METRES_STEP: f64 = 1e-5;

/// Which dimensions must scale together.
#[derive(Clone, Copy, PartialEq)]
enum AxisLock {
    Free,
    /// X and Z scale together.
    Round,
    Uniform,
}

/// An entity's rest bounds, in local space.
#[derive(Clone, Copy)]
pub struct Extent {
    pub world_from_local: Pose,
    pub corners: [Vec3; 2],
    lock: AxisLock,
}

impl Extent {
    pub fn of_active(editor: &EditorContext) -> Option<Self> {
        let name = editor.selection.active().filter(|name| editor.can_edit() && editor.entity(name).is_some())?;
        Self::of(editor, name)
    }

    fn of(editor: &EditorContext, name: &str) -> Option<Self> {
        let entity = editor.state.frame.world.entities.get(name)?;
        let spec = &entity.spec;
        let shape = spec.soft_body.as_ref().map(|body| &body.shape).or(spec.collider.as_ref().map(|it| &it.shape));
        let zone = spec.wind_zone.map(|zone| Shape::from(zone.shape));
        let shape = shape.or(zone.as_ref());
        let mesh = spec.mesh.as_ref().or(spec.cloth.as_ref().and_then(|cloth| cloth.mesh.as_ref()));
        let (corners, lock) = match (mesh, &spec.cloth, shape) {
            // A joint's share of a character's mesh has no size of its own.
            (None, _, Some(Shape::Mesh(source))) if source.is_generated() => return None,
            (Some(mesh), ..) => (mesh.bounds(), AxisLock::Uniform),
            (_, Some(cloth), _) if cloth.render_mesh.is_some() => (cloth.bounds(), AxisLock::Uniform),
            (_, Some(cloth), _) if cloth.outline == Outline::Tube => (cloth.bounds(), AxisLock::Round),
            (_, Some(cloth), _) => (cloth.bounds(), AxisLock::Free),
            (.., Some(shape @ Shape::Box { .. })) => (shape.bounds()?, AxisLock::Free),
            (.., Some(shape @ (Shape::Capsule { .. } | Shape::Cylinder { .. }))) => (shape.bounds()?, AxisLock::Round),
            (.., shape) => (shape?.bounds()?, AxisLock::Uniform),
        };
        Some(Self { world_from_local: entity.world_from_local, corners, lock })
    }

    fn length(&self, axis: usize) -> f32 {
        self.corners[1][axis] - self.corners[0][axis]
    }

    fn is_free(&self, axis: usize) -> bool {
        self.lock == AxisLock::Free || (self.lock == AxisLock::Round && axis == 1)
    }

    /// The coordinate that stays put while a face is dragged.
    fn anchor(&self, axis: usize, high: bool, centred: bool) -> f32 {
        match (self.is_free(axis), centred) {
            (false, _) => 0.0,
            (true, true) => self.corners[0][axis].midpoint(self.corners[1][axis]),
            (true, false) => self.corners[usize::from(!high)][axis],
        }
    }

    /// The world position of a face's centre, unless dragging it could not change the size.
    pub fn face(&self, axis: usize, high: bool) -> Option<Vec3> {
        let mut point = self.corners[0].midpoint(self.corners[1]);
        point[axis] = self.corners[usize::from(high)][axis];
        let lever = (point[axis] - self.anchor(axis, high, false)).abs();
        (self.length(axis) > 1e-6 && lever > 0.1 * self.length(axis))
            .then(|| self.world_from_local.transform_point(point))
    }

    fn factors(&self, axis: usize, ratio: f32) -> Vec3 {
        match self.lock {
            _ if self.is_free(axis) => Vec3::select(Vec3::AXES[axis].cmpeq(Vec3::ONE), Vec3::splat(ratio), Vec3::ONE),
            AxisLock::Round => vec3(ratio, 1.0, ratio),
            _ => Vec3::splat(ratio),
        }
    }
}

/// A face that is being dragged. The rest of the selection scales by the same ratio, each along its local axis.
pub struct ResizeDrag {
    /// The face's centre, with its entity's orientation.
    pub grip: Pose,
    axis: usize,
    high: bool,
    lead: Extent,
    initial: Vec<(Arc<Entity>, Extent)>,
    /// The last ratio sent, and whether it was about the centre.
    sent: (f32, bool),
}

impl ResizeDrag {
    pub fn new(editor: &EditorContext, axis: usize, high: bool) -> Option<Self> {
        let lead = Extent::of_active(editor)?;
        let grip = Pose::from_parts(lead.face(axis, high)?, lead.world_from_local.rotation);
        let selected = editor.selection.members().iter();
        let initial = selected.filter_map(|name| editor.written_entity(name).zip(Extent::of(editor, name))).collect();
        Some(Self { grip, axis, high, lead, initial, sent: (1.0, false) })
    }

    /// `displacement` is the face's, in local space. Returns the lead entity's dimensions as a caption.
    pub fn update(&mut self, displacement: Vec3, step: f64, centred: bool, editor: &mut EditorContext) -> String {
        let (axis, high, length) = (self.axis, self.high, self.lead.length(self.axis));
        let lever = self.lead.corners[usize::from(high)][axis] - self.lead.anchor(axis, high, centred);
        let wanted = rounded(length * (1.0 + displacement[axis] / lever), step)
            .max(MIN_SIZE_METRES.max(step as f32).min(length));
        let ratio = if displacement == Vec3::ZERO { 1.0 } else { wanted / length };
        if std::mem::replace(&mut self.sent, (ratio, centred)) != (ratio, centred) {
            let edits = self.initial.iter().map(|(entity, extent)| {
                let mut entity = resized(entity, extent.factors(axis, ratio));
                let translation = Vec3::AXES[axis] * extent.anchor(axis, high, centred) * (1.0 - ratio);
                let translation = entity.parent_from_local().rotation * translation;
                let moved = (entity.position + translation).map(|metres| rounded(metres, METRES_STEP));
                entity.position = Vec3::select(translation.abs().cmplt(Vec3::splat(1e-6)), entity.position, moved);
                Edit::Replace(entity.into())
            });
            let gesture = Some(egui::Id::unique("sizing").value());
            editor.edit_in_gesture("Resize", edits.collect(), gesture);
        }
        let size = (self.lead.corners[1] - self.lead.corners[0]) * self.lead.factors(axis, ratio);
        let sides = size.to_array().into_iter().filter(|side| *side > 0.0).map(|side| rounded(side, 1e-3).to_string());
        format!("{} m", sides.collect::<Vec<_>>().join(" × "))
    }
}

/// Pin boxes are scaled too, so that they select the same particles.
fn resized(entity: &Entity, factors: Vec3) -> Entity {
    let scale = |value: &mut f32, factor: f32| {
        *value = if factor == 1.0 { *value } else { rounded(*value * factor, METRES_STEP) }
    };
    let scale_each = |vector: &mut Vec3| (0..3).for_each(|axis| scale(&mut vector[axis], factors[axis]));
    let scale_mesh = |mesh: &mut MeshSource| {
        // A mesh file can have any unit, so round to five significant digits and not five decimals.
        let scaled = mesh.scale * factors.x;
        if factors.x != 1.0 {
            mesh.scale = rounded(scaled, 10_f64.powf(f64::from(scaled).log10().floor() - 4.0));
        }
    };
    let scale_shape = |shape: &mut Shape| {
        match shape {
            Shape::Plane => {}
            Shape::Sphere { radius } => scale(radius, factors.x),
            Shape::Box { size } => scale_each(size),
            Shape::Capsule { radius, height } | Shape::Cylinder { radius, height } => {
                scale(radius, factors.x);
                scale(height, factors.y);
            }
            Shape::Mesh(mesh) => scale_mesh(mesh),
        }
        if let Shape::Capsule { radius, height } = shape {
            *height = height.max(2.0 * *radius);
        }
    };
    let scale_pins =
        |pins: &mut [PinBox]| pins.iter_mut().flat_map(|pin| [&mut pin.min, &mut pin.max]).for_each(scale_each);

    let mut entity = entity.clone();
    entity.mesh.iter_mut().for_each(scale_mesh);
    entity.collider.iter_mut().for_each(|collider| scale_shape(&mut collider.shape));
    if let (false, Some(zone)) = (entity.has_surface(), &mut entity.wind_zone) {
        match &mut zone.shape {
            ZoneShape::Box { size } => scale_each(size),
            ZoneShape::Sphere { radius } => scale(radius, factors.x),
            ZoneShape::Cylinder { radius, height } => {
                scale(radius, factors.x);
                scale(height, factors.y);
            }
        }
    }
    if let Some(body) = &mut entity.soft_body {
        scale_shape(&mut body.shape);
        scale_pins(&mut body.pins);
    }
    if let Some(cloth) = &mut entity.cloth {
        cloth.render_mesh.iter_mut().for_each(scale_mesh);
        match &mut cloth.mesh {
            Some(mesh) => scale_mesh(mesh),
            None => {
                scale(&mut cloth.width, factors.x);
                scale(&mut cloth.height, factors.y);
            }
        }
        if let Outline::Polygon { points } = &mut cloth.outline {
            // Rounding must not take a point out of the box.
            let (low, high) = (vec2(-cloth.width / 2.0, -cloth.height), vec2(cloth.width / 2.0, 0.0));
            for point in points {
                (0..2).for_each(|axis| scale(&mut point[axis], factors[axis]));
                *point = point.clamp(low, high);
            }
        }
        scale_pins(&mut cloth.pins);
    }
    entity
}
