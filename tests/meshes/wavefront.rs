//! OBJ files, and the options and mending that every format shares.

use super::{assert_refused, assert_solid, clean, cuboid, import, obj};
use crate::harness::assert_near;
use glam::{Vec3, vec2, vec3};
use halyard_runtime::geometry::mesh::Mesh;
use halyard_runtime::scene::{MeshSource, UpAxis};

/// Two squares side by side, whose shared edge is written twice. The second's texture is mirrored.
pub const TEXTURED_QUADS: &str = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nv 1 -0 0\nv 2 0 0\nv 2 1 0\nv 1.0000001 1 0
vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nvn 0 0 1\nf 1/1/1 2/2/1 3/3/1 4/4/1\nf 5/2/1 6/1/1 7/4/1 8/3/1\n";

fn model() -> MeshSource {
    MeshSource::new("model.obj")
}

fn cube() -> String {
    cuboid(Vec3::ZERO, Vec3::ONE)
}

fn inside_out(text: &str) -> String {
    let turn = |line: &str| match line.strip_prefix("f ") {
        Some(corners) => format!("f {}\n", corners.rsplit(' ').collect::<Vec<_>>().join(" ")),
        None => format!("{line}\n"),
    };
    text.lines().map(turn).collect()
}

#[track_caller]
fn mended(text: &str, words: &str) -> Mesh {
    let (mesh, warnings) = import(&model(), text, &[]).unwrap();
    assert!(warnings.len() == 1 && warnings[0].cause.contains(words), "{warnings:?}");
    assert_eq!(warnings[0].file.as_deref(), Some("model.obj"));
    mesh
}

#[test]
fn a_bare_cube_gains_hard_normals_and_uvs() {
    let mesh = obj(&cube());
    assert_solid(&mesh, 1.0);
    assert_eq!((mesh.positions.len(), mesh.vertices.len(), mesh.triangles.len()), (8, 24, 12));
    assert!(mesh.vertices.iter().all(|vertex| vertex.normal.abs().max_element() == 1.0));
    for [a, b, c] in mesh.triangles.iter().map(|triangle| triangle.map(|at| mesh.vertices[at as usize].uv)) {
        assert_eq!((b - a).perp_dot(c - a).abs(), 1.0);
    }
}

#[test]
fn a_gentle_fold_without_normals_is_shaded_smooth() {
    let mesh = obj("v 0 0 0\nv 0 1 0\nv -1 0 -0.2\nv 1 0 -0.2\nf 1 2 3\nf 1 4 2");
    assert_eq!(mesh.vertices.len(), 4);
    assert!(mesh.vertices[0].normal.abs_diff_eq(Vec3::Z, 1e-6));
}

#[test]
fn welding_joins_a_seam_and_keeps_the_texture_on_each_side() {
    let mesh = obj(TEXTURED_QUADS);
    assert_eq!((mesh.positions.len(), mesh.vertices.len(), mesh.open_edges()), (6, 8, 6));
    for (index, vertex) in mesh.vertices.iter().enumerate() {
        let (at, side) = (mesh.positions[vertex.position as usize], if index < 4 { 1.0 } else { -1.0 });
        assert_eq!(vertex.uv, vec2(1.0 - (at.x - 1.0).abs(), 1.0 - at.y));
        assert_eq!((vertex.tangent, vertex.handedness), (Vec3::X * side, side));
    }
}

#[test]
fn faces_without_uvs_leave_those_of_other_faces_alone() {
    let (alone, mixed) = (obj(TEXTURED_QUADS), obj(&format!("{TEXTURED_QUADS}v 1 2 0\nf 4 3 9\n")));
    assert_eq!(
        mixed.vertices[..8].iter().map(|at| at.uv).collect::<Vec<_>>(),
        alone.vertices.iter().map(|at| at.uv).collect::<Vec<_>>()
    );
    assert_near(mixed.area(), 2.5, 1e-6);
}

#[test]
fn how_a_file_is_typed_does_not_change_the_mesh() {
    let plain = TEXTURED_QUADS;
    let variants = [
        format!("\u{feff}{}", plain.replace('\n', "\r\n")).into_bytes(),
        plain.replace('\n', "\r").into_bytes(),
        plain.replace('\n', " # note\n\n  ").replace(' ', "\t").into_bytes(),
        plain.replace(" 2/2/1", " \\\n2/2/1").replace("v 2 0 0", "v 2.0 +0 0e0 1").into_bytes(),
        [b"# caf\xe9\ns off\nusemtl (null)\n", plain.as_bytes()].concat(),
    ];
    for bytes in variants {
        assert_eq!(clean(&MeshSource::new("MODEL.OBJ"), bytes), obj(plain));
    }
}

