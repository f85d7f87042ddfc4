//! Evaluates maps at a cloth's particles, with the same bits on every platform.
//!
//! A map is sampled on the intact cloth. A particle that a tear has split off has the value of the one it came from.

use super::topology::{Topology, TopologySource};
use glam::{Vec2, Vec3, vec2, vec3};
use halyard_geometry::mesh::Mesh;
use halyard_scene::{Map, MapSource, Mappable, Paint};

impl Topology {
    /// A field's value at each particle.
    pub fn values_of(&self, field: &Mappable) -> Vec<f32> {
        match field {
            Mappable::Number(number) => vec![*number; self.positions.len()],
            Mappable::Map(map) => self.inherited(&self.source.values_of(map)),
        }
    }

    /// The particle of the intact cloth that this one is, or was split from.
    pub fn original(&self, particle: usize) -> usize {
        self.face_mesh().map_or(particle, |faces| faces.rest_particles[particle].original as usize)
    }

    /// Takes a value for each particle of the intact cloth, and gives one for each of its own.
    pub fn inherited(&self, intact: &[f32]) -> Vec<f32> {
        (0..self.positions.len()).map(|particle| intact[self.original(particle)]).collect()
    }
}

impl TopologySource {
    /// At each particle of the intact cloth.
    pub fn values_of(&self, map: &Map) -> Vec<f32> {
        self.fractions_of(map).into_iter().map(|fraction| map.value_at(fraction)).collect()
    }

    /// From 0 to 1, at each particle of the intact cloth. A map that is not loaded is 0.
    pub fn fractions_of(&self, map: &Map) -> Vec<f32> {
        if let Some(paint) = map.painted() {
            return paint.sample(&self.paint_positions());
        }
        let in_image = |uv: Vec2| map.image().map_or(0.0, |image| image.sample(uv));
        let on_mesh = |mesh: &Mesh| {
            mean_by_position(mesh, |vertex| match map.map {
                MapSource::VertexColor(channel) => {
                    mesh.attributes.colors.get(vertex).map_or(0.0, |it| it[channel as usize])
                }
                _ => in_image(mesh.vertices[vertex].uv),
            })
        };
        match self {
            Self::Grid(grid) => grid.cells().map(|cell| in_image(grid.uv(cell))).collect(),
            Self::Mesh(source) => on_mesh(source.mesh()),
            Self::Panel(panel) => on_mesh(&panel.mesh()),
            Self::SoftBody(_) => Vec::new(),
        }
    }

    /// The intact cloth with nothing painted on it.
    pub fn blank_paint(&self) -> Paint {
        let triangles = match self {
            Self::Grid(grid) => grid.quads().flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]).collect(),
            Self::Mesh(source) => source.mesh().faces().collect(),
            Self::Panel(panel) => panel.mesh().faces().collect(),
            Self::SoftBody(_) => Vec::new(),
        };
        Paint::blank(&self.paint_positions(), triangles)
    }

    /// The rest shape with its size taken out, so that paint stays put when the cloth is resized.
    fn paint_positions(&self) -> Vec<Vec3> {
        match self {
            Self::Grid(grid) => {
                grid.cells().map(|cell| ((grid.uv(cell) - vec2(0.5, 0.0)) * vec2(1.0, -1.0)).extend(0.0)).collect()
            }
            Self::Mesh(source) => source.mesh().positions.iter().map(|at| at / source.scale).collect(),
            Self::Panel(panel) => {
                let size = vec3(panel.size.x, panel.size.y, panel.size.x);
                panel.mesh().positions.iter().map(|at| at / size).collect()
            }
            Self::SoftBody(_) => Vec::new(),
        }
    }
}

/// The vertices of a particle on a seam may disagree.
fn mean_by_position(mesh: &Mesh, of_vertex: impl Fn(usize) -> f32) -> Vec<f32> {
    let mut sums = vec![Vec2::ZERO; mesh.positions.len()];
    for (index, vertex) in mesh.vertices.iter().enumerate() {
        sums[vertex.position as usize] += vec2(of_vertex(index), 1.0);
    }
    sums.into_iter().map(|sum| sum.x / sum.y.max(1.0)).collect()
}
