// The wind's velocity at a place: a steady flow, gusts that travel along it, eddies that it carries, and zones.
#import "data.wgsl"
#import "zones.wgsl"

struct Wind {
    direction: vec3f,
    strength: f32,
    gust_strength: f32,
    // Gusts per metre along the direction.
    gust_spacing: f32,
    turbulence: f32,
    air_density: f32,
}

@group(0) @binding(11) var<storage> wind: Wind;

// Eddies per metre.
const BROAD = 0.4;
const FINE = 1.3;

// Three values from 0 to 1023 for a corner of a lattice that repeats every 256 cells.
fn lattice_steps(corner: vec3i) -> vec3u {
    let cell = bitcast<vec3u>(corner) & vec3u(255u);
    var bits = (cell.x | (cell.y << 8u) | (cell.z << 16u)) * 0x9e3779b1u + 0x7f4a7c15u;
    bits = (bits ^ (bits >> 15u)) * 0x85ebca6bu;
    bits = (bits ^ (bits >> 13u)) * 0xc2b2ae35u;
    bits ^= bits >> 16u;
    return vec3u(bits, bits >> 10u, bits >> 20u) & vec3u(1023u);
}

// The same, in [-1, 1].
fn lattice(corner: vec3i) -> vec3f {
    return (vec3f(lattice_steps(corner)) - 511.5) * (1.0 / 512.0);
}

// Blended in integers, which need no fence: a cell is 2^15 wide, and the eight shares add up to 2^21.
fn noise(at: vec3f) -> vec3f {
    let place = vec3i(floor(at * 0x1p15));
    let part = bitcast<vec3u>(place) & vec3u(0x7fffu);
    let blend = (((part * part) >> vec3u(15u)) * (0x18000u - 2u * part)) >> vec3u(15u);
    var sum = vec3u(0u);
    for (var index = 0; index < 8; index++) {
        let corner = vec3i(index, index >> 1u, index >> 2u) & vec3i(1);
        let share = select(0x8000u - blend, blend, corner == vec3i(1));
        sum += lattice_steps((place >> vec3u(15u)) + corner) * ((((share.x * share.y) >> 14u) * share.z) >> 10u);
    }
    return vec3f(bitcast<vec3i>(sum) - (1023 << 20u)) * 0x1p-30;
}

// One swell a turn, in [-1, 1].
fn swell(turns: f32) -> f32 {
    let part = 2.0 * fract(turns) - 1.0;
    return -4.0 * part * (1.0 - abs(part));
}

fn wind_at(position: vec3f) -> vec3f {
    let phase = body.gust_phase - dot(position, wind.direction) * wind.gust_spacing;
    // The slower and quicker swells keep one gust from being like the next.
    let gust = 0.65 * swell(phase) + 0.2 * swell(phase * 0.37890625) + 0.15 * swell(phase * 2.30078125);
    var velocity = wind.direction * (wind.strength + wind.gust_strength * gust);
    if wind.turbulence != 0.0 {
        let eddies = 1.3 * noise(position * BROAD + body.broad_eddies) + 0.8 * noise(position * FINE + body.fine_eddies);
        velocity += eddies * wind.turbulence;
    }
    return through_zones(position, velocity);
}
