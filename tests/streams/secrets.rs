//! A secret is planted in every place that takes one, and then sought in every output and file.

use crate::binary::{Tunewatch, wait_until};
use crate::fixtures::*;
use crate::http::{OK, Server, with_titles};
use std::fs;

const SECRET: &str = "s3cr3t";

/// A home, and all that its commands have printed.
struct Witness {
    tunewatch: Tunewatch,
    proxy: String,
    printed: String,
}

impl Witness {
    fn new(proxy: &Server) -> Self {
        Self {
            tunewatch: Tunewatch::new(),
            proxy: proxy.base.replace("//", &format!("//proxy:{SECRET}@")),
            printed: String::new(),
        }
    }

    /// Only `proxied.test` is reached through the proxy.
    fn environment(&self) -> [(&str, &str); 4] {
        let (proxy, direct) = (&*self.proxy, "127.0.0.1");
        [
            ("http_proxy", proxy),
            ("HTTP_PROXY", proxy),
            ("no_proxy", direct),
            ("NO_PROXY", direct),
        ]
    }

    fn run(&mut self, args: &[&str]) -> bool {
        let mut command = self.tunewatch.command(args);
        let output = command.envs(self.environment()).output().unwrap();
        self.printed += &String::from_utf8_lossy(&[output.stdout, output.stderr].concat());
        output.status.success()
    }

    fn show_everything(&mut self) {
        for command in [
            "stations",
            "stations --json",
            "status",
            "status --json",
            "history",
            "history --csv",
            "history --json",
            "songs --json",
            "events --since 1d --no-follow --json",
            "metrics",
            "record",
            "report uptime",
            "report hours --csv",
            "taste",
            "export",
            "export --format csv",
            "export --format xspf",
            "systemd-unit",
            "stop",
        ] {
            assert!(
                self.run(&Vec::from_iter(command.split(' '))),
                "{}",
                self.printed
            );
        }
    }

    /// The two files that are meant to hold secrets are for their owner alone.
    fn assert_nothing_leaked(&self) {
        use std::os::unix::fs::PermissionsExt;
        let leak = self.printed.lines().find(|line| line.contains(SECRET));
        assert_eq!(leak, None);
        let files = walkdir::WalkDir::new(self.tunewatch.home())
            .into_iter()
            .flatten();
        for file in files.filter(|file| file.file_type().is_file()) {
            if ["stations.toml", "proxy.env"]
                .iter()
                .any(|name| file.file_name() == *name)
            {
                assert_eq!(
                    fs::metadata(file.path()).unwrap().permissions().mode() & 0o077,
                    0
                );
            } else {
                let text = String::from_utf8_lossy(&fs::read(file.path()).unwrap()).into_owned();
                assert!(
                    !text.contains(SECRET) && !file.path().to_string_lossy().contains(SECRET),
                    "{file:?}"
                );
            }
        }
        let stations = fs::read_to_string(self.tunewatch.path("stations.toml")).unwrap();
        let mut names = stations.lines().filter(|line| line.starts_with("name"));
        assert_eq!(names.find(|line| line.contains(SECRET)), None);
    }
}

