//! The file: what it keeps, and how it fails.

use std::io::Cursor;
use std::path::Path;
use std::sync::Arc;

use tilepipe_capture::{Call, Error, Player, Reader, Recorder, Writer, read_calls};
use tilepipe_pipe::{Format, Screen};

use crate::device::Logbook;
use crate::script::{self, BUFFER, assert_same, is_frame_end};
use crate::values;

fn encode(calls: &[Call]) -> Vec<u8> {
    let mut writer = Writer::new(Cursor::new(Vec::new()), 0).unwrap();
    calls.iter().for_each(|call| writer.write(call).unwrap());
    writer.finish().unwrap().into_inner()
}

/// The calls before the error, and the error.
fn decode(bytes: &[u8]) -> (Vec<Call>, Option<Error>) {
    let mut calls = Vec::new();
    let outcome = Reader::new(bytes)
        .and_then(|mut reader| reader.try_for_each(|call| call.map(|call| calls.push(call))));
    (calls, outcome.err())
}

#[test]
fn a_recording_plays_back_call_for_call() {
    let (folder, calls) = (tempfile::tempdir().unwrap(), script::frames(3));
    let (path, live, replayed) = (folder.path().join("a"), Logbook::default(), Logbook::default());
    drop(script::run(&calls, &Recorder::new(Arc::new(live.clone()), &path, 0)));

    let mut player = Player::new(&replayed).unwrap();
    read_calls(&path).unwrap().iter().for_each(|call| player.play(call).unwrap());
    assert_same(&live.calls(), &calls);
    assert_same(&replayed.calls(), &calls);
}

#[test]
fn reading_ahead_gives_the_same_calls_and_the_same_error() {
    let bulky = Call::WriteBuffer { id: BUFFER, offset: 0, data: vec![7; 1 << 20].into() };
    let whole = encode(&[script::frames(40), vec![bulky, Call::Flush]].concat());
    for (bytes, is_whole) in [(&whole[..], true), (&whole[..whole.len() * 2 / 3], false)] {
        let (expected, error) = decode(bytes);
        let mut items = Reader::new(Cursor::new(bytes.to_vec())).unwrap().read_ahead().unwrap();
        let calls: Vec<_> = items.by_ref().take(expected.len()).map(Result::unwrap).collect();
        assert_same(&calls, &expected);
        assert_eq!(error.is_none(), is_whole);
        let rest: Vec<_> = items.map(|item| item.unwrap_err().to_string()).collect();
        assert_eq!(rest, Vec::from_iter(error.map(|error| error.to_string())));
    }
}

#[test]
fn bulky_calls_keep_their_order_and_are_written_by_the_end_of_the_frame() {
    // Some wait, one overflows the backlog, and one is larger than all of it.
    let sizes = [50, 200_000, 5 << 20, 5 << 20, 300, 9 << 20, 200_000, 50];
    let write = |(fill, size)| {
        [Call::WriteBuffer { id: BUFFER, offset: 0, data: vec![fill; size].into() }, Call::Flush]
    };
    let frame: Vec<_> = (0..).zip(sizes).flat_map(write).chain([Call::EndFrame(None)]).collect();
    let (folder, calls) = (tempfile::tempdir().unwrap(), [&frame[..]; 2].concat());
    let recorder = Recorder::new(Arc::new(Logbook::default()), folder.path().join("a"), 0);
    let _never_told_to_stop = script::run(&calls, &recorder);
    assert!(encode(&read_calls(&folder.path().join("a")).unwrap()) == encode(&calls));
}

#[test]
fn a_killed_program_leaves_its_finished_frames() {
    let (folder, calls) = (tempfile::tempdir().unwrap(), script::frames(3));
    let recorder = Recorder::new(Arc::new(Logbook::default()), folder.path().join("a"), 0);
    let _never_told_to_stop = script::run(&calls[..calls.len() - 1], &recorder);
    assert_same(&read_calls(&folder.path().join("a")).unwrap(), &script::frames(2));
}

