// Reads a particle's entries in the table of neighbours. `RestState` describes the three runs.
#import "data.wgsl"

struct NeighbourRuns {
    first: u32,
    adjacent: u32,
    shear: u32,
    end: u32,
}

fn neighbour_runs(rest: RestState) -> NeighbourRuns {
    let first = body.ranges.first_neighbour + rest.first_neighbour;
    return NeighbourRuns(
        first,
        first + (rest.bend_ends & 0xffffu),
        first + (rest.bend_ends >> 16u),
        first + rest.shear_end,
    );
}

fn is_on_surface(rest: RestState) -> bool {
    return (rest.bend_ends >> 16u) > (rest.bend_ends & 0xffffu);
}

fn neighbour_index(index: u32, entry: u32) -> u32 {
    return index + bitcast<u32>(neighbours[entry].offset);
}

// Where a particle will be in `seconds`.
fn extrapolate(particle: Particle, seconds: f32) -> vec3f {
    return particle.position + particle.velocity * seconds;
}

// From a particle to one of its neighbours, `seconds` after the time of `solved`.
fn predicted_delta(index: u32, entry: u32, particle: Particle, seconds: f32) -> vec3f {
    let other = neighbour_index(index, entry);
    return solved_at(other).position - particle.position + (solved_at(other).velocity - particle.velocity) * seconds;
}
