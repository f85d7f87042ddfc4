//! Readers of GLB, OBJ and PC2, written from the formats' descriptions and sharing nothing with the writers.

use bytemuck::Pod;
use glam::{Quat, Vec3};
use serde_json::Value;
use std::path::Path;

pub fn bounds(points: &[Vec3]) -> [Vec3; 2] {
    [Vec3::min, Vec3::max].map(|pick| points.iter().copied().reduce(pick).unwrap())
}

fn word(bytes: &[u8], at: usize) -> usize {
    u32::from_le_bytes(bytes[at..at + 4].try_into().unwrap()) as usize
}

fn number(value: &Value) -> usize {
    value.as_u64().unwrap() as usize
}

/// The points of each frame.
pub fn point_cache(path: &Path) -> Vec<Vec<Vec3>> {
    let bytes = std::fs::read(path).unwrap();
    let (points, frames) = (word(&bytes, 16), word(&bytes, 28));
    assert!(bytes.starts_with(b"POINTCACHE2\0\x01\0\0\0") && bytes.len() == 32 + 12 * points * frames);
    bytes[32..].chunks(12 * points).map(bytemuck::pod_collect_to_vec).collect()
}

pub struct Obj {
    pub points: Vec<Vec3>,
    /// Three to a triangle, counted from 0.
    pub corners: Vec<usize>,
}

impl Obj {
    pub fn read(path: &Path) -> Self {
        let text = std::fs::read_to_string(path).unwrap();
        let words =
            |key| text.lines().filter_map(move |line| line.strip_prefix(key)).flat_map(|rest: &str| rest.split(' '));
        let numbers: Vec<f32> = words("v ").map(|word| word.parse().unwrap()).collect();
        let corners = words("f ").map(|word| word.split('/').next().unwrap().parse::<usize>().unwrap() - 1).collect();
        Self { points: bytemuck::pod_collect_to_vec(&numbers), corners }
    }
}

pub struct Glb {
    pub json: Value,
    binary: Vec<u8>,
}

impl Glb {
    pub fn read(path: &Path) -> Self {
        let bytes = std::fs::read(path).unwrap();
        assert!(bytes.starts_with(b"glTF") && word(&bytes, 8) == bytes.len());
        let (text, rest) = bytes[20..].split_at(word(&bytes, 12));
        Self { json: serde_json::from_slice(text).unwrap(), binary: rest[8..].to_vec() }
    }

    pub fn item(&self, list: &str, index: &Value) -> &Value {
        &self.json[list][number(index)]
    }

    pub fn view(&self, index: &Value) -> &[u8] {
        let view = self.item("bufferViews", index);
        &self.binary[number(&view["byteOffset"])..][..number(&view["byteLength"])]
    }

    pub fn values<T: Pod>(&self, accessor: &Value) -> Vec<T> {
        bytemuck::pod_collect_to_vec(self.view(&self.item("accessors", accessor)["bufferView"]))
    }

    pub fn names(&self) -> Vec<&str> {
        self.json["nodes"].as_array().unwrap().iter().map(|node| node["name"].as_str().unwrap()).collect()
    }

    pub fn node(&self, name: &str) -> usize {
        self.names().iter().position(|known| *known == name).unwrap()
    }

    pub fn primitive(&self, name: &str) -> &Value {
        &self.item("meshes", &self.json["nodes"][self.node(name)]["mesh"])["primitives"][0]
    }

    pub fn attribute<T: Pod>(&self, name: &str, attribute: &str) -> Vec<T> {
        self.values(&self.primitive(name)["attributes"][attribute])
    }

    /// A node's property in a frame: from its track, or else its own.
    pub fn property(&self, name: &str, path: &str, frame: usize) -> Option<Vec<f32>> {
        let (node, animation) = (self.node(name), &self.json["animations"][0]);
        let mut channels = animation["channels"].as_array().into_iter().flatten();
        let Some(channel) = channels.find(|it| it["target"]["node"] == node && it["target"]["path"] == path) else {
            return serde_json::from_value(self.json["nodes"][node][path].clone()).ok();
        };
        let sampler = &animation["samplers"][number(&channel["sampler"])];
        let [times, values] = ["input", "output"].map(|key| self.values::<f32>(&sampler[key]));
        Some(values.chunks(values.len() / times.len()).nth(frame).unwrap().to_vec())
    }

    /// In the mesh's own space.
    pub fn morphed(&self, name: &str, frame: usize) -> Vec<Vec3> {
        let mut points = self.attribute::<Vec3>(name, "POSITION");
        for (target, weight) in self.property(name, "weights", frame).into_iter().flatten().enumerate() {
            let changes = self.values::<Vec3>(&self.primitive(name)["targets"][target]["POSITION"]);
            points.iter_mut().zip(changes).for_each(|(point, change)| *point += weight * change);
        }
        points
    }

    /// In the world.
    pub fn points(&self, name: &str, frame: usize) -> Vec<Vec3> {
        let (points, property) = (self.morphed(name, frame), |path| self.property(name, path, frame));
        let scale = property("scale").map_or(Vec3::ONE, |scale| Vec3::from_slice(&scale));
        let (turn, place) = (property("rotation").unwrap(), property("translation").unwrap());
        points.into_iter().map(|point| Vec3::from_slice(&place) + Quat::from_slice(&turn) * (scale * point)).collect()
    }

    pub fn corners(&self, name: &str, frame: usize) -> Vec<Vec3> {
        let points = self.points(name, frame);
        self.values::<u32>(&self.primitive(name)["indices"]).into_iter().map(|index| points[index as usize]).collect()
    }
}
