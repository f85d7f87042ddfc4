//! Instruments chains of properties, indices and methods, such as `this.rows[y].push(x)`, and assignments.
//!
//! A chain that starts at a variable copies only what it ends at. It gets one probe, which names the path as far as the
//! first method. Rhai evaluates all of a chain's indices before it follows any, so the probe runs after the last of them.

use super::functions::native_call;
use super::instrument::{Instrumenter, charge, has_index, precede, probe, root_name, strip_index, wrap};
use super::probes::{COPY_FUNCTION, INDEX_FUNCTION, LAST_INDEX_FUNCTION, kind, step};
use rhai::{ASTFlags, BinaryExpr, Expr, OpAssignment, Stmt};
use std::mem::take;

/// One link of a chain after its root.
enum Link<'a> {
    Index(&'a mut Expr),
    /// A property or a method.
    Member(&'a mut Expr),
}

impl Instrumenter<'_> {
    pub fn read_chain(&mut self, chain: &mut Expr) {
        let ends_in_data = self.charge_method_results(chain);
        if let Some(path) = self.chain(chain, kind::READ) {
            precede(chain, kind::READ, &path, 0);
        }
        if ends_in_data {
            charge(chain);
        }
    }

    pub fn assignment(&mut self, operator: &OpAssignment, sides: &mut BinaryExpr, before: &mut Vec<Stmt>) {
        let BinaryExpr { lhs: target, rhs: value } = sides;
        self.expression(value);
        // `=` and `+=` do not read the old contents. The others, such as `-=` on a string, scan them.
        let is_in_place = operator.get_op_assignment_info().is_none_or(|(.., symbol)| symbol == "+");
        let kind = if is_in_place { kind::ASSIGN } else { kind::READ };
        let root = split(target).0;
        if matches!(root, Expr::Variable(..)) && root_name(root).is_none() {
            // Rhai copies a module's constant before it refuses to assign to it.
            let mut constant = root.clone();
            charge(&mut constant);
            before.push(Stmt::Expr(constant.into()));
        }
        let path = match target {
            Expr::Dot(..) | Expr::Index(..) => {
                let root = split(target).0.clone();
                let path = self.chain(target, kind);
                // An assignment must start at a variable, so undo any instrumentation of its root.
                if root_name(&root).is_none() {
                    *split(target).0 = root;
                }
                path
            }
            Expr::Variable(..) if is_in_place => return strip_index(target),
            _ => root_name(target).filter(|_| !has_index(target)),
        };
        if let Some(path) = path {
            precede(value, kind, &path, 0);
        }
    }

    /// Returns the path of a probe that the caller must put before the chain, unless one of its indices holds it.
    fn chain(&mut self, chain: &mut Expr, kind: u8) -> Option<String> {
        let (root, links) = split(chain);
        let is_plain = |index: &Expr| literal_step(index).is_some() || has_index(index);
        let in_path = links.iter().take_while(|link| !matches!(link, Link::Member(Expr::MethodCall(..)))).count();
        // An index with side effects could change the variables that the others name.
        let are_plain = links[..in_path].iter().all(|link| !matches!(link, Link::Index(index) if !is_plain(index)));

        let mut path = root_name(root);
        if path.is_some() {
            strip_index(root);
        } else {
            self.expression(root);
        }
        let mut indices = Vec::new();
        for (link_index, link) in links.into_iter().enumerate() {
            let step = match link {
                Link::Member(Expr::MethodCall(call, _)) => {
                    call.args.iter_mut().for_each(|argument| self.expression(argument));
                    if link_index == in_path && self.functions.defines(&call.name, call.args.len()) {
                        // A script's own method uses its `this` in place, so charge it as `is_empty`, which is free.
                        path_step(step::METHOD, "is_empty")
                    } else {
                        path_step(step::METHOD, &call.name)
                    }
                }
                Link::Member(Expr::Property(property, _)) => path_step(step::KEY, &property.2),
                Link::Member(_) => continue,
                Link::Index(index) => literal_step(index).unwrap_or_else(|| {
                    let name = root_name(index).filter(|_| are_plain);
                    self.expression(index);
                    indices.extend((link_index < in_path).then_some(index));
                    name.map_or_else(|| path_step(step::SAVED, ""), |name| path_step(step::VARIABLE, &name))
                }),
            };
            path.iter_mut().filter(|_| link_index <= in_path).for_each(|path| path.push_str(&step));
        }

        let (path, count) = (path?, indices.len());
        let Some(last) = indices.pop() else { return Some(path) };
        if are_plain {
            precede(last, kind, &path, 0);
        } else {
            indices.into_iter().for_each(|index| wrap(index, INDEX_FUNCTION));
            wrap(last, LAST_INDEX_FUNCTION);
            let position = last.position();
            let parts = [take(last), probe(kind, &path, count, position)];
            *last = Expr::Coalesce(Box::new(parts.into_iter().collect()), position);
        }
        None
    }

    /// Puts a charge after each method within the chain. Returns whether the last link needs one.
    fn charge_method_results(&self, chain: &mut Expr) -> bool {
        let continues = continues(chain);
        let (Expr::Dot(pair, ..) | Expr::Index(pair, ..)) = chain else { return false };
        let makes_data = |link: &Expr| matches!(link, Expr::MethodCall(call, _) if self.makes_data(call));
        if !continues {
            return makes_data(&pair.rhs);
        }
        let rest = &mut pair.rhs;
        let ends_in_data = self.charge_method_results(rest);
        if let Expr::Dot(next, ..) | Expr::Index(next, ..) = rest
            && makes_data(&next.lhs)
        {
            let position = next.lhs.position();
            let method = std::mem::replace(&mut next.lhs, Expr::MethodCall(native_call(COPY_FUNCTION, None), position));
            *rest = Expr::Dot(BinaryExpr { lhs: method, rhs: take(rest) }.into(), ASTFlags::empty(), position);
        }
        ends_in_data
    }
}

