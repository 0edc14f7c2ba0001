//! How well each channel fits the user's taste over time, for a screen that sorts by it.
//!
//! That takes a look at the history, so it is worked out off the loop, and only while it is asked for.

use super::channels::{Channel, Channels};
use crate::library::Library;
use crate::likes;
use parking_lot::Mutex;
use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

const FRESH_FOR: Duration = Duration::from_secs(20);

#[derive(Default)]
pub(super) struct Fits(Arc<Mutex<Known>>);

#[derive(Default)]
struct Known {
    by_name: HashMap<String, f32>,
    asked: Option<Instant>,
}

impl Fits {
    pub fn of(&self, channel: &Channel) -> Option<f32> {
        self.0.lock().by_name.get(channel.name()).copied()
    }

    pub fn keep_fresh(&self, channels: &Channels, library: &Library) {
        let mut known = self.0.lock();
        if known.asked.is_some_and(|at| at.elapsed() < FRESH_FOR) {
            return;
        }
        known.asked = Some(Instant::now());
        let names: Vec<String> = channels.iter().map(|one| one.name().to_owned()).collect();
        let (known, library) = (self.0.clone(), library.clone());
        tokio::task::spawn_blocking(move || match likes::channel_fits(&library, names) {
            Ok(fits) => {
                let fits = fits
                    .into_iter()
                    .filter_map(|one| Some((one.name, one.fit?)));
                known.lock().by_name = fits.collect();
            }
            Err(error) => tracing::warn!("cannot sort the channels by their fit: {error}"),
        });
    }
}
