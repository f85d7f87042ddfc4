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
    let held = solved[body.first_particle + body.pinched].position;
    let is_near = distance(rest_position, rests[body.first_rest + body.pinched].position) <= body.pinch_radius;
    if !is_near || distance(me.position, held) > 3.0 * body.pinch_radius { return vec3f(0.0); }
    return shortened(shortened((body.pinch_goal - held) * HAUL_RATE, HAUL_SPEED) - me.velocity, body.pinch_kick);
}

fn pinned_velocity(anchor: u32, rest_position: vec3f, position: vec3f, time: f32) -> vec3f {
    let astray = position - pin_place(anchor, rest_position, time, PRESENT);
    let left = astray * max(1.0 - REEL_SPEED * body.step * inverseSqrt(max(dot(astray, astray), 1e-16)), 0.0);
    return (pin_place(anchor, rest_position, time + body.step, NEXT_SUBSTEP) + left - position) * body.rate;
}

fn advance_particle(group: vec3u, lane: u32) {
    if job_index(group) >= arrayLength(&jobs) { return; }
    let job = jobs[job_index(group)];
    body = bodies[job.body];
    let own = job.first + lane;
    let substep = current_round.index;
    if own >= body.particle_count || body.substeps == 0u || (substep > body.substeps && substep != LIMIT_ROUND) { return; }
    let index = body.first_particle + own;
    let rest = rests[body.first_rest + own];
    let time = f32(substep) * body.step;

    let start = solved[index];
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
        me = settle(index, rest, me, lift, select(TICK, time - body.step, time_passes));
        lag = body.step;
    }
    if !time_passes {
        me.velocity = particles[index].velocity;
    }
    if substep < body.substeps {
        let mass = rest.area * body.density;
        let is_free = me.inverse_mass != 0.0;
        var change = body.gravity * body.step;
        if body.cell_count == 0u {
            let load = fabric_load(index, rest, start, lag);
            change = (body.gravity + load.force * reciprocal(mass)) * body.step;
            change += air_push(exposures[index].wind - me.velocity, load.normal, is_free);
        }
        if is_free {
            me.velocity = me.velocity * body.kept + change;
            if body.pinch_kick > 0.0 {
                me.velocity += haul(rest.position, me);
            }
        } else {
            let velocity = pinned_velocity(pins[body.first_pin + own].anchor, rest.position, me.position, time);
            let impulse = (me.velocity - velocity + change) * mass;
            exposures[index].pin_impulse += impulse;
            push_anchor(own, impulse, 2.0 * mass);
            me.velocity = velocity;
        }
    }
    particles[index] = me;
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
