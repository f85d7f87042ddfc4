// The lit pass: gathers the material at a pixel of any shape, mesh, cloth, rope or ground, and hands it to `shade`.

#import "fraying.wgsl"
#import "lighting.wgsl"
#import "strand.wgsl"
#import "textures.wgsl"

// The flat values are those of `Instance`.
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
}

@vertex
fn place(vertex: Vertex, instance: Instance) -> Fragment {
    let position = eye_position(vertex, instance);
    return Fragment(
        view.clip_from_eye * vec4f(position, 1.0),
        position,
        rotate(instance.rotation, vertex.normal.xyz),
        vec4f(rotate(instance.rotation, vertex.tangent.xyz), vertex.tangent.w),
        coordinates(vertex, instance),
        fray_of(vertex.tangent.w),
        instance.base_color,
        instance.finish,
        instance.emissive,
        instance.detail,
        instance.flags,
    );
}

// For depth, ahead of the lit draws. It must give the same bits as `place`.
@vertex
fn place_alone(vertex: Vertex, instance: Instance) -> @builtin(position) @invariant vec4f {
    return view.clip_from_eye * vec4f(eye_position(vertex, instance), 1.0);
}

@fragment
fn shade_nothing() {}

// Cover of lines at whole coordinates, about a pixel wide. They fade before they crowd enough to shimmer.
fn grid_lines(at: vec2f, per_pixel: vec2f) -> f32 {
    let pixels_away = abs(fract(at + 0.5) - 0.5) / max(per_pixel, vec2f(1e-6));
    let cover = saturate(1.1 - pixels_away) * saturate(1.0 - 5.0 * per_pixel);
    return max(cover.x, cover.y);
}

// Every tenth line is bolder.
fn grid(at: vec2f) -> f32 {
    let per_pixel = fwidth(at);
    return max(0.6 * grid_lines(at, per_pixel), grid_lines(0.1 * at, 0.1 * per_pixel));
}

fn material_at(fragment: Fragment, painted: vec3f) -> Material {
    let flags = fragment.flags;
    let uv = fragment.uv.xy;
    let finish = fragment.finish;
    var material = Material(fragment.base_color.rgb * painted, finish.x, finish.y, 1.0, fragment.emissive, finish.z, finish.w);
    if has(flags, HAS_METALLIC_ROUGHNESS) {
        let texel = textureSample(metallic_roughness_map, map_sampler, uv);
        material.roughness *= saturate(texel.g);
        material.metallic *= saturate(texel.b);
    }
    if has(flags, HAS_OCCLUSION) { material.occlusion = saturate(textureSample(occlusion_map, map_sampler, uv).r); }
    if has(flags, HAS_EMISSIVE) { material.emissive *= textureSample(emissive_map, map_sampler, uv).rgb; }
    if has(flags, RULED) {
        let ink = select(0.66 * material.base_color, HIGHLIGHT * HIGHLIGHT, has(flags, SELECTED));
        material.base_color = mix(material.base_color, ink, grid(uv));
    }
    return material;
}

// `a` is the share of the pixel that is covered.
@fragment
fn shade_surface(fragment: Fragment, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    let flags = fragment.flags;
    let painted = paint(fragment.uv, flags, fragment.base_color.a, fragment.detail);
    var material = material_at(fragment, painted.rgb);

    let face = unit(fragment.normal);
    var normal = face;
    if has(flags, LAID) {
        let laid = lay(fragment.uv.zw, face, fragment.tangent.xyz);
        normal = laid.xyz;
        material.base_color *= laid.w;
    }
    if has(flags, HAS_RELIEF) {
        // The sampler may repeat, and this map does not.
        let margin = 0.5 / vec2f(textureDimensions(relief_map));
        let texel = textureSample(relief_map, map_sampler, clamp(fragment.uv.zw, margin, 1.0 - margin));
        normal = tilted(normal, fragment.tangent, texel.rgb, vec2f(1.0));
    }
    if has(flags, HAS_NORMAL) {
        let texel = textureSample(normal_map, map_sampler, fragment.uv.xy);
        normal = tilted(normal, fragment.tangent, texel.rgb, fragment.detail.xy);
    }

    var cover = painted.a;
    if has(flags, CUT_OUT) { cover = in_samples(cover, fragment.clip.xy, select(1.0, 4.0, has(flags, MULTISAMPLED))); }
    if cover <= 0.0 || is_hidden_side(flags, front) || is_frayed_away(fragment.uv.zw, fragment.fray) { discard; }
    // What stands out on the front of a sheet is a dent in its back.
    let side = select(-1.0, 1.0, front);
    return vec4f(shade(material, fragment.position, side * normal, side * face, fragment.clip.xy), cover);
}

// The ground's lines alone, for a scene with no floor.
@fragment
fn shade_grid(fragment: Fragment) -> @location(0) vec4f {
    return vec4f(GRID_INK, 0.5 * grid(fragment.uv.xy) * exp(-length(fragment.position) / view.haze_distance));
}
