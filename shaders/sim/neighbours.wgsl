// Reads a particle's entries in the table of neighbours. `RestState` describes the two runs.
#import "data.wgsl"

struct NeighbourRuns {
    first: u32,
    second: u32,
    end: u32,
}

fn neighbour_runs(rest: RestState) -> NeighbourRuns {
    let first = body.ranges.first_neighbour + rest.first_neighbour;
    return NeighbourRuns(first, first + (rest.run_ends & 0xffffu), first + (rest.run_ends >> 16u));
}

fn is_on_surface(rest: RestState) -> bool {
    return (rest.run_ends & 0xffffu) > 0u;
}

fn neighbour_index(index: u32, entry: u32) -> u32 {
    return index + bitcast<u32>(neighbours[entry].offset);
}
