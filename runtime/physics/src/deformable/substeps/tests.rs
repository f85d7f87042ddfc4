use super::*;

fn alone(material: u32) -> SubstepDemand {
    SubstepDemand { material, contacts: None }
}

/// The count of a body 1 cm thick whose material needs only one substep.
fn colliding(surface: ContactSurface, max_speed: f32) -> u32 {
    let contacts = Some(ContactDemand { surface, max_speed, thickness: 0.01 });
    counts(&[SubstepDemand { material: 1, contacts }], [[0, 0]])[0]
}

#[test]
fn linked_bodies_step_together_and_others_do_not() {
    let demands = [6, 20, 9, 7, 5].map(alone);
    assert_eq!(counts(&demands, []), [6, 20, 9, 7, 5]);
    assert_eq!(counts(&demands, [[0, 2], [2, 1], [4, 3]]), [20, 20, 20, 7, 7]);
}

#[test]
fn no_count_passes_the_solver_limit() {
    assert_eq!(counts(&[alone(MAX_SUBSTEPS + 1)], []), [MAX_SUBSTEPS]);
}

#[test]
fn contacts_bound_the_travel_in_a_substep() {
    // At 2.5 m/s it travels 4.17 thicknesses in a tick.
    assert_eq!(colliding(ContactSurface::FineCloth, 2.5), 15);
    assert_eq!(colliding(ContactSurface::CoarseCloth, 2.5), 21);
    assert_eq!(colliding(ContactSurface::FineCloth, 1000.0), 64);
}

#[test]
fn resting_contacts_on_few_points_have_a_minimum() {
    assert_eq!(colliding(ContactSurface::FineCloth, 0.0), 1);
    assert_eq!(colliding(ContactSurface::SoftBody, 0.0), 6);
    assert_eq!(colliding(ContactSurface::CoarseCloth, 0.0), 10);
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
    let spec = ClothSpec { tear_strength: Some(35.0), ..ClothSpec::default() };
    // √(8 × 35 / (0.2 × 0.035)) / 0.02 is 10,000 rad/s, which is 111.1 times 1.5 radians in a tick.
    assert_eq!(cloth_range(&spec, 0.02, 4), [12, 112]);
}
