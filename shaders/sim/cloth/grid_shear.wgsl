// An intact grid's shear force. A cell's shear is the difference of the squares of its diagonals over four times its
// area, which stretching a row or a column does not change. The force acts along the diagonals.
#import "surroundings.wgsl"

// Times four times the area, `damping_time` ahead. Each argument is a diagonal, or how fast that changes.
fn cell_shear(diagonal: vec3f, rate: vec3f, other: vec3f, other_rate: vec3f) -> f32 {
    let ahead = 2.0 * body.shear.damping_time;
    let squares = vec2f(dot(diagonal, diagonal), dot(other, other));
    let shear = squares.x - squares.y + ahead * (dot(diagonal, rate) - dot(other, other_rate));
    // A cell that is pulled far out of shape would otherwise become too stiff for the substep.
    if squares.x + squares.y > body.shear.max_squares {
        return shear * body.shear.max_squares * reciprocal(squares.x + squares.y);
    }
    return shear;
}

// The diagonal of a missing cell is zero.
fn grid_shear(around: Surroundings) -> vec3f {
    let sides = around.sides;
    let diagonals = around.corners.offsets;
    let others = mat4x3f(sides.offsets[1], sides.offsets[2], sides.offsets[3], sides.offsets[0]) - sides.offsets;
    let rates = mat4x3f(sides.rates[1], sides.rates[2], sides.rates[3], sides.rates[0]) - sides.rates;
    return diagonals * (body.shear.stiffness * vec4f(
        cell_shear(diagonals[0], around.corners.rates[0], others[0], rates[0]),
        cell_shear(diagonals[1], around.corners.rates[1], others[1], rates[1]),
        cell_shear(diagonals[2], around.corners.rates[2], others[2], rates[2]),
        cell_shear(diagonals[3], around.corners.rates[3], others[3], rates[3]),
    ));
}
