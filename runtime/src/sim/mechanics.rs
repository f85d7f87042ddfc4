//! The CPU's share of a tick: rounds of a rope solve, then a rapier step.

use super::Event;
use super::rigid::ROUNDS;
use super::state::State;
use super::wind::Air;

impl State {
    /// Returns the nodes that went non-finite and were set aside.
    pub fn run_mechanics(&mut self, events: &mut Vec<Event>) -> Vec<usize> {
        let Self { world, hierarchy, rigid, ropes, cloths, wind_field, .. } = self;
        let air = Air { wind: world.wind, density: world.settings.air_density, field: wind_field };
        let (body_loads, rope_loads) = cloths.loads(hierarchy);
        hierarchy.begin_tick();
        let driven = rigid.take_hold(&hierarchy.nodes);
        ropes.begin_tick(hierarchy, rigid, &air, &rope_loads);
        let mut blown_up = Vec::new();
        for round in 1..=ROUNDS {
            rigid.begin_round(round, &hierarchy.nodes, &driven, &body_loads);
            ropes.before_round(round, hierarchy, rigid);
            rigid.step_round(&mut blown_up);
            ropes.after_round(rigid);
        }
        rigid.end_tick(hierarchy);
        blown_up.extend(ropes.end_tick(world.tick, hierarchy, events));
        blown_up
    }
}
