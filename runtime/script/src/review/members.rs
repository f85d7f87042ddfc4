//! Follows chains such as `world["flag"].position` for as long as it is certain what each step gives, and finds the
//! properties that do not exist.

use super::{Mention, Review, Unit};
use crate::engine::ENGINE;
use crate::errors::{add_brackets, is_method_of, unknown_name};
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
pub const READINGS: &str = "angular_velocity broken center force from_force inverted_cells length mass max max_strain \
    min particles pieces pin_force rest_length substeps tension to_force torque velocity volume";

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

pub fn check(unit: &Unit, review: &mut Review) {
    let kinds = kinds_of_variables(unit);
    unit.ast.walk(&mut |path| {
        let Some(ASTNode::Expr(expression)) = path.last() else { return true };
        let continues = matches!(path, [.., ASTNode::Expr(outer), _]
            if next_in_chain(outer).is_some_and(|next| std::ptr::eq(next, *expression)));
        if !continues && let Some((mut kind, links)) = chain(expression, &kinds) {
            for (index, link) in links.iter().enumerate() {
                check_link(unit, kind, link, review);
                if kind == Kind::Entity {
                    review.findings.extend(check_component(unit, &links[index..]));
                }
                let Some(next) = after(kind, link) else { break };
                kind = next;
            }
        }
        true
    });
}

/// Only of variables that are given a value once.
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
    let is_steady = |name: &str| bindings.iter().filter(|bound| *bound == name).count() == 1;
    let hook = Hook::ALL.into_iter().find(|hook| unit.is_root && hook.name == unit.function);
    let mut kinds = Kinds::new();
    for (index, name) in unit.parameters.iter().enumerate().filter(|(_, name)| is_steady(name)) {
        match hook.and_then(|hook| hook.parameters.get(index)) {
            Some(&"event") => _ = kinds.insert((*name).into(), Kind::Event),
            role if *role.unwrap_or(name) == "world" => _ = kinds.insert((*name).into(), Kind::World),
            _ => {}
        }
    }
    for (name, value) in values.into_iter().filter(|(name, _)| is_steady(name)) {
        let kind = chain(&value, &kinds).and_then(|(kind, links)| links.iter().try_fold(kind, after));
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

fn after(kind: Kind, link: &Link) -> Option<Kind> {
    match (kind, link) {
        (Kind::World, Link::Property("wind", _)) => Some(Kind::Wind),
        (Kind::World, Link::Index(_) | Link::Method("spawn")) => Some(Kind::Entity),
        _ => None,
    }
}

fn check_link(unit: &Unit, kind: Kind, link: &Link, review: &mut Review) {
    let mut mention = |name: &str, position, is_property| {
        let at = unit.place(Diagnostic::error("", ""), position);
        review.mentions.push(Mention { name: name.into(), is_property, at });
    };
    let (name, position) = match (kind, link) {
        (Kind::World, Link::Index(Expr::StringConstant(name, position))) => return mention(name, *position, false),
        (_, Link::Property(name, position)) => (*name, *position),
        _ => return,
    };
    let (owner, known) = match kind {
        Kind::World => ("`world`", of_world()),
        Kind::Wind => ("the wind", of_wind()),
        Kind::Entity => ("an entity", of_entity()),
        Kind::Event => ("an event", EVENT_FIELDS.map(String::from).into()),
    };
    let known: Vec<_> = known.iter().map(String::as_str).collect();
    let cause = format!("{owner} has no `{name}`");
    let problem = match kind {
        _ if known.contains(&name) => return,
        Kind::World if is_method_of::<WorldHandle>(name) => Diagnostic::error(cause, add_brackets(name)),
        Kind::World => return mention(name, position, true),
        Kind::Entity if is_method_of::<EntityHandle>(name) => {
            Diagnostic::error(format!("`{name}` is a method, not a reading"), add_brackets(name))
        }
        // An event is a map, so a script may give it keys of its own.
        Kind::Event => match closest(name, known) {
            Some(likely) => Diagnostic::warning(cause, format!("did you mean `{likely}`?")),
            None => return,
        },
        Kind::Wind | Kind::Entity => unknown_name(cause, name, &known),
    };
    review.findings.push(unit.place(problem, position));
}

/// Follows fields such as `.wind_zone.strength` from an entity, for as long as each is a group of fixed names.
fn check_component(unit: &Unit, links: &[Link]) -> Option<Diagnostic> {
    let mut whole: &mut dyn Reflect = &mut Entity::default();
    for pair in links.windows(2) {
        let [Link::Property(owner, _), Link::Property(name, position)] = pair else { return None };
        whole = whole.part_mut(&Step::Field(owner.to_string().into()))?;
        let known = if whole.assign(&Value::Group) { fields(whole) } else { return None };
        let known: Vec<_> = known.iter().map(String::as_str).collect();
        if !known.is_empty() && !known.contains(name) {
            return Some(unit.place(unknown_name(format!("`{owner}` has no `{name}`"), name, &known), *position));
        }
    }
    None
}

/// The property of the world that `name` is likely a misspelling of, unless an entity's name is likelier.
pub fn meant_of_world(name: &str, world: &halyard_physics::World) -> Option<String> {
    let own = properties::<WorldHandle>();
    let likely = closest(name, own.iter().map(String::as_str).chain(world.entities.keys().map(|name| &**name)))?;
    (likely != name && !world.entities.contains_key(likely)).then(|| likely.to_owned())
}

pub fn of_world() -> BTreeSet<String> {
    properties::<WorldHandle>().into_iter().chain(fields(&Settings::default())).collect()
}

fn of_wind() -> BTreeSet<String> {
    let listed = reference::forms().filter_map(|form| form.strip_prefix("world.wind.")).map(String::from);
    listed.chain(fields(&Wind::default())).collect()
}

fn of_entity() -> BTreeSet<String> {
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

fn fields(whole: &dyn Reflect) -> Vec<String> {
    let mut names = Vec::new();
    whole.parts(&mut |step, _, _| {
        if let Step::Field(name) = step {
            names.push(name.to_string());
        }
    });
    names
}
