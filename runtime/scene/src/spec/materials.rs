//! Which material each entity, and each part of its mesh, is drawn with.

use crate::{Color, Entity, Material, MeshSource, Settings};
use halyard_geometry::mesh::{DrawnPart, Mesh, MeshPart};
use std::sync::LazyLock;

impl Entity {
    /// The material for an entity of this kind that has none.
    pub fn default_material(&self) -> &'static Material {
        static KINDS: LazyLock<[Material; 5]> = LazyLock::new(|| {
            let of = |color, roughness, metallic| Material {
                base_color: Some(Color(color)),
                roughness: Some(roughness),
                metallic,
                ..Material::default()
            };
            [
                of([0xd9, 0xcf, 0xb8], 0.9, None),
                of([0xd8, 0x3a, 0x4c], 0.22, None),
                of([0xb9, 0x8d, 0x52], 0.9, None),
                of([0x9a, 0xa1, 0xab], 0.4, Some(1.0)),
                Material::default(),
            ]
        });
        let [fabric, jelly, hemp, steel, plain] = &*KINDS;
        match self {
            Entity { cloth: Some(_), .. } => fabric,
            Entity { soft_body: Some(_), .. } => jelly,
            Entity { rope: Some(_), .. } => hemp,
            Entity { spring: Some(_), .. } => steel,
            _ => plain,
        }
    }

    /// The mesh that is drawn of its cloth or soft body.
    pub fn deforming_mesh(&self) -> Option<&MeshSource> {
        let [.., cloth, render_mesh, soft_body] = self.mesh_slots();
        render_mesh.or(cloth).or(soft_body)
    }

    /// Whether both of its sides can be seen, so that both are drawn unless its material says otherwise.
    pub fn is_open(&self) -> bool {
        self.cloth.is_some()
            || self.character.is_some()
            || self.rigid_mesh().is_some_and(|source| source.open_edges() > 0)
    }
}

impl Settings {
    /// An entity's effective material: the one that it names, the one with its own name, that of the largest part of
    /// its mesh, or else the default for its kind.
    pub fn material_of(&self, entity: &Entity) -> Material {
        let mut material = self.authored_material(entity).clone();
        material.double_sided = Some(self.shows_both_sides(entity, &material));
        material
    }

    /// glTF materials are one-sided by default, so only a scene material can hide the back of a cloth.
    pub fn shows_both_sides(&self, entity: &Entity, material: &Material) -> bool {
        entity.cloth.is_some() && !self.materials.contains_key(entity.material_name())
            || material.double_sided.unwrap_or_else(|| entity.is_open())
    }

    /// Like [`Self::material_of`], but borrowed, and with `double_sided` as written.
    pub fn authored_material<'a>(&'a self, entity: &'a Entity) -> &'a Material {
        let of_file = || {
            let source = if entity.deforms() { entity.deforming_mesh() } else { entity.rigid_mesh() };
            let of_character = || Some(&entity.character.as_ref()?.meshes().next()?.1.mesh);
            source.map(MeshSource::mesh).or_else(of_character)?.main_material()
        };
        self.materials.get(entity.material_name()).or_else(of_file).unwrap_or_else(|| entity.default_material())
    }

    /// The parts of an entity's mesh with their materials. A scene material covers the whole mesh.
    pub fn drawn_parts<'a>(&'a self, entity: &'a Entity, mesh: &'a Mesh) -> impl Iterator<Item = DrawnPart<'a>> {
        let (listed, plain) = (self.materials.get(entity.material_name()), entity.default_material());
        let parts = if listed.is_some() { &[] } else { &mesh.parts[..] };
        let whole = parts.is_empty().then(|| {
            let material = listed.unwrap_or(plain);
            DrawnPart { triangles: 0..mesh.triangles.len() as u32, material, samplers: mesh.samplers_for(material) }
        });
        let drawn = move |MeshPart { triangles, material, samplers }: &'a MeshPart| DrawnPart {
            triangles: triangles.clone(),
            material: material.as_ref().unwrap_or(plain),
            samplers: *samplers,
        };
        parts.iter().map(drawn).chain(whole)
    }
}
