//! Pictures of which thread holds which element.

mod svg;
mod text;

use rewarp_layout::gf2::{self, Vectors};
use rewarp_layout::{Layout, Level};

pub use svg::svg;
pub use text::text;

/// A tensor as a table: its last dimension across, and the others down. Neighbours in one thread share a cell.
struct Grid<'a> {
    layout: &'a Layout,
    inverse: Vectors,
    /// The size of the last dimension.
    width: u32,
    /// The elements in a cell, down and across.
    cell: [u32; 2],
}

/// The first slot that holds a cell's first element.
struct Holder {
    register: u32,
    lane: u32,
    warp: u32,
    block: u32,
    /// Its number in the block.
    thread: u32,
}

impl<'a> Grid<'a> {
    fn new(layout: &'a Layout) -> Grid<'a> {
        let shape = layout.shape();
        let [down, across] = [2, 1].map(|back| shape.rank().checked_sub(back));
        Grid {
            layout,
            inverse: layout.invert(),
            width: across.map_or(1, |dim| shape.size(dim)),
            cell: [down, across].map(|dim| dim.map_or(1, |dim| layout.run(Level::Register, dim))),
        }
    }

    fn rows(&self) -> u32 {
        self.layout.shape().elements() / self.width / self.cell[0]
    }

    fn columns(&self) -> u32 {
        self.width / self.cell[1]
    }

    fn holder(&self, row: u32, column: u32) -> Holder {
        let element = row * self.cell[0] * self.width + column * self.cell[1];
        let [register, lane, warp, block] = self.layout.unpack(gf2::apply(&self.inverse, element));
        Holder { register, lane, warp, block, thread: warp * self.layout.count(Level::Lane) + lane }
    }

    /// Such as `0-1`, or `3,0-1` at rank 3.
    fn row_label(&self, row: u32) -> String {
        let at = self.layout.shape().coordinates(row * self.cell[0] * self.width);
        let [outer @ .., first, _] = &at[..] else { return String::new() };
        outer.iter().map(|at| format!("{at},")).chain([range(*first, self.cell[0])]).collect()
    }

    fn column_label(&self, column: u32) -> String {
        range(column * self.cell[1], self.cell[1])
    }

    /// Such as `T37:2`, after the block's number if there are several.
    fn cell_label(&self, holder: &Holder) -> String {
        let label = format!("T{}:{}", holder.thread, holder.register);
        match self.layout.count(Level::Block) {
            1 => label,
            _ => format!("B{}{label}", holder.block),
        }
    }

    /// The length of the longest cell or column label.
    fn label_width(&self) -> usize {
        let [register, lane, warp, block] = Level::ALL.map(|level| self.layout.count(level) - 1);
        let last = Holder { register, lane, warp, block, thread: (warp + 1) * (lane + 1) - 1 };
        self.cell_label(&last).len().max(self.column_label(self.columns() - 1).len())
    }

    /// How to read a picture of the first `rows` and `columns`.
    fn legend(&self, rows: u32, columns: u32) -> Vec<String> {
        let mut lines =
            vec!["Tt:r is thread t, with the cell's first element in its register r.".to_owned()];
        let holders = self.layout.compact().slots() / self.layout.shape().elements();
        if holders > 1 {
            lines.push(format!("Each element is in {holders} threads; the first is shown."));
        }
        if (rows, columns) != (self.rows(), self.columns()) {
            let [down, across] = self.cell;
            lines.push(format!(
                "Showing {} of {} rows and {} of {} columns.",
                rows * down,
                self.rows() * down,
                columns * across,
                self.width
            ));
        }
        lines
    }
}

fn range(first: u32, length: u32) -> String {
    if length == 1 { first.to_string() } else { format!("{first}-{}", first + length - 1) }
}
