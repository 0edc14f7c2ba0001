//! Searching a local server that answers as radiobrowser-api-rust does.

use crate::binary::Tunewatch;
use crate::fixtures::{MP3, encoded, network};
use crate::http::{OK, Server};
use serde_json::{Value, json};
use std::collections::HashMap;
use std::time::Duration;
use tunewatch::source::Address;
use tunewatch::source::directory::{Directory, Search};

const SEARCH: &str = "/json/stations/search";

fn directory(servers: &[&Server]) -> Directory {
    let addresses = servers
        .iter()
        .map(|server| Address::parse(&server.base).unwrap());
    Directory::new(network(), addresses)
}

fn station(name: &str, tags: &str, country: &str, clicks: usize) -> Value {
    json!({"stationuuid": name, "name": name, "url": "http://a.test/", "tags": tags, "countrycode": country,
        "clickcount": clicks, "lastcheckok": 1, "ssl_error": 0})
}

/// The server's rules: a name is one substring, and so is a tag unless `tagExact` is given.
fn matching(stations: &[Value], head: &str) -> Vec<Value> {
    let query = head.split([' ', '?']).nth(2).unwrap();
    let query: HashMap<_, _> = url::form_urlencoded::parse(query.as_bytes()).collect();
    let given = |key: &str| {
        query
            .get(key)
            .map_or(String::new(), |value| value.to_lowercase())
    };
    let tags = format!("{},{}", given("tag"), given("tagList"));
    let matches = |row: &&Value| {
        let field = |key: &str| row[key].as_str().unwrap().to_lowercase();
        let has_tag = |tag: &str| match given("tagExact") == "true" {
            true => field("tags").split(',').any(|own| own == tag),
            false => field("tags").contains(tag),
        };
        field("name").contains(&given("name"))
            && tags.split(',').all(|tag| tag.is_empty() || has_tag(tag))
            && [String::new(), field("countrycode")].contains(&given("countrycode"))
            && (given("hidebroken") != "true" || row["lastcheckok"] == 1)
    };
    let mut rows: Vec<_> = stations.iter().filter(matches).cloned().collect();
    rows.sort_by_key(|row| (row[given("order")].as_u64(), row["name"].to_string()));
    if given("reverse") == "true" {
        rows.reverse();
    }
    let rest = rows.into_iter().skip(given("offset").parse().unwrap_or(0));
    rest.take(given("limit").parse().unwrap_or(999_999))
        .collect()
}

fn serving(stations: Vec<Value>) -> Server {
    let server = Server::start();
    server.handle(SEARCH, move |head, _, stream| {
        stream.write_all(format!("{OK}{}", json!(matching(&stations, head))).as_bytes())
    });
    server
}

fn words(words: &str) -> Search {
    Search {
        words: words.into(),
        ..Search::default()
    }
}

async fn names(servers: &[&Server], search: Search) -> Vec<String> {
    let page = directory(servers).search(&search, 0, 50).await.unwrap();
    page.found.into_iter().map(|found| found.name).collect()
}

#[tokio::test]
async fn all_words_and_whole_tags_match() {
    let mut stations = vec![
        station("Jazz at Night", "jazz,late", "FR", 4),
        station("Night & Jazz Radio", "jazz", "DE", 3),
        station("Calm", "therapy", "FR", 2),
        station("Loud", "hip hop,rap", "US", 1),
        station("Night jazz, broken", "jazz", "FR", 9),
        station("Night jazz, bad certificate", "jazz", "FR", 9),
    ];
    (stations[4]["lastcheckok"], stations[5]["ssl_error"]) = (0.into(), 1.into());
    stations.extend((0..700).map(|number| station(&format!("Night {number}"), "", "", 100)));
    let server = serving(stations);
    let both = ["Jazz at Night", "Night & Jazz Radio"];
    assert_eq!(names(&[&server], words("night JAZZ")).await, both);
    assert_eq!(names(&[&server], words("radio &")).await, both[1..]);
    for (tags, country, found) in [
        ("Rap", None, "Loud"),
        ("late,jazz", None, both[0]),
        ("jazz", Some("de"), both[1]),
    ] {
        let search = Search {
            tags: vec![tags.into()],
            country: country.map(String::from),
            ..Search::default()
        };
        assert_eq!(names(&[&server], search).await, [found]);
    }
}

#[tokio::test]
async fn pages_follow_on_and_say_whether_more_match() {
    let server = serving(Vec::from_iter(
        (0..900).map(|at| station(&format!("FM {at}"), "", "", 900 - at)),
    ));
    for (skip, count, more) in [
        (0, 50, true),
        (480, 50, true),
        (850, 50, false),
        (890, 10, false),
    ] {
        let page = directory(&[&server])
            .search(&words("fm"), skip, 50)
            .await
            .unwrap();
        assert_eq!((page.found.len(), page.more), (count, more), "{skip}");
        assert_eq!(page.found[0].name, format!("FM {skip}"));
    }
}

