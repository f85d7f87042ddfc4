// Keeps a particle, and the edges that meet at it, out of colliders, with Coulomb friction.
//
// Each contact is a plane found where the substep began, and limits the velocity towards it. A convex shape lies
// wholly behind that plane, so no speed gets through.
#import "links.wgsl"
#import "nudges.wgsl"
#import "poses.wgsl"
#import "shapes.wgsl"

// Gaps this small count as touching, so that rounding does not shake a resting particle.
const SLOP = 2e-5;
// m/s at which an overlap is undone. It moves the particle without giving it that speed.
const LIFT_SPEED = 3.0;
// Share of such an overlap that is undone in a substep, and the most m/s that this may give.
const SPRING_SHARE = 0.1;
const SPRING_SPEED = 0.1;
// An edge must close on a collider this steeply from both ends to touch it before they do. Its part grows from the
// first slope to the second, since a sudden one would chatter.
const EDGE_SLOPES = vec2f(0.005, 0.08);

// False for a move that takes no time, which colliders only block.
var<private> time_passes = true;
// A lift has no reaction, and would shake a light body. So a shallow overlap with a proxy is undone by impulses.
var<private> is_springy = false;

// The change of velocity that stops `relative` from closing more than `gap` in a substep.
fn resist(normal: vec3f, gap: f32, relative: vec3f, friction: f32) -> vec3f {
    let parting = dot(relative, normal);
    var excess = -parting - max(gap - SLOP, 0.0) * body.rate;
    if is_springy {
        excess += clamp(gap * (-SPRING_SHARE * body.rate), 0.0, SPRING_SPEED);
    }
    if excess <= 0.0 {
        return vec3f(0.0);
    }
    let slide = relative - normal * parting;
    let grip = friction * excess * inverseSqrt(max(dot(slide, slide), 1e-20));
    return normal * excess - slide * select(0.0, min(grip, 1.0), time_passes);
}

fn lift_for(gap: f32) -> f32 {
    return clamp(-gap - select(0.0, 0.5 * body.thickness, is_springy), 0.0, LIFT_SPEED * body.step);
}

fn surface_velocity(mover: Mover, point: vec3f) -> vec3f {
    return select(vec3f(0.0), mover.velocity + cross(mover.spin, point - mover.position), time_passes);
}

// The share of the way from `start` to `start + span` at which a convex shape is nearest.
fn nearest_along(mover: Mover, start: vec3f, span: vec3f) -> f32 {
    var share = 0.5;
    var stride = 0.25;
    for (var halving = 0; halving < 6; halving++) {
        share += select(-stride, stride, dot(nearest_on(mover, start + span * share).normal, span) < 0.0);
        stride *= 0.5;
    }
    return share;
}

struct Response {
    velocity: vec3f,
    lift: vec3f,
    // From the particle to where it is touched.
    arm: vec3f,
}

// This particle's part in stopping its edge to `other`. The thread of `other` does the rest.
fn meet_edge(mover: Mover, me: Particle, other: Particle, local: vec3f, near: Nearest) -> Response {
    let edge = other.position - me.position;
    let span = unrotate(mover.rotation, edge);
    let squared = dot(span, span);
    let descent = dot(near.normal, span);
    if descent >= 0.0 || descent * descent <= EDGE_SLOPES.x * EDGE_SLOPES.x * squared {
        return Response();
    }
    let travel = length(other.velocity - mover.velocity) + length(me.velocity - mover.velocity);
    if near.distance + descent > body.thickness + travel * body.step {
        return Response();
    }
    let slope = min(-descent, dot(nearest_on(mover, local + span).normal, span));
    if slope <= 0.0 || slope * slope <= EDGE_SLOPES.x * EDGE_SLOPES.x * squared {
        return Response();
    }
    let share = nearest_along(mover, local, span);
    let touch = nearest_on(mover, local + span * share);
    let normal = rotate(mover.rotation, normalize(touch.normal * squared - span * dot(touch.normal, span)));
    let gap = touch.distance - body.thickness;
    let relative = mix(me.velocity, other.velocity, share) - surface_velocity(mover, me.position + edge * share);
    let mine = (1.0 - share) * me.inverse_mass;
    let steepness = saturate((slope * inverseSqrt(squared) - EDGE_SLOPES.x) * (1.0 / (EDGE_SLOPES.y - EDGE_SLOPES.x)));
    let part = steepness * mine * reciprocal(mine * (1.0 - share) + share * share * other.inverse_mass);
    return Response(resist(normal, gap, relative, mover.friction) * part, normal * (lift_for(gap) * part), edge * share);
}