#[test]
fn no_secret_reaches_an_output_or_a_file() {
    let server = Server::start();
    let (mut witness, base) = (Witness::new(&server), &server.base);
    let own = format!(
        "{}/a?key={SECRET}",
        base.replace("//", &format!("//bob:{SECRET}@"))
    );
    let echoing = format!(
        "HTTP/1.0 200 OK\r\nicy-name: {own}\r\nicy-metaint: 4096\r\nSet-Cookie: a={SECRET}\r\n\r\n"
    );
    server.reply(
        "/a",
        echoing,
        with_titles(&encoded(MP3), 4096, &[own.as_bytes()]),
    );
    server.serve("http://proxied.test/a", encoded(MP3));
    let moved = |path, to: &str| {
        server.reply(
            path,
            format!("HTTP/1.0 302 Found\r\nLocation: {to}\r\n\r\n"),
            "",
        )
    };
    let urls = [
        own.clone(),
        "http://proxied.test/a".into(),
        "http://proxied.test/gone".into(),
        format!("{base}/gone;pass={SECRET}"),
        format!("{base}/gone?{SECRET}&from=/p?id=1"),
        moved("/moved", &format!("/gone?t={SECRET}")),
        moved("/broken", &format!("http://bob:{SECRET}/x@[/?t={SECRET}")),
        server.serve(
            "/list",
            format!("#EXTM3U\nhttp://[/?t={SECRET}\ngone?t={SECRET}\n"),
        ),
        server.serve(
            "/hls",
            format!("#EXT-X-TARGETDURATION:1\nhttp://[/?t={SECRET}\n"),
        ),
        server.handle("/echo", |head, _, stream| {
            write!(
                stream,
                "HTTP/1.0 403 {}\r\n\r\n",
                head.lines().next().unwrap()
            )
        }) + "?t="
            + SECRET,
    ];
    let (cookie, key) = (format!("Cookie: b={SECRET}"), format!("X-Key: {SECRET}"));
    for url in &urls {
        let plays = witness.run(&["probe", url, "--seconds", "1"]);
        let force = ["--force"].into_iter().filter(|_| !plays);
        let add = ["add-station", url, "--header", &cookie, "--header", &key]
            .into_iter()
            .chain(force);
        assert!(witness.run(&Vec::from_iter(add)), "{}", witness.printed);
    }
    assert!(server.requests("/a")[1].contains(&key));
    assert!(server.requests("http://proxied.test/a")[0].contains("Proxy-Authorization"));
    let elsewhere = tempfile::tempdir().unwrap();
    let list = elsewhere.path().join("list.m3u");
    let entries = format!(
        "#EXTM3U\n#EXTINF:-1,{own}1\n#EXTVLCOPT:http-referrer=http://site.test/?s={SECRET}\n{own}1\n\
         #EXTINF:-1,Radio {SECRET}\n{own}2\n#EXTINF:-1,{own}\nrtsp://bob:{SECRET}@h/\nhttp://[/?{SECRET}\n"
    );
    fs::write(&list, entries).unwrap();
    assert!(witness.run(&["import", list.to_str().unwrap()]));
    for mistake in [
        &["import", &own][..],
        &["remove", &own],
        &["probe", &own, &own],
        &["probe", &own, "--header", SECRET],
    ] {
        assert!(!witness.run(mistake));
    }
    witness.run(&["doctor"]);

    witness.tunewatch.write_settings(
        "[alerts]\noffline_seconds = 1\ncommand = \"env | grep TUNEWATCH >> $TUNEWATCH_HOME/alerts.txt\"\n",
    );
    let _engine = witness.tunewatch.serve_with(|command| {
        command.envs(witness.environment());
    });
    wait_until("an alert's command has run", || {
        fs::read(witness.tunewatch.path("alerts.txt")).ok()
    });
    witness.show_everything();
    witness.assert_nothing_leaked();
    let private = fs::read_to_string(witness.tunewatch.path("proxy.env")).unwrap();
    assert!(private.contains(&format!("http_proxy=\"{}\"", witness.proxy)));
    assert!(
        witness
            .printed
            .contains("Environment=\"no_proxy=127.0.0.1\"\n")
    );
    assert!(
        witness
            .tunewatch
            .run(&["export", "--with-passwords"])
            .contains(&own)
    );
}

#[test]
fn names_that_the_first_version_stored_are_cleaned_and_keep_their_history() {
    let server = Server::start();
    server.reply("/a", OK, "");
    let mut witness = Witness::new(&server);
    let path = |name| witness.tunewatch.path(name);
    let names = [1, 2].map(|id| format!("{}/a?id={id}&token={SECRET}", server.base));
    let table = |name| format!("[[station]]\nname = \"{name}\"\nurl = \"{name}\"\npaused = true\n");
    fs::write(path("stations.toml"), table(&names[1]) + &table(&names[0])).unwrap();
    for log in ["tunewatch.log", "tunewatch.log.old"] {
        fs::write(path(log), format!("INFO {}: connected\n", names[0])).unwrap();
    }
    // As a crash leaves it: with rows in the write-ahead log, and deleted ones in free pages.
    let elsewhere = tempfile::tempdir().unwrap();
    let old = elsewhere.path().join("library.db");
    fs::write(&old, include_bytes!("../library/fixtures/format-1.sqlite")).unwrap();
    let db = rusqlite::Connection::open(&old).unwrap();
    db.execute_batch("PRAGMA journal_mode = WAL").unwrap();
    for (index, name) in names.iter().enumerate() {
        let event = serde_json::json!({"event": "alert", "time": "2026-05-01T08:00:00Z", "channel": name,
            "alert": "offline", "song": null, "title": null, "message": format!("\"{name}\" is no address")});
        let rows = format!(
            "INSERT INTO plays VALUES (NULL, '{name}', 1000, {index}2000, 'talk', NULL, '{name}', 0);
             INSERT INTO events VALUES (NULL, 1000, '{event}');
             UPDATE songs SET title = '{name}', title_source = 'station' WHERE id = 1;"
        );
        db.execute_batch(&rows.repeat(100)).unwrap();
        db.execute_batch("DELETE FROM events WHERE id % 2").unwrap();
    }
    for file in ["library.db", "library.db-wal"] {
        fs::copy(elsewhere.path().join(file), path(file)).unwrap();
    }

    let _engine = witness.tunewatch.serve();
    for (station, seconds) in witness
        .tunewatch
        .json(&["stations"])
        .iter()
        .zip([11.0, 1.0])
    {
        let rows =
            witness
                .tunewatch
                .json(&["history", "--channel", station["name"].as_str().unwrap()]);
        assert!(
            !rows.is_empty() && rows.iter().all(|row| row["seconds"] == seconds),
            "{rows:?}"
        );
    }
    witness.show_everything();
    witness.assert_nothing_leaked();
}
