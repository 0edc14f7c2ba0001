//! The cookies of one connection. They stay in memory, and end with it.
//!
//! This is stricter than a browser (RFC 6265), since a cookie is treated as a password: it returns
//! only to the server that set it, port included, and never from HTTPS to HTTP. A server widens
//! that by naming a `Domain` that it is in. It is looser in one point: a cookie with no `Path` goes
//! to every path, as players send it.

use crate::source::Address;
use jiff::{SignedDuration, Timestamp};
use reqwest::header::{COOKIE, HeaderMap, HeaderValue, SET_COOKIE};

/// What RFC 6265 asks a client to hold for one domain. Past that, the oldest cookie goes.
const MOST_COOKIES: usize = 50;
const MOST_COOKIE_BYTES: usize = 4096;

#[derive(Default)]
pub struct Jar(Vec<Cookie>);

struct Cookie {
    name: String,
    value: String,
    setter: Address,
    domain: Option<String>,
    path: String,
    expires: Option<Timestamp>,
}

impl Jar {
    /// Keeps the cookies that an answer from this address sets.
    pub fn keep(&mut self, headers: &HeaderMap, setter: &Address) {
        let lines = headers.get_all(SET_COOKIE).iter();
        for new in lines.filter_map(|line| Cookie::parse(line.to_str().ok()?, setter)) {
            self.0.retain(|old| !new.replaces(old));
            if self.0.len() == MOST_COOKIES {
                self.0.remove(0);
            }
            self.0.push(new);
        }
    }

    /// Adds the cookies for this address to a request. They replace the station's own of like name.
    pub fn add_to(&self, headers: &mut HeaderMap, address: &Address) {
        let due: Vec<_> = self.0.iter().filter(|it| it.goes_to(address)).collect();
        if due.is_empty() {
            return;
        }
        let own = headers.get(COOKIE).and_then(|line| line.to_str().ok());
        let mut pairs: Vec<String> = (own.into_iter().flat_map(|line| line.split(';')))
            .map(|pair| pair.trim().to_owned())
            .filter(|pair| {
                !due.iter()
                    .any(|it| pair.split('=').next() == Some(&it.name))
            })
            .collect();
        pairs.extend(due.iter().map(|it| format!("{}={}", it.name, it.value)));
        if let Ok(mut line) = HeaderValue::try_from(pairs.join("; ")) {
            line.set_sensitive(true);
            headers.insert(COOKIE, line);
        }
    }
}

impl Cookie {
    fn parse(line: &str, setter: &Address) -> Option<Self> {
        if line.len() > MOST_COOKIE_BYTES {
            return None;
        }
        let mut pairs = line.split(';').map(|part| part.split_once('='));
        let (name, value) = pairs.next()??;
        let attributes: Vec<_> = pairs.flatten().collect();
        let attribute = |wanted: &str| {
            let found = attributes
                .iter()
                .rfind(|(name, _)| name.trim().eq_ignore_ascii_case(wanted));
            found.map(|(_, value)| value.trim())
        };
        let domain = attribute("domain").map(|name| name.trim_start_matches('.').to_lowercase());
        let lifetime = attribute("max-age").and_then(|seconds| seconds.parse().ok());
        Some(Self {
            name: name.trim().to_owned(),
            value: value.trim().to_owned(),
            setter: setter.clone(),
            domain: domain.filter(|domain| domain.contains('.') && is_in(setter, domain)),
            path: attribute("path")
                .filter(|path| path.starts_with('/'))
                .unwrap_or("/")
                .to_owned(),
            expires: match lifetime {
                Some(seconds) => Timestamp::now()
                    .checked_add(SignedDuration::from_secs(seconds))
                    .ok(),
                None => attribute("expires").and_then(super::date),
            },
        })
    }

    fn replaces(&self, old: &Self) -> bool {
        (&self.name, &self.path, &self.domain) == (&old.name, &old.path, &old.domain)
            && (self.domain.is_some() || old.setter.trusts(&self.setter))
    }

    fn goes_to(&self, address: &Address) -> bool {
        let is_as_secure =
            self.setter.url().scheme() == "http" || address.url().scheme() == "https";
        let in_domain = self
            .domain
            .as_ref()
            .is_some_and(|domain| is_in(address, domain));
        let on_path = (address.url().path().strip_prefix(&self.path)).is_some_and(|rest| {
            rest.is_empty() || rest.starts_with('/') || self.path.ends_with('/')
        });
        (self.setter.trusts(address) || in_domain && is_as_secure)
            && on_path
            && self.expires.is_none_or(|end| Timestamp::now() < end)
    }
}

fn is_in(address: &Address, domain: &str) -> bool {
    match address.url().domain() {
        Some(host) => {
            (host.strip_suffix(domain)).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
        }
        None => address.url().host_str() == Some(domain),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What a request to `to` carries after `https://a.radio.test/x/y` set these.
    fn sent(lines: &[&str], to: &str) -> String {
        let set = lines.iter().map(|line| (SET_COOKIE, line.parse().unwrap()));
        let (mut jar, mut request) = (Jar::default(), HeaderMap::new());
        jar.keep(
            &set.collect(),
            &Address::parse("https://a.radio.test/x/y").unwrap(),
        );
        jar.add_to(&mut request, &Address::parse(to).unwrap());
        request
            .get(COOKIE)
            .map_or("", |line| line.to_str().unwrap())
            .to_owned()
    }

    #[test]
    fn a_cookie_returns_only_to_where_its_server_may_send_it() {
        let set = [
            "own=1",
            "wide=2; Domain=.Radio.test",
            "far=3; domain=other.test",
            "all=4; domain=test",
            "deep=5; Path=/x",
        ];
        for (to, cookies) in [
            (
                "https://a.radio.test/x/z",
                "own=1; wide=2; far=3; all=4; deep=5",
            ),
            ("https://a.radio.test/xz", "own=1; wide=2; far=3; all=4"),
            ("https://b.radio.test/x", "wide=2"),
            ("https://a.radio.test:8443/x", "wide=2"),
            ("http://a.radio.test/x", ""),
            ("https://other.test/x", ""),
            ("https://notradio.test/x", ""),
        ] {
            assert_eq!(sent(&set, to), cookies, "{to}");
        }
    }

    #[test]
    fn cookies_are_replaced_expired_and_bounded() {
        let home = "https://a.radio.test/";
        let set = [
            "a=1",
            "a=2",
            "b=1",
            "b=; Max-Age=0",
            "c=1; Expires=Thu, 01-Jan-1970 00:00:01 GMT",
        ];
        assert_eq!(sent(&set, home), "a=2");
        let many: Vec<_> = (0..90).map(|number| format!("n{number}=1")).collect();
        let kept = sent(&Vec::from_iter(many.iter().map(String::as_str)), home);
        assert_eq!(kept.split(';').count(), MOST_COOKIES);
    }
}
