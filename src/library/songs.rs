//! Changes to a song that reach beyond the catalogue: to the votes, the space and the history.

use super::ledger::Row;
use super::song::Profile;
use super::store::StoredProfile;
use super::{Shared, titling};
use crate::analysis::frames::seconds_of;
use crate::analysis::likeness::Sound;
use crate::analysis::timbre::Timbre;
use crate::identity::{Frames, Place, TapeId};
use crate::model::{Kind, Rating, Reason, SongId};
use std::collections::BTreeSet;
use std::sync::Arc;

/// Makes a change, and then brings what follows from these songs' families up to date.
pub(super) fn regroup<T>(library: &Shared, ids: &[SongId], change: impl FnOnce(&Shared) -> T) -> T {
    let kinds = || -> Vec<(SongId, Option<Kind>)> {
        let catalogue = library.catalogue.read();
        let members = ids.iter().flat_map(|&id| catalogue.family(id));
        members.map(|(id, _)| (id, catalogue.kind(id))).collect()
    };
    let before = kinds();
    let outcome = change(library);
    let mut roots = BTreeSet::new();
    for (id, old_kind) in before {
        let (root, kind) = {
            let catalogue = library.catalogue.read();
            (catalogue.resolve(id), catalogue.kind(id))
        };
        if root != id {
            library.sounds.space.write().remove(id);
        }
        roots.insert(root);
        if let Some(kind) = kind.filter(|_| kind != old_kind) {
            library.store.waiting().set_kind(id, kind);
            let profile = library.store.profile(id).filter(|_| kind == Kind::Music);
            match profile.and_then(|profile| Timbre::from_bytes(&profile.timbre)) {
                Some(timbre) => library.voting.ballots.write().set(id, &timbre),
                None => library.voting.ballots.write().remove(id),
            }
        }
    }
    for root in roots {
        refresh_sound(library, root);
        titling::elect(library, root);
    }
    outcome
}

/// Two songs turned out to be one. Returns whether they were two, and could be merged.
pub(super) fn merge(library: &Shared, a: SongId, b: SongId, reason: Reason) -> bool {
    let are_two = {
        let catalogue = library.catalogue.read();
        catalogue.resolve(a) != catalogue.resolve(b)
    };
    are_two
        && regroup(library, &[a, b], |library| {
            library.catalogue.write().merge(a, b, reason).is_some()
        })
}

/// An id has a first airing of its own again. This takes back the guesses that made it a replay,
/// or a part of one of its `neighbours`.
pub(super) fn free(library: &Shared, id: SongId, neighbours: &[SongId]) {
    let link = library.catalogue.read().get(id).and_then(|song| song.link);
    let is_undone = link.is_some_and(|link| match link.reason {
        Reason::Recognised => true,
        Reason::FalseCut => neighbours.contains(&link.to),
        _ => false,
    });
    if is_undone {
        regroup(library, &[id], |library| {
            library.catalogue.write().set_link(id, None)
        });
    }
}

/// A spot has turned out longer or shorter, so what seemed to be the same spot may not be.
pub(super) fn part_twins(library: &Shared, id: SongId) {
    let twins: Vec<SongId> = {
        let catalogue = library.catalogue.read();
        let links = catalogue
            .family(id)
            .filter_map(|(member, song)| Some((member, song.link?)));
        let own = links.filter(|&(member, link)| {
            link.reason == Reason::OneAiring && [member, link.to].contains(&id)
        });
        own.map(|(member, _)| member).collect()
    };
    for twin in twins {
        regroup(library, &[twin], |library| {
            library.catalogue.write().set_link(twin, None)
        });
    }
}

/// What the user has liked stays what it was.
pub(super) fn set_kind(library: &Shared, id: SongId, kind: Kind) {
    let differs = {
        let catalogue = library.catalogue.read();
        catalogue.get(id).is_some_and(|song| song.kind != kind)
            && catalogue.rating(id) != Some(Rating::Liked)
    };
    if differs {
        regroup(library, &[id], |library| {
            library
                .catalogue
                .write()
                .edit(id)
                .map(|song| song.kind = kind)
        });
    }
}

