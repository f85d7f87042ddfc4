//! Checks every Rust struct that is shared with the shaders under `sim/` against naga's layout of it. Needs no GPU.

use super::records::*;
use super::reduction::PartialSum;
use super::tie_records::*;
use crate::Vertex;
use naga::{Handle, Module, Type, TypeInner};
use std::collections::{BTreeMap, BTreeSet};
use std::mem::offset_of;

/// A struct's size, and the name and offset of each field but its padding.
type Layout = (usize, Vec<(String, usize)>);

macro_rules! layout {
    ($wgsl:ident = $rust:ty: $($field:ident)*) => {
        (stringify!($wgsl), (size_of::<$rust>(), vec![$((stringify!($field).to_owned(), offset_of!($rust, $field))),*]))
    };
}

fn rust_layouts() -> Vec<(&'static str, Layout)> {
    vec![
        layout!(Body = BodyRecord: gravity damping origin flags broad_eddies gust_phase fine_eddies
            wind_response dt inv_dt substeps start_time velocity density teleport blast grab collision garment air gas fem stretch membrane
            bending shear first_zone grid texture_tiling ranges weight_ratio unit_mass),
        layout!(Teleport = TeleportRecord: rotation translation),
        layout!(Blast = BlastRecord: center radius speed),
        layout!(Grab = GrabRecord: goal particle radius max_delta_velocity),
        layout!(Fem = FemRecord: max_stiffening shear_factor bulk_factor poisson_ratio),
        layout!(Stretch = StretchRecord: line_spacing compliance locked_compliance locking_stretch strain_limit
            tether_stretch tearing_stretch warning_stretch spacing line_iterations),
        layout!(Membrane = MembraneRecord: stiffness compression shear locked strength),
        layout!(Bending = BendingRecord: along_lines twist stiffness damping_time),
        layout!(Shear = ShearRecord: stiffness max_squares damping_time),
        layout!(Collision = CollisionRecord: frame_velocity thickness friction ground_height first_shape anchor_count
            shape_count mesh_count first_pair pair_count margin mesh_speed sticking_speed),
        layout!(Grid = GridRecord: columns rows uv_step),
        layout!(BufferRanges = BufferRanges: first_particle particle_count first_rest first_neighbour first_pin
            first_pin_constraint first_patch_word first_patch_constraint first_source first_vertex vertex_count
            first_cell cell_count first_skin_vertex first_render_vertex first_leaf leaf_count first_bvh_node
            first_bounded_leaf first_triangle triangle_count first_yarn_node yarn_node_count first_frame first_ordered
            first_skin_particle first_skin_influence first_skin_morph),
        layout!(Garment = GarmentRecord: center max_distance air_velocity backstop air_spin drive gained_velocity
            backstop_radius gained_spin is_strict turn first_row rows_per_pose first_weight),
        layout!(SkinParticle = SkinParticle: position max_distance normal backstop drive first_influence end_influence
            first_morph end_morph depth),
        layout!(SkinInfluence = SkinInfluence: bone weight),
        layout!(SkinMorph = SkinMorph: shift weight),
        layout!(Particle = Particle: position inverse_mass velocity margin),
        layout!(RestState = RestState: position area first_neighbour run_ends piece longest_edge),
        layout!(Neighbour = Neighbour: offset length along_u along_v),
        layout!(Frame = FrameRecord: velocity angular_velocity),
        layout!(Pin = Pin: anchor first_constraint end_constraint),
        layout!(PinConstraint = PinConstraint: pin length compliance),
        layout!(DistanceConstraint = DistanceConstraint: ends length),
        layout!(Triangle = Triangle: corners area wings min_height tangent_weights rest_angles stiffness_factor bending_diagonal
            thread_factors bending_products shear_and_strength_factors),
        layout!(YarnNode = YarnNode: ends mass_weights compliance fraction length),
        layout!(KinematicShape = KinematicShape: position kind rotation end_rotation velocity friction
            angular_velocity radius half_size proxy pivot mesh_offset triangle_count descendant_count is_of_wearer),
        layout!(Proxy = ProxyRecord: rotation inverse_inertia fixed_point_scale acceleration velocity_per_unit
            angular_acceleration dt previous_position_drift substeps previous_rotation_drift first_substep
            position_drift touched rotation_drift stored_energy velocity resilience angular_velocity contact_mass
            path_velocity max_damping_gain damping_velocity damping_angular_velocity impulse_sums),
        layout!(CollisionPair = CollisionPair: origin_offset separation away friction bodies reach crossing_count
            contour_gradient),
        layout!(Leaf = Leaf: faces neighbours ring rest_center diameter),
        layout!(ListCounts = ListCounts: lengths peaks),
        layout!(Statistics = Statistics: stretch peak_squared touching pressed crossings surface_sums),
        layout!(Tie = TieRecord: point kind velocity first_term axis term_count force patch_count impulse shape
            recent_force slack measured is_pin ring rope),
        layout!(TieTerm = TieTerm: body particle weight),
        layout!(Ring = RingRecord: direction coordinate min max gap friction start travel room block),
        layout!(RingBlock = RingBlock: first mass travel room grip),
        layout!(RopeResponse = RopeResponse: taut_stiffness sagging_stiffness transverse_stiffness damping_time tension
            winch_reserve hauled far_inverse_mass far_acceleration far_shift far_speed),
        layout!(Job = Job: body first),
        layout!(Wind = WindRecord: direction strength gust_strength gust_spacing turbulence air_density),
        layout!(Air = AirRecord: wave_velocity lift_slope wave_vector wave_phase wave_center first_probe end_probe),
        layout!(Gas = GasRecord: gradient pressure correction outward fixed_point_scales),
        layout!(Probe = ProbeRecord: position particle),
        layout!(Zone = ZoneRecord: rotation center kind inverse_half_size shape direction strength lift inflow
            porosity sharpness eye),
        layout!(VertexSource = VertexSource: particle u v normal tangent shift),
        layout!(Cell = Cell: corners gradients hourglass_weights inverse_half_size volume),
        layout!(SkinVertex = SkinVertex: corners weights handedness normal u tangent v),
        layout!(RenderVertex = RenderVertex: corners handedness weights u offset v normal tangent),
        layout!(Vertex = Vertex: position u normal v tangent handedness),
    ]
}

