//! The commands that list, add and change stations. They edit the stations file, and tell the
//! engine if one is running.

mod search;

use super::session::{Session, running_engine};
use super::{lists, output};
use crate::config::{Home, Stations};
use crate::engine::admission;
use crate::protocol::request;
use crate::source::lists::ListFormat;
use crate::source::{self, Address, Endpoint, Headers, Network};
use crate::text::Charset;
use crate::titles::TitleFormat;
use anyhow::{Context, Result};
use serde_json::json;
use std::path::PathBuf;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Check that an address plays, and add it
    #[command(
        after_help = "Example:\n  tunewatch add-station https://radio.example/live.pls --name Harbour"
    )]
    AddStation {
        /// A stream, a playlist or an HLS address
        url: String,
        /// In place of the name that the station announces
        #[arg(long)]
        name: Option<String>,
        /// The charset of its titles, if they come out wrong, such as windows-1251
        #[arg(long)]
        charset: Option<Charset>,
        /// How it writes its titles, if they come out wrong, such as '{title} - {artist}'
        #[arg(long, value_name = "FORMAT")]
        title_format: Option<TitleFormat>,
        /// A header that the station wants, such as 'Referer: https://radio.example/'. May be repeated
        #[arg(long, value_name = "'NAME: VALUE'")]
        header: Vec<String>,
        /// The channel whose programme it should carry, such as the studio's feed
        #[arg(long, value_name = "NAME")]
        copy_of: Option<String>,
        /// Add it without connecting
        #[arg(long)]
        force: bool,
    },
    /// Add the sound card as a channel
    AddInput {
        /// One of `tunewatch devices` [default: what this machine plays, never a microphone]
        device: Option<String>,
        /// The channel's name
        #[arg(long)]
        name: Option<String>,
    },
    /// List the sound devices
    Devices,
    /// List the stations
    Stations,
    /// Remove a station, and keep its history
    Remove {
        /// The station, in any letter case
        name: String,
    },
    /// Disconnect a station, so that it costs no bandwidth; with no name, pause playback
    Pause {
        /// The station, in any letter case
        name: Option<String>,
    },
    /// Connect a paused station again; with no name, go on playing
    Resume {
        /// The station, in any letter case
        name: Option<String>,
    },
    /// Rename a station, in its history too
    RenameStation {
        /// The station, in any letter case
        name: String,
        /// A name that no other station has
        new_name: String,
    },
    /// Add the stations of a list: M3U, PLS, CSV, OPML, or another player's XML or JSON
    #[command(after_help = "Example:\n  tunewatch import ~/.config/pyradio/stations.csv")]
    Import {
        /// The list. Addresses that you have are skipped
        file: PathBuf,
        /// Leave none paused, however many there are
        #[arg(long)]
        all: bool,
    },
    /// Write the stations as a playlist
    #[command(
        after_help = "Examples:\n  tunewatch export > stations.m3u\n  tunewatch export stations.xspf"
    )]
    Export {
        /// A new file [default: standard output]
        file: Option<PathBuf>,
        /// The kind of list [default: by the file's ending, else m3u]
        #[arg(long, ignore_case = true)]
        format: Option<ListFormat>,
        /// Keep the passwords, queries and secret headers
        #[arg(long)]
        with_passwords: bool,
    },
    /// Search the radio-browser directory
    #[command(
        after_help = "Examples:\n  tunewatch search --tag jazz\n  tunewatch search night drive --country FR\n  tunewatch search --add 2"
    )]
    Search(search::Args),
    /// Say what an address is, or why it does not play
    #[command(
        after_help = "Example:\n  tunewatch probe https://radio.example/live.pls --seconds 30"
    )]
    Probe {
        /// A stream, a playlist or an HLS address
        url: String,
        /// How much audio to decode
        #[arg(long, default_value_t = 5.0, value_parser = positive_seconds)]
        seconds: f64,
        /// A header that the station wants, such as 'Referer: https://radio.example/'. May be repeated
        #[arg(long, value_name = "'NAME: VALUE'")]
        header: Vec<String>,
        /// The charset of its titles
        #[arg(long)]
        charset: Option<Charset>,
    },
}

