//! Evidence and hints to the short list of places where the open stretch could be cut.

use super::BLOCK_FRAMES;
use super::evidence::{Evidence, LOOKS};
use super::hints::{Hints, TITLE_REACH};
use super::history::Mark;
use super::path::{Candidate, Edge, Part, Scores};
use std::ops::Range;

/// Neighbouring blocks repeat each other's evidence, so each counts for only this much.
const TALK_WEIGHT: f32 = 0.4;
/// The talk network is never trusted beyond these log odds.
const SUREST_TALK: f32 = 4.0;
/// The network learned from four times as much music as talk, and so doubts a voice over a bed.
pub const TALK_BIAS: f32 = 0.7;
/// What a block costs in a piece that it contradicts: sound in silence, or the reverse.
const SOUND_IN_SILENCE: f32 = 2.5;
const SILENCE_IN_SOUND: f32 = 1.5;
/// The log odds of a cut that is too young to have been scored.
const UNSCORED: f32 = -4.5;
/// A peak of lower log odds is not worth a place on the list.
const FAINTEST_PEAK: f32 = -4.5;
const SIGN_OF_A_CUT: f32 = -3.5;
/// Taken from the log odds of a cut beside talk, since the cut network saw the talk scores too.
const TALK_CUT_COST: f32 = 1.5;
/// Below these log odds the music plainly goes on under a voice, as in rap, and each further unit
/// counts this many times more.
const MUSIC_GOES_ON: (f32, f32) = (-4.0, 2.0);
const SILENCE_CUT_COST: f32 = 2.0;
/// A missed cut makes one song of two, which is far worse than a false one that a replay heals.
/// Echoes and the cost of a short song keep the false ones few.
const SONG_CUT_BIAS: f32 = 3.0;
/// Less, and a lack of echoes adds nothing to it, since a song's own coda repeats nothing either.
const JINGLE_CUT_BIAS: f32 = 1.5;
/// A voice counts only this much against a jingle, since most adverts have one.
const TALK_IN_JINGLE: f32 = 0.5;
/// What a cut gains by being on show already, so that near ties do not flicker.
const STEADINESS: f32 = 0.5;

/// The stretch that is not yet committed.
#[derive(Default)]
pub struct Stretch {
    /// The cut that it starts at.
    pub start: Candidate,
    /// The blocks before this one have left the window in which the audio can cut.
    pub first_block: u64,
    /// The evidence of those blocks, from `start`.
    older: Scores,
}

impl Stretch {
    /// Moves the window's start on by one block.
    pub fn slide(&mut self, evidence: &Evidence) {
        add(&mut self.older, evidence.mark(self.first_block));
        self.first_block += 1;
    }

    /// Starts the stretch anew at a frame that has left the window.
    pub fn restart(&mut self, start: Candidate) {
        let gone = self.older_until(start.frame);
        self.older = std::array::from_fn(|kind| self.older[kind] - gone[kind]);
        self.start = start;
    }

    /// Starts the stretch and its window anew at the present frame.
    pub fn skip_to(&mut self, frame: u64) {
        *self = Self {
            start: Candidate::at(frame, Edge::Cropped),
            first_block: frame / BLOCK_FRAMES,
            older: Scores::default(),
        };
    }

    /// Only the sum of the older evidence is kept, so it is taken to be spread evenly.
    fn older_until(&self, frame: u64) -> Scores {
        let frames = (self.first_block * BLOCK_FRAMES).saturating_sub(self.start.frame);
        let share = (frame - self.start.frame) as f32 / frames.max(1) as f32;
        self.older.map(|sum| sum * share.min(1.0))
    }

    /// Lists the stretch's start, the cuts that are possible or certain, and `end`.
    pub fn list(
        &self,
        (evidence, hints): (&Evidence, &Hints),
        shown: &[Part],
        end: Candidate,
        list: &mut Vec<Candidate>,
    ) {
        let certain = |frame| Candidate::at(frame, Edge::Certain);
        list.clear();
        list.push(self.start);
        self.list_possible(evidence, hints, shown, list);
        let inside = |&&cut: &&u64| cut > self.start.frame + BLOCK_FRAMES && cut < end.frame;
        list.extend(hints.cuts.iter().filter(inside).map(|&cut| certain(cut)));
        list.sort_unstable_by_key(|candidate| candidate.frame);
        list.push(end);

        let (mut block, mut sums) = (self.first_block, self.older);
        for candidate in list {
            while block < candidate.frame / BLOCK_FRAMES {
                add(&mut sums, evidence.mark(block));
                block += 1;
            }
            let in_window = candidate.frame >= self.first_block * BLOCK_FRAMES;
            candidate.sums = match in_window {
                true => sums,
                false => self.older_until(candidate.frame),
            };
        }
    }

