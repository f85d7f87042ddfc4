// A proxy is a copy of a dynamic body, or of a point on a rope, that moves within the substeps.
//
// The CPU has already moved the real one through the tick under the force that it expected from the cloth. A proxy
// holds only the drift from a straight line between those ends.
// Impulses are summed in integers, so their order does not matter.
#import "data.wgsl"

struct Proxy {
    // Of its principal axes.
    rotation: vec4f,
    // Mass over each principal moment.
    turning: vec3f,
    // Tally units in a kg or an N·s, and the velocity that one of them gives.
    unit: f32,
    // From everything but cloth.
    acceleration: vec3f,
    unit_velocity: f32,
    spin_rate: vec3f,
    step: f32,
    // The drift when the last substep began, and now.
    earlier_shift: vec3f,
    substeps: u32,
    earlier_turn: vec3f,
    // The first round in which that acceleration is due. Contacts report a round later than pins.
    first_round: u32,
    shift: vec3f,
    touched: u32,
    turn: vec3f,
    // J/kg that it has spent in stretching the cloth.
    work: f32,
    velocity: vec3f,
    // The least share of that work which the cloth gives back.
    resilience: f32,
    spin: vec3f,
    // The mass that has lately touched it, over its own.
    crowd: f32,
    // The straight line's velocity, relative to the cloth.
    cruise: vec3f,
    // The part of the velocity and spin that damping has lent it.
    lead: vec3f,
    spin_lead: vec3f,
    // Impulse, angular impulse, and the mass that bears on it, since the last round.
    tally: array<atomic<i32>, 7>,
}

@group(0) @binding(18) var<storage, read_write> proxies: array<Proxy>;

// An entry point sets this when the tick has no proxy, and no collider that an edge could sink into. The driver then
// drops the code for those, and more threads fit on the GPU at once.
var<private> is_plain = false;

fn is_proxy(proxy: u32) -> bool {
    return !is_plain && proxy != NOBODY;
}

fn add_to_tally(proxy: u32, slot: u32, units: f32) {
    atomicAdd(&proxies[proxy].tally[slot], i32(round(clamp(units, -1e9, 1e9))));
}

// How much more readily a push, with this moment about the centre of mass, moves its point than the centre.
fn leverage(proxy: u32, push: vec3f, moment: vec3f) -> f32 {
    let lever = unrotate(proxies[proxy].rotation, moment * inverseSqrt(max(dot(push, push), 1e-24)));
    return min(1.0 + dot(lever * lever, proxies[proxy].turning), 64.0);
}

// `heft` is the mass that gave the impulse, times its leverage.
fn push_proxy(proxy: u32, impulse: vec3f, moment: vec3f, heft: f32) {
    let linear = impulse * proxies[proxy].unit;
    let angular = moment * proxies[proxy].unit;
    for (var axis = 0u; axis < 3u; axis++) {
        add_to_tally(proxy, axis, linear[axis]);
        add_to_tally(proxy, axis + 3u, angular[axis]);
    }
    add_to_tally(proxy, 6u, max(heft * proxies[proxy].unit, 1.0));
}

// Of the `change` of velocity that an immovable body would give a particle, returns the part that this one does, and
// gives it the reaction. Its mass is split among all that touch it (Tonge et al. 2012).
fn collide_with_proxy(proxy: u32, change: vec3f, moment: vec3f, mass: f32) -> vec3f {
    let heft = mass * leverage(proxy, change, moment);
    let crowd = max(proxies[proxy].crowd, heft * proxies[proxy].unit * proxies[proxy].unit_velocity);
    let share = select(1.0 / (1.0 + crowd), 1.0, proxies[proxy].first_round == 0u);
    push_proxy(proxy, change * (-share * mass), moment * (-share * mass), share * heft);
    return change * share;
}
