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
    velocity: vec3f,
    spin: vec3f,
    // The part of the velocity and spin that damping has lent it.
    lead: vec3f,
    spin_lead: vec3f,
    // Impulse, angular impulse, and the mass that bears on it, since the last round.
    tally: array<atomic<i32>, 7>,
}

@group(0) @binding(18) var<storage, read_write> proxies: array<Proxy>;

fn add_to_tally(proxy: u32, slot: u32, units: f32) {
    atomicAdd(&proxies[proxy].tally[slot], i32(round(clamp(units, -1e9, 1e9))));
}

// `mass` is that of the particle which gave the impulse, at `arm` from the centre of mass.
fn push_proxy(proxy: u32, arm: vec3f, impulse: vec3f, mass: f32) {
    let linear = impulse * proxies[proxy].unit;
    let angular = cross(arm, linear);
    for (var axis = 0u; axis < 3u; axis++) {
        add_to_tally(proxy, axis, linear[axis]);
        add_to_tally(proxy, axis + 3u, angular[axis]);
    }
    let lever = unrotate(proxies[proxy].rotation, cross(arm, normalize(impulse)));
    let leverage = 1.0 + dot(lever * lever, proxies[proxy].turning);
    add_to_tally(proxy, 6u, max(mass * min(leverage, 64.0) * proxies[proxy].unit, 1.0));
}
