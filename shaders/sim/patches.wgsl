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

// A patch is: owned slots, all slots, colours, where each colour's links start and the last ends, each slot's particle.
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
}

fn patch_of(job: Job) -> Patch {
    let header = bodies[job.body].first_patch_word + job.first;
    let colours = patch_words[header + 2u];
    return Patch(patch_words[header], patch_words[header + 1u], colours, header + 3u, header + 4u + colours);
}
