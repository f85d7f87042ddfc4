//! An edited shader is accepted while it fits the host, and is otherwise refused at the line to mend.

use halyard_runtime::Diagnostic;
use halyard_runtime::gpu::shader;
use halyard_runtime::scene::sources::ShaderSources;

const SOLVE: &str = "sim/cloth/strain_limit.wgsl";
const DATA: &str = "sim/data.wgsl";
const BODY: &str = "sim/body.wgsl";
const SURFACE: &str = "render/surface.wgsl";
const INSTANCE: &str = "render/instance.wgsl";

/// A built-in file with the first `old` in it replaced.
fn edited(file: &str, old: &str, new: &str) -> ShaderSources {
    let text = halyard_shaders::built_in(file).unwrap();
    assert!(text.contains(old), "{file} has no `{old}`");
    [(file.to_owned(), text.replacen(old, new, 1))].into()
}

fn appended(file: &str, addition: &str) -> ShaderSources {
    [(file.to_owned(), format!("{}\n{addition}\n", halyard_shaders::built_in(file).unwrap()))].into()
}

/// Checks that compiling `name` fails in the edited file, on a line that contains `excerpt`.
#[track_caller]
fn refusal(name: &str, overrides: &ShaderSources, excerpt: &str) -> Diagnostic {
    let Err(problem) = shader::compile(name, overrides) else { panic!("the edit was accepted") };
    let text = &overrides[problem.file.as_ref().unwrap()];
    let line = text.lines().nth(problem.location.as_ref().unwrap().line - 1).unwrap_or_default();
    assert!(line.contains(excerpt), "{problem}");
    problem
}

#[test]
fn every_shader_fits_the_host_when_saved_in_another_form() {
    let resave = |text: &str| format!("\u{feff}// Ветер\n{}", text.replace("    ", "\t")).replace('\n', "\r\n");
    let overrides = halyard_shaders::BUILT_IN.iter().map(|(name, text)| (name.to_string(), resave(text))).collect();
    for (name, _) in halyard_shaders::BUILT_IN {
        shader::compile(name, &overrides).unwrap_or_else(|problem| panic!("{problem}"));
    }
}

#[test]
fn an_override_may_import_a_file_of_its_own() {
    let mut overrides = appended(SOLVE, "#import \"mine.wgsl\"\nfn twice(x: f32) -> f32 { return GAIN * x; }");
    overrides.insert("sim/cloth/mine.wgsl".into(), "const GAIN = 2.0;".into());
    shader::compile(SOLVE, &overrides).unwrap();
}

#[test]
fn an_edit_compiles_again_only_the_shaders_that_it_reaches() {
    let is_kept = |name, overrides: &_| {
        let [before, after] = [&Default::default(), overrides].map(|sources| shader::compile(name, sources).unwrap());
        std::sync::Arc::ptr_eq(&before, &after)
    };
    let overrides = appended(DATA, "const MINE = 1.0;");
    assert!(is_kept(SURFACE, &overrides) && !is_kept(SOLVE, &overrides));
}

#[test]
fn a_syntax_error_is_refused_in_the_file_that_has_it() {
    for file in [SOLVE, DATA] {
        refusal(SOLVE, &appended(file, "const BROKEN = ;"), "BROKEN");
    }
}

#[test]
fn a_renamed_entry_point_is_refused() {
    let problem = refusal(SOLVE, &edited(SOLVE, "fn limit_strain(", "fn relax("), "fn relax(");
    assert!(problem.cause.contains("`limit_strain` is missing"), "{problem}");
}

#[test]
fn an_entry_point_that_would_never_run_is_refused() {
    refusal(SOLVE, &appended(SOLVE, "@compute @workgroup_size(1) fn extra() {}"), "fn extra(");
}

#[test]
fn an_emptied_shader_is_refused() {
    for name in [SOLVE, SURFACE] {
        let problem = refusal(name, &[(name.to_owned(), String::new())].into(), "");
        assert!(problem.cause.contains("is missing"), "{problem}");
    }
}

#[test]
fn an_extra_binding_is_refused() {
    for name in [SOLVE, SURFACE] {
        let problem = refusal(name, &appended(name, "@group(0) @binding(99) var<uniform> gain: f32;"), "gain");
        assert!(problem.cause.contains("@binding(99)"), "{problem}");
    }
}

