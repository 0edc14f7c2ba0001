//! Who is visited when: many stations at once, but few of one host.

use super::Station;
use super::ear::ENOUGH_MUSIC_SECONDS;
use super::memory::{self, Memory};
use super::visit::{Visit, visit};
use crate::source::Network;
use jiff::Timestamp;
use std::collections::HashMap;
use std::io;
use std::sync::Arc;
use tokio::sync::oneshot;
use tokio::task::{Id, JoinSet};

/// 4 Mbit/s at the usual bit rate, which leaves most lines room for the station that is playing.
pub(super) const AT_ONCE: usize = 32;
/// A host with more candidates than this is a provider, with listeners in the thousands.
pub(super) const AT_ONCE_ON_ONE_HOST: usize = 12;

pub(super) fn due(stations: &[Station]) -> Vec<usize> {
    let numbers = 0..stations.len();
    let mut due: Vec<usize> = numbers
        .filter(|&n| stations[n].known.lock().is_due)
        .collect();
    // A new station may change the ranking more than a second visit does.
    due.sort_by_key(|&number| stations[number].known.lock().profile.latest().is_some());
    due
}

/// About how long the visits take.
pub(super) fn seconds(stations: &[Station], due: &[usize]) -> u32 {
    let mut on_host: HashMap<&str, usize> = HashMap::new();
    for &number in due {
        *on_host.entry(&stations[number].host).or_default() += 1;
    }
    let busiest = on_host.into_values().max().unwrap_or(0);
    let rounds = (due.len().div_ceil(AT_ONCE)).max(busiest.div_ceil(AT_ONCE_ON_ONE_HOST));
    (rounds as f64 * ENOUGH_MUSIC_SECONDS) as u32
}

/// Visits the stations that are due, until that is done or the other end of `cancelled` is dropped.
pub(super) fn spawn(
    stations: Arc<[Station]>,
    memory: Memory,
    network: Network,
    mut cancelled: oneshot::Receiver<()>,
) -> io::Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    let thread = std::thread::Builder::new().name("discover".into());
    thread.spawn(move || {
        runtime.block_on(async {
            tokio::select! {
                () = visit_all(stations, memory, network) => {}
                _ = &mut cancelled => {}
            }
        });
        // A name lookup that hangs must not keep the survey from ending.
        runtime.shutdown_background();
    })?;
    Ok(())
}

async fn visit_all(stations: Arc<[Station]>, mut memory: Memory, network: Network) {
    let mut waiting = due(&stations);
    let (mut visits, mut visited) = (JoinSet::new(), HashMap::<Id, usize>::new());
    loop {
        while let Some(next) = next_in_turn(&stations, &waiting, &visited) {
            let (number, all, network) = (waiting.remove(next), stations.clone(), network.clone());
            let task = visits.spawn(async move {
                visit(network, &all[number].candidate, all[number].traffic.clone()).await
            });
            visited.insert(task.id(), number);
        }
        let (task, heard) = match visits.join_next_with_id().await {
            None => return,
            Some(Ok(ended)) => ended,
            // A decoder panicked, which costs only that station.
            Some(Err(error)) => (error.id(), Visit::default()),
        };
        if let Some(station) = visited.remove(&task).map(|number| &stations[number]) {
            let mut profile = station.known.lock().profile.clone();
            memory::add(&mut profile.0, Timestamp::now(), heard);
            memory.keep(station.candidate.address(), &profile.0);
            *station.known.lock() = super::Known {
                profile,
                is_due: false,
            };
        }
    }
}

/// The place in `waiting` of the first station for which there is room.
fn next_in_turn(
    stations: &[Station],
    waiting: &[usize],
    visited: &HashMap<Id, usize>,
) -> Option<usize> {
    if visited.len() >= AT_ONCE {
        return None;
    }
    waiting.iter().position(|&number| {
        let same_host = |other: &&usize| stations[**other].host == stations[number].host;
        visited.values().filter(same_host).count() < AT_ONCE_ON_ONE_HOST
    })
}
