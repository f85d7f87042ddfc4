// Collides the inside of each face with the corners of colliders, so that nothing slips or pokes between its edges.
// A sphere has one corner, with a radius, and a capsule two.
// One thread owns one face. It reads `solved`, and adds only to integer atomics.
#import "../jacobi_deltas.wgsl"
#import "leaves.wgsl"
#import "limbs.wgsl"
#import "mesh_bvh.wgsl"
#import "nearby_colliders.wgsl"

// Faces that share a particle each take this much of a contact, where one collider may touch several of them.
const RELAXATION = 0.5;
// Of the thickness. Particles and edges keep all of it, so a collider that they can carry is left to them.
const FACE_GAP = 0.5;

// The thread's face.
struct FaceState {
    corner: vec3f,
    normal: vec3f,
    // The gradients of the second and third barycentric weights.
    gradients: mat2x3f,
    velocities: mat3x3f,
    inverse_masses: vec3f,
    // Given to each corner so far.
    impulses: mat3x3f,
    longest_edge: f32,
}

var<private> face: FaceState;

// `local` is in the shape's space.
fn collide_corner(shape: KinematicShape, local: vec3f, radius: f32, relaxation: f32) {
    let point = shape.position + rotate(shape.rotation, local - shape.pivot);
    let along = (point - face.corner) * face.gradients;
    let weights = vec3f(1.0 - along.x - along.y, along);
    let compliance = dot(weights * weights, face.inverse_masses);
    if any(weights < vec3f(0.0)) || dot(weights, sign(face.inverse_masses)) < 0.05 { return; }
    let height = dot(point - face.corner, face.normal);
    // A soft body's faces have an inside, from which a corner that has just sunk in is let out.
    let is_soft_body = body.ranges.cell_count > 0u;
    if is_soft_body && height < -0.1 * face.longest_edge { return; }
    let side = select(1.0, -1.0, height < 0.0 && !is_soft_body);
    let normal = face.normal * -side;
    let touch = point + normal * radius;
    let relative = face.velocities * weights - surface_velocity(shape, touch);
    // Faces are not depenetrated, so a spring keeps the gap to any collider.
    is_proxy_contact = advances_time;
    let gap = height * side - radius - FACE_GAP * body.collision.thickness;
    var change = contact_response(normal, gap, relative, shape.friction) * relaxation;
    if all(change == vec3f(0.0)) { return; }
    let mass = reciprocal(compliance);
    if is_proxy(shape.proxy) && advances_time {
        change = collide_with_proxy(shape.proxy, change, cross(touch - shape.position, change), mass);
    }
    let impulses = mat3x3f(change * (mass * weights.x), change * (mass * weights.y), change * (mass * weights.z));
    face.impulses += impulses;
    let inverse = face.inverse_masses;
    face.velocities += mat3x3f(impulses[0] * inverse.x, impulses[1] * inverse.y, impulses[2] * inverse.z);
}

fn collide_convex_corners(shape: KinematicShape, center: vec3f, reach: f32) {
    if shape.kind == PLANE { return; }
    let local = to_shape_space(shape, center);
    let near = signed_distance(shape, local);
    let closing = length(face.velocities[0] - surface_velocity(shape, center));
    if near.distance > reach + closing * body.dt { return; }
    // A cylinder's are the points of its rims that lie nearest to the face's plane, and furthest, and halfway round.
    let towards = unrotate(shape.rotation, face.normal).xz;
    let rim = select(vec2f(1.0, 0.0), normalize(towards), dot(towards, towards) > 1e-6) * shape.half_size.x;
    let count = select(select(1u, 2u, shape.half_size.y > 0.0), 8u, shape.half_size.x > 0.0);
    for (var corner = 0u; corner < count; corner++) {
        let signs = select(vec3f(-1.0), vec3f(1.0), (vec3u(corner) & vec3u(2u, 1u, 4u)) != vec3u(0u));
        var point = shape.half_size * signs;
        if shape.kind == CYLINDER {
            let around = select(rim, vec2f(-rim.y, rim.x), signs.z > 0.0) * signs.x;
            point = vec3f(around.x, point.y, around.y);
        }
        collide_corner(shape, point, shape.radius, select(RELAXATION, 1.0, count == 1u));
    }
}

