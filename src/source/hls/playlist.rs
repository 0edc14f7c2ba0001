//! HLS playlists (RFC 8216), read leniently: unknown tags and bad numbers are ignored.

use crate::source::{SourceError, limits, playlist};
use crate::text;
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

/// Above this, more bits cost money and change nothing that a listener or the analysis hears.
const AMPLE_BITS_PER_SECOND: u64 = 200_000;
/// For a playlist that states no length for its segments.
const USUAL_SEGMENT_SECONDS: f64 = 6.0;
/// The stated length sets how often the playlist is fetched, and how long a stall goes unnoticed.
const SHORTEST_SEGMENT_SECONDS: f64 = 0.5;
const LONGEST_SEGMENT_SECONDS: f64 = 60.0;

#[derive(Debug)]
pub enum Playlist {
    /// The addresses of the variants, the best for listening first.
    Master(Vec<String>),
    Media(Media),
}

#[derive(Debug)]
pub struct Media {
    pub segment_length: Duration,
    pub segments: Vec<Segment>,
    /// No segment will be added.
    pub ended: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Resource {
    pub location: String,
    pub range: Option<Range<u64>>,
    pub key: Option<Arc<Key>>,
}

#[derive(Debug, PartialEq)]
pub struct Key {
    pub location: String,
    /// Without one, the segment's number serves.
    pub initial_vector: Option<u128>,
}

#[derive(Debug)]
pub struct Segment {
    pub number: u64,
    pub resource: Resource,
    /// What must be read before this segment can be.
    pub header: Option<Arc<Resource>>,
    /// It does not continue the bytes of the one before.
    pub discontinuity: bool,
    pub title: Option<String>,
}

enum Line<'a> {
    Tag(&'a str, &'a str),
    Location(&'a str),
}

fn lines(text: &str) -> impl Iterator<Item = Line<'_>> {
    playlist::lines(text).map(|line| match line.strip_prefix('#') {
        Some(tag) => tag
            .split_once(':')
            .map_or(Line::Tag(tag, ""), |(name, value)| {
                Line::Tag(name, value.trim())
            }),
        None => Line::Location(line),
    })
}

impl Playlist {
    pub fn parse(text: &str) -> Result<Self, SourceError> {
        if text.contains("#EXT-X-STREAM-INF") {
            Ok(Self::Master(variants(text)))
        } else {
            Media::parse(text).map(Self::Media)
        }
    }
}

impl Media {
    pub fn parse(text: &str) -> Result<Self, SourceError> {
        let (mut segments, mut ended, mut seconds) = (Vec::new(), false, USUAL_SEGMENT_SECONDS);
        let (mut number, mut key, mut header, mut range_end) = (0u64, None, None, 0);
        let (mut range, mut discontinuity, mut title) = (None, false, None);
        for line in lines(text) {
            match line {
                Line::Tag("EXT-X-TARGETDURATION", value) => {
                    seconds = value
                        .parse()
                        .ok()
                        .filter(|stated: &f64| stated.is_finite())
                        .unwrap_or(seconds);
                }
                Line::Tag("EXT-X-MEDIA-SEQUENCE", value) => {
                    number = value.parse().unwrap_or(number)
                }
                Line::Tag("EXT-X-ENDLIST", _) => ended = true,
                Line::Tag("EXT-X-DISCONTINUITY", _) => discontinuity = true,
                Line::Tag("EXT-X-BYTERANGE", value) => range = byte_range(value, range_end),
                Line::Tag("EXT-X-KEY", list) => key = Key::parse(list)?.map(Arc::new),
                Line::Tag("EXT-X-MAP", list) => {
                    header = attribute(list, "URI").map(|location| {
                        let range =
                            attribute(list, "BYTERANGE").and_then(|range| byte_range(range, 0));
                        Arc::new(Resource {
                            location: location.to_owned(),
                            range,
                            key: key.clone(),
                        })
                    });
                }
                Line::Tag("EXTINF", value) => {
                    // "no desc" is what several packagers write for no title.
                    let stated = value.split_once(',').map(|(_, title)| title.trim());
                    title = stated
                        .filter(|title| !["", "no desc"].contains(title))
                        .map(str::to_owned);
                }
                Line::Tag(..) => {}
                Line::Location(location) => {
                    range_end = range.as_ref().map_or(0, |range| range.end);
                    segments.push(Segment {
                        number,
                        resource: Resource {
                            location: location.to_owned(),
                            range: range.take(),
                            key: key.clone(),
                        },
                        header: header.clone(),
                        discontinuity: std::mem::take(&mut discontinuity),
                        title: title.take(),
                    });
                    number = number.saturating_add(1);
                    if segments.len() > limits::SEGMENTS {
                        return Err(SourceError::TooManySegments);
                    }
                }
            }
        }
        Ok(Self {
            segment_length: Duration::from_secs_f64(
                seconds.clamp(SHORTEST_SEGMENT_SECONDS, LONGEST_SEGMENT_SECONDS),
            ),
            segments,
            ended,
        })
    }
}

