//! What the engine knows of each client, and the sending that never waits for one.

use super::TICK;
use super::handle::ClientId;
use super::jobs::Caller;
use super::keeping::SummaryDesk;
use crate::protocol::{Event, Message, RequestId, Snapshot, View};
use std::collections::HashMap;
use std::time::{Duration, Instant};
use tokio::sync::mpsc;

pub(super) struct Client {
    outbox: mpsc::Sender<Message>,
    pub view: Option<View>,
    pub wants_events: bool,
    pub listens: bool,
    pub summaries: SummaryDesk,
    last_snapshot: Instant,
}

impl Client {
    /// A slow reader gets fewer snapshots, never a queue of stale ones.
    fn is_due(&self) -> bool {
        let interval = |view: &View| Duration::from_millis(view.interval_ms.into());
        self.outbox.capacity() == self.outbox.max_capacity()
            && self
                .view
                .as_ref()
                .is_some_and(|view| self.last_snapshot.elapsed() + TICK / 2 >= interval(view))
    }

    pub fn caller(&self, request: RequestId) -> Caller {
        Caller::new(self.outbox.downgrade(), request)
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        self.summaries.cancel();
    }
}

#[derive(Default)]
pub(super) struct Clients(HashMap<ClientId, Client>);

impl Clients {
    pub fn add(&mut self, id: ClientId, outbox: mpsc::Sender<Message>) {
        let client = Client {
            outbox,
            view: None,
            wants_events: false,
            listens: false,
            last_snapshot: Instant::now(),
            summaries: SummaryDesk::default(),
        };
        self.0.insert(id, client);
    }

    pub fn get(&self, id: ClientId) -> Option<&Client> {
        self.0.get(&id)
    }

    pub fn get_mut(&mut self, id: ClientId) -> Option<&mut Client> {
        self.0.get_mut(&id)
    }

    pub fn send_snapshot(&mut self, id: ClientId, snapshot: Snapshot) {
        if let Some(client) = self.get_mut(id) {
            client.last_snapshot = Instant::now();
            let _ = client
                .outbox
                .try_send(Message::Snapshot(Box::new(snapshot)));
        }
    }

    pub fn broadcast(&mut self, event: &Event) {
        self.0.retain(|_, client| {
            !client.wants_events
                || client
                    .outbox
                    .try_send(Message::Event(event.clone()))
                    .is_ok()
        });
    }

    /// Also forgets the clients that have left, and those with no room for a reply.
    pub fn due_for_snapshot(&mut self) -> Vec<ClientId> {
        self.0
            .retain(|_, client| !client.outbox.is_closed() && client.outbox.capacity() > 0);
        self.0
            .iter()
            .filter(|(_, client)| client.is_due())
            .map(|(&id, _)| id)
            .collect()
    }

    pub fn has_screen(&self) -> bool {
        self.0.values().any(|client| client.view.is_some())
    }

    pub fn listeners(&self) -> usize {
        self.0.values().filter(|client| client.listens).count()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::Handle;
    use crate::engine::handle::Input;
    use crate::protocol::EventKind;

    #[tokio::test]
    async fn a_client_that_stops_reading_gets_no_snapshots_and_is_dropped_in_the_end() {
        let (handle, mut inputs) = Handle::new(1);
        let _unread = handle.connect().await;
        let Some(Input::Connected(id, outbox)) = inputs.recv().await else {
            panic!()
        };
        let room = outbox.max_capacity();
        let mut clients = Clients::default();
        clients.add(id, outbox);
        let client = clients.get_mut(id).unwrap();
        (client.view, client.wants_events) = (Some(View::default()), true);
        assert_eq!(clients.due_for_snapshot(), [id]);

        let event = Event::now(EventKind::Song, None, "");
        (1..room).for_each(|_| clients.broadcast(&event));
        assert!(clients.due_for_snapshot().is_empty() && clients.get(id).is_some());
        clients.broadcast(&event);
        clients.broadcast(&event);
        assert!(clients.get(id).is_none());
    }
}
