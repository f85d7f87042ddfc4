// The elastic forces of cloth that the line solver does not take: meshes, and grids that are cut, near to tearing, on
// the bias or very large. They are explicit, so the material sets the substep.
#import "../attachments/long_range.wgsl"
#import "../jacobi_deltas.wgsl"
#import "gas.wgsl"
#import "membrane.wgsl"
#import "triangle_bending.wgsl"

fn particles_at(local_indices: vec3u) -> array<Particle, 3> {
    let indices = body.ranges.first_particle + local_indices;
    return array(particle_at(indices.x), particle_at(indices.y), particle_at(indices.z));
}

// Within half a fixed-point unit of zero, and evenly spread over time by Fibonacci hashing. A body at rest has steady
// forces, whose rounding would otherwise be a steady torque.
fn dither() -> f32 {
    let hash = (bitcast<u32>(body.start_time) + current_substep.index) * 0x9e3779b9u;
    return f32(bitcast<i32>(hash) >> 8u) * (0x1p-24 / FIXED_POINT_SCALE);
}

// Adds a force to a particle's delta, and returns what it added.
fn add_force(local_index: u32, force: vec3f, scale: f32) -> vec3i {
    let units = to_fixed_point(force * scale + dither());
    add_units(body.ranges.first_particle + local_index, units);
    return units;
}

// One thread owns one triangle, and adds to the Jacobi deltas of its corners and wings.
@compute @workgroup_size(WORKGROUP_SIZE)
fn triangle_forces(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    if job_index(group) >= arrayLength(&jobs) { return; }
    let job = jobs[job_index(group)];
    body_index = job.body;
    body = bodies[job.body];
    let index = job.first + lane;
    if index >= body.ranges.triangle_count || current_substep.index >= body.substeps || !has_flag(USES_TRIANGLES) { return; }
    let triangle = triangles[body.ranges.first_triangle + index];
    let corners = particles_at(triangle.corners);
    let sides = mat2x3f(corners[1].position - corners[0].position, corners[2].position - corners[0].position);
    let scale = body.dt * reciprocal(body.unit_mass);
    if body.gas.outward != 0.0 {
        let push = pressure_force(triangle, corners[0].position, sides) * scale;
        for (var corner = 0; corner < 3; corner++) {
            add_delta(body.ranges.first_particle + triangle.corners[corner], push);
        }
    }
    if max(max(corners[0].inverse_mass, corners[1].inverse_mass), corners[2].inverse_mass) == 0.0 { return; }
    let wings = particles_at(triangle.wings);

    let rates = mat2x3f(corners[1].velocity - corners[0].velocity, corners[2].velocity - corners[0].velocity);
    let membrane = membrane_forces(triangle, sides, rates);
    let bending = bending_forces(triangle, corners, wings);
    let others = add_force(triangle.corners.y, bending.on_corners[0] + membrane[0], scale)
        + add_force(triangle.corners.z, bending.on_corners[1] + membrane[1], scale)
        + add_force(triangle.wings.x, bending.on_wings[0], scale)
        + add_force(triangle.wings.y, bending.on_wings[1], scale)
        + add_force(triangle.wings.z, bending.on_wings[2], scale);
    // The first corner takes the reaction to the rounded forces, so momentum is kept exactly.
    add_units(body.ranges.first_particle + triangle.corners.x, -others);
}

// Loads the body of a pass over particles. Returns the thread's particle, or NO_INDEX if it has nothing to do.
fn particle_of(group: vec3u, lane: u32, flag: u32) -> u32 {
    if job_index(group) >= arrayLength(&jobs) { return NO_INDEX; }
    let job = jobs[job_index(group)];
    body = bodies[job.body];
    let is_due = job.first + lane < body.ranges.particle_count && current_substep.index < body.substeps && has_flag(flag);
    return select(NO_INDEX, job.first + lane, is_due);
}

// Takes a particle's delta, and returns its new velocity.
fn take_impulse(local_index: u32, particle: Particle) -> vec3f {
    var inverse_mass = particle.inverse_mass;
    if inverse_mass == 0.0 {
        inverse_mass = reciprocal(rest_states[body.ranges.first_rest + local_index].area * body.density);
    }
    let change = take_delta(body.ranges.first_particle + local_index) * (body.unit_mass * inverse_mass);
    return velocity_after(local_index, particle, change);
}

// Gives the triangles' forces to the particles, before yarns see them. One thread owns one particle and reads no other.
@compute @workgroup_size(WORKGROUP_SIZE)
fn apply_triangle_forces(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let local_index = particle_of(group, lane, USES_YARNS);
    if local_index == NO_INDEX { return; }
    let index = body.ranges.first_particle + local_index;
    let particle = particle_at(index);
    particles[index].velocity_margin =
        vec4f(take_impulse(local_index, particle), particle.margin);
}

// Applies the remaining deltas and the tethers, and writes `solved`. One thread owns one particle.
@compute @workgroup_size(WORKGROUP_SIZE)
fn finish_triangles(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let local_index = particle_of(group, lane, USES_TRIANGLES);
    if local_index == NO_INDEX { return; }
    let index = body.ranges.first_particle + local_index;
    var particle = particle_at(index);
    particle.velocity = take_impulse(local_index, particle);
    if particle.inverse_mass != 0.0 {
        let pull = solve_pin_constraints(local_index, extrapolate(particle, body.dt), particle.inverse_mass);
        particle.velocity += pull * body.inv_dt;
    }
    solved[index] = pack_particle(particle);
}
