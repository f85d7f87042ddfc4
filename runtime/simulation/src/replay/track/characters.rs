//! Stores a character's pose in a keyframe, as what differs from its rest pose.
//!
//! Each difference is a key and four numbers. The key is four times a node's or a morph weight's index, plus the
//! property that follows.

use super::STEPS_PER_QUATERNION;
use glam::{DQuat, DVec4, IVec4};
use halyard_geometry::character::{LocalPose, Model, ModelPose};

const TRANSLATION: i32 = 0;
const ROTATION: i32 = 1;
const SCALE: i32 = 2;
const WEIGHT: i32 = 3;
const STEPS: f64 = STEPS_PER_QUATERNION as f64;

pub fn encode(model: &Model, pose: &ModelPose) -> Vec<i32> {
    let mut numbers = Vec::new();
    let mut add = |index: usize, property: i32, difference: DVec4| {
        let steps = (difference * STEPS).round().as_ivec4();
        if steps != IVec4::ZERO {
            numbers.push(4 * index as i32 + property);
            numbers.extend(steps.to_array());
        }
    };
    for (node, (now, rest)) in pose.transforms.iter().zip(&model.rest.transforms).enumerate() {
        add(node, TRANSLATION, ((now.translation - rest.translation) * model.scale).extend(0.0));
        add(node, ROTATION, DVec4::from(now.rotation) - DVec4::from(rest.rotation));
        add(node, SCALE, (now.scale - rest.scale).extend(0.0));
    }
    for (index, (now, rest)) in pose.weights.iter().zip(&model.rest.weights).enumerate() {
        add(index, WEIGHT, DVec4::X * (now - rest));
    }
    numbers
}

/// What the model does not have is skipped.
pub fn decode(model: &Model, numbers: &[i32]) -> LocalPose {
    let mut pose = model.rest.clone();
    for &[key, x, y, z, w] in numbers.as_chunks().0 {
        let (index, difference) = (key as usize / 4, IVec4::new(x, y, z, w).as_dvec4() / STEPS);
        match (key % 4, pose.transforms.get_mut(index), pose.weights.get_mut(index)) {
            (TRANSLATION, Some(node), _) => node.translation += difference.truncate() / model.scale,
            (ROTATION, Some(node), _) => {
                node.rotation = DQuat::from_vec4((DVec4::from(node.rotation) + difference).normalize_or(DVec4::W));
            }
            (SCALE, Some(node), _) => node.scale += difference.truncate(),
            (WEIGHT, _, Some(weight)) => *weight += difference.x,
            _ => {}
        }
    }
    pose
}
