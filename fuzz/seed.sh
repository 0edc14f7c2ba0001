#!/usr/bin/env bash
# Fills fuzz/corpus with a small valid input of each kind, for the fuzzer to start from.
set -euo pipefail
cd "$(dirname "$0")"
mkdir -p corpus/{stream,ogg,mp4,icy,hls,lists,address,file,labels,titles}
cd corpus

ffmpeg -v error -y -f lavfi -i 'sine=r=16000:d=0.4' \
  -metadata title=T stream/a.mp3 stream/a.mp2 -write_id3v2 1 stream/a.aac \
  -metadata_header_padding 0 stream/a.flac -t 0.02 stream/a.wav -c:a aac stream/a.ts \
  -metadata title=T ogg/a.ogg ogg/a.opus -c:a flac ogg/a.oga \
  mp4/a.m4a -movflags frag_keyframe+empty_moov mp4/a.mp4 \
  -t 0.02 file/a.aiff -t 0.02 file/a.caf -c:a alac file/a.m4a -c:a adpcm_ms -metadata title=T file/a.wav \
  -metadata title=T file/a.webm -metadata artist=A file/a.mka
cp stream/a.{mp3,flac} file

printf 'ICY 200 OK\r\nicy-metaint:1\r\n\r\n' >icy/head
printf "a\4%-64s" "StreamTitle='A &amp; B - text=\"C\" song_spot=\"T\"';adw_ad='true';" >icy/title
printf '%s\n' '#EXT-X-MEDIA:TYPE=AUDIO,DEFAULT=YES,URI="b"' \
  '#EXT-X-STREAM-INF:BANDWIDTH=1,CODECS="mp4a.40.5"' a >hls/master
printf '%s\n' '#EXT-X-TARGETDURATION:4' '#EXT-X-MEDIA-SEQUENCE:1' '#EXT-X-BYTERANGE:1@2' \
  '#EXT-X-KEY:METHOD=AES-128,URI="k",IV=0x1' '#EXT-X-MAP:URI="i",BYTERANGE="1"' \
  '#EXTINF:4,title="A",artist="B"' a '#EXT-X-DISCONTINUITY' '#EXT-X-ENDLIST' >hls/media
printf '#EXTM3U\n#EXTINF:-1,A\nhttp://a.test\n' >lists/m3u
printf '[playlist]\nFile1=http://a.test\nTitle1=A\n' >lists/pls
printf '<asx><entry><title>A</title><ref href="http://a.test"/></entry></asx>' >lists/asx
printf '<playlist><track><location>http://a.test?&amp;</location></track></playlist>' >lists/xspf
printf 'name,url\n"A",http://a.test,latin1\n' >lists/csv
printf '<opml><outline type="audio" text="A" URL="http://a.test"/></opml>' >lists/opml
printf '{"stations":[{"name":"A","streams":["http://a.test"],"headers":{"Referer":"b"}}]}' >lists/json
printf '#EXTINF:-1 tvg-name="A",\n#EXTVLCOPT:http-referrer=b\n#EXTHTTP:{"a":"b"}\nhttp://a.test|Cookie=c' >lists/options
printf 'A - http://a.test\n(http://b.test) B\n' >lists/typed
gzip -c lists/csv >lists/gzip
printf '1.5\t0:02,5\t"A"\n' >labels/audacity
printf 'FILE "a" WAVE\nTRACK 01 AUDIO\nTITLE "A"\nPERFORMER B\nINDEX 01 00:01:00\n' >labels/cue
printf 'icy://u:p@a.test:1/b?pass=c#d' >address/full
printf 'Now: %s | a.test\n' 'A - B' 'C - D' 'É by F' 'G~H~2019' >titles/habit
printf '%s\n' '{title} / {artist}' '<a><artist>A</artist><title>B</title></a>' '{"artist":"A","title":"B"}' \
  'text="A" song_spot="T"' 'yesterday 14:05' '1h30m' >titles/fields
