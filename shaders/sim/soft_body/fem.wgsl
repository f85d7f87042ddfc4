// A soft body's elastic forces: explicit FEM with the fixed corotated material (Stomakhin et al. 2012), which has the
// authored moduli at small strain and recovers from inversion.
//
// A cell is a hexahedron with one integration point, which cannot lock however little its volume may change. Its
// hourglass modes have the stiffness of true bending and torsion (Belytschko and Bindeman 1993), so even one cell across
// a beam bends as the beam should.
#import "../attachments/anchors.wgsl"
#import "../jacobi_deltas.wgsl"
#import "../neighbours.wgsl"
#import "../wind.wgsl"
#import "cells.wgsl"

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

// The stress conjugate to each hourglass mode, in the cell's own axes and the units of `shear_factor`.
fn hourglass_stress(modes: mat4x3f, scales: vec3f) -> mat4x3f {
    let ratio = body.fem.poisson_ratio;
    // Bending. Along each axis, the strains along the other two vary, and the cell is in plane stress.
    let next = vec3f(modes[2].y, modes[0].z, modes[1].x) * scales.yzx;
    let last = vec3f(modes[1].z, modes[2].x, modes[0].y) * scales.zxy;
    let plate = body.fem.shear_factor * reciprocal(3.0 * (1.0 - ratio));
    let on_next = (next + last * ratio) * plate * scales.yzx;
    let on_last = (last + next * ratio) * plate * scales.zxy;
    // Torsion. Along each axis, the shear between the other two varies.
    let warping = vec3f(modes[0].x, modes[1].y, modes[2].z);
    let shear = (warping.yzx * scales.zxy + warping.zxy * scales.yzx) * (body.fem.shear_factor * (1.0 / 6.0));
    let on_warping = shear.zxy * scales.yzx + shear.yzx * scales.zxy;
    return mat4x3f(
        vec3f(on_warping.x, on_last.z, on_next.y),
        vec3f(on_next.z, on_warping.y, on_last.x),
        vec3f(on_last.y, on_next.x, on_warping.z),
        modes[3] * scales * scales * (body.fem.shear_factor * (1.0 + ratio) * (1.0 / 9.0)),
    );
}

// One thread owns one cell, and adds to its corners' Jacobi deltas.
@compute @workgroup_size(WORKGROUP_SIZE)
fn fem_forces(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    if job_index(group) >= arrayLength(&jobs) { return; }
    let job = jobs[job_index(group)];
    body = bodies[job.body];
    if job.first + lane >= body.ranges.cell_count || current_substep.index >= body.substeps { return; }
    let cell = body.ranges.first_cell + job.first + lane;

    let deformation = cell_deformation(cell, LOOK_AHEAD * body.dt);
    let cofactors = cofactor(deformation.mean);
    let volume = dot(deformation.mean[0], cofactors[0]);
    // A cell that has become too stiff for this substep is softened until the substep count has risen.
    var bulk = body.fem.bulk_factor;
    if volume_stiffening(cofactors) > body.fem.max_stiffening {
        bulk *= body.fem.max_stiffening * reciprocal(volume_stiffening(cofactors));
    }
    let rotation = polar_rotation(deformation.mean, cofactors, volume);
    let stress = (deformation.mean - rotation) * body.fem.shear_factor + cofactors * (bulk * (volume - 1.0));
    let hourglass =
        rotation * hourglass_stress(transpose(rotation) * deformation.hourglass, cells[cell].inverse_half_size);
    for (var corner = 0; corner < 8; corner++) {
        let gradient = cells[cell].gradients[corner];
        let force = stress * gradient.xyz + hourglass * cells[cell].hourglass_weights[corner];
        add_delta(body.ranges.first_particle + cells[cell].corners[corner], force * -gradient.w);
    }
}

// The change of velocity from air drag in each substep of this tick.
fn drag(local_index: u32, particle: Particle) -> vec3f {
    let rest = rest_states[body.ranges.first_rest + local_index];
    if !is_on_surface(rest) || wind.air_density == 0.0 { return vec3f(0.0); }
    let airflow = tick_states[body.ranges.first_particle + local_index].wind - particle.velocity;
    let outward = cofactor(deformation_at(local_index)) * gradient_weights(neighbour_runs(rest).second);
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
    if current_substep.index == 0u {
        tick_states[index].wind = drag(local_index, particle);
    }
    let change = take_delta(index) + tick_states[index].wind;
    if current_substep.index == STRAIN_LIMIT_STEP {
        particle = Particle(particle.position, 0.0, vec3f(0.0), abs(particle.margin));
    } else {
        particle.velocity = velocity_after(local_index, particle, change);
    }
    solved[index] = pack_particle(particle);
}