/// Keeps each song's first airing, length and profile in step with the rows of one tape.
pub(super) fn move_homes(
    library: &Shared,
    tape: TapeId,
    old: &[Row],
    new: &[Row],
    closed_until: u64,
) {
    for row in new {
        for &(frames, id) in &row.owners {
            let is_first = Some(id) == row.song;
            let mut catalogue = library.catalogue.write();
            let Some(song) = catalogue.get(id) else {
                continue;
            };
            let length = if is_first { row.frames } else { frames }.length();
            if song.home.is_none() && (frames.end > closed_until || !row.is_original()) {
                catalogue.set_seconds_so_far(id, seconds_of(length));
                continue;
            }
            let home = Some(Place { tape, frames });
            let profiled = song
                .profiled
                .filter(|own| own.tape != tape || !own.frames.touches(frames));
            let seconds = seconds_of(length.max(profiled.map_or(0, |own| own.frames.length())));
            if (song.home, song.seconds) != (home, seconds)
                && let Some(song) = catalogue.edit(id)
            {
                (song.home, song.seconds) = (home, seconds);
            }
        }
    }
    let ids = old.iter().flat_map(|row| {
        row.song
            .into_iter()
            .chain(row.owners.iter().map(|own| own.1))
    });
    let window = Frames::new(
        new.first().map_or(0, |row| row.frames.start),
        new.last().map_or(0, |row| row.frames.end),
    );
    for id in ids {
        let catalogue = library.catalogue.read();
        let profiled = catalogue.get(id).and_then(|song| song.profiled);
        let Some(Place { frames, .. }) =
            profiled.filter(|own| own.tape == tape && own.frames.touches(window))
        else {
            continue;
        };
        let is_its = |row: &&Row| {
            row.song.map(|song| catalogue.resolve(song)) == Some(catalogue.resolve(id))
        };
        let kept: u64 = new
            .iter()
            .filter(is_its)
            .map(|row| row.frames.overlap(frames))
            .sum();
        drop(catalogue);
        // The sound of two songs together is that of neither.
        if 4 * kept < 3 * frames.overlap(window) {
            set_profile(library, id, None);
        }
    }
}

/// Stores what an airing at `place` shows of a song's sound, or drops what was stored.
pub(super) fn set_profile(library: &Shared, id: SongId, profile: Option<(Place, Profile)>) {
    let is_music = {
        let mut catalogue = library.catalogue.write();
        let Some(song) = catalogue.edit(id) else {
            return;
        };
        song.profiled = profile.as_ref().map(|own| own.0);
        song.hook = profile.as_ref().and_then(|own| own.1.hook);
        let places = [song.home, song.profiled].into_iter().flatten();
        song.seconds = seconds_of(places.map(|place| place.frames.length()).max().unwrap_or(0));
        catalogue.kind(id) == Some(Kind::Music)
    };
    match profile.as_ref().filter(|_| is_music) {
        Some((_, profile)) => library.voting.ballots.write().set(id, &profile.timbre),
        None => library.voting.ballots.write().remove(id),
    }
    let stored = profile.map(|(_, profile)| StoredProfile::of(&profile));
    library
        .store
        .waiting()
        .unsaved
        .profiles
        .insert(id, stored.map(Arc::new));
    refresh_sound(library, id);
    // A song that was rated or heard while it was new had no sound to lean on until now.
    let was_listened_to = library.sounds.listened.lock().contains(&id);
    if was_listened_to || library.catalogue.read().rating(id).is_some() {
        library.sounds.refresh_taste();
    }
}

/// Puts a song in the space under its living id, with the sound of its longest profile.
fn refresh_sound(library: &Shared, id: SongId) {
    let (root, principal) = {
        let catalogue = library.catalogue.read();
        let is_music = catalogue.kind(id) == Some(Kind::Music);
        (
            catalogue.resolve(id),
            catalogue.principal(id).filter(|_| is_music),
        )
    };
    let profile = principal.and_then(|id| library.store.profile(id));
    let sound = profile.and_then(|profile| Sound::from_bytes(profile.sound.as_deref()?));
    let mut space = library.sounds.space.write();
    match sound {
        Some(sound) if space.sound_of(root) == Some(sound) => {}
        Some(sound) => space.insert(root, sound),
        None => space.remove(root),
    }
}

/// An id has lost its first airing. It goes, unless a row or the user still refers to it.
pub(super) fn discard(library: &Shared, id: SongId) {
    let (is_unused, has_profile) = {
        let catalogue = library.catalogue.read();
        let mut family = catalogue.family(id);
        let is_unused = family.all(|(_, song)| song.airings == 0 && !song.is_the_users());
        (
            is_unused,
            catalogue
                .get(id)
                .is_some_and(|song| song.profiled.is_some()),
        )
    };
    if is_unused {
        // Its audio may hold something else, so it waits in the pool.
        return remove(library, &[id], false);
    }
    if !has_profile {
        library.voting.ballots.write().remove(id);
    }
    let has_home = |song: &super::song::Song| song.home.is_some() && song.path.is_none();
    if library.catalogue.read().get(id).is_some_and(has_home) {
        regroup(library, &[id], |library| {
            library
                .catalogue
                .write()
                .edit(id)
                .map(|song| song.home = None)
        });
    }
}

/// Drops songs with their aliases. The history keeps their ids and titles.
pub(super) fn remove(library: &Shared, ids: &[SongId], with_audio: bool) {
    let had_audio = ids.iter().any(|&id| library.catalogue.read().has_home(id));
    let families = ids
        .iter()
        .flat_map(|&id| library.catalogue.write().remove(id));
    let gone: BTreeSet<SongId> = families.collect();
    for &id in &gone {
        library.voting.ballots.write().remove(id);
        library.sounds.space.write().remove(id);
        if had_audio {
            library.store.waiting().unsaved.profiles.insert(id, None);
        }
    }
    if had_audio {
        let unused = library.audio.recordings.write().release(&gone, with_audio);
        library.audio.drop_codes(&unused);
    }
}
