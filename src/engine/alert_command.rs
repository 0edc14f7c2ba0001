//! Runs the user's command for each alert. Text from stations reaches it only as data: in
//! environment variables and on standard input.

use crate::config::AlertSettings;
use crate::protocol::Event;
use rustix::process::{Pid, Signal};
use std::io;
use std::process::{ExitStatus, Stdio};
use std::sync::Arc;
use std::time::Duration;
use tokio::io::AsyncWriteExt;
use tokio::process::Command;
use tokio::sync::{Semaphore, mpsc};
use tokio::time::timeout;

const MOST_WAITING: usize = 1024;
const MOST_RUNNING: usize = 16;
/// The next run waits this long for the one before, so that quick commands keep their order and
/// one that hangs holds nothing up.
const HEAD_START: Duration = Duration::from_secs(1);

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
                    match run(&script, &event, limit).await {
                        Ok(status) if status.success() => {}
                        Ok(status) => tracing::warn!("the alert command ended with {status}"),
                        Err(error) => tracing::warn!("the alert command failed: {error}"),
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

async fn run(script: &str, event: &Event, limit: Duration) -> io::Result<ExitStatus> {
    let mut child = Command::new("sh")
        .args(["-c", script])
        .env("TUNEWATCH_EVENT", event.event.to_string())
        .env(
            "TUNEWATCH_ALERT",
            event
                .alert
                .map(|alert| alert.to_string())
                .unwrap_or_default(),
        )
        .env(
            "TUNEWATCH_CHANNEL",
            event.channel.as_deref().unwrap_or_default(),
        )
        .env("TUNEWATCH_TIME", event.time.to_string())
        .env(
            "TUNEWATCH_SONG",
            event.song.map(|song| song.to_string()).unwrap_or_default(),
        )
        .env(
            "TUNEWATCH_TITLE",
            event.title.as_deref().unwrap_or_default(),
        )
        .env("TUNEWATCH_MESSAGE", &event.message)
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .process_group(0)
        .spawn()?;
    let line = serde_json::to_string(event)? + "\n";
    let finished = timeout(limit, async {
        if let Some(mut input) = child.stdin.take() {
            // A command need not read its input.
            let _ = input.write_all(line.as_bytes()).await;
        }
        child.wait().await
    });
    if let Ok(status) = finished.await {
        return status;
    }
    if let Some(group) = child.id().and_then(|id| Pid::from_raw(id.try_into().ok()?)) {
        rustix::process::kill_process_group(group, Signal::KILL)?;
    }
    child.wait().await?;
    Err(io::Error::other(format!(
        "it was ended after {} s",
        limit.as_secs()
    )))
}
