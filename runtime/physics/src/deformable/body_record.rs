//! Fills in the parts of a body's record that cloths and soft bodies have in common.

use super::batch::Environment;
use super::body::{Deformable, Kind};
use super::collision::shapes::{BVH_NODE, PLANE, ShapeRanges};
use super::islands::Island;
use super::solver::records::{
    ANCHORS_STILL, BlastRecord, BodyRecord, CollisionRecord, IS_PAIRED, KinematicShape, NEEDS_FACE_CONTACTS, NO_INDEX,
    PINNED_TO_PROXY, TeleportRecord, WAS_CROSSED, ZoneRecord,
};
use crate::TICK_SECONDS;
use crate::air::wind::Air;
use glam::Vec3;

/// A ground height that nothing reaches.
const NO_GROUND: f32 = -1e12;
/// In m/s, that of sound. A sheet that light rides on the air that pushes it, and takes no more of the impulse.
const MAX_BLAST_SPEED: f32 = 340.0;
/// A particle that rests on another body sticks while it is slower than gravity would make it in this many substeps.
const STICKING_SUBSTEPS: f32 = 4.0;

pub fn add_colliders(record: &mut BodyRecord, body: &Deformable, ranges: ShapeRanges, shapes: &[KinematicShape]) {
    let ShapeRanges { first, colliders, meshes, end, .. } = ranges;
    let speed = |mesh: &KinematicShape| {
        let reach = mesh.position.distance(body.center()) + body.summary.min.distance(body.summary.max);
        mesh.velocity.length() + mesh.angular_velocity.length() * reach
    };
    record.collision = CollisionRecord {
        first_shape: first as u32,
        anchor_count: (colliders - first) as u32,
        shape_count: (meshes - first) as u32,
        mesh_count: (end - meshes) as u32,
        mesh_speed: shapes[meshes..end].iter().map(speed).fold(0.0, f32::max),
        ..record.collision
    };
    // The opposite of `is_round` in `sim/collision/shape_contacts.wgsl`.
    let (thickness, edge) = (record.collision.thickness, body.cloth().map_or(f32::MAX, |it| it.stencil.longest_edge));
    let has_corners = |shape: &KinematicShape| {
        ![PLANE, BVH_NODE].contains(&shape.kind) && edge * edge >= 2.0 * thickness * (shape.radius + thickness)
    };
    if body.is_coarse() && shapes[colliders..end].iter().any(has_corners) {
        record.flags |= NEEDS_FACE_CONTACTS;
    }
}

/// `pairs` are those in which it is the first body.
pub fn add_pairs(record: &mut BodyRecord, body: &Deformable, island: &Island, pairs: std::ops::Range<usize>) {
    let is_still = island.support.velocity.is_some() && !island.support.moves && island.frame_velocity == Vec3::ZERO;
    record.flags |= IS_PAIRED | (WAS_CROSSED * u32::from(body.summary.crossings > 0));
    record.collision = CollisionRecord {
        frame_velocity: island.frame_velocity,
        first_pair: pairs.start as u32,
        pair_count: pairs.len() as u32,
        sticking_speed: if is_still { STICKING_SUBSTEPS * record.gravity.length() * record.dt } else { 0.0 },
        ..record.collision
    };
}

pub fn anchor_flags(anchors: &[KinematicShape]) -> u32 {
    if anchors.iter().any(|anchor| anchor.proxy != NO_INDEX) {
        PINNED_TO_PROXY
    } else if anchors.iter().all(|anchor| anchor.velocity == Vec3::ZERO && anchor.rotation == anchor.end_rotation) {
        ANCHORS_STILL
    } else {
        0
    }
}

/// Appends the zones that may touch a body and a terminator, and returns where they start.
/// `zones` must begin with a terminator, which is the empty list.
pub fn add_zones(zones: &mut Vec<ZoneRecord>, body: &Deformable, air: &Air) -> u32 {
    let (first, bounds) = (zones.len(), [body.summary.min, body.summary.max].map(|corner| body.origin + corner));
    zones.extend(air.zones.overlapping(bounds).map(|zone| zone.record(body.origin)));
    if zones.len() == first {
        return 0;
    }
    zones.push(ZoneRecord::default());
    first as u32
}

pub fn blast_record(blast: &super::Blast, body: &Deformable) -> BlastRecord {
    let mass_per_square_metre = match &body.kind {
        Kind::Cloth(cloth) => cloth.material.density,
        Kind::SoftBody(soft_body) => soft_body.spec.density * libm::cbrtf(body.topology.area),
    };
    let speed = (blast.impulse_per_square_metre / mass_per_square_metre).clamp(-MAX_BLAST_SPEED, MAX_BLAST_SPEED);
    BlastRecord { center: blast.center - body.origin, radius: blast.radius, speed, padding: [0; 3] }
}

/// A body's record, but for its shapes, pairs and zones.
pub fn body_record(body: &Deformable, environment: &Environment, substeps: u32) -> BodyRecord {
    let (spec, air) = (body.spec(), environment.air);
    let dt = TICK_SECONDS / substeps as f32;
    let phase = air.field.phase_at(&air.wind, body.origin);
    let mut record = BodyRecord {
        gravity: environment.settings.gravity,
        weight_ratio: 1.0,
        origin: body.origin,
        flags: body.flags,
        broad_eddies: phase.broad_eddies,
        gust_phase: phase.gust,
        fine_eddies: phase.fine_eddies,
        wind_response: spec.wind_response(),
        dt,
        inv_dt: 1.0 / dt,
        substeps,
        start_time: environment.tick as f32 * TICK_SECONDS,
        velocity: body.velocity,
        density: body.density(),
        teleport: TeleportRecord {
            rotation: body.teleport.rotation.to_array(),
            translation: body.teleport.translation,
            padding: 0,
        },
        grab: environment.grab.and_then(|grab| body.grab_record(grab, dt)).unwrap_or_default(),
        collision: CollisionRecord {
            thickness: spec.clearance(),
            friction: body.friction(),
            ground_height: NO_GROUND,
            margin: body.path_margin(),
            ..CollisionRecord::default()
        },
        ..BodyRecord::default()
    };
    match &body.kind {
        Kind::Cloth(cloth) => cloth.fill_record(&body.topology, &mut record),
        Kind::SoftBody(soft_body) => soft_body.fill_record(&mut record, air.density),
    }
    record.unit_mass = record.density * body.topology.mean_area();
    record
}
