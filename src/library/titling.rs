//! A song's title from the air: each airing's announcement is a vote.
//!
//! The texts are stored as they were sent, and read anew at each election, so what is learned later
//! about how a station speaks mends its earlier titles too.

use super::channels::{ChannelKey, Channels};
use super::song::{Announced, Title, TitleSource};
use super::{Library, Shared};
use crate::model::{Kind, SongId};
use crate::titles::{self, Airing, Name, Sent, TitleFormat, Vote};
use std::cmp::Reverse;

/// A song keeps the texts that it was announced with most often.
const MOST_TEXTS: usize = 8;
/// When a station turns out to speak otherwise than it seemed, so many of its latest songs are
/// named anew. The older ones may be from a time when it did speak otherwise.
const RECENT_SONGS: usize = 64;

/// What a station said during an airing.
#[derive(Default)]
pub(super) struct Said {
    /// The text for the history.
    pub announced: Option<String>,
    /// Whether that text names the song.
    pub is_named: bool,
    /// The texts that are a vote for the song's title, likeliest first.
    pub candidates: Vec<String>,
}

pub(super) fn said(library: &Shared, channel: Option<ChannelKey>, airing: &Airing) -> Said {
    let inside = |sent: &Sent| (sent.at + sent.seconds).min(airing.seconds) - sent.at.max(0.0);
    let lasting = airing
        .texts
        .iter()
        .find(|sent| 2.0 * inside(sent) > airing.seconds);
    let mut said = Said {
        announced: lasting
            .map(|sent| sent.text.clone())
            .filter(|text| !text.is_empty()),
        ..Said::default()
    };
    let channels = library.channels.read();
    if let Some(channel) = channel.and_then(|key| channels.get(key))
        && airing.kind == Kind::Music
        && airing.song.is_some()
    {
        let candidates = channel.habits.candidates(airing);
        if let Some((text, _)) = channel.habits.name_in(candidates.iter().copied()) {
            (said.announced, said.is_named) = (Some(text.to_owned()), true);
        }
        said.candidates = candidates.into_iter().map(str::to_owned).collect();
    }
    said
}

/// Adds an airing's vote for a song's title, or takes it back.
pub(super) fn count(
    library: &Shared,
    id: SongId,
    channel: Option<ChannelKey>,
    candidates: &[String],
    change: i32,
) {
    let Some((text, others)) = candidates.split_first() else {
        return;
    };
    if let Some(song) = library.catalogue.write().edit(id) {
        let texts = &mut song.announced;
        let is_it = |own: &&mut Announced| own.0 == channel && own.1 == *text && own.3 == others;
        match texts.iter_mut().find(is_it) {
            Some(own) => own.2 = own.2.saturating_add_signed(change),
            None if change > 0 => {
                texts.sort_by_key(|own| Reverse(own.2));
                texts.truncate(MOST_TEXTS - 1);
                texts.push(Announced(channel, text.clone(), 1, others.to_vec()));
            }
            None => {}
        }
        texts.retain(|own| own.2 > 0);
    }
    retitle(library, id);
}

/// Learns how a station speaks from an airing that is final.
pub(super) fn learn(library: &Shared, channel: ChannelKey, airing: &Airing) {
    let changed = (library.channels.write().edit_unsaved(channel))
        .is_some_and(|own| own.habits.learn(airing));
    if changed {
        library.channels.write().edit(channel);
        elect_again(library, channel, RECENT_SONGS);
    }
    if let (Kind::Music, Some(song)) = (airing.kind, airing.song) {
        compare_stations(library, song);
    }
}

/// Takes the user's word on how a station writes its titles, and names its songs by it.
pub fn set_title_format(library: &Library, channel: ChannelKey, format: Option<&TitleFormat>) {
    let mut channels = library.channels.write();
    if channels
        .get(channel)
        .is_none_or(|own| own.habits.format() == format)
    {
        return;
    }
    if let Some(own) = channels.edit(channel) {
        own.habits.set_station(&own.name, format.cloned());
    }
    drop(channels);
    elect_again(library, channel, usize::MAX);
}