/// Whether the right side of a node is more of its chain, and not a last index that happens to be a chain itself.
fn continues(node: &Expr) -> bool {
    let (pair, is_last) = match node {
        Expr::Dot(pair, ..) => (pair, false),
        Expr::Index(pair, flags, _) => (pair, flags.contains(ASTFlags::BREAK)),
        _ => return false,
    };
    !is_last && matches!(pair.rhs, Expr::Dot(..) | Expr::Index(..))
}

/// The root of a chain and its links. Rhai nests them to the right, and each node's kind is that of the next link.
fn split(chain: &mut Expr) -> (&mut Expr, Vec<Link<'_>>) {
    let (mut parts, mut are_indices, mut rest) = (Vec::new(), Vec::new(), chain);
    let mut is_node = matches!(rest, Expr::Dot(..) | Expr::Index(..));
    while is_node {
        is_node = continues(rest);
        are_indices.push(matches!(rest, Expr::Index(..)));
        let (Expr::Dot(pair, ..) | Expr::Index(pair, ..)) = rest else { unreachable!("it has just been matched") };
        let BinaryExpr { lhs, rhs } = &mut **pair;
        parts.push(lhs);
        rest = rhs;
    }
    parts.push(rest);
    let root = parts.remove(0);
    let link = |(part, is_index)| if is_index { Link::Index(part) } else { Link::Member(part) };
    (root, parts.into_iter().zip(are_indices).map(link).collect())
}

fn literal_step(index: &Expr) -> Option<String> {
    match index {
        Expr::IntegerConstant(integer, _) => Some(path_step(step::INTEGER, &integer.to_string())),
        Expr::StringConstant(key, _) if key.len() <= 64 && !key.contains(' ') => Some(path_step(step::KEY, key)),
        _ => None,
    }
}

fn path_step(form: u8, word: &str) -> String {
    format!(" {}{word}", char::from(form))
}
