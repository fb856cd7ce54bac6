//! glretrace's snapshots, which are binary PPM files.

use std::io::BufRead;

use anyhow::{Context, ensure};

/// The most that can wait in the buffer of glretrace's output until its next snapshot.
const HELD_BACK: usize = 16 << 10;

#[derive(PartialEq)]
pub struct Picture {
    size: [usize; 2],
    bytes: Vec<u8>,
}

impl Picture {
    /// Calls `now` as soon as the header has come, and again when the writer has all but finished.
    pub fn read_timed<T>(
        input: &mut impl BufRead,
        now: impl Fn() -> T,
    ) -> anyhow::Result<(Self, [T; 2])> {
        let mut line = || loop {
            let mut line = String::new();
            ensure!(input.read_line(&mut line)? > 0, "a snapshot is missing");
            if !line.starts_with('#') {
                return Ok(line.trim_end().to_owned());
            }
        };
        while line()? != "P6" {}
        let reached = now();
        let sides = line()?;
        let (width, height) = sides.split_once(' ').context("a snapshot has no size")?;
        let size = [width.parse::<u16>()?, height.parse()?].map(usize::from);
        ensure!(line()? == "255", "a snapshot does not have 8 bits a channel");
        let mut bytes = vec![0; size[0] * size[1] * 3];
        let most = bytes.len().saturating_sub(HELD_BACK);
        input.read_exact(&mut bytes[..most])?;
        let left = now();
        input.read_exact(&mut bytes[most..])?;
        Ok((Self { size, bytes }, [reached, left]))
    }

    pub fn read(mut file: &[u8]) -> anyhow::Result<Self> {
        Ok(Self::read_timed(&mut file, || ())?.0)
    }

    pub fn to_file(&self) -> Vec<u8> {
        let [width, height] = self.size;
        [format!("P6\n{width} {height}\n255\n").as_bytes(), &self.bytes].concat()
    }

    /// The mean difference of a channel, in levels of 255.
    pub fn difference(&self, other: &Self) -> f64 {
        if self.size != other.size {
            return f64::INFINITY;
        }
        let pairs = self.bytes.iter().zip(&other.bytes);
        pairs.map(|(a, &b)| f64::from(a.abs_diff(b))).sum::<f64>() / self.bytes.len() as f64
    }
}

#[cfg(test)]
mod tests {
    use super::Picture;

    #[test]
    fn pictures_are_read_past_comments_and_compared_by_their_mean() {
        let ours = Picture::read(b"P6\n#7\n1 1\n255\n\x01\x02\x03").unwrap();
        let theirs = Picture::read(b"P6\n1 1\n255\n\x04\x02\x00").unwrap();
        assert_eq!(ours.difference(&theirs), 2.0);
        assert!(Picture::read(&ours.to_file()).unwrap() == ours);
        assert!(Picture::read(b"P6\n1 1\n255\n\x04").is_err());
    }
}
