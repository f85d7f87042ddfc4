//! Reads the materials of an OBJ file from its `.mtl` libraries, with the PBR extension's statements.
//!
//! Colours are linear, and `Ns` gives roughness, as Blender has them.

use super::maps::Map;
use super::outline::{Outline, statements, values, without_comment};
use crate::mesh::MeshMaterial;
use crate::mesh::import::{Notes, Read, has_extension, portable};
use crate::{Alpha, Material};
use glam::{Affine2, Vec3};
use halyard_core::Color;
use halyard_core::color::encoded;
use halyard_core::diagnostic::Diagnostic;
use halyard_core::{files, names};
use std::collections::{BTreeMap, BTreeSet};

pub struct MtlMaterial {
    pub material: MeshMaterial,
    /// For each texture slot, of UVs in which v runs down.
    pub uv_transforms: [Affine2; 5],
}

/// By their numbers in `outline`. A library is read only while some material is still to be found.
pub fn read(outline: &Outline, obj: (&str, &str), read: &mut Read, notes: &mut Notes) -> BTreeMap<u32, MtlMaterial> {
    let ((obj_path, obj_text), mut found, mut is_library_lost) = (obj, BTreeMap::new(), false);
    let mut seen = BTreeSet::new();
    let libraries = outline.libraries.iter().flat_map(|(line, names)| file_names(names).map(move |name| (*line, name)));
    for (line, name) in libraries.filter(|(_, name)| seen.insert(*name)) {
        let path = names::beside(obj_path, portable(name));
        let outcome = if !has_extension(name, &["mtl"]) {
            Err(format!("`{name}` is not read, since a material file's name must end in .mtl"))
        } else if found.len() == outline.materials.len() {
            notes.unused.insert(format!("the material file `{name}` (no face needs it)"));
            continue;
        } else {
            read(&path).map_err(|_| format!("the material file `{name}` is missing"))
        };
        match outcome {
            Ok(bytes) => {
                let text = files::plain(&String::from_utf8_lossy(&bytes));
                for (number, statements) in definitions(&text, &outline.materials) {
                    let definition = Definition { statements, path: &path, text: &text, notes };
                    found.entry(number).or_insert_with(|| definition.material());
                }
            }
            Err(cause) => {
                let remedy = "the mesh is used without it; put its .mtl beside it, or remove the `mtllib` line";
                notes.warn(Diagnostic::warning(cause, remedy).at(obj_text, line + 1, 1));
                is_library_lost = true;
            }
        }
    }
    let lost = outline.materials.iter().filter(|(_, number)| !found.contains_key(*number));
    let lost: Vec<_> = lost.map(|(name, _)| format!("`{name}`")).collect();
    if !lost.is_empty() && !is_library_lost {
        let cause = format!("no material file defines {}", lost.join(", "));
        notes.warn(Diagnostic::warning(cause, "export the mesh again with its materials, or remove `usemtl`"));
    }
    found
}

/// One `mtllib` may name several files, or one with spaces in its name.
fn file_names(written: &str) -> impl Iterator<Item = &str> {
    let is_list = written.split_whitespace().all(|word| has_extension(word, &["mtl"]));
    let names = written.split(move |letter: char| is_list && letter.is_whitespace());
    names.map(|name| name.trim_matches('"')).filter(|name| !name.is_empty())
}

/// By keyword in lower case: the line, the keyword as written, and the remainder.
type Statements = BTreeMap<String, (usize, String, String)>;

fn definitions(text: &str, wanted: &BTreeMap<String, u32>) -> BTreeMap<u32, Statements> {
    let (mut found, mut current) = (BTreeMap::<_, Statements>::new(), None);
    statements(text, |line, keyword, rest| {
        if keyword.eq_ignore_ascii_case("newmtl") {
            current = wanted.get(without_comment(rest)).copied();
            found.extend(current.map(|number| (number, Statements::new())));
        } else if let Some(statements) = current.and_then(|number| found.get_mut(&number)) {
            statements.insert(keyword.to_ascii_lowercase(), (line, keyword.into(), rest.into()));
        }
    });
    found
}

/// Each statement is removed as it is used, so that those left can be named.
struct Definition<'a> {
    statements: Statements,
    path: &'a str,
    text: &'a str,
    notes: &'a mut Notes,
}

