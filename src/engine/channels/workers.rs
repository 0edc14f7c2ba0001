//! The threads that decode and analyse: at most one per core, each with its own feeds.

use super::channel::Notice;
use super::feed::Feed;
use crate::engine::handle::{Handle, Input};
use crate::protocol::ChannelId;
use parking_lot::Mutex;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};
use tokio::sync::mpsc::error::SendError;

/// Between a worker's visits to a feed.
const SWEEP: Duration = Duration::from_millis(250);
/// With many feeds each visit finds the channel's state gone from the cache, so they are rarer.
const CROWDED_SWEEP: Duration = Duration::from_millis(500);
const CROWD: usize = 50;
/// A few stations need only one thread, whatever the machine.
const FEEDS_BEFORE_ANOTHER_WORKER: usize = 16;

#[derive(Default)]
struct Share {
    feeds: Mutex<Vec<(ChannelId, Arc<Feed>)>>,
    retired: Mutex<Vec<Arc<Feed>>>,
    stopping: AtomicBool,
}

pub(super) struct Workers {
    engine: Handle,
    workers: Vec<(Arc<Share>, JoinHandle<Vec<Input>>)>,
    most: usize,
}

impl Workers {
    pub fn new(engine: Handle) -> Self {
        Self {
            engine,
            workers: Vec::new(),
            most: thread::available_parallelism().map_or(1, usize::from),
        }
    }

    pub fn add(&mut self, channel: ChannelId, feed: Arc<Feed>) {
        let load = |share: &Share| share.feeds.lock().len();
        let all_busy = self
            .workers
            .iter()
            .all(|(share, _)| load(share) >= FEEDS_BEFORE_ANOTHER_WORKER);
        if all_busy && self.workers.len() < self.most {
            let (share, engine) = (Arc::<Share>::default(), self.engine.clone());
            self.workers
                .push((share.clone(), thread::spawn(move || work(&share, &engine))));
        }
        if let Some((share, _)) = self.workers.iter().min_by_key(|(share, _)| load(share)) {
            share.feeds.lock().push((channel, feed));
        }
    }

    /// The channel's worker finishes its feed and lets go of it.
    pub fn retire(&self, channel: ChannelId) {
        for (share, _) in &self.workers {
            let mut feeds = share.feeds.lock();
            share.retired.lock().extend(
                feeds
                    .extract_if(.., |(id, _)| *id == channel)
                    .map(|(_, feed)| feed),
            );
        }
    }

    /// Returns when every feed is analysed and finished, with what the engine no longer took.
    pub fn shut_down(&mut self) -> Vec<Input> {
        for (share, thread) in &self.workers {
            share.stopping.store(true, Ordering::Release);
            thread.thread().unpark();
        }
        let threads = self.workers.drain(..).map(|(_, thread)| thread);
        threads
            .flat_map(|thread| thread.join().unwrap_or_default())
            .collect()
    }
}

fn work(share: &Share, engine: &Handle) -> Vec<Input> {
    let (mut mono, mut undelivered) = (Vec::new(), Vec::new());
    loop {
        let began = Instant::now();
        let stopping = share.stopping.load(Ordering::Acquire);
        let retired = std::mem::take(&mut *share.retired.lock());
        for feed in retired {
            feed.work(&mut mono);
            feed.finish();
        }
        let feeds = share.feeds.lock().clone();
        let sweep = if feeds.len() > CROWD {
            CROWDED_SWEEP
        } else {
            SWEEP
        };
        for (channel, feed) in feeds {
            let mut events = feed.work(&mut mono);
            if stopping {
                events.extend(feed.finish());
            }
            for event in events {
                let notice = Input::Notice(channel, Notice::Heard(Box::new(event)));
                if let Err(SendError(notice)) = engine.inputs.blocking_send(notice) {
                    undelivered.push(notice);
                }
            }
        }
        if stopping {
            return undelivered;
        }
        thread::park_timeout(sweep.saturating_sub(began.elapsed()));
    }
}
