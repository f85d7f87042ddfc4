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
    assert_eq!([0.0, 1e20].map(for_vibration), [4, 1024]);
}

#[test]
fn finer_cloth_starts_from_more_substeps() {
    let range = |spacing, uses_lines| cloth_range(&ClothSpec::default(), spacing, uses_lines);
    // 1 / √0.02 is 7.07.
    assert_eq!([range(0.02, true), range(0.02, false)], [[12, 160], [17, 160]]);
    assert_eq!([range(1.0, false), range(1e-4, false)], [[6, 160], [48, 160]]);
}

#[test]
fn an_authored_count_is_fixed() {
    let mut spec = ClothSpec::default();
    (spec.substeps, spec.solver_iterations) = (Some(10), Some(3));
    assert_eq!(cloth_range(&spec, 0.02, true), [30, 30]);
}

#[test]
fn tearable_cloth_stops_at_the_count_that_its_strength_needs() {
    let mut spec = ClothSpec::default();
    // √(2 × 35 / (0.2 × 0.035)) is 100 m/s, which crosses 83.3 edges of 2 cm in a tick.
    (spec.density, spec.tear_strength) = (0.2, Some(35.0));
    assert_eq!(cloth_range(&spec, 0.02, false), [17, 84]);
}
