//! The whole job beside ffmpeg only decoding.

use crate::binary::Tunewatch;
use crate::measure::{child_cpu_seconds, median_of, wall_seconds};
use crate::programme::{MP3, Programme, decoding_seconds, text};
use anyhow::Result;

const CODECS: [(&str, (&str, &str)); 5] = [
    ("MP3 128k", MP3),
    ("AAC-LC 128k", ("aac", "-c:a aac -aac_coder fast -b:a 128k")),
    ("Vorbis 128k", ("ogg", "-c:a libvorbis -b:a 128k")),
    (
        "Opus 96k",
        ("opus", "-c:a libopus -b:a 96k -compression_level 3"),
    ),
    ("FLAC", ("flac", "-c:a flac")),
];

pub fn run(programme: &Programme) -> Result<()> {
    println!(
        "\n| Codec | ffmpeg decoding, × real time | `scan`, × real time | CPU time ÷ ffmpeg's |\n|---|---|---|---|"
    );
    for (name, codec) in CODECS {
        let file = programme.encoded(codec)?;
        let scan = median_of(3, || {
            let fresh = Tunewatch::new();
            child_cpu_seconds(|| fresh.run(&["scan", text(&file)]))
        });
        let (decoding, seconds) = (decoding_seconds(&file), programme.seconds);
        println!(
            "| {name} | {:.0} | {:.0} | {:.2} |",
            seconds / decoding,
            seconds / scan,
            scan / decoding
        );
    }

    println!(
        "\n| On {} WAV files | 1 core, s | all cores, s |\n|---|---|---|",
        programme.songs.len()
    );
    for command in ["learn", "scan", "summarize"] {
        let arguments: Vec<&str> = [command]
            .into_iter()
            .chain(programme.songs.iter().map(|song| text(song)))
            .collect();
        let [one, all] = ["1", "0"].map(|threads| {
            median_of(3, || {
                let fresh = Tunewatch::new();
                wall_seconds(|| {
                    fresh
                        .command(&arguments)
                        .env("RAYON_NUM_THREADS", threads)
                        .output()
                })
            })
        });
        println!("| `{command}` | {one:.2} | {all:.2} |");
    }
    Ok(())
}
