// A triangle of cloth, as `cloth/triangles.rs` prepares it. Side k is opposite corner k.
#import "../data.wgsl"

struct Triangle {
    corners: vec3u,
    area: f32,
    // The far corner of the triangle across each side, or this triangle's own if there is none.
    wings: vec3u,
    // Heights are taken to be at least this, which bounds the forces on a crushed triangle.
    min_height: f32,
    // The weights that sum its two sides from the first corner into the warp's tangent (xy) and the weft's (zw).
    tangent_weights: vec4f,
    // The angle at each side, in radians towards its normal.
    rest_angles: vec3f,
    // On its in-plane stiffness. It is below one for a sliver that would set the substep of the whole cloth.
    stiffness_factor: f32,
    // The symmetric matrix from those angles to moments at unit stiffness: its diagonal, and entries 12, 20 and 01.
    bending_diagonal: vec3f,
    // With HAS_MAPS, this word and the last hold two bfloat16s each: factors on the body's warp and weft, and on its
    // shear and strength. The factor on its bending is in the matrix.
    thread_factors: u32,
    bending_products: vec3f,
    shear_and_strength_factors: u32,
}

@group(0) @binding(31) var<storage> triangles: array<Triangle>;
