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
        "Name;Site;URL\nRock, Pop;http://rock.test;http://a.test/one\nJazz;;http://b.test/two\n",
        "Station name;URL;Stream_URL\nRock, Pop;http://rock.test;http://a.test/one\nJazz;;b.test/two",
    ] {
        assert_eq!(read(saved), clean, "{saved}");
    }
    assert_eq!(
        read("http://a.test/one,Rock\nhttp://b.test/two,Jazz\n"),
        stations(&[("Rock", "http://a.test/one"), ("Jazz", "http://b.test/two")])
    );
    for bare in ["http://a.test/;stream", "http://a.test/x?rates=64,128"] {
        assert_eq!(read(bare)[0].address.with_password(), bare);
    }
    assert_eq!(
        read("A,http://a.test,cp1251")[0].charset,
        "windows-1251".parse().ok()
    );
}

#[test]
fn an_export_leaves_out_a_password_in_the_query() {
    let secret = stations(&[
        ("A", "http://a.test/x?listen_key=secret"),
        ("B", "http://b.test/x?a=%20&Pass=secret&b"),
    ]);
    let open = stations(&[("A", "http://a.test/x"), ("B", "http://b.test/x?a=%20&b")]);
    for format in FORMATS {
        assert_eq!(read(lists::write(&secret, format, false)), open);
        assert_eq!(read(lists::write(&secret, format, true)), secret);
    }
}

#[test]
fn entries_that_were_pasted_into_a_pls_with_their_numbers_are_all_kept() {
    let both = stations(&[("A", "http://a.test"), ("B", "http://b.test")]);
    for saved in [
        "[playlist]\nFile1=http://a.test\nTitle1=A\nFile1=http://b.test\nTitle1=B\n",
        "[playlist]\nTitle1=A\nFile1=http://a.test\nTitle1=B\nFile1=http://b.test\n",
    ] {
        assert_eq!(read(saved), both, "{saved}");
    }
}

#[test]
fn a_row_that_hides_an_address_is_named() {
    for rest in ["\"B,http://b.test\nC,http://c.test\n", "B http://b.test\n"] {
        let list = lists::parse(format!("A,http://a.test\n{rest}").as_bytes()).unwrap();
        assert_eq!(list.stations, stations(&[("A", "http://a.test")]));
        assert!(list.skipped[0].starts_with("line 2: an address runs into"));
    }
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
