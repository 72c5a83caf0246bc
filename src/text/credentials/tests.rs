use super::Masker;
use super::masker::MASK;

/// Made up, and put together here so that no scanner takes this file for a leak.
const RANDOM: &str = "q7Lm2Xv9Rt4Bw8Nc3Kd6Hs1Jp5Fy0GzaUe2T";

fn masked(text: &str, chunk: usize) -> String {
    let mut masker = Masker::default();
    let mut out: Vec<u8> =
        text.as_bytes().chunks(chunk).flat_map(|part| masker.feed(part)).collect();
    out.extend(masker.finish());
    String::from_utf8(out).unwrap()
}

/// Each credential stands between `«` and `»`, and `§` is random text.
#[track_caller]
fn assert_masks(marked: &str) {
    let marked = marked.replace('§', RANDOM);
    let parts = marked.split(['«', '»']).enumerate();
    let wanted: String = parts.map(|(at, part)| if at % 2 == 1 { MASK } else { part }).collect();
    for chunk in [1, 7, usize::MAX] {
        assert_eq!(masked(&marked.replace(['«', '»'], ""), chunk), wanted);
    }
    assert_eq!(masked(&wanted, usize::MAX), wanted);
}

#[test]
fn credentials_are_masked_however_they_are_split() {
    for line in [
        "using «ghp_§».",
        "«github_pat_11A_§» «glpat-§» «npm_§» «hf_§» «sk-§» «sk-ant-api03-a_b-§» «xoxb-12-34-§»",
        "id «AKIAQ7LM2XV9RT4BW8NC», maps «AIzaSy§», jwt «eyJhbGciOiJub25lIn0.eyJhIjoxfQ.§»",
        r#"{"log":"first\n«ghp_§»"}"#,
        "fetching https://ci:«hunter2»@example.com/lib.git and redis://:«p@ss»@db:6379/0 or db://a:«x/y+z»@h/@b",
        "> Authorization: Basic «dXNlcjpwYXNz»\r\n> proxy-authorization: Bearer «opaque-value»",
        r#"curl -H 'Authorization: token «abc123def»' -H "X-Key: «made-up-4711»" --token «t0k3n-4711»"#,
        r#"{"Authorization": "Bearer «abcdef»", "client_secret":"«swordfish»"} got Bearer «§»"#,
        r#"body="{\"password\":\"«swordfish»\"}""#,
        "./.env:3:API_KEY=«made-up-4711»\nexport DB_PASSWORD='«open sesame»'\nGH_TOKEN=«swordfish» make",
        "DB_PASS=«supersecret»\nSECRET_KEY_BASE=«§»\nSTRIPE_KEY=«live-4711-x»\nPGPASSWORD=«123456»",
        "  password: «swordfish»\naws_secret_access_key = «wJ/§+x»\n  client-key-data: «§==»",
        "const API_KEY: &str = \"«made-up»\";\nconfig[\"api_key\"] = '«made-up»'",
        "Server=db;Password=«hunter2»;Port=1 /cb?access_token=«§»&state=1 <password>«hunter2»</password>",
        "//registry.example/:_authToken=«4711-abcd-ef»\nSet-Cookie: «id=§»; Path=/",
        "DB_PASSWORD=«a&b(c,d;e»\nAPI_KEY=«#x9-!q» make",
        "Config(password=«hunter2», api_key=«made-up-4711», port=1)\nCookie: «sid=a1b2c3»; x",
        "- **API key:** `«made-up-4711»`",
    ] {
        assert_masks(line);
    }
}

#[test]
fn a_long_value_is_masked_to_its_end() {
    let long = "§".repeat(50);
    assert_masks(&format!(
        "token: \"«{long}»\" Bearer «{long}» API_KEY=«{long}» «eyJhbGc.eyJ{long}.§» ok"
    ));
}

#[test]
fn a_private_key_is_masked_line_by_line() {
    for (prefix, newline) in [("", "\n"), ("id.pem:7:", "\r\n"), ("+", "\n"), ("", "\\n")] {
        let lines = [
            "-----BEGIN RSA PRIVATE KEY-----",
            "«§/§»",
            "«§==»",
            "-----END RSA PRIVATE KEY-----",
            "§",
        ];
        assert_masks(&lines.map(|line| format!("{prefix}{line}{newline}")).concat());
    }
}

#[test]
fn colours_hide_no_credential_and_stay() {
    assert_masks("\x1b[01;31m\x1b[KAPI\x1b[m\x1b[K_KEY=«made-up-4711»\x1b[0m\n");
    assert_masks("\x1b[34m\"password\"\x1b[0m: \x1b[32m\"«swordfish»\"\x1b[0m,\n");
    let split = format!("a \x1b[31mghp\x1b[m_{RANDOM} b");
    assert_eq!(masked(&split, 3), format!("a \x1b[31m{MASK}\x1b[m b"));
}

#[test]
fn a_line_that_never_ends_is_masked_in_bounded_memory() {
    assert_masks(&r#"{"id":7,"password":"«§»","note":"«ghp_§»"},"#.repeat(3000));
    let mut masker = Masker::default();
    let passed: usize = (0..100).map(|_| masker.feed(&[b'a'; 10_000]).len()).sum();
    assert!(passed > 800_000, "{passed}");
}

#[test]
fn code_and_prose_that_mention_credentials_stay_whole() {
    for line in [
        r#"token = request.headers["X-Token"] or settings.API_KEY  # use 450"#,
        r#"API_KEY = os.environ["API_KEY"]; SECRET_KEY = env("SECRET_KEY"); PASSWORD = None"#,
        "connect(password=password, api_key=cfg.v2.api_key, token=token2, secret=secret)",
        "password = hashed\nself.api_key = api_key\nAPI_KEY = DEFAULT_KEY\nAPI_KEY=OTHER_KEY",
        "password: string;\napi_key: Option<String>,\npassword: SecretStr\ntoken: Uint8Array,",
        "if password == \"\" || token != other { Secret::new(key) }",
        "API_KEY=$API_KEY\nGH_TOKEN: ${{ secrets.GH_TOKEN }}\nDB_PASSWORD=\nAPI_KEY=<your key>",
        r#"headers = {"Authorization": f"Bearer {token}", "X-Api-Key": key, "auth": "Bearer " + t}"#,
        r#"curl -H "Authorization: Bearer $TOKEN" https://user:${PASS}@host http://host:80/a@b"#,
        r#"url = "password=" + quote(pw) + "&x"; input("Password: ") or print("no")"#,
        r#"errors = { password: "Password is too short", credentials: "include", key: "row-12345" }"#,
        "if pem.startswith(\"-----BEGIN PRIVATE KEY-----\"):\n    return loadPrivateKeyFromPemText(pem)",
        "npm_package_optionalDependencies sk-estimator-id-1 task-0123456789a1b2c3d4 ghp_xxxxxxxxxxxxxxxxxxxx",
        "max_tokens=100000\nPWD=/home/dev/app2\nTOKEN_URL=https://a.example/v2\nSSH_KEY=/etc/ssh/id_ed25519",
        "--- PASS: TestParse2Files (0.00s)\nUnexpected token: identifier\ninvalid password: too short",
        "API_KEY=get_key()\ntype SemiToken = SemiToken$1;\nMasterSecret => 0x0017,\nself.cookie2 = cookie2",
        "[`Authorization`]: https://a.example/v2\nf({\"password\": password})\npassword: Box<str>",
        "pull docker://alpine:3.20@sha256:§",
    ] {
        assert_masks(line);
    }
}
