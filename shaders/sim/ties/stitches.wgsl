// A stitch keeps two points of material within its length of each other.
#import "ties.wgsl"

// In m/s. Sides that are further apart are drawn together no faster than this.
const CLOSING_SPEED = 0.5;

fn solve_stitch(tie: u32, dt: f32) {
    let point = material_point(tie);
    if point.inverse_mass == 0.0 { return; }
    let gap = point.position + ties[tie].point;
    let closing = select(CLOSING_SPEED * dt, 0.0, current_substep.index == STRAIN_LIMIT_STEP);
    let excess = excess_over(gap + point.velocity * dt, max(ties[tie].slack, safe_length(gap) - closing));
    push_point(tie, excess * -reciprocal(point.inverse_mass * dt));
}
