// Finds each feeler's candidates until the next search. One thread owns one list, and walks each tree in a fixed order.
//
// Each step is cheaper than the next and leaves it less to do: boxes, the bounds of single faces, then nearest points.
// Threads that run in step all finish one of these before any begins the next.
#import "candidates.wgsl"
#import "facing.wgsl"
#import "links.wgsl"
#import "neighbours.wgsl"

// Boxes up to this level are small enough for one particle to tell whether they lie beside the feeler.
const SMALL_LEVEL = 2u;

// How far a walk has come: it is at four boxes side by side.
struct Descent {
    faces: u32,
    level: u32,
    // Where the level starts in `boxes`, and the first of the four within it.
    first: u32,
    node: u32,
    // A 64-bit stack, with a bit for each box yet to be opened. The lowest four are these boxes'.
    pending: vec2u,
}

fn ways_of_particle(own: u32) -> u32 {
    let around = body.first_particle + own + grid_steps(own);
    let along_u = solved_at(around.y).position - solved_at(around.x).position;
    let normal = normalize(cross(along_u, solved_at(around.z).position - solved_at(around.w).position));
    return ways_faced(normal, normal);
}

// A bit for each of the four boxes that meets `reach`, unless it is smooth fabric that runs on from the feeler.
fn boxes_to_open(at: Descent, reach: Bounds) -> u32 {
    let last = boxes_in_level(at.faces, at.level) - 1u;
    var wanted = 0u;
    var alike = 0u;
    for (var k = 0u; k < 4u; k++) {
        let bounds = boxes[at.first + min(at.node + k, last)];
        wanted |= u32(all((bounds.low <= reach.high) & (bounds.high >= reach.low)) & (at.node + k <= last)) << k;
        alike |= u32((bounds.ways & reach.ways) != 0u) << k;
    }
    for (var left = select(0u, wanted & alike, at.level <= SMALL_LEVEL); left != 0u; left &= left - 1u) {
        let k = firstTrailingBit(left);
        wanted ^= u32(is_unfolded(boxes[at.first + at.node + k].landmark)) << k;
    }
    return wanted;
}

// On to the next leaves that must be opened. If there are none, nothing is left pending.
fn descend(before: Descent, reach: Bounds) -> Descent {
    var at = before;
    while (at.pending.x | at.pending.y) != 0u {
        while (at.pending.x & 15u) == 0u {
            at.pending = vec2u((at.pending.x >> 4u) | (at.pending.y << 28u), at.pending.y >> 4u);
            at.first += boxes_in_level(at.faces, at.level);
            at.level++;
            at.node = (at.node >> 2u) & ~3u;
        }
        if at.level == 0u { break; }
        at.node = 4u * (at.node + firstTrailingBit(at.pending.x));
        at.level--;
        at.first -= boxes_in_level(at.faces, at.level);
        let left = at.pending.x & (at.pending.x - 1u);
        at.pending = vec2u((left << 4u) | boxes_to_open(at, reach), (at.pending.y << 4u) | (left >> 28u));
    }
    return at;
}

// Whether the box of a face comes within `margin` of the feeler's before the next search.
fn may_come_near(corners: vec3u, margin: f32) -> bool {
    let at = positions_of(corners);
    let travel = (solved_at(corners.x).velocity - feeler.velocity) * search_seconds();
    let low = min(min(at[0], at[1]), at[2]) + min(travel, vec3f(0.0));
    let high = max(max(at[0], at[1]), at[2]) + max(travel, vec3f(0.0));
    let outside = max(max(low - max(feeler.start, feeler.end), min(feeler.start, feeler.end) - high), vec3f(0.0));
    return dot(outside, outside) <= margin * margin;
}

