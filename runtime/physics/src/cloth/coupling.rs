//! How cloth moves the dynamic bodies and ropes that it touches or hangs from.
//!
//! Last tick's impulses alone cannot hold a heavy body on a light cloth. So the CPU moves each body under the force
//! that it expects, a proxy on the GPU drifts from that path within the substeps, and the body is then given the
//! drift. For a free body this is exact whatever was expected. The expectation learns from the drift, so a body that
//! is also held by a floor or a rope feels a steady load as a steady force.

use super::Cloths;
use super::state::ClothState;
use crate::TICK_SECONDS;
use crate::hierarchy::Hierarchy;
use crate::rigid::{BodyLoad, ROUNDS, RigidWorld, inertia_at};
use crate::ropes::{RopeLoad, Ropes};
use crate::solver::records::ProxyRecord;
use glam::{Mat3, Quat, Vec3};
use rapier3d_f64::prelude::RigidBody;

/// Share of a tick's drift that is added to the expected force.
const LEARNING: f32 = 0.3;
/// Share of a tick's steady gain in velocity that rapier's steps put into its mean.
const MEAN_SHARE: f32 = (ROUNDS + 1) as f32 / (2 * ROUNDS) as f32;
/// Torque against rolling, over the force of the cloth times the body's radius of gyration.
const ROLLING_RESISTANCE: f32 = 0.12;
/// Share of a blow's energy that a pinned cloth gives back to a body with no restitution.
const RESILIENCE: f32 = 0.04;
/// Tally units in the momentum of everything coupled, at 1 m/s.
const TALLY_SCALE: f32 = (1 << 22) as f32;

/// What a proxy stands for.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Partner {
    /// By node.
    Body(usize),
    Peg {
        cloth: usize,
        peg: usize,
    },
}

/// What a body that cloth touches carries from one tick to the next.
#[derive(Clone, Copy, Default)]
pub struct Expected {
    force: Vec3,
    torque: Vec3,
    lead: Vec3,
    spin_lead: Vec3,
    work: f32,
    crowd: f32,
}

/// A partner, and the cloths that bear on it in this tick.
pub struct Coupling {
    pub partner: Partner,
    pub cloths: Vec<usize>,
    pub is_pinned_to: bool,
}

/// A peg's proxy weighs its share of the cloth. The rope gets the same inertia, so that both answer a tug alike.
fn peg_mass(cloth: &ClothState) -> f32 {
    cloth.mass() / cloth.moorings.pegs.len() as f32
}

fn principal_axes(body: &RigidBody) -> Quat {
    (*body.rotation() * body.mass_properties().local_mprops.principal_inertia_local_frame).as_quat()
}

fn inertia(body: &RigidBody) -> Mat3 {
    inertia_at(body, body.position()).as_mat3()
}

fn body_mass(body: &RigidBody) -> f32 {
    body.mass() as f32
}

/// Velocity and spin.
fn motion(body: &RigidBody) -> [Vec3; 2] {
    [body.linvel().as_vec3(), body.angvel().as_vec3()]
}

/// The change of spin in a tick, for a body that dents the fabric as it rolls.
fn rolling_resistance(body: &RigidBody, force: Vec3, spin: Vec3) -> Vec3 {
    let moment = body.mass_properties().local_mprops.principal_inertia().element_sum() as f32 / 3.0;
    -spin.clamp_length_max(ROLLING_RESISTANCE * force.length() * TICK_SECONDS / (moment * body_mass(body)).sqrt())
}

impl Cloths {
    /// What the cloths are expected to do to bodies and ropes through the next tick.
    pub fn loads(&self, hierarchy: &Hierarchy) -> (Vec<BodyLoad>, Vec<RopeLoad>) {
        let on_bodies = self.expected.iter().filter_map(|(name, &Expected { force, torque, .. })| {
            Some(BodyLoad { node: hierarchy.find(name)?, force: force.as_dvec3(), torque: torque.as_dvec3() })
        });
        let on_ropes =
            self.list.iter().filter(|cloth| !cloth.moorings.pegs.is_empty() && !cloth.set_aside).flat_map(|cloth| {
                cloth.moorings.pegs.iter().filter_map(|peg| {
                    Some(RopeLoad { rope: peg.node?, along: peg.along?, force: peg.force, inert_mass: peg_mass(cloth) })
                })
            });
        (on_bodies.collect(), on_ropes.collect())
    }

    /// Call before the CPU's share of a tick.
    pub fn note_velocities(&mut self, hierarchy: &Hierarchy, rigid: &RigidWorld) {
        for &node in hierarchy.bodies.iter().filter(|_| !self.list.is_empty()) {
            self.starting_velocities.resize(hierarchy.nodes.len(), [Vec3::ZERO; 2]);
            self.starting_velocities[node] = rigid.body(node).map(motion).unwrap_or_default();
        }
    }

    /// The velocity and spin that the CPU's share of this tick gave a body.
    fn gain(&self, node: usize, body: &RigidBody) -> [Vec3; 2] {
        [0, 1].map(|part| motion(body)[part] - self.starting_velocities[node][part])
    }

