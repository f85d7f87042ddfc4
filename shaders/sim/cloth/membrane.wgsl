// A triangle's in-plane force: stretch along the warp and the weft, and shear between them (Baraff and Witkin 1998).
//
// Threads buckle rather than shorten, so compression is soft at first. That also keeps a mesh from locking in a fold
// that does not follow its edges (Jin et al. 2017). Tearing is a cohesive zone.
#import "triangles.wgsl"

// The compression beyond which a triangle is as stiff as in tension, so that it does not collapse.
const MAX_BUCKLING = 0.1;
// The extension over which a tearing thread's force falls to zero, as a fraction of its length or of the spacing.
const TEAR_OPENING = 0.5;

fn unpack_factors(word: u32) -> vec2f {
    return bitcast<vec2f>(vec2u(word << 16u, word & 0xffff0000u));
}

// With maps, a triangle takes as much of its own threads' stiffness as the substep allows.
fn membrane_of(triangle: Triangle) -> Membrane {
    var membrane = body.membrane;
    if has_flag(HAS_MAPS) {
        let factors = unpack_factors(triangle.shear_and_strength_factors);
        membrane.stiffness = min(membrane.stiffness * unpack_factors(triangle.thread_factors), vec2f(membrane.locked));
        membrane.compression *= factors.x;
        membrane.shear *= factors.x;
        membrane.strength *= factors.y;
    }
    return membrane;
}

// In N/m.
fn elastic_tension(strain: f32, stiffness: f32, max_compression: f32) -> f32 {
    let compression = min(max_compression, stiffness);
    let buckling = clamp(strain, -MAX_BUCKLING, 0.0);
    let locked = max(strain - (body.stretch.locking_stretch - 1.0), 0.0);
    return compression * buckling + stiffness * (strain - buckling - locked) + body.membrane.locked * locked;
}

// The fraction of its strength that a thread has left, at a tension beyond it. The CPU splits the cloth where it is low.
fn cohesion(strain: f32, stiffness: f32, strength: f32, weights: vec2f) -> f32 {
    let locking_strain = body.stretch.locking_stretch - 1.0;
    let beyond_locking = max(strength - stiffness * locking_strain, 0.0);
    let peak_strain = (strength - beyond_locking) / stiffness + beyond_locking / body.membrane.locked;
    let inv_length = max(max(abs(weights.x), abs(weights.y)), abs(weights.x + weights.y));
    return saturate(1.0 - (strain - peak_strain) / (TEAR_OPENING * max(1.0, body.stretch.spacing * inv_length)));
}

// The forces on the second and third corners, given the sides to them from the first and how fast those change.
fn membrane_forces(triangle: Triangle, sides: mat2x3f, rates: mat2x3f) -> mat2x3f {
    let weights = triangle.tangent_weights;
    let tangents = mat2x3f(sides * weights.xy, sides * weights.zw);
    let changes = mat2x3f(rates * weights.xy, rates * weights.zw);
    let squares = max(vec2f(dot(tangents[0], tangents[0]), dot(tangents[1], tangents[1])), vec2f(1e-12));
    let inv_lengths = inverseSqrt(squares);
    let lengths = squares * inv_lengths;
    let warp = tangents[0] * inv_lengths.x;
    let weft = tangents[1] * inv_lengths.y;

    let strains = lengths - 1.0 + vec2f(dot(warp, changes[0]), dot(weft, changes[1])) * (LOOK_AHEAD * body.dt);
    let membrane = membrane_of(triangle);
    let stiffness = membrane.stiffness;
    var tensions = vec2f(
        elastic_tension(strains.x, stiffness.x, membrane.compression),
        elastic_tension(strains.y, stiffness.y, membrane.compression),
    );
    var shear_stiffness = membrane.shear;
    if 1.0 + max(strains.x, strains.y) > body.stretch.warning_stretch {
        report_stretch(1.0 + max(strains.x, strains.y));
        let strength = membrane.strength * reciprocal(triangle.stiffness_factor);
        var left = vec2f(1.0);
        if tensions.x > strength { left.x = cohesion(strains.x, stiffness.x, strength, weights.xy); }
        if tensions.y > strength { left.y = cohesion(strains.y, stiffness.y, strength, weights.zw); }
        tensions = min(tensions, vec2f(strength)) * left;
        shear_stiffness *= left.x * left.y;
    }

    // The gradients of the shear's sine, which stay bounded as a triangle shrinks.
    let sine = dot(warp, weft);
    let scales = lengths.yx * reciprocal(max(lengths.x * lengths.y, 0.8));
    let by_warp = (weft - warp * sine) * scales.x;
    let by_weft = (warp - weft * sine) * scales.y;
    let rate = dot(by_warp, changes[0]) + dot(by_weft, changes[1]);
    let shear = shear_stiffness * (sine + rate * body.shear.damping_time);
    let stress = mat2x3f(warp * tensions.x + by_warp * shear, weft * tensions.y + by_weft * shear) * -(triangle.area * triangle.stiffness_factor);
    return mat2x3f(stress * weights.xz, stress * weights.yw);
}
