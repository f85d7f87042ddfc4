//! Doubts about loaded meshes: what the importer mended, a forgotten scale, one in the wrong field, and pin boxes that miss a mesh cloth or a soft body.

use super::{EMPTY_PIN_BOX, rounded};
use crate::checker::Checker;
use crate::loading::about;
use crate::{ClothSpec, Entity, MeshSource, PinBox, SoftBodySpec};
use glam::Vec3;
use halyard_geometry::mesh::{Lattice, Mesh};
use std::collections::BTreeSet;

/// `told` holds the importer's warnings so far, since many entities may share a file.
pub fn check(check: &mut Checker, entity: &Entity, told: &mut BTreeSet<String>) {
    for (place, source) in entity.meshes() {
        let doubts = source.warnings().iter().map(|warning| about(source, "is used, with a warning", warning));
        for doubt in doubts.filter(|doubt| told.insert(doubt.cause.clone())) {
            check.within(place[0], |check| match place.get(1) {
                Some(field) => check.refuse_field(field, doubt.cause, doubt.remedy),
                None => check.refuse(doubt.cause, doubt.remedy),
            });
        }
        if matches!(place[0], "cloth" | "soft_body") {
            check.within(place[0], |check| check.within(place[1], |check| forgotten_scale(check, source)));
        }
    }
    if entity.mesh.is_some() && entity.deforms() {
        let (kind, remedy) = match entity.cloth {
            Some(_) => ("cloth", "to make cloth of it, move it inside: `cloth: (mesh: (path: \"...\"))`"),
            None => ("soft body", "to make it soft, move it inside: `soft_body: (shape: Mesh(path: \"...\"))`"),
        };
        check.refuse_field(
            "mesh",
            format!("this `mesh` is rigid scenery beside the {kind}, and not its shape"),
            remedy,
        );
    }
    if let Some(cloth @ ClothSpec { mesh: Some(source), .. }) = &entity.cloth {
        check.within("cloth", |check| {
            unused_grid(check, cloth);
            pin_boxes(check, &cloth.pins, &source.mesh().positions);
        });
    }
    if let Some(body) = entity.soft_body.as_ref().filter(|body| !body.pins.is_empty() && entity.particles() > 0)
        && let Some(mesh) = Mesh::of_shape(&body.shape, body.cell_size() / SoftBodySpec::SKIN_FINENESS)
    {
        let particles = Lattice::fill(&mesh, body.cell_size()).positions;
        check.within("soft_body", |check| pin_boxes(check, &body.pins, &particles));
    }
}

fn forgotten_scale(check: &mut Checker, source: &MeshSource) {
    /// Metres. Files in centimetres or millimetres are far commoner than anything soft of this size.
    const LARGEST_LIKELY: f32 = 30.0;
    let [least, most] = source.bounds();
    if source.scale == 1.0 && (most - least).max_element() > LARGEST_LIKELY {
        let cause = format!("the mesh measures {}, so its file may not be in metres", source.size_text());
        check.refuse(cause, "add `scale: 0.01` beside its `path` for centimetres, or `scale: 0.001` for millimetres");
    }
}

fn unused_grid(check: &mut Checker, cloth: &ClothSpec) {
    let grid = ClothSpec::default();
    let fields = [
        ("columns", cloth.columns != grid.columns),
        ("rows", cloth.rows != grid.rows),
        ("width", cloth.width != grid.width),
        ("height", cloth.height != grid.height),
    ];
    if let Some((field, _)) = fields.into_iter().find(|(_, is_given)| *is_given) {
        let cause = format!("`{field}` has no effect, since the `mesh` takes the place of the grid");
        check.refuse_field(field, cause, "remove it, and use the mesh's `scale` and `subdivide`");
    }
}

fn pin_boxes(check: &mut Checker, boxes: &[PinBox], particles: &[Vec3]) {
    check.each("pins", boxes, |check, pins| {
        let distance = |point: &Vec3| point.distance_squared(point.clamp(pins.min, pins.max));
        let Some(&nearest) = particles.iter().min_by(|a, b| distance(a).total_cmp(&distance(b))) else { return };
        if !particles.iter().any(|&particle| pins.holds(particle)) {
            let [least, most] = [Vec3::min, Vec3::max].map(|pick| particles.iter().copied().fold(nearest, pick));
            let [least, most, nearest] =
                [least, most, nearest].map(rounded).map(|Vec3 { x, y, z }| format!("({x}, {y}, {z})"));
            let remedy = format!(
                "move or widen it. It is in the entity's own space, where the particles span {least} to {most}, and \
                 the nearest is at {nearest}"
            );
            check.refuse(EMPTY_PIN_BOX, remedy);
        }
    });
}
