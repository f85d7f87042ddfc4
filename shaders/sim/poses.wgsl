// Where a mover is during the tick, and what pins do to it.
#import "proxies.wgsl"

// Which of a proxy's drifts to apply.
const LAST_SUBSTEP = 0u;
const PRESENT = 1u;
const NEXT_SUBSTEP = 2u;

// One of this body's movers, with its position, rotation and motion at `time` seconds into the tick.
fn mover_at(index: u32, time: f32, drift: u32) -> Mover {
    var mover = movers[body.first_mover + index];
    mover.position += mover.velocity * time;
    var rotation = mix(mover.rotation, mover.end_rotation, time * (1.0 / TICK));
    if is_proxy(mover.proxy) {
        let proxy = &proxies[mover.proxy];
        let ahead = select(0.0, body.step, drift == NEXT_SUBSTEP);
        let is_earlier = drift == LAST_SUBSTEP;
        let half_turn = 0.5 * (select(proxy.turn, proxy.earlier_turn, is_earlier) + proxy.spin * ahead);
        mover.position += select(proxy.shift, proxy.earlier_shift, is_earlier) + proxy.velocity * ahead;
        rotation += vec4f(half_turn * rotation.w + cross(half_turn, rotation.xyz), -dot(half_turn, rotation.xyz));
        // Contacts must allow for the acceleration that comes with their impulses.
        let due = select(0.0, body.step, is_earlier && proxy.first_round != 0u);
        mover.velocity += proxy.velocity + proxy.acceleration * due;
        mover.spin += proxy.spin + proxy.spin_rate * due;
    }
    if is_proxy(mover.proxy) || any(mover.end_rotation != mover.rotation) {
        mover.rotation = normalize(rotation);
    }
    return mover;
}

fn into_mover(mover: Mover, point: vec3f) -> vec3f {
    return unrotate(mover.rotation, point - mover.position) + mover.pivot;
}

// Where a pinned particle belongs.
fn pin_place(anchor: u32, rest_position: vec3f, time: f32, drift: u32) -> vec3f {
    let mover = mover_at(anchor, time, drift);
    return mover.position + rotate(mover.rotation, rest_position - mover.pivot);
}

// Hands an impulse on a pinned particle to its anchor, if that can be moved.
fn push_anchor(pinned: u32, impulse: vec3f, mass: f32) {
    let mover = &movers[body.first_mover + pins[body.first_pin + pinned].anchor];
    if is_proxy(mover.proxy) {
        let rotation = normalize(mix(mover.rotation, mover.end_rotation, f32(current_round.index) * body.step * (1.0 / TICK)));
        let moment = cross(rotate(rotation, rests[body.first_rest + pinned].position - mover.pivot), impulse);
        push_proxy(mover.proxy, impulse, moment, mass * leverage(mover.proxy, impulse, moment));
    }
}
