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

// Three values in [-1, 1] for a corner of a lattice that repeats every 256 cells.
fn lattice(corner: vec3i) -> vec3f {
    let cell = bitcast<vec3u>(corner) & vec3u(255u);
    var bits = (cell.x | (cell.y << 8u) | (cell.z << 16u)) * 0x9e3779b1u + 0x7f4a7c15u;
    bits = (bits ^ (bits >> 15u)) * 0x85ebca6bu;
    bits = (bits ^ (bits >> 13u)) * 0xc2b2ae35u;
    bits ^= bits >> 16u;
    return (vec3f(vec3u(bits, bits >> 10u, bits >> 20u) & vec3u(1023u)) - 511.5) * (1.0 / 512.0);
}

fn noise(at: vec3f) -> vec3f {
    let low = floor(at);
    let part = at - low;
    let blend = part * part * (3.0 - 2.0 * part);
    var sum = vec3f(0.0);
    for (var index = 0; index < 8; index++) {
        let corner = vec3i(index, index >> 1u, index >> 2u) & vec3i(1);
        let share = select(1.0 - blend, blend, corner == vec3i(1));
        sum += lattice(vec3i(low) + corner) * (share.x * share.y * share.z);
    }
    return sum;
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
