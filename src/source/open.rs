//! From the address that a user pasted, through redirects and playlists, to audio.

use super::connection::Connection;
use super::hls::{self, Finished, Hls, Variables};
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
    finished: Finished,
) -> Result<Connection, SourceError> {
    let address = client.endpoint.address.clone();
    client.network.wait_turn(&address).await;
    let deadline = Instant::now() + limits::OPENING;
    let mut opener = Opener {
        client: client.with_no_cookies(),
        charset,
        finished,
        deadline,
        playlists: Vec::new(),
        attempts: 0,
    };
    opener.open(&address, &Variables::default(), deadline).await
}

struct Opener {
    client: Client,
    charset: Option<Charset>,
    finished: Finished,
    deadline: Instant,
    /// The playlists that led to the address being tried.
    playlists: Vec<Address>,
    attempts: usize,
}

enum Body {
    Audio,
    WebPage { names_shoutcast: bool },
    Text(String),
}

impl Opener {
    /// `variables` are those of the HLS master playlist that named the address.
    async fn open(
        &mut self,
        address: &Address,
        variables: &Variables,
        answer_by: Instant,
    ) -> Result<Connection, SourceError> {
        self.attempts += 1;
        let answer = timeout_at(answer_by, self.client.listen(address)).await;
        let mut response = answer.map_err(|_| match address.url().port() {
            Some(_) if address.url().scheme() == "https" => SourceError::NoSecureAnswer,
            _ => SourceError::NoAnswer,
        })??;
        let no_audio = SourceError::NoAudio(response.content_type());
        let body = timeout_at(self.deadline, sniff(&mut response))
            .await
            .or(Err(no_audio.clone()))??;
        let body = match body {
            Body::Audio => return self.prime(Connection::direct(response, self.charset)).await,
            Body::WebPage { names_shoutcast } => {
                let streams = streams_behind(
                    address,
                    &response.address,
                    names_shoutcast || response.shoutcast,
                );
                drop(response);
                return self.open_behind_page(streams, answer_by).await;
            }
            Body::Text(text) => text,
        };
        let base = response.address.clone();
        let labelled = response
            .content_type()
            .is_some_and(|label| label.contains("mpegurl"))
            || base.url().path().ends_with(".m3u");
        drop(response);
        let mut defined = Variables::default();
        let entries = match Syntax::of(&body)
            .or(labelled.then_some(Syntax::M3u))
            .ok_or(no_audio)?
        {
            Syntax::Hls => {
                let text;
                (text, defined) = hls::substitute(&body, &base, variables)?;
                match hls::Playlist::parse(&text)? {
                    hls::Playlist::Master(variants) => variants,
                    hls::Playlist::Media(media) => {
                        self.finished.admit(&media)?;
                        let hls = Hls::new(self.client.clone(), base, variables.clone(), media);
                        return self.prime(Connection::hls(hls)).await;
                    }
                }
            }
            syntax => playlist::entries(syntax, &body)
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
        let opened = self.first_that_plays(&base, &entries, &defined).await;
        self.playlists.pop();
        opened
    }

    async fn open_behind_page(
        &mut self,
        streams: Vec<Address>,
        answer_by: Instant,
    ) -> Result<Connection, SourceError> {
        for stream in streams {
            match Box::pin(self.open(&stream, &Variables::default(), answer_by)).await {
                Ok(connection) => return Ok(connection),
                Err(error @ (SourceError::OffAir(_) | SourceError::Busy { .. })) => {
                    return Err(error);
                }
                Err(_) => {}
            }
        }
        Err(SourceError::WebPage)
    }

    async fn prime(&self, mut connection: Connection) -> Result<Connection, SourceError> {
        timeout_at(self.deadline, connection.prime())
            .await
            .map_err(|_| connection.no_audio())??;
        Ok(connection)
    }

    /// Fails with the first entry's reason, unless a later server asks for a rest.
    async fn first_that_plays(
        &mut self,
        base: &Address,
        entries: &[String],
        variables: &Variables,
    ) -> Result<Connection, SourceError> {
        let mut failure: Option<SourceError> = None;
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
                Ok(address) => match Box::pin(self.open(&address, variables, answer_by)).await {
                    Ok(connection) => return Ok(connection),
                    Err(error) => error,
                },
                Err(error) => error,
            };
            if failure
                .as_ref()
                .is_none_or(|first| error.rest() > first.rest())
            {
                failure = Some(error);
            }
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

/// Where the stream may be when asking for one address brought the page at another. SHOUTcast
/// answers with its status page at any path, and with the stream if a semicolon follows a slash.
fn streams_behind(asked: &Address, page: &Address, is_shoutcast: bool) -> Vec<Address> {
    let path = page.url().path();
    let is_front = path.ends_with('/') || path.ends_with("/index.html");
    if asked.url().path().contains(';') || !is_front && !is_shoutcast {
        return Vec::new();
    }
    // The query picks one of the server's streams.
    let query = (page.url().query()).map_or(String::new(), |query| format!("?{query}"));
    // Behind a host's proxy, the server's root is a folder.
    let as_folder = (!is_front).then(|| format!("{path}/;{query}"));
    let places = as_folder.into_iter().chain([format!("./;{query}")]);
    places
        .filter_map(|place| page.follow(&place).ok())
        .collect()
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
    let start = text::decode(start, None);
    if playlist::is_web_page(&start) {
        let names_shoutcast = start.to_lowercase().contains("shoutcast");
        return Ok(Body::WebPage { names_shoutcast });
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
