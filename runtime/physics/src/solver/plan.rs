//! Which passes a tick needs, in order. A pass that no body needs is left out.

use super::passes::{Stage, Work};
use super::records::BodyRecord;
use super::storage::Storage;
use super::{Batch, LIMIT_ROUND};

/// The dispatches of a tick, each with its round.
pub fn plan(batch: &Batch, storage: &Storage) -> Vec<(Stage, u32)> {
    let most = |is_served: fn(&BodyRecord) -> bool| {
        batch.bodies.iter().filter(|body| is_served(body)).map(|body| body.substeps).max().unwrap_or(0)
    };
    let woven = most(|body| body.placement.cell_count == 0);
    let by_yarns = most(|body| body.tension_rounds > 0);
    let by_patches = most(|body| body.placement.cell_count == 0 && body.tension_rounds == 0);
    let by_columns = if storage.job_count(Work::Columns) > 0 { by_yarns } else { 0 };
    let (rows, columns) =
        if storage.yarns.is_wide { (Stage::WideRows, Stage::WideColumns) } else { (Stage::Rows, Stage::Columns) };
    let solid = most(|body| body.placement.cell_count > 0);
    let meeting = most(|body| body.partner_count > 0);
    let on_meshes = most(|body| body.mesh_count > 0);
    let carried = batch.proxies.iter().map(|proxy| proxy.substeps + 1).max().unwrap_or(0);
    let search_every = batch.bodies.iter().map(|body| body.search_every).max().unwrap_or(0).max(1);
    let substeps = woven.max(solid);
    let advance = if batch.has_sharp_colliders || carried > 0 { Stage::Advance } else { Stage::AdvancePlainly };

    let mut plan = vec![(Stage::Begin, 0)];
    for round in (0..=substeps).filter(|_| substeps > 0) {
        let searching = if round % search_every == 0 { meeting } else { 0 };
        let stages = [
            (advance, substeps + 1),
            (rows, by_yarns),
            (columns, by_columns),
            (Stage::Solve, by_patches),
            (Stage::Stress, solid),
            (Stage::Spring, solid),
            (Stage::Carry, carried),
            (Stage::FitLeaves, searching),
            (Stage::FitBranches, searching),
            (Stage::Search, searching),
            (Stage::Touch, meeting),
            (Stage::Meshes, on_meshes),
        ];
        plan.extend(stages.into_iter().filter(|(_, rounds)| round < *rounds).map(|(stage, _)| (stage, round)));
    }
    if woven > 0 {
        let stages = [
            (Stage::Limit, woven),
            (Stage::Spring, solid),
            (Stage::Touch, meeting),
            (Stage::Meshes, on_meshes),
            (advance, woven),
        ];
        plan.extend(stages.into_iter().filter(|(_, rounds)| *rounds > 0).map(|(stage, _)| (stage, LIMIT_ROUND)));
    }
    plan.push((Stage::Measure, 0));
    plan
}
