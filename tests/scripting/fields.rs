//! Scene fields, read and set by scripts.

use super::{YARD, hold, refused};
use crate::harness::{Run, assert_near};

#[test]
fn every_kind_of_field_reads_back_what_was_set() {
    hold(
        YARD,
        &[
            "let c = world[`curtain`]; c.cloth.stiffness = 0.3; c.cloth.stiffness += 0.2; c.cloth.stiffness == 0.5",
            "world[`curtain`].cloth.stiffness == 0.5 && world[`curtain`].cloth.tear_strength == () && world[`crate`].cloth == ()",
            "world[`crate`].body.mass = 7; world[`crate`].body == `Dynamic` && world[`ball`].body == `Fixed`",
            "world[`crate`].mass == 7 && world[`ball`].material == `red` && world[`ball`].material.roughness == 0.25",
            "world[`crate`].material.base_color = `#102030`; world.materials.crate.base_color == `#102030`",
            "world[`crate`].material = `red`; world[`crate`].material.roughness == 0.25",
            "world[`ball`].collider.shape = #{ Box: #{ size: vec3(1, 2, 3) } }; world[`ball`].collider.shape.size.y = 4; world[`ball`].collider.shape.size == vec3(1, 4, 3)",
            "let c = world[`curtain`].cloth; c.pins = [#{ to: world[`ball`] }]; c.pins[0].max.x = 1; c.pins.len == 1 && c.pins[-1].to == `ball`",
            "let c = world[`curtain`].cloth; c.texture_tiling = [2, 3]; c.columns = 4; c.pinning = `LeftEdge`; c.texture_tiling[1] == 3",
            "world[`curtain`].particles == 12 && world.seed == 0",
            "world[`ground`].collider = world[`ball`].collider; world[`ball`].collider = (); world[`ground`].collider.shape == `Box`",
        ],
    );
}

#[test]
fn fields_meet_the_rules_of_a_scene_file() {
    refused(&[
        ("world[`curtain`].cloth.stiffness = 2", "from 0 to 1"),
        ("world[`curtain`].cloth.stifness = 1", "did you mean `stiffness`?"),
        ("world[`curtain`].cloth.rows = 2.5", "whole number"),
        ("world[`curtain`].cloth.rows = 9000000", "particle_budget"),
        ("print(world[`crate`].colider)", "did you mean `collider`?"),
        ("world[`ground`].body = `Dynamic`", "endless"),
        ("world[`crate`].material = `redd`", "did you mean \"red\"?"),
        ("world[`crate`].material.base_color = `red`", "colour"),
        ("world[`crate`].parent = `crate`", "own ancestor"),
        ("world[`crate`].name = `box`", "cannot change"),
        ("world.air_density = -1", "at least 0"),
    ]);
}

#[test]
fn gravity_set_by_a_script_acts_and_outlasts_other_edits() {
    let scene = |more: &str| format!(r#"Scene({more} entities: [(name: "stone", body: Dynamic)])"#);
    let mut run = Run::scripted(&scene(""), "fn start(world) { world.gravity.y = -1.62; }");
    run.ticks(30).save(&scene(r#"params: { "a": 1 },"#)).ticks(30);
    assert_near(run.vector("stone", "velocity").y, -1.62, 1e-3);
    run.save(&scene("gravity: (0, -1, 0),")).ticks(60);
    assert_near(run.vector("stone", "velocity").y, -2.62, 1e-3);
}

#[test]
fn a_sleeping_crate_slides_when_a_script_takes_the_friction_from_under_it() {
    let scene = r#"Scene(gravity: (2, -10, 0), entities: [
        (name: "ground", collider: (shape: Plane, friction: 1)),
        (name: "crate", position: (0, 0.5, 0), body: Dynamic, collider: (shape: Box(size: (1, 1, 1)), friction: 0)),
    ])"#;
    let script =
        r#"fn tick(world) { if world.tick >= 180 { world["ground"].collider.friction = 0.2 + 1e-4 * random(); } }"#;
    let mut run = Run::scripted(scene, script);
    assert!(run.ticks(180).vector("crate", "velocity").length() < 1e-3);
    assert_near(run.ticks(60).vector("crate", "velocity").x, 2.0 - 0.1 * 10.0, 0.03);
}

#[test]
fn a_cloth_made_heavier_weighs_more_on_its_pins() {
    let mut run = Run::scripted(
        YARD,
        r#"fn tick(world) { world["curtain"].cloth.density = remap(world.tick, 0, 10, 0.2, 0.5); }"#,
    );
    assert_near(run.ticks(60).vector("curtain", "pin_force").length(), 0.5 * 9.81, 0.03);
}

#[test]
fn a_break_force_and_a_break_strain_replace_each_other() {
    hold(
        r#"(entities: [(name: "line", rope: (length: 1, break_strain: 0.08)),
            (name: "coil", position: (1, 0, 0), spring: (to: (entity: "line", along: 0.5), break_force: 9))])"#,
        &[
            "let r = world[`line`].rope; r.break_force = 5000; r.break_force == 5000 && r.break_strain == ()",
            "let s = world[`coil`].spring; s.break_strain = 0.5; s.break_strain == 0.5 && s.break_force == ()",
        ],
    );
}
