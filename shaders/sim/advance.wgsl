// Ends one substep against the colliders, and starts the next under gravity, air and the soft links.
// One thread owns one particle. It reads neighbours from `solved`, which this pass never writes.
#import "contacts.wgsl"
#import "forces.wgsl"

// m/s at which a particle that has just been pinned is drawn to its place.
const REEL_SPEED = 5.0;
const CROWD_KEPT = 0.95;
// A hand closes on its goal at this rate a second, and at no more than this many m/s.
const HAUL_RATE = 30.0;
const HAUL_SPEED = 12.0;

fn shortened(vector: vec3f, most: f32) -> vec3f {
    return vector * min(most * inverseSqrt(max(dot(vector, vector), 1e-16)), 1.0);
}

// What a hand adds to a particle's velocity. Particles that a cut has parted from the pinched one are left alone.
fn haul(rest_position: vec3f, me: Particle) -> vec3f {
    let held = solved_at(body.first_particle + body.pinched).position;
    let is_near = distance(rest_position, rests[body.first_rest + body.pinched].position) <= body.pinch_radius;
    if !is_near || distance(me.position, held) > 3.0 * body.pinch_radius { return vec3f(0.0); }
    return shortened(shortened((body.pinch_goal - held) * HAUL_RATE, HAUL_SPEED) - me.velocity, body.pinch_kick);
}

fn pinned_velocity(anchor: u32, rest_position: vec3f, position: vec3f, time: f32) -> vec3f {
    let astray = position - pin_place(anchor, rest_position, time, PRESENT);
    let left = astray * max(1.0 - REEL_SPEED * body.step * inverseSqrt(max(dot(astray, astray), 1e-16)), 0.0);
    return (pin_place(anchor, rest_position, time + body.step, NEXT_SUBSTEP) + left - position) * body.rate;
}

// The velocity that keeps a particle on its pin, which takes the `change` and the `force` that it is spared.
fn follow_pin(own: u32, me: Particle, change: vec3f, force: vec3f) -> vec3f {
    let rest = rests[body.first_rest + own];
    let mass = rest.area * body.density;
    var velocity = vec3f(0.0);
    let is_still = (body.flags & ANCHORS_STILL) != 0u;
    if !is_still || current_round.index == 0u || any(me.velocity != velocity) {
        let time = f32(current_round.index) * body.step;
        velocity = pinned_velocity(pins[body.first_pin + own].anchor, rest.position, me.position, time);
    }
    let impulse = (me.velocity - velocity + change) * mass + force * body.step;
    exposures[body.first_particle + own].pin_impulse += impulse;
    if (body.flags & PINNED_TO_PROXY) != 0u {
        push_anchor(own, impulse, 2.0 * mass);
    }
    return velocity;
}

fn advance_particle(group: vec3u, lane: u32) {
    if job_index(group) >= arrayLength(&jobs) { return; }
    let job = jobs[job_index(group)];
    body = bodies[job.body];
    let own = job.first + lane;
    let substep = current_round.index;
    if own >= body.particle_count || body.substeps == 0u || (substep > body.substeps && substep != LIMIT_ROUND) { return; }
    let index = body.first_particle + own;

    let start = solved_at(index);
    var me = start;
    var lag = 0.0;
    time_passes = substep != LIMIT_ROUND;
    var lift = vec3f(0.0);
    if body.partner_count + body.mesh_count > 0u {
        let met = take_meetings(index);
        me.velocity += met.velocity;
        lift = met.lift;
        me.crowd = max(met.crowd, me.crowd * CROWD_KEPT);
    }
    if !time_passes && all(me.velocity == vec3f(0.0)) { return; }
    if substep > 0u {
        me = settle(own, me, lift, select(TICK, f32(substep - 1u) * body.step, time_passes));
        lag = body.step;
    }
    if !time_passes {
        me.velocity = particle_at(index).velocity;
    }
    if substep < body.substeps {
        let is_free = me.inverse_mass != 0.0;
        var change = body.gravity * body.step;
        var force = vec3f(0.0);
        if body.cell_count == 0u {
            var load: Load;
            if body.columns > 0u {
                load = grid_load(own, start, lag);
            } else {
                load = fabric_load(index, rests[body.first_rest + own], start, lag);
            }
            force = load.force;
            change += air_push(exposures[index].wind - me.velocity, load.normal, is_free);
        }
        if is_free {
            me.velocity = me.velocity * body.kept + change + force * (me.inverse_mass * body.step);
            if body.pinch_kick > 0.0 {
                me.velocity += haul(rests[body.first_rest + own].position, me);
            }
        } else {
            me.velocity = follow_pin(own, me, change, force);
        }
    }
    particles[index] = packed(me);
}

@compute @workgroup_size(BLOCK)
fn advance(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    advance_particle(group, lane);
}

@compute @workgroup_size(BLOCK)
fn advance_plainly(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    is_plain = true;
    advance_particle(group, lane);
}
