//! Walks a glTF node hierarchy to compute world transforms and collect mesh instances.

use super::schema::{Document, Integer, Node, item};
use crate::mesh::import::damaged;
use glam::{DMat4, DQuat, DVec3, DVec4, Vec3};
use halyard_core::Diagnostic;
use std::collections::BTreeMap;

/// One use of a mesh.
pub struct Instance<'a> {
    /// Zero in a file with no nodes.
    pub node: usize,
    pub mesh: Integer,
    pub scene_from_mesh: DMat4,
    pub skin: Option<Integer>,
    /// Morph weights that replace the mesh's own.
    pub weights: Option<&'a [f64]>,
}

pub struct Hierarchy<'a> {
    pub instances: Vec<Instance<'a>>,
    /// For every node, since a skin's joints may lie outside the selected subtree.
    pub scene_from_node: Vec<DMat4>,
}

impl<'a> Hierarchy<'a> {
    /// Selects the default scene, or the nodes named `wanted` and their descendants.
    pub fn of(document: &'a Document, wanted: Option<&str>) -> Result<Self, Diagnostic> {
        let Document { nodes, scenes, meshes, .. } = document;
        if nodes.is_empty() {
            let instance = |mesh| Instance {
                node: 0,
                mesh: Integer(mesh),
                scene_from_mesh: DMat4::IDENTITY,
                skin: None,
                weights: None,
            };
            return Ok(Self {
                instances: (0..meshes.len() as u64).map(instance).collect(),
                scene_from_node: Vec::new(),
            });
        }
        let mut has_parent = vec![false; nodes.len()];
        for &child in nodes.iter().flat_map(|node| node.children.iter().flatten()) {
            item(nodes, child, "node")?;
            if std::mem::replace(&mut has_parent[child.index()], true) {
                return Err(damaged(format!("node {child} has two parents, or is in a cycle")));
            }
        }
        let mut starts: Vec<_> = nodes.iter().map(|node| wanted.is_none() || node.name.as_deref() == wanted).collect();
        if !starts.contains(&true) {
            starts = unique_names(document).iter().map(|name| Some(name.as_str()) == wanted).collect();
        }
        if wanted.is_none() && !scenes.is_empty() {
            starts.fill(false);
            for &root in &item(scenes, document.scene.unwrap_or_default(), "scene")?.nodes {
                item(nodes, root, "node")?;
                starts[root.index()] = true;
            }
        }
        let roots = (0..nodes.len()).rev().filter(|&index| !has_parent[index]);
        let mut pending: Vec<_> = roots.map(|index| (index, DMat4::IDENTITY, false)).collect();
        let mut hierarchy = Self { instances: Vec::new(), scene_from_node: vec![DMat4::IDENTITY; nodes.len()] };
        let mut reached = 0;
        while let Some((index, scene_from_parent, under_start)) = pending.pop() {
            reached += 1;
            let node = &nodes[index];
            let (scene_from_node, taken) = (scene_from_parent * parent_from_node(node), under_start || starts[index]);
            hierarchy.scene_from_node[index] = scene_from_node;
            if let Some(mesh) = node.mesh.filter(|_| taken) {
                // glTF ignores the transform of a skinned mesh's own node. Only its joints move it.
                let scene_from_mesh = if node.skin.is_some() { DMat4::IDENTITY } else { scene_from_node };
                let weights = node.weights.as_deref();
                hierarchy.instances.push(Instance { node: index, mesh, scene_from_mesh, skin: node.skin, weights });
            }
            pending.extend(node.children.iter().flatten().rev().map(|child| (child.index(), scene_from_node, taken)));
        }
        if reached < nodes.len() {
            return Err(damaged("the nodes form a cycle, in which one is its own ancestor"));
        }
        Ok(hierarchy)
    }
}

fn parent_from_node(node: &Node) -> DMat4 {
    if let Some(matrix) = node.matrix {
        return DMat4::from_cols_array(&matrix.map(f64::from));
    }
    let (scale, rotation, translation) = scale_rotation_translation(node);
    DMat4::from_scale_rotation_translation(scale, rotation, translation)
}

pub fn scale_rotation_translation(node: &Node) -> (DVec3, DQuat, DVec3) {
    let rotation = DVec4::from(node.rotation.unwrap_or_default().map(f64::from)).normalize_or(DVec4::W);
    let [scale, translation] =
        [node.scale.unwrap_or([1.0; 3]), node.translation.unwrap_or_default()].map(|part| Vec3::from(part).as_dvec3());
    (scale, DQuat::from_vec4(rotation), translation)
}

/// The names that a character gives its nodes.
pub fn unique_names(document: &Document) -> Vec<String> {
    let mut names = UniqueNames::default();
    let name = |(index, node): (usize, &Node)| {
        names.take(&node.name.clone().filter(|name| !name.trim().is_empty()).unwrap_or_else(|| format!("node {index}")))
    };
    document.nodes.iter().enumerate().map(name).collect()
}

/// By each name that is taken, the last number that was tried after it.
#[derive(Default)]
pub struct UniqueNames(BTreeMap<String, u32>);

impl UniqueNames {
    /// `wanted`, or else that with the first number after it that makes it new.
    pub fn take(&mut self, wanted: &str) -> String {
        let mut name = wanted.to_owned();
        while self.0.contains_key(&name) {
            let number = self.0.entry(wanted.to_owned()).and_modify(|number| *number += 1).or_default();
            name = format!("{wanted} {number}");
        }
        self.0.insert(name.clone(), 1);
        name
    }
}
