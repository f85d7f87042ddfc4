// Lets the halyards go for 2 s, hoists until their winches stall, and then hauls the sheets in.

fn state() {
    #{ eased: 0.0 }
}

fn tick(world) {
    let hoist = if world.tick < 120 { -0.7 } else { 0.6 };
    world["main halyard"].rope.winch.speed = hoist;
    world["jib halyard"].rope.winch.speed = hoist;
    let is_trimming = world.time >= 5.0 && world.time < 7.0;
    world["mainsheet"].rope.winch.speed = if is_trimming { 0.7 } else { 0.0 };
    world["jib sheet"].rope.winch.speed = if is_trimming { 0.12 } else { 0.0 };

    let head = world["main"].max.y;
    let boom = abs(world["gooseneck"].angle);
    if world.tick == 120 {
        assert(head < 5.6, "the mainsail did not come down");
    } else if world.tick == 299 {
        assert(head > 6.35, "the mainsail was not hoisted");
        this.eased = boom;
    } else if world.tick == 479 {
        assert(boom < this.eased - 8.0, "the boom was not sheeted in");
        assert(world["jib sheet"].tension > 5.0, "the jib is not drawing");
        print(`Done: both sails draw, with the boom sheeted in from ${int(this.eased)}° to ${int(boom)}°.`);
    }
}
