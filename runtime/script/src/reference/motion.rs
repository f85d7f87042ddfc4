//! The reference's entries for shaping motion: directions, rotations, easing and random numbers.

use super::Section;

pub const ROTATIONS: Section = Section {
    title: "Directions and rotations",
    introduction: "A rotation is a vector of degrees about X, then Y, then Z, as an entity's `rotation` is.",
    entries: &[
        ["a.angle_to(b)", "Degrees between two vectors", "print(vec3(1, 0, 0).angle_to(vec3(1, 1, 0)));"],
        [
            "v.project(onto); v.reflect(normal)",
            "Its part along a direction, and its bounce off a surface",
            "print(vec3(1, -1, 0).reflect(vec3(0, 1, 0)));",
        ],
        [
            "v.limit_length(most)",
            "The same direction, and no longer than `most`",
            "world[\"crate\"].velocity = world[\"crate\"].velocity.limit_length(2);",
        ],
        [
            "from.move_towards(to, step)",
            "A step nearer, and never past",
            "let rail = world[\"rail\"]; rail.position = rail.position.move_towards(vec3(1, 3, 0), 0.01);",
        ],
        [
            "v.rotate(rotation)",
            "The vector, turned",
            "world.wind.direction = vec3(0, 0, 1).rotate(vec3(0, 10 * world.time, 0));",
        ],
        ["rotation_about(axis, degrees)", "A turn about any axis", "print(rotation_about(vec3(1, 1, 0), 30));"],
        [
            "rotation_towards(direction)",
            "Points Z that way, and keeps X level",
            "print(rotation_towards(world[\"lid\"].position));",
        ],
        [
            "first.then_rotate(second); inverse_rotation(rotation)",
            "One rotation after another, and the one that undoes it",
            "print(vec3(0, 90, 0).then_rotate(inverse_rotation(vec3(20, 0, 0))));",
        ],
        [
            "slerp(from, to, share)",
            "Between two rotations, the short way and at an even rate",
            "world[\"rail\"].rotation = slerp(vec3(0, 0, 0), vec3(0, 90, 0), world.time);",
        ],
        [
            "entity.to_world(point); entity.to_local(point)",
            "A point out of an entity's space, and into it",
            "print(world[\"crate\"].to_world(vec3(0, 0.25, 0)));",
        ],
    ],
};

pub const RANDOM: Section = Section {
    title: "Easing, noise and random numbers",
    introduction: "Noise and random numbers follow the scene's [`seed`](scripts.md#chance).",
    entries: &[
        [
            "ease_in(share); ease_out(share); ease_in_out(share, curve)",
            "From 0 to 1 with a slow start, end or both. Each takes a curve: `\"quadratic\"`, `\"cubic\"` (the default), `\"sine\"`, `\"exponential\"`, `\"back\"`, `\"elastic\"` or `\"bounce\"`",
            "world.wind.strength = 12 * ease_in_out(world.time / 5, \"sine\");",
        ],
        [
            "remap(x, from, to, new_from, new_to)",
            "From one range to another, stopping at its ends",
            "world.wind.strength = remap(world.time, 2, 6, 0, 15);",
        ],
        [
            "noise(x); noise(x, y); noise(x, y, z); noise(point)",
            "Smooth, from -1 to 1, with about one bump for each unit",
            "world.wind.strength = 8 + 3 * noise(world.time / 2);",
        ],
        ["random(); random(least, most)", "Evenly from 0 to 1, or between two numbers", "print(random(2, 5));"],
        ["random_int(least, most)", "A whole number; both ends can come up", "print(random_int(1, 6));"],
        [
            "random_direction()",
            "A vector of length 1, pointing any way",
            "world[\"crate\"].apply_impulse(random_direction());",
        ],
        ["random_item(array)", "One of its items", "print(random_item([\"crate\", \"lid\"]));"],
    ],
};
