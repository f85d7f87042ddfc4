//! Resizing by the faces of an entity's own box. Entities have no scale, so it is their measurements that change.

use crate::window::desk::Desk;
use crate::window::engine::Change;
use crate::window::placing::rounded;
use glam::{Vec3, vec3};
use halyard_runtime::scene::{Edit, Entity, MeshSource, PinBox, Pose, Shape, ZoneShape};
use std::sync::Arc;

const SMALLEST_METRES: f32 = 0.005;
const METRES_STEP: f64 = 1e-5;

/// Which of an entity's measurements must change together.
#[derive(Clone, Copy, PartialEq)]
enum Form {
    Free,
    /// X with Z.
    Round,
    Uniform,
}

/// The box round an entity at rest, in its own space.
#[derive(Clone, Copy)]
pub struct Extent {
    pub world_from_local: Pose,
    pub corners: [Vec3; 2],
    form: Form,
}

impl Extent {
    pub fn of_active(desk: &Desk) -> Option<Self> {
        let name = desk.selection.active().filter(|name| desk.can_edit() && desk.entity(name).is_some())?;
        Self::of(desk, name)
    }

    fn of(desk: &Desk, name: &str) -> Option<Self> {
        let entity = desk.state.frame.world.entities.get(name)?;
        let spec = &entity.spec;
        let shape = spec.soft_body.as_ref().map(|body| &body.shape).or(spec.collider.as_ref().map(|it| &it.shape));
        let zone = spec.wind_zone.map(|zone| Shape::from(zone.shape));
        let shape = shape.or(zone.as_ref());
        let mesh = spec.mesh.as_ref().or(spec.cloth.as_ref().and_then(|cloth| cloth.mesh.as_ref()));
        let (corners, form) = match (mesh, &spec.cloth, shape) {
            (Some(mesh), ..) => (mesh.bounds(), Form::Uniform),
            (_, Some(cloth), _) => (cloth.bounds(), Form::Free),
            (.., Some(shape @ Shape::Box { .. })) => (shape.bounds()?, Form::Free),
            (.., Some(shape @ (Shape::Capsule { .. } | Shape::Cylinder { .. }))) => (shape.bounds()?, Form::Round),
            (.., shape) => (shape?.bounds()?, Form::Uniform),
        };
        Some(Self { world_from_local: entity.world_from_local, corners, form })
    }

    fn length(&self, axis: usize) -> f32 {
        self.corners[1][axis] - self.corners[0][axis]
    }

    fn is_free(&self, axis: usize) -> bool {
        self.form == Form::Free || (self.form == Form::Round && axis == 1)
    }

    /// The coordinate that stays put while a face is dragged.
    fn anchor(&self, axis: usize, high: bool, centred: bool) -> f32 {
        match (self.is_free(axis), centred) {
            (false, _) => 0.0,
            (true, true) => self.corners[0][axis].midpoint(self.corners[1][axis]),
            (true, false) => self.corners[usize::from(!high)][axis],
        }
    }

    /// The middle of a face in the world, unless dragging it could not change the size.
    pub fn face(&self, axis: usize, high: bool) -> Option<Vec3> {
        let mut point = self.corners[0].midpoint(self.corners[1]);
        point[axis] = self.corners[usize::from(high)][axis];
        let reach = (point[axis] - self.anchor(axis, high, false)).abs();
        (self.length(axis) > 1e-6 && reach > 0.1 * self.length(axis))
            .then(|| self.world_from_local.transform_point(point))
    }

    fn factors(&self, axis: usize, ratio: f32) -> Vec3 {
        match self.form {
            _ if self.is_free(axis) => Vec3::select(Vec3::AXES[axis].cmpeq(Vec3::ONE), Vec3::splat(ratio), Vec3::ONE),
            Form::Round => vec3(ratio, 1.0, ratio),
            _ => Vec3::splat(ratio),
        }
    }
}

/// A face in the hand. The rest of the selection grows in the same ratio, each along its own axis.
pub struct Sizing {
    /// The face's middle, with its entity's axes.
    pub grip: Pose,
    axis: usize,
    high: bool,
    lead: Extent,
    found: Vec<(Arc<Entity>, Extent)>,
    /// The ratio, and whether it was about the centre.
    sent: (f32, bool),
}

impl Sizing {
    pub fn new(desk: &Desk, axis: usize, high: bool) -> Option<Self> {
        let lead = Extent::of_active(desk)?;
        let grip = Pose::from_parts(lead.face(axis, high)?, lead.world_from_local.rotation);
        let selected = desk.state.document.entities.iter().filter(|entity| desk.selection.contains(&entity.name));
        let found = selected.filter_map(|entity| Some((entity.clone(), Extent::of(desk, &entity.name)?))).collect();
        Some(Self { grip, axis, high, lead, found, sent: (1.0, false) })
    }

    /// `travel` is the face's, in its entity's space. Returns the lead's measurements.
    pub fn follow(&mut self, travel: Vec3, step: f64, centred: bool, desk: &mut Desk) -> String {
        let (axis, high, length) = (self.axis, self.high, self.lead.length(self.axis));
        let reach = self.lead.corners[usize::from(high)][axis] - self.lead.anchor(axis, high, centred);
        let wanted =
            rounded(length * (1.0 + travel[axis] / reach), step).max(SMALLEST_METRES.max(step as f32).min(length));
        let ratio = if travel == Vec3::ZERO { 1.0 } else { wanted / length };
        if std::mem::replace(&mut self.sent, (ratio, centred)) != (ratio, centred) {
            let edits = self.found.iter().map(|(entity, extent)| {
                let mut entity = resized(entity, extent.factors(axis, ratio));
                let shift = Vec3::AXES[axis] * extent.anchor(axis, high, centred) * (1.0 - ratio);
                let shift = entity.parent_from_local().rotation * shift;
                let moved = (entity.position + shift).map(|metres| rounded(metres, METRES_STEP));
                entity.position = Vec3::select(shift.abs().cmplt(Vec3::splat(1e-6)), entity.position, moved);
                Edit::Replace(entity.into())
            });
            let gesture = Some(egui::Id::unique("sizing").value());
            desk.link.change(Change::Edit { label: "Resize".into(), edits: edits.collect(), gesture });
        }
        let size = (self.lead.corners[1] - self.lead.corners[0]) * self.lead.factors(axis, ratio);
        let sides = size.to_array().into_iter().filter(|side| *side > 0.0).map(|side| rounded(side, 1e-3).to_string());
        format!("{} m", sides.collect::<Vec<_>>().join(" × "))
    }
}

/// Pins keep their places on what they hold.
fn resized(entity: &Entity, factors: Vec3) -> Entity {
    let scale = |value: &mut f32, factor: f32| {
        *value = if factor == 1.0 { *value } else { rounded(*value * factor, METRES_STEP) }
    };
    let scale_each = |vector: &mut Vec3| (0..3).for_each(|axis| scale(&mut vector[axis], factors[axis]));
    let scale_mesh = |mesh: &mut MeshSource| {
        // A file's unit may be anything, so this keeps five digits and not five places.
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
        match &mut cloth.mesh {
            Some(mesh) => scale_mesh(mesh),
            None => {
                scale(&mut cloth.width, factors.x);
                scale(&mut cloth.height, factors.y);
            }
        }
        scale_pins(&mut cloth.pins);
    }
    entity
}
