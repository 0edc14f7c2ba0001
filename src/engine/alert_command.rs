//! Runs the user's command for each alert. Text from stations reaches it only as data: in
//! environment variables and on standard input.

use crate::config::AlertSettings;
use crate::protocol::Event;
use crate::text;
use anyhow::{Context, Result, bail};
use rustix::process::{Pid, Signal};
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::process::{ChildStderr, Command};
use tokio::sync::{Semaphore, mpsc};
use tokio::time::timeout;

const MOST_WAITING: usize = 1024;
const MOST_RUNNING: usize = 16;
/// The next run waits this long for the one before, so that quick commands keep their order and
/// one that hangs holds nothing up.
const HEAD_START: Duration = Duration::from_secs(1);
/// The log gets this much of the end of a failed command's standard error.
const LAST_WORDS_BYTES: usize = 200;
/// Something that the command left running may hold the pipe open for ever.
const LAST_WORDS_WAIT: Duration = Duration::from_secs(1);

pub(super) struct AlertCommand(mpsc::Sender<Event>);

impl AlertCommand {
    pub fn start(settings: &AlertSettings) -> Option<Self> {
        let script = settings
            .command
            .clone()
            .filter(|script| !script.trim().is_empty())?;
        let limit = Duration::from_secs(settings.command_seconds.into());
        let (sender, mut events) = mpsc::channel(MOST_WAITING);
        let running = Arc::new(Semaphore::new(MOST_RUNNING));
        tokio::spawn(async move {
            while let Some(event) = events.recv().await {
                let (script, permit) = (script.clone(), running.clone().acquire_owned().await);
                let task = tokio::spawn(async move {
                    if let Err(error) = run(&script, &event, limit).await {
                        tracing::warn!("the alert command failed: {error}");
                    }
                    drop(permit);
                });
                let _ = timeout(HEAD_START, task).await;
            }
        });
        Some(Self(sender))
    }

    pub fn run(&self, event: Event) {
        if self.0.try_send(event).is_err() {
            tracing::warn!("the alert command is too far behind, and misses an alert");
        }
    }
}

async fn run(script: &str, event: &Event, limit: Duration) -> Result<()> {
    let mut child = Command::new("sh")
        .args(["-c", script])
        .envs(variables(event))
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .process_group(0)
        .spawn()?;
    let complaint = tokio::spawn(last_words(child.stderr.take().context("it has no pipe")?));
    let line = serde_json::to_string(event)? + "\n";
    let finished = timeout(limit, async {
        if let Some(mut input) = child.stdin.take() {
            // A command need not read its input.
            let _ = input.write_all(line.as_bytes()).await;
        }
        child.wait().await
    });
    let Ok(status) = finished.await else {
        if let Some(group) = child.id().and_then(|id| Pid::from_raw(id.try_into().ok()?)) {
            rustix::process::kill_process_group(group, Signal::KILL)?;
        }
        child.wait().await?;
        bail!("it was ended after {} s", limit.as_secs());
    };
    let status = status?;
    if !status.success() {
        let said = timeout(LAST_WORDS_WAIT, complaint)
            .await
            .ok()
            .and_then(Result::ok);
        bail!("{status}. {}", said.unwrap_or_default());
    }
    Ok(())
}

fn variables(event: &Event) -> impl Iterator<Item = (&str, String)> {
    let values = [
        ("TUNEWATCH_EVENT", Some(event.event.to_string())),
        (
            "TUNEWATCH_ALERT",
            event.alert.map(|alert| alert.to_string()),
        ),
        ("TUNEWATCH_CHANNEL", event.channel.clone()),
        ("TUNEWATCH_TIME", Some(event.time.to_string())),
        ("TUNEWATCH_SONG", event.song.map(|song| song.to_string())),
        ("TUNEWATCH_TITLE", event.title.clone()),
        ("TUNEWATCH_MESSAGE", Some(event.message.clone())),
    ];
    values
        .into_iter()
        .map(|(name, value)| (name, value.unwrap_or_default()))
}

/// Reads to the end, so that a talkative command never blocks.
async fn last_words(mut stderr: ChildStderr) -> String {
    let mut said = Vec::new();
    while stderr
        .read_buf(&mut said)
        .await
        .is_ok_and(|count| count > 0)
    {
        said.drain(..said.len().saturating_sub(LAST_WORDS_BYTES));
    }
    text::clean(&String::from_utf8_lossy(&said))
}
