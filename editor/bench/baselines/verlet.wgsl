// Textbook grid cloth: Verlet integration, then Jacobi iterations over each particle's 12 neighbours. One thread owns
// one particle of one cloth. A pass reads positions from `before` and writes them to `after`.

struct Cloth {
    counts: vec2i,
    spacing: vec2f,
    // Positions are relative to this world point.
    origin: vec3f,
    first_particle: u32,
    gravity: vec3f,
    dt: f32,
    // 0.5 × air density / cloth density, times the normal and tangential drag coefficients.
    drag: vec2f,
    // The factor applied to the displacement in each substep.
    damping_factor: f32,
    thickness: f32,
    friction: f32,
    ground_height: f32,
    collider_count: u32,
    wind_response: f32,
    wind_direction: vec3f,
    wind_strength: f32,
    gust_strength: f32,
    gust_spacing: f32,
    gust_phase: f32,
    turbulence: f32,
    broad_eddies: vec4f,
    fine_eddies: vec4f,
}

// A sphere, or a plane through `center` if `radius` is 0.
struct Collider {
    center: vec3f,
    radius: f32,
    normal: vec3f,
    friction: f32,
}

@group(0) @binding(0) var<uniform> cloth: Cloth;
@group(0) @binding(1) var<storage> colliders: array<Collider>;
// `w` is the inverse mass: 0 if pinned, otherwise 1.
@group(0) @binding(2) var<storage> before: array<vec4f>;
@group(0) @binding(3) var<storage, read_write> after: array<vec4f>;
// The last substep's displacement, stored in place of Verlet's previous position. At the substep counts that a fine
// grid needs, a difference of positions would round away gravity and wind, and the motionless cloth would pass.
@group(0) @binding(4) var<storage, read_write> displacements: array<vec4f>;
@group(0) @binding(5) var<storage, read_write> winds: array<vec4f>;
// A position and a normal.
@group(0) @binding(6) var<storage, read_write> vertices: array<mat2x4f>;

// Weights of shear and bending constraints relative to structural ones, and the over-relaxation factor of their mean.
const SHEAR = 0.7;
const BEND = 0.35;
const RELAXATION = 1.7;

fn cell_of(id: vec3u) -> vec2i {
    let particle_index = i32(id.y * 16384u * 256u + id.x);
    return vec2i(particle_index % cloth.counts.x, particle_index / cloth.counts.x);
}

fn index_of(cell: vec2i) -> u32 {
    return cloth.first_particle + u32(cell.y * cloth.counts.x + cell.x);
}

fn nearest(cell: vec2i) -> vec4f {
    return before[index_of(clamp(cell, vec2i(0), cloth.counts - 1))];
}

fn normal_at(cell: vec2i) -> vec3f {
    let across = nearest(cell + vec2i(1, 0)).xyz - nearest(cell - vec2i(1, 0)).xyz;
    let up = nearest(cell - vec2i(0, 1)).xyz - nearest(cell + vec2i(0, 1)).xyz;
    let area = cross(across, up);
    return area * inverseSqrt(max(dot(area, area), 1e-30));
}

// Value noise that matches the simulation's wind turbulence.
fn noise(at: vec3f) -> vec3f {
    let blend = smoothstep(vec3f(0.0), vec3f(1.0), fract(at));
    var sum = vec3f(0.0);
    for (var index = 0u; index < 8u; index++) {
        let corner = vec3u(index, index >> 1u, index >> 2u) & vec3u(1u);
        let cell = (bitcast<vec3u>(vec3i(floor(at))) + corner) & vec3u(255u);
        var bits = (cell.x | (cell.y << 8u) | (cell.z << 16u)) * 0x9e3779b1u + 0x7f4a7c15u;
        bits = (bits ^ (bits >> 15u)) * 0x85ebca6bu;
        bits = (bits ^ (bits >> 13u)) * 0xc2b2ae35u;
        bits ^= bits >> 16u;
        let fraction = mix(1.0 - blend, blend, vec3f(corner));
        sum += vec3f(vec3u(bits, bits >> 10u, bits >> 20u) & vec3u(1023u)) * (fraction.x * fraction.y * fraction.z);
    }
    return (sum - 511.5) / 512.0;
}