#[tokio::test]
async fn results_are_cleaned() {
    let server = Server::start();
    let jazz = json!({"stationuuid": "a-1", "name": "\tJazz\u{1b}[2J FM ", "url": "http://a.test/jazz.pls",
        "tags": "jazz, swing,", "countrycode": "FR", "codec": "MP3", "bitrate": 128, "votes": 7});
    let sparse = json!({"stationuuid": "b-2", "name": null, "url": "http://b.test", "codec": "UNKNOWN", "bitrate": 0});
    let local = json!({"stationuuid": "c-3", "name": "Local", "url": "file:///etc/hostname"});
    server.serve(SEARCH, json!([jazz, jazz, local, sparse, 5]).to_string());
    let found = directory(&[&server])
        .search(&words("a"), 0, 20)
        .await
        .unwrap()
        .found;
    assert_eq!(
        Vec::from_iter(found.iter().map(|row| (&*row.name, row.kbps))),
        [("Jazz FM", Some(128)), ("b.test", None)]
    );
    assert_eq!(found[0].tags, ["jazz", "swing"]);
    assert!(server.requests(SEARCH)[0].contains("User-Agent: tunewatch/"));
}

#[tokio::test]
async fn a_server_that_fails_or_hangs_is_passed_over_and_a_slow_one_is_waited_for() {
    let good = serving(vec![station("A", "", "", 1)]);
    let [naming, dead, hung, slow] = [(); 4].map(|()| Server::start());
    let mirrors = json!([{"name": good.base.strip_prefix("http://")}]);
    naming.serve("/json/servers", mirrors.to_string());
    for (server, seconds) in [(&hung, 60), (&slow, 5)] {
        server.handle(SEARCH, move |_, _, stream| {
            std::thread::sleep(Duration::from_secs(seconds));
            write!(stream, "{OK}{}", json!([station("Late", "", "", 1)]))
        });
    }
    let servers: [&[_]; 4] = [&[&naming], &[&dead, &good], &[&hung, &good], &[&slow]];
    let [a, b, c, d] = servers.map(|servers| names(servers, words("a")));
    let (a, b, c, d) = tokio::join!(a, b, c, d);
    assert_eq!([a, b, c, d].concat(), ["A", "A", "A", "Late"]);
}

#[tokio::test]
async fn a_failing_directory_says_why() {
    let server = Server::start();
    for (head, cause) in [
        ("HTTP/1.0 503 Busy\r\n\r\n", "503"),
        (OK, "not a list of stations"),
    ] {
        server.reply(SEARCH, head, "<html>");
        let said = directory(&[&server]).search(&words("jazz"), 0, 5).await;
        let said = said.unwrap_err().to_string();
        assert!(
            said.contains("directory") && said.contains(cause) && !said.contains("air"),
            "{said}"
        );
    }
}

#[test]
fn the_very_row_that_was_shown_is_added_and_the_directory_is_not_told() {
    let (tunewatch, server) = (Tunewatch::new(), Server::start());
    let url = server.serve("/stream", encoded(MP3));
    // The order turns round after the first search.
    server.handle(SEARCH, move |head, earlier, stream| {
        let stations = [("A", 3), ("B", 2), ("C", 1)].map(|(name, clicks)| {
            let mut row = station(
                name,
                "jazz",
                "",
                if earlier == 0 { clicks } else { 9 - clicks },
            );
            row["url"] = format!("{url}?{name}").into();
            row
        });
        write!(stream, "{OK}{}", json!(matching(&stations, head)))
    });
    tunewatch.write_settings(&format!("[directory]\nserver = \"{}\"\n", server.base));
    assert!(
        tunewatch
            .refusal(&["search", "--add", "1"])
            .contains("no search")
    );
    assert!(
        tunewatch
            .run(&["search", "--tag", "jazz", "--limit", "2"])
            .contains("--page 2")
    );
    assert!(
        tunewatch
            .run(&["search", "--tag", "Jazz", "--add", "1"])
            .starts_with("Added A")
    );
    assert!(
        tunewatch
            .run(&["search", "--add", "2"])
            .starts_with("Added B")
    );
    assert!(
        tunewatch
            .refusal(&["search", "--add", "3"])
            .contains("no result 3")
    );
    assert_eq!(server.requests(SEARCH).len(), 1);
    assert!(server.requests("/json/url/A").is_empty());
}
