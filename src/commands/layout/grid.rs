//! Which thread holds which element, as a table for the terminal and for SVG.

use rewarp_layout::gf2::{self, Vectors};
use rewarp_layout::{Layout, Level};

/// A tensor as a table: its last dimension across, and the others down. Neighbours in one thread share a cell.
pub(super) struct Grid<'a> {
    pub layout: &'a Layout,
    inverse: Vectors,
    /// The size of the last dimension.
    width: u32,
    /// The elements in a cell, down and across.
    cell: [u32; 2],
}

/// The first slot that holds a cell's first element.
pub(super) struct Owner {
    pub register: u32,
    pub lane: u32,
    pub warp: u32,
    pub block: u32,
    /// Its number in the block.
    pub thread: u32,
}

impl<'a> Grid<'a> {
    pub fn new(layout: &'a Layout) -> Grid<'a> {
        let shape = layout.shape();
        let [down, across] = [2, 1].map(|back| shape.rank().checked_sub(back));
        Grid {
            layout,
            inverse: layout.invert(),
            width: across.map_or(1, |dim| shape.size(dim)),
            cell: [down, across].map(|dim| dim.map_or(1, |dim| layout.run(Level::Register, dim))),
        }
    }

    pub fn rows(&self) -> u32 {
        self.layout.shape().elements() / self.width / self.cell[0]
    }

    pub fn columns(&self) -> u32 {
        self.width / self.cell[1]
    }

    pub fn owner(&self, row: u32, column: u32) -> Owner {
        let element = row * self.cell[0] * self.width + column * self.cell[1];
        let [register, lane, warp, block] = self.layout.unpack(gf2::apply(&self.inverse, element));
        Owner { register, lane, warp, block, thread: warp * self.layout.count(Level::Lane) + lane }
    }

    /// Such as `0-1`, or `3,0-1` at rank 3.
    pub fn row_label(&self, row: u32) -> String {
        let at = self.layout.shape().coordinates(row * self.cell[0] * self.width);
        let [outer @ .., first, _] = &at[..] else { return String::new() };
        outer.iter().map(|at| format!("{at},")).chain([range(*first, self.cell[0])]).collect()
    }

    pub fn column_label(&self, column: u32) -> String {
        range(column * self.cell[1], self.cell[1])
    }

    /// Such as `T37:2`, after the block's number if there are several.
    pub fn cell_label(&self, owner: &Owner) -> String {
        let label = format!("T{}:{}", owner.thread, owner.register);
        match self.layout.count(Level::Block) {
            1 => label,
            _ => format!("B{}{label}", owner.block),
        }
    }

    /// The length of the longest cell or column label.
    pub fn label_width(&self) -> usize {
        let [register, lane, warp, block] = Level::ALL.map(|level| self.layout.count(level) - 1);
        let last = Owner { register, lane, warp, block, thread: (warp + 1) * (lane + 1) - 1 };
        self.cell_label(&last).len().max(self.column_label(self.columns() - 1).len())
    }

    /// How to read a picture of the first `rows` and `columns`.
    pub fn legend(&self, rows: u32, columns: u32) -> Vec<String> {
        let mut lines =
            vec!["Tt:r is thread t, with the cell's first element in its register r.".to_owned()];
        let owners = self.layout.compact().slots() / self.layout.shape().elements();
        if owners > 1 {
            lines.push(format!("Each element is in {owners} threads; the first is shown."));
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
