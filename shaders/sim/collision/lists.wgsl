// The lists that a substep's collision passes fill: pairs of leaves whose bounds overlap, candidates, and contacts.
//
// Their order differs from run to run, so all that is done with an entry is an integer sum, maximum or OR. A count that
// passes a list's room is still kept, and the CPU then runs the tick again with more room.
#import "../jacobi_deltas.wgsl"
#import "leaves.wgsl"

const LEAF_PAIRS = 0;
const CANDIDATES = 1;
const CONTACTS = 2;

struct ListCounts {
    lengths: array<atomic<u32>, 3>,
    // The largest of each in the earlier substeps of this tick.
    peaks: array<u32, 3>,
}

struct LeafPair {
    pair: u32,
    first: u32,
    second: u32,
}

// Bits of `pair_flags`.
// The first side is an edge. Otherwise it is one particle.
const FIRST_IS_EDGE = 1u;
// The second side is of the pair's first body.
const IS_SWAPPED = 2u;
// It takes an impulse.
const IS_CLOSING = 4u;
// An edge through a face. It has no separating plane, and its normal is the way in which the two bodies part.
const IS_CROSSING = 8u;
// It is beside a crossing of a body with itself. Impulses keep that from growing, but pushes must be free to undo it.
const IS_PASSABLE = 16u;
const PAIR_SHIFT = 5u;

// A particle and a face, or two edges.
struct Candidate {
    indices: array<u32, 4>,
    // The pair's index above those bits.
    pair_flags: u32,
}

// A candidate that could come too close.
struct Contact {
    // The first side's particles, then the second's.
    indices: vec4u,
    // Barycentric, and negative for the second side.
    weights: vec4f,
    // How much further each is from the other side than the nearest of its own.
    slacks: vec4f,
    // Towards the first side.
    normal: vec3f,
    // The most by which the two sides may approach.
    room: f32,
    // The least speed at which they should part. It is negative while there is a gap.
    min_speed: f32,
    // How far they are pushed apart with no change of velocity, and the room that pushes may take.
    push: f32,
    push_room: f32,
    pair_flags: u32,
}

@group(0) @binding(33) var<storage, read_write> list_counts: ListCounts;
@group(0) @binding(34) var<storage, read_write> leaf_pairs: array<LeafPair>;
@group(0) @binding(35) var<storage, read_write> candidates: array<Candidate>;
@group(0) @binding(36) var<storage, read_write> contacts: array<Contact>;
// By particle, a Bloom filter of the stitches that are at it or beside it.
@group(0) @binding(40) var<storage> stitch_masks: array<vec4u>;

fn leaf_pair_count() -> u32 {
    return min(atomicLoad(&list_counts.lengths[LEAF_PAIRS]), arrayLength(&leaf_pairs));
}

fn contact_count() -> u32 {
    return min(atomicLoad(&list_counts.lengths[CONTACTS]), arrayLength(&contacts));
}

fn is_of_first_side(flags: u32) -> vec4<bool> {
    return vec4(true, (flags & FIRST_IS_EDGE) != 0u, false, false);
}

// Lists a contact, and sets `status` on its particles.
fn add_contact(contact: Contact, status: u32) {
    let slot = atomicAdd(&list_counts.lengths[CONTACTS], 1u);
    if slot >= arrayLength(&contacts) { return; }
    contacts[slot] = contact;
    for (var k = 0; k < 4; k++) {
        set_status(contact.indices[k], IN_CONTACT | status);
        if (contact.pair_flags & IS_CLOSING) != 0u && contact.weights[k] != 0.0 {
            add_load(contact.indices[k], i32(abs(contact.weights[k]) * FIXED_POINT_SCALE) + 1);
        }
    }
}

// A face as the list passes see it.
struct Face {
    indices: vec3u,
    bits: u32,
}

// `side` is 0 or 1: which of the pair's bodies.
fn face_of(entry: LeafPair, side: u32, slot: u32) -> Face {
    let ranges = &bodies[pairs[entry.pair].bodies[side]].ranges;
    let face = leaves[ranges.first_leaf + select(entry.first, entry.second, side == 1u)].faces[slot];
    return Face(ranges.first_particle + face.xyz, face.w);
}

fn stitches_of(face: Face) -> vec4u {
    return stitch_masks[face.indices.x] | stitch_masks[face.indices.y] | stitch_masks[face.indices.z];
}

// Faces that meet at a stitch continue one surface, so they neither collide nor cross.
fn are_sewn_together(pair: u32, one: Face, other: Face) -> bool {
    let both = pairs[pair].bodies;
    if (bodies[both.x].flags & bodies[both.y].flags & IS_SEWN) == 0u { return false; }
    return any((stitches_of(one) & stitches_of(other)) != vec4u(0u));
}

// A bit for each face of the second leaf that comes near one of the first.
fn faces_near(entry: LeafPair, slot: u32) -> u32 {
    let pair = &pairs[entry.pair];
    let first = FACES_PER_LEAF * (bodies[pair.bodies.x].ranges.first_bounded_leaf + entry.first);
    let second = FACES_PER_LEAF * (bodies[pair.bodies.y].ranges.first_bounded_leaf + entry.second);
    let own = face_bounds[first + slot];
    let query = Bounds(own.min - pair.origin_offset - pair.reach, own.max - pair.origin_offset + pair.reach);
    var near = 0u;
    for (var other = 0u; other < FACES_PER_LEAF; other++) {
        near |= u32(do_overlap(query, face_bounds[second + other])) << other;
    }
    return select(near, near & (0xfeu << slot), first == second);
}

// Column `k` of a matrix. An index would put the matrix in memory.
fn column(matrix: mat3x3f, k: u32) -> vec3f {
    return select(select(matrix[2], matrix[1], k == 1u), matrix[0], k == 0u);
}

fn corner_after(k: u32) -> u32 {
    return select(k + 1u, 0u, k == 2u);
}

// The largest of the first side's values, and of the second's.
fn max_by_side(values: vec4f, is_first: vec4<bool>) -> vec2f {
    let second = max(values.z, values.w);
    return select(vec2f(values.x, max(values.y, second)), vec2f(max(values.x, values.y), second), is_first.y);
}