#[test]
fn what_is_not_a_face_is_left_out_and_named() {
    let text = format!("{TEXTURED_QUADS}l 1 2\np 1\ncstype bezier\nlod 3");
    assert_eq!(mended(&text, "`lod` statements, free-form curves and surfaces, points and lines"), obj(TEXTURED_QUADS));
    assert_eq!(mended(&format!("usemtl red\n{}", cube()), "no material file defines `red`"), obj(&cube()));
    mended(&format!("s 1\n{}", cube()), "smoothing groups");
}

#[test]
fn a_normal_that_windows_prints_as_no_number_is_worked_out() {
    for nan in ["-nan(ind)", "nan(snan)", "-1.#IND00", "1.#QNAN0", "1.#INF"] {
        let text = format!("v 0 0 0\nv 1 0 0\nv 1 1 0\nvn {nan} {nan} {nan}#note\nf 1//1 2//1 3//1");
        assert_eq!(mended(&text, "normal or UV of 3 corners").vertices[0].normal, Vec3::Z);
    }
}

#[test]
fn a_concave_face_is_covered_once_from_whichever_corner_it_starts() {
    // An L, with one more corner halfway along its foot.
    let vertices = "v 0 0 0\nv 0 1 0\nv 0 2 0\nv 0 2 1\nv 0 1 1\nv 0 1 2\nv 0 0 2\n";
    for start in 0..7 {
        let corners: Vec<_> = (0..7).map(|step| ((start + step) % 7 + 1).to_string()).collect();
        let (mesh, _) = import(&model(), format!("{vertices}f {}", corners.join(" ")), &[]).unwrap();
        assert_eq!((mesh.area(), mesh.positions.len(), mesh.open_edges()), (3.0, 7, 7));
        assert!(mesh.vertices.iter().all(|vertex| vertex.normal == Vec3::X));
    }
}

#[test]
fn scale_and_up_axis_place_the_mesh() {
    let mut source = model();
    (source.scale, source.up) = (0.5, UpAxis::Z);
    let mesh = clean(&source, cuboid(Vec3::ZERO, vec3(2.0, 4.0, 6.0)));
    assert_eq!(mesh.bounds(), [vec3(0.0, 0.0, -2.0), vec3(1.0, 3.0, 0.0)]);
    assert_solid(&mesh, 6.0);
    assert!(clean(&source, TEXTURED_QUADS).vertices.iter().all(|vertex| vertex.normal == Vec3::Y));
}

#[test]
fn an_object_or_group_is_taken_by_name() {
    let [lid, leg] = [2.0, 3.0].map(|side| cuboid(Vec3::splat(side * side), Vec3::splat(side)));
    let text = format!("o Big crate\n{}g lid wood\n{lid}o Table\ng wood\n{leg}", cube());
    let mut source = model();
    for (name, volume) in [("Big crate", 9.0), ("lid", 8.0), ("wood", 35.0), ("Table", 27.0)] {
        source.node = Some(name.into());
        assert_solid(&clean(&source, &text), volume);
    }
    source.node = Some("tabel".into());
    assert_refused(&source, &text, "did you mean `Table`? the file has `Big crate`, `Table`, `lid`");
}

#[test]
fn subdivision_keeps_the_shape_and_the_texture() {
    let mut source = model();
    source.subdivide = 2;
    let mesh = clean(&source, cube());
    assert_solid(&mesh, 1.0);
    assert_eq!((mesh.triangles.len(), mesh.vertices.len()), (12 * 16, 6 * 25));
    let mesh = clean(&source, TEXTURED_QUADS);
    for vertex in &mesh.vertices {
        let at = mesh.positions[vertex.position as usize];
        assert_eq!(vertex.uv, vec2(1.0 - (at.x - 1.0).abs(), 1.0 - at.y));
    }
    for times in [10, u32::MAX] {
        source.subdivide = times;
        assert_refused(&source, cube(), "use 9 or less");
    }
}

