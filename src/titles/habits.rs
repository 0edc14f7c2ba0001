//! How one station speaks.

use super::airing::{Airing, Sent};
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
/// The evidence at which artist and title change places, and the most that is kept either way.
const EVIDENCE_TO_SWAP: i8 = 3;
const MOST_EVIDENCE: i8 = 12;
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

    /// The name that the station gave to an airing of music, if it gave one.
    pub fn naming(&self, airing: &Airing) -> Option<Name> {
        self.read(&self.naming_text(airing)?.text).name()
    }

    /// The text from which [`Self::naming`] reads the name.
    pub fn naming_text<'a>(&self, airing: &Airing<'a>) -> Option<&'a Sent> {
        airing.likeliest(|sent| !sent.advert && matches!(self.read(&sent.text), Reading::Song(_)))
    }

    /// Whether the station marked the airing as an advert.
    pub fn marks_advert(&self, airing: &Airing) -> bool {
        airing.is_mostly(|sent| sent.advert || self.read(&sent.text) == Reading::Advert)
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
        self.lines.extend(new_line.clone());
        self.lines
            .drain(..self.lines.len().saturating_sub(MOST_LINES));
        let layout = study(&self.lines, &self.station);
        let layout_changed = layout != self.layout;
        self.layout = layout;
        let order_changed = new_line.is_some() && self.weigh_order(self.recurring_side());
        slogans_changed || layout_changed || order_changed
    }

    /// Learns from what other stations call the song that this one calls `own`, with one name for
    /// each of them. Returns whether earlier texts now read differently.
    pub fn compare(&mut self, own: &Name, others: &[Name]) -> bool {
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
        let for_swapping = is_wrong != self.is_swapped();
        self.weigh_order(if for_swapping {
            EVIDENCE_TO_SWAP
        } else {
            -EVIDENCE_TO_SWAP
        })
    }

    fn is_swapped(&self) -> bool {
        self.format.is_none() && self.swap_evidence >= EVIDENCE_TO_SWAP
    }

    /// Returns whether the order changed.
    fn weigh_order(&mut self, evidence: i8) -> bool {
        let was_swapped = self.is_swapped();
        self.swap_evidence = self
            .swap_evidence
            .saturating_add(evidence)
            .clamp(-MOST_EVIDENCE, MOST_EVIDENCE);
        was_swapped != self.is_swapped()
    }

    /// Artists come back with other songs far more often than titles do with other artists. This
    /// is 1 if the newest line repeats only an earlier "title", and -1 if only an earlier "artist".
    fn recurring_side(&self) -> i8 {
        let names = self.lines.iter().rev().map(|line| {
            let name = self.layout.read(line, &self.station)?;
            Some((key(&name.artist?), key(&name.title)))
        });
        let names: Vec<_> = names.collect();
        let Some((Some(newest), earlier)) = names.split_first() else {
            return 0;
        };
        let same_artist = earlier.iter().flatten().any(|name| name.0 == newest.0);
        let same_title = earlier.iter().flatten().any(|name| name.1 == newest.1);
        i8::from(same_title) - i8::from(same_artist)
    }

    /// The line that came with a song, even if it cannot be read yet, unless it is known already.
    fn new_line(&self, airing: &Airing) -> Option<String> {
        let may_be_a_name = |sent: &Sent| {
            let line = unpack(&sent.text).text;
            !sent.advert
                && has_words(&self.layout.core(&line, &self.station))
                && !self.slogans.holds(&line)
                && !is_about_another_song(&line)
                && self.as_marker(&line, None).is_none()
        };
        let sent = self
            .naming_text(airing)
            .or_else(|| airing.likeliest(may_be_a_name))?;
        let line = unpack(&sent.text).text;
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
