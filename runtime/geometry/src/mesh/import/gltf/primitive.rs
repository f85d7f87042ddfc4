//! Reads one primitive's triangles and vertex attributes, from accessors or from Draco, with morph targets applied.

use super::accessors::AccessorReader;
use super::draco::Decoded;
use super::schema::{Document, Draco, Integer, Primitive};
use crate::mesh::import::damaged;
use halyard_core::Diagnostic;
use std::collections::BTreeSet;

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    PointsOrLines,
    Triangles,
    Strip,
    Fan,
}

impl Primitive {
    pub fn mode(&self) -> Result<Mode, Diagnostic> {
        match self.mode.map_or(4, |mode| mode.0) {
            0..=3 => Ok(Mode::PointsOrLines),
            4 => Ok(Mode::Triangles),
            5 => Ok(Mode::Strip),
            6 => Ok(Mode::Fan),
            _ => Err(damaged("a primitive has an unknown mode")),
        }
    }

    /// The size in triangles for the import limit. Every three vertices count as at least one, since they take as much
    /// memory.
    pub fn size(&self, document: &Document) -> Result<u64, Diagnostic> {
        let Some(&positions) = self.attributes.get("POSITION") else { return Ok(0) };
        let vertices = document.accessor(positions)?.count.0;
        let corners = document.accessor(self.indices.unwrap_or(positions))?.count.0;
        Ok(match self.mode()? {
            Mode::Triangles => corners.max(vertices) / 3,
            Mode::Strip | Mode::Fan => corners.max(vertices / 3),
            Mode::PointsOrLines => 0,
        })
    }
}

pub struct PrimitiveReader<'p, 'a, 'r> {
    accessors: &'p mut AccessorReader<'a, 'r>,
    primitive: &'a Primitive,
    morph_weights: &'a [f64],
    draco: Option<Decoded<'a>>,
    vertex_count: usize,
    names_read: BTreeSet<String>,
}

impl<'p, 'a, 'r> PrimitiveReader<'p, 'a, 'r> {
    /// `None` if it has no positions. Its [`Primitive::size`] must have been checked.
    pub fn new(
        accessors: &'p mut AccessorReader<'a, 'r>,
        primitive: &'a Primitive,
        morph_weights: &'a [f64],
    ) -> Result<Option<Self>, Diagnostic> {
        let Some(&positions) = primitive.attributes.get("POSITION") else { return Ok(None) };
        let document = accessors.buffers.document;
        let decode = |layout: &'a Draco| {
            Decoded::new(layout, accessors.buffers.view(layout.buffer_view)?, primitive.size(document)?)
        };
        let draco = primitive.extensions.draco.as_ref().map(decode).transpose()?;
        let vertex_count = draco.as_ref().map_or(document.accessor(positions)?.count.index(), Decoded::vertex_count);
        Ok(Some(Self { accessors, primitive, morph_weights, draco, vertex_count, names_read: BTreeSet::new() }))
    }

    /// One element for each vertex, or `None` if the primitive has no such attribute.
    pub fn attribute<const N: usize>(&mut self, name: &str) -> Result<Option<Vec<[f64; N]>>, Diagnostic> {
        let Some(&index) = self.primitive.attributes.get(name) else { return Ok(None) };
        self.names_read.insert(name.to_owned());
        let accessor = self.accessors.buffers.document.accessor(index)?;
        let mut values = match self.draco.as_ref().map(|draco| draco.attribute(name, accessor)).transpose()?.flatten() {
            Some(values) => values,
            None => self.per_vertex(index)?,
        };
        for (target, &weight) in self.primitive.targets.iter().flatten().zip(self.morph_weights) {
            let Some(&index) = target.get(name).filter(|_| weight != 0.0) else { continue };
            // A morph target may displace RGB without alpha.
            if N == 4 && self.accessors.buffers.document.accessor(index)?.width() == 3 {
                displace(&mut values, &self.per_vertex::<3>(index)?, weight);
            } else {
                displace(&mut values, &self.per_vertex::<N>(index)?, weight);
            }
        }
        Ok(Some(values))
    }

    /// What a morph target adds to an attribute at a weight of one.
    pub fn displacements(&mut self, target: usize, name: &str) -> Result<Option<Vec<[f64; 3]>>, Diagnostic> {
        let index = self.primitive.targets.iter().flatten().nth(target).and_then(|target| target.get(name));
        index.map(|&index| self.per_vertex(index)).transpose()
    }

    /// Linear RGBA.
    pub fn colors(&mut self) -> Result<Option<Vec<[f64; 4]>>, Diagnostic> {
        let Some(&index) = self.primitive.attributes.get("COLOR_0") else { return Ok(None) };
        if self.accessors.buffers.document.accessor(index)?.width() == 4 {
            return self.attribute("COLOR_0");
        }
        let opaque = |colors: Vec<[f64; 3]>| colors.into_iter().map(|[r, g, b]| [r, g, b, 1.0]).collect();
        Ok(self.attribute("COLOR_0")?.map(opaque))
    }

    pub fn unread_attributes(&self) -> impl Iterator<Item = &String> {
        self.primitive.attributes.keys().filter(|name| !self.names_read.contains(*name))
    }

    pub fn triangles(&mut self) -> Result<Vec<[usize; 3]>, Diagnostic> {
        let (count, mode) = (self.vertex_count, self.primitive.mode()?);
        let (indices, mode): (Vec<usize>, _) = match (&self.draco, self.primitive.indices) {
            (Some(draco), _) => (draco.indices(), Mode::Triangles),
            (None, Some(indices)) => {
                (self.accessors.read(indices)?.into_iter().map(|[at]| at as usize).collect(), mode)
            }
            (None, None) => ((0..count).collect(), mode),
        };
        if let Some(index) = indices.iter().find(|&&index| index >= count) {
            return Err(damaged(format!("a triangle uses vertex {index}, but there are only {count}")));
        }
        let runs = indices.windows(3);
        Ok(match (mode, indices.as_chunks()) {
            (Mode::Fan, _) => runs.map(|run| [indices[0], run[1], run[2]]).collect(),
            // Strips are joined by degenerate triangles, which are dropped without a warning.
            (Mode::Strip, _) => runs
                .enumerate()
                .map(|(step, run)| [run[0], run[1 + step % 2], run[2 - step % 2]])
                .filter(|[a, b, c]| a != b && b != c && c != a)
                .collect(),
            (_, (whole, [])) => whole.to_vec(),
            _ => return Err(damaged(format!("{} corners do not make whole triangles", indices.len()))),
        })
    }

    fn per_vertex<const N: usize>(&mut self, index: Integer) -> Result<Vec<[f64; N]>, Diagnostic> {
        let count = self.vertex_count;
        if self.accessors.buffers.document.accessor(index)?.count.index() != count {
            return Err(damaged(format!("accessor {index} does not have one element for each of {count} vertices")));
        }
        self.accessors.read(index)
    }
}

fn displace<const N: usize, const M: usize>(values: &mut [[f64; N]], displacements: &[[f64; M]], weight: f64) {
    for (value, displacement) in values.iter_mut().zip(displacements) {
        value.iter_mut().zip(displacement).for_each(|(part, change)| *part += weight * change);
    }
}
