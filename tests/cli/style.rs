//! `lint --style` and `invalid-schema`.
