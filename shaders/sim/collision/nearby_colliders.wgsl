// Which convex colliders a particle may touch. Its four nearest are found once a tick. If more are within reach, it walks
// the body's BVH of colliders in each substep instead.
#import "../attachments/anchors.wgsl"
#import "signed_distance.wgsl"

// The metres, beyond its own travel, that constraints may move a particle in a tick.
const COLLIDER_MARGIN = 0.3;
// The same for a dynamic collider, which cloth moves from its path.
const DRIFT_MARGIN = 0.1;
// In the last of a particle's four slots: there are more.
const MANY_COLLIDERS = 0xfffeu;

// The pin nearest to a free particle, and the length of fabric between them. That is negative if there is none.
fn nearest_pin(local_index: u32) -> vec4f {
    let pin = pins[body.ranges.first_pin + local_index];
    if pin.first_constraint == pin.end_constraint { return vec4f(-1.0); }
    let constraint = pin_constraints[body.ranges.first_pin_constraint + pin.end_constraint - 1u];
    let anchor = pins[body.ranges.first_pin + constraint.pin].anchor;
    let pinned = pin_position(anchor, rest_states[body.ranges.first_rest + constraint.pin].position, 0.0, PRESENT);
    return vec4f(pinned, constraint.length);
}

// Whether that pin, at a signed distance from a collider such as a hook, is too deep for the particle to get clear.
fn is_held_inside(pin: vec4f, distance: f32, longest_edge: f32) -> bool {
    let depth = body.collision.thickness - distance;
    return pin.w >= 0.0 && depth > 0.5 * body.collision.thickness && pin.w < depth + longest_edge;
}

fn is_pinned_inside(shape: KinematicShape, local_index: u32, longest_edge: f32) -> bool {
    let pin = nearest_pin(local_index);
    return pin.w >= 0.0 && is_held_inside(pin, signed_distance(shape, to_shape_space(shape, pin.xyz)).distance, longest_edge);
}

// A lower bound, through the tick, on the distance from a point to any shape under a BVH node.
fn min_gap_to_node(node: KinematicShape, point: vec3f) -> f32 {
    let box_distance = box_signed_distance(node.half_size, point - node.position).distance;
    let scale = 1.0 - 1.5 * TICK_SECONDS * node.angular_velocity.x;
    return select(-1e30, box_distance * scale - 1.5 * TICK_SECONDS * node.velocity.x, box_distance > 0.0 && scale > 0.0);
}

struct NearbyColliders {
    // Nearest first.
    slots: vec4u,
    // Of the fastest surface that may strike it, relative to the body's `frame_velocity`.
    speed: f32,
}

fn nearby_colliders(local_index: u32, particle: Particle, longest_edge: f32) -> NearbyColliders {
    var found = NearbyColliders(vec4u(NO_COLLIDER), 0.0);
    let reach = longest_edge + body.collision.thickness;
    var gaps = vec4f(COLLIDER_MARGIN + reach);
    var has_more = false;
    for (var index = body.collision.anchor_count; index < body.collision.shape_count; index++) {
        let shape = shapes[body.collision.first_shape + index];
        if shape.kind == BVH_NODE {
            let gap = min_gap_to_node(shape, particle.position) - 1.5 * TICK_SECONDS * length(particle.velocity);
            if gap >= select(COLLIDER_MARGIN + reach, max(gaps.x, reach), has_more) { index += shape.descendant_count; }
            continue;
        }
        let velocity = shape.velocity + cross(shape.angular_velocity, particle.position - shape.position);
        let near = signed_distance(shape, to_shape_space(shape, particle.position));
        let gap = near.distance - 1.5 * TICK_SECONDS * length(particle.velocity - velocity);
        if gap >= COLLIDER_MARGIN + reach || is_pinned_inside(shape, local_index, longest_edge) { continue; }
        if gap < reach {
            // What comes from afar may strike at another angle than it now faces.
            let closing = dot(velocity - body.collision.frame_velocity, rotate(shape.rotation, near.normal));
            let own_speed = min(length(shape.velocity), length(shape.velocity - body.collision.frame_velocity));
            found.speed = max(found.speed, max(closing, own_speed));
        }
        let number = index - body.collision.anchor_count;
        has_more |= found.slots.w != NO_COLLIDER || number >= MANY_COLLIDERS;
        let displaced = (vec4f(gap) < gaps) & vec4(number < MANY_COLLIDERS);
        let takes_previous = vec4<bool>(false, displaced.xyz);
        found.slots = select(found.slots, select(vec4u(number), found.slots.xxyz, takes_previous), displaced);
        gaps = select(gaps, select(vec4f(gap), gaps.xxyz, takes_previous), displaced);
    }
    if has_more { found.slots = vec4u(found.slots.x, NO_COLLIDER, NO_COLLIDER, MANY_COLLIDERS); }
    return found;
}

// Visits a particle's colliders. The nearest comes last, so that it takes priority.
struct ColliderCursor {
    // The slots yet to be visited, 16 bits each. The next is at the top.
    slots: vec2u,
    // The next shape of a walk.
    next: u32,
    // Among the body's shapes, or NO_INDEX at the end.
    shape: u32,
}

fn colliders_of(index: u32) -> ColliderCursor {
    let slots = vec2u(tick_states[index].near_colliders, tick_states[index].far_colliders);
    return ColliderCursor(slots, body.collision.anchor_count, NO_INDEX);
}

fn next_collider(before: ColliderCursor, local_index: u32, particle: Particle, longest_edge: f32) -> ColliderCursor {
    var cursor = before;
    while !is_simple_scene && cursor.slots.y >> 16u == MANY_COLLIDERS && cursor.next < body.collision.shape_count {
        let shape = shapes[body.collision.first_shape + cursor.next];
        cursor.shape = cursor.next;
        cursor.next++;
        if shape.kind == BVH_NODE {
            let reach = DRIFT_MARGIN + longest_edge + body.collision.thickness + length(particle.velocity) * body.dt;
            if min_gap_to_node(shape, particle.position) >= reach { cursor.next += shape.descendant_count; }
        } else if cursor.shape - body.collision.anchor_count != (cursor.slots.x & NO_COLLIDER)
            && !is_pinned_inside(shape, local_index, longest_edge) {
            return cursor;
        }
    }
    cursor.shape = NO_INDEX;
    while cursor.shape == NO_INDEX && (cursor.slots.x & cursor.slots.y) != NO_INDEX {
        let slot = cursor.slots.y >> 16u;
        cursor.slots = vec2u((cursor.slots.x << 16u) | NO_COLLIDER, (cursor.slots.y << 16u) | (cursor.slots.x >> 16u));
        cursor.shape = select(NO_INDEX, body.collision.anchor_count + slot, slot < MANY_COLLIDERS);
    }
    return cursor;
}
