// The unlit passes: depth from the sun, which entity a pixel shows, and where the selection lies.

#import "instance.wgsl"
#import "view.wgsl"

struct Fragment {
    @builtin(position) clip: vec4f,
    @location(0) @interpolate(flat) flags: u32,
    @location(1) @interpolate(flat) id: u32,
}

@vertex
fn from_sun(vertex: Vertex, instance: Instance) -> @builtin(position) vec4f {
    return view.shadow_from_eye * vec4f(eye_position(vertex, instance), 1.0);
}

@vertex
fn from_eye(vertex: Vertex, instance: Instance) -> Fragment {
    return Fragment(view.clip_from_eye * vec4f(eye_position(vertex, instance), 1.0), instance.flags, instance.id);
}

@fragment
fn identify(fragment: Fragment, @builtin(front_facing) front: bool) -> @location(0) u32 {
    if !front && (fragment.flags & DOUBLE_SIDED) == 0u { discard; }
    return fragment.id;
}

@fragment
fn mark() -> @location(0) vec4f {
    return vec4f(1.0);
}
