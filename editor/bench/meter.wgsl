// Builds a histogram of edge strain. One thread owns one edge, and all writes are atomic.

struct Edge {
    first: u32,
    second: u32,
    rest_length: f32,
}

struct Histogram {
    // The number of floats from one position to the next.
    stride: u32,
    // Positive floats order like their bits, so the bits serve both for the atomic maximum and as the bin index.
    worst: atomic<u32>,
    bins: array<atomic<u32>>,
}

@group(0) @binding(0) var<storage> edges: array<Edge>;
@group(0) @binding(1) var<storage> positions: array<f32>;
@group(0) @binding(2) var<storage, read_write> histogram: Histogram;

// Must match meter.rs.
const MIN_STRAIN_BITS = 0x39000000u;
const BIN_SHIFT = 15u;

fn position(particle: u32) -> vec3f {
    let start = particle * histogram.stride;
    return vec3f(positions[start], positions[start + 1u], positions[start + 2u]);
}

// Tests the exponent bits, since some drivers assume that floats are finite.
fn has_diverged(point: vec3f) -> bool {
    return any((bitcast<vec3u>(point) & vec3u(0x7f800000u)) > vec3u(0x4e800000u));
}

@compute @workgroup_size(256)
fn count(@builtin(global_invocation_id) id: vec3u) {
    let index = id.y * 16384u * 256u + id.x;
    if index >= arrayLength(&edges) { return; }
    let edge = edges[index];
    let first = position(edge.first);
    let second = position(edge.second);
    var bits = MIN_STRAIN_BITS + (arrayLength(&histogram.bins) << BIN_SHIFT) - 1u;
    if !has_diverged(first) && !has_diverged(second) {
        let strain = distance(first, second) / edge.rest_length - 1.0;
        if strain <= 0.0 { return; }
        bits = min(bits, bitcast<u32>(strain));
    }
    if bits > atomicLoad(&histogram.worst) {
        atomicMax(&histogram.worst, bits);
    }
    if bits >= MIN_STRAIN_BITS {
        atomicAdd(&histogram.bins[(bits - MIN_STRAIN_BITS) >> BIN_SHIFT], 1u);
    }
}
