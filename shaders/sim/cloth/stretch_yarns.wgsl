// Carries the tension of a mesh along yarns, which `cloth/yarns.rs` lays on its warp and weft. Each is one chain.
//
// A node lies on an edge of the mesh. A particle's mass is split among the nodes that it carries (Tonge et al. 2012), so
// all yarns can be solved at once without overshooting. Their impulses go to the particles' Jacobi deltas.
#import "../jacobi_deltas.wgsl"
#import "chain.wgsl"

// A link that is any slacker is left out. One that is nearly taut still passes tension along.
const MIN_TAUT_STRETCH = 0.998;

struct YarnNode {
    ends: vec2u,
    // The weights of those particles' inverse masses in the node's own.
    mass_weights: vec2f,
    // Of the link to the next node, for a unit `stretch.compliance` of the warp and of the weft. One of them is zero,
    // or with HAS_MAPS it is minus the factor on the link's stiffness.
    compliance: vec2f,
    // How far along the edge it lies.
    fraction: f32,
    // Of that link. Zero ends a yarn.
    length: f32,
}

@group(0) @binding(32) var<storage> yarn_nodes: array<YarnNode>;

struct NodeState {
    node: YarnNode,
    position: vec3f,
    velocity: vec3f,
    // In the unit of a typical particle.
    inverse_mass: f32,
}

// A proxy cannot respond to a whole yarn at once, so yarns take its pins to be as light as any particle.
fn movable_inverse_mass(local_index: u32, particle: Particle) -> f32 {
    if particle.inverse_mass != 0.0 || !has_flag(PINNED_TO_PROXY) { return particle.inverse_mass; }
    return reciprocal(rest_states[body.ranges.first_rest + local_index].area * body.density);
}

// A node at or past `end` is a copy of the last, with no link.
fn node_state(index: u32, end: u32) -> NodeState {
    let node = yarn_nodes[body.ranges.first_yarn_node + min(index, end - 1u)];
    let first = particle_at(body.ranges.first_particle + node.ends.x);
    let second = particle_at(body.ranges.first_particle + node.ends.y);
    let inverse_masses = vec2f(movable_inverse_mass(node.ends.x, first), movable_inverse_mass(node.ends.y, second));
    return NodeState(
        node,
        first.position + (second.position - first.position) * node.fraction,
        first.velocity + (second.velocity - first.velocity) * node.fraction,
        dot(node.mass_weights, inverse_masses) * body.unit_mass,
    );
}

fn scatter(state: NodeState, shift: vec3f, mass: f32) {
    if all(shift == vec3f(0.0)) { return; }
    let impulse = shift * (mass * body.inv_dt);
    let to_second = to_fixed_point(impulse * state.node.fraction);
    add_units(body.ranges.first_particle + state.node.ends.x, to_fixed_point(impulse) - to_second);
    add_units(body.ranges.first_particle + state.node.ends.y, to_second);
}

// As `stretch.compliance`, for each link: of the stiffness that its triangles leave to it.
fn mapped_unit_compliances(of_warp: vec4f, of_weft: vec4f) -> vec4f {
    let threads = -min(of_weft, vec4f(0.0)) * body.membrane.stiffness.x - min(of_warp, vec4f(0.0)) * body.membrane.stiffness.y;
    let left = max(threads - body.membrane.locked, threads * 1e-3);
    return reciprocals(left) * (body.density * body.inv_dt * body.inv_dt);
}

// A job has whole yarns, each of which starts at a multiple of four nodes.
fn solve_yarn_job(group: vec3u, lane: u32, width: u32) {
    if job_index(group) >= arrayLength(&jobs) { return; }
    let job = jobs[job_index(group)];
    if current_substep.index >= bodies[job.body].substeps || (bodies[job.body].flags & USES_YARNS) == 0u { return; }
    body_index = job.body;
    body = bodies[job.body];
    let next_job = jobs[min(job_index(group) + 1u, arrayLength(&jobs) - 1u)];
    let end = select(body.ranges.yarn_node_count, next_job.first, next_job.first > job.first);

    let first = job.first + 4u * lane;
    let a = node_state(first, end);
    let b = node_state(first + 1u, end);
    let c = node_state(first + 2u, end);
    let d = node_state(first + 3u, end);
    let next = node_state(first + 4u, end);
    let inverse_masses = vec4f(a.inverse_mass, b.inverse_mass, c.inverse_mass, d.inverse_mass);
    let next_inverse_masses = vec4f(inverse_masses.yzw, next.inverse_mass);
    let masses = reciprocals(max(inverse_masses, vec4f(1.0 / PINNED_MASS)));
    let rest_lengths = vec4f(a.node.length, b.node.length, c.node.length, d.node.length);
    let of_warp = vec4f(a.node.compliance.x, b.node.compliance.x, c.node.compliance.x, d.node.compliance.x);
    let of_weft = vec4f(a.node.compliance.y, b.node.compliance.y, c.node.compliance.y, d.node.compliance.y);
    var compliance = of_warp * body.stretch.compliance.x + of_weft * body.stretch.compliance.y;
    var unit_compliance = select(body.stretch.compliance.y, body.stretch.compliance.x, of_warp.x != 0.0);
    if has_flag(HAS_MAPS) {
        let units = mapped_unit_compliances(of_warp, of_weft);
        compliance = max(of_warp, of_weft) * units;
        unit_compliance = max(max(units.x, units.y), max(units.z, units.w));
    }
    let piece = rest_states[body.ranges.first_rest + a.node.ends.x].piece;
    let place = LanePosition(lane, width, 1u);
    let shifts = solve_chain(place, width, bodies[job.body].stretch.line_iterations, Links(
        differences(mat4x3f(a.position, b.position, c.position, d.position), next.position),
        differences(mat4x3f(a.velocity, b.velocity, c.velocity, d.velocity), next.velocity),
        masses,
        inverse_masses,
        next_inverse_masses,
        (rest_lengths != vec4f(0.0)) & (max(inverse_masses, next_inverse_masses) != vec4f(0.0)),
        rest_lengths,
        compliance,
        locked_ratio(unit_compliance),
        MIN_TAUT_STRETCH,
        0.0,
        frames[body.ranges.first_frame + piece].angular_velocity,
    ));
    scatter(a, shifts[0], masses.x);
    scatter(b, shifts[1], masses.y);
    scatter(c, shifts[2], masses.z);
    scatter(d, shifts[3], masses.w);
}

@compute @workgroup_size(64)
fn solve_yarns(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    solve_yarn_job(group, lane, 64u);
}

@compute @workgroup_size(MAX_LANES)
fn solve_yarns_wide(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    solve_yarn_job(group, lane, MAX_LANES);
}
