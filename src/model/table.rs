//! An ordered map whose copies share their values.
//!
//! Each step of a run holds the state as it saw it, so every write copies the state. A write changes
//! only a few of a plan's tasks and proofs, and the copy shares all the others.

use std::hash::Hash;
use std::ops::{Index, IndexMut};
use std::sync::Arc;

use foldhash::fast::RandomState;
use indexmap::{Equivalent, IndexMap};
use serde::{Deserialize, Serialize};

/// The part of [`IndexMap`] that the lead uses. A value is copied only when it is borrowed mutably.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Table<K: Hash + Eq, V>(IndexMap<K, Arc<V>, RandomState>);

impl<K: Hash + Eq, V: Clone> Table<K, V> {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn contains_key(&self, key: &(impl Hash + Equivalent<K> + ?Sized)) -> bool {
        self.0.contains_key(key)
    }

    pub fn get(&self, key: &K) -> Option<&V> {
        self.0.get(key).map(Arc::as_ref)
    }

    pub fn get_mut(&mut self, key: &K) -> Option<&mut V> {
        self.0.get_mut(key).map(Arc::make_mut)
    }

    pub fn get_index_of(&self, key: &K) -> Option<usize> {
        self.0.get_index_of(key)
    }

    pub fn keys(&self) -> indexmap::map::Keys<'_, K, Arc<V>> {
        self.0.keys()
    }

    pub fn values(&self) -> impl DoubleEndedIterator<Item = &V> + ExactSizeIterator + Clone {
        self.0.values().map(Arc::as_ref)
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut V> {
        self.0.values_mut().map(Arc::make_mut)
    }

    pub fn into_entries(self) -> impl Iterator<Item = (K, V)> {
        self.0.into_iter().map(|(key, value)| (key, Arc::unwrap_or_clone(value)))
    }

    pub fn insert(&mut self, key: K, value: V) {
        self.0.insert(key, Arc::new(value));
    }

    pub fn shift_remove(&mut self, key: &K) -> Option<V> {
        self.0.shift_remove(key).map(Arc::unwrap_or_clone)
    }

    pub fn retain(&mut self, keeps: impl Fn(&K) -> bool) {
        self.0.retain(|key, _| keeps(key));
    }

    pub fn sort_by_cached_key<T: Ord>(&mut self, rank: impl Fn(&K) -> T) {
        self.0.sort_by_cached_key(|key, _| rank(key));
    }
}

impl<K: Hash + Eq, V> Default for Table<K, V> {
    fn default() -> Self {
        Self(IndexMap::default())
    }
}

impl<K: Hash + Eq, V> FromIterator<(K, V)> for Table<K, V> {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(entries: I) -> Self {
        Self(entries.into_iter().map(|(key, value)| (key, Arc::new(value))).collect())
    }
}

impl<K: Hash + Eq, V> Index<usize> for Table<K, V> {
    type Output = V;

    fn index(&self, position: usize) -> &V {
        &self.0[position]
    }
}

impl<K: Hash + Eq, V> Index<&K> for Table<K, V> {
    type Output = V;

    fn index(&self, key: &K) -> &V {
        &self.0[key]
    }
}

impl<K: Hash + Eq, V: Clone> IndexMut<&K> for Table<K, V> {
    fn index_mut(&mut self, key: &K) -> &mut V {
        Arc::make_mut(&mut self.0[key])
    }
}

#[cfg(test)]
mod tests {
    use super::Table;

    #[test]
    fn a_write_to_a_copy_leaves_the_original_and_shares_the_other_values() {
        let original: Table<char, u8> = [('a', 1), ('b', 2)].into_iter().collect();
        let mut copy = original.clone();
        *copy.get_mut(&'a').unwrap() = 3;
        assert_eq!((original[&'a'], copy[&'a']), (1, 3));
        assert!(std::ptr::eq(&original[&'b'], &copy[&'b']));
    }
}
