//! Garments: cloth that a wearer carries, by the conventions of Chaos, NvCloth and Jolt.
//!
//! [`binding`] gives each particle a skinned position, and [`limits`] says how far it may stray from that. Those with no
//! room are ordinary pins, which the CPU skins; the GPU skins the rest. [`motion`] describes each tick to the solver, and
//! [`settling`] drapes a garment unseen when it is new or its wearer's pose is cut.

pub mod binding;
pub mod limits;
mod motion;
mod settling;

pub use motion::WearerMotion;

use super::solver::Rows;
use super::solver::records::SkinParticle;
use super::topology::Topology;
use super::topology_cache::TopologyCache;
use crate::hierarchy::Hierarchy;
use binding::{Binding, BindingSource};
use halyard_scene::meshes_under;
use halyard_scene::{CharacterSpec, ClothSpec, Pose, Shape};
use limits::{LimitSource, RestColliders};
use motion::Carried;
use std::ops::Range;
use std::sync::Arc;

#[derive(Clone)]
pub struct Garment {
    /// The node of its character, or of any other entity that carries it.
    pub wearer: usize,
    /// Empty unless it is a character.
    pub wearer_parts: Range<usize>,
    pub binding: Arc<Binding>,
    /// Its wearer's, as they now are. Its rows have those of `limits`.
    colliders: RestColliders,
    pub limits: LimitSource,
    /// By particle of the intact cloth, and by particle of the cloth as it is.
    pub intact_rows: Rows<SkinParticle>,
    pub rows: Rows<SkinParticle>,
    /// Its own entity's authored place when it was bound.
    authored: Pose,
    pub carried: Carried,
    /// It is to start again on the skin, and be pre-rolled.
    pub is_undraped: bool,
}

/// How a garment sits on its wearer.
pub struct Fit {
    wearer: usize,
    wearer_parts: Range<usize>,
    source: BindingSource,
    colliders: RestColliders,
    authored: Pose,
}

impl Fit {
    /// `None` if the node is no garment, or its wearer is absent. `old` is how it was worn until now.
    pub fn of(node: usize, hierarchy: &Hierarchy, old: Option<&Garment>, is_start: bool) -> Option<Self> {
        let own = &hierarchy.nodes[node];
        let wearer = own.spec.cloth.as_ref()?.skin.as_ref()?.to.as_ref().map_or(Some(node), |to| hierarchy.find(to))?;
        let (worn_by, authored) = (&hierarchy.nodes[wearer], own.spec.parent_from_local());
        let character = worn_by.spec.character.as_ref();
        let own_meshes =
            character.and_then(|it| Some(meshes_under(it.model(), own.spec.mesh_from(&worn_by.name, it)?)));
        let wearer_from_body = match (authored_under(wearer, node, hierarchy), old) {
            _ if own_meshes.is_some() => Pose::IDENTITY,
            (Some(authored), _) => authored,
            _ if is_start => authored_in_world(wearer, hierarchy).inv_mul(&authored_in_world(node, hierarchy)),
            (None, Some(old)) if old.authored == authored => old.binding.source.wearer_from_body,
            (None, Some(old)) => old.binding.source.wearer_from_body * old.authored.inv_mul(&authored),
            (None, None) => worn_by.pose.inv_mul(&own.pose),
        };
        let wearer_parts = character.map_or(0..0, |_| hierarchy.parts_of(wearer));
        let collider = |part: usize| {
            let shape = &hierarchy.nodes[part].spec.collider.as_ref()?.shape;
            Some((shape.clone(), authored_under(wearer, part, hierarchy)?)).filter(|_| !matches!(shape, Shape::Mesh(_)))
        };
        let source = BindingSource {
            character: character.map(CharacterSpec::shape_only),
            own_meshes: own_meshes.unwrap_or_default(),
            wearer_from_body,
        };
        let colliders = wearer_parts.clone().filter_map(collider).collect();
        Some(Self { wearer, wearer_parts, source, colliders, authored })
    }
}

/// A node's authored place in an ancestor's space, or its own. Joints are authored in the rest pose.
fn authored_under(ancestor: usize, node: usize, hierarchy: &Hierarchy) -> Option<Pose> {
    let (mut pose, mut above) = (Pose::IDENTITY, node);
    while above != ancestor {
        (pose, above) = (hierarchy.nodes[above].spec.parent_from_local() * pose, hierarchy.nodes[above].parent?);
    }
    Some(pose)
}

fn authored_in_world(node: usize, hierarchy: &Hierarchy) -> Pose {
    let lineage = std::iter::successors(Some(node), |&below| hierarchy.nodes[below].parent);
    lineage.fold(Pose::IDENTITY, |below, above| hierarchy.nodes[above].spec.parent_from_local() * below)
}

impl Garment {
    /// `topology` must be intact.
    pub fn new(fit: Fit, cloth: &ClothSpec, topology: &Arc<Topology>, cache: &TopologyCache) -> Option<Self> {
        let (binding, limits) =
            (cache.binding(topology, fit.source), LimitSource::of(cloth, cloth.skin.as_ref()?, fit.colliders));
        let rows = cache.limit_rows(&binding, &limits).unwrap_or_else(|| limits.rows(cloth, &binding, topology));
        Some(Self {
            wearer: fit.wearer,
            wearer_parts: fit.wearer_parts,
            binding,
            colliders: limits.colliders.clone(),
            limits,
            intact_rows: rows.clone(),
            rows,
            authored: fit.authored,
            carried: Carried::default(),
            is_undraped: true,
        })
    }

    /// Takes its wearer's new node and colliders, unless it would have to be bound again.
    pub fn refit(&mut self, fit: &Fit) -> bool {
        (self.wearer, self.wearer_parts) = (fit.wearer, fit.wearer_parts.clone());
        self.colliders = fit.colliders.clone();
        self.binding.source == fit.source
    }

    pub fn needs_new_limits(&self) -> bool {
        self.colliders != self.limits.colliders
    }

    /// Returns whether its rows changed.
    pub fn update_limits(&mut self, cloth: &ClothSpec, topology: &Topology) -> bool {
        let Some(limits) = cloth
            .skin
            .as_ref()
            .map(|skin| LimitSource::of(cloth, skin, self.colliders.clone()))
            .filter(|it| *it != self.limits)
        else {
            return false;
        };
        let intact = topology.is_split.then(|| Topology::new(topology.source.clone()));
        self.intact_rows = limits.rows(cloth, &self.binding, intact.as_ref().unwrap_or(topology));
        self.limits = limits;
        self.rebuild_for(topology);
        true
    }

    pub fn rebuild_for(&mut self, topology: &Topology) {
        self.rows = match topology.is_split {
            true => {
                Rows::new((0..topology.positions.len()).map(|it| self.intact_rows[topology.original(it)]).collect())
            }
            false => self.intact_rows.clone(),
        };
    }

    /// For its pins on any entity. One on a joint holds it as in the rest pose.
    pub fn anchor_from_body(&self, anchor: usize, hierarchy: &Hierarchy) -> Pose {
        let wearer_from_anchor = authored_under(self.wearer, anchor, hierarchy)
            .unwrap_or_else(|| hierarchy.nodes[self.wearer].pose.inv_mul(&hierarchy.nodes[anchor].pose));
        wearer_from_anchor.inv_mul(&self.binding.source.wearer_from_body)
    }

    pub fn pins(&self, particle: usize) -> bool {
        self.rows[particle].max_distance == 0.0
    }
}
