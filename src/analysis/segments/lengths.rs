//! What a part of the path pays for its length, in log odds.

use super::path::{BARRED, Candidate, Edge, Role};
use crate::analysis::frames::{frames_in, seconds_of};
use crate::analysis::kernels::ln;

/// The lengths of songs are about log-normal, so a shorter one than this pays by the square of the
/// logarithm: 1 at 95 s, 4 at a minute, 9 at 40 s. The cost stops growing, since clips exist.
const USUAL_SONG_SECONDS: f32 = 140.0;
const SHORT_SONG_COST: f32 = 6.0;
const MOST_SHORT_SONG_COST: f32 = 12.0;
/// A piece whose start or end was not heard may be longer than it looks.
const CROPPED_SONG_COST: f32 = 1.3;
/// A song that ended this lately pays as if it went on, or what follows it would show late.
const JUST_NOW: u64 = frames_in(8.0);
/// Longer music is more often two songs than one. The cost stops growing, since symphonies exist.
const LONG_SONG_SECONDS: f32 = 240.0;
const LONG_SONG_COST: f32 = 4.0;
/// A shorter one is a sting or a pause in talk.
const SHORTEST_MUSIC_SECONDS: f32 = 5.0;
/// A shorter one is a word in a song.
const SHORTEST_TALK_SECONDS: f32 = 3.5;
/// A shorter one is a rest, or the gap between two tracks.
const SHORTEST_SILENCE_SECONDS: f32 = 6.0;
/// Few adverts are longer, and few songs are shorter.
const LONGEST_JINGLE_SECONDS: f32 = 50.0;
/// A jingle needs plainer cuts than a song does, or each intro and each coda would be one.
const JINGLE_COST: f32 = 5.0;
/// How long a sound, and a silence, must have lasted to show while it is still on.
const SOUND_SHOWS_SECONDS: f32 = 1.6;
const SILENCE_SHOWS_SECONDS: f32 = 3.0;

/// `end` is the last candidate of the path.
pub fn cost(role: Role, from: &Candidate, to: &Candidate, end: &Candidate) -> f32 {
    let seconds = seconds_of(to.frame - from.frame) as f32;
    if role == Role::Jingle {
        let enclosed = !from.edge.is_outer() && !to.edge.is_outer();
        let fits = (SHORTEST_MUSIC_SECONDS..LONGEST_JINGLE_SECONDS).contains(&seconds);
        return if enclosed && fits {
            JINGLE_COST
        } else {
            BARRED
        };
    }
    if role == Role::Song && seconds > LONG_SONG_SECONDS {
        return LONG_SONG_COST * ln(seconds / LONG_SONG_SECONDS).min(1.0);
    }
    if from.edge != Edge::Possible && to.edge != Edge::Possible {
        return 0.0;
    }
    let shortest = match (role, to.edge) {
        (Role::Silence, Edge::Open) => SILENCE_SHOWS_SECONDS,
        (Role::Silence, _) => SHORTEST_SILENCE_SECONDS,
        (_, Edge::Open) => SOUND_SHOWS_SECONDS,
        (Role::Talk, _) => SHORTEST_TALK_SECONDS,
        _ => SHORTEST_MUSIC_SECONDS,
    };
    if seconds < shortest {
        return BARRED;
    }
    if role != Role::Song || seconds >= USUAL_SONG_SECONDS {
        return 0.0;
    }
    let just_now = end.edge == Edge::Open && end.frame - to.frame < JUST_NOW;
    let cropped = from.edge == Edge::Cropped || to.edge == Edge::Cropped || just_now;
    let shortness = ln(USUAL_SONG_SECONDS / seconds);
    match cropped {
        true => CROPPED_SONG_COST * shortness,
        false => (SHORT_SONG_COST * shortness * shortness).min(MOST_SHORT_SONG_COST),
    }
}
