//! What the screen knows of the engine, and what it has yet to tell it. Nothing here waits.

use crate::model::{ClusterRow, MapPoint, Page, PlayRow, SongDetail, SongId, SongRow};
use crate::protocol::{
    self, Ask, Command, Event, Found, Query, Reply, Request, RequestId, Snapshot,
};
use jiff::Timestamp;
use std::collections::VecDeque;
use std::mem::discriminant;

/// An answer on screen is fetched again when it is this old: often enough to look live, and
/// seldom enough to cost nothing in a large library.
const FRESH_SECONDS: f64 = 3.0;
/// Commands whose reply is still to come. Older ones are forgotten.
const MOST_AWAITED: usize = 64;

/// What a query has brought so far.
pub enum Fetched<'a, T> {
    Waiting,
    Failed(&'a str),
    Ready(&'a T),
}

impl<'a, T> Fetched<'a, T> {
    pub fn ready(self) -> Option<&'a T> {
        match self {
            Self::Ready(value) => Some(value),
            _ => None,
        }
    }
}

/// The latest query of one kind. Only one is in flight, so typing cannot pile them up.
struct Slot {
    query: Query,
    in_flight: Option<RequestId>,
    /// `None` once a command may have changed the answer.
    fresh_since: Option<Timestamp>,
    answer: Option<Answer>,
}

struct Answer {
    /// May be older than the slot's query.
    to: Query,
    reply: Result<Reply, String>,
}

#[derive(Default)]
pub struct Link {
    pub snapshot: Snapshot,
    /// Whether `snapshot` came from the engine.
    pub connected: bool,
    pub now: Timestamp,
    watching: Option<protocol::View>,
    slots: Vec<Slot>,
    awaited: VecDeque<(RequestId, Command)>,
    last_id: u64,
    outbox: Vec<Ask>,
}

macro_rules! answers {
    ($($method:ident: $variant:ident($answer:ty);)*) => {$(
        pub fn $method(&self) -> Fetched<'_, $answer> {
            let slot = self.slots.iter().find(|slot| matches!(slot.query, Query::$variant { .. }));
            match slot.and_then(|slot| Some(&slot.answer.as_ref()?.reply)) {
                Some(Ok(Reply::$variant(answer))) => Fetched::Ready(answer),
                Some(Err(refusal)) => Fetched::Failed(refusal),
                _ => Fetched::Waiting,
            }
        }
    )*};
}

impl Link {
    answers! {
        songs: Songs(Page<SongRow>);
        last_song: Song(SongDetail);
        history: History(Page<PlayRow>);
        clusters: Clusters(Vec<ClusterRow>);
        map: Map(Vec<MapPoint>);
        directory: Directory(Vec<Found>);
        alerts: Alerts(Vec<Event>);
    }

    pub fn song(&self, id: SongId) -> Option<&SongDetail> {
        let detail = self.last_song().ready()?;
        (detail.row.song == id || detail.row.aliases.contains(&id)).then_some(detail)
    }

    pub fn take_outbox(&mut self) -> Vec<Ask> {
        std::mem::take(&mut self.outbox)
    }

    pub fn watch(&mut self, view: protocol::View) {
        if self.watching.as_ref() != Some(&view) {
            self.outbox.push(Ask::Watch(view.clone()));
            self.watching = Some(view);
        }
    }

    pub fn command(&mut self, command: Command) -> RequestId {
        let id = self.send(command.clone().into());
        self.awaited.truncate(MOST_AWAITED - 1);
        self.awaited.push_front((id, command));
        id
    }

    /// Keeps the answer to `query` fresh. The former answer of its kind stays until then.
    pub fn want(&mut self, query: Query) {
        let mut answer = None;
        if let Some(place) = self.place_of(&query) {
            let slot = &self.slots[place];
            let age = slot
                .fresh_since
                .map(|since| self.now.duration_since(since).as_secs_f64());
            let fresh = age.is_some_and(|age| (0.0..FRESH_SECONDS).contains(&age));
            if slot.in_flight.is_some() || (fresh && slot.query == query) {
                return;
            }
            answer = self.slots.swap_remove(place).answer;
        }
        self.ask(query, answer);
    }

    /// Whether the answer of its kind is to this very query.
    pub fn has_answered(&self, query: &Query) -> bool {
        let mut answers = self.slots.iter().flat_map(|slot| &slot.answer);
        answers.any(|answer| answer.to == *query)
    }

    /// Asks once, and drops the former answer of its kind.
    pub fn ask_afresh(&mut self, query: Query) {
        if let Some(place) = self.place_of(&query) {
            self.slots.swap_remove(place);
        }
        self.ask(query, None);
    }

    /// Keeps a query's answer. A command's reply is handed back, with the command.
    pub fn receive(
        &mut self,
        id: RequestId,
        reply: Result<Reply, String>,
    ) -> Option<(Command, Result<Reply, String>)> {
        if let Some(slot) = self
            .slots
            .iter_mut()
            .find(|slot| slot.in_flight == Some(id))
        {
            slot.in_flight = None;
            slot.fresh_since = slot.fresh_since.and(Some(self.now));
            slot.answer = Some(Answer {
                to: slot.query.clone(),
                reply,
            });
            return None;
        }
        let place = self
            .awaited
            .iter()
            .position(|(awaited, _)| *awaited == id)?;
        let (_, command) = self.awaited.remove(place)?;
        self.slots
            .iter_mut()
            .for_each(|slot| slot.fresh_since = None);
        Some((command, reply))
    }

    fn place_of(&self, query: &Query) -> Option<usize> {
        self.slots
            .iter()
            .position(|slot| discriminant(&slot.query) == discriminant(query))
    }

    fn ask(&mut self, query: Query, answer: Option<Answer>) {
        let in_flight = Some(self.send(query.clone().into()));
        self.slots.push(Slot {
            query,
            in_flight,
            fresh_since: Some(self.now),
            answer,
        });
    }

    fn send(&mut self, request: Request) -> RequestId {
        self.last_id += 1;
        self.outbox
            .push(Ask::Request(RequestId(self.last_id), request));
        RequestId(self.last_id)
    }
}
