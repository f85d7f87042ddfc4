// A soft body's tetrahedra, and its deformation gradient in a tetrahedron and at a particle.
//
// A soft body reuses cloth's tables. `RestState.area` is a particle's volume. In its first run of neighbours, `length`,
// `along_u` and `along_v` are the weights that sum offsets into the deformation gradient, except that the first entry
// is the particle itself and holds its outward area over its volume. Its adjacent neighbours are those on the surface.
#import "../neighbours.wgsl"

struct Tet {
    corners: vec4u,
    // The tetrahedron's volume over each corner's.
    volume_ratios: vec4f,
    // The gradients of the last three corners' barycentric weights, at rest.
    gradient_1: vec3f,
    volume: f32,
    gradient_2: vec3f,
    gradient_3: vec3f,
}

@group(0) @binding(20) var<storage> tets: array<Tet>;

fn outer(left: vec3f, right: vec3f) -> mat3x3f {
    return mat3x3f(left * right.x, left * right.y, left * right.z);
}

// Maps area vectors at rest to deformed ones.
fn cofactor(matrix: mat3x3f) -> mat3x3f {
    return mat3x3f(cross(matrix[1], matrix[2]), cross(matrix[2], matrix[0]), cross(matrix[0], matrix[1]));
}

fn squared_norm(matrix: mat3x3f) -> f32 {
    return dot(matrix[0], matrix[0]) + dot(matrix[1], matrix[1]) + dot(matrix[2], matrix[2]);
}

fn predicted_particle_position(particle: u32, seconds: f32) -> vec3f {
    let index = body.ranges.first_particle + particle;
    return particle_at(index).position + particle_at(index).velocity * seconds;
}

// The deformation gradient that a tetrahedron will have in `seconds`.
fn tet_deformation(tet: Tet, seconds: f32) -> mat3x3f {
    let first = predicted_particle_position(tet.corners.x, seconds);
    return outer(predicted_particle_position(tet.corners.y, seconds) - first, tet.gradient_1)
        + outer(predicted_particle_position(tet.corners.z, seconds) - first, tet.gradient_2)
        + outer(predicted_particle_position(tet.corners.w, seconds) - first, tet.gradient_3);
}

// How many times stiffer than at rest a tetrahedron is against change of volume. It rises as the faces spread.
fn volume_stiffening(cofactors: mat3x3f) -> f32 {
    return squared_norm(cofactors) * (1.0 / 3.0);
}

fn gradient_weights(entry: u32) -> vec3f {
    return vec3f(neighbours[entry].length, neighbours[entry].along_u, neighbours[entry].along_v);
}

// The mean deformation gradient of the tetrahedra around a particle.
fn deformation_at(local_index: u32) -> mat3x3f {
    let index = body.ranges.first_particle + local_index;
    let runs = neighbour_runs(rest_states[body.ranges.first_rest + local_index]);
    var sum = mat3x3f();
    for (var entry = runs.first + 1u; entry < runs.adjacent; entry++) {
        sum += outer(
            particle_at(neighbour_index(index, entry)).position - particle_at(index).position,
            gradient_weights(entry),
        );
    }
    return sum;
}
