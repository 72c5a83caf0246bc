use std::collections::BTreeMap;

use super::*;
use crate::language::{Definition, Source};

fn chosen(catalog: &Catalog, line: &str) -> String {
    let choice = catalog.choose(&shlex::split(line).unwrap());
    match choice.io {
        Io::Raw => "raw".into(),
        Io::Pty => choice.filter,
        Io::Pipe => format!("{} on a pipe", choice.filter),
    }
}

#[test]
fn commands_get_their_filters() {
    for (line, expected) in [
        ("git -C ../lib -c a=b --no-pager log -9", "git-log on a pipe"),
        ("git log -n 1", "git-log-detail on a pipe"),
        ("git -C log status", "git-status on a pipe"),
        ("git status --porcelain=v2", "raw"),
        ("git show HEAD:src/a.rs", "raw"),
        ("git add -p", "raw"),
        ("git rebase -i HEAD~2", "raw"),
        ("git commit", "raw"),
        ("git rev-parse HEAD", "raw"),
        (".venv/bin/pytest -x", "pytest on a pipe"),
        ("make test", "make on a pipe"),
        ("pytest --help", "raw"),
        (
            "env -u A B=1 timeout -s KILL 60 uv run --with x python3.12 -u -m pytest",
            "pytest on a pipe",
        ),
        ("php -d memory_limit=-1 vendor/bin/phpunit", "phpunit on a pipe"),
        ("php -d a=1 phpunit.phar", "phpunit on a pipe"),
        ("node --expose-gc -r ./env.js node_modules/.bin/jest", "jest on a pipe"),
        ("node node_modules/vitest/vitest.mjs run", "vitest on a pipe"),
        ("node node_modules/acme/cli.js", "script"),
        ("node eslint.js", "script"),
        ("python -W error .venv/bin/pytest", "pytest on a pipe"),
        ("python3 -u -c 'print(1)'", "inline-script on a pipe"),
        ("python -m pytest -c ci.ini", "pytest on a pipe"),
        ("fnm exec --using=24 -- corepack pnpm exec vitest run", "vitest on a pipe"),
        ("/mnt/c/Git/git.exe status", "git-status on a pipe"),
        ("wsl.exe -d Debian -- cargo.exe build", "cargo-build on a pipe"),
        ("poetry run cat a.py", "raw"),
        ("ls -la", "ls-long on a pipe"),
        ("ls -- -l", "ls on a pipe"),
        ("tail -n 50 api.log", "log-file on a pipe"),
        ("cat api.log main.py", "raw"),
        ("./deploy.sh", "script"),
        ("./run-tests.sh", "test-script on a pipe"),
        ("vim a.txt", "raw"),
        ("timeout 5 frobnicate", "generic"),
    ] {
        assert_eq!(chosen(&Catalog::default(), line), expected, "{line}");
    }
}

#[test]
fn exclusions_hold_inside_wrappers() {
    let catalog =
        Catalog { exclude: vec!["git log".into(), "pytest".into()], ..Catalog::default() };
    assert_eq!(chosen(&catalog, "git -C x log"), "raw");
    assert_eq!(chosen(&catalog, "uv run pytest"), "raw");
    assert_eq!(chosen(&catalog, "git status"), "git-status on a pipe");
}

#[test]
fn no_two_built_in_filters_claim_a_command_on_the_same_terms() {
    let library = Library::default();
    let mut claims = BTreeMap::<_, Vec<&Source>>::new();
    for source in library.sources() {
        let definition = Definition::of(source).unwrap();
        if definition.is_role() {
            continue;
        }
        let Definition { wanted, unless, operands, wraps, .. } = definition;
        for command in source.commands() {
            let terms =
                (command, wanted.to_vec(), unless.to_vec(), operands.to_vec(), wraps.is_some());
            claims.entry(terms).or_default().push(source);
        }
    }
    let clashes: Vec<_> =
        claims.iter().filter(|(_, sources)| sources.len() > 1).map(|(terms, _)| terms.0).collect();
    assert_eq!(clashes, [""; 0]);
}

#[test]
fn a_relay_never_gets_a_terminal() {
    let catalog = Catalog::default();
    let io = |argv: &str| {
        let argv = shlex::split(argv).unwrap();
        catalog.borrowed(catalog.choose(&["./deploy.sh".into()]), &argv).io
    };
    assert_eq!([io("tail -n 5"), io("./other.sh")], [Io::Pipe, Io::Pty]);
}

#[test]
fn included_commands_are_wrapped_unless_they_are_excluded() {
    let (include, exclude) = (vec!["acme".into(), "zap run".into()], vec!["acme login".into()]);
    let catalog = Catalog { include, exclude, ..Catalog::default() };
    let is_wrapped = |line| catalog.choose(&shlex::split(line).unwrap()).is_worth_wrapping();
    assert_eq!(["acme build", "timeout 5 acme", "zap -v run"].map(is_wrapped), [true; 3]);
    assert_eq!(["acme login", "zap list"].map(is_wrapped), [false; 2]);
    assert!(catalog.programs().contains(&"zap".into()));
}

#[test]
fn a_command_in_a_container_gets_a_pipe() {
    let line = "docker compose exec web ./deploy.sh -t";
    assert_eq!(chosen(&Catalog::default(), line), "script on a pipe");
}

#[test]
fn relays_name_filters_that_exist_and_their_patterns_compile() {
    let library = Library::default();
    for source in library.sources() {
        let Definition { relays_only, relay_operands, begins, .. } =
            Definition::of(source).unwrap();
        assert!(relays_only.iter().all(|name| library.named(name).is_some()), "{}", source.name);
        regex::bytes::RegexSet::new(begins.iter().chain(&relay_operands)).unwrap();
    }
}
