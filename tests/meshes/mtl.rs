//! The colours of OBJ files: `.mtl` libraries and vertex colours.

use super::{import, obj};
use glam::{Vec4, vec2, vec4};
use halyard_runtime::Diagnostic;
use halyard_runtime::geometry::mesh;
use halyard_runtime::geometry::mesh::{Mesh, Wrap};
use halyard_runtime::scene::{Alpha, Color, Material, MeshSource};

const CORNERS: &str = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n";

/// A square with one material, whose statements start on line 2 of `art/paints/all.mtl`.
fn painted(statements: &str) -> (Mesh, Vec<Diagnostic>) {
    let text = format!("mtllib paints\\all.mtl\n{CORNERS}usemtl Material #25\nf 1/1 2/2 3/3 4/4");
    let library = format!("newmtl Material #25\r\n{statements}\nnewmtl spare\nmap_Kd spare.tga");
    import(&MeshSource::new("art/it.obj"), text, &[("art/paints/all.mtl", library.as_bytes())]).unwrap()
}

#[track_caller]
fn material(statements: &str) -> Material {
    let (mesh, warnings) = painted(statements);
    assert_eq!(warnings, []);
    mesh.main_material().unwrap().clone()
}

#[test]
fn the_numbers_of_a_material_are_read() {
    let old = material("Kd 1 0.216 0 # orange\nKe 4 0 0\nNs 250\nTr 0.25\nKa 1 1 1\nKs 0.5 0.5 0.5\nNi 1.45\nillum 2");
    assert_eq!(
        (old.base_color(), old.emissive(), old.emissive_strength),
        (Color([255, 128, 0]), Color([255, 0, 0]), 4.0)
    );
    assert_eq!((old.roughness(), old.metallic(), old.opacity, old.alpha()), (0.5, 0.0, 0.75, Alpha::Blend));
    let new = material("kd 1\nNs 250\nPr 0.125\nPm 1\nPs 0.5\nd 1\nTr 1");
    assert_eq!((new.base_color(), new.roughness(), new.metallic()), (Color([255; 3]), 0.125, 1.0));
    assert_eq!((new.sheen, new.alpha()), (Some(0.5), Alpha::Opaque));
}

#[test]
fn maps_are_found_from_the_library_and_fill_their_slots() {
    let maps = material(
        "Kd 0 0 0\nmap_Kd ..\\my maps\\red 2.PNG\nmap_d ../my maps/red 2.PNG\nmap_Pr rough.jpg\nnorm -bm 2 bumps.png\n\
         map_Ka dirt.png\nmap_Ke C:\\Users\\me\\glow.png",
    );
    let expected = ["my maps/red 2.PNG", "paints/rough.jpg", "paints/bumps.png", "paints/dirt.png", "paints/glow.png"];
    assert_eq!(maps.image_slots().map(Option::unwrap), expected.map(|name| format!("art/{name}")));
    assert_eq!((maps.base_color(), maps.emissive(), maps.alpha()), (Color([255; 3]), Color([255; 3]), Alpha::Blend));
    assert_eq!([maps.roughness(), maps.metallic(), maps.normal_scale], [1.0, 0.0, 2.0]);
}

#[test]
fn a_maps_options_move_scale_and_clamp_it() {
    let (mesh, _) = painted("map_Kd -s 2 4 1 -clamp on -o 0.5 -1 a.png\nmap_Ke -o 0.25 b.png");
    for (vertex, [.., glow]) in mesh.vertices.iter().zip(&mesh.attributes.slot_uvs) {
        let at = mesh.positions[vertex.position as usize];
        assert_eq!([vertex.uv, *glow], [vec2(2.0 * at.x + 0.5, 2.0 - 4.0 * at.y), vec2(at.x + 0.25, 1.0 - at.y)]);
    }
    assert_eq!(mesh.attributes.slot_uvs.len(), 4);
    assert_eq!([0, 4].map(|slot| mesh.parts[0].samplers[slot].wrap), [[Wrap::Clamp; 2], [Wrap::Repeat; 2]]);
}

#[test]
fn what_a_library_gets_wrong_or_asks_in_vain_is_named() {
    let (mesh, warnings) =
        painted("Kd spectral sun.rfl\nmap_Kd -mm 0 2 ../notes.txt\nKs 1 0 0\nbump h.png\nmap_d m.png");
    let said = warnings.iter().map(|warning| warning.to_string()).collect::<String>();
    for words in ["all.mtl:2:1", "all.mtl:3:1", "`../notes.txt` is not read", "`-mm`", "`Ks`", "`bump`", "`map_d`"] {
        assert!(said.contains(words), "{words}: {said}");
    }
    assert_eq!(mesh.main_material().unwrap().images().count(), 0);
}

#[test]
fn a_library_is_asked_for_only_if_it_is_an_mtl_that_a_face_needs() {
    let text = format!(
        "mtllib ../notes.txt\nmtllib a.mtl B.MTL c.mtl\n{CORNERS}usemtl red\nf 1 2 3\nusemtl blue\nf 1 3 4\nusemtl none"
    );
    let mut asked = Vec::new();
    let (mesh, warnings) = mesh::import(&MeshSource::new("it.obj"), &mut |name| {
        asked.push(name.to_owned());
        let contents = match name {
            "it.obj" => &text,
            "a.mtl" => "newmtl blue\nKd 0 0 1",
            _ => "newmtl red\nKd 1 0 0",
        };
        Ok(contents.as_bytes().into())
    })
    .unwrap();
    assert_eq!(asked, ["it.obj", "a.mtl", "B.MTL"]);
    let colors = mesh.parts.iter().map(|part| part.material.as_ref().unwrap().base_color().0);
    assert_eq!(Vec::from_iter(colors), [[255, 0, 0], [0, 0, 255]]);
    assert!(warnings[0].cause.contains("`../notes.txt` is not read") && warnings[1].cause.contains("`c.mtl`"));
}

#[test]
fn vertex_colours_are_srgb_from_0_to_1_or_bytes() {
    for orange in ["1 0.50196 0", "255 128 0", "1 0.50196 0 1"] {
        let mesh = obj(&format!("v 0 0 0 1\nv 1 0 0 {orange}\nv 0 1 0\nf 1 2 3"));
        let [first, second, third] = mesh.attributes.colors[..] else { panic!() };
        assert!([first, third] == [Vec4::ONE; 2] && second.abs_diff_eq(vec4(1.0, 0.2159, 0.0, 1.0), 1e-4), "{second}");
        assert_eq!(mesh.main_material().unwrap().base_color(), Color([255; 3]));
    }
}
