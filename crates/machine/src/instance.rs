//! The values that only dynamic programs build: instances of constructors, and faults.

use std::rc::Rc;

use casuist_core::ir::{Kinds, Tag};
use casuist_core::{FailureKind, Span};
use smallvec::SmallVec;

use crate::Value;

#[derive(Clone, Debug)]
pub struct Instance {
    pub tag: Tag,
    /// The heap's epoch when it was made.
    pub born: u32,
    pub fields: SmallVec<[Value; 2]>,
}

/// Without recursion, since a list may be as long as memory allows.
impl Drop for Instance {
    fn drop(&mut self) {
        let is_last_owner =
            |field: &Value| matches!(field, Value::Data(data) if Rc::strong_count(data) == 1);
        if !self.fields.iter().any(is_last_owner) {
            return;
        }
        let mut pending: SmallVec<[Value; 8]> = self.fields.drain(..).collect();
        while let Some(value) = pending.pop() {
            if let Value::Data(mut data) = value
                && let Some(instance) = Rc::get_mut(&mut data)
            {
                pending.extend(instance.fields.drain(..));
            }
        }
    }
}

/// A failure on its way to a handler.
#[derive(Clone, Debug)]
pub struct Fault {
    pub kind: FailureKind,
    pub span: Span,
    /// `None` where a search does not know it.
    pub message: Option<Rc<str>>,
    /// What the program threw; `None` where an operation failed by itself.
    pub payload: Option<Value>,
}

impl Value {
    pub fn data(tag: Tag, born: u32, fields: SmallVec<[Value; 2]>) -> Value {
        Value::Data(Rc::new(Instance { tag, born, fields }))
    }

    pub fn string(text: &str) -> Value {
        Value::Text(Kinds::STRING, text.into())
    }

    /// A chain of pairs that ends in `tail`.
    pub fn chain(
        elements: impl DoubleEndedIterator<Item = Value>,
        tail: Value,
        born: u32,
    ) -> Value {
        elements.rfold(tail, |rest, first| Value::data(Tag::PAIR, born, [first, rest].into()))
    }
}
