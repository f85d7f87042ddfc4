// One cloth or soft body, for one tick. Each `first_` field says where its part of a shared buffer starts.
struct Body {
    gravity: vec3f,
    // Share of velocity kept through a substep.
    kept: f32,
    // Applied to every particle before the tick: a jump, or a change of origin.
    carry_rotation: vec4f,
    carry_shift: vec3f,
    flags: u32,
    // Where the origin lies in the wind's patterns.
    broad_eddies: vec3f,
    gust_phase: f32,
    fine_eddies: vec3f,
    wind_response: f32,
    // Centre and radius of a blast.
    blast: vec4f,
    // Times a link's length over its compliance, the most that it can take back in a substep. Zero if it cannot tear.
    tear_pull: f32,
    spacing: f32,
    // A hand hauls the particles this near to `pinched`, by at most this speed in a substep; zero with no hand.
    pinch_radius: f32,
    pinch_kick: f32,
    pinch_goal: vec3f,
    pinched: u32,
    // Its motion as a whole: the velocity at the origin, and the spin. A soft body loses this share of all other motion.
    drift: vec3f,
    calming: f32,
    whirl: vec3f,
    // The most that a cell may stiffen under pressure before this substep would be too long for it.
    most_squeeze: f32,
    // Of a whole grid: the N/m of a bend within a row and within a column, and of a diagonal, and a diagonal's length.
    bending: vec2f,
    shear: f32,
    diagonal: f32,
    // Metres between the particles of a row, and of a column.
    yarn_gaps: vec2f,
    // As `compliance`, beyond `reach`.
    locked_compliance: f32,
    // Times that a substep finds a yarn's tensions. Zero unless `yarns.wgsl` solves this body.
    tension_rounds: u32,
    tiling: vec2f,
    // Twice the shear modulus, and Lamé's other modulus, each times the substep over the density.
    shear_kick: f32,
    bulk_kick: f32,
    // Length of a substep, and its inverse.
    step: f32,
    rate: f32,
    substeps: u32,
    density: f32,
    // Of a link between two square metres of this fabric, over the substep squared.
    compliance: f32,
    // Length over rest length at which the fabric stops giving.
    reach: f32,
    strain_limit: f32,
    // Seconds ahead that bending looks, which damps ripples.
    bend_delay: f32,
    thickness: f32,
    friction: f32,
    ground: f32,
    // Anchors come first, then colliders; mesh colliders follow, and are counted apart.
    first_mover: u32,
    anchor_count: u32,
    mover_count: u32,
    mesh_count: u32,
    first_partner: u32,
    partner_count: u32,
    // Substeps between searches for faces, and the metres by which things may leave their paths meanwhile.
    search_every: u32,
    stray: f32,
    first_particle: u32,
    particle_count: u32,
    first_rest: u32,
    first_link: u32,
    first_pin: u32,
    first_hold: u32,
    first_patch_word: u32,
    first_patch_link: u32,
    first_source: u32,
    first_vertex: u32,
    vertex_count: u32,
    first_cell: u32,
    cell_count: u32,
    first_skin: u32,
    first_face: u32,
    face_count: u32,
    first_box: u32,
    edge_count: u32,
    first_feeler: u32,
    // Particles each way, and the step in UV between them. All are zero but for a whole grid.
    columns: u32,
    rows: u32,
    u_step: f32,
    v_step: f32,
    blast_speed: f32,
    first_zone: u32,
}

// Bits of `Body.flags`.
const FROM_REST = 1u;
const ANCHOR_JUMPED = 2u;
const PINNED_TO_PROXY = 4u;
// Some tether does more than a yarn that runs the same way.
const TETHERED = 8u;
const ANCHORS_STILL = 16u;
