// Finds a particle's runs of links, and the particles at their other ends.
#import "data.wgsl"

struct Runs {
    first: u32,
    adjacent: u32,
    shear: u32,
    end: u32,
}

fn runs_of(rest: Rest) -> Runs {
    let first = body.first_link + rest.first_link;
    return Runs(
        first,
        first + (rest.bend_ends & 0xffffu),
        first + (rest.bend_ends >> 16u),
        first + rest.shear_end,
    );
}

fn is_on_surface(rest: Rest) -> bool {
    return (rest.bend_ends >> 16u) > (rest.bend_ends & 0xffffu);
}

fn neighbour(index: u32, link: u32) -> u32 {
    return index + bitcast<u32>(links[link].offset);
}
