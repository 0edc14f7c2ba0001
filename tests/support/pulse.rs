//! A private PulseAudio server whose only sound card is a null sink.

// Each test file uses its own part of this.
#![allow(dead_code)]

use std::ffi::OsString;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use tempfile::{NamedTempFile, TempDir};

/// The default output. What is played on it comes out of `tw.monitor`.
pub const SINK: &str = "tw";
pub const RATE: u32 = 48_000;

/// A process that is killed when this is dropped.
pub struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

pub struct Pulse {
    server: Option<Running>,
    home: TempDir,
}

impl Pulse {
    pub fn start() -> Self {
        let home = tempfile::tempdir().unwrap();
        let mut pulse = Self { server: None, home };
        pulse.restart();
        pulse
    }

    /// Ends the server as a crash would.
    pub fn kill(&mut self) {
        self.server = None;
    }

    /// Starts a new server at the same address.
    pub fn restart(&mut self) {
        self.kill();
        let socket = self.socket();
        let server = self
            .command("pulseaudio")
            .args(["-n", "--daemonize=no", "--exit-idle-time=-1"])
            .args(["--use-pid-file=no", "--disable-shm=yes", "-L"])
            .arg(format!("module-null-sink {}", sink_arguments(SINK)))
            .arg("-L")
            .arg(format!(
                "module-native-protocol-unix auth-anonymous=1 socket={}",
                socket.display()
            ))
            .spawn()
            .expect("the tests need pulseaudio (Debian: pulseaudio)");
        self.server = Some(Running(server));
        wait_until("PulseAudio answers", || self.try_pactl(&["info"]).is_some());
    }

    /// What a program needs in its environment to use this server and no other.
    pub fn env(&self) -> [(&'static str, OsString); 1] {
        let address = format!("unix:{}", self.socket().display());
        [("PULSE_SERVER", address.into())]
    }

    pub fn pactl(&self, arguments: &[&str]) -> String {
        let output = self.try_pactl(arguments);
        output.unwrap_or_else(|| panic!("pactl {arguments:?} failed"))
    }

    /// Plugs in another output, and returns the number to unplug it by.
    pub fn plug_in(&self, sink: &str) -> String {
        self.pactl(&["load-module", "module-null-sink", &sink_arguments(sink)])
    }

    pub fn unplug(&self, module: &str) {
        self.pactl(&["unload-module", module]);
    }

    /// How many streams are playing.
    pub fn streams(&self) -> usize {
        let list = self.pactl(&["list", "short", "sink-inputs"]);
        list.lines().count()
    }

    /// Plays a WAV file on the default output, as another program would.
    pub fn play(&self, wav: &Path) -> Running {
        self.play_on(SINK, wav)
    }

    pub fn play_on(&self, sink: &str, wav: &Path) -> Running {
        let mut paplay = self.command("paplay");
        Running(paplay.args(["-d", sink]).arg(wav).spawn().unwrap())
    }

    /// Records the default output, from when this returns.
    pub fn record(&self) -> Recorder {
        let file = NamedTempFile::new_in(&self.home).unwrap();
        let parec = self
            .command("parec")
            .args(["--format=float32le", "--channels=2", "--latency-msec=10"])
            .arg(format!("--rate={RATE}"))
            .arg(format!("--device={SINK}.monitor"))
            .stdout(File::create(&file).unwrap())
            .spawn()
            .unwrap();
        let recorder = Recorder {
            _parec: Running(parec),
            file,
        };
        wait_until("the recording starts", || recorder.frames() > 0);
        recorder
    }

    fn socket(&self) -> PathBuf {
        self.home.path().join("native")
    }

    fn try_pactl(&self, arguments: &[&str]) -> Option<String> {
        let mut pactl = self.command("pactl");
        let output = pactl.args(arguments).stdout(Stdio::piped()).output();
        let output = output.expect("the tests need pactl (Debian: pulseaudio-utils)");
        let text = String::from_utf8_lossy(&output.stdout).trim().to_owned();
        output.status.success().then_some(text)
    }

    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command
            .envs(self.env())
            .env("HOME", self.home.path())
            .env("XDG_RUNTIME_DIR", self.home.path())
            .env("XDG_CONFIG_HOME", self.home.path())
            .env_remove("DBUS_SESSION_BUS_ADDRESS")
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        command
    }
}

fn sink_arguments(name: &str) -> String {
    format!("sink_name={name} rate={RATE} channels=2 format=float32le norewinds=1")
}

pub struct Recorder {
    _parec: Running,
    file: NamedTempFile,
}

impl Recorder {
    /// How many frames have been recorded.
    pub fn frames(&self) -> usize {
        self.file.as_file().metadata().unwrap().len() as usize / 8
    }

    /// Everything so far, as interleaved stereo at [`RATE`].
    pub fn samples(&self) -> Vec<f32> {
        let bytes = fs::read(&self.file).unwrap();
        let (samples, _) = bytes[..bytes.len() / 8 * 8].as_chunks();
        samples.iter().copied().map(f32::from_le_bytes).collect()
    }
}

#[track_caller]
pub fn wait_until(what: &str, mut is_done: impl FnMut() -> bool) {
    crate::binary::wait_until(what, || is_done().then_some(()));
}
