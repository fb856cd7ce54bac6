//! Reading what queries have measured.

use super::{IS_ACTIVE, Query};
use crate::{
    Context,
    abi::Out,
    device::Driver,
    error::{BAD_PARAMETER, Result, invalid_operation},
    gl,
    query::Value,
};

impl Query {
    /// Waits for the result, and says whether time has run backwards, as it may when the device
    /// changes between two timestamps.
    fn collect(&mut self, driver: &mut Driver) -> Result<bool> {
        let last = &mut self.last;
        let counts = last.counters.iter().map(|&id| driver.read_counter(id));
        let counts = counts.collect::<Result<Vec<_>>>()?;
        let result = match (self.target, &counts[..]) {
            (gl::TRANSFORM_FEEDBACK_PRIMITIVES_WRITTEN, _) => Some(last.result),
            (gl::TIMESTAMP_EXT, &[time]) => Some(time),
            (gl::TIME_ELAPSED_EXT, &[start, end]) => end.checked_sub(start),
            (gl::SAMPLES_PASSED, samples) => Some(samples.iter().sum()),
            (_, samples) => Some(samples.iter().any(|&count| count > 0).into()),
        };
        driver.free_counters(&std::mem::take(&mut last.counters));
        (last.pending, last.result) = (None, result.unwrap_or(0));
        Ok(result.is_none())
    }
}

fn wide(count: u64) -> Value {
    Value::wide(count.try_into().unwrap_or(i64::MAX))
}

impl Context {
    fn query_object_parameter(&mut self, query: u32, name: u32) -> Result<Value> {
        BAD_PARAMETER.unless(matches!(name, gl::QUERY_RESULT | gl::QUERY_RESULT_AVAILABLE))?;
        let queries = &mut self.queries;
        let is_active = queries.is_active(query);
        let query = queries.objects.get_mut(query);
        let query = query.ok_or(invalid_operation("no query has that name"))?;
        IS_ACTIVE.unless(!is_active)?;
        if let Some((earlier, fence)) = &query.last.pending {
            if name == gl::QUERY_RESULT_AVAILABLE
                && *earlier >= queries.available
                && !fence.is_signaled()
            {
                return Ok(false.into());
            }
            // Results come in order.
            queries.available = queries.available.max(earlier + 1);
            if name == gl::QUERY_RESULT {
                queries.is_disjoint |= query.collect(&mut *self.device.lock()?)?;
            }
        }
        Ok(if name == gl::QUERY_RESULT { wide(query.last.result) } else { true.into() })
    }

    pub(crate) fn get_query_objectiv(&mut self, query: u32, name: u32, out: Out<i32>) -> Result {
        self.query_object_parameter(query, name).map(|value| value.write_integers(out))
    }

    pub(crate) fn get_query_objectuiv(&mut self, query: u32, name: u32, out: Out<u32>) -> Result {
        self.query_object_parameter(query, name).map(|value| value.write_unsigned(out))
    }

    pub(crate) fn get_query_objecti64v(&mut self, query: u32, name: u32, out: Out<i64>) -> Result {
        self.query_object_parameter(query, name).map(|value| value.write_wide_integers(out))
    }

    pub(crate) fn get_query_objectui64v(&mut self, query: u32, name: u32, out: Out<u64>) -> Result {
        self.query_object_parameter(query, name).map(|value| value.write_wide_unsigned(out))
    }

    /// `glGet*` for `EXT_disjoint_timer_query`.
    pub(crate) fn query_timer(&mut self, name: u32) -> Result<Option<Value>> {
        Ok(match name {
            gl::GPU_DISJOINT_EXT if self.has_timers() => {
                Some(std::mem::take(&mut self.queries.is_disjoint).into())
            }
            gl::TIMESTAMP_EXT if self.has_timers() => {
                let mut driver = self.device.lock()?;
                let id = driver.take_timestamp()?;
                let time = driver.read_counter(id);
                driver.free_counters(&[id]);
                Some(wide(time?))
            }
            _ => None,
        })
    }
}