/// Adds a type and those within it, if they are structs.
fn add_structs(module: &Module, ty: Handle<Type>, layouts: &mut BTreeMap<String, Layout>) {
    match &module.types[ty].inner {
        TypeInner::Array { base, .. } => add_structs(module, *base, layouts),
        TypeInner::Struct { members, span } => {
            let fields = members.iter().map(|member| (member.name.clone().unwrap(), member.offset as usize));
            layouts.insert(module.types[ty].name.clone().unwrap(), (*span as usize, fields.collect()));
            members.iter().for_each(|member| add_structs(module, member.ty, layouts));
        }
        _ => {}
    }
}

/// Of every struct in a buffer, and of the two that are stored as plain vectors.
fn wgsl_layouts() -> BTreeMap<String, Layout> {
    let mut layouts = BTreeMap::new();
    let passes =
        halyard_shaders::BUILT_IN.iter().filter(|(name, text)| name.starts_with("sim/") && text.contains("@compute"));
    for (name, _) in passes {
        let module = halyard_shaders::compile(name, &BTreeMap::new()).unwrap_or_else(|error| panic!("{error}")).module;
        let bound = module.global_variables.iter().filter(|(_, it)| it.binding.is_some()).map(|(_, it)| it.ty);
        let unpacked = module.types.iter().filter(|(_, ty)| matches!(ty.name.as_deref(), Some("Particle" | "Vertex")));
        bound.chain(unpacked.map(|(ty, _)| ty)).for_each(|ty| add_structs(&module, ty, &mut layouts));
    }
    layouts
}

#[test]
fn every_shared_struct_has_the_same_layout_in_rust_and_wgsl() {
    let mut wgsl = wgsl_layouts();
    for (name, layout) in rust_layouts() {
        assert_eq!(wgsl.remove(name), Some(layout), "{name}");
    }
    // The CPU knows only the sizes of these.
    let scratch = SCRATCH_BYTES as usize;
    for (name, size) in [
        ("PackedParticle", size_of::<Particle>()),
        ("Substep", size_of::<[u32; 2]>()),
        ("TickState", scratch),
        ("SkinTarget", SKIN_TARGET_BYTES as usize),
        ("Bounds", scratch),
        ("BvhNode", BVH_NODE_BYTES as usize),
        ("LeafPair", LIST_ENTRY_BYTES[LEAF_PAIRS] as usize),
        ("Candidate", LIST_ENTRY_BYTES[CANDIDATES] as usize),
        ("Contact", LIST_ENTRY_BYTES[CONTACTS] as usize),
    ] {
        assert_eq!(wgsl.remove(name).map(|(size, _)| size), Some(size), "{name}");
    }
    assert_eq!(BTreeSet::from_iter(wgsl.into_keys()), BTreeSet::new(), "these structs are not checked");
}

/// The shader writes it as an array of words.
#[test]
fn a_partial_sum_has_its_words_where_the_reduction_writes_them() {
    let shader = halyard_shaders::built_in("sim/step/measure.wgsl").unwrap();
    for (constant, bytes) in [
        ("FIRST_INTEGER", offset_of!(PartialSum, overstretched)),
        ("FIRST_SUM", offset_of!(PartialSum, moment)),
        ("FIRST_EXTRA_WORD", offset_of!(PartialSum, extra)),
        ("FIRST_MOTION_WORD", offset_of!(PartialSum, motion)),
        ("WORDS", size_of::<PartialSum>()),
    ] {
        assert!(shader.contains(&format!("const {constant} = {}u;", bytes / 4)), "{constant}");
    }
}
