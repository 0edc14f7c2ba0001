//! The songs in memory, with their aliases, and which of them are not saved yet.

use super::song::{Link, Song, Title};
use crate::model::{Kind, Rating, Reason, SongId};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::OnceLock;

/// Each airing that is recognised late leaves an alias with no audio, and a song may air for years.
const MOST_BARE_ALIASES: usize = 32;

/// What the store must do about a song.
pub(super) enum Change {
    Write(Song),
    /// Keep the row, for the titles in the history, but never load it again.
    Retire(Song),
    Delete,
}

#[derive(Default)]
pub(super) struct Catalogue {
    /// Boxed, or building the map would leave as much memory again in pieces.
    songs: BTreeMap<SongId, Box<Song>>,
    aliases: HashMap<SongId, Aliases>,
    /// Songs that are no aliases.
    listed: usize,
    /// The new ids whose first airing may still be on.
    unrecorded: BTreeSet<SongId>,
    last_id: u32,
    changed: BTreeSet<SongId>,
    removed: BTreeMap<SongId, Change>,
}

#[derive(Default)]
struct Aliases {
    ids: Vec<SongId>,
    /// Those that are not [bare](Song::is_bare), until any of them changes.
    telling: OnceLock<Vec<SongId>>,
}

impl Aliases {
    fn edit(&mut self) -> &mut Vec<SongId> {
        self.telling.take();
        &mut self.ids
    }
}

impl Catalogue {
    pub fn new(songs: Vec<(SongId, Box<Song>)>, last_id: u32) -> Self {
        let mut catalogue = Self {
            last_id,
            ..Self::default()
        };
        for (id, song) in &songs {
            match song.merged_into {
                Some(root) => catalogue.aliases.entry(root).or_default().edit().push(*id),
                None => catalogue.listed += 1,
            }
        }
        catalogue.songs = songs.into_iter().collect();
        catalogue
    }

    pub fn last_id(&self) -> u32 {
        self.last_id
    }

    pub fn listed_count(&self) -> usize {
        self.listed
    }

    /// An id that an airing got before it was recognised waits, unplayed, to become an alias.
    pub fn is_shown(&self, id: SongId) -> bool {
        self.telling(id)
            .any(|(_, song)| song.home.is_some() || song.plays > 0 || song.is_the_users())
    }

    pub fn shown_count(&self) -> usize {
        let hidden = self.unrecorded.iter().filter(|&&id| !self.is_shown(id));
        self.listed - hidden.count()
    }

    /// The songs and their aliases.
    pub fn all(&self) -> impl Iterator<Item = (SongId, &Song)> {
        self.songs.iter().map(|(id, song)| (*id, &**song))
    }

    pub fn listed(&self) -> impl Iterator<Item = (SongId, &Song)> {
        self.all().filter(|(_, song)| song.merged_into.is_none())
    }

    pub fn rated(&self) -> impl Iterator<Item = (SongId, &Song)> {
        self.all().filter(|(_, song)| song.rating.is_some())
    }

    /// Each id with a profile of music, in order. A principal comes with the song that it is of.
    pub fn profiled_music(&self) -> impl Iterator<Item = (SongId, Option<SongId>)> {
        let profiled = self.all().filter(|(_, song)| song.profiled.is_some());
        profiled.filter_map(|(id, song)| {
            // Most songs were never merged, and need no search.
            if song.merged_into.is_none() && !self.aliases.contains_key(&id) {
                return (song.marked.unwrap_or(song.kind) == Kind::Music).then_some((id, Some(id)));
            }
            let stands_for = (self.principal(id) == Some(id)).then(|| self.resolve(id));
            (self.kind(id) == Some(Kind::Music)).then_some((id, stands_for))
        })
    }

    pub fn add(&mut self, kind: Kind) -> SongId {
        self.listed += 1;
        self.last_id += 1;
        let id = SongId(self.last_id);
        self.unrecorded.insert(id);
        self.songs.insert(id, Box::new(Song::new(kind)));
        self.changed.insert(id);
        id
    }

    /// The entry under this very id, which may be an alias.
    pub fn get(&self, id: SongId) -> Option<&Song> {
        Some(self.songs.get(&id)?)
    }

