// The layout of the texture that holds the prefiltered sky: a row of square tiles, each an octahedral map of the
// sphere. The centres of a tile's outer texels lie on its edge, so bilinear filtering crosses no seam and reads no
// neighbour.

// Tiles 0 to 4 are the sky as reflected at a roughness of 0.2, 0.4, and so on to 1.
const GLOSSY_TILES = 5u;
// Diffuse irradiance: the radiance of a white Lambertian surface.
const MATT_TILE = 5u;
// The BRDF table: the lobes' directional albedos, indexed by sqrt(n_dot_v) and roughness.
const ALBEDO_TILE = 6u;

// The left edge and the width of a tile, in units of the texture's height.
fn tile_span(tile: u32) -> vec2f {
    let left = select(1.0 + 0.25 * f32(tile), f32(tile), tile < 2u);
    return vec2f(left, select(select(0.25, 0.5, tile == 1u || tile == ALBEDO_TILE), 1.0, tile == 0u));
}

// Folds the octahedron's lower half over the square's corners. It is its own inverse.
fn folded(point: vec2f) -> vec2f {
    return (1.0 - abs(point.yx)) * select(vec2f(-1.0), vec2f(1.0), point >= vec2f(0.0));
}

fn square_from_direction(direction: vec3f) -> vec2f {
    let point = direction.xz / max(dot(abs(direction), vec3f(1.0)), 1e-9);
    return 0.5 + 0.5 * select(point, folded(point), direction.y < 0.0);
}

fn direction_from_square(square: vec2f) -> vec3f {
    let point = 2.0 * square - 1.0;
    let height = 1.0 - abs(point.x) - abs(point.y);
    let flat = select(point, folded(point), height < 0.0);
    return normalize(vec3f(flat.x, height, flat.y));
}
