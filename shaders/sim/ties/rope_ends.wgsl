// The end of a rope or a spring on a point of material. The rope is an implicit spring about the path and the force that
// the CPU found for it, which is a Robin condition between the two solvers.
//
// One particle is too light to pass on a heavy load in a substep. So the cloth around it is a reinforcing patch, whose
// particles are tethered to the point. Newton's method finds the point's move under the rope and the tethers together.
#import "ties.wgsl"

const MAX_NEWTON_STEPS = 4;
// Of the damper across the rope, and of the average in `Tie.recent_force`.
const TRANSVERSE_DAMPING_TIME = 0.25 * TICK_SECONDS;
const AVERAGING_TIME = 0.125 * TICK_SECONDS;
// How far a rope's winch gets with its haul: all the way, as far as its strength allows, or nowhere. Each is tried in turn,
// since Newton's method would step over the level stretch in the middle.
const HAULING = 0;
const SLIPPING = 1;
const STALLED = 2;
const IDENTITY = mat3x3f(vec3f(1.0, 0.0, 0.0), vec3f(0.0, 1.0, 0.0), vec3f(0.0, 0.0, 1.0));

fn outer(vector: vec3f) -> mat3x3f {
    return mat3x3f(vector * vector.x, vector * vector.y, vector * vector.z);
}

// Solves (matrix + weight axis axisᵀ) x = right + push axis, by the formula of Sherman and Morrison. A steel cable's
// weight would leave nothing of the matrix if the two were added.
fn solve_with_axis(matrix: mat3x3f, right: vec3f, axis: vec3f, weight: f32, push: f32) -> vec3f {
    let adjugate = mat3x3f(cross(matrix[1], matrix[2]), cross(matrix[2], matrix[0]), cross(matrix[0], matrix[1]));
    let inverse = adjugate * reciprocal(dot(matrix[0], adjugate[0]));
    let free = inverse * right;
    let response = inverse * axis;
    return free + response * ((push - weight * dot(axis, free)) * reciprocal(1.0 + weight * dot(axis, response)));
}

// The change in a rope's pull as its end drifts out by `stretch`, and the slope of that.
fn added_tension(rope: RopeResponse, slack: f32, stretch: f32, far_compliance: f32) -> vec2f {
    let stiffness = vec2f(rope.sagging_stiffness, rope.taut_stiffness);
    let slopes = stiffness / (1.0 + stiffness * far_compliance);
    let forces = slopes * vec2f(stretch, stretch - slack);
    let larger = select(vec2f(forces.x, slopes.x), vec2f(forces.y, slopes.y), forces.y > forces.x);
    return select(larger, vec2f(-rope.tension, 0.0), larger.x < -rope.tension);
}

struct PatchTether {
    // From the tied point to the particle, and the part of that which is too long.
    offset: vec3f,
    excess: vec3f,
    mass: f32,
}

fn patch_tether(term: TieTerm, goal: vec3f, dt: f32) -> PatchTether {
    let particle = solved_at(particle_of_term(term));
    let offset = extrapolate(particle, dt) - goal;
    let reach = term.weight * bodies[term.body].stretch.tether_stretch;
    if particle.inverse_mass == 0.0 || dot(offset, offset) <= reach * reach { return PatchTether(); }
    return PatchTether(offset, excess_over(offset, reach), reciprocal(particle.inverse_mass));
}

fn solve_rope_end(tie: u32, dt: f32) {
    let point = material_point(tie);
    if current_substep.index == STRAIN_LIMIT_STEP {
        if point.inverse_mass != 0.0 { push_point(tie, point.velocity * -reciprocal(point.inverse_mass)); }
        return;
    }
    let rope = ties[tie].rope;
    let axis = ties[tie].axis;
    let first = ties[tie].first_term + ties[tie].term_count;
    let end = first + ties[tie].patch_count;
    let inv_dt = reciprocal(dt);
    let free_goal = point.position + point.velocity * dt;
    let rate = ties[tie].velocity - point.velocity;
    let drift = (ties[tie].point - point.position) + ties[tie].velocity * (f32(current_substep.index) * dt) + rate * dt;
    let sideways = drift + rate * TRANSVERSE_DAMPING_TIME;
    let free_force = ties[tie].force + (sideways - axis * dot(axis, sideways)) * rope.transverse_stiffness;
    let transverse = (IDENTITY - outer(axis)) * (rope.transverse_stiffness * (1.0 + TRANSVERSE_DAMPING_TIME * inv_dt));
    let lead = 1.0 + rope.damping_time * inv_dt;
    let far_speed = rope.far_speed + rope.far_acceleration * dt;
    let free_stretch = dot(axis, drift + rate * rope.damping_time) - rope.far_shift - far_speed * dt * lead;
    let far_compliance = rope.far_inverse_mass * dt * dt * lead;

    // Each force is given as the distance that it would move the point alone.
    let compliance = point.inverse_mass * dt * dt;
    var shift = vec3f(0.0);
    var force = vec3f(0.0);
    var last_slope = -1.0;
    var winch = HAULING;
    var unhauled = 0.0;
    var steps = 0;
    loop {
        var matrix = IDENTITY + transverse * compliance;
        var right = (free_force - transverse * shift) * compliance - shift;
        var is_tethered = false;
        for (var k = first; k < end; k++) {
            let tether = patch_tether(tie_terms[k], free_goal + shift, dt);
            if tether.mass == 0.0 { continue; }
            let inv_squared = reciprocal(dot(tether.offset, tether.offset));
            let share = dot(tether.excess, tether.offset) * inv_squared;
            let weight = tether.mass * point.inverse_mass;
            matrix += (IDENTITY * share + outer(tether.offset) * ((1.0 - share) * inv_squared)) * weight;
            right += tether.excess * weight;
            is_tethered = true;
        }
        let elastic = added_tension(rope, ties[tie].slack, free_stretch - unhauled - lead * dot(axis, shift), far_compliance);
        let added = select(elastic, vec2f(rope.winch_reserve, 0.0), winch == SLIPPING);
        if steps == MAX_NEWTON_STEPS || (added.y == last_slope && !is_tethered) {
            if rope.hauled == 0.0 || winch == STALLED || elastic.x <= rope.winch_reserve { break; }
            winch++;
            unhauled = rope.hauled * (1.0 + rope.damping_time * (1.0 / TICK_SECONDS));
            last_slope = -1.0;
            steps = 0;
            continue;
        }
        steps++;
        last_slope = select(added.y, -1.0, is_tethered);
        shift += solve_with_axis(matrix, right, axis, added.y * lead * compliance, added.x * compliance);
        force = free_force + axis * added.x;
    }

    // A free point's force is what accounts for the moves, so momentum is kept however far the steps have converged.
    var impulse = force * dt;
    if point.inverse_mass != 0.0 { impulse = shift * (inv_dt * reciprocal(point.inverse_mass)); }
    push_point(tie, impulse);
    for (var k = first; k < end; k++) {
        let tether = patch_tether(tie_terms[k], free_goal + shift, dt);
        if tether.mass == 0.0 { continue; }
        let pull = tether.excess * (-tether.mass * inv_dt);
        push_particle(tie_terms[k], pull);
        ties[tie].impulse += pull;
        impulse += pull;
    }
    force = impulse * inv_dt;
    ties[tie].recent_force += (force - ties[tie].recent_force) * (dt * reciprocal(dt + AVERAGING_TIME));
    ties[tie].rope.far_speed = far_speed + dot(axis, force - ties[tie].force) * (rope.far_inverse_mass * dt);
    ties[tie].rope.far_shift += ties[tie].rope.far_speed * dt;
}
