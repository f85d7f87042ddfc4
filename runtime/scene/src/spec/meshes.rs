//! The fields in which an entity can have a mesh.

use crate::{Entity, MeshSource, Shape};

/// The field paths at which an entity can have a mesh, in the order of `Entity::mesh_slots`.
pub const MESH_PATHS: [&[&str]; 5] =
    [&["mesh"], &["collider", "shape"], &["cloth", "mesh"], &["cloth", "render_mesh"], &["soft_body", "shape"]];

impl Entity {
    /// Each of its meshes, with its field path.
    pub fn meshes(&self) -> impl Iterator<Item = (&'static [&'static str], &MeshSource)> {
        MESH_PATHS.into_iter().zip(self.mesh_slots()).filter_map(|(fields, source)| Some((fields, source?)))
    }

    pub fn meshes_mut(&mut self) -> impl Iterator<Item = &mut MeshSource> {
        self.mesh_slots_mut().into_iter().flatten()
    }

    /// The mesh drawn at its pose: its `mesh`, or else that of its collider.
    pub fn rigid_mesh(&self) -> Option<&MeshSource> {
        let [visual, collider, ..] = self.mesh_slots();
        visual.or(collider)
    }

    /// The mesh that gives a component its shape.
    pub fn mesh_of(&self, component: &str) -> Option<&MeshSource> {
        let is_shape = |fields: &[&str]| fields[0] == component && !fields.contains(&"render_mesh");
        self.meshes().find(|(fields, _)| is_shape(fields)).map(|(_, source)| source)
    }

    pub(crate) fn mesh_slots(&self) -> [Option<&MeshSource>; 5] {
        fn of(shape: &Shape) -> Option<&MeshSource> {
            if let Shape::Mesh(source) = shape { Some(source) } else { None }
        }
        [
            self.mesh.as_ref(),
            self.collider.as_ref().and_then(|collider| of(&collider.shape)),
            self.cloth.as_ref().and_then(|cloth| cloth.mesh.as_ref()),
            self.cloth.as_ref().and_then(|cloth| cloth.render_mesh.as_ref()),
            self.soft_body.as_ref().and_then(|body| of(&body.shape)),
        ]
    }

    pub(crate) fn mesh_slots_mut(&mut self) -> [Option<&mut MeshSource>; 5] {
        fn of(shape: &mut Shape) -> Option<&mut MeshSource> {
            if let Shape::Mesh(source) = shape { Some(source) } else { None }
        }
        let [simulated, drawn] =
            self.cloth.as_mut().map_or([None, None], |cloth| [cloth.mesh.as_mut(), cloth.render_mesh.as_mut()]);
        [
            self.mesh.as_mut(),
            self.collider.as_mut().and_then(|collider| of(&mut collider.shape)),
            simulated,
            drawn,
            self.soft_body.as_mut().and_then(|body| of(&mut body.shape)),
        ]
    }
}
