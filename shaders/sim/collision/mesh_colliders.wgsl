// Collides particles and their edges with triangle meshes. Each triangle is a two-sided convex collider of no
// thickness, so a mesh may be concave or open.
#import "mesh_bvh.wgsl"
#import "nearby_colliders.wgsl"
#import "shape_contacts.wgsl"

// In metres. Only the gap shows which side of a triangle a particle belongs on.
const MIN_THICKNESS = 0.001;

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

// Whether any of a particle's edges passes through the mesh.
fn is_threaded(index: u32, rest: RestState, particle: Particle, shape: KinematicShape) -> bool {
    let point = to_shape_space(shape, particle.position);
    let runs = neighbour_runs(rest);
    var cursor = mesh_cursor(shape);
    loop {
        cursor = next_mesh_leaf(cursor, point, rest.longest_edge * rest.longest_edge);
        if cursor.first_face == cursor.end_face { break; }
        for (var face = cursor.first_face; face < cursor.end_face; face++) {
            triangle = mesh_triangle(cursor, face);
            for (var entry = runs.first; entry < runs.second; entry++) {
                let other = to_shape_space(shape, solved_at(neighbour_index(index, entry)).position);
                if edge_crossing(point, other, triangle_corners()).is_found { return true; }
            }
        }
    }
    return false;
}

fn collide_mesh(local_index: u32, start: Particle, depenetration: vec3f, shape: KinematicShape) -> ContactResponse {
    let index = body.ranges.first_particle + local_index;
    let rest = rest_states[body.ranges.first_rest + local_index];
    var particle = start;
    let point = to_shape_space(shape, particle.position);
    let initial_velocity = unrotate(shape.rotation, particle.velocity - surface_velocity(shape, particle.position));
    var velocity = initial_velocity;
    let max_distance = 1.05 * body.collision.thickness + length(initial_velocity) * body.dt;
    var nearest = NO_INDEX;
    var min_distance_squared = (max_distance + rest.longest_edge) * (max_distance + rest.longest_edge);
    var cursor = mesh_cursor(shape);
    loop {
        cursor = next_mesh_leaf(cursor, point, max(min_distance_squared, max_distance * max_distance));
        if cursor.first_face == cursor.end_face { break; }
        for (var face = cursor.first_face; face < cursor.end_face; face++) {
            triangle = mesh_triangle(cursor, face);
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
    let untouched = ContactResponse(start.velocity, depenetration, vec3f(0.0));
    if nearest == NO_INDEX { return untouched; }

    // Fabric that starts through a mesh comes out at its front, unless a pin holds it inside.
    let nearest_triangle = mesh_triangle(cursor, nearest);
    let normal = normalize(cross(nearest_triangle[1], nearest_triangle[2]));
    let is_behind = dot(point - nearest_triangle[0], normal) < 0.0;
    let is_inside = is_behind && is_threaded(index, rest, start, shape);
    if is_inside || !is_behind {
        let pin = nearest_pin(local_index);
        let pin_height = dot(to_shape_space(shape, pin.xyz) - nearest_triangle[0], normal);
        if is_held_inside(pin, pin_height, rest.longest_edge) { return untouched; }
    }
    if is_inside {
        let change = rotate(shape.rotation, escape_response(normal, initial_velocity));
        return ContactResponse(start.velocity + change, depenetration, vec3f(0.0));
    }

    // The nearest triangle also collides with the particle's edges. It goes last, so it takes priority.
    particle.velocity += rotate(shape.rotation, velocity - initial_velocity);
    triangle = nearest_triangle;
    return collide_convex(index, rest, particle, start.velocity, depenetration, shape);
}

fn collide_with_meshes(local_index: u32, start: Particle, before: ContactResponse, time: f32) -> ContactResponse {
    if start.inverse_mass == 0.0 || (!advances_time && all(before.velocity == vec3f(0.0))) { return before; }
    body.collision.thickness = max(body.collision.thickness, MIN_THICKNESS);
    is_mesh_pass = true;
    var response = before;
    for (var mesh = 0u; mesh < body.collision.mesh_count; mesh++) {
        let particle = Particle(start.position, start.inverse_mass, response.velocity, start.margin);
        let shape = shape_at(body.collision.shape_count + mesh, time, LAST_SUBSTEP);
        if !advances_time && shape.is_of_wearer != 0u { continue; }
        response = collide_mesh(local_index, particle, response.depenetration, shape);
    }
    return response;
}
