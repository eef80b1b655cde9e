//! Reads a small XML document, such as a `pom.xml`, into a tree.

use std::fmt;

use quick_xml::Reader;
use quick_xml::events::Event;

/// Code that walks the tree may recurse, so a deeper document counts as garbled.
const MAX_DEPTH: usize = 100;

#[derive(Default)]
pub struct Element {
    pub name: String,
    /// As the document spells them.
    attributes: String,
    text: String,
    pub children: Vec<Self>,
}

impl Element {
    /// The root element of `text`. `None` if it has a syntax error.
    pub fn parse(text: &str) -> Option<Self> {
        let mut reader = Reader::from_str(text);
        reader.config_mut().expand_empty_elements = true;
        let mut open: Vec<Self> = Vec::new();
        loop {
            let piece = match reader.read_event().ok()? {
                Event::Start(tag) if open.len() < MAX_DEPTH => {
                    let name = tag.local_name().as_ref().to_owned();
                    let attributes = tag.attributes_raw().trim_end().to_owned();
                    open.push(Self { name, attributes, ..Self::default() });
                    continue;
                }
                Event::End(_) => {
                    let element = open.pop()?;
                    let Some(parent) = open.last_mut() else { return Some(element) };
                    parent.children.push(element);
                    continue;
                }
                Event::Start(_) | Event::Eof => return None,
                Event::Text(text) => text.to_string(),
                Event::CData(text) => text.to_string(),
                Event::GeneralRef(entity) => format!("&{};", &*entity),
                _ => continue,
            };
            if let Some(element) = open.last_mut() {
                element.text += &piece;
            }
        }
    }

    /// The children of this name.
    pub fn named(&self, name: &str) -> impl Iterator<Item = &Self> {
        self.children.iter().filter(move |child| child.name == name)
    }

    /// The text of the first child of this name. Empty if there is none.
    pub fn text_of(&self, name: &str) -> &str {
        self.children.iter().find(|child| child.name == name).map_or("", |child| child.text.trim())
    }
}

/// The element without its comments and its layout.
impl fmt::Display for Element {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let words: Vec<_> = self.text.split_whitespace().collect();
        write!(f, "<{}{}>{}", self.name, self.attributes, words.join(" "))?;
        for child in &self.children {
            write!(f, "{child}")?;
        }
        write!(f, "</{}>", self.name)
    }
}
