//! Starts and stops the engine's process.
//!
//! The screen's own engine is a child process too, on a tether: a pipe whose closing stops it. So
//! it ends however the screen ends, and can be left running with its rewind buffers intact.

use super::session::{LOCK_POLL, Writer, running_engine};
use super::{live, log, output};
use crate::config::{Home, Settings};
use crate::engine::{Engine, Handle, Options};
use crate::protocol::{Event, Refusal, request};
use crate::remote::{self, Client, ClientError, Server};
use anyhow::{Context, Result, bail};
use parking_lot::Mutex;
use rustix::process::{Pid, Resource, Rlimit, Signal};
use std::fs::File;
use std::io::{self, IsTerminal, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::sync::mpsc::{SyncSender, sync_channel};
use std::time::{Duration, Instant};
use tokio::signal::unix::{SignalKind, signal};

/// Events that may wait for a slow reader of standard output before some are dropped.
const UNPRINTED_EVENTS: usize = 4096;
/// An engine that has not saved by then is stopped all the same.
const FLUSH_TIMEOUT: Duration = Duration::from_secs(10);
/// An engine makes a deleted socket again within this time.
const SOCKET_REPAIR: Duration = Duration::from_secs(3);
const STOP_TIMEOUT: Duration = Duration::from_secs(60);

#[derive(clap::Args)]
pub struct Args {
    /// Run in the background, and log to a file
    #[arg(long)]
    detach: bool,
    #[arg(long, hide = true)]
    child: Option<Role>,
}

/// Why another tunewatch process started this engine.
#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Role {
    Detached,
    Tethered,
}

pub fn run(args: Args, home: &Home, json: bool) -> Result<()> {
    let Writer::Us(lock) = Writer::find_first(home)? else {
        bail!(
            "an engine is already running; `tunewatch` attaches to it, and `tunewatch stop` ends it"
        );
    };
    if args.detach {
        drop(lock);
        ChildEngine::start(home, Role::Detached, |_| {})?
            .0
            .leave_running();
        let message = format!(
            "The engine runs in the background and logs to {}.",
            home.log().display()
        );
        return Ok(output::done(&message, json)?);
    }
    let settings = Settings::load(home)?;
    let _log = log::start(home.log());
    raise_open_file_limit();
    let options = Options {
        beside_listener: args.child == Some(Role::Tethered) && !over_ssh(),
        events: args.child.is_none().then(|| print_events(json)),
    };
    // One thread carries all clients, and the engine's loop runs on this one.
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .worker_threads(1)
        .enable_all()
        .build()?;
    let (lock, mpris) = (Arc::new(Mutex::new(lock)), settings.playback.mpris);
    let outcome = runtime.block_on(async {
        let mut engine = Engine::start(home, settings, options)?;
        stop_on_signals(&engine.handle())?;
        let server = Server::start(&home.socket(), lock.clone(), engine.handle())
            .with_context(|| format!("cannot open {}", home.socket().display()))?;
        if let Some(role) = args.child {
            leave_parent(role, engine.handle())?;
        }
        if mpris {
            remote::offer_to_desktop(engine.handle());
        }
        engine.run().await;
        drop(server);
        engine.finish()
    });
    runtime.shutdown_background();
    outcome
}

fn over_ssh() -> bool {
    ["SSH_CONNECTION", "SSH_TTY"]
        .iter()
        .any(|name| std::env::var_os(name).is_some())
}

/// The usual soft limit of 1,024 is too few for hundreds of stations.
fn raise_open_file_limit() {
    let Rlimit { maximum, .. } = rustix::process::getrlimit(Resource::Nofile);
    let _ = rustix::process::setrlimit(
        Resource::Nofile,
        Rlimit {
            current: maximum,
            maximum,
        },
    );
}

fn print_events(json: bool) -> SyncSender<Event> {
    let (sender, events) = sync_channel(UNPRINTED_EVENTS);
    std::thread::spawn(move || {
        for event in events {
            // The monitor outlasts a closed pipe or a full disk.
            let _ = live::print_event(&event, json);
        }
    });
    sender
}

fn stop_on_signals(engine: &Handle) -> io::Result<()> {
    // Under `nohup`, which takes standard error off the terminal, a hang-up must stay ignored.
    let hang_up = io::stderr().is_terminal().then(SignalKind::hangup);
    for kind in [SignalKind::terminate(), SignalKind::interrupt()]
        .into_iter()
        .chain(hang_up)
    {
        let (mut signal, engine) = (signal(kind)?, engine.clone());
        tokio::spawn(async move {
            signal.recv().await;
            engine.stop().await;
        });
    }
    Ok(())
}

