//! Layouts as an SVG image. Hue tells warps apart, and lightness lanes.

use rewarp_layout::{Layout, Level};

use super::grid::{Grid, Owner};

const MAX_SIDE: u32 = 256;
const MAX_CELLS: u32 = 16384;
/// The height of a line and the width of a character, in pixels.
const LINE: u32 = 18;
const CHARACTER: u32 = 7;

#[derive(Default)]
struct Canvas {
    body: String,
    width: u32,
    height: u32,
}

/// Each layout under its title, one below the other.
pub fn svg(layouts: &[(String, &Layout)]) -> String {
    let mut canvas = Canvas::default();
    for (title, layout) in layouts {
        canvas.line(title);
        canvas.table(&Grid::new(layout));
        canvas.height += LINE;
    }
    let Canvas { body, width, height } = canvas;
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
         viewBox=\"0 0 {width} {height}\" font-family=\"monospace\" font-size=\"11\">\n\
         <rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n{body}</svg>\n"
    )
}

impl Canvas {
    /// Writes on the current line.
    fn write(&mut self, left: u32, text: &str) {
        self.width = self.width.max(left + (text.chars().count() as u32 + 2) * CHARACTER);
        let text = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
        let (x, y) = (left + CHARACTER / 2, self.height + LINE * 3 / 4);
        self.body += &format!("<text x=\"{x}\" y=\"{y}\">{text}</text>");
    }

    fn line(&mut self, text: &str) {
        self.write(0, text);
        self.height += LINE;
        self.body.push('\n');
    }

    fn table(&mut self, grid: &Grid<'_>) {
        let rows = grid.rows().min(MAX_SIDE);
        let columns = grid.columns().min(MAX_SIDE).min(MAX_CELLS / rows);
        let pixels = |characters: usize| (characters as u32 + 1) * CHARACTER;
        let margin = pixels((0..rows).map(|row| grid.row_label(row).len()).max().unwrap_or(0));
        let width = pixels(grid.label_width());
        for column in 0..columns {
            self.write(margin + column * width, &grid.column_label(column));
        }
        self.height += LINE;
        for row in 0..rows {
            for column in 0..columns {
                self.cell(grid, &grid.owner(row, column), margin + column * width, width);
            }
            self.line(&grid.row_label(row));
        }
        grid.legend(rows, columns).iter().for_each(|line| self.line(line));
    }

    fn cell(&mut self, grid: &Grid<'_>, owner: &Owner, left: u32, width: u32) {
        let Owner { register, lane, warp, block, .. } = *owner;
        // Steps of the golden angle keep any number of neighbouring hues apart.
        let hue = (200 + 137 * ((block * grid.layout.count(Level::Warp) + warp) % 360)) % 360;
        let lightness = 92 - 30 * u64::from(lane) / u64::from(grid.layout.count(Level::Lane));
        self.body += &format!(
            "<g><title>block {block}, warp {warp}, lane {lane}, register {register}</title>\
             <rect x=\"{left}\" y=\"{}\" width=\"{width}\" height=\"{LINE}\" stroke=\"white\" \
             fill=\"hsl({hue},70%,{lightness}%)\"/>",
            self.height
        );
        self.write(left, &grid.cell_label(owner));
        self.body += "</g>";
    }
}