#[test]
fn an_earlier_capture_stays_until_the_first_frame_is_whole() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.tpc");
    std::fs::write(&path, "earlier").unwrap();
    let mut context =
        script::run(&script::set_up(), &Recorder::new(Arc::new(Logbook::default()), &path, 0));
    assert_eq!(std::fs::read(&path).unwrap(), b"earlier");
    context.end_frame(None);
    assert_eq!(read_calls(&path).unwrap().len(), script::set_up().len() + 1);
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn a_capture_knows_its_warmup_and_replaces_a_file_only_after_it() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.tpc");
    std::fs::write(&path, "earlier").unwrap();
    let recorder = || Recorder::new(Arc::new(Logbook::default()), &path, 7).with_warmup(2);
    drop(script::run(&script::frames(1), &recorder()));
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 1);

    let mut context = script::run(&script::frames(2), &recorder());
    assert_eq!(std::fs::read(&path).unwrap(), b"earlier");
    assert!(recorder().draft_path().unwrap().exists());
    context.end_frame(None);
    let reader = Reader::open(&path).unwrap();
    assert_eq!((reader.first_frame(), reader.warmup()), (7, 2));
    assert_eq!(reader.filter(|call| is_frame_end(call.as_ref().unwrap())).count(), 3);
}

#[test]
fn a_warmup_that_no_frame_can_follow_is_damage() {
    let writer = Writer::with_warmup(Cursor::new(Vec::new()), 1, u64::MAX).unwrap();
    let bytes = writer.finish().unwrap().into_inner();
    assert!(matches!(decode(&bytes).1, Some(Error::Damaged { .. })));
}

#[test]
fn a_second_context_has_its_own_file() {
    let folder = tempfile::tempdir().unwrap();
    let recorder = Recorder::new(Arc::new(Logbook::default()), folder.path().join("a.cap"), 0);
    drop((script::run(&script::frames(1), &recorder), script::run(&script::frames(2), &recorder)));
    assert_same(&read_calls(&folder.path().join("a.cap")).unwrap(), &script::frames(1));
    assert_same(&read_calls(&folder.path().join("a.2.cap")).unwrap(), &script::frames(2));
}

#[test]
fn a_file_that_cannot_be_made_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let recorder = Recorder::new(Arc::new(Logbook::default()), folder.path().join("no/a"), 0);
    let error = recorder.create_context().err().unwrap().to_string();
    assert!(error.starts_with("cannot write the capture") && error.contains("no/a"), "{error}");
}

#[test]
fn repeated_data_is_stored_once_even_across_blocks() {
    let data = script::noise(7, 3 << 20);
    let frame =
        [Call::WriteBuffer { id: BUFFER, offset: 0, data: data.clone() }, Call::EndFrame(None)];
    let bytes = encode(&[&frame[..]; 10].concat());
    assert!(bytes.len() < data.len() + 1000, "{}", bytes.len());
    let is_intact =
        |call: &&Call| matches!(call, Call::WriteBuffer { data: read, .. } if *read == data);
    assert_eq!(decode(&bytes).0.iter().filter(is_intact).count(), 10);
}

#[test]
fn an_animated_buffer_is_stored_as_its_changes() {
    const BYTES: usize = 50_001;
    let calls = script::animation(20, BYTES);
    let bytes = encode(&calls);
    assert!(bytes.len() < BYTES + 19 * BYTES / 8 + 5000, "{}", bytes.len());
    assert_same(&decode(&bytes).0, &calls);
}

#[test]
fn a_change_never_refers_to_data_that_has_left_the_window() {
    let [create, first, end, second, _] = &script::animation(2, 1000)[..] else { panic!() };
    let mut writer = Writer::new(Cursor::new(Vec::new()), 0).unwrap();
    [create, first, end].iter().for_each(|call| writer.write(call).unwrap());
    for fill in 0..5 {
        writer.write(&Call::SetConstants(vec![fill; 60 << 20])).unwrap();
    }
    writer.write(second).unwrap();
    let bytes = writer.finish().unwrap().into_inner();
    let last = Reader::new(&bytes[..]).unwrap().last().unwrap().unwrap();
    assert_same(&[last], std::slice::from_ref(second));
}

