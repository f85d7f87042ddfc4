// Which ways a stretch of fabric faces. Joined faces that all face one way cannot meet (Volino and Thalmann 1994).

// The cosine within which a normal faces a way. No normal is further than 28° from all of them.
const ALIKE = 0.75;

fn three_bits(are_set: vec3<bool>, first: u32) -> u32 {
    let bits = select(vec3u(0u), vec3u(1u, 2u, 4u) << vec3u(first), are_set);
    return bits.x | bits.y | bits.z;
}

// A bit for each side, edge and corner of a cube that is faced by every unit normal from `low` to `high`.
fn ways_faced(low: vec3f, high: vec3f) -> u32 {
    let up = low;
    let down = -high;
    let ups = up + up.yzx;
    let downs = down + down.yzx;
    let side = vec3f(ALIKE);
    let edge = vec3f(ALIKE * 1.41421356);
    let corner = vec3f(ALIKE * 1.73205081);
    return three_bits(up > side, 0u) | three_bits(down > side, 3u)
        | three_bits(ups > edge, 6u) | three_bits(downs > edge, 9u)
        | three_bits(up + down.yzx > edge, 12u) | three_bits(down + up.yzx > edge, 15u)
        | three_bits(ups + down.zxy > corner, 18u) | three_bits(downs + up.zxy > corner, 21u)
        | three_bits(vec3(ups.x + up.z, downs.x + down.z, 0.0) > corner, 24u);
}
