// Collides particles and their edges with triangle meshes. Each triangle is a two-sided convex collider of no
// thickness, so a mesh may be concave or open.
// One thread owns one particle's Jacobi delta. `solved` is only read.
#import "bvh.wgsl"
#import "shape_contacts.wgsl"

// In metres. Only the gap shows which side of a triangle a particle belongs on.
const MIN_THICKNESS = 0.001;

// For each mesh: the min and max of each BVH node, then each triangle's first corner and its two edges from there.
@group(0) @binding(26) var<storage> mesh_data: array<vec3f>;

fn triangle_at(first: u32) -> mat3x3f {
    return mat3x3f(mesh_data[first], mesh_data[first + 1u], mesh_data[first + 2u]);
}

// The change to `velocity` from the current `triangle`, in the mesh's space.
fn collide_triangle(point: vec3f, start: TrianglePoint, velocity: vec3f, friction: f32) -> vec3f {
    let travel = velocity * body.dt;
    var delta = start.delta;
    var normal = start.delta;
    // While the path stays on one side, its end point gives the normal, so a particle slides over internal edges
    // without catching.
    if dot(start.delta, start.normal) * dot(start.delta + travel, start.normal) > 0.0 {
        normal = closest_on_triangle(triangle[1], triangle[2], point + travel - triangle[0]).delta;
        delta = normal - travel;
    }
    normal = normalize(normal);
    return contact_response(normal, dot(delta, normal) - body.collision.thickness, velocity, friction);
}

fn collide_mesh(index: u32, rest: RestState, start: Particle, shape: KinematicShape) -> ContactResponse {
    var particle = start;
    let point = to_shape_space(shape, particle.position);
    let initial_velocity = unrotate(shape.rotation, particle.velocity - surface_velocity(shape, particle.position));
    var velocity = initial_velocity;
    let max_distance = 1.05 * body.collision.thickness + length(initial_velocity) * body.dt;
    var nearest = NO_INDEX;
    var min_distance_squared = (max_distance + rest.longest_edge) * (max_distance + rest.longest_edge);

    var traversal = traversal_from_root(shape.triangle_count);
    let first_triangle = shape.mesh_offset + 2u * (traversal.first + 1u);
    while !traversal.is_done {
        // Threads in lockstep all find their next leaves first, and then open them together.
        var leaf = NO_INDEX;
        while leaf == NO_INDEX && !traversal.is_done {
            let bounds = shape.mesh_offset + 2u * (traversal.first + traversal.node);
            let outside = max(max(mesh_data[bounds] - point, point - mesh_data[bounds + 1u]), vec3f(0.0));
            let is_wanted = dot(outside, outside) < max(min_distance_squared, max_distance * max_distance);
            leaf = select(NO_INDEX, traversal.node, is_wanted && traversal.level == 0u);
            traversal = next_node(traversal, is_wanted);
        }
        if leaf == NO_INDEX { break; }
        for (var face = 4u * leaf; face < min(4u * leaf + 4u, traversal.triangles); face++) {
            triangle = triangle_at(first_triangle + 3u * face);
            let closest = closest_on_triangle(triangle[1], triangle[2], point - triangle[0]);
            let distance_squared = dot(closest.delta, closest.delta);
            if distance_squared < min_distance_squared {
                min_distance_squared = distance_squared;
                nearest = face;
            }
            if distance_squared < max_distance * max_distance {
                velocity += collide_triangle(point, closest, velocity, shape.friction);
            }
        }
    }
    if nearest == NO_INDEX { return ContactResponse(start.velocity, vec3f(0.0), vec3f(0.0)); }

    // The nearest triangle also collides with the particle's edges. It goes last, so it takes priority.
    particle.velocity += rotate(shape.rotation, velocity - initial_velocity);
    triangle = triangle_at(first_triangle + 3u * nearest);
    return collide_convex(index, rest, particle, start.velocity, vec3f(0.0), shape);
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn collide_meshes(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    if job_index(group) >= arrayLength(&jobs) { return; }
    let job = jobs[job_index(group)];
    body = bodies[job.body];
    let local_index = job.first + lane;
    if local_index >= body.ranges.particle_count || body.collision.mesh_count == 0u || !is_solving() { return; }
    let index = body.ranges.first_particle + local_index;
    var particle = solved_at(index);
    if particle.inverse_mass == 0.0 { return; }

    body.collision.thickness = max(body.collision.thickness, MIN_THICKNESS);
    is_mesh_pass = true;
    advances_time = current_substep.index != STRAIN_LIMIT_STEP;
    particle.velocity += take_delta(index);
    if !advances_time && all(particle.velocity == vec3f(0.0)) { return; }
    var depenetration = vec3f(0.0);
    let time = select(TICK_SECONDS, f32(current_substep.index) * body.dt, advances_time);
    for (var mesh = 0u; mesh < body.collision.mesh_count; mesh++) {
        let response = collide_mesh(
            index,
            rest_states[body.ranges.first_rest + local_index],
            particle,
            shape_at(body.collision.shape_count + mesh, time, LAST_SUBSTEP),
        );
        particle.velocity = response.velocity;
        depenetration += response.depenetration;
    }
    if any(particle.velocity != solved_at(index).velocity) {
        add_delta(index, particle.velocity - solved_at(index).velocity);
    }
    jacobi_deltas[index].depenetration = depenetration;
}
