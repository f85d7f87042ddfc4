// Moves each proxy by the impulses of the last round. One thread owns one proxy.
#import "proxies.wgsl"

const MOST_LEAD = 6.0;
const LEAD_SECONDS = 0.006;
const CROWD_KEPT = 0.9;
// m/s of rebound at which fabric pushes with no more than its resilience.
const BRISK_REBOUND = 0.5;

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
    // Threads rub, so fabric unloads along a far lower curve than it loads.
    let retreat = proxy.cruise + proxy.velocity;
    let given_back = dot(retreat, kick);
    proxy.work = max(proxy.work - given_back, 0.0);
    if given_back > 0.0 && proxy.work > 0.0 {
        let share = max(1.0 - dot(retreat, normalize(kick)) * (1.0 / BRISK_REBOUND), proxy.resilience);
        kick *= share;
        twist *= share;
    }
    // Under a heavy body, cloth is a spring with next to no loss. Letting the force run ahead of itself damps that
    // spring as Kelvin and Voigt's does: a steady force and the whole impulse of a blow stay as they were.
    // A peg, which cannot turn, keeps no lead from one tick to the next, and so would never pay it back.
    let most_lead = select(MOST_LEAD, 0.0, all(proxy.turning == vec3f(0.0)));
    let gain = clamp(0.25 / max(sums[6], 0.01) - 1.0, 0.0, most_lead);
    let is_due = substep >= proxy.first_round && substep < proxy.first_round + proxy.substeps;
    let fading = select(0.0, min(proxy.step * (1.0 / LEAD_SECONDS), 1.0), is_due);
    let lent = kick * gain - proxy.lead * fading;
    let lent_spin = twist * gain - proxy.spin_lead * fading;
    proxy.lead += lent;
    proxy.spin_lead += lent_spin;
    // Pins take it for immovable, as does a sudden crowd. Then it must answer as something heavier, or overshoot.
    let is_pinned_to = proxy.first_round == 0u;
    let answer = 1.0 / max(select(1.0, 3.0, is_pinned_to) * sums[6], 1.0);
    let due = select(0.0, proxy.step, is_due);
    kick = (kick + proxy.acceleration * due) * answer + lent;
    twist = (twist + proxy.spin_rate * due) * answer + lent_spin;
    proxy.earlier_shift = proxy.shift;
    proxy.earlier_turn = proxy.turn;
    if !is_pinned_to {
        // Contacts have just settled the last substep, which the proxy therefore takes again.
        proxy.earlier_shift += kick * proxy.step;
        proxy.earlier_turn += twist * proxy.step;
    }
    let ahead = select(0.0, proxy.step, substep < proxy.substeps);
    proxy.shift = proxy.earlier_shift + select(proxy.velocity + kick, proxy.velocity, is_pinned_to) * ahead;
    proxy.turn = proxy.earlier_turn + select(proxy.spin + twist, proxy.spin, is_pinned_to) * ahead;
    proxy.velocity += kick;
    proxy.spin += twist;
    proxy.crowd = max(sums[6] * (1.0 + proxy.crowd), proxy.crowd * CROWD_KEPT);
    proxy.touched |= u32(sums[6] != 0.0);
}
