// Swaps a crate for loose slats when it hits anything fast enough.

const BREAKING_SPEED = 5; // m/s

fn state() { #{ speeds: #{} } }

fn on_contact(world, event) {
    for name in [event.entity, event.other] {
        // A band is a part of its crate.
        for crate in ["low crate", "high crate"] {
            if name.starts_with(crate) && crate in world {
                this.speeds[crate] = max(this.speeds[crate] ?? 0, event.speed);
                if event.speed > global::BREAKING_SPEED { shatter(world, crate); }
            }
        }
    }
}

// Three slats take the place of each of the four sides, and fly outwards.
fn shatter(world, crate) {
    let middle = world[crate].position;
    world[crate].remove();
    for side in 0..4 {
        let outward = vec3(sin(side * PI() / 2), 0, cos(side * PI() / 2));
        for row in 0..3 {
            let slat = world.spawn(#{
                name: `${crate} slat ${side}.${row}`,
                position: middle + outward * 0.29 + vec3(0, 0.2 * row - 0.18, 0),
                rotation: vec3(0, 90 * side, 0),
                material: if row == 1 { "timber" } else { "wood" },
                body: #{ Dynamic: #{ mass: 1, velocity: outward * (0.3 + 0.35 * row) + vec3(0, 1 + row, 0) } },
                collider: #{ shape: #{ Box: #{ size: vec3(0.55, 0.18, 0.025) } } },
            });
            slat.angular_velocity = vec3(sin(side + 4 * row), cos(3 * side + row), sin(2 * side - row)) * 200;
        }
    }
}

fn tick(world) {
    if world.tick == 179 {
        // A fall from a height h ends at √(2 g h).
        assert(abs(this.speeds["low crate"] - 2.8) < 0.15, `the landing speeds were ${this.speeds}`);
        assert(abs(this.speeds["high crate"] - 7) < 0.15, `the landing speeds were ${this.speeds}`);
        assert("low crate" in world, "the slow crate should be whole");
        assert("high crate" !in world && "high crate slat 3.2" in world, "the fast crate should be in pieces");
        print("Done: only the fast crate broke.");
    }
}
