// Finds the move of each particle that touches cloth or a soft body, or whose body is near a mesh collider. It is left
// in `particles`, in place of the position, for `truncation.wgsl` and then `step/integrate.wgsl`.
// One thread owns one particle. `solved` is only read.
#import "mesh_colliders.wgsl"
#import "motion.wgsl"

// Keeps the speed of a push within half of the particle's margin, and out of the collider that it has just met.
fn limit_push(push: vec3f, particle: Particle, status: u32) -> vec3f {
    let max_speed = min(0.5 * particle.margin * body.inv_dt, select(1e9, MAX_DEPENETRATION_SPEED, (status & IS_TANGLED) != 0u));
    var limited = push * min(max_speed * inverseSqrt(max(dot(push, push), 1e-20)), 1.0);
    let surface = nearest_surface;
    limited -= surface.normal * min(dot(limited, surface.normal) + max(surface.gap, 0.0) * body.inv_dt, 0.0);
    limited.y = max(limited.y, min(body.collision.ground_height - particle.position.y, 0.0) * body.inv_dt);
    return limited;
}

fn predict_particle(group: vec3u, lane: u32, has_meshes: bool) {
    if job_index(group) >= arrayLength(&jobs) { return; }
    let job = jobs[job_index(group)];
    body = bodies[job.body];
    let local_index = job.first + lane;
    if local_index >= body.ranges.particle_count || !is_solving() { return; }
    let index = body.ranges.first_particle + local_index;
    var status = 0u;
    if has_flag(IS_PAIRED) { status = status_of(index); }
    if !is_predicted(status) { return; }

    advances_time = current_substep.index != STRAIN_LIMIT_STEP;
    let time = select(TICK_SECONDS, f32(current_substep.index) * body.dt, advances_time);
    let start = solved_at(index);
    var response = collide_with_shapes(local_index, start, status, time);
    if has_meshes { response = collide_with_meshes(local_index, start, response, time); }
    var push = vec3f(0.0);
    var is_loaded = false;
    if status != 0u {
        is_loaded = load_of(index) != 0 && (status & IS_TANGLED) == 0u;
        if start.inverse_mass != 0.0 && advances_time { push = limit_push(push_of(index), start, status); }
        set_push(index, push);
    }
    var motion = limit_motion(start, response, select(0.5, 1.0, all(push == vec3f(0.0))) * start.margin);
    if status != 0u && advances_time {
        // One Jacobi iteration leaves friction a slow creep, which this stops (Macklin et al. 2014).
        let sticking = body.collision.sticking_speed * body.dt;
        if is_loaded && start.inverse_mass != 0.0 && dot(motion.displacement, motion.displacement) < sticking * sticking {
            motion.displacement = vec3f(0.0);
        }
        if current_substep.index + 1u == body.substeps {
            atomicAdd(&statistics[job.body].touching, 1u);
            if (status & IS_PRESSED) != 0u { atomicAdd(&statistics[job.body].pressed, 1u); }
        }
    }
    particles[index].position_mass = vec4f(motion.displacement, start.inverse_mass);
    if advances_time { particles[index].velocity_margin = vec4f(motion.velocity, start.margin); }
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn predict_motion(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    predict_particle(group, lane, false);
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn predict_motion_near_meshes(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    predict_particle(group, lane, true);
}
