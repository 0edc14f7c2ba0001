//! The channels that have a history. Each has a key for good; its name is only a label.

use crate::identity::Place;
use crate::titles::Habits;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ChannelKey(pub u32);

#[derive(Clone)]
pub struct Channel {
    pub name: String,
    pub habits: Habits,
    pub last_end: Option<TapeEnd>,
}

/// Where and when a channel's tape broke off, so that the next can go on from there.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct TapeEnd {
    pub place: Place,
    pub time: Timestamp,
}

#[derive(Default)]
pub(super) struct Channels {
    all: BTreeMap<ChannelKey, Channel>,
    changed: BTreeSet<ChannelKey>,
}

impl Channel {
    pub fn new(name: String, habits: Option<Habits>) -> Self {
        Self {
            habits: habits.unwrap_or_else(|| Habits::new(&name, None)),
            name,
            last_end: None,
        }
    }
}

impl Channels {
    pub fn new(all: BTreeMap<ChannelKey, Channel>) -> Self {
        Self {
            all,
            changed: BTreeSet::new(),
        }
    }

    pub fn get(&self, key: ChannelKey) -> Option<&Channel> {
        self.all.get(&key)
    }

    pub fn edit(&mut self, key: ChannelKey) -> Option<&mut Channel> {
        self.changed.insert(key);
        self.all.get_mut(&key)
    }

    /// For what changes with every song. It is saved with the next `edit`.
    pub fn edit_unsaved(&mut self, key: ChannelKey) -> Option<&mut Channel> {
        self.all.get_mut(&key)
    }

    pub fn names(&self) -> impl Iterator<Item = (ChannelKey, &str)> {
        self.all
            .iter()
            .map(|(&key, channel)| (key, channel.name.as_str()))
    }

    /// The channel of this name, or else of this name in another letter case.
    pub fn find(&self, name: &str) -> Option<ChannelKey> {
        let with = |is_it: &dyn Fn(&str) -> bool| {
            let found = self.all.iter().find(|(_, channel)| is_it(&channel.name));
            found.map(|(&key, _)| key)
        };
        let lower = name.to_lowercase();
        with(&|own| own == name).or_else(|| with(&|own| own.to_lowercase() == lower))
    }

    pub fn find_or_add(&mut self, name: &str) -> ChannelKey {
        self.find(name).unwrap_or_else(|| {
            let key = ChannelKey(self.all.last_key_value().map_or(1, |(last, _)| last.0 + 1));
            self.all.insert(key, Channel::new(name.to_owned(), None));
            self.changed.insert(key);
            key
        })
    }

    /// A removed channel that has the new name gives it up, and keeps its own history.
    pub fn rename(&mut self, old: &str, new: &str) {
        let key = self.find_or_add(old);
        if let Some(removed) = self.find(new).filter(|&other| other != key) {
            let labels = (1..).map(|count| match count {
                1 => format!("{new} (removed)"),
                _ => format!("{new} (removed {count})"),
            });
            let free = labels
                .take(self.all.len() + 1)
                .find(|label| self.find(label).is_none());
            self.label(removed, free.unwrap_or_default());
        }
        self.label(key, new.to_owned());
    }

    fn label(&mut self, key: ChannelKey, name: String) {
        if let Some(channel) = self.edit(key) {
            let format = channel.habits.format().cloned();
            channel.habits.set_station(&name, format);
            channel.name = name;
        }
    }

    pub fn take_changes(&mut self) -> BTreeMap<ChannelKey, Channel> {
        let changed = std::mem::take(&mut self.changed).into_iter();
        changed
            .filter_map(|key| Some((key, self.get(key)?.clone())))
            .collect()
    }
}