    pub(super) fn proxy(
        &self,
        coupling: &Coupling,
        substeps: u32,
        hierarchy: &Hierarchy,
        rigid: &RigidWorld,
    ) -> ProxyRecord {
        let mut proxy = ProxyRecord {
            rotation: Quat::IDENTITY.to_array(),
            step: TICK_SECONDS / substeps as f32,
            substeps,
            resilience: 1.0,
            first_round: (!coupling.is_pinned_to).into(),
            ..ProxyRecord::default()
        };
        let (mass, force) = match coupling.partner {
            Partner::Peg { cloth, peg } => (peg_mass(&self.list[cloth]), self.list[cloth].moorings.pegs[peg].force),
            Partner::Body(node) => {
                let Some(body) = rigid.body(node) else { return proxy };
                let Expected { force, torque, lead, spin_lead, work, crowd } =
                    self.expected.get(&hierarchy.nodes[node].name).copied().unwrap_or_default();
                let (axes, inverse_moments) =
                    (principal_axes(body), body.mass_properties().local_mprops.inv_principal_inertia.as_vec3());
                (proxy.lead, proxy.spin_lead, proxy.work, proxy.crowd) = (lead, spin_lead, work, crowd);
                let placed = &hierarchy.nodes[node];
                let cloths = || coupling.cloths.iter().map(|&cloth| &self.list[cloth]);
                proxy.cruise = (placed.precise_pose.translation - placed.precise_start.translation).as_vec3()
                    / TICK_SECONDS
                    - cloths().map(|cloth| cloth.velocity).sum::<Vec3>() / coupling.cloths.len() as f32;
                // What is withheld from the body goes to the pins, so loose cloth can withhold nothing.
                if cloths().all(|cloth| cloth.moorings.is_held_apart_from(&placed.name)) {
                    let restitution = placed.spec.collider.as_ref().map_or(0.0, |collider| collider.restitution);
                    proxy.resilience = (restitution * restitution).clamp(RESILIENCE, 1.0);
                }
                proxy.rotation = axes.to_array();
                proxy.turning = inverse_moments * body_mass(body);
                let [gained, spun] = self.gain(node, body);
                (proxy.velocity, proxy.spin) = (-MEAN_SHARE * gained, -MEAN_SHARE * spun);
                proxy.acceleration = gained / TICK_SECONDS;
                proxy.spin_rate = spun / TICK_SECONDS - axes * (inverse_moments * (axes.inverse() * torque));
                (body_mass(body), force)
            }
        };
        proxy.acceleration -= force / mass;
        proxy.unit = TALLY_SCALE / (mass + coupling.cloths.iter().map(|&cloth| self.list[cloth].mass()).sum::<f32>());
        proxy.unit_velocity = 1.0 / (proxy.unit * mass);
        proxy
    }

    /// Gives each partner its proxy's drift.
    pub fn push_back(
        &mut self,
        drifts: &[(Coupling, ProxyRecord)],
        hierarchy: &mut Hierarchy,
        rigid: &mut RigidWorld,
        ropes: &mut Ropes,
    ) {
        let expected = std::mem::take(&mut self.expected);
        for (coupling, proxy) in drifts {
            if coupling.cloths.iter().any(|&cloth| self.list[cloth].set_aside) {
                continue;
            }
            match coupling.partner {
                Partner::Peg { cloth, peg } => {
                    let impulse = proxy.velocity * peg_mass(&self.list[cloth]);
                    let peg = &mut self.list[cloth].moorings.pegs[peg];
                    // The rope cannot be put there, so the peg finds its way back to it through the next tick.
                    peg.position = peg.place(ropes).unwrap_or(peg.position) + proxy.shift;
                    peg.force += impulse * (LEARNING / TICK_SECONDS);
                    if let (Some(rope), Some(along)) = (peg.node, peg.along) {
                        ropes.push(rope, along, impulse);
                    }
                }
                Partner::Body(index) => {
                    let node = &mut hierarchy.nodes[index];
                    let old = expected.get(&node.name);
                    let Some(body) = rigid.body_mut(index).filter(|_| proxy.touched != 0 || old.is_some()) else {
                        continue;
                    };
                    let [gained, spun] = self.gain(index, body).map(|gain| gain * (1.0 - MEAN_SHARE));
                    let (mut kick, mut twist) = (proxy.velocity - gained, proxy.spin - spun);
                    if proxy.touched != 0 {
                        let old = old.copied().unwrap_or_default();
                        let force = old.force + kick * body_mass(body) * (LEARNING / TICK_SECONDS);
                        let torque = old.torque + inertia(body) * twist * (LEARNING / TICK_SECONDS);
                        self.expected.insert(
                            node.name.clone(),
                            Expected {
                                force,
                                torque,
                                lead: proxy.lead,
                                spin_lead: proxy.spin_lead,
                                work: proxy.work,
                                crowd: proxy.crowd,
                            },
                        );
                        if !coupling.is_pinned_to
                            && coupling.cloths.iter().any(|&cloth| self.list[cloth].solid.is_none())
                        {
                            twist += rolling_resistance(body, force, body.angvel().as_vec3() + twist);
                        }
                    } else {
                        kick -= proxy.lead;
                        twist -= proxy.spin_lead;
                    }
                    body.set_linvel(body.linvel() + kick.as_dvec3(), true);
                    body.set_angvel(body.angvel() + twist.as_dvec3(), true);
                    // The proxy's turn is linearised, as in the shader.
                    let turn = Quat::from_vec4((proxy.turn / 2.0).extend(1.0)).as_dquat().normalize().to_scaled_axis();
                    if let Some(pose) = rigid.displace(index, proxy.shift.as_dvec3(), turn) {
                        node.set_pose(pose);
                    }
                }
            }
        }
        if !drifts.is_empty() {
            hierarchy.follow_hosts();
        }
    }
}
