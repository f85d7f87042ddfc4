// Counts links by their strain. One thread owns one link, and the counts are atomic.

struct Link {
    first: u32,
    second: u32,
    rest_length: f32,
}

struct Tally {
    // Floats from one position to the next.
    stride: u32,
    // The bits of a positive float rise with its value, so they serve both for the greatest and to number the bins.
    worst: atomic<u32>,
    bins: array<atomic<u32>>,
}

@group(0) @binding(0) var<storage> links: array<Link>;
@group(0) @binding(1) var<storage> positions: array<f32>;
@group(0) @binding(2) var<storage, read_write> tally: Tally;

// As in gauge.rs.
const LEAST_BITS = 0x39000000u;
const BIN_SHIFT = 15u;

fn position(particle: u32) -> vec3f {
    let start = particle * tally.stride;
    return vec3f(positions[start], positions[start + 1u], positions[start + 2u]);
}

// By exponent, since some drivers assume that no float is infinite.
fn is_wild(place: vec3f) -> bool {
    return any((bitcast<vec3u>(place) & vec3u(0x7f800000u)) > vec3u(0x4e800000u));
}

@compute @workgroup_size(256)
fn count(@builtin(global_invocation_id) id: vec3u) {
    let index = id.y * 16384u * 256u + id.x;
    if index >= arrayLength(&links) { return; }
    let link = links[index];
    let first = position(link.first);
    let second = position(link.second);
    var bits = LEAST_BITS + (arrayLength(&tally.bins) << BIN_SHIFT) - 1u;
    if !is_wild(first) && !is_wild(second) {
        let strain = distance(first, second) / link.rest_length - 1.0;
        if strain <= 0.0 { return; }
        bits = min(bits, bitcast<u32>(strain));
    }
    if bits > atomicLoad(&tally.worst) {
        atomicMax(&tally.worst, bits);
    }
    if bits >= LEAST_BITS {
        atomicAdd(&tally.bins[(bits - LEAST_BITS) >> BIN_SHIFT], 1u);
    }
}
