//! The reference's entries for controlling a run: timers, keys, rays, fields and single pins.

use super::Section;

pub const TIMERS: Section = Section {
    title: "Timers and keys",
    introduction: "See [timers](scripts.md#timers) and [keys](scripts.md#keys).",
    entries: &[
        [
            "world.every(seconds)",
            "True in one tick of each period, first when one has passed",
            "if world.every(0.5) { print(world.time); }",
        ],
        [
            "world.start_timer(name, seconds)",
            "Calls this script's `on_timer` once, that much later. Starting it again puts it off",
            "fn start(world) { world.start_timer(\"drop\", 2); }\nfn on_timer(world, name) { world[\"line\"].cut(); }",
        ],
        ["world.stop_timer(name)", "Forgets a timer, if it is running", "world.stop_timer(\"drop\");"],
        ["world.time_left(name)", "Seconds until a timer rings, or 0", "plot(\"fuse\", world.time_left(\"drop\"));"],
        [
            "world.key_down(key)",
            "Whether a key is held",
            "if world.key_down(\"Left\") { world[\"rail\"].position.x -= 0.02; }",
        ],
        [
            "world.key_pressed(key)",
            "Whether it went down since the last tick",
            "if world.key_pressed(\"J\") { world[\"line\"].cut(); }",
        ],
    ],
};

pub const FIELDS: Section = Section {
    title: "Fields, rays and pins",
    introduction: "Every [field of the scene](scripts.md#fields) is reached by its name in the file.",
    entries: &[
        ["entity.<field>", "Any field of an entity, to read and to write", "world[\"curtain\"].cloth.stiffness = 0.3;"],
        ["world.gravity; world.air_density", "As in the scene, to read and to write", "world.gravity.y = -1.62;"],
        [
            "world.sky; world.sun; world.exposure; world.bloom",
            "The scene's [lighting](lighting.md), to read and to write",
            "world.sun.elevation = 10;",
        ],
        ["world.tracks", "The scene's [tracks](tracks.md), to read and to write", "world.tracks = [];"],
        [
            "world.materials; entity.<material>",
            "The scene's materials by name, and `material`, the one that an entity is drawn with",
            "world[\"crate\"].material.base_color = \"#b02020\"; print(world.materials.crate.roughness);",
        ],
        ["list.len()", "How many items a field holds", "print(world[\"curtain\"].cloth.pins.len());"],
        [
            "world.raycast(from, direction); world.raycast(from, direction, reach)",
            "The first collider on a [ray](scripts.md#rays): a map of `entity`, `position`, `normal` and `distance`, or `()`",
            "let hit = world.raycast(vec3(0, 5, 0), vec3(0, -1, 0)); if hit != () { print(hit.entity); }",
        ],
        [
            "body.pin(spot); body.pin(spot, position)",
            "[Pins](scripts.md#single-pins) one particle of a cloth or a soft body where it is, or moves it to a world point",
            "world[\"curtain\"].pin(vec3(0.5, -1, 0), vec3(0.5, 1.6, 1.2));",
        ],
        [
            "body.pin(spot, entity); body.pin(spot, entity, offset)",
            "Makes it follow an entity, from where it is or at a point in that entity's space",
            "world[\"curtain\"].pin(vec3(0.5, -1, 0), \"rail\");",
        ],
        ["body.unpin(spot)", "Lets one particle go, whatever pinned it", "world[\"curtain\"].unpin(vec3(0.5, 0, 0));"],
    ],
};
