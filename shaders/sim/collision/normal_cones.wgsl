// Normal cones for culling self-collision: connected faces whose normals all point along one direction cannot collide
// with each other (Volino and Thalmann 1994). A cone is a mask over 26 fixed directions.

// A normal points along a direction if their cosine is above this. Every normal is within 28° of some direction.
const CONE_COSINE = 0.5;

fn three_bits(are_set: vec3<bool>, first: u32) -> u32 {
    let bits = select(vec3u(0u), vec3u(1u, 2u, 4u) << vec3u(first), are_set);
    return bits.x | bits.y | bits.z;
}

// The directions are a cube's faces, edges and corners. A bit is set if every unit normal in the box from `lower` to
// `upper` points along that direction.
fn normal_cone_of(lower: vec3f, upper: vec3f) -> u32 {
    let positive = lower;
    let negative = -upper;
    let positive_pairs = positive + positive.yzx;
    let negative_pairs = negative + negative.yzx;
    let side = vec3f(CONE_COSINE);
    let edge = vec3f(CONE_COSINE * 1.41421356);
    let corner = vec3f(CONE_COSINE * 1.73205081);
    return three_bits(positive > side, 0u) | three_bits(negative > side, 3u)
        | three_bits(positive_pairs > edge, 6u) | three_bits(negative_pairs > edge, 9u)
        | three_bits(positive + negative.yzx > edge, 12u) | three_bits(negative + positive.yzx > edge, 15u)
        | three_bits(positive_pairs + negative.zxy > corner, 18u)
        | three_bits(negative_pairs + positive.zxy > corner, 21u)
        | three_bits(vec3(positive_pairs.x + positive.z, negative_pairs.x + negative.z, 0.0) > corner, 24u);
}
