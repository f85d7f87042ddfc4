//! The script reference says what the engine does, no more and no less.

use crate::harness::Run;
use halyard_runtime::script::reference;
use halyard_runtime::script::reference::{Entry, SCENE, SECTIONS};
use std::collections::BTreeSet;

fn entries() -> impl Iterator<Item = &'static Entry> {
    SECTIONS.iter().flat_map(|section| section.entries)
}

#[test]
fn the_page_is_up_to_date() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/script-reference.md");
    if std::env::var_os("HALYARD_REWRITE").is_some() {
        std::fs::write(path, reference::page()).unwrap();
    }
    let written = std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    assert!(written == reference::page(), "run this test with HALYARD_REWRITE=1 to renew {path}");
}

#[test]
fn all_that_is_registered_has_an_entry_and_the_reverse() {
    let listed: BTreeSet<_> = entries().flat_map(reference::names_in).map(String::from).collect();
    let (registered, callable) = (reference::registered_names(), reference::callable_names());
    assert!(registered.contains("apply_impulse") && !registered.contains("push"));
    assert_eq!(Vec::from_iter(registered.difference(&listed)), [""; 0], "these have no entry");
    assert_eq!(Vec::from_iter(listed.difference(&callable)), [""; 0], "the engine has none of these");
}

#[test]
fn every_example_runs() {
    // A new simulation for each would spend its time on compiling shaders.
    let mut run = Run::new(SCENE);
    let start = run.snapshot();
    for entry in entries() {
        run.restore(&start);
        run.apply(halyard_runtime::simulation::Input::Scripts(
            crate::harness::sources(SCENE, &reference::example_script(entry)).scripts,
        ));
        for _ in 0..2 {
            let problems = run.simulation.step().unwrap().problems;
            assert!(problems.is_empty(), "{}: {}", entry[0], problems[0]);
        }
    }
}
