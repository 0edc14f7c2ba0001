//! How other tasks and threads reach the engine's loop.

use super::channels::{Notice, StationsUpdate};
use super::jobs::Ticket;
use super::keeping::Unfinished;
use crate::playback::{Clip, Tap};
use crate::protocol::{Answer, Ask, Call, ChannelId, Message, Refusal, RequestId};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use tokio::sync::{mpsc, oneshot};

/// A client that leaves this many messages unread is disconnected.
const UNREAD_MESSAGES: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct ClientId(u64);

/// Everything that the loop can be told.
pub(super) enum Input {
    Connected(ClientId, mpsc::Sender<Message>),
    Ask(ClientId, Ask),
    /// Asks for a tap on what is playing.
    Listen(oneshot::Sender<Tap>),
    Notice(ChannelId, Notice),
    /// The stations file has changed.
    Stations(StationsUpdate),
    /// A hook or a recording is ready to play, under this title, with a line for the user.
    Clip(String, Clip, String, Ticket<String>),
    /// A song that may not have ended is saved as far as it goes, with the line that says so.
    Saved(Box<Unfinished>, String, Ticket<String>),
    Stop,
}

/// Whatever is sent to an engine that has stopped is dropped.
#[derive(Clone)]
pub struct Handle {
    pub(super) inputs: mpsc::Sender<Input>,
    clients: Arc<AtomicU64>,
}

impl Handle {
    pub(super) fn new(capacity: usize) -> (Self, mpsc::Receiver<Input>) {
        let (inputs, receiver) = mpsc::channel(capacity);
        (
            Self {
                inputs,
                clients: Arc::default(),
            },
            receiver,
        )
    }

    pub async fn connect(&self) -> Connection {
        let id = ClientId(self.clients.fetch_add(1, Ordering::Relaxed));
        let (outbox, messages) = mpsc::channel(UNREAD_MESSAGES);
        self.send(Input::Connected(id, outbox)).await;
        Connection {
            id,
            engine: self.clone(),
            messages,
        }
    }

    /// Makes one request, and waits for its answer.
    pub async fn call<R: Call>(&self, request: R) -> Result<R::Answer, Refusal> {
        let ask = Ask::Request(RequestId::default(), request.into());
        let mut connection = self.connect().await;
        connection.ask(ask).await;
        match connection.receive().await {
            Some(Message::Reply(_, reply)) => R::Answer::from_reply(*reply?).ok_or(Refusal::Bug),
            _ => Err(Refusal::NeedsEngine),
        }
    }

    pub async fn stop(&self) {
        self.send(Input::Stop).await;
    }

    /// From a thread that may wait.
    pub(super) fn send_blocking(&self, input: Input) {
        let _ = self.inputs.blocking_send(input);
    }

    pub(super) async fn send(&self, input: Input) {
        let _ = self.inputs.send(input).await;
    }
}

/// One client's conversation with the engine.
pub struct Connection {
    id: ClientId,
    engine: Handle,
    messages: mpsc::Receiver<Message>,
}

impl Connection {
    pub async fn ask(&self, ask: Ask) {
        self.engine.send(Input::Ask(self.id, ask)).await;
    }

    /// `None` once the engine has stopped, or has dropped this client for not reading.
    pub async fn receive(&mut self) -> Option<Message> {
        self.messages.recv().await
    }

    /// What is playing. The client counts as a listener until the connection is dropped.
    pub async fn listen(&self) -> Option<Tap> {
        self.ask(Ask::Listen).await;
        let (sender, tap) = oneshot::channel();
        self.engine.send(Input::Listen(sender)).await;
        tap.await.ok()
    }
}
