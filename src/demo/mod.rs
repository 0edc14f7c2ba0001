//! Radio stations on loopback, so that tunewatch can be tried with no network and no files.
//!
//! They are ordinary ICY streams, and reach the engine by the path that real stations take.
//! `schedule` says what each plays, `programme` turns that into audio, `transmitter` paces it by
//! the clock, and `server` speaks HTTP.

mod programme;
mod schedule;
mod server;
mod transmitter;

use crate::source::file::FileError;
use programme::{Music, Programme};
use schedule::SCHEDULES;
use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::path::Path;
use tokio::sync::oneshot;
use transmitter::Transmitter;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Station {
    pub name: String,
    pub url: String,
}

/// The stations are on the air until this is dropped.
pub struct Demo {
    pub stations: Vec<Station>,
    _stop: oneshot::Sender<()>,
}

#[derive(Debug, thiserror::Error)]
pub enum DemoError {
    #[error(transparent)]
    Music(#[from] FileError),
    #[error("the demo's stations could not start: {0}; check that programs may use 127.0.0.1")]
    Start(#[from] io::Error),
}

/// Starts the stations on a thread of their own. They play the audio files under `music`, or
/// without it, synthesised songs.
pub fn serve(music: Option<&Path>) -> Result<Demo, DemoError> {
    let music = music.map_or(Ok(Music::Synthesised), Music::under)?;
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
    listener.set_nonblocking(true)?;
    let address = listener.local_addr()?;
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    let listener = {
        let _inside = runtime.enter();
        tokio::net::TcpListener::from_std(listener)?
    };
    let schedules = || SCHEDULES.iter().filter(|schedule| music.suits(schedule));
    let stations = schedules().map(|schedule| Station {
        name: schedule.name.to_owned(),
        url: format!("http://{address}{}", schedule.mount()),
    });
    let transmitters = schedules()
        .map(|schedule| Transmitter::new(Programme::new(schedule, music.clone())))
        .collect();
    let (stop, stopped) = oneshot::channel();
    std::thread::Builder::new()
        .name("demo".into())
        .spawn(move || {
            runtime.spawn(server::accept(listener, transmitters));
            runtime.block_on(stopped)
        })?;
    Ok(Demo {
        stations: stations.collect(),
        _stop: stop,
    })
}
