// The parameters of one cloth or soft body for one tick, grouped by the pass that reads them.
// `solver/records.rs` mirrors these structs, and a unit test compares the layouts.

struct Body {
    gravity: vec3f,
    // The fraction of velocity that is left after one substep.
    damping_factor: f32,
    // The world position that particle positions are offsets from.
    origin: vec3f,
    flags: u32,
    // The origin's phase in the wind's two octaves of noise and in its gusts.
    // Users' overrides of `wind.wgsl` read these three by name.
    broad_eddies: vec3f,
    gust_phase: f32,
    fine_eddies: vec3f,
    wind_response: f32,
    // The length of a substep, in seconds.
    dt: f32,
    inv_dt: f32,
    // Zero if no time passes for this body.
    substeps: u32,
    // Simulated seconds at the start of the tick.
    start_time: f32,
    // The body's motion as a whole: a cloth's mean velocity, or a soft body's rigid velocity at the origin.
    velocity: vec3f,
    // kg/m² for cloth, kg/m³ for a soft body.
    density: f32,
    teleport: Teleport,
    blast: Blast,
    grab: Grab,
    fem: Fem,
    stretch: Stretch,
    bending: Bending,
    shear: Shear,
    collision: Collision,
    // Its first entry in `zones`.
    first_zone: u32,
    grid: Grid,
    texture_tiling: vec2f,
    ranges: BufferRanges,
}

// Bits of `Body.flags`.
// Particles start this tick from the rest pose.
const FROM_REST = 1u;
const ANCHOR_TELEPORTED = 2u;
const PINNED_TO_PROXY = 4u;
// The line solver must apply tethers too, since some tether does not run along a row or a column.
const HAS_TETHERS = 8u;
const ANCHORS_STILL = 16u;

// A rigid transform applied to every particle before the tick: a teleport, or a change of origin.
struct Teleport {
    rotation: vec4f,
    translation: vec3f,
}

// A radial change of velocity that falls linearly from `speed` at the centre to zero at `radius`.
struct Blast {
    center: vec3f,
    radius: f32,
    speed: f32,
}

// The user's grab, for `attachments/grab.wgsl`.
struct Grab {
    goal: vec3f,
    // Particles within `radius` of this one at rest are pulled.
    particle: u32,
    radius: f32,
    // Per substep. Zero if the body is not grabbed.
    max_delta_velocity: f32,
}

// A soft body's material, for `soft_body/fem.wgsl`. All zero for cloth.
struct Fem {
    // Of its rigid motion.
    angular_velocity: vec3f,
    // The fraction of its non-rigid motion that a tick removes.
    damping: f32,
    // The largest `volume_stiffening` at which this substep is stable.
    max_stiffening: f32,
    // 2 μ dt / density and λ dt / density, for the Lamé parameters μ and λ.
    shear_factor: f32,
    bulk_factor: f32,
}

// A cloth's distance constraints. All zero for a soft body.
struct Stretch {
    // Metres between the particles of a row, and of a column. Only for the line solver.
    line_spacing: vec2f,
    // density / (stiffness dt²). Times a constraint's `compliance`, it is XPBD's α / dt² over the inverse masses.
    compliance: f32,
    // The same beyond `locking_stretch`. Only for the line solver.
    locked_compliance: f32,
    // Length over rest length beyond which the fabric is nearly rigid.
    locking_stretch: f32,
    // The length over rest length that `cloth/strain_limit.wgsl` enforces.
    strain_limit: f32,
    // Times a constraint's length over its compliance, the largest correction in a substep. Zero if it cannot tear.
    tear_threshold: f32,
    // The typical distance between particles.
    spacing: f32,
    // How many times a substep solves each line's tensions. Zero if the body is solved in patches.
    line_iterations: u32,
}

// For `cloth/bending.wgsl`.
struct Bending {
    // N/m along a row and along a column of an intact grid. Other cloth has a stiffness for each neighbour.
    stiffness: vec2f,
    // Bending is evaluated this many seconds ahead, which is stiffness-proportional damping.
    damping_time: f32,
}

// The diagonal springs of an intact grid, for `cloth/shear.wgsl`.
struct Shear {
    // N/m.
    stiffness: f32,
    rest_length: f32,
}

struct Collision {
    thickness: f32,
    friction: f32,
    // Relative to the origin.
    ground_height: f32,
    // In `shapes`, its anchors come first and then its convex colliders, `shape_count` in all. Mesh colliders follow.
    first_shape: u32,
    anchor_count: u32,
    shape_count: u32,
    mesh_count: u32,
    // Its range of `pairs`.
    first_pair: u32,
    pair_count: u32,
    // Substeps between BVH queries, and the metres by which anything may leave its predicted path meanwhile.
    query_interval: u32,
    query_margin: f32,
}

// All zero unless the body is an intact grid.
struct Grid {
    columns: u32,
    rows: u32,
    // The step in UV between neighbouring particles.
    uv_step: vec2f,
}

// Where the body's part of each shared buffer starts, and how long it is.
struct BufferRanges {
    first_particle: u32,
    particle_count: u32,
    first_rest: u32,
    first_neighbour: u32,
    first_pin: u32,
    first_pin_constraint: u32,
    first_patch_word: u32,
    first_patch_constraint: u32,
    first_source: u32,
    first_vertex: u32,
    vertex_count: u32,
    first_tet: u32,
    // Zero for cloth, which is how passes tell the two kinds of body apart.
    tet_count: u32,
    first_skin_vertex: u32,
    first_face: u32,
    face_count: u32,
    first_bvh_node: u32,
    edge_count: u32,
    first_primitive: u32,
}
