//! From the address that a user pasted, through redirects and playlists, to audio.

use super::connection::Connection;
use super::hls::{self, Hls};
use super::http::{Client, Response};
use super::playlist::{self, Syntax};
use super::{Address, SourceError, limits};
use crate::text::{self, Charset};
use tokio::time::{Instant, timeout_at};

/// Longer than any frame of MP3, so audio cannot pass for text all the way.
const SNIFF_BYTES: usize = 2048;

/// Opens a stream and reads up to its first audio, within [`limits::OPENING`].
pub(super) async fn open(
    client: Client,
    charset: Option<Charset>,
) -> Result<Connection, SourceError> {
    let address = client.endpoint.address.clone();
    client.network.wait_turn(&address).await;
    let deadline = Instant::now() + limits::OPENING;
    let mut opener = Opener {
        client,
        charset,
        deadline,
        playlists: Vec::new(),
        attempts: 0,
    };
    opener.open(&address, deadline).await
}

struct Opener {
    client: Client,
    charset: Option<Charset>,
    deadline: Instant,
    /// The playlists that led to the address being tried.
    playlists: Vec<Address>,
    attempts: usize,
}

enum Body {
    Audio,
    WebPage,
    Text(String),
}

impl Opener {
    async fn open(
        &mut self,
        address: &Address,
        answer_by: Instant,
    ) -> Result<Connection, SourceError> {
        self.attempts += 1;
        let answer = timeout_at(answer_by, self.client.listen(address)).await;
        let mut response = answer.or(Err(SourceError::NoAnswer))??;
        let no_audio = SourceError::NoAudio(response.content_type());
        let body = timeout_at(self.deadline, sniff(&mut response))
            .await
            .or(Err(no_audio.clone()))??;
        let text = match body {
            Body::Audio => return self.prime(Connection::direct(response, self.charset)).await,
            // SHOUTcast keeps its status page at the root, and the stream behind a semicolon.
            Body::WebPage if matches!(address.url().path(), "/" | "/index.html") => {
                let stream = address.follow("/;")?;
                return Box::pin(self.open(&stream, answer_by))
                    .await
                    .or(Err(SourceError::WebPage));
            }
            Body::WebPage => return Err(SourceError::WebPage),
            Body::Text(text) => text,
        };
        let base = response.address.clone();
        let labelled = response
            .content_type()
            .is_some_and(|label| label.contains("mpegurl"))
            || base.url().path().ends_with(".m3u");
        drop(response);
        let entries = match Syntax::of(&text)
            .or(labelled.then_some(Syntax::M3u))
            .ok_or(no_audio)?
        {
            Syntax::Hls => match hls::Playlist::parse(&text)? {
                hls::Playlist::Master(variants) => variants,
                hls::Playlist::Media(media) => {
                    return self
                        .prime(Connection::hls(Hls::new(self.client.clone(), base, media)))
                        .await;
                }
            },
            syntax => playlist::entries(syntax, &text)
                .into_iter()
                .map(|entry| entry.location)
                .collect(),
        };
        if self.playlists.contains(&base) {
            return Err(SourceError::PlaylistLoop);
        }
        if self.playlists.len() == limits::PLAYLIST_DEPTH {
            return Err(SourceError::PlaylistDepth);
        }
        self.playlists.push(base.clone());
        let opened = self.first_that_plays(&base, &entries).await;
        self.playlists.pop();
        opened
    }

    async fn prime(&self, mut connection: Connection) -> Result<Connection, SourceError> {
        timeout_at(self.deadline, connection.prime())
            .await
            .map_err(|_| connection.no_audio())??;
        Ok(connection)
    }

    /// Fails with the first entry's reason.
    async fn first_that_plays(
        &mut self,
        base: &Address,
        entries: &[String],
    ) -> Result<Connection, SourceError> {
        let mut failure = None;
        for (index, entry) in entries.iter().enumerate() {
            let out_of_time = failure.is_some() && Instant::now() >= self.deadline;
            if out_of_time || self.attempts >= limits::ATTEMPTS {
                break;
            }
            let mut answer_by = self.deadline;
            if index + 1 < entries.len() {
                answer_by = answer_by.min(Instant::now() + limits::ANSWER_WITH_ALTERNATIVES);
            }
            let error = match base.follow(entry) {
                Ok(address) => match Box::pin(self.open(&address, answer_by)).await {
                    Ok(connection) => return Ok(connection),
                    Err(error) => error,
                },
                Err(error) => error,
            };
            failure.get_or_insert(error);
        }
        Err(match failure.unwrap_or(SourceError::EmptyPlaylist) {
            error @ (SourceError::EmptyPlaylist
            | SourceError::PlaylistLoop
            | SourceError::PlaylistDepth
            | SourceError::InPlaylist(_)) => error,
            error => SourceError::InPlaylist(Box::new(error)),
        })
    }
}

/// Labels lie, so the first bytes decide.
async fn sniff(response: &mut Response) -> Result<Body, SourceError> {
    let start = response
        .peek(|bytes| bytes.len() >= SNIFF_BYTES || is_binary(bytes))
        .await?;
    let start = &start[..start.len().min(SNIFF_BYTES)];
    if is_binary(start) || start.first() == Some(&0) {
        return Ok(Body::Audio);
    }
    if playlist::is_web_page(&text::decode(start, None)) {
        return Ok(Body::WebPage);
    }
    let bytes = response
        .read_to_end("playlist", limits::PLAYLIST_BYTES)
        .await?;
    Ok(Body::Text(text::decode(&bytes, None)))
}

fn is_binary(start: &[u8]) -> bool {
    let is_control = |c: char| c.is_ascii_control() && !c.is_ascii_whitespace();
    let text = text::decode(start, "utf-8".parse().ok());
    let text = text.trim_end_matches(['\0', '\x1a', char::REPLACEMENT_CHARACTER]);
    // A stream that is joined anywhere may begin like UTF-16, whose decoding hides control bytes.
    let is_garbled = text.starts_with(|c: char| !c.is_ascii())
        && start.iter().any(|&byte| is_control(byte.into()));
    is_garbled || text.contains(is_control)
}
