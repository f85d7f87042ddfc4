// Opens a tick: carries out jumps, resets and blasts, samples the wind, and picks the colliders within reach.
// One thread owns one particle and reads no other.
#import "poses.wgsl"
#import "shapes.wgsl"
#import "wind.wgsl"

// Metres beyond its own travel that links may yank a particle in a tick.
const YANK = 0.3;
// Share of its speed by which a particle that is held, or near a collider, is sent astray.
const FLAW = 0.001;

// The same buffer as `exposures`, to be written in whole vectors as particles are.
@group(0) @binding(5) var<storage, read_write> exposure_vectors: array<array<vec4u, 2>>;

// Draws a particle within reach of pins that have jumped, without giving it the speed of the jump.
fn follow_jump(pin: Pin, start: vec3f) -> vec3f {
    var position = start;
    for (var index = pin.first_hold; index < pin.end_hold; index++) {
        let hold = holds[body.first_hold + index];
        let at = pin_place(pins[body.first_pin + hold.pin].anchor, rests[body.first_rest + hold.pin].position, 0.0, PRESENT);
        let span = distance(position, at);
        if span > hold.length * body.reach {
            position = at + (position - at) * (hold.length * body.reach / span);
        }
    }
    return position;
}

// Whether the nearest pin is buried in a collider, as in a hook, so deep that the particle could not get clear of it.
fn is_held_inside(mover: Mover, pin: Pin, longest_edge: f32) -> bool {
    if pin.first_hold == pin.end_hold { return false; }
    let hold = holds[body.first_hold + pin.end_hold - 1u];
    let at = pin_place(pins[body.first_pin + hold.pin].anchor, rests[body.first_rest + hold.pin].position, 0.0, PRESENT);
    let depth = body.thickness - nearest_on(mover, into_mover(mover, at)).distance;
    return depth > 0.5 * body.thickness && hold.length < depth + longest_edge;
}

// At most the least gap that `nearby_colliders` could find to any member of a cluster.
fn gap_to_cluster(cluster: Mover, me: Particle) -> f32 {
    let away = nearest_on_box(cluster.half_size, me.position - cluster.position).distance;
    let kept = 1.0 - 1.5 * TICK * cluster.spin.x;
    return select(-1e30, away * kept - 1.5 * TICK * (length(me.velocity) + cluster.velocity.x), away > 0.0 && kept > 0.0);
}

// The four nearest, nearest first.
fn nearby_colliders(me: Particle, pin: Pin, longest_edge: f32) -> vec4u {
    var found = vec4u(NONE);
    var gaps = vec4f(YANK + longest_edge + body.thickness);
    for (var index = body.anchor_count; index < body.mover_count; index++) {
        let mover = movers[body.first_mover + index];
        if mover.shape == CLUSTER {
            if gap_to_cluster(mover, me) >= gaps.w { index += mover.first_scenery; }
            continue;
        }
        let offset = me.position - mover.position;
        let closing = length(me.velocity - mover.velocity - cross(mover.spin, offset));
        let gap = nearest_on(mover, into_mover(mover, me.position)).distance - 1.5 * TICK * closing;
        if gap >= gaps.w || is_held_inside(mover, pin, longest_edge) { continue; }
        let displaced = vec4f(gap) < gaps;
        let takes_previous = vec4<bool>(false, displaced.xyz);
        found = select(found, select(vec4u(index - body.anchor_count), found.xxyz, takes_previous), displaced);
        gaps = select(gaps, select(vec4f(gap), gaps.xxyz, takes_previous), displaced);
    }
    return found;
}

@compute @workgroup_size(BLOCK)
fn begin(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    if job_index(group) >= arrayLength(&jobs) { return; }
    let job = jobs[job_index(group)];
    body = bodies[job.body];
    let own = job.first + lane;
    if own >= body.particle_count { return; }
    let index = body.first_particle + own;
    let rest = rests[body.first_rest + own];
    let pin = pins[body.first_pin + own];

    var me = particle_at(index);
    if (body.flags & FROM_REST) != 0u {
        me = Particle(rest.position, 0.0, vec3f(0.0), 0.0);
    }
    if any(body.carry_rotation.xyz != vec3f(0.0)) {
        me.position = rotate(body.carry_rotation, me.position);
        me.velocity = rotate(body.carry_rotation, me.velocity);
    }
    me.position += body.carry_shift;
    me.inverse_mass = select(0.0, 1.0 / (rest.area * body.density), pin.anchor == NOBODY);
    if (body.flags & ANCHOR_JUMPED) != 0u {
        if pin.anchor == NOBODY {
            me.position = follow_jump(pin, me.position);
        } else {
            me.position = pin_place(pin.anchor, rest.position, 0.0, PRESENT);
        }
    }
    if body.blast_speed != 0.0 && pin.anchor == NOBODY {
        let outward = me.position - body.blast.xyz;
        me.velocity += normalize(outward) * (body.blast_speed * max(1.0 - length(outward) / body.blast.w, 0.0));
    }
    let nearby = nearby_colliders(me, pin, rest.longest_edge);
    // No real sheet is flat enough to stand on its edge, whether it has landed there or its pins hold it so.
    let may_land = nearby.x != NONE || body.mesh_count > 0u || me.position.y < body.ground + YANK;
    let is_held = pin.first_hold != pin.end_hold;
    if (may_land || is_held) && body.substeps > 0u && body.cell_count == 0u && pin.anchor == NOBODY {
        me.velocity += lattice(vec3i(vec3u(own, own >> 8u, own >> 16u))) * (FLAW * length(me.velocity));
    }
    particles[index] = packed(me);
    solved[index] = packed(me);
    let air = bitcast<vec3u>(wind_at(me.position) * body.wind_response);
    exposure_vectors[index] = array(vec4u(air, nearby.x | (nearby.y << 16u)), vec4u(vec3u(0u), nearby.z | (nearby.w << 16u)));
}
