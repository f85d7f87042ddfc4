//! Finds the fields that can be omitted, by parsing a text without them and comparing the result.

use super::style::Style;
use super::value::{Form, Item, Value};
use crate::reader::Reader;
use crate::syntax::Node;
use parking_lot::Mutex;
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::collections::BTreeMap;

/// By type, variant and field. A required field has `None`.
type Defaults = BTreeMap<(&'static str, &'static str, String), Option<Value>>;

static DEFAULTS_CACHE: Mutex<Defaults> = Mutex::new(BTreeMap::new());

/// The tree of `whole`, with its defaults marked.
pub fn with_defaults_marked<T: Serialize + DeserializeOwned>(whole: &T) -> Value {
    let full = Value::of(whole);
    let mut marked = full.clone();
    mark::<T>(&mut marked, &full, &mut Vec::new(), &mut DEFAULTS_CACHE.lock());
    marked
}

fn mark<T: Serialize + DeserializeOwned>(value: &mut Value, root: &Value, path: &mut Vec<usize>, known: &mut Defaults) {
    let Value::Group(group) = value else { return };
    for (index, item) in group.items.iter_mut().enumerate() {
        path.push(index);
        if let Form::Fields(name) = group.form {
            let default = known.entry((name, group.variant, item.key.clone()));
            item.is_default = default.or_insert_with(|| default_at::<T>(root, path)).as_ref() == Some(&item.value);
        }
        mark::<T>(&mut item.value, root, path, known);
        path.pop();
    }
}

/// What the field at `path` reads as when it is not written.
fn default_at<T: Serialize + DeserializeOwned>(root: &Value, path: &[usize]) -> Option<Value> {
    let mut without = root.clone();
    let field = item_at(&mut without, path)?;
    field.is_default = true;
    let key = field.key.clone();
    let text = Style::flat(&without);
    let read = T::deserialize(Reader::new(&text, &Node::parse(&text).ok()?, "")).ok()?;
    item_at(&mut Value::of(&read), path).filter(|item| item.key == key).map(|item| item.value.clone())
}

fn item_at<'a>(value: &'a mut Value, path: &[usize]) -> Option<&'a mut Item> {
    let (Value::Group(group), [index, rest @ ..]) = (value, path) else { return None };
    let item = group.items.get_mut(*index)?;
    if rest.is_empty() { Some(item) } else { item_at(&mut item.value, rest) }
}
