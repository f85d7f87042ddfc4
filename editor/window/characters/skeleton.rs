//! The skeletons of the selected characters. They have the joints that move a mesh, and not a rig's controls.

use super::part_name;
use crate::window::context::EditorContext;
use crate::window::projection::Projection;
use crate::window::theme;
use egui::{Color32, Painter, Shape};
use glam::Vec3;
use halyard_runtime::geometry::character::Model;
use std::collections::{BTreeMap, BTreeSet};

/// The most that a bone is drawn to either side of its line, in points.
const MAX_HALF_WIDTH: f32 = 3.5;

#[derive(Default)]
pub struct Skeletons {
    /// The names of their parts.
    pub joints: BTreeSet<String>,
    /// From a joint to its child, in the world.
    bones: Vec<[Vec3; 2]>,
}

impl Skeletons {
    pub fn of_selection(editor: &EditorContext) -> Self {
        let (mut skeletons, mut by_model) = (Self::default(), BTreeMap::new());
        for character in super::selected(editor) {
            let (model, pose) = (character.model(), character.entity.world_from_local);
            let joints: &BTreeSet<_> = by_model.entry(model.digest).or_insert_with(|| joints_of(model));
            for &joint in joints {
                let parent = model.nodes[joint].parent.filter(|parent| joints.contains(parent));
                let place = |node: usize| pose.transform_point(character.pose.nodes[node].translation);
                skeletons.bones.extend(parent.map(|parent| [parent, joint].map(place)));
                skeletons.joints.insert(part_name(character, joint));
            }
        }
        skeletons
    }

    /// Each bone tapers towards the child.
    pub fn paint(&self, painter: &Painter, projection: &Projection) {
        for ends in &self.bones {
            let [Some(from), Some(to)] = ends.map(|end| projection.project_world(end)) else { continue };
            if from.distance(to) > 2.0 {
                let side = (to - from).normalized().rot90() * (0.1 * from.distance(to)).min(MAX_HALF_WIDTH);
                let corners = vec![from, from.lerp(to, 0.2) + side, to, from.lerp(to, 0.2) - side];
                painter.add(Shape::convex_polygon(corners.clone(), Color32::from_white_alpha(190), egui::Stroke::NONE));
                for (index, &corner) in corners.iter().enumerate() {
                    painter
                        .line_segment([corner, corners[(index + 1) % 4]], (0.8, theme::BACKDROP.gamma_multiply(0.7)));
                }
            }
        }
    }
}

/// From the lowest node that moves the whole skin, down to each one that moves any vertex.
fn joints_of(model: &Model) -> BTreeSet<usize> {
    let mut is_used = vec![false; model.bones.len()];
    model.meshes.iter().flat_map(|mesh| &mesh.influences).for_each(|it| is_used[it.bone as usize] = true);
    let used = model.bones.iter().zip(is_used).filter(|(_, is_used)| *is_used);
    let mut joints: BTreeSet<_> = used.flat_map(|(bone, _)| model.lineage(bone.node)).collect();
    let above = model.common_joint().into_iter().flat_map(|joint| model.lineage(joint).skip(1));
    // A mesh is picked by its surface.
    above.chain(model.meshes.iter().map(|mesh| mesh.node)).for_each(|node| _ = joints.remove(&node));
    joints
}
