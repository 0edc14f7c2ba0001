//! Which of a station's announcements names which song.
//!
//! Titles run seconds early or late, stick when the playout fails, and are often slogans.

use super::{Frames, length, overlap};
use crate::analysis::frames::frames_in;
use crate::library::Library;
use crate::model::SongId;
use std::collections::VecDeque;

/// A title that comes this soon after a song's start is that song's, even before it has lasted.
const LATEST_TITLE: u64 = frames_in(20.0);
/// A text that stays over this many songs is a slogan, or stuck.
const SONGS_OF_A_SLOGAN: usize = 3;
/// Shorter pieces may be parts of one song, and say nothing about a title.
const SHORTEST_WITNESS: u64 = frames_in(45.0);
const MOST_REMEMBERED: usize = 64;

#[derive(Clone)]
pub(super) struct Announcement {
    /// When it came, which also tells it from any other.
    pub frame: u64,
    pub text: String,
    pub advert: bool,
    /// It has named a song that is final, and names no other.
    spent: bool,
}

#[derive(Default)]
pub(super) struct Titles {
    announcements: VecDeque<Announcement>,
    /// Texts, and the songs over which they stayed.
    seen_over: VecDeque<(String, SongId)>,
    slogans: VecDeque<String>,
    /// The station has sent no title since the last interruption.
    is_carried_over: bool,
}

impl Titles {
    /// Returns whether this changes a title, which suggests a cut.
    pub fn announce(&mut self, frame: u64, text: &str, advert: bool) -> bool {
        self.is_carried_over = false;
        if self
            .announcements
            .back()
            .is_some_and(|last| last.text == text && last.advert == advert)
        {
            return false;
        }
        self.announcements.pop_back_if(|last| last.frame == frame);
        let is_change = !self.announcements.is_empty();
        push_bounded(
            &mut self.announcements,
            Announcement {
                frame,
                text: text.to_owned(),
                advert,
                spent: false,
            },
        );
        is_change
    }

    pub fn latest(&self) -> Option<&str> {
        self.announcements
            .back()
            .map(|last| last.text.as_str())
            .filter(|text| !text.is_empty())
    }

    /// The text of the announcement that came at `frame`.
    pub fn text_at(&self, frame: Option<u64>) -> Option<&str> {
        self.announcements
            .iter()
            .find(|own| Some(own.frame) == frame)
            .map(|own| own.text.as_str())
    }

    /// For a new run, whose frames count from zero. The last title stays in force.
    pub fn restart(&mut self) {
        let last = self.announcements.pop_back();
        self.announcements = last
            .map(|last| Announcement {
                frame: 0,
                spent: false,
                ..last
            })
            .into_iter()
            .collect();
        self.is_carried_over = true;
    }

    /// Drops the title from before the interruption, unless the station has sent it again.
    pub fn drop_carried_over(&mut self) {
        if self.is_carried_over {
            self.announcements.clear();
        }
    }

    /// Each announcement, and for how many frames of `piece` it was in force.
    fn in_force(&self, piece: &Frames) -> impl Iterator<Item = (&Announcement, u64)> {
        let ends = self
            .announcements
            .iter()
            .skip(1)
            .map(|next| next.frame)
            .chain([u64::MAX]);
        let spans = self.announcements.iter().zip(ends);
        let lasting = spans.map(|(own, end)| (own, overlap(&(own.frame..end), piece)));
        lasting.filter(|&(own, frames)| frames > 0 && (own.advert || !own.text.is_empty()))
    }

    /// What was announced for most of the piece.
    pub fn over(&self, piece: &Frames) -> Option<&Announcement> {
        let longest = self.in_force(piece).max_by_key(|&(_, frames)| frames);
        longest
            .filter(|&(_, frames)| 2 * frames >= length(piece))
            .map(|(own, _)| own)
    }

    /// Whether the announcement that came at `frame` was in force for most of the piece and has
    /// been replaced since, so that it was not stuck.
    pub fn lasted_over(&self, frame: Option<u64>, piece: &Frames) -> bool {
        let is_it = |own: &Announcement| Some(own.frame) == frame;
        self.over(piece).is_some_and(is_it) && !self.announcements.back().is_some_and(is_it)
    }

    /// The announcement that names the song in `piece`, other than those `taken` by earlier ones.
    pub fn naming(&self, piece: &Frames, taken: &[u64], channel: &str) -> Option<&Announcement> {
        let candidates = self.in_force(piece).filter(|&(own, frames)| {
            let is_in_time =
                own.frame.abs_diff(piece.start) < LATEST_TITLE && 4 * frames >= length(piece);
            let is_free = !own.spent && !own.advert && !taken.contains(&own.frame);
            is_free
                && (is_in_time || 2 * frames >= length(piece))
                && self.may_name_a_song(&own.text, channel)
        });
        candidates
            .max_by_key(|&(_, frames)| frames)
            .map(|(own, _)| own)
    }

