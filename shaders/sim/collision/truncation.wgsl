// The guarantee that nothing crosses: planar divide-and-truncate (arXiv 2604.15513). Each contact has a separating plane,
// placed to share the room by how far each side would come. A particle's move is scaled to stop short of all its planes.
//
// The planes stand still, so they would also hold back two layers that move together. A body that touches only itself
// is therefore left alone in a substep in which its whole moves close no contact.
//
// A particle's push is scaled on its own, so that it still acts when the rest of the move is blocked.
// Velocities are left as they are, so no momentum is lost. Pins are never held back.
// One thread owns one contact. It reads the moves that `predict_motion` left in `particles`, and takes integer maxima.
#import "lists.wgsl"

// The largest of each side's values, or zero.
fn needs_by_side(values: vec4f, is_first: vec4<bool>) -> vec2f {
    return max(max_by_side(values, is_first), vec2f(0.0));
}

// The fraction of each particle's move that must be withheld, for the two sides to approach by no more than `room`.
fn excess_fractions(approaches: vec4f, slacks: vec4f, room: f32, is_first: vec4<bool>, is_pinned: vec4<bool>) -> vec4f {
    let needs = needs_by_side(approaches - slacks, is_first);
    if needs.x + needs.y <= room { return vec4f(0.0); }
    let fixed = needs_by_side(select(vec4f(0.0), approaches - slacks, is_pinned), is_first);
    let rest = needs - fixed;
    let shares = fixed + rest * (max(room - fixed.x - fixed.y, 0.0) * reciprocal(max(rest.x + rest.y, 1e-20)));
    let allowed = select(vec4f(shares.y), vec4f(shares.x), is_first) + slacks;
    let safe = max(approaches, vec4f(1e-20));
    let inverses = vec4f(reciprocal(safe.x), reciprocal(safe.y), reciprocal(safe.z), reciprocal(safe.w));
    return select(vec4f(0.0), max(1.0 - allowed * inverses, vec4f(1e-6)), (approaches > allowed) & !is_pinned);
}

// Threads that race to write it write the same value.
fn require_truncation(body_index: u32) {
    if !is_truncated_in(body_index, current_substep.index) {
        atomicStore(&jacobi_deltas[word_of_body(body_index)], i32(current_substep.index) + 1);
    }
}

fn truncate(contact: Contact) {
    let at = contact.indices;
    let moves = array(
        particles[at.x].position_mass,
        particles[at.y].position_mass,
        particles[at.z].position_mass,
        particles[at.w].position_mass,
    );
    let is_first = is_of_first_side(contact.pair_flags);
    let is_pinned = vec4f(moves[0].w, moves[1].w, moves[2].w, moves[3].w) == vec4f(0.0);
    let inward = select(vec4f(1.0), vec4f(-1.0), is_first);
    let both = pairs[contact.pair_flags >> PAIR_SHIFT].bodies;
    let dt = bodies[both.x].dt;
    let pushes = (contact.normal * mat4x3f(push_of(at.x), push_of(at.y), push_of(at.z), push_of(at.w))) * (inward * dt);
    let of_pushes = excess_fractions(pushes, 0.5 * contact.slacks, contact.push_room, is_first, is_pinned);

    // What the pushes may have taken is not there for the moves.
    let slacks = contact.slacks - clamp(pushes, vec4f(0.0), 0.5 * contact.slacks);
    let taken = needs_by_side(pushes - 0.5 * contact.slacks, is_first);
    let room = max(contact.room - min(taken.x + taken.y, contact.push_room), 0.0);
    let approaches = (contact.normal * mat4x3f(moves[0].xyz, moves[1].xyz, moves[2].xyz, moves[3].xyz)) * inward;
    let of_moves = excess_fractions(approaches, slacks, room, is_first, is_pinned);
    let closing = max_by_side(approaches + pushes - contact.slacks, is_first);
    if both.x != both.y || closing.x + closing.y > contact.room {
        require_truncation(both.x);
        require_truncation(both.y);
    }
    for (var k = 0; k < 4; k++) {
        if of_moves[k] > 0.0 { withhold_move(at[k], of_moves[k]); }
        if of_pushes[k] > 0.0 { withhold_push(at[k], of_pushes[k]); }
    }
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn truncate_motion(@builtin(global_invocation_id) thread: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let count = contact_count();
    for (var item = thread.x; item < count; item += groups.x * WORKGROUP_SIZE) {
        if (contacts[item].pair_flags & (IS_CROSSING | IS_PASSABLE)) == 0u { truncate(contacts[item]); }
    }
}
