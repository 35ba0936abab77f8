//! Paths against `file:` URIs.

use std::path::{MAIN_SEPARATOR, Path};

use lsp_types::Uri;
use percent_encoding::{AsciiSet, CONTROLS, NON_ALPHANUMERIC, utf8_percent_encode};

const ESCAPED_IN_PATH: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');
const ILLEGAL: &AsciiSet =
    &CONTROLS.add(b' ').add(b'[').add(b']').add(b'{').add(b'}').add(b'|').add(b'^');

/// Some editors leave characters in a URI that it may not hold.
pub(super) fn escaped(uri: &str) -> String {
    utf8_percent_encode(uri, ILLEGAL).to_string()
}

/// A document that is no local file goes by its URI.
pub(super) fn to_name(uri: &Uri) -> String {
    let host = uri.authority().map_or("", |authority| authority.host().as_str());
    let is_local = host.is_empty() || host.eq_ignore_ascii_case("localhost");
    if !is_local || !uri.scheme().is_some_and(|scheme| scheme.eq_lowercase("file")) {
        return uri.to_string();
    }
    let path = uri.path().as_estr().decode().into_string_lossy();
    // On Windows a slash comes before the drive.
    if cfg!(windows) { path.trim_start_matches('/') } else { &path }.to_owned()
}

pub(super) fn from_path(path: &Path) -> Option<Uri> {
    let path = path.to_string_lossy().replace(MAIN_SEPARATOR, "/");
    let path = utf8_percent_encode(path.trim_start_matches('/'), ESCAPED_IN_PATH);
    format!("file:///{path}").parse().ok()
}
