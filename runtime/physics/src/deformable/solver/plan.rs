//! Which passes a tick needs, in order. A pass that no body needs is left out.

use super::passes::Stage;
use super::records::{
    BodyRecord, CANDIDATES, CONTACTS, IS_GARMENT, IS_LIMITED_BY_SKIN, IS_PAIRED, LEAF_PAIRS, NEEDS_FACE_CONTACTS,
    USES_LINES, USES_TRIANGLES, USES_YARNS, WAS_CROSSED,
};
use super::storage::Storage;
use super::{Batch, STRAIN_LIMIT_REPEATS, STRAIN_LIMIT_STEP};

/// The dispatches of a tick, each with its substep.
pub fn plan(batch: &Batch, storage: &Storage) -> Vec<(Stage, u32)> {
    let max_substeps = |is_included: fn(&BodyRecord) -> bool| {
        batch.bodies.iter().filter(|body| is_included(body)).map(|body| body.substeps).max().unwrap_or(0)
    };
    let cloth = max_substeps(|body| body.ranges.cell_count == 0);
    let by_lines = max_substeps(|body| body.has_flag(USES_LINES));
    let by_triangles = max_substeps(|body| body.has_flag(USES_TRIANGLES));
    let by_yarns = max_substeps(|body| body.has_flag(USES_YARNS));
    let yarns = if storage.jobs.yarns.is_wide { Stage::WideYarns } else { Stage::Yarns };
    let (rows, columns) =
        if storage.jobs.lines.is_wide { (Stage::WideRows, Stage::WideColumns) } else { (Stage::Rows, Stage::Columns) };
    let limited = max_substeps(|body| body.has_flag(IS_LIMITED_BY_SKIN));
    let soft_body = max_substeps(|body| body.ranges.cell_count > 0);
    let colliding = max_substeps(|body| body.has_flag(IS_PAIRED));
    let crossed = max_substeps(|body| body.has_flag(WAS_CROSSED));
    let by_faces = max_substeps(|body| body.has_flag(NEEDS_FACE_CONTACTS));
    let on_meshes = max_substeps(|body| body.collision.mesh_count > 0);
    let coupled = batch.proxies.iter().map(|proxy| proxy.substeps + 1).max().unwrap_or(0);
    let tied = batch.ties.groups.iter().map(|&body| batch.bodies[body].substeps).max().unwrap_or(0);
    let substeps = cloth.max(soft_body);
    let integrate = if batch.has_sharp_colliders || coupled > 0 { Stage::Integrate } else { Stage::IntegrateSimple };

    let [leaf_pairs, candidates, contacts] =
        [LEAF_PAIRS, CANDIDATES, CONTACTS].map(|list| if storage.lists.is_read(list) { colliding } else { 0 });
    let (faces, predict) = match on_meshes {
        0 => (Stage::CollideFaces, Stage::PredictMotion),
        _ => (Stage::CollideFacesNearMeshes, Stage::PredictMotionNearMeshes),
    };
    let collision = |crossed: u32| {
        [
            (Stage::RefitLeaves, colliding),
            (Stage::RefitBranches, colliding),
            (Stage::QueryBvh, colliding),
            (Stage::Untangle, crossed),
            (Stage::FindCandidates, leaf_pairs),
            (Stage::FindContacts, candidates),
            (Stage::SolveContacts, contacts),
            (faces, by_faces),
            (predict, candidates.max(crossed).max(on_meshes)),
            (Stage::TruncateMotion, contacts),
        ]
    };

    let has_garments = batch.bodies.iter().any(|body| body.has_flag(IS_GARMENT));
    let mut plan = Vec::from_iter(has_garments.then_some((Stage::SkinGarments, 0)));
    plan.push((Stage::BeginTick, 0));
    for substep in (0..=substeps).filter(|_| substeps > 0) {
        let stages = [
            (integrate, substeps + 1),
            (rows, by_lines),
            (columns, by_lines),
            (Stage::TriangleForces, by_triangles),
            (Stage::ApplyTriangleForces, by_yarns),
            (yarns, by_yarns),
            (Stage::FinishTriangles, by_triangles),
            (Stage::FemForces, soft_body),
            (Stage::ApplyFemForces, soft_body),
            (Stage::LimitToSkin, limited),
            (Stage::SolveTies, tied),
            (Stage::IntegrateProxies, coupled),
        ];
        let stages = stages.into_iter().chain(collision(crossed));
        plan.extend(stages.filter(|(_, count)| substep < *count).map(|(stage, _)| (stage, substep)));
    }
    if cloth.max(colliding) > 0 {
        let before = [(Stage::LimitStrain, cloth), (Stage::ApplyFemForces, soft_body), (Stage::SolveTies, tied)];
        let step = before.into_iter().chain(collision(0)).chain([(integrate, 1)]).filter(|(_, count)| *count > 0);
        let repeats = (STRAIN_LIMIT_STEP + 1..).zip(STRAIN_LIMIT_REPEATS).flat_map(|(index, (flag, count))| {
            let is_needed = batch.bodies.iter().any(|body| body.substeps > 0 && body.has_flag(flag));
            std::iter::repeat_n(index, if is_needed { count } else { 0 })
        });
        for index in repeats.chain([STRAIN_LIMIT_STEP]) {
            plan.extend(step.clone().map(|(stage, _)| (stage, index)));
        }
        let after = [(Stage::ClampToSkin, limited), (Stage::CountCrossings, leaf_pairs)];
        plan.extend(after.into_iter().filter(|(_, count)| *count > 0).map(|(stage, _)| (stage, STRAIN_LIMIT_STEP)));
    }
    plan.extend((!batch.ties.records.is_empty()).then_some((Stage::MeasureTies, 0)));
    plan.extend((!batch.probes.is_empty()).then_some((Stage::LocateProbes, 0)));
    plan.extend(batch.bodies.iter().any(|body| body.gas.outward != 0.0).then_some((Stage::MeasureVolume, 0)));
    plan.push((Stage::Measure, 0));
    plan
}
