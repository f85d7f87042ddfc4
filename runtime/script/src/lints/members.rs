//! Finds properties that do not exist, by following chains such as `world["flag"].position` while the type of each step
//! is certain.

use super::{EntityReference, ScriptLints, Unit};
use crate::engine::ENGINE;
use crate::errors::{call_remedy, is_method_of, unknown_name};
use crate::program::Hook;
use crate::reference;
use crate::world::{EntityHandle, WorldHandle};
use halyard_core::Diagnostic;
use halyard_core::diagnostic::closest;
use halyard_scene::fields::{Reflect, Value};
use halyard_scene::{Entity, Settings, Step, Wind};
use rhai::{ASTFlags, ASTNode, Expr, Position, Stmt};
use std::any::TypeId;
use std::collections::{BTreeMap, BTreeSet};

/// Every reading that some kind of entity has.
pub const READINGS: &str = "angle angular_velocity asleep broken center clip_duration clip_time crossings force \
    from_force gap inverted_cells length mass max max_strain min particles pieces pin_force rest_length substeps \
    tension to_force torque travel velocity volume";

const EVENT_FIELDS: [&str; 11] =
    ["key", "down", "tick", "kind", "entity", "other", "position", "normal", "force", "torque", "speed"];

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    World,
    Wind,
    Entity,
    Event,
}

enum Link<'a> {
    Property(&'a str, Position),
    Method(&'a str),
    Index(&'a Expr),
}

type Kinds = BTreeMap<String, Kind>;

pub fn check(unit: &Unit, lints: &mut ScriptLints) {
    let kinds = kinds_of_variables(unit);
    unit.ast.walk(&mut |path| {
        let Some(ASTNode::Expr(expression)) = path.last() else { return true };
        let continues = matches!(path, [.., ASTNode::Expr(outer), _]
            if next_in_chain(outer).is_some_and(|next| std::ptr::eq(next, *expression)));
        if !continues && let Some((mut kind, links)) = chain(expression, &kinds) {
            for (index, link) in links.iter().enumerate() {
                check_link(unit, kind, link, lints);
                if kind == Kind::Entity {
                    lints.findings.extend(check_component(unit, &links[index..]));
                }
                let Some(next) = kind_after(kind, link) else { break };
                kind = next;
            }
        }
        true
    });
}

/// Infers the kinds of variables that are assigned exactly once.
fn kinds_of_variables(unit: &Unit) -> Kinds {
    let mut bindings: Vec<_> = unit.parameters.iter().map(ToString::to_string).collect();
    let mut values = Vec::new();
    unit.ast.walk(&mut |path| {
        match path.last() {
            Some(ASTNode::Stmt(Stmt::Var(variable, ..))) => {
                bindings.push(variable.0.name.to_string());
                values.push((variable.0.name.to_string(), variable.1.clone()));
            }
            Some(ASTNode::Stmt(Stmt::For(parts, _))) => bindings.push(parts.0.name.to_string()),
            Some(ASTNode::Stmt(Stmt::Assignment(parts))) => {
                bindings.extend(variable_name(&parts.1.lhs).map(String::from));
            }
            _ => {}
        }
        true
    });
    let is_bound_once = |name: &str| bindings.iter().filter(|bound| *bound == name).count() == 1;
    let hook = Hook::ALL.into_iter().find(|hook| unit.is_root && hook.name == unit.function);
    let mut kinds = Kinds::new();
    for (index, name) in unit.parameters.iter().enumerate().filter(|(_, name)| is_bound_once(name)) {
        match hook.and_then(|hook| hook.parameters.get(index)) {
            Some(&"event") => _ = kinds.insert((*name).into(), Kind::Event),
            role if *role.unwrap_or(name) == "world" => _ = kinds.insert((*name).into(), Kind::World),
            _ => {}
        }
    }
    for (name, value) in values.into_iter().filter(|(name, _)| is_bound_once(name)) {
        let kind = chain(&value, &kinds).and_then(|(kind, links)| links.iter().try_fold(kind, kind_after));
        kinds.extend(kind.map(|kind| (name, kind)));
    }
    kinds
}

fn variable_name(expression: &Expr) -> Option<&str> {
    match expression {
        Expr::Variable(variable, ..) if variable.2.is_empty() => Some(&variable.1),
        _ => None,
    }
}

/// Rhai nests a chain to the right: each node holds one step, and says how the next is joined on.
fn next_in_chain(node: &Expr) -> Option<&Expr> {
    match node {
        Expr::Index(_, flags, _) if flags.contains(ASTFlags::BREAK) => None,
        Expr::Index(sides, ..) | Expr::Dot(sides, ..) => {
            Some(&sides.rhs).filter(|next| matches!(next, Expr::Index(..) | Expr::Dot(..)))
        }
        _ => None,
    }
}

fn chain<'a>(mut node: &'a Expr, kinds: &Kinds) -> Option<(Kind, Vec<Link<'a>>)> {
    let sides = |node: &'a Expr| match node {
        Expr::Index(sides, ..) | Expr::Dot(sides, ..) => Some(sides),
        _ => None,
    };
    let (kind, mut links) = (*kinds.get(variable_name(&sides(node)?.lhs)?)?, Vec::new());
    loop {
        let next = next_in_chain(node);
        links.push(match next.and_then(sides).map_or(&sides(node)?.rhs, |next| &next.lhs) {
            Expr::Property(names, position) => Link::Property(&names.2, *position),
            Expr::MethodCall(call, _) => Link::Method(&call.name),
            index => Link::Index(index),
        });
        let Some(next) = next else { return Some((kind, links)) };
        node = next;
    }
}

