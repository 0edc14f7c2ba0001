//! HLS playlists (RFC 8216), read leniently: unknown tags and bad numbers are ignored.

use super::cues::Cues;
use super::syntax::{Line, attribute, lines, seconds};
use super::variants;
use crate::source::{SourceError, limits};
use crate::text;
use std::fmt;
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

/// For a playlist that states no length for its segments.
const USUAL_SEGMENT_SECONDS: f64 = 6.0;
/// The stated length sets how often the playlist is fetched, and how long a stall goes unnoticed.
const SHORTEST_SEGMENT_SECONDS: f64 = 0.5;
const LONGEST_SEGMENT_SECONDS: f64 = 60.0;

pub enum Playlist {
    /// The addresses of the variants, the best for listening first.
    Master(Vec<String>),
    Media(Media),
}

pub struct Media {
    /// The target duration, which no segment should exceed.
    pub segment_length: Duration,
    pub segments: Vec<Segment>,
    /// No segment will be added.
    pub ended: bool,
    /// It shows signs of having been live: it is an event's, or its first segments are gone.
    pub was_live: bool,
}

/// An address as a playlist writes it. It may hold a token, so `Debug` does not show it.
#[derive(Clone, PartialEq)]
pub struct Location(pub String);

impl fmt::Debug for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad("Location")
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Resource {
    pub location: Location,
    pub range: Option<Range<u64>>,
    pub key: Option<Arc<Key>>,
}

#[derive(Debug, PartialEq)]
pub struct Key {
    pub location: Location,
    /// Without one, the segment's number serves.
    pub initial_vector: Option<u128>,
}

#[derive(Debug)]
pub struct Segment {
    pub number: u64,
    pub seconds: f64,
    pub resource: Resource,
    /// What must be read before this segment can be.
    pub header: Option<Arc<Resource>>,
    /// It does not continue the bytes of the one before.
    pub discontinuity: bool,
    /// The playlist says that it has no audio, and is not to be fetched.
    pub missing: bool,
    /// The text on its `#EXTINF` line.
    pub label: Option<String>,
    /// Where a cue says so: the seconds of an advert break that are left as this segment starts.
    pub break_left: Option<f64>,
}

impl Playlist {
    pub fn parse(text: &str) -> Result<Self, SourceError> {
        if text.contains("#EXT-X-STREAM-INF") {
            Ok(Self::Master(variants::ranked(text)))
        } else {
            Media::parse(text).map(Self::Media)
        }
    }
}

/// The tags that apply to the next segment alone.
#[derive(Default)]
struct Next {
    seconds: Option<f64>,
    label: Option<String>,
    range: Option<Range<u64>>,
    discontinuity: bool,
    missing: bool,
}

impl Media {
    pub fn parse(text: &str) -> Result<Self, SourceError> {
        let (mut segments, mut ended, mut kind) = (Vec::<Segment>::new(), false, "");
        let (mut target, mut number, mut range_end) = (USUAL_SEGMENT_SECONDS, 0u64, 0);
        let (mut keys, mut cues, mut next) = (Keys::default(), Cues::default(), Next::default());
        let mut header = None;
        for line in lines(text) {
            match line {
                Line::Tag("EXT-X-TARGETDURATION", value) => {
                    target = seconds(value).unwrap_or(target)
                }
                Line::Tag("EXT-X-MEDIA-SEQUENCE", value) => {
                    number = value.parse().unwrap_or(number)
                }
                Line::Tag("EXT-X-PLAYLIST-TYPE", value) => kind = value,
                Line::Tag("EXT-X-ENDLIST", _) => ended = true,
                Line::Tag("EXT-X-DISCONTINUITY", _) => next.discontinuity = true,
                Line::Tag("EXT-X-GAP", _) => next.missing = true,
                Line::Tag("EXT-X-BYTERANGE", value) => next.range = byte_range(value, range_end),
                Line::Tag("EXT-X-KEY", list) => keys.take(list),
                Line::Tag("EXT-X-MAP", list) => {
                    header = attribute(list, "URI").map(|location| {
                        let range = attribute(list, "BYTERANGE");
                        Arc::new(Resource {
                            location: Location(location.to_owned()),
                            range: range.and_then(|range| byte_range(range, 0)),
                            key: keys.open.clone(),
                        })
                    });
                }
                Line::Tag("EXTINF", value) => {
                    let (length, label) = value.split_once(',').unwrap_or((value, ""));
                    next.seconds = seconds(length);
                    // "no desc" is what several packagers write for no title.
                    let is_blank = ["", "no desc"].contains(&label.trim());
                    next.label = (!is_blank).then(|| label.trim().to_owned());
                }
                Line::Tag(name, value) => cues.take(name, value),
                Line::Location(location) => {
                    let next = std::mem::take(&mut next);
                    let seconds = next.seconds.unwrap_or(target);
                    range_end = next.range.as_ref().map_or(0, |range| range.end);
                    segments.push(Segment {
                        number,
                        seconds,
                        resource: Resource {
                            location: Location(location.to_owned()),
                            range: next.range,
                            key: keys.current()?,
                        },
                        header: header.clone(),
                        discontinuity: next.discontinuity,
                        missing: next.missing,
                        label: next.label,
                        break_left: cues.at_segment(seconds),
                    });
                    number = number.saturating_add(1);
                    if segments.len() > limits::SEGMENTS {
                        return Err(SourceError::TooManySegments);
                    }
                }
            }
        }
        cues.place_date_ranges(&mut segments);
        let has_slid = segments.first().is_some_and(|first| first.number > 1);
        Ok(Self {
            segment_length: Duration::from_secs_f64(
                target.clamp(SHORTEST_SEGMENT_SECONDS, LONGEST_SEGMENT_SECONDS),
            ),
            segments,
            ended: ended || kind == "VOD",
            was_live: kind == "EVENT" || has_slid && kind != "VOD",
        })
    }
}

