use super::limits;
use crate::codec::CodecError;

/// Why a station or the directory cannot be used: one line with the cause and the next step. It
/// never holds a password, and any text from a server in it has been cleaned.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SourceError {
    #[error("\"{0}\" is not a stream's address; paste one that starts with http:// or https://")]
    BadAddress(String),
    #[error("{0}:// streams are not supported; look for the station's http:// or https:// address")]
    Scheme(String),
    #[error("that is a local file, not a station; use `import` for a list or `learn` for music")]
    LocalFile,
    #[error("the server names a local file, which a station may not do; use another address")]
    RemoteNamesLocalFile,
    #[error("cannot set up networking: {0}; check the proxy variables")]
    Setup(String),
    #[error("cannot find the host {0}; check its spelling and your network")]
    UnknownHost(String),
    #[error("cannot connect to {host}: {cause}; check the address, your network and any proxy")]
    Unreachable { host: String, cause: String },
    #[error(
        "the certificate of {host} is not trusted ({cause}); check the clock and the \
         ca-certificates package, or use the station's http:// address"
    )]
    Certificate { host: String, cause: String },
    #[error("the server did not answer in time; check the address and your network")]
    NoAnswer,
    #[error("the server answered {code}{}{reason}; {}", if reason.is_empty() { "" } else { " " }, advice(*code))]
    Status { code: u16, reason: String },
    #[error(
        "the server redirects more than {} times; use another address",
        limits::REDIRECTS
    )]
    Redirects,
    #[error("this is a web page, not a stream; look on it for a link to a .pls, .m3u or .mp3")]
    WebPage,
    #[error("the server sends no audio that can be read{}; check that this is the stream's own address", label(.0))]
    NoAudio(Option<String>),
    #[error("the playlist names no stream; get a new one from the station's site")]
    EmptyPlaylist,
    #[error("the playlist leads back to itself; use the address of the stream")]
    PlaylistLoop,
    #[error(
        "playlists are nested more than {} deep; use the address of the stream",
        limits::PLAYLIST_DEPTH
    )]
    PlaylistDepth,
    #[error("the playlist has no entry that plays: {0}")]
    InPlaylist(Box<Self>),
    #[error("the {what} is larger than the limit of {} kB; use another address", limit >> 10)]
    TooLarge { what: &'static str, limit: usize },
    #[error(
        "the playlist has more than {} segments; use another address",
        limits::SEGMENTS
    )]
    TooManySegments,
    #[error("the stream is copy-protected ({0}); look for an open stream of this station")]
    Protected(String),
    #[error("an HLS segment cannot be decrypted with its key; try again later")]
    Undecryptable,
    #[error(transparent)]
    Codec(#[from] CodecError),
    #[error("the connection broke: {0}; check your network")]
    Broken(String),
    #[error("the audio stopped arriving; check your network")]
    Stalled,
    #[error("the server ended the stream; the station may be off the air")]
    Ended,
    #[error("the station directory cannot be searched: {0}")]
    Directory(Box<Self>),
    #[error("the answer is not a list of stations; try again later")]
    NotADirectory,
}

fn advice(code: u16) -> &'static str {
    match code {
        401 => "give the right password, as in http://user:password@host/stream",
        403 | 451 => "it may be full, or closed to your country or to other players",
        404 | 410 => "check the address, or try again when the station is on the air",
        407 => "give the proxy's password in its variable",
        400 | 429 | 500.. => "it may be full or down, so try again later",
        _ => "check the address",
    }
}

fn label(content_type: &Option<String>) -> String {
    content_type
        .as_ref()
        .map(|label| format!(" (it is labelled {label})"))
        .unwrap_or_default()
}