#[test]
fn flat_and_repeated_triangles_are_dropped() {
    let mesh = mended(
        &format!("{}v 0 0 0\nf 1 9 2\nf 3 3 3\nf 4 3 1\n", cube()),
        "2 triangles of no area, dropped 1 repeated",
    );
    assert_eq!(mesh, obj(&cube()));
}

#[test]
fn dropping_a_sliver_opens_no_crack() {
    // A tetrahedron, one side of which has a point halfway along an edge.
    let text = "v 0 0 0\nv 2 0 0\nv 0 3 0\nv 0 0 1\nv 1 0 0\nf 1 3 2\nf 1 4 3\nf 2 3 4\nf 1 5 4\nf 5 2 4\nf 1 2 5";
    assert_solid(&mended(text, "1 triangle of no area"), 1.0);
}

#[test]
fn closed_pieces_end_up_facing_out() {
    let one_side_wrong = cube().replace("f -8 -6 -5 -7", "f -7 -5 -6 -8");
    assert_solid(&mended(&one_side_wrong, "turned over 2 triangles"), 1.0);
    let one_piece_wrong = [cube(), inside_out(&cuboid(Vec3::splat(2.0), Vec3::splat(2.0)))].concat();
    assert_solid(&mended(&one_piece_wrong, "turned over 12 triangles"), 9.0);
}

#[test]
fn a_hollow_stays_hollow() {
    let shell = [cuboid(Vec3::NEG_ONE, Vec3::splat(3.0)), inside_out(&cube())].concat();
    assert_solid(&obj(&shell), 26.0);
    assert_solid(&mended(&inside_out(&shell), "turned over 24 triangles"), 26.0);
    let rattle = [shell, cuboid(Vec3::splat(0.25), Vec3::splat(0.5))].concat();
    assert_solid(&obj(&rattle), 26.125);
    assert_solid(&mended(&inside_out(&rattle), "turned over 36 triangles"), 26.125);
}

#[test]
fn an_open_sheet_is_wound_as_most_of_it_was() {
    let mesh = mended("v 0 0 0\nv 1 0 0\nv 0 1 0\nv 3 3 0\nf 1 3 2\nf 2 4 3", "turned over 1 triangle");
    assert!(mesh.vertices.iter().all(|vertex| vertex.normal == Vec3::Z));
}

#[test]
fn a_normal_that_is_not_a_number_is_worked_out_afresh() {
    assert_eq!(mended(&TEXTURED_QUADS.replace("vn 0 0 1", "vn nan 0 1"), "not a number"), obj(TEXTURED_QUADS));
}

#[test]
fn a_missing_material_file_is_only_a_warning() {
    let text = format!("mtllib my paint.mtl\nusemtl red\n{}", cube());
    assert_solid(&mended(&text, "`my paint.mtl` is missing"), 1.0);
    let (_, warnings) =
        import(&MeshSource::new("art/model.obj"), text, &[("art/my paint.mtl", b"newmtl red")]).unwrap();
    assert_eq!(warnings, []);
}

#[test]
fn a_faulty_line_is_pointed_at() {
    for (line, cause) in [
        ("v 1 2", "a number is missing"),
        ("v 1,5 2 3", "a number is missing or cannot be read"),
        ("v 1 nan 3", "a vertex is not a finite number"),
        ("v 1 1e99 3", "a vertex is not a finite number"),
        ("f 1 2 9", "a face uses a vertex that is not among the file's 8"),
        ("f 1 2 -9", "a face uses a vertex that is not among"),
        ("f 0 1 2", "a face uses vertex 0"),
        ("f 1/1 2/1 3/1", "a face uses a UV that is not among"),
        ("f 1 2 x", "a corner of this face cannot be read"),
        ("f 1 2", "a face has fewer than three corners"),
    ] {
        assert_refused(&model(), format!("{}{line}", cube()), &format!("model.obj:15:1: {cause}"));
    }
    assert_refused(&model(), "v 0 0 0\nv 1 0 0\nl 1 2", "has no triangles");
    assert_refused(&model(), "v 0 0 0\nv 1 0 0\nv 2 0 0\nf 1 2 3", "no triangle has any area");
    assert_refused(&model(), "v 0 0 0\nv 1e30 0 0\nv 0 1 0\nf 1 2 3", "from the origin");
}
