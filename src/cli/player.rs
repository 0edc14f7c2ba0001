//! The player's controls: the volume, pausing, and moving within the playing channel.

use super::output;
use crate::config::Home;
use crate::protocol::{Seek, request};
use crate::remote::Client;
use crate::text::clock;
use anyhow::Result;
use serde_json::json;
use std::time::Duration;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show or set the volume
    #[command(after_help = "Examples:\n  tunewatch volume 60\n  tunewatch volume -5")]
    Volume {
        /// In percent, or with + or - a step from the present one
        #[arg(value_name = "PERCENT", value_parser = parse_volume, allow_negative_numbers = true)]
        level: Option<Level>,
    },
    /// Go back in the playing channel
    #[command(after_help = "Examples:\n  tunewatch rewind 2m\n  tunewatch rewind --live")]
    Rewind(Rewind),
}

#[derive(clap::Args)]
pub struct Rewind {
    /// How far, such as 30, 2m or 1:30
    #[arg(default_value = "10s", value_parser = crate::when::parse_duration)]
    length: Duration,
    /// Go forward instead, at most to live
    #[arg(long)]
    forward: bool,
    /// To the start of the song, or from there to the one before; with --forward, to the next
    #[arg(long, conflicts_with = "length")]
    song: bool,
    /// Return to live
    #[arg(long, conflicts_with_all = ["length", "forward", "song"])]
    live: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Level {
    At(u8),
    Step(i8),
}

fn parse_volume(text: &str) -> Result<Level, &'static str> {
    let text = text.trim().trim_end_matches('%');
    match text.parse::<i8>() {
        Ok(step @ -100..=100) if text.starts_with(['+', '-']) => Ok(Level::Step(step)),
        Ok(percent @ 0..=100) => Ok(Level::At(percent.unsigned_abs())),
        _ => Err("write a whole number from 0 to 100, or a step such as +5 or -5"),
    }
}

pub fn run(command: Command, home: &Home, json: bool) -> Result<()> {
    let engine = Client::connect(&home.socket())?;
    match command {
        Command::Volume { level } => volume(engine, level, json),
        Command::Rewind(args) => rewind(engine, &args, json),
    }
}

/// `pause` and `resume`, where they name no station.
pub fn set_paused(home: &Home, paused: bool, json: bool) -> Result<()> {
    let mut engine = Client::connect(&home.socket())?;
    let note = if paused {
        engine.call(request::Pause)?
    } else {
        engine.call(request::PlayOn)?
    };
    Ok(output::done(&note, json)?)
}

fn volume(mut engine: Client, level: Option<Level>, json: bool) -> Result<()> {
    match level {
        Some(Level::At(percent)) => drop(engine.call(request::SetVolume(percent))?),
        Some(Level::Step(step)) => drop(engine.call(request::Volume(step))?),
        None => {}
    }
    let playback = engine.call(request::WhatPlays)?.playback;
    let (volume, muted) = (playback.volume, playback.muted);
    Ok(match (json, muted) {
        (true, _) => output::json_line(&json!({ "volume": volume, "muted": muted })),
        (false, true) => output::line(format_args!("Volume {volume}%, muted.")),
        (false, false) => output::line(format_args!("Volume {volume}%.")),
    }?)
}

fn rewind(mut engine: Client, args: &Rewind, json: bool) -> Result<()> {
    let seek = match (args.song, args.forward) {
        _ if args.live => Seek::Live,
        (true, true) => Seek::NextSong,
        (true, false) => Seek::PreviousSong,
        (false, true) => Seek::By(args.length.as_secs_f64()),
        (false, false) => Seek::By(-args.length.as_secs_f64()),
    };
    engine.call(request::Seek(seek))?;
    let playhead = engine.call(request::WhatPlays)?.playback.playhead;
    let (channel, behind) = playhead.map(|at| (at.name, at.seconds_behind)).unzip();
    if json {
        let row = json!({ "channel": channel, "seconds_behind": behind });
        return Ok(output::json_line(&row)?);
    }
    Ok(output::line(match channel.zip(behind) {
        Some((channel, behind)) => format!("{channel}, {} behind the air.", clock(behind)),
        None => "No channel is playing.".into(),
    })?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sign_makes_a_volume_a_step() {
        let read = ["60", "60%", "+5", "-5", "101", "loud"].map(|text| parse_volume(text).ok());
        let [at, up, down] = [Level::At(60), Level::Step(5), Level::Step(-5)].map(Some);
        assert_eq!(read, [at, at, up, down, None, None]);
    }
}
