// A soft body's cells, and its deformation in a cell and at a particle.
//
// A soft body reuses cloth's tables. `RestState.area` is a particle's volume. In its second run of neighbours, `length`,
// `along_u` and `along_v` are the weights that sum offsets into the deformation gradient, except that the first entry
// is the particle itself and holds its outward area over its volume.
#import "../cofactor.wgsl"
#import "../neighbours.wgsl"

// A hexahedron, or the part of one that lies in the body. A missing corner repeats another, with zero weights.
struct Cell {
    corners: array<u32, 8>,
    // For each corner: its weight in the mean deformation gradient, and the cell's volume over the particle's.
    gradients: array<vec4f, 8>,
    // For each corner, its weights in the hourglass modes yz, zx, xy and xyz.
    hourglass_weights: array<vec4f, 8>,
    // Two over each side.
    inverse_half_size: vec3f,
    volume: f32,
}

@group(0) @binding(20) var<storage> cells: array<Cell>;

struct CellDeformation {
    // The deformation gradient.
    mean: mat3x3f,
    // The rest of the corners' displacement, by mode.
    hourglass: mat4x3f,
}

fn outer(left: vec3f, right: vec3f) -> mat3x3f {
    return mat3x3f(left * right.x, left * right.y, left * right.z);
}

fn squared_norm(matrix: mat3x3f) -> f32 {
    return dot(matrix[0], matrix[0]) + dot(matrix[1], matrix[1]) + dot(matrix[2], matrix[2]);
}

// As it will be in `seconds`.
fn cell_deformation(cell: u32, seconds: f32) -> CellDeformation {
    let first = particle_at(body.ranges.first_particle + cells[cell].corners[0]);
    var sums = CellDeformation();
    for (var corner = 1; corner < 8; corner++) {
        let other = particle_at(body.ranges.first_particle + cells[cell].corners[corner]);
        let offset = (other.position - first.position) + (other.velocity - first.velocity) * seconds;
        let weights = cells[cell].hourglass_weights[corner];
        sums.mean += outer(offset, cells[cell].gradients[corner].xyz);
        sums.hourglass += mat4x3f(offset * weights.x, offset * weights.y, offset * weights.z, offset * weights.w);
    }
    return sums;
}

// How many times stiffer than at rest a cell is against change of volume. It rises as the faces spread.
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
    for (var entry = runs.second + 1u; entry < runs.end; entry++) {
        sum += outer(
            particle_at(neighbour_index(index, entry)).position - particle_at(index).position,
            gradient_weights(entry),
        );
    }
    return sum;
}
