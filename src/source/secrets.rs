//! Finds the secret parts of addresses, also in broken ones and in the middle of other text.
//!
//! No list of the names that servers give their tokens can be complete, so the rule is the other
//! way round. The scheme, the host and the plain start of the path are public. The user part, the
//! path from its first parameter on, and the query are secret, except for a few parameters that
//! are known to be harmless both by their name and by their value.

use super::repeats::fingerprint;
use crate::text;

const MASK: &str = "***";
/// What SHOUTcast's users put after the semicolon, and what names a format in a query.
const FORMAT_WORDS: [&str; 18] = [
    "", "aac", "aacp", "asx", "flac", "hls", "http", "https", "listen", "live", "m3u", "m3u8",
    "mp3", "nsv", "ogg", "opus", "pls", "stream",
];

/// The address with `***` for each secret part.
pub fn mask(address: &str) -> String {
    Parts::of(address).masked()
}

/// The address without its secret parts.
pub(super) fn strip(address: &str) -> String {
    Parts::of(address).stripped()
}

/// The text with `***` for the secret parts of every address in it.
pub fn mask_text(text: &str) -> String {
    replace_addresses(text, |parts| parts.masked())
}

/// One clean line that is fit to name a station: any address in it has lost its secret parts.
pub fn public_name(name: &str) -> String {
    text::clean(&replace_addresses(&text::clean(name), |parts| {
        parts.stripped()
    }))
}

/// What a name that is already in use becomes, if it holds a secret.
///
/// The stations file, the library and each backup are cleaned apart, and must agree afterwards on
/// which history is whose, even where names differed only in their queries. So the new name ends
/// in four digits that follow from the old one. The user part has no say in them.
pub fn cleaned_name(stored: &str) -> Option<String> {
    let public = public_name(stored);
    if public == text::clean(stored) {
        return None;
    }
    let after_login = stored.rsplit('@').next().unwrap_or_default();
    let number = fingerprint(after_login.as_bytes()) % 10_000;
    let start: String = public.chars().take(200).collect();
    Some(text::clean(&format!("{start} ({number:04})")))
}

fn replace_addresses(text: &str, show: impl Fn(&Parts) -> String) -> String {
    let word_end = |text: &str| text.find(char::is_whitespace).unwrap_or(text.len());
    let (mut shown, mut rest) = (String::with_capacity(text.len()), text);
    while !rest.is_empty() {
        let (space, start) = rest.split_at(rest.len() - rest.trim_start().len());
        shown.push_str(space);
        let mut end = word_end(start);
        if looks_like_address(&start[..end]) {
            // A password may hold spaces.
            if Parts::of(&start[..end]).ends_in_login()
                && let Some(at) = start.bytes().take(end + 100).position(|byte| byte == b'@')
            {
                end = end.max(at + word_end(&start[at..]));
            }
            // A closing quote or a comma belongs to the sentence.
            let word = &start[..end];
            let address = word
                .strip_suffix(['"', '\'', ':', ',', ')'])
                .unwrap_or(word);
            shown.extend([&show(&Parts::of(address)), &word[address.len()..]]);
        } else {
            shown.push_str(&start[..end]);
        }
        rest = &start[end..];
    }
    shown
}

/// Players also make names of addresses without the scheme, and of what follows the last slash.
fn looks_like_address(word: &str) -> bool {
    let starts_with_server = |text: &str| {
        let server = text.split(['/', '?', ';']).next().unwrap_or_default();
        server.contains(['.', ':']) && !has_bad_port(server)
    };
    let has_login = word.split_once('@').is_some_and(|(login, rest)| {
        login.contains(':') && (rest.contains('/') || starts_with_server(rest))
    });
    let has_parameter = word.split(['?', ';']).skip(1).any(|part| {
        part.split_once('=')
            .is_some_and(|(key, _)| key.ends_with(|c: char| c.is_ascii_alphanumeric()))
    });
    word.contains("://")
        || has_login
        || has_parameter
        || word.contains('/') && starts_with_server(word)
}

/// An address, taken apart by its punctuation alone.
struct Parts<'a> {
    /// With its `://`, or empty.
    scheme: &'a str,
    has_login: bool,
    /// The server and the public start of the path.
    place: &'a str,
    secret_path: &'a str,
    query: Option<&'a str>,
}