fn kind_after(kind: Kind, link: &Link) -> Option<Kind> {
    match (kind, link) {
        (Kind::World, Link::Property("wind", _)) => Some(Kind::Wind),
        (Kind::World, Link::Index(_) | Link::Method("spawn")) => Some(Kind::Entity),
        _ => None,
    }
}

fn check_link(unit: &Unit, kind: Kind, link: &Link, lints: &mut ScriptLints) {
    let mut entity_reference = |name: &str, position, is_property| {
        let at = unit.locate(Diagnostic::error("", ""), position);
        lints.entity_references.push(EntityReference { name: name.into(), is_property, at });
    };
    let (name, position) = match (kind, link) {
        (Kind::World, Link::Index(Expr::StringConstant(name, position))) => {
            return entity_reference(name, *position, false);
        }
        (_, Link::Property(name, position)) => (*name, *position),
        _ => return,
    };
    let (owner, known) = match kind {
        Kind::World => ("`world`", world_members()),
        Kind::Wind => ("the wind", wind_members()),
        Kind::Entity => ("an entity", entity_members()),
        Kind::Event => ("an event", EVENT_FIELDS.map(String::from).into()),
    };
    let known: Vec<_> = known.iter().map(String::as_str).collect();
    let cause = format!("{owner} has no `{name}`");
    let problem = match kind {
        _ if known.contains(&name) => return,
        Kind::World if is_method_of::<WorldHandle>(name) => Diagnostic::error(cause, call_remedy(name)),
        Kind::World => return entity_reference(name, position, true),
        Kind::Entity if is_method_of::<EntityHandle>(name) => {
            Diagnostic::error(format!("`{name}` is a method, not a reading"), call_remedy(name))
        }
        // An event is a map, so a script may give it keys of its own.
        Kind::Event => match closest(name, known) {
            Some(likely) => Diagnostic::warning(cause, format!("did you mean `{likely}`?")),
            None => return,
        },
        Kind::Wind | Kind::Entity => unknown_name(cause, name, &known),
    };
    lints.findings.push(unit.locate(problem, position));
}

/// Checks field paths such as `.wind_zone.strength` on an entity, while each step is a struct with fixed field names.
fn check_component(unit: &Unit, links: &[Link]) -> Option<Diagnostic> {
    let mut parent: &mut dyn Reflect = &mut Entity::default();
    for pair in links.windows(2) {
        let [Link::Property(owner, _), Link::Property(name, position)] = pair else { return None };
        parent = parent.part_mut(&Step::Field(owner.to_string().into()))?;
        let known = if parent.assign(&Value::Group) { fields(parent) } else { return None };
        let known: Vec<_> = known.iter().map(String::as_str).collect();
        if !known.is_empty() && !known.contains(name) {
            return Some(unit.locate(unknown_name(format!("`{owner}` has no `{name}`"), name, &known), *position));
        }
    }
    None
}

/// The property of `world` that `name` probably misspells, unless an entity's name is closer.
pub fn suggest_world_property(name: &str, world: &halyard_physics::World) -> Option<String> {
    let own = properties::<WorldHandle>();
    let likely = closest(name, own.iter().map(String::as_str).chain(world.entities.keys().map(|name| &**name)))?;
    (likely != name && !world.entities.contains_key(likely)).then(|| likely.to_owned())
}

pub fn world_members() -> BTreeSet<String> {
    properties::<WorldHandle>().into_iter().chain(fields(&Settings::default())).collect()
}

fn wind_members() -> BTreeSet<String> {
    let listed = reference::forms().filter_map(|form| form.strip_prefix("world.wind.")).map(String::from);
    listed.chain(fields(&Wind::default())).collect()
}

fn entity_members() -> BTreeSet<String> {
    let readings = READINGS.split_whitespace().map(String::from);
    readings.chain(properties::<EntityHandle>()).chain(fields(&Entity::default())).collect()
}

fn properties<T: 'static>() -> Vec<String> {
    ENGINE.collect_fn_metadata(
        None,
        |function| {
            let (name, owner) = (&function.metadata.name, function.metadata.param_types.first());
            let name = name.strip_prefix("get$").or(name.strip_prefix("set$"));
            name.filter(|_| owner == Some(&TypeId::of::<T>())).map(String::from)
        },
        false,
    )
}

fn fields(parent: &dyn Reflect) -> Vec<String> {
    let mut names = Vec::new();
    parent.parts(&mut |step, _, _| {
        if let Step::Field(name) = step {
            names.push(name.to_string());
        }
    });
    names
}