/// Leaves the parent's terminal, and tells the parent by closing standard error that all is ready.
fn leave_parent(role: Role, engine: Handle) -> io::Result<()> {
    rustix::process::setsid()?;
    if role == Role::Tethered {
        let runtime = tokio::runtime::Handle::current();
        std::thread::spawn(move || {
            if io::stdin().read_exact(&mut [0]).is_err() {
                runtime.block_on(engine.stop());
            }
        });
    }
    Ok(rustix::stdio::dup2_stderr(
        File::options().write(true).open("/dev/null")?,
    )?)
}

/// An engine that this process started. Dropping it stops a tethered one and waits for it.
pub struct ChildEngine(Option<Child>);

impl ChildEngine {
    /// Returns once the engine answers, or with what it said as it failed.
    pub fn start(
        home: &Home,
        role: Role,
        adjust: impl FnOnce(&mut Command),
    ) -> Result<(Self, Client)> {
        let mut command = Command::new(std::env::current_exe()?);
        command.args([
            "serve",
            "--child",
            if role == Role::Tethered {
                "tethered"
            } else {
                "detached"
            },
        ]);
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::piped());
        adjust(&mut command);
        let mut child = command.spawn().context("cannot start the engine")?;
        let mut said = Vec::new();
        if let Some(mut stderr) = child.stderr.take() {
            stderr.read_to_end(&mut said)?;
        }
        let engine = Self(Some(child));
        if let Some(client) = running_engine(home)? {
            return Ok((engine, client));
        }
        // Sound libraries write there too.
        let said = String::from_utf8_lossy(&said);
        match said
            .lines()
            .rev()
            .find_map(|line| line.strip_prefix(output::REMARK_PREFIX))
        {
            Some(cause) => bail!("{cause}"),
            None => bail!(
                "the engine ended as it started; see {}",
                home.log().display()
            ),
        }
    }

    pub fn leave_running(mut self) {
        if let Some(mut tether) = self.0.take().and_then(|mut child| child.stdin.take()) {
            let _ = tether.write_all(b"\n");
        }
    }
}

impl Drop for ChildEngine {
    fn drop(&mut self) {
        if let Some(child) = &mut self.0 {
            // Waiting closes the tether first.
            let _ = child.wait();
        }
    }
}

/// While the lock is held and there is no socket, an engine may be about to make one.
fn engine_to_stop(home: &Home) -> Result<Option<Client>, ClientError> {
    let began = Instant::now();
    loop {
        let engine = running_engine(home)?;
        if engine.is_some()
            || began.elapsed() > SOCKET_REPAIR
            || !home.data().exists()
            || !matches!(home.try_lock(), Ok(None))
        {
            return Ok(engine);
        }
        std::thread::sleep(LOCK_POLL);
    }
}

/// Uses a signal, which an engine of any version understands, and waits until all is saved.
pub fn stop(home: &Home) -> Result<&'static str> {
    let saved = match engine_to_stop(home) {
        Ok(None) => return Ok("No engine was running."),
        Ok(Some(engine)) => Some(engine.call_within(request::Flush, FLUSH_TIMEOUT)),
        Err(ClientError::OtherVersion(_) | ClientError::Silent) => None,
        Err(error) => return Err(error.into()),
    };
    let holder = home
        .lock_holder()
        .filter(|&id| id > 1)
        .and_then(Pid::from_raw);
    let engine = holder.context("cannot tell which process the engine is; end it with `kill`")?;
    rustix::process::kill_process(engine, Signal::TERM).context("cannot signal the engine")?;
    let began = Instant::now();
    while home.lock_holder() == Some(engine.as_raw_pid()) && home.try_lock()?.is_none() {
        if began.elapsed() > STOP_TIMEOUT {
            bail!(
                "the engine has not stopped after a minute; `kill -9 {}` ends it",
                engine.as_raw_pid()
            );
        }
        std::thread::sleep(LOCK_POLL);
    }
    if let Some(Err(ClientError::Refused(Refusal::Storage(cause)))) = saved {
        bail!("the engine has stopped, and its latest history and songs are lost: {cause}");
    }
    Ok("The engine has stopped.")
}
