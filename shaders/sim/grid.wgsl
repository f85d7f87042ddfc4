// A particle's coordinates and neighbours in an intact grid, computed with no table.
#import "data.wgsl"

fn grid_cell(local_index: u32) -> vec2u {
    let row = local_index / body.grid.columns;
    return vec2u(local_index - row * body.grid.columns, row);
}

// Index offsets to the particles on its left and right, above and below. Zero at a border.
fn grid_neighbour_offsets(local_index: u32) -> vec4u {
    let cell = grid_cell(local_index);
    let is_there = vec4(cell.x > 0u, cell.x + 1u < body.grid.columns, cell.y > 0u, cell.y + 1u < body.grid.rows);
    return select(vec4u(0u), vec4u(~0u, 1u, 0u - body.grid.columns, body.grid.columns), is_there);
}