#[test]
fn data_that_has_left_the_window_is_stored_again() {
    let write = |fill: u8| Call::WriteBuffer { id: BUFFER, offset: 0, data: vec![fill; 60 << 20] };
    let fills = [0, 1, 2, 3, 4, 0, 4, 1];
    let mut writer = Writer::new(Cursor::new(Vec::new()), 0).unwrap();
    fills.iter().for_each(|&fill| writer.write(&write(fill)).unwrap());
    let bytes = writer.finish().unwrap().into_inner();
    let read = Reader::new(&bytes[..]).unwrap().map(|call| match call.unwrap() {
        Call::WriteBuffer { data, .. } => data[0],
        other => panic!("{other:?}"),
    });
    assert_eq!(read.collect::<Vec<_>>(), fills);
}

#[test]
fn every_truncation_is_an_error_after_the_whole_frames() {
    let bytes = encode(&script::frames(3));
    let frame_ends = [1, 2, 3].map(|count| encode(&script::frames(count)).len() - 8);
    for cut in 16..bytes.len() {
        let (calls, error) = decode(&bytes[..cut]);
        let whole = frame_ends.iter().filter(|&&end| end <= cut).count();
        assert_eq!(calls.iter().filter(|call| is_frame_end(call)).count(), whole);
        assert_eq!(
            error.unwrap().to_string(),
            format!("the capture is truncated in frame {whole}")
        );
    }
}

#[test]
fn every_damaged_byte_is_an_error_before_a_wrong_call() {
    let calls = script::frames(2);
    let bytes = encode(&calls);
    for position in 0..bytes.len() {
        let mut damaged = bytes.clone();
        damaged[position] ^= 1 << (position % 8);
        let (read, error) = decode(&damaged);
        assert!(error.is_some(), "byte {position}");
        assert!(encode(&read) == encode(&calls[..read.len()]), "byte {position}");
    }
}

#[test]
fn other_files_and_newer_versions_are_named_as_such() {
    assert!(matches!(decode(b"").1, Some(Error::NotACapture)));
    assert!(matches!(decode(b"{\"format\": 1, \"frames\": []}").1, Some(Error::NotACapture)));
    let mut newer = encode(&script::frames(1));
    newer[16] = 4;
    assert!(matches!(decode(&newer).1, Some(Error::NewerVersion(4))));
}

#[test]
fn the_kept_capture_of_each_version_still_opens() {
    let kept = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/kept");
    let read = |version| read_calls(&kept.join(format!("version-{version}.capture"))).unwrap();
    let second = [script::frames(2), script::animation(3, 300)].concat();
    assert_same(&read("1"), &script::frames(2));
    assert_same(&read("2"), &second);
    assert_same(&read("2-values"), &values::of_version_2());
    assert_same(&read("3"), &[second, values::of_version_2(), values::of_version_3()].concat());
    assert_same(&read("3-es3"), &values::of_es3());
    assert_same(&read("3-gl2"), &values::of_gl2());

    let frames = |version| {
        let reader = Reader::open(&kept.join(format!("version-{version}.capture"))).unwrap();
        (reader.first_frame(), reader.warmup())
    };
    assert_eq!(["1", "2", "3", "3-warmup"].map(frames), [(0, 0), (0, 0), (0, 0), (1, 2)]);
    assert_eq!(read("3-warmup").iter().filter(|call| is_frame_end(call)).count(), 3);
}

#[test]
fn every_value_and_format_is_read_as_it_was_written() {
    let textures = Format::ALL.iter().copied().map(values::texture_of).collect();
    let calls = [
        values::of_version_2(),
        values::of_version_3(),
        values::of_es3(),
        values::of_gl2(),
        textures,
    ]
    .concat();
    assert_same(&decode(&encode(&calls)).0, &calls);
}
