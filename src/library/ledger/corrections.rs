//! What the user corrects. Each correction is a fact that outranks the air, and can be undone.

use super::page::{PageKey, Row};
use super::revision::Revision;
use crate::analysis::frames::{frames_in, seconds_of};
use crate::identity::{Frames, Hold, Place, SHORTEST_SONG, TapeId};
use crate::library::song::{Link, Song, Title, TitleSource};
use crate::library::store::{StoredProfile, state};
use crate::library::{LibraryError, Shared, songs};
use crate::model::{Kind, Reason, SongId, Span};
use serde::{Deserialize, Serialize};
use std::collections::VecDeque;

/// So many can be undone, the latest first.
const MOST_REMEMBERED: usize = 100;
/// Two songs that the user merges were one airing if no more than this lay between them.
const FALSE_BREAK: u64 = frames_in(30.0);

/// What it takes to undo one correction.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(in crate::library) struct Undo {
    /// The command, in words.
    said: String,
    songs: Vec<(SongId, Said)>,
    added: Vec<(TapeId, Hold)>,
    removed: Vec<(TapeId, Hold)>,
    cut: Option<Uncut>,
}

/// A song as it was before the user cut it.
#[derive(Clone, Serialize, Deserialize)]
struct Uncut {
    song: SongId,
    /// The id that its second part got.
    second: SongId,
    profile: Option<(Place, StoredProfile, Option<Span>)>,
}

/// The part of a song that corrections change.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Said {
    link: Option<Link>,
    marked: Option<Kind>,
    title: Option<Title>,
    kept_apart: bool,
}

impl Said {
    fn of(song: &Song) -> Self {
        Self {
            link: song.link,
            marked: song.marked,
            title: song
                .title
                .clone()
                .filter(|title| title.source > TitleSource::Station),
            kept_apart: song.kept_apart,
        }
    }
}

/// What the user can put right. Each returns the songs as they are afterwards.
pub struct Corrections<'a>(&'a Shared);

/// One correction under way. It holds the ledger while it lasts.
struct Edit<'a> {
    revision: Revision<'a>,
    undo: Undo,
}

impl<'a> Corrections<'a> {
    pub(in crate::library) fn new(library: &'a Shared) -> Self {
        Self(library)
    }

