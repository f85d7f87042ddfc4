// The unlit passes: depth from the sun, which entity a pixel shows, and where the selection lies.

#import "instance.wgsl"
#import "view.wgsl"

struct Fragment {
    @builtin(position) clip: vec4f,
    @location(0) @interpolate(flat) flags: u32,
    @location(1) @interpolate(flat) id: u32,
    @location(2) position: vec3f,
    @location(3) normal: vec3f,
}

@vertex
fn from_sun(vertex: Vertex, instance: Instance) -> @builtin(position) vec4f {
    return view.shadow_from_eye * vec4f(eye_position(vertex, instance), 1.0);
}

@vertex
fn from_eye(vertex: Vertex, instance: Instance) -> Fragment {
    let position = eye_position(vertex, instance);
    let normal = rotate(instance.rotation, vertex.normal);
    return Fragment(view.clip_from_eye * vec4f(position, 1.0), instance.flags, instance.id, position, normal);
}

@fragment
fn identify(fragment: Fragment, @builtin(front_facing) front: bool) -> @location(0) vec4u {
    if !front && (fragment.flags & DOUBLE_SIDED) == 0u { discard; }
    let normal = select(-fragment.normal, fragment.normal, front);
    let depth = dot(fragment.position, view.forward);
    return vec4u(fragment.id, bitcast<u32>(depth), pack2x16snorm(normal.xy), pack2x16snorm(normal.zz));
}

@fragment
fn mark() -> @location(0) vec4f {
    return vec4f(1.0);
}
