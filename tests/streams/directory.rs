//! Searching a local server that follows radio-browser's API.

use crate::fixtures::network;
use crate::http::Server;
use serde_json::json;
use tunewatch::source::Address;
use tunewatch::source::directory::Directory;

const SEARCH: &str = "/json/stations/search";

fn directory(server: &Server) -> Directory {
    Directory::new(network(), Some(Address::parse(&server.base).unwrap()))
}

#[tokio::test]
async fn results_are_cleaned_and_a_pick_is_counted() {
    let server = Server::start();
    let jazz = json!({"stationuuid": "a-1", "name": "\tJazz\u{1b}[2J FM ", "url": "http://a.test/jazz.pls",
        "tags": "jazz, swing,", "countrycode": "FR", "codec": "MP3", "bitrate": 128, "votes": 7});
    let sparse = json!({"stationuuid": "b-2", "name": null, "url": "http://b.test", "codec": "UNKNOWN", "bitrate": 0});
    let local = json!({"stationuuid": "c-3", "name": "Local", "url": "file:///etc/hostname"});
    server.serve(SEARCH, json!([jazz, jazz, local, sparse, 5]).to_string());
    let found = directory(&server)
        .search("r&b = soul", Some("Jazz"), 20)
        .await
        .unwrap();
    assert_eq!(
        Vec::from_iter(found.iter().map(|row| (&*row.name, row.kbps))),
        [("Jazz FM", Some(128)), ("b.test", None)]
    );
    assert_eq!(found[0].tags, ["jazz", "swing"]);
    let asked = &server.requests(SEARCH)[0];
    assert!(
        asked.contains("?name=r%26b+%3D+soul&tag=jazz&limit=20&")
            && asked.contains("User-Agent: tunewatch/")
    );
    directory(&server).count_pick(&found[0].uuid).await;
    assert_eq!(server.requests("/json/url/a-1").len(), 1);
}

#[tokio::test]
async fn a_failing_mirror_is_passed_over() {
    let (entrance, mirror) = (Server::start(), Server::start());
    entrance.serve(
        "/json/servers",
        json!([{"name": mirror.base.strip_prefix("http://")}]).to_string(),
    );
    mirror.reply(SEARCH, "HTTP/1.0 502 Bad Gateway\r\n\r\n", "");
    entrance.serve(SEARCH, "[]");
    assert_eq!(
        directory(&entrance).search("nothing", None, 5).await,
        Ok(Vec::new())
    );
    assert_eq!(mirror.requests(SEARCH).len(), 1);
}

#[tokio::test]
async fn a_failing_directory_says_why() {
    let server = Server::start();
    for (head, cause) in [
        ("HTTP/1.0 503 Busy\r\n\r\n", "503"),
        (crate::http::OK, "not a list of stations"),
    ] {
        server.reply(SEARCH, head, "<html>");
        let said = directory(&server)
            .search("jazz", None, 5)
            .await
            .unwrap_err()
            .to_string();
        assert!(said.contains("directory") && said.contains(cause), "{said}");
    }
}
