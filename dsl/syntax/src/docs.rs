//! Doc comments, read from the text when they are wanted.

/// The `///` lines directly above the line that holds `offset`.
pub fn doc_comment(text: &str, offset: usize) -> String {
    let line_start = text[..offset].rfind('\n').map_or(0, |newline| newline + 1);
    let above = text[..line_start].lines().rev();
    let mut lines: Vec<&str> = above.map_while(|line| comment_text(line, "///")).collect();
    lines.reverse();
    lines.join("\n")
}

/// The `//!` lines that open a file.
pub fn file_comment(text: &str) -> String {
    let lines: Vec<&str> =
        text.trim_start().lines().map_while(|line| comment_text(line, "//!")).collect();
    lines.join("\n")
}

fn comment_text<'t>(line: &'t str, marker: &str) -> Option<&'t str> {
    let rest = line.trim().strip_prefix(marker)?;
    Some(rest.strip_prefix(' ').unwrap_or(rest))
}
