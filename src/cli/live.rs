//! The commands that look at or steer a running engine.

use super::session::{Session, running_engine};
use super::{output, serve};
use crate::config::Home;
use crate::model::Kind;
use crate::protocol::{ChannelRow, Event, EventKind, Message, Target, request};
use crate::remote::{Client, ClientError};
use crate::when::{self, When};
use anyhow::{Result, bail};
use jiff::{Timestamp, tz::TimeZone};
use std::io::{self, IsTerminal};
use std::os::fd::AsFd;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Run the engine without a screen, and print its events
    #[command(after_help = "Example:\n  tunewatch serve --detach && tunewatch status")]
    Serve(serve::Args),
    /// Stop the engine
    Stop,
    /// Show what every channel carries now
    #[command(after_help = "Example:\n  tunewatch status --json | jq 'select(.alerts != [])'")]
    Status,
    /// Print the engine's events as they happen
    #[command(
        after_help = "Example:\n  tunewatch events --since 12h --json | jq 'select(.event == \"alert\")'"
    )]
    Events {
        /// Start with the stored alerts and problems since then, such as 14:05, yesterday or 12h
        #[arg(long, value_name = "TIME")]
        since: Option<When>,
        /// List the stored ones up to then, and end
        #[arg(long, value_name = "TIME")]
        until: Option<When>,
        /// List the stored ones, and end
        #[arg(long)]
        no_follow: bool,
    },
    /// Play a channel
    Play {
        /// The channel, in any letter case. If it is paused, it is resumed. With none, the last one
        name: Option<String>,
    },
    /// Go to the channel that sounds most like the current song; again, to the next best
    Jump {
        /// Return to where the last jump left
        #[arg(long)]
        back: bool,
    },
    /// Skip talk, adverts, silence and disliked songs, and come back to your station
    Follow {
        /// Whether to follow
        #[arg(ignore_case = true)]
        mode: Switch,
    },
    /// Save the current song from its start
    Save,
    /// Write what is playing to standard output, as WAV
    #[command(after_help = "Example:\n  ssh box tunewatch listen | mpv -")]
    Listen,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Switch {
    On,
    Off,
}

pub fn run(command: Command, home: &Home, json: bool) -> Result<()> {
    let connect = || Client::connect(&home.socket());
    let note = match command {
        Command::Serve(args) => return serve::run(args, home, json),
        Command::Stop => serve::stop(home)?.to_owned(),
        Command::Status => return status(connect()?, json),
        Command::Events {
            since,
            until,
            no_follow,
        } => {
            let (since, until) = when::period(since, until, &jiff::ZonedDateTime::now())?;
            if no_follow || until.is_some() {
                return past_events(
                    home,
                    since.unwrap_or_default()..until.unwrap_or(Timestamp::MAX),
                    json,
                );
            }
            return events(home, since, json);
        }
        Command::Listen => return listen(connect()?),
        Command::Play { name: Some(name) } => connect()?.call(request::Play(name))?,
        Command::Play { name: None } => connect()?.call(request::PlayOn)?,
        Command::Jump { back } => return jump(connect()?, back, json),
        Command::Follow { mode } => connect()?.call(request::Follow(Some(mode == Switch::On)))?,
        Command::Save => connect()?.call(request::Save(Target::Current))?,
    };
    Ok(output::done(&note, json)?)
}

fn jump(mut engine: Client, back: bool, json: bool) -> Result<()> {
    let jumped = if back {
        engine.call(request::JumpBack)?
    } else {
        engine.call(request::Jump)?
    };
    Ok(if json {
        output::json_line(&jumped)
    } else {
        output::line(jumped.note)
    }?)
}