impl<'a> Parts<'a> {
    fn of(address: &'a str) -> Self {
        let scheme_end = match address.split_once("://") {
            Some((scheme, _)) if !scheme.contains(['/', '?', '@', ';']) => scheme.len() + 3,
            _ => 0,
        };
        let (scheme, rest) = address.split_at(scheme_end);
        let authority = rest.split(['/', '?', '#']).next().unwrap_or_default();
        let server_start = authority.rfind('@').map_or(0, |at| at + 1);
        let server = authority[server_start..].split(';').next();
        // What cannot be a port is the start of a password with a slash in it, or one cut short.
        let server_start = if has_bad_port(server.unwrap_or_default()) {
            rest.rfind('@').map_or(rest.len(), |at| at + 1)
        } else {
            server_start
        };
        let (path, query) = match rest[server_start..].split_once(['?', '#']) {
            Some((path, query)) => (path, Some(query)),
            None => (&rest[server_start..], None),
        };
        let (place, secret_path) = path.split_at(public_length(path));
        Self {
            scheme,
            has_login: server_start > 0,
            place,
            secret_path,
            query,
        }
    }

    fn ends_in_login(&self) -> bool {
        self.has_login && self.place.is_empty()
    }

    fn parameters(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.query.into_iter().flat_map(|query| query.split('&'))
    }

    fn masked(&self) -> String {
        let mut shown = self.scheme.to_owned();
        if self.has_login {
            shown.extend([MASK, "@"]);
        }
        shown.push_str(self.place);
        if !self.secret_path.is_empty() {
            shown.extend(self.secret_path.starts_with(';').then_some(';'));
            shown.push_str(MASK);
        }
        let mut query: Vec<_> = self.parameters().filter(|pair| is_harmless(pair)).collect();
        if query.len() < self.parameters().count() {
            query.push(MASK);
        }
        with_query(shown, &query)
    }

    fn stripped(&self) -> String {
        let query: Vec<_> = self.parameters().filter(|pair| is_harmless(pair)).collect();
        with_query([self.scheme, self.place].concat(), &query)
    }
}

fn with_query(start: String, parameters: &[&str]) -> String {
    if parameters.is_empty() {
        start
    } else {
        format!("{start}?{}", parameters.join("&"))
    }
}

fn has_bad_port(server: &str) -> bool {
    let after_ipv6 = server.rsplit(']').next().unwrap_or_default();
    after_ipv6.split_once(':').is_some_and(|(_, port)| {
        // In a sentence, punctuation may follow.
        let port = port.trim_end_matches([':', ',', '.', ')', '"', '\'']);
        !is_number(port, 5)
    })
}

/// How much of a server and its path comes before the first parameter that may be secret.
fn public_length(path: &str) -> usize {
    let mut start = 0;
    for segment in path.split_inclusive('/') {
        let lower = segment.to_ascii_lowercase();
        let name = lower.split([';', '&']).next().unwrap_or_default();
        // A signed folder, or another address inside this one.
        if ["=", "%3d", "%3f"].iter().any(|sign| name.contains(sign))
            || (name.contains('@') || name.contains("%40"))
                && (name.contains(':') || name.contains("%3a"))
        {
            return start;
        }
        if name.len() < segment.len() && segment.contains([';', '=']) {
            let mut parameters = path[start + name.len()..].split([';', '&']);
            if parameters.all(|part| names_a_format(part) || is_harmless(part)) {
                break;
            }
            return start + name.len();
        }
        start += segment.len();
    }
    path.len()
}

/// Whether this parameter only picks a stream or a format, or defeats a cache.
fn is_harmless(parameter: &str) -> bool {
    let Some((key, value)) = parameter.split_once('=') else {
        return parameter.is_empty();
    };
    match key.to_ascii_lowercase().as_str() {
        "sid" | "bitrate" | "br" => is_number(value, 3),
        "nocache" => is_number(value, 13),
        "type" | "format" | "codec" | "icy" | "t" => names_a_format(value),
        "mount" | "mp" => {
            let is_plain = |c: char| c.is_ascii_alphanumeric() || "/._-".contains(c);
            value.starts_with('/') && value.trim_end_matches(';').chars().all(is_plain)
        }
        _ => false,
    }
}

