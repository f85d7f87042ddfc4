//! Lints for loaded meshes: importer warnings, a missing scale, a mesh in the wrong field, holes, empty pin boxes,
//! and a render mesh that is far from its cloth.

use super::{EMPTY_PIN_BOX, rounded};
use crate::error::mesh_error;
use crate::validator::Validator;
use crate::{ClothSpec, Entity, MeshSource, PinBox, Shape, SoftBodySpec};
use glam::Vec3;
use halyard_core::diagnostic::shortened;
use halyard_geometry::mesh::{Mesh, TetMesh, TriangleBvh, points_holding};
use std::collections::BTreeSet;

/// `reported` holds the importer warnings already given, since many entities may share a file.
pub fn check(check: &mut Validator, entity: &Entity, reported: &mut BTreeSet<String>) {
    for (fields, source) in entity.meshes() {
        let lints = source.warnings().iter().map(|warning| mesh_error(source, "is used, with a warning", warning));
        for lint in lints.filter(|lint| reported.insert(lint.cause.clone())) {
            check.within(fields[0], |check| match fields.get(1) {
                Some(field) => check.report_field(field, lint.cause, lint.remedy),
                None => check.report(lint.cause, lint.remedy),
            });
        }
        if matches!(fields[0], "cloth" | "soft_body") {
            check.within(fields[0], |check| check.within(fields[1], |check| forgotten_scale(check, source)));
        }
    }
    if let Some(character) = &entity.character {
        let cause =
            |cause: &str| format!("the character \"{}\" is used, with a warning: {cause}", shortened(&character.path));
        for warning in character.model().warnings.iter().filter(|warning| reported.insert(cause(&warning.cause))) {
            check.report_field("character", cause(&warning.cause), warning.remedy.clone());
        }
    }
    if entity.mesh.is_some() && entity.deforms() {
        let (kind, remedy) = match entity.cloth {
            Some(_) => ("cloth", "to make cloth of it, move it inside: `cloth: (mesh: (path: \"...\"))`"),
            None => ("soft body", "to make it soft, move it inside: `soft_body: (shape: Mesh(path: \"...\"))`"),
        };
        check.report_field(
            "mesh",
            format!("this `mesh` is rigid scenery beside the {kind}, and not its shape"),
            remedy,
        );
    }
    if let Some(cloth @ ClothSpec { mesh: Some(source), .. }) = &entity.cloth {
        check.within("cloth", |check| {
            unused_grid(check, cloth);
            let mesh = source.mesh();
            pin_boxes(check, &cloth.pins, &mesh.positions, &mesh.faces().collect::<Vec<_>>());
        });
    }
    if let Some(cloth) = entity.cloth.as_ref().filter(|cloth| !cloth.pins.is_empty())
        && let Some(mesh) = cloth.panel().map(|panel| panel.mesh())
    {
        check.within("cloth", |check| pin_boxes(check, &cloth.pins, &mesh.positions, &Vec::from_iter(mesh.faces())));
    }
    if let Some(cloth @ ClothSpec { render_mesh: Some(source), .. }) = &entity.cloth {
        check.within("cloth", |check| distant_render_mesh(check, cloth, source));
    }
    if let Some(body) = entity.soft_body.as_ref().filter(|body| !body.pins.is_empty() && entity.particles() > 0)
        && let Some(mesh) = Mesh::of_shape(&body.shape, body.cell_size() / SoftBodySpec::SURFACE_EDGES_PER_CELL)
    {
        let tet_mesh = TetMesh::fill(&mesh, body.cell_size());
        check.within("soft_body", |check| pin_boxes(check, &body.pins, &tet_mesh.positions, &tet_mesh.tets));
    }
    if let Some(SoftBodySpec { shape: Shape::Mesh(source), .. }) = &entity.soft_body {
        check.within("soft_body", |check| check.within("shape", |check| holes(check, source)));
    }
}

