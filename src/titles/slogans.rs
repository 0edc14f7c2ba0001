//! Finds the texts that do not change with the audio.

use super::airing::Airing;
use super::name::key;
use crate::model::SongId;
use serde::{Deserialize, Serialize};

/// Sightings further apart than this many songs do not add up: one song may be known by two ids.
const WINDOW: u32 = 8;
/// A text that was sent for this many songs is a slogan.
const SONGS_OF_A_SLOGAN: usize = 3;
const MOST_SLOGANS: usize = 64;
const MOST_SUSPECTS: usize = 48;

/// A hash of a text's key. It is FNV-1a, because it is stored and must never change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct TextId(u64);

impl TextId {
    fn of(text: &str) -> Self {
        let step = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
        Self(key(text).bytes().fold(0xcbf2_9ce4_8422_2325, step))
    }
}

/// A text, and the songs over which it was lately seen.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Suspect {
    text: TextId,
    songs: Vec<SongId>,
    /// The count of songs heard when it was last seen.
    last_seen: u32,
    /// Another text with which it last took turns.
    beside: Option<TextId>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Slogans {
    /// Both lists have the least recently seen first.
    known: Vec<Suspect>,
    suspects: Vec<Suspect>,
    songs_heard: u32,
}

impl Slogans {
    pub fn holds(&self, text: &str) -> bool {
        let text = TextId::of(text);
        self.known.iter().any(|slogan| slogan.text == text)
    }

    /// Notes the texts over a song, and returns whether the slogans changed. On a station that
    /// `names_songs`, a text that merely stays is likelier to be a stuck title, and gets longer.
    pub fn learn(&mut self, airing: &Airing, song: SongId, names_songs: bool) -> bool {
        self.songs_heard = self.songs_heard.wrapping_add(1);
        let mut seen: Vec<(TextId, bool)> = Vec::new();
        for sent in airing.texts {
            if airing.inner_seconds(sent) > 0.0 && !sent.text.is_empty() {
                let (text, is_fresh) = (TextId::of(&sent.text), airing.is_fresh(sent));
                match seen.iter_mut().find(|known| known.0 == text) {
                    Some(known) => known.1 |= is_fresh,
                    None => seen.push((text, is_fresh)),
                }
            }
        }
        let fresh: Vec<TextId> = seen.iter().filter(|own| own.1).map(|own| own.0).collect();

        let mut changed = false;
        for &(text, is_fresh) in &seen {
            let known = take(&mut self.known, text);
            let was_slogan = known.is_some();
            let mut suspect = known
                .or_else(|| take(&mut self.suspects, text))
                .unwrap_or(Suspect {
                    text,
                    songs: Vec::new(),
                    last_seen: self.songs_heard,
                    beside: None,
                });
            let was_away = self.songs_heard.wrapping_sub(suspect.last_seen) > WINDOW;
            suspect.last_seen = self.songs_heard;
            let is_slogan = if was_slogan {
                // A title that once stuck for long comes back alone, with the song that it began on.
                !(was_away && fresh == [text] && suspect.songs.first() == Some(&song))
            } else {
                let others: Vec<TextId> = fresh
                    .iter()
                    .copied()
                    .filter(|&other| is_fresh && other != text)
                    .collect();
                let needed = SONGS_OF_A_SLOGAN + usize::from(names_songs && !is_fresh);
                suspect.is_exposed_by(song, &others, was_away) || suspect.songs.len() >= needed
            };
            changed |= is_slogan != was_slogan;
            if is_slogan {
                push(&mut self.known, suspect, MOST_SLOGANS);
            } else if !was_slogan {
                push(&mut self.suspects, suspect, MOST_SUSPECTS);
            }
        }
        changed
    }
}

impl Suspect {
    /// Notes a sighting. Returns whether the text has now taken turns with two songs' titles.
    fn is_exposed_by(&mut self, song: SongId, others: &[TextId], was_away: bool) -> bool {
        if was_away {
            (self.songs, self.beside) = (Vec::new(), None);
        }
        if self.songs.contains(&song) {
            return false;
        }
        self.songs.push(song);
        let before = std::mem::replace(&mut self.beside, others.first().copied());
        before.is_some_and(|before| !others.is_empty() && !others.contains(&before))
    }
}

fn take(list: &mut Vec<Suspect>, text: TextId) -> Option<Suspect> {
    let at = list.iter().position(|suspect| suspect.text == text)?;
    Some(list.remove(at))
}

fn push(list: &mut Vec<Suspect>, suspect: Suspect, most: usize) {
    if list.len() >= most {
        list.remove(0);
    }
    list.push(suspect);
}
