//! The threads that wait on the keyboard, the signals and the engine, so that the screen never does.

use crate::protocol::{Ask, Message};
use crate::remote::{Client, ClientError};
use crossterm::event::{self, Event};
use std::io;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::thread;
use std::time::Duration;
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::oneshot;

/// Seconds of snapshots, or of keys held down. Past it the senders wait.
const QUEUE_LENGTH: usize = 256;
/// How soon the keyboard's thread notices that the screen has closed.
const KEYBOARD_POLL: Duration = Duration::from_millis(200);
/// On the way out, a frozen engine gets this long to take the last commands.
const LAST_WORDS: Duration = Duration::from_millis(300);

pub enum Input {
    Terminal(Event),
    Engine(Message),
    EngineGone(ClientError),
    /// A signal, or the end of the terminal.
    Stop,
}

/// The threads end when this is dropped.
pub struct Inputs {
    pub queue: Receiver<Input>,
    asks: SyncSender<Ask>,
    all_written: Receiver<()>,
    _open: (Arc<()>, oneshot::Sender<()>),
}

impl Inputs {
    pub fn start(client: Client) -> io::Result<Self> {
        let (inputs, queue) = mpsc::sync_channel(QUEUE_LENGTH);
        let (asks, to_write) = mpsc::sync_channel::<Ask>(QUEUE_LENGTH);
        let (writing, all_written) = mpsc::channel();
        let (mut sender, mut receiver) = client.split();
        let open = (
            watch_keyboard(inputs.clone()),
            watch_signals(inputs.clone())?,
        );
        thread::spawn(move || {
            // If the engine is gone, the reading thread says so.
            let _ = to_write.iter().try_for_each(|ask| sender.write(&ask));
            drop::<mpsc::Sender<()>>(writing);
        });
        thread::spawn(move || -> Option<()> {
            loop {
                match receiver.receive() {
                    Ok(message) => inputs.send(Input::Engine(message)).ok()?,
                    Err(error) => return inputs.send(Input::EngineGone(error)).ok(),
                }
            }
        });
        Ok(Self {
            queue,
            asks,
            all_written,
            _open: open,
        })
    }

    /// Drops the ask if the engine has stopped reading, which the screen shows by then.
    pub fn send(&self, ask: Ask) {
        let _ = self.asks.try_send(ask);
    }

    pub fn finish(self) {
        drop(self.asks);
        let _ = self.all_written.recv_timeout(LAST_WORDS);
    }
}

/// Reads keys for as long as the returned token lives.
fn watch_keyboard(inputs: SyncSender<Input>) -> Arc<()> {
    let token = Arc::new(());
    let open = Arc::downgrade(&token);
    thread::spawn(move || {
        while open.strong_count() > 0 {
            let input = match event::poll(KEYBOARD_POLL) {
                Ok(false) => continue,
                ready => ready
                    .and_then(|_| event::read())
                    .map_or(Input::Stop, Input::Terminal),
            };
            if inputs.send(input).is_err() {
                break;
            }
        }
    });
    token
}

/// Turns the signals that would end the process into a tidy stop, while the returned token lives.
fn watch_signals(inputs: SyncSender<Input>) -> io::Result<oneshot::Sender<()>> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_io()
        .build()?;
    let entered = runtime.enter();
    for kind in [
        SignalKind::hangup(),
        SignalKind::interrupt(),
        SignalKind::quit(),
        SignalKind::terminate(),
    ] {
        let (mut signal, inputs) = (signal(kind)?, inputs.clone());
        runtime.spawn(async move {
            signal.recv().await;
            inputs.send(Input::Stop).is_ok()
        });
    }
    drop(entered);
    let (token, closed) = oneshot::channel();
    thread::spawn(move || runtime.block_on(closed));
    Ok(token)
}
