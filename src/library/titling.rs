//! A song's title from the air: each airing's announcement is a vote.
//!
//! The texts are stored as they were sent, and read anew at each election, so what is learned later
//! about how a station speaks mends its earlier titles too.

use super::Shared;
use super::channels::ChannelKey;
use super::song::{Announced, Title, TitleSource};
use crate::model::{Kind, SongId};
use crate::titles::{self, Airing, Name, Vote};

/// A song keeps the texts that it was announced with most often.
const MOST_TEXTS: usize = 8;

/// What the station said during an airing, and whether that names its song.
pub(super) fn announced(
    library: &Shared,
    channel: Option<ChannelKey>,
    airing: &Airing,
) -> (Option<String>, bool) {
    let channels = library.channels.read();
    let habits = channel
        .and_then(|key| channels.get(key))
        .map(|channel| &channel.habits);
    let is_song = airing.kind == Kind::Music && airing.song.is_some();
    let naming = habits
        .filter(|_| is_song)
        .and_then(|habits| habits.naming_text(airing));
    let inside =
        |sent: &titles::Sent| (sent.at + sent.seconds).min(airing.seconds) - sent.at.max(0.0);
    let lasting = airing
        .texts
        .iter()
        .find(|sent| 2.0 * inside(sent) > airing.seconds);
    let text = naming.or(lasting).map(|sent| sent.text.clone());
    (text.filter(|text| !text.is_empty()), naming.is_some())
}

/// Adds a vote for a song's title, or takes one back.
pub(super) fn count(
    library: &Shared,
    id: SongId,
    channel: Option<ChannelKey>,
    text: &str,
    change: i32,
) {
    if let Some(song) = library.catalogue.write().edit(id) {
        let texts = &mut song.announced;
        match texts
            .iter_mut()
            .find(|own| own.0 == channel && own.1 == text)
        {
            Some(own) => own.2 = own.2.saturating_add_signed(change),
            None if change > 0 => {
                texts.sort_by_key(|own| std::cmp::Reverse(own.2));
                texts.truncate(MOST_TEXTS - 1);
                texts.push(Announced(channel, text.to_owned(), 1));
            }
            None => {}
        }
        texts.retain(|own| own.2 > 0);
    }
    elect(library, id);
}

/// Learns how a station speaks from an airing that is final.
pub(super) fn learn(library: &Shared, channel: ChannelKey, airing: &Airing) {
    let to_rename = {
        let mut channels = library.channels.write();
        let Some(channel) = channels.edit(channel) else {
            return;
        };
        airing
            .song
            .into_iter()
            .for_each(|song| channel.played(song));
        channel.habits.learn(airing).then(|| channel.recent.clone())
    };
    to_rename
        .into_iter()
        .flatten()
        .for_each(|song| elect(library, song));
}

/// Gives a song the title that its airings agree on, unless it has one from a file or the user.
pub(super) fn elect(library: &Shared, id: SongId) {
    let (root, members, texts, is_music) = {
        let catalogue = library.catalogue.read();
        let members: Vec<SongId> = catalogue.family(id).map(|(id, _)| id).collect();
        let texts = catalogue
            .family(id)
            .flat_map(|(_, song)| song.announced.clone());
        (
            catalogue.resolve(id),
            members,
            Vec::from_iter(texts),
            catalogue.kind(id) == Some(Kind::Music),
        )
    };
    let channels = library.channels.read();
    let vote = |Announced(station, text, count): Announced| {
        let name = match station.and_then(|key| channels.get(key)) {
            Some(channel) => channel.habits.read(&text).name().filter(|_| is_music)?,
            None => Name::from_shown(&text),
        };
        Some(Vote {
            station,
            name,
            count,
        })
    };
    let votes: Vec<_> = texts.into_iter().filter_map(vote).collect();
    drop(channels);
    let elected = titles::elect(&votes).map(|name| Title {
        text: name.to_string(),
        source: TitleSource::Station,
    });
    let mut catalogue = library.catalogue.write();
    for member in members {
        let wanted = elected.clone().filter(|_| member == root);
        let is_stale = catalogue.get(member).is_some_and(|song| {
            song.title != wanted
                && song
                    .title
                    .as_ref()
                    .is_none_or(|own| own.source == TitleSource::Station)
        });
        if let Some(song) = is_stale.then(|| catalogue.edit(member)).flatten() {
            song.title = wanted;
        }
    }
}
