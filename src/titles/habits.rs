//! How one station speaks.

use super::airing::Airing;
use super::fields::unpack;
use super::format::TitleFormat;
use super::layout::{Joint, Layout};
use super::markers::{self, Marker};
use super::name::{Name, Spelling, has_words, key};
use super::parts::{self, Separator, StationName};
use super::slogans::Slogans;
use super::study::study;
use crate::model::Kind;
use serde::{Deserialize, Serialize};

/// Shorter pieces of music may be parts of one song, and teach nothing.
const SHORTEST_SONG: f32 = 45.0;
/// The layout is learned from the lines of this many songs: about an hour and a half.
const MOST_LINES: usize = 24;
/// A longer line is no name, and would be slow to compare with the others.
const MOST_WORDS: usize = 40;
/// So many texts of one airing are kept, in case the likeliest turn out to be slogans.
const MOST_CANDIDATES: usize = 3;
/// The order of artist and title rests on this many comparisons at most, so it can change again.
const MOST_EVIDENCE: i8 = 4;
/// Labels of a song other than the one that is on.
const OTHER_SONG_LABELS: [&str; 14] = [
    "next",
    "up next",
    "next up",
    "coming up",
    "coming next",
    "previous",
    "previously",
    "last played",
    "just played",
    "gleich",
    "als nachstes",
    "a suivre",
    "a continuacion",
    "далее",
];

/// What a text says.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reading {
    Song(Name),
    Advert,
    /// A slogan, a site, a message, or no text at all.
    Nothing,
}

impl Reading {
    pub fn name(self) -> Option<Name> {
        match self {
            Self::Song(name) => Some(name),
            _ => None,
        }
    }
}

/// What is known of one station's texts. It is a few kilobytes, however long it learns.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Habits {
    station: StationName,
    format: Option<TitleFormat>,
    /// The lines that came with the latest songs, each once, oldest first.
    lines: Vec<String>,
    layout: Layout,
    slogans: Slogans,
    /// How much speaks for artist and title standing the other way round than the layout has them.
    swap_evidence: i8,
}

impl Habits {
    pub fn new(station: &str, format: Option<TitleFormat>) -> Self {
        Self {
            station: StationName::new(station),
            format,
            ..Self::default()
        }
    }

    /// Takes a new name or format and keeps what was learned. Returns whether either differs.
    pub fn set_station(&mut self, station: &str, format: Option<TitleFormat>) -> bool {
        let station = StationName::new(station);
        if (&self.station, &self.format) == (&station, &format) {
            return false;
        }
        self.layout = study(&self.lines, &station);
        (self.station, self.format) = (station, format);
        true
    }

    pub fn format(&self) -> Option<&TitleFormat> {
        self.format.as_ref()
    }

    pub fn read(&self, text: &str) -> Reading {
        let unpacked = unpack(text);
        let line = unpacked.text.as_str();
        if unpacked.advert {
            return Reading::Advert;
        }
        if self.slogans.holds(line) || is_about_another_song(line) {
            return Reading::Nothing;
        }
        let name = match &self.format {
            Some(format) => format.read(line),
            None if self.is_swapped() => self.layout.read(line, &self.station).map(Name::swapped),
            None => self.layout.read(line, &self.station),
        };
        if let Some(reading) = self.as_marker(line, name.as_ref()) {
            return reading;
        }
        match name {
            Some(name)
                if !name
                    .artist
                    .as_deref()
                    .is_some_and(|artist| self.station.is_surely(artist)) =>
            {
                Reading::Song(name)
            }
            _ => Reading::Nothing,
        }
    }

