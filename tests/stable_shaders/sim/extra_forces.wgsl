// Override this file to add a force of your own to every particle of every cloth and soft body.
// Its path, this function's signature and the fields in `force_inputs.wgsl` are a stable interface.
#import "force_inputs.wgsl"

// Returns an acceleration in m/s², along the world's axes. It is called for each particle in each substep, and is added
// to gravity, so on a pinned particle it loads the pin. For a force in newtons, divide by `inputs.mass`.
//
// It is integrated explicitly, so a stiff spring or a strong drag may need more substeps. For example, this draws
// everything towards a point 2 m above the world's origin:
//
//     return 5.0 * normalize(vec3f(0.0, 2.0, 0.0) - inputs.position);
fn extra_acceleration(inputs: ForceInputs) -> vec3f {
    return vec3f(0.0);
}
