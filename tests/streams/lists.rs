//! Station lists, as programs write them and as people save them.

use tunewatch::source::Address;
use tunewatch::source::lists::{self, ListFormat, Listed};

const FORMATS: [ListFormat; 4] = [
    ListFormat::M3u,
    ListFormat::Pls,
    ListFormat::Xspf,
    ListFormat::Csv,
];

fn stations(rows: &[(&str, &str)]) -> Vec<Listed> {
    let listed = |&(name, url): &(&str, &str)| Listed {
        name: name.into(),
        address: Address::parse(url).unwrap(),
        charset: None,
    };
    rows.iter().map(listed).collect()
}

fn read(bytes: impl AsRef<[u8]>) -> Vec<Listed> {
    let list = lists::parse(bytes.as_ref()).unwrap();
    assert_eq!(list.skipped, [""; 0]);
    list.stations
}

#[test]
fn any_name_survives_export_and_import() {
    let awkward = stations(&[
        (
            "#1 \"Rock\", <Roll> & 'more'; ]]>",
            "http://a.test/x?a=1&b=2,3",
        ),
        ("=cmd|' /C calc'!A0", "https://u:p@b.test:8443/;"),
        ("Радио &amp; 日本", "http://c.test/"),
    ]);
    for format in FORMATS {
        assert_eq!(
            read(lists::write(&awkward, format, true)),
            awkward,
            "{format:?}"
        );
        assert!(!lists::write(&awkward, format, false).contains("u:p"));
    }
    assert!(lists::write(&awkward, ListFormat::Csv, false).contains("\n'=cmd"));
}

#[test]
fn a_list_reads_the_same_however_it_was_saved() {
    let clean = stations(&[
        ("Café Crème à Noël", "http://a.test/one"),
        ("Télé Musique", "http://b.test/two"),
    ]);
    for format in FORMATS {
        let text = lists::write(&clean, format, true);
        let upper = [
            "file", "title", "playlist", "track", "location", "File", "Title",
        ];
        for saved in [
            text.replace('\n', "\r\n").into_bytes(),
            text.replace('\n', "\r").into(),
            format!("\n\n{}", text.replace('\n', " \n\n")).into(),
            format!("\u{feff}{}", text.trim_end()).into(),
            upper
                .iter()
                .fold(text.replace("#EXT", "#ext"), |text, word| {
                    text.replace(word, &word.to_uppercase())
                })
                .into(),
            format!("\u{feff}{text}")
                .encode_utf16()
                .flat_map(u16::to_be_bytes)
                .collect(),
            encoding_rs::WINDOWS_1252.encode(&text).0.into(),
        ] {
            assert_eq!(read(&saved), clean, "{}", String::from_utf8_lossy(&saved));
        }
    }
}

#[test]
fn a_table_may_come_from_a_spreadsheet() {
    let clean = stations(&[
        ("Rock, Pop", "http://a.test/one"),
        ("Jazz", "http://b.test/two"),
    ]);
    for saved in [
        "# name,url\nRock, Pop,http://a.test/one\nGroup,-\n Jazz , b.test/two\n",
        "My stations;\n;\nName;URL\nRock, Pop;http://a.test/one\nJazz;http://b.test/two\n",
        "id\tURL\tname\n1\thttp://a.test/one\tRock, Pop\n2\thttp://b.test/two\tJazz\n",
        "http://a.test/one,\"Rock, Pop\"\nhttp://b.test/two,Jazz\n",
    ] {
        assert_eq!(read(saved), clean, "{saved}");
    }
    assert_eq!(
        read("A,http://a.test,cp1251")[0].charset,
        "windows-1251".parse().ok()
    );
}

#[test]
fn unusable_entries_are_named_and_the_rest_are_kept() {
    let list = lists::parse(
        b"#EXTM3U\nsong.mp3\nhttp://a.test/x\nrtsp://u:secret@a.test\nhttp://a.test/x\n",
    )
    .unwrap();
    assert_eq!(list.stations, stations(&[("a.test/x", "http://a.test/x")]));
    assert!(
        list.skipped[0].starts_with("entry 1: a local file")
            && list.skipped[1].starts_with("entry 3: rtsp://")
    );
    for (bytes, cause) in [
        (&b"\n"[..], "no stations"),
        (b"[playlist]\nFile1=my song.mp3", "local file"),
        (b"<html><body>", "web page"),
        (
            b"#EXTM3U\n#EXT-X-TARGETDURATION:4\nhttp://a.test/1.ts",
            "HLS",
        ),
        (b"PK\x03\x04\0\0a", "not text"),
    ] {
        let said = lists::parse(bytes).unwrap_err().to_string();
        assert!(said.contains(cause), "{said}");
    }
}
