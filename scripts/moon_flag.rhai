// Scatters rocks, and hoists the flag that the `flag` param names.

fn state() { #{ flying: 0 } }

// A ray finds the ground under each rock.
fn start(world) {
    for rock in 0..90 {
        let hit = world.raycast(vec3(random(-9, 12), 10, random(-14, 2)), vec3(0, -1, 0));
        if hit == () || hit.entity != "moon" { continue; }
        world.spawn(#{
            name: `rock ${rock}`, position: hit.position, rotation: random_direction() * 30, material: "rock",
            mesh: #{ path: "meshes/rock.obj", scale: random_item([0.04, 0.04, 0.07, 0.07, 0.11, 0.2]) },
        });
    }
}

fn tick(world) {
    let choice = round(world.param("flag", 0, 0, 2)).to_int();
    if choice == this.flying { return; }
    this.flying = choice;

    let flag = world["flag"];
    flag.material = ["united states", "argentina", "triangle"][choice];

    // Each has its own proportions. A new width starts the cloth afresh, with its left edge on the pole.
    let width = [1.9, 1.6, 1.5][choice];
    flag.cloth.width = width;
    flag.teleport(world["pole"].position + vec3(0.02 + width / 2, 2.45, 0));
}
