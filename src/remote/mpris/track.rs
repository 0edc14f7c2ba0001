//! What is playing, in the terms of MPRIS's metadata.

use crate::model::Kind;
use crate::protocol::NowPlaying;
use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use zbus::{ObjectPath, Variant};

const NO_TRACK: &str = "/org/mpris/MediaPlayer2/TrackList/NoTrack";

/// Only a titled song has an artist, so a scrobbler takes nothing else for a play.
#[derive(Clone, PartialEq, Hash)]
pub(super) struct Track {
    artist: Option<String>,
    title: String,
    station: Option<String>,
}

impl Track {
    pub fn of(now: &NowPlaying) -> Option<Self> {
        if let Some(clip) = &now.playback.clip {
            return Some(Self {
                artist: None,
                title: clip.clone(),
                station: None,
            });
        }
        let station = &now.playback.playhead.as_ref()?.name;
        let song = now.song.as_ref().filter(|song| song.kind == Kind::Music);
        let (artist, title) = match song.and_then(|song| song.title.as_deref()) {
            Some(whole) => match whole.split_once(" - ") {
                Some((artist, title)) => (Some(artist), title),
                None => (None, whole),
            },
            None => (None, station.as_str()),
        };
        Some(Self {
            artist: artist.map(str::to_owned),
            title: title.to_owned(),
            station: Some(station.clone()),
        })
    }
}

pub(super) fn id(track: Option<&Track>) -> ObjectPath<'static> {
    let path = track.and_then(|track| {
        let mut hasher = DefaultHasher::new();
        track.hash(&mut hasher);
        ObjectPath::try_from(format!("/tunewatch/track/{}", hasher.finish())).ok()
    });
    path.unwrap_or(ObjectPath::from_static_str_unchecked(NO_TRACK))
}

pub(super) fn metadata(track: Option<&Track>) -> HashMap<&'static str, Variant<'static>> {
    let mut fields = HashMap::from([("mpris:trackid", Variant::from(id(track)))]);
    if let Some(track) = track.cloned() {
        fields.insert("xesam:title", track.title.into());
        for (field, text) in [
            ("xesam:artist", track.artist),
            ("xesam:comment", track.station),
        ] {
            fields.extend(text.map(|text| (field, vec![text].into())));
        }
    }
    fields
}
