// Keeps particles and their edges off mesh colliders. Each triangle is a convex collider of no thickness, met from
// either side, so a mesh may be concave or open.
// One thread owns one particle's nudge. Only `solved` is read, and nothing writes it here.
#import "contacts.wgsl"

// Metres. Nothing else tells on which side of a triangle a particle belongs.
const LEAST_THICKNESS = 0.001;

// For each mesh: the two corners of each box of its tree, then each triangle's first corner and its sides from there.
@group(0) @binding(26) var<storage> scenery: array<vec3f>;

fn triangle_at(first: u32) -> mat3x3f {
    return mat3x3f(scenery[first], scenery[first + 1u], scenery[first + 2u]);
}

// The change to `velocity` that the present triangle makes. All is in the mesh's space.
fn meet_triangle(point: vec3f, start: Foot, velocity: vec3f, friction: f32) -> vec3f {
    let travel = velocity * body.step;
    var apart = start.apart;
    var normal = start.apart;
    // While the path stays on one side, its end decides. A particle then slides over inner edges without catching.
    if dot(start.apart, start.normal) * dot(start.apart + travel, start.normal) > 0.0 {
        normal = foot_on(triangle[1], triangle[2], point + travel - triangle[0]).apart;
        apart = normal - travel;
    }
    normal = normalize(normal);
    return resist(normal, dot(apart, normal) - body.thickness, velocity, friction);
}

fn meet_mesh(index: u32, rest: Rest, start: Particle, mover: Mover) -> Response {
    var me = start;
    let point = into_mover(mover, me.position);
    let arriving = unrotate(mover.rotation, me.velocity - surface_velocity(mover, me.position));
    var velocity = arriving;
    let reach = 1.05 * body.thickness + length(arriving) * body.step;
    var nearest = NOBODY;
    var least = (reach + rest.longest_edge) * (reach + rest.longest_edge);

    var walk = walk_from_root(mover.triangle_count);
    let first_triangle = mover.first_scenery + 2u * (walk.first + 1u);
    while !walk.is_done {
        // Threads that run in step all find their next leaves first, and then open them together.
        var leaf = NOBODY;
        while leaf == NOBODY && !walk.is_done {
            let bounds = mover.first_scenery + 2u * (walk.first + walk.node);
            let outside = max(max(scenery[bounds] - point, point - scenery[bounds + 1u]), vec3f(0.0));
            let is_wanted = dot(outside, outside) < max(least, reach * reach);
            leaf = select(NOBODY, walk.node, is_wanted && walk.level == 0u);
            walk = walk_on(walk, is_wanted);
        }
        if leaf == NOBODY { break; }
        for (var face = 4u * leaf; face < min(4u * leaf + 4u, walk.triangles); face++) {
            triangle = triangle_at(first_triangle + 3u * face);
            let foot = foot_on(triangle[1], triangle[2], point - triangle[0]);
            let squared = dot(foot.apart, foot.apart);
            if squared < least {
                least = squared;
                nearest = face;
            }
            if squared < reach * reach {
                velocity += meet_triangle(point, foot, velocity, mover.friction);
            }
        }
    }
    if nearest == NOBODY { return Response(start.velocity, vec3f(0.0), vec3f(0.0)); }

    // The nearest meets the edges, and has the last word.
    me.velocity += rotate(mover.rotation, velocity - arriving);
    triangle = triangle_at(first_triangle + 3u * nearest);
    return meet_convex(index, rest, me, start.velocity, vec3f(0.0), mover);
}

@compute @workgroup_size(BLOCK)
fn meet_meshes(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    if job_index(group) >= arrayLength(&jobs) { return; }
    let job = jobs[job_index(group)];
    body = bodies[job.body];
    let own = job.first + lane;
    if own >= body.particle_count || body.mesh_count == 0u || !is_solving() { return; }
    let index = body.first_particle + own;
    var me = solved_at(index);
    if me.inverse_mass == 0.0 { return; }

    body.thickness = max(body.thickness, LEAST_THICKNESS);
    is_on_triangles = true;
    time_passes = current_round.index != LIMIT_ROUND;
    me.velocity += take_nudge(index);
    if !time_passes && all(me.velocity == vec3f(0.0)) { return; }
    var lift = vec3f(0.0);
    let time = select(TICK, f32(current_round.index) * body.step, time_passes);
    for (var mesh = 0u; mesh < body.mesh_count; mesh++) {
        let response = meet_mesh(index, rests[body.first_rest + own], me, mover_at(body.mover_count + mesh, time, LAST_SUBSTEP));
        me.velocity = response.velocity;
        lift += response.lift;
    }
    if any(me.velocity != solved_at(index).velocity) {
        nudge(index, me.velocity - solved_at(index).velocity);
    }
    nudges[index].lift = lift;
}
