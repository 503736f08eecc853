//! The one interpreter: concrete with no unknowns, forking or merging with them.
//!
//! Internal to Casuist: nothing here is a stable API.

mod choice;
mod condition;
mod context;
mod convert;
mod event;
mod heap;
mod instance;
mod interpreter;
mod machine;
mod map;
mod merge;
mod primitive;
mod reify;
mod reshape;
mod scalar;
mod state;
mod summary;
mod surroundings;
mod text_index;
mod union;
mod unknown;
mod unspecified;
mod value;

pub use choice::{Alternative, Purpose};
pub use context::TermContext;
pub use convert::Decoder;
pub use event::{Concern, Conflict, Event, Hazard, Limit, Observation, Request, Site, SiteCause};
pub use heap::{Cell, Heap, Knowledge, Open};
pub use instance::{Fault, Instance};
pub use interpreter::{Interpreter, Stop};
pub use machine::{Machine, Mode, OutputCall};
pub use primitive::{COMPUTED_SEQUENCE, kinds_of};
pub use reify::Reifier;
pub use reshape::{Overlap, common_shape};
pub use scalar::Scalar;
pub use state::{Application, State};
pub use summary::Summary;
pub use surroundings::{Listener, Surroundings};
pub use unknown::ListBounds;
pub use value::{Item, List, Value, Variant};
