//! The reference's entries for entities of each kind.

use super::Section;

pub const ENTITY: Section = Section {
    title: "Any entity",
    introduction: "Every field of [the report](commands.md#the-report), such as `tension`, `broken` or `pin_force`, can be read too, as of the last tick.",
    entries: &[
        ["entity.name", "Its name", "print(world[\"crate\"].name);"],
        [
            "entity.position; entity.rotation",
            "In world space. Assigning moves it through the tick, dragging what is pinned to it",
            "world[\"rail\"].position.x = sin(world.time);",
        ],
        [
            "entity.teleport(position); entity.teleport(position, rotation)",
            "[Jumps](scripts.md#jumps) there, carrying what hangs from it alone",
            "world[\"rail\"].teleport(vec3(5, 3, 0));",
        ],
        [
            "entity.reset()",
            "Puts a cloth or a soft body back whole in its rest pose and on its pins. Puts a dynamic body, and those jointed to it, where they were authored. Makes a rope or spring whole and ties it as authored. Makes a joint hold its ends as they now stand",
            "world[\"curtain\"].reset();",
        ],
        [
            "entity.remove()",
            "Takes it out of the run, with its descendants",
            "if \"lid\" in world { world[\"lid\"].remove(); }",
        ],
    ],
};

pub const BODY: Section = Section {
    title: "Dynamic bodies",
    introduction: "A sleeping body wakes when it is struck.",
    entries: &[
        [
            "body.velocity; body.angular_velocity",
            "In m/s and degrees a second, in world space. Read and write",
            "world[\"crate\"].velocity = vec3(1, 0, 0);",
        ],
        [
            "body.apply_impulse(impulse); body.apply_impulse(impulse, point)",
            "In N·s, through the centre of mass or at a world point. For a steady force, apply `force / 60` every tick",
            "world[\"crate\"].apply_impulse(vec3(30, 0, 0) / 60);",
        ],
    ],
};

pub const CHARACTER: Section = Section {
    title: "Characters",
    introduction: "A [character](characters.md)'s joints are entities too, named as in `world[\"hero/hand.r\"]`.",
    entries: &[[
        "character.play(clip); character.play(clip, seconds)",
        "Starts a clip, at once or blending to it over that many seconds. `clip_time` and `clip_duration` say where it is",
        "if \"hero\" in world { world[\"hero\"].play(\"Jump\", 0.2); }",
    ]],
};

pub const CLOTH: Section = Section {
    title: "Cloth and soft bodies",
    introduction: "Only cloth can be cut.",
    entries: &[
        ["cloth.release_pins()", "Lets it go", "world[\"curtain\"].release_pins();"],
        [
            "cloth.cut(); cloth.cut(along)",
            "Cuts from side to side, across the middle or at a share of the way down the cloth at rest",
            "world[\"curtain\"].cut(0.25);",
        ],
        [
            "cloth.cut(from, to)",
            "Cuts along the line between two points in world space (not the cloth's own, as pin boxes are), square to the cloth near them and through every layer. A line that stops short leaves a slit",
            "world[\"curtain\"].cut(vec3(0, 2, 1), vec3(0, 2.5, 1));",
        ],
    ],
};

pub const ROPE: Section = Section {
    title: "Ropes, springs and joints",
    introduction: "An `end` is `\"from\"` or `\"to\"`. Of these, a joint has only `cut()`.",
    entries: &[
        [
            "rope.cut(); rope.cut(along)",
            "Parts it in the middle, or at a share of its length from its `from` end",
            "world[\"line\"].cut(0.9);",
        ],
        ["rope.detach(end)", "Unties that end. This is not a break", "world[\"line\"].detach(\"to\");"],
        [
            "rope.attach(end, entity); rope.attach(end, entity, offset); rope.attach(end, rope, along)",
            "Ties that end to an entity, given as itself or by name, or to a point along another rope. A rope too short to reach draws its load in gently",
            "world[\"line\"].attach(\"to\", \"lid\");",
        ],
        [
            "rope.rest_length",
            "Assigning winches it: rope is paid out or taken in at the `from` end, through the tick",
            "world[\"line\"].rest_length -= 0.5 / 60;",
        ],
    ],
};