fn collide_mesh_corners(shape: KinematicShape, center: vec3f, reach: f32) {
    let local = to_shape_space(shape, center);
    let range = reach + length(face.velocities[0] - surface_velocity(shape, center)) * body.dt;
    var cursor = mesh_cursor(shape);
    loop {
        cursor = next_mesh_leaf(cursor, local, range * range);
        if cursor.first_face == cursor.end_face { break; }
        for (var corner = 3u * cursor.first_face; corner < 3u * cursor.end_face; corner++) {
            let first = cursor.first_triangle + corner - corner % 3u;
            let point = mesh_data[first] + select(vec3f(0.0), mesh_data[first + corner % 3u], corner % 3u != 0u);
            if dot(point - local, point - local) < range * range { collide_corner(shape, point, 0.0, RELAXATION); }
        }
    }
}

// Here a job's `first` is a face.
fn collide_face(group: vec3u, lane: u32, has_meshes: bool) {
    if job_index(group) >= arrayLength(&jobs) { return; }
    let job = jobs[job_index(group)];
    body = bodies[job.body];
    let leaf = (job.first + lane) / FACES_PER_LEAF;
    if leaf >= body.ranges.leaf_count || !has_flag(NEEDS_FACE_CONTACTS) || !is_solving() { return; }
    let stored = leaves[body.ranges.first_leaf + leaf].faces[(job.first + lane) % FACES_PER_LEAF];
    let indices = body.ranges.first_particle + stored.xyz;
    let has_colliders = (tick_states[indices.x].near_colliders & tick_states[indices.x].far_colliders) != NO_INDEX;
    if (stored.w & ABSENT) != 0u || (!has_colliders && body.collision.mesh_count == 0u) { return; }

    let corners = array(solved_at(indices.x), solved_at(indices.y), solved_at(indices.z));
    let inverse_masses = vec3f(corners[0].inverse_mass, corners[1].inverse_mass, corners[2].inverse_mass);
    let sides = mat2x3f(corners[1].position - corners[0].position, corners[2].position - corners[0].position);
    let area = cross(sides[0], sides[1]);
    if all(inverse_masses == vec3f(0.0)) || dot(area, area) < 1e-24 { return; }
    let inv_area = inverseSqrt(dot(area, area));
    let normal = area * inv_area;
    // A free corner's list leaves out any collider that a nearby pin lies inside. A pinned corner's does not.
    let free = select(select(stored.z, stored.y, inverse_masses.y != 0.0), stored.x, inverse_masses.x != 0.0);
    let longest_edge = rest_states[body.ranges.first_rest + free].longest_edge;
    face = FaceState(
        corners[0].position,
        normal,
        mat2x3f(cross(sides[1], normal), cross(normal, sides[0])) * inv_area,
        mat3x3f(corners[0].velocity, corners[1].velocity, corners[2].velocity),
        inverse_masses,
        mat3x3f(),
        longest_edge,
    );
    advances_time = current_substep.index != STRAIN_LIMIT_STEP;
    let time = select(TICK_SECONDS, f32(current_substep.index) * body.dt, advances_time);
    let center = corners[0].position + (sides[0] + sides[1]) * (1.0 / 3.0);
    let reach = 0.7 * longest_edge + body.collision.thickness;
    var meets_limbs = advances_time;
    var cursor = colliders_of(body.ranges.first_particle + free);
    loop {
        cursor = next_collider(cursor, free, corners[0], longest_edge);
        if cursor.shape == NO_INDEX { break; }
        let shape = collider_at(cursor.shape, time);
        if has_flag(IS_GARMENT) && shape.is_of_wearer == 0u {
            meets_limbs &= signed_distance(shape, to_shape_space(shape, center)).distance > FOLD_ROOM * body.collision.thickness;
        }
        if meets_limbs || shape.is_of_wearer == 0u { collide_convex_corners(shape, center, reach); }
    }
    if has_meshes {
        for (var mesh = 0u; mesh < body.collision.mesh_count; mesh++) {
            let shape = shape_at(body.collision.shape_count + mesh, time, LAST_SUBSTEP);
            if meets_limbs || shape.is_of_wearer == 0u { collide_mesh_corners(shape, center, reach); }
        }
    }
    let scales = select(inverse_masses, vec3f(reciprocal(body.unit_mass)), inverse_masses == vec3f(0.0));
    for (var k = 0; k < 3; k++) {
        if any(face.impulses[k] != vec3f(0.0)) { add_delta(indices[k], face.impulses[k] * scales[k]); }
    }
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn collide_faces(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    collide_face(group, lane, false);
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn collide_faces_near_meshes(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    collide_face(group, lane, true);
}
