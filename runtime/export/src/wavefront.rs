//! OBJ: each actor as it first appears, in world space, with a material library and its pictures beside it.
//!
//! Vertices are written in the actors' order and never merged, which is what a point cache relies on.

use super::Drafts;
use super::actor::{Actor, unit_normal};
use super::finish::{Picture, Slot, enlist};
use super::sighting::Part;
use super::target::{beside, library_of, picture_of, word};
use glam::{DVec3, Vec2, Vec3, vec2};
use halyard_core::Diagnostic;
use halyard_core::color::encoded;
use halyard_core::files::Draft;
use halyard_geometry::mesh::Wrap;
use halyard_project::outputs::{Signature, TEXT_HEADER, write_signed_text};
use halyard_render::linear;
use halyard_scene::Alpha;
use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::Path;

/// Well below the 256 open files that macOS allows a process.
const MAX_OPEN_DRAFTS: usize = 64;

/// With `is_one_object`, actors are groups, which importers leave in one mesh.
pub fn write(out: &Path, actors: &[&Actor], is_one_object: bool) -> Result<Drafts, Diagnostic> {
    let (library, mut finishes, mut pictures) = (library_of(out), Vec::new(), Vec::new());
    let mesh = signed_draft(out, |file| {
        writeln!(file, "{TEXT_HEADER}. Metres, with Y up.\nmtllib {}", name_of(&library))?;
        if is_one_object {
            writeln!(file, "o {}", name_of(&beside(out, "")))?;
        }
        write_actors(file, actors, if is_one_object { 'g' } else { 'o' }, &mut finishes)
    })?;
    let materials = signed_draft(&library, |file| {
        writeln!(file, "{TEXT_HEADER}.")?;
        let mut file_of = |picture: &Picture| name_of(&picture_of(out, enlist(&mut pictures, picture).0));
        finishes.iter().try_for_each(|(part, name)| write_material(file, part, name, &mut file_of))
    })?;
    let mut drafts = vec![(out.to_owned(), mesh), (library, materials)];
    for (number, picture) in pictures.iter().enumerate() {
        let path = picture_of(out, number);
        let mut draft = Draft::write(&path, |file| {
            let mut png = Vec::new();
            picture.write_png(&mut png)?;
            Signature::Texture.add_to_png(&mut png);
            file.write_all(&png)
        })?;
        if drafts.len() >= MAX_OPEN_DRAFTS {
            draft.close()?;
        }
        drafts.push((path, draft));
    }
    Ok(drafts)
}

