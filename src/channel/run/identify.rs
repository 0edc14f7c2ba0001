//! What an airing is, by all that is known so far.

use super::{Context, Run, STEP};
use crate::analysis::frames::seconds_of;
use crate::channel::airing::Airing;
use crate::channel::naming::{SHORTEST_SONG, naming};
use crate::channel::{ChannelEvent, Frames, length, overlap};
use crate::library::{Edges, Library};
use crate::model::{Kind, SongId};

impl Run {
    /// `taken_titles` gathers the announcements that name the airings before this one.
    pub(super) fn identify(
        &self,
        airing: &mut Airing,
        firm: Edges,
        taken_titles: &mut Vec<u64>,
        context: &mut Context,
    ) {
        let Context {
            library, titles, ..
        } = context;
        let frames = airing.frames.clone();
        let claims = self.matches.claims(&frames, library);
        let named = |kind| naming(&claims, &frames, firm, kind).map(|claim| claim.song);
        let announced = titles.over(&frames);
        let is_advert = announced.is_some_and(|announced| announced.advert);
        let before = airing.song;
        (airing.kind, airing.song) = match (airing.sounds_like, named(Kind::Spot)) {
            (Kind::Silence, _) => (Kind::Silence, None),
            (_, Some(spot)) => (Kind::Spot, Some(spot)),
            _ if is_advert || self.is_new_spot(&frames) => (Kind::Spot, None),
            (Kind::Music, _) => (Kind::Music, named(Kind::Music)),
            (kind, _) => (kind, None),
        };

        airing.own = airing.own.filter(|&own| library.known(own).is_some());
        if airing.kind != Kind::Music {
            airing
                .own
                .take()
                .into_iter()
                .for_each(|own| library.discard(own));
        } else if airing.song.is_none() && context.learns && length(&frames) >= SHORTEST_SONG {
            airing.own.get_or_insert_with(|| library.add(Kind::Music));
        }
        airing.song = airing.song.or(airing.own);
        self.preview(airing, library);

        let channel = context.name.as_deref().unwrap_or_default();
        let title = (airing.kind == Kind::Music)
            .then(|| titles.naming(&frames, taken_titles, channel))
            .flatten();
        airing.named_by = title.map(|title| title.frame);
        taken_titles.extend(airing.named_by.filter(|_| airing.song.is_some()));
        // In a piece's first seconds, the title in force may still be the last one's.
        let settled =
            announced.filter(|_| firm.end || !firm.start || length(&frames) >= 2 * SHORTEST_SONG);
        airing.announced = title
            .or(settled)
            .map(|title| title.text.clone())
            .filter(|text| !text.is_empty());
        airing.give_title(
            title
                .filter(|_| context.learns)
                .map(|title| title.text.as_str()),
            library,
        );

        let resolved = |song: Option<SongId>| song.map(|song| library.resolve(song));
        if let Some(song) = resolved(airing.song).filter(|&song| Some(song) != resolved(before))
            && airing.kind == Kind::Music
            && !firm.end
        {
            context.events.push_back(ChannelEvent::SongStarted {
                song,
                title: library.title(song),
            });
        }
    }

    pub(super) fn is_new_spot(&self, frames: &Frames) -> bool {
        self.new_spots
            .iter()
            .any(|spot| 10 * overlap(spot, frames) >= 6 * length(frames))
    }

    /// Lets the other channels vote for a new song, and refreshes that ever more rarely as it grows.
    fn preview(&self, airing: &mut Airing, library: &Library) {
        let Some(own) = airing.own else { return };
        let (frames, shown) = (&airing.frames, &airing.previewed);
        if airing.song.map(|song| library.resolve(song)) != Some(library.resolve(own)) {
            if !std::mem::take(&mut airing.previewed).is_empty() {
                library.withdraw_preview(own);
            }
        } else if frames.start != shown.start
            || frames.end.abs_diff(shown.end) > length(shown) / 4 + STEP
        {
            library.preview(own, seconds_of(length(frames)), &self.notes.timbre(frames));
            airing.previewed = frames.clone();
        }
    }
}
