//! `KHR_debug`: messages, their filters and groups.

use std::collections::VecDeque;

use tilepipe_guest::debug;

use crate::{
    Context,
    abi::{DebugCallback, In, Out},
    error::{
        BAD_PARAMETER, Error, Result, invalid_enum, invalid_operation, invalid_value, unsigned,
        warn,
    },
    gl,
    query::Value,
};

const MAX_MESSAGE_LENGTH: usize = 4096;
const MAX_LOGGED_MESSAGES: usize = 64;
const MAX_GROUP_DEPTH: usize = 64;
pub(crate) const MAX_LABEL_LENGTH: usize = 256;

const BAD_KIND: Error = invalid_enum("unknown message source, type or severity");

#[derive(Clone, Default)]
struct Message {
    source: u32,
    kind: u32,
    id: u32,
    severity: u32,
    text: Vec<u8>,
}

/// One call of `glDebugMessageControl`; `GL_DONT_CARE` and `None` match anything.
#[derive(Clone, Copy, PartialEq)]
struct Filter {
    source: u32,
    kind: u32,
    severity: u32,
    id: Option<u32>,
}

impl Filter {
    fn matches(self, message: &Message) -> bool {
        let field = |wanted, actual| wanted == gl::DONT_CARE || wanted == actual;
        field(self.source, message.source)
            && field(self.kind, message.kind)
            && field(self.severity, message.severity)
            && self.id.is_none_or(|id| id == message.id)
    }
}

#[derive(Clone, Default)]
struct Group {
    /// The last filter that matches says whether a message is wanted.
    filters: Vec<(Filter, bool)>,
    opening: Message,
}

pub(crate) struct DebugOutput {
    enabled: bool,
    /// Kept only to be queried: messages are always synchronous.
    synchronous: bool,
    callback: Option<DebugCallback>,
    user_pointer: In<u8>,
    log: VecDeque<Message>,
    group: Group,
    outer_groups: Vec<Group>,
}

fn is_source(source: u32) -> bool {
    (gl::DEBUG_SOURCE_API..=gl::DEBUG_SOURCE_OTHER).contains(&source)
}

fn is_kind(kind: u32) -> bool {
    matches!(
        kind,
        gl::DEBUG_TYPE_ERROR..=gl::DEBUG_TYPE_OTHER
            | gl::DEBUG_TYPE_MARKER..=gl::DEBUG_TYPE_POP_GROUP
    )
}

fn is_severity(severity: u32) -> bool {
    matches!(
        severity,
        gl::DEBUG_SEVERITY_HIGH..=gl::DEBUG_SEVERITY_LOW | gl::DEBUG_SEVERITY_NOTIFICATION
    )
}

impl Message {
    /// A message from the application.
    fn given([source, kind, id, severity]: [u32; 4], length: i32, text: In<u8>) -> Result<Self> {
        let external =
            matches!(source, gl::DEBUG_SOURCE_APPLICATION | gl::DEBUG_SOURCE_THIRD_PARTY);
        BAD_KIND.unless(external && is_kind(kind) && is_severity(severity))?;
        let text = limited_string(text, length, MAX_MESSAGE_LENGTH)?;
        Ok(Self { source, kind, id, severity, text })
    }
}

pub(crate) fn limited_string(text: In<u8>, length: i32, limit: usize) -> Result<Vec<u8>> {
    let len = usize::try_from(length).unwrap_or_else(|_| text.terminated().len());
    invalid_value("the text is too long").unless(len < limit)?;
    Ok(text.string(length).to_vec())
}

impl DebugOutput {
    pub fn new(enabled: bool) -> Self {
        Self {
            enabled,
            synchronous: false,
            callback: None,
            user_pointer: In::NULL,
            log: VecDeque::new(),
            group: Group::default(),
            outer_groups: Vec::new(),
        }
    }

    /// The flag behind a capability of ours.
    pub fn switch(&mut self, capability: u32) -> Option<&mut bool> {
        match capability {
            gl::DEBUG_OUTPUT => Some(&mut self.enabled),
            gl::DEBUG_OUTPUT_SYNCHRONOUS => Some(&mut self.synchronous),
            _ => None,
        }
    }

    pub fn query(&self, name: u32) -> Option<Value> {
        let value = match name {
            gl::MAX_DEBUG_MESSAGE_LENGTH => MAX_MESSAGE_LENGTH,
            gl::MAX_DEBUG_LOGGED_MESSAGES => MAX_LOGGED_MESSAGES,
            gl::MAX_DEBUG_GROUP_STACK_DEPTH => MAX_GROUP_DEPTH,
            gl::MAX_LABEL_LENGTH => MAX_LABEL_LENGTH,
            gl::DEBUG_LOGGED_MESSAGES => self.log.len(),
            gl::DEBUG_NEXT_LOGGED_MESSAGE_LENGTH => {
                self.log.front().map_or(0, |m| m.text.len() + 1)
            }
            gl::DEBUG_GROUP_STACK_DEPTH => self.outer_groups.len() + 1,
            _ => return None,
        };
        Some(value.into())
    }

    pub fn report_error(&mut self, command: &str, error: Error) {
        if debug::enabled("gl-errors") {
            warn(format_args!("{command}: {error}"));
        }
        if self.enabled {
            self.report(gl::DEBUG_SOURCE_API, error.code, &format!("{command}: {error}"));
        }
    }

