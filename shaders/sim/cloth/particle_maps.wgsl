// The factors that a cloth's maps give each particle. They lie in the entry before its neighbours, so they need no
// buffer of their own, and cost other bodies nothing. Only a body with HAS_MAPS has them.
#import "../neighbours.wgsl"

struct ParticleFactors {
    // The body's `density` over the particle's own.
    inverse_density: f32,
    wind_response: f32,
}

fn particle_factors(local_index: u32) -> ParticleFactors {
    let entry = neighbours[neighbour_runs(rest_states[body.ranges.first_rest + local_index]).first - 1u];
    return ParticleFactors(entry.along_u, entry.along_v);
}
