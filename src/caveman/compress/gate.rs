//! Which files may be sent to a model. Names and sizes are judged before any byte is read.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::markdown;
use crate::sys::text_file;
use crate::text::credentials;

const MAX_FILE_BYTES: u64 = 500_000;
const MARKDOWN: &[&str] = &["md", "markdown", "mdc"];

const SECRET_FOLDERS: &[&str] =
    &[".ssh", ".aws", ".gnupg", ".kube", ".docker", ".azure", ".password-store", "secrets"];
/// Matched against each dot-separated part of a name, so `.env.md` and `tls.key` both count.
#[rustfmt::skip]
const SECRET_PARTS: &[&str] = &[
    "envrc", "netrc", "npmrc", "pypirc", "pgpass", "shadow",
    "pem", "key", "p12", "pfx", "crt", "cer", "jks", "keystore", "asc", "gpg",
];
/// Matched anywhere in a name, once its separators are gone.
#[rustfmt::skip]
const SECRET_WORDS: &[&str] = &[
    "secret", "credential", "password", "passwd", "apikey", "accesskey", "privatekey", "token",
    "idrsa", "iddsa", "idecdsa", "ided25519", "authorizedkeys", "knownhosts",
];
/// Names in which "token" is no credential.
#[rustfmt::skip]
const OTHER_TOKENS: &[&str] = &[
    "designtoken", "colortoken", "colourtoken", "themetoken", "styletoken", "csstoken",
    "spacingtoken", "typographytoken", "tokeniz", "tokenis", "tokenbudget", "tokencount",
    "tokenlimit", "tokensaving", "tokenusage",
];

/// The file's real path, its bytes and its text.
pub(super) fn read(given: &Path) -> Result<(PathBuf, Vec<u8>, String)> {
    check_name(&std::path::absolute(given)?)?;
    let path = given.canonicalize()?;
    check_name(&path).with_context(|| format!("it leads to {}", path.display()))?;
    let about = fs::metadata(&path)?;
    ensure!(about.is_file(), "it is not a regular file");
    ensure!(
        about.len() <= MAX_FILE_BYTES,
        "it is too large: {} bytes, over {MAX_FILE_BYTES}",
        about.len()
    );

    let bytes = fs::read(&path)?;
    let text = text_file::decode(&bytes)?;
    ensure!(!text.contains("PRIVATE KEY-----"), "it holds a private key, which is sensitive");
    if let Some(start) = credentials::first_in(text.as_bytes()) {
        let line = text.bytes().take(start).filter(|&byte| byte == b'\n').count() + 1;
        bail!("line {line} holds a credential, which is sensitive; take it out first");
    }
    let prose = markdown::prose(&text);
    ensure!(!prose.trim().is_empty(), "it has no prose to shorten");
    let is_markdown = MARKDOWN.contains(&&*lowercase(path.extension()));
    ensure!(is_markdown || reads_as_prose(&prose), "it reads as code or data, not prose");
    Ok((path, bytes, text))
}

fn check_name(path: &Path) -> Result<()> {
    let name = lowercase(path.file_name());
    let mut letters: String = name.chars().filter(|letter| letter.is_alphanumeric()).collect();
    for harmless in OTHER_TOKENS {
        letters = letters.replace(harmless, " ");
    }
    let sensitive = path.iter().any(|folder| SECRET_FOLDERS.contains(&&*lowercase(Some(folder))))
        || name.split('.').skip(1).any(|part| part == "env")
        || name.split('.').any(|part| SECRET_PARTS.contains(&part))
        || SECRET_WORDS.iter().any(|word| letters.contains(word));
    ensure!(!sensitive, "its path looks sensitive, so it is neither read nor sent");
    ensure!(!name.ends_with(".original.md"), "it is a backup");
    let extension = lowercase(path.extension());
    let may_be_prose = MARKDOWN.iter().chain(&["txt", ""]).any(|known| *known == extension);
    ensure!(may_be_prose, "a .{extension} file is not Markdown prose");
    Ok(())
}

fn lowercase(name: Option<&OsStr>) -> String {
    name.unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Tells `.cursorrules` from `Makefile` and `requirements.txt`: lines of some length, and mostly
/// plain words.
fn reads_as_prose(text: &str) -> bool {
    let is_plain = |word: &&str| {
        let word = word.trim_end_matches(['.', ',', '!', '?']);
        word.chars().all(|letter| letter.is_alphabetic() || !letter.is_ascii() || letter == '\'')
    };
    let words: Vec<&str> = text.split_whitespace().collect();
    let lines = text.lines().filter(|line| !line.trim().is_empty()).count();
    words.iter().copied().filter(is_plain).count() * 4 >= words.len() * 3
        && text.len() >= lines * 20
}
