//! Sampler objects.

pub(crate) struct SamplerObject;
