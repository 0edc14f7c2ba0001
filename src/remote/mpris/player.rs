//! The interface that controls playback. "Next" is a jump, and "previous" the way back from one.

use super::track::{self, Track};
use crate::engine::Handle;
use crate::protocol::{Call, NowPlaying, Seek, request};
use std::collections::HashMap;
use std::sync::Arc;
use std::time::Instant;
use tokio::sync::Notify;
use zbus::object_server::SignalEmitter;
use zbus::{ObjectPath, Variant, fdo, interface};

/// MPRIS counts in microseconds.
const MICROS: f64 = 1e6;
/// A position this far from where playing would have taken it was sought.
const SOUGHT_SECONDS: f64 = 2.0;

/// The engine's answer at one moment.
pub(super) struct Look {
    now: NowPlaying,
    at: Instant,
}

impl Look {
    fn status(&self) -> &'static str {
        match Track::of(&self.now) {
            None => "Stopped",
            Some(_) if self.now.playback.paused => "Paused",
            Some(_) => "Playing",
        }
    }

    fn volume(&self) -> f64 {
        let playback = &self.now.playback;
        if playback.muted {
            return 0.0;
        }
        f64::from(playback.volume) / 100.0
    }

    /// How far into its track playback has got by `time`, if nothing has moved it.
    fn seconds_at(&self, time: Instant) -> f64 {
        let seconds = match (&self.now.playback.clip, &self.now.song) {
            (Some(_), _) => self.now.playback.clip_seconds,
            (None, Some(song)) => song.seconds,
            (None, None) => return 0.0,
        };
        seconds + f64::from(self.status() == "Playing") * (time - self.at).as_secs_f64()
    }
}

pub(super) struct Player {
    engine: Handle,
    /// Asks for a look without delay.
    acted: Arc<Notify>,
    last: Look,
}

impl Player {
    /// `None` if the engine has stopped.
    pub async fn new(engine: Handle, acted: Arc<Notify>) -> Option<Self> {
        Some(Self {
            last: look_at(&engine).await?,
            engine,
            acted,
        })
    }

    /// Gives the look before this one.
    pub async fn look(&mut self) -> Option<Look> {
        let look = look_at(&self.engine).await?;
        Some(std::mem::replace(&mut self.last, look))
    }

    pub async fn signal_changes(&self, before: &Look, bus: &SignalEmitter<'_>) -> zbus::Result<()> {
        let now = &self.last;
        let strayed = now.seconds_at(now.at) - before.seconds_at(now.at);
        if Track::of(&now.now) != Track::of(&before.now) {
            self.metadata_changed(bus).await?;
        } else if strayed.abs() > SOUGHT_SECONDS {
            Self::seeked(bus, self.position()).await?;
        }
        if now.status() != before.status() {
            self.playback_status_changed(bus).await?;
        }
        if now.volume() != before.volume() {
            self.volume_changed(bus).await?;
        }
        Ok(())
    }

    /// The specification has a method that cannot be carried out do nothing.
    async fn ask(&self, request: impl Call) {
        self.engine.call(request).await.ok();
        self.acted.notify_one();
    }
}

async fn look_at(engine: &Handle) -> Option<Look> {
    let now = engine.call(request::WhatPlays).await.ok()?;
    let at = Instant::now();
    Some(Look { now, at })
}

#[interface(
    name = "org.mpris.MediaPlayer2.Player",
    spawn = false,
    introspection_docs = false
)]
impl Player {
    async fn play(&self) {
        self.ask(request::PlayOn).await;
    }

    async fn pause(&self) {
        self.ask(request::Pause).await;
    }

    async fn play_pause(&self) {
        match look_at(&self.engine).await.map(|look| look.status()) {
            Some("Playing") => self.pause().await,
            _ => self.play().await,
        }
    }

    async fn stop(&self) {
        self.ask(request::StopPlaying).await;
    }

    async fn next(&self) {
        self.ask(request::Jump).await;
    }

    async fn previous(&self) {
        self.ask(request::JumpBack).await;
    }

    async fn seek(&self, offset: i64) {
        let seconds = offset as f64 / MICROS;
        self.ask(request::Seek(Seek::By(seconds))).await;
    }

    async fn set_position(&self, track_id: ObjectPath<'_>, position: i64) {
        if position >= 0 && track_id == track::id(Track::of(&self.last.now).as_ref()) {
            self.seek(position - self.position()).await;
        }
    }

    fn open_uri(&self, _uri: &str) -> fdo::Result<()> {
        let advice = "add a station with `tunewatch add-station URL`";
        Err(fdo::Error::NotSupported(advice.into()))
    }

    #[zbus(signal)]
    async fn seeked(bus: &SignalEmitter<'_>, position: i64) -> zbus::Result<()>;

    #[zbus(property)]
    fn playback_status(&self) -> &str {
        self.last.status()
    }

    #[zbus(property)]
    fn metadata(&self) -> HashMap<&'static str, Variant<'static>> {
        track::metadata(Track::of(&self.last.now).as_ref())
    }

    #[zbus(property(emits_changed_signal = "false"))]
    fn position(&self) -> i64 {
        (self.last.seconds_at(Instant::now()) * MICROS) as i64
    }

    #[zbus(property)]
    fn volume(&self) -> f64 {
        self.last.volume()
    }

    #[zbus(property)]
    async fn set_volume(&mut self, volume: f64) {
        let percent = (volume * 100.0).round().clamp(0.0, 100.0) as u8;
        self.ask(request::SetVolume(percent)).await;
        // The signal that follows a setter reads the property.
        (self.last.now.playback.volume, self.last.now.playback.muted) = (percent, false);
    }

    #[zbus(property)]
    fn rate(&self) -> f64 {
        1.0
    }

    #[zbus(property)]
    fn minimum_rate(&self) -> f64 {
        1.0
    }

    #[zbus(property)]
    fn maximum_rate(&self) -> f64 {
        1.0
    }

    #[zbus(property)]
    fn can_control(&self) -> bool {
        true
    }

    #[zbus(property)]
    fn can_play(&self) -> bool {
        true
    }

    #[zbus(property)]
    fn can_pause(&self) -> bool {
        true
    }

    #[zbus(property)]
    fn can_seek(&self) -> bool {
        true
    }

    #[zbus(property)]
    fn can_go_next(&self) -> bool {
        true
    }

    #[zbus(property)]
    fn can_go_previous(&self) -> bool {
        true
    }
}
