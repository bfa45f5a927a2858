//! The rules of protovalidate and of protoc-gen-validate, in one model of what they accept.

mod cel;
mod constraint;
mod pattern;
mod rules;
mod scale;
mod texts;
mod tightening;
mod times;

pub use self::cel::fault_of_cel;
pub use self::constraint::{Constraint, Test};
pub use self::pattern::fault_of_pattern;
pub use self::rules::{PROTOVALIDATE_FIELD, PROTOVALIDATE_MESSAGE, Rules};
pub use self::scale::{Datum, Found, Scale};
pub use self::tightening::Tightening;
