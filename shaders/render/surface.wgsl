// The lit pass: shapes, cloth and the ground.

#import "fraying.wgsl"
#import "instance.wgsl"
#import "lighting.wgsl"

struct Fragment {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) grid: vec2f,
    @location(3) @interpolate(flat) base_color: vec3f,
    @location(4) @interpolate(flat) roughness_metallic: vec2f,
    @location(5) @interpolate(flat) flags: u32,
    @location(6) fray: vec3f,
}

@vertex
fn place(vertex: Vertex, weave: Weave, instance: Instance) -> Fragment {
    let position = eye_position(vertex, instance);
    return Fragment(
        view.clip_from_eye * vec4f(position, 1.0),
        position,
        rotate(instance.rotation, vertex.normal),
        instance.grid_origin + vertex.position.xz * instance.scale.xz,
        instance.base_color,
        instance.roughness_metallic,
        instance.flags,
        fray_of(weave),
    );
}

fn material_of(fragment: Fragment) -> Material {
    let fabric = f32((fragment.flags & FABRIC) != 0u);
    let finish = fragment.roughness_metallic;
    return Material(fragment.base_color, finish.x, finish.y, 1.0, vec3f(0.0), 0.5 * fabric, 0.3 * fabric);
}

@fragment
fn shade_surface(fragment: Fragment, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    if is_frayed_away(fragment.fray) { discard; }
    // Normals can cancel across a sharp fold.
    let normal = fragment.normal * inverseSqrt(max(dot(fragment.normal, fragment.normal), 1e-12));
    let seen = select(-normal, normal, front);
    return vec4f(shade(material_of(fragment), fragment.position, seen, seen, fragment.clip.xy), 1.0);
}

// Cover of lines at whole coordinates, about a pixel wide. They fade before they crowd enough to shimmer.
fn grid_lines(at: vec2f, per_pixel: vec2f) -> f32 {
    let pixels_away = abs(fract(at + 0.5) - 0.5) / max(per_pixel, vec2f(1e-6));
    let cover = saturate(1.1 - pixels_away) * saturate(1.0 - 5.0 * per_pixel);
    return max(cover.x, cover.y);
}

@fragment
fn shade_ground(fragment: Fragment) -> @location(0) vec4f {
    let per_pixel = fwidth(fragment.grid);
    let lines = max(0.6 * grid_lines(fragment.grid, per_pixel), grid_lines(0.1 * fragment.grid, 0.1 * per_pixel));
    var material = material_of(fragment);
    let ink = select(0.66 * material.base_color, HIGHLIGHT * HIGHLIGHT, (fragment.flags & SELECTED) != 0u);
    material.base_color = mix(material.base_color, ink, lines);
    return vec4f(shade(material, fragment.position, fragment.normal, fragment.normal, fragment.clip.xy), 1.0);
}

// The ground's lines alone, for a scene with no floor.
@fragment
fn shade_grid(fragment: Fragment) -> @location(0) vec4f {
    let per_pixel = fwidth(fragment.grid);
    let lines = max(0.55 * grid_lines(fragment.grid, per_pixel), grid_lines(0.1 * fragment.grid, 0.1 * per_pixel));
    return vec4f(GRID_INK, 0.5 * lines * exp(-length(fragment.position) / view.haze_distance));
}
