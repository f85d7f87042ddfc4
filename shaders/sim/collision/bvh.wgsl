// Stackless traversal of an implicit 4-ary bounding volume hierarchy (BVH).
//
// There are no pointers. A branch covers four consecutive nodes. Levels are stored one after another, leaves first.

fn nodes_in_level(leaf_count: u32, level: u32) -> u32 {
    return ((leaf_count - 1u) >> (2u * level)) + 1u;
}

struct Traversal {
    leaf_count: u32,
    root_level: u32,
    level: u32,
    // Where the level starts, and the node's index within it.
    first: u32,
    node: u32,
    is_done: bool,
}

fn traversal_from_root(leaf_count: u32) -> Traversal {
    var traversal = Traversal(leaf_count, 0u, 0u, 0u, 0u, false);
    while nodes_in_level(leaf_count, traversal.root_level) > 1u {
        traversal.first += nodes_in_level(leaf_count, traversal.root_level);
        traversal.root_level++;
    }
    traversal.level = traversal.root_level;
    return traversal;
}

// Descends into the node if it `is_wanted` and is a branch, and otherwise skips it.
fn next_node(before: Traversal, is_wanted: bool) -> Traversal {
    var traversal = before;
    if is_wanted && traversal.level > 0u {
        traversal.level--;
        traversal.first -= nodes_in_level(traversal.leaf_count, traversal.level);
        traversal.node *= 4u;
        return traversal;
    }
    while traversal.level < traversal.root_level
        && ((traversal.node & 3u) == 3u
            || traversal.node + 1u == nodes_in_level(traversal.leaf_count, traversal.level)) {
        traversal.first += nodes_in_level(traversal.leaf_count, traversal.level);
        traversal.level++;
        traversal.node /= 4u;
    }
    traversal.node++;
    traversal.is_done = traversal.level == traversal.root_level;
    return traversal;
}
