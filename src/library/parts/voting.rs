//! The songs that channels can vote for.

use crate::analysis::timbre::{Prototype, Timbre};
use crate::library::catalogue::Catalogue;
use crate::library::lazy::Lazy;
use crate::library::votes::{Ballots, Poll, Vote};
use crate::model::{SongId, Voter};
use parking_lot::RwLock;
use std::sync::Arc;

pub struct Voting {
    pub(in crate::library) ballots: Lazy<Ballots>,
    catalogue: Arc<RwLock<Catalogue>>,
}

impl Voting {
    pub(in crate::library) fn new(
        ballots: Lazy<Ballots>,
        catalogue: Arc<RwLock<Catalogue>>,
    ) -> Self {
        Self { ballots, catalogue }
    }

    /// Lets other channels vote for a song whose first airing is still on, or no longer.
    pub fn preview(&self, id: SongId, timbre: Option<&Timbre>) {
        // Held to the end, so that the song cannot be dropped in between.
        let catalogue = self.catalogue.read();
        let song = catalogue.get(id);
        match timbre.filter(|_| song.is_some()) {
            _ if song.is_some_and(|song| song.profiled.is_some()) => {}
            Some(timbre) => self.ballots.write().set(id, timbre),
            None => self.ballots.write().remove(id),
        }
    }

    pub fn vote(
        &self,
        poll: &mut Poll,
        voter: Voter,
        prototype: &Prototype,
        position: usize,
        exclude: Option<SongId>,
    ) -> Option<Vote> {
        let ballots = self.ballots.read();
        poll.vote(&ballots, voter, prototype, position, exclude)
    }
}
