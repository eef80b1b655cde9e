//! Reads a parity matrix.

use super::yaml::Node;
use crate::error::Result;
use crate::model::takeover::Matrix;

pub const KEY: &str = "responsibilities";

pub fn read(file: &str, text: &str) -> Result<Matrix> {
    let document = Node::parse(file, text)?;
    let mut matrix: Matrix = document.decode(file)?;
    let nodes = document.get(KEY).into_iter().flat_map(Node::items);
    matrix.responsibilities.iter_mut().zip(nodes).for_each(|(entry, node)| entry.line = node.line);
    Ok(matrix)
}
