//! A layout in the terminal.

use rewarp_layout::{Layout, Level};

use super::grid::Grid;

const MAX_ROWS: u32 = 64;
/// A wider table is cut into bands, one below the other.
const BAND: u32 = 16;
const MAX_CELLS: u32 = 2048;
/// The terminal's foreground colours, one for each warp in turn.
const COLORS: [u8; 8] = [36, 33, 35, 32, 34, 31, 96, 93];

/// The bases of a layout, and a table of the threads that hold its elements.
pub fn text(layout: &Layout, color: bool) -> String {
    let mut lines = Vec::from_iter(Level::ALL.map(|level| {
        format!("{:<8} {:>4}  {:?}", level.name(), layout.count(level), layout.coordinates(level))
    }));
    let grid = Grid::new(layout);
    let rows = grid.rows().min(MAX_ROWS);
    let columns = grid.columns().min(MAX_CELLS / rows);
    let width = grid.label_width() + 1;
    let margin = (0..rows).map(|row| grid.row_label(row).len()).max().unwrap_or(0);
    for first in (0..columns).step_by(BAND as usize) {
        let band = first..columns.min(first + BAND);
        let heads = band.clone().map(|column| format!("{:>width$}", grid.column_label(column)));
        lines.extend([String::new(), format!("{:margin$} {}", "", String::from_iter(heads))]);
        for row in 0..rows {
            let cells = band.clone().map(|column| {
                let owner = grid.owner(row, column);
                let cell = format!("{:>width$}", grid.cell_label(&owner));
                let code = COLORS[owner.warp as usize % COLORS.len()];
                if color { format!("\x1b[{code}m{cell}\x1b[0m") } else { cell }
            });
            lines.push(format!("{:>margin$} {}", grid.row_label(row), String::from_iter(cells)));
        }
    }
    lines.push(String::new());
    lines.extend(grid.legend(rows, columns));
    lines.join("\n") + "\n"
}
