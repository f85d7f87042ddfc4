// Which convex colliders a particle may touch. Its four nearest are found once a tick. If more are within reach, it walks
// the body's BVH of colliders in each substep instead. A garment is always among many limbs, and keeps a mask of them.
#import "../attachments/anchors.wgsl"
#import "signed_distance.wgsl"

// The metres, beyond its own travel, that constraints may move a particle in a tick.
const COLLIDER_MARGIN = 0.3;
// The same for a dynamic collider, which cloth moves from its path.
const DRIFT_MARGIN = 0.1;
// In the last of a particle's four slots: there are more.
const MANY_COLLIDERS = 0xfffeu;
// A garment's first three slots are a mask, in which a collider has the bit of its number modulo this. The last is its
// inset, in these units: how much smaller its wearer's colliders are for this particle.
const MASK_BITS = 48u;
const INSET_UNIT = 1.0 / 32768.0;

var<private> inset = 0.0;

// A collider as the thread's particle meets it.
fn collider_at(index: u32, time: f32) -> KinematicShape {
    var shape = shape_at(index, time, LAST_SUBSTEP);
    if shape.is_of_wearer != 0u { shape.radius -= inset; }
    return shape;
}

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
    var mask = vec2u(0u);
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
        if has_flag(IS_GARMENT) {
            let bit = number % MASK_BITS;
            if gap < DRIFT_MARGIN + reach { mask |= select(vec2u(1u, 0u), vec2u(0u, 1u), bit >= 32u) << vec2u(bit % 32u); }
            continue;
        }
        has_more |= found.slots.w != NO_COLLIDER || number >= MANY_COLLIDERS;
        let displaced = (vec4f(gap) < gaps) & vec4(number < MANY_COLLIDERS);
        let takes_previous = vec4<bool>(false, displaced.xyz);
        found.slots = select(found.slots, select(vec4u(number), found.slots.xxyz, takes_previous), displaced);
        gaps = select(gaps, select(vec4f(gap), gaps.xxyz, takes_previous), displaced);
    }
    if has_more { found.slots = vec4u(found.slots.x, NO_COLLIDER, NO_COLLIDER, MANY_COLLIDERS); }
    if has_flag(IS_GARMENT) { found.slots = vec4u(mask.x & 0xffffu, mask.x >> 16u, mask.y, 0u); }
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
    if !is_simple_scene && has_flag(IS_GARMENT) {
        inset = f32(slots.y >> 16u) * INSET_UNIT;
        return ColliderCursor(vec2u(slots.x, slots.y & 0xffffu), NO_INDEX, NO_INDEX);
    }
    return ColliderCursor(slots, body.collision.anchor_count, NO_INDEX);
}

fn next_in_mask(before: ColliderCursor, local_index: u32, longest_edge: f32) -> ColliderCursor {
    var cursor = before;
    let shares_bits = body.collision.shape_count > body.collision.anchor_count + MASK_BITS;
    while cursor.next < body.collision.shape_count || any(cursor.slots != vec2u(0u)) {
        if cursor.next >= body.collision.shape_count {
            let is_low = cursor.slots.x != 0u;
            cursor.next = body.collision.anchor_count
                + select(32u + firstTrailingBit(cursor.slots.y), firstTrailingBit(cursor.slots.x), is_low);
            cursor.slots &= cursor.slots - select(vec2u(0u, 1u), vec2u(1u, 0u), is_low);
        }
        cursor.shape = cursor.next;
        cursor.next += MASK_BITS;
        if !shares_bits || !is_pinned_inside(shapes[body.collision.first_shape + cursor.shape], local_index, longest_edge) {
            return cursor;
        }
    }
    cursor.shape = NO_INDEX;
    return cursor;
}

fn next_collider(before: ColliderCursor, local_index: u32, particle: Particle, longest_edge: f32) -> ColliderCursor {
    if !is_simple_scene && has_flag(IS_GARMENT) { return next_in_mask(before, local_index, longest_edge); }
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
