//! Lays rows of text out in columns.

use crate::formats::one_line::one_line;

/// The spaces before each column.
const GAP: usize = 2;

/// One indented line for each row. Each column is as wide as its widest cell, leaving out the cells
/// that end their line.
pub fn table<const N: usize>(rows: impl IntoIterator<Item = [String; N]>) -> String {
    let rows: Vec<_> = rows.into_iter().map(|row| row.map(|cell| one_line(&cell))).collect();
    let last_filled = |row: &[String; N]| row.iter().rposition(|it| !it.is_empty()).unwrap_or(0);
    let mut widths = [0; N];
    for row in &rows {
        for (widest, cell) in widths.iter_mut().zip(&row[..last_filled(row)]) {
            *widest = width(cell).max(*widest);
        }
    }
    let mut text = String::new();
    for row in &rows {
        let mut spaces = GAP;
        for (widest, cell) in widths.iter().zip(&row[..=last_filled(row)]) {
            text.extend(std::iter::repeat_n(' ', spaces));
            text.push_str(cell);
            spaces = widest.saturating_sub(width(cell)) + GAP;
        }
        text.push('\n');
    }
    text
}

/// The columns that `cell` takes up in a terminal.
fn width(cell: &str) -> usize {
    if cell.is_ascii() { cell.len() } else { console::measure_text_width(cell) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_line_up_on_the_screen_and_no_line_ends_in_spaces() {
        let rows = [["a", "ready", "one\n two"], ["日本", "x", "y"], ["b", "the longest", ""]];
        let text = table(rows.map(|row| row.map(str::to_owned)));
        assert_eq!(text, "  a     ready  one two\n  日本  x      y\n  b     the longest\n");
    }
}
