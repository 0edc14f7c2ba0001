//! Opens the screen: on the running engine, on one of its own, or on the demo's.

use super::output;
use super::serve::{ChildEngine, Role};
use super::session::Writer;
use crate::config::{self, Entry, Home, Origin, Settings, Stations};
use crate::source::Address;
use crate::tui::{self, Exit};
use anyhow::{Result, bail};
use std::io::{self, IsTerminal};
use std::path::Path;

pub fn run(home: &Home) -> Result<()> {
    let options = options(home)?;
    let (client, own_engine) = match Writer::find_first(home)? {
        Writer::Engine(client) => (client, None),
        Writer::Us(lock) => {
            drop(lock);
            let (engine, client) = ChildEngine::start(home, Role::Tethered, |_| {})?;
            (client, Some(engine))
        }
    };
    match tui::run(client, options.owning_engine(own_engine.is_some()))? {
        Exit::Quit => Ok(()),
        Exit::LeaveRunning => {
            if let Some(engine) = own_engine {
                engine.leave_running();
            }
            Ok(output::line(
                "The engine runs on. `tunewatch` attaches to it, and `tunewatch stop` ends it.",
            )?)
        }
        Exit::Demo => {
            drop(own_engine);
            demo(home, None)
        }
    }
}

/// Runs in a home of its own, which is gone afterwards.
pub fn demo(user_home: &Home, music: Option<&Path>) -> Result<()> {
    let options = options(user_home)?;
    let demo = crate::demo::serve(music)?;
    let folder = tempfile::Builder::new()
        .prefix("tunewatch-demo-")
        .tempdir()?;
    let home = Home::at(folder.path());
    config::share_playback(user_home, &home)?;
    for station in &demo.stations {
        let origin = Origin::Stream(Address::parse(&station.url)?);
        Stations::edit(&home, |stations| {
            stations.add(Entry::new(&stations.free_name(&station.name), origin))
        })?;
    }
    let (_engine, client) = ChildEngine::start(&home, Role::Tethered, |command| {
        command
            .env(Home::VARIABLE, folder.path())
            .env("NO_PROXY", "127.0.0.1");
    })?;
    tui::run(client, options.for_demo(&home)).map(drop)
}

fn options(home: &Home) -> Result<tui::Options> {
    let options = tui::Options::new(home, &Settings::load(home)?.screen)?;
    if !io::stdout().is_terminal() {
        bail!("the screen needs a terminal; use `ssh -t`, or `tunewatch serve` to run without one");
    }
    Ok(options)
}
