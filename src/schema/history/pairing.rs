//! Says which element of the new schema each old one has become.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::paths;
use crate::schema::ProtoFile;

/// Elements pair by name, so they may move between files. If two modules both declare `a.Job`, each
/// pairs with the one in its own file. One that left its file pairs with the nearest that is new in its file.
pub fn pairs<'a, T>(
    old: &'a [T],
    new: &'a [T],
    identity: impl Fn(&'a T) -> (&'a str, &'a ProtoFile),
) -> Vec<(&'a T, &'a T)> {
    let place = |element: &'a T| {
        let (name, file) = identity(element);
        (name, file.path().as_str())
    };
    let old_places: FxHashSet<(&str, &str)> = old.iter().map(place).collect();
    let mut stayed: FxHashMap<(&str, &str), &T> = FxHashMap::default();
    let mut arrived: FxHashMap<&str, Vec<&T>> = FxHashMap::default();
    for element in new {
        let (name, path) = place(element);
        if old_places.contains(&(name, path)) {
            stayed.insert((name, path), element);
        } else {
            arrived.entry(name).or_default().push(element);
        }
    }
    let successor = |element: &'a T| {
        let (name, file) = identity(element);
        let nearest = || {
            arrived
                .get(name)?
                .iter()
                .max_by_key(|other| paths::shared_depth(identity(other).1.path(), file.path()))
        };
        stayed.get(&place(element)).or_else(nearest).copied()
    };
    old.iter().filter_map(|element| Some((element, successor(element)?))).collect()
}
