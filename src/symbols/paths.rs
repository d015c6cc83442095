//! One spelling for each file, whichever system recorded it.

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};
use std::borrow::Cow;
use std::path::Path;

/// A `file:` URL becomes a decoded path, and a Windows path gets forward slashes.
/// Other URLs stay, but for what must not be passed on: a password, or the code that a `data:` URL consists of.
pub fn file_of_url(url: &str) -> Cow<'_, str> {
    if let Some(file) = without_code(url).or_else(|| without_login(url)) {
        return file.into();
    }
    let Some(rest) = url.strip_prefix("file://") else {
        let path = url.strip_prefix(r"\\?\").filter(|path| has_drive(path)).unwrap_or(url);
        let is_windows = has_drive(path) || path.starts_with(r"\\");
        return if is_windows { path.replace('\\', "/").into() } else { url.into() };
    };
    // A query makes Node load a module again; the file is the same.
    let rest = without_query(rest);
    let path = percent_decode_str(rest.strip_prefix("localhost").filter(|path| path.starts_with('/')).unwrap_or(rest))
        .decode_utf8_lossy();
    let unrooted = path.strip_prefix('/').unwrap_or(&path);
    if has_drive(unrooted) {
        unrooted.replace('\\', "/").into()
    } else if path.starts_with('/') {
        path
    } else {
        format!("//{path}").into()
    }
}

/// A script's URL as a recorder may keep it: without code, a login or a query. A second call changes nothing.
pub fn recorded_url(url: &str) -> Cow<'_, str> {
    if url.starts_with("file:") {
        return without_query(url).into();
    }
    if web_scheme(url).is_none() {
        return without_code(url).map_or(url.into(), Into::into);
    }
    // A server may answer each query with another script.
    let plain = without_query(url);
    let query = match url[plain.len()..].get(1..) {
        None => String::new(),
        Some(query) if query.len() <= 8 && query.bytes().all(|it| it.is_ascii_hexdigit()) => format!("?{query}"),
        Some(query) => format!("?{}", checksum(query)),
    };
    (without_login(plain).unwrap_or_else(|| plain.into()) + &query).into()
}

/// It keeps two scripts apart.
fn checksum(text: &str) -> String {
    let mut checksum = flate2::Crc::new();
    checksum.update(text.as_bytes());
    format!("{:08x}", checksum.sum())
}

/// The result has no comma, so it stays as it is when it is read again.
fn without_code(url: &str) -> Option<String> {
    Some(format!("data:{}", checksum(url.strip_prefix("data:")?.split_once(',')?.1)))
}

fn web_scheme(url: &str) -> Option<&'static str> {
    ["https://", "http://"].into_iter().find(|scheme| url.starts_with(scheme))
}

fn without_login(url: &str) -> Option<String> {
    let scheme = web_scheme(url)?;
    let rest = &url[scheme.len()..];
    let at = rest.split(['/', '?', '#']).next()?.rfind('@')?;
    Some(format!("{scheme}{}", &rest[at + 1..]))
}

/// As the inspector names a script, but for what `file_of_url` would not pass on.
pub fn url_of_script(name: &str) -> Cow<'_, str> {
    const ESCAPED: &AsciiSet = &CONTROLS.add(b' ').add(b'"').add(b'#').add(b'%').add(b'?').add(b'\\');
    let file = file_of_url(name);
    let start = match &*file {
        _ if name.starts_with("file:") => return name.into(),
        path if path.starts_with("//") => "file:",
        path if path.starts_with('/') => "file://",
        path if has_drive(path) => "file:///",
        _ => return file,
    };
    format!("{start}{}", utf8_percent_encode(&file, ESCAPED)).into()
}

pub fn file_of_path(path: &Path) -> String {
    file_of_url(&path.to_string_lossy()).into_owned()
}

pub fn without_query(url: &str) -> &str {
    url.split(['?', '#']).next().unwrap_or(url)
}

pub fn base_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// `file:line:column`, as far as they are known.
pub fn place(file: &str, line: Option<u32>, column: Option<u32>) -> String {
    [line, column].into_iter().map_while(|at| at).fold(file.into(), |place, at| format!("{place}:{at}"))
}

fn has_drive(path: &str) -> bool {
    matches!(path.as_bytes(), [letter, b':', b'/' | b'\\', ..] if letter.is_ascii_alphabetic())
}

/// The part of `file` below the folder `root`, if it lies there. Both have forward slashes.
pub fn relative_to<'a>(file: &'a str, root: &str) -> Option<&'a str> {
    file.strip_prefix(root.trim_end_matches('/'))?.strip_prefix('/')
}

/// The way from the folder `root` to `file`, by `..` if need be. A URL, or a path on another drive, stays.
pub fn path_from(root: &str, file: &str) -> String {
    let folders: Vec<_> = root.trim_end_matches('/').split('/').collect();
    let shared = folders.iter().zip(file.split('/')).take_while(|(a, b)| *a == b).count();
    let up = std::iter::repeat_n("..", if shared == 0 { 0 } else { folders.len() - shared });
    up.chain(file.split('/').skip(shared)).collect::<Vec<_>>().join("/")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_recorded_url_has_no_secret() {
        for (url, kept) in [
            ("file:///a.mjs?key=secret#b", "file:///a.mjs"),
            ("https://ann:secret@example.test/a.js?123456789", "https://example.test/a.js?cbf43926"),
            ("http://example.test/#123456789", "http://example.test/?cbf43926"),
            ("data:text/javascript,123456789", "data:cbf43926"),
            ("/why?/a.js", "/why?/a.js"),
        ] {
            assert_eq!([recorded_url(url), recorded_url(kept)], [kept; 2]);
        }
    }

    #[test]
    fn spells_each_file_one_way() {
        for (url, file) in [
            ("file:///srv/caf%C3%A9%20au/a.js?update=2", "/srv/café au/a.js"),
            ("file:///d%3A/a.js", "d:/a.js"),
            ("file://localhost/a.js", "/a.js"),
            ("file://host/share/a.js", "//host/share/a.js"),
            (r"\\host\share\a.js", "//host/share/a.js"),
            (r"\\?\D:\a\b.js", "D:/a/b.js"),
            (r"/odd\name%20.js", r"/odd\name%20.js"),
            ("https://example.test/a%20b.js?v=1", "https://example.test/a%20b.js?v=1"),
            ("https://ann:p@ss@example.test/@shop/a.js", "https://example.test/@shop/a.js"),
            ("https://example.test/@shop/a.js", "https://example.test/@shop/a.js"),
            ("data:text/javascript,123456789", "data:cbf43926"),
            ("data:cbf43926", "data:cbf43926"),
        ] {
            assert_eq!(file_of_url(url), file);
        }
    }
}