pub fn run(command: Command, home: &Home, json: bool) -> Result<()> {
    let message = match command {
        Command::AddStation {
            url,
            name,
            charset,
            title_format,
            header,
            copy_of,
            force,
        } => {
            let station = admission::NewStation {
                address: Address::parse(&url)?,
                name,
                charset,
                title_format,
                headers: Headers::parse(header)?,
                copy_of,
            };
            if force {
                station.add_unchecked(home)?
            } else {
                online(async |network| station.add(home, &network).await)?
            }
        }
        Command::AddInput { device, name } => admission::add_input(home, device, name)?,
        Command::Remove { name } => admission::remove(home, &name)?,
        Command::Pause { name: None } => return super::player::set_paused(home, true, json),
        Command::Resume { name: None } => return super::player::set_paused(home, false, json),
        Command::Pause { name: Some(name) } => admission::set_paused(home, &name, true)?,
        Command::Resume { name: Some(name) } => admission::set_paused(home, &name, false)?,
        Command::RenameStation { name, new_name } => {
            Session::new(home).call(request::RenameChannel {
                channel: name,
                to: new_name,
            })?
        }
        Command::Import { file, all } => lists::import(home, &file, all)?,
        Command::Search(args) => match search::run(args, home, json)? {
            Some(added) => added,
            None => return Ok(()),
        },
        Command::Devices => return devices(json),
        Command::Stations => return list(home, json),
        Command::Export { file: None, .. } if json => return list(home, json),
        Command::Export {
            file,
            format,
            with_passwords,
        } => return lists::export(home, file, format, with_passwords, json),
        Command::Probe {
            url,
            seconds,
            header,
            charset,
        } => {
            let endpoint = Endpoint {
                address: Address::parse(&url)?,
                headers: Headers::parse(header)?,
            };
            let probe = online(async |network| {
                Ok(source::probe(&network, endpoint, charset, seconds).await?)
            })?;
            return Ok(if json {
                output::json_line(&probe)
            } else {
                output::line(probe)
            }?);
        }
    };
    if let Some(mut engine) = running_engine(home).context("the change is saved")? {
        engine.call(request::Reload)?;
    }
    Ok(output::done(&message, json)?)
}

/// Runs work that needs the network.
pub fn online<T>(work: impl AsyncFnOnce(Network) -> Result<T>) -> Result<T> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    let outcome = runtime.block_on(async { work(Network::new()?).await });
    // A name lookup that hangs must not hold up the answer.
    runtime.shutdown_background();
    outcome
}

fn positive_seconds(text: &str) -> Result<f64, &'static str> {
    let seconds = text
        .parse()
        .ok()
        .filter(|seconds| *seconds > 0.0 && *seconds <= 86_400.0);
    seconds.ok_or("give a number above 0 and up to 86400")
}

fn list(home: &Home, json: bool) -> Result<()> {
    #[derive(serde::Serialize)]
    struct Row {
        name: String,
        url: String,
        paused: bool,
    }
    let entries = Stations::load(home)?.into_iter();
    let rows: Vec<_> = entries
        .map(|entry| Row {
            url: entry.origin.to_string(),
            name: entry.name,
            paused: entry.paused,
        })
        .collect();
    if rows.is_empty() && !json {
        output::line(
            "No stations yet. Add one with `tunewatch add-station URL`, `search` or `import`.",
        )?;
    }
    Ok(output::table(
        &rows,
        json,
        ["NAME", "STATE", "ADDRESS"],
        |row| {
            [
                row.name.clone(),
                if row.paused { "paused" } else { "active" }.into(),
                row.url.clone(),
            ]
        },
    )?)
}

fn devices(json: bool) -> Result<()> {
    Ok(output::table(
        &crate::sound::devices()?,
        json,
        ["DEVICE", "ROLE", "DESCRIPTION"],
        |device| {
            let role = json!(device.role);
            let default = if device.is_default { ", default" } else { "" };
            [
                device.id.clone(),
                format!("{}{default}", role.as_str().unwrap_or_default()),
                device.description.clone(),
            ]
        },
    )?)
}