    /// Reports an error of our own finding.
    pub fn report(&mut self, source: u32, id: u32, text: &str) {
        let text = text[..text.floor_char_boundary(MAX_MESSAGE_LENGTH - 1)].into();
        let (kind, severity) = (gl::DEBUG_TYPE_ERROR, gl::DEBUG_SEVERITY_HIGH);
        self.emit(Message { source, kind, id, severity, text });
    }

    fn emit(&mut self, mut message: Message) {
        let filter = self.group.filters.iter().rfind(|(filter, _)| filter.matches(&message));
        let wanted = filter.map_or(message.severity != gl::DEBUG_SEVERITY_LOW, |&(_, on)| on);
        if !(self.enabled && wanted) {
            return;
        }
        if let Some(callback) = self.callback {
            let Message { source, kind, id, severity, ref mut text } = message;
            let length = text.len() as i32;
            text.push(0);
            tilepipe_guest::call_program(|| {
                callback(source, kind, id, severity, length, text.as_ptr(), self.user_pointer);
            });
        } else if self.log.len() < MAX_LOGGED_MESSAGES {
            self.log.push_back(message);
        }
    }
}

impl Context {
    pub(crate) fn debug_message_callback(&mut self, callback: Option<DebugCallback>, user: In<u8>) {
        (self.debug.callback, self.debug.user_pointer) = (callback, user);
    }

    pub(crate) fn get_pointerv(&mut self, name: u32, out: Out<usize>) -> Result {
        out.set(match name {
            gl::DEBUG_CALLBACK_FUNCTION => {
                self.debug.callback.map_or(0, |callback| callback as usize)
            }
            gl::DEBUG_CALLBACK_USER_PARAM => self.debug.user_pointer.address(),
            _ if !self.is_desktop() => return Err(BAD_PARAMETER),
            _ => self.array_pointer(name).or(self.report_pointer(name)).ok_or(BAD_PARAMETER)?,
        });
        Ok(())
    }

    pub(crate) fn debug_message_control(
        &mut self,
        source: u32,
        kind: u32,
        severity: u32,
        count: i32,
        ids: In<u32>,
        enabled: bool,
    ) -> Result {
        let any = [source, kind, severity].map(|field| field == gl::DONT_CARE);
        let known = [is_source(source), is_kind(kind), is_severity(severity)];
        BAD_KIND.unless((0..3).all(|i| any[i] || known[i]))?;
        let count = unsigned(count)?;
        invalid_operation("ids need a source and a type, and no severity")
            .unless(count == 0 || any == [false, false, true])?;
        for id in ids.take(count).map(Some).chain((count == 0).then_some(None)) {
            let filter = Filter { source, kind, severity, id };
            self.debug.group.filters.retain(|(earlier, _)| *earlier != filter);
            self.debug.group.filters.push((filter, enabled));
        }
        Ok(())
    }

    pub(crate) fn debug_message_insert(
        &mut self,
        source: u32,
        kind: u32,
        id: u32,
        severity: u32,
        length: i32,
        text: In<u8>,
    ) -> Result {
        Message::given([source, kind, id, severity], length, text)
            .map(|message| self.debug.emit(message))
    }

    #[expect(clippy::too_many_arguments, reason = "GL's signature")]
    pub(crate) fn get_debug_message_log(
        &mut self,
        count: u32,
        capacity: i32,
        sources: Out<u32>,
        kinds: Out<u32>,
        ids: Out<u32>,
        severities: Out<u32>,
        lengths: Out<i32>,
        texts: Out<u8>,
    ) -> Result<u32> {
        let capacity = if texts.is_null() { usize::MAX } else { unsigned(capacity)? };
        let (mut taken, mut used) = (0, 0);
        while taken < count as usize
            && let Some(mut next) =
                self.debug.log.pop_front_if(|message| used + message.text.len() < capacity)
        {
            next.text.push(0);
            sources.skip(taken).set(next.source);
            kinds.skip(taken).set(next.kind);
            ids.skip(taken).set(next.id);
            severities.skip(taken).set(next.severity);
            lengths.skip(taken).set(next.text.len() as i32);
            texts.skip(used).copy_from(&next.text);
            (taken, used) = (taken + 1, used + next.text.len());
        }
        Ok(taken as u32)
    }

    pub(crate) fn push_debug_group(
        &mut self,
        source: u32,
        id: u32,
        length: i32,
        text: In<u8>,
    ) -> Result {
        let fields = [source, gl::DEBUG_TYPE_PUSH_GROUP, id, gl::DEBUG_SEVERITY_NOTIFICATION];
        let (opening, debug) = (Message::given(fields, length, text)?, &mut self.debug);
        Error::new(gl::STACK_OVERFLOW, "debug groups are nested too deeply")
            .unless(debug.outer_groups.len() + 1 < MAX_GROUP_DEPTH)?;
        debug.outer_groups.push(debug.group.clone());
        debug.group.opening = opening.clone();
        debug.emit(opening);
        Ok(())
    }

    pub(crate) fn pop_debug_group(&mut self) -> Result {
        let outer = self.debug.outer_groups.pop();
        let outer = outer.ok_or(Error::new(gl::STACK_UNDERFLOW, "no debug group is open"))?;
        let closed = std::mem::replace(&mut self.debug.group, outer);
        self.debug.emit(Message { kind: gl::DEBUG_TYPE_POP_GROUP, ..closed.opening });
        Ok(())
    }
}
