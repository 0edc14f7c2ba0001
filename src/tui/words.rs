//! Numbers, times and names, as the screen words them.

use crate::model::{ClusterId, Kind, SongId};
use crate::protocol::Playback;
use jiff::{Timestamp, ZonedDateTime};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

pub use crate::text::clock;

/// Playback always runs a few seconds behind the analysis; up to here that is still "live".
const LIVE_WITHIN_SECONDS: f64 = 10.0;
/// Follow mode stays further behind, to leave a break before it is heard.
const LIVE_WHEN_FOLLOWING_WITHIN_SECONDS: f64 = 16.0;

/// Like [`clock`], in at most five cells.
pub fn short_clock(seconds: f64) -> String {
    match seconds as u64 / 60 {
        0..60 => clock(seconds),
        minutes @ 60..6000 => format!("{}h{:02}", minutes / 60, minutes % 60),
        minutes => format!("{}d", minutes / 1440),
    }
}

/// `None` unless a channel is playing, and further behind than playback stays by itself.
pub fn behind_live(playback: &Playback) -> Option<String> {
    let live_within = if playback.follow {
        LIVE_WHEN_FOLLOWING_WITHIN_SECONDS
    } else {
        LIVE_WITHIN_SECONDS
    };
    let seconds = playback.playhead.as_ref()?.seconds_behind;
    (seconds >= live_within).then(|| format!("{} behind", clock(seconds)))
}

/// The local time, with the date unless it is today.
pub fn when(time: Timestamp, now: &ZonedDateTime) -> String {
    let time = time.to_zoned_datetime(now.time_zone().clone());
    let pattern = if time.date() == now.date() {
        "%H:%M:%S"
    } else if time.year() == now.year() {
        "%b %d %H:%M"
    } else {
        "%Y-%m-%d"
    };
    time.strftime(pattern).to_string()
}

/// In at most six cells.
pub fn bytes(count: u64) -> String {
    scaled(count, ["kB", "MB", "GB", "TB"])
}

/// In at most ten cells.
pub fn bit_rate(bits_per_second: u64) -> String {
    scaled(bits_per_second, ["kbit/s", "Mbit/s", "Gbit/s", "Tbit/s"])
}

/// Three cells of number, in the first of `units` (thousands, millions and so on) that allows it.
fn scaled(count: u64, units: [&str; 4]) -> String {
    let (mut number, mut unit) = (count as f64 / 1e3, 0);
    while number >= 999.5 && unit + 1 < units.len() {
        (number, unit) = (number / 1e3, unit + 1);
    }
    let decimals = usize::from(unit > 0 && number < 9.95);
    format!("{number:.decimals$} {}", units[unit])
}

pub fn percent(share: f32) -> String {
    format!("{:.0}%", share * 100.0)
}

/// "1 song", "2 songs".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// What to call a stretch of a channel, titled or not.
pub fn title(kind: Kind, song: Option<SongId>, title: Option<&str>) -> String {
    match (kind, title, song) {
        (Kind::Music | Kind::Spot, Some(title), _) => title.to_owned(),
        (Kind::Music, None, Some(song)) => format!("Song {song}"),
        (Kind::Music, None, None) => "new song".to_owned(),
        (Kind::Spot, None, _) => "advert or jingle".to_owned(),
        (Kind::Gap, ..) => "offline or not watched".to_owned(),
        (kind, ..) => kind.to_string(),
    }
}

/// Makes "Artist - Title" fit by shortening the artist first, since the title tells songs apart.
pub fn title_within(whole: &str, width: u16) -> String {
    /// Less of an artist than this says nothing.
    const SHORTEST_ARTIST: usize = 3;
    let fits = whole.width() <= width.into();
    let (false, Some((artist, title))) = (fits, whole.split_once(" - ")) else {
        return whole.to_owned();
    };
    let room = usize::from(width).saturating_sub(title.width() + "… - ".width());
    if room < SHORTEST_ARTIST {
        return title.to_owned();
    }
    let mut artist = artist.to_owned();
    while artist.width() > room {
        artist.pop();
    }
    format!("{}… - {title}", artist.trim_end())
}

/// A cluster's number, as `tunewatch clusters` prints it. It says what the colour says.
pub fn cluster(cluster: Option<ClusterId>) -> String {
    cluster.map_or_else(String::new, |id| format!("#{}", id.0))
}

/// Breaks at spaces, and inside a word only if it is longer than a line.
pub fn wrap(text: &str, width: u16) -> Vec<String> {
    let width = usize::from(width);
    let mut lines = Vec::new();
    let mut line = String::new();
    for word in text.split_whitespace() {
        if !line.is_empty() {
            if line.width() + 1 + word.width() > width {
                lines.push(std::mem::take(&mut line));
            } else {
                line.push(' ');
            }
        }
        for character in word.chars() {
            if !line.is_empty() && line.width() + character.width().unwrap_or(0) > width {
                lines.push(std::mem::take(&mut line));
            }
            line.push(character);
        }
    }
    lines.push(line);
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_short_clock_fits_five_cells_for_years() {
        let shown = [59.9, 3599.0, 3600.0, 359_999.0, 4e7].map(short_clock);
        assert_eq!(shown, ["0:59", "59:59", "1h00", "99h59", "462d"]);
    }

    #[test]
    fn an_amount_never_outgrows_its_place_in_the_header() {
        let shown = [0, 999_499, 999_500, 9_960_000, 28_400_000_000, 4 << 40].map(bytes);
        assert_eq!(
            shown,
            ["0 kB", "999 kB", "1.0 MB", "10 MB", "28 GB", "4.4 TB"]
        );
    }

    #[test]
    fn the_artist_gives_way_to_the_title() {
        let shown = [30, 22, 14].map(|width| title_within("Jonathan Coulton - Code Monkey", width));
        assert_eq!(
            shown,
            [
                "Jonathan Coulton - Code Monkey",
                "Jonatha… - Code Monkey",
                "Code Monkey"
            ]
        );
    }

    #[test]
    fn wrapping_keeps_every_character_within_the_width() {
        let text = "cannot reach http://radio.example/a/very/long/path 夜に駆ける夜に駆ける now";
        for width in 2..40 {
            let lines = wrap(text, width);
            assert!(lines.iter().all(|line| line.width() <= width.into()));
            assert_eq!(lines.concat().replace(' ', ""), text.replace(' ', ""));
        }
    }
}
