// A soft body's elastic forces: explicit finite elements of fixed corotated material (Stomakhin et al. 2012), which
// has the authored moduli at any strain's start, and pushes an inverted cell back out.
#import "links.wgsl"
#import "nudges.wgsl"
#import "poses.wgsl"
#import "solid.wgsl"
#import "wind.wgsl"

// Substeps ahead at which a cell is measured, which damps ripples of one cell's size.
const LOOK_AHEAD = 0.25;

// The rotation nearest to a deformation, with no decomposition. The sum of the signed singular values is the greatest
// root of a quartic in the invariants (Lin et al. 2022), and the rotation is that sum's derivative.
fn rotation_of(deformation: mat3x3f, areas: mat3x3f, volume: f32) -> mat3x3f {
    let lengths = squared_norm(deformation);
    let constant = lengths * lengths - 4.0 * squared_norm(areas);
    // No root is greater, so Newton's steps come down to the right one.
    var sum = 3.0 * lengths * inverseSqrt(max(3.0 * lengths, 1e-12));
    var slope = 0.0;
    for (var iteration = 0; iteration < 12; iteration++) {
        slope = reciprocal(max(sum * (sum * sum - lengths) - 2.0 * volume, 1e-3));
        let change = 0.25 * slope * (sum * (sum * (sum * sum - 2.0 * lengths) - 8.0 * volume) + constant);
        if change < 4e-7 { break; }
        sum -= min(change, 0.25 * sum);
    }
    let cubed = deformation * (transpose(deformation) * deformation);
    return (deformation * (sum * sum + lengths) + areas * (2.0 * sum) - cubed * 2.0) * slope;
}

// One thread owns one cell, and nudges its corners.
@compute @workgroup_size(BLOCK)
fn stress(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    if job_index(group) >= arrayLength(&jobs) { return; }
    let job = jobs[job_index(group)];
    body = bodies[job.body];
    if job.first + lane >= body.cell_count || current_round.index >= body.substeps { return; }
    let cell = cells[body.first_cell + job.first + lane];

    let deformation = cell_deformation(cell, LOOK_AHEAD * body.step);
    let areas = cofactor(deformation);
    let volume = dot(deformation[0], areas[0]);
    // A cell that is squeezed beyond what this substep can bear gives way, until the count has risen.
    var bulk = body.bulk_kick;
    if squeeze_of(areas) > body.most_squeeze {
        bulk *= body.most_squeeze * reciprocal(squeeze_of(areas));
    }
    let strain = deformation - rotation_of(deformation, areas, volume);
    let pull = strain * body.shear_kick + areas * (bulk * (volume - 1.0));

    let second = pull * cell.second;
    let third = pull * cell.third;
    let fourth = pull * cell.fourth;
    nudge(body.first_particle + cell.corners.x, (second + third + fourth) * cell.shares.x);
    nudge(body.first_particle + cell.corners.y, second * -cell.shares.y);
    nudge(body.first_particle + cell.corners.z, third * -cell.shares.z);
    nudge(body.first_particle + cell.corners.w, fourth * -cell.shares.w);
}

// What the air does to a particle's velocity in each substep of this tick.
fn drag(own: u32, me: Particle) -> vec3f {
    let rest = rests[body.first_rest + own];
    if !is_on_surface(rest) || wind.air_density == 0.0 { return vec3f(0.0); }
    let airflow = exposures[body.first_particle + own].wind - me.velocity;
    let outward = cofactor(deformation_at(own)) * weights_of(runs_of(rest).first);
    let swept = 0.5 * wind.air_density * max(-dot(airflow, outward), 0.0) / body.density;
    return airflow * (min(swept, 1.0 / TICK) * body.step);
}

// Does for a soft body what `solve` and `limit` do for a cloth. One thread owns one particle; `particles` is only read.
@compute @workgroup_size(BLOCK)
fn spring(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    if job_index(group) >= arrayLength(&jobs) { return; }
    let job = jobs[job_index(group)];
    body = bodies[job.body];
    let own = job.first + lane;
    if own >= body.particle_count || !is_solving() { return; }
    let index = body.first_particle + own;

    var me = particle_at(index);
    var change = take_nudge(index);
    if current_round.index == 0u {
        exposures[index].wind = drag(own, me);
        // A whole tick's inner friction acts at once. Free particles have just been given a substep of gravity.
        let fallen = body.gravity * select(body.step, 0.0, me.inverse_mass == 0.0);
        change += (body.drift + cross(body.whirl, me.position) + fallen - me.velocity) * body.calming;
    }
    change += exposures[index].wind;
    if current_round.index == LIMIT_ROUND {
        me = Particle(me.position, 0.0, vec3f(0.0), me.crowd);
    } else if me.inverse_mass != 0.0 {
        me.velocity += change;
    } else {
        let mass = rests[body.first_rest + own].area * body.density;
        exposures[index].pin_impulse += change * mass;
        push_anchor(own, change * mass, mass);
    }
    solved[index] = packed(me);
}
