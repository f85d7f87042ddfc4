//! Reads the materials of an OBJ file from its `.mtl` libraries, including the PBR extension.
//!
//! As in Blender, colours are linear and roughness is derived from `Ns`.

use super::prescan::{Prescan, statements, values, without_comment};
use super::texture_map::TextureMap;
use crate::mesh::MeshMaterial;
use crate::mesh::import::{ImportLog, Read, has_extension, strip_absolute_folder};
use crate::{Alpha, Material};
use glam::{Affine2, Vec3};
use halyard_core::color::linear_to_srgb;
use halyard_core::{Color, Diagnostic, files, names};
use std::collections::{BTreeMap, BTreeSet};

pub struct MtlMaterial {
    pub material: MeshMaterial,
    /// One per texture slot, for UVs in which v runs down.
    pub uv_transforms: [Affine2; 5],
}

/// The materials, by their index in `prescan`. Libraries are read only until every used material is found.
pub fn read(prescan: &Prescan, obj: (&str, &str), read: &mut Read, log: &mut ImportLog) -> BTreeMap<u32, MtlMaterial> {
    let ((obj_path, obj_text), mut found, mut is_library_missing) = (obj, BTreeMap::new(), false);
    let mut seen = BTreeSet::new();
    let libraries = prescan.libraries.iter().flat_map(|(line, names)| file_names(names).map(move |name| (*line, name)));
    for (line, name) in libraries.filter(|(_, name)| seen.insert(*name)) {
        let path = names::beside(obj_path, strip_absolute_folder(name));
        let outcome = if !has_extension(name, &["mtl"]) {
            Err(format!("`{name}` is not read, since a material file's name must end in .mtl"))
        } else if found.len() == prescan.materials.len() {
            log.unused.insert(format!("the material file `{name}` (no face needs it)"));
            continue;
        } else {
            read(&path).map_err(|_| format!("the material file `{name}` is missing"))
        };
        match outcome {
            Ok(bytes) => {
                let text = files::normalize_text(&String::from_utf8_lossy(&bytes));
                for (number, statements) in definitions(&text, &prescan.materials) {
                    let definition = Definition { statements, path: &path, text: &text, log };
                    found.entry(number).or_insert_with(|| definition.material());
                }
            }
            Err(cause) => {
                let remedy = "the mesh is used without it; put its .mtl beside it, or remove the `mtllib` line";
                log.warn(Diagnostic::warning(cause, remedy).at(obj_text, line + 1, 1));
                is_library_missing = true;
            }
        }
    }
    let missing = prescan.materials.iter().filter(|(_, number)| !found.contains_key(*number));
    let missing: Vec<_> = missing.map(|(name, _)| format!("`{name}`")).collect();
    if !missing.is_empty() && !is_library_missing {
        let cause = format!("no material file defines {}", missing.join(", "));
        log.warn(Diagnostic::warning(cause, "export the mesh again with its materials, or remove `usemtl`"));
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

/// One `newmtl` block. Statements are removed as they are used, so that the rest can be reported as unused.
struct Definition<'a> {
    statements: Statements,
    path: &'a str,
    text: &'a str,
    log: &'a mut ImportLog,
}

impl Definition<'_> {
    fn material(mut self) -> MtlMaterial {
        let (diffuse, emissive_map) = (self.map("map_kd"), self.map("map_ke"));
        // `bump` is a height map. Blender writes a normal map as `map_Bump`, and 3ds Max a height map as both.
        let normal = self.map("norm").or_else(|| self.map("map_kn"));
        let is_height = self.statements.contains_key("bump");
        let normal = normal.or_else(|| if is_height { None } else { self.map("map_bump") });
        // Old exporters repeat the diffuse map as the ambient one, and newer ones put occlusion there.
        let occlusion = self.map("map_ka").filter(|map| !map.has_image_of(&diffuse));
        let (metallic, metallic_roughness) = self.metallic_and_map();
        let has_alpha = match self.map("map_d") {
            Some(map) if !map.has_image_of(&diffuse) => {
                self.log.unused.insert("a `map_d` that is not the image of `map_Kd`".into());
                false
            }
            map => map.is_some(),
        };
        let shininess = self.number("ns").map(|exponent| 1.0 - (exponent / 1000.0).clamp(0.0, 1.0).sqrt());
        let roughness = self.fraction("pr").or(shininess).filter(|_| metallic_roughness.is_none());
        let transparency = self.fraction("tr");
        let opacity = self.fraction("d").or(transparency.map(|fraction| 1.0 - fraction)).unwrap_or(1.0);
        // Maya writes a black factor with a map, meaning that the map is used unscaled.
        let [base_color, emission] = [("kd", &diffuse), ("ke", &emissive_map)]
            .map(|(key, map)| self.color(key).filter(|color| map.is_none() || *color != Vec3::ZERO));
        let strength = emission.map_or(1.0, |color| color.max_element().clamp(1.0, 1e6));
        let srgb = |color: Vec3| Color(color.to_array().map(|channel| linear_to_srgb(channel.clamp(0.0, 1.0))));
        let mut material = Material {
            base_color: base_color.map(srgb),
            roughness,
            metallic: Some(metallic),
            normal_scale: normal.as_ref().map_or(1.0, |map| map.bump_scale.clamp(-100.0, 100.0)),
            emissive: emission.map(|color| srgb(color / strength)),
            emissive_strength: strength,
            alpha: has_alpha.then_some(Alpha::Blend),
            opacity,
            sheen: self.fraction("ps").filter(|sheen| *sheen > 0.0),
            ..Material::default()
        };
        self.note_unused();

        let texture_map = [diffuse, metallic_roughness, normal, occlusion, emissive_map];
        let first = texture_map.iter().flatten().next().map_or(Affine2::IDENTITY, |map| map.uv_transform);
        let uv_transforms = texture_map.each_ref().map(|map| map.as_ref().map_or(first, |map| map.uv_transform));
        let samplers = texture_map.each_ref().map(|map| map.as_ref().map(|map| map.sampler).unwrap_or_default());
        for (slot, map) in material.image_slots_mut().into_iter().zip(texture_map) {
            *slot = map.map(|map| map.image);
        }
        MtlMaterial { material: MeshMaterial { material, samplers }, uv_transforms }
    }

    /// Roughness and metalness share one texture. Returns the metallic factor and that texture.
    fn metallic_and_map(&mut self) -> (f32, Option<TextureMap>) {
        let (metallic, roughness_map, metal_map) = (self.fraction("pm"), self.map("map_pr"), self.map("map_pm"));
        let metallic = metallic.unwrap_or(0.0);
        match (roughness_map, metal_map) {
            (Some(map), metal_map) if map.has_image_of(&metal_map) => (1.0, Some(map)),
            (roughness_map, metal_map) => {
                // A roughness-only map would scale metalness too, which is harmless only if that is 0.
                let is_usable = metallic == 0.0;
                if metal_map.is_some() {
                    self.log.unused.insert("a `map_Pm` that is not the image of `map_Pr`".into());
                }
                if roughness_map.is_some() && !is_usable {
                    self.log.unused.insert("the `map_Pr` of a metal".into());
                }
                (metallic, roughness_map.filter(|_| is_usable))
            }
        }
    }

    /// Exporters write some statements for every material. They are not reported when they have their usual values.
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
                self.log.unused.insert(format!("`{keyword:.40}`"));
            }
        }
    }

    fn take<T>(&mut self, key: &str, parse: impl FnOnce(&str, &mut ImportLog) -> Result<T, Diagnostic>) -> Option<T> {
        let (line, _, rest) = self.statements.remove(key)?;
        let outcome = parse(&rest, self.log);
        outcome.map_err(|problem| self.log.warn(problem.in_file(self.path).at(self.text, line + 1, 1))).ok()
    }

    /// A single number is used for all three channels.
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

    fn fraction(&mut self, key: &str) -> Option<f32> {
        self.number(key).map(|number| number.clamp(0.0, 1.0))
    }

    fn map(&mut self, key: &str) -> Option<TextureMap> {
        let path = self.path;
        self.take(key, |rest, log| TextureMap::parse(rest, path, log))
    }
}
