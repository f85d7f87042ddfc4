// A patch: the particles that one workgroup owns, copies of those around them, and their structural links by colour.
// Links of one colour share no particle, so each colour is solved at once.
#import "data.wgsl"

const THREADS = 256u;
const SLOTS = 512u;

struct PatchLink {
    // Two slots, 16 bits each.
    ends: u32,
    length: f32,
    // The first end's share of a correction.
    share: f32,
    compliance: f32,
}

// A patch is five words: owned slots, all slots, colours, where its lists are, and its base. The lists are where each
// colour's links start and the last ends, then each slot's particle.
@group(0) @binding(12) var<storage> patch_words: array<u32>;
@group(0) @binding(13) var<storage> patch_links: array<PatchLink>;

// A position, and the particle's inverse mass. Owned particles come first.
var<workgroup> slots: array<vec4f, SLOTS>;

struct Patch {
    owned: u32,
    slot_count: u32,
    colours: u32,
    first_colour: u32,
    first_member: u32,
    // Added to every member, so that like patches share their lists.
    base: u32,
}

fn patch_of(job: Job) -> Patch {
    let first = bodies[job.body].first_patch_word;
    let header = first + job.first;
    let colours = patch_words[header + 2u];
    let lists = first + patch_words[header + 3u];
    return Patch(patch_words[header], patch_words[header + 1u], colours, lists, lists + colours + 1u, patch_words[header + 4u]);
}

// The particle in a slot, among its body's.
fn member(part: Patch, slot: u32) -> u32 {
    return part.base + patch_words[part.first_member + slot];
}
