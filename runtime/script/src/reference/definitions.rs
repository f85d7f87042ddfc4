//! Writes the reference as a Rhai definition file, from which an outside editor's language server completes names and
//! shows their help. The reference names no types but those of receivers, so the others are `?`, which is any.

use super::{Receiver, Symbol, symbols};
use crate::engine::ENGINE;
use crate::lints::READINGS;
use halyard_scene::Entity;
use halyard_scene::fields::Reflect;
use std::collections::BTreeSet;

const HEADER: &str = "\
// Halyard's script API, for editors that read Rhai definition files. `halyard definitions` writes it again.
module static;

/// The entity of that name.
fn index get(world: World, name: String) -> Entity;

/// Whether there is an entity of that name.
op in(String, World) -> bool;
";

/// The text of `halyard.d.rhai`.
pub fn definitions() -> String {
    let mut text = HEADER.to_owned();
    for operator in ["+", "-", "*", "/"] {
        text += &format!("\n/// Part by part.\nop {operator}(Vec3, Vec3) -> Vec3;\n");
    }
    for operator in ["*", "/"] {
        text += &format!("\n/// Scales a vector.\nop {operator}(Vec3, float) -> Vec3;\n");
    }
    let registered = ENGINE.collect_fn_metadata(None, |function| Some(function.metadata.name.to_string()), false);
    let registered = BTreeSet::from_iter(registered);
    let mut seen = BTreeSet::new();
    for symbol in symbols().iter().filter(|symbol| symbol.receiver != Receiver::Hook) {
        // A property with no accessor of its own is a field of the scene, and all of those can be written.
        let has = |accessor| registered.contains(&format!("{accessor}${}", symbol.name));
        let example = symbol.example.replace('\n', "\n/// ");
        let help = format!("\n/// {}.\n///\n/// ```rhai\n/// {example}\n/// ```\n", symbol.meaning);
        for declaration in declarations(symbol, has("set") || !has("get")) {
            text.extend(seen.insert(declaration.clone()).then(|| format!("{help}{declaration}\n")));
        }
    }
    let mut listed: BTreeSet<_> =
        symbols().iter().filter(|symbol| symbol.receiver == Receiver::Entity).map(|symbol| symbol.name).collect();
    for name in READINGS.split_whitespace().filter(|name| listed.insert(name)) {
        text += &format!("\n/// A reading, as of the last tick.\nfn get {name}(entity: Entity) -> ?;\n");
    }
    Entity::default().parts(&mut |_, _, field| {
        if let Some(field) = field.filter(|field| listed.insert(field.name)) {
            let (name, help) = (field.name, field.doc.trim());
            text += &format!("\n/// {help}\nfn get {name}(entity: Entity) -> ?;\n");
            text += &format!("\n/// {help}\nfn set {name}(entity: Entity, value: ?);\n");
        }
    });
    text
}

fn declarations(symbol: &Symbol, is_writable: bool) -> Vec<String> {
    let receiver = match symbol.receiver {
        Receiver::Global | Receiver::Hook => None,
        Receiver::World => Some("world: World"),
        Receiver::Wind => Some("wind: Wind"),
        Receiver::Entity => Some("target: Entity"),
        Receiver::Vector => Some("vector: Vec3"),
        Receiver::List => Some("list: ?"),
    };
    let name = symbol.name;
    let result = match name {
        "wind" => "Wind",
        "spawn" => "Entity",
        "vec3" | "position" | "rotation" | "velocity" | "angular_velocity" | "direction" | "wind_at" => "Vec3",
        _ => "?",
    };
    let Some(parameters) = &symbol.parameters else {
        let receiver = receiver.unwrap_or_default();
        let setter = is_writable.then(|| format!("fn set {name}({receiver}, value: {result});"));
        return [format!("fn get {name}({receiver}) -> {result};")].into_iter().chain(setter).collect();
    };
    // Rhai reserves the word.
    let typed = |&name: &&str| format!("{}: ?", if name == "default" { "default_value" } else { name });
    let parameters: Vec<_> = receiver.map(String::from).into_iter().chain(parameters.iter().map(typed)).collect();
    vec![format!("fn {name}({}) -> {result};", parameters.join(", "))]
}
