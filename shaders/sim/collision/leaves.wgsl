// The surfaces of cloths and soft bodies as they collide: leaves of eight faces, with a BVH over each body's leaves.
#import "../data.wgsl"

const FACES_PER_LEAF = 8u;
// Bits of a face's fourth word. Bit k is set if it is the first face to have the edge from corner k to the next, and
// bit 3 + k likewise for corner k. So each edge and each particle is tested once.
const OWNED_EDGES = 7u;
const OWNED_CORNERS_SHIFT = 3u;
// It only fills the leaf.
const ABSENT = 64u;

struct Leaf {
    // Three corners and those bits.
    faces: array<vec4u, FACES_PER_LEAF>,
    // Leaves that continue the same sheet, from this one on. NO_INDEX fills the rest.
    neighbours: array<vec4u, 3>,
    // Itself, and the leaves that share a particle with it. Repeats fill the rest.
    ring: array<vec4u, 3>,
    // Two particles far apart in it, and their midpoint at rest.
    rest_center: vec3f,
    diameter: vec2u,
}

// Bounds hold all the places that a particle may take in a substep: its margin round its predicted path. They are
// relative to the body's origin and its `frame_velocity`.
struct Bounds {
    min: vec3f,
    max: vec3f,
}

struct BvhNode {
    min: vec3f,
    // Of a leaf: bit i is set if every face points along direction i of `normal_cones.wgsl`.
    normal_cone: u32,
    max: vec3f,
    // Of a leaf: the centre and radius of a bounding sphere.
    sphere: vec4f,
}

// Fixed-point units in `contour_gradient`.
const GRADIENT_SCALE = 256.0;

// Two bodies that may touch in this tick, or one body twice. They take the same substeps.
struct CollisionPair {
    // From the first body's origin to the second's.
    origin_offset: vec3f,
    separation: f32,
    // A unit vector from the second's centre towards the first's.
    away: vec3f,
    friction: f32,
    bodies: vec2u,
    // Bounds that come this near may hold a contact.
    reach: f32,
    // Summed through the tick by `untangling.wgsl`: the crossings, and the gradient of their contour's length.
    crossing_count: atomic<i32>,
    contour_gradient: array<atomic<i32>, 3>,
}

@group(0) @binding(22) var<storage> leaves: array<Leaf>;
@group(0) @binding(23) var<storage, read_write> bvh_nodes: array<BvhNode>;
@group(0) @binding(24) var<storage, read_write> pairs: array<CollisionPair>;
// For each face of each leaf, from the body's `first_bounded_leaf`.
@group(0) @binding(25) var<storage, read_write> face_bounds: array<Bounds>;

fn is_paired_and_solving() -> bool {
    return has_flag(IS_PAIRED) && is_solving();
}

// The strain limit's displacement takes no time, so the frame does not move in it.
fn frame_velocity_of(index: u32) -> vec3f {
    return select(bodies[index].collision.frame_velocity, vec3f(0.0), current_substep.index == STRAIN_LIMIT_STEP);
}

fn do_overlap(one: Bounds, other: Bounds) -> bool {
    return all((one.min <= other.max) & (one.max >= other.min));
}