    /// The texts that may name an airing of music, likeliest first. Some cannot be read until more
    /// is learned, so the caller keeps them all and asks [`Self::name_in`] each time.
    pub fn candidates<'a>(&self, airing: &Airing<'a>) -> Vec<&'a str> {
        let may_be_a_name = |text: &&str| {
            let line = unpack(text).text;
            let is_unread = || {
                has_words(&self.layout.core(&line, &self.station))
                    && !self.slogans.holds(&line)
                    && !is_about_another_song(&line)
                    && self.as_marker(&line, None).is_none()
            };
            self.read(text).name().is_some() || is_unread()
        };
        let unmarked = airing.ranked().into_iter().filter(|sent| !sent.advert);
        let texts = unmarked.map(|sent| sent.text.as_str());
        texts.filter(may_be_a_name).take(MOST_CANDIDATES).collect()
    }

    /// The first of the texts that names a song, and that name.
    pub fn name_in<'a>(&self, texts: impl IntoIterator<Item = &'a str>) -> Option<(&'a str, Name)> {
        texts
            .into_iter()
            .find_map(|text| Some((text, self.read(text).name()?)))
    }

    /// Learns from a finished airing. Returns whether earlier texts may now read differently.
    pub fn learn(&mut self, airing: &Airing) -> bool {
        let (Kind::Music, Some(song)) = (airing.kind, airing.song) else {
            return false;
        };
        if airing.seconds < SHORTEST_SONG {
            return false;
        }
        let slogans_changed = self.slogans.learn(airing, song, self.lines.len() > 1);
        if slogans_changed {
            self.lines.retain(|line| !self.slogans.holds(line));
        }
        let new_line = self.new_line(airing);
        if new_line.is_none() && !slogans_changed {
            return false;
        }
        self.lines.extend(new_line);
        self.lines
            .drain(..self.lines.len().saturating_sub(MOST_LINES));
        let layout = study(&self.lines, &self.station);
        let layout_changed = layout != self.layout;
        self.layout = layout;
        slogans_changed || layout_changed
    }

    /// Learns from what other stations call the song that this one calls `own`, with one name for
    /// each of them. Returns whether earlier texts now read differently.
    pub fn compare(&mut self, own: &Name, others: &[Name]) -> bool {
        if self.format.is_some() || own.artist.is_none() {
            return false;
        }
        let own = Spelling::of(own);
        let others = others
            .iter()
            .filter(|other| other.artist.is_some())
            .map(Spelling::of);
        let (reversed, alike): (Vec<_>, Vec<_>) = others
            .filter(|other| other.agrees_with(&own))
            .partition(|other| other.is_reverse_of(&own));
        // This station has a vote too, so one against one proves nothing.
        let is_wrong = reversed.len() > alike.len() + 1;
        if !is_wrong && alike.len() <= reversed.len() {
            return false;
        }
        let was_swapped = self.is_swapped();
        let evidence = if is_wrong == was_swapped { -1 } else { 1 };
        self.swap_evidence =
            (self.swap_evidence.saturating_add(evidence)).clamp(-MOST_EVIDENCE, MOST_EVIDENCE);
        was_swapped != self.is_swapped()
    }

    fn is_swapped(&self) -> bool {
        self.format.is_none() && self.swap_evidence > 0
    }

    /// The line that came with a song, even if it cannot be read yet, unless it is known already.
    fn new_line(&self, airing: &Airing) -> Option<String> {
        let texts = self.candidates(airing);
        let named = self.name_in(texts.iter().copied()).map(|named| named.0);
        let line = unpack(named.or(texts.first().copied())?).text;
        if line.split(' ').count() > MOST_WORDS {
            return None;
        }
        let own = key(&line);
        self.lines
            .iter()
            .all(|known| key(known) != own)
            .then_some(line)
    }

    /// A line marks a break if it says nothing else, or if the marker stands where no song's name
    /// would have one: as an identifier, as a label, or as the artist.
    fn as_marker(&self, line: &str, name: Option<&Name>) -> Option<Reading> {
        let mut parts = parts::split(line);
        parts.retain(|part| {
            let text = part.text;
            !(self.station.is(text)
                || parts::is_placeholder(text)
                || parts::is_address(text)
                || self.layout.fixed.contains(&key(text)))
        });
        let found: Vec<Option<Marker>> = parts
            .iter()
            .map(|part| markers::marker(part.text))
            .collect();
        let Some(&strongest) = found.iter().flatten().max() else {
            let is_promise = parts.len() == 1 && markers::promises_to_return(line);
            return is_promise.then_some(Reading::Advert);
        };
        let says_nothing_else = parts
            .iter()
            .zip(&found)
            .all(|(part, marker)| marker.is_some() || parts::is_figure(part.text));
        let is_label = found[0].is_some()
            && parts
                .get(1)
                .and_then(|part| part.after)
                .is_some_and(|(_, written)| written.starts_with(':'))
            && self.layout.joint != Joint::Separator(Separator::Colon);
        let artist = name.and_then(|name| markers::marker(name.artist.as_deref()?));
        let is_sure = strongest == Marker::Coded
            || artist == Some(Marker::Plain)
            || found.iter().flatten().count() > 1;
        if !(says_nothing_else || is_label || is_sure) {
            None
        } else if strongest == Marker::End {
            Some(Reading::Nothing)
        } else {
            Some(Reading::Advert)
        }
    }
}

/// "Up next: Artist - Title". There is a band called Next, so the label needs a name after it.
fn is_about_another_song(line: &str) -> bool {
    let parts = parts::split(line);
    parts.len() > 2
        && parts[1].separator() != Some(Separator::Dash)
        && OTHER_SONG_LABELS.contains(&key(parts[0].text).as_str())
}
