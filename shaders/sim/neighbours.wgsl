// Where a particle of a whole grid lies, and which are beside it, with no table to wait for.
#import "data.wgsl"

fn grid_cell(own: u32) -> vec2u {
    let row = own / body.columns;
    return vec2u(own - row * body.columns, row);
}

// What to add to its index for the particles to its left and right, above and below. Zero at a border.
fn grid_steps(own: u32) -> vec4u {
    let cell = grid_cell(own);
    let is_there = vec4(cell.x > 0u, cell.x + 1u < body.columns, cell.y > 0u, cell.y + 1u < body.rows);
    return select(vec4u(0u), vec4u(~0u, 1u, 0u - body.columns, body.columns), is_there);
}
