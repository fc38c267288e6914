//! Makes `$readmemh` and `$readmemb` look for their file beside the source that names it.

use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

/// Declares `shakedown_locate` of `sim/runtime.cpp`. No design has a name with a `$`.
pub const LOCATE: &str = "import \"DPI-C\" shakedown_locate = function string shakedown$locate(string folder, string name);\n";

/// Turns `$readmemh(NAME, ...)` into `$readmemh(shakedown$locate("FOLDER", string'(NAME)), ...)`.
/// The name is often a parameter, so only the running model can look for the file. In a header from
/// another folder, a second call inside the first looks beside the header, which `folder_of`
/// finds from the name in a `` `line `` directive.
pub fn locate_memory_files(
    text: &[u8],
    folder: &Path,
    folder_of: impl Fn(&[u8]) -> Option<PathBuf>,
) -> Vec<u8> {
    let mut rewritten = Vec::with_capacity(text.len());
    // While in the name of a file: the brackets that are open within it.
    let mut depth: Option<usize> = None;
    let mut previous: [&[u8]; 3] = [b""; 3];
    let mut header_folder: Option<PathBuf> = None;
    for token in tokens(text) {
        match (token, depth) {
            (b"," | b")", Some(0)) => {
                rewritten.extend(if header_folder.is_some() { ")))" } else { "))" }.bytes());
                depth = None;
            }
            (b"(" | b"{" | b"[", Some(open)) => depth = Some(open + 1),
            (b")" | b"}" | b"]", Some(open)) => depth = Some(open.saturating_sub(1)),
            _ => {}
        }
        rewritten.extend(token);
        if token == b"(" && matches!(previous[2], b"$readmemh" | b"$readmemb") {
            for folder in [folder].into_iter().chain(header_folder.as_deref()) {
                rewritten.extend(format!("shakedown$locate(\"{}\", ", escaped(folder)).bytes());
            }
            rewritten.extend(b"string'(");
            depth = Some(0);
        }
        if let ([b"`", b"line", _], [b'"', file @ .., b'"'], None) = (previous, token, depth) {
            header_folder = folder_of(file).filter(|found| found != folder);
        }
        if !token[0].is_ascii_whitespace() {
            previous = [previous[1], previous[2], token];
        }
    }
    rewritten
}

/// The inside of a string literal.
fn escaped(path: &Path) -> String {
    path.as_os_str().as_bytes().iter().map(|byte| format!("\\{byte:03o}")).collect()
}

/// Splits text without comments into strings, names and single bytes.
fn tokens(mut text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let is_in_name = |byte: &u8| byte.is_ascii_alphanumeric() || b"_$".contains(byte);
    std::iter::from_fn(move || {
        let length = match text.first()? {
            b'"' => {
                let mut end = 1;
                while let Some(&byte) = text.get(end).filter(|&&byte| byte != b'"') {
                    end += if byte == b'\\' { 2 } else { 1 };
                }
                text.len().min(end + 1)
            }
            b'\\' => text.iter().take_while(|byte| !byte.is_ascii_whitespace()).count(),
            _ => text.iter().take_while(|byte| is_in_name(byte)).count().max(1),
        };
        text.split_off(..length)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_name_of_a_memory_file_is_wrapped() {
        let text = r#"$display("\"$readmemh(a, b)"); $readmemb ({F(1, 2), ",)"}, m, 0);"#;
        let wrapped = r#"$display("\"$readmemh(a, b)"); $readmemb (shakedown$locate("\057\042", string'({F(1, 2), ",)"})), m, 0);"#;
        assert_eq!(
            locate_memory_files(text.as_bytes(), Path::new("/\""), |_| None),
            wrapped.as_bytes()
        );
    }
}
