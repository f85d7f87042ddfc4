// What cloths and soft bodies need in order to meet each other and themselves.
//
// A body feels with its particles, which meet faces. One whose edges are long beside its thickness also feels with
// those, and they meet edges.
#import "triangles.wgsl"

// Share of the separation by which a target is widened, so that nothing slips along a line between two.
const RIM = 0.3;

struct Bounds {
    low: vec3f,
    // Those that all its faces face, as in `facing.wgsl`; none but in a whole grid.
    ways: u32,
    high: vec3f,
    // One of its particles.
    landmark: u32,
}

// A body that this one may meet in this tick, which may be itself.
struct Partner {
    // From this body's origin to the partner's.
    shift: vec3f,
    body: u32,
    separation: f32,
    friction: f32,
    // As in its `Body`.
    first_particle: u32,
    first_face: u32,
}

// A candidate is a face's number in its body, or four times that plus the number of one of its sides; then the
// partner's number; then the side on which the feeler belongs, if that is known.
const TARGET_BITS = 0x7fffffu;
const PARTNER_SHIFT = 23u;
const PARTNER_BITS = 0x7fu;
const IN_FRONT = 0x40000000u;
const BEHIND = 0x80000000u;

// A body's faces in the order of its tree: three corners, and a bit for each side that no other face stands for.
// Then the two ends of each edge that it feels with.
@group(0) @binding(22) var<storage> faces: array<vec4u>;
@group(0) @binding(23) var<storage, read_write> boxes: array<Bounds>;
@group(0) @binding(24) var<storage> partners: array<Partner>;
// NOBODY ends a feeler's list.
@group(0) @binding(25) var<storage, read_write> candidates: array<array<vec4u, 2>>;

// The two ends of an edge, or one particle twice.
fn feeler_of(number: u32) -> vec2u {
    if number < body.particle_count { return vec2u(number); }
    return faces[body.first_face + body.face_count + number - body.particle_count].xy;
}

fn side_of(face: vec4u, side: u32) -> vec2u {
    return select(select(face.zx, face.yz, side == 1u), face.xy, side == 0u);
}

// How a feeler lies to a face or an edge.
struct Approach {
    // Of the feeler's two ends and of the target's corners, at the points that are nearest.
    mine: vec2f,
    theirs: vec3f,
    // From the target's point to the feeler's.
    apart: vec3f,
    // Zero for edges that are all but parallel.
    normal: vec3f,
}

// An edge's last corner repeats its first.
fn approach(start: vec3f, end: vec3f, corners: mat3x3f, is_edge: bool) -> Approach {
    let arm = start - corners[0];
    let theirs = corners[1] - corners[0];
    if !is_edge {
        let foot = foot_on(theirs, corners[2] - corners[0], arm);
        return Approach(vec2f(1.0, 0.0), foot.weights, foot.apart, foot.normal);
    }
    let mine = end - start;
    let across = cross(mine, theirs);
    let squared = dot(across, across);
    if squared <= 0.02 * dot(mine, mine) * dot(theirs, theirs) + 1e-28 { return Approach(); }
    let inverse = inverseSqrt(squared);
    let normal = across * inverse;
    let along = vec2f(dot(cross(theirs, arm), normal), dot(cross(mine, arm), normal)) * inverse;
    let held = saturate(along);
    let apart = arm + mine * held.x - theirs * held.y;
    return Approach(vec2f(1.0 - held.x, held.x), vec3f(1.0 - held.y, held.y, 0.0), apart, normal);
}

fn positions_of(corners: vec3u) -> mat3x3f {
    return mat3x3f(solved_at(corners.x).position, solved_at(corners.y).position, solved_at(corners.z).position);
}

// How far apart the nearest points of a body's own feeler and target are at rest.
fn apart_at_rest(feeler: vec2u, corners: vec3u, near: Approach) -> vec3f {
    let ends = body.first_rest + feeler;
    let around = body.first_rest + corners;
    return mat2x3f(rests[ends.x].position, rests[ends.y].position) * near.mine
        - mat3x3f(rests[around.x].position, rests[around.y].position, rests[around.z].position) * near.theirs;
}

fn is_searching() -> bool {
    return body.partner_count > 0u && current_round.index < body.substeps && current_round.index % body.search_every == 0u;
}

fn search_seconds() -> f32 {
    return f32(body.search_every) * body.step;
}

// Around where a particle is, and where it will be by the next search if nothing stops it. A tree's boxes move with its
// body's `drift`, which keeps them small in a fall.
fn path_of(index: u32, drift: vec3f) -> Bounds {
    let start = solved_at(index).position;
    let end = start + (solved_at(index).velocity - drift) * search_seconds();
    return Bounds(min(start, end), 0u, max(start, end), 0u);
}

fn around_both(first: Bounds, second: Bounds) -> Bounds {
    return Bounds(min(first.low, second.low), first.ways & second.ways, max(first.high, second.high), first.landmark);
}