// A bit for each of the sixteen faces of these leaves that is worth finding the nearest point of.
fn faces_to_consider(at: Descent, partner: Partner, margin: f32) -> u32 {
    let first = 4u * at.node;
    var wanted = 0u;
    for (var leaves = at.pending.x & 15u; leaves != 0u; leaves &= leaves - 1u) {
        let leaf = 4u * firstTrailingBit(leaves);
        for (var k = 0u; k < 4u; k++) {
            let corners = faces[partner.first_face + min(first + leaf + k, at.faces - 1u)].xyz;
            wanted |= u32(may_come_near(partner.first_particle + corners, margin) & (first + leaf + k < at.faces)) << (leaf + k);
        }
    }
    let is_own_particle = partner.first_particle == body.first_particle && feeler.ends.x == feeler.ends.y;
    for (var left = select(0u, wanted, is_own_particle); left != 0u; left &= left - 1u) {
        let face = firstTrailingBit(left);
        let corners = faces[partner.first_face + first + face].xyz;
        let is_beside = any(corners == feeler.ends.xxx) || (is_unfolded(corners.x) && (is_unfolded(corners.y) & is_unfolded(corners.z)));
        wanted ^= u32(is_beside) << face;
    }
    return wanted;
}

fn search_partner(number: u32) {
    let partner = partners[body.first_partner + number];
    let other = &bodies[partner.body];
    let is_edge = feeler.ends.x != feeler.ends.y;
    if is_edge && other.edge_count == 0u { return; }
    let ends = body.first_particle + feeler.ends;
    feeler.start = solved_at(ends.x).position - partner.shift;
    feeler.end = solved_at(ends.y).position - partner.shift;
    var path = around_both(path_of(ends.x, other.drift), path_of(ends.y, other.drift));
    path = Bounds(path.low - partner.shift, 0u, path.high - partner.shift, 0u);
    // Only in a whole grid is fabric that is near at rest sure to be joined.
    if partner.first_particle == body.first_particle && body.columns > 0u {
        path.ways = ways_of_particle(feeler.ends.x);
        if is_edge { path.ways &= ways_of_particle(feeler.ends.y); }
    }

    let is_solid = other.cell_count > 0u;
    buried = NOBODY;
    nearest = 1e30;
    let root = walk_from_root(other.face_count);
    var at = Descent(root.triangles, root.top, other.first_box + root.first, 0u, vec2u(1u, 0u));
    loop {
        // A full list has room only for something nearer. But a particle in a soft body needs its way out, however far.
        let margin = clamp(select(gaps[1].w, 1e30, is_solid), 0.0, partner.separation + body.stray);
        at = descend(at, Bounds(path.low - margin, path.ways, path.high + margin, 0u));
        if at.pending.x == 0u { break; }
        for (var left = faces_to_consider(at, partner, select(margin, 1e9, is_solid)); left != 0u; left &= left - 1u) {
            let index = 4u * at.node + firstTrailingBit(left);
            let face = faces[partner.first_face + index];
            for (var sides = select(1u, face.w, is_edge); sides != 0u; sides &= sides - 1u) {
                let side = firstTrailingBit(sides);
                let corners = select(face.xyz, side_of(face, side).xyx, is_edge);
                consider(corners, select(index, 4u * index + side, is_edge) | (number << PARTNER_SHIFT), partner, is_solid);
            }
        }
        at.pending.x &= ~15u;
    }
    if buried != NOBODY { insert(buried, -1e30); }
}

@compute @workgroup_size(BLOCK)
fn search(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    if job_index(group) >= arrayLength(&jobs) { return; }
    let job = jobs[job_index(group)];
    body = bodies[job.body];
    let own = job.first + lane;
    if own >= body.particle_count + body.edge_count || !is_searching() { return; }
    feeler.ends = feeler_of(own);
    let rest = rests[body.first_rest + feeler.ends.x];
    feeler.at_rest = rest.position;
    feeler.velocity = solved_at(body.first_particle + feeler.ends.x).velocity;

    gaps = array(vec4f(1e30), vec4f(1e30));
    found = array(vec4u(NOBODY), vec4u(NOBODY));
    if is_on_surface(rest) {
        for (var number = 0u; number < body.partner_count; number++) {
            search_partner(number);
        }
    }
    candidates[body.first_feeler + own] = found;
}