// Returns the particle's velocity after one collider, and `lifted` with that collider's lift added. A proxy takes the
// reaction to every change since `arriving`.
fn meet_convex(index: u32, rest: Rest, start: Particle, arriving: vec3f, lifted: vec3f, mover: Mover) -> Response {
    var me = start;
    var lift = lifted;
    var moment = vec3f(0.0);
    is_springy = is_proxy(mover.proxy) && time_passes;
    let local = into_mover(mover, me.position);
    let near = nearest_on(mover, local);
    let gap = near.distance - body.thickness;
    let carried = surface_velocity(mover, me.position);
    // Across a shape this round, an edge would sink less than a quarter of the thickness.
    let is_round = rest.longest_edge * rest.longest_edge < 2.0 * body.thickness * (mover.radius + body.thickness);
    if !is_plain && mover.shape != PLANE && !is_round && gap < rest.longest_edge + length(me.velocity - carried) * body.step {
        let runs = runs_of(rest);
        var edge_lift = vec3f(0.0);
        for (var link = runs.adjacent; link < runs.end; link++) {
            let response = meet_edge(mover, me, solved_at(neighbour(index, link)), local, near);
            me.velocity += response.velocity;
            moment += cross(response.arm, response.velocity);
            if dot(response.lift, response.lift) > dot(edge_lift, edge_lift) {
                edge_lift = response.lift;
            }
        }
        lift += 0.5 * edge_lift;
    }
    let normal = rotate(mover.rotation, near.normal);
    me.velocity += resist(normal, gap, me.velocity - carried, mover.friction);
    lift += normal * max(lift_for(gap) - max(dot(lift, normal), 0.0), 0.0);
    if is_springy && any(me.velocity != arriving) {
        let change = me.velocity - arriving;
        moment += cross(me.position - mover.position, change);
        me.velocity = arriving + collide_with_proxy(mover.proxy, change, moment, rest.area * body.density);
    }
    is_springy = false;
    return Response(me.velocity, lift, vec3f(0.0));
}

// Ends the substep that began at `time`: returns the particle moved on by the velocity that contacts leave it.
fn settle(own: u32, start: Particle, lifted: vec3f, time: f32) -> Particle {
    var me = start;
    var lift = lifted;
    let index = body.first_particle + own;
    let near_colliders = exposures[index].near_colliders;
    if (near_colliders & NONE) != NONE && me.inverse_mass != 0.0 {
        let nearby = vec2u(near_colliders, exposures[index].far_colliders);
        let rest = rests[body.first_rest + own];
        // The nearest has the last word.
        for (var slot = 3; slot >= 0; slot--) {
            let collider = (nearby[slot >> 1u] >> (16u * u32(slot & 1))) & NONE;
            if collider != NONE {
                let mover = mover_at(body.anchor_count + collider, time, LAST_SUBSTEP);
                let response = meet_convex(index, rest, me, me.velocity, lift, mover);
                me.velocity = response.velocity;
                lift = response.lift;
            }
        }
    }
    if me.inverse_mass != 0.0 {
        let height = me.position.y - body.ground;
        me.velocity += resist(vec3f(0.0, 1.0, 0.0), height, me.velocity, body.friction);
        lift.y = max(lift.y, -height - me.velocity.y * body.step);
    }
    me.position += me.velocity * body.step + lift;
    return me;
}
