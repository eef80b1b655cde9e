//! Lets any layer tell the user why a command is taking its time, or is doing less than it might.
//!
//! Only the command line prints, so it says where notices go.

use std::sync::OnceLock;

static PRINTER: OnceLock<fn(&str)> = OnceLock::new();

pub fn print_with(printer: fn(&str)) {
    PRINTER.get_or_init(|| printer);
}

pub fn tell(text: &str) {
    if let Some(print) = PRINTER.get() {
        print(text);
    }
}