@compute @workgroup_size(256)
fn sample_wind(@builtin(global_invocation_id) id: vec3u) {
    let cell = cell_of(id);
    if cell.y >= cloth.counts.y { return; }
    let position = before[index_of(cell)].xyz;
    let phase = cloth.gust_phase - dot(position, cloth.wind_direction) * cloth.gust_spacing;
    let parts = 2.0 * fract(phase * vec3f(1.0, 0.37890625, 2.30078125)) - 1.0;
    let gust = dot(vec3f(0.65, 0.2, 0.15), -4.0 * parts * (1.0 - abs(parts)));
    let eddies = 1.3 * noise(position * 0.4 + cloth.broad_eddies.xyz) + 0.8 * noise(position * 1.3 + cloth.fine_eddies.xyz);
    let wind = cloth.wind_direction * (cloth.wind_strength + cloth.gust_strength * gust) + eddies * cloth.turbulence;
    winds[index_of(cell)] = vec4f(wind * cloth.wind_response, 0.0);
}

@compute @workgroup_size(256)
fn integrate(@builtin(global_invocation_id) id: vec3u) {
    let cell = cell_of(id);
    if cell.y >= cloth.counts.y { return; }
    let index = index_of(cell);
    let particle = before[index];
    let last = displacements[index].xyz;
    // The air's displacement relative to the particle in one substep.
    let airflow = winds[index].xyz * cloth.dt - last;
    let swept = cloth.drag * length(airflow);
    let fraction = swept / (1.0 + swept);
    let normal = normal_at(cell);
    let across = normal * dot(airflow, normal);
    let pushed = cloth.gravity * (cloth.dt * cloth.dt) + across * fraction.x + (airflow - across) * fraction.y;
    let next = vec4f((last * cloth.damping_factor + pushed) * particle.w, 0.0);
    displacements[index] = next;
    after[index] = particle + next;
}

// A distance constraint's weighted correction in `xyz`, and its weight in `w`.
fn distance_correction(particle: vec3f, cell: vec2i, offset: vec2i, weight: f32) -> vec4f {
    let other = nearest(cell + offset);
    let apart = other.xyz - particle;
    let excess = 1.0 - length(vec2f(offset) * cloth.spacing) * inverseSqrt(max(dot(apart, apart), 1e-30));
    let is_inside = all(cell + offset >= vec2i(0)) && all(cell + offset < cloth.counts);
    return vec4f(apart * (excess * (1.0 - 0.5 * other.w)), 1.0) * select(0.0, weight, is_inside);
}

// The sum over `offset` and its three quarter turns.
fn sum_four_corrections(particle: vec3f, cell: vec2i, offset: vec2i, weight: f32) -> vec4f {
    let turned = vec2i(-offset.y, offset.x);
    return distance_correction(particle, cell, offset, weight) + distance_correction(particle, cell, -offset, weight)
        + distance_correction(particle, cell, turned, weight) + distance_correction(particle, cell, -turned, weight);
}

// The contact and Coulomb friction correction for a displacement that ends `depth` below a surface.
fn contact_correction(moved: vec3f, normal: vec3f, depth: f32, friction: f32) -> vec3f {
    if depth <= 0.0 { return vec3f(0.0); }
    let slide = moved - normal * dot(moved, normal);
    return normal * depth - slide * min(friction * depth / max(length(slide), 1e-15), 1.0);
}

@compute @workgroup_size(256)
fn relax(@builtin(global_invocation_id) id: vec3u) {
    let cell = cell_of(id);
    if cell.y >= cloth.counts.y { return; }
    let index = index_of(cell);
    let particle = before[index];
    let sum = sum_four_corrections(particle.xyz, cell, vec2i(1, 0), 1.0) + sum_four_corrections(particle.xyz, cell, vec2i(1, 1), SHEAR)
        + sum_four_corrections(particle.xyz, cell, vec2i(2, 0), BEND);
    var change = sum.xyz * (RELAXATION / sum.w);
    let moved = displacements[index].xyz;
    let ground_depth = cloth.ground_height - cloth.origin.y - particle.y - change.y;
    change += contact_correction(moved + change, vec3f(0.0, 1.0, 0.0), ground_depth, cloth.friction);
    for (var collider_index = 0u; collider_index < cloth.collider_count; collider_index++) {
        let collider = colliders[collider_index];
        let arm = particle.xyz + change - (collider.center - cloth.origin);
        let normal = select(collider.normal, arm / max(length(arm), 1e-15), collider.radius > 0.0);
        let depth = collider.radius + cloth.thickness - dot(arm, normal);
        change += contact_correction(moved + change, normal, depth, 0.5 * (collider.friction + cloth.friction));
    }
    displacements[index] = vec4f(moved + change * particle.w, 0.0);
    after[index] = particle + vec4f(change * particle.w, 0.0);
}

@compute @workgroup_size(256)
fn write_vertices(@builtin(global_invocation_id) id: vec3u) {
    let cell = cell_of(id);
    if cell.y >= cloth.counts.y { return; }
    vertices[index_of(cell)] = mat2x4f(before[index_of(cell)], vec4f(normal_at(cell), 0.0));
}
