// Sums a cloth particle's explicit internal forces: bending and shear.
//
// Each thread gathers from its particle's neighbours in `solved`, so no ordering is needed. Both ends of a spring
// compute the same force, which conserves momentum. `lag` is the seconds by which `solved` is behind the present.
#import "bending.wgsl"
#import "shear.wgsl"

// For a mesh, or a grid that has been torn or cut.
fn face_mesh_forces(index: u32, rest: RestState, particle: Particle, lag: f32) -> InternalForce {
    let runs = neighbour_runs(rest);
    let bending = face_mesh_bending(index, runs, particle, lag);
    return InternalForce(add_face_mesh_shear(bending.force, index, runs, particle, lag), bending.normal);
}

// For an intact grid, which needs no table of neighbours.
fn grid_forces(local_index: u32, particle: Particle, lag: f32) -> InternalForce {
    let index = body.ranges.first_particle + local_index;
    let before = vec2u(local_index % body.grid.columns, local_index / body.grid.columns);
    let after = vec2u(body.grid.columns, body.grid.rows) - 1u - before;
    let bending = grid_bending(index, before, after, particle, lag);
    return InternalForce(bending.force + grid_shear(index, before, after, particle, lag), bending.normal);
}
