//! The CPU's share of a tick: rounds of a rope solve, then rapier's steps, then what its joints and contacts bore.

use super::rigid::{ROUNDS, RoundClock, StepStart};
use super::state::State;
use super::wind::Air;
use super::windage::Windage;

impl State {
    /// Adds to the tick's events and contacts. Returns the nodes that went non-finite and were set aside.
    pub fn run_mechanics(&mut self) -> Vec<usize> {
        let Self { world, hierarchy, rigid, ropes, joints, contacts, deformables, news, hand, .. } = self;
        let (mut body_loads, mut rope_loads) = deformables.loads(hierarchy);
        if let Some(hand) = hand {
            body_loads.extend(hand.haul_body(hierarchy, rigid));
            rope_loads.extend(hand.haul_rope(hierarchy, ropes));
        }
        hierarchy.begin_tick();
        rigid.begin_tick(hierarchy);
        joints.begin_tick(hierarchy, rigid);
        let air = Air::of_tick(world, hierarchy);
        let windage = Windage::new(&air, hierarchy, rigid);
        ropes.begin_tick(hierarchy, rigid, &air, &rope_loads);
        let (mut blown_up, mut before, mut start) = (Vec::new(), Vec::new(), StepStart::default());
        for round in 1..=ROUNDS {
            rigid.begin_round(round, &hierarchy.nodes, &body_loads);
            windage.blow(rigid);
            ropes.before_round(round, hierarchy, rigid);
            if rigid.is_still() {
                continue;
            }
            rigid.note_motions(hierarchy, &mut before);
            let (mut clock, mut joint_loads) = (RoundClock::new(round), joints.begin_round());
            while !clock.is_over() {
                rigid.plan_step(&mut clock, &hierarchy.nodes, &mut blown_up);
                let joint_step = joints.before_step(hierarchy.nodes.len(), rigid);
                rigid.step(&mut start, &mut blown_up);
                contacts.after_step(world.tick, &start, hierarchy, rigid, &mut news.contacts);
                joints.after_step(joint_step, &mut joint_loads, rigid);
            }
            ropes.after_round(rigid);
            joints.after_round(joint_loads, &before, hierarchy, rigid);
        }
        joints.release_steered(hierarchy, rigid);
        rigid.end_tick(hierarchy, &mut blown_up);
        blown_up.extend(ropes.end_tick(world.tick, hierarchy, &mut news.events));
        joints.end_tick(world.tick, &mut news.events);
        blown_up
    }
}
