//! The measurements: a row for each scene, and a column `PRESET_SIZE_fps` for each device.

use anyhow::{Context, Result};

const TABLE: &str = include_str!("../../data/hardware-fps.csv");

#[derive(Clone)]
pub struct Device {
    pub preset: String,
    /// As glmark2's `--size` takes it.
    pub size: String,
    pub scenes: Vec<String>,
    /// Each scene's frame time, in microseconds.
    pub times: Vec<f64>,
}

pub fn devices() -> Result<Vec<Device>> {
    let mut table = csv::Reader::from_reader(TABLE.as_bytes());
    let headers = table.headers()?.clone();
    let rows = table.records().collect::<Result<Vec<_>, _>>()?;
    let device = |(column, header): (usize, &str)| {
        let name = header.trim_end_matches("_fps").split_once('_');
        let (preset, size) = name.with_context(|| format!("`{header}` names no size"))?;
        let times = rows.iter().map(|row| Ok(1e6 / row[column].parse::<f64>()?));
        Ok(Device {
            preset: preset.into(),
            size: size.into(),
            scenes: rows.iter().map(|row| row[0].to_owned()).collect(),
            times: times.collect::<Result<_>>()?,
        })
    };
    headers.iter().enumerate().skip(1).map(device).collect()
}

#[test]
fn each_device_has_a_preset_with_six_fitted_figures_at_most() {
    let devices = devices().unwrap();
    assert_eq!(devices.len(), 2);
    for device in devices {
        let gpu = tilepipe_gpu::Description::preset(&device.preset).unwrap();
        assert!((1..=6).contains(&crate::fit::fitted_keys(&gpu).len()));
        assert_eq!(device.times.len(), 19);
    }
}
