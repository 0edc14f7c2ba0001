//! Stands in for the sound system in a build without the `sound` feature.

use super::keeper::Health;
use super::{Device, SoundError};

/// There is never one.
pub enum Host {}

pub struct Stream;

impl Host {
    pub fn connect() -> Result<Self, SoundError> {
        Err(SoundError::NotBuilt)
    }

    pub fn moves_streams(&self) -> bool {
        match *self {}
    }

    pub fn devices(&self) -> Result<Vec<Device>, SoundError> {
        match *self {}
    }

    pub fn play(
        &self,
        _: &Device,
        _: &Health,
        _: impl FnMut(&mut [f32]),
    ) -> Result<Stream, SoundError> {
        match *self {}
    }

    pub fn record(
        &self,
        _: &Device,
        _: &Health,
        _: impl FnMut(&[f32]),
    ) -> Result<(Stream, u32, usize), SoundError> {
        match *self {}
    }
}
