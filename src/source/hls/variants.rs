//! Which of a master playlist's variants to listen to.

use super::syntax::{Line, attribute, lines};
use std::collections::{BTreeMap, HashSet};

/// Above this, more bits cost money and change nothing that a listener or the analysis hears.
const AMPLE_BITS_PER_SECOND: u64 = 200_000;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    SoundOnly,
    /// The separate sound of a variant with pictures.
    SoundTrack,
    WithPictures,
    /// A variant whose sound is said to be elsewhere.
    Doubtful,
}

/// The addresses to try, the best first. Sound without pictures comes first, then plain AAC before
/// HE-AAC, then the highest bit rate that is not wasteful. Among variants with pictures the
/// cheapest is best.
pub fn ranked(text: &str) -> Vec<String> {
    let groups = default_renditions(text);
    let (mut ranked, mut described) = (Vec::new(), "");
    for line in lines(text) {
        match line {
            Line::Tag("EXT-X-STREAM-INF", list) => described = list,
            Line::Tag(..) => {}
            Line::Location(location) => {
                let list = std::mem::take(&mut described);
                let (kind, is_thin, cost) = rank(list);
                match attribute(list, "AUDIO").and_then(|group| *groups.get(group)?) {
                    Some(track) => ranked.extend([
                        ((kind.min(Kind::SoundTrack), is_thin, cost), track),
                        ((Kind::Doubtful, is_thin, cost), location),
                    ]),
                    None => ranked.push(((kind, is_thin, cost), location)),
                }
            }
        }
    }
    // Some playlists forget to tie their variants to the groups.
    let tracks = groups.into_values().flatten();
    ranked.extend(tracks.map(|track| ((Kind::SoundTrack, true, u64::MAX), track)));
    ranked.sort_by_key(|&(rank, _)| rank);
    let mut seen = HashSet::new();
    ranked.retain(|&(_, location)| seen.insert(location));
    ranked
        .into_iter()
        .map(|(_, location)| location.to_owned())
        .collect()
}

fn rank(variant: &str) -> (Kind, bool, u64) {
    let codecs = attribute(variant, "CODECS").unwrap_or_default();
    let has = |names: &[&str]| names.iter().any(|name| codecs.contains(name));
    let bits = attribute(variant, "BANDWIDTH").and_then(|bits| bits.parse().ok());
    let bits: u64 = bits.unwrap_or(0);
    let is_thin = has(&["mp4a.40.5", "mp4a.40.29", "mp4a.40.42", "c-3"]);
    if attribute(variant, "RESOLUTION").is_some() || has(&["avc", "hvc", "hev", "av01", "vp09"]) {
        (Kind::WithPictures, is_thin, bits)
    } else {
        let cost = AMPLE_BITS_PER_SECOND.checked_sub(bits).unwrap_or(bits);
        (Kind::SoundOnly, is_thin, cost)
    }
}

/// For each audio group, where its default rendition is: `None` if inside the variant. The others
/// are other languages or commentaries, and are never played.
fn default_renditions(text: &str) -> BTreeMap<&str, Option<&str>> {
    let mut groups = BTreeMap::new();
    for line in lines(text) {
        if let Line::Tag("EXT-X-MEDIA", list) = line
            && attribute(list, "TYPE") == Some("AUDIO")
        {
            let location = attribute(list, "URI");
            let is = |flag| attribute(list, flag) == Some("YES");
            let claim = (is("DEFAULT"), location.is_none(), is("AUTOSELECT"));
            let group = attribute(list, "GROUP-ID").unwrap_or_default();
            let best = groups.entry(group).or_insert((claim, location));
            if claim > best.0 {
                *best = (claim, location);
            }
        }
    }
    groups
        .into_iter()
        .map(|(group, (_, location))| (group, location))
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
        assert_eq!(ranked(master), ["128", "96", "320", "he", "track", "video"]);
    }

    #[test]
    fn the_default_rendition_is_played_wherever_it_is() {
        let master = |default: &str, variant: &str| {
            ranked(&format!(
                "#EXT-X-MEDIA:TYPE=AUDIO,GROUP-ID=\"a\",AUTOSELECT=YES,URI=\"commentary\"\n\
                 #EXT-X-MEDIA:TYPE=AUDIO,GROUP-ID=\"a\",DEFAULT=YES{default}\n\
                 #EXT-X-STREAM-INF:BANDWIDTH=1,AUDIO=\"a\"{variant}\nvariant\n"
            ))
        };
        for variant in ["", ",RESOLUTION=640x360"] {
            assert_eq!(master("", variant), ["variant"]);
            assert_eq!(master(",URI=\"main\"", variant), ["main", "variant"]);
        }
    }
}
