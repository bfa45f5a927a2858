//! Makes files of what the plugins return, in the form that the project keeps them in.

pub mod descriptions;
pub mod descriptor_change;
pub mod files;
pub mod layout;
pub mod licence;
pub mod steps;
mod text_form;
