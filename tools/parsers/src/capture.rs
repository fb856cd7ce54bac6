//! Captures. No mutation would get past their checksums, so an input is the stream of records,
//! which is packed here as `docs/capture.md` describes.

use tilepipe_capture::{Call, Player, Reader};
use tilepipe_pipe::{Caps, Context, Error, Screen};
use tilepipe_reference::Reference;

use crate::Verdict;

const MAGIC: &[u8] = b"tilepipe capture";
/// The two ways of storing records, each with the number of its first block.
const VERSIONS: [(u32, u64); 2] = [(2, 0), (3, 3 << 32)];
/// A longer draw is valid, and would only look like a hang.
const LONGEST_DRAW: u64 = 12;

/// The reference device, with limits that keep each call quick.
struct SmallDevice;

impl Screen for SmallDevice {
    fn name(&self) -> String {
        Reference.name()
    }

    fn caps(&self) -> Caps {
        let mut caps = Reference.caps();
        (caps.max_texture_size, caps.max_texture_3d_size, caps.max_memory) = (16, 4, 1 << 16);
        caps
    }

    fn create_context(&self) -> Result<Box<dyn Context>, Error> {
        Reference.create_context()
    }
}

/// The input is also read as blocks and as one compressed block, which are all but sure to fail.
pub fn read(input: &[u8]) -> Verdict {
    let compressed = zstd::bulk::compress(input, -9)?;
    let [earlier, latest] = VERSIONS.map(|version| {
        let _ = play(&[MAGIC, &version.0.to_le_bytes(), input].concat());
        let _ = play(&file_of(input, version));
        play(&file_of(&compressed, version))
    });
    earlier.or(latest)
}

fn play(file: &[u8]) -> Verdict {
    let mut player = Player::new(&SmallDevice)?;
    for call in Reader::new(file)? {
        match call? {
            Call::Draw(draw) | Call::StreamOut { draw, .. }
                if u64::from(draw.count) * u64::from(draw.instances.max(1)) > LONGEST_DRAW => {}
            call => player.play(&call)?,
        }
    }
    Ok(())
}

fn file_of(block: &[u8], (version, first): (u32, u64)) -> Vec<u8> {
    let mut file = [MAGIC, &version.to_le_bytes()].concat();
    for (position, block) in (first..).zip([block, &[]]) {
        file.extend((block.len() as u32).to_le_bytes());
        file.extend(crc32fast::hash(&[&position.to_le_bytes(), block].concat()).to_le_bytes());
        file.extend(block);
    }
    file
}

/// The stream of records in a whole capture.
pub fn unpack(file: &[u8]) -> Vec<u8> {
    let (mut rest, mut compressed) = (&file[MAGIC.len() + 4..], Vec::new());
    while let Some((&[length @ .., _, _, _, _], after)) = rest.split_first_chunk::<8>() {
        let block;
        (block, rest) = after.split_at(u32::from_le_bytes(length) as usize);
        compressed.extend(block);
    }
    zstd::decode_all(&compressed[..]).expect("seeds are valid")
}
