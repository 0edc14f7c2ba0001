//! The live bus: the codes of what each channel is playing now, before it is known where songs start
//! and end. Nothing of it is stored.
//!
//! A live channel's tape is indexed in pages, so another channel that carries the same audio finds
//! it within seconds. Cuts can then still move without touching the index.

use super::index::{Extent, Index, RecordingId, Recordings};
use super::parts::Audio;
use crate::analysis::frames::frames_in;
use crate::analysis::recognition::{Code, code_at_frame, frame_of_code};
use crate::identity::TapeId;
use crate::model::SongId;
use parking_lot::RwLock;
use std::collections::{BTreeMap, HashMap, VecDeque};
use std::ops::{Deref, Range};
use std::sync::Arc;

/// Pages are numbered from here, above the stored recordings.
const FIRST_PAGE: u32 = 1 << 31;
/// Pages leave the index whole, so they are short.
const PAGE_CODES: u64 = code_at_frame(frames_in(90.0));

pub struct Tape {
    id: TapeId,
    /// Its place in the order in which tapes were started.
    number: u64,
    reel: RwLock<Reel>,
}

#[derive(Default)]
struct Reel {
    channel: String,
    first_code: u64,
    codes: VecDeque<Code>,
    /// Whether its channel is matched to another live tape, and so searches no further.
    is_following: bool,
    ended: bool,
}

impl Reel {
    fn end(&self) -> u64 {
        self.first_code + self.codes.len() as u64
    }

    fn codes(&self, positions: Range<u64>) -> impl Iterator<Item = Code> {
        positions.map(|position| {
            let code = position
                .checked_sub(self.first_code)
                .and_then(|at| self.codes.get(at as usize));
            code.copied().unwrap_or(Code::BLANK)
        })
    }
}

impl Tape {
    pub fn channel(&self) -> String {
        self.reel.read().channel.clone()
    }

    pub fn id(&self) -> TapeId {
        self.id
    }
}

/// The song that is on and the one before it, which differs between channels that meet by chance.
type Programme = (SongId, SongId);

#[derive(Default)]
struct Tapes {
    /// By what they are playing, and then oldest first.
    programmes: BTreeMap<(Programme, u64), Arc<Tape>>,
    pages: HashMap<RecordingId, (Arc<Tape>, u64)>,
    pages_made: u32,
    tapes_made: u64,
}

/// A search of the bus finds stored recordings and live tapes alike. Clones are the same bus.
#[derive(Clone)]
pub struct Bus {
    tapes: Arc<RwLock<Tapes>>,
    audio: Arc<Audio>,
}

/// What a recording in the index is.
pub enum Located {
    /// It starts at this frame of this tape.
    Stored(TapeId, u64),
    /// A page that starts at this frame of a live tape.
    Live(Arc<Tape>, u64),
}

struct Page {
    id: RecordingId,
    positions: Range<u64>,
}

/// A channel's own end of its tape.
pub struct TapeWriter {
    bus: Bus,
    tape: Arc<Tape>,
    is_shared: bool,
    programme: Option<Programme>,
    pages: VecDeque<Page>,
    /// The codes before this were indexed, or passed over.
    offered: u64,
}

impl TapeWriter {
    /// With a channel's name, other channels can match it.
    pub fn new(bus: Bus, id: TapeId, channel: Option<&str>) -> Self {
        let reel = Reel {
            channel: channel.unwrap_or_default().to_owned(),
            ..Reel::default()
        };
        let mut tapes = bus.tapes.write();
        tapes.tapes_made += 1;
        let tape = Arc::new(Tape {
            id,
            number: tapes.tapes_made,
            reel: RwLock::new(reel),
        });
        drop(tapes);
        Self {
            bus,
            tape,
            is_shared: channel.is_some(),
            programme: None,
            pages: VecDeque::new(),
            offered: 0,
        }
    }

    pub fn id(&self) -> TapeId {
        self.tape.id
    }

    pub fn push(&mut self, code: Code) {
        self.tape.reel.write().codes.push_back(code);
    }

    pub fn codes(&self, frames: Range<u64>) -> Vec<Code> {
        self.tape
            .reel
            .read()
            .codes(code_at_frame(frames.start)..code_at_frame(frames.end))
            .collect()
    }

    pub fn set_programme(&mut self, programme: Option<Programme>) {
        let programme = programme.filter(|_| self.is_shared);
        let before = std::mem::replace(&mut self.programme, programme);
        if before != programme {
            let programmes = &mut self.bus.tapes.write().programmes;
            before.map(|before| programmes.remove(&(before, self.tape.number)));
            programmes.extend(programme.map(|now| ((now, self.tape.number), self.tape.clone())));
        }
    }

