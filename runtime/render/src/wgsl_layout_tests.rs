//! Checks every struct that Rust shares with the render shaders against the layout that naga computes. Needs no GPU.

use crate::cascades::Cascade;
use crate::characters::skinning::Counts;
use crate::characters::tables::{Displacement, Influence};
use crate::instance::Instance;
use crate::interpolation::Interpolation;
use crate::lamps::Lamp;
use crate::lights::Lights;
use crate::overlays::{Overlay, OverlayPoint};
use crate::sky_occlusion::SkyRing;
use crate::view::View;
use halyard_geometry::mesh::VertexAttributes;
use halyard_gpu::shader;
use halyard_physics::{TopologyView, Vertex};
use naga::{Binding, TypeInner};
use std::mem::offset_of;

const SURFACE: &str = "render/surface.wgsl";
const OVERLAYS: &str = "render/overlays.wgsl";
const INTERPOLATE: &str = "render/interpolate.wgsl";
const SKINNING: &str = "render/skinning.wgsl";

/// Names and byte offsets.
type Fields = Vec<(String, usize)>;

/// The size of a Rust struct and the listed fields. Each is named by its last segment, or by what follows `as`.
macro_rules! rust_layout {
    ($type:ty: $($($path:ident).+ $(as $name:ident)?),+) => {{
        let last = |names: &[&str]| names[names.len() - 1].to_owned();
        let fields = vec![$((last(&[$(stringify!($path),)+ $(stringify!($name))?]), offset_of!($type, $($path).+))),+];
        (size_of::<$type>(), fields)
    }};
}

/// The size and the members of a WGSL struct, each with the size of its type.
fn wgsl_struct(file: &str, name: &str) -> (usize, Vec<(naga::StructMember, u32)>) {
    let module = &shader::compile(file, &Default::default()).unwrap().module;
    let (_, found) = module.types.iter().find(|(_, ty)| ty.name.as_deref() == Some(name)).expect(name);
    let TypeInner::Struct { members, span } = &found.inner else { panic!("{name} is not a struct") };
    let sized = |member: &naga::StructMember| (member.clone(), module.types[member.ty].inner.size(module.to_ctx()));
    (*span as usize, members.iter().map(sized).collect())
}

/// The layout of a struct in a buffer, with its size rounded up to `alignment`.
fn buffer_layout(file: &str, name: &str, alignment: usize) -> (usize, Fields) {
    let (size, members) = wgsl_struct(file, name);
    let fields = members.into_iter().map(|(member, _)| (member.name.unwrap(), member.offset as usize));
    (size.next_multiple_of(alignment), fields.collect())
}

/// The bytes that a struct of vertex inputs reads, and the offset from which `attributes` feed each member.
fn input_layout(name: &str, attributes: &[wgpu::VertexAttribute]) -> (usize, Fields) {
    let (mut total, mut fields) = (0, Vec::new());
    for (member, size) in wgsl_struct(SURFACE, name).1 {
        let Some(Binding::Location { location, .. }) = member.binding else { panic!("{member:?} has no location") };
        let attribute = attributes.iter().find(|attribute| attribute.shader_location == location).unwrap();
        assert_eq!(attribute.format.size(), u64::from(size), "{member:?}");
        total += size as usize;
        fields.push((member.name.unwrap(), attribute.offset as usize));
    }
    (total, fields)
}

#[test]
fn uniforms_match_wgsl() {
    assert_eq!(
        buffer_layout(SURFACE, "View", 256),
        rust_layout!(View: clip_from_eye, shadow_from_eye, right, haze_distance, up, shadow_texel, forward,
            orthographic_depth, to_sun, grid_spacing, grid_center),
    );
    assert_eq!(buffer_layout(SURFACE, "Cascade", 1), rust_layout!(Cascade: shadow_from_eye, texel));
    assert_eq!(
        buffer_layout(SURFACE, "Lights", 1),
        rust_layout!(Lights: cascades, sun, cascade_count, zenith, sky_intensity, horizon, haze, ground, exposure,
            sky_turn, has_image, is_draft, grid.clusters, grid.cluster_words, grid.slicing, grid.cluster_pixels,
            grid.lamp_count, picture_size, star_brightness, twinkle, star_phase, bloom, lamp_atlas_columns,
            sky_maps.sky_rings, sky_maps.sky_center, sky_maps.sky_ring_count, sky_maps.sky_texel, sky_maps.sky_width,
            sky_maps.sky_depth, sky_maps.sky_occlusion),
    );
    assert_eq!(buffer_layout(SURFACE, "SkyRing", 1), rust_layout!(SkyRing: right, up, to_sky, shift_x, shift_y));
    assert_eq!(
        buffer_layout(OVERLAYS, "Overlay", 1),
        rust_layout!(Overlay: rotation, translation, first_point, color, pin_size, max_strain, compression_weight, ramp),
    );
    assert_eq!(buffer_layout(INTERPOLATE, "Interpolation", 16), rust_layout!(Interpolation: fraction, vertex_count));
    assert_eq!(buffer_layout(SKINNING, "Counts", 16), rust_layout!(Counts: vertices, bones, weights, characters));
}

#[test]
fn storage_records_match_wgsl() {
    assert_eq!(
        buffer_layout(SURFACE, "Lamp", 1),
        rust_layout!(Lamp: position, range, color, cone_scale, axis, cone_offset, first_map, map_count),
    );
    assert_eq!(
        buffer_layout(INTERPOLATE, "Vertex", 1),
        rust_layout!(Vertex: position, u, normal, v, tangent, handedness)
    );
    assert_eq!(buffer_layout(OVERLAYS, "OverlayPoint", 1), rust_layout!(OverlayPoint: position, velocity, margin));
    assert_eq!(buffer_layout(SKINNING, "Vertex", 1), buffer_layout(INTERPOLATE, "Vertex", 1));
    assert_eq!(buffer_layout(SKINNING, "Influence", 1), rust_layout!(Influence: bone, weight));
    assert_eq!(buffer_layout(SKINNING, "Displacement", 1), rust_layout!(Displacement: position, weight_index, normal));
}

/// These have no fields that this crate can name.
#[test]
fn records_from_other_crates_have_the_stride_of_their_wgsl() {
    fn element_size<Owner, Element>(_: fn(&Owner) -> Vec<Element>) -> usize {
        size_of::<Element>()
    }
    assert_eq!(wgsl_struct(SURFACE, "SlotUvs").0, element_size(|it: &VertexAttributes| it.slot_uvs.clone()));
    assert_eq!(6 * wgsl_struct(OVERLAYS, "StrainGauge").0, element_size(TopologyView::gauges));

    let (size, fields) = buffer_layout("sim/data.wgsl", "Particle", 1);
    assert_eq!((size, fields[..1].to_vec()), rust_layout!(OverlayPoint: position));
}

/// A member may pack several fields into one vector, and is then checked against the first of them.
#[test]
fn vertex_inputs_match_wgsl() {
    assert_eq!(input_layout("Vertex", Vertex::LAYOUT.attributes), rust_layout!(Vertex: position, normal, tangent));
    assert_eq!(
        input_layout("Instance", &Instance::ATTRIBUTES),
        rust_layout!(Instance: rotation, translation, scale, base_color, roughness as finish, emissive,
            tiling as mapping, normal_scale as detail, flags, id),
    );
}
