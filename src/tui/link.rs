//! What the screen knows of the engine, and what it has yet to tell it. Nothing here waits.
//!
//! A request is used in one of two ways. As a *command* it is sent once, and its reply is handed
//! back. As a *query* it is asked again while a view wants it, and its latest answer is kept here.

use crate::model::{SongDetail, SongId};
use crate::protocol::{self, Ask, Call, Refusal, Reply, Request, RequestId, Snapshot, request};
use jiff::Timestamp;
use std::collections::VecDeque;
use std::ops::RangeInclusive;

/// An answer on screen is fetched again after 3 s, which looks live. One that was slow to come waits
/// many times as long as it took, so that an open view costs little in a large library.
const FRESH_SECONDS: RangeInclusive<f64> = 3.0..=60.0;
const REST_FOR_A_SECOND: f64 = 30.0;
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
    query: Request,
    in_flight: Option<RequestId>,
    /// `None` once a command may have changed the answer.
    fresh_since: Option<Timestamp>,
    fresh_seconds: f64,
    answer: Option<Answer>,
}

struct Answer {
    /// May be older than the slot's query.
    to: Request,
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
    awaited: VecDeque<(RequestId, Request)>,
    last_id: u64,
    outbox: Vec<Ask>,
}

impl Link {
    /// The latest answer to a query of this kind.
    pub fn fetched<R: Call>(&self) -> Fetched<'_, R::Answer> {
        let slot = self.slots.iter().find(|slot| slot.query.is::<R>());
        match slot.and_then(|slot| Some(&slot.answer.as_ref()?.reply)) {
            Some(Ok(reply)) => {
                protocol::Answer::in_reply(reply).map_or(Fetched::Waiting, Fetched::Ready)
            }
            Some(Err(refusal)) => Fetched::Failed(refusal),
            None => Fetched::Waiting,
        }
    }

    pub fn song(&self, id: SongId) -> Option<&SongDetail> {
        let detail = self.fetched::<request::Song>().ready()?;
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

    pub fn command(&mut self, command: Request) -> RequestId {
        let id = self.send(command.clone());
        self.awaited.truncate(MOST_AWAITED - 1);
        self.awaited.push_front((id, command));
        id
    }

    /// Keeps the answer to `query` fresh. The former answer of its kind stays until then.
    pub fn want(&mut self, query: impl Into<Request>) {
        let query = query.into();
        let mut answer = None;
        if let Some(place) = self.place_of(&query) {
            let slot = &self.slots[place];
            let age = slot
                .fresh_since
                .map(|since| self.now.duration_since(since).as_secs_f64());
            let fresh = age.is_some_and(|age| (0.0..slot.fresh_seconds).contains(&age));
            if slot.in_flight.is_some() || (fresh && slot.query == query) {
                return;
            }
            answer = self.slots.swap_remove(place).answer;
        }
        self.ask(query, answer);
    }

    /// Whether the answer of its kind is to this very query.
    pub fn has_answered(&self, query: &Request) -> bool {
        let mut answers = self.slots.iter().flat_map(|slot| &slot.answer);
        answers.any(|answer| answer.to == *query)
    }

    /// Asks once, and drops the former answer of its kind.
    pub fn ask_afresh(&mut self, query: impl Into<Request>) {
        let query = query.into();
        if let Some(place) = self.place_of(&query) {
            self.slots.swap_remove(place);
        }
        self.ask(query, None);
    }

    /// Keeps a query's answer. A command's reply is handed back, with the command.
    pub fn receive(
        &mut self,
        id: RequestId,
        reply: Result<Reply, Refusal>,
    ) -> Option<(Request, Result<Reply, Refusal>)> {
        if let Some(slot) = self
            .slots
            .iter_mut()
            .find(|slot| slot.in_flight == Some(id))
        {
            slot.in_flight = None;
            if let Some(asked) = &mut slot.fresh_since {
                let rest = REST_FOR_A_SECOND * self.now.duration_since(*asked).as_secs_f64();
                slot.fresh_seconds = rest.clamp(*FRESH_SECONDS.start(), *FRESH_SECONDS.end());
                *asked = self.now;
            }
            slot.answer = Some(Answer {
                to: slot.query.clone(),
                reply: reply.map_err(|refusal| refusal.to_string()),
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

    fn place_of(&self, query: &Request) -> Option<usize> {
        self.slots
            .iter()
            .position(|slot| slot.query.name() == query.name())
    }

    fn ask(&mut self, query: Request, answer: Option<Answer>) {
        let in_flight = Some(self.send(query.clone()));
        self.slots.push(Slot {
            query,
            in_flight,
            fresh_since: Some(self.now),
            fresh_seconds: 0.0,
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

#[cfg(test)]
mod tests {
    use super::*;
    use jiff::SignedDuration;

    #[test]
    fn a_slow_query_is_asked_again_later_than_a_quick_one() {
        let asks_in_a_minute = |answer_ms| {
            let (mut link, mut asks) = (Link::default(), 0);
            while link.now.as_second() < 60 {
                link.want(request::Clusters(None));
                link.now += SignedDuration::from_millis(answer_ms);
                if !link.take_outbox().is_empty() {
                    link.receive(RequestId(link.last_id), Err(Refusal::Bug));
                    asks += 1;
                }
            }
            asks
        };
        assert_eq!([10, 1000].map(asks_in_a_minute), [20, 2]);
    }
}
