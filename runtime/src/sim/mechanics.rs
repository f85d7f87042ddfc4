//! The CPU's share of a tick: rounds of a rope solve, then a rapier step, then what its joints and contacts bore.

use super::rigid::ROUNDS;
use super::state::State;
use super::wind::Air;
use super::windage::Windage;

impl State {
    /// Adds to the tick's events and contacts. Returns the nodes that went non-finite and were set aside.
    pub fn run_mechanics(&mut self) -> Vec<usize> {
        let Self { world, hierarchy, rigid, ropes, joints, contacts, cloths, news, hand, .. } = self;
        let (mut body_loads, mut rope_loads) = cloths.loads(hierarchy);
        if let Some(hand) = hand {
            body_loads.extend(hand.haul_body(hierarchy, rigid));
            rope_loads.extend(hand.haul_rope(hierarchy, ropes));
        }
        hierarchy.begin_tick();
        let driven = rigid.take_hold(hierarchy);
        joints.begin_tick(hierarchy, rigid);
        let air = Air::of_tick(world, hierarchy);
        let windage = Windage::new(&air, hierarchy, rigid);
        ropes.begin_tick(hierarchy, rigid, &air, &rope_loads);
        let (mut blown_up, mut before) = (Vec::new(), Vec::new());
        for round in 1..=ROUNDS {
            rigid.begin_round(round, &hierarchy.nodes, &driven, &body_loads);
            windage.blow(rigid);
            ropes.before_round(round, hierarchy, rigid);
            if rigid.is_still() {
                continue;
            }
            rigid.note_motions(hierarchy, &mut before);
            let joint_round = joints.before_round(hierarchy.nodes.len(), rigid);
            rigid.step_round(&mut blown_up);
            contacts.after_round(world.tick, &before, hierarchy, rigid, &mut news.contacts);
            ropes.after_round(rigid);
            joints.after_round(joint_round, &before, hierarchy, rigid);
        }
        joints.release_steered(hierarchy, rigid);
        rigid.end_tick(hierarchy);
        blown_up.extend(ropes.end_tick(world.tick, hierarchy, &mut news.events));
        joints.end_tick(world.tick, &mut news.events);
        blown_up
    }
}