/// Keys of several formats may apply to a segment at once, and any one of them opens it.
#[derive(Default)]
struct Keys<'a> {
    open: Option<Arc<Key>>,
    /// The method of a key that cannot be used.
    closed: Option<&'a str>,
}

impl<'a> Keys<'a> {
    fn take(&mut self, list: &'a str) {
        let method = attribute(list, "METHOD").unwrap_or("NONE");
        let is_plain = attribute(list, "KEYFORMAT").is_none_or(|format| format == "identity");
        match (method, attribute(list, "URI")) {
            ("NONE", _) => *self = Self::default(),
            ("AES-128", Some(location)) if is_plain => {
                self.open = Some(Arc::new(Key {
                    location: Location(location.to_owned()),
                    initial_vector: attribute(list, "IV")
                        .and_then(|hex| u128::from_str_radix(hex.get(2..)?, 16).ok()),
                }));
            }
            _ => {
                self.closed = Some(method);
                // A key replaces the one of its own format.
                if is_plain {
                    self.open = None;
                }
            }
        }
    }

    fn current(&self) -> Result<Option<Arc<Key>>, SourceError> {
        match (&self.open, self.closed) {
            (None, Some(method)) => Err(SourceError::Protected(text::clean(method))),
            (key, _) => Ok(key.clone()),
        }
    }
}

/// Reads `length[@start]`.
fn byte_range(text: &str, default_start: u64) -> Option<Range<u64>> {
    let (length, start) = match text.split_once('@') {
        Some((length, start)) => (length, start.parse().ok()?),
        None => (text, default_start),
    };
    Some(start..start.checked_add(length.parse().ok()?)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn odd_lengths_and_titles_invent_no_segments() {
        let text =
            "#EXT-X-TARGETDURATION:NaN\n#EXTINF:-1\na\n#EXTINF:10,title=\"A\",artist=\"C\"\nb\n";
        let segments = Media::parse(text).unwrap().segments;
        let found = segments
            .iter()
            .map(|s| (&*s.resource.location.0, s.label.is_some()));
        assert_eq!(Vec::from_iter(found), [("a", false), ("b", true)]);
    }

    #[test]
    fn one_usable_key_among_others_is_enough() {
        let open = "#EXT-X-KEY:METHOD=AES-128,URI=\"k\"\n";
        let foreign = "#EXT-X-KEY:METHOD=AES-128,URI=\"skd://x\",KEYFORMAT=\"com.example\"\n";
        let key = |tags: &[&str]| {
            let media = Media::parse(&format!("{}a\n", tags.concat()))?;
            Ok(media.segments[0]
                .resource
                .key
                .as_ref()
                .map(|key| key.location.0.clone()))
        };
        assert_eq!(key(&[open, foreign]), Ok(Some("k".into())));
        assert_eq!(key(&[foreign, open]), Ok(Some("k".into())));
        assert_eq!(key(&[foreign, "#EXT-X-KEY:METHOD=NONE\n"]), Ok(None));
        assert_eq!(
            key(&[foreign]),
            Err(SourceError::Protected("AES-128".into()))
        );
    }
}
