// What `extra_forces.wgsl` is told about a particle. It is a file of its own so that fields can be added without
// breaking an override of that one. There is no need to override it.

struct ForceInputs {
    // In the world, in metres, at the start of the substep.
    position: vec3f,
    // In m/s, along the world's axes.
    velocity: vec3f,
    // In the entity's own space, before any deformation.
    rest_position: vec3f,
    // In kilograms.
    mass: f32,
    // Simulated seconds since the run began.
    time: f32,
    // False for cloth.
    is_soft_body: bool,
}