fn status(mut engine: Client, json: bool) -> Result<()> {
    let rows = engine.call(request::Status)?;
    engine
        .call(request::Problems)?
        .iter()
        .for_each(output::remark);
    if !json && let Some(data) = engine.call(request::Totals)?.data {
        let [spent, limit] = [data.spent, data.limit].map(|bytes| bytes as f64 / 1e6);
        output::line(format_args!("Data today: {spent:.0} of {limit:.0} MB."))?;
    }
    if rows.is_empty() && !json {
        output::line(
            "The engine runs, with no stations. Add one with `tunewatch add-station URL`.",
        )?;
    }
    Ok(output::table(
        &rows,
        json,
        [
            "CHANNEL", "STATE", "LEVEL", "LUFS", "PEAK", "KBIT/S", "ALIKE", "NOW",
        ],
        |row| {
            let alerts = row.alerts.iter().map(|alert| format!(", {alert} alert"));
            let tenths = |db: Option<f32>| db.map(|db| format!("{db:.1}")).unwrap_or_default();
            let notes = row
                .recorded
                .then(|| "recorded".to_owned())
                .into_iter()
                .chain(row.delay_in_words());
            let alerts = notes.map(|note| format!(", {note}")).chain(alerts);
            let state = if row.playing {
                format!("{}, playing", row.state)
            } else {
                row.state.to_string()
            };
            [
                row.name.clone(),
                state + &alerts.collect::<String>(),
                row.level_db
                    .map(|level| format!("{level:.0} dB"))
                    .unwrap_or_default(),
                tenths(row.loudness_lufs),
                tenths(row.peak_db),
                (row.bits_per_second / 1000).to_string(),
                row.likeness
                    .map(|likeness| format!("{:.0}%", likeness * 100.0))
                    .unwrap_or_default(),
                now_on(row),
            ]
        },
    )?)
}

fn now_on(row: &ChannelRow) -> String {
    let Some(kind) = row.kind else {
        return row.error.clone().unwrap_or_default();
    };
    let what = match (
        kind,
        row.title.as_ref().or(row.announced.as_ref()),
        row.song,
    ) {
        (Kind::Music, Some(title), _) => title.clone(),
        (Kind::Music, None, Some(song)) => format!("song {song}"),
        _ => kind.to_string(),
    };
    format!("{what} ({})", super::library::clock(row.seconds))
}

fn past_events(home: &Home, period: std::ops::Range<Timestamp>, json: bool) -> Result<()> {
    let mut stored = Session::new(home).call(request::AlertsSince(period.start))?;
    stored.retain(|event| period.contains(&event.time));
    if stored.is_empty() && !json {
        output::remark("no alerts or problems are stored for that time");
    }
    Ok(stored
        .iter()
        .try_for_each(|event| print_event(event, json))?)
}

fn events(home: &Home, since: Option<Timestamp>, json: bool) -> Result<()> {
    // Subscribing comes first, so that no alert falls between the stored ones and the new.
    let mut receiver = None;
    if let Some(engine) = running_engine(home)? {
        let (mut sender, messages) = engine.split();
        sender.follow_events()?;
        receiver = Some(messages);
    }
    let mut stored = Vec::new();
    if let Some(since) = since {
        stored = Session::new(home).call(request::AlertsSince(since))?;
    }
    stored
        .iter()
        .try_for_each(|event| print_event(event, json))?;
    let Some(mut receiver) = receiver else {
        return if since.is_some() {
            Ok(())
        } else {
            bail!("{}; --since shows past alerts", ClientError::NoEngine)
        };
    };
    loop {
        match receiver.receive() {
            Ok(Message::Event(event)) if !stored.contains(&event) => print_event(&event, json)?,
            Ok(_) => {}
            Err(ClientError::Closed) if running_engine(home)?.is_none() => return Ok(()),
            Err(ClientError::Closed) => {
                bail!("events were lost because nothing read them; run it again with --since")
            }
            Err(error) => return Err(error.into()),
        }
    }
}

pub fn print_event(event: &Event, json: bool) -> io::Result<()> {
    if json {
        return output::json_line(event);
    }
    let time = event
        .time
        .to_zoned_datetime(TimeZone::system())
        .strftime("%F %T");
    let what = match (event.event, event.alert) {
        (EventKind::Alert, Some(alert)) => format!("ALERT {alert}"),
        (kind, Some(alert)) => format!("{kind} {alert}"),
        (kind, None) => kind.to_string(),
    };
    let channel = event
        .channel
        .as_ref()
        .map(|name| format!("{name}: "))
        .unwrap_or_default();
    output::line(format_args!(
        "{time}  {what:14}  {channel}{}",
        event.message
    ))
}

fn listen(engine: Client) -> Result<()> {
    if io::stdout().is_terminal() {
        bail!("this writes audio; pipe it to a player, as in `tunewatch listen | mpv -`");
    }
    // Standard output buffers by line, which would hold audio back.
    let mut out = std::fs::File::from(io::stdout().as_fd().try_clone_to_owned()?);
    io::copy(&mut engine.listen()?, &mut out)?;
    Ok(())
}