    pub fn set_channel(&self, name: &str) {
        name.clone_into(&mut self.tape.reel.write().channel);
    }

    pub fn is_younger_than(&self, other: &Tape) -> bool {
        self.tape.number > other.number
    }

    pub fn set_following(&self, yes: bool) {
        self.tape.reel.write().is_following = yes;
    }

    /// Channels that follow each other would pass one label round and never search the library,
    /// so the oldest of them lets go.
    pub fn may_follow(&self, other: &Tape) -> bool {
        self.is_younger_than(other) || !other.reel.read().is_following
    }

    pub fn owns(&self, recording: RecordingId) -> bool {
        recording.0 >= FIRST_PAGE && self.pages.iter().any(|page| page.id == recording)
    }

    /// Indexes the codes since the last call, unless the library has them already.
    pub fn offer(&mut self, are_new: bool) {
        let end = self.tape.reel.read().end();
        let start = std::mem::replace(&mut self.offered, end);
        if !(self.is_shared && are_new) || start == end {
            return;
        }
        let has_room =
            |page: &Page| page.positions.end == start && start - page.positions.start < PAGE_CODES;
        if !self.pages.back().is_some_and(has_room) {
            let mut tapes = self.bus.tapes.write();
            tapes.pages_made = tapes.pages_made.wrapping_add(1);
            let id = RecordingId(FIRST_PAGE | tapes.pages_made);
            tapes.pages.insert(id, (self.tape.clone(), start));
            self.pages.push_back(Page {
                id,
                positions: start..start,
            });
        }
        if let Some(page) = self.pages.back_mut() {
            let codes: Vec<Code> = self.tape.reel.read().codes(start..end).collect();
            let position = (start - page.positions.start) as usize;
            self.bus.audio.index.write().add(page.id, position, &codes);
            page.positions.end = end;
        }
    }

    pub fn forget_before(&mut self, frame: u64) {
        let position = code_at_frame(frame);
        while let Some(page) = self
            .pages
            .pop_front_if(|page| page.positions.end <= position)
        {
            self.unindex(&page);
        }
        let keep = self
            .pages
            .front()
            .map_or(position, |page| page.positions.start.min(position));
        let mut reel = self.tape.reel.write();
        let surplus = keep.min(reel.end()).saturating_sub(reel.first_code);
        reel.codes.drain(..surplus as usize);
        reel.first_code += surplus;
    }

    /// The channel that has been watched longer and is playing the same songs in the same order.
    pub fn same_programme(&self) -> Option<Arc<Tape>> {
        let own = self.programme?;
        let tapes = self.bus.tapes.read();
        tapes
            .programmes
            .range((own, 0)..(own, self.tape.number))
            .next()
            .map(|(_, tape)| tape.clone())
    }

    fn unindex(&self, page: &Page) {
        self.bus.audio.index.write().remove(page.id);
        self.bus.tapes.write().pages.remove(&page.id);
    }
}

impl Drop for TapeWriter {
    fn drop(&mut self) {
        self.pages.iter().for_each(|page| self.unindex(page));
        self.set_programme(None);
        let mut reel = self.tape.reel.write();
        (reel.codes, reel.ended) = (VecDeque::new(), true);
    }
}

impl Bus {
    pub(super) fn new(audio: Arc<Audio>) -> Self {
        Self {
            tapes: Arc::default(),
            audio,
        }
    }

    pub fn locate(&self, recording: RecordingId) -> Option<Located> {
        if recording.0 < FIRST_PAGE {
            let place = self.audio.recordings.read().get(recording)?.place;
            return Some(Located::Stored(place.tape, place.frames.start));
        }
        let (tape, first_code) = self.tapes.read().pages.get(&recording)?.clone();
        Some(Located::Live(tape, frame_of_code(first_code)))
    }
}

impl Recordings for Bus {
    fn index(&self) -> impl Deref<Target = Index> {
        self.audio.index.read()
    }

    fn read(
        &self,
        id: RecordingId,
        positions: Range<usize>,
        into: &mut Vec<Code>,
    ) -> Option<Extent> {
        match self.locate(id)? {
            Located::Stored(..) => {
                let codes = self.audio.codes(id, positions, into)?;
                Some(Extent {
                    codes,
                    growing: false,
                })
            }
            // A page reads on to the end of its tape, so that a match can be followed past it.
            Located::Live(tape, first_frame) => {
                let (reel, first) = (tape.reel.read(), code_at_frame(first_frame));
                let codes = reel.end().saturating_sub(first) as usize;
                let place = |position: usize| first + position.min(codes) as u64;
                into.extend(reel.codes(place(positions.start)..place(positions.end)));
                (!reel.ended).then_some(Extent {
                    codes,
                    growing: true,
                })
            }
        }
    }
}