#[test]
fn a_binding_with_other_access_is_refused() {
    let problem = refusal(SOLVE, &edited(DATA, "var<storage> bodies", "var<storage, read_write> bodies"), "bodies");
    assert!(problem.remedy.contains("bodies: array<Body>"), "{problem}");
}

#[test]
fn reordered_fields_are_refused_in_uniform_and_storage_buffers() {
    for (name, file, opening) in [(SURFACE, "render/view.wgsl", "struct View {"), (SOLVE, BODY, "struct Body {")] {
        let (_, rest) = halyard_shaders::built_in(file).unwrap().split_once(opening).unwrap();
        let fields = rest.split_once('}').unwrap().0;
        let reversed = fields.split('\n').rev().collect::<Vec<_>>().join("\n");
        let problem = refusal(name, &edited(file, fields, &reversed), opening);
        assert!(problem.remedy.contains("field 1 must be"), "{problem}");
    }
}

#[test]
fn a_struct_that_has_grown_is_refused() {
    let (_, rest) = halyard_shaders::built_in(BODY).unwrap().split_once("struct Body {").unwrap();
    let fields = rest.split_once('}').unwrap().0;
    refusal(SOLVE, &edited(BODY, fields, &format!("{fields} mine: vec4f,")), "struct Body");
}

#[test]
fn another_workgroup_size_is_refused() {
    let overrides = edited(SOLVE, "@workgroup_size(", "@workgroup_size(1, ");
    assert!(refusal(SOLVE, &overrides, "fn limit_strain(").cause.contains("@workgroup_size(1, "));
}

#[test]
fn too_much_workgroup_memory_is_refused() {
    let mut overrides = edited(SOLVE, "workgroupBarrier();", "workgroupBarrier(); spare[0] = 1.0;");
    *overrides.get_mut(SOLVE).unwrap() += "\nvar<workgroup> spare: array<f32, 9000>;";
    assert!(refusal(SOLVE, &overrides, "var<workgroup> spare").cause.contains("32768"));
}

#[test]
fn a_moved_vertex_input_is_refused() {
    let problem = shader::compile(SURFACE, &edited(INSTANCE, "@location(0)", "@location(15)")).unwrap_err();
    assert!(problem.cause.contains("@location(15)") && problem.location.is_some(), "{problem}");
}

#[test]
fn no_two_built_in_shaders_share_a_bare_name() {
    let bare = halyard_shaders::BUILT_IN.iter().map(|(name, _)| name.split_once('/').unwrap().1);
    assert_eq!(std::collections::BTreeSet::from_iter(bare).len(), halyard_shaders::BUILT_IN.len());
}

#[test]
fn the_extra_force_hook_accelerates_cloth_and_soft_bodies() {
    use crate::harness::{Run, assert_near, sources};
    let mut sources = sources(
        r#"Scene(gravity: (0, 0, 0), air_density: 0, entities: [
            (name: "cloth", cloth: (columns: 4, rows: 4, pinning: None, damping: 1)),
            (name: "jelly", position: (9, 0, 0), soft_body: (cell_size: 0.25))])"#,
        "",
    );
    let hook = "#import \"force_inputs.wgsl\"
        fn extra_acceleration(inputs: ForceInputs) -> vec3f { return vec3f(0.0, 0.0, select(2.0, 4.0, inputs.position.x > 5.0)); }";
    sources.shaders.insert("sim/extra_forces.wgsl".into(), hook.into());
    let mut run = Run::of(sources);
    assert_near(run.ticks(60).vector("cloth", "center").z, 1.0, 0.02);
    assert_near(run.vector("jelly", "center").z, 2.0, 0.02);
}

/// The copies are never updated: each stands for a user's override of the first release that had the file.
#[test]
fn overrides_of_the_stable_shaders_go_on_compiling() {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stable_shaders");
    let copy = |name: &str| (name.to_owned(), std::fs::read_to_string(folder.join(name)).unwrap() + "// Edited.");
    let overrides = halyard_shaders::STABLE.map(copy).into();
    for stage in ["sim/", "render/"] {
        assert_eq!(halyard_runtime::gpu::shader::check_folder(stage, &overrides), Ok(()));
    }
}
