//! Where something may start or end, and the odds that it does.
//!
//! Every sign's frame is a possible cut, and is weighed by all the signs near it, the nearer the
//! more. The likeliest is taken first and uses its signs up, so that none speaks for two cuts.

use super::facts::{Frames, Hold, Piece, Says};
use super::signs::{Sign, Signs};
use super::weights::*;
use super::window::Window;
use crate::analysis::frames::seconds_of;
use crate::model::Kind;

#[derive(Clone, Copy, Debug)]
pub struct Cut {
    pub frame: u64,
    pub odds: f32,
    /// A replay began here, or ended here, beside something other than what lies here.
    pub is_entered: bool,
    pub is_left: bool,
    /// What the station began to say about here.
    pub says: Option<Says>,
}

/// The window's ends, and the possible cuts between them, in order.
pub fn weigh(window: &Window, mut signs: Signs) -> Vec<Cut> {
    let mut cuts = Vec::new();
    for (frame, is_firm) in [
        (window.frames.start, window.firm.start),
        (window.frames.end, window.firm.end),
    ] {
        cuts.push(Cut {
            odds: 0.0,
            ..cut_at(frame, &signs, window)
        });
        if is_firm {
            use_up(&mut signs, frame);
        }
    }
    let mut frames: Vec<u64> = signs.marks.iter().map(|&(frame, _)| frame).collect();
    let is_its_edge = |hold: &Hold, frame| {
        [hold.frames.start, hold.frames.end].contains(&frame) && window.frames.surrounds(frame, 0)
    };
    let last_row = if window.firm.end {
        SHORTEST_ROW
    } else {
        SHORTEST_ON_AIR
    };
    let inside = window.frames.start + SHORTEST_ROW..window.frames.end.saturating_sub(last_row);
    frames.retain(|frame| {
        inside.contains(frame) || window.holds.iter().any(|hold| is_its_edge(hold, *frame))
    });
    frames.sort_unstable();
    frames.dedup();
    let mut open: Vec<Cut> = frames
        .iter()
        .map(|&frame| cut_at(frame, &signs, window))
        .collect();
    while let Some(&best) = open.iter().max_by(|a, b| a.odds.total_cmp(&b.odds))
        && best.odds > -CERTAIN / 2.0
    {
        cuts.push(best);
        use_up(&mut signs, best.frame);
        open.retain(|other| other.frame.abs_diff(best.frame) >= SHORTEST_ROW);
        for near in open
            .iter_mut()
            .filter(|other| other.frame.abs_diff(best.frame) <= 2 * HEARD_REACH)
        {
            *near = cut_at(near.frame, &signs, window);
        }
    }
    cuts.sort_by_key(|cut| cut.frame);
    cuts
}

fn use_up(signs: &mut Signs, frame: u64) {
    let heard = signs
        .marks
        .iter()
        .filter(|(_, sign)| *sign == Sign::Heard)
        .map(|&(at, _)| at);
    let heard = heard
        .min_by_key(|at| at.abs_diff(frame))
        .filter(|at| at.abs_diff(frame) < HEARD_REACH);
    signs.marks.retain(|&(at, sign)| match sign {
        Sign::Heard | Sign::Title(_) | Sign::Marked if Some(at) == heard => false,
        _ => at.abs_diff(frame) >= MATCH_REACH,
    });
}

fn cut_at(frame: u64, signs: &Signs, window: &Window) -> Cut {
    // Each sign counts from 1 on the spot to 0 at its reach.
    let shares = |wanted: Sign, reach: u64| {
        let near = signs
            .marks
            .iter()
            .filter(move |&&(at, sign)| sign == wanted && at.abs_diff(frame) < reach);
        near.map(move |&(at, _)| 1.0 - (at.abs_diff(frame) as f32 / reach as f32).powi(2))
    };
    let count = |wanted| shares(wanted, MATCH_REACH).sum::<f32>();
    let one = |wanted, reach| shares(wanted, reach).fold(0.0, f32::max);
    let is_song = |piece: &Piece| piece.kind == Kind::Music && piece.frames.length() >= USUAL_SONG;
    let in_song = window
        .pieces
        .iter()
        .any(|piece| is_song(piece) && piece.frames.surrounds(frame, MATCH_REACH));
    let unheard = if in_song { UNHEARD_IN_SONG } else { UNHEARD };
    let [brief_entered, long_entered] = [true, false].map(|brief| count(Sign::Entered { brief }));
    let [brief_left, long_left] = [true, false].map(|brief| count(Sign::Left { brief }));
    let (entered, left) = (brief_entered + long_entered, brief_left + long_left);
    let [is_entered, is_left] = [entered, left].map(|count| count >= 0.3);
    // Within a song, our own match may only have leapt to another repeat.
    let apart = match is_entered || is_left || !in_song {
        true => (entered + count(Sign::MatchStart))
            .min(left + count(Sign::MatchEnd))
            .min(1.0),
        false => 0.0,
    };
    let through = signs
        .through
        .iter()
        .filter(|span| span.surrounds(frame, MATCH_REACH));
    let depth = |span: &Frames| {
        frame
            .saturating_sub(span.start)
            .min(span.end.saturating_sub(frame))
    };
    let nicked = signs
        .brief
        .iter()
        .map(depth)
        .filter(|&depth| depth < MATCH_REACH)
        .max();
    let mut odds = unheard
        + NICKED_SECOND * seconds_of(nicked.unwrap_or(0)) as f32
        + (HEARD - unheard) * one(Sign::Heard, HEARD_REACH)
        + TITLED * one(Sign::Title(Says::Song), HEARD_REACH)
        + MARKED * one(Sign::Marked, HEARD_REACH)
        + KNOWN_EDGE * damped(count(Sign::KnownEdge))
        // Adverts and jingles quote songs, so a brief replay alone does not cut one.
        + ENTERED * damped(if in_song { long_entered } else { entered })
        + LEFT * damped(if in_song { long_left } else { left })
        + APART * apart
        + REGISTERED * one(Sign::Registered, MATCH_REACH)
        + TOGETHER * one(Sign::Together, MATCH_REACH)
        + THROUGH * damped(through.count() as f32);
    if signs.marks.contains(&(frame, Sign::Certain)) {
        odds += CERTAIN;
    } else if signs
        .barred
        .iter()
        .any(|span| span.surrounds(frame, MATCH_REACH))
    {
        odds = -CERTAIN;
    }
    let mut titles = signs.marks.iter().filter_map(|&(at, sign)| match sign {
        Sign::Title(says) if at.abs_diff(frame) < HEARD_REACH => Some(says),
        _ => None,
    });
    Cut {
        frame,
        odds,
        is_entered,
        is_left,
        says: titles.next_back(),
    }
}

/// Replays err alike, so three count as two, and seven as three.
fn damped(count: f32) -> f32 {
    (1.0 + count).log2()
}
