use super::limits;
use crate::codec::CodecError;
use std::time::Duration;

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
    #[error("no secure connection to {host} can be made: {fault}")]
    Tls { host: String, fault: TlsFault },
    #[error("the server did not answer in time; check the address and your network")]
    NoAnswer,
    /// Icecast's plain port waits for ever when it is greeted in TLS.
    #[error(
        "the server did not answer in time; its port may want http:// in place of https://, or check your network"
    )]
    NoSecureAnswer,
    #[error("the server answered {code}{}{reason}; {}", if reason.is_empty() { "" } else { " " }, advice(*code))]
    Status { code: u16, reason: String },
    /// The server named a time before which it is not to be asked again.
    #[error("the server is busy ({code}) and asks for a rest of {} s; try again after that", wait.as_secs())]
    Busy { code: u16, wait: Duration },
    #[error("the station is off the air: {0}; try again later")]
    OffAir(&'static str),
    #[error(
        "the server's answer is compressed in a way that cannot be read ({0}); use another address"
    )]
    Compression(String),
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
    #[error(
        "the playlist uses the variable {0} and does not define it; use the address of the master playlist"
    )]
    UndefinedVariable(String),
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
    #[error("the station directory cannot be searched: {}; try again later, or check your network and `server` in the settings", cause(.0))]
    Directory(Box<Self>),
    #[error("the answer is not a list of stations; try again later")]
    NotADirectory,
}

impl SourceError {
    /// How long the server wants to be left alone.
    pub(super) fn rest(&self) -> Duration {
        match self {
            Self::Busy { wait, .. } => *wait,
            Self::InPlaylist(error) => error.rest(),
            _ => Duration::ZERO,
        }
    }

    /// Whether the same request may well succeed a moment later.
    pub(super) fn may_pass(&self) -> bool {
        matches!(
            self,
            Self::UnknownHost(_)
                | Self::Unreachable { .. }
                | Self::Tls {
                    fault: TlsFault::HungUp,
                    ..
                }
                | Self::NoAnswer
                | Self::Status { .. }
                | Self::Busy { .. }
                | Self::WebPage
                | Self::Undecryptable
                | Self::Broken(_)
        )
    }
}

/// Why TLS failed: whose fault that is, and the way out.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum TlsFault {
    #[error(
        "the server offers only outdated encryption (TLS before 1.2, RSA key exchange or CBC ciphers); {PLAIN}, or ask the station to update its server"
    )]
    Outdated,
    #[error(
        "the server hung up during the TLS handshake, as those with outdated encryption do; {PLAIN}"
    )]
    HungUp,
    #[error("the server does not speak TLS on this port; write http:// in place of https://")]
    NotTls,
    #[error(
        "the server's certificate is self-signed, or it leaves out its intermediate certificate; {PLAIN}, ask the station to send its full chain, or trust its issuer through SSL_CERT_FILE"
    )]
    UnknownIssuer,
    #[error(
        "the server's certificate is self-signed, and of a kind that is meant for issuers; {PLAIN}, or ask the station to get a proper one"
    )]
    SelfSigned,
    #[error("the server's certificate has expired; {PLAIN}, or ask the station to renew it")]
    Expired,
    #[error("the server's certificate is not valid yet; check this machine's clock")]
    NotYetValid,
    #[error(
        "the server's certificate is for another name; use the name on the station's site, or its http:// address"
    )]
    OtherName,
    #[error(
        "this machine has no certificates to check the server's against; install the ca-certificates package, or set SSL_CERT_FILE"
    )]
    NoRoots,
    #[error("the server's TLS is faulty ({0}); {PLAIN}")]
    Other(String),
}

const PLAIN: &str = "use the station's http:// address";

/// The error without its next step, which is meant for a station.
fn cause(error: &SourceError) -> String {
    let line = error.to_string();
    line.split("; ").next().unwrap_or_default().to_owned()
}

fn advice(code: u16) -> &'static str {
    match code {
        401 => "put the right password in the address, as in user:password@host",
        403 => {
            "it may be full, closed to your country, or want a Referer or User-Agent (see --header)"
        }
        451 => "it is closed to your country",
        404 | 410 => "the address is wrong, or the station is off the air",
        407 => "give the proxy's password in its variable",
        503 => "it is full or off the air, so try again later",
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
