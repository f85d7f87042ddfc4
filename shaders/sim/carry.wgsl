// Moves each proxy by the impulses of the last round. One thread owns one proxy.
#import "proxies.wgsl"

const MOST_LEAD = 6.0;
const LEAD_SECONDS = 0.006;

@compute @workgroup_size(BLOCK)
fn carry(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let index = job_index(group) * BLOCK + lane;
    if index >= arrayLength(&proxies) { return; }
    let proxy = &proxies[index];
    let substep = current_round.index;
    if substep > proxy.substeps { return; }

    var sums: array<f32, 7>;
    for (var slot = 0; slot < 7; slot++) {
        sums[slot] = f32(atomicExchange(&proxy.tally[slot], 0)) * proxy.unit_velocity;
    }
    var kick = vec3f(sums[0], sums[1], sums[2]);
    var twist = rotate(proxy.rotation, proxy.turning * unrotate(proxy.rotation, vec3f(sums[3], sums[4], sums[5])));
    // Under a heavy body, cloth is a spring with next to no loss. Letting the force run ahead of itself damps that
    // spring as Kelvin and Voigt's does: a steady force and the whole impulse of a blow stay as they were.
    let gain = clamp(0.25 / max(sums[6], 0.01) - 1.0, 0.0, MOST_LEAD);
    let is_due = substep >= proxy.first_round && substep < proxy.first_round + proxy.substeps;
    let fading = select(0.0, min(proxy.step * (1.0 / LEAD_SECONDS), 1.0), is_due);
    let lent = kick * gain - proxy.lead * fading;
    let lent_spin = twist * gain - proxy.spin_lead * fading;
    proxy.lead += lent;
    proxy.spin_lead += lent_spin;
    if is_due {
        kick += proxy.acceleration * proxy.step;
        twist += proxy.spin_rate * proxy.step;
    }
    proxy.earlier_shift = proxy.shift;
    proxy.earlier_turn = proxy.turn;
    if substep < proxy.substeps {
        proxy.shift += proxy.velocity * proxy.step;
        proxy.turn += proxy.spin * proxy.step;
    }
    // The particles took it for immovable. If they outweigh it, it must answer as something heavier, or overshoot.
    let answer = 1.0 / max(3.0 * sums[6], 1.0);
    proxy.velocity += kick * answer + lent;
    proxy.spin += twist * answer + lent_spin;
    proxy.touched |= u32(sums[6] != 0.0);
}
