// What the passes over garments share: each particle's binding and limits, and where the skin would carry it.
#import "../data.wgsl"

struct SkinParticle {
    position: vec3f,
    // These three are multiplied by the factors in `body.garment`.
    max_distance: f32,
    // It points away from the wearer.
    normal: vec3f,
    backstop: f32,
    drive: f32,
    first_influence: u32,
    end_influence: u32,
    first_morph: u32,
    end_morph: u32,
    // How deep it, or a neighbour, rests in its wearer's colliders, which only approximate the skin. Negative if clear.
    depth: f32,
}

// At the start of the tick and at its end. The fourth components are unused.
struct SkinTarget {
    start: vec4f,
    start_normal: vec4f,
    end: vec4f,
    end_normal: vec4f,
}

@group(0) @binding(41) var<storage> skin_particles: array<SkinParticle>;
@group(0) @binding(42) var<storage, read_write> skin_targets: array<SkinTarget>;

// Loads the workgroup's body. Returns the thread's particle, or NO_INDEX if it has none or the body lacks `flag`.
fn garment_particle(group: vec3u, lane: u32, flag: u32) -> u32 {
    if job_index(group) >= arrayLength(&jobs) { return NO_INDEX; }
    let job = jobs[job_index(group)];
    body = bodies[job.body];
    return select(NO_INDEX, job.first + lane, job.first + lane < body.ranges.particle_count && has_flag(flag));
}