fn signed_draft(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<Draft, Diagnostic> {
    Draft::write(path, |file| write_signed_text(file, fill))
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// Importers merge what has one name.
fn unique(taken: &mut BTreeSet<String>, name: &str) -> String {
    let (stem, mut number) = (word(name), 1);
    let mut name = stem.clone();
    while !taken.insert(name.clone()) {
        number += 1;
        name = format!("{stem}.{number}");
    }
    name
}

fn write_actors<'a>(
    file: &mut dyn Write,
    actors: &[&'a Actor],
    keyword: char,
    finishes: &mut Vec<(&'a Part, String)>,
) -> io::Result<()> {
    let (mut names, mut material_names) = (BTreeSet::new(), BTreeSet::new());
    let (mut first_vertex, mut next_uv) = (1, 1);
    for actor in actors {
        let (vertices, moment) = (&actor.base.vertices, actor.moments[0]);
        writeln!(file, "{keyword} {}", unique(&mut names, &actor.name))?;
        for (index, vertex) in vertices.iter().enumerate() {
            let DVec3 { x, y, z } = moment.in_world(vertex.position);
            write!(file, "v {x:.6} {y:.6} {z:.6}")?;
            // Importers take these as sRGB.
            for channel in actor.base.attributes.colors.get(index).iter().flat_map(|color| color.truncate().to_array())
            {
                write!(file, " {:.4}", f32::from(encoded(channel)) / 255.0)?;
            }
            writeln!(file)?;
        }
        for Vec3 { x, y, z } in vertices.iter().map(|vertex| moment.world_from_local.rotation * unit_normal(vertex)) {
            writeln!(file, "vn {x:.4} {y:.4} {z:.4}")?;
        }
        let (mut tiled, mut first_uv) = (None, next_uv);
        for part in &actor.parts {
            let tiling = part.finish.material.tiling;
            if tiled.replace(tiling) != Some(tiling) {
                (first_uv, next_uv) = (next_uv, next_uv + vertices.len());
                for uv in vertices.iter().map(|vertex| vec2(vertex.u, vertex.v) * tiling) {
                    // Here v runs up.
                    writeln!(file, "vt {:.6} {:.6}", uv.x, 1.0 - uv.y)?;
                }
            }
            let is_alike = |other: &Part| other.finish == part.finish && other.samplers == part.samplers;
            let known = finishes.iter().position(|(other, _)| is_alike(other)).unwrap_or_else(|| {
                finishes.push((part, unique(&mut material_names, &part.finish.name)));
                finishes.len() - 1
            });
            writeln!(file, "usemtl {}\ns 1", finishes[known].1)?;
            for triangle in actor.base.indices[part.indices.clone()].as_chunks::<3>().0 {
                let [(a, a_uv), (b, b_uv), (c, c_uv)] =
                    triangle.map(|it| (first_vertex + it as usize, first_uv + it as usize));
                writeln!(file, "f {a}/{a_uv}/{a} {b}/{b_uv}/{b} {c}/{c_uv}/{c}")?;
            }
        }
        first_vertex += vertices.len();
    }
    Ok(())
}

/// With the PBR extension's `Pr`, `Pm` and `Ke`, and the shininess that older readers take in place of roughness.
fn write_material(
    file: &mut dyn Write,
    Part { finish, samplers, .. }: &Part,
    name: &str,
    file_of: &mut impl FnMut(&Picture) -> String,
) -> io::Result<()> {
    let material = &finish.material;
    let (roughness, is_opaque) = (material.roughness(), material.alpha() == Alpha::Opaque);
    writeln!(file, "\nnewmtl {name}")?;
    let glow = linear(material.emissive()) * material.emissive_strength;
    for (key, Vec3 { x, y, z }) in [("Kd", linear(material.base_color())), ("Ks", Vec3::splat(0.5)), ("Ke", glow)] {
        writeln!(file, "{key} {x:.6} {y:.6} {z:.6}")?;
    }
    writeln!(
        file,
        "Ns {:.1}\nPr {roughness}\nPm {}",
        1000.0 * (1.0 - roughness) * (1.0 - roughness),
        material.metallic()
    )?;
    writeln!(file, "d {}\nillum 2", if is_opaque { 1.0 } else { material.opacity })?;
    for (slot, picture) in &finish.pictures {
        // A shape's own UVs stay inside its picture, so only a mesh's sampler needs the option.
        let is_clamped =
            finish.repeats == [true; 2] && samplers.get(*slot as usize).is_some_and(|it| it.wrap == [Wrap::Clamp; 2]);
        let mut file_of =
            |picture: &Picture| format!("{}{}", if is_clamped { "-clamp on " } else { "" }, file_of(picture));
        match slot {
            Slot::BaseColor if is_opaque => writeln!(file, "map_Kd {}", file_of(picture))?,
            Slot::BaseColor => writeln!(file, "map_Kd {0}\nmap_d {0}", file_of(picture))?,
            Slot::MetallicRoughness => {
                writeln!(file, "map_Pr {}\nmap_Pm {}", file_of(&picture.channel(1)), file_of(&picture.channel(2)))?;
            }
            Slot::Normal => writeln!(file, "map_Bump -bm {} {}", material.normal_scale, file_of(picture))?,
            Slot::Occlusion => writeln!(file, "map_Ka {}", file_of(&picture.channel(0)))?,
            Slot::Emissive => writeln!(file, "map_Ke {}", file_of(picture))?,
            // There is one set of UVs, and that is tiled.
            Slot::Relief if material.tiling != Vec2::ONE => {}
            Slot::Relief => writeln!(file, "map_Bump -bm 1 {}", file_of(picture))?,
        }
    }
    Ok(())
}
