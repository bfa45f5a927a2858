//! We see a checkout as git and Go do, and leave no trace in what surrounds us.

mod bounds;
mod ci;
mod git;
mod go;
mod processes;
