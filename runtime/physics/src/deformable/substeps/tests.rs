use super::adaptive::{AdaptiveSubsteps, Strain};
use super::*;
use crate::deformable::cloth::grid::Grid;
use crate::deformable::topology::Topology;
use glam::{UVec2, Vec2};

#[test]
fn pressed_contacts_raise_the_count_until_they_are_few() {
    let mut substeps = contacts::ContactSubsteps::default();
    substeps.adapt(1000, 10, 12, 0.0);
    assert_eq!(substeps.count(), 0);
    substeps.adapt(1000, 1000, 12, 0.0);
    assert_eq!(substeps.count(), 24);
    substeps.adapt(1000, 100, 24, 0.0);
    assert_eq!(substeps.count(), 24);
    (0..30).for_each(|_| substeps.adapt(0, 0, 24, 0.0));
    assert!(substeps.count() <= 2);
    substeps.adapt(1, 0, 6, 13.9);
    assert_eq!(substeps.count(), 20);
}

#[test]
fn a_vibration_gets_the_fewest_substeps_that_are_stable() {
    for frequency in [500.0_f32, 1234.0, 5e4] {
        let (squared, count) = (frequency * frequency, for_vibration(frequency * frequency));
        assert!(max_frequency_squared(count - 1) < squared && squared <= max_frequency_squared(count));
    }
    assert_eq!(for_vibration(0.0), 4);
}

#[test]
fn finer_cloth_starts_from_more_substeps() {
    let range = |spacing| cloth_range(&ClothSpec::default(), spacing, 4);
    // 1.6 / √0.02 is 11.3.
    assert_eq!([1.0, 0.02, 1e-4].map(range), [[6, 160], [12, 160], [48, 160]]);
}

#[test]
fn an_authored_count_is_fixed_unless_the_material_needs_more() {
    let mut spec = ClothSpec::default();
    (spec.substeps, spec.solver_iterations) = (Some(10), Some(3));
    assert_eq!([cloth_range(&spec, 0.02, 4), cloth_range(&spec, 0.02, 200)], [[30, 30], [200, 200]]);
}

#[test]
fn tearable_cloth_stops_at_the_count_that_its_strength_needs() {
    let spec = ClothSpec { tear_strength: Some(35.0.into()), ..ClothSpec::default() };
    // √(8 × 35 / (0.2 × 0.035)) / 0.02 is 10,000 rad/s, which is 111.1 times 1.5 radians in a tick.
    assert_eq!(cloth_range(&spec, 0.02, 4), [12, 112]);
}

#[test]
fn a_large_cloth_takes_more_substeps_for_a_steady_peak_only_while_it_is_calm() {
    let topology = Topology::from_grid(Grid { counts: UVec2::splat(130), size: Vec2::splat(2.0) });
    let count_at = |speed: f32| {
        let mut substeps = AdaptiveSubsteps::of(&ClothSpec::default(), &topology, true, 0);
        for _ in 0..60 {
            substeps.adapt(Strain { elastic: 0.1, before_limit: 0.95, after_limit: 0.93 }, 0, true, speed);
        }
        substeps.count() - substeps.min
    };
    assert!(count_at(0.1) > 0);
    assert_eq!(count_at(3.0), 0);
}