fn distant_render_mesh(check: &mut Validator, cloth: &ClothSpec, source: &MeshSource) {
    /// Of the diagonal of the cloth's bounds.
    const MAX_LIKELY_GAP: f32 = 0.1;
    const MAX_SAMPLES: usize = 2000;
    let ([min, max], positions) = (cloth.bounds(), &source.mesh().positions);
    let of_mesh = |mesh: &Mesh| TriangleBvh::new(mesh.positions.clone(), mesh.faces().collect());
    let bvh = match &cloth.mesh {
        Some(own) => of_mesh(own.mesh()),
        None => cloth.panel().and_then(|panel| of_mesh(&panel.mesh())),
    };
    let gap = |&at: &Vec3| bvh.as_ref().map_or(at - at.clamp(min, max), |bvh| bvh.closest(at).offset).length();
    let gap = positions.iter().step_by(1 + positions.len() / MAX_SAMPLES).map(gap).fold(0.0, f32::max);
    if gap > MAX_LIKELY_GAP * min.distance(max) {
        let path = shortened(&source.path);
        let cause =
            format!("\"{path}\" lies up to {gap:.3} m from the cloth that it rides on, so it will swing widely");
        let span = |[min, max]: [Vec3; 2]| {
            [min, max].map(rounded).map(|Vec3 { x, y, z }| format!("({x}, {y}, {z})")).join(" to ")
        };
        let remedy = format!(
            "check its `node`, `scale` and `up`. In the entity's own space it spans {}, and the cloth {}",
            span(source.bounds()),
            span([min, max])
        );
        check.report_field("render_mesh", cause, remedy);
    }
}

fn holes(check: &mut Validator, source: &MeshSource) {
    if source.open_edges() > 0 {
        let (path, edges) = (shortened(&source.path), source.open_edges());
        let cause =
            format!("\"{path}\" is open, with {edges} edges beside holes, so it is filled as if they were closed");
        check.report_field("path", cause, "if it does not move as it should, close it in your modelling program");
    }
}

/// Metres. Files in centimetres or millimetres are far commoner than a character or anything soft of this size.
pub const MAX_LIKELY_SIZE: f32 = 30.0;
pub const SCALE_REMEDY: &str = "add `scale: 0.01` beside its `path` for centimetres, or `scale: 0.001` for millimetres";

fn forgotten_scale(check: &mut Validator, source: &MeshSource) {
    let [min, max] = source.bounds();
    if source.scale == 1.0 && (max - min).max_element() > MAX_LIKELY_SIZE {
        let cause = format!("the mesh measures {}, so its file may not be in metres", source.size_text());
        check.report(cause, SCALE_REMEDY);
    }
}

fn unused_grid(check: &mut Validator, cloth: &ClothSpec) {
    let grid = ClothSpec::default();
    let fields = [
        ("columns", cloth.columns != grid.columns),
        ("rows", cloth.rows != grid.rows),
        ("width", cloth.width != grid.width),
        ("height", cloth.height != grid.height),
        ("outline", cloth.outline != grid.outline),
    ];
    if let Some((field, _)) = fields.into_iter().find(|(_, is_given)| *is_given) {
        let cause = format!("`{field}` has no effect, since the `mesh` takes the place of the grid");
        check.report_field(field, cause, "remove it, and use the mesh's `scale` and `subdivide`");
    }
}

fn pin_boxes<const N: usize>(check: &mut Validator, boxes: &[PinBox], particles: &[Vec3], elements: &[[u32; N]]) {
    check.each("pins", boxes, |check, pins| {
        let distance = |point: &Vec3| point.distance_squared(point.clamp(pins.min, pins.max));
        let Some(&nearest) = particles.iter().min_by(|a, b| distance(a).total_cmp(&distance(b))) else { return };
        if !points_holding(pins.bounds(), particles, elements).contains(&true) {
            let [min, max] = [Vec3::min, Vec3::max].map(|pick| particles.iter().copied().fold(nearest, pick));
            let [min, max, nearest] =
                [min, max, nearest].map(rounded).map(|Vec3 { x, y, z }| format!("({x}, {y}, {z})"));
            let remedy = format!(
                "move or widen it. It is in the entity's own space, where the particles span {min} to {max}, and \
                 the nearest is at {nearest}"
            );
            check.report(EMPTY_PIN_BOX, remedy);
        }
    });
}