    fn may_name_a_song(&self, text: &str, channel: &str) -> bool {
        let Some((artist, song)) = [" - ", " – ", " — "]
            .iter()
            .find_map(|dash| text.split_once(dash))
        else {
            return false;
        };
        let is_a_name = |part: &str| {
            let part = part.trim().to_lowercase();
            let is_address = part.contains("://") || part.starts_with("www.");
            part.chars().any(char::is_alphanumeric)
                && !is_address
                && part != channel.to_lowercase()
                && part != "unknown"
        };
        is_a_name(artist) && is_a_name(song) && !self.slogans.iter().any(|slogan| slogan == text)
    }

    /// Notes a final song and the announcement that named it. A text that has now stayed over
    /// several songs is taken back from them.
    pub fn settle(
        &mut self,
        piece: &Frames,
        song: SongId,
        named_by: Option<u64>,
        library: &Library,
    ) {
        for own in self
            .announcements
            .iter_mut()
            .filter(|own| Some(own.frame) == named_by)
        {
            own.spent = true;
        }
        let Some(text) = self
            .over(piece)
            .filter(|_| length(piece) >= SHORTEST_WITNESS)
            .map(|own| own.text.clone())
        else {
            return;
        };
        push_bounded(&mut self.seen_over, (text.clone(), song));
        let songs: Vec<SongId> = self
            .seen_over
            .iter()
            .filter(|(seen, _)| *seen == text)
            .map(|&(_, song)| song)
            .collect();
        let mut distinct: Vec<SongId> = songs.iter().map(|&song| library.resolve(song)).collect();
        distinct.sort_unstable();
        distinct.dedup();
        if distinct.len() >= SONGS_OF_A_SLOGAN {
            songs
                .iter()
                .for_each(|&song| library.withdraw_title(song, &text));
            if !self.slogans.contains(&text) {
                push_bounded(&mut self.slogans, text);
            }
        }
    }

    pub fn forget_before(&mut self, frame: u64) {
        while self
            .announcements
            .get(1)
            .is_some_and(|next| next.frame <= frame)
        {
            self.announcements.pop_front();
        }
    }
}

fn push_bounded<T>(queue: &mut VecDeque<T>, item: T) {
    if queue.len() == MOST_REMEMBERED {
        queue.pop_front();
    }
    queue.push_back(item);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Kind;

    fn seconds(start: f64, end: f64) -> Frames {
        frames_in(start)..frames_in(end)
    }

    fn titles(announced: &[(f64, &str)]) -> Titles {
        let mut titles = Titles::default();
        for (at, text) in announced {
            titles.announce(frames_in(*at), text, false);
        }
        titles
    }

    fn name(titles: &Titles, piece: Frames, taken: &[u64]) -> Option<String> {
        titles
            .naming(&piece, taken, "Harbour FM")
            .map(|own| own.text.clone())
    }

    #[test]
    fn an_early_or_late_title_names_its_own_song() {
        for change in [192.0, 208.0] {
            let titles = titles(&[(0.0, "A - One"), (change, "B - Two")]);
            assert_eq!(name(&titles, seconds(0.0, 200.0), &[]).unwrap(), "A - One");
            assert_eq!(
                name(&titles, seconds(200.0, 212.0), &[0]).unwrap(),
                "B - Two"
            );
        }
    }

    #[test]
    fn the_next_songs_title_does_not_name_an_untitled_one() {
        assert_eq!(
            name(&titles(&[(192.0, "B - Two")]), seconds(0.0, 200.0), &[]),
            None
        );
    }

    #[test]
    fn a_title_outlives_a_long_outage_only_if_it_is_sent_again() {
        for is_sent_again in [false, true] {
            let mut titles = titles(&[(0.0, "A - One")]);
            titles.restart();
            if is_sent_again {
                titles.announce(0, "A - One", false);
            }
            titles.drop_carried_over();
            assert_eq!(titles.latest(), is_sent_again.then_some("A - One"));
        }
    }

    #[test]
    fn slogans_name_nothing() {
        for text in [
            "The best mix",
            "harbour fm - The best mix",
            "Listen - www.example.org",
            " - ",
            "Unknown - Unknown",
        ] {
            assert_eq!(
                name(&titles(&[(0.0, text)]), seconds(0.0, 200.0), &[]),
                None,
                "{text}"
            );
        }
    }

    #[test]
    fn a_title_that_stays_over_three_songs_is_withdrawn() {
        let library = Library::temporary().unwrap();
        let mut titles = titles(&[(0.0, "A - One")]);
        let first = library.add(Kind::Music);
        library.offer_title(first, "A - One", crate::library::TitleSource::Station);
        titles.settle(&seconds(0.0, 200.0), first, Some(0), &library);
        assert_eq!(name(&titles, seconds(200.0, 400.0), &[]), None);
        titles.settle(
            &seconds(200.0, 400.0),
            library.add(Kind::Music),
            None,
            &library,
        );
        assert_eq!(library.title(first).unwrap(), "A - One");
        titles.settle(
            &seconds(400.0, 600.0),
            library.add(Kind::Music),
            None,
            &library,
        );
        assert_eq!(library.title(first), None);
    }
}
