//! One client's summaries: the one being made, and the latest that is ready.

use super::summaries::{Made, Progress};
use crate::engine::jobs::Ticket;
use crate::protocol::{Job, SummaryView};
use anyhow::{Context, Result};
use parking_lot::Mutex;
use std::sync::Arc;

/// Shared between the client's record on the loop and the job that works for it.
#[derive(Clone, Default)]
pub(in crate::engine) struct SummaryDesk(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    /// With its title.
    making: Option<(String, Arc<Progress>)>,
    latest: Option<Arc<Made>>,
}

impl SummaryDesk {
    /// Starts a job in place of any that is still at work.
    pub fn start(
        &self,
        ticket: Ticket<SummaryView>,
        title: String,
        make: impl FnOnce(&Progress) -> Result<Made> + Send + 'static,
    ) {
        let (desk, progress) = (self.clone(), Arc::<Progress>::default());
        self.cancel();
        self.0.lock().making = Some((title, progress.clone()));
        ticket.work(move || {
            let made = make(&progress).map(Arc::new);
            let mut state = desk.0.lock();
            let ours = state.making.take_if(|(_, job)| Arc::ptr_eq(job, &progress));
            let made = made?;
            if ours.is_some() {
                state.latest = Some(made.clone());
            }
            Ok(made.view.clone())
        });
    }

    pub fn cancel(&self) {
        if let Some((_, progress)) = self.0.lock().making.take() {
            progress.cancel();
        }
    }

    pub fn job(&self) -> Option<Job> {
        let state = self.0.lock();
        let (title, progress) = state.making.as_ref()?;
        Some(Job {
            title: title.clone(),
            progress: progress.share(),
        })
    }

    pub fn latest(&self) -> Result<Arc<Made>> {
        let latest = self.0.lock().latest.clone();
        latest.context("there is no summary yet; summarise a song first")
    }
}
