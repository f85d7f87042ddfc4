// An intact grid's bending force: a Kirchhoff plate in finite differences, with curvature along rows and columns and the
// twist of each cell. For a sheet that does not stretch it is linear in the positions (Bergou et al. 2006).
//
// Positions are extrapolated `damping_time` beyond the present, which damps the force.
#import "surroundings.wgsl"

// It is a weighted sum over the four sides, the four particles beyond those, and the four corners.
fn grid_bending(index: u32, own: Particle, around: Surroundings, lag: f32) -> vec3f {
    let has_far = around.counts >= vec4u(2u);
    let seconds = body.bending.damping_time;
    // These are needed only as they will be then.
    let far = ring(own, index + select(vec4u(0u), 2u * around.steps, has_far), lag + seconds);
    // A line along the border represents half as much fabric.
    let is_border = min(around.counts.yx, around.counts.wz) == vec2u(0u);
    let stiffness = (body.bending.along_lines * select(vec2f(1.0), vec2f(0.5), is_border)).xyxy;
    // Of the bends at the particle itself, and at each side. One at the edge of a clamp has fabric on one side only, so
    // it is twice as stiff.
    let is_pinned = vec4<bool>(own.inverse_mass == 0.0);
    let is_clamped = is_pinned & (around.sides.is_pinned | around.sides.is_pinned.zwxy);
    let is_side_clamped = around.sides.is_pinned & (is_pinned | far.is_pinned);
    let has_own = min(around.counts, around.counts.zwxy) != vec4u(0u);
    let own_bends = select(vec4f(0.0), select(stiffness, stiffness + stiffness, is_clamped), has_own);
    let side_bends = select(vec4f(0.0), select(stiffness, stiffness + stiffness, is_side_clamped), has_far);
    let twists = select(vec4f(0.0), vec4f(body.bending.twist), around.has_corners);
    let on_sides = 2.0 * (own_bends + side_bends) + twists + twists.wxyz;
    let force = around.sides.offsets * on_sides - around.corners.offsets * twists - far.offsets * side_bends
        + (around.sides.rates * on_sides - around.corners.rates * twists) * seconds;

    // Extrapolating a spinning cloth turns the force, which would slow the spin. This is the inverse of that turn.
    let turn = frames[body.ranges.first_frame].angular_velocity * body.bending.damping_time;
    if all(turn == vec3f(0.0)) { return force; }
    return (force - cross(turn, force) + turn * dot(turn, force)) * reciprocal(1.0 + dot(turn, turn));
}
