// Changes of velocity that many threads give one particle. They are summed in integers, so their order does not matter.
// Every nudge is taken within its substep, so none is left between ticks.
#import "data.wgsl"

// Integer steps in 1 m/s, and in a whole share.
const NUDGE_UNIT = 1048576.0;

struct Nudge {
    velocity: array<atomic<i32>, 3>,
    // How much of each contact this particle was asked to resolve, summed.
    share: atomic<i32>,
    // A move that gives no speed. Only the particle's own thread writes it.
    lift: vec3f,
    crowd: atomic<i32>,
}

@group(0) @binding(19) var<storage, read_write> nudges: array<Nudge>;
// By body, as the bits of a float: the greatest share of their separation that its layers have lost in this tick.
@group(0) @binding(28) var<storage, read_write> overlaps: array<atomic<u32>>;

fn nudge(index: u32, change: vec3f) {
    let units = vec3i(round(clamp(change * NUDGE_UNIT, vec3f(-1e9), vec3f(1e9))));
    atomicAdd(&nudges[index].velocity[0], units.x);
    atomicAdd(&nudges[index].velocity[1], units.y);
    atomicAdd(&nudges[index].velocity[2], units.z);
}

// A particle that was asked for more than a whole share would overshoot, so it takes their mean.
fn take_nudge(index: u32) -> vec3f {
    let own = &nudges[index];
    let units = vec4i(
        atomicLoad(&own.velocity[0]),
        atomicLoad(&own.velocity[1]),
        atomicLoad(&own.velocity[2]),
        atomicLoad(&own.share),
    );
    if all(units == vec4i(0)) { return vec3f(0.0); }
    atomicStore(&own.velocity[0], 0);
    atomicStore(&own.velocity[1], 0);
    atomicStore(&own.velocity[2], 0);
    atomicStore(&own.share, 0);
    if f32(units.w) > NUDGE_UNIT { return vec3f(units.xyz) * reciprocal(f32(units.w)); }
    return vec3f(units.xyz) * (1.0 / NUDGE_UNIT);
}

// All that other layers and mesh colliders have done to a particle.
struct Meetings {
    velocity: vec3f,
    lift: vec3f,
    crowd: f32,
}

// Most particles have met nothing, and then nothing is written.
fn take_meetings(index: u32) -> Meetings {
    let crowd = atomicLoad(&nudges[index].crowd);
    var lift = vec3f(0.0);
    if body.mesh_count > 0u {
        lift = nudges[index].lift;
        nudges[index].lift = vec3f(0.0);
    }
    let velocity = take_nudge(index);
    if crowd != 0 { atomicStore(&nudges[index].crowd, 0); }
    return Meetings(velocity, lift, f32(crowd) * (1.0 / NUDGE_UNIT));
}
