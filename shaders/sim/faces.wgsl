// What cloths and soft bodies need in order to meet each other and themselves.
#import "triangles.wgsl"

struct Bounds {
    low: vec3f,
    high: vec3f,
}

// A body that this one may meet in this tick, which may be itself.
struct Partner {
    // From this body's origin to the partner's.
    shift: vec3f,
    body: u32,
    separation: f32,
    friction: f32,
}

// A candidate is a face's number in its body, then the partner's number, then the side on which the particle belongs.
const CANDIDATES = 8u;
const FACE_BITS = 0x7fffffu;
const PARTNER_SHIFT = 23u;
const PARTNER_BITS = 0x7fu;
const IN_FRONT = 0x40000000u;
const BEHIND = 0x80000000u;

// In the order of the body's tree.
@group(0) @binding(22) var<storage> faces: array<vec3u>;
@group(0) @binding(23) var<storage, read_write> boxes: array<Bounds>;
@group(0) @binding(24) var<storage> partners: array<Partner>;
// NOBODY ends a particle's list.
@group(0) @binding(25) var<storage, read_write> candidates: array<array<u32, CANDIDATES>>;

fn is_searching() -> bool {
    return body.partner_count > 0u && current_round.index < body.substeps && current_round.index % body.search_every == 0u;
}

// Around where a particle is, and where it will be by the next search if nothing stops it.
fn path_of(index: u32) -> Bounds {
    let start = solved[index].position;
    let end = start + solved[index].velocity * (f32(body.search_every) * body.step);
    return Bounds(min(start, end), max(start, end));
}
