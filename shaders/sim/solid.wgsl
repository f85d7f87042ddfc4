// What the passes know of a soft body: its tetrahedral cells, and how it is deformed around a particle.
//
// A particle's `area` is its volume. Its first run of links holds, in `length`, `along_u` and `along_v`, the weights
// that sum offsets into the deformation; its link to itself holds its outward area over its volume. Its adjacent links
// are the edges of the surface.
#import "links.wgsl"

struct Cell {
    corners: vec4u,
    // The cell's volume over each corner's.
    shares: vec4f,
    // The gradients of the last three corners' barycentric weights, at rest.
    second: vec3f,
    volume: f32,
    third: vec3f,
    fourth: vec3f,
}

@group(0) @binding(20) var<storage> cells: array<Cell>;

fn outer(left: vec3f, right: vec3f) -> mat3x3f {
    return mat3x3f(left * right.x, left * right.y, left * right.z);
}

// Takes areas at rest to areas now.
fn cofactor(matrix: mat3x3f) -> mat3x3f {
    return mat3x3f(cross(matrix[1], matrix[2]), cross(matrix[2], matrix[0]), cross(matrix[0], matrix[1]));
}

fn squared_norm(matrix: mat3x3f) -> f32 {
    return dot(matrix[0], matrix[0]) + dot(matrix[1], matrix[1]) + dot(matrix[2], matrix[2]);
}

fn ahead_of(particle: u32, seconds: f32) -> vec3f {
    let index = body.first_particle + particle;
    return particle_at(index).position + particle_at(index).velocity * seconds;
}

// The deformation gradient that a cell will have in `seconds`.
fn cell_deformation(cell: Cell, seconds: f32) -> mat3x3f {
    let first = ahead_of(cell.corners.x, seconds);
    return outer(ahead_of(cell.corners.y, seconds) - first, cell.second)
        + outer(ahead_of(cell.corners.z, seconds) - first, cell.third)
        + outer(ahead_of(cell.corners.w, seconds) - first, cell.fourth);
}

// How many times stiffer than at rest a cell's volume is, as it is when its faces have spread.
fn squeeze_of(areas: mat3x3f) -> f32 {
    return squared_norm(areas) * (1.0 / 3.0);
}

fn weights_of(link: u32) -> vec3f {
    return vec3f(links[link].length, links[link].along_u, links[link].along_v);
}

// The mean deformation gradient of the cells that meet at a particle.
fn deformation_at(own: u32) -> mat3x3f {
    let index = body.first_particle + own;
    let runs = runs_of(rests[body.first_rest + own]);
    var sum = mat3x3f();
    for (var link = runs.first + 1u; link < runs.adjacent; link++) {
        sum += outer(particle_at(neighbour(index, link)).position - particle_at(index).position, weights_of(link));
    }
    return sum;
}
