//! What a script can observe is the same in every process.

use super::{Bench, printed};
use crate::commands::Folder;

const NAMES_A_CLOSURE: &str = "fn state() { #{ name: `` } }
    fn tick(world) { let f = |x| x + 1; this.name = f.name; try { f.call(); } catch (e) { this.error = `${e}`; } }";

#[test]
fn closures_are_named_by_their_order() {
    assert_eq!(
        printed("let f = || || 1; let g = |x| f; print(`${f.name} ${f.call()} ${g.is_anonymous}`);"),
        ["anon$0.0 Fn(anon$0.1) true"]
    );
}

#[test]
fn closures_of_different_files_stay_apart() {
    let main =
        "import `lib/a` as a; fn tick(world) { let f = || 1; print([a::both(f), f.call()]); }".replace('`', "\"");
    let mut bench =
        Bench::of(&[("main.rhai", &main), ("lib/a.rhai", "fn both(f) { let g = || 2; [f.call(), g.call()] }")]);
    assert_eq!(bench.run(1).prints, ["[[1, 2], 1]"]);
}

#[test]
fn a_script_that_keeps_a_closures_name_gives_one_hash_and_replays() {
    let folder = Folder::with_script(NAMES_A_CLOSURE);
    let hashes = ["", "", " --record run.halyard"]
        .map(|more| folder.expect(0, &format!("run scene.ron --ticks 2 --json{more}")).report()["hash"].clone());
    assert!(hashes[0].is_string() && hashes.iter().all(|hash| *hash == hashes[0]), "{hashes:?}");
    folder.expect(0, "replay run.halyard");
}

#[test]
fn the_sign_of_zero_is_no_part_of_the_hash() {
    let digest = |zero: &str| {
        let mut bench = Bench::new(&format!(
            "fn tick(world) {{ let zero = {zero}; this.kept = [zero, vec3(1, zero, 1)]; world.gravity = vec3(zero, 1, 0); }}"
        ));
        assert_eq!(bench.run(1).problems, []);
        bench.scripts.digest()
    };
    assert_eq!(digest("-0.0"), digest("0.0"));
    assert_ne!(digest("1.0"), digest("0.0"));
}
