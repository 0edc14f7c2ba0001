//! `metrics`, as promtool and a real Prometheus see it.

use crate::binary::{Running, Tunewatch, wait_until};
use crate::radio::{self, ROCK};
use serde_json::Value;
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Command, Stdio};

const MISSING: &str = "the tests need Prometheus (Debian: prometheus)";
const ODD_NAME: &str = r#"Café "A\B"} 1"#;

fn ask(address: &str, request: &str) -> Option<String> {
    let (mut stream, mut reply) = (TcpStream::connect(address).ok()?, String::new());
    stream
        .write_all(format!("{request} HTTP/1.0\r\n\r\n").as_bytes())
        .ok()?;
    stream.read_to_string(&mut reply).ok()?;
    Some(reply)
}

/// Runs `metrics --listen` on a free port, and gives the address.
fn exporter(tunewatch: &Tunewatch) -> (Running, String) {
    let mut command = tunewatch.command(&["metrics", "--listen", "127.0.0.1:0"]);
    let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
    let mut said = BufReader::new(child.stdout.take().unwrap()).lines();
    let address = said
        .next()
        .unwrap()
        .unwrap()
        .split('/')
        .nth(2)
        .unwrap()
        .to_owned();
    (Running(child), address)
}

#[test]
fn prometheus_scrapes_the_engine_and_the_manuals_rules_fire() {
    let tunewatch = Tunewatch::new();
    tunewatch.write_settings("[alerts]\noffline_seconds = 1\n");
    radio::add(&tunewatch, ODD_NAME, &ROCK, "A - One");
    let engine = tunewatch.serve();
    tunewatch.channel_when(ODD_NAME, "is measured", |row| row["loudness_lufs"].is_f64());
    let gone = format!(
        "http://{}/",
        TcpListener::bind("127.0.0.1:0")
            .unwrap()
            .local_addr()
            .unwrap()
    );
    tunewatch.run(&["add-station", &gone, "--name", "Gone", "--force"]);
    tunewatch.channel_when("Gone", "has an alert", |row| row["alerts"][0] == "offline");

    fs::write(tunewatch.path("metrics.txt"), tunewatch.run(&["metrics"])).unwrap();
    let mut promtool = Command::new("promtool");
    promtool
        .args(["check", "metrics"])
        .stdin(File::open(tunewatch.path("metrics.txt")).unwrap());
    let checked = promtool.output().expect(MISSING);
    assert!(checked.status.success(), "{checked:?}");

    let (_exporter, target) = exporter(&tunewatch);
    let examples = include_str!("../../docs/metrics.md")
        .split("```yaml\n")
        .skip(1);
    for (file, example) in ["prometheus.yml", "tunewatch-rules.yml"]
        .into_iter()
        .zip(examples)
    {
        let yaml = example.split("```").next().unwrap();
        fs::write(
            tunewatch.path(file),
            yaml.replace("127.0.0.1:9477", &target).replace("15s", "1s"),
        )
        .unwrap();
    }
    let address = TcpListener::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap()
        .to_string();
    let mut prometheus = Command::new("prometheus");
    prometheus
        .args([
            "--config.file=prometheus.yml",
            "--storage.tsdb.path=tsdb",
            "--log.level=error",
        ])
        .arg(format!("--web.listen-address={address}"));
    let _prometheus = Running(
        prometheus
            .current_dir(tunewatch.home())
            .spawn()
            .expect(MISSING),
    );
    let series = |query: &str| {
        let encoded: String = url::form_urlencoded::byte_serialize(query.as_bytes()).collect();
        wait_until(query, || {
            let reply = ask(&address, &format!("GET /api/v1/query?query={encoded}"))?;
            let answer: Value = serde_json::from_str(reply.split_once("\r\n\r\n")?.1).ok()?;
            Some(answer["data"]["result"].get(0)?["metric"].clone())
        })
    };
    assert_eq!(
        series("tunewatch_channel_loudness_lufs > -40 < 0")["channel"],
        ODD_NAME
    );
    let fired = series(r#"ALERTS{alertname="StationFault",alertstate="firing"}"#);
    assert_eq!([&fired["channel"], &fired["alert"]], ["Gone", "offline"]);
    drop(engine);
    series(r#"ALERTS{alertname="MonitorDown"} and on() up == 1"#);
}

#[test]
fn the_server_answers_beside_idle_clients_and_without_an_engine() {
    let tunewatch = Tunewatch::new();
    let once = tunewatch.attempt(&["metrics"]);
    assert!(once.status.code() == Some(1) && once.stdout.ends_with(b"\ntunewatch_up 0\n"));
    assert_eq!(
        tunewatch
            .attempt(&["metrics", "--listen", "9477"])
            .status
            .code(),
        Some(2)
    );
    let (_exporter, address) = exporter(&tunewatch);
    assert!(
        tunewatch
            .refusal(&["metrics", "--listen", &address])
            .contains("in use")
    );
    let _idle = TcpStream::connect(&address).unwrap();
    assert!(
        ask(&address, "GET /metrics")
            .unwrap()
            .ends_with("\ntunewatch_up 0\n")
    );
    assert!(
        ask(&address, "GET /stations.toml")
            .unwrap()
            .starts_with("HTTP/1.1 404")
    );
    assert!(
        ask(&address, "POST /metrics")
            .unwrap()
            .starts_with("HTTP/1.1 405")
    );
}
