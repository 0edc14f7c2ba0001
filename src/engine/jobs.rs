//! Answering a request, at once or after work that is too slow for the engine's loop.
//!
//! A job is such work with a client waiting for it. It carries a [`Ticket`], and answers through
//! that without the loop's help. Work that nobody waits for goes on a [`Background`] thread.

use crate::protocol::{Call, Message, Refusal, Reply, RequestId};
use anyhow::Result;
use std::marker::PhantomData;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{SyncSender, sync_channel};
use std::thread::JoinHandle;
use tokio::sync::mpsc::WeakSender;

const WAITING_TASKS: usize = 1024;

/// The client that made a request, and is owed one reply.
pub(super) struct Caller {
    /// Weak, so that a long job does not keep the connection of a client that was dropped.
    outbox: WeakSender<Message>,
    /// Taken by the reply.
    request: Option<RequestId>,
}

impl Caller {
    pub fn new(outbox: WeakSender<Message>, request: RequestId) -> Self {
        Self {
            outbox,
            request: Some(request),
        }
    }

    /// Answers with what `handler` gives, which must not wait for anything.
    pub fn now<R: Call>(mut self, request: R, handler: impl FnOnce(R) -> Result<R::Answer>) {
        self.reply(request.answer(handler));
    }

    /// The right to answer `request` later, with the type that it asks for.
    pub fn ticket<R: Call>(self, _request: &R) -> Ticket<R::Answer> {
        Ticket(self, PhantomData)
    }

    /// Answers with what `work` gives, which may block.
    pub fn work(mut self, work: impl FnOnce() -> Result<Reply> + Send + 'static) {
        tokio::task::spawn_blocking(move || self.reply(work()));
    }

    fn reply(&mut self, reply: Result<Reply>) {
        if let (Some(request), Some(outbox)) = (self.request.take(), self.outbox.upgrade()) {
            let reply = reply.map(Box::new).map_err(Refusal::from);
            // The loop drops a client whose outbox is full.
            let _ = outbox.try_send(Message::Reply(request, reply));
        }
    }
}

/// A job that panics still answers, so that no client waits for ever.
impl Drop for Caller {
    fn drop(&mut self) {
        if self.request.is_some() {
            self.reply(Err(Refusal::Bug.into()));
        }
    }
}

/// The right to answer one request with an `A`, from any thread.
pub(super) struct Ticket<A>(Caller, PhantomData<fn(A)>);

impl<A: Into<Reply> + 'static> Ticket<A> {
    pub fn answer(mut self, answer: Result<A>) {
        self.0.reply(answer.map(Into::into));
    }

    /// Answers with what `work` gives, which may block.
    pub fn work(self, work: impl FnOnce() -> Result<A> + Send + 'static) {
        self.0.work(move || work().map(Into::into));
    }

    /// Answers with what `work` gives, which must not block.
    pub fn wait_for(self, work: impl Future<Output = Result<A>> + Send + 'static) {
        tokio::spawn(async move { self.answer(work.await) });
    }
}

type Task = Box<dyn FnOnce() -> Result<()> + Send>;

/// One thread that works in order. Failures go to the log.
pub(super) struct Background {
    queue: SyncSender<Task>,
    thread: JoinHandle<()>,
}

impl Background {
    pub fn start() -> Self {
        let (queue, tasks) = sync_channel::<Task>(WAITING_TASKS);
        let thread = std::thread::spawn(move || {
            for task in tasks {
                if let Ok(Err(error)) = catch_unwind(AssertUnwindSafe(task)) {
                    tracing::warn!("{error:#}");
                }
            }
        });
        Self { queue, thread }
    }

    pub fn add(&self, task: impl FnOnce() -> Result<()> + Send + 'static) {
        if self.queue.try_send(Box::new(task)).is_err() {
            tracing::warn!("the disk is too slow, so a song's audio is not kept");
        }
    }

    /// Returns when all is done.
    pub fn finish(self) {
        drop(self.queue);
        let _ = self.thread.join();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::protocol::request;

    #[tokio::test]
    async fn a_job_that_panics_still_answers() {
        let (outbox, mut messages) = tokio::sync::mpsc::channel(1);
        let ticket = Caller::new(outbox.downgrade(), RequestId(7)).ticket(&request::Flush);
        ticket.work(|| panic!("injected"));
        assert!(matches!(
            messages.recv().await,
            Some(Message::Reply(RequestId(7), Err(Refusal::Bug)))
        ));
    }
}
