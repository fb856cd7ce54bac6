//! Moving a context's state between devices.

use std::sync::Arc;

use tilepipe_capture::{Call, Excerpt, Player, Reader, Recorder, Shadow};
use tilepipe_pipe::{Binding, BufferRange, Context, QueryId, QueryKind};

use crate::device::Logbook;
use crate::script::{self, BUFFER, TARGET, assert_same, is_frame_end};

fn shadow_of(calls: &[Call]) -> Shadow {
    let mut shadow = Shadow::default();
    calls.iter().for_each(|call| shadow.follow(call));
    shadow
}

fn head_of_buffer(context: &mut dyn Context) -> [u8; 4] {
    let mut head = [0; 4];
    context.inspect_buffer(BUFFER, 0, &mut head).unwrap();
    head
}

#[test]
fn what_the_device_wrote_and_counted_follows_a_change_of_devices() {
    let (ended, counting) = (QueryId(0), QueryId(1));
    let begin = |id| Call::BeginQuery { id, kind: QueryKind::Primitives, start: 0 };
    let draw = script::draw(tilepipe_capture::IndexSource::From(0));
    let src = BufferRange { buffer: BUFFER, offset: 0, size: 2 };
    let first = [
        Call::WriteBuffer { id: BUFFER, offset: 0, data: [5, 6].into() },
        Call::CopyBuffer { dst: BUFFER, offset: 1, src },
        begin(ended),
        draw.clone(),
        begin(counting),
        draw.clone(),
        Call::EndQuery(ended),
        Call::EndFrame(None),
    ];
    let frame = [draw, Call::EndFrame(None)];
    let excerpt = Excerpt::new(Arc::new(Logbook::default()), 1..2, Arc::new(Logbook::default()));
    let mut context =
        script::run(&[&script::set_up()[..], &first, &frame, &frame].concat(), &excerpt);
    assert_eq!(context.take_errors(), []);
    assert_eq!(head_of_buffer(&mut *context), [5, 5, 6, 0]);
    assert_eq!([ended, counting].map(|id| context.read_query(id)), [Ok(2), Ok(3)]);
}

#[test]
fn streamed_vertices_are_in_an_excerpt_that_starts_after_them() {
    let chosen = Logbook::default();
    let excerpt = Excerpt::new(Arc::new(chosen.clone()), 1..2, Arc::new(Logbook::default()));
    let frames = [script::stream(3, 0), Call::EndFrame(None), script::stream(2, 4)];
    let calls = [&script::set_up()[..], &frames, &[Call::EndFrame(None)]].concat();
    let mut words = [0; 16];
    script::run(&calls, &excerpt).inspect_buffer(BUFFER, 0, &mut words).unwrap();
    assert_eq!(words, *[[3; 4], [2; 4], [2; 4], [0; 4]].as_flattened());
    let has_them =
        |call: &Call| matches!(call, Call::WriteBuffer { data, .. } if data[..12] == [3; 12]);
    assert_eq!(chosen.count(has_them), 1);
}

#[test]
fn timestamps_keep_their_values_and_their_order_across_devices() {
    let excerpt = Excerpt::new(Arc::new(Logbook::default()), 1..2, Arc::new(Logbook::default()));
    let mut calls = script::set_up();
    for (id, draws) in [(0, 3), (1, 1), (2, 2)].map(|(id, draws)| (QueryId(id), draws)) {
        calls.extend(vec![script::draw(tilepipe_capture::IndexSource::From(0)); draws]);
        let begin = Call::BeginQuery { id, kind: QueryKind::Timestamp, start: 0 };
        calls.extend([begin, Call::EndQuery(id), Call::EndFrame(None)]);
    }
    let mut context = script::run(&calls, &excerpt);
    assert_eq!([0, 1, 2].map(|id| context.read_query(QueryId(id))), [Ok(30), Ok(40), Ok(60)]);
}

#[test]
fn a_snapshot_recreates_contents_and_bindings() {
    let calls = script::frames(3);
    let (shadow, mut live) = (shadow_of(&calls), script::run(&calls, &Logbook::default()));
    let snapshot = shadow.calls(&mut *live).unwrap();

    let mut player = Player::new(&Logbook::default()).unwrap();
    snapshot.iter().for_each(|call| player.play(call).unwrap());
    let copy = shadow_of(&snapshot);
    assert_eq!(player.context().inspect(TARGET), &script::noise(3, 256)[..]);
    assert_eq!(head_of_buffer(player.context()), [1, 2, 3, 0]);
    assert_eq!(copy.constants(), [[2; 4]]);
    assert_eq!(copy.bound(), shadow.bound());
}

#[test]
fn setting_the_constants_ends_every_snapshot() {
    for calls in [Vec::new(), script::frames(3)] {
        let (shadow, mut live) = (shadow_of(&calls), script::run(&calls, &Logbook::default()));
        let snapshot = shadow.calls(&mut *live).unwrap();
        let first = snapshot.iter().position(|call| matches!(call, Call::SetConstants(_)));
        assert_eq!(first, Some(snapshot.len() - 1));
    }
}

#[test]
fn a_snapshot_leaves_out_bindings_of_destroyed_resources() {
    let calls = [script::set_up(), vec![Call::DestroyBuffer(BUFFER)]].concat();
    let (shadow, mut live) = (shadow_of(&calls), script::run(&calls, &Logbook::default()));
    let mut snapshot = shadow.calls(&mut *live).unwrap().into_iter();
    assert!(!snapshot.any(|call| matches!(call, Call::Bind(Binding::Attribute(..)))));
}

#[test]
fn an_excerpt_is_a_self_contained_capture() {
    let folder = tempfile::tempdir().unwrap();
    let (path, chosen, rest) = (folder.path().join("a"), Logbook::default(), Logbook::default());
    let recorder = Recorder::new(Arc::new(chosen.clone()), &path, 2);
    let excerpt = Excerpt::new(Arc::new(recorder), 2..4, Arc::new(rest.clone()));
    let mut context = script::run(&script::frames(7), &excerpt);
    assert_eq!((chosen.count(is_frame_end), rest.count(is_frame_end)), (2, 5));
    assert_eq!(context.take_errors(), []);

    let (reader, replayed) = (Reader::open(&path).unwrap(), Logbook::default());
    assert_eq!(reader.first_frame(), 2);
    let mut player = Player::new(&replayed).unwrap();
    reader.for_each(|call| player.play(&call.unwrap()).unwrap());
    assert_same(&replayed.calls(), &chosen.calls());
    assert_eq!(player.context().inspect(TARGET), &script::noise(4, 256)[..]);
}
