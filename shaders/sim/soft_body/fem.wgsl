// A soft body's elastic forces: explicit FEM with the fixed corotated material (Stomakhin et al. 2012), which has the
// authored moduli at small strain and recovers from inversion.
#import "../attachments/anchors.wgsl"
#import "../jacobi_deltas.wgsl"
#import "../neighbours.wgsl"
#import "../wind.wgsl"
#import "tetrahedra.wgsl"

// Deformation is evaluated this many substeps ahead, which damps vibrations the size of one tetrahedron.
const LOOK_AHEAD = 0.25;

// The rotation of the polar decomposition, with no SVD. The sum of the signed singular values is the largest root of a
// quartic in the invariants (Lin et al. 2022), and the rotation is that sum's derivative.
fn polar_rotation(deformation: mat3x3f, cofactors: mat3x3f, volume: f32) -> mat3x3f {
    let invariant = squared_norm(deformation);
    let constant = invariant * invariant - 4.0 * squared_norm(cofactors);
    // This is an upper bound on the roots, so Newton's method descends to the largest.
    var sum = 3.0 * invariant * inverseSqrt(max(3.0 * invariant, 1e-12));
    var inv_slope = 0.0;
    for (var iteration = 0; iteration < 12; iteration++) {
        inv_slope = reciprocal(max(sum * (sum * sum - invariant) - 2.0 * volume, 1e-3));
        let change = 0.25 * inv_slope * (sum * (sum * (sum * sum - 2.0 * invariant) - 8.0 * volume) + constant);
        if change < 4e-7 { break; }
        sum -= min(change, 0.25 * sum);
    }
    let cubed = deformation * (transpose(deformation) * deformation);
    return (deformation * (sum * sum + invariant) + cofactors * (2.0 * sum) - cubed * 2.0) * inv_slope;
}

// One thread owns one tetrahedron, and adds to its corners' Jacobi deltas.
@compute @workgroup_size(WORKGROUP_SIZE)
fn fem_forces(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    if job_index(group) >= arrayLength(&jobs) { return; }
    let job = jobs[job_index(group)];
    body = bodies[job.body];
    if job.first + lane >= body.ranges.tet_count || current_substep.index >= body.substeps { return; }
    let tet = tets[body.ranges.first_tet + job.first + lane];

    let deformation = tet_deformation(tet, LOOK_AHEAD * body.dt);
    let cofactors = cofactor(deformation);
    let volume = dot(deformation[0], cofactors[0]);
    // A tetrahedron that has become too stiff for this substep is softened until the substep count has risen.
    var bulk = body.fem.bulk_factor;
    if volume_stiffening(cofactors) > body.fem.max_stiffening {
        bulk *= body.fem.max_stiffening * reciprocal(volume_stiffening(cofactors));
    }
    let strain = deformation - polar_rotation(deformation, cofactors, volume);
    let stress = strain * body.fem.shear_factor + cofactors * (bulk * (volume - 1.0));

    let second = stress * tet.gradient_1;
    let third = stress * tet.gradient_2;
    let fourth = stress * tet.gradient_3;
    add_delta(body.ranges.first_particle + tet.corners.x, (second + third + fourth) * tet.volume_ratios.x);
    add_delta(body.ranges.first_particle + tet.corners.y, second * -tet.volume_ratios.y);
    add_delta(body.ranges.first_particle + tet.corners.z, third * -tet.volume_ratios.z);
    add_delta(body.ranges.first_particle + tet.corners.w, fourth * -tet.volume_ratios.w);
}

// The change of velocity from air drag in each substep of this tick.
fn drag(local_index: u32, particle: Particle) -> vec3f {
    let rest = rest_states[body.ranges.first_rest + local_index];
    if !is_on_surface(rest) || wind.air_density == 0.0 { return vec3f(0.0); }
    let airflow = tick_states[body.ranges.first_particle + local_index].wind - particle.velocity;
    let outward = cofactor(deformation_at(local_index)) * gradient_weights(neighbour_runs(rest).first);
    let drag_rate = 0.5 * wind.air_density * max(-dot(airflow, outward), 0.0) / body.density;
    return airflow * (min(drag_rate, 1.0 / TICK_SECONDS) * body.dt);
}

// Writes `solved` for soft bodies, as the stretch and strain limit passes do for cloth.
// One thread owns one particle; `particles` is only read.
@compute @workgroup_size(WORKGROUP_SIZE)
fn apply_fem_forces(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    if job_index(group) >= arrayLength(&jobs) { return; }
    let job = jobs[job_index(group)];
    body = bodies[job.body];
    let local_index = job.first + lane;
    if local_index >= body.ranges.particle_count || !is_solving() { return; }
    let index = body.ranges.first_particle + local_index;

    var particle = particle_at(index);
    var change = take_delta(index);
    if current_substep.index == 0u {
        tick_states[index].wind = drag(local_index, particle);
        // A whole tick's internal damping is applied at once. Free particles already have one substep of gravity.
        let gravity_change = body.gravity * select(body.dt, 0.0, particle.inverse_mass == 0.0);
        change += (body.velocity + cross(body.fem.angular_velocity, particle.position)
            + gravity_change - particle.velocity) * body.fem.damping;
    }
    change += tick_states[index].wind;
    if current_substep.index == STRAIN_LIMIT_STEP {
        particle = Particle(particle.position, 0.0, vec3f(0.0), particle.contact_count);
    } else if particle.inverse_mass != 0.0 {
        particle.velocity += change;
    } else {
        let mass = rest_states[body.ranges.first_rest + local_index].area * body.density;
        tick_states[index].pin_impulse += change * mass;
        apply_anchor_impulse(local_index, change * mass, mass);
    }
    solved[index] = pack_particle(particle);
}