impl Definition<'_> {
    fn material(mut self) -> MtlMaterial {
        let (diffuse, glow) = (self.map("map_kd"), self.map("map_ke"));
        // `bump` is a height map. Blender writes a normal map as `map_Bump`, and 3ds Max a height map as both.
        let normal = self.map("norm").or_else(|| self.map("map_kn"));
        let is_height = self.statements.contains_key("bump");
        let normal = normal.or_else(|| if is_height { None } else { self.map("map_bump") });
        // Old exporters repeat the diffuse map as the ambient one, and newer ones put occlusion there.
        let occlusion = self.map("map_ka").filter(|map| !map.has_image_of(&diffuse));
        let (metallic, finish) = self.metallic_and_map();
        let has_alpha = match self.map("map_d") {
            Some(map) if !map.has_image_of(&diffuse) => {
                self.notes.unused.insert("a `map_d` that is not the image of `map_Kd`".into());
                false
            }
            map => map.is_some(),
        };
        let shininess = self.number("ns").map(|exponent| 1.0 - (exponent / 1000.0).clamp(0.0, 1.0).sqrt());
        let roughness = self.share("pr").or(shininess).filter(|_| finish.is_none());
        let transparency = self.share("tr");
        let opacity = self.share("d").or(transparency.map(|share| 1.0 - share)).unwrap_or(1.0);
        // Maya writes black beside a map, and means the map alone.
        let [base_color, emission] = [("kd", &diffuse), ("ke", &glow)]
            .map(|(key, map)| self.color(key).filter(|color| map.is_none() || *color != Vec3::ZERO));
        let strength = emission.map_or(1.0, |color| color.max_element().clamp(1.0, 1e6));
        let srgb = |color: Vec3| Color(color.to_array().map(|channel| encoded(channel.clamp(0.0, 1.0))));
        let mut material = Material {
            base_color: base_color.map(srgb),
            roughness,
            metallic: Some(metallic),
            normal_scale: normal.as_ref().map_or(1.0, |map| map.bump_scale.clamp(-100.0, 100.0)),
            emissive: emission.map(|color| srgb(color / strength)),
            emissive_strength: strength,
            alpha: has_alpha.then_some(Alpha::Blend),
            opacity,
            sheen: self.share("ps").filter(|sheen| *sheen > 0.0),
            ..Material::default()
        };
        self.note_unused();

        let maps = [diffuse, finish, normal, occlusion, glow];
        let first = maps.iter().flatten().next().map_or(Affine2::IDENTITY, |map| map.uv_transform);
        let uv_transforms = maps.each_ref().map(|map| map.as_ref().map_or(first, |map| map.uv_transform));
        let samplers = maps.each_ref().map(|map| map.as_ref().map(|map| map.sampler).unwrap_or_default());
        for (slot, map) in material.image_slots_mut().into_iter().zip(maps) {
            *slot = map.map(|map| map.image);
        }
        MtlMaterial { material: MeshMaterial { material, samplers }, uv_transforms }
    }

    /// A material has one image for roughness and metal. Returns the metal's factor, and that image.
    fn metallic_and_map(&mut self) -> (f32, Option<Map>) {
        let (metallic, roughness_map, metal_map) = (self.share("pm"), self.map("map_pr"), self.map("map_pm"));
        let metallic = metallic.unwrap_or(0.0);
        match (roughness_map, metal_map) {
            (Some(map), metal_map) if map.has_image_of(&metal_map) => (1.0, Some(map)),
            (roughness_map, metal_map) => {
                // The image would scale the metal too, which does no harm only where there is none.
                let is_usable = metallic == 0.0;
                if metal_map.is_some() {
                    self.notes.unused.insert("a `map_Pm` that is not the image of `map_Pr`".into());
                }
                if roughness_map.is_some() && !is_usable {
                    self.notes.unused.insert("the `map_Pr` of a metal".into());
                }
                (metallic, roughness_map.filter(|_| is_usable))
            }
        }
    }

    /// Exporters write some statements for every material. At these values they ask for what is drawn anyway.
    fn note_unused(&mut self) {
        for (key, (_, keyword, rest)) in &self.statements {
            let usual: &[f32] = match key.as_str() {
                "ka" | "tf" => &[0.0, 1.0],
                "ks" => &[0.5],
                "ni" => &[1.0, 1.45, 1.5],
                "illum" => &[2.0],
                "pc" | "aniso" | "anisor" => &[0.0],
                "pcr" => &[0.0, 0.03],
                _ => &[],
            };
            if !values(rest).all(|value| value.parse().is_ok_and(|number: f32| usual.contains(&number))) {
                self.notes.unused.insert(format!("`{keyword:.40}`"));
            }
        }
    }

    fn take<T>(&mut self, key: &str, parse: impl FnOnce(&str, &mut Notes) -> Result<T, Diagnostic>) -> Option<T> {
        let (line, _, rest) = self.statements.remove(key)?;
        let outcome = parse(&rest, self.notes);
        outcome.map_err(|problem| self.notes.warn(problem.in_file(self.path).at(self.text, line + 1, 1))).ok()
    }

    /// One number stands for all three.
    fn color(&mut self, key: &str) -> Option<Vec3> {
        self.take(key, |rest, _| {
            let number = |value: &str| value.parse().ok().filter(|number: &f32| number.is_finite());
            match values(rest).map(number).collect::<Option<Vec<_>>>().as_deref() {
                Some(&[grey]) => Ok(Vec3::splat(grey)),
                Some(&[red, green, blue, ..]) => Ok(Vec3::new(red, green, blue)),
                _ => {
                    Err(Diagnostic::warning("this value cannot be read, and is left out", "write one or three numbers"))
                }
            }
        })
    }

    fn number(&mut self, key: &str) -> Option<f32> {
        self.color(key).map(|numbers| numbers.x)
    }

    fn share(&mut self, key: &str) -> Option<f32> {
        self.number(key).map(|number| number.clamp(0.0, 1.0))
    }

    fn map(&mut self, key: &str) -> Option<Map> {
        let path = self.path;
        self.take(key, |rest, notes| Map::parse(rest, path, notes))
    }
}