    pub fn edit(&mut self, id: SongId) -> Option<&mut Song> {
        let song = self.songs.get_mut(&id)?;
        self.changed.insert(id);
        if let Some(aliases) = song
            .merged_into
            .and_then(|root| self.aliases.get_mut(&root))
        {
            aliases.edit();
        }
        Some(song)
    }

    /// The length so far of a song that is on. It changes every few seconds, and is not worth a write.
    pub fn set_seconds_so_far(&mut self, id: SongId, seconds: f64) {
        if let Some(song) = self.songs.get_mut(&id) {
            song.seconds = seconds;
        }
    }

    pub fn resolve(&self, id: SongId) -> SongId {
        self.get(id).and_then(|song| song.merged_into).unwrap_or(id)
    }

    /// The song that the air takes `id` for. The user's merges are left out, so that they change
    /// no cut and can be undone exactly.
    pub fn resolve_by_air(&self, id: SongId) -> SongId {
        let next = |id: &SongId| {
            self.get(*id)?
                .link
                .filter(|link| link.reason != Reason::User)
                .map(|link| link.to)
        };
        let path = std::iter::successors(Some(id), next);
        path.take(self.aliases(self.resolve(id)).len() + 1)
            .last()
            .unwrap_or(id)
    }

    pub fn aliases(&self, root: SongId) -> &[SongId] {
        self.aliases.get(&root).map_or(&[], |aliases| &aliases.ids)
    }

    /// The song that `id` resolves to, then its aliases.
    pub fn family(&self, id: SongId) -> impl Iterator<Item = (SongId, &Song)> {
        let root = self.resolve(id);
        let ids = std::iter::once(root).chain(self.aliases(root).iter().copied());
        ids.filter_map(|id| Some((id, self.get(id)?)))
    }

    /// The family without its bare aliases, of which a hit has dozens. Channels ask every second.
    pub fn telling(&self, id: SongId) -> impl Iterator<Item = (SongId, &Song)> {
        let root = self.resolve(id);
        let tells = |id: &SongId| self.get(*id).is_some_and(|song| !song.is_bare());
        let aliases = self.aliases.get(&root).into_iter().flat_map(move |own| {
            let telling = || own.ids.iter().copied().filter(tells).collect();
            own.telling.get_or_init(telling)
        });
        let ids = std::iter::once(root).chain(aliases.copied());
        ids.filter_map(|id| Some((id, self.get(id)?)))
    }

    /// The best title in the family, and of equals the oldest.
    pub fn title(&self, id: SongId) -> Option<&Title> {
        let titles = self.telling(id).filter_map(|(_, song)| song.title.as_ref());
        titles.min_by_key(|title| std::cmp::Reverse(title.source))
    }

    pub fn title_text(&self, id: SongId) -> Option<String> {
        self.title(id).map(|title| title.text.clone())
    }

    pub fn rating(&self, id: SongId) -> Option<Rating> {
        self.telling(id).find_map(|(_, song)| song.rating)
    }

    /// The song and those of its aliases that have a first airing.
    fn parts(&self, id: SongId) -> impl Iterator<Item = &Song> {
        let members = self.telling(id).map(|(_, song)| song);
        members.filter(|song| song.home.is_some() || song.merged_into.is_none())
    }

    /// The user's word, or else music if any part is: a short match makes no spot of a song.
    pub fn kind(&self, id: SongId) -> Option<Kind> {
        let marked = self.telling(id).find_map(|(_, song)| song.marked);
        let kinds = self.parts(id).map(|song| song.kind);
        marked.or(kinds.max_by_key(|&kind| kind == Kind::Music))
    }

    pub fn seconds(&self, id: SongId) -> f64 {
        self.parts(id).map(|song| song.seconds).fold(0.0, f64::max)
    }

    /// Whether any member of the family has aired to its end.
    pub fn has_home(&self, id: SongId) -> bool {
        self.telling(id).any(|(_, song)| song.home.is_some())
    }

    /// The member of the family with the longest profile: it stands for the song's sound.
    pub fn principal(&self, id: SongId) -> Option<SongId> {
        let profiles = self
            .telling(id)
            .filter_map(|(id, song)| Some((id, song.profiled?.frames.length())));
        profiles
            .min_by_key(|&(_, frames)| std::cmp::Reverse(frames))
            .map(|(id, _)| id)
    }

