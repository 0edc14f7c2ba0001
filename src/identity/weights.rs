//! Every number of the decision. Weights are log odds: above zero, a cut is likelier than none.

use crate::analysis::frames::frames_in;

/// Music gets an id after this long: time enough to recognise it, and longer than a sting.
pub const SHORTEST_SONG: u64 = frames_in(10.0);
/// Adverts last up to a minute, and stations play a little slow.
pub const LONGEST_SPOT: u64 = frames_in(65.0);
/// No advert break is longer. A marker that stays beyond this is stuck, or marks a talk show.
pub const LONGEST_BREAK: u64 = frames_in(420.0);
/// Shorter music is more often a part of a song than a whole one.
pub const USUAL_SONG: u64 = frames_in(100.0);
/// Longer music is more often two songs than one.
pub const LONG_SONG: u64 = frames_in(300.0);
/// No row is longer, which bounds what one decision reads.
pub const LONGEST_ROW: u64 = frames_in(21.0 * 60.0);
/// Talk and silence are cut into rows of about this length.
pub const LONGEST_NAMELESS: u64 = frames_in(9.0 * 60.0);
/// A longer match is a rerun of a programme, and says nothing about the cuts inside it.
pub const LONGEST_MATCH: u64 = frames_in(8.0 * 60.0);
/// The least that the recogniser can match, and so the shortest row between two cuts.
pub const SHORTEST_ROW: u64 = frames_in(2.5);
/// The row that is on may be this short, so that talk shows at once.
pub const SHORTEST_ON_AIR: u64 = frames_in(1.5);

/// A song that repeats this much of itself has a refrain. Less may be a jingle that aired twice.
pub const SHORTEST_REFRAIN: u64 = frames_in(15.0);
/// Less new audio than this cannot be recognised again, and is not kept.
pub const SHORTEST_NEW: u64 = frames_in(3.0);

/// A replay agrees better than this after any processing; a remix of the same stems agrees less.
pub const LEAST_SCORE: f32 = 0.53;
/// Two voices over one loud bed agree up to 0.61, and 99 in 100 replays of a spot over 0.7.
pub const LEAST_SPOT_SCORE: f32 = 0.65;
/// Playout repeats a sequence to the frame; two different crossfades rarely agree this well.
pub const SAME_OFFSET: u64 = frames_in(0.25);
/// A match that is lost for no longer than these is still one match.
pub const SHORT_DROPOUT: u64 = frames_in(4.0);
pub const SONG_DROPOUT: u64 = frames_in(30.0);

/// How far from a cut its signs may lie: a match's edge, the segmenter's cut, a title.
pub const MATCH_REACH: u64 = frames_in(2.5);
/// A spot's replays stop within 1.6 s of its edges. One with another last 3 s stops 2 s short or more.
pub const SPOT_REACH: u64 = frames_in(1.8);
pub const HEARD_REACH: u64 = frames_in(4.5);
pub const TITLE_REACH: u64 = frames_in(10.5);

/// Decides the matter, whatever else is known.
pub const CERTAIN: f32 = 30.0;
/// The segmenter cut here.
pub const HEARD: f32 = 2.0;
/// It did not, inside music of a song's length, where it looks closely.
pub const UNHEARD_IN_SONG: f32 = -2.5;
/// It did not, in talk or short music, where it cannot tell one advert from the next.
pub const UNHEARD: f32 = -0.7;
/// The title changed to another song, or an advert's marker came or went.
pub const TITLED: f32 = 2.0;
pub const MARKED: f32 = 5.0;
/// A known song or spot starts or ends here.
pub const KNOWN_EDGE: f32 = 3.0;
/// A replay began here. Stations start songs at their start.
pub const ENTERED: f32 = 3.5;
/// A replay ended here. That says less, since stations fade songs early.
pub const LEFT: f32 = 1.8;
/// Both sides have aired without the other.
pub const APART: f32 = 8.0;
/// A file that the user registered starts or ends here.
pub const REGISTERED: f32 = 7.0;
/// A replay with other neighbours ran through here unbroken.
pub const THROUGH: f32 = -3.5;
/// For each second that the cut takes off the edge of a spot. An ident has none to spare.
pub const NICKED_SECOND: f32 = -2.5;
/// The two sides met again, as they would in one song, but also in a fixed playlist.
pub const TOGETHER: f32 = -1.5;

/// What a span earns for having come back whole with other neighbours, and for each of its seconds.
pub const SPOT: f32 = 3.0;
pub const SPOT_SECOND: f32 = 0.025;
/// What music pays for each factor of e that it is shorter than `USUAL_SONG`, or longer than
/// `LONG_SONG`. Music that is cut off by the tape's end pays a share of the first.
pub const SHORT: f32 = -2.0;
pub const CUT_OFF_SHARE: f32 = 0.4;
pub const LONG: f32 = -4.0;
/// What a span pays for each second that sounds like another kind or matches another song.
pub const CONTRADICTED_SECOND: f32 = -0.3;
/// What talk pays for being a scrap of under `SCRAP` between two other things.
pub const SCRAP: u64 = frames_in(4.0);
pub const SCRAP_COST: f32 = -2.0;
