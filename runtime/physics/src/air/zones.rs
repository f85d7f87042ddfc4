//! Wind zones, mirroring `sim/zones.wgsl`. Flows add and shelters multiply, so no zone takes priority over another.

use crate::deformable::solver::records::ZoneRecord;
use crate::math::broad_phase::{BroadPhase, LEAF_SIZE};
use glam::{DVec3, Vec3, vec3};
use halyard_scene::{Entity, Pose, WindKind, WindZone, ZoneShape};
use parry3d::bounding_volume::Aabb;

/// The core's radius over the zone's half width. Inside it, a vortex rotates rigidly and a radial flow fades to zero.
const EYE_FRACTION: f32 = 0.2;
/// Approximates a sharp edge without dividing by zero.
const MIN_FALLOFF: f32 = 1e-6;

pub struct Zone {
    spec: WindZone,
    world_from_local: Pose,
    half_size: Vec3,
    /// Half the size of its bounds along the world's axes.
    half_extents: Vec3,
}

impl Zone {
    pub fn of(entity: &Entity, world_from_local: Pose) -> Option<Self> {
        let mut spec = entity.wind_zone.filter(|_| world_from_local.is_finite())?;
        spec.direction = spec.direction.normalize_or_zero();
        spec.falloff = spec.falloff.max(MIN_FALLOFF);
        let half_size = spec.shape.half_size();
        let half_extents =
            Vec3::AXES.map(|axis| (world_from_local.rotation * (axis * half_size)).abs()).into_iter().sum();
        Some(Self { spec, world_from_local, half_size, half_extents })
    }

    fn overlaps(&self, [min, max]: [Vec3; 2]) -> bool {
        let center = self.world_from_local.translation;
        (min - center).cmple(self.half_extents).all() && (center - max).cmple(self.half_extents).all()
    }

    /// For a body whose positions are offsets from `origin`.
    pub fn record(&self, origin: Vec3) -> ZoneRecord {
        let spec = &self.spec;
        ZoneRecord {
            rotation: self.world_from_local.rotation.to_array(),
            center: self.world_from_local.translation - origin,
            kind: match spec.kind {
                WindKind::Directional => 1,
                WindKind::Radial => 2,
                WindKind::Vortex => 3,
                WindKind::Shelter => 4,
            },
            inverse_half_size: self.half_size.recip(),
            shape: match spec.shape {
                ZoneShape::Box { .. } => 0,
                ZoneShape::Sphere { .. } => 1,
                ZoneShape::Cylinder { .. } => 2,
            },
            direction: spec.direction,
            strength: spec.strength,
            lift: spec.lift,
            inflow: spec.inflow,
            porosity: spec.porosity,
            sharpness: spec.falloff.recip(),
            eye: self.eye(),
            padding: [0; 3],
        }
    }

    fn eye(&self) -> f32 {
        EYE_FRACTION * self.half_size.x.min(self.half_size.z)
    }

    /// From 0 outside it to 1 well within.
    fn weight(&self, local: Vec3) -> f32 {
        let place = (local / self.half_size).abs();
        let out = match self.spec.shape {
            ZoneShape::Box { .. } => place,
            ZoneShape::Sphere { .. } => vec3(place.length(), 0.0, 0.0),
            ZoneShape::Cylinder { .. } => vec3(place.with_y(0.0).length(), place.y, 0.0),
        };
        let depth = ((1.0 - out) / self.spec.falloff).clamp(Vec3::ZERO, Vec3::ONE);
        (depth * depth * (3.0 - 2.0 * depth)).element_product()
    }

    /// The flow in local space, before the falloff.
    fn flow(&self, local: Vec3) -> Vec3 {
        let spec = &self.spec;
        let away = |offset: Vec3| offset / offset.length().max(self.eye());
        match spec.kind {
            WindKind::Directional => spec.direction * spec.strength,
            WindKind::Radial => away(local) * spec.strength,
            WindKind::Vortex => {
                let outward = away(local.with_y(0.0));
                Vec3::Y.cross(outward) * spec.strength - outward * spec.inflow + Vec3::Y * spec.lift
            }
            WindKind::Shelter => Vec3::ZERO,
        }
    }
}

/// All of a scene's zones.
pub struct Zones {
    list: Vec<Zone>,
    /// Built only if the list is long.
    tree: Option<BroadPhase>,
}

impl Zones {
    pub fn new(list: Vec<Zone>) -> Self {
        // Padded for rounding, so that only a zone's own test decides.
        let bounds = |Zone { world_from_local: Pose { translation, .. }, half_extents, .. }: &Zone| {
            Aabb::from_half_extents(*translation, *half_extents + (*half_extents + translation.abs()) * 1e-5)
        };
        let tree = (list.len() > LEAF_SIZE).then(|| BroadPhase::new(list.iter().map(bounds).enumerate().collect()));
        Self { list, tree }
    }

    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    /// The zones whose bounds overlap a box, in list order.
    pub fn overlapping(&self, bounds: [Vec3; 2]) -> impl Iterator<Item = &Zone> {
        self.candidates(bounds).filter(move |zone| zone.overlaps(bounds))
    }

    /// `velocity` is the wind that there would be with no zones.
    pub fn apply(&self, point: DVec3, mut velocity: DVec3) -> DVec3 {
        let mut transmission = 1.0;
        for zone in self.candidates([point.as_vec3(); 2]) {
            let Pose { translation, rotation, .. } = zone.world_from_local;
            let offset = (point - translation.as_dvec3()).as_vec3();
            if !offset.abs().cmple(zone.half_extents).all() {
                continue;
            }
            let local = rotation.inverse() * offset;
            let weight = zone.weight(local);
            if zone.spec.kind == WindKind::Shelter {
                transmission *= 1.0 - weight * (1.0 - zone.spec.porosity);
            } else {
                velocity += (rotation * zone.flow(local) * weight).as_dvec3();
            }
        }
        velocity * f64::from(transmission)
    }

    /// A superset of the zones whose bounds overlap a box, in list order.
    fn candidates(&self, [min, max]: [Vec3; 2]) -> impl Iterator<Item = &Zone> {
        let (mut found, mut all) = (Vec::new(), &self.list[..]);
        if let Some(tree) = &self.tree {
            (found, all) = (tree.overlapping(Aabb::new(min, max)).collect(), &[]);
            found.sort_unstable();
        }
        all.iter().chain(found.into_iter().map(|index| &self.list[index]))
    }
}
