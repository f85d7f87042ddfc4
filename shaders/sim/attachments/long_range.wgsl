// The constraints between a free particle and pins: long-range attachments (tethers; Kim et al. 2012), and the edges to
// pins that the line solver leaves out. Each moves only the free particle, so threads never conflict.
#import "anchors.wgsl"

// The stretch that one XPBD step (Macklin et al. 2016) leaves in an edge of a grid. The next edge of the line stretches
// by a unit of compliance as this one pulls, so that is taken off.
fn elastic_stretch(constraint: PinConstraint, is_in_row: bool, stretch: f32) -> f32 {
    let compliance = select(body.stretch.compliance.y, body.stretch.compliance.x, is_in_row);
    let softness = max(constraint.compliance * compliance - 1.0, 0.0);
    return min(stretch * softness * reciprocal(1.0 + softness), constraint.length * (body.stretch.locking_stretch - 1.0));
}

// Returns the correction to a free particle at `start`, and adds the reaction to the pin force.
fn solve_pin_constraints(local_index: u32, start: vec3f, inverse_mass: f32) -> vec3f {
    var pull = vec3f(0.0);
    let end = pins[body.ranges.first_pin + local_index].end_constraint;
    for (var index = pins[body.ranges.first_pin + local_index].first_constraint; index < end; index++) {
        let constraint = pin_constraints[body.ranges.first_pin_constraint + index];
        let delta = extrapolate(particle_at(body.ranges.first_particle + constraint.pin), body.dt) - start - pull;
        let length_squared = max(dot(delta, delta), 1e-16);
        let is_edge = has_flag(USES_LINES) && constraint.compliance != 0.0;
        var goal = constraint.length * body.stretch.tether_stretch;
        if is_edge || length_squared > goal * goal {
            let inv_length = inverseSqrt(length_squared);
            if is_edge {
                let is_in_row = constraint.pin + 1u == local_index || constraint.pin == local_index + 1u;
                goal = constraint.length
                    + elastic_stretch(constraint, is_in_row, length_squared * inv_length - constraint.length);
            }
            let correction = delta * (1.0 - goal * inv_length);
            pull += correction;
            if has_flag(PINNED_TO_PROXY) {
                let mass = reciprocal(inverse_mass);
                apply_anchor_impulse(constraint.pin, correction * (-body.inv_dt * mass), mass);
            }
        }
    }
    if any(pull != vec3f(0.0)) {
        tick_states[body.ranges.first_particle + local_index].pin_impulse -=
            pull * (body.inv_dt * reciprocal(inverse_mass));
    }
    return pull;
}
