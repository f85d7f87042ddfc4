//! Deduplicates the items of a short list by linear search.

/// The index of `item` in `list`, and whether it had to be appended.
pub fn intern<T: PartialEq + Clone>(list: &mut Vec<T>, item: &T) -> (usize, bool) {
    let known = list.iter().position(|other| other == item);
    if known.is_none() {
        list.push(item.clone());
    }
    (known.unwrap_or(list.len() - 1), known.is_none())
}