    fn begin(&self) -> Edit<'_> {
        Edit {
            revision: Revision::begin(self.0),
            undo: Undo::default(),
        }
    }

    pub fn rename(&self, id: SongId, title: &str) -> Result<Vec<SongId>, LibraryError> {
        let mut edit = self.begin();
        let (root, text) = (edit.root(id)?, crate::text::clean(title));
        if text.is_empty() {
            return Err(LibraryError::EmptyTitle);
        }
        let source = TitleSource::User;
        edit.change(root, |said| said.title = Some(Title { text, source }));
        Ok(edit.finish(format!("rename {root}"), vec![root]))
    }

    pub fn mark(&self, id: SongId, kind: Kind) -> Result<Vec<SongId>, LibraryError> {
        let mut edit = self.begin();
        let root = edit.root(id)?;
        for (member, home) in edit.members(root) {
            edit.change(member, |said| {
                said.marked = (member == root).then_some(kind)
            });
            // Or later evidence could make talk of it.
            if let Some(home) = home.filter(|_| member == root) {
                let store = &edit.library().store;
                let rows = edit.revision.book.rows(store, home, |row| row.frames);
                let frames = rows.into_iter().max_by_key(|row| row.overlap(home.frames));
                edit.hold(home.tape, frames.unwrap_or(home.frames), root);
            }
        }
        Ok(edit.finish(format!("mark {root} {kind}"), vec![root]))
    }

    pub fn merge(&self, a: SongId, b: SongId) -> Result<Vec<SongId>, LibraryError> {
        let mut edit = self.begin();
        let (a, b) = (edit.root(a)?, edit.root(b)?);
        if a == b {
            return Err(LibraryError::OneAlready(a));
        }
        let (older, younger) = (a.min(b), a.max(b));
        let homes = |id| {
            let members = edit.members(id).into_iter();
            Vec::from_iter(members.filter_map(|(id, home)| Some((id, home?))))
        };
        let (first, second) = (homes(older), homes(younger));
        let (to, reason) = (older, Reason::User);
        edit.change(older, |_| {});
        edit.change(younger, |said| said.link = Some(Link { to, reason }));
        for &(one, here) in &first {
            let is_beside = |(_, there): &&(_, Place)| {
                there.tape == here.tape && there.frames.widened(FALSE_BREAK).touches(here.frames)
            };
            for &(other, there) in second.iter().filter(is_beside) {
                let (a, b) = (here.frames, there.frames);
                let both = Frames::new(a.start.min(b.start), a.end.max(b.end));
                if edit.is_all_of(
                    older,
                    Place {
                        frames: both,
                        ..here
                    },
                ) {
                    edit.hold(here.tape, both, one.min(other));
                }
            }
        }
        edit.recount(older);
        Ok(edit.finish(format!("merge {older} {younger}"), vec![older]))
    }

    /// Undoes the merge of `part`, or else every merge into the song. Returns the songs that it was.
    pub fn split(&self, id: SongId, part: Option<SongId>) -> Result<Vec<SongId>, LibraryError> {
        let mut edit = self.begin();
        let root = edit.root(id)?;
        // An id that an airing had only until it was recognised has no audio to go back to.
        let members = edit.members(root).into_iter();
        let mut parts: Vec<(SongId, Place)> =
            members.filter_map(|(id, home)| Some((id, home?))).collect();
        let whole = parts.first().copied().filter(|_| parts.len() > 1);
        let Some(whole) = whole else {
            return Err(LibraryError::NotMerged(id));
        };
        parts.remove(0);
        parts.retain(|&(id, _)| part.is_none_or(|part| part == id));
        if let Some(part) = part.filter(|_| parts.is_empty()) {
            return Err(LibraryError::NoPart { song: root, part });
        }
        edit.change(whole.0, |said| said.kept_apart = true);
        for &(id, home) in &parts {
            edit.change(id, |said| (said.link, said.kept_apart) = (None, true));
            edit.hold(home.tape, home.frames, id);
        }
        let songs = [root].into_iter().chain(parts.iter().map(|part| part.0));
        Ok(edit.finish(format!("split {root}"), songs.collect()))
    }

    /// Cuts a song in two, so many seconds from its start. The second part gets a new id.
    pub fn cut(&self, id: SongId, seconds: f64) -> Result<Vec<SongId>, LibraryError> {
        let mut edit = self.begin();
        let root = edit.root(id)?;
        let homes = edit
            .members(root)
            .into_iter()
            .filter_map(|(id, home)| Some((id, home?)));
        let (owner, home) = homes
            .max_by_key(|(_, home)| home.frames.length())
            .ok_or(LibraryError::StillOn(root))?;
        let at = home.frames.start.saturating_add(frames_in(seconds));
        if !home.frames.surrounds(at, SHORTEST_SONG / 4) {
            let seconds = seconds_of(home.frames.length());
            return Err(LibraryError::OutsideSong {
                song: root,
                seconds,
            });
        }
        let second = {
            let mut catalogue = edit.library().catalogue.write();
            let kind = catalogue.get(owner).map_or(Kind::Music, |song| song.kind);
            catalogue.add(kind)
        };
        let library = edit.library();
        let own = library.catalogue.read().get(owner).cloned();
        let profile = own.zip(library.store.profile(owner));
        edit.undo.cut = Some(Uncut {
            song: owner,
            second,
            profile: profile
                .and_then(|(own, stored)| Some((own.profiled?, (*stored).clone(), own.hook))),
        });
        edit.change(second, |said| said.kept_apart = true);
        edit.change(owner, |said| said.kept_apart = true);
        edit.hold(home.tape, Frames::new(home.frames.start, at), owner);
        edit.hold(home.tape, Frames::new(at, home.frames.end), second);
        // Undone, the new id leads to the song.
        let (to, reason) = (owner, Reason::FalseCut);
        edit.undo
            .songs
            .iter_mut()
            .filter(|own| own.0 == second)
            .for_each(|own| own.1.link = Some(Link { to, reason }));
        Ok(edit.finish(
            format!("split {root} at {}", crate::text::clock(seconds)),
            vec![root, second],
        ))
    }

    /// Takes back the latest correction. Returns it in words, and the songs that it changed.
    pub fn undo(&self) -> Result<(String, Vec<SongId>), LibraryError> {
        let mut edit = self.begin();
        let library = edit.library();
        let undo = library
            .corrections
            .lock()
            .pop_back()
            .ok_or(LibraryError::NothingToUndo)?;
        for (id, said) in undo.songs.iter().rev() {
            edit.change(*id, |own| *own = said.clone());
        }
        for &(tape, hold) in &undo.added {
            edit.edit_holds(tape, hold, |holds| holds.retain(|own| *own != hold));
        }
        for &(tape, hold) in &undo.removed {
            edit.edit_holds(tape, hold, |holds| holds.push(hold));
        }
        undo.songs.iter().for_each(|&(id, _)| edit.recount(id));
        match undo.cut {
            Some(cut) => edit.uncut(cut),
            None => edit.revision.settle(),
        }
        save(library);
        let catalogue = library.catalogue.read();
        let known = undo
            .songs
            .iter()
            .filter(|own| catalogue.get(own.0).is_some());
        let mut songs: Vec<SongId> = known.map(|own| catalogue.resolve(own.0)).collect();
        songs.sort_unstable();
        songs.dedup();
        Ok((undo.said, songs))
    }

    /// Forgets a song. Its plays stay in the history.
    pub fn forget(&self, id: SongId) -> Result<(), LibraryError> {
        let edit = self.begin();
        songs::remove(edit.library(), &[edit.root(id)?], true);
        edit.library().sounds.refresh_taste();
        Ok(())
    }
}

