// Ends one substep by colliding and moving each particle, and starts the next by applying gravity, air drag, and a grid's
// bending and shear. One thread owns one particle. It reads neighbours from `solved`, which this pass never writes.
#import "../attachments/grab.wgsl"
#import "../attachments/pins.wgsl"
#import "../cloth/aerodynamics.wgsl"
#import "../cloth/forces.wgsl"
#import "../cloth/particle_maps.wgsl"
#import "../collision/motion.wgsl"
#import "../extra_forces.wgsl"
#import "../force_inputs.wgsl"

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

// The motion of the substep that began at `time`. Where `predict_motion` has found it, only truncation is left.
fn final_motion(local_index: u32, start: Particle, time: f32) -> Motion {
    let index = body.ranges.first_particle + local_index;
    var status = 0u;
    if has_flag(IS_PAIRED) { status = status_of(index); }
    if is_predicted(status) {
        var motion = Motion(particle_at(index).velocity, particle_at(index).position);
        if status != 0u {
            let is_truncated = is_truncated_in(body_index, current_substep.index - u32(advances_time));
            motion.displacement = take_truncated(index, motion.displacement, body.dt, is_truncated);
        }
        return motion;
    }
    return limit_motion(start, collide_with_shapes(local_index, start, 0u, time), start.margin);
}

fn integrate_particle(group: vec3u, lane: u32) {
    if job_index(group) >= arrayLength(&jobs) { return; }
    let job = jobs[job_index(group)];
    body = bodies[job.body];
    body_index = job.body;
    let local_index = job.first + lane;
    let substep = current_substep.index;
    if local_index >= body.ranges.particle_count || body.substeps == 0u || !takes_part(body.flags)
        || (substep > body.substeps && substep != STRAIN_LIMIT_STEP) {
        return;
    }
    let index = body.ranges.first_particle + local_index;

    let start = solved_at(index);
    var particle = start;
    var lag = 0.0;
    advances_time = substep != STRAIN_LIMIT_STEP;
    if substep > 0u {
        let motion = final_motion(local_index, start, select(TICK_SECONDS, f32(substep - 1u) * body.dt, advances_time));
        particle.position += motion.displacement + frame_travel();
        particle.velocity = motion.velocity;
        lag = body.dt;
        if substep == body.substeps && any(motion.velocity != start.velocity) { particle.margin = -start.margin; }
    }
    if !advances_time {
        particle.velocity = particle_at(index).velocity;
        particle.margin = particle_at(index).margin;
    }
    if substep < body.substeps {
        let is_free = particle.inverse_mass != 0.0;
        var change = add_extra_forces(body.gravity * body.dt, local_index, particle);
        var force = vec3f(0.0);
        if body.ranges.cell_count == 0u {
            let internal = cloth_forces(local_index, start, lag);
            force = internal.force;
            // Drag is quadratic, so air that is k times as fast, with the result over k, is a density of 1/k.
            var scale = 1.0;
            if has_flag(HAS_MAPS) { scale = particle_factors(local_index).inverse_density; }
            var drag = aerodynamic_delta_velocity((tick_states[index].wind - particle.velocity) * scale, internal.normal, is_free);
            if has_flag(HAS_MAPS) { drag *= reciprocal(scale); }
            change += drag;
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
