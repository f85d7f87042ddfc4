//! Poses a GLB by the formulas of the glTF specification. It shares nothing with the importer.

use glam::{DMat4, DQuat, DVec3, DVec4};
use serde_json::Value;

pub struct Reference {
    pub json: Value,
    binary: Vec<u8>,
}

fn index(value: &Value) -> usize {
    value.as_u64().unwrap_or(0) as usize
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn numbers(value: &Value) -> Option<Vec<f64>> {
    serde_json::from_value(value.clone()).ok()
}

impl Reference {
    pub fn new(bytes: &[u8]) -> Self {
        let (text, rest) = bytes[20..].split_at(bytemuck::pod_read_unaligned::<u32>(&bytes[12..16]) as usize);
        Self { json: serde_json::from_slice(text).unwrap(), binary: rest[8..].to_vec() }
    }

    fn accessor(&self, number: &Value) -> Vec<Vec<f64>> {
        let accessor = &self.json["accessors"][index(number)];
        let (view, shape) =
            (&self.json["bufferViews"][index(&accessor["bufferView"])], accessor["type"].as_str().unwrap());
        let width = if shape == "MAT4" { 16 } else { shape[3..].parse().unwrap_or(1) };
        let (size, read): (usize, fn(&[u8]) -> f64) = match index(&accessor["componentType"]) {
            5121 => (1, |bytes| bytes[0].into()),
            5123 => (2, |bytes| bytemuck::pod_read_unaligned::<u16>(bytes).into()),
            _ => (4, |bytes| bytemuck::pod_read_unaligned::<f32>(bytes).into()),
        };
        let bytes = &self.binary[index(&view["byteOffset"]) + index(&accessor["byteOffset"])..];
        let elements = bytes.chunks(index(&view["byteStride"]).max(size * width)).take(index(&accessor["count"]));
        elements.map(|element| element.chunks(size).take(width).map(read).collect()).collect()
    }

    fn sample(&self, sampler: &Value, is_rotation: bool, seconds: f64) -> Vec<f64> {
        let (times, values) = (self.accessor(&sampler["input"]).concat(), self.accessor(&sampler["output"]).concat());
        let is_cubic = sampler["interpolation"] == "CUBICSPLINE";
        let parts: Vec<_> = values.chunks(values.len() / times.len() / if is_cubic { 3 } else { 1 }).collect();
        let value = |key: usize| parts[if is_cubic { 3 * key + 1 } else { key }];
        let next = times.partition_point(|&time| time <= seconds);
        if next == 0 || next == times.len() || sampler["interpolation"] == "STEP" {
            return value(next.saturating_sub(1)).to_vec();
        }
        let (from, to, span) = (value(next - 1), value(next), times[next] - times[next - 1]);
        let t = (seconds - times[next - 1]) / span;
        if is_rotation && !is_cubic {
            return DQuat::from_slice(from).normalize().slerp(DQuat::from_slice(to).normalize(), t).to_array().into();
        }
        let hermite = |axis: usize| {
            let (leaving, arriving) = (parts[3 * next - 1][axis], parts[3 * next][axis]);
            (2.0 * t * t * t - 3.0 * t * t + 1.0) * from[axis]
                + span * (t * t * t - 2.0 * t * t + t) * leaving
                + (3.0 * t * t - 2.0 * t * t * t) * to[axis]
                + span * (t * t * t - t * t) * arriving
        };
        (0..from.len())
            .map(|axis| if is_cubic { hermite(axis) } else { from[axis] * (1.0 - t) + to[axis] * t })
            .collect()
    }

    fn property(&self, node: usize, path: &str, (clip, seconds): (&str, f64)) -> Option<Vec<f64>> {
        let clip = items(&self.json["animations"]).iter().find(|it| it["name"] == clip).unwrap();
        let channel =
            items(&clip["channels"]).iter().find(|it| it["target"]["node"] == node && it["target"]["path"] == path);
        let sampled =
            channel.map(|it| self.sample(&clip["samplers"][index(&it["sampler"])], path == "rotation", seconds));
        sampled.or_else(|| numbers(&self.json["nodes"][node][path]))
    }

    /// By node, its transform in the scene.
    pub fn nodes(&self, at: (&str, f64)) -> Vec<DMat4> {
        let nodes = items(&self.json["nodes"]);
        let local = |node: usize| {
            DMat4::from_scale_rotation_translation(
                self.property(node, "scale", at).map_or(DVec3::ONE, |it| DVec3::from_slice(&it)),
                self.property(node, "rotation", at).map_or(DQuat::IDENTITY, |it| DQuat::from_slice(&it).normalize()),
                self.property(node, "translation", at).map_or(DVec3::ZERO, |it| DVec3::from_slice(&it)),
            )
        };
        let locals: Vec<_> = (0..nodes.len()).map(local).collect();
        let parent = |&node: &usize| nodes.iter().position(|other| items(&other["children"]).contains(&node.into()));
        let global =
            |node| std::iter::successors(Some(node), parent).fold(DMat4::IDENTITY, |below, it| locals[it] * below);
        (0..nodes.len()).map(global).collect()
    }

    /// The vertices of a node's mesh, in the scene.
    pub fn vertices(&self, node: usize, at: (&str, f64)) -> Vec<DVec3> {
        let (own, nodes, mut posed) = (&self.json["nodes"][node], self.nodes(at), Vec::new());
        let skin = own.get("skin").map(|skin| &self.json["skins"][index(skin)]);
        let joints = skin.map(|skin| {
            let bound = items(&skin["joints"]).iter().zip(self.accessor(&skin["inverseBindMatrices"]));
            Vec::from_iter(bound.map(|(joint, inverse)| nodes[index(joint)] * DMat4::from_cols_slice(&inverse)))
        });
        for primitive in items(&self.json["meshes"][index(&own["mesh"])]["primitives"]) {
            let attribute = |name: &str| self.accessor(&primitive["attributes"][name]);
            let mut points: Vec<_> = attribute("POSITION").iter().map(|it| DVec3::from_slice(it)).collect();
            for (target, weight) in
                items(&primitive["targets"]).iter().zip(self.property(node, "weights", at).unwrap_or_default())
            {
                let shifts = self.accessor(&target["POSITION"]);
                points.iter_mut().zip(shifts).for_each(|(point, shift)| *point += DVec3::from_slice(&shift) * weight);
            }
            let Some(joints) = &joints else {
                posed.extend(points.iter().map(|&point| nodes[node].transform_point3(point)));
                continue;
            };
            for ((point, indices), weights) in points.iter().zip(attribute("JOINTS_0")).zip(attribute("WEIGHTS_0")) {
                let moved = indices
                    .iter()
                    .zip(weights)
                    .map(|(&joint, weight)| joints[joint as usize] * point.extend(1.0) * weight);
                posed.push(moved.sum::<DVec4>().truncate());
            }
        }
        posed
    }
}