impl<'a> Edit<'a> {
    fn library(&self) -> &'a Shared {
        self.revision.library
    }

    fn root(&self, id: SongId) -> Result<SongId, LibraryError> {
        self.library().songs.listed(id)
    }

    /// The song and its aliases, each with its first airing.
    fn members(&self, id: SongId) -> Vec<(SongId, Option<Place>)> {
        let catalogue = self.library().catalogue.read();
        catalogue
            .family(id)
            .map(|(id, song)| (id, song.home))
            .collect()
    }

    /// A first airing that starts its tape may go on with a play that an outage broke off.
    fn recount(&mut self, id: SongId) {
        let homes = self.members(id).into_iter().filter_map(|(_, home)| home);
        for home in homes.filter(|home| home.frames.start == 0) {
            self.revision.queue(home);
        }
    }

    /// Settles with the second part's id taken off its row, and gives the song its sound back.
    fn uncut(
        &mut self,
        Uncut {
            song,
            second,
            profile,
        }: Uncut,
    ) {
        let (library, book) = (self.library(), &mut self.revision.book);
        let home = library
            .catalogue
            .read()
            .get(second)
            .and_then(|own| own.home);
        if let Some(home) = home {
            let mut rows = book.rows(&library.store, home, Row::clone);
            for row in &mut rows {
                row.owners.retain(|own| own.1 != second);
            }
            book.set_rows(&library.store, home, &rows);
        }
        self.revision.settle();
        songs::discard(library, second);
        songs::set_profile(library, second, None);
        if let Some((place, stored, hook)) = profile {
            songs::set_profile(library, song, Some((place, stored.profile(hook))));
        }
    }

    /// Whether no other song or spot has a row at `place`.
    fn is_all_of(&mut self, song: SongId, place: Place) -> bool {
        let library = self.library();
        let songs = self
            .revision
            .book
            .rows(&library.store, place, |row| row.song);
        let catalogue = library.catalogue.read();
        songs
            .into_iter()
            .flatten()
            .all(|own| catalogue.resolve(own) == song)
    }

    fn change(&mut self, id: SongId, change: impl FnOnce(&mut Said)) {
        let Some(old) = self.library().catalogue.read().get(id).map(Said::of) else {
            return;
        };
        let mut new = old.clone();
        change(&mut new);
        let touched = [Some(id), new.link.map(|link| link.to)];
        songs::regroup(
            self.library(),
            &Vec::from_iter(touched.into_iter().flatten()),
            |library| {
                let mut catalogue = library.catalogue.write();
                if new.link != old.link {
                    let exists = |link: &Link| catalogue.get(link.to).is_some();
                    let link = new.link.filter(exists);
                    catalogue.set_link(id, link);
                }
                if let Some(song) = catalogue.edit(id) {
                    (song.marked, song.title, song.kept_apart) =
                        (new.marked, new.title, new.kept_apart);
                }
            },
        );
        self.undo.songs.push((id, old));
    }

    /// Fixes a row, in place of whatever the user had fixed there before.
    fn hold(&mut self, tape: TapeId, frames: Frames, song: SongId) {
        let store = &self.library().store;
        let page = self.revision.book.read(store, Place { tape, frames });
        for old in page.holds {
            self.edit_holds(tape, old, |holds| holds.retain(|own| *own != old));
            let count = self.undo.added.len();
            self.undo.added.retain(|own| *own != (tape, old));
            self.undo
                .removed
                .extend((count == self.undo.added.len()).then_some((tape, old)));
        }
        let hold = Hold { frames, song };
        self.edit_holds(tape, hold, |holds| holds.push(hold));
        self.undo.added.push((tape, hold));
    }

    fn edit_holds(&mut self, tape: TapeId, hold: Hold, change: impl FnOnce(&mut Vec<Hold>)) {
        let (store, frames) = (&self.library().store, hold.frames);
        self.revision
            .book
            .edit(store, PageKey::of(tape, frames.start), |page| {
                change(&mut page.holds)
            });
        self.revision.doubt(Place { tape, frames });
    }

    fn finish(mut self, said: String, songs: Vec<SongId>) -> Vec<SongId> {
        self.revision.settle();
        let library = self.library();
        {
            let mut corrections = library.corrections.lock();
            corrections.push_back(Undo { said, ..self.undo });
            let surplus = corrections.len().saturating_sub(MOST_REMEMBERED);
            corrections.drain(..surplus);
        }
        save(library);
        songs
    }
}

fn save(library: &Shared) {
    let corrections: &VecDeque<Undo> = &library.corrections.lock();
    if let Ok(json) = serde_json::to_string(corrections) {
        library
            .store
            .waiting()
            .state
            .insert(state::CORRECTIONS, json.into());
    }
    library.sounds.refresh_taste();
}
