//! Any rule file is checked and compiled, or refused with a message.

#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    // An include with an absolute path would read this machine's files; a relative one finds no folder.
    if !text.contains("\"/") && !text.contains("\\2") {
        _ = rewarp::Rules::from_text("no-such-folder/input.rw", text).map_err(|error| error.to_string());
    }
});