    fn list_possible(
        &self,
        evidence: &Evidence,
        hints: &Hints,
        shown: &[Part],
        list: &mut Vec<Candidate>,
    ) {
        let window = self.first_block + 1..evidence.blocks();
        let mut places = Vec::new();
        let on_show = shown.iter().map(|part| part.start_frame / BLOCK_FRAMES);
        let place = |&block| likeliest_near(evidence, block, TITLE_REACH, &window);
        let titled: Vec<u64> = hints.titles.iter().filter_map(place).collect();
        places.extend(on_show.clone().filter(|block| window.contains(block)));
        places.extend(&titled);
        places.extend(window.filter(|&block| stands_out(evidence, block)));
        places.sort_unstable();
        places.dedup();

        for block in places {
            if hints.rule_out(block * BLOCK_FRAMES) {
                continue;
            }
            let odds = cut_odds(evidence.mark(block));
            let echo = evidence.echo_odds(block);
            let steadiness = STEADINESS * f32::from(on_show.clone().any(|shown| shown == block));
            let ripe = evidence.blocks() - block >= LOOKS[1] as u64;
            // A title speaks for a cut of any kind, but its lack only against one between songs.
            // It waits until a new song is a possible answer, or it would conjure up talk.
            let title = f32::from(ripe) * hints.odds(titled.contains(&block));
            list.push(Candidate {
                frame: block * BLOCK_FRAMES,
                between_songs: match ripe {
                    true => odds + echo + SONG_CUT_BIAS + title + steadiness,
                    false => f32::MIN,
                },
                beside_jingle: match ripe {
                    true => odds + echo.min(0.0) + JINGLE_CUT_BIAS + title.max(0.0) + steadiness,
                    false => f32::MIN,
                },
                beside_talk: beside_talk(odds) + title.max(0.0) + steadiness,
                beside_silence: title.max(0.0) - SILENCE_CUT_COST,
                ..Candidate::default()
            });
        }
    }
}

/// The block of `window` within `reach` of a hint that is the likeliest cut.
pub fn likeliest_near(
    evidence: &Evidence,
    hint: u64,
    reach: u64,
    window: &Range<u64>,
) -> Option<u64> {
    let from = hint.saturating_sub(reach).max(window.start);
    let to = (hint + reach + 1).min(window.end);
    let odds = |block: u64| evidence.mark(block).cut.unwrap_or(f32::MIN);
    (from..to).max_by(|&a, &b| odds(a).total_cmp(&odds(b)))
}

/// Whether the audio gives a sign of a cut at `block`, as few places inside a song do.
pub fn may_be_cut(evidence: &Evidence, block: u64) -> bool {
    cut_odds(evidence.mark(block)) > SIGN_OF_A_CUT
}

/// Whether the kind changes at `block`, or the odds of a cut peak there.
fn stands_out(evidence: &Evidence, block: u64) -> bool {
    let (last, own) = (evidence.mark(block - 1), evidence.mark(block));
    let peaks = || {
        let next = (block + 1 < evidence.blocks()).then(|| evidence.mark(block + 1));
        own.cut > last.cut && next.is_none_or(|next| own.cut >= next.cut)
    };
    last.silent != own.silent
        || (last.talk > -TALK_BIAS) != (own.talk > -TALK_BIAS)
        || (cut_odds(own) > FAINTEST_PEAK && peaks())
}

fn beside_talk(odds: f32) -> f32 {
    let (doubtful, weight) = MUSIC_GOES_ON;
    odds.max(0.5 * odds) + weight * (odds - doubtful).min(0.0) - TALK_CUT_COST
}

fn cut_odds(mark: &Mark) -> f32 {
    mark.cut.unwrap_or(UNSCORED)
}

fn add([music, talk, silence, jingle]: &mut Scores, mark: &Mark) {
    if mark.silent {
        *music -= SILENCE_IN_SOUND;
        *talk -= SILENCE_IN_SOUND;
        *jingle -= SILENCE_IN_SOUND;
    } else {
        let odds = TALK_WEIGHT * (mark.talk + TALK_BIAS).clamp(-SUREST_TALK, SUREST_TALK);
        *music -= odds.max(0.0);
        *talk += odds.min(0.0);
        *jingle -= TALK_IN_JINGLE * odds.max(0.0);
        *silence -= SOUND_IN_SILENCE;
    }
}