    /// Makes the younger song an alias of the older. Only the user merges what the user has split.
    /// Returns the id that lives and the one that does not.
    pub fn merge(&mut self, a: SongId, b: SongId, reason: Reason) -> Option<(SongId, SongId)> {
        let (root_a, root_b) = (self.resolve(a), self.resolve(b));
        let (older, younger) = (root_a.min(root_b), root_a.max(root_b));
        let is_split = |id| self.family(id).any(|(_, song)| song.kept_apart);
        let is_barred = (is_split(a) || is_split(b)) && self.has_home(a) && self.has_home(b);
        if older == younger || (is_barred && reason != Reason::User) {
            return None;
        }
        self.get(older)?;
        let to = if root_a == older { a } else { b };
        self.set_link(younger, Some(Link { to, reason }))?;
        self.retire_bare_aliases(older, younger);
        Some((older, younger))
    }

    /// Links a song to another, or frees it. Those that are linked to it go with it.
    pub fn set_link(&mut self, id: SongId, link: Option<Link>) -> Option<()> {
        let families = [Some(id), link.map(|link| link.to)].into_iter().flatten();
        let members: BTreeSet<SongId> = families
            .flat_map(|id| self.family(id).map(|(id, _)| id))
            .collect();
        self.edit(id)?.link = link;
        let root_of = |member: SongId| {
            let next =
                |id: &SongId| Some(self.get(*id)?.link?.to).filter(|to| members.contains(to));
            let path = std::iter::successors(Some(member), next);
            path.take(members.len()).last().unwrap_or(member)
        };
        let roots: Vec<_> = members.iter().map(|&id| (id, root_of(id))).collect();
        for member in &members {
            self.aliases.remove(member);
        }
        for (member, root) in roots {
            let merged_into = (root != member).then_some(root);
            let was_listed = self.get(member)?.merged_into.is_none();
            self.listed = self.listed + usize::from(root == member) - usize::from(was_listed);
            if self.get(member)?.merged_into != merged_into {
                self.edit(member)?.merged_into = merged_into;
            }
            if root != member {
                self.aliases.entry(root).or_default().edit().push(member);
                self.unrecorded.remove(&member);
            }
        }
        Some(())
    }

    /// Folds the oldest aliases that have no audio into their song. The history still resolves them.
    fn retire_bare_aliases(&mut self, root: SongId, spared: SongId) {
        let links = self.family(root).filter_map(|(_, song)| song.link);
        let linked_to: BTreeSet<SongId> = links.map(|link| link.to).collect();
        let bare: Vec<SongId> = self
            .family(root)
            .filter(|&(id, _)| id != root && id != spared)
            .filter(|(_, song)| song.home.is_none() && song.airings == 0 && !song.is_the_users())
            .filter(|(id, _)| !linked_to.contains(id))
            .map(|(id, _)| id)
            .collect();
        for &id in bare.iter().rev().skip(MOST_BARE_ALIASES - 1).rev() {
            let Some(alias) = self.songs.remove(&id) else {
                continue;
            };
            self.aliases
                .entry(root)
                .or_default()
                .edit()
                .retain(|&other| other != id);
            if let Some(song) = self.edit(root) {
                song.plays += alias.plays;
            }
            self.removed.insert(id, Change::Retire(*alias));
        }
    }

    /// Takes a song and its aliases out, and returns their ids. Any with plays leave a row behind.
    pub fn remove(&mut self, id: SongId) -> Vec<SongId> {
        let family: Vec<SongId> = self.family(id).map(|(id, _)| id).collect();
        let was_played = self.family(id).any(|(_, song)| song.plays > 0);
        if let Some(root) = family.first() {
            self.aliases.remove(root);
            self.unrecorded.remove(root);
            self.listed -= 1;
        }
        for id in &family {
            let song = self.songs.remove(id).filter(|_| was_played);
            self.removed.insert(
                *id,
                song.map_or(Change::Delete, |song| Change::Retire(*song)),
            );
        }
        family
    }

    pub fn take_changes(&mut self) -> BTreeMap<SongId, Change> {
        let mut unrecorded = std::mem::take(&mut self.unrecorded);
        unrecorded.retain(|&id| !self.has_home(id));
        self.unrecorded = unrecorded;
        let mut changes = std::mem::take(&mut self.removed);
        for id in std::mem::take(&mut self.changed) {
            if let Some(song) = self.get(id) {
                changes.insert(id, Change::Write(song.clone()));
            }
        }
        changes
    }
}
