//! A rope's side of an end that is tied to a cloth or a soft body.

use super::placement::following::PoseOf;
use super::rope::Rope;
use crate::hierarchy::Node;
use glam::DVec3;

impl Rope {
    /// Where an end that is tied to the material of `node` belongs.
    pub(super) fn tie_point(&self, side: usize, node: &Node, pose_of: PoseOf) -> Option<DVec3> {
        let attachment = self.attachments[side].as_ref()?;
        if self.has_run {
            return Some(self.chain.particles[self.chain.end_particle(side)].position);
        }
        Some(pose_of(node).transform_point(attachment.end.offset.as_dvec3()))
    }
}
