// Fills whatever no surface covered with the sky.

#import "sky.wgsl"

struct Ray {
    @builtin(position) clip: vec4f,
    @location(0) direction: vec3f,
}

@vertex
fn cover(@builtin(vertex_index) index: u32) -> Ray {
    let corner = screen_corner(index);
    return Ray(vec4f(corner, 0.0, 1.0), view.forward + corner.x * view.right + corner.y * view.up);
}

@fragment
fn shade_sky(ray: Ray) -> @location(0) vec4f {
    let direction = normalize(ray.direction);
    let disc = smoothstep(0.9994, 0.9998, dot(direction, view.to_sun));
    return to_screen(sky(direction) + 8.0 * disc * SUN);
}
