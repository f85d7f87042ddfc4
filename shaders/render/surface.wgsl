// The material shader of the forward pass, for every shape, mesh, cloth, rope and ground.
//
// To change how surfaces look, edit `material_at`, which returns the `Material` of a pixel, or `shade_surface`, which
// applies normal maps and coverage and passes the result to `shade` in `lighting.wgsl`. Keep the names, inputs and
// outputs of the entry points.

#import "attributes.wgsl"
#import "fraying.wgsl"
#import "lighting.wgsl"
#import "strand.wgsl"
#import "textures.wgsl"

// The flat values are copied from `Instance`. `position` is in eye space, and `uv` is as `coordinates` returns it.
struct Fragment {
    @builtin(position) @invariant clip: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) tangent: vec4f,
    @location(3) uv: vec4f,
    @location(4) fray: f32,
    @location(5) @interpolate(flat) base_color: vec4f,
    @location(6) @interpolate(flat) finish: vec4f,
    @location(7) @interpolate(flat) emissive: vec3f,
    @location(8) @interpolate(flat) detail: vec4f,
    @location(9) @interpolate(flat) flags: u32,
    @location(10) color: vec4f,
    // The UVs of the other texture slots, packed as in `SlotUvs`.
    @location(11) first_uvs: vec4f,
    @location(12) second_uvs: vec4f,
}

@vertex
fn place(vertex: Vertex, instance: Instance, @builtin(vertex_index) index: u32) -> Fragment {
    let position = eye_position(vertex, instance);
    let uv = coordinates(vertex, instance);
    let uvs = slot_uvs(index, instance, uv.xy);
    return Fragment(
        view.clip_from_eye * vec4f(position, 1.0),
        position,
        rotate(instance.rotation, vertex.normal.xyz),
        vec4f(rotate(instance.rotation, vertex.tangent.xyz), vertex.tangent.w),
        uv,
        fray_of(vertex.tangent.w),
        instance.base_color,
        instance.finish,
        instance.emissive,
        instance.detail,
        instance.flags,
        vertex_color(index, instance),
        uvs.first,
        uvs.second,
    );
}

// The vertex stage of the depth prepass. Its position must be bit-identical to that of `place`.
@vertex
fn place_alone(vertex: Vertex, instance: Instance) -> @builtin(position) @invariant vec4f {
    return view.clip_from_eye * vec4f(eye_position(vertex, instance), 1.0);
}

@fragment
fn shade_nothing() {}

// The coverage of lines at integer coordinates, about a pixel wide. They fade out before they are dense enough to
// alias.
fn grid_lines(at: vec2f, per_pixel: vec2f) -> f32 {
    let pixels_away = abs(fract(at + 0.5) - 0.5) / max(per_pixel, vec2f(1e-6));
    let coverage = saturate(1.1 - pixels_away) * saturate(1.0 - 5.0 * per_pixel);
    return max(coverage.x, coverage.y);
}

// Every tenth line is bolder.
fn grid(at: vec2f) -> f32 {
    let per_pixel = fwidth(at);
    return max(0.6 * grid_lines(at, per_pixel), grid_lines(0.1 * at, 0.1 * per_pixel));
}

// The material at a pixel. `tint` is the base colour texture times the vertex colour.
fn material_at(fragment: Fragment, tint: vec3f) -> Material {
    let flags = fragment.flags;
    let uv = fragment.uv.xy;
    let factors = fragment.finish;
    var material = Material(fragment.base_color.rgb * tint, factors.x, factors.y, 1.0, fragment.emissive, factors.z, factors.w);
    if has(flags, HAS_METALLIC_ROUGHNESS) {
        let texel = textureSample(metallic_roughness_map, metallic_roughness_sampler, fragment.first_uvs.xy);
        material.roughness *= saturate(texel.g);
        material.metallic *= saturate(texel.b);
    }
    if has(flags, HAS_OCCLUSION) {
        material.occlusion = saturate(textureSample(occlusion_map, occlusion_sampler, fragment.second_uvs.xy).r);
    }
    if has(flags, HAS_EMISSIVE) {
        material.emissive *= textureSample(emissive_map, emissive_sampler, fragment.second_uvs.zw).rgb;
    }
    if has(flags, RULED) {
        let line_color = select(0.66 * material.base_color, HIGHLIGHT * HIGHLIGHT, has(flags, SELECTED));
        material.base_color = mix(material.base_color, line_color, grid(uv));
    }
    return material;
}

// Returns exposed linear radiance, with the pixel's coverage in `a`.
@fragment
fn shade_surface(fragment: Fragment, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    let flags = fragment.flags;
    // Multisampling extrapolates past the edge of a triangle.
    let color = select(vec4f(1.0), saturate(fragment.color), has(flags, HAS_VERTEX_COLORS));
    let base = paint(fragment.uv, flags, fragment.base_color.a * color.a, fragment.detail);
    var material = material_at(fragment, base.rgb * color.rgb);

    let face_normal = unit(fragment.normal);
    var normal = face_normal;
    if has(flags, LAID) {
        let rope = lay(fragment.uv.zw, face_normal, fragment.tangent.xyz);
        normal = rope.xyz;
        material.base_color *= rope.w;
    }
    if has(flags, HAS_RELIEF) {
        // The sampler may repeat, but a terrain's normal map must not.
        let margin = 0.5 / vec2f(textureDimensions(relief_map));
        let texel = textureSample(relief_map, map_sampler, clamp(fragment.uv.zw, margin, 1.0 - margin));
        normal = tilted(normal, fragment.tangent, texel.rgb, vec2f(1.0));
    }
    if has(flags, HAS_NORMAL) {
        let texel = textureSample(normal_map, normal_sampler, fragment.first_uvs.zw);
        normal = tilted(normal, fragment.tangent, texel.rgb, fragment.detail.xy);
    }

    var coverage = base.a;
    if has(flags, CUT_OUT) { coverage = in_samples(coverage, fragment.clip.xy, select(1.0, 4.0, has(flags, MULTISAMPLED))); }
    if is_hidden_side(flags, front) { discard; }
    // A bump on the front of a two-sided surface is a dent in its back.
    let side = select(-1.0, 1.0, front);
    // Holes are discarded last, since `shade` shares work between neighbouring pixels.
    let light = shade(material, fragment.position, side * normal, side * face_normal, fragment.clip.xy);
    if coverage <= 0.0 || is_frayed_away(fragment.uv.zw, fragment.fray) { discard; }
    return vec4f(light, coverage);
}

// Draws only the grid lines, for a scene with no floor.
@fragment
fn shade_grid(fragment: Fragment) -> @location(0) vec4f {
    return vec4f(GRID_INK, 0.5 * grid(fragment.uv.xy) * exp(-length(fragment.position) / view.haze_distance));
}
