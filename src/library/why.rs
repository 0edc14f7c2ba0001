//! The reasons for what the library thinks of a song.

use super::song::{Announced, TitleSource};
use super::{Library, LibraryError};
use crate::analysis::frames::seconds_of;
use crate::library::queries;
use crate::model::{Announcements, HistoryFilter, Kind, Merge, SongId, Why};

/// `history --song` lists them all.
const LATEST_AIRINGS: usize = 20;

pub fn why(library: &Library, id: SongId) -> Result<Why, LibraryError> {
    let row = library.songs.get(id).ok_or(LibraryError::NoSuchSong(id))?;
    let airings = queries::plays(
        library,
        &HistoryFilter {
            song: Some(row.song),
            newest_first: true,
            limit: Some(LATEST_AIRINGS),
            ..HistoryFilter::default()
        },
    )?;
    let (members, source) = {
        let catalogue = library.shared.catalogue.read();
        let members = catalogue.family(id).map(|(id, song)| (id, song.clone()));
        (
            Vec::from_iter(members),
            catalogue.title(id).map(|title| title.source),
        )
    };
    let channels = library.shared.channels.read();
    let mut announced: Vec<Announcements> = Vec::new();
    for Announced(channel, text, airings, _) in
        members.iter().flat_map(|(_, song)| song.announced.clone())
    {
        let channel = channel.and_then(|key| Some(channels.get(key)?.name.clone()));
        match announced
            .iter_mut()
            .find(|own| (&own.channel, &own.text) == (&channel, &text))
        {
            Some(own) => own.airings += airings,
            None => announced.push(Announcements {
                channel,
                text,
                airings,
            }),
        }
    }
    announced.sort_by_key(|own| std::cmp::Reverse(own.airings));
    let merges = members.iter().filter_map(|(id, song)| {
        song.link.map(|link| Merge {
            song: *id,
            with: link.to,
            reason: link.reason,
            seconds: song.home.map(|home| seconds_of(home.frames.length())),
        })
    });
    let marked = members.iter().find(|(_, song)| song.marked.is_some());
    let kind_reason = match (marked, row.kind) {
        (Some((_, song)), Kind::Spot) if song.path.is_some() => "you registered it as one",
        (Some(_), _) => "you marked it so",
        (None, Kind::Spot) => "it is short, and has come back whole with other neighbours",
        (None, _) if row.path.is_some() => "you taught it from a file",
        (None, _) if row.seconds > seconds_of(crate::identity::LONGEST_SPOT) => {
            "it sounds like music, and is longer than any spot"
        }
        (None, _) => "it sounds like music, and has a song's title or has not come back alone",
    };
    let title_reason = match source {
        Some(TitleSource::User) => "you named it",
        Some(TitleSource::File) => "its file has this title",
        Some(TitleSource::Station) => "no other name was announced more",
        None => "no station has announced it",
    };
    Ok(Why {
        kind_reason: kind_reason.to_owned(),
        title_reason: title_reason.to_owned(),
        merges: merges.collect(),
        row,
        announced,
        airings,
    })
}