/// Shows each station that has named this song what the others call it, which finds out one that
/// sends the title first.
fn compare_stations(library: &Shared, song: SongId) {
    let texts = texts_of(library, song);
    let mut channels = library.channels.write();
    let mut votes = votes(&channels, &texts);
    votes.sort_by_key(|vote| (vote.station, Reverse(vote.count)));
    votes.dedup_by_key(|vote| vote.station);
    if votes.len() < 2 {
        return;
    }
    let mut turned = Vec::new();
    for own in &votes {
        let others = votes.iter().filter(|other| other.station != own.station);
        let others: Vec<Name> = others.map(|other| other.name.clone()).collect();
        let Some(key) = own.station else { continue };
        // Most comparisons change nothing, and then nothing has to be saved.
        let Some(before) = channels.get(key).map(|channel| &channel.habits) else {
            continue;
        };
        let mut habits = before.clone();
        if habits.compare(&own.name, &others) {
            turned.push(key);
        }
        if habits != *before
            && let Some(channel) = channels.edit(key)
        {
            channel.habits = habits;
        }
    }
    drop(channels);
    for channel in turned {
        elect_again(library, channel, usize::MAX);
    }
}

/// Names anew the `most` latest songs that a channel has announced.
fn elect_again(library: &Shared, channel: ChannelKey, most: usize) {
    let mut songs: Vec<_> = {
        let catalogue = library.catalogue.read();
        let is_its = |own: &Announced| own.0 == Some(channel);
        let announced = (catalogue.all()).filter(|(_, song)| song.announced.iter().any(is_its));
        announced
            .map(|(id, song)| (Reverse(song.last_heard), id))
            .collect()
    };
    songs.sort_unstable();
    for (_, id) in songs.into_iter().take(most) {
        retitle(library, id);
    }
}

fn texts_of(library: &Shared, song: SongId) -> Vec<Announced> {
    let catalogue = library.catalogue.read();
    catalogue
        .telling(song)
        .flat_map(|(_, song)| song.announced.clone())
        .collect()
}

fn votes(channels: &Channels, texts: &[Announced]) -> Vec<Vote<Option<ChannelKey>>> {
    let vote = |Announced(station, text, count, others): &Announced| {
        let name = match station.and_then(|key| channels.get(key)) {
            Some(channel) => {
                channel
                    .habits
                    .name_in([text].into_iter().chain(others).map(String::as_str))?
                    .1
            }
            None => Name::from_shown(text),
        };
        Some(Vote {
            station: *station,
            name,
            count: *count,
        })
    };
    texts.iter().filter_map(vote).collect()
}

/// For a song whose airings have changed by a merge or a split.
pub(super) fn elect(library: &Shared, id: SongId) {
    compare_stations(library, id);
    retitle(library, id);
}

/// Gives a song the title that its airings agree on, unless it has one from a file or the user.
fn retitle(library: &Shared, id: SongId) {
    let mut texts = texts_of(library, id);
    // What a station says during a spot is about the songs around it.
    if library.catalogue.read().kind(id) != Some(Kind::Music) {
        texts.retain(|own| own.0.is_none());
    }
    let votes = votes(&library.channels.read(), &texts);
    let elected = titles::elect(&votes).map(|name| Title {
        text: name.to_string(),
        source: TitleSource::Station,
    });
    let mut catalogue = library.catalogue.write();
    let root = catalogue.resolve(id);
    let members: Vec<SongId> = catalogue.family(id).map(|(id, _)| id).collect();
    for member in members {
        let wanted = elected.clone().filter(|_| member == root);
        let is_stale = catalogue.get(member).is_some_and(|song| {
            let is_from_the_air = song
                .title
                .as_ref()
                .is_none_or(|own| own.source == TitleSource::Station);
            is_from_the_air && song.title != wanted
        });
        if is_stale && let Some(song) = catalogue.edit(member) {
            song.title = wanted;
        }
    }
}
