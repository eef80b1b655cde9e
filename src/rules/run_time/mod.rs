//! Where a run's time goes. The `meter` divides it while the run is on, and `advice` finds the
//! setting that would have saved most of it.

pub mod advice;
pub mod meter;
