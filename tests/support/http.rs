//! A loopback server that sends exactly the bytes it is given, so it can misbehave as stations do.

// Each test file uses its own part of this.
#![allow(dead_code)]

use parking_lot::Mutex;
use rustls::pki_types::PrivateKeyDer;
use rustls::{ServerConfig, ServerConnection, StreamOwned};
use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::Arc;
use std::thread;

pub const OK: &str = "HTTP/1.0 200 OK\r\n\r\n";

/// Gets the request's head and the number of earlier requests for its path, and writes the answer.
type Handler = dyn Fn(&str, usize, &mut dyn Write) -> io::Result<()> + Send + Sync;

#[derive(Default)]
struct State {
    routes: HashMap<String, Arc<Handler>>,
    requests: HashMap<String, Vec<String>>,
}

#[derive(Clone)]
pub struct Server {
    /// Such as `http://127.0.0.1:1234`.
    pub base: String,
    state: Arc<Mutex<State>>,
}

impl Server {
    pub fn start() -> Self {
        Self::listen(None)
    }

    /// Also gives the server's self-signed certificate, as PEM.
    pub fn start_tls() -> (Self, String) {
        let made = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
        let key = PrivateKeyDer::Pkcs8(made.signing_key.serialize_der().into());
        #[expect(deprecated, reason = "ring is the one provider that is built")]
        let config = ServerConfig::builder().with_no_client_auth();
        let config = config.with_single_cert(vec![made.cert.der().clone()], key);
        (
            Self::listen(Some(Arc::new(config.unwrap()))),
            made.cert.pem(),
        )
    }

    fn listen(tls: Option<Arc<ServerConfig>>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let scheme = if tls.is_some() { "https" } else { "http" };
        let base = format!("{scheme}://{}", listener.local_addr().unwrap());
        let server = Self {
            base,
            state: Arc::default(),
        };
        let shared = server.clone();
        thread::spawn(move || {
            for mut socket in listener.incoming().flatten() {
                let (server, tls) = (shared.clone(), tls.clone());
                thread::spawn(move || match tls {
                    None => server.answer(&mut socket),
                    Some(config) => {
                        let mut stream =
                            StreamOwned::new(ServerConnection::new(config).unwrap(), socket);
                        server.answer(&mut stream)?;
                        stream.conn.send_close_notify();
                        stream.flush()
                    }
                });
            }
        });
        server
    }

    fn answer(&self, stream: &mut (impl Read + Write)) -> io::Result<()> {
        let lines = BufReader::new(&mut *stream).lines().map_while(Result::ok);
        let head = lines
            .take_while(|line| !line.is_empty())
            .collect::<Vec<_>>()
            .join("\n");
        let path = head.split([' ', '?']).nth(1).unwrap_or_default();
        let (handler, earlier) = {
            let mut state = self.state.lock();
            let requests = state.requests.entry(path.to_owned()).or_default();
            requests.push(head.clone());
            let earlier = requests.len() - 1;
            (state.routes.get(path).cloned(), earlier)
        };
        match handler {
            Some(handler) => handler(&head, earlier, stream),
            None => stream.write_all(b"HTTP/1.0 404 Not Found\r\n\r\n"),
        }
    }

    /// Gives the route's address, as the next two do.
    pub fn handle(
        &self,
        path: &str,
        handler: impl Fn(&str, usize, &mut dyn Write) -> io::Result<()> + Send + Sync + 'static,
    ) -> String {
        self.state
            .lock()
            .routes
            .insert(path.to_owned(), Arc::new(handler));
        format!("{}{path}", self.base)
    }

    /// `head` includes the blank line that ends it.
    pub fn reply(&self, path: &str, head: impl AsRef<[u8]>, body: impl AsRef<[u8]>) -> String {
        let bytes = [head.as_ref(), body.as_ref()].concat();
        self.handle(path, move |_, _, stream| stream.write_all(&bytes))
    }

    pub fn serve(&self, path: &str, body: impl AsRef<[u8]>) -> String {
        self.reply(path, OK, body)
    }

    /// The heads of the requests for a path so far.
    pub fn requests(&self, path: &str) -> Vec<String> {
        self.state
            .lock()
            .requests
            .get(path)
            .cloned()
            .unwrap_or_default()
    }
}

/// Puts a block of ICY metadata after every `interval` bytes, with the titles spread evenly.
pub fn with_titles(audio: &[u8], interval: usize, titles: &[&[u8]]) -> Vec<u8> {
    let blocks = audio.len() / interval;
    let mut body = Vec::new();
    for (number, chunk) in audio.chunks(interval).enumerate() {
        body.extend(chunk);
        if number < blocks {
            let title = (0..titles.len()).find(|index| index * blocks / titles.len() == number);
            let mut block = title.map_or(Vec::new(), |index| {
                [b"StreamTitle='", titles[index], b"';"].concat()
            });
            block.resize(block.len().next_multiple_of(16), 0);
            body.push((block.len() / 16) as u8);
            body.extend(block);
        }
    }
    body
}
