//! The texts that a station has sent since its last final row.

use crate::identity::Says;
use crate::library::Announcement;
use crate::titles::{Name, Reading};

/// A station that sends more in a few minutes says nothing by them.
const MOST_REMEMBERED: usize = 128;

#[derive(Default)]
pub(super) struct Titles {
    announcements: Vec<Announcement>,
    /// The song that it named last.
    song: Option<Name>,
    /// The station has sent no title since the last interruption.
    is_carried_over: bool,
}

impl Titles {
    /// Returns whether this suggests a cut: it names another song, or starts or ends an advert.
    pub fn announce(&mut self, frame: u64, text: &str, reading: Reading) -> bool {
        self.is_carried_over = false;
        let last = self.announcements.last();
        let was_advert = last.is_some_and(|last| last.says == Says::Advert);
        let is_advert = reading == Reading::Advert;
        if last.is_some_and(|last| last.text == text && was_advert == is_advert) {
            return false;
        }
        let says = match reading {
            Reading::Advert => Says::Advert,
            Reading::Song(name)
                if self
                    .song
                    .as_ref()
                    .is_none_or(|last| !last.agrees_with(&name)) =>
            {
                self.song = Some(name);
                Says::Song
            }
            _ => Says::Other,
        };
        self.announcements.pop_if(|last| last.frame == frame);
        let is_first = self.announcements.is_empty();
        if self.announcements.len() == MOST_REMEMBERED {
            self.announcements.remove(MOST_REMEMBERED / 2);
        }
        let text = text.to_owned();
        self.announcements.push(Announcement { frame, text, says });
        !is_first && (says == Says::Song || was_advert != is_advert)
    }

    pub fn all(&self) -> &[Announcement] {
        &self.announcements
    }

    pub fn latest(&self) -> Option<&str> {
        let last = self.announcements.last()?;
        Some(last.text.as_str()).filter(|text| !text.is_empty())
    }

    /// For a new tape, whose frames count from zero. The last title stays in force.
    pub fn restart(&mut self) {
        self.forget_before(u64::MAX);
        self.announcements
            .iter_mut()
            .for_each(|last| last.frame = 0);
        self.is_carried_over = true;
    }

    /// Drops the title from before the interruption, unless the station has sent it again.
    pub fn drop_carried_over(&mut self) {
        if self.is_carried_over {
            *self = Self::default();
        }
    }

    pub fn forget_before(&mut self, frame: u64) {
        let in_force = self
            .announcements
            .iter()
            .rposition(|own| own.frame <= frame);
        self.announcements.drain(..in_force.unwrap_or(0));
    }
}