impl Key {
    fn parse(list: &str) -> Result<Option<Self>, SourceError> {
        let method = attribute(list, "METHOD").unwrap_or("NONE");
        let open = attribute(list, "KEYFORMAT").is_none_or(|format| format == "identity");
        match (method, attribute(list, "URI")) {
            ("NONE", _) => Ok(None),
            ("AES-128", Some(location)) if open => Ok(Some(Self {
                location: location.to_owned(),
                initial_vector: attribute(list, "IV")
                    .and_then(|hex| u128::from_str_radix(hex.get(2..)?, 16).ok()),
            })),
            _ => Err(SourceError::Protected(text::clean(method))),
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

/// One value of a list like `A=1,B="x,y"`.
fn attribute<'a>(list: &'a str, name: &str) -> Option<&'a str> {
    list.split(playlist::unquoted_comma()).find_map(|pair| {
        Some(
            pair.trim()
                .strip_prefix(name)?
                .strip_prefix('=')?
                .trim_matches('"'),
        )
    })
}

/// Sound without pictures comes first, then plain AAC before HE-AAC, then the highest bit rate
/// that is not wasteful. Among variants with pictures the cheapest is best.
fn variants(text: &str) -> Vec<String> {
    let mut ranked = Vec::new();
    let mut described = "";
    for line in lines(text) {
        match line {
            Line::Tag("EXT-X-STREAM-INF", list) => described = list,
            Line::Tag("EXT-X-MEDIA", list) if attribute(list, "TYPE") == Some("AUDIO") => {
                let other = attribute(list, "DEFAULT") != Some("YES");
                ranked.extend(attribute(list, "URI").map(|location| ((1, other, 0), location)));
            }
            Line::Tag(..) => {}
            Line::Location(location) => {
                let list = std::mem::take(&mut described);
                let codecs = attribute(list, "CODECS").unwrap_or_default();
                let has = |names: &[&str]| names.iter().any(|name| codecs.contains(name));
                let bits: u64 = attribute(list, "BANDWIDTH")
                    .and_then(|bits| bits.parse().ok())
                    .unwrap_or(0);
                let rank = if attribute(list, "RESOLUTION").is_some()
                    || has(&["avc", "hvc", "hev", "av01", "vp09"])
                {
                    (2, false, bits)
                } else {
                    let cost = AMPLE_BITS_PER_SECOND.checked_sub(bits).unwrap_or(bits);
                    (
                        0,
                        has(&["mp4a.40.5", "mp4a.40.29", "mp4a.40.42", "c-3"]),
                        cost,
                    )
                };
                ranked.push((rank, location));
            }
        }
    }
    ranked.sort_by_key(|&(rank, _)| rank);
    ranked
        .into_iter()
        .map(|(_, location)| location.to_owned())
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn variants_are_ranked_for_listening() {
        let master = "#EXTM3U\n\
            #EXT-X-STREAM-INF:BANDWIDTH=900000,CODECS=\"avc1.4d,mp4a.40.2\"\nvideo\n\
            #EXT-X-STREAM-INF:BANDWIDTH=48000,CODECS=\"mp4a.40.5\"\nhe\n\
            #EXT-X-MEDIA:TYPE=AUDIO,NAME=\"a,URI=b\",URI=\"track\"\n\
            #EXT-X-STREAM-INF:BANDWIDTH=320000\n320\n\
            #EXT-X-STREAM-INF:BANDWIDTH=96000\n96\n\
            #EXT-X-STREAM-INF:AVERAGE-BANDWIDTH=1,BANDWIDTH=128000\n128\n";
        assert_eq!(
            variants(master),
            ["128", "96", "320", "he", "track", "video"]
        );
    }

    #[test]
    fn odd_lengths_and_titles_invent_no_segments() {
        let media = Media::parse(
            "#EXT-X-TARGETDURATION:NaN\n#EXTINF:-1\na\n#EXTINF:10,title=\"A\",artist=\"C\"\nb\n",
        )
        .unwrap();
        let found: Vec<_> = media
            .segments
            .iter()
            .map(|s| (&*s.resource.location, s.title.is_some()))
            .collect();
        assert_eq!(found, [("a", false), ("b", true)]);
    }
}
