//! Teams whose members run different releases.
