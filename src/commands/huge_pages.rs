//! Huge pages speed up a large input by a tenth, but would double the memory and the time of a short run.

/// The size of input from which they pay.
const LARGE_INPUT_BYTES: u64 = 1 << 20;

/// Tells the kernel how much this process is about to read.
pub(crate) fn expect_input(bytes: u64) {
    // It is only advice, so a refusal does not matter.
    #[cfg(target_os = "linux")]
    let _ = rustix::thread::disable_transparent_huge_pages(bytes < LARGE_INPUT_BYTES);
    #[cfg(not(target_os = "linux"))]
    let _ = (bytes, LARGE_INPUT_BYTES);
}
