//! Where a run's time goes.

pub mod advice;