/// Such as `stream.mp3`, `*.aac` or `stream/1`.
fn names_a_format(text: &str) -> bool {
    let is_known = |word: &str| FORMAT_WORDS.contains(&word) || is_number(word, 1);
    text.to_ascii_lowercase()
        .split(['.', '/', '*'])
        .all(is_known)
}

fn is_number(text: &str, most_digits: usize) -> bool {
    text.len() <= most_digits && text.bytes().all(|byte| byte.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    #[test]
    fn only_what_is_known_to_be_harmless_is_shown() {
        for (address, masked, stripped) in [
            ("u:p@h.test/a@b", "***@h.test/a@b", "h.test/a@b"),
            ("token@[::1]:80/a", "***@[::1]:80/a", "[::1]:80/a"),
            ("h.test/a?x=1&from=/p?id=1", "h.test/a?***", "h.test/a"),
            ("h.test/?abc&sid=2", "h.test/?sid=2&***", "h.test/?sid=2"),
            ("h.test/?sid=8f3a", "h.test/?***", "h.test/"),
            ("h.test/a;pass=x/b.mp3", "h.test/a;***", "h.test/a"),
            ("h.test/a/hmac=1/b", "h.test/a/***", "h.test/a/"),
            ("h.test/a&key=1", "h.test/a***", "h.test/a"),
        ] {
            let address = format!("http://{address}");
            assert_eq!(mask(&address), format!("http://{masked}"));
            assert_eq!(strip(&address), format!("http://{stripped}"));
        }
        for open in [
            "http://h.test:8000/;",
            "http://h.test/;stream.nsv&type=mp3",
            "http://h.test/r&b/live_1@123/a.m3u8",
            "http://h.test/proxy/x?mp=/stream&nocache=12345",
        ] {
            assert_eq!([mask(open), strip(open)], [open; 2]);
        }
    }

    #[test]
    fn ordinary_names_stay_as_they_are() {
        for name in [
            "AC/DC? Yes; R&B=Love",
            "Radio:Rock/Pop 101.5/FM 24/7",
            "Jazz @ 9:30, studio@radio.test",
            "Live (http://radio.test:8000), http://radio.test:8000/;",
        ] {
            assert_eq!([public_name(name), mask_text(name)], [name; 2]);
            assert_eq!(cleaned_name(name), None);
        }
    }

    #[test]
    fn stored_names_that_differ_only_in_secrets_stay_apart() {
        let [a, b] = ["a", "b"].map(|id| cleaned_name(&format!("http://h.test/?id={id}")).unwrap());
        // Cleaned names are stored, so the digits must never change.
        assert_eq!([&a, &b], ["http://h.test/ (3256)", "http://h.test/ (3269)"]);
        assert_eq!(cleaned_name(&a), None);
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            ..ProptestConfig::default()
        })]

        #[test]
        fn a_planted_secret_never_shows(
            place in proptest::sample::select(vec![
                "http://bob:{}@h.test/a", "bob:{}@h.test/a", "http://bob:x {}@h.test", "http://bob:x{}",
                "http://h.test/a?{}", "http://h.test/a?sid=1&k={}", "h.test:80/a;k={}", "a.mp3?k={}",
                "http://h.test/a?type={}", "http://h.test/to/http://bob:x{}@g.test/",
            ]),
            secret in "[a-z][a-z0-9/:;=&?#é]{0,4}SECRET[a-z0-9=]{0,4}",
            before in "(|Radio |é \\()",
        ) {
            // In the middle of a path, a slash cannot be told from the path's own.
            prop_assume!(!place.contains("/to/") || !secret.contains(['/', ';', '&', '?', '#']));
            prop_assume!(!place.starts_with("bob") || !secret.contains(';'));
            let text = format!("{before}{} (2)", place.replace("{}", &secret));
            let name = public_name(&text);
            let shown = format!("{name} {} {:?}", mask_text(&text), cleaned_name(&text));
            prop_assert!(!shown.contains("SECRET"), "{}", shown);
            prop_assert_eq!(public_name(&name), name);
        }
    }
}
