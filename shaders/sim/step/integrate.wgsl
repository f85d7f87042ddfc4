// Ends one substep by colliding and moving each particle, and starts the next by applying gravity, air drag, and
// a grid's bending and shear. One thread owns one particle. It reads neighbours from `solved`, which this pass never writes.
#import "../attachments/grab.wgsl"
#import "../attachments/pins.wgsl"
#import "../cloth/aerodynamics.wgsl"
#import "../cloth/forces.wgsl"
#import "../collision/shape_contacts.wgsl"
#import "../extra_forces.wgsl"
#import "../force_inputs.wgsl"

// The factor by which a particle's contact count falls in each substep.
const CONTACT_COUNT_DECAY = 0.95;

// Calls the user's hook. A zero is not added, so the built-in hook leaves every bit as it is.
fn add_extra_forces(change: vec3f, local_index: u32, particle: Particle) -> vec3f {
    let rest = &rest_states[body.ranges.first_rest + local_index];
    let acceleration = extra_acceleration(ForceInputs(
        body.origin + particle.position,
        particle.velocity,
        rest.position,
        rest.area * body.density * body.weight_ratio,
        body.start_time + f32(current_substep.index) * body.dt,
        body.ranges.cell_count > 0u,
    ));
    if all(acceleration == vec3f(0.0)) { return change; }
    return change + acceleration * (body.weight_ratio * body.dt);
}

fn integrate_particle(group: vec3u, lane: u32) {
    if job_index(group) >= arrayLength(&jobs) { return; }
    let job = jobs[job_index(group)];
    body = bodies[job.body];
    let local_index = job.first + lane;
    let substep = current_substep.index;
    if local_index >= body.ranges.particle_count || body.substeps == 0u
        || (substep > body.substeps && substep != STRAIN_LIMIT_STEP) {
        return;
    }
    let index = body.ranges.first_particle + local_index;

    let start = solved_at(index);
    var particle = start;
    var lag = 0.0;
    advances_time = substep != STRAIN_LIMIT_STEP;
    var depenetration = vec3f(0.0);
    if body.collision.pair_count + body.collision.mesh_count > 0u {
        let contacts = take_contact_deltas(index);
        particle.velocity += contacts.velocity;
        depenetration = contacts.depenetration;
        particle.contact_count = max(contacts.contact_count, particle.contact_count * CONTACT_COUNT_DECAY);
    }
    if !advances_time && all(particle.velocity == vec3f(0.0)) { return; }
    if substep > 0u {
        particle = collide_and_move(
            local_index,
            particle,
            depenetration,
            select(TICK_SECONDS, f32(substep - 1u) * body.dt, advances_time),
        );
        lag = body.dt;
    }
    if !advances_time {
        particle.velocity = particle_at(index).velocity;
    }
    if substep < body.substeps {
        let is_free = particle.inverse_mass != 0.0;
        var change = add_extra_forces(body.gravity * body.dt, local_index, particle);
        var force = vec3f(0.0);
        if body.ranges.cell_count == 0u {
            let internal = cloth_forces(local_index, start, lag);
            force = internal.force;
            change += aerodynamic_delta_velocity(tick_states[index].wind - particle.velocity, internal.normal, is_free);
        }
        if is_free {
            particle.velocity += change + force * (particle.inverse_mass * body.dt);
            if body.grab.max_delta_velocity > 0.0 {
                particle.velocity +=
                    grab_delta_velocity(rest_states[body.ranges.first_rest + local_index].position, particle);
            }
        } else {
            particle.velocity = follow_pin(local_index, particle, change, force);
        }
    }
    particles[index] = pack_particle(particle);
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn integrate(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    integrate_particle(group, lane);
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn integrate_simple(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    is_simple_scene = true;
    integrate_particle(group, lane);
}
