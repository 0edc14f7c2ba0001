//! Work that is too slow for the engine's loop: jobs, which a client waits for, and chores, which
//! nobody does.

use super::Engine;
use super::handle::ClientId;
use crate::protocol::{Reply, RequestId};
use anyhow::{Result, anyhow};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{SyncSender, sync_channel};
use std::thread::JoinHandle;

const WAITING_CHORES: usize = 1024;

/// Whom to answer.
#[derive(Clone, Copy)]
pub(super) struct Ticket {
    pub client: ClientId,
    pub request: RequestId,
}

type Chore = Box<dyn FnOnce() -> Result<()> + Send>;

/// One thread that does chores in order.
pub(super) struct Chores {
    queue: SyncSender<Chore>,
    thread: JoinHandle<()>,
}

impl Chores {
    pub fn start() -> Self {
        let (queue, chores) = sync_channel::<Chore>(WAITING_CHORES);
        let thread = std::thread::spawn(move || {
            for chore in chores {
                if let Ok(Err(error)) = catch_unwind(AssertUnwindSafe(chore)) {
                    tracing::warn!("{error:#}");
                }
            }
        });
        Self { queue, thread }
    }

    pub fn add(&self, chore: impl FnOnce() -> Result<()> + Send + 'static) {
        if self.queue.try_send(Box::new(chore)).is_err() {
            tracing::warn!("the disk is too slow, so a song's audio is not kept");
        }
    }

    /// Returns when all are done.
    pub fn finish(self) {
        drop(self.queue);
        let _ = self.thread.join();
    }
}

impl Engine {
    /// Answers when `work` is done and `then` has had its turn on the loop.
    pub(super) fn later<T: Send + 'static>(
        &self,
        ticket: Ticket,
        work: impl Future<Output = Result<T>> + Send + 'static,
        then: impl FnOnce(&mut Self, T) -> Result<Reply> + Send + 'static,
    ) {
        let (engine, work) = (self.handle(), tokio::spawn(work));
        tokio::spawn(async move {
            let outcome = work.await.unwrap_or_else(|_| {
                Err(anyhow!(
                    "that failed by a fault in tunewatch; the log has details"
                ))
            });
            let answer = move |engine: &mut Self| {
                let reply = outcome.and_then(|value| then(engine, value));
                engine.reply(ticket, reply);
            };
            engine.run(answer).await;
        });
    }

    /// The same for work that blocks.
    pub(super) fn in_background<T: Send + 'static>(
        &self,
        ticket: Ticket,
        work: impl FnOnce() -> Result<T> + Send + 'static,
        then: impl FnOnce(&mut Self, T) -> Result<Reply> + Send + 'static,
    ) {
        self.later(
            ticket,
            async { tokio::task::spawn_blocking(work).await? },
            then,
        );
    }
}
