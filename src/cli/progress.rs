//! Prints what a run does, as it happens.

use std::time::Instant;

use super::output::message;
use crate::model::event::Event;
use crate::model::item::Item;
use crate::ops::Listener;
use crate::rules::narration;

pub struct Progress {
    started: Instant,
}

impl Progress {
    pub fn start() -> Self {
        Self { started: Instant::now() }
    }
}

impl Listener for Progress {
    fn recorded(&self, _item: &Item, event: &Event) {
        event
            .facts
            .iter()
            .filter(|fact| narration::is_news(fact))
            .for_each(|fact| self.note(&narration::line(fact)));
    }

    fn note(&self, text: &str) {
        let seconds = self.started.elapsed().as_secs();
        message(&format!("{:3}:{:02}  {text}", seconds / 60, seconds % 60));
    }
}
