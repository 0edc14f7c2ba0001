//! Turns a failed request or a refusing answer into its cause.

use super::Response;
use crate::source::error::TlsFault;
use crate::source::{Address, SourceError, limits, secrets};
use jiff::Timestamp;
use reqwest::header::{DATE, RETRY_AFTER, WWW_AUTHENTICATE};
use rustls::{AlertDescription as Alert, CertificateError as Certificate};
use std::error::Error;
use std::io;
use std::time::Duration;

/// A server's slip must not keep a station off for days.
const LONGEST_REST: Duration = Duration::from_secs(3600);

pub const HEADER_TOO_LARGE: SourceError = SourceError::TooLarge {
    what: "header",
    limit: limits::HEADER_BYTES,
};

/// Why an answer that is neither a success nor a redirect was given.
pub fn refusal(response: &Response) -> SourceError {
    let (code, reason) = (response.status, response.reason.clone());
    if let Some(wait) = asked_rest(response) {
        return SourceError::Busy { code, wait };
    }
    // SHOUTcast says "401 Service Unavailable" when no source is connected.
    let says = |word| reason.to_lowercase().contains(word);
    let wants_password =
        response.headers.contains_key(WWW_AUTHENTICATE) || says("auth") || says("password");
    if code == 401 && (says("unavailable") || response.shoutcast && !wants_password) {
        return SourceError::OffAir("its server has no source");
    }
    SourceError::Status { code, reason }
}

/// `Retry-After` is a number of seconds, or a date by the server's own clock.
fn asked_rest(response: &Response) -> Option<Duration> {
    let value = response.header(RETRY_AFTER.as_str(), None)?;
    let wait = match value.parse() {
        Ok(seconds) => Duration::from_secs(seconds),
        Err(_) => {
            let now = response
                .header(DATE.as_str(), None)
                .and_then(|now| super::date(&now));
            let wait = super::date(&value)?.duration_since(now.unwrap_or_else(Timestamp::now));
            wait.try_into().ok()?
        }
    };
    (!wait.is_zero()).then_some(wait.min(LONGEST_REST))
}

/// `has_roots` says whether this machine trusts any certificate.
pub fn explain(error: reqwest::Error, address: &Address, has_roots: bool) -> SourceError {
    let host = address.server().to_owned();
    let (unknown, connecting) = (error.is_dns(), error.is_connect());
    let tls = causes(&error).find_map(|cause| cause.downcast_ref::<rustls::Error>());
    let hung_up = is_early_end(&error) || has_kind(&error, io::ErrorKind::ConnectionReset);
    let fault = match tls {
        Some(tls) => Some(tls_fault(tls, has_roots)),
        None if connecting && hung_up && address.url().scheme() == "https" => {
            Some(TlsFault::HungUp)
        }
        None => None,
    };
    let cause = root_cause(error);
    if unknown {
        SourceError::UnknownHost(host)
    } else if let Some(fault) = fault {
        SourceError::Tls { host, fault }
    } else if connecting {
        SourceError::Unreachable { host, cause }
    } else if cause.contains("too large") {
        HEADER_TOO_LARGE
    } else {
        SourceError::Broken(cause)
    }
}

fn tls_fault(error: &rustls::Error, has_roots: bool) -> TlsFault {
    use rustls::Error::{AlertReceived, InvalidCertificate, InvalidMessage, PeerIncompatible};
    match error {
        AlertReceived(
            Alert::HandshakeFailure | Alert::InsufficientSecurity | Alert::ProtocolVersion,
        )
        | PeerIncompatible(_) => TlsFault::Outdated,
        InvalidMessage(rustls::InvalidMessage::InvalidContentType) => TlsFault::NotTls,
        InvalidCertificate(_) if !has_roots => TlsFault::NoRoots,
        InvalidCertificate(fault) => match fault {
            Certificate::UnknownIssuer => TlsFault::UnknownIssuer,
            // What OpenSSL makes when asked for a self-signed certificate.
            Certificate::Other(other) if other.to_string().contains("CaUsedAsEndEntity") => {
                TlsFault::SelfSigned
            }
            Certificate::Expired | Certificate::ExpiredContext { .. } => TlsFault::Expired,
            Certificate::NotValidYet | Certificate::NotValidYetContext { .. } => {
                TlsFault::NotYetValid
            }
            Certificate::NotValidForName | Certificate::NotValidForNameContext { .. } => {
                TlsFault::OtherName
            }
            _ => TlsFault::Other(secrets::public_name(&error.to_string())),
        },
        _ => TlsFault::Other(secrets::public_name(&error.to_string())),
    }
}

/// Whether the server closed the connection where its protocol does not allow that.
pub fn is_early_end(error: &reqwest::Error) -> bool {
    has_kind(error, io::ErrorKind::UnexpectedEof)
}

fn has_kind(error: &reqwest::Error, kind: io::ErrorKind) -> bool {
    let mut causes = causes(error).filter_map(|cause| cause.downcast_ref::<io::Error>());
    causes.any(|cause| cause.kind() == kind)
}

/// From the outside in. An I/O error's `source` would skip the error that it wraps.
fn causes(error: &reqwest::Error) -> impl Iterator<Item = &(dyn Error + 'static)> {
    std::iter::successors(Some(error as &(dyn Error + 'static)), |&error| match error
        .downcast_ref::<io::Error>()
    {
        Some(outer) => outer.get_ref().map(|inner| inner as &(dyn Error + 'static)),
        None => error.source(),
    })
}

/// The innermost error says what happened. The outer ones would show the address.
pub fn root_cause(error: reqwest::Error) -> String {
    let error = error.without_url();
    let cause = causes(&error).last().unwrap_or(&error).to_string();
    secrets::public_name(cause.split(" (os error").next().unwrap_or_default())
}
