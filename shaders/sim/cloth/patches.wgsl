// A patch is the particles that one workgroup owns, a halo of copies of those around them, and their edges
// by graph colour. Edges of one colour share no particle, so each colour is solved in parallel.
#import "../data.wgsl"

const THREADS = 256u;
const SLOTS = 512u;

struct DistanceConstraint {
    // Two slots, 16 bits each.
    ends: u32,
    // The longest that it can be with no thread stretched.
    length: f32,
}

// A patch's header is five words: the counts of owned slots, all slots and colours, the offset of its lists, and its
// base. The lists give where each colour's constraints start and the last ends, then each slot's particle.
@group(0) @binding(12) var<storage> patch_words: array<u32>;
@group(0) @binding(13) var<storage> patch_constraints: array<DistanceConstraint>;

// A position, and the particle's inverse mass. Owned particles come first.
var<workgroup> slots: array<vec4f, SLOTS>;

struct Patch {
    owned: u32,
    slot_count: u32,
    colours: u32,
    first_colour: u32,
    first_member: u32,
    // Added to each slot's particle, so that patches of the same shape share their lists.
    base: u32,
}

fn patch_of(job: Job) -> Patch {
    let first = bodies[job.body].ranges.first_patch_word;
    let start = first + job.first;
    let colours = patch_words[start + 2u];
    let lists = first + patch_words[start + 3u];
    return Patch(
        patch_words[start],
        patch_words[start + 1u],
        colours,
        lists,
        lists + colours + 1u,
        patch_words[start + 4u],
    );
}

// The index within its body of the particle in a slot.
fn patch_particle(header: Patch, slot: u32) -> u32 {
    return header.base + patch_words[header.first_member + slot];
}
