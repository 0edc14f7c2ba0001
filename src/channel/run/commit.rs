//! An airing becomes final.

use super::{Context, Run};
use crate::channel::airing::{Airing, Before};
use crate::channel::lesson::{Lesson, Titled};
use crate::channel::matches::Target;
use crate::channel::{ChannelEvent, Frames, length, overlap};
use crate::library::{Edges, Label};
use crate::model::{Kind, Ticks};
use jiff::Timestamp;

impl Run {
    pub(super) fn commit(&mut self, airing: &mut Airing, firm: Edges, context: &mut Context) {
        let library = &context.library;
        let frames = airing.frames.clone();
        let mut hook = None;
        if context.learns {
            let _turn = library.take_turn();
            let claims = self.matches.claims(&frames, library);
            let lesson = Lesson {
                library,
                tape: &self.tape,
                notes: &self.notes,
                frames: frames.clone(),
                firm,
                started: airing.started.unwrap_or_else(Timestamp::now),
                claims: &claims,
            };
            match (airing.kind, airing.song) {
                (Kind::Music, Some(song)) => {
                    let is_rest = |before: &Before| {
                        let titled = match airing.named_by {
                            Some(_) => Titled::Anew,
                            None if context.titles.lasted_over(before.named_by, &frames) => {
                                Titled::AsBefore
                            }
                            None => Titled::Not,
                        };
                        lesson.is_rest_of(before, song, titled)
                    };
                    let learned = match airing.before.filter(is_rest) {
                        Some(before) => lesson.rest_of(&before, song, airing.own),
                        None => lesson.music(song, airing.own),
                    };
                    if let Some(own) = airing.own {
                        library.withdraw_preview(own);
                    }
                    airing.song = Some(learned.song);
                    let title = context.titles.text_at(airing.named_by);
                    airing.give_title(title, library);
                    context
                        .titles
                        .settle(&frames, learned.song, airing.named_by, library);
                    hook = learned.hook;
                }
                (Kind::Spot, Some(spot)) => library.heard(spot, lesson.started),
                (Kind::Spot, None) if self.is_new_spot(&frames) => {
                    let spot = lesson.new_spot();
                    library.heard(spot, lesson.started);
                    airing.song = Some(spot);
                }
                (Kind::Silence, _) => {}
                _ if self.is_echo(&frames) => {}
                _ => lesson.pool(),
            }
        }
        self.labels.push_back(Label {
            frames: frames.clone(),
            kind: airing.kind,
            song: airing.song.map(|song| library.resolve(song)),
        });
        let segment = self.segment(airing, library);
        let at = |seconds| segment.start + Ticks::of_seconds(seconds);
        let hook = hook.map(|hook| at(hook.start)..at(hook.end));
        let votes = if airing.kind == Kind::Music {
            self.tally.shares(&frames, library)
        } else {
            Vec::new()
        };
        context.events.push_back(ChannelEvent::Closed {
            segment,
            votes,
            hook,
        });
    }

    /// Whether an older channel carried these frames too, and so keeps them.
    fn is_echo(&self, frames: &Frames) -> bool {
        let on_older_tape = |target: &Target| matches!(target, Target::Live(tape, _) if self.tape.is_younger_than(tape));
        let echoes = self
            .matches
            .hits()
            .iter()
            .filter(|hit| on_older_tape(&hit.target));
        10 * echoes
            .map(|hit| overlap(&hit.lock.frames, frames))
            .sum::<u64>()
            >= 7 * length(frames)
    }

    pub(super) fn forget_committed(&mut self, context: &mut Context) {
        let frame = self
            .airings
            .first()
            .map_or(self.now(), |airing| airing.frames.start);
        self.tape.forget_before(frame);
        self.notes.forget_before(frame);
        self.matches.forget_before(frame);
        self.tally.forget_before(frame);
        context.titles.forget_before(frame);
    }
}
