//! A private Icecast server, with sources that play in real time and outlive its restarts.

// Each test file uses its own part of this.
#![allow(dead_code)]

use rustix::process::{Pid, Signal, geteuid, kill_process};
use std::fs;
use std::io::{self, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Weak};
use std::thread::{sleep, spawn};
use std::time::{Duration, Instant};
use tempfile::TempDir;

/// `source:test` and `admin:test`.
const SOURCE_LOGIN: &str = "Authorization: Basic c291cmNlOnRlc3Q=";
const ADMIN_LOGIN: &str = "Authorization: Basic YWRtaW46dGVzdA==";
const PATIENCE: Duration = Duration::from_secs(60);
const TICK: Duration = Duration::from_millis(50);
/// What a source sends at once when it starts, so that the server has a burst to give.
const HEAD_START_SECONDS: f64 = 4.0;

pub struct Icecast {
    /// Sources end when this is dropped.
    address: Arc<SocketAddr>,
    server: Option<Child>,
    folder: TempDir,
}

impl Icecast {
    pub fn start() -> Self {
        let address = TcpListener::bind("127.0.0.1:0")
            .unwrap()
            .local_addr()
            .unwrap();
        let folder = tempfile::tempdir().unwrap();
        let owner = "<changeowner><user>icecast2</user><group>icecast</group></changeowner>";
        let config = format!(
            "<icecast><hostname>127.0.0.1</hostname><limits><sources>32</sources></limits>\
             <authentication><source-password>test</source-password><admin-user>admin</admin-user>\
             <admin-password>test</admin-password></authentication>\
             <listen-socket><port>{}</port><bind-address>127.0.0.1</bind-address></listen-socket>\
             <paths><logdir>/</logdir><webroot>/usr/share/icecast2/web</webroot>\
             <adminroot>/usr/share/icecast2/admin</adminroot></paths>\
             <logging><accesslog>-</accesslog><errorlog>-</errorlog></logging>\
             <security>{}</security></icecast>",
            address.port(),
            if geteuid().is_root() { owner } else { "" }
        );
        fs::write(folder.path().join("icecast.xml"), config).unwrap();
        let mut icecast = Self {
            address: Arc::new(address),
            server: None,
            folder,
        };
        icecast.restart();
        icecast
    }

    /// Plays `audio`, which lasts `seconds`, round and round on a mount such as `/a.mp3`, and
    /// gives its address. The station announces the mount's name without the slash and the ending.
    pub fn play(&self, mount: &str, audio: Vec<u8>, seconds: f64) -> String {
        let (name, ending) = mount[1..].split_once('.').expect("a mount with an ending");
        let kind = match ending {
            "mp3" => "audio/mpeg",
            "aac" => "audio/aac",
            _ => "application/ogg",
        };
        let head = format!(
            "PUT {mount} HTTP/1.1\r\n{SOURCE_LOGIN}\r\nContent-Type: {kind}\r\nIce-Name: {name}\r\n\r\n"
        );
        let bytes_per_second = audio.len() as f64 / seconds;
        let source = Source {
            server: Arc::downgrade(&self.address),
            head,
            audio,
            bytes_per_second,
        };
        spawn(move || source.run());
        self.wait_for(mount);
        format!("http://{}{mount}", self.address)
    }

    /// Waits until a mount is on the air.
    pub fn wait_for(&self, mount: &str) {
        wait("the mount is on the air", || {
            self.admin("listmounts").contains(&format!("\"{mount}\""))
        });
    }

    pub fn set_title(&self, mount: &str, title: &str) {
        let title: String = url::form_urlencoded::byte_serialize(title.as_bytes()).collect();
        let answer = self.admin(&format!(
            "metadata?mount={mount}&mode=updinfo&charset=UTF-8&song={title}"
        ));
        assert!(answer.contains("successful"), "{answer}");
    }

    /// Drops every listener of a mount, and says how many there were.
    pub fn cut_listeners(&self, mount: &str) -> usize {
        let listeners = self.admin(&format!("listclients?mount={mount}"));
        let ids = listeners
            .split("<ID>")
            .skip(1)
            .filter_map(|rest| rest.split('<').next());
        ids.map(|id| self.admin(&format!("killclient?mount={mount}&id={id}")))
            .count()
    }

    /// Stops the server with its connections open, until [`Self::thaw`].
    pub fn freeze(&self) {
        self.signal(Signal::STOP);
    }

    pub fn thaw(&self) {
        self.signal(Signal::CONT);
    }

    /// Ends the server as a crash would.
    pub fn kill(&mut self) {
        if let Some(mut server) = self.server.take() {
            server.kill().ok();
            server.wait().ok();
        }
    }

    /// Starts a new server at the same address. The sources come back by themselves.
    pub fn restart(&mut self) {
        self.kill();
        let mut command = Command::new("icecast2");
        command
            .arg("-c")
            .arg(self.folder.path().join("icecast.xml"));
        command.stdout(Stdio::null()).stderr(Stdio::null());
        self.server = Some(command.spawn().expect("icecast2 is installed"));
        wait("Icecast answers", || {
            self.admin("listmounts").contains("icestats")
        });
    }

    fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(self.server.as_ref().unwrap()), signal).unwrap();
    }

    fn admin(&self, command: &str) -> String {
        let ask = || -> io::Result<String> {
            let mut socket = TcpStream::connect(*self.address)?;
            socket.set_read_timeout(Some(PATIENCE))?;
            socket.write_all(
                format!("GET /admin/{command} HTTP/1.0\r\n{ADMIN_LOGIN}\r\n\r\n").as_bytes(),
            )?;
            io::read_to_string(socket)
        };
        ask().unwrap_or_default()
    }
}

impl Drop for Icecast {
    fn drop(&mut self) {
        self.kill();
    }
}

fn wait(what: &str, done: impl Fn() -> bool) {
    let began = Instant::now();
    while !done() {
        assert!(began.elapsed() < PATIENCE, "gave up waiting until {what}");
        sleep(TICK);
    }
}

struct Source {
    server: Weak<SocketAddr>,
    head: String,
    audio: Vec<u8>,
    bytes_per_second: f64,
}

impl Source {
    fn run(self) {
        let began = Instant::now();
        while let Some(address) = self.server.upgrade().as_deref().copied() {
            // It fails when the server goes, and the programme goes on without it.
            self.feed(address, began).ok();
            sleep(TICK);
        }
    }

    fn feed(&self, address: SocketAddr, began: Instant) -> io::Result<()> {
        let place =
            |ahead| ((began.elapsed().as_secs_f64() + ahead) * self.bytes_per_second) as usize;
        let mut socket = TcpStream::connect(address)?;
        socket.write_all(self.head.as_bytes())?;
        socket.read_exact(&mut [0; b"HTTP/1.0 200 OK".len()])?;
        let mut sent = place(0.0);
        // Ogg starts again from its headers.
        let skipped = if self.audio.starts_with(b"OggS") {
            sent
        } else {
            0
        };
        loop {
            let due = place(HEAD_START_SECONDS);
            let bytes: Vec<u8> = (sent..due)
                .map(|at| self.audio[(at - skipped) % self.audio.len()])
                .collect();
            socket.write_all(&bytes)?;
            sent = due;
            sleep(TICK);
        }
    }
}
