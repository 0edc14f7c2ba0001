//! `doctor`: tries everything that tunewatch depends on, and says what to do about each failure.

use super::output;
use super::session::{Session, running_engine};
use super::stations::online;
use crate::config::{Entry, Home, Origin, OutputChoice, Settings, Stations};
use crate::protocol::request;
use crate::source::{self, Network};
use crate::{sound, tui};
use anyhow::{Result, bail, ensure};
use serde::Serialize;
use std::collections::VecDeque;

const STATIONS_AT_ONCE: usize = 16;
const PROBE_SECONDS: f64 = 1.0;

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Verdict {
    Ok,
    /// tunewatch works without it.
    Note,
    Failed,
}

struct Report {
    json: bool,
    failures: usize,
}

impl Report {
    fn add(&mut self, check: &str, outcome: Result<String>, if_not: Verdict) -> Result<()> {
        let (verdict, message) = outcome.map_or_else(
            |error| (if_not, format!("{error:#}")),
            |message| (Verdict::Ok, message),
        );
        self.failures += usize::from(verdict == Verdict::Failed);
        if self.json {
            return Ok(output::json_line(
                &serde_json::json!({ "check": check, "verdict": verdict, "message": message }),
            )?);
        }
        let mark = match verdict {
            Verdict::Ok => "ok",
            Verdict::Note => "note",
            Verdict::Failed => "FAILED",
        };
        Ok(output::line(format_args!("{mark:6}  {check}: {message}"))?)
    }
}

pub fn run(home: &Home, json: bool) -> Result<()> {
    let mut report = Report { json, failures: 0 };
    report.add("settings", settings(home), Verdict::Failed)?;
    report.add("engine", engine(home), Verdict::Failed)?;
    report.add(
        "library",
        Session::new(home).call(request::Health),
        Verdict::Failed,
    )?;
    match Settings::load(home).unwrap_or_default().playback.output {
        OutputChoice::None => report.add(
            "sound",
            Ok("turned off in the settings".into()),
            Verdict::Note,
        )?,
        OutputChoice::Auto => report.add("sound", output_device(None), Verdict::Note)?,
        OutputChoice::Default => report.add("sound", output_device(None), Verdict::Failed)?,
        OutputChoice::Named(name) => {
            report.add("sound", output_device(Some(&name)), Verdict::Failed)?
        }
    }
    let certificates = online(async |_| certificates());
    report.add("certificates", certificates, Verdict::Failed)?;
    match Stations::load(home) {
        Ok(entries) => {
            let active: Vec<_> = entries
                .iter()
                .filter(|entry| !entry.paused)
                .cloned()
                .collect();
            let counts = format!(
                "{} active and {} paused, in {}",
                active.len(),
                entries.len() - active.len(),
                home.stations().display()
            );
            report.add("stations", Ok(counts), Verdict::Failed)?;
            online(async |network| try_stations(active, network, &mut report).await)?;
        }
        Err(error) => report.add("stations", Err(error.into()), Verdict::Failed)?,
    }
    match report.failures {
        0 => Ok(()),
        1 => bail!("one check failed"),
        failures => bail!("{failures} checks failed"),
    }
}

fn settings(home: &Home) -> Result<String> {
    tui::Options::new(home, &Settings::load(home)?.screen)?;
    let path = home.settings();
    Ok(if path.exists() {
        path.display().to_string()
    } else {
        format!("the defaults, since there is no {}", path.display())
    })
}

fn engine(home: &Home) -> Result<String> {
    let state = match running_engine(home)? {
        Some(mut engine) => {
            let problems = engine.call(request::Problems)?;
            ensure!(problems.is_empty(), "{}", problems.join(". "));
            "running"
        }
        None => "not running",
    };
    Ok(format!("{state}; its log is {}", home.log().display()))
}

/// A strict client cannot be built without them. The stations' own client does without, so that
/// http:// still plays.
fn certificates() -> Result<String> {
    match reqwest::Client::builder().build() {
        Ok(_) => Ok("the system's are loaded".into()),
        Err(_) => {
            bail!("none were found, so no https:// station will play; install ca-certificates")
        }
    }
}

fn output_device(name: Option<&str>) -> Result<String> {
    Ok(format!(
        "plays on {}",
        sound::find_output(name)?.description
    ))
}

/// Several at a time, reported in the file's order.
async fn try_stations(entries: Vec<Entry>, network: Network, report: &mut Report) -> Result<()> {
    let mut waiting = entries.into_iter();
    let mut trying = VecDeque::new();
    loop {
        let next = waiting.by_ref().take(STATIONS_AT_ONCE - trying.len());
        trying.extend(next.map(|entry| {
            (
                entry.name.clone(),
                tokio::spawn(try_station(entry, network.clone())),
            )
        }));
        let Some((name, attempt)) = trying.pop_front() else {
            return Ok(());
        };
        report.add(&name, attempt.await?, Verdict::Failed)?;
    }
}

async fn try_station(entry: Entry, network: Network) -> Result<String> {
    match entry.origin {
        Origin::Input(device) => {
            let input =
                tokio::task::spawn_blocking(move || sound::find_input(device.as_deref())).await??;
            Ok(input.device.description)
        }
        Origin::Stream(address) => {
            let headers = entry.headers;
            let endpoint = source::Endpoint { address, headers };
            let probe = source::probe(&network, endpoint, entry.charset, PROBE_SECONDS).await?;
            Ok(format!(
                "{}, {:.0} kbit/s, {}",
                probe.codec,
                probe.kbps,
                source::daily_cost(probe.kbps)
            ))
        }
    }
}
