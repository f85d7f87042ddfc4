//! Which passes a tick needs, in order. A pass that no body needs is left out.

use super::passes::{JobKind, Stage};
use super::records::{BodyRecord, USES_LINES, USES_TRIANGLES, USES_YARNS};
use super::storage::Storage;
use super::{Batch, STRAIN_LIMIT_STEP};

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
    let by_columns = if storage.jobs.count(JobKind::Columns) > 0 { by_lines } else { 0 };
    let (rows, columns) =
        if storage.jobs.lines.is_wide { (Stage::WideRows, Stage::WideColumns) } else { (Stage::Rows, Stage::Columns) };
    let soft_body = max_substeps(|body| body.ranges.cell_count > 0);
    let colliding = max_substeps(|body| body.collision.pair_count > 0);
    let on_meshes = max_substeps(|body| body.collision.mesh_count > 0);
    let coupled = batch.proxies.iter().map(|proxy| proxy.substeps + 1).max().unwrap_or(0);
    let query_interval = batch.bodies.iter().map(|body| body.collision.query_interval).max().unwrap_or(0).max(1);
    let substeps = cloth.max(soft_body);
    let integrate = if batch.has_sharp_colliders || coupled > 0 { Stage::Integrate } else { Stage::IntegrateSimple };

    let mut plan = vec![(Stage::BeginTick, 0)];
    for substep in (0..=substeps).filter(|_| substeps > 0) {
        let querying = if substep % query_interval == 0 { colliding } else { 0 };
        let stages = [
            (integrate, substeps + 1),
            (rows, by_lines),
            (columns, by_columns),
            (Stage::TriangleForces, by_triangles),
            (Stage::ApplyTriangleForces, by_yarns),
            (yarns, by_yarns),
            (Stage::FinishTriangles, by_triangles),
            (Stage::FemForces, soft_body),
            (Stage::ApplyFemForces, soft_body),
            (Stage::IntegrateProxies, coupled),
            (Stage::RefitLeaves, querying),
            (Stage::RefitBranches, querying),
            (Stage::QueryBvh, querying),
            (Stage::SolveContacts, colliding),
            (Stage::CollideMeshes, on_meshes),
        ];
        plan.extend(stages.into_iter().filter(|(_, count)| substep < *count).map(|(stage, _)| (stage, substep)));
    }
    if cloth > 0 {
        let stages = [
            (Stage::LimitStrain, cloth),
            (Stage::ApplyFemForces, soft_body),
            (Stage::SolveContacts, colliding),
            (Stage::CollideMeshes, on_meshes),
            (integrate, cloth),
        ];
        plan.extend(stages.into_iter().filter(|(_, count)| *count > 0).map(|(stage, _)| (stage, STRAIN_LIMIT_STEP)));
    }
    plan.push((Stage::Measure, 0));
    plan
}
