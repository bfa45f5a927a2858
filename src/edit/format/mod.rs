//! Lays out `.proto` files as `buf format` does.
